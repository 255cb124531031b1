/* What the parts that resolve a pattern share. Private to rule/. */
#ifndef ORW_RULE_LOAD_PATTERN_H
#define ORW_RULE_LOAD_PATTERN_H

#include "rule/load/resolve.h"

typedef struct orw_pattern_resolver {
    orw_resolver *base;
    orw_rule *rule;
    size_t *parts;
    /* Within a macro's body, each name stands for a part of the pattern that is resolved already. */
    const orw_macro *macro;
    orw_map meanings;
} orw_pattern_resolver;

/* resolve_pattern.c */
orw_status orw_resolve_part(orw_pattern_resolver *pattern, orw_expr *expr, size_t output_count);
orw_status orw_resolve_statement(orw_pattern_resolver *pattern, orw_statement *statement);
/* Returns a name that stands for it. `statement` is the one that assigns it, or NULL. */
orw_expr *orw_add_variable(orw_pattern_resolver *pattern, const char *name, const orw_statement *statement,
                           size_t output);
orw_status orw_not_a_pattern(const orw_pattern_resolver *pattern, const orw_expr *expr);

/* resolve_macro.c */
/* Turns the call into the macro's body, resolved. */
orw_status orw_expand_macro(orw_pattern_resolver *pattern, orw_expr *call, size_t output_count);

#endif
