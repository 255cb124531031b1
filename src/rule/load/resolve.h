/* Checking a rule's expressions when it is loaded, and tying their names to what they mean. */
#ifndef ORW_RULE_LOAD_RESOLVE_H
#define ORW_RULE_LOAD_RESOLVE_H

#include "rule/question.h"
#include "rule/rule.h"

typedef struct orw_resolver {
    orw_arena *arena;
    orw_diags *diags;
    const orw_question *questions;
    const orw_rule_file *file; /* for macros and params; may be NULL */
    orw_rule *rule;            /* NULL outside a rule */
    int64_t opset;             /* the one whose operators are meant; 0 for the newest */
    const orw_text *text;      /* of the block at hand */
} orw_resolver;

/* Sets the rule's `match` and `variables`. */
orw_status orw_resolve_pattern(orw_resolver *resolver, orw_block *match);
/* Checks a macro's body, as a pattern if it has a form that only patterns take, and otherwise as a value. */
orw_status orw_resolve_macro(orw_resolver *resolver, orw_macro *macro, orw_block *body);
/* Sets the rule's `replace`. */
orw_status orw_resolve_replacement(orw_resolver *resolver, orw_block *replace);
/* A block whose value is its last statement's, and which sees `names` besides the rule's variables. */
orw_status orw_resolve_value(orw_resolver *resolver, orw_block *block, const orw_strings *names);

/* Sets the rule's `root_calls` and `further_roots`, once the statements of its pattern are resolved. */
orw_status orw_resolve_roots(const orw_resolver *resolver);
/* Ties the pattern's names to the statements of `replace` that give them new values. */
orw_status orw_resolve_results(const orw_resolver *resolver, orw_block *replace);
/* The name among the first `visible` statements, or NULL. Sets `*statement` to the one that assigns it. */
orw_assignee *orw_find_assignee(orw_statement **statement, const orw_block *block, size_t visible, const char *name);

/* Shared by all. */
orw_diag *orw_resolver_error(const orw_resolver *resolver, size_t offset, const char *code, const char *pattern, ...)
    ORW_PRINTF(4, 5);
/* Finds the call's schema, checks it, and moves attributes that name inputs to their positions. */
orw_status orw_resolve_call(const orw_resolver *resolver, orw_expr *call, size_t output_count, bool is_pattern);
orw_status orw_resolve_param(const orw_resolver *resolver, const orw_expr *param);

#endif
