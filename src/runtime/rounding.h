/* Making the runtime really round float16. Private to runtime/. */
#ifndef ORW_RUNTIME_ROUNDING_H
#define ORW_RUNTIME_ROUNDING_H

#include "ir/model.h"

/* Whether any value has that type, as far as inference tells. */
bool orw_may_compute_in_float16(orw_model *model);
/* Needs the types of orw_type_bodies(). */
void orw_round_float16(orw_model *model);

#endif
