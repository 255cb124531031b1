/* Differentiation as its caller sees it: which values vary, and the inputs and outputs that their gradients add. */
#include "pass/grad/grad.h"

#include "base/escape.h"
#include "base/limits.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"
#include "pass/declared.h"
#include "pass/edit/edit.h"
#include "pass/grad/tape.h"
#include "pass/inline/inline.h"

static bool is_float(const orw_value *value)
{
    return orw_dtype_is_float(orw_type_dtype(value->type));
}

/* Choosing the variables */

typedef struct chooser {
    orw_tape *tape;
    orw_map values; /* of the main graph, by name */
    orw_map chosen;
} chooser;

static void choose_value(chooser *choice, orw_value *value)
{
    void **slot = orw_map_slot_pointer(choice->tape->arena, &choice->chosen, value);
    if (!*slot) {
        *slot = value;
        ORW_PUSH(choice->tape->arena, &choice->tape->variables, value);
    }
}

static bool choose_if_matches(chooser *choice, orw_value *value, const char *glob)
{
    bool matches = is_float(value) && orw_glob_matches(glob, value->name);
    if (matches) {
        choose_value(choice, value);
    }
    return matches;
}

static orw_status choose_glob(chooser *choice, const char *glob)
{
    const orw_graph *graph = choice->tape->graph;
    bool found = false;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        found |= choose_if_matches(choice, graph->inputs.items[i]->use.value, glob);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        found |= choose_if_matches(choice, value, glob);
    }
    if (found) {
        return ORW_OK;
    }
    return orw_refuse_value_name(choice->tape->arena, graph->model, glob, choice->tape->context->diags);
}

static orw_status choose_name(chooser *choice, const char *name)
{
    orw_value *value = orw_map_get(&choice->values, name);
    orw_diags *diags = choice->tape->context->diags;
    const char *path = choice->tape->graph->model->path;
    if (!value) {
        return choose_glob(choice, name);
    }
    if (value->producer) {
        orw_diag_help(orw_error(diags, "bad-variable", path, "'%s' is neither an input nor an initializer", name),
                      "`onnxrw extract --inputs` makes an inner value an input");
        return ORW_REFUSED;
    }
    if (!is_float(value)) {
        orw_error(diags, "bad-variable", path, "'%s' is %s, but only a float tensor has a gradient", name,
                  orw_type_describe(choice->tape->arena, value->type));
        return ORW_REFUSED;
    }
    choose_value(choice, value);
    return ORW_OK;
}

