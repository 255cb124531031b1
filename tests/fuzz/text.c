/* Fuzzes the parser of the text syntax. */
#include "text/text.h"
#include "files.h"
#include "schema/schema.h"
#include "trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_run *run = fuzz_start();
    orw_text text = {.file = fuzz_input_path(), .content = fuzz_text(run, data, size)};
    orw_model *model;
    if (fuzz_succeeded(run, 0, orw_parse_model(&model, run->arena, &text, orw_newest_opset(""), run->diags))) {
        fuzz_model(run, model, size);
    }
    orw_arena_free(run->arena);
    return 0;
}
