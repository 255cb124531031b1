/* Adding a node to a draft, if the host's opset and the operator's signature allow it. */
#include "rule/build/build.h"

#include "base/limits.h"
#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/constant.h"
#include "ir/walk.h"
#include "op/traits.h"
#include "rule/build/callers.h"
#include "rule/build/versions.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

/* How far back we look for an equal node or constant, so that long variadic lists stay linear. */
enum {
    LOOK_BACK = 256
};

orw_value *orw_term_place(orw_builder *builder, const orw_term *term)
{
    if (term->kind != ORW_TERM_CONSTANT) {
        return term->value;
    }
    bool is_small = term->tensor->data && term->tensor->size <= ORW_SMALL_TENSOR;
    orw_value *known = builder->draft->last_initializer;
    for (int i = 0; known && i < LOOK_BACK; i++, known = known->prev_initializer) {
        if (known->tensor == term->tensor ||
            (is_small && orw_tensor_equal(builder->arena, known->tensor, term->tensor))) {
            return known;
        }
    }
    orw_value *value = orw_graph_constant(builder->draft, term->tensor, NULL);
    if (term->source) {
        ORW_PUSH(builder->arena, &builder->edited_weights,
                 (orw_edited_weight){value, term->source, term->has_several_sources});
    }
    return value;
}

static const char *first_name(uint64_t dtypes)
{
    return orw_dtype_name(__builtin_ctzll(dtypes));
}

static const char *check_input(orw_builder *builder, const orw_call *call, size_t index, uint64_t *tied)
{
    const orw_term *term = call->inputs.items[index];
    const orw_formal *formal = orw_schema_input(call->schema, index);
    if (term->kind == ORW_TERM_ABSENT) {
        if (formal->arity == ORW_OPTIONAL) {
            return NULL;
        }
        return orw_format(builder->arena, "needs its input '%s'", formal->name);
    }
    orw_dtype dtype = orw_term_dtype(term);
    const orw_type *type = term->value ? term->value->type : &(orw_type){.dtype = dtype, .rank = ORW_UNKNOWN};
    if (!orw_type_set_allows(&call->schema->types[formal->variable], type)) {
        return orw_format(builder->arena, "does not take %s as '%s'",
                          dtype ? orw_dtype_name(dtype) : orw_type_describe(builder->arena, type), formal->name);
    }
    const orw_type_set *set = &call->schema->types[formal->variable];
    uint64_t possible = dtype > 0 && dtype < ORW_DTYPE_COUNT ? UINT64_C(1) << dtype : 0;
    if (!dtype && term->value) {
        possible = orw_possible_dtypes(builder->context, term->value);
    }
    if (possible & ~set->tensors) {
        return orw_format(builder->arena, "does not take %s as '%s'", first_name(possible & ~set->tensors),
                          formal->name);
    }
    uint64_t *other = &tied[formal->variable];
    if (formal->is_tied && possible && *other && !(possible & *other)) {
        return orw_format(builder->arena, "cannot mix %s and %s", first_name(*other), first_name(possible));
    }
    if (formal->is_tied && possible) {
        *other = possible;
    }
    return NULL;
}

const char *orw_call_misfit(orw_builder *builder, const orw_call *written, const orw_schema *schema)
{
    const orw_call *call = &(orw_call){written->domain, written->op_type,    schema,
                                       written->inputs, written->attributes, written->output_count};
    uint64_t tied[UINT8_MAX + 1];
    memset(tied, 0, schema->type_count * sizeof *tied);
    const char *problem = NULL;
    if (call->inputs.count < schema->min_inputs || call->inputs.count > schema->max_inputs) {
        problem = orw_format(builder->arena, "does not take %zu inputs", call->inputs.count);
    } else if (call->output_count < schema->min_outputs || call->output_count > schema->max_outputs) {
        problem = orw_format(builder->arena, "does not have %zu outputs", call->output_count);
    }
    for (size_t i = 0; i < call->inputs.count && !problem; i++) {
        problem = check_input(builder, call, i, tied);
    }
    for (size_t i = 0; i < schema->attribute_count && !problem; i++) {
        const orw_attribute_spec *spec = &schema->attributes[i];
        if (spec->is_required && orw_call_attribute(call, spec->value.name)->kind == ORW_TERM_ABSENT) {
            problem = orw_format(builder->arena, "needs the attribute '%s'", spec->value.name);
        }
    }
    if (!problem) {
        return NULL;
    }
    return orw_format(builder->arena, "%s of opset %d %s", call->op_type, (int)schema->since, problem);
}

