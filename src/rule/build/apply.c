/* Applying an operator to terms: folded if it can be, and otherwise as a node. */
#include "rule/build/build.h"

#include "eval/eval.h"
#include "infer/infer.h"
#include "op/traits.h"
#include "rule/build/folding.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static bool is_foldable(const orw_call *call)
{
    for (size_t i = 0; i < call->inputs.count; i++) {
        if (call->inputs.items[i]->kind != ORW_TERM_ABSENT && !orw_term_tensor(call->inputs.items[i])) {
            return false;
        }
    }
    return call->schema && orw_can_evaluate(call->schema) &&
           !orw_operator_is(call->schema->op, ORW_RANDOM | ORW_QUANTIZES);
}

static bool stays_untyped(const orw_call *call, size_t output, uint32_t untyped)
{
    const orw_formal *formal = call->schema ? orw_schema_output(call->schema, output) : NULL;
    return formal && formal->is_tied && (untyped >> formal->variable & 1);
}

/* NULL if the evaluator declines. */
static const orw_term *fold(orw_builder *builder, orw_call call)
{
    uint32_t untyped;
    call.inputs.items = orw_copy(builder->arena, call.inputs.items, call.inputs.count * sizeof(orw_term *));
    const orw_term *failure = orw_type_inputs(builder, &call, true, &untyped);
    if (failure) {
        return failure;
    }
    orw_attribute *attributes = orw_call_attributes(builder, &call, &failure);
    if (failure) {
        return failure;
    }
    const orw_tensor **inputs = ORW_ARRAY(builder->arena, const orw_tensor *, call.inputs.count);
    const orw_tensor **outputs = ORW_ARRAY(builder->arena, const orw_tensor *, call.output_count);
    for (size_t i = 0; i < call.inputs.count; i++) {
        inputs[i] = orw_term_tensor(call.inputs.items[i]);
    }
    orw_evaluation evaluation = {builder->arena, call.schema,       attributes, call.attributes.count,
                                 inputs,         call.inputs.count, outputs,    call.output_count};
    evaluation.allowance = orw_fold_allowance(builder, &call);
    if (!orw_evaluate(&evaluation)) {
        return NULL;
    }
    orw_terms results = {0};
    for (size_t i = 0; i < call.output_count; i++) {
        const orw_term *result = &orw_absent;
        if (outputs[i]) {
            result = orw_folded_term(builder, &call, outputs[i], stays_untyped(&call, i, untyped));
        }

        ORW_PUSH(builder->arena, &results, result);
    }
    return orw_term_list(builder->arena, results);
}

static bool has_infinity(orw_builder *builder, const orw_term *term)
{
    if (!orw_dtype_is_float(orw_term_dtype(term))) {
        return false;
    }
    const orw_tensor *tensor = orw_term_load(builder->arena, term);
    if (!tensor) {
        return false;
    }
    for (size_t i = 0, count = (size_t)orw_tensor_count(tensor); i < count; i++) {
        if (isinf(orw_tensor_get_double(tensor, i))) {
            return true;
        }
    }
    return false;
}

/* Regrouping constants can overflow a 16-bit float where the model's own order does not. */
static bool overflows(orw_builder *builder, const orw_call *call, const orw_term *result)
{
    bool overflowed = orw_dtype_of(orw_term_dtype(result))->bits == 16 && has_infinity(builder, result);
    for (size_t i = 0; overflowed && i < call->inputs.count; i++) {
        overflowed = !has_infinity(builder, call->inputs.items[i]);
    }
    return overflowed;
}

/* Whether it is float16 with no element in the normal range, which is where rounding is relative. */
static bool is_faint(const orw_term *term)
{
    if (orw_term_dtype(term) != ORW_FLOAT16 || !term->tensor->data) {
        return false;
    }
    for (size_t i = 0, count = (size_t)orw_tensor_count(term->tensor); i < count; i++) {
        if (!(fabs(orw_tensor_get_double(term->tensor, i)) < 0x1p-14)) {
            return false;
        }
    }
    return true;
}

/* The first result, with float16 inputs taken as double. NULL if the evaluator declines. */
static const orw_tensor *fold_widely(orw_builder *builder, orw_call call)
{
    call.inputs.items = orw_copy(builder->arena, call.inputs.items, call.inputs.count * sizeof(orw_term *));
    for (size_t i = 0; i < call.inputs.count; i++) {
        if (orw_term_dtype(call.inputs.items[i]) == ORW_FLOAT16) {
            call.inputs.items[i] = orw_apply_named(builder, "Cast", &call.inputs.items[i], 1, "to",
                                                   orw_term_int(builder->arena, ORW_DOUBLE, true));
        }
    }
    const orw_term *results = fold(builder, call);
    if (results && results->kind == ORW_TERM_LIST) {
        return orw_tensor_load(builder->arena, results->items.items[0]->tensor);
    }
    return NULL;
}

