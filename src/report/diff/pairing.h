/* Which parts of two models stand for each other. Private to report/.
 *
 * The pairing is a guess that keeps a diff short. Whether two partners are the same is then checked, so a bad guess
 * makes a diff longer but never hides a difference. */
#ifndef ORW_REPORT_DIFF_PAIRING_H
#define ORW_REPORT_DIFF_PAIRING_H

#include "ir/model.h"
#include "report/diff/pairs.h"

/* How much two nodes have in common, from most to least. */
typedef enum orw_likeness {
    ORW_SAME_WEIGHTS,
    ORW_SAME_ATTRIBUTES,
    ORW_SAME_OPERATOR,
    ORW_LIKENESS_COUNT
} orw_likeness;

/* Hashes of the nodes and values of both models, found through their marks. Only an initializer's is not 0. */
typedef struct orw_signatures {
    ORW_VEC(uint64_t) hashes;
} orw_signatures;

/* Adds a model's, reading each weight once. Returns how many tensors could not be read. */
size_t orw_sign_model(orw_signatures *signatures, orw_arena *arena, orw_model *model);
uint64_t orw_node_signature(const orw_signatures *signatures, const orw_node *node, orw_likeness likeness);
uint64_t orw_weight_signature(const orw_signatures *signatures, const orw_value *initializer);

typedef struct orw_diff_pairing {
    orw_arena *arena;
    const orw_signatures *signatures;
    orw_map partners;     /* of functions, graphs and declarations, in both directions */
    const void **by_mark; /* of nodes and values, which are too many for a map */
    orw_pairs graphs;     /* each before its subgraphs */
} orw_diff_pairing;

orw_diff_pairing orw_pair_for_diff(orw_arena *arena, const orw_signatures *signatures, const orw_model *a,
                                   const orw_model *b);

/* Each gives NULL if there is none. A part is anything but a node or a value. */
const void *orw_partner(const orw_diff_pairing *pairing, const void *part);
const orw_node *orw_node_partner(const orw_diff_pairing *pairing, const orw_node *node);
const orw_value *orw_value_partner(const orw_diff_pairing *pairing, const orw_value *value);
/* Each makes partners of the two, unless one is NULL or has a partner. */
bool orw_join(orw_diff_pairing *pairing, const void *a, const void *b);
bool orw_join_nodes(orw_diff_pairing *pairing, const orw_node *a, const orw_node *b);
void orw_join_values(orw_diff_pairing *pairing, const orw_value *a, const orw_value *b);
/* Whether it has a partner that differs in nothing but names and the content of subgraphs. */
bool orw_node_is_kept(const orw_diff_pairing *pairing, const orw_node *node);
bool orw_initializer_is_kept(const orw_diff_pairing *pairing, const orw_value *value);

/* The stages, in the order in which they run. `trusts_names` first pairs the nodes that read the same in both. */
void orw_pair_nodes(orw_diff_pairing *pairing, const orw_graph *a, const orw_graph *b, bool trusts_names);
void orw_pair_values(orw_diff_pairing *pairing);

#endif
