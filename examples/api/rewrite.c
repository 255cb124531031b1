/* Applies rules to a model and lists its operators.
 *
 *     cc rewrite.c $(pkg-config --cflags --libs onnxrw) -o rewrite
 *     ./rewrite leaky-relu-to-sign model.onnx out.onnx */
#include <onnxrw/onnxrw.h>

#include <stdio.h>

static orw_status rewrite(const char *name, const char *input, const char *output, orw_diags *diags)
{
    orw_rules *rules = NULL;
    orw_model *model = NULL;
    orw_status status = orw_rules_load(&rules, name, diags);
    if (status == ORW_OK) {
        status = orw_model_read(&model, input, diags);
    }
    if (status == ORW_OK) {
        status = orw_model_apply(model, rules, NULL, diags);
    }
    if (status == ORW_OK) {
        for (const orw_node *node = orw_model_first_node(model); node; node = orw_node_next(node)) {
            puts(orw_node_op_type(node));
        }
        status = orw_model_write(model, output, 0, diags);
    }
    orw_model_free(model);
    orw_rules_free(rules);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: rewrite RULES INPUT OUTPUT\n", stderr);
        return 2;
    }
    orw_diags *diags = orw_diags_new();
    if (!diags) {
        return 2;
    }
    orw_status status = rewrite(argv[1], argv[2], argv[3], diags);
    for (size_t i = 0; i < orw_diags_count(diags); i++) {
        orw_diagnostic diagnostic = orw_diags_get(diags, i);
        fprintf(stderr, "%s: %s\n", diagnostic.code ? diagnostic.code : "note", diagnostic.message);
    }
    orw_diags_free(diags);
    return (int)status;
}
