/* Fitting a model to an opset or a target. After a refusal the model must not be written. */
#ifndef ORW_PASS_CONVERT_CONVERT_H
#define ORW_PASS_CONVERT_CONVERT_H

#include "pass/legalise/legalise.h"

orw_status orw_convert(orw_context *context, orw_model *model, const orw_conversion *conversion);

/* Changes the version of one domain, and leaves the IR version alone. */
orw_status orw_convert_opset(orw_context *context, orw_model *model, const char *domain, int64_t opset);

#endif
