/* Building the groups of a plan. Private to groups.c and borders.c. */
#ifndef ORW_PASS_RETYPE_GROUPS_H
#define ORW_PASS_RETYPE_GROUPS_H

#include "op/row.h"
#include "pass/retype/plan.h"

orw_group *orw_group_new(orw_type_plan *plan, orw_node *node, unsigned numeric);
/* Each passes over a value that is omitted or not of the old type, for which the second gives NULL. */
void orw_group_add_read(orw_type_plan *plan, orw_group *group, orw_use *use);
orw_flow *orw_group_add_made(orw_type_plan *plan, orw_group *group, orw_value *value);
bool orw_formal_allows(const orw_schema *schema, const orw_formal *formal, orw_dtype dtype);

void orw_group_control_node(orw_type_plan *plan, orw_node *node, const orw_schema *schema, const orw_body *body);
/* The first call adds the function's body to the plan's graphs. */
void orw_group_call(orw_type_plan *plan, orw_node *call, const orw_function *function);

#endif
