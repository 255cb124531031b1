/* Moves values between the runtime and our arenas, and summarises them. */
#include "runtime/datum.h"

#include "ir/bulk_cast.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const orw_datum *orw_data_find(const orw_data *data, const char *name)
{
    for (size_t i = 0; i < data->count; i++) {
        if (strcmp(data->items[i].name, name) == 0) {
            return &data->items[i];
        }
    }
    return NULL;
}

void orw_data_index(orw_arena *arena, orw_map *map, const orw_data *data)
{
    for (size_t i = 0; i < data->count; i++) {
        *orw_map_slot(arena, map, data->items[i].name) = &data->items[i];
    }
}

orw_datum orw_datum_cast(orw_arena *arena, const orw_datum *datum, orw_dtype dtype)
{
    orw_datum cast = *datum;
    const orw_tensor *tensor = datum->tensor;
    if (tensor && tensor->dtype != dtype && orw_dtype_of(tensor->dtype)->ordinary && orw_dtype_of(dtype)->ordinary) {
        orw_tensor *result = orw_tensor_new(arena, dtype, tensor->rank, tensor->dims);
        orw_bulk_cast(result->data, tensor->data, (size_t)orw_tensor_count(tensor), (orw_cast){tensor->dtype, dtype});
        cast.tensor = result;
    }
    if (datum->kind == ORW_DATUM_SEQUENCE) {
        cast.items = ORW_ARRAY(arena, orw_datum, datum->count);
        for (size_t i = 0; i < datum->count; i++) {
            cast.items[i] = orw_datum_cast(arena, &datum->items[i], dtype);
        }
    }
    return cast;
}

const char *orw_datum_describe(orw_arena *arena, const orw_datum *datum)
{
    switch (datum->kind) {
    case ORW_DATUM_TENSOR:
        return orw_type_describe(arena, orw_tensor_type(arena, datum->tensor));
    case ORW_DATUM_SEQUENCE:
        return orw_format(arena, "sequence of %zu", datum->count);
    case ORW_DATUM_MAP:
        return "map";
    case ORW_DATUM_NONE:
        return "empty optional";
    default:
        return "unreadable type";
    }
}

static bool read_strings(orw_tensor *tensor, orw_arena *arena, orw_runtime *runtime, orw_ort value)
{
    size_t count = (size_t)orw_tensor_count(tensor);
    size_t size;
    if (!ORW_ORT(runtime, GetStringTensorDataLength, value, &size)) {
        return false;
    }
    char *text = orw_alloc(arena, size + 1, 1);
    size_t *offsets = ORW_ARRAY(arena, size_t, count + 1);
    offsets[count] = size;
    if (!ORW_ORT(runtime, GetStringTensorContent, value, text, size, offsets, count)) {
        return false;
    }
    orw_bytes *strings = tensor->data;
    for (size_t i = 0; i < count; i++) {
        strings[i].size = offsets[i + 1] - offsets[i];
        strings[i].data = orw_strndup(arena, text + offsets[i], strings[i].size);
    }
    return true;
}

static bool read_elements(orw_tensor *tensor, orw_arena *arena, orw_runtime *runtime, orw_ort value)
{
    void *data;
    if (tensor->size == 0) {
        return true;
    }
    if (tensor->dtype == ORW_STRING) {
        return read_strings(tensor, arena, runtime, value);
    }
    if (!ORW_ORT(runtime, GetTensorMutableData, value, &data)) {
        return false;
    }
    memcpy(tensor->data, data, tensor->size);
    return true;
}

static bool read_tensor(orw_datum *out, orw_arena *arena, orw_runtime *runtime, orw_ort value)
{
    orw_ort *info = orw_runtime_hold(arena, 1, runtime->api.ReleaseTensorTypeAndShapeInfo);
    int dtype;
    size_t rank;
    if (!ORW_ORT(runtime, GetTensorTypeAndShape, value, info) ||
        !ORW_ORT(runtime, GetTensorElementType, *info, &dtype) || !ORW_ORT(runtime, GetDimensionsCount, *info, &rank)) {
        return false;
    }
    int64_t *dims = ORW_ARRAY(arena, int64_t, rank);
    if (!ORW_ORT(runtime, GetDimensions, *info, dims, rank)) {
        return false;
    }
    bool is_known = dtype > 0 && dtype <= ORW_ORT_LAST_SHARED_DTYPE;
    orw_tensor *tensor = is_known ? orw_tensor_new(arena, dtype, (int)rank, dims) : NULL;
    if (!tensor) {
        return true;
    }
    out->kind = ORW_DATUM_TENSOR;
    out->tensor = tensor;
    return read_elements(tensor, arena, runtime, value);
}

static const char *item_name(orw_arena *arena, const orw_datum *whole, size_t index)
{
    if (whole->kind == ORW_DATUM_MAP) {
        return orw_format(arena, "%s.%s", whole->name, index == 0 ? "keys" : "values");
    }
    return orw_format(arena, "%s[%zu]", whole->name, index);
}

