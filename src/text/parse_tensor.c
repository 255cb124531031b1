/* Parses the values of tensors: dense, sparse or in a side file. */
#include "base/escape.h"
#include "base/number.h"
#include "io/io.h"
#include "ir/constant.h"
#include "text/parser.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

orw_entries orw_tensor_entries(const orw_tensor *tensor)
{
    orw_dtype dtype = tensor->dtype;
    orw_entries entries = {ORW_UNDEFINED, orw_varint_bits(dtype), (uint64_t)orw_tensor_count(tensor)};
    if (dtype == ORW_COMPLEX64 || dtype == ORW_COMPLEX128) {
        orw_dtype part = dtype == ORW_COMPLEX64 ? ORW_FLOAT : ORW_DOUBLE;
        return (orw_entries){part, entries.bits / 2, 2 * entries.count};
    }
    if (dtype == ORW_FLOAT || dtype == ORW_DOUBLE) {
        entries.real = dtype;
    }
    if (entries.bits == 8) {
        entries.count = (uint64_t)orw_tensor_bytes(tensor);
    }
    return entries;
}

/* A tensor without a payload, or NULL after an error. */
static orw_tensor *shaped_like(orw_lexer *lexer, const orw_type *type, orw_type_kind kind)
{
    if (type && type->kind == kind && type->dtype != ORW_UNDEFINED && type->rank >= 0) {
        orw_tensor *tensor = ORW_NEW(lexer->arena, orw_tensor);
        *tensor = (orw_tensor){.dtype = type->dtype, .rank = type->rank};
        tensor->dims = ORW_ARRAY(lexer->arena, int64_t, (size_t)type->rank);
        for (int i = 0; i < type->rank; i++) {
            tensor->dims[i] = type->dims[i].size;
        }
        if (kind == ORW_TYPE_SPARSE ? orw_tensor_count(tensor) >= 0 : orw_tensor_bytes(tensor) >= 0) {
            return tensor;
        }
    }
    orw_diag *diag = orw_lexer_error(lexer, lexer->token.offset, "bad-tensor", "a constant cannot have the type %s",
                                     orw_type_describe(lexer->arena, type));
    orw_diag_help(diag, "it needs an element type and known sizes, as in float[2,3], or no brackets for a scalar");
    return NULL;
}

static uint64_t parse_half(orw_lexer *lexer, orw_dtype dtype)
{
    size_t offset = lexer->token.offset;
    double number = 0;
    orw_parse_real(lexer, ORW_DOUBLE, &number);
    uint16_t bits = orw_half_encode(dtype, number);
    if (isfinite(number) && isinf(orw_half_decode(dtype, bits))) {
        orw_lexer_error(lexer, offset, "bad-number", "this number is too large for a %s", orw_dtype_name(dtype));
    }
    return bits;
}

static uint64_t parse_integer_entry(orw_lexer *lexer, orw_dtype dtype, int bits)
{
    const orw_dtype_info *info = orw_dtype_of(dtype);
    uint64_t all = UINT64_MAX >> (64 - bits);
    int64_t least = -(int64_t)(all >> 1) - 1;
    if (info->class == ORW_CLASS_FLOAT || !info->ordinary) {
        return orw_parse_bounded(lexer, least, all); /* bit patterns, which some writers give a sign */
    }
    if (info->class == ORW_CLASS_SIGNED) {
        return orw_parse_bounded(lexer, least, all >> 1);
    }
    return orw_parse_bounded(lexer, 0, all);
}

/* `style` is the kind of the tensor's first number. */
static uint64_t parse_entry(orw_lexer *lexer, orw_dtype dtype, orw_entries entries, int style)
{
    bool is_half = dtype == ORW_FLOAT16 || dtype == ORW_BFLOAT16;
    int kind = is_half ? orw_upcoming_number(lexer) : 0;
    if (kind && kind != style) {
        orw_diag *diag = orw_lexer_error(lexer, lexer->token.offset, "bad-tensor",
                                         "this %s tensor mixes bit patterns and values", orw_dtype_name(dtype));
        orw_diag_help(diag, "an integer gives the bits of an element; write every value with a point, as in 1.0");
    }
    if (kind == ORW_TOKEN_REAL) {
        return parse_half(lexer, dtype);
    }
    return parse_integer_entry(lexer, dtype, entries.bits);
}

static void store_entry(orw_lexer *lexer, orw_tensor *tensor, orw_entries entries, size_t index, int style)
{
    if (tensor->dtype == ORW_STRING) {
        ((orw_bytes *)tensor->data)[index] = orw_parse_string(lexer);
    } else if (entries.real) {
        orw_parse_real(lexer, entries.real, (char *)tensor->data + index * (size_t)(entries.bits / 8));
    } else {
        orw_varint_store(tensor->data, tensor->dtype, index, parse_entry(lexer, tensor->dtype, entries, style));
    }
}

static void report_count(orw_lexer *lexer, size_t offset, const orw_tensor *tensor, const char *seen)
{
    uint64_t wanted = orw_tensor_entries(tensor).count;
    orw_diag *diag = orw_lexer_error(lexer, offset, "bad-tensor", "%s takes %" PRIu64 " value%s, but there are %s",
                                     orw_type_describe(lexer->arena, orw_tensor_type(lexer->arena, tensor)), wanted,
                                     orw_plural(wanted), seen);
    if (wanted != (uint64_t)orw_tensor_count(tensor)) {
        orw_diag_help(diag, "a complex element is two numbers, and elements of 2 or 4 bits are packed into bytes");
    }
}

