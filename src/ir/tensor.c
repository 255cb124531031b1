/* Making, measuring and loading tensors. */
#include "ir/tensor.h"

#include <string.h>

int64_t orw_tensor_count(const orw_tensor *tensor)
{
    int64_t count = 1;
    bool empty = false;
    for (int i = 0; i < tensor->rank; i++) {
        /* Zeros are left out of the product so that strides of an empty tensor cannot overflow either. */
        if (tensor->dims[i] < 0 || (tensor->dims[i] > 0 && __builtin_mul_overflow(count, tensor->dims[i], &count))) {
            return ORW_UNKNOWN;
        }
        empty |= tensor->dims[i] == 0;
    }
    return empty ? 0 : count;
}

int64_t orw_tensor_bytes(const orw_tensor *tensor)
{
    int64_t bits = tensor->dtype == ORW_STRING ? 8 * (int64_t)sizeof(orw_bytes) : orw_dtype_of(tensor->dtype)->bits;
    int64_t count = orw_tensor_count(tensor);
    if (count < 0 || __builtin_mul_overflow(count, bits, &bits)) {
        return ORW_UNKNOWN;
    }
    return bits / 8 + (bits % 8 != 0);
}

orw_tensor *orw_tensor_new(orw_arena *arena, orw_dtype dtype, int rank, const int64_t *dims)
{
    orw_tensor *tensor = ORW_NEW(arena, orw_tensor);
    tensor->dtype = dtype;
    tensor->rank = rank;
    tensor->dims = orw_copy(arena, dims, (size_t)rank * sizeof *dims);
    int64_t bytes = orw_tensor_bytes(tensor);
    if (bytes < 0) {
        return NULL;
    }
    tensor->size = (size_t)bytes;
    tensor->data = orw_alloc(arena, tensor->size, 1);
    return tensor;
}

static orw_tensor *filled(orw_arena *arena, orw_tensor *tensor, const void *data)
{
    if (!tensor) {
        orw_out_of_memory(arena);
    }
    if (data) {
        memcpy(tensor->data, data, tensor->size);
    }
    return tensor;
}

orw_tensor *orw_tensor_scalar(orw_arena *arena, orw_dtype dtype, const void *data)
{
    return filled(arena, orw_tensor_new(arena, dtype, 0, NULL), data);
}

orw_tensor *orw_tensor_vector(orw_arena *arena, orw_dtype dtype, size_t count, const void *data)
{
    return filled(arena, orw_tensor_new(arena, dtype, 1, &(int64_t){(int64_t)count}), data);
}

orw_tensor *orw_tensor_copy(orw_arena *arena, const orw_tensor *tensor)
{
    if (!tensor) {
        return NULL;
    }
    orw_tensor *copy = orw_copy(arena, tensor, sizeof *tensor);
    copy->name = orw_strdup(arena, tensor->name);
    copy->dims = orw_copy(arena, tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims);
    if (tensor->data) {
        copy->data = orw_copy(arena, tensor->data, tensor->size);
        orw_bytes *strings = copy->data;
        for (size_t i = 0; tensor->dtype == ORW_STRING && i < tensor->size / sizeof *strings; i++) {
            strings[i].data = orw_strndup(arena, strings[i].data, strings[i].size);
        }
    }
    copy->sparse_values = orw_tensor_copy(arena, tensor->sparse_values);
    copy->sparse_indices = orw_tensor_copy(arena, tensor->sparse_indices);
    return copy;
}

const orw_type *orw_tensor_type(orw_arena *arena, const orw_tensor *tensor)
{
    orw_type *type = orw_type_tensor(arena, tensor->dtype, tensor->rank);
    for (int i = 0; i < tensor->rank; i++) {
        type->dims[i].size = tensor->dims[i];
    }
    return type;
}

int orw_varint_bits(orw_dtype dtype)
{
    /* Types of 2 and 4 bits share a byte in each entry; those of 6 bits do not. */
    int bits = orw_dtype_of(dtype)->bits;
    return bits == 2 || bits == 4 ? 8 : bits;
}

