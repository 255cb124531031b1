/* The `dot` command: chooses what to draw of a model. */
#include "report/dot.h"
#include "base/number.h"
#include "command/document.h"
#include "rule/drive/find.h"

enum {
    USUAL_RADIUS = 3
};

static const orw_flag flags[] = {
    {"highlight", 0, "PATTERN", "colour the nodes that this pattern finds", true},
    {"around", 0, "NODE", "draw only the surroundings of the nodes with this name or glob", true},
    {"radius", 0, "N", "how many edges the surroundings reach (3)"},
    {0},
};

static orw_status choose_surroundings(orw_picture *picture, orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_selector selector = {.nodes = orw_options_all(context->arena, &job->options, "around")};
    const char *text = orw_options_get(&job->options, "radius");
    int64_t radius = USUAL_RADIUS;
    if (text && (!orw_parse_int(text, &radius) || radius < 0 || selector.nodes.count == 0)) {
        orw_diag *diag =
            orw_error(context->diags, "usage", NULL, "--radius takes a number from 0 up, and needs --around");
        orw_diag_help(diag, "for example: --around Conv_5 --radius 2");
        return ORW_FAILED;
    }
    picture->radius = (size_t)radius;
    if (selector.nodes.count == 0) {
        return ORW_OK;
    }
    return orw_select_strictly(&picture->centres, context->arena, model, &selector, context->diags);
}

static orw_status choose_highlighted(orw_picture *picture, orw_job *job, orw_model *model)
{
    orw_context *context = job->context;
    orw_strings patterns = orw_options_all(context->arena, &job->options, "highlight");
    for (size_t i = 0; i < patterns.count; i++) {
        orw_nodes found = {0};
        ORW_TRY(orw_find_pattern(&found, context, model, patterns.items[i]));
        if (found.count == 0) {
            orw_warning(context->diags, "no-match", model->path, "nothing matches '%s'", patterns.items[i]);
        }
        for (size_t k = 0; k < found.count; k++) {
            ORW_PUSH(context->arena, &picture->highlighted, found.items[k]);
        }
    }
    return ORW_OK;
}

static orw_status dot(orw_job *job)
{
    orw_model *model;
    orw_picture picture = {0};
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    ORW_TRY(choose_surroundings(&picture, job, model));
    ORW_TRY(choose_highlighted(&picture, job, model));
    orw_buffer *out = orw_document_start(job);
    orw_put_dot(out, model, &picture);
    orw_document_end(job, out, "dot");
    return ORW_OK;
}

const orw_command orw_command_dot = {
    .name = "dot",
    .summary = "draw a model, in Graphviz's language",
    .operands = "[MODEL]",
    .example = "onnxrw dot --around Conv_5 model.onnx | dot -Tsvg > model.svg",
    .flags = flags,
    .report = dot,
};
