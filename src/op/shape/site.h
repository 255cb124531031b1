/* A node that is being inferred, as a shape function sees it: what it may ask, and how it answers.
 *
 * A shape function may assume nothing about arity. Reading an attribute that is an unresolved reference, or malformed,
 * gives the fallback and withdraws whatever shapes the shape function goes on to give. */
#ifndef ORW_OP_SHAPE_SITE_H
#define ORW_OP_SHAPE_SITE_H

#include "op/shape/types.h"

typedef struct orw_facts {
    orw_list elements;
    const orw_tensor *constant; /* a small one that was handed on, as to a function */
    const char *fault;          /* of its producer */
    bool is_omitted;            /* a function's input that the call leaves out */
    bool rank_varies;           /* with the sizes or the data, so that a declared one is only that of some run */
} orw_facts;

/* All that is known of a value. */
typedef struct orw_knowledge {
    const orw_type *type;
    orw_facts facts;
} orw_knowledge;

typedef struct orw_site {
    struct orw_engine *engine;
    orw_node *node;
    const orw_schema *schema; /* NULL for a call, and for an operator that is not standard */
    const struct orw_op_row *row;
    orw_arena *arena;       /* lasts for this node */
    orw_knowledge *results; /* one for each output. Element types are there before the shape function runs */
    const char *fault;
    bool is_uncertain;
} orw_site;

/* Inputs. Each accepts an index past the end. */
orw_value *orw_site_input(const orw_site *site, size_t index);
const orw_type *orw_site_type(const orw_site *site, size_t index);
/* A negative axis counts from the end. */
orw_element orw_site_size(const orw_site *site, size_t index, int axis);
/* Each gives a copy that the shape function may change. */
orw_list orw_site_shape(const orw_site *site, size_t index);
orw_list orw_site_elements(const orw_site *site, size_t index);
/* The elements of a small matrix too, row by row. Exporters arrange the amounts for Pad in one. */
orw_list orw_site_cells(const orw_site *site, size_t index);
/* A small constant of an ordinary type, loaded, or NULL. */
const orw_tensor *orw_site_constant(const orw_site *site, size_t index);
/* Everything, to pass on. */
orw_knowledge orw_site_forward(const orw_site *site, size_t index);

/* Attributes, with references resolved and defaults applied. */
const orw_attribute *orw_site_attribute(orw_site *site, const char *name, orw_attribute_type type);
int64_t orw_site_int(orw_site *site, const char *name, int64_t fallback);
bool orw_site_string_is(orw_site *site, const char *name, const char *text);

/* Parameters: integers that are an input in some versions of an operator and an attribute in others. Without a schema
 * they are attributes, and have no defaults. */
bool orw_site_has(orw_site *site, const char *name);
orw_list orw_site_list(orw_site *site, const char *name);
/* Its first number. */
orw_element orw_site_number(orw_site *site, const char *name);
/* The list, or if it is absent `count` times `each`. */
orw_list orw_site_list_or(orw_site *site, const char *name, int count, int64_t each);
/* The axis counted from 0. ORW_UNKNOWN if it or the rank is unknown, or if it is out of range, which is a fault. */
int orw_site_axis(orw_site *site, orw_element axis, int rank);
/* The same for the parameter `axis`. */
int orw_site_main_axis(orw_site *site, int rank);
/* The parameter `axes`, each counted from 0, or all `rank` axes if it is absent. Unknown unless every one is known. */
orw_list orw_site_axes(orw_site *site, int rank);
/* The first input's shape with another size along the parameter `axis`. */
orw_list orw_site_resized(orw_site *site, orw_element size);
/* The shape that two shapes broadcast to. It is a fault if they do not. */
orw_list orw_site_broadcast(orw_site *site, orw_list a, orw_list b);

/* Answers. Each accepts an index past the end. */
void orw_give_type(orw_site *site, size_t index, const orw_type *type);
void orw_give_dtype(orw_site *site, size_t index, orw_dtype dtype);
void orw_give_shape(orw_site *site, size_t index, orw_list shape);
/* Of the first output, after its shape. They are dropped unless they fit its type. */
void orw_give_elements(orw_site *site, orw_list elements);
/* Says why the node cannot run, which withdraws its shapes. */
void orw_give_fault(orw_site *site, const char *pattern, ...) ORW_PRINTF(2, 3);

#endif