const char *orw_outputs_misfit(orw_builder *builder, const orw_node *node, const orw_schema *schema)
{
    for (size_t i = 0; schema && i < node->output_count; i++) {
        const orw_type *type = node->outputs[i] ? node->outputs[i]->type : NULL;
        if (!orw_type_set_allows(&schema->types[orw_schema_output(schema, i)->variable], type)) {
            return orw_format(builder->arena, "%s of opset %d cannot give %s", node->op_type, (int)schema->since,
                              orw_type_describe(builder->arena, type));
        }
    }
    return NULL;
}

static bool is_twin(orw_builder *builder, const orw_node *node, const orw_node *other)
{
    bool same = other->input_count == node->input_count && other->output_count == node->output_count &&
                other->attribute_count == node->attribute_count && other->opset == node->opset;
    for (size_t i = 0; same && i < node->input_count; i++) {
        same = other->inputs[i].value == node->inputs[i].value;
    }
    same = same && strcmp(other->op_type, node->op_type) == 0 && strcmp(other->domain, node->domain) == 0;
    for (size_t i = 0; same && i < node->attribute_count; i++) {
        const orw_attribute *attribute = orw_node_attribute(other, node->attributes[i].name);
        same = attribute && orw_attribute_equal(builder->arena, attribute, &node->attributes[i]);
    }
    return same;
}

static orw_node *find_twin(orw_builder *builder, const orw_node *node, const orw_schema *schema)
{
    orw_node *other = node->prev;
    for (int i = 0; other && i < LOOK_BACK; i++, other = other->prev) {
        if (is_twin(builder, node, other)) {
            if (schema && orw_operator_is(schema->op, ORW_RANDOM)) {
                return NULL;
            }
            return other;
        }
    }
    return NULL;
}

static orw_node *add_node(orw_builder *builder, const orw_call *call, orw_attribute *attributes)
{
    assert(orw_graph_is_draft(builder->graph));
    orw_node *node =
        orw_graph_add_node(builder->graph, NULL, call->domain, call->op_type, call->inputs.count, call->output_count);
    for (size_t i = 0; i < call->inputs.count; i++) {
        orw_node_set_input(node, i, orw_term_place(builder, call->inputs.items[i]));
    }
    for (size_t i = 0; i < call->output_count; i++) {
        orw_node_set_output(node, i, orw_value_new(builder->graph, NULL));
    }
    /* A graph that came from the matched node stays that node's until the rewrite is committed. */
    for (size_t i = 0; i < call->attributes.count; i++) {
        orw_graph *const *graphs;
        if (orw_attribute_graphs(&attributes[i], &graphs) > 0 &&
            (graphs[0]->parent || graphs[0]->arena != builder->arena)) {
            orw_clone_subgraphs(&(orw_cloner){.arena = builder->arena}, &attributes[i], builder->graph);
        }
    }
    orw_node_set_attributes(node, attributes, call->attributes.count);
    return node;
}

static const orw_term *emit_as_written(orw_builder *builder, orw_call *call, int64_t opset)
{
    const orw_term *failure = orw_type_inputs(builder, call, false, &(uint32_t){0});
    if (failure) {
        return failure;
    }
    const char *problem = call->schema ? orw_call_misfit(builder, call, call->schema) : NULL;
    if (problem) {
        return orw_term_unknown(builder->arena, "%s", problem);
    }
    orw_attribute *attributes = orw_call_attributes(builder, call, &failure);
    if (!attributes) {
        return failure;
    }
    orw_node *node = add_node(builder, call, attributes);
    node->opset = (int32_t)opset;
    orw_node *twin = find_twin(builder, node, call->schema);
    if (!twin) {
        orw_infer_node(node);
        const char *fault = orw_infer_fault(node);
        if (fault) {
            problem = orw_format(builder->arena, "the new %s %s", node->op_type, fault);
        } else {
            problem = orw_outputs_misfit(builder, node, call->schema);
        }
    }
    if (twin || problem) {
        orw_node_remove(node);
        node = twin;
    }
    orw_terms outputs = {0};
    for (size_t i = 0; node && i < node->output_count; i++) {
        ORW_PUSH(builder->arena, &outputs, orw_term_value(builder->arena, node->outputs[i]));
    }
    if (node) {
        return orw_term_list(builder->arena, outputs);
    }
    return orw_term_unknown(builder->arena, "%s", problem);
}

