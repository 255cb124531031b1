/* What the parts of the matcher share. Private to rule/. */
#ifndef ORW_RULE_MATCH_MATCHER_H
#define ORW_RULE_MATCH_MATCHER_H

#include "rule/match/match.h"

/* Bounds the orders tried for a pattern with many commutative operators. */
enum {
    ORW_MOST_GOALS = 100000
};

/* A part of the pattern that must still fit a term. */
typedef struct orw_goal {
    const orw_expr *pattern;
    const orw_term *term;
    const orw_node *node; /* whose input or attribute the term is */
    const char *attribute;
    const struct orw_goal *next;
} orw_goal;

typedef struct orw_matcher {
    orw_match *match;
    orw_builder *builder;
    const orw_rule *rule;
    orw_accept *accept;
    void *closure;
    bool is_strict; /* the pattern must mention all that the node has */
    size_t depth, goals;
} orw_matcher;

/* False. The reason is worded only if somebody will read it and no attempt has come closer. */
#define ORW_MISS(matcher, ...) \
    ((matcher)->match->explains && (!(matcher)->match->miss || (matcher)->depth > (matcher)->match->progress) && \
     orw_record_miss((matcher), orw_format((matcher)->builder->arena, __VA_ARGS__)))

bool orw_record_miss(orw_matcher *matcher, const char *reason);
const char *orw_miss_label(const orw_matcher *matcher, const orw_node *node);

/* Each is true if the rest of the pattern, `todo`, fits as well. Otherwise it undoes what it bound. */
bool orw_solve(orw_matcher *matcher, const orw_goal *todo);
bool orw_solve_node(orw_matcher *matcher, const orw_expr *pattern, const orw_assignees *assignees, orw_node *node,
                    const orw_goal *todo);
/* With no goal left, asks `where` and `accept`. */
bool orw_conclude(orw_matcher *matcher);

/* Goals for the operands of a call or list, ahead of `base.next`. */
const orw_goal *orw_push_items(orw_matcher *matcher, const orw_expr *pattern, orw_terms terms, orw_goal base);

#endif
