/* Parses types. */
#include "base/limits.h"
#include "base/suggest.h"
#include "text/parser.h"

#include <string.h>

const char *orw_type_kind_word(orw_type_kind kind)
{
    static const char *const words[] = {
        [ORW_TYPE_SPARSE] = "sparse_tensor", [ORW_TYPE_SEQUENCE] = "seq",
        [ORW_TYPE_OPTIONAL] = "optional",    [ORW_TYPE_MAP] = "map",
        [ORW_TYPE_OPAQUE] = "opaque",
    };
    return words[kind];
}

static bool is_word(orw_bytes word, const char *other)
{
    return word.size > 0 && *word.data == *other && strncmp(word.data, other, word.size) == 0 && !other[word.size];
}

static orw_type_kind kind_named(orw_bytes word)
{
    for (orw_type_kind kind = ORW_TYPE_SPARSE; kind <= ORW_TYPE_OPAQUE; kind++) {
        if (is_word(word, orw_type_kind_word(kind))) {
            return kind;
        }
    }
    return ORW_TYPE_TENSOR;
}

/* Negative for no type, since "undefined" is one. */
static orw_dtype dtype_named(orw_bytes word)
{
    orw_dtype dtype = ORW_DTYPE_COUNT - 1;
    while (dtype >= 0 && !is_word(word, orw_dtype_name(dtype))) {
        dtype--;
    }
    return dtype;
}

bool orw_is_type_word(orw_bytes word)
{
    return dtype_named(word) >= 0 || kind_named(word) != ORW_TYPE_TENSOR;
}

bool orw_at_type(const orw_lexer *lexer)
{
    return lexer->token.kind == ORW_TOKEN_NAME && orw_is_type_word(orw_current_text(lexer));
}

static void report_unknown_type(orw_lexer *lexer)
{
    static const char *const foreign[][2] = {
        {"float32", "float"}, {"float64", "double"}, {"half", "float16"}, {"int", "int64"}, {"long", "int64"},
    };
    orw_nearest nearest = {.typed = orw_token_text(lexer, lexer->token).data};
    for (orw_dtype dtype = 1; dtype < ORW_DTYPE_COUNT; dtype++) {
        orw_nearest_offer(&nearest, orw_dtype_name(dtype));
    }
    for (size_t i = 0; i < ORW_COUNT(foreign); i++) {
        if (strcmp(nearest.typed, foreign[i][0]) == 0) {
            nearest.best = foreign[i][1];
        }
    }
    orw_diag *diag = orw_lexer_error(lexer, lexer->token.offset, "unknown-type", "'%s' is not a type", nearest.typed);
    orw_diag_suggest(diag, nearest.best);
}

static orw_dtype parse_dtype(orw_lexer *lexer)
{
    orw_dtype dtype = dtype_named(orw_current_text(lexer));
    if (lexer->token.kind != ORW_TOKEN_NAME) {
        orw_lexer_unexpected(lexer, "a type");
    } else if (dtype < 0) {
        report_unknown_type(lexer);
    }
    orw_lexer_next(lexer);
    return dtype;
}

static orw_dim parse_dim(orw_lexer *lexer)
{
    if (orw_lexer_accept(lexer, '?')) {
        return (orw_dim){ORW_UNKNOWN, NULL};
    }
    if (orw_at_name(lexer)) {
        return (orw_dim){ORW_UNKNOWN, orw_parse_name(lexer)};
    }
    if (!orw_upcoming_number(lexer)) {
        orw_lexer_unexpected(lexer, "a size, a name or '?'");
    }
    return (orw_dim){orw_parse_integer(lexer), NULL};
}

/* `float` is a scalar, and `float[]` has an unknown rank. */
static void parse_tensor_type(orw_lexer *lexer, orw_type *type)
{
    type->dtype = parse_dtype(lexer);
    type->rank = 0;
    if (orw_lexer_accept(lexer, '[')) {
        ORW_VEC(orw_dim) dims = {0};
        while (orw_list_continues(lexer, dims.count, ']')) {
            ORW_PUSH(lexer->arena, &dims, parse_dim(lexer));
        }
        type->rank = dims.count ? (int)dims.count : ORW_UNKNOWN;
        if (dims.count) {
            type->dims = dims.items;
        }
    }
}

static void parse_opaque(orw_lexer *lexer, orw_type *type)
{
    type->name = orw_at_name(lexer) ? orw_parse_dotted_name(lexer) : NULL;
    if (orw_lexer_accept(lexer, ',')) {
        type->domain = type->name;
        type->name = orw_at_name(lexer) ? orw_parse_dotted_name(lexer) : NULL;
    }
}

static const orw_type *parse_nested_type(orw_lexer *lexer, int depth)
{
    if (depth > ORW_MAX_NESTING) {
        orw_lexer_error(lexer, lexer->token.offset, "too-deep", "types are nested more than %d deep", ORW_MAX_NESTING);
        return NULL;
    }
    orw_type *type = orw_type_wrap(lexer->arena, kind_named(orw_current_text(lexer)), NULL);
    if (type->kind == ORW_TYPE_TENSOR) {
        parse_tensor_type(lexer, type);
        return type;
    }
    orw_lexer_next(lexer);
    orw_lexer_expect(lexer, '(');
    if (type->kind == ORW_TYPE_MAP) {
        type->dtype = parse_dtype(lexer);
        orw_lexer_expect(lexer, ',');
    }
    if (type->kind == ORW_TYPE_SPARSE) {
        parse_tensor_type(lexer, type);
    } else if (type->kind == ORW_TYPE_OPAQUE) {
        parse_opaque(lexer, type);
    } else if (lexer->token.kind != ')') {
        type->element = parse_nested_type(lexer, depth + 1);
    }
    orw_lexer_expect(lexer, ')');
    return type;
}

const orw_type *orw_parse_type(orw_lexer *lexer)
{
    const orw_type *type = parse_nested_type(lexer, 0);
    return lexer->failed ? NULL : type;
}
