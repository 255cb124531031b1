/* Checking a model against `require`. */
#include "rule/drive/requirements.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "rule/build/versions.h"
#include "rule/match/match.h"

#include <inttypes.h>
#include <string.h>

static bool is_listed(const orw_strings *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++) {
        if (orw_glob_matches(orw_domain_label(list->items[i]), name)) {
            return true;
        }
    }
    return false;
}

static orw_dtype refused_dtype(const orw_requirements *require, const orw_value *value)
{
    if (!value || !require->types) {
        return ORW_UNDEFINED;
    }
    for (const orw_type *type = value->type; type; type = type->element) {
        if (type->dtype > 0 && type->dtype < ORW_DTYPE_COUNT && !(require->types >> type->dtype & 1)) {
            return type->dtype;
        }
    }
    return ORW_UNDEFINED;
}

/* A constant shape, axis or index is a part of the operator, which a runtime reads when it loads the model. */
static bool is_parameter(const orw_use *use)
{
    const uint64_t indices = UINT64_C(1) << ORW_INT32 | UINT64_C(1) << ORW_INT64;
    if (!use->node || !orw_value_constant(use->value)) {
        return false;
    }
    const orw_schema *schema = orw_node_schema(use->node);
    if (!schema) {
        return false;
    }
    const orw_formal *formal = orw_schema_input(schema, (size_t)(use - use->node->inputs));
    return formal && (schema->types[formal->variable].tensors & ~indices) == 0;
}

static bool is_only_a_parameter(const orw_value *value)
{
    const orw_use *use = value->uses;
    while (use && is_parameter(use)) {
        use = use->next;
    }
    return value->uses && !use;
}

orw_dtype orw_refused_dtype(const orw_requirements *require, const orw_node *node)
{
    orw_dtype dtype = ORW_UNDEFINED;
    for (size_t i = 0; !dtype && i < node->input_count; i++) {
        dtype = refused_dtype(require, node->inputs[i].value);
        if (dtype && is_parameter(&node->inputs[i])) {
            dtype = ORW_UNDEFINED;
        }
    }
    for (size_t i = 0; !dtype && i < node->output_count; i++) {
        dtype = refused_dtype(require, node->outputs[i]);
        if (dtype && is_only_a_parameter(node->outputs[i])) {
            dtype = ORW_UNDEFINED;
        }
    }
    return dtype;
}

/* A pattern means the newest version, so it cannot clear a node that means something else. */
static const char *why_incomparable(orw_match *match)
{
    const orw_rule *rule = match->builder.rule;
    const orw_schema *wanted = NULL;
    for (size_t i = 0; i < rule->root_calls.count; i++) {
        const orw_schema *schema = rule->root_calls.items[i]->schema;
        if (schema && schema->op == orw_node_operator(match->root)) {
            wanted = schema;
        }
    }
    orw_call call = orw_call_of_node(match->builder.arena, match->root);
    if (wanted && call.schema) {
        return orw_call_translate(&match->builder, &call, wanted);
    }
    return NULL;
}

static const char *denied_pattern(orw_arena *arena, orw_context *context, const orw_requirements *require,
                                  orw_node *node)
{
    for (size_t i = 0; i < require->denied_patterns.count; i++) {
        orw_bound_rule bound = {.rule = require->denied_patterns.items[i]};
        if (orw_rule_may_match(bound.rule, node)) {
            orw_match match = orw_match_start(arena, context, &bound, node);
            const orw_block *where = bound.rule->where;
            if (orw_match_run(&match, NULL, NULL)) {
                return orw_format(arena, "matches `%s%s%s`, which the target denies", bound.rule->name,
                                  where ? " where " : "", where ? where->text->content.data : "");
            }
            const char *why = match.is_unsure ? "its `where` has no known answer" : why_incomparable(&match);
            if (why) {
                return orw_format(arena, "may match `%s`, which the target denies, as %s", bound.rule->name, why);
            }
        }
    }
    return NULL;
}

static const char *keep_nodes(orw_match *match, void *closure)
{
    orw_nodes *nodes = closure;
    for (size_t i = 0; i < match->nodes.count; i++) {
        ORW_PUSH(match->builder.arena, nodes, match->nodes.items[i]);
    }
    return NULL;
}

