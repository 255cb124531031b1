/* Names and statements, each evaluated when it is first needed. */
#include "rule/build/evaluate.h"

#include <string.h>

enum {
    DEEPEST_LAZY = 64
};

static const orw_term *run_statement(orw_builder *b, const orw_scope *scope, size_t index, bool is_condition,
                                     size_t count);

orw_scope *orw_scope_of_block(orw_builder *b, const orw_scope *outer, const orw_block *block)
{
    orw_scope *scope = ORW_NEW(b->arena, orw_scope);
    *scope = (orw_scope){.outer = outer, .block = block, .visible = block->statements.count, .graph = b->graph};
    scope->results = ORW_ARRAY(b->arena, const orw_term *, 2 * block->statements.count);
    return scope;
}

static size_t outputs_wanted(orw_builder *b, const orw_scope *scope, const orw_assignees *targets)
{
    const orw_assignee *last = targets->count ? &targets->items[targets->count - 1] : NULL;
    if (!last || !last->is_list) {
        return last ? targets->count : 1;
    }
    const orw_term *matched = scope->roots ? orw_scope_lookup(b, scope->outer, last->name) : NULL;
    return matched && matched->kind == ORW_TERM_LIST ? targets->count - 1 + matched->items.count : 0;
}

/* An optional output that ends up unused is left out of its node. */
static void mark_droppable(const orw_builder *b, const orw_scope *scope, const orw_assignees *targets,
                           const orw_term *list)
{
    for (size_t i = 1; i < targets->count && i < list->items.count; i++) {
        const orw_term *item = list->items.items[i];
        bool optional = targets->items[i].is_optional;
        for (size_t k = 0; scope->roots && k < scope->roots->count; k++) {
            optional |=
                scope->roots->items[k].is_optional && strcmp(scope->roots->items[k].name, targets->items[i].name) == 0;
        }
        if (optional && item->kind == ORW_TERM_VALUE && item->value->graph->arena == b->arena) {
            item->value->mark = 1;
        }
    }
}

/* Asking backwards takes stack for each link of a chain, and going forwards takes none. What this builds in vain is
 * pruned with the draft. */
static void run_earlier_statements(orw_builder *b, const orw_scope *scope, size_t index, bool is_condition)
{
    for (size_t i = 0; i < index; i++) {
        run_statement(b, scope, i, false, 1);
        run_statement(b, scope, i, is_condition, 1);
    }
}

static const orw_term *run_statement(orw_builder *b, const orw_scope *scope, size_t index, bool is_condition,
                                     size_t count)
{
    const orw_statement *statement = &scope->block->statements.items[index];
    const orw_term **result = &scope->results[2 * index + is_condition];
    if (!*result) {
        if (b->depth >= DEEPEST_LAZY) {
            run_earlier_statements(b, scope, index, is_condition);
        }
        orw_scope above = *scope;
        orw_graph *graph = b->graph;
        above.visible = index;
        b->graph = scope->graph;
        count = statement->assignees.count ? outputs_wanted(b, scope, &statement->assignees) : count;
        *result = orw_evaluate_expr(b, statement->value, (orw_request){&above, is_condition, count});
        b->graph = graph;
        mark_droppable(b, scope, &statement->assignees, *result);
    }
    return *result;
}

static const orw_term *target_value(orw_builder *b, const orw_scope *scope, size_t index, size_t position,
                                    bool is_condition)
{
    const orw_assignees *targets = &scope->block->statements.items[index].assignees;
    const orw_term *result = run_statement(b, scope, index, is_condition, 1);
    bool is_list = targets->items[position].is_list;
    if (result->kind == ORW_TERM_UNKNOWN || (targets->count == 1 && (!is_list || result->kind == ORW_TERM_LIST))) {
        return result;
    }
    if (targets->count == 1) {
        return orw_join_list(b, (orw_terms){&result, 1, 1}, NULL);
    }
    result = orw_as_list(b, result);
    if (result->kind == ORW_TERM_LIST && !targets->items[targets->count - 1].is_list &&
        result->items.count != targets->count) {
        return orw_term_unknown(b->arena, "%zu values cannot be assigned to %zu names", result->items.count,
                                targets->count);
    }
    const orw_term *at = orw_term_int(b->arena, (int64_t)position, true);
    return is_list ? orw_slice(b, result, at, &orw_absent) : orw_index(b, result, at);
}

const orw_term *orw_lookup(orw_builder *b, const orw_scope *scope, const char *name, bool is_condition)
{
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->visible; i++) {
            const orw_assignees *targets = &scope->block->statements.items[i].assignees;
            for (size_t k = 0; k < targets->count; k++) {
                if (strcmp(targets->items[k].name, name) == 0) {
                    return target_value(b, scope, i, k, is_condition);
                }
            }
        }
        for (size_t i = 0; i < scope->names.count; i++) {
            if (strcmp(scope->names.items[i].name, name) == 0) {
                return scope->names.items[i].term;
            }
        }
    }
    return NULL;
}

const orw_term *orw_scope_lookup(orw_builder *b, const orw_scope *scope, const char *name)
{
    return orw_lookup(b, scope, name, false);
}

const orw_term *orw_last_value(orw_builder *b, orw_request r)
{
    size_t last = r.scope->block->statements.count - 1;
    if (r.output_count == 1 && r.scope->block->statements.items[last].assignees.count > 0) {
        return target_value(b, r.scope, last, 0, r.is_condition);
    }
    return run_statement(b, r.scope, last, r.is_condition, r.output_count);
}

const orw_term *orw_scope_result(orw_builder *b, const orw_scope *scope)
{
    return orw_last_value(b, (orw_request){scope, false, 1});
}
