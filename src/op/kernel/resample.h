/* The kernel of Resize. */
#ifndef ORW_OP_KERNEL_RESAMPLE_H
#define ORW_OP_KERNEL_RESAMPLE_H

#include "op/kernel/operands.h"

/* Refuses a region of interest, a kept aspect ratio, and the sizes and positions that runtimes round differently. */
bool orw_resample(const orw_operands *call);

#endif
