/* Computing a node's outputs from constant inputs. */
#ifndef ORW_EVAL_EVAL_H
#define ORW_EVAL_EVAL_H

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
} orw_evaluation;

bool orw_can_evaluate(const orw_schema *schema);
/* False if only the type and shape of this input matter, as for Shape. It then needs no payload. */
bool orw_evaluation_reads(const orw_schema *schema, size_t input);

/* False if it does not know the operator, if the inputs or attributes are invalid or references, if runtimes may
 * differ on the result, or if the result would outgrow the inputs by more than ORW_MAX_FOLD_GROWTH. */
bool orw_evaluate(const orw_evaluation *evaluation);

#endif
