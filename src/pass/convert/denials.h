/* Legalising with all that a target denies or avoids. */
#ifndef ORW_PASS_CONVERT_DENIALS_H
#define ORW_PASS_CONVERT_DENIALS_H

#include "pass/legalise/converter.h"

/* Also for a conversion without a target. A node that is only to be avoided is never left as a failure. */
orw_status orw_legalise_for_target(orw_converter *converter);

#endif
