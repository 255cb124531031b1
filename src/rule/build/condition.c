/* Conditions, whose answer may be unknown, and the wording of why one fails. */
#include "rule/build/evaluate.h"

#include <string.h>

/* A part of the text on one line, with single spaces. */
static const char *quoted(orw_builder *builder, const orw_text *text, size_t start, size_t end)
{
    const char *rest = orw_strndup(builder->arena, text->content.data + start, end - start);
    orw_buffer line = {.arena = builder->arena};
    for (rest += strspn(rest, " \n"); *rest; rest += strspn(rest, " \n")) {
        size_t size = strcspn(rest, " \n");
        if (line.size > 0) {
            orw_buffer_put(&line, " ");
        }
        orw_buffer_add(&line, rest, size);
        rest += size;
    }
    return orw_buffer_text(&line);
}

static const char *why_not(orw_builder *builder, const orw_term *answer, const char *condition)
{
    if (orw_term_truth(builder, answer) == ORW_FALSE) {
        return orw_format(builder->arena, "`%s` is false", condition);
    }
    if (answer->kind == ORW_TERM_CONSTANT) {
        return orw_format(builder->arena, "`%s` is %s, not true or false", condition,
                          orw_term_describe(builder->arena, answer));
    }
    if (answer->reason) {
        return orw_format(builder->arena, "`%s` has no known answer: %s", condition, answer->reason);
    }
    return orw_format(builder->arena, "`%s` has no known answer", condition);
}

bool orw_condition_holds(orw_builder *builder, const orw_scope *outer, const orw_block *condition)
{
    const orw_scope *scope = orw_scope_of_block(builder, outer, condition);
    orw_truth truth = orw_term_truth(builder, orw_last_value(builder, (orw_request){scope, true, 1}));
    builder->was_unsure = truth == ORW_MAYBE;
    return truth == ORW_TRUE;
}

const char *orw_condition_fails(orw_builder *builder, const orw_scope *outer, const orw_block *condition)
{
    const orw_scope *scope = orw_scope_of_block(builder, outer, condition);
    const orw_term *answer = orw_last_value(builder, (orw_request){scope, true, 1});
    if (orw_term_truth(builder, answer) == ORW_TRUE) {
        return NULL;
    }
    builder->was_unsure = orw_term_truth(builder, answer) == ORW_MAYBE;
    /* Narrow a chain of `and` down to its first part that fails. */
    const orw_statement *last = &condition->statements.items[condition->statements.count - 1];
    const orw_expr *part = last->value;
    size_t start = last->start;
    size_t end = condition->text->content.size;
    while (part->infix == ORW_AND && !part->is_grouped) {
        const orw_term *left = orw_evaluate_expr(builder, part->operands.items[0], (orw_request){scope, true, 1});
        if (orw_term_truth(builder, left) == ORW_TRUE) {
            start = part->offset + strlen("and");
            break;
        }
        answer = left;
        end = part->offset;
        part = part->operands.items[0];
    }
    return why_not(builder, answer, quoted(builder, condition->text, start, end));
}

const orw_term *orw_truth_term(orw_builder *builder, orw_truth truth, const orw_term *left, const orw_term *right)
{
    if (truth != ORW_MAYBE) {
        return orw_term_bool(builder->arena, truth == ORW_TRUE);
    }
    if (left->kind == ORW_TERM_UNKNOWN) {
        return left;
    }
    if (right->kind == ORW_TERM_UNKNOWN) {
        return right;
    }
    return orw_term_unknown(builder->arena, "it depends on %s",
                            orw_term_describe(builder->arena, orw_term_tensor(left) ? right : left));
}

const orw_term *orw_evaluate_logic(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    request.output_count = 1;
    const orw_term *left = orw_evaluate_expr(builder, expr->operands.items[0], request);
    if (expr->infix == ORW_EQUALS) {
        const orw_term *right = orw_evaluate_expr(builder, expr->operands.items[1], request);
        return orw_truth_term(builder, orw_terms_equal(builder, left, right), left, right);
    }
    orw_truth first = orw_term_truth(builder, left);
    if (expr->infix == ORW_NOT) {
        if (first == ORW_MAYBE) {
            return orw_truth_term(builder, ORW_MAYBE, left, left);
        }
        return orw_term_bool(builder->arena, first == ORW_FALSE);
    }
    orw_truth decisive = orw_truth_of(expr->infix == ORW_OR);
    if (first == decisive) {
        return orw_truth_term(builder, first, left, left);
    }
    const orw_term *right = orw_evaluate_expr(builder, expr->operands.items[1], request);
    orw_truth second = orw_term_truth(builder, right);
    if (first == ORW_MAYBE && second != decisive) {
        return orw_truth_term(builder, ORW_MAYBE, left, right);
    }
    return orw_truth_term(builder, second, left, right);
}

const orw_term *orw_evaluate_in(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_term *item = orw_value_of(builder, expr->operands.items[0], request.scope);
    const orw_term *list = orw_as_list(builder, orw_value_of(builder, expr->operands.items[1], request.scope));
    orw_truth found = list->kind == ORW_TERM_LIST ? ORW_FALSE : ORW_MAYBE;
    for (size_t i = 0; i < list->items.count && found != ORW_TRUE; i++) {
        orw_truth same = orw_terms_equal(builder, item, list->items.items[i]);
        if (same != ORW_FALSE) {
            found = same;
        }
    }
    return orw_truth_term(builder, found, item, list);
}

const orw_term *orw_evaluate_if(orw_builder *builder, const orw_expr *expr, orw_request request)
{
    const orw_term *condition =
        orw_evaluate_expr(builder, expr->operands.items[0], (orw_request){request.scope, true, 1});
    orw_truth truth = orw_term_truth(builder, condition);
    if (truth == ORW_MAYBE) {
        return orw_term_unknown(builder->arena, "an `if` has no known answer: %s",
                                orw_truth_term(builder, truth, condition, condition)->reason);
    }
    return orw_evaluate_expr(builder, expr->operands.items[truth == ORW_TRUE ? 1 : 2], request);
}