void orw_varint_store(void *raw, orw_dtype dtype, size_t index, uint64_t entry)
{
    size_t bits = (size_t)orw_varint_bits(dtype);
    unsigned char *bytes = raw;
    entry = dtype == ORW_BOOL && entry > UINT8_MAX ? 1 : entry; /* true, whatever its lowest byte */
    if (bits % 8 == 0) {
        memcpy(bytes + index * (bits / 8), &entry, bits < 64 ? bits / 8 : sizeof entry);
        return;
    }
    for (size_t bit = 0, at = index * bits; bit < bits; bit++, at++) {
        bytes[at / 8] |= (unsigned char)((entry >> bit & 1) << at % 8);
    }
}

static bool decode_varints(orw_tensor *into, const unsigned char *bytes, size_t size)
{
    size_t wanted = orw_varint_bits(into->dtype) == 8 ? into->size : (size_t)orw_tensor_count(into);
    size_t index = 0;
    uint64_t entry = 0;
    unsigned shift = 0;
    for (size_t i = 0; i < size; i++) {
        if (shift > 63 || index == wanted) {
            return false;
        }
        entry |= (uint64_t)(bytes[i] & 0x7f) << shift;
        shift += 7;
        if (bytes[i] < 0x80) {
            orw_varint_store(into->data, into->dtype, index++, entry);
            entry = 0;
            shift = 0;
        }
    }
    return index == wanted;
}

static const orw_tensor *load_span(orw_arena *arena, const orw_tensor *tensor, uint64_t bytes)
{
    orw_span span = tensor->span;
    /* A varint takes a byte or more and stands for at most eight, which bounds what a lying header can allocate. */
    if (tensor->dtype == ORW_STRING || (tensor->varints ? bytes / 8 > span.size : bytes != span.size)) {
        return NULL;
    }
    orw_tensor *loaded = orw_tensor_new(arena, tensor->dtype, tensor->rank, tensor->dims);
    void *stored = tensor->varints ? orw_alloc(arena, span.size, 1) : loaded->data;
    bool whole = orw_file_read(span.file, span.offset, stored, span.size) == 0;
    if (tensor->varints) {
        whole = whole && decode_varints(loaded, stored, span.size);
        orw_discard(arena, stored, span.size);
    }
    return whole ? loaded : NULL;
}

const orw_tensor *orw_tensor_load(orw_arena *arena, const orw_tensor *tensor)
{
    int64_t bytes = tensor ? orw_tensor_bytes(tensor) : ORW_UNKNOWN;
    if (bytes < 0 || tensor->fault || tensor->sparse_values || orw_dtype_of(tensor->dtype) == orw_dtype_of(0)) {
        return NULL;
    }
    if (tensor->data) {
        if (tensor->size == (uint64_t)bytes) {
            return tensor;
        }
        return NULL;
    }
    if (tensor->span.file) {
        return load_span(arena, tensor, (uint64_t)bytes);
    }
    if (bytes != 0) {
        return NULL;
    }
    return orw_tensor_new(arena, tensor->dtype, tensor->rank, tensor->dims);
}

static bool same_payload(const orw_tensor *a, const orw_tensor *b)
{
    if (a->dtype != ORW_STRING) {
        return memcmp(a->data, b->data, a->size) == 0;
    }
    const orw_bytes *left = a->data;
    const orw_bytes *right = b->data;
    for (size_t i = 0; i < a->size / sizeof *left; i++) {
        if (left[i].size != right[i].size || (left[i].size && memcmp(left[i].data, right[i].data, left[i].size) != 0)) {
            return false;
        }
    }
    return true;
}

bool orw_tensor_equal(orw_arena *arena, const orw_tensor *a, const orw_tensor *b)
{
    if (a->dtype != b->dtype || a->rank != b->rank ||
        (a->rank > 0 && memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) != 0)) {
        return false;
    }
    orw_arena *scratch = a->data && b->data ? NULL : orw_arena_new(arena);
    a = orw_tensor_load(scratch, a);
    b = orw_tensor_load(scratch, b);
    bool equal = a && b && same_payload(a, b);
    orw_arena_free(scratch);
    return equal;
}
