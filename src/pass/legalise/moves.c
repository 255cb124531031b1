/* Conversions that follow from the tables alone. */
#include "pass/legalise/search.h"

#include "op/traits.h"

static const char *finish(orw_rewrite *out, orw_builder *builder, orw_node *node, const orw_term *outputs)
{
    if (outputs->kind != ORW_TERM_LIST) {
        return outputs->reason;
    }
    const orw_term **results = ORW_ARRAY(builder->arena, const orw_term *, node->output_count);
    for (size_t i = 0; i < outputs->items.count; i++) {
        results[i] = outputs->items.items[i];
        orw_value *output = results[i]->value;
        if (output && output->graph == builder->draft && !node->outputs[i]) {
            output->is_droppable = true;
        }
    }
    const char *problem = orw_rewrite_finish(out, builder, node, results);
    ORW_PUSH(builder->arena, &out->matched, node);
    return problem;
}

static orw_call trimmed_call(orw_builder *builder, const orw_node *node)
{
    orw_call call = orw_call_of_node(builder->arena, node);
    while (call.output_count > 1 && !node->outputs[call.output_count - 1] &&
           orw_schema_output(call.schema, call.output_count - 1) &&
           orw_schema_output(call.schema, call.output_count - 1)->arity == ORW_OPTIONAL) {
        call.output_count--;
    }
    return call;
}

const char *orw_move_version(orw_rewrite *out, orw_builder *builder, orw_node *node)
{
    orw_call call = trimmed_call(builder, node);
    return finish(out, builder, node, orw_emit(builder, &call));
}

static bool are_constant(orw_terms terms)
{
    bool constant = true;
    for (size_t i = 0; constant && i < terms.count; i++) {
        constant = terms.items[i]->kind == ORW_TERM_ABSENT || orw_term_tensor(terms.items[i]);
    }
    return constant;
}

const char *orw_move_fold(orw_rewrite *out, orw_builder *builder, orw_node *node)
{
    orw_call call = trimmed_call(builder, node);
    if (!are_constant(call.inputs)) {
        return "its inputs are not constant";
    }
    const orw_term *outputs = orw_apply(builder, &call);
    if (outputs->kind != ORW_TERM_LIST) {
        outputs =
            orw_term_list(builder->arena, (orw_terms){orw_copy(builder->arena, &outputs, sizeof(orw_term *)), 1, 1});
    }
    if (!are_constant(outputs->items)) {
        return "its results are not constant";
    }
    return finish(out, builder, node, outputs);
}

static bool holds_every_value(orw_dtype wide, orw_dtype narrow)
{
    const orw_dtype_info *from = orw_dtype_of(narrow);
    const orw_dtype_info *to = orw_dtype_of(wide);
    if (!from->ordinary || wide == narrow || narrow == ORW_BOOL) {
        return narrow == ORW_BOOL && wide == ORW_UINT8; /* the one type whose least and greatest stay false and true */
    }
    return to->bits > from->bits &&
           (to->class == ORW_CLASS_FLOAT || (from->class != ORW_CLASS_FLOAT && to->class == ORW_CLASS_SIGNED));
}

/* A wider float rounds once at the end, and a wider integer wraps at the end as it would have on the way. */
static bool keeps_results(const orw_schema *schema, orw_dtype wide, orw_dtype narrow)
{
    if (orw_operator_is(schema->op, ORW_SELECTS)) {
        return true;
    }
    if (orw_dtype_is_float(narrow)) {
        return narrow != ORW_FLOAT && !orw_operator_is(schema->op, ORW_RANDOM | ORW_QUANTIZES | ORW_READS_BITS);
    }
    return orw_dtype_is_integer(narrow) && orw_dtype_is_integer(wide) && orw_operator_is(schema->op, ORW_ELEMENTWISE) &&
           !orw_operator_is(schema->op, ORW_READS_BITS);
}

static bool may_be_empty(const orw_type *type)
{
    bool is_filled = orw_type_is_static(type);
    for (int i = 0; is_filled && i < type->rank; i++) {
        is_filled = type->dims[i].size > 0;
    }
    return !is_filled;
}

/* A wider type has other limits. That shows in a float that is clipped without a bound, and in the greatest of no
 * integers; an integer is within its limits anyway, and the greatest of no floats is the same infinity. */
static bool shows_limits(const orw_node *node, const orw_schema *schema, orw_dtype narrow)
{
    if (!orw_operator_is(schema->op, ORW_USES_LIMITS) || narrow == ORW_BOOL) {
        return false;
    }
    bool takes_bounds = schema->input_count > 1 && schema->inputs[1].variable == schema->inputs[0].variable;
    if (orw_dtype_is_float(narrow)) {
        return takes_bounds && !(orw_node_input(node, 1) && orw_node_input(node, 2));
    }
    return !takes_bounds && may_be_empty(orw_node_input(node, 0)->type);
}

const char *orw_move_through(orw_rewrite *out, orw_builder *builder, orw_node *node, orw_dtype wider)
{
    orw_call call = trimmed_call(builder, node);
    const orw_schema *schema = call.schema;
    /* The data is the last input that shares its type with the first output, or else the first input. */
    const orw_formal *data = schema->input_count ? schema->inputs : NULL;
    orw_dtype narrow = orw_term_dtype(orw_call_input(&call, 0));
    for (size_t i = 0; i < call.inputs.count && i < schema->input_count; i++) {
        if (schema->inputs[i].variable == schema->outputs[0].variable && orw_term_dtype(call.inputs.items[i])) {
            data = &schema->inputs[i];
            narrow = orw_term_dtype(call.inputs.items[i]);
        }
    }
    if (!data || !data->is_tied || !holds_every_value(wider, narrow) || !keeps_results(schema, wider, narrow) ||
        shows_limits(node, schema, narrow) || orw_node_subgraph(node, 0)) {
        return "no wider type keeps the results";
    }
    for (size_t i = 0; i < call.inputs.count; i++) {
        const orw_formal *formal = orw_schema_input(schema, i);
        const orw_term **input = &call.inputs.items[i];
        if (formal && formal->variable == data->variable && (*input)->kind != ORW_TERM_ABSENT) {
            *input = orw_cast(builder, *input, wider);
            if ((*input)->kind == ORW_TERM_UNKNOWN) {
                return (*input)->reason;
            }
        }
    }
    const orw_term *outputs = orw_emit(builder, &call);
    for (size_t i = 0; i < outputs->items.count; i++) {
        if (orw_schema_output(schema, i)->variable == data->variable) {
            outputs->items.items[i] = orw_cast(builder, outputs->items.items[i], narrow);
        }
    }
    return finish(out, builder, node, outputs);
}
