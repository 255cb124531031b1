/* A model's device configurations, which only its file holds. */
#ifndef ORW_IO_CONFIGURATIONS_H
#define ORW_IO_CONFIGURATIONS_H

#include "ir/model.h"

/* Has the host written with the configurations of `model` too, whose file must outlive it.
 * Returns NULL, or the name that the two give to different configurations. */
const char *orw_adopt_configurations(orw_arena *scratch, orw_model *host, const orw_model *model);

#endif
