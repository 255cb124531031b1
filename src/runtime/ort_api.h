/* The part of ONNX Runtime's C interface that we call, declared here so that it is no build dependency.
 *
 * The interface is a table of functions that only ever grows. A test holds these facts against the real header. */
#ifndef ORW_RUNTIME_ORT_API_H
#define ORW_RUNTIME_ORT_API_H

#include <stddef.h>
#include <stdint.h>

enum {
    ORW_ORT_API_VERSION = 14,
    ORW_ORT_LOG_FATAL = 4,
    ORW_ORT_NO_OPTIMISATION = 0,
    ORW_ORT_TENSOR = 1,
    ORW_ORT_SEQUENCE = 2,
    ORW_ORT_MAP = 3,
    ORW_ORT_LAST_SHARED_DTYPE = 23 /* later element types are numbered differently from ONNX's */
};

/* Any of the runtime's objects. A status is NULL for success. */
typedef void *orw_ort;

/* X(slot, name, result, parameters) */
#define ORW_ORT_SLOTS(X) \
    X(2, GetErrorMessage, const char *, (orw_ort status)) \
    X(3, CreateEnv, orw_ort, (int log_level, const char *name, orw_ort *out)) \
    X(6, DisableTelemetryEvents, orw_ort, (orw_ort env)) \
    X(7, CreateSession, orw_ort, (orw_ort env, const char *path, orw_ort options, orw_ort *out)) \
    X(9, Run, orw_ort, \
      (orw_ort session, orw_ort options, const char *const *input_names, const orw_ort *inputs, size_t input_count, \
       const char *const *output_names, size_t output_count, orw_ort *outputs)) \
    X(10, CreateSessionOptions, orw_ort, (orw_ort * out)) \
    X(19, DisableCpuMemArena, orw_ort, (orw_ort options)) \
    X(23, SetSessionGraphOptimizationLevel, orw_ort, (orw_ort options, int level)) \
    X(24, SetIntraOpNumThreads, orw_ort, (orw_ort options, int count)) \
    X(26, CreateCustomOpDomain, orw_ort, (const char *name, orw_ort *out)) \
    X(27, CustomOpDomain_Add, orw_ort, (orw_ort domain, const void *op)) \
    X(28, AddCustomOpDomain, orw_ort, (orw_ort options, orw_ort domain)) \
    X(48, CreateTensorAsOrtValue, orw_ort, \
      (orw_ort allocator, const int64_t *dims, size_t rank, int dtype, orw_ort *out)) \
    X(51, GetTensorMutableData, orw_ort, (orw_ort value, void **out)) \
    X(52, FillStringTensor, orw_ort, (orw_ort value, const char *const *strings, size_t count)) \
    X(53, GetStringTensorDataLength, orw_ort, (orw_ort value, size_t * out)) \
    X(54, GetStringTensorContent, orw_ort, (orw_ort value, void *text, size_t size, size_t *offsets, size_t count)) \
    X(60, GetTensorElementType, orw_ort, (orw_ort info, int *out)) \
    X(61, GetDimensionsCount, orw_ort, (orw_ort info, size_t * out)) \
    X(62, GetDimensions, orw_ort, (orw_ort info, int64_t * dims, size_t rank)) \
    X(65, GetTensorTypeAndShape, orw_ort, (orw_ort value, orw_ort * out)) \
    X(67, GetValueType, orw_ort, (orw_ort value, int *out)) \
    X(78, GetAllocatorWithDefaultOptions, orw_ort, (orw_ort * out)) \
    X(80, GetValue, orw_ort, (orw_ort value, int index, orw_ort allocator, orw_ort *out)) \
    X(81, GetValueCount, orw_ort, (orw_ort value, size_t * out)) \
    X(82, CreateValue, orw_ort, (const orw_ort *items, size_t count, int kind, orw_ort *out)) \
    X(86, KernelInfoGetAttribute_int64, orw_ort, (orw_ort info, const char *name, int64_t *out)) \
    X(90, KernelContext_GetInput, orw_ort, (orw_ort context, size_t index, orw_ort * out)) \
    X(91, KernelContext_GetOutput, orw_ort, \
      (orw_ort context, size_t index, const int64_t *dims, size_t rank, orw_ort *out)) \
    X(92, ReleaseEnv, void, (orw_ort env)) \
    X(93, ReleaseStatus, void, (orw_ort status)) \
    X(95, ReleaseSession, void, (orw_ort session)) \
    X(96, ReleaseValue, void, (orw_ort value)) \
    X(99, ReleaseTensorTypeAndShapeInfo, void, (orw_ort info)) \
    X(100, ReleaseSessionOptions, void, (orw_ort options)) \
    X(101, ReleaseCustomOpDomain, void, (orw_ort domain)) \
    X(192, HasValue, orw_ort, (orw_ort value, int *out)) \
    X(228, RegisterCustomOpsLibrary_V2, orw_ort, (orw_ort options, const char *path))

/* Those of version 15, which stay NULL with an older library. */
#define ORW_ORT_LATER_SLOTS(X) \
    X(252, GetResizedStringTensorElementBuffer, orw_ort, (orw_ort value, size_t index, size_t size, char **out))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are the parts of a declaration */
#define ORW_ORT_FIELD(slot, name, result, parameters) result(*name) parameters;

typedef struct orw_ort_api {
    ORW_ORT_SLOTS(ORW_ORT_FIELD)
    ORW_ORT_LATER_SLOTS(ORW_ORT_FIELD)
} orw_ort_api;

/* What the library's OrtGetApiBase() returns. */
typedef struct orw_ort_base {
    const void *(*GetApi)(uint32_t version);
    const char *(*GetVersionString)(void);
} orw_ort_base;

/* The start of OrtCustomOp, which is all that the runtime reads of an operator of version 13. */
typedef struct orw_ort_operator {
    uint32_t version;
    void *(*CreateKernel)(const struct orw_ort_operator *op, const void *api, orw_ort info);
    const char *(*GetName)(const struct orw_ort_operator *op);
    const char *(*GetExecutionProviderType)(const struct orw_ort_operator *op);
    int (*GetInputType)(const struct orw_ort_operator *op, size_t index);
    size_t (*GetInputTypeCount)(const struct orw_ort_operator *op);
    int (*GetOutputType)(const struct orw_ort_operator *op, size_t index);
    size_t (*GetOutputTypeCount)(const struct orw_ort_operator *op);
    void (*KernelCompute)(void *kernel, orw_ort context);
    void (*KernelDestroy)(void *kernel);
    int (*GetInputCharacteristic)(const struct orw_ort_operator *op, size_t index);
    int (*GetOutputCharacteristic)(const struct orw_ort_operator *op, size_t index);
    int (*GetInputMemoryType)(const struct orw_ort_operator *op, size_t index);
    void *later[32]; /* zeroes, in case a runtime looks further */
} orw_ort_operator;

#endif
