/* What the specification demands of a node only in prose, in the forms that a row can hold. check/ enforces them. */
#ifndef ORW_OP_CONSTRAINT_H
#define ORW_OP_CONSTRAINT_H

#include "schema/schema.h"

/* The lists in a row. Each ends with a zeroed entry. */
#define ORW_RANKS(...) ((const orw_rank_demand[]){__VA_ARGS__, {0}})
#define ORW_DEMANDS(...) ((const orw_demand[]){__VA_ARGS__, {0}})
#define ORW_LIMITS(...) ((const orw_limit[]){__VA_ARGS__, {0}})
#define ORW_BODIES(...) ((const orw_body[]){__VA_ARGS__, {0}})

enum {
    ORW_ANY_RANK = INT32_MAX
};

/* The rank and layout of an input. One that the operator lacks at some opset is skipped there. */
typedef struct orw_rank_demand {
    const char *input;
    int least, most;
    /* NULL, or a mark for each of the first axes: a digit is that size, a letter is one size in all the operator's
     * inputs, and a dot is any. */
    const char *axes;
} orw_rank_demand;

/* The values that an attribute may have. */
typedef struct orw_limit {
    const char *attribute;
    const char *words;   /* that a string may be */
    int64_t least, most; /* that an integer may be */
} orw_limit;

/* Those that hold in every operator with such an attribute. */
extern const orw_limit orw_common_limits[];

/* How a subgraph must fit its node. Of several for one attribute, the newest comes first. */
typedef struct orw_body {
    const char *attribute;
    enum {
        ORW_BODY_BRANCH,
        ORW_BODY_LOOP,
        ORW_BODY_SCAN,
        ORW_BODY_MAP
    } kind;
    int since;          /* the version of the operator */
    int skipped_inputs; /* of the node, which the subgraph does not get */
    int extra_outputs;  /* of the subgraph, before those that the node gives */
    const char *help;
} orw_body;

/* An input or attribute that is being judged. */
typedef struct orw_subject {
    orw_arena *arena;
    const orw_node *node;
    const orw_schema *schema;
    const char *formal;
    orw_value *value; /* NULL for an attribute */
} orw_subject;

/* A demand on sizes or values that inference does not need for its result. */
typedef struct orw_demand {
    const char *formal;
    const char *(*unmet)(const orw_subject *subject); /* returns what the operator needs and does not get, or NULL */
    int since;                                        /* the version of the operator */
} orw_demand;

/* The same for a node as a whole. */
typedef const char *orw_node_demand(const orw_node *node, const orw_schema *schema);

/* Demands that several families make. "Same" means the same as the first input. */
const char *orw_demand_single(const orw_subject *subject);
const char *orw_demand_per_channel(const orw_subject *subject);
const char *orw_demand_broadcastable(const orw_subject *subject);
const char *orw_demand_same_rank(const orw_subject *subject);
const char *orw_demand_same_shape(const orw_subject *subject);

/* Parts of demands. What is unknown meets them. */
const char *orw_demand_one_for_each(const orw_subject *subject, int64_t channels);
const char *orw_demand_within(const orw_subject *subject, int64_t least, int64_t most);
const char *orw_demand_size(const orw_subject *subject, int axis, int64_t wanted);
/* The rank of the first input, less `fewer`. */
const char *orw_demand_rank_less(const orw_subject *subject, int fewer);

/* Each gives the unknown answer for an omitted value. A negative axis counts from the end. */
int orw_known_rank(const orw_value *value);
int64_t orw_known_size(const orw_value *value, int64_t axis);
int64_t orw_subject_input_size(const orw_subject *subject, size_t index, int64_t axis);
/* The size of the first input along the attribute `axis`. */
int64_t orw_subject_axis_size(const orw_subject *subject);
orw_dtype orw_first_dtype(const orw_node *node);
/* Reads an attribute or its default. False if there is neither, or if it is a reference. */
bool orw_subject_int(int64_t *out, const orw_subject *subject, const char *name);
/* Whether the text is one of the words in "a, b, c". */
bool orw_is_among(orw_bytes text, const char *words);

#endif
