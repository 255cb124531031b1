/* Removing what no output of a model depends on. The interface stays, and so does whatever is pinned. */
#ifndef ORW_PASS_PRUNE_H
#define ORW_PASS_PRUNE_H

#include "ir/model.h"

typedef struct orw_pruned {
    size_t nodes, initializers, functions;
} orw_pruned;

/* Removes unread nodes and initializers, in subgraphs and functions too, and then the functions that nothing calls.
 * An initializer that callers can override stays. Needs topological order and keeps it. */
orw_pruned orw_prune_model(orw_model *model);

/* The same, but an unread node stays if `keeps` says so. */
orw_pruned orw_prune_except(orw_model *model, bool (*keeps)(void *closure, const orw_node *node), void *closure);

#endif
