/* Reads and writes safetensors files. The YAML reader reads the header, since JSON is YAML. */
#include "command/weights/safetensors.h"

#include "base/escape.h"
#include "base/json.h"
#include "base/number.h"
#include "ir/payload.h"
#include "rule/yaml.h"

#include <string.h>

enum {
    LARGEST_HEADER = 100000000, /* the format's own limit */
    ALIGNMENT = 8
};

static const char metadata_key[] = "__metadata__";

static const struct {
    const char *ours, *theirs;
} type_names[] = {
    {"float", "F32"},
    {"float16", "F16"},
    {"bfloat16", "BF16"},
    {"double", "F64"},
    {"int8", "I8"},
    {"int16", "I16"},
    {"int32", "I32"},
    {"int64", "I64"},
    {"uint8", "U8"},
    {"uint16", "U16"},
    {"uint32", "U32"},
    {"uint64", "U64"},
    {"bool", "BOOL"},
    {"complex64", "C64"},
    {"float8e5m2", "F8_E5M2"},
    {"float8e4m3fn", "F8_E4M3"},
    {"float8e8m0", "F8_E8M0"},
};

static const char *name_of(orw_dtype dtype)
{
    for (size_t i = 0; i < ORW_COUNT(type_names); i++) {
        if (strcmp(type_names[i].ours, orw_dtype_name(dtype)) == 0) {
            return type_names[i].theirs;
        }
    }
    return NULL;
}

static orw_dtype type_named(const char *name)
{
    for (size_t i = 0; i < ORW_COUNT(type_names); i++) {
        if (strcmp(type_names[i].theirs, name) == 0) {
            return orw_dtype_named(type_names[i].ours);
        }
    }
    return ORW_UNDEFINED;
}

bool orw_safetensors_holds(orw_dtype dtype)
{
    return name_of(dtype) != NULL;
}

bool orw_safetensors_allows(const char *name)
{
    for (size_t at = 0, size = strlen(name), length; at < size; at += length) {
        length = orw_utf8_decode(name + at, size - at, &(uint32_t){0});
        if (length == 0) {
            return false;
        }
    }
    return strcmp(name, metadata_key) != 0;
}

/* Wide types come first, which aligns every tensor without a gap. */
static orw_arrays widest_first(orw_arena *arena, const orw_arrays *arrays)
{
    orw_arrays sorted = {0};
    for (int bits = 64; bits >= 8; bits /= 2) {
        for (size_t i = 0; i < arrays->count; i++) {
            if (orw_dtype_of(arrays->items[i].tensor->dtype)->bits == bits) {
                ORW_PUSH(arena, &sorted, arrays->items[i]);
            }
        }
    }
    return sorted;
}

static void put_entry(orw_json *json, orw_array array, int64_t *offset)
{
    orw_json_object(json, array.name, ORW_JSON_INLINE);
    orw_json_string(json, "dtype", name_of(array.tensor->dtype));
    orw_json_list(json, "shape", ORW_JSON_INLINE);
    for (int i = 0; i < array.tensor->rank; i++) {
        orw_json_int(json, NULL, array.tensor->dims[i]);
    }
    orw_json_end(json);
    orw_json_list(json, "data_offsets", ORW_JSON_INLINE);
    orw_json_int(json, NULL, *offset);
    *offset += orw_tensor_bytes(array.tensor);
    orw_json_int(json, NULL, *offset);
    orw_json_end(json);
    orw_json_end(json);
}

static void put_header(orw_buffer *out, orw_arena *arena, const orw_arrays *arrays)
{
    orw_buffer header = {.arena = arena};
    orw_json json = {.out = &header};
    int64_t offset = 0;
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    for (size_t i = 0; i < arrays->count; i++) {
        put_entry(&json, arrays->items[i], &offset);
    }
    orw_json_end(&json);
    header.size--; /* only spaces may follow, not the line's end */
    while (header.size % ALIGNMENT != 0) {
        orw_buffer_put(&header, " ");
    }
    orw_buffer_add(out, &(uint64_t){header.size}, sizeof(uint64_t));
    orw_buffer_add(out, header.data, header.size);
}

