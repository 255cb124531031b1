/* Turns lessons into a target, and rewrites a model by them. */
#include "fit/lessons.h"

#include "ir/walk.h"
#include "os/file.h"
#include "pass/convert/convert.h"
#include "pass/edit/edit.h"
#include "rule/load/library.h"

#include <inttypes.h>

orw_lessons orw_lessons_without(orw_arena *arena, orw_lessons lessons, size_t index)
{
    orw_lessons rest = lessons;
    memset(&rest.denials, 0, sizeof rest.denials);
    for (size_t i = 0; i < lessons.denials.count; i++) {
        if (i != index) {
            ORW_PUSH(arena, &rest.denials, lessons.denials.items[i]);
        }
    }
    return rest;
}

orw_lessons orw_lessons_with(orw_arena *arena, orw_lessons lessons, const orw_denial *denial)
{
    orw_lessons more = orw_lessons_without(arena, lessons, SIZE_MAX);
    ORW_PUSH(arena, &more.denials, denial);
    return more;
}

static bool same_text(const char *first, const char *second)
{
    return first == second || (first && second && strcmp(first, second) == 0);
}

bool orw_lessons_deny(const orw_lessons *lessons, const orw_denial *denial)
{
    for (size_t i = 0; i < lessons->denials.count; i++) {
        const orw_denial *known = lessons->denials.items[i];
        if (same_text(known->op, denial->op) && same_text(known->match, denial->match) &&
            same_text(known->where, denial->where)) {
            return true;
        }
    }
    return false;
}

/* The target */

/* How the file at `path` names a rule file. Unless it is a stream, the two can then move together. */
static const char *name_from(orw_arena *arena, const char *path, const char *name)
{
    if (!strchr(path, '/') || !orw_looks_like_path(name)) {
        return name;
    }
    const char *folder = orw_real_path(arena, orw_path_folder(arena, path));
    const char *real = orw_real_path(arena, name);
    if (!folder || !real) {
        return name;
    }
    if (orw_path_is_stream(path)) {
        return real;
    }
    const char *relative = orw_path_from(arena, folder, real);
    return orw_looks_like_path(relative) ? relative : orw_format(arena, "./%s", relative);
}

static void put_includes(orw_buffer *out, const orw_workshop *workshop, const char *path)
{
    for (size_t i = 0; i < workshop->rule_files.count; i++) {
        orw_buffer_put(out, i == 0 ? "include:\n  - " : "  - ");
        orw_put_yaml_string(out, name_from(out->arena, path, workshop->rule_files.items[i]));
        orw_buffer_put(out, "\n");
    }
}

static void put_requirements(orw_buffer *out, const orw_lessons *lessons, orw_buffer *denied, orw_buffer *avoided)
{
    orw_buffer_printf(out, "require:\n  functions: %s\n", lessons->inlines ? "false" : "true");
    if (lessons->opset) {
        orw_buffer_printf(out, "  opset: %" PRId64 "\n", lessons->opset);
    }
    if (denied->size > 0) {
        orw_buffer_printf(out, "  deny:\n%s", orw_buffer_text(denied));
    }
    if (avoided->size > 0) {
        orw_buffer_printf(out, "  avoid:\n%s", orw_buffer_text(avoided));
    }
}

static void put_sizes(orw_buffer *out, const orw_data *sizes)
{
    orw_buffer_put(out, "  - use: edit\n    with:\n      shape:\n");
    for (size_t i = 0; i < sizes->count; i++) {
        const orw_tensor *tensor = sizes->items[i].tensor;
        orw_buffer shape = {.arena = out->arena};
        for (int axis = 0; tensor && axis < tensor->rank; axis++) {
            orw_buffer_printf(&shape, "%s%" PRId64, axis ? "," : "", tensor->dims[axis]);
        }
        if (tensor) {
            orw_buffer_put(out, "        - ");
            orw_put_yaml_string(out, orw_format(out->arena, "%s=[%s]", sizes->items[i].name, orw_buffer_text(&shape)));
            orw_buffer_put(out, "\n");
        }
    }
}

/* `convert` does neither of these, so `apply` takes the file to do all. */
static void put_steps(orw_buffer *out, const orw_lessons *lessons, const orw_workshop *workshop, const char *path)
{
    orw_buffer_put(out,
                   "# The model needs more than `convert`. `onnxrw apply -r` with this file does all of it.\nsteps:\n");
    if (lessons->sizes) {
        put_sizes(out, lessons->sizes);
    }
    if (lessons->simplifies) {
        orw_buffer_put(out, "  - use: simplify\n");
    }
    orw_buffer_put(out, "  - use: convert\n    with:\n      target: ");
    orw_put_yaml_string(out, orw_format(out->arena, "./%s", orw_path_name(path)));
    orw_buffer_put(out, workshop->allows_approximate ? "\n      allow-approximate: true\n" : "\n");
}

