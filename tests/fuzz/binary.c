/* Fuzzes the reader of the protobuf encoding. */
#include "files.h"
#include "io/io.h"
#include "trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_run *run = fuzz_start();
    const char *path = fuzz_write_input((orw_bytes){(const char *)data, size});
    orw_model *model;
    if (fuzz_succeeded(run, 0, orw_read_binary(&model, run->arena, path, run->diags))) {
        fuzz_model(run, model, size);
    }
    orw_arena_free(run->arena);
    return 0;
}
