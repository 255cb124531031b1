/* The policy of folding. A result may grow in proportion to a matched weight, whatever that weight's size. */
#include "rule/build/folding.h"

#include "base/limits.h"

enum {
    MOST_WIDENING = 8 /* from packed 4-bit numbers to float */
};

static uint64_t bytes_of_inputs(const orw_call *call)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < call->inputs.count; i++) {
        const orw_tensor *tensor = orw_term_tensor(call->inputs.items[i]);
        if (tensor) {
            bytes += (uint64_t)orw_tensor_bytes(tensor);
        }
    }
    return bytes;
}

bool orw_wants_folding(const orw_call *call)
{
    for (size_t i = 0; call->folding == ORW_FOLD_ONLY_NUMBERS && i < call->inputs.count; i++) {
        if (call->inputs.items[i]->kind == ORW_TERM_VALUE || orw_term_rank(call->inputs.items[i]) > 0) {
            return false;
        }
    }
    return true;
}

uint64_t orw_fold_allowance(const orw_builder *builder, const orw_call *call)
{
    const uint64_t most = INT32_MAX - ORW_MAX_FOLD_GROWTH;
    if (call->folding == ORW_FOLD_ALWAYS || (uint64_t)builder->largest_constant > most / MOST_WIDENING) {
        return most;
    }
    return (uint64_t)builder->largest_constant * MOST_WIDENING;
}

/* Shapes and scalars are no weights. */
static void find_source(orw_term *term, const orw_call *call)
{
    if (term->tensor->rank == 0 || term->tensor->dtype == ORW_INT64) {
        return;
    }
    for (size_t i = 0; i < call->inputs.count; i++) {
        const orw_term *input = call->inputs.items[i];
        orw_value *source = input->kind == ORW_TERM_VALUE ? input->value : input->source;
        if (!source || !source->name || orw_tensor_count(orw_term_tensor(input)) != orw_tensor_count(term->tensor)) {
            continue;
        }
        term->has_several_sources |= input->has_several_sources || (term->source && term->source != source);
        if (!term->source) {
            term->source = source;
        }
    }
}

const orw_term *orw_folded_term(orw_builder *builder, const orw_call *call, const orw_tensor *result, bool is_untyped)
{
    orw_term *term = ORW_NEW(builder->arena, orw_term);
    *term = (orw_term){.kind = ORW_TERM_CONSTANT, .tensor = result, .is_untyped = is_untyped};
    find_source(term, call);
    return term;
}

void orw_note_unfolded(orw_builder *builder, const orw_call *call, const orw_term *output)
{
    const orw_type *type = output->kind == ORW_TERM_VALUE ? output->value->type : NULL;
    if (call->folding != ORW_FOLD_IF_SMALL || !type || !type->dtype || !orw_type_is_static(type)) {
        return;
    }
    orw_tensor outline = {
        .dtype = type->dtype, .rank = type->rank, .dims = ORW_ARRAY(builder->arena, int64_t, (size_t)type->rank)};
    for (int i = 0; i < type->rank; i++) {
        outline.dims[i] = type->dims[i].size;
    }
    int64_t bytes = orw_tensor_bytes(&outline);
    if (bytes < 0 ||
        (uint64_t)bytes > bytes_of_inputs(call) + ORW_MAX_FOLD_GROWTH + orw_fold_allowance(builder, call)) {
        builder->too_large = call->schema->op->name;
    }
}