static bool has_operator(orw_arena *arena, const orw_model *model, const char *op)
{
    const orw_node *node = orw_model_first(model);
    while (node && strcmp(orw_operator_label(arena, node->domain, node->op_type, ""), op) != 0) {
        node = orw_model_next(node);
    }
    return node;
}

orw_bytes orw_lessons_as_target(orw_context *context, const orw_lessons *lessons, const orw_workshop *workshop,
                                orw_model *fitted, const char *runner, const char *path)
{
    orw_arena *arena = context->arena;
    orw_buffer out = {.arena = arena};
    orw_buffer denied = {.arena = arena};
    orw_buffer avoided = {.arena = arena};
    orw_strings named = {0};
    for (size_t i = 0; i < lessons->denials.count; i++) {
        const orw_denial *denial = lessons->denials.items[i];
        if (!denial->is_for_all_forms || has_operator(arena, fitted, denial->op)) {
            orw_put_denial(orw_denial_find(context, denial, fitted) ? &avoided : &denied, denial);
        } else if (!orw_strings_have(&named, denial->op)) {
            ORW_PUSH(arena, &named, denial->op);
            orw_put_denial(&denied, &(orw_denial){.op = denial->op});
        }
    }
    orw_buffer_put(&out, "doc: ");
    orw_put_yaml_string(
        &out, orw_format(arena, "What `onnxrw fit` learnt about %s from %s.", runner, orw_path_name(fitted->path)));
    orw_buffer_put(&out, "\n");
    put_includes(&out, workshop, path);
    put_requirements(&out, lessons, &denied, &avoided);
    if (lessons->sizes || lessons->simplifies) {
        put_steps(&out, lessons, workshop, path);
    }
    return (orw_bytes){orw_buffer_text(&out), out.size};
}

/* Applying */

static void bind_symbols(orw_resizing *resizing, orw_arena *arena, const orw_type *declared, const orw_type *fixed)
{
    for (int i = 0; orw_type_rank(declared) == fixed->rank && i < fixed->rank; i++) {
        if (orw_dim_is_named(arena, declared->dims[i])) {
            orw_resizing_bind(arena, resizing, declared->dims[i].symbol, fixed->dims[i]);
        }
    }
}

static orw_status fix_shapes(orw_context *context, orw_model *model, const orw_data *sizes)
{
    orw_resizing resizing = {0};
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        const orw_declaration *input = model->graph->inputs.items[i];
        const orw_datum *given = orw_data_find(sizes, input->use.value->name);
        if (given && given->tensor && orw_type_dtype(input->type) && !orw_type_is_static(input->type)) {
            const orw_type *fixed = orw_tensor_type(model->arena, given->tensor);
            bind_symbols(&resizing, model->arena, input->type, fixed);
            orw_resizing_set_input(model->arena, &resizing, input->use.value, fixed);
            orw_note(context->diags, "fit", "input '%s' is now %s", given->name,
                     orw_type_describe(model->arena, fixed));
        }
    }
    return orw_model_resize(model, &resizing, context->diags);
}

static orw_status convert(orw_context *context, orw_model *model, const orw_lessons *lessons,
                          const orw_workshop *workshop)
{
    static const char path[] = "learnt-target";
    orw_buffer text = {.arena = context->library->arena};
    orw_buffer avoided = {.arena = context->arena};
    for (size_t i = 0; i < lessons->denials.count; i++) {
        orw_put_denial(&avoided, lessons->denials.items[i]);
    }
    put_includes(&text, workshop, path);
    put_requirements(&text, lessons, &(orw_buffer){0}, &avoided);
    orw_rule_file *target;
    ORW_TRY(orw_rule_file_parse(&target, context->library, path, (orw_bytes){orw_buffer_text(&text), text.size},
                                context->diags));
    return orw_convert(context, model,
                       &(orw_conversion){.target = target, .allows_approximate = workshop->allows_approximate});
}

orw_status orw_lessons_apply(orw_context *context, orw_model *model, const orw_lessons *lessons,
                             const orw_workshop *workshop)
{
    if (lessons->sizes) {
        ORW_TRY(fix_shapes(context, model, lessons->sizes));
    }
    if (lessons->simplifies) {
        ORW_TRY(workshop->simplify(context, model));
    }
    if (!lessons->opset && !lessons->inlines && lessons->denials.count == 0) {
        return ORW_OK;
    }
    return convert(context, model, lessons, workshop);
}
