/* Evaluating a call as a rule writes it: its operator, inputs and attributes. */
#include "rule/build/evaluate.h"

#include "rule/build/callers.h"
#include "schema/traits.h"

#include <string.h>

static const orw_term *add_inputs(orw_builder *builder, orw_call *call, const orw_expr *operand, const orw_scope *scope)
{
    if (operand->kind != ORW_EXPR_SPREAD) {
        ORW_PUSH(builder->arena, &call->inputs, orw_value_of(builder, operand, scope));
        return call->inputs.items[call->inputs.count - 1];
    }
    const orw_term *list = orw_as_list(builder, orw_value_of(builder, operand->operands.items[0], scope));
    for (size_t i = 0; i < list->items.count; i++) {
        ORW_PUSH(builder->arena, &call->inputs, list->items.items[i]);
    }
    return list;
}

/* An attribute that the matched node left out must be spelled out for an operator with another default. */
static void add_differing_defaults(orw_builder *builder, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    for (size_t i = 0; i < rest->rest_of->attribute_count; i++) {
        const orw_attribute_spec *old = &rest->rest_of->attributes[i];
        const char *name = old->value.name;
        if (old->has_default && orw_schema_attribute(call->schema, name) &&
            !orw_attribute_is_default(builder->arena, call->schema, &old->value) &&
            !orw_find_attribute_expr(expr, name) && !orw_find_attribute_expr(rest->rest_pattern, name) &&
            orw_call_attribute(&(orw_call){.attributes = rest->rest}, name)->kind == ORW_TERM_ABSENT) {
            ORW_PUSH(builder->arena, &call->attributes,
                     (orw_argument){name, orw_term_attribute(builder->arena, &old->value), old->value.type});
        }
    }
}

static const orw_term *add_rest(orw_builder *builder, orw_call *call, const orw_expr *expr, const orw_term *rest)
{
    if (rest->kind == ORW_TERM_ABSENT) {
        return rest; /* its node was optional, or in another alternative */
    }
    if (rest->kind != ORW_TERM_REST) {
        if (rest->kind == ORW_TERM_UNKNOWN) {
            return rest;
        }
        return orw_term_unknown(builder->arena, "`...` among attributes takes what `...` captured there");
    }
    bool is_same_operator = call->schema && rest->rest_of && call->schema->op == rest->rest_of->op;
    if (!is_same_operator && call->schema && rest->rest_of) {
        add_differing_defaults(builder, call, expr, rest);
    }
    for (size_t i = 0; i < rest->rest.count; i++) {
        orw_argument argument = rest->rest.items[i];
        const char *reference = orw_term_reference(argument.term);
        if (reference && !is_same_operator &&
            !orw_attribute_is_supplied(builder->context, builder->host->function, reference)) {
            return orw_term_unknown(builder->arena, "some call does not supply @%s", reference);
        }
        int position = -1;
        if (call->schema && !orw_schema_attribute(call->schema, argument.name)) {
            position = orw_schema_input_named(call->schema, argument.name);
        }
        if (position >= 0 && orw_call_input(call, (size_t)position)->kind == ORW_TERM_ABSENT) {
            orw_call_set_input(builder->arena, call, (size_t)position, argument.term);
        } else if (position < 0 && !orw_find_attribute_expr(expr, argument.name)) {
            ORW_PUSH(builder->arena, &call->attributes, argument);
        }
    }
    return rest;
}

static const orw_term *add_attribute(orw_builder *builder, orw_call *call, const orw_expr *expr,
                                     const orw_attribute_expr *written, const orw_scope *scope)
{
    const orw_term *term;
    if (written->value->kind == ORW_EXPR_GRAPH) {
        term = orw_build_subgraph(builder, scope, written->value, call);
    } else {
        term = orw_value_of(builder, written->value, scope);
    }
    if (!written->name) {
        return add_rest(builder, call, expr, term);
    }
    /* Only now is it known whether the operator that a variable stands for takes this as an input. */
    if (expr->operator_variable && call->schema && !orw_schema_attribute(call->schema, written->name)) {
        int position = orw_schema_input_named(call->schema, written->name);
        if (position >= 0) {
            orw_call_set_input(builder->arena, call, (size_t)position, term);
            return term;
        }
    }
    if (term->kind != ORW_TERM_ABSENT) {
        ORW_PUSH(builder->arena, &call->attributes, (orw_argument){written->name, term, written->type});
    }
    /* An unknown element type may still serve, as Cast's `to`. */
    if (term->kind == ORW_TERM_UNKNOWN && term->value) {
        return &orw_absent;
    }
    return term;
}

