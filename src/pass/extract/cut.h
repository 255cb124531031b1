/* Finding where to cut. Private to the pass. */
#ifndef ORW_PASS_EXTRACT_CUT_H
#define ORW_PASS_EXTRACT_CUT_H

#include "base/diag.h"
#include "ir/model.h"

typedef struct orw_cut {
    orw_values inputs, outputs;
    orw_values hoisted; /* copies of a subgraph's values */
    orw_strings names;  /* that each of those had there */
} orw_cut;

/* Finds the values that the lists name, each once. The model must be inferred. If some lie in a subgraph, that is
 * copied into the main graph, whose values the result always holds. */
orw_status orw_find_cut(orw_cut *out, orw_arena *arena, orw_model *model, orw_strings inputs, orw_strings outputs,
                        orw_diags *diags);
/* Gives the copies that are left their former names, as far as the main graph has them free. */
void orw_cut_restore_names(const orw_cut *cut, orw_arena *arena, orw_model *model);

#endif
