/* The state of inference under way, for the operators that walk into subgraphs. */
#ifndef ORW_OP_SHAPE_ENGINE_H
#define ORW_OP_SHAPE_ENGINE_H

#include "op/shape/site.h"

/* What a value held before a call borrowed it. */
typedef struct orw_saved_value {
    orw_value *value;
    const orw_type *type;
    const orw_facts *facts;
} orw_saved_value;

/* A call that is being followed. The body's values hold this call's results until it ends. */
typedef struct orw_frame {
    const orw_node *call;
    const orw_function *function;
    struct orw_frame *outer;
    orw_arena *arena;
    ORW_VEC(orw_saved_value) saved;
    const char *fault; /* the first that this call causes in the body */
} orw_frame;

typedef struct orw_engine {
    /* Infers a graph whose first inputs have the given types. infer/ supplies it. */
    void (*infer_graph)(struct orw_engine *engine, orw_arena *scratch, orw_graph *graph, const orw_knowledge *inputs,
                        size_t count);
    struct orw_situations *situations; /* private to infer/ */
    orw_frame *frame;                  /* NULL outside calls */
    int64_t budget;                    /* once it is spent, no call is followed and no loop is tried twice */
    int depth;                         /* of graphs and calls */
    bool is_unreachable;               /* in a branch that is never taken, where nothing is a fault */
} orw_engine;

orw_knowledge orw_result_of(orw_arena *arena, orw_value *value);
/* Whether it is a constant whose elements a shape function may want. Accepts NULL. */
bool orw_tensor_is_small(const orw_tensor *tensor);

/* Infers a subgraph of the node, whose first inputs have the given types. */
void orw_infer_subgraph(orw_site *site, orw_graph *graph, const orw_knowledge *inputs, size_t count);
/* Infers the node's subgraphs from their declarations alone. */
void orw_infer_subgraphs(orw_site *site);

#endif
