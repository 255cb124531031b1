/* Counting firings and misses, and telling of them. */
#include "rule/drive/tally.h"

#include "ir/walk.h"

#include <string.h>

void orw_tally_forget_misses(orw_tally *tally)
{
    tally->missed = 0;
    tally->declined = 0;
    memset(tally->nearest, 0, sizeof tally->nearest);
}

/* The closest are kept, and of those with one reason only the first. */
void orw_tally_miss(orw_tally *tally, orw_arena *arena, const orw_match *match)
{
    if (!match->miss || (match->root->firing && match->root->firing->rule == tally->rule->name)) {
        return;
    }
    tally->missed++;
    tally->declined += match->was_declined;
    size_t at = 0;
    for (; at < ORW_NEAREST_MISSES && tally->nearest[at].reason && tally->nearest[at].progress >= match->progress;
         at++) {
        if (strcmp(tally->nearest[at].reason, match->miss) == 0) {
            return;
        }
    }
    if (at < ORW_NEAREST_MISSES) {
        memmove(&tally->nearest[at + 1], &tally->nearest[at], (ORW_NEAREST_MISSES - at - 1) * sizeof(orw_miss));
        tally->nearest[at] =
            (orw_miss){orw_node_path(arena, match->root), orw_strdup(arena, match->miss), match->progress};
    }
}

/* "Mul" or "Mul or Div", and "" for any operator. */
static const char *root_label(orw_arena *arena, const orw_rule *rule)
{
    orw_strings op_types = orw_rule_root_operators(arena, rule);
    orw_buffer label = {.arena = arena};
    for (size_t i = 0; i < op_types.count; i++) {
        orw_buffer_printf(&label, "%s%s", i ? " or " : "", op_types.items[i]);
    }
    return orw_buffer_text(&label);
}

static void report_misses(const orw_tally *tally, orw_context *context)
{
    const orw_rule *rule = tally->rule;
    for (size_t i = 0; i < (context->explain ? ORW_NEAREST_MISSES : 1) && tally->nearest[i].reason; i++) {
        orw_diag *note = orw_note(context->diags, rule->name, "%s: %s", rule->replace ? "not replaced" : "no match",
                                  tally->nearest[i].reason);
        note->place = orw_strdup(context->diags->arena, tally->nearest[i].place);
    }
    size_t left = context->explain ? tally->missed : tally->declined;
    if (left > 1) {
        const char *label = root_label(context->arena, rule);
        orw_note(context->diags, rule->name, "missed %zu %s%snodes in all", left, label, *label ? " " : "");
    }
}

typedef struct total {
    orw_diag *note;
    size_t fired;
} total;

static void report_firings(const orw_tally *tally, orw_context *context)
{
    const orw_rule *rule = tally->rule;
    total *sum = context->totals ? orw_map_get(context->totals, rule->name) : NULL;
    if (!sum) {
        sum = ORW_NEW(context->arena, total);
        *sum = (total){orw_note(context->diags, rule->name, "replaced"), 0};
    }
    if (context->totals) {
        *orw_map_slot(context->arena, context->totals, sum->note->code) = sum;
    }
    sum->fired += tally->fired;
    sum->note->message = orw_format(context->diags->arena, "replaced %zu match%s%s%s%s", sum->fired,
                                    sum->fired == 1 ? "" : "es", rule->is_approximate ? ", approximately" : "",
                                    rule->assumes ? ", assuming that " : "", rule->assumes ? rule->assumes : "");
}

void orw_tally_report(const orw_tally *tally, orw_context *context, bool is_named)
{
    const orw_rule *rule = tally->rule;
    if (tally->fired > 0 && rule->replace) {
        report_firings(tally, context);
    }
    if (tally->unfolded > 0 && !(rule->file && rule->file->is_builtin)) {
        orw_note(context->diags, rule->name,
                 "left a %s of constants unfolded in %zu of them, as it would add over 1 MiB and far outgrow the "
                 "matched weights; write folded(...) or "
                 "unfolded(...) to decide",
                 tally->unfolded_operator, tally->unfolded);
    }
    if (context->explain || ((is_named || tally->tells_declined) && tally->declined > 0)) {
        report_misses(tally, context);
    }
    if (is_named && tally->fired == 0 && tally->missed == 0) {
        const char *op_type = root_label(context->arena, rule);
        if (context->explain) {
            orw_note(context->diags, rule->name, "matched nothing: no %s is %s", *op_type ? op_type : "node",
                     tally->is_selective ? "among the selected nodes" : "there to try");
        } else {
            orw_note(context->diags, rule->name, "matched nothing; --explain says why");
        }
    }
}
