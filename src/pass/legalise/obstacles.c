/* Says why a node is illegal: by its version, by its function's calls, or by the target. */
#include "pass/legalise/search.h"

#include "rule/build/callers.h"
#include "rule/build/versions.h"
#include "rule/drive/requirements.h"

#include <inttypes.h>

static bool is_unchanged(const orw_call *before, const orw_call *after)
{
    bool same = before->attributes.count == after->attributes.count;
    for (size_t i = 0; same && i < before->attributes.count; i++) {
        same = orw_call_attribute(after, before->attributes.items[i].name) == before->attributes.items[i].term;
    }
    for (size_t i = 0; same && i < before->inputs.count + after->inputs.count; i++) {
        same = orw_call_input(before, i) == orw_call_input(after, i);
    }
    return same;
}

static bool is_laid_out_alike(const orw_schema *own, const orw_schema *wanted, size_t input)
{
    return own->attributes == wanted->attributes && own->input_count == wanted->input_count &&
           orw_schema_input(own, input)->arity == orw_schema_input(wanted, input)->arity;
}

/* In a function, some call may leave an input out, or bring a type that only the node's own version takes. */
static const char *caller_obstacle(const orw_search *search, orw_arena *scratch, const orw_node *node, int64_t opset)
{
    const orw_schema *own = orw_node_schema(node);
    if (!own || !node->graph->function) {
        return NULL;
    }
    const orw_schema *wanted = orw_schema_at(own->op, opset);
    for (size_t i = 0; wanted && i < node->input_count; i++) {
        const orw_value *input = node->inputs[i].value;
        const orw_formal *before = orw_schema_input(own, i);
        const orw_formal *after = orw_schema_input(wanted, i);
        if (!input || !before || !after) {
            continue;
        }
        if (!is_laid_out_alike(own, wanted, i) && orw_input_may_be_omitted(search->context, input)) {
            return orw_format(scratch, "some call leaves out the '%s' of %s", before->name, node->op_type);
        }
        uint64_t lost = own->types[before->variable].tensors & ~wanted->types[after->variable].tensors;
        if (!orw_type_dtype(input->type) && (orw_possible_dtypes(search->context, input) & lost)) {
            return orw_format(scratch, "%s of opset %d may not take the type of its '%s'", node->op_type,
                              (int)wanted->since, after->name);
        }
    }
    return NULL;
}

/* Why the node, as it is written, would be wrong or mean something else at `opset`. NULL if it would not. */
static const char *misfit(orw_search *search, orw_arena *scratch, orw_node *node, int64_t opset)
{
    orw_builder builder = orw_builder_start(scratch, search->context, node->graph);
    orw_call before = orw_call_of_node(scratch, node);
    orw_call after = before;
    const char *problem = orw_call_fit(&builder, &after, opset);
    if (!problem) {
        problem = caller_obstacle(search, scratch, node, opset);
    }
    if (problem) {
        return problem;
    }
    if (!is_unchanged(&before, &after)) {
        return orw_format(scratch, "%s takes other parameters there", node->op_type);
    }
    problem = orw_call_misfit(&builder, &before, after.schema);
    return problem ? problem : orw_outputs_misfit(&builder, node, after.schema);
}

static const char *version_obstacle(orw_search *search, orw_arena *scratch, orw_node *node)
{
    int64_t opset = orw_graph_opset(node->graph, node->domain);
    const orw_schema *schema = orw_node_schema(node);
    if (!schema && orw_node_operator(node) && !orw_node_callee(node)) {
        return orw_format(scratch, "uses %s, which its own opset lacks", node->op_type);
    }
    if (!schema || !opset || (schema == orw_schema_at(schema->op, opset) && !schema->is_deprecated)) {
        return NULL;
    }
    const char *problem = misfit(search, scratch, node, opset);
    if (!problem) {
        return NULL;
    }
    return orw_format(scratch, "does not fit opset %" PRId64 ": %s", opset, problem);
}

const char *orw_search_obstacle(orw_search *search, orw_arena *scratch, orw_node *node)
{
    if (node->opset) {
        const char *obstacle = version_obstacle(search, scratch, node);
        if (!obstacle) {
            obstacle = orw_pitfall(search, scratch, node);
        }
        if (obstacle) {
            return obstacle;
        }
    }
    if (orw_graph_opset(node->graph, node->domain)) {
        node->opset = 0;
    }
    if (!search->require) {
        return NULL;
    }
    return orw_node_obstacle(scratch, search->context, search->require, node);
}

bool orw_may_move_parameters(const orw_search *search, orw_arena *scratch, orw_node *node)
{
    int64_t opset = orw_graph_opset(node->graph, node->domain);
    return node->opset && orw_node_schema(node) && !orw_pitfall(search, scratch, node) &&
           !caller_obstacle(search, scratch, node, opset);
}
