/* The state of batching one model. Private to the pass.
 *
 * A value that depends on the items is *batched*. It holds the items' values one after another along its first axis,
 * so [6,4] becomes [N*6,4], and a scalar becomes [N]. That is its *joined* form. It has the memory of the *stacked*
 * form [N,6,4], in which the rules compute, so going from one to the other moves nothing.
 *
 * Every other value keeps what it has for one item, even a result of Shape. So do the inferred types, until the end:
 * a rule's `where` asks about the model as it was. */
#ifndef ORW_PASS_BATCH_BATCHER_H
#define ORW_PASS_BATCH_BATCHER_H

#include "pass/batch/batch.h"
#include "rule/drive/rewrite.h"

/* What a rule's body reads and gives. */
typedef enum orw_batch_form {
    ORW_BATCH_STACKED,
    ORW_BATCH_JOINED,
    ORW_BATCH_COMMON /* it reads stacked values, and gives what is the same for every item */
} orw_batch_form;

typedef struct orw_batch_rule {
    orw_bound_rule bound;
    ORW_VEC(int) inputs;   /* the variables that may be batched */
    const orw_block *body; /* NULL if the node stays as it is */
    orw_batch_form form;
    bool is_given; /* by the caller */
    bool opens;    /* an ordinary replacement, for a node that no other rule takes */
} orw_batch_rule;

typedef ORW_VEC(const orw_batch_rule *) orw_batch_rules;

typedef struct orw_batcher {
    orw_context *context;
    orw_model *model;
    orw_batch_request *request;
    orw_arena *arena, *scratch;
    orw_batch_rules rules;
    orw_map by_operator; /* orw_batch_rules, as far as they were asked for */
    orw_map batched;     /* a set of values */
    orw_value *anchor;   /* an input whose first size is the batch's */
    size_t rewritten;
} orw_batcher;

/* A draft in which batched values have their new types. It reads them through stand-ins. */
typedef struct orw_stacking {
    orw_batcher *batcher;
    orw_builder *builder;
    orw_values stand_ins, originals;
} orw_stacking;

/* batch.c */

bool orw_is_batched(const orw_batcher *batcher, const orw_value *value);
void orw_set_batched(orw_batcher *batcher, orw_value *value);
orw_status orw_batch_graph(orw_batcher *batcher, orw_graph *graph);
/* Returns ORW_REFUSED. The reason follows "cannot take a batch: ". */
orw_status orw_refuse_batch(const orw_batcher *batcher, const orw_node *node, const char *reason);

/* forms.c. A failure is an unknown term, or NULL. */

/* The type of the joined form. */
const orw_type *orw_joined_type(orw_arena *arena, const orw_type *single, orw_dim size);
/* The stacked form of a value of the model. One that is not batched is repeated for each item. */
const orw_term *orw_stack(orw_stacking *stacking, const orw_term *term);
/* Likewise its joined form. */
const orw_term *orw_joined(orw_stacking *stacking, const orw_term *term);
/* The joined form of a stacked term, one item of which has the type `single`. */
const orw_term *orw_join_items(orw_stacking *stacking, const orw_term *stacked, const orw_type *single);
/* Brings the term into the draft's host, before `before` or else last. */
orw_value *orw_stacking_insert(orw_stacking *stacking, const orw_term *term, orw_node *before, const char *stem);
/* The joined form of a value that is not batched, as a value of `graph`. */
orw_value *orw_spread(orw_batcher *batcher, orw_value *value, orw_graph *graph, orw_node *before);

/* rules.c */

orw_status orw_batcher_load_rules(orw_batcher *batcher);
/* Those whose root has the node's operator, in the order to try them. */
const orw_batch_rules *orw_batcher_rules_for(orw_batcher *batcher, const orw_node *node);

/* replace.c */

void orw_set_outputs_batched(orw_batcher *batcher, const orw_node *node);
/* `results` is a list with a term for each output, or the first alone. Returns NULL, or why they cannot serve. */
const char *orw_batch_draft(orw_rewrite *rewrite, orw_stacking *stacking, orw_node *node, const orw_term *results,
                            orw_batch_form form);
/* The outputs keep what was inferred for one item. */
void orw_batch_commit(orw_batcher *batcher, const orw_rewrite *rewrite, const char *name, bool is_common);

/* broadcast.c */

orw_status orw_batch_broadcast(orw_batcher *batcher, orw_node *node);

/* node.c */

/* For a node without subgraphs whose results differ between the items. If it is only opened, `*next` is set to its
 * first part. */
orw_status orw_batch_node(orw_batcher *batcher, orw_node *node, orw_node **next);

/* control.c */

orw_status orw_batch_control(orw_batcher *batcher, orw_node *node);
/* Makes the graph's output batched, if it is not. */
orw_status orw_batch_output(orw_batcher *batcher, orw_declaration *output);

#endif