orw_nodes orw_denied_nodes(orw_arena *arena, orw_context *context, const orw_requirements *require, orw_node *root)
{
    for (size_t i = 0; i < require->denied_patterns.count; i++) {
        orw_bound_rule bound = {.rule = require->denied_patterns.items[i]};
        if (orw_rule_may_match(bound.rule, root)) {
            orw_match match = orw_match_start(arena, context, &bound, root);
            orw_nodes nodes = {0};
            if (orw_match_run(&match, keep_nodes, &nodes)) {
                return nodes;
            }
        }
    }
    return (orw_nodes){0};
}

/* A Reshape is how a model passes between its interface and a rank that the target takes, so there the rank is free. */
static int rank_at(const orw_node *node, const orw_value *value)
{
    if (!value) {
        return 0;
    }
    bool is_interface = value->graph == value->graph->model->graph && (value->is_input || orw_value_is_output(value));
    return is_interface && orw_node_is(node, "Reshape") ? 0 : orw_type_rank(value->type);
}

static int highest_rank(const orw_node *node)
{
    int highest = 0;
    for (size_t i = 0; i < node->input_count + node->output_count; i++) {
        int rank = rank_at(node, i < node->input_count ? node->inputs[i].value : node->outputs[i - node->input_count]);
        if (rank > highest) {
            highest = rank;
        }
    }
    return highest;
}

const char *orw_node_obstacle(orw_arena *arena, orw_context *context, const orw_requirements *require, orw_node *node)
{
    const char *label = *node->domain ? orw_operator_label(arena, node->domain, node->op_type, "") : node->op_type;
    bool is_call = orw_node_callee(node);
    if (is_listed(&require->denied_ops, label) ||
        (!is_call && require->ops.count > 0 && !is_listed(&require->ops, label))) {
        return orw_format(arena, "uses %s, which the target lacks", label);
    }
    if (!is_call && require->domains.count > 0 && !is_listed(&require->domains, orw_domain_label(node->domain))) {
        return orw_format(arena, "uses %s, whose domain the target lacks", label);
    }
    orw_dtype dtype = orw_refused_dtype(require, node);
    if (dtype) {
        return orw_format(arena, "uses %s on %s, a type that the target lacks", label, orw_dtype_name(dtype));
    }
    bool has_free_rank = !require->max_rank || (require->frees_reshapes && orw_node_is(node, "Reshape"));
    int rank = has_free_rank ? 0 : highest_rank(node);
    if (rank > require->max_rank) {
        return orw_format(arena, "uses %s at rank %d, and the target takes at most %" PRId64, label, rank,
                          require->max_rank);
    }
    if (orw_map_get_pointer(&require->denied_nodes, node)) {
        return "is part of a pattern that the target denies";
    }
    return denied_pattern(arena, context, require, node);
}

orw_diag *orw_obstacles_add(orw_obstacles *obstacles, const orw_node *node, const char *message)
{
    orw_diag *earlier = orw_map_get(&obstacles->seen, message);
    if (earlier) {
        earlier->repeats++;
        return NULL;
    }
    orw_diag *diag = orw_node_report(obstacles->diags, ORW_ERROR, obstacles->code, node, "%s", message);
    *orw_map_slot(obstacles->diags->arena, &obstacles->seen, diag->message) = diag;
    return diag;
}

static bool is_static(const orw_value *value)
{
    return !value || orw_type_is_static(value->type);
}

bool orw_check_static_inputs(orw_context *context, const orw_model *model)
{
    size_t errors = context->diags->errors;
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        const orw_value *input = model->graph->inputs.items[i]->use.value;
        if (!is_static(input)) {
            orw_diag_help(orw_error(context->diags, "target", model->path,
                                    "input '%s' is %s, but the target needs static shapes", input->name,
                                    orw_type_describe(context->arena, input->type)),
                          "`onnxrw edit --dim NAME=N` fixes a dimension");
        }
    }
    return errors == context->diags->errors;
}

