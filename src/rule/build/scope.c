/* Names and statements, each evaluated when it is first needed. */
#include "rule/build/evaluate.h"

#include <assert.h>
#include <string.h>

enum {
    DEEPEST_LAZY = 64
};

static const orw_term *evaluate_statement(orw_builder *builder, const orw_scope *scope, size_t index, bool is_condition,
                                          size_t count);

orw_scope *orw_scope_of_block(orw_builder *builder, const orw_scope *outer, const orw_block *block)
{
    orw_scope *scope = ORW_NEW(builder->arena, orw_scope);
    *scope = (orw_scope){.outer = outer,
                         .block = block,
                         .visible = block->statements.count,
                         .graph = builder->graph,
                         .folding = builder->folding};
    scope->results = ORW_ARRAY(builder->arena, const orw_term *, 2 * block->statements.count);
    return scope;
}

static size_t outputs_wanted(orw_builder *builder, const orw_scope *scope, const orw_assignees *assignees)
{
    if (assignees->count == 0) {
        return 1;
    }
    const orw_assignee *last = &assignees->items[assignees->count - 1];
    if (!last->is_list) {
        return assignees->count;
    }
    const orw_term *matched = scope->roots ? orw_scope_lookup(builder, scope->outer, last->name) : NULL;
    if (matched && matched->kind == ORW_TERM_LIST) {
        return assignees->count - 1 + matched->items.count;
    }
    return 0;
}

/* An optional output that ends up unused is left out of its node. */
static void mark_droppable(const orw_builder *builder, const orw_scope *scope, const orw_assignees *assignees,
                           const orw_term *list)
{
    for (size_t i = 1; i < assignees->count && i < list->items.count; i++) {
        const orw_term *item = list->items.items[i];
        int variable = scope->roots ? orw_rule_variable(builder->rule, assignees->items[i].name) : -1;
        bool optional =
            assignees->items[i].is_optional || (variable >= 0 && builder->rule->variables.items[variable].is_result);
        for (size_t k = 0; scope->roots && k < scope->roots->count; k++) {
            optional |= scope->roots->items[k].is_optional &&
                        strcmp(scope->roots->items[k].name, assignees->items[i].name) == 0;
        }
        if (optional && item->kind == ORW_TERM_VALUE && item->value->graph->arena == builder->arena) {
            item->value->is_droppable = true;
        }
    }
}

/* Asking backwards takes stack for each link of a chain, and going forwards takes none. What this builds in vain is
 * pruned with the draft. */
static void evaluate_earlier_statements(orw_builder *builder, const orw_scope *scope, size_t index, bool is_condition)
{
    for (size_t i = 0; i < index; i++) {
        evaluate_statement(builder, scope, i, false, 1);
        evaluate_statement(builder, scope, i, is_condition, 1);
    }
}

static const orw_term *evaluate_statement(orw_builder *builder, const orw_scope *scope, size_t index, bool is_condition,
                                          size_t count)
{
    assert(index < scope->block->statements.count);
    const orw_statement *statement = &scope->block->statements.items[index];
    const orw_term **result = &scope->results[2 * index + is_condition];
    if (!*result) {
        if (builder->depth >= DEEPEST_LAZY) {
            evaluate_earlier_statements(builder, scope, index, is_condition);
        }
        orw_scope above = *scope;
        orw_graph *graph = builder->graph;
        above.visible = index;
        builder->graph = scope->graph;
        orw_folding folding = builder->folding;
        builder->folding = scope->folding;
        if (statement->assignees.count) {
            count = outputs_wanted(builder, scope, &statement->assignees);
        }
        *result = orw_evaluate_expr(builder, statement->value, (orw_request){&above, is_condition, count});
        builder->graph = graph;
        builder->folding = folding;
        mark_droppable(builder, scope, &statement->assignees, *result);
    }
    return *result;
}

static const orw_term *assigned_value(orw_builder *builder, const orw_scope *scope, size_t index, size_t position,
                                      bool is_condition)
{
    const orw_assignees *assignees = &scope->block->statements.items[index].assignees;
    const orw_term *result = evaluate_statement(builder, scope, index, is_condition, 1);
    bool is_list = assignees->items[position].is_list;
    if (result->kind == ORW_TERM_UNKNOWN || (assignees->count == 1 && (!is_list || result->kind == ORW_TERM_LIST))) {
        return result;
    }
    if (assignees->count == 1) {
        return orw_join_list(builder, (orw_terms){&result, 1, 1}, NULL);
    }
    result = orw_as_list(builder, result);
    if (result->kind == ORW_TERM_LIST && !assignees->items[assignees->count - 1].is_list &&
        result->items.count != assignees->count) {
        return orw_term_unknown(builder->arena, "%zu values cannot be assigned to %zu names", result->items.count,
                                assignees->count);
    }
    const orw_term *at = orw_term_int(builder->arena, (int64_t)position, true);
    if (is_list) {
        return orw_slice(builder, result, at, &orw_absent);
    }
    return orw_index(builder, result, at);
}

const orw_term *orw_lookup(orw_builder *builder, const orw_scope *scope, const char *name, bool is_condition)
{
    for (; scope; scope = scope->outer) {
        for (size_t i = 0; i < scope->visible; i++) {
            const orw_assignees *assignees = &scope->block->statements.items[i].assignees;
            for (size_t k = 0; k < assignees->count; k++) {
                if (strcmp(assignees->items[k].name, name) == 0) {
                    return assigned_value(builder, scope, i, k, is_condition);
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

const orw_term *orw_scope_lookup(orw_builder *builder, const orw_scope *scope, const char *name)
{
    return orw_lookup(builder, scope, name, false);
}

const orw_term *orw_last_value(orw_builder *builder, orw_request request)
{
    size_t last = request.scope->block->statements.count - 1;
    if (request.output_count == 1 && request.scope->block->statements.items[last].assignees.count > 0) {
        return assigned_value(builder, request.scope, last, 0, request.is_condition);
    }
    return evaluate_statement(builder, request.scope, last, request.is_condition, request.output_count);
}

const orw_term *orw_scope_result(orw_builder *builder, const orw_scope *scope)
{
    return orw_last_value(builder, (orw_request){scope, false, 1});
}
