/* Fuzzes the parsers of .npy and .npz files. What they accept must come through the writer unchanged. */
#include "io/npz.h"
#include "trial.h"

static const orw_tensor *write_and_read(const orw_context *context, const orw_tensor *tensor)
{
    orw_buffer out = {.arena = context->arena};
    const char *problem;
    orw_npy_write(&out, tensor);
    const orw_tensor *copy = orw_npy_parse(context->arena, (orw_bytes){out.data, out.size}, &problem);
    fuzz_require(context, copy, "a written array can be read");
    return copy;
}

static void try_archive(const orw_context *context, orw_bytes file)
{
    orw_arrays arrays;
    orw_arrays copies;
    orw_buffer out = {.arena = context->arena};
    if (orw_npz_parse(&arrays, context->arena, file) || !orw_npz_write(&out, &arrays)) {
        return;
    }
    const char *problem = orw_npz_parse(&copies, context->arena, (orw_bytes){out.data, out.size});
    fuzz_require(context, !problem && copies.count == arrays.count, "a written archive can be read");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_context *context = fuzz_start();
    const char *problem = NULL;
    const orw_tensor *tensor = orw_npy_parse(context->arena, (orw_bytes){(const char *)data, size}, &problem);
    fuzz_require(context, tensor || problem, "a failure says why");
    if (tensor) {
        /* The first writing replaces bytes that are not UTF-8. */
        tensor = tensor->dtype == ORW_STRING ? write_and_read(context, tensor) : tensor;
        fuzz_require(context, orw_tensor_equal(context->arena, tensor, write_and_read(context, tensor)),
                     "a written array reads back the same");
    }
    try_archive(context, (orw_bytes){(const char *)data, size});
    orw_arena_free(context->arena);
    return 0;
}