static void check_static_shapes(orw_context *context, const orw_model *model, orw_obstacles *obstacles)
{
    /* After a dynamic input every other shape is a consequence, and a function's shapes vary with its calls. */
    if (!orw_check_static_inputs(context, model)) {
        return;
    }
    for (orw_node *node = model->graph->first; node; node = orw_graph_next(model->graph, node)) {
        bool has_static_inputs = true;
        for (size_t i = 0; i < node->input_count; i++) {
            has_static_inputs = has_static_inputs && is_static(node->inputs[i].value);
        }
        for (size_t i = 0; has_static_inputs && i < node->output_count; i++) {
            if (!is_static(node->outputs[i])) {
                orw_obstacles_add(
                    obstacles, node,
                    orw_format(context->arena, "uses %s, whose shape is not known to be static", node->op_type));
                break;
            }
        }
    }
}

static void check_header(orw_context *context, const orw_model *model, const orw_requirements *require)
{
    int64_t opset = orw_graph_opset(model->graph, "");
    for (const orw_function *function = model->first_function; function; function = function->next) {
        if (orw_graph_opset(function->body, "") > opset) {
            opset = orw_graph_opset(function->body, "");
        }
    }
    if (require->opset && opset > require->opset) {
        orw_error(context->diags, "target", model->path,
                  "the opset is %" PRId64 ", and the target takes at most %" PRId64, opset, require->opset);
    }
    if (require->ir_version && model->ir_version > require->ir_version) {
        orw_error(context->diags, "target", model->path,
                  "the IR version is %" PRId64 ", and the target takes at most %" PRId64, model->ir_version,
                  require->ir_version);
    }
    if (require->forbids_functions && model->function_count > 0) {
        orw_error(context->diags, "target", model->path,
                  "the model has %zu local function%s, and the target takes none", model->function_count,
                  orw_plural(model->function_count));
    }
}

static const char *too_new(orw_arena *arena, const orw_requirements *require, const orw_node *node)
{
    const orw_schema *schema = require->opset && !*node->domain ? orw_node_schema(node) : NULL;
    if (!schema || schema->op->versions->since <= require->opset) {
        return NULL;
    }
    return orw_format(arena, "uses %s, which came with opset %d", node->op_type, (int)schema->op->versions->since);
}

orw_status orw_check_requirements(orw_context *context, orw_model *model, const orw_requirements *require,
                                  const char *name)
{
    orw_diags *diags = context->diags;
    orw_obstacles obstacles = {.diags = diags, .code = "target"};
    orw_arena *scratch = orw_arena_new(context->arena);
    size_t errors = diags->errors;
    orw_infer_model(model);
    check_header(context, model, require);
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        const char *obstacle = orw_node_obstacle(scratch, context, require, node);
        if (!obstacle) {
            obstacle = too_new(scratch, require, node);
        }
        if (obstacle) {
            orw_obstacles_add(&obstacles, node, obstacle);
        }
        orw_arena_reset(scratch);
    }
    orw_arena_free(scratch);
    if (diags->errors > errors && name) {
        orw_diag_help(diags->list.items[diags->list.count - 1], "`onnxrw convert --target %s` removes what it can",
                      name);
    }
    if (require->needs_static_shapes) {
        check_static_shapes(context, model, &obstacles);
    }
    return diags->errors > errors ? ORW_REFUSED : ORW_OK;
}

orw_status orw_load_target(const orw_rule_file **out, orw_context *context, const char *target)
{
    orw_found found;
    ORW_TRY(orw_library_find(&found, context->library, target, context->diags));
    if (found.rule || !found.file->require) {
        orw_diag_help(
            orw_error(context->diags, "missing-key", target, "a target needs `require`"),
            "write it as in `require: {opset: 13, deny: [Gelu]}`, with a default for each param that it uses");
        return ORW_FAILED;
    }
    *out = found.file;
    return ORW_OK;
}

orw_status orw_check_target(orw_context *context, orw_model *model, const char *target)
{
    const orw_rule_file *file;
    ORW_TRY(orw_load_target(&file, context, target));
    return orw_check_requirements(context, model, file->require, target);
}
