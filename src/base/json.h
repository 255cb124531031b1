/* The JSON writer. It places commas, quotes and line breaks, so that callers only name members and values.
 *
 * Each function takes a `key`: the member's name inside an object, and NULL in a list or for the document itself. */
#ifndef ORW_BASE_JSON_H
#define ORW_BASE_JSON_H

#include "base/buffer.h"

typedef enum orw_json_layout {
    ORW_JSON_INLINE, /* on one line */
    ORW_JSON_BLOCK,  /* an indented line for each item, and a line for the closing bracket unless there is no item */
    ORW_JSON_ROWS,   /* an indented line for each item, with the closing bracket right after the last */
} orw_json_layout;

enum {
    ORW_JSON_DEPTH = 256
};

/* Start with `(orw_json){.out = buffer}`. */
typedef struct orw_json {
    orw_buffer *out;
    size_t depth, indent;
    struct {
        orw_json_layout layout;
        bool is_object, has_items;
    } open[ORW_JSON_DEPTH];
} orw_json;

void orw_json_object(orw_json *json, const char *key, orw_json_layout layout);
void orw_json_list(orw_json *json, const char *key, orw_json_layout layout);
/* Closes the innermost object or list. Closing the outermost ends the line too. */
void orw_json_end(orw_json *json);

/* NULL is written as null. */
void orw_json_string(orw_json *json, const char *key, const char *text);
void orw_json_int(orw_json *json, const char *key, int64_t number);
void orw_json_count(orw_json *json, const char *key, uint64_t count);
/* JSON has no NaN or infinity, so these are written as null. */
void orw_json_double(orw_json *json, const char *key, double number);
void orw_json_bool(orw_json *json, const char *key, bool truth);
void orw_json_null(orw_json *json, const char *key);
/* A whole document that another writer made, indented to its place. */
void orw_json_document(orw_json *json, const char *key, const char *text);

#endif
