/* The defaults of attributes that the specification gives only in prose. */
#ifndef ORW_SCHEMA_TRAITS_H
#define ORW_SCHEMA_TRAITS_H

#include "schema/schema.h"

/* Whether the attribute says only what leaving it out says: the table's default, or strides of 1, pads of 0, ... */
bool orw_attribute_is_default(orw_arena *arena, const orw_schema *schema, const orw_attribute *attribute);

/* The list `first, first + stride, ...` of `count` numbers. */
typedef struct orw_progression {
    int64_t first, stride, count;
} orw_progression;

/* A default that depends on the rank of the first input, such as strides or Transpose's perm. False if there is none,
 * or if the rank is unknown. `pads_itself` says that auto_pad is set. */
bool orw_implied_default(orw_progression *out, const orw_schema *schema, const char *name, int rank, bool pads_itself);

#endif
