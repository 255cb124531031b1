/* Conditions, whose answer may be unknown, and the wording of why one fails. */
#include "rule/build/evaluate.h"

#include <string.h>

static const char *quoted(orw_builder *b, const orw_text *text, size_t start, size_t end)
{
    char *part = orw_strndup(b->arena, text->content.data + start, end - start);
    size_t size = 0;
    for (const char *letter = part; *letter; letter++) {
        if (!strchr(" \n", *letter) || (size > 0 && part[size - 1] != ' ')) {
            part[size++] = (char)(*letter == '\n' ? ' ' : *letter);
        }
    }
    part[size > 0 && part[size - 1] == ' ' ? size - 1 : size] = '\0';
    return part;
}

static const char *why_not(orw_builder *b, const orw_term *answer, const char *condition)
{
    if (orw_term_truth(b, answer) == ORW_FALSE) {
        return orw_format(b->arena, "`%s` is false", condition);
    }
    if (answer->kind == ORW_TERM_CONSTANT) {
        return orw_format(b->arena, "`%s` is %s, not true or false", condition, orw_term_describe(b->arena, answer));
    }
    return orw_format(b->arena, "`%s` has no known answer%s%s", condition, answer->reason ? ": " : "",
                      answer->reason ? answer->reason : "");
}

bool orw_condition_holds(orw_builder *b, const orw_scope *outer, const orw_block *condition)
{
    const orw_scope *scope = orw_scope_of_block(b, outer, condition);
    orw_truth truth = orw_term_truth(b, orw_last_value(b, (orw_request){scope, true, 1}));
    b->was_unsure = truth == ORW_MAYBE;
    return truth == ORW_TRUE;
}

const char *orw_condition_fails(orw_builder *b, const orw_scope *outer, const orw_block *condition)
{
    const orw_scope *scope = orw_scope_of_block(b, outer, condition);
    const orw_term *answer = orw_last_value(b, (orw_request){scope, true, 1});
    if (orw_term_truth(b, answer) == ORW_TRUE) {
        return NULL;
    }
    b->was_unsure = orw_term_truth(b, answer) == ORW_MAYBE;
    /* Narrow a chain of `and` down to its first part that fails. */
    const orw_statement *last = &condition->statements.items[condition->statements.count - 1];
    const orw_expr *part = last->value;
    size_t start = last->start;
    size_t end = condition->text->content.size;
    while (part->infix == ORW_AND && !part->is_grouped) {
        const orw_term *left = orw_evaluate_expr(b, part->operands.items[0], (orw_request){scope, true, 1});
        if (orw_term_truth(b, left) == ORW_TRUE) {
            start = part->offset + strlen("and");
            break;
        }
        answer = left;
        end = part->offset;
        part = part->operands.items[0];
    }
    return why_not(b, answer, quoted(b, condition->text, start, end));
}

const orw_term *orw_truth_term(orw_builder *b, orw_truth truth, const orw_term *left, const orw_term *right)
{
    if (truth != ORW_MAYBE) {
        return orw_term_bool(b->arena, truth == ORW_TRUE);
    }
    if (left->kind == ORW_TERM_UNKNOWN || right->kind == ORW_TERM_UNKNOWN) {
        return left->kind == ORW_TERM_UNKNOWN ? left : right;
    }
    return orw_term_unknown(b->arena, "it depends on %s",
                            orw_term_describe(b->arena, orw_term_tensor(left) ? right : left));
}

const orw_term *orw_evaluate_logic(orw_builder *b, const orw_expr *expr, orw_request r)
{
    r.output_count = 1;
    const orw_term *left = orw_evaluate_expr(b, expr->operands.items[0], r);
    if (expr->infix == ORW_EQUALS) {
        const orw_term *right = orw_evaluate_expr(b, expr->operands.items[1], r);
        return orw_truth_term(b, orw_terms_equal(b, left, right), left, right);
    }
    orw_truth first = orw_term_truth(b, left);
    if (expr->infix == ORW_NOT) {
        return orw_truth_term(b, first == ORW_MAYBE ? ORW_MAYBE : first == ORW_FALSE, left, left);
    }
    orw_truth decisive = expr->infix == ORW_OR ? ORW_TRUE : ORW_FALSE;
    const orw_term *right = first == decisive ? left : orw_evaluate_expr(b, expr->operands.items[1], r);
    orw_truth second = orw_term_truth(b, right);
    return orw_truth_term(b, second == decisive || first != ORW_MAYBE ? second : ORW_MAYBE, left, right);
}

const orw_term *orw_evaluate_in(orw_builder *b, const orw_expr *expr, orw_request r)
{
    const orw_term *item = orw_value_of(b, expr->operands.items[0], r.scope);
    const orw_term *list = orw_as_list(b, orw_value_of(b, expr->operands.items[1], r.scope));
    orw_truth found = list->kind == ORW_TERM_LIST ? ORW_FALSE : ORW_MAYBE;
    for (size_t i = 0; i < list->items.count && found != ORW_TRUE; i++) {
        orw_truth same = orw_terms_equal(b, item, list->items.items[i]);
        found = same == ORW_FALSE ? found : same;
    }
    return orw_truth_term(b, found, item, list);
}

const orw_term *orw_evaluate_if(orw_builder *b, const orw_expr *expr, orw_request r)
{
    const orw_term *condition = orw_evaluate_expr(b, expr->operands.items[0], (orw_request){r.scope, true, 1});
    orw_truth truth = orw_term_truth(b, condition);
    if (truth == ORW_MAYBE) {
        return orw_term_unknown(b->arena, "an `if` has no known answer: %s",
                                orw_truth_term(b, truth, condition, condition)->reason);
    }
    return orw_evaluate_expr(b, expr->operands.items[truth == ORW_TRUE ? 1 : 2], r);
}
