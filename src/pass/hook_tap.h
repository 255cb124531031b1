/* What the `hook` and `tap` actions share. */
#ifndef ORW_PASS_HOOK_TAP_H
#define ORW_PASS_HOOK_TAP_H

#include "rule/action.h"

/* What the rule's `match` found, or else its selection. On success there is at least one node. */
static inline orw_status orw_nodes_to_watch(orw_nodes *out, orw_arena *arena, const orw_action_call *call)
{
    *out = call->nodes;
    if (out->count > 0) {
        return ORW_OK;
    }
    if (!call->selector || orw_selector_is_empty(call->selector)) {
        orw_diag *diag = orw_error(call->context->diags, "empty-selection", NULL, "%s selects no nodes", call->rule);
        orw_diag_help(diag, "give a node or an operator, as in `--node Conv_5`, `--op Conv` or `--node '*'`");
        return ORW_FAILED;
    }
    return orw_select_strictly(out, arena, call->model, call->selector, call->context->diags);
}

#endif
