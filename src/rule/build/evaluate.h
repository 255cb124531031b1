/* What the parts of the evaluator share. Private to rule/. */
#ifndef ORW_RULE_BUILD_EVALUATE_H
#define ORW_RULE_BUILD_EVALUATE_H

#include "rule/build/build.h"

typedef struct orw_request {
    const orw_scope *scope;
    bool is_condition;   /* `==` compares whole values, and `and` and `or` short-circuit */
    size_t output_count; /* more than one gives a list; 0 is a list whose length the call decides */
} orw_request;

const orw_term *orw_evaluate_expr(orw_builder *builder, const orw_expr *expr, orw_request request);
/* One value, outside any condition. */
const orw_term *orw_value_of(orw_builder *builder, const orw_expr *expr, const orw_scope *scope);

/* call.c */
const orw_term *orw_evaluate_call(orw_builder *builder, const orw_expr *expr, orw_request request);

/* scope.c */
const orw_term *orw_lookup(orw_builder *builder, const orw_scope *scope, const char *name, bool is_condition);
/* The value of the last statement of the request's scope. */
const orw_term *orw_last_value(orw_builder *builder, orw_request request);

/* condition.c */
const orw_term *orw_evaluate_logic(orw_builder *builder, const orw_expr *expr, orw_request request);
const orw_term *orw_evaluate_in(orw_builder *builder, const orw_expr *expr, orw_request request);
const orw_term *orw_evaluate_if(orw_builder *builder, const orw_expr *expr, orw_request request);
/* A boolean, or for ORW_MAYBE an unknown that blames one of the two terms. */
const orw_term *orw_truth_term(orw_builder *builder, orw_truth truth, const orw_term *left, const orw_term *right);

#endif
