/* The differences between two models, as lines. Private to report/. */
#ifndef ORW_REPORT_DIFF_CHANGES_H
#define ORW_REPORT_DIFF_CHANGES_H

#include "report/diff/pairing.h"

typedef enum orw_change_sign {
    ORW_REMOVED,
    ORW_ADDED,
    ORW_REMARK
} orw_change_sign;

typedef struct orw_change {
    const char *place; /* the same pointer for each change of one section */
    orw_change_sign sign;
    const char *kind;
    const char *text; /* safe for a terminal */
} orw_change;

typedef ORW_VEC(orw_change) orw_changes;

orw_changes orw_list_changes(const orw_diff_pairing *pairing, const orw_model *a, const orw_model *b);

/* A line for each field of a header, keyed by all that the field holds. */
orw_keyed_list orw_model_fields(orw_arena *arena, const orw_model *model);
orw_keyed_list orw_function_fields(orw_arena *arena, const orw_function *function);

#endif
