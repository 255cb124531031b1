/* The `hook` action. Needs topological order and keeps it. */
#include "pass/hook/hook.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/names.h"
#include "pass/hook_tap.h"

#include <string.h>

enum {
    FUNCTION_INFO_IR_VERSION = 10,
    NOTED_HOOKS = 8
};

typedef struct hooker {
    orw_action_call *call;
    orw_arena *arena;
    bool on_outputs;
    const char *prefix; /* of the operators */
    orw_map operators;  /* for each one in use, the last suffix tried after it */
    size_t already;
} hooker;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The hook on our side that stands next to the node, through the value. */
static const orw_node *adjacent_hook(const hooker *hooking, const orw_value *value)
{
    const orw_node *sole_reader = value->use_count == 1 ? value->uses->node : NULL;
    const orw_node *node = hooking->on_outputs ? sole_reader : value->producer;
    if (node && orw_node_is_hook(node) && orw_hook_is_on_outputs(node) == hooking->on_outputs) {
        return node;
    }
    return NULL;
}

/* Hooks of other functions may stand in between. */
static bool is_hooked(const hooker *hooking, const orw_value *value)
{
    for (const orw_node *hook; (hook = adjacent_hook(hooking, value));) {
        if (starts_with(hook->op_type, hooking->prefix)) {
            return true;
        }
        value = hooking->on_outputs ? hook->outputs[0] : hook->inputs[0].value;
    }
    return false;
}

/* Each value once. Custom operators take nothing but tensors. */
static orw_values hookable_values(const hooker *hooking, const orw_node *node)
{
    orw_values values = {0};
    orw_map seen = {0};
    for (size_t i = 0; i < (hooking->on_outputs ? node->output_count : node->input_count); i++) {
        orw_value *value = hooking->on_outputs ? node->outputs[i] : node->inputs[i].value;
        if (value && (!value->type || value->type->kind == ORW_TYPE_TENSOR) && !orw_map_get_pointer(&seen, value)) {
            *orw_map_slot_pointer(hooking->arena, &seen, value) = value;
            ORW_PUSH(hooking->arena, &values, value);
        }
    }
    return values;
}

static bool take_operator(hooker *hooking, const char *op_type)
{
    void **slot = orw_map_slot(hooking->arena, &hooking->operators, op_type);
    if (*slot) {
        return false;
    }
    *slot = ORW_NEW(hooking->arena, size_t);
    return true;
}

/* A runtime gives each operator one signature, so no two hooks may share one. */
static const char *fresh_operator(hooker *hooking, const char *label)
{
    const char *wanted = orw_format(hooking->arena, "%s%s", hooking->prefix, label);
    const char *op_type = wanted;
    while (!take_operator(hooking, op_type)) {
        size_t *suffix = orw_map_get(&hooking->operators, wanted);
        op_type = orw_format(hooking->arena, "%s_%zu", wanted, ++*suffix + 1);
    }
    return op_type;
}

static bool graph_has_node(const orw_graph *graph, const char *name)
{
    const orw_node *node = orw_name_is_taken(graph->model, ORW_NODE_NAME, name) ? graph->first : NULL;
    while (node && strcmp(node->name, name) != 0) {
        node = node->next;
    }
    return node != NULL;
}

/* A hook shifts the positions that nodes without names answer to, so the hooked one keeps its label as a name. */
static void pin_label(const hooker *hooking, orw_node *node)
{
    if (!*node->name) {
        const char *label = orw_node_label(hooking->arena, node);
        bool is_taken = graph_has_node(node->graph, label);
        orw_node_set_name(node, is_taken ? orw_fresh_name(hooking->call->model, ORW_NODE_NAME, label) : label);
    }
}

/* Whether the node was selected only because it has shifted into a position whose label is now another's name. */
static bool is_impostor(const hooker *hooking, const orw_node *node)
{
    const char *label = *node->name ? NULL : orw_node_label(hooking->arena, node);
    return label && hooking->call->selector && orw_strings_have(&hooking->call->selector->nodes, label) &&
           graph_has_node(node->graph, label);
}

static void declare_type(orw_value *value)
{
    const orw_graph *graph = value->graph;
    bool may_declare = !graph->function || graph->parent || graph->model->ir_version >= FUNCTION_INFO_IR_VERSION;
    if (may_declare && !value->declarations && orw_type_dtype(value->type) != ORW_UNDEFINED) {
        orw_graph_add_info(value->graph, value, orw_type_public(graph->arena, value->type));
    }
}

