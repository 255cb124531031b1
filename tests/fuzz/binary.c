/* Fuzzes the reader of the protobuf encoding. */
#include "files.h"
#include "io/io.h"
#include "trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_context *context = fuzz_start();
    const char *path = fuzz_write_input((orw_bytes){(const char *)data, size});
    orw_model *model;
    if (fuzz_succeeded(context, 0, orw_read_binary(&model, context->arena, path, context->diags))) {
        fuzz_model(context, model, size);
    }
    orw_arena_free(context->arena);
    return 0;
}
