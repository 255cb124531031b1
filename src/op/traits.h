/* What the specification says about operators only in prose, for those who need no more of a row. */
#ifndef ORW_OP_TRAITS_H
#define ORW_OP_TRAITS_H

#include "schema/schema.h"

typedef enum orw_trait {
    ORW_COMMUTES = 1,     /* its two inputs may be swapped */
    ORW_RANDOM = 2,       /* two runs on the same inputs may differ */
    ORW_ELEMENTWISE = 4,  /* it broadcasts its inputs against each other, and works on one position at a time */
    ORW_QUANTIZES = 8,    /* runtimes look for it, so it stays even when its inputs are constant */
    ORW_SELECTS = 16,     /* it only moves, compares or picks elements, so any type that holds them serves */
    ORW_READS_BITS = 32,  /* its result depends on the width of the type */
    ORW_NONSTANDARD = 64, /* it is found in ai.onnx, although no opset has it */
    ORW_TAKES_ANY_ATTRIBUTE = 128, /* the specification lets it have attributes that it does not list */
    ORW_RUNS_EARLY = 256,          /* ONNX Runtime runs its first version in the opsets before that, too */
    ORW_USES_LIMITS = 512 /* a limit of the element type stands for an omitted bound, or for the result of nothing */
} orw_trait;

/* False for NULL. */
bool orw_operator_is(const orw_operator *op, orw_trait trait);

#endif