static orw_value *twin_of(const hooker *hooking, const orw_value *value, orw_graph *graph, const char *suffix)
{
    const char *wanted = orw_format(hooking->arena, "%s%s", value->name, suffix);
    orw_value *twin = orw_value_new(graph, orw_fresh_name(graph->model, ORW_VALUE_NAME, wanted));
    twin->type = value->type;
    return twin;
}

static void route_inputs(const hooker *hooking, orw_node *node, orw_node *hook, const orw_values *values)
{
    orw_map twins = {0};
    for (size_t i = 0; i < values->count; i++) {
        orw_node_set_input(hook, i, values->items[i]);
        orw_node_set_output(hook, i, twin_of(hooking, values->items[i], node->graph, ORW_AFTER_HOOK));
        *orw_map_slot_pointer(hooking->arena, &twins, values->items[i]) = hook->outputs[i];
    }
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *twin = node->inputs[i].value ? orw_map_get_pointer(&twins, node->inputs[i].value) : NULL;
        if (twin) {
            orw_node_set_input(node, i, twin);
        }
    }
}

/* The hook takes the outputs over, so their readers and the graph's outputs stay as they are. */
static void route_outputs(const hooker *hooking, orw_node *node, orw_node *hook, const orw_values *values)
{
    for (size_t i = 0, next = 0; next < values->count; i++) {
        orw_value *value = node->outputs[i];
        if (value == values->items[next]) {
            orw_node_set_output(node, i, twin_of(hooking, value, node->graph, ORW_BEFORE_HOOK));
            orw_node_set_input(hook, next, node->outputs[i]);
            orw_node_set_output(hook, next++, value);
        }
    }
}

/* ONNX Runtime finds no types behind a custom operator in a function, so they are declared where it is called. */
static void declare_call_results(const hooker *hooking)
{
    orw_diag *nested = NULL;
    for (const orw_node *node = orw_model_first(hooking->call->model); node; node = orw_model_next(node)) {
        const orw_function *callee = orw_node_callee(node);
        if (!callee || orw_graph_opset(callee->body, ORW_HOOK_DOMAIN) == 0) {
            continue;
        }
        for (size_t i = 0; i < node->output_count && !node->graph->function; i++) {
            if (node->outputs[i]) {
                declare_type(node->outputs[i]);
            }
        }
        if (node->graph->function && !nested) {
            nested =
                orw_node_report(hooking->call->context->diags, ORW_WARNING, "nested-hook", node,
                                "calls a hooked function from a function, which ONNX Runtime cannot load as it is");
            orw_diag_help(nested, "`onnxrw run` can; for Python, run `onnxrw inline-functions` before hooking");
        }
    }
}

static void import_hooks(orw_graph *graph)
{
    if (orw_graph_opset(graph, ORW_HOOK_DOMAIN) == 0) {
        orw_graph_set_opset(graph, ORW_HOOK_DOMAIN, 1);
    }
}

static const orw_node *insert_hook(hooker *hooking, orw_node *node, const orw_values *values)
{
    orw_model *model = hooking->call->model;
    pin_label(hooking, node);
    orw_node *hook = orw_graph_add_node(node->graph, hooking->on_outputs ? node->next : node, ORW_HOOK_DOMAIN,
                                        fresh_operator(hooking, node->name), values->count, values->count);
    orw_node_set_name(
        hook, orw_fresh_name(model, ORW_NODE_NAME, orw_format(hooking->arena, "%s" ORW_AFTER_HOOK, node->name)));
    orw_firing firing = {orw_strdup(model->arena, hooking->call->rule), 1};
    hook->firing = orw_copy(model->arena, &firing, sizeof firing);
    if (hooking->on_outputs) {
        route_outputs(hooking, node, hook, values);
    } else {
        route_inputs(hooking, node, hook, values);
    }
    for (size_t i = 0; i < hook->output_count; i++) {
        declare_type(hook->outputs[i]);
    }
    import_hooks(node->graph);
    import_hooks(model->graph);
    return hook;
}

