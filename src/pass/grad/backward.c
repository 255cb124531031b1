/* The reverse sweep: each node's rule turns the gradients of its outputs into contributions to those of its inputs. */
#include "infer/infer.h"
#include "ir/clone.h"
#include "ir/walk.h"
#include "pass/grad/tape.h"

#include <inttypes.h>

enum {
    OLDEST_FULL_OPSET = 13 /* from here on, the built-in derivatives can all be expressed */
};

/* The new gradients of one node's inputs, while they are in a draft. */
typedef struct contributions {
    orw_tape *tape;
    orw_values inputs;
    orw_map sums; /* a value of the draft or the model for each of `inputs` */
} contributions;

static const orw_term *zeros_like(orw_builder *builder, const orw_term *like)
{
    return ORW_APPLY(builder, "Expand", orw_cast_like(builder, orw_term_int(builder->arena, 0, true), like),
                     ORW_APPLY(builder, "Shape", like));
}

static const orw_term *output_gradient(const orw_tape *tape, orw_builder *builder, const orw_term *output)
{
    if (output->kind != ORW_TERM_VALUE) {
        return &orw_absent;
    }
    orw_value *gradient = orw_map_get_pointer(&tape->gradients, output->value);
    if (gradient) {
        return orw_term_value(builder->arena, gradient);
    }
    return zeros_like(builder, output);
}

/* The scope in which `Y_grad` stands for the gradient of the root's output `Y`. */
static const orw_scope *gradient_scope(const orw_tape *tape, orw_match *match)
{
    orw_builder *builder = &match->builder;
    const orw_assignees *assignees = &orw_rule_root(builder->rule)->assignees;
    orw_scope *scope = ORW_NEW(builder->arena, orw_scope);
    scope->outer = &match->bindings;
    for (size_t k = 0; k < assignees->count; k++) {
        const orw_assignee *assignee = &assignees->items[k];
        const orw_term *output =
            assignee->variable < 0 ? &orw_absent : match->bindings.names.items[assignee->variable].term;
        orw_terms items = {0};
        for (size_t i = 0; i < output->items.count; i++) {
            ORW_PUSH(builder->arena, &items, output_gradient(tape, builder, output->items.items[i]));
        }
        orw_argument name = {
            orw_format(builder->arena, "%s_grad", assignee->name),
            assignee->is_list ? orw_term_list(builder->arena, items) : output_gradient(tape, builder, output), 0};
        ORW_PUSH(builder->arena, &scope->names, name);
    }
    return scope;
}

static bool is_active(const orw_tape *tape, const orw_term *term)
{
    bool found = term->kind == ORW_TERM_VALUE && orw_map_get_pointer(&tape->active, term->value);
    for (size_t i = 0; !found && i < term->items.count; i++) {
        found = is_active(tape, term->items.items[i]);
    }
    return found;
}

/* Returns NULL, or why the term cannot contribute. */
static const char *contribute(contributions *pending, orw_builder *builder, const orw_term *input, const orw_term *term)
{
    if (term->kind == ORW_TERM_ABSENT || !is_active(pending->tape, input)) {
        return NULL;
    }
    term = orw_as_tensor(builder, term);
    if (term->is_untyped) {
        term = orw_cast_like(builder, term, input);
    }
    if (term->kind == ORW_TERM_UNKNOWN) {
        return term->reason;
    }
    orw_value *value = orw_term_place(builder, term);
    if (orw_types_conflict(input->value->type, value->type)) {
        return orw_format(builder->arena, "the gradient of '%s' is %s, but the value is %s", input->value->name,
                          orw_type_describe(builder->arena, value->type),
                          orw_type_describe(builder->arena, input->value->type));
    }
    void **sum = orw_map_slot_pointer(builder->arena, &pending->sums, input->value);
    if (!*sum) {
        ORW_PUSH(builder->arena, &pending->inputs, input->value);
        *sum = orw_map_get_pointer(&pending->tape->gradients, input->value);
    }
    if (*sum) {
        term = ORW_APPLY(builder, "Add", orw_term_value(builder->arena, *sum), term);
    }
    *sum = orw_term_place(builder, term);
    if (term->kind != ORW_TERM_UNKNOWN) {
        return NULL;
    }
    return term->reason;
}

static const char *contribute_each(contributions *pending, orw_builder *builder, const orw_argument *input,
                                   const orw_term *term)
{
    const orw_terms *items = &input->term->items;
    if (input->term->kind != ORW_TERM_LIST || term->kind == ORW_TERM_UNKNOWN) {
        return contribute(pending, builder, input->term, term);
    }
    if (term->kind != ORW_TERM_LIST || term->items.count != items->count) {
        return orw_format(builder->arena, "the gradient of the list %s must be a list of %zu", input->name,
                          items->count);
    }
    const char *problem = NULL;
    for (size_t i = 0; !problem && i < items->count; i++) {
        problem = contribute(pending, builder, items->items[i], term->items.items[i]);
    }
    return problem;
}

static const char *build_contributions(orw_match *match, void *closure)
{
    contributions *pending = closure;
    orw_builder *builder = &match->builder;
    const orw_scope *outer = gradient_scope(pending->tape, match);
    const char *problem = NULL;
    *pending = (contributions){.tape = pending->tape};
    builder->may_be_integer = false;
    for (size_t i = 0; !problem && i < builder->rule->derivatives.count; i++) {
        const orw_derivative *derivative = &builder->rule->derivatives.items[i];
        const orw_argument *input = &match->bindings.names.items[derivative->variable];
        if (is_active(pending->tape, input->term)) {
            problem = contribute_each(pending, builder, input,
                                      orw_scope_result(builder, orw_scope_of_block(builder, outer, derivative->value)));
        }
    }
    return problem;
}

