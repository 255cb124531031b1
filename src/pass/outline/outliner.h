/* What the parts of `outline` share. */
#ifndef ORW_PASS_OUTLINE_OUTLINER_H
#define ORW_PASS_OUTLINE_OUTLINER_H

#include "pass/region.h"

/* A name that a pattern bound, which becomes an input or an attribute of the function. */
typedef struct orw_parameter {
    const char *name;
    orw_value *value;               /* or NULL */
    const orw_attribute *attribute; /* or NULL; it lies in the `attributes` of a matched node */
} orw_parameter;

typedef ORW_VEC(orw_parameter) orw_parameters;

/* carve.c */

/* The members that one call can replace, in order: all but those that depend on another member by way of an outsider.
 * Nothing moves yet. `delayed` gets the nodes among them that depend on the result and are not part of it. */
orw_region orw_carve(const orw_region *wanted, orw_nodes *delayed);

/* body.c */

/* Copies the region into the empty function, and puts a call of that in its place, before `delayed`. */
orw_node *orw_region_to_call(const orw_region *region, const orw_nodes *delayed, const orw_parameters *parameters,
                             orw_function *function);

/* twins.c */

/* Whether the two functions differ in nothing but their own names and those of their values and nodes. */
bool orw_functions_are_twins(orw_arena *scratch, const orw_function *a, const orw_function *b);

#endif
