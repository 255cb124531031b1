/* What one sweep tries on each node, as it visits them in order.
 * Private to pass/simplify/.
 *
 * Each function that returns a bool says whether the node is dealt with. None removes a later node. */
#ifndef ORW_PASS_SIMPLIFY_SWEEP_H
#define ORW_PASS_SIMPLIFY_SWEEP_H

#include "infer/infer.h"
#include "pass/simplify/simplify.h"
#include "schema/schema.h"

typedef struct orw_sweep {
    orw_arena *arena;   /* lasts for the sweep */
    orw_arena *scratch; /* is reset for each node */
    size_t *counts;
    const bool *skips;
    bool spares_layers, has_spared;
    orw_map seen;      /* from a fingerprint to the latest node or value with it */
    orw_map effects;   /* of the functions that were asked about */
    orw_nodes growing; /* those whose results are constant, but much larger than what folding them frees */
    uint64_t growth;   /* the bytes of all those results */
    orw_nodes waiting; /* those that fold, but read a large weight that others read too */
    struct {
        orw_arena *arena;
        const orw_tensor *stored, *loaded;
    } shared; /* the last such weight */
} orw_sweep;

/* effects.c. The worst thing that the node does, or anything that it holds or calls. */
typedef enum orw_effect {
    ORW_PURE,
    ORW_UNIQUE, /* it is random or quantises, so an equal node cannot stand in for it */
    ORW_OPAQUE  /* we do not know it, so it may matter even if nothing reads it */
} orw_effect;

orw_effect orw_node_effect(orw_sweep *sweep, const orw_node *node);

/* fold.c */
bool orw_fold_node(orw_sweep *sweep, orw_node *node, const orw_schema *schema);
/* Folds `waiting` weight by weight, so that each is read once. */
void orw_fold_waiting(orw_sweep *sweep);
/* Folds all of `growing` if the file can bear their total, and otherwise none, so that a second run agrees. */
void orw_fold_growing(orw_sweep *sweep);
/* Defines the outputs that are used by these tensors, and removes the node. False if the opset cannot hold them. */
bool orw_replace_by_constants(orw_sweep *sweep, orw_node *node, const orw_tensor *const *tensors);
/* Makes the value a constant with a tensor from elsewhere in the model, whose payload stays unread. */
void orw_define_by_copy(orw_value *value, const orw_tensor *tensor);

/* shapes.c */
/* What inference knows of the elements of the only output, if that is a scalar or a vector. Otherwise NULL. */
const orw_element *orw_output_elements(orw_sweep *sweep, const orw_node *node, size_t *count);
bool orw_fold_elements(orw_sweep *sweep, orw_node *node);
void orw_fix_reshape(orw_sweep *sweep, orw_node *node);

/* branch.c. Puts the nodes of the chosen branch in the place of an If. */
bool orw_choose_branch(orw_sweep *sweep, orw_node *node);

/* merge.c */
bool orw_merge_node(orw_sweep *sweep, orw_node *node);
bool orw_merge_elements(orw_sweep *sweep, orw_node *node);
/* Makes the readers of a constant read an earlier, equal one. Accepts any value. */
void orw_merge_constant(orw_sweep *sweep, orw_value *value);

#endif
