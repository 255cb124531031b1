/* Fuzzes the parser of .npy files. What it accepts must come through the writer unchanged. */
#include "io/npy.h"
#include "trial.h"

static const orw_tensor *write_and_read(const orw_run *run, const orw_tensor *tensor)
{
    orw_buffer out = {.arena = run->arena};
    const char *problem;
    orw_npy_write(&out, tensor);
    const orw_tensor *copy = orw_npy_parse(run->arena, (orw_bytes){out.data, out.size}, &problem);
    fuzz_require(run, copy, "a written array can be read");
    return copy;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_run *run = fuzz_start();
    const char *problem = NULL;
    const orw_tensor *tensor = orw_npy_parse(run->arena, (orw_bytes){(const char *)data, size}, &problem);
    fuzz_require(run, tensor || problem, "a failure says why");
    if (tensor) {
        /* The first writing replaces bytes that are not UTF-8. */
        tensor = tensor->dtype == ORW_STRING ? write_and_read(run, tensor) : tensor;
        fuzz_require(run, orw_tensor_equal(run->arena, tensor, write_and_read(run, tensor)),
                     "a written array reads back the same");
    }
    orw_arena_free(run->arena);
    return 0;
}