static void parse_entries(orw_lexer *lexer, orw_tensor *tensor)
{
    size_t start = lexer->token.offset;
    orw_entries entries = orw_tensor_entries(tensor);
    /* The text bounds what a lying type can allocate. */
    if (orw_lexer_expect(lexer, '{') && entries.count > lexer->text->content.size - start + 4096) {
        report_count(lexer, start, tensor, "fewer");
    }
    if (lexer->failed) {
        return;
    }
    tensor->size = (size_t)orw_tensor_bytes(tensor);
    tensor->data = orw_alloc(lexer->arena, tensor->size, 1);
    int style = orw_upcoming_number(lexer);
    size_t count = 0;
    for (; orw_list_continues(lexer, count, '}'); count++) {
        if (count == entries.count) {
            report_count(lexer, lexer->token.offset, tensor, "more");
            return;
        }
        store_entry(lexer, tensor, entries, count, style);
    }
    if (count < entries.count) {
        report_count(lexer, start, tensor, "fewer");
    }
}

const orw_tensor *orw_parse_tensor_data(orw_lexer *lexer, const orw_type *type)
{
    if (lexer->token.kind == ORW_TOKEN_ELLIPSIS) {
        orw_diag *diag = orw_lexer_error(lexer, lexer->token.offset, "values-left-out",
                                         "the values of this tensor were left out when it was printed");
        orw_diag_help(diag, "`onnxrw convert MODEL -o FILE.onnxtxt` writes text with every value");
    }
    orw_tensor *tensor = shaped_like(lexer, type, ORW_TYPE_TENSOR);
    if (tensor) {
        parse_entries(lexer, tensor);
    }
    return lexer->failed ? NULL : tensor;
}

static void parse_external_entry(orw_parser *parser, orw_external *external)
{
    orw_lexer *lexer = &parser->lexer;
    const char *key = orw_parse_name(lexer);
    orw_lexer_expect(lexer, ':');
    size_t offset = lexer->token.offset;
    const char *value = orw_parse_name(lexer);
    int64_t *number = NULL;
    if (strcmp(key, "location") == 0) {
        external->location = orw_strdup(parser->model->arena, value);
    } else if (strcmp(key, "offset") == 0) {
        number = &external->offset;
    } else if (strcmp(key, "length") == 0) {
        number = &external->length;
    }
    if (number && (!orw_parse_int(value, number) || *number < 0)) {
        orw_lexer_error(lexer, offset, "bad-number", "the %s must be a number of bytes", key);
    }
}

static const orw_tensor *parse_external(orw_parser *parser, const orw_type *type)
{
    orw_lexer *lexer = &parser->lexer;
    orw_tensor *tensor = shaped_like(lexer, type, ORW_TYPE_TENSOR);
    orw_external *external = ORW_NEW(parser->model->arena, orw_external);
    external->length = ORW_UNKNOWN;
    size_t start = orw_lexer_next(lexer).offset;
    for (size_t i = 0; orw_list_continues(lexer, i, ']'); i++) {
        parse_external_entry(parser, external);
    }
    if (!external->location) {
        orw_lexer_error(lexer, start, "bad-tensor", "external data needs a \"location\"");
    }
    if (!tensor || lexer->failed) {
        return NULL;
    }
    tensor->external = external;
    orw_resolve_external(parser->model, tensor);
    return tensor;
}

static const orw_tensor *parse_dense(orw_parser *parser, const orw_type *type)
{
    orw_lexer *lexer = &parser->lexer;
    if (lexer->token.kind == '[' && orw_lexer_peek(lexer, 2).kind == ':') {
        return parse_external(parser, type);
    }
    return orw_parse_tensor_data(lexer, type);
}

static const orw_tensor *parse_sparse_part(orw_parser *parser)
{
    const orw_type *type = orw_parse_type(&parser->lexer);
    orw_lexer_accept(&parser->lexer, '=');
    return parse_dense(parser, type);
}

static const orw_tensor *parse_sparse(orw_parser *parser, const orw_type *type)
{
    orw_lexer *lexer = &parser->lexer;
    orw_tensor *tensor = shaped_like(lexer, type, ORW_TYPE_SPARSE);
    if (!tensor || !orw_lexer_expect(lexer, '{')) {
        return NULL;
    }
    size_t offset = lexer->token.offset;
    tensor->sparse_values = parse_sparse_part(parser);
    if (tensor->sparse_values && tensor->sparse_values->dtype != tensor->dtype) {
        orw_lexer_error(lexer, offset, "bad-tensor", "the values must be of type %s", orw_dtype_name(tensor->dtype));
    }
    orw_lexer_expect(lexer, ',');
    tensor->sparse_indices = parse_sparse_part(parser);
    return orw_lexer_expect(lexer, '}') ? tensor : NULL;
}

const orw_tensor *orw_parse_payload(orw_parser *parser, const orw_type *type, const char *name)
{
    orw_arena *outer = parser->lexer.arena;
    parser->lexer.arena = orw_arena_new(outer);
    const orw_tensor *tensor =
        type && type->kind == ORW_TYPE_SPARSE ? parse_sparse(parser, type) : parse_dense(parser, type);
    if (tensor) {
        orw_tensor named = *tensor;
        named.name = name;
        tensor = orw_model_keep_tensor(parser->model, &named);
    }
    orw_arena_free(parser->lexer.arena);
    parser->lexer.arena = outer;
    return tensor;
}
