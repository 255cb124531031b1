/* Reads and writes .npy files: a magic string, a version, a Python dictionary as text, and the elements. */
#include "io/npy.h"

#include "base/bounds.h"
#include "base/escape.h"
#include "ir/payload.h"

#include <inttypes.h>
#include <string.h>

#define MAGIC "\x93NUMPY"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    MAX_RANK = 64,
    ALIGNMENT = 64,
    USUAL_HEADER = 4 << 10
};

static const struct {
    orw_dtype dtype;
    char kind;
} kinds[] = {
    {ORW_FLOAT, 'f'},  {ORW_DOUBLE, 'f'}, {ORW_FLOAT16, 'f'}, {ORW_INT8, 'i'},      {ORW_INT16, 'i'},
    {ORW_INT32, 'i'},  {ORW_INT64, 'i'},  {ORW_UINT8, 'u'},   {ORW_UINT16, 'u'},    {ORW_UINT32, 'u'},
    {ORW_UINT64, 'u'}, {ORW_BOOL, 'b'},   {ORW_STRING, 'U'},  {ORW_COMPLEX64, 'c'}, {ORW_COMPLEX128, 'c'},
};

typedef struct header {
    orw_tensor shape; /* only its type and dimensions */
    int64_t dims[MAX_RANK];
    char kind;
    int64_t width; /* of an element, in bytes */
    bool is_big_endian, is_column_major;
} header;

static const char *skip_spaces(const char *at)
{
    return at + strspn(at, " ");
}

/* The text of a key's value, or "" if the key is missing. */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *at = strstr(dictionary, key);
    at = at && at[strlen(key)] ? skip_spaces(at + strlen(key) + 1) : "";
    return *at == ':' ? skip_spaces(at + 1) : "";
}

static bool read_number(const char **at, int64_t *out)
{
    size_t digits = strspn(*at, "0123456789");
    *out = 0;
    for (size_t i = 0; i < digits && digits < 16; i++) {
        *out = 10 * *out + ((*at)[i] - '0');
    }
    *at += digits;
    return digits > 0 && digits < 16;
}

static bool read_shape(header *head, const char *at)
{
    if (*at != '(') {
        return false;
    }
    head->shape.dims = head->dims;
    for (at = skip_spaces(at + 1); *at != ')'; at = skip_spaces(at + (*at == ','))) {
        if (head->shape.rank == MAX_RANK || !read_number(&at, &head->dims[head->shape.rank++])) {
            return false;
        }
        at = skip_spaces(at);
    }
    return true;
}

static bool read_type(header *head, const char *at)
{
    if (strspn(at, "'\"") != 1 || strspn(at + 1, "<>|=") != 1 || !at[2]) {
        return false;
    }
    head->is_big_endian = at[1] == '>';
    head->kind = at[2];
    at += 3;
    if (!read_number(&at, &head->width) || head->width == 0) {
        return false;
    }
    head->width *= head->kind == 'U' ? 4 : 1;
    head->shape.dtype = head->kind == 'U' || head->kind == 'S' ? ORW_STRING : ORW_UNDEFINED;
    for (size_t i = 0; i < ORW_COUNT(kinds); i++) {
        if (kinds[i].kind == head->kind && orw_dtype_of(kinds[i].dtype)->bits == 8 * head->width) {
            head->shape.dtype = kinds[i].dtype;
        }
    }
    return head->shape.dtype != ORW_UNDEFINED;
}

bool orw_is_npy(orw_bytes file)
{
    return file.size >= MAGIC_SIZE + 6 && memcmp(file.data, MAGIC, MAGIC_SIZE) == 0;
}

