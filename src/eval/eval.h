/* Computing a node's outputs from constant inputs. */
#ifndef ORW_EVAL_EVAL_H
#define ORW_EVAL_EVAL_H

#include "op/kernel/evaluation.h"

bool orw_can_evaluate(const orw_schema *schema);
/* False if only the type and shape of this input matter, as for Shape. It then needs no payload. */
bool orw_evaluation_reads(const orw_schema *schema, size_t input);

/* False if it does not know the operator, if the inputs or attributes are invalid or references, if runtimes may
 * differ on the result, or if the result would outgrow the inputs by more than ORW_MAX_FOLD_GROWTH. */
bool orw_evaluate(const orw_evaluation *evaluation);

#endif
