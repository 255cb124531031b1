/* Inlining for a conversion. Each inlines as few local functions as it can, and says which. */
#ifndef ORW_PASS_CONVERT_FUNCTIONS_H
#define ORW_PASS_CONVERT_FUNCTIONS_H

#include "pass/legalise/converter.h"

/* Those with a graph as an attribute's default, which has no place of its own to be converted in. */
orw_status orw_inline_graph_defaults(orw_converter *converter);
/* Those that the IR version cannot express. */
orw_status orw_fit_functions(orw_converter *converter, int64_t ir_version);
/* Legalises again with those inlined whose calls are failures, as the target denies them and no rule replaces them. */
orw_status orw_inline_denied(orw_converter *converter);
/* Legalises, with those inlined whose nodes can be converted only for one call at a time. */
orw_status orw_legalise_or_inline(orw_converter *converter);

#endif