/* Returns the problem, or NULL with `file` narrowed to the elements. */
static const char *read_header(header *head, orw_arena *arena, orw_bytes *file)
{
    if (!orw_is_npy(*file)) {
        return "it is not a .npy file";
    }
    uint32_t size = 0;
    size_t start = MAGIC_SIZE + 2 + (file->data[MAGIC_SIZE] == 1 ? 2 : 4);
    memcpy(&size, file->data + MAGIC_SIZE + 2, start - MAGIC_SIZE - 2);
    if (size > file->size - start) {
        return "its header is cut short";
    }
    const char *dictionary = orw_strndup(arena, file->data + start, size);
    *file = (orw_bytes){file->data + start + size, file->size - start - size};
    head->is_column_major = *value_of(dictionary, "fortran_order") == 'T';
    if (!read_shape(head, value_of(dictionary, "shape"))) {
        return "its header has no valid shape";
    }
    return read_type(head, value_of(dictionary, "descr")) ? NULL : "its elements are not plain numbers or text";
}

/* Where the element that is number `index` in row-major order lies in the file. */
static size_t stored_position(const header *head, size_t index)
{
    size_t position = 0;
    if (!head->is_column_major) {
        return index;
    }
    for (int axis = head->shape.rank - 1; axis >= 0; axis--) {
        position = position * (size_t)head->dims[axis] + index % (size_t)head->dims[axis];
        index /= (size_t)head->dims[axis];
    }
    return position;
}

static void copy_element(const header *head, char *into, const char *from)
{
    size_t width = (size_t)head->width;
    size_t unit = head->kind == 'U' ? 4 : width / (head->kind == 'c' ? 2 : 1);
    memcpy(into, from, width);
    for (size_t i = 0; head->is_big_endian && head->kind != 'S' && i < width; i++) {
        into[i] = from[i / unit * unit + unit - 1 - i % unit];
    }
    if (head->kind == 'b') {
        *into = (char)(*into != 0);
    }
}

/* Text is padded with zeros, and is bytes or UTF-32. */
static orw_bytes read_string(orw_arena *arena, const header *head, const char *from)
{
    uint32_t *characters = ORW_ARRAY(arena, uint32_t, (size_t)head->width / 4 + 1);
    copy_element(head, (char *)characters, from);
    const char *bytes = (const char *)characters;
    size_t size = (size_t)head->width;
    while (size > 0 && bytes[size - 1] == '\0') {
        size--;
    }
    if (head->kind == 'S') {
        return (orw_bytes){bytes, size};
    }
    orw_buffer text = {.arena = arena};
    for (size_t i = 0; i * sizeof *characters < size; i++) {
        orw_put_utf8(&text, characters[i]);
    }
    return (orw_bytes){orw_buffer_text(&text), text.size};
}

static bool fits_shape(const header *head, uint64_t size)
{
    int64_t count = orw_tensor_count(&head->shape);
    return count >= 0 && size % (uint64_t)head->width == 0 && size / (uint64_t)head->width == (uint64_t)count;
}

/* Whether the elements are stored just as ONNX stores them. */
static bool is_raw_layout(const header *head)
{
    return !head->is_big_endian && !head->is_column_major && head->shape.dtype != ORW_STRING &&
           head->shape.dtype != ORW_BOOL;
}

const orw_tensor *orw_npy_parse(orw_arena *arena, orw_bytes file, const char **problem)
{
    header head = {0};
    *problem = read_header(&head, arena, &file);
    if (*problem) {
        return NULL;
    }
    if (!fits_shape(&head, file.size)) {
        *problem = "its size does not fit its shape";
        return NULL;
    }
    orw_tensor *tensor = orw_tensor_new(arena, head.shape.dtype, head.shape.rank, head.dims);
    if (is_raw_layout(&head)) {
        memcpy(tensor->data, file.data, file.size);
        return tensor;
    }
    size_t width = (size_t)head.width;
    for (size_t i = 0; i < file.size / width; i++) {
        const char *from = file.data + stored_position(&head, i) * width;
        if (tensor->dtype == ORW_STRING) {
            ((orw_bytes *)tensor->data)[i] = read_string(arena, &head, from);
        } else {
            copy_element(&head, (char *)tensor->data + i * width, from);
        }
    }
    return tensor;
}

