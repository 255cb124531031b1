/* Fuzzes the parser of the text syntax. */
#include "text/text.h"
#include "files.h"
#include "schema/schema.h"
#include "trial.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    orw_context *context = fuzz_start();
    orw_text text = {.file = fuzz_input_path(), .content = fuzz_text(context, data, size)};
    orw_model *model;
    if (fuzz_succeeded(context, 0,
                       orw_parse_model(&model, context->arena, &text, orw_newest_opset(""), context->diags))) {
        fuzz_model(context, model, size);
    }
    orw_arena_free(context->arena);
    return 0;
}