static orw_status choose_inputs(chooser *choice)
{
    const orw_graph *graph = choice->tape->graph;
    for (size_t i = 0; i < graph->inputs.count; i++) {
        orw_value *value = graph->inputs.items[i]->use.value;
        if (is_float(value) && !orw_value_constant(value)) {
            choose_value(choice, value);
        }
    }
    if (choice->tape->variables.count == 0) {
        orw_diag_help(
            orw_error(choice->tape->context->diags, "no-variable", graph->model->path, "no input is a float tensor"),
            "name initializers with --wrt; `--wrt '*'` takes them all");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

static orw_status choose_variables(orw_tape *tape, orw_strings lists)
{
    chooser choice = {tape, orw_main_values(tape->arena, tape->graph->model), {0}};
    orw_strings names = orw_split_names(tape->arena, &choice.values, lists);
    orw_status status = lists.count > 0 ? ORW_OK : choose_inputs(&choice);
    for (size_t i = 0; i < names.count; i++) {
        status = choose_name(&choice, names.items[i]) == ORW_OK ? status : ORW_REFUSED;
    }
    return status;
}

/* Weights */

/* Rules fold constants, which would cut a variable out of the graph and copy each large weight. As an input, which
 * it is until release_weights(), an initializer is no constant. */
static void hold(orw_graph *graph, orw_value *value)
{
    if (!value->is_input) {
        orw_graph_add_input(graph, value, orw_tensor_type(graph->arena, value->tensor));
    }
}

static void hold_weights(const orw_tape *tape)
{
    orw_graph *graph = tape->graph;
    for (size_t i = 0; i < tape->variables.count; i++) {
        hold(graph, tape->variables.items[i]);
    }
    for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        if (is_float(value) && orw_tensor_bytes(value->tensor) > ORW_SMALL_TENSOR) {
            hold(graph, value);
        }
    }
}

static void release_weights(const orw_graph *graph, size_t input_count)
{
    while (graph->inputs.count > input_count) {
        orw_declaration_remove(graph->inputs.items[graph->inputs.count - 1]);
    }
}

/* At IR version 3 even an initializer that is an input is a constant. */
static void leave_oldest_ir(const orw_tape *tape)
{
    orw_model *model = tape->graph->model;
    for (size_t i = 0; i < tape->variables.count && model->ir_version < 4; i++) {
        if (tape->variables.items[i]->is_initializer) {
            orw_unlist_initializers(model);
            orw_note(tape->context->diags, "grad", "raised the IR version to 4, in which initializers are not inputs");
        }
    }
}

/* The interface */

/* An inner value gives way to the name of a gradient, but a part of the interface cannot. */
static orw_status claim_name(const char **out, const orw_tape *tape, orw_map *values, const orw_value *of)
{
    orw_model *model = tape->graph->model;
    *out = orw_take_name(model, ORW_VALUE_NAME, orw_format(tape->arena, "%s_grad", of->name));
    void **slot = orw_map_slot(tape->arena, values, *out);
    orw_value *owner = *slot;
    if (owner && (owner == of || !owner->producer || orw_value_is_public(owner))) {
        const char *problem = owner == of ? "is both a variable and an output, so two gradients would be named"
                                          : "has a gradient, but another value is named";
        orw_diag *diag =
            orw_error(tape->context->diags, "name-clash", model->path, "'%s' %s '%s'", of->name, problem, *out);
        orw_diag_help(diag, owner == of ? "leave it out of --wrt" : "`onnxrw edit --rename` frees the name");
        return ORW_REFUSED;
    }
    if (owner) {
        orw_value_rename(owner, orw_fresh_name(model, ORW_VALUE_NAME, *out));
    }
    *slot = (void *)of;
    return ORW_OK;
}

static const orw_type *interface_type(const orw_tape *tape, const orw_value *value)
{
    orw_arena *arena = tape->graph->arena;
    const orw_type *type = orw_type_public(arena, value->type);
    for (const orw_declaration *other = value->declarations; other; other = other->sibling) {
        if (other->role != ORW_DECLARES_INFO && other->graph == tape->graph) {
            type = orw_type_rank(other->type) >= 0 ? other->type : orw_type_merge(arena, other->type, type);
        }
    }
    return type;
}

static orw_status add_seed(orw_tape *tape, orw_map *values, const orw_value *output)
{
    const char *name;
    ORW_TRY(claim_name(&name, tape, values, output));
    orw_value *seed = orw_value_new(tape->graph, name);
    seed->is_renamed = true; /* a subgraph may have a value of its name */
    orw_graph_add_input(tape->graph, seed, interface_type(tape, output));
    *orw_map_slot_pointer(tape->arena, &tape->gradients, output) = seed;
    return ORW_OK;
}

static orw_status add_seeds(orw_tape *tape, orw_map *values)
{
    const orw_graph *graph = tape->graph;
    orw_diags *diags = tape->context->diags;
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const orw_value *output = graph->outputs.items[i]->use.value;
        if (!is_float(output) && !orw_type_dtype(output->type)) {
            orw_warning(diags, "no-gradient", graph->model->path,
                        "output '%s' is %s, not a tensor of a known type, so the gradients leave it out", output->name,
                        orw_type_describe(tape->arena, output->type));
        } else if (is_float(output) && !orw_map_get_pointer(&tape->gradients, output)) {
            ORW_TRY(add_seed(tape, values, output));
        }
    }
    if (tape->gradients.count == 0) {
        orw_diag_help(orw_error(diags, "no-gradient", graph->model->path, "no output is a float tensor"),
                      "`onnxrw extract --outputs` ends the model at an inner value");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

/* A seed has the very shape of its output, also in the sizes that the interface leaves unnamed. */
static void type_seeds(const orw_tape *tape)
{
    for (size_t i = 0; i < tape->graph->outputs.count; i++) {
        const orw_value *output = tape->graph->outputs.items[i]->use.value;
        orw_value *seed = orw_map_get_pointer(&tape->gradients, output);
        if (seed) {
            seed->type = output->type;
        }
    }
}

static orw_value *name_gradient(const orw_tape *tape, orw_value *gradient, const char *name)
{
    if (gradient->producer && gradient->producer->firing == tape->firing && !orw_value_is_public(gradient)) {
        orw_value_rename(gradient, name);
        return gradient;
    }
    orw_node *identity = orw_graph_add_identity(tape->graph, NULL, gradient, orw_value_new(tape->graph, name));
    identity->firing = tape->firing;
    return identity->outputs[0];
}

static orw_status add_result(orw_tape *tape, orw_value *variable, const char *name)
{
    const orw_model *model = tape->graph->model;
    orw_value *gradient = orw_map_get_pointer(&tape->gradients, variable);
    if (!gradient) {
        orw_note(tape->context->diags, "grad", "no output varies smoothly with '%s', so '%s' is zero", variable->name,
                 name);
        gradient = orw_tape_zeros(tape, variable);
    }
    if (!gradient) {
        orw_diag_help(orw_error(tape->context->diags, "no-derivative", model->path,
                                "the model's opset cannot express the zeros of '%s'", name),
                      "leave '%s' out of --wrt, or raise the opset with `onnxrw convert`", variable->name);
        return ORW_REFUSED;
    }
    orw_graph_add_output(tape->graph, name_gradient(tape, gradient, name), interface_type(tape, variable));
    return ORW_OK;
}

/* A contribution is lost where a node further up has no slope, as Floor has none. */
static void remove_lost_work(const orw_tape *tape)
{
    for (orw_node *node = tape->graph->last; node; node = node->prev) {
        if (node->firing == tape->firing && orw_node_is_unread(node)) {
            orw_arena_reset(tape->scratch);
            orw_node_remove_with_orphans(tape->scratch, node);
        }
    }
}

static orw_status add_gradients(orw_tape *tape, orw_differentiation *request)
{
    orw_map values = orw_main_values(tape->arena, tape->graph->model);
    const char **names = ORW_ARRAY(tape->arena, const char *, tape->variables.count);
    ORW_TRY(add_seeds(tape, &values));
    for (size_t i = 0; i < tape->variables.count; i++) {
        ORW_TRY(claim_name(&names[i], tape, &values, tape->variables.items[i]));
    }
    size_t input_count = tape->graph->inputs.count;
    if (tape->graph->model->ir_version >= 4) {
        hold_weights(tape);
    }
    orw_tape_open(tape);
    type_seeds(tape);
    orw_status status = orw_tape_backward(tape);
    ORW_TRY(orw_tape_report_rules(tape, request));
    for (size_t i = 0; i < tape->variables.count && status == ORW_OK; i++) {
        status = add_result(tape, tape->variables.items[i], names[i]);
    }
    remove_lost_work(tape);
    release_weights(tape->graph, input_count);
    return status;
}

static void summarise(const orw_tape *tape, size_t seeds)
{
    size_t results = tape->variables.count;
    orw_note(tape->context->diags, "grad", "added %zu gradient input%s and %zu gradient output%s", seeds,
             orw_plural(seeds), results, orw_plural(results));
}

static orw_status differentiate(orw_tape *tape, orw_differentiation *request)
{
    orw_model *model = tape->graph->model;
    orw_infer_model(model);
    ORW_TRY(choose_variables(tape, request->wrt));
    leave_oldest_ir(tape);
    if (model->function_count > 0) {
        orw_note(tape->context->diags, "grad", "inlined %zu function%s", model->function_count,
                 orw_plural(model->function_count));
        ORW_TRY(orw_inline_all(tape->context, model));
    }
    orw_infer_model(model);
    ORW_TRY(orw_tape_load_rules(tape, request));
    size_t input_count = tape->graph->inputs.count;
    ORW_TRY(add_gradients(tape, request));
    summarise(tape, tape->graph->inputs.count - input_count);
    return ORW_OK;
}

orw_status orw_differentiate(orw_context *context, orw_model *model, orw_differentiation *request)
{
    orw_firing *firing = ORW_NEW(model->arena, orw_firing);
    firing->rule = "grad";
    orw_tape tape = {
        .context = context, .graph = model->graph, .arena = orw_arena_new(context->arena), .firing = firing};
    tape.scratch = orw_arena_new(tape.arena);
    orw_status status = differentiate(&tape, request);
    orw_arena_free(tape.arena);
    return status;
}

orw_status orw_apply_derivative(size_t *fired, orw_context *context, orw_model *model, const orw_rule *rule,
                                const orw_options *with)
{
    orw_differentiation request = {.rules = {&rule, 1, 1}, .with = *with};
    orw_status status = orw_differentiate(context, model, &request);
    *fired = request.fired;
    return status;
}