const orw_tensor *orw_npy_open(orw_arena *arena, orw_file *file, const char **problem)
{
    char start[USUAL_HEADER];
    size_t size = (size_t)orw_smaller(file->state.size, sizeof start);
    orw_bytes rest = {start, size};
    header head = {0};
    if (orw_file_read(file, 0, start, size) == 0 && !read_header(&head, arena, &rest) && is_raw_layout(&head)) {
        uint64_t offset = size - rest.size;
        head.shape.span = (orw_span){file, offset, file->state.size - offset};
        if (fits_shape(&head, head.shape.span.size)) {
            return orw_tensor_copy(arena, &head.shape);
        }
    }
    size = (size_t)file->state.size;
    char *whole = orw_alloc(arena, size, 1);
    if (orw_file_read(file, 0, whole, size) != 0) {
        *problem = strerror(file->error);
        return NULL;
    }
    const orw_tensor *tensor = orw_npy_parse(arena, (orw_bytes){whole, size}, problem);
    orw_discard(arena, whole, size);
    return tensor;
}

static char kind_of(orw_dtype dtype)
{
    for (size_t i = 0; i < ORW_COUNT(kinds); i++) {
        if (kinds[i].dtype == (dtype == ORW_BFLOAT16 ? ORW_FLOAT : dtype)) {
            return kinds[i].kind;
        }
    }
    return '\0';
}

bool orw_npy_holds(orw_dtype dtype)
{
    return kind_of(dtype) != '\0';
}

static void write_header(orw_buffer *out, const orw_tensor *tensor, size_t width)
{
    orw_buffer text = {.arena = out->arena};
    orw_buffer_printf(&text, "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (", kind_of(tensor->dtype), width);
    for (int i = 0; i < tensor->rank; i++) {
        orw_buffer_printf(&text, "%" PRId64 ",", tensor->dims[i]);
    }
    orw_buffer_put(&text, ")}");
    orw_buffer_printf(&text, "%*s\n", (int)(ALIGNMENT - (MAGIC_SIZE + 4 + text.size + 1) % ALIGNMENT), "");
    orw_buffer_add(out, MAGIC "\x01\x00", MAGIC_SIZE + 2);
    orw_buffer_add(out, &(uint16_t){(uint16_t)text.size}, 2);
    orw_buffer_add(out, text.data, text.size);
}

static void write_string(orw_buffer *out, orw_bytes text, size_t width)
{
    for (size_t i = 0, at = 0; i < width; i++) {
        uint32_t character = 0;
        if (at < text.size) {
            size_t size = orw_utf8_decode(text.data + at, text.size - at, &character);
            character = size ? character : 0xfffd;
            at += size ? size : 1;
        }
        orw_buffer_add(out, &character, sizeof character);
    }
}

static void write_strings(orw_buffer *out, const orw_tensor *tensor)
{
    const orw_bytes *strings = tensor->data;
    size_t count = (size_t)orw_tensor_count(tensor);
    size_t width = 1;
    for (size_t i = 0; i < count; i++) {
        if (strings[i].size > width) {
            width = strings[i].size;
        }
    }
    write_header(out, tensor, width);
    for (size_t i = 0; i < count; i++) {
        write_string(out, strings[i], width);
    }
}

static void write_as_floats(orw_buffer *out, orw_bytes halves)
{
    for (size_t at = 0; at < halves.size; at += 2) {
        const char bytes[sizeof(float)] = {0, 0, halves.data[at], halves.data[at + 1]};
        orw_buffer_add(out, bytes, sizeof bytes);
    }
}

bool orw_npy_write(orw_buffer *out, const orw_tensor *tensor)
{
    if (tensor->dtype == ORW_STRING) {
        write_strings(out, tensor);
        return true;
    }
    orw_dtype written = tensor->dtype == ORW_BFLOAT16 ? ORW_FLOAT : tensor->dtype;
    write_header(out, tensor, (size_t)orw_dtype_of(written)->bits / 8);
    orw_arena *scratch = orw_arena_new(out->arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    for (orw_bytes piece; orw_pieces_next(&pieces, &piece);) {
        if (written == tensor->dtype) {
            orw_buffer_add(out, piece.data, piece.size);
        } else {
            write_as_floats(out, piece);
        }
    }
    orw_arena_free(scratch);
    return !pieces.has_failed;
}
