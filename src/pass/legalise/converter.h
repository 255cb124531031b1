/* The state of one conversion, which `convert` drives. */
#ifndef ORW_PASS_LEGALISE_CONVERTER_H
#define ORW_PASS_LEGALISE_CONVERTER_H

#include "pass/legalise/search.h"

typedef struct orw_usage {
    const char *name;
    const orw_rule *rule;
    size_t count;
} orw_usage;

typedef struct orw_failure {
    orw_node *node;
    const char *obstacle, *dead_end;
} orw_failure;

typedef struct orw_converter {
    orw_search search;
    orw_model *model;
    orw_arena *arena, *scratch;
    ORW_VEC(orw_usage) usages;
    ORW_VEC(orw_failure) failures;
} orw_converter;

orw_converter orw_converter_start(orw_context *context, orw_model *model, const orw_conversion *conversion);
/* Rewrites each illegal node, and leaves in `failures` those for which there is no way. */
orw_status orw_legalise(orw_converter *converter);
/* If `status` is good, reports the failures or else the rules that were used. Frees the converter. */
orw_status orw_converter_finish(orw_converter *converter, orw_status status);

#endif