/* It can underflow too. Tiny elements beside larger ones do not count, since any tensor of weights has some. */
static bool underflows(orw_builder *builder, const orw_call *call, const orw_term *result)
{
    if (!is_faint(result)) {
        return false;
    }
    const orw_tensor *exact = fold_widely(builder, *call);
    if (!exact) {
        return false;
    }
    double lost = 0;
    double total = 0;
    for (size_t i = 0, count = (size_t)orw_tensor_count(exact); i < count; i++) {
        double number = orw_tensor_get_double(exact, i);
        lost += fabs(orw_tensor_get_double(result->tensor, i) - number);
        total += fabs(number);
    }
    return lost > total / 256;
}

/* Untyped integers are numbers on paper: where int64 would truncate or wrap, the result is the real one. */
static const orw_term *fold_as_reals(orw_builder *builder, orw_call call)
{
    const orw_formal *output = call.schema->outputs;
    uint64_t dtypes = call.schema->types[output->variable].tensors;
    if (!output->is_tied || !(dtypes >> ORW_DOUBLE & 1) || (dtypes >> ORW_BOOL & 1) || call.inputs.count == 0 ||
        !call.inputs.items[0]->is_untyped || orw_term_dtype(call.inputs.items[0]) != ORW_INT64 ||
        call.schema->inputs[0].variable != output->variable) {
        return NULL;
    }
    const orw_term *real = orw_literal_as(builder, call.inputs.items[0], ORW_DOUBLE);
    call.inputs.items = orw_copy(builder->arena, call.inputs.items, call.inputs.count * sizeof(orw_term *));
    call.inputs.items[0] = orw_term_constant(builder->arena, real->tensor, true);
    const orw_term *results = fold(builder, call);
    if (results && results->kind == ORW_TERM_LIST && results->items.items[0]->is_untyped) {
        return results;
    }
    return NULL;
}

static bool are_close(const orw_tensor *integers, const orw_tensor *reals)
{
    for (size_t i = 0, count = (size_t)orw_tensor_count(reals); i < count; i++) {
        double real = orw_tensor_get_double(reals, i);
        /* Near the ends of int64, a double has lost the digits that tell. */
        if (fabs(orw_tensor_get_double(integers, i) - real) > fabs(real) * 0x1p-40) {
            return false;
        }
    }
    return true;
}

static const orw_term *fold_safely(orw_builder *builder, const orw_call *call)
{
    const orw_term *results = fold(builder, *call);
    const orw_term *first = results && results->kind == ORW_TERM_LIST ? results->items.items[0] : NULL;
    if (first && overflows(builder, call, first)) {
        return orw_term_unknown(builder->arena, "folding %s overflows %s", call->op_type,
                                orw_dtype_name(orw_term_dtype(first)));
    }
    if (first && underflows(builder, call, first)) {
        return orw_term_unknown(builder->arena, "folding %s underflows float16", call->op_type);
    }
    /* Div, spelled out, is how a rule asks to truncate; `/` has made its numbers real already. */
    bool may_be_real = (!results || (first && first->is_untyped)) && strcmp(call->op_type, "Div") != 0;
    if (!may_be_real) {
        return results;
    }
    const orw_term *reals = fold_as_reals(builder, *call);
    if (reals && !(first && are_close(first->tensor, reals->items.items[0]->tensor))) {
        return reals;
    }
    return results;
}

/* Inference often knows the whole result of Shape, Size or a Gather from them. */
static const orw_term *known_or_value(orw_builder *builder, const orw_term *term, bool is_untyped)
{
    orw_term *result = orw_copy(builder->arena, term, sizeof *term);
    size_t count = 0;
    int rank = orw_term_rank(term);
    bool is_index = orw_term_dtype(term) == ORW_INT64 && (rank == 0 || rank == 1);
    result->is_untyped = is_untyped;
    if (!is_index) {
        return result;
    }
    const orw_element *elements = orw_value_elements(builder->arena, term->value, &count);
    if (!elements) {
        return result;
    }
    orw_tensor *tensor = orw_tensor_new(builder->arena, ORW_INT64, rank, &(int64_t){(int64_t)count});
    for (size_t i = 0; i < count; i++) {
        if (elements[i].kind != ORW_ELEMENT_NUMBER) {
            if (rank == 0 && elements[i].kind == ORW_ELEMENT_SYMBOL) {
                result->symbol = elements[i].symbol;
            } else {
                result->symbol = NULL;
            }
            return result;
        }
        orw_tensor_set_int(tensor, i, elements[i].number);
    }
    return orw_term_constant(builder->arena, tensor, is_untyped);
}