/* Brings in what the draft's outputs need. The result maps them to the model's values. */
static orw_cloner insert_draft(orw_tape *tape, orw_graph *draft, const orw_value *named_after)
{
    orw_cloner cloner = {.arena = tape->scratch, .firing = tape->firing};
    orw_draft_prune(draft);
    orw_tape_expand_fills(tape, draft);
    orw_draft_insert(&cloner, draft, tape->graph, NULL, orw_format(tape->scratch, "%s_grad", named_after->name));
    return cloner;
}

static void commit_contributions(const contributions *pending, orw_graph *draft)
{
    orw_tape *tape = pending->tape;
    if (pending->inputs.count == 0) {
        return;
    }
    for (size_t i = 0; i < pending->inputs.count; i++) {
        orw_graph_add_output(draft, orw_map_get_pointer(&pending->sums, pending->inputs.items[i]), NULL);
    }
    orw_cloner cloner = insert_draft(tape, draft, pending->inputs.items[0]);
    for (size_t i = 0; i < pending->inputs.count; i++) {
        const orw_value *input = pending->inputs.items[i];
        orw_value *gradient = orw_clone_lookup(&cloner, draft->outputs.items[i]->use.value);
        /* A gradient has its value's shape, which inference cannot see through sums over run-time axes. */
        if (gradient->producer && gradient->producer->firing == tape->firing && orw_type_rank(input->type) >= 0) {
            gradient->type = input->type;
        }
        *orw_map_slot_pointer(tape->arena, &tape->gradients, input) = gradient;
    }
}

orw_value *orw_tape_zeros(orw_tape *tape, orw_value *like)
{
    orw_arena_reset(tape->scratch);
    orw_builder builder = orw_builder_start(tape->scratch, tape->context, tape->graph);
    orw_value *zeros = orw_term_place(&builder, zeros_like(&builder, orw_term_value(builder.arena, like)));
    if (!zeros) {
        return NULL;
    }
    orw_graph_add_output(builder.draft, zeros, NULL);
    orw_cloner cloner = insert_draft(tape, builder.draft, like);
    return orw_clone_lookup(&cloner, builder.draft->outputs.items[0]->use.value);
}

static void complain(orw_tape *tape, const orw_node *node, const char *reason)
{
    const char *op = orw_operator_label(tape->arena, node->domain, node->op_type, node->overload);
    void **slot = orw_map_slot(tape->arena, &tape->complaints, op);
    if (*slot) {
        ((orw_diag *)*slot)->repeats++;
        return;
    }
    const char *origin = node->firing ? orw_format(tape->scratch, " (made by '%s')", node->firing->rule) : "";
    int64_t opset = orw_graph_opset(tape->graph, "");
    *slot =
        orw_node_report(tape->context->diags, ORW_ERROR, "no-derivative", node, "needs a derivative of %s%s, but %s",
                        op, origin, reason ? reason : "there is no rule for it");
    if (reason && opset < OLDEST_FULL_OPSET) {
        orw_diag_help(*slot, "opset %" PRId64 " may be too old; try `onnxrw convert --opset %d` first", opset,
                      OLDEST_FULL_OPSET);
    } else {
        orw_diag_help(*slot, "give a rule with `grad -r FILE`, or choose a --wrt that does not reach this node");
    }
}

/* Each value stands in for its own gradient, so that the sweep can go on to name the other operators too. */
static void pass_over(orw_tape *tape, const orw_node *node)
{
    orw_values reads = orw_tape_active_reads(tape, node);
    for (size_t i = 0; i < reads.count; i++) {
        *orw_map_slot_pointer(tape->arena, &tape->gradients, reads.items[i]) = reads.items[i];
    }
}

static void differentiate_node(orw_tape *tape, orw_node *node)
{
    orw_tape_rules rules = orw_tape_rules_for(tape, node, true);
    const char *reason = NULL;
    size_t progress = 0;
    for (size_t i = 0; i < rules.count; i++) {
        orw_tape_rule *entry = rules.items[i];
        contributions pending = {.tape = tape};
        orw_match match = orw_match_start(tape->scratch, tape->context, &entry->bound, node);
        match.explains = true;
        if (orw_match_run(&match, build_contributions, &pending)) {
            commit_contributions(&pending, match.builder.draft);
            entry->tally.fired++;
            return;
        }
        orw_tally_miss(&entry->tally, tape->arena, &match);
        if (match.miss && (!reason || match.progress > progress)) {
            reason = orw_format(tape->scratch, "'%s' does not fit: %s", entry->bound.rule->name, match.miss);
            progress = match.progress;
        }
    }
    complain(tape, node, reason);
    pass_over(tape, node);
}

static bool has_gradient(const orw_tape *tape, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        const orw_value *output = node->outputs[i];
        if (output && orw_map_get_pointer(&tape->gradients, output) && orw_map_get_pointer(&tape->active, output)) {
            return true;
        }
    }
    return false;
}

orw_status orw_tape_backward(orw_tape *tape)
{
    for (orw_node *node = tape->graph->last; node; node = node->prev) {
        if (has_gradient(tape, node)) {
            orw_arena_reset(tape->scratch);
            differentiate_node(tape, node);
        }
    }
    if (tape->complaints.count > 0) {
        return ORW_REFUSED;
    }
    return ORW_OK;
}