/* For a model without any node of ai.onnx, the first opset of its IR version, which its runtime must have. Otherwise 0,
 * as a guess could change what those nodes mean. */
static int64_t first_standard_opset(const orw_model *model)
{
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (!*node->domain) {
            return 0;
        }
    }
    int64_t opset = 1;
    while (opset < orw_newest_opset("") && orw_opset_ir_version(opset) < model->ir_version) {
        opset++;
    }
    return opset;
}

/* The version that the host would read the domain at once the rule's imports are added, or 0. */
static int64_t opset_for(const orw_builder *builder, const char *domain, int64_t *asked)
{
    int64_t imported = orw_graph_opset(builder->host, domain);
    *asked = 0;
    if (!*domain) {
        *asked = orw_graph_opset(builder->host->model->graph, "");
    }
    for (size_t i = 0; builder->rule && i < builder->rule->imports.count; i++) {
        if (strcmp(builder->rule->imports.items[i].domain, domain) == 0) {
            *asked = builder->rule->imports.items[i].version;
        }
    }
    if (!*domain && !imported && !*asked) {
        *asked = first_standard_opset(builder->host->model);
    }
    return imported ? imported : *asked;
}

static const char *find_callee(orw_builder *builder, orw_call *call, bool is_imported_by_rule)
{
    const orw_model *model = builder->host->model;
    if (call->schema) {
        call->callee = NULL;
    } else {
        call->callee = orw_model_function(model, call->domain, call->op_type, "");
    }
    if (call->callee && builder->host->function &&
        orw_function_reaches(builder->arena, call->callee, builder->host->function)) {
        return orw_format(builder->arena, "%s would call itself", call->op_type);
    }
    bool is_checked = !call->schema && !call->callee && !is_imported_by_rule;
    for (const orw_function *function = model->first_function; is_checked && function; function = function->next) {
        if (strcmp(function->domain, call->domain) == 0) {
            return orw_format(
                builder->arena,
                "domain '%s' has local functions, but none named %s; for a custom operator, give the rule `imports`",
                call->domain, call->op_type);
        }
    }
    return NULL;
}

const orw_term *orw_emit(orw_builder *builder, orw_call *call)
{
    if (builder->only_asks && call->schema) {
        return emit_as_written(builder, call, call->schema->since);
    }
    int64_t asked;
    int64_t opset = opset_for(builder, call->domain, &asked);
    if (!opset) {
        return orw_term_unknown(builder->arena, "nothing imports domain '%s'; give the rule `imports: {%s: 1}`",
                                orw_domain_label(call->domain), orw_domain_label(call->domain));
    }
    if (!call->schema && asked && asked != opset) {
        return orw_term_unknown(builder->arena,
                                "the rule needs version %" PRId64 " of '%s', but the model imports %" PRId64, asked,
                                call->domain, opset);
    }
    orw_call fitted = *call;
    const char *problem =
        call->schema ? orw_call_fit(builder, &fitted, opset) : find_callee(builder, &fitted, asked != 0);
    /* A node of a domain that is not yet imported carries its version until it is committed. */
    int64_t carried = orw_graph_opset(builder->host, call->domain) ? 0 : opset;
    const orw_term *outputs;
    if (problem) {
        outputs = orw_term_unknown(builder->arena, "%s", problem);
    } else {
        outputs = emit_as_written(builder, &fitted, carried);
    }
    if (outputs->kind == ORW_TERM_UNKNOWN && builder->keeps_versions && call->schema) {
        return emit_as_written(builder, call, call->schema->since);
    }
    return outputs;
}
