/* Evaluating expressions: constants fold, and everything else becomes nodes of a draft.
 *
 * Nothing here changes the model. A failure is an unknown term that carries its reason. */
#ifndef ORW_RULE_BUILD_BUILD_H
#define ORW_RULE_BUILD_BUILD_H

#include "rule/load/library.h"
#include "rule/term.h"

/* A constant of the draft that was computed from one of the model's, and may take its name. */
typedef struct orw_edited_weight {
    orw_value *value, *source;
    bool has_several_sources;
} orw_edited_weight;

typedef ORW_VEC(orw_edited_weight) orw_edited_weights;

typedef struct orw_builder {
    orw_arena *arena;
    orw_context *context;
    orw_graph *host;           /* where the result would go */
    orw_graph *draft;          /* holds the new nodes, and every new constant */
    orw_graph *graph;          /* the draft, or the graph literal at hand */
    const orw_rule *rule;      /* may be NULL */
    const orw_options *params; /* may be NULL */
    bool keeps_versions;       /* a node that the host's opset cannot express is built anyway, with its own `opset` */
    bool only_asks;            /* nothing built will be kept, so every node stays at the version it is written for */
    bool was_unsure;           /* the latest condition that failed had no known answer */
    bool may_be_integer;       /* a tensor of unknown type cannot be trusted with a fraction */
    bool asked_uncacheable;    /* a question without ORW_CACHEABLE was asked */
    bool would_retype;         /* a result was refused for its type or shape */
    orw_folding folding;       /* for the operators that the rule writes out */
    int64_t largest_constant;  /* the bytes of the largest that the match binds, if results may grow with it */
    const char *too_large;     /* the operator of a node that was not folded for its size, or NULL */
    orw_edited_weights edited_weights;
    const orw_term *previous; /* the last item made by the innermost comprehension, or NULL */
    int depth;
    size_t work;
} orw_builder;

/* Names, and the statements of a block, which are evaluated when first needed. */
typedef struct orw_scope {
    const struct orw_scope *outer;
    orw_arguments names;
    const orw_block *block;
    const orw_term **results;   /* two for each statement: as a value, and in a condition */
    size_t visible;             /* statements */
    orw_graph *graph;           /* where they are built */
    orw_folding folding;        /* and how */
    const orw_assignees *roots; /* the root's outputs, if the block is a replacement */
} orw_scope;

orw_builder orw_builder_start(orw_arena *arena, orw_context *context, orw_graph *host);

/* scope.c, condition.c and evaluate.c */

/* A scope in which all of the block's statements are visible. */
orw_scope *orw_scope_of_block(orw_builder *builder, const orw_scope *outer, const orw_block *block);
/* NULL if nothing has the name. */
const orw_term *orw_scope_lookup(orw_builder *builder, const orw_scope *scope, const char *name);
/* The first value of the last statement of the scope's block. */
const orw_term *orw_scope_result(orw_builder *builder, const orw_scope *scope);
/* NULL if the condition is known to hold; otherwise why not. */
const char *orw_condition_fails(orw_builder *builder, const orw_scope *outer, const orw_block *condition);
/* The same without the reason. */
bool orw_condition_holds(orw_builder *builder, const orw_scope *outer, const orw_block *condition);
const orw_term *orw_param_term(orw_builder *builder, const char *name);

/* subgraph.c */

/* A graph literal as an attribute of `call`, whose inputs give the graph's their element types. */
const orw_term *orw_build_subgraph(orw_builder *builder, const orw_scope *outer, const orw_expr *literal,
                                   const orw_call *call);

/* apply.c */

/* Folds the call or builds its node. Gives its output, or a list if it has several. */
const orw_term *orw_apply(orw_builder *builder, orw_call *call);
/* The same for the newest version of an operator of ai.onnx. `attribute` may be NULL. */
const orw_term *orw_apply_named(orw_builder *builder, const char *op_type, const orw_term *const *inputs, size_t count,
                                const char *attribute, const orw_term *value);
#define ORW_APPLY(builder, op_type, ...) \
    orw_apply_named((builder), (op_type), (const orw_term *[]){__VA_ARGS__}, \
                    ORW_COUNT(((const orw_term *[]){__VA_ARGS__})), NULL, NULL)

/* literal.c */

/* An untyped term as `dtype`; unknown if that would change it beyond rounding. */
const orw_term *orw_literal_as(orw_builder *builder, const orw_term *term, orw_dtype dtype);
/* CastLike, as nothing or as Cast where the types are known. */
const orw_term *orw_cast_like(orw_builder *builder, const orw_term *term, const orw_term *like);
const orw_term *orw_cast(orw_builder *builder, const orw_term *term, orw_dtype dtype);
/* Types each untyped input by the call's signature. Returns an unknown term, or NULL. With `for_folding`, inputs that
 * meet no tensor stay as wide as they can. `untyped` gets a bit for each type variable that met none. */
const orw_term *orw_type_inputs(orw_builder *builder, orw_call *call, bool for_folding, uint32_t *untyped);

/* list.c */

/* A list as a vector, and a reference as a run-time Constant. Any other term stays. */
const orw_term *orw_as_tensor(orw_builder *builder, const orw_term *term);
/* The elements of a list or of a vector of known length, as a list; otherwise unknown. */
const orw_term *orw_as_list(orw_builder *builder, const orw_term *term);
/* Joins items, and the elements of those marked as spread, into a list or else a run-time vector. */
const orw_term *orw_join_list(orw_builder *builder, orw_terms parts, const bool *is_spread);
const orw_term *orw_index(orw_builder *builder, const orw_term *list, const orw_term *index);
const orw_term *orw_slice(orw_builder *builder, const orw_term *list, const orw_term *start, const orw_term *end);

/* compare.c */

typedef enum orw_truth {
    ORW_FALSE,
    ORW_TRUE,
    ORW_MAYBE
} orw_truth;

orw_truth orw_truth_of(bool holds);
orw_truth orw_term_truth(orw_builder *builder, const orw_term *term);
/* Compares whole values. An untyped number is compared at the other side's precision. */
orw_truth orw_terms_equal(orw_builder *builder, const orw_term *x, const orw_term *y);

/* emit.c */

/* Builds the call's node at the host's opset, without folding. Gives its outputs as a list. */
const orw_term *orw_emit(orw_builder *builder, orw_call *call);
/* Why the schema does not take the call's inputs and attributes, or cannot give the node's outputs; or NULL. */
const char *orw_call_misfit(orw_builder *builder, const orw_call *written, const orw_schema *schema);
const char *orw_outputs_misfit(orw_builder *builder, const orw_node *node, const orw_schema *schema);
/* The value, in the model or the draft, of a constant or value term. */
orw_value *orw_term_place(orw_builder *builder, const orw_term *term);

/* attributes.c */

/* The call's attributes as an array, or NULL with `*failure` set. */
orw_attribute *orw_call_attributes(orw_builder *builder, const orw_call *call, const orw_term **failure);

#endif
