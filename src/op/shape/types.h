/* Combining what is known about types. Each function accepts NULL. */
#ifndef ORW_OP_SHAPE_TYPES_H
#define ORW_OP_SHAPE_TYPES_H

#include "op/shape/list.h"

/* What holds for a value that has one type or the other. */
const orw_type *orw_type_join(orw_arena *arena, const orw_type *a, const orw_type *b);
/* `found`, with its gaps filled from `declared` as far as the two agree. */
const orw_type *orw_type_fill(orw_arena *arena, const orw_type *found, const orw_type *declared);
/* A tensor type. Negative numbers in `shape` become unknown sizes. */
orw_type *orw_type_shaped(orw_arena *arena, orw_dtype dtype, orw_list shape);

#endif
