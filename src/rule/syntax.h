/* The syntax tree of the expression language. */
#ifndef ORW_RULE_SYNTAX_H
#define ORW_RULE_SYNTAX_H

#include "schema/schema.h"
#include "text/lexer.h"

typedef struct orw_expr orw_expr;
typedef struct orw_block orw_block;

typedef enum orw_expr_kind {
    ORW_EXPR_LITERAL,
    ORW_EXPR_NONE,
    ORW_EXPR_ANY, /* _ */
    ORW_EXPR_NAME,
    ORW_EXPR_PARAM,
    ORW_EXPR_CALL,     /* of an operator, also in infix form */
    ORW_EXPR_FUNCTION, /* a question or a macro */
    ORW_EXPR_IF,       /* condition, then, else */
    ORW_EXPR_IN,       /* item, list */
    ORW_EXPR_LIST,
    ORW_EXPR_SPREAD, /* ...list */
    ORW_EXPR_EACH,   /* item, list and perhaps a filter, over `name` */
    ORW_EXPR_INDEX,  /* list, index */
    ORW_EXPR_SLICE,  /* list, start, end */
    ORW_EXPR_GRAPH,
    ORW_EXPR_CHOICE /* a | b, in a pattern */
} orw_expr_kind;

/* The infix forms that mean more than their operator in some places. */
typedef enum orw_infix {
    ORW_PREFIX,
    ORW_AND,
    ORW_OR,
    ORW_NOT,
    ORW_EQUALS,
    ORW_DIVIDES
} orw_infix;

/* `name = value` between a call's angle brackets, or `...value` if it has no name. */
typedef struct orw_attribute_expr {
    const char *name;
    orw_attribute_type type; /* if stated */
    orw_expr *value;
    size_t offset;
} orw_attribute_expr;

/* A name that a statement assigns, or an input or output of a graph literal. */
typedef struct orw_assignee {
    const char *name; /* "_" is no name */
    const orw_type *type;
    bool is_optional, is_list;
    bool is_read; /* by a later statement */
    size_t offset;
    int variable; /* in a pattern; -1 for "_" */
} orw_assignee;

typedef ORW_VEC(orw_assignee) orw_assignees;

struct orw_expr {
    orw_expr_kind kind;
    size_t offset;
    int depth;
    const char *name; /* of a value, param, operator, function, graph or loop variable */
    ORW_VEC(orw_expr *) operands;

    const orw_tensor *tensor; /* a literal's */
    bool is_untyped;
    bool is_optional; /* `name?`, or `Op?(...)` */
    bool is_grouped;  /* it stands in parentheses */

    const char *domain; /* a call's; NULL if none is written, until it is resolved */
    orw_infix infix;
    ORW_VEC(orw_attribute_expr) attributes;

    /* Of `@F[Relu | Tanh](...)`, whose own `name` is NULL: the name F, and those calls, which have no operands. */
    orw_expr *operator_variable;
    ORW_VEC(orw_expr *) operator_set;

    orw_assignees inputs, outputs; /* a graph's */
    orw_block *body;

    /* Set when the rule is resolved. */
    int variable; /* of a name in a pattern */
    const orw_schema *schema;
    const struct orw_question *question;
    const struct orw_macro *macro;
};

typedef struct orw_statement {
    orw_assignees assignees; /* none for a lone expression */
    orw_expr *value;
    size_t start; /* the offset of the value's first token */
    bool is_read;
} orw_statement;

struct orw_block {
    ORW_VEC(orw_statement) statements; /* one at least */
    const orw_text *text;
};

/* Where a message about the statement points: at its first name, or else at its value. */
size_t orw_statement_offset(const orw_statement *statement);
bool orw_names_one_value(const orw_statement *statement);
/* Whether the pattern is a call, or a choice between calls. */
bool orw_always_calls(const orw_expr *pattern);
/* A copy of the tree, which can be resolved on its own. */
orw_expr *orw_copy_expr(orw_arena *arena, const orw_expr *expr);
/* Whether the last operand of the call or list is `...`. */
bool orw_ends_in_spread(const orw_expr *expr);
/* The call's attribute of this name, or for NULL its `...rest`. NULL if it has none. */
const orw_attribute_expr *orw_find_attribute_expr(const orw_expr *call, const char *name);

#endif
