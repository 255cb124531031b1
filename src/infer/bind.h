/* Storing what inference has found. Private to infer/. */
#ifndef ORW_INFER_BIND_H
#define ORW_INFER_BIND_H

#include "op/shape/engine.h"

/* Stores a copy of the result in the value, with the gaps filled from its declarations. */
void orw_bind(orw_engine *engine, orw_arena *scratch, orw_value *value, orw_knowledge result);
/* Whether binding adds nothing to the type: it is a tensor's, with an element type and a number or symbol for each
 * size. */
bool orw_type_is_complete(const orw_type *type);

#endif
