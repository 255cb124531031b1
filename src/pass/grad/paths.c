/* Finds what lies between the variables and the outputs, and opens the compound nodes there. */
#include "base/limits.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "pass/grad/tape.h"

orw_values orw_tape_active_reads(const orw_tape *tape, const orw_node *node)
{
    orw_values reads = {0};
    size_t kept = 0;
    orw_node_add_reads(tape->scratch, &reads, node);
    for (size_t i = 0; i < reads.count; i++) {
        if (orw_map_get_pointer(&tape->active, reads.items[i])) {
            reads.items[kept++] = reads.items[i];
        }
    }
    reads.count = kept;
    return reads;
}

/* Integers, booleans and strings change only in steps, so no gradient passes through them. */
static bool may_be_smooth(const orw_value *value)
{
    orw_dtype dtype = orw_type_dtype(value->type);
    return !orw_dtype_is_integer(dtype) && dtype != ORW_BOOL && dtype != ORW_STRING;
}

static void add_to(const orw_tape *tape, orw_map *set, orw_value *value)
{
    *orw_map_slot_pointer(tape->arena, set, value) = value;
}

static void find_active(orw_tape *tape)
{
    orw_infer_model(tape->graph->model);
    tape->active = (orw_map){0};
    for (size_t i = 0; i < tape->variables.count; i++) {
        add_to(tape, &tape->active, tape->variables.items[i]);
    }
    for (const orw_node *node = tape->graph->first; node; node = node->next) {
        orw_arena_reset(tape->scratch);
        bool is_active = orw_tape_active_reads(tape, node).count > 0;
        for (size_t i = 0; is_active && i < node->output_count; i++) {
            if (node->outputs[i] && may_be_smooth(node->outputs[i])) {
                add_to(tape, &tape->active, node->outputs[i]);
            }
        }
    }
}

static bool has_derivative(const orw_tape *tape, orw_node *node)
{
    orw_tape_rules rules = orw_tape_rules_for(tape, node, true);
    for (size_t i = 0; i < rules.count; i++) {
        orw_match match = orw_match_start(tape->scratch, tape->context, &rules.items[i]->bound, node);
        if (orw_match_run(&match, NULL, NULL)) {
            return true;
        }
    }
    return false;
}

static bool open_node(const orw_tape *tape, orw_node *node)
{
    orw_tape_rules rules = orw_tape_rules_for(tape, node, false);
    if (rules.count == 0 || has_derivative(tape, node)) {
        return false;
    }
    for (size_t i = 0; i < rules.count; i++) {
        orw_tape_rule *entry = rules.items[i];
        orw_rewrite rewrite;
        orw_match match = orw_match_start(tape->scratch, tape->context, &entry->bound, node);
        if (orw_match_run(&match, orw_build_replacement, &rewrite)) {
            orw_rewrite_commit(tape->scratch, &rewrite, entry->bound.rule->name);
            entry->tally.fired++;
            return true;
        }
        orw_tally_miss(&entry->tally, tape->arena, &match);
    }
    return false;
}

/* The nodes that lie on a path from a variable to an output, last first. */
static orw_nodes find_paths(const orw_tape *tape)
{
    orw_nodes nodes = {0};
    orw_map needed = {0};
    for (orw_node *node = tape->graph->last; node; node = node->prev) {
        bool is_needed = false;
        for (size_t i = 0; i < node->output_count; i++) {
            const orw_value *output = node->outputs[i];
            is_needed |= output && orw_map_get_pointer(&tape->active, output) &&
                         (orw_value_is_output(output) || orw_map_get_pointer(&needed, output));
        }
        if (!is_needed) {
            continue;
        }
        orw_arena_reset(tape->scratch);
        orw_values reads = orw_tape_active_reads(tape, node);
        for (size_t i = 0; i < reads.count; i++) {
            add_to(tape, &needed, reads.items[i]);
        }
        ORW_PUSH(tape->arena, &nodes, node);
    }
    return nodes;
}

/* Rules that undo each other stop at the limit, and leave a node that is then named as having no derivative. */
void orw_tape_open(orw_tape *tape)
{
    bool has_opened = true;
    find_active(tape);
    for (int round = 0; has_opened && round < ORW_MAX_REWRITE_DEPTH; round++) {
        orw_nodes nodes = find_paths(tape);
        has_opened = false;
        for (size_t i = nodes.count; i-- > 0 && tape->graph->node_count < ORW_MAX_NODES;) {
            orw_arena_reset(tape->scratch);
            has_opened |= !nodes.items[i]->is_removed && open_node(tape, nodes.items[i]);
        }
        if (has_opened) {
            find_active(tape);
        }
    }
}
