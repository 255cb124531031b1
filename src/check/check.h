/* Validating models. Each check reports every problem that it finds, and refuses if one is an error. */
#ifndef ORW_CHECK_CHECK_H
#define ORW_CHECK_CHECK_H

#include "base/diag.h"
#include "ir/model.h"

/* What rewrites rely on, and cheap: each value has one definition in scope, functions do not recurse, and attributes
 * are well formed. Reports errors only. */
orw_status orw_check_structure(orw_model *model, orw_diags *diags);

/* Everything. */
orw_status orw_check_model(orw_model *model, orw_diags *diags);

/* The same for the result of a rewrite. Harmless errors that `input` has too, and that no repair removes, are warnings
 * with the code ORW_CARRIED_FLAW. */
orw_status orw_check_result(orw_model *model, const orw_model *input, orw_diags *diags);
#define ORW_CARRIED_FLAW "carried-flaw"

/* The lowest IR version that has every feature in the model, with the name of the latest one in `feature`. */
int64_t orw_needed_ir_version(const orw_model *model, const char **feature);

/* Like orw_types_conflict(), but shapes may differ. */
bool orw_element_types_differ(const orw_type *a, const orw_type *b);
/* Whether a value_info entry describes a name that nothing defines. */
bool orw_info_is_stale(const orw_declaration *info);
/* The nodes of one graph that have the name of an earlier one. */
orw_nodes orw_nodes_named_twice(orw_arena *arena, const orw_graph *graph);
/* Whether the node's domain is imported, at whatever version. */
bool orw_node_is_imported(const orw_node *node);

#endif
