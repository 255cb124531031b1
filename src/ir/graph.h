/* Graphs, nodes and values, linked by use and definition through every level of nesting.
 *
 * Read the fields freely. Change them only through these functions, which keep the use lists right and tell the
 * writer what was edited. Each takes constant time, apart from the uses that it must visit. */
#ifndef ORW_IR_GRAPH_H
#define ORW_IR_GRAPH_H

#include "base/vec.h"
#include "ir/attribute.h"

typedef struct orw_model orw_model;
typedef struct orw_function orw_function;
typedef struct orw_graph orw_graph;
typedef struct orw_node orw_node;
typedef struct orw_value orw_value;

/* One reading of a value: a node's input, or a graph's output. */
typedef struct orw_use {
    union {
        orw_value *value;     /* NULL: an omitted optional input */
        const char *unlinked; /* its name, while a reader builds the model (see link.h) */
    };
    orw_node *node; /* NULL for a graph's output, where the use is the start of an orw_declaration */
    struct orw_use *next, **link;
} orw_use;

/* A graph's input, output or value_info entry. */
typedef struct orw_declaration {
    orw_use use; /* `use.value` is the value. Only an output counts as a use of it */
    const orw_type *type;
    orw_graph *graph;
    enum {
        ORW_DECLARES_INPUT,
        ORW_DECLARES_OUTPUT,
        ORW_DECLARES_INFO
    } role;
    struct orw_declaration *prev, *next; /* among the graph's value_info */
    struct orw_declaration *sibling;     /* the next one of the same value */
    orw_origin origin;
} orw_declaration;

struct orw_value {
    const char *name; /* interned (see names.h). NULL only in a draft */
    orw_graph *graph; /* its scope */
    /* It is defined by `producer`, by `is_input` or by `is_initializer`; the last two may come together.
     * In an invalid model it may have none of them. */
    orw_node *producer;
    const orw_tensor *tensor; /* an initializer's. For a constant of any kind, ask orw_value_constant() */
    orw_value *prev_initializer, *next_initializer;
    orw_use *uses; /* captures by subgraphs included */
    orw_declaration *declarations;
    const orw_type *type;          /* all that is known; set by infer/ */
    const struct orw_facts *facts; /* private to infer/ */
    uint32_t use_count;
    uint32_t mark; /* see marks.h */
    bool is_input, is_initializer;
    bool is_pinned;    /* named by training_info, an annotation or a sharding spec; rewrites keep it, under its name */
    bool is_droppable; /* in a draft: an optional output that its node leaves out if nothing reads it */
    bool is_renamed, is_removed;
};

/* The rewrite that made a node. */
typedef struct orw_firing {
    const char *rule;
    uint32_t depth;                   /* how many rewrites of rewrites led here */
    uint32_t root_inputs;             /* of that root */
    const struct orw_firing *earlier; /* the one that made the root that it replaced, or NULL */
    orw_node **kept;                  /* the matched nodes that stayed, then NULL; or NULL for none */
} orw_firing;

struct orw_node {
    const char *name;   /* "" if it has none */
    const char *domain; /* "" for ai.onnx, however the file spells it */
    const char *op_type;
    const char *overload; /* or "" */
    orw_use *inputs;
    orw_value **outputs; /* NULL: an omitted optional output */
    orw_attribute *attributes;
    uint32_t input_count, output_count, attribute_count;
    uint32_t index; /* its position when the model was read, which stands in for a missing name */
    uint32_t mark;  /* see marks.h */
    int32_t opset;  /* the opset by which to read it while it is being converted; 0 means the import's */
    orw_graph *graph;
    orw_node *prev, *next; /* kept when it is removed */
    const orw_firing *firing;
    orw_origin origin;
    uint16_t known_operator; /* for schema/; 0 until it is looked up */
    bool is_removed;
};

typedef ORW_VEC(orw_declaration *) orw_declarations;
typedef ORW_VEC(orw_node *) orw_nodes;
typedef ORW_VEC(orw_value *) orw_values;
typedef ORW_VEC(orw_graph *) orw_graphs;

struct orw_graph {
    const char *name;
    orw_model *model;
    orw_function *function; /* the one that it is in, at any depth, or NULL */
    orw_node *parent;       /* the node that holds it, or NULL */
    orw_arena *arena;       /* the model's, unless this is a draft or lies in one */
    orw_node *first, *last;
    size_t node_count;
    orw_declarations inputs, outputs;
    orw_declaration *first_info, *last_info;
    orw_value *first_initializer, *last_initializer;
    struct orw_annotation *first_annotation, *last_annotation; /* see annotation.h */
    orw_origin origin;
    bool is_draft; /* or lies in one */
};

/* Graphs */

/* An empty graph for an attribute of a node in `outer`. */
orw_graph *orw_graph_new(orw_graph *outer, const char *name);
/* A scratch graph in `arena` whose nodes may read the values that `host` sees, without counting as their uses.
 * Editing it changes nothing in the model; clone.h brings its nodes in. Its strings are not copied. */
