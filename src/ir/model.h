/* Models, their local functions and their imports. */
#ifndef ORW_IR_MODEL_H
#define ORW_IR_MODEL_H

#include "base/map.h"
#include "ir/graph.h"

typedef struct orw_import {
    const char *domain; /* "" for ai.onnx, however the file spells it */
    int64_t version;
    orw_origin origin;
} orw_import;

/* In the file's order. In a sloppy model a domain repeats. */
typedef ORW_VEC(orw_import) orw_imports;

typedef struct orw_property {
    const char *key, *value;
    orw_origin origin;
} orw_property;

typedef enum orw_mark_kind {
    ORW_NODE_MARKS,
    ORW_VALUE_MARKS,
    ORW_FUNCTION_MARKS,
    ORW_MARK_KINDS
} orw_mark_kind;

struct orw_function {
    const char *domain, *name, *overload; /* "" if absent */
    const char *doc_string;               /* or NULL */
    orw_graph *body;                      /* types, where it has any, are in its value_info */
    ORW_VEC(orw_attribute) attributes;    /* one without a default has ORW_ATTRIBUTE_UNDEFINED as its type */
    orw_imports imports;
    orw_function *prev, *next;
    orw_function *namesake; /* the next with the same `key` */
    uint64_t key;           /* a hash of its domain, name and overload */
    uint32_t mark;          /* see marks.h */
    orw_origin origin;
};

/* After setting a field directly, call orw_model_touch(). */
struct orw_model {
    orw_arena *arena;
    const char *path; /* for diagnostics */
    int64_t ir_version;
    int64_t model_version;
    const char *producer_name, *producer_version, *domain, *doc_string; /* NULL if absent */
    ORW_VEC(orw_property) metadata;
    orw_imports imports;
    orw_graph *graph;
    orw_function *first_function, *last_function;
    size_t function_count;
    orw_origin origin;

    /* The latest IR version needed by the fields that only the file holds, and the name of that field. */
    int64_t unmodelled_ir_version;
    const char *unmodelled_feature;
    bool has_training_info;
    ORW_VEC(orw_origin) adopted_configurations; /* of devices, from the models that were joined to this one */
    bool strip_docs; /* the writer drops every doc string, and the metadata of everything but the model */

    uint64_t edits;            /* grows with every change */
    uint64_t inferred_at;      /* `edits` when infer/ last ran; 0 if it has not */
    uint64_t internal_symbols; /* how many infer/ has made up */
    uint64_t ordered_at;       /* `edits` when every node was last known to follow its producers; or 0 */
    size_t shared_node_names;  /* names that several nodes have, perhaps in different or removed graphs */
    /* Each stays true once some node had such a thing. While it is false, a walk over the nodes is saved. */
    bool may_have_subgraphs, may_have_attribute_tensors, may_have_overloads, may_have_domains;
    struct orw_source *source; /* private to io/ */
    struct orw_owner *owner;   /* private to the public API */

    /* Private to ir/. */
    orw_arena *nodes; /* packed apart from all else, so that a walk over them stays in the cache */
    struct orw_name_table *names;
    orw_map functions, constants;
    bool has_standard_functions; /* some function is, or was, in ai.onnx */
    orw_file *spill;
    size_t unspilled; /* bytes of new tensors over 1 KiB that stayed in memory */
    const char *mark_holders[ORW_MARK_KINDS];
};

/* A model with an empty graph, in a new child of `parent`. Free it by freeing `model->arena`. */
orw_model *orw_model_new(orw_arena *parent, const char *path);

static inline void orw_model_touch(orw_model *model)
{
    model->origin.edited = true;
    model->edits++;
}

/* A function with an empty body, added last. */
orw_function *orw_model_add_function(orw_model *model, const char *domain, const char *name, const char *overload);
void orw_model_remove_function(orw_model *model, orw_function *function);
/* The first such function, or NULL. */
orw_function *orw_model_function(const orw_model *model, const char *domain, const char *name, const char *overload);
/* The local function that the node calls, or NULL. */
orw_function *orw_node_callee(const orw_node *node);
const orw_attribute *orw_function_attribute(const orw_function *function, const char *name);

const char *orw_canonical_domain(const char *domain);
/* "ai.onnx" for the empty domain. */
const char *orw_domain_label(const char *domain);

/* Before IR version 3 there were no imports, and every model had opset 1. */
bool orw_model_predates_imports(const orw_model *model);
/* The imports that govern the graph: its function's, or else the model's. */
orw_imports *orw_graph_imports(const orw_graph *graph);
/* The imported version of `domain`, or 0. Of repeated imports the last counts. */
int64_t orw_graph_opset(const orw_graph *graph, const char *domain);
/* Tells a missing import from one at version 0, which a custom domain may have. */
bool orw_graph_has_import(const orw_graph *graph, const char *domain);
/* Adds the import, or changes its version. */
void orw_graph_set_opset(orw_graph *graph, const char *domain, int64_t version);
void orw_graph_remove_import(orw_graph *graph, size_t index);
/* The opset by which the node is read, or 0 if its domain is not imported. */
int64_t orw_node_opset(const orw_node *node);

#endif
