/* A rewrite: built and checked whole in a draft, and only then committed to the model. */
#ifndef ORW_RULE_DRIVE_REWRITE_H
#define ORW_RULE_DRIVE_REWRITE_H

#include "infer/situation.h"
#include "rule/drive/placement.h"
#include "rule/match/match.h"

typedef struct orw_rewrite {
    orw_node *root;
    orw_nodes matched;
    orw_graph *draft;        /* only what the results need */
    orw_values outputs;      /* the root's, then any further ones that are replaced */
    orw_value **results;     /* for each of those; NULL for an unused one */
    orw_insertion placement; /* with further outputs */
    bool retypes;
    orw_edited_weights edited_weights;
    /* For a draft that was built at another match: the model's values there, and their counterparts here. */
    orw_values originals, counterparts;
    orw_situations *situations; /* for inferring the new nodes, or NULL */
} orw_rewrite;

/* An orw_accept that builds the rule's `replace` into the orw_rewrite at `closure`. */
const char *orw_build_replacement(orw_match *match, void *closure);
/* Makes a rewrite of the terms for the root's outputs (absent, or NULL, for none). Returns NULL, or why it cannot. */
const char *orw_rewrite_finish(orw_rewrite *out, orw_builder *builder, orw_node *root, const orw_term *const *terms);
/* Removes what none of the draft's outputs needs. */
void orw_draft_prune(orw_graph *draft);

/* Whether the root is an Identity that guards the name of an output, and would only be replaced by another. */
bool orw_rewrite_changes_nothing(const orw_rewrite *rewrite);
/* Puts the draft in the root's place, with its types inferred, and removes what that orphans. Returns the new nodes
 * of the root's graph, in order. */
orw_nodes orw_rewrite_commit(orw_arena *scratch, const orw_rewrite *rewrite, const char *rule);
/* Copies a pruned draft's constants and nodes into `graph`, before `before` or else last, with names that start
 * with `stem`. `cloner` then maps the draft's values to the model's. */
struct orw_cloner;
orw_nodes orw_draft_insert(struct orw_cloner *cloner, const orw_graph *draft, orw_graph *graph, orw_node *before,
                           const char *stem);

#endif