static void hook_node(hooker *hooking, orw_node *node)
{
    orw_values values = hookable_values(hooking, node);
    if (values.count == 0 || is_impostor(hooking, node)) {
        return;
    }
    if (orw_node_is_hook(node) || is_hooked(hooking, values.items[0])) {
        hooking->already += !orw_node_is_hook(node);
        return;
    }
    const orw_node *hook = insert_hook(hooking, node, &values);
    if (++hooking->call->count <= NOTED_HOOKS) {
        orw_note(hooking->call->context->diags, hooking->call->rule,
                 "%s: %zu %s%s now pass%s through " ORW_HOOK_DOMAIN "::%s", orw_node_path(hooking->arena, node),
                 values.count, hooking->on_outputs ? "output" : "input", orw_plural(values.count),
                 values.count == 1 ? "es" : "", hook->op_type);
    }
}

static orw_status summarise(const hooker *hooking, const orw_node *first)
{
    const orw_action_call *call = hooking->call;
    orw_diags *diags = call->context->diags;
    if (call->count + hooking->already == 0) {
        const char *side = hooking->on_outputs ? "outputs" : "inputs";
        const char *why =
            orw_node_is_hook(first) ? "is itself a hook" : orw_format(hooking->arena, "has no tensor %s to hook", side);
        orw_diag_help(orw_node_report(diags, ORW_ERROR, "nothing-to-hook", first, "%s", why),
                      "choose another node, or the other `--side`");
        return ORW_REFUSED;
    }
    if (call->count > NOTED_HOOKS) {
        orw_note(diags, call->rule, "and %zu more, %zu hooks in all", call->count - NOTED_HOOKS, call->count);
    }
    if (hooking->already > 0) {
        orw_note(diags, call->rule, "%zu %s hooked already", hooking->already,
                 hooking->already == 1 ? "node is" : "nodes are");
    }
    return ORW_OK;
}

/* A later step that names the same file knows all the hooks of an earlier one, and so replaces its module. */
static void emit_python(const orw_action_call *call, const char *path)
{
    orw_context *context = call->context;
    orw_bytes module = orw_hooks_in_python(context->arena, call->model, context->diags);
    for (size_t i = 0; i < context->side_files.count; i++) {
        if (strcmp(context->side_files.items[i].path, path) == 0) {
            context->side_files.items[i].content = module;
            return;
        }
    }
    ORW_PUSH(context->arena, &context->side_files, (orw_side_file){orw_strdup(context->arena, path), module});
}

static orw_status read_options(hooker *hooking)
{
    const char *side = orw_options_get(&hooking->call->options, "side");
    const char *function = orw_options_get(&hooking->call->options, "function");
    hooking->on_outputs = side && strcmp(side, "outputs") == 0;
    hooking->prefix = orw_format(hooking->arena, "op_%s_", function && *function ? function : "on_hook");
    if (side && !hooking->on_outputs && strcmp(side, "inputs") != 0) {
        orw_diag_help(orw_error(hooking->call->context->diags, "usage", NULL, "a hook has no side '%s'", side),
                      "use `inputs` or `outputs`");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status hook_selection(hooker *hooking)
{
    orw_nodes nodes;
    ORW_TRY(read_options(hooking));
    ORW_TRY(orw_nodes_to_watch(&nodes, hooking->arena, hooking->call));
    orw_infer_model(hooking->call->model);
    for (const orw_node *node = orw_model_first(hooking->call->model); node; node = orw_model_next(node)) {
        if (strcmp(node->domain, ORW_HOOK_DOMAIN) == 0) {
            take_operator(hooking, node->op_type);
        }
    }
    for (size_t i = 0; i < nodes.count; i++) {
        hook_node(hooking, nodes.items[i]);
    }
    if (hooking->call->count > 0) {
        declare_call_results(hooking);
    }
    return summarise(hooking, nodes.items[0]);
}

static orw_status run_hook(orw_action_call *call)
{
    hooker hooking = {.call = call, .arena = orw_arena_new(call->context->arena)};
    orw_status status = hook_selection(&hooking);
    orw_arena_free(hooking.arena);
    const char *module = orw_options_get(&call->options, "emit-python");
    if (status == ORW_OK && module && *module) {
        emit_python(call, module);
    }
    return status;
}

static const char *const keys[] = {"side", "function", "emit-python", NULL};

const orw_action orw_action_hook = {.name = "hook", .keys = keys, .selects_itself = true, .run = run_hook};
