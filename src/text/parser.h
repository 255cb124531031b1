/* What the parts of the parser share. Private to text/.
 *
 * After an error the lexer gives only its end, so each function returns something harmless and the loops stop. */
#ifndef ORW_TEXT_PARSER_H
#define ORW_TEXT_PARSER_H

#include "text/syntax.h"
#include "text/text.h"

typedef struct orw_parser {
    orw_lexer lexer; /* its arena is scratch */
    orw_model *model;
    int depth;       /* of subgraphs */
    orw_file *notes; /* made on demand */
} orw_parser;

/* Walks a list with commas, perhaps one after the last item too, whose opening bracket has been taken:
 *     for (size_t i = 0; orw_list_continues(lexer, i, ')'); i++) */
bool orw_list_continues(orw_lexer *lexer, size_t index, int closer);
/* Like orw_lexer_unexpected(), with a hint where a name seems to lack its quotes. */
void orw_parse_unexpected(orw_lexer *lexer, const char *what);

bool orw_at_name(const orw_lexer *lexer);
/* A plain or a quoted name. */
const char *orw_parse_name(orw_lexer *lexer);
/* Names with dots between them. */
const char *orw_parse_dotted_name(orw_lexer *lexer);
orw_bytes orw_parse_string(orw_lexer *lexer);
int64_t orw_parse_integer(orw_lexer *lexer);
/* In two's complement. `least` is 0 or less. */
uint64_t orw_parse_bounded(orw_lexer *lexer, int64_t least, uint64_t most);
/* Stores a float or a double, as `dtype` says, with every bit of a NaN. */
void orw_parse_real(orw_lexer *lexer, orw_dtype dtype, void *into);
/* ORW_TOKEN_INTEGER or ORW_TOKEN_REAL if such a number, perhaps with a sign, comes next; otherwise 0. */
int orw_upcoming_number(const orw_lexer *lexer);
/* The current token as it stands in the text. */
orw_bytes orw_current_text(const orw_lexer *lexer);

/* An origin that holds the notes before the current token, or a zeroed one. */
orw_origin orw_parse_notes(orw_parser *parser);
/* What follows a tensor's type and name, dense, sparse or external, kept in the model. `name` may be NULL. */
const orw_tensor *orw_parse_payload(orw_parser *parser, const orw_type *type, const char *name);
/* What follows an attribute's name, for a node of `graph`, kept in the model. */
orw_attribute orw_parse_attribute(orw_parser *parser, orw_graph *graph, const char *name);
orw_graph *orw_parse_subgraph(orw_parser *parser, orw_graph *outer);
/* Everything after the name of a graph or the attributes of a function. */
void orw_parse_graph(orw_parser *parser, orw_graph *graph);

#endif