static const orw_term *build(orw_builder *builder, orw_call *call)
{
    uint32_t untyped;
    const orw_term *failure = orw_type_inputs(builder, call, false, &untyped);
    if (failure) {
        return failure;
    }
    orw_call written = *call;
    const orw_term *outputs = orw_emit(builder, call);
    for (size_t i = 0; i < outputs->items.count; i++) {
        outputs->items.items[i] = known_or_value(builder, outputs->items.items[i], stays_untyped(&written, i, untyped));
    }
    return outputs;
}

/* The two operators whose node depends on what is known of the types. NULL for any other call. */
static const orw_term *apply_cast(orw_builder *builder, const orw_call *call)
{
    const orw_term *to = orw_call_attribute(call, "to");
    const orw_term *input = orw_call_input(call, 0);
    int64_t dtype;
    if (*call->domain || call->output_count != 1) {
        return NULL;
    }
    if (strcmp(call->op_type, "CastLike") == 0 && call->attributes.count == 0 && call->inputs.count == 2) {
        return orw_cast_like(builder, input, call->inputs.items[1]);
    }
    if (strcmp(call->op_type, "Cast") != 0 || call->attributes.count != 1) {
        return NULL;
    }
    if (to->kind == ORW_TERM_UNKNOWN) {
        return orw_cast_like(builder, input, orw_term_value(builder->arena, to->value));
    }
    /* A Cast to float8e5m2 saturates the infinities that the type itself can hold. */
    if (!input->is_untyped && orw_term_as_int(builder->arena, to, &dtype) && dtype && dtype == orw_term_dtype(input) &&
        dtype != orw_dtype_named("float8e5m2")) {
        return input;
    }
    return NULL;
}

/* A list of outputs that no match sizes has one for each part that the call asks for. */
static size_t count_parts(orw_builder *builder, const orw_call *call)
{
    int64_t count = 0;
    if (orw_term_as_int(builder->arena, orw_call_attribute(call, ORW_OUTPUT_COUNT), &count)) {
        if (count > 0 && count <= UINT16_MAX) {
            return (size_t)count;
        }
        return 0;
    }
    return orw_as_list(builder, orw_call_input(call, 1))->items.count;
}

static const orw_term *fold_or_build(orw_builder *builder, orw_call *call)
{
    if (!is_foldable(call)) {
        return build(builder, call);
    }
    if (!orw_wants_folding(call)) {
        return orw_emit(builder, call);
    }
    const orw_term *results = fold_safely(builder, call);
    if (!results) {
        results = build(builder, call);
        orw_note_unfolded(builder, call, orw_first_output(results));
    }
    return results;
}

const orw_term *orw_apply(orw_builder *builder, orw_call *call)
{
    size_t wanted = call->output_count;
    if (wanted == 0) {
        call->output_count = count_parts(builder, call);
    }
    if (call->output_count == 0) {
        return orw_term_unknown(builder->arena, "the number of outputs of %s is unknown", call->op_type);
    }
    if (call->schema && call->output_count < call->schema->min_outputs) {
        call->output_count = call->schema->min_outputs;
    }
    for (size_t i = 0; i < call->inputs.count; i++) {
        const orw_term *input = orw_as_tensor(builder, call->inputs.items[i]);
        call->inputs.items[i] = input;
        if (input->kind == ORW_TERM_UNKNOWN) {
            return input;
        }
    }
    while (call->inputs.count > 0 && call->inputs.items[call->inputs.count - 1]->kind == ORW_TERM_ABSENT) {
        call->inputs.count--;
    }
    if (call->inputs.count == 1 && call->schema && orw_schema_attribute(call->schema, ORW_OUTPUT_COUNT) &&
        orw_call_attribute(call, ORW_OUTPUT_COUNT)->kind == ORW_TERM_ABSENT) {
        ORW_PUSH(builder->arena, &call->attributes,
                 (orw_argument){ORW_OUTPUT_COUNT, orw_term_int(builder->arena, (int64_t)call->output_count, true), 0});
    }
    const orw_term *result = apply_cast(builder, call);
    if (result) {
        return result;
    }
    result = fold_or_build(builder, call);
    if (wanted == 1 && result->kind == ORW_TERM_LIST) {
        return result->items.items[0];
    }
    return result;
}

const orw_term *orw_apply_named(orw_builder *builder, const char *op_type, const orw_term *const *inputs, size_t count,
                                const char *attribute, const orw_term *value)
{
    const orw_operator *op = orw_operator_find("", op_type);
    assert(op);
    orw_call call = {"", op_type, orw_schema_newest(op), {0}, {0}, 1};
    for (size_t i = 0; i < count; i++) {
        ORW_PUSH(builder->arena, &call.inputs, inputs[i]);
    }
    if (attribute) {
        ORW_PUSH(builder->arena, &call.attributes, (orw_argument){attribute, value, 0});
    }
    return orw_apply(builder, &call);
}
