/* Making, comparing and describing types. */
#include "ir/type.h"

#include <inttypes.h>
#include <string.h>

orw_type *orw_type_tensor(orw_arena *arena, orw_dtype dtype, int rank)
{
    orw_type *type = ORW_NEW(arena, orw_type);
    type->dtype = dtype;
    type->rank = rank;
    type->dims = ORW_ARRAY(arena, orw_dim, rank > 0 ? (size_t)rank : 0);
    for (int i = 0; i < rank; i++) {
        type->dims[i].size = ORW_UNKNOWN;
    }
    return type;
}

orw_type *orw_type_wrap(orw_arena *arena, orw_type_kind kind, const orw_type *element)
{
    orw_type *type = orw_type_tensor(arena, ORW_UNDEFINED, ORW_UNKNOWN);
    type->kind = kind;
    type->element = element;
    return type;
}

orw_type *orw_type_copy(orw_arena *arena, const orw_type *type)
{
    if (!type) {
        return NULL;
    }
    orw_type *copy = orw_type_tensor(arena, type->dtype, type->rank);
    copy->kind = type->kind;
    for (int i = 0; i < type->rank; i++) {
        copy->dims[i] = (orw_dim){type->dims[i].size, orw_strdup(arena, type->dims[i].symbol)};
    }
    copy->element = orw_type_copy(arena, type->element);
    copy->domain = orw_strdup(arena, type->domain);
    copy->name = orw_strdup(arena, type->name);
    return copy;
}

static bool same_text(const char *a, const char *b)
{
    return a == b || strcmp(a ? a : "", b ? b : "") == 0;
}

bool orw_type_is_static(const orw_type *type)
{
    int rank = orw_type_rank(type);
    for (int i = 0; i < rank; i++) {
        if (type->dims[i].size < 0) {
            return false;
        }
    }
    return rank >= 0;
}

bool orw_dim_same(orw_dim a, orw_dim b)
{
    if (a.size >= 0 || b.size >= 0) {
        return a.size == b.size;
    }
    return a.symbol && *a.symbol && same_text(a.symbol, b.symbol);
}

bool orw_type_sizes_differ(const orw_type *a, const orw_type *b)
{
    for (int i = 0; orw_type_rank(a) == orw_type_rank(b) && i < orw_type_rank(a); i++) {
        if (a->dims[i].size >= 0 && b->dims[i].size >= 0 && a->dims[i].size != b->dims[i].size) {
            return true;
        }
    }
    return false;
}

bool orw_type_equal(const orw_type *a, const orw_type *b)
{
    if (a == b || !a || !b) {
        return a == b;
    }
    if (a->kind != b->kind || a->dtype != b->dtype || a->rank != b->rank) {
        return false;
    }
    for (int i = 0; i < a->rank; i++) {
        if (a->dims[i].size != b->dims[i].size || !same_text(a->dims[i].symbol, b->dims[i].symbol)) {
            return false;
        }
    }
    return same_text(a->domain, b->domain) && same_text(a->name, b->name) && orw_type_equal(a->element, b->element);
}

static void put_tensor_type(orw_buffer *out, const orw_type *type)
{
    orw_buffer_put(out, type->dtype ? orw_dtype_name(type->dtype) : "?");
    for (int i = 0; i < type->rank; i++) {
        orw_buffer_put(out, i ? "," : "[");
        if (type->dims[i].size >= 0) {
            orw_buffer_printf(out, "%" PRId64, type->dims[i].size);
        } else {
            const char *symbol = type->dims[i].symbol;
            orw_buffer_put(out, symbol && *symbol != ORW_INTERNAL_SYMBOL ? symbol : "?");
        }
    }
    if (type->rank != 0) {
        orw_buffer_put(out, type->rank > 0 ? "]" : "[]");
    }
}

static void put_type(orw_buffer *out, const orw_type *type)
{
    static const char *const openers[] = {
        [ORW_TYPE_TENSOR] = "",       [ORW_TYPE_SPARSE] = "sparse_tensor(",
        [ORW_TYPE_SEQUENCE] = "seq(", [ORW_TYPE_OPTIONAL] = "optional(",
        [ORW_TYPE_MAP] = "map(",      [ORW_TYPE_OPAQUE] = "opaque(",
    };
    if (!type) {
        orw_buffer_put(out, "?");
        return;
    }
    orw_buffer_put(out, openers[type->kind]);
    if (type->kind == ORW_TYPE_TENSOR || type->kind == ORW_TYPE_SPARSE) {
        put_tensor_type(out, type);
    } else if (type->kind == ORW_TYPE_OPAQUE) {
        orw_buffer_put(out, type->name ? type->name : "");
    } else {
        if (type->kind == ORW_TYPE_MAP) {
            orw_buffer_printf(out, "%s, ", orw_dtype_name(type->dtype));
        }
        put_type(out, type->element);
    }
    orw_buffer_put(out, type->kind == ORW_TYPE_TENSOR ? "" : ")");
}

const char *orw_type_describe(orw_arena *arena, const orw_type *type)
{
    orw_buffer out = {.arena = arena};
    put_type(&out, type);
    return orw_buffer_text(&out);
}
