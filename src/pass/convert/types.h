/* Fitting a model to a target's `types`. Private to pass/convert/. */
#ifndef ORW_PASS_CONVERT_TYPES_H
#define ORW_PASS_CONVERT_TYPES_H

#include "pass/legalise/converter.h"

/* Retypes the model from each type that stops one of the converter's failures. If `changed`, legalise it again. */
orw_status orw_retype_for_target(orw_converter *converter, bool *changed);

#endif
