/* Types of values. A type never changes once it is shared, and NULL means that nothing is known. */
#ifndef ORW_IR_TYPE_H
#define ORW_IR_TYPE_H

#include "base/buffer.h"
#include "ir/dtype.h"

enum {
    ORW_UNKNOWN = -1
};

/* Starts a symbol that inference made up, which is never shown or written. No UTF-8 text has this byte. */
#define ORW_INTERNAL_SYMBOL '\xff'

typedef struct orw_dim {
    int64_t size;       /* negative if not a known number */
    const char *symbol; /* or NULL. Equal symbols are equal sizes */
} orw_dim;

typedef enum orw_type_kind {
    ORW_TYPE_TENSOR,
    ORW_TYPE_SPARSE,
    ORW_TYPE_SEQUENCE,
    ORW_TYPE_OPTIONAL,
    ORW_TYPE_MAP,
    ORW_TYPE_OPAQUE
} orw_type_kind;

typedef struct orw_type {
    orw_type_kind kind;
    orw_dtype dtype; /* of a tensor's elements or a map's keys; ORW_UNDEFINED if unknown */
    int rank;        /* or ORW_UNKNOWN */
    orw_dim *dims;
    const struct orw_type *element; /* of a sequence, an optional or a map */
    const char *domain, *name;      /* of an opaque type */
} orw_type;

/* A tensor type whose dimensions are unknown, for the caller to fill in. */
orw_type *orw_type_tensor(orw_arena *arena, orw_dtype dtype, int rank);
/* A sequence, optional or map of `element`. */
orw_type *orw_type_wrap(orw_arena *arena, orw_type_kind kind, const orw_type *element);
/* A deep copy. */
orw_type *orw_type_copy(orw_arena *arena, const orw_type *type);

/* Each accepts NULL, and gives the unknown answer for anything but a dense tensor. */
static inline orw_dtype orw_type_dtype(const orw_type *type)
{
    return type && type->kind == ORW_TYPE_TENSOR ? type->dtype : ORW_UNDEFINED;
}

static inline int orw_type_rank(const orw_type *type)
{
    return type && type->kind == ORW_TYPE_TENSOR ? type->rank : ORW_UNKNOWN;
}

/* Whether it is a dense tensor whose sizes are all known numbers. Accepts NULL. */
bool orw_type_is_static(const orw_type *type);
/* Whether the two are certainly the same size. */
bool orw_dim_same(orw_dim a, orw_dim b);
/* Whether they are dense tensors of one rank, with two known sizes that differ. Accepts NULL. */
bool orw_type_sizes_differ(const orw_type *a, const orw_type *b);
/* Whether the two say the same, unknowns included. */
bool orw_type_equal(const orw_type *a, const orw_type *b);

/* Writes a type for a message, such as "float[batch,?,3]". Symbols are not quoted or escaped. */
const char *orw_type_describe(orw_arena *arena, const orw_type *type);

#endif
