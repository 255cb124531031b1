/* Plans and applies a change of element type, for each old type in turn. */
#include "pass/retype/retype.h"

#include "base/escape.h"
#include "op/traits.h"
#include "pass/bodies.h"
#include "pass/retype/plan.h"

#include <inttypes.h>

static const orw_dtype old_types[] = {ORW_DOUBLE, ORW_FLOAT, ORW_BFLOAT16, ORW_FLOAT16, ORW_INT64};

bool orw_retyping_takes(const orw_retyping *retyping, orw_dtype dtype)
{
    for (size_t i = 0; i < ORW_COUNT(old_types); i++) {
        if (old_types[i] == dtype && dtype != retyping->to) {
            bool is_same_class = orw_dtype_is_float(dtype) == orw_dtype_is_float(retyping->to);
            return retyping->from ? dtype == retyping->from : is_same_class;
        }
    }
    return false;
}

static orw_status check_cast_exists(const orw_type_plan *plan)
{
    int64_t opset = orw_graph_opset(plan->model->graph, "");
    int64_t needed = plan->to == ORW_BFLOAT16 || plan->from == ORW_BFLOAT16 ? 13 : 6;
    if (opset >= needed) {
        return ORW_OK;
    }
    orw_diag *diag = orw_error(plan->context->diags, "cannot-retype", plan->model->path,
                               "opset %" PRId64 " has no Cast by number from %s to %s", opset,
                               orw_dtype_name(plan->from), orw_dtype_name(plan->to));
    orw_diag_help(diag, "run `onnxrw convert --opset %" PRId64 "` first", needed);
    return ORW_REFUSED;
}

/* A single number saves less than its Cast costs, and short lists of integers are shapes and axes. */
static bool is_worth_storing(const orw_type_plan *plan, const orw_flow *flow)
{
    if (!flow->is_stored || flow->maker->hold || flow->is_position || orw_tensor_count(flow->constant) < 2) {
        return false;
    }
    if (!orw_dtype_is_float(plan->from) && !orw_is_weight(flow->constant)) {
        return false;
    }
    for (const orw_use *use = flow->value->uses; use; use = use->next) {
        const orw_group *reader = orw_reader_at(plan, use);
        bool needs_old = reader->hold == ORW_HELD_BY_USER || (reader->hold == ORW_HELD_QUIETLY && reader->node);
        if (needs_old || (reader->node && orw_operator_is(orw_node_operator(reader->node), ORW_QUANTIZES))) {
            return false;
        }
    }
    return flow->limit == 0; /* cast back, a clamped constant would no longer be a sentinel of the old type */
}

static void choose_weights(const orw_type_plan *plan)
{
    for (size_t i = 0; i < plan->flows.count; i++) {
        plan->flows.items[i]->maker->is_new = is_worth_storing(plan, plan->flows.items[i]);
    }
}

static orw_status change_type(orw_type_plan *plan, bool *found)
{
    orw_find_groups(plan);
    if (plan->flows.count == 0) {
        return ORW_OK;
    }
    *found = true;
    ORW_TRY(check_cast_exists(plan));
    ORW_TRY(orw_find_hazards(plan));
    if (plan->retyping->is_weights_only) {
        choose_weights(plan);
    } else {
        orw_choose_types(plan);
    }
    orw_apply_types(plan);
    orw_report_types(plan);
    return ORW_OK;
}

orw_status orw_retype_prepare(orw_context *context, orw_model *model)
{
    size_t inlined = 0;
    ORW_TRY(orw_type_bodies(context, model, &inlined));
    if (inlined > 0) {
        orw_note(context->diags, "retype", "inlined %zu function%s whose types depend on the call", inlined,
                 orw_plural(inlined));
    }
    return ORW_OK;
}

orw_status orw_retype(orw_context *context, orw_model *model, const orw_retyping *retyping)
{
    bool found = false;
    for (size_t i = 0; i < ORW_COUNT(old_types); i++) {
        if (orw_retyping_takes(retyping, old_types[i])) {
            ORW_TRY(orw_retype_prepare(context, model));
            orw_type_plan plan = {context, orw_arena_new(context->arena), model, retyping, old_types[i], retyping->to};
            orw_status status = change_type(&plan, &found);
            orw_arena_free(plan.arena);
            ORW_TRY(status);
        }
    }
    if (!found) {
        orw_note(context->diags, "retype", "no value has a type to change to %s", orw_dtype_name(retyping->to));
    }
    return ORW_OK;
}
