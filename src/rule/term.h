/* Terms: what names and expressions stand for while a rule is tried. A term never changes once it is made. */
#ifndef ORW_RULE_TERM_H
#define ORW_RULE_TERM_H

#include "schema/schema.h"

typedef struct orw_term orw_term;
typedef ORW_VEC(const orw_term *) orw_terms;

typedef enum orw_term_kind {
    ORW_TERM_ABSENT,
    ORW_TERM_UNKNOWN,  /* could not be computed or built; it spreads to whatever needs it */
    ORW_TERM_CONSTANT, /* known while rewriting, and not yet in any graph */
    ORW_TERM_VALUE,    /* of the model or of the draft; it may be a constant too */
    ORW_TERM_LIST,
    ORW_TERM_ATTRIBUTE, /* a reference, a graph or a type */
    ORW_TERM_REST       /* the attributes that `...rest` captured */
} orw_term_kind;

typedef struct orw_argument {
    const char *name;
    const orw_term *term;
    orw_attribute_type type; /* if stated; otherwise the schema or the term decides */
} orw_argument;

typedef ORW_VEC(orw_argument) orw_arguments;

struct orw_term {
    orw_term_kind kind;
    bool is_untyped; /* a number that takes the type of the tensor that it meets; held as int64, double or float */
    const orw_tensor *tensor;
    orw_value *value;   /* for the unknown result of dtype(X), X */
    const char *reason; /* why it is unknown */
    orw_terms items;
    const orw_attribute *attribute; /* also for a constant that came from one */
    orw_arguments rest;
    const orw_schema *rest_of;
    const struct orw_expr *rest_pattern;

    /* For a folded constant, the model's constant of as many elements that it was computed from; or NULL. */
    orw_value *source;
    bool has_several_sources; /* then `source` is the first */

    /* For an element of an integer vector that is only known at run time. */
    const char *symbol;
    const orw_term *vector;
    int64_t position;
};

typedef enum orw_folding {
    ORW_FOLD_IF_SMALL, /* unless the result is much larger than any constant that was matched */
    ORW_FOLD_ALWAYS,
    ORW_FOLD_ONLY_NUMBERS
} orw_folding;

/* A node, in terms. */
typedef struct orw_call {
    const char *domain, *op_type;
    const orw_schema *schema; /* the version that it is written for; NULL for an operator outside the table */
    orw_terms inputs;
    orw_arguments attributes;
    size_t output_count;
    const orw_function *callee; /* or NULL */
    orw_folding folding;
} orw_call;

/* The attribute by which Split repeats its number of outputs. */
#define ORW_OUTPUT_COUNT "num_outputs"

extern const orw_term orw_absent;

const orw_term *orw_term_unknown(orw_arena *arena, const char *pattern, ...) ORW_PRINTF(2, 3);
const orw_term *orw_term_constant(orw_arena *arena, const orw_tensor *tensor, bool is_untyped);
/* Absent for NULL. */
const orw_term *orw_term_value(orw_arena *arena, orw_value *value);
const orw_term *orw_term_attribute(orw_arena *arena, const orw_attribute *attribute);
const orw_term *orw_term_list(orw_arena *arena, orw_terms items);
const orw_term *orw_term_int(orw_arena *arena, int64_t number, bool is_untyped);
const orw_term *orw_term_bool(orw_arena *arena, bool truth);

/* The tensor, perhaps not loaded, of a constant or of a value that is one. Otherwise NULL. */
const orw_tensor *orw_term_tensor(const orw_term *term);
/* The same with its values, or NULL if they cannot be read. */
const orw_tensor *orw_term_load(orw_arena *arena, const orw_term *term);
/* The name of the function's attribute that it refers to, or NULL. */
const char *orw_term_reference(const orw_term *term);
/* The first of a node's list of outputs. An unknown term stays. */
const orw_term *orw_first_output(const orw_term *outputs);
/* The items from `start` on, which share the list's memory. */
orw_terms orw_terms_from(orw_terms terms, size_t start);
/* Whether it is a constant with one element, an integer or a whole number. */
bool orw_term_as_int(orw_arena *arena, const orw_term *term, int64_t *out);
orw_dtype orw_term_dtype(const orw_term *term);
int orw_term_rank(const orw_term *term);
/* For messages. */
const char *orw_term_describe(orw_arena *arena, const orw_term *term);

orw_call orw_call_of_node(orw_arena *arena, const orw_node *node);
/* Absent past the end, or if there is none. */
const orw_term *orw_call_input(const orw_call *call, size_t index);
const orw_term *orw_call_attribute(const orw_call *call, const char *name);
/* What the call's schema declares. Each is NULL if it has no schema, or no such input or attribute. */
const orw_formal *orw_call_formal(const orw_call *call, size_t input);
const orw_attribute_spec *orw_call_attribute_spec(const orw_call *call, const char *name);
/* The default that a local function gives its attribute, or NULL. */
const orw_attribute *orw_callee_default(const orw_call *call, const char *name);
void orw_call_set_input(orw_arena *arena, orw_call *call, size_t index, const orw_term *term);

#endif
