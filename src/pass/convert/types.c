/* Retypes a model where no rule removes an element type that the target lacks. */
#include "pass/convert/types.h"

#include "pass/retype/retype.h"
#include "rule/drive/requirements.h"

/* For each type, the best stand-in first. */
static const struct {
    orw_dtype from, to;
    bool is_approximate;
} stand_ins[] = {
    {ORW_DOUBLE, ORW_FLOAT, true},     {ORW_DOUBLE, ORW_FLOAT16, true},   {ORW_DOUBLE, ORW_BFLOAT16, true},
    {ORW_FLOAT16, ORW_FLOAT, false},   {ORW_FLOAT16, ORW_BFLOAT16, true}, {ORW_BFLOAT16, ORW_FLOAT, false},
    {ORW_BFLOAT16, ORW_FLOAT16, true}, {ORW_FLOAT, ORW_FLOAT16, true},    {ORW_FLOAT, ORW_BFLOAT16, true},
    {ORW_INT64, ORW_INT32, false},
};

static uint64_t bit_of(orw_dtype dtype)
{
    return dtype > 0 && dtype < ORW_DTYPE_COUNT ? (uint64_t)1 << dtype : 0;
}

static uint64_t types_at_failures(const orw_converter *converter)
{
    uint64_t types = 0;
    for (size_t i = 0; i < converter->failures.count; i++) {
        types |= bit_of(orw_refused_dtype(converter->search.require, converter->failures.items[i].node));
    }
    return types;
}

orw_status orw_retype_for_target(orw_converter *converter, bool *changed)
{
    const orw_requirements *require = converter->search.require;
    orw_context *context = converter->search.context;
    uint64_t lacking = require ? types_at_failures(converter) : 0;
    uint64_t edits = converter->model->edits;
    for (size_t i = 0; i < ORW_COUNT(stand_ins); i++) {
        orw_retyping retyping = {stand_ins[i].to, stand_ins[i].from, .changes_interface = true, .is_thorough = true};
        if (!(lacking & bit_of(retyping.from)) || !(require->types & bit_of(retyping.to))) {
            continue;
        }
        const char *from = orw_dtype_name(retyping.from);
        const char *to = orw_dtype_name(retyping.to);
        lacking &= ~bit_of(retyping.from);
        if (stand_ins[i].is_approximate && !converter->search.conversion->allows_approximate) {
            orw_note(context->diags, "convert", "--allow-approximate would change %s to %s", from, to);
            continue;
        }
        orw_note(context->diags, "convert", "%s stands in for %s, also in the inputs and outputs", to, from);
        ORW_TRY(orw_retype(context, converter->model, &retyping));
    }
    *changed = converter->model->edits != edits;
    return ORW_OK;
}
