/* Joining types, and merging declared ones into inferred ones. */
#include "op/shape/types.h"

#include "os/words.h"

#include <string.h>

enum {
    MAX_SYMBOL = 1024 /* bytes, as types copy their symbols */
};

/* What exporters write for a size that they do not know. Two of these need not be equal. */
static const char *const placeholders[] = {"none",     "null", "unk",     "unknown", "unspecified", "undefined", "any",
                                           "variable", "dyn",  "dynamic", "_"};
static const char generated_prefix[] = "unk__";

static bool is_believable(const char *symbol, orw_trust trust)
{
    if (!symbol || trust < ORW_TRUST_GIVEN_NAMES || *symbol == ORW_INTERNAL_SYMBOL ||
        strnlen(symbol, MAX_SYMBOL) == MAX_SYMBOL || symbol[strspn(symbol, "?*-1 ")] == '\0') {
        return false;
    }
    for (size_t i = 0; i < ORW_COUNT(placeholders); i++) {
        if (orw_same_letters(symbol, placeholders[i], SIZE_MAX)) {
            return false;
        }
    }
    return trust == ORW_TRUST_INTERFACE || strncmp(symbol, generated_prefix, strlen(generated_prefix)) != 0;
}

/* A copy of the outermost level, with unknown sizes. */
static orw_type *outline(orw_arena *arena, const orw_type *type, int rank)
{
    orw_type *copy = orw_type_tensor(arena, type->dtype, rank);
    copy->kind = type->kind;
    copy->domain = type->domain;
    copy->name = type->name;
    return copy;
}

/* The tensors in a sequence differ in size, even where a declaration gives that size one name. */
static const orw_type *believe(orw_arena *arena, const orw_type *type, orw_trust trust, bool is_shared)
{
    if (!type) {
        return NULL;
    }
    bool has_shape = trust > ORW_TRUST_ELEMENT_TYPE && type->rank <= ORW_MAX_RANK;
    orw_type *copy = outline(arena, type, has_shape ? type->rank : ORW_UNKNOWN);
    for (int i = 0; trust > ORW_TRUST_RANK && i < copy->rank; i++) {
        orw_dim dim = type->dims[i];
        if (dim.size > 0 || (dim.size == 0 && trust == ORW_TRUST_INTERFACE)) {
            copy->dims[i].size = dim.size;
        } else if (!is_shared && is_believable(dim.symbol, trust)) {
            copy->dims[i].symbol = dim.symbol;
        }
    }
    copy->element = believe(arena, type->element, trust, is_shared || type->kind != ORW_TYPE_OPTIONAL);
    return copy;
}

const orw_type *orw_type_believed(orw_arena *arena, const orw_type *type, orw_trust trust)
{
    return believe(arena, type, trust, false);
}

const orw_type *orw_type_public(orw_arena *arena, const orw_type *type)
{
    if (!type) {
        return NULL;
    }
    orw_type *copy = outline(arena, type, type->rank);
    for (int i = 0; i < type->rank; i++) {
        const char *symbol = type->dims[i].symbol;
        copy->dims[i].size = type->dims[i].size;
        if (symbol && *symbol != ORW_INTERNAL_SYMBOL) {
            copy->dims[i].symbol = orw_strdup(arena, symbol);
        } else {
            copy->dims[i].symbol = NULL;
        }
    }
    copy->element = orw_type_public(arena, type->element);
    return copy;
}

bool orw_types_conflict(const orw_type *a, const orw_type *b)
{
    if (!a || !b) {
        return false;
    }
    bool both_ranked = a->rank >= 0 && b->rank >= 0;
    if (a->kind != b->kind || (a->dtype && b->dtype && a->dtype != b->dtype) || (both_ranked && a->rank != b->rank)) {
        return true;
    }
    for (int i = 0; both_ranked && i < a->rank; i++) {
        if (a->dims[i].size >= 0 && b->dims[i].size >= 0 && a->dims[i].size != b->dims[i].size) {
            return true;
        }
    }
    return orw_types_conflict(a->element, b->element);
}

/* ONNX gives a value one element type on every path, so knowing it on one path is enough. */
const orw_type *orw_type_join(orw_arena *arena, const orw_type *a, const orw_type *b)
{
    if (!a || !b) {
        return orw_type_believed(arena, a ? a : b, ORW_TRUST_ELEMENT_TYPE);
    }
    if (a->kind != b->kind || (a->dtype && b->dtype && a->dtype != b->dtype)) {
        return NULL;
    }
    orw_type *joined = outline(arena, a->dtype ? a : b, a->rank == b->rank ? a->rank : ORW_UNKNOWN);
    for (int i = 0; i < joined->rank; i++) {
        if (orw_dim_same(a->dims[i], b->dims[i])) {
            joined->dims[i] = a->dims[i];
        }
    }
    joined->element = orw_type_join(arena, a->element, b->element);
    return joined;
}

/* A number where the inputs now give a name dates from before somebody made that size dynamic. */
static bool is_stale(const orw_type *found, const orw_type *declared)
{
    for (int i = 0; i < found->rank && i < declared->rank; i++) {
        const char *symbol = found->dims[i].symbol;
        if (symbol && *symbol != ORW_INTERNAL_SYMBOL && declared->dims[i].size >= 0) {
            return true;
        }
    }
    return false;
}

const orw_type *orw_type_fill(orw_arena *arena, const orw_type *found, const orw_type *declared)
{
    if (!found || !declared || orw_types_conflict(found, declared)) {
        return found ? found : declared;
    }
    bool has_shape = declared->rank >= 0 && !is_stale(found, declared);
    orw_type *filled = outline(arena, found->dtype ? found : declared, has_shape ? declared->rank : found->rank);
    for (int i = 0; i < filled->rank; i++) {
        bool is_gap = found->rank < 0 || (found->dims[i].size < 0 && !found->dims[i].symbol);
        if (has_shape && is_gap) {
            filled->dims[i] = declared->dims[i];
        } else {
            filled->dims[i] = found->dims[i];
        }
    }
    filled->element = orw_type_fill(arena, found->element, declared->element);
    return filled;
}

orw_type *orw_type_shaped(orw_arena *arena, orw_dtype dtype, orw_list shape)
{
    orw_type *type = orw_type_tensor(arena, dtype, shape.count <= ORW_MAX_RANK ? shape.count : ORW_UNKNOWN);
    for (int i = 0; i < type->rank; i++) {
        orw_element size = shape.items[i];
        if (size.symbol) {
            /* A size is never negative, which `length - 2` does not show but the maximum of that and 0 does. */
            if (!orw_size_is_natural(size)) {
                size = orw_size_max(arena, size, orw_number(0));
            }
            type->dims[i].symbol = size.symbol;
        } else if (orw_size_is_natural(size)) {
            type->dims[i].size = size.number;
        }
    }
    return type;
}