bool orw_safetensors_write(orw_buffer *out, const orw_arrays *arrays)
{
    orw_arena *arena = orw_arena_new(out->arena);
    orw_arena *scratch = orw_arena_new(arena);
    orw_arrays sorted = widest_first(arena, arrays);
    put_header(out, arena, &sorted);
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < sorted.count; i++) {
        orw_pieces pieces = orw_pieces_of(scratch, sorted.items[i].tensor);
        for (orw_bytes piece; !out->error && orw_pieces_next(&pieces, &piece);) {
            orw_buffer_add(out, piece.data, piece.size);
        }
        is_whole = !pieces.has_failed;
        orw_arena_reset(scratch);
    }
    orw_arena_free(arena);
    return is_whole;
}

/* NULL unless it is a list of numbers that are not negative. */
static int64_t *read_sizes(orw_arena *arena, const orw_yaml *list)
{
    if (!list || list->kind != ORW_YAML_LIST) {
        return NULL;
    }
    int64_t *sizes = ORW_ARRAY(arena, int64_t, list->items.count);
    for (size_t i = 0; i < list->items.count; i++) {
        if (!orw_parse_int(list->items.items[i]->text, &sizes[i]) || sizes[i] < 0) {
            return NULL;
        }
    }
    return sizes;
}

/* `data` is what follows the header. */
static const char *read_entry(orw_tensor *tensor, orw_arena *arena, const orw_yaml *entry, orw_span data)
{
    if (entry->kind != ORW_YAML_MAP) {
        return "has no valid type, shape and offsets";
    }
    const char *type = orw_yaml_text(entry, "dtype");
    const orw_yaml *shape = orw_yaml_get(entry, "shape");
    const orw_yaml *range = orw_yaml_get(entry, "data_offsets");
    const int64_t *offsets = read_sizes(arena, range);
    tensor->dims = read_sizes(arena, shape);
    if (!type || !tensor->dims || !offsets || range->items.count != 2) {
        return "has no valid type, shape and offsets";
    }
    tensor->rank = (int)shape->items.count;
    tensor->dtype = type_named(type);
    if (tensor->dtype == ORW_UNDEFINED) {
        return orw_format(arena, "has the type %s, which onnxrw does not read", type);
    }
    if (offsets[1] < offsets[0] || offsets[1] - offsets[0] != orw_tensor_bytes(tensor)) {
        return "has offsets that do not fit its shape";
    }
    if ((uint64_t)offsets[1] > data.size) {
        return "ends past the end of the file, which was cut short";
    }
    tensor->span = (orw_span){data.file, data.offset + (uint64_t)offsets[0], (uint64_t)(offsets[1] - offsets[0])};
    return NULL;
}

static const char *read_header(const orw_yaml **out, orw_arena *arena, orw_span *rest)
{
    static const char foreign[] = "it is not a safetensors, .npz or .npy file";
    orw_file *file = rest->file;
    uint64_t size = 0;
    if (rest->size <= sizeof size || orw_file_read(file, 0, &size, sizeof size) != 0 || size > LARGEST_HEADER) {
        return foreign;
    }
    if (size > rest->size - sizeof size) {
        return "it ends inside its header, so it was cut short";
    }
    char *text = orw_alloc(arena, (size_t)size + 1, 1);
    if (orw_file_read(file, sizeof size, text, (size_t)size) != 0 || *text != '{') {
        return foreign;
    }
    *rest = (orw_span){file, sizeof size + size, rest->size - sizeof size - size};
    orw_diags problems = {.arena = arena};
    if (orw_yaml_parse(out, arena, file->path, (orw_bytes){text, (size_t)size}, &problems) != ORW_OK) {
        return orw_format(arena, "its header is damaged: %s", problems.list.items[0]->message);
    }
    return (*out)->kind == ORW_YAML_MAP ? NULL : foreign;
}

const char *orw_safetensors_open(orw_arrays *out, orw_arena *arena, orw_file *file)
{
    const orw_yaml *header = NULL;
    orw_span data = {file, 0, file->state.size};
    const char *problem = read_header(&header, arena, &data);
    if (problem) {
        return problem;
    }
    for (size_t i = 0; i < header->items.count; i++) {
        const char *name = header->items.items[i]->key->text;
        if (strcmp(name, metadata_key) == 0) {
            continue;
        }
        orw_tensor *tensor = ORW_NEW(arena, orw_tensor);
        problem = read_entry(tensor, arena, header->items.items[i], data);
        if (problem) {
            return orw_format(arena, "'%s' %s", name, problem);
        }
        ORW_PUSH(arena, out, (orw_array){name, tensor});
    }
    return NULL;
}
