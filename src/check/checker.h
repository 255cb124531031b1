/* What the parts of the checker share. Private to check/. */
#ifndef ORW_CHECK_CHECKER_H
#define ORW_CHECK_CHECKER_H

#include "check/check.h"
#include "infer/situation.h"
#include "ir/walk.h"
#include "op/row.h"

typedef enum orw_gravity {
    ORW_UNSOUND,  /* an error that rewrites cannot work around */
    ORW_INVALID,  /* any other error */
    ORW_TOLERATED /* a warning */
} orw_gravity;

/* A kind of problem. docs/diagnostics.md lists each. */
typedef struct orw_problem {
    const char *code;
    orw_gravity gravity;
    const char *help; /* unless a report has a better one */
} orw_problem;

/* What a harmless error of `input` counts as. */
extern const orw_problem orw_carried_flaw;

/* What a function's body needs of an input or an attribute. */
typedef struct orw_need {
    bool is_required;
    orw_attribute_type attribute_type; /* undefined if the body does not say */
    const orw_type_set *types;         /* NULL for any */
    const struct orw_need *twin;       /* another input, which must have the same type, or NULL */
    size_t index;                      /* among the inputs */
} orw_need;

typedef struct orw_checker {
    orw_arena *arena;
    orw_model *model;
    orw_diags *diags;
    const orw_model *input; /* of the rewrite that gave the model, if its harmless flaws are to be carried */
    orw_gravity mildest;    /* that is reported */
    ORW_VEC(const orw_graph *) graphs;
    ORW_VEC(orw_function *) functions; /* callees first */
    orw_map messages, tallies;         /* of the reports so far */
    orw_map faulty_nodes;              /* those with an error */
    orw_map attribute_holders;         /* an attribute's name to what last had it */
    orw_map function_domains;          /* a domain to a map from each name to its last function */
    orw_map function_imports;          /* a domain to its first import by a function */
    orw_map needs;                     /* a function's input or attribute to what its body needs of it */
    orw_situations *sound;             /* those in which a node passed the checks of its operator */
} orw_checker;

/* Each reports a problem of a node, of a graph, or of the model if that is NULL. The place is the subject of the
 * message. Each returns NULL if the report was only counted as a repeat, or not wanted. */
orw_diag *orw_flag_node(orw_checker *checker, const orw_problem *problem, const orw_node *node, const char *pattern,
                        ...) ORW_PRINTF(4, 5);
orw_diag *orw_flag_graph(orw_checker *checker, const orw_problem *problem, const orw_graph *graph, const char *pattern,
                         ...) ORW_PRINTF(4, 5);
/* Each replaces the help, and accepts NULL. */
void orw_advise(orw_diag *diag, const char *pattern, ...) ORW_PRINTF(2, 3);
void orw_advise_name(orw_diag *diag, const char *nearest);

const char *orw_operator_of(const orw_checker *checker, const orw_node *node);

/* Checks of the whole model. */
void orw_check_header(orw_checker *checker);
/* Fills `graphs`, and calls `visit` for each node on its way. */
void orw_check_scopes(orw_checker *checker, void (*visit)(orw_checker *, const orw_node *));
void orw_check_imports(orw_checker *checker);
/* Fills `functions` and `function_domains`. */
void orw_check_functions(orw_checker *checker);
/* Fills `needs`. */
void orw_gather_needs(orw_checker *checker);
const orw_need *orw_need_of(const orw_checker *checker, const void *formal);

/* Checks of one graph. */
void orw_check_graph_names(orw_checker *checker, const orw_graph *graph);
void orw_check_declarations(orw_checker *checker, const orw_graph *graph);
void orw_check_stored_tensors(orw_checker *checker, const orw_graph *graph);

/* Checks of one node. */
void orw_check_node_names(orw_checker *checker, const orw_node *node);
void orw_check_attribute_forms(orw_checker *checker, const orw_node *node);
void orw_check_attribute_tensors(orw_checker *checker, const orw_node *node);
void orw_check_shapes(orw_checker *checker, const orw_node *node);
void orw_check_not_empty(orw_checker *checker, const orw_node *node);
void orw_check_reference_type(orw_checker *checker, const orw_node *node, const orw_attribute *attribute,
                              const orw_attribute *formal);
void orw_check_call_arity(orw_checker *checker, const orw_node *node, const orw_function *callee);
void orw_check_call(orw_checker *checker, const orw_node *node, const orw_function *callee);
/* Returns the schema that the node is held to, if any. */
const orw_schema *orw_check_operator(orw_checker *checker, const orw_node *node, const orw_function *callee);
/* Each returns whether it found nothing, and so whether the next one has anything to add. */
bool orw_check_signature(orw_checker *checker, const orw_node *node, const orw_schema *schema);
bool orw_check_attribute_values(orw_checker *checker, const orw_node *node, const orw_schema *schema);
bool orw_check_subgraphs(orw_checker *checker, const orw_node *node, const orw_schema *schema);
bool orw_check_ranks(orw_checker *checker, const orw_node *node, const orw_schema *schema);
bool orw_check_sizes(orw_checker *checker, const orw_node *node, const orw_schema *schema);
bool orw_check_types(orw_checker *checker, const orw_node *node, const orw_schema *schema);

/* Accepts NULL for the graph and for the text. */
void orw_check_text(orw_checker *checker, const orw_graph *graph, const char *what, const char *text);
/* Whether the main graph is as empty as one that the file lacks. */
bool orw_graph_is_missing(const orw_graph *graph);
/* Why an attribute is malformed, or NULL. */
const char *orw_attribute_flaw(const orw_attribute *attribute);
/* Whether `holder` was the last to have an attribute of this name. It is from now on. */
bool orw_attribute_repeats(orw_checker *checker, const void *holder, const char *name);
const char *orw_describe_range(orw_arena *arena, uint32_t least, uint32_t most);
/* What it is for this node to be given shapes that it cannot take. */
const orw_problem *orw_shape_problem(const orw_node *node);
/* Names a type without its shape. */
const char *orw_describe_elements(orw_arena *arena, const orw_type *type);
/* Whether the two have one element type, as far as is known. Accepts NULL for either. */
bool orw_check_same_type(orw_checker *checker, const orw_node *node, const orw_value *a, const orw_value *b);
/* Accepts NULL for the set. */
bool orw_check_type_allowed(orw_checker *checker, const orw_node *node, const orw_value *value, const char *side,
                            const char *formal, const orw_type_set *set);

#endif
