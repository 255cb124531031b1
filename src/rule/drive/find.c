/* Searching a model for a pattern. */
#include "rule/drive/find.h"

#include "infer/infer.h"
#include "rule/drive/tally.h"

orw_finding orw_find(orw_context *context, orw_model *model, const orw_bound_rule *bound)
{
    orw_arena *scratch = orw_arena_new(context->arena);
    orw_tally tally = {.rule = bound->rule};
    orw_finding found = {0};
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (!orw_rule_may_match(bound->rule, node)) {
            continue;
        }
        orw_infer_model(model);
        orw_match match = orw_match_start(scratch, context, bound, node);
        if (orw_match_run(&match, NULL, NULL)) {
            ORW_PUSH(context->arena, &found.roots, node);
        } else {
            orw_tally_miss(&tally, context->arena, &match);
        }
        for (size_t i = 0; i < match.nodes.count; i++) {
            ORW_PUSH(context->arena, &found.nodes, match.nodes.items[i]);
        }
        orw_arena_reset(scratch);
    }
    orw_arena_free(scratch);
    tally.fired = found.roots.count;
    orw_tally_report(&tally, context, context->explain);
    return found;
}

orw_status orw_find_pattern(orw_nodes *out, orw_context *context, orw_model *model, const char *pattern)
{
    orw_bound_rule bound = {0};
    ORW_TRY(orw_rule_parse_line(&bound.rule, context->library, "pattern", pattern, false, context->diags));
    *out = orw_find(context, model, &bound).nodes;
    return ORW_OK;
}
