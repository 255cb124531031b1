/* The upkeep of use lists. Private to ir/. */
#ifndef ORW_IR_USES_H
#define ORW_IR_USES_H

#include "ir/graph.h"

/* Each enters or withdraws a use, or a declaration, in the lists of the value that it holds. */
void orw_use_attach(orw_use *use);
void orw_use_detach(orw_use *use);

#endif
