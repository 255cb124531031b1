/* What the parts of the matcher share. Private to rule/. */
#ifndef ORW_RULE_MATCH_MATCHER_H
#define ORW_RULE_MATCH_MATCHER_H

#include "rule/match/match.h"

/* Bounds the orders tried for a pattern with many commutative operators. */
enum {
    ORW_MOST_GOALS = 100000,
    ORW_MOST_PROGRESS = 1 << 30 /* that of a match that was declined */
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
    const orw_goal *todo; /* the goal at hand, and those after it */
    size_t roots_found;   /* of the rule's further roots */
    bool is_concluding;   /* every part fits */
} orw_matcher;

/* False. The reason is worded only if somebody will read it and no attempt has come closer. */
#define ORW_MISS(matcher, ...) \
    ((matcher)->match->explains && orw_is_closest_miss(matcher) && \
     orw_record_miss((matcher), orw_format((matcher)->builder->arena, __VA_ARGS__)))

/* miss.c */

/* If so, the match takes the progress of the attempt at hand. */
bool orw_is_closest_miss(orw_matcher *matcher);
bool orw_record_miss(orw_matcher *matcher, const char *reason);
const char *orw_miss_label(const orw_matcher *matcher, const orw_node *node);
/* "its input", or "Conv_3's 'pads'". */
const char *orw_miss_subject(const orw_matcher *matcher, const orw_goal *goal);
/* Each records a miss and is false: the value does not come from this output of the call; a name has two values. */
bool orw_miss_source(orw_matcher *matcher, const orw_goal *goal, const orw_term *term, const orw_expr *call,
                     size_t output);
bool orw_miss_second_value(orw_matcher *matcher, const char *name, const orw_term *first, const orw_term *second);

/* filter.c */

bool orw_has_operator(const orw_expr *call, const orw_node *node);

/* Each is true if the rest of the pattern, `todo`, fits as well. Otherwise it undoes what it bound. */
bool orw_solve(orw_matcher *matcher, const orw_goal *todo);
bool orw_solve_node(orw_matcher *matcher, const orw_expr *pattern, const orw_assignees *assignees, orw_node *node,
                    const orw_goal *todo);
/* The same for each alternative of a root's statement. */
bool orw_solve_root(orw_matcher *matcher, const orw_expr *pattern, const orw_assignees *assignees, orw_node *node);
/* With no goal left, looks for the next further root among the readers of what is bound. */
bool orw_solve_further_root(orw_matcher *matcher);
/* With no root left either, asks `where` and `accept`. */
bool orw_conclude(orw_matcher *matcher);

/* Goals for the operands of a call or list, ahead of `base.next`. */
const orw_goal *orw_push_items(orw_matcher *matcher, const orw_expr *pattern, orw_terms terms, orw_goal base);

#endif
