/* Copying nodes and subgraphs: within a model, from a draft, or from another model that outlives the copy. */
#ifndef ORW_IR_CLONE_H
#define ORW_IR_CLONE_H

#include "ir/model.h"

/* Start with `(orw_cloner){.arena = scratch}`. A value that is neither mapped nor cloned stays itself. */
typedef struct orw_cloner {
    orw_arena *arena;
    orw_map values;
    const orw_firing *firing; /* for the copies; NULL keeps each original's */
    void *closure;
    /* Each gives the name to wish for, which is then made fresh. Unset, the wish is the original's name. */
    const char *(*value_name)(struct orw_cloner *cloner, const orw_value *original);
    const char *(*node_name)(struct orw_cloner *cloner, const orw_node *original);
    /* If set, replaces a reference, for a node of `into`. Returning false drops the attribute. */
    bool (*resolve)(struct orw_cloner *cloner, orw_attribute *attribute, orw_graph *into);
    /* If set, is told of each finished copy of a node. */
    void (*copied)(struct orw_cloner *cloner, const orw_node *original, orw_node *copy);
} orw_cloner;

/* Copies read `copy` for `original`, or omit the input if it is NULL. The copy of its producer takes `copy` over. */
void orw_clone_map(orw_cloner *cloner, const orw_value *original, orw_value *copy);
orw_value *orw_clone_lookup(const orw_cloner *cloner, orw_value *original);

/* Adds a copy to `into`, before `before` or else last. Clone in topological order. */
orw_node *orw_clone_node(orw_cloner *cloner, const orw_node *node, orw_graph *into, orw_node *before);
/* The same for each node of `graph`, which is not `into`. */
void orw_clone_nodes(orw_cloner *cloner, const orw_graph *graph, orw_graph *into, orw_node *before);
/* A copy of a subgraph, for an attribute of a node in `outer`. */
orw_graph *orw_clone_graph(orw_cloner *cloner, const orw_graph *graph, orw_graph *outer);
/* Gives the attribute copies of its graphs, for a node in `outer`. */
void orw_clone_subgraphs(orw_cloner *cloner, orw_attribute *attribute, orw_graph *outer);

#endif
