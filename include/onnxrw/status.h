/* How every call of libonnxrw reports its outcome. */
#ifndef ONNXRW_STATUS_H
#define ONNXRW_STATUS_H

#if defined(__GNUC__)
#define ORW_API __attribute__((visibility("default")))
#else
#define ORW_API
#endif

typedef enum orw_status {
    ORW_OK = 0,
    ORW_REFUSED = 1,  /* the answer is no: an invalid model, an unmet target, a refused rewrite */
    ORW_FAILED = 2,   /* the question was bad: an unreadable model or rule file, an I/O error */
    ORW_NO_MEMORY = 3 /* the handles that the call was changing can only be freed */
} orw_status;

typedef enum orw_severity {
    ORW_NOTE,    /* what was done */
    ORW_WARNING, /* a departure that runtimes tolerate */
    ORW_ERROR
} orw_severity;

#endif
