/* What the parts of the rule grammar share. Private to rule/.
 *
 * After an error the lexer gives only its end, so every function still returns a tree, which is then thrown away. */
#ifndef ORW_RULE_LOAD_PARSER_H
#define ORW_RULE_LOAD_PARSER_H

#include "rule/syntax.h"

typedef struct orw_rule_parser {
    orw_lexer *lexer;
    orw_arena *arena;
    int depth;
    int brackets;       /* inside any, a line's end means nothing */
    bool in_attributes; /* where '>' closes the attributes */
} orw_rule_parser;

/* parser.c */
int orw_token_ahead(const orw_rule_parser *parser, size_t ahead);
bool orw_line_has_ended(const orw_rule_parser *parser);
bool orw_accept_word(orw_rule_parser *parser, const char *word);
void orw_expect_word(orw_rule_parser *parser, const char *word);
const char *orw_take_text(orw_rule_parser *parser);
const char *orw_expect_name(orw_rule_parser *parser);
orw_expr *orw_new_expr(orw_rule_parser *parser, orw_expr_kind kind);
void orw_report_too_deep(orw_rule_parser *parser);
orw_expr *orw_add_operand(orw_rule_parser *parser, orw_expr *expr, orw_expr *operand);
orw_rule_parser orw_inside_brackets(const orw_rule_parser *parser);

/* parse_operand.c */
bool orw_at_number(const orw_rule_parser *parser);
orw_expr *orw_parse_number(orw_rule_parser *parser, const char *sign);
orw_expr *orw_parse_primary(orw_rule_parser *parser);
orw_expr *orw_parse_subscripts(orw_rule_parser *outer, orw_expr *list);

/* parse.c */
/* Parses statements to the end of the text. NULL after an error. */
orw_block *orw_parse_block(orw_lexer *lexer);
orw_expr *orw_parse_expression(orw_rule_parser *parser);
orw_block *orw_parse_statements(orw_rule_parser *parser, int end);

#endif
