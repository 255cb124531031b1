/* Verifying the links that every edit of a model must keep. */
#ifndef ORW_IR_INVARIANTS_H
#define ORW_IR_INVARIANTS_H

#include "ir/model.h"

typedef struct orw_breach {
    const char *condition; /* the first that does not hold, or NULL */
    const char *place;     /* the name of a value, an operator or a graph */
} orw_breach;

/* Verifies the lists of nodes, uses and declarations, and that nothing reads what was removed or is out of its scope.
 * Takes one walk, and allocates nothing. */
orw_breach orw_find_breach(const orw_model *model);

/* Aborts at a breach, blaming `pass`. Does so only in sanitizer, fuzz and unoptimised builds. */
void orw_assert_invariants(const orw_model *model, const char *pass);

#endif
