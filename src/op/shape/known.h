/* Reading what inference knows of types and of the elements of small tensors. */
#ifndef ORW_OP_SHAPE_KNOWN_H
#define ORW_OP_SHAPE_KNOWN_H

#include "schema/schema.h"

/* The type without internal symbols, which is how an inferred type must be written or shown. Accepts NULL. */
const orw_type *orw_type_public(orw_arena *arena, const orw_type *type);
/* Whether no value can have both types: they differ in kind, element type, rank or a known size. */
bool orw_types_conflict(const orw_type *a, const orw_type *b);

/* How much of a type to believe. Each level includes those before it. */
typedef enum orw_trust {
    ORW_TRUST_ELEMENT_TYPE,
    ORW_TRUST_RANK,
    ORW_TRUST_POSITIVE_SIZES, /* some exporters write 0 for a size that they do not know */
    ORW_TRUST_GIVEN_NAMES,    /* symbols that a person chose, unlike "unk__12" */
    ORW_TRUST_INTERFACE       /* every size, and every symbol but placeholders such as "?" */
} orw_trust;

/* A copy of the type with only what that trust covers. Accepts NULL. */
const orw_type *orw_type_believed(orw_arena *arena, const orw_type *type, orw_trust trust);

/* What is known of each element of an integer tensor of rank 0 or 1, such as a constant or a result of Shape, Gather
 * and Concat. An element is a number (which may be negative), a symbol (which never is), or unknown. */
typedef struct orw_element {
    enum {
        ORW_ELEMENT_UNKNOWN,
        ORW_ELEMENT_NUMBER,
        ORW_ELEMENT_SYMBOL
    } kind;
    int64_t number;
    const char *symbol;
} orw_element;

/* NULL if not even their count is known, or if there are over 128. Booleans count as 0 and 1. */
const orw_element *orw_value_elements(orw_arena *arena, orw_value *value, size_t *count);

#endif
