/* Combining two tensors position by position, with broadcasting. */
#ifndef ORW_OP_KERNEL_COMBINE_H
#define ORW_OP_KERNEL_COMBINE_H

#include "op/kernel/operands.h"
#include "op/kernel/scalar.h"

/* The result becomes the first output. NULL to refuse. */
const orw_tensor *orw_combine(const orw_operands *call, orw_operation operation, const orw_tensor *a,
                              const orw_tensor *b);

#endif