static bool read_items(orw_datum *out, orw_arena *arena, orw_runtime *runtime, orw_ort value)
{
    if (!ORW_ORT(runtime, GetValueCount, value, &out->count)) {
        return false;
    }
    orw_ort *items = orw_runtime_hold(arena, out->count, runtime->api.ReleaseValue);
    out->items = ORW_ARRAY(arena, orw_datum, out->count);
    for (size_t i = 0; i < out->count; i++) {
        out->items[i].name = item_name(arena, out, i);
        if (!ORW_ORT(runtime, GetValue, value, (int)i, runtime->allocator, &items[i]) ||
            !orw_datum_read(&out->items[i], arena, runtime, items[i])) {
            return false;
        }
    }
    return true;
}

bool orw_datum_read(orw_datum *out, orw_arena *arena, orw_runtime *runtime, orw_ort value)
{
    int has_value = 0;
    int kind = 0;
    if (value && !ORW_ORT(runtime, HasValue, value, &has_value)) {
        return false;
    }
    if (has_value && !ORW_ORT(runtime, GetValueType, value, &kind)) {
        return false;
    }
    if (kind == ORW_ORT_SEQUENCE || kind == ORW_ORT_MAP) {
        out->kind = kind == ORW_ORT_MAP ? ORW_DATUM_MAP : ORW_DATUM_SEQUENCE;
        return read_items(out, arena, runtime, value);
    }
    out->kind = has_value ? ORW_DATUM_UNREADABLE : ORW_DATUM_NONE;
    return kind != ORW_ORT_TENSOR || read_tensor(out, arena, runtime, value);
}

/* FillStringTensor ends each string at its first NUL. */
static bool refill_string(orw_ort value, orw_runtime *runtime, size_t index, orw_bytes text)
{
    char *place;
    if (!runtime->api.GetResizedStringTensorElementBuffer) {
        snprintf(runtime->complaint, sizeof runtime->complaint, "a string with a NUL needs ONNX Runtime 1.15");
        return false;
    }
    if (!ORW_ORT(runtime, GetResizedStringTensorElementBuffer, value, index, text.size, &place)) {
        return false;
    }
    memcpy(place, text.data, text.size);
    return true;
}

static bool fill_strings(orw_ort value, orw_arena *scratch, orw_runtime *runtime, const orw_tensor *tensor)
{
    size_t count = (size_t)orw_tensor_count(tensor);
    const orw_bytes *texts = tensor->data;
    const char **strings = ORW_ARRAY(scratch, const char *, count);
    for (size_t i = 0; i < count; i++) {
        strings[i] = texts[i].data;
    }
    bool filled = ORW_ORT(runtime, FillStringTensor, value, strings, count);
    for (size_t i = 0; filled && i < count; i++) {
        filled = strlen(strings[i]) == texts[i].size || refill_string(value, runtime, i, texts[i]);
    }
    return filled;
}

bool orw_datum_fill(orw_ort value, orw_arena *scratch, orw_runtime *runtime, const orw_tensor *tensor)
{
    void *data;
    if (tensor->size == 0) {
        return true;
    }
    assert(tensor->data);
    if (tensor->dtype == ORW_STRING) {
        return fill_strings(value, scratch, runtime, tensor);
    }
    if (!ORW_ORT(runtime, GetTensorMutableData, value, &data)) {
        return false;
    }
    memcpy(data, tensor->data, tensor->size);
    return true;
}

bool orw_datum_make(orw_ort *out, orw_arena *scratch, orw_runtime *runtime, const orw_datum *datum)
{
    const orw_tensor *tensor = datum->tensor;
    if (tensor) {
        return ORW_ORT(runtime, CreateTensorAsOrtValue, runtime->allocator, tensor->dims, (size_t)tensor->rank,
                       tensor->dtype, out) &&
               orw_datum_fill(*out, scratch, runtime, tensor);
    }
    assert(datum->kind == ORW_DATUM_MAP || datum->kind == ORW_DATUM_SEQUENCE);
    orw_ort *items = orw_runtime_hold(scratch, datum->count, runtime->api.ReleaseValue);
    for (size_t i = 0; i < datum->count; i++) {
        if (!orw_datum_make(&items[i], scratch, runtime, &datum->items[i])) {
            return false;
        }
    }
    int kind = datum->kind == ORW_DATUM_MAP ? ORW_ORT_MAP : ORW_ORT_SEQUENCE;
    return ORW_ORT(runtime, CreateValue, items, datum->count, kind, out);
}

orw_statistics orw_tensor_statistics(const orw_tensor *tensor)
{
    orw_statistics seen = {.min = NAN, .max = NAN, .mean = NAN};
    if (!orw_dtype_of(tensor->dtype)->ordinary) {
        return seen;
    }
    size_t count = (size_t)orw_tensor_count(tensor);
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double element = orw_tensor_get_double(tensor, i);
        if (isfinite(element)) {
            seen.min = fmin(seen.min, element);
            seen.max = fmax(seen.max, element);
            sum += element;
            seen.finite++;
        } else if (isnan(element)) {
            seen.nans++;
        } else {
            seen.infinities++;
        }
    }
    if (seen.finite > 0) {
        seen.mean = (double)(sum / (long double)seen.finite);
    }
    return seen;
}
