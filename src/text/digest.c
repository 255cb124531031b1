/* Hashes tensors piece by piece, so that memory does not grow with the weights. */
#include "text/digest.h"

#include "base/bounds.h"
#include "base/map.h"
#include "text/syntax.h"

#include <string.h>

enum {
    PIECE = 256 << 10
};

uint64_t orw_hash_text(uint64_t hash, const char *text)
{
    return orw_hash(text, text ? strlen(text) : 0, hash);
}

uint64_t orw_hash_number(uint64_t hash, uint64_t number)
{
    return orw_hash(&number, sizeof number, hash);
}

static size_t piece_at(uint64_t offset, uint64_t size)
{
    return (size_t)orw_smaller(size - offset, PIECE);
}

static bool hash_span(uint64_t *hash, orw_arena *arena, orw_span span)
{
    char *piece = orw_grow(arena, NULL, 0, piece_at(0, span.size));
    for (uint64_t offset = 0; offset < span.size; offset += PIECE) {
        if (orw_file_read(span.file, span.offset + offset, piece, piece_at(offset, span.size)) != 0) {
            return false;
        }
        *hash = orw_hash(piece, piece_at(offset, span.size), *hash);
    }
    return true;
}

static bool hash_loaded(uint64_t *hash, const orw_tensor *tensor)
{
    if (tensor && tensor->dtype == ORW_STRING) {
        const orw_bytes *strings = tensor->data;
        for (size_t i = 0; i < tensor->size / sizeof *strings; i++) {
            *hash = orw_hash(strings[i].data, strings[i].size, *hash);
        }
    } else if (tensor) {
        for (size_t offset = 0; offset < tensor->size; offset += PIECE) {
            *hash = orw_hash((const char *)tensor->data + offset, piece_at(offset, tensor->size), *hash);
        }
    }
    return tensor != NULL;
}

static bool hash_dense(uint64_t *hash, orw_arena *arena, const orw_tensor *tensor)
{
    if (tensor->data && hash_loaded(hash, orw_tensor_load(arena, tensor))) {
        return true;
    }
    orw_arena *scratch = orw_arena_new(arena);
    bool is_raw = tensor->span.file && !tensor->varints && !tensor->fault;
    bool is_read =
        is_raw ? hash_span(hash, scratch, tensor->span) : hash_loaded(hash, orw_tensor_load(scratch, tensor));
    orw_arena_free(scratch);
    if (!is_read && tensor->external) {
        *hash = orw_hash_number(orw_hash_text(*hash, tensor->external->location), (uint64_t)tensor->external->offset);
    } else if (!is_read && tensor->data && tensor->dtype != ORW_STRING) {
        hash_loaded(hash, tensor);
    }
    return is_read;
}

static bool hash_tensor(uint64_t *hash, orw_arena *arena, const orw_tensor *tensor)
{
    if (!tensor) {
        return false;
    }
    *hash = orw_hash(tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims,
                     orw_hash_number(*hash, (uint64_t)tensor->dtype));
    if (!tensor->sparse_values) {
        return hash_dense(hash, arena, tensor);
    }
    bool has_values = hash_tensor(hash, arena, tensor->sparse_values);
    return hash_tensor(hash, arena, tensor->sparse_indices) && has_values;
}

bool orw_tensor_digest(uint64_t *out, orw_arena *arena, const orw_tensor *tensor)
{
    *out = 0;
    return hash_tensor(out, arena, tensor);
}

static uint64_t hash_type(uint64_t hash, orw_arena *arena, const orw_type *type)
{
    hash = orw_hash_text(hash, orw_type_describe(arena, type));
    while (type && type->element) {
        type = type->element;
    }
    return orw_hash_text(hash, type ? type->domain : NULL);
}

static bool hash_item(uint64_t *hash, orw_arena *arena, const orw_attribute *item)
{
    if (item->type == ORW_ATTRIBUTE_FLOAT) {
        *hash = orw_hash(&item->f, sizeof item->f, *hash);
    } else if (item->type == ORW_ATTRIBUTE_INT) {
        *hash = orw_hash_number(*hash, (uint64_t)item->i);
    } else if (item->type == ORW_ATTRIBUTE_STRING) {
        *hash = orw_hash(item->s.data, item->s.size, *hash);
    } else if (item->type == ORW_ATTRIBUTE_TYPE) {
        *hash = hash_type(*hash, arena, item->value_type);
    } else if (item->type == ORW_ATTRIBUTE_GRAPH) {
        *hash = orw_hash_number(*hash, item->graph != NULL);
    } else if (item->type == ORW_ATTRIBUTE_TENSOR || item->type == ORW_ATTRIBUTE_SPARSE_TENSOR) {
        return hash_tensor(hash, arena, item->tensor);
    }
    return true;
}

bool orw_attribute_digest(uint64_t *out, orw_arena *arena, const orw_attribute *attribute)
{
    *out = orw_hash_text(orw_hash_number(0, attribute->type), attribute->reference);
    if (!orw_attribute_is_list(attribute)) {
        return attribute->reference || hash_item(out, arena, attribute);
    }
    bool is_read = true;
    for (size_t i = 0; i < attribute->count; i++) {
        orw_attribute item = orw_attribute_item(attribute, i);
        is_read &= hash_item(out, arena, &item);
    }
    return is_read;
}
