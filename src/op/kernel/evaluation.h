/* One node to be computed from constant inputs. */
#ifndef ORW_OP_KERNEL_EVALUATION_H
#define ORW_OP_KERNEL_EVALUATION_H

#include "schema/schema.h"

typedef struct orw_evaluation {
    orw_arena *arena;
    const orw_schema *schema; /* the version whose meaning applies */
    const orw_attribute *attributes;
    size_t attribute_count;
    const orw_tensor *const *inputs; /* loaded when needed; NULL for an omitted one */
    size_t input_count;
    const orw_tensor **outputs; /* filled in: in `arena`, or sharing an input's memory */
    size_t output_count;
    uint64_t allowance; /* further bytes by which a result may outgrow the inputs */
} orw_evaluation;

#endif