orw_graph *orw_graph_draft(orw_arena *arena, const orw_graph *host);

static inline bool orw_graph_is_draft(const orw_graph *graph)
{
    return graph->is_draft;
}

/* A guess at how many values it defines, for sizing a list of them. */
static inline size_t orw_graph_usual_value_count(const orw_graph *graph)
{
    return graph->inputs.count + graph->node_count + graph->node_count / 8;
}

/* Marks the graph, and everything around it, as edited. */
void orw_graph_touch(orw_graph *graph);

/* Each adds at the end. */
orw_declaration *orw_graph_add_input(orw_graph *graph, orw_value *value, const orw_type *type);
orw_declaration *orw_graph_add_output(orw_graph *graph, orw_value *value, const orw_type *type);
orw_declaration *orw_graph_add_info(orw_graph *graph, orw_value *value, const orw_type *type);
/* Makes `value` an initializer, or gives one a new tensor. The tensor must live as long as the graph. */
void orw_graph_set_initializer(orw_graph *graph, orw_value *value, const orw_tensor *tensor);
/* Unless it is also an input, the value goes with its value_info, and must be unused. */
void orw_graph_remove_initializer(orw_value *value);

void orw_declaration_set_type(orw_declaration *declaration, const orw_type *type);
/* Removing an input or output is linear in their number. */
void orw_declaration_remove(orw_declaration *declaration);

/* Nodes */

/* A node without a name, with every input and output omitted, before `before` or else last. */
orw_node *orw_graph_add_node(orw_graph *graph, orw_node *before, const char *domain, const char *op_type,
                             size_t input_count, size_t output_count);
/* Takes its subgraphs and the outputs that it still has with it, so remove or redirect their readers too. */
void orw_node_remove(orw_node *node);
/* Moves it within its graph, before `before` or else last. */
void orw_node_move(orw_node *node, orw_node *before);
void orw_node_touch(orw_node *node);
void orw_node_set_name(orw_node *node, const char *name);
void orw_node_set_operator(orw_node *node, const char *domain, const char *op_type, const char *overload);
void orw_node_set_input(orw_node *node, size_t index, orw_value *value);
/* Takes `value` (or NULL) from its former producer. The former output is left without a definition. */
void orw_node_set_output(orw_node *node, size_t index, orw_value *value);
/* Added inputs and outputs are omitted ones. */
void orw_node_resize(orw_node *node, size_t input_count, size_t output_count);

/* Each gives NULL for one that is omitted or past the end. */
static inline orw_value *orw_node_input(const orw_node *node, size_t index)
{
    return index < node->input_count ? node->inputs[index].value : NULL;
}

static inline orw_value *orw_node_output(const orw_node *node, size_t index)
{
    return index < node->output_count ? node->outputs[index] : NULL;
}

/* Steps to the next node, in a walk over a graph that may outgrow the cache. Nodes lie in memory much as they were
 * made, and so do their values and names, so what lies a little further is fetched ahead. */
static inline orw_node *orw_node_step(const orw_node *node)
{
    enum {
        AHEAD = 2048,
        LINE = 64
    };
    for (uintptr_t offset = AHEAD; offset < AHEAD + sizeof *node; offset += LINE) {
        __builtin_prefetch((const void *)((uintptr_t)node + offset));
        __builtin_prefetch((const void *)((uintptr_t)node->outputs + offset));
    }
    return node->next;
}

const orw_attribute *orw_node_attribute(const orw_node *node, const char *name);
/* Whether it is this operator of ai.onnx. */
bool orw_node_is(const orw_node *node, const char *op_type);

/* Each copies only the struct: what it points to must live as long as the graph. The node adopts its graphs. */
void orw_node_set_attribute(orw_node *node, const orw_attribute *attribute);
void orw_node_set_attributes(orw_node *node, const orw_attribute *attributes, size_t count);
void orw_node_remove_attribute(orw_node *node, const char *name);
/* Its subgraphs in order, then NULL. */
orw_graph *orw_node_subgraph(const orw_node *node, size_t index);

/* Values */

/* A value that nothing defines yet. Get a name that is free from orw_fresh_name(). */
orw_value *orw_value_new(orw_graph *graph, const char *name);
void orw_value_rename(orw_value *value, const char *name);
/* Makes the use read another value. For a graph's output, that changes the output's name. */
void orw_use_set(orw_use *use, orw_value *value);
/* Redirects every node that reads `old`. Graph outputs stay. */
void orw_value_redirect(orw_value *old, orw_value *replacement);
/* Drops the value_info of a value that is no longer defined or used. */
void orw_value_retire(orw_value *value);

bool orw_value_is_defined(const orw_value *value);
bool orw_value_is_output(const orw_value *value);
/* Whether it is a graph's output or pinned, so that it must keep its name. */
bool orw_value_is_public(const orw_value *value);
/* Whether it is non-NULL, and read or pinned. */
bool orw_value_is_used(const orw_value *value);

#endif