/* Whether a number is divided by a typed integer, and plainly leaves a remainder. */
static bool drops_fraction(orw_builder *builder, const orw_term *top, const orw_term *bottom)
{
    int64_t numerator;
    int64_t denominator;
    if (!top->is_untyped || !orw_dtype_is_integer(orw_term_dtype(bottom)) ||
        !orw_term_as_int(builder->arena, top, &numerator)) {
        return false;
    }
    if (!orw_term_as_int(builder->arena, bottom, &denominator)) {
        return numerator == 1;
    }
    return denominator > 1 && numerator % denominator != 0;
}

/* Numbers divide as on paper. Only typed integers truncate, which `1 / dim(X, 1)` cannot mean. */
static const orw_term *divide(orw_builder *builder, orw_call *call)
{
    const orw_term *top = orw_as_tensor(builder, call->inputs.items[0]);
    const orw_term *bottom = orw_as_tensor(builder, call->inputs.items[1]);
    call->inputs.items[0] = top;
    call->inputs.items[1] = bottom;
    if (top->is_untyped && bottom->is_untyped) {
        const orw_term *one =
            orw_term_constant(builder->arena, orw_tensor_scalar(builder->arena, ORW_DOUBLE, &(double){1}), true);
        const orw_term **widened = &call->inputs.items[orw_term_tensor(bottom) ? 1 : 0];
        *widened = ORW_APPLY(builder, "Mul", *widened, one);
    } else if (drops_fraction(builder, top, bottom)) {
        return orw_term_unknown(
            builder->arena,
            "dividing %s by an integer drops the fraction; use CastLike on the divisor, or Div to truncate",
            orw_term_describe(builder->arena, top));
    }
    return orw_apply(builder, call);
}

/* Gives the call the operator that a text such as "Relu" or "com.acme.Swish" names. */
static const orw_term *set_operator(orw_builder *builder, orw_call *call, const orw_term *label)
{
    const orw_tensor *text = orw_term_load(builder->arena, label);
    if (label->kind == ORW_TERM_UNKNOWN) {
        return label;
    }
    if (!text || text->dtype != ORW_STRING || text->rank != 0) {
        return orw_term_unknown(builder->arena, "`@` takes the name of an operator, not %s",
                                orw_term_describe(builder->arena, label));
    }
    const orw_bytes *bytes = text->data;
    char *name = orw_strndup(builder->arena, bytes->data, bytes->size);
    char *dot = strrchr(name, '.');
    call->domain = "";
    call->op_type = name;
    if (dot) {
        *dot = '\0';
        call->domain = orw_canonical_domain(name);
        call->op_type = dot + 1;
    }
    const orw_operator *op = orw_operator_find(call->domain, call->op_type);
    if (!op && orw_newest_opset(call->domain)) {
        return orw_term_unknown(builder->arena, "%s has no operator '%s'", orw_domain_label(call->domain),
                                call->op_type);
    }
    if (op) {
        call->schema = orw_schema_meant(op, builder->rule ? builder->rule->highest_opset : 0);
    }
    return label;
}

const orw_term *orw_evaluate_call(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    orw_call call = {expr->domain, expr->name, expr->schema, {0}, {0}, request.output_count};
    call.folding = builder->folding;
    if (expr->operator_variable) {
        const orw_term *label =
            set_operator(builder, &call, orw_value_of(builder, expr->operator_variable, request.scope));
        if (label->kind == ORW_TERM_UNKNOWN) {
            return label;
        }
    }
    for (size_t i = 0; i < expr->operands.count; i++) {
        const orw_term *input = add_inputs(builder, &call, expr->operands.items[i], request.scope);
        if (input->kind == ORW_TERM_UNKNOWN) {
            return input;
        }
    }
    for (size_t i = 0; i < expr->attributes.count; i++) {
        builder->folding = ORW_FOLD_IF_SMALL;
        const orw_term *attribute = add_attribute(builder, &call, expr, &expr->attributes.items[i], request.scope);
        builder->folding = call.folding;
        if (attribute->kind == ORW_TERM_UNKNOWN) {
            return attribute;
        }
    }
    if (expr->infix == ORW_DIVIDES && call.inputs.count == 2) {
        return divide(builder, &call);
    }
    return orw_apply(builder, &call);
}
