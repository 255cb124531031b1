/* Parses lists, names, strings and numbers. */
#include "base/number.h"
#include "os/words.h"
#include "text/parser.h"

#include <inttypes.h>
#include <string.h>

orw_bytes orw_current_text(const orw_lexer *lexer)
{
    return (orw_bytes){lexer->token.size ? lexer->text->content.data + lexer->token.offset : "", lexer->token.size};
}

void orw_parse_unexpected(orw_lexer *lexer, const char *what)
{
    bool may_be_name = lexer->token.size > 0 && strchr("-/.:0123456789", *orw_current_text(lexer).data);
    orw_diag *diag = orw_lexer_unexpected(lexer, what);
    if (may_be_name) {
        orw_diag_help(diag, "a name stands in double quotes unless it is a letter or '_' followed by those and digits");
    }
}

static bool accept_closer(orw_lexer *lexer, int closer)
{
    if (closer == '>' && lexer->token.kind == ORW_TOKEN_AT_LEAST) {
        lexer->token = (orw_token){.kind = '=', .offset = lexer->token.offset + 1, .size = 1};
        return true;
    }
    return orw_lexer_accept(lexer, closer);
}

bool orw_list_continues(orw_lexer *lexer, size_t index, int closer)
{
    bool is_separated = index == 0 || orw_lexer_accept(lexer, ',');
    if (accept_closer(lexer, closer)) {
        return false;
    }
    if (!is_separated) {
        orw_parse_unexpected(lexer, orw_format(lexer->arena, "',' or '%c'", closer));
    }
    return !lexer->failed;
}

bool orw_at_name(const orw_lexer *lexer)
{
    return lexer->token.kind == ORW_TOKEN_NAME || lexer->token.kind == ORW_TOKEN_STRING;
}

const char *orw_parse_name(orw_lexer *lexer)
{
    if (!orw_at_name(lexer)) {
        orw_parse_unexpected(lexer, "a name");
    }
    orw_token token = orw_lexer_next(lexer);
    orw_bytes name = orw_token_text(lexer, token);
    if (strlen(name.data) != name.size) {
        orw_lexer_error(lexer, token.offset, "bad-name", "a name cannot hold a NUL byte");
    }
    return name.data;
}

const char *orw_parse_dotted_name(orw_lexer *lexer)
{
    orw_buffer name = {.arena = lexer->arena};
    orw_buffer_put(&name, orw_parse_name(lexer));
    while (orw_lexer_accept(lexer, '.')) {
        orw_buffer_printf(&name, ".%s", orw_parse_name(lexer));
    }
    return orw_buffer_text(&name);
}

orw_bytes orw_parse_string(orw_lexer *lexer)
{
    orw_bytes text = orw_token_text(lexer, lexer->token);
    orw_lexer_expect(lexer, ORW_TOKEN_STRING);
    return text;
}

static bool accept_minus(orw_lexer *lexer)
{
    return !orw_lexer_accept(lexer, '+') && orw_lexer_accept(lexer, '-');
}

uint64_t orw_parse_bounded(orw_lexer *lexer, int64_t least, uint64_t most)
{
    size_t offset = lexer->token.offset;
    bool is_negative = accept_minus(lexer);
    orw_bytes digits = orw_current_text(lexer);
    if (!orw_lexer_expect(lexer, ORW_TOKEN_INTEGER)) {
        return 0;
    }
    uint64_t size = 0;
    bool overflows = false;
    for (size_t i = 0; i < digits.size; i++) {
        overflows |= __builtin_mul_overflow(size, 10, &size);
        overflows |= __builtin_add_overflow(size, digits.data[i] - '0', &size);
    }
    if (overflows || size > (is_negative ? 0 - (uint64_t)least : most)) {
        orw_lexer_error(lexer, offset, "bad-number", "this number must be between %" PRId64 " and %" PRIu64, least,
                        most);
    }
    return is_negative ? 0 - size : size;
}

int64_t orw_parse_integer(orw_lexer *lexer)
{
    return (int64_t)orw_parse_bounded(lexer, INT64_MIN, INT64_MAX);
}

static bool spells(orw_bytes word, const char *lower)
{
    return word.size == strlen(lower) && orw_same_letters(word.data, lower, word.size);
}

bool orw_is_real_word(orw_bytes word)
{
    return spells(word, "inf") || spells(word, "infinity") || spells(word, "nan");
}

/* The fraction field of an infinity, of the usual NaN, or of `nan(FRACTION)`. */
static uint64_t parse_special_fraction(orw_lexer *lexer, int fraction_bits)
{
    bool is_nan = spells(orw_current_text(lexer), "nan");
    orw_lexer_next(lexer);
    if (!is_nan) {
        return 0;
    }
    if (!orw_lexer_accept(lexer, '(')) {
        return UINT64_C(1) << (fraction_bits - 1);
    }
    size_t offset = lexer->token.offset;
    uint64_t fraction = orw_parse_bounded(lexer, 0, (UINT64_C(1) << fraction_bits) - 1);
    if (fraction == 0) {
        orw_lexer_error(lexer, offset, "bad-number", "the payload of a NaN cannot be 0");
    }
    orw_lexer_expect(lexer, ')');
    return fraction;
}

static uint64_t parse_finite_bits(orw_lexer *lexer, orw_dtype dtype)
{
    /* A tensor may have millions of numbers, so the usual ones are not copied into the arena. */
    char digits[40] = "";
    orw_bytes text = orw_current_text(lexer);
    if (text.size < sizeof digits) {
        text.data = memcpy(digits, text.data, text.size);
    } else {
        text = orw_token_text(lexer, lexer->token);
    }
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } number = {0};
    if (lexer->token.kind != ORW_TOKEN_INTEGER && lexer->token.kind != ORW_TOKEN_REAL) {
        orw_lexer_unexpected(lexer, "a number");
    } else if (dtype == ORW_FLOAT ? !orw_parse_float(text.data, &number.narrow)
                                  : !orw_parse_double(text.data, &number.wide)) {
        orw_lexer_error(lexer, lexer->token.offset, "bad-number", "this number is too large for a %s",
                        orw_dtype_name(dtype));
    }
    orw_lexer_next(lexer);
    return number.bits;
}

void orw_parse_real(orw_lexer *lexer, orw_dtype dtype, void *into)
{
    int width = orw_dtype_of(dtype)->bits;
    int fraction_bits = orw_fraction_bits(dtype);
    uint64_t sign = UINT64_C(1) << (width - 1);
    uint64_t bits = accept_minus(lexer) ? sign : 0;
    if (lexer->token.kind == ORW_TOKEN_NAME && orw_is_real_word(orw_current_text(lexer))) {
        bits |= (sign - (UINT64_C(1) << fraction_bits)) | parse_special_fraction(lexer, fraction_bits);
    } else {
        bits |= parse_finite_bits(lexer, dtype);
    }
    memcpy(into, &bits, (size_t)width / 8);
}

int orw_upcoming_number(const orw_lexer *lexer)
{
    orw_lexer ahead = *lexer;
    ahead.diags = NULL;
    accept_minus(&ahead);
    if (ahead.token.kind == ORW_TOKEN_NAME && orw_is_real_word(orw_current_text(&ahead))) {
        return ORW_TOKEN_REAL;
    }
    if (ahead.token.kind == ORW_TOKEN_INTEGER || ahead.token.kind == ORW_TOKEN_REAL) {
        return ahead.token.kind;
    }
    return 0;
}
