/* Splits text into tokens, and names the characters that do not belong in it. */
#include "text/lexer.h"

#include "base/bounds.h"
#include "base/escape.h"

#include <string.h>

static const char marks[] = "()[]{}<>,=:;?$@+-*/.|";

static const struct {
    const char *text;
    int kind;
} long_marks[] = {
    {"->", ORW_TOKEN_ARROW},   {"=>", ORW_TOKEN_RETURNS},  {"==", ORW_TOKEN_EQUAL},     {"!=", ORW_TOKEN_UNEQUAL},
    {"<=", ORW_TOKEN_AT_MOST}, {">=", ORW_TOKEN_AT_LEAST}, {"...", ORW_TOKEN_ELLIPSIS},
};

/* The first row that holds a character describes it. */
static const struct {
    uint32_t first, last;
    const char *what, *help;
} strays[] = {
    {0, 0x1f, "control character", "is this a binary file?"},
    {'\'', '\'', "single quote", "a string stands in double quotes"},
    {'&', '&', "character", "a rule joins conditions with `and`"},
    {'|', '|', "character", "a rule joins conditions with `or`"},
    {'!', '!', "character", "a rule negates a condition with `not`"},
    {0xa0, 0xa0, "no-break space", "replace it by an ordinary space"},
    {0x2000, 0x200f, "invisible character", "delete it, or replace it by an ordinary space"},
    {0x2010, 0x2015, "typographic dash", "write a plain '-'"},
    {0x2018, 0x201f, "curly quote", "write a straight double quote: \""},
    {0x2026, 0x2026, "typographic ellipsis", "write three dots"},
    {0x2192, 0x2192, "typographic arrow", "write '->'"},
    {0x2212, 0x2212, "typographic minus", "write a plain '-'"},
    {0xfeff, 0xfeff, "byte-order mark", "delete it; it may stand only at the start of a file"},
    {0, UINT32_MAX, "character", "a name with anything but letters, digits and '_' stands in double quotes"},
};

static size_t byte_order_mark(orw_bytes text)
{
    if (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0) {
        return 3;
    }
    return 0;
}

void orw_text_locate(const orw_text *text, size_t offset, orw_diag *diag)
{
    orw_bytes whole = text->file_content.size ? text->file_content : text->content;
    size_t skipped = byte_order_mark(whole);
    if (text->offsets) {
        offset = text->offsets[orw_smaller(offset, text->content.size)];
    }
    if (skipped) {
        whole = (orw_bytes){whole.data + skipped, whole.size - skipped};
    }
    diag->file = orw_strdup(diag->arena, text->file);
    orw_diag_locate(diag, whole, offset > skipped ? offset - skipped : 0);
}

orw_diag *orw_lexer_error(orw_lexer *lexer, size_t offset, const char *code, const char *pattern, ...)
{
    bool is_heard = !lexer->failed && lexer->diags;
    orw_diags unheard = {.arena = lexer->arena};
    va_list arguments;
    va_start(arguments, pattern);
    orw_diag *diag = orw_vreport(is_heard ? lexer->diags : &unheard, ORW_ERROR, code, NULL, pattern, arguments);
    va_end(arguments);
    if (is_heard) {
        orw_text_locate(lexer->text, offset, diag);
    }
    lexer->failed = true;
    lexer->token.kind = ORW_TOKEN_END;
    lexer->token.size = 0;
    return diag;
}

/* NUL past the end. */
static char at(const orw_lexer *lexer, size_t offset)
{
    if (offset >= lexer->text->content.size) {
        return '\0';
    }
    return lexer->text->content.data[offset];
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

size_t orw_identifier_length(const char *text)
{
    const char *end = text;
    while (is_letter(*end) || is_digit(*end)) {
        end++;
    }
    return is_letter(*text) ? (size_t)(end - text) : 0;
}

static void notice_note(orw_lexer *lexer, size_t offset)
{
    size_t end = offset + strlen(ORW_NOTE_MARK);
    if (end <= lexer->text->content.size &&
        memcmp(lexer->text->content.data + offset, ORW_NOTE_MARK, end - offset) == 0) {
        lexer->token.note = end;
    }
}

static size_t skip_blanks(orw_lexer *lexer, size_t offset)
{
    for (bool in_comment = false; offset < lexer->text->content.size; offset++) {
        char c = at(lexer, offset);
        if (c == '\n' || c == '\r') {
            in_comment = false;
            lexer->token.starts_line = true;
        } else if (c == '#' && !in_comment) {
            in_comment = true;
            notice_note(lexer, offset);
        } else if (!in_comment && c != ' ' && c != '\t' && c != '\f' && c != '\v') {
            break;
        }
    }
    return offset;
}

static size_t skip_digits(const orw_lexer *lexer, size_t offset)
{
    while (is_digit(at(lexer, offset))) {
        offset++;
    }
    return offset;
}

static size_t skip_word(const orw_lexer *lexer, size_t offset)
{
    while (is_letter(at(lexer, offset)) || is_digit(at(lexer, offset))) {
        offset++;
    }
    return offset;
}

static void found(orw_lexer *lexer, int kind, size_t end)
{
    lexer->token.kind = kind;
    lexer->token.size = end - lexer->token.offset;
}

static void scan_number(orw_lexer *lexer, size_t start)
{
    size_t whole = skip_digits(lexer, start);
    size_t end = whole;
    if (at(lexer, whole) == '.' && at(lexer, whole + 1) != '.') {
        end = skip_digits(lexer, whole + 1);
    }
    if (at(lexer, end) == 'e' || at(lexer, end) == 'E') {
        size_t exponent = end + 1 + (at(lexer, end + 1) == '+' || at(lexer, end + 1) == '-');
        if (is_digit(at(lexer, exponent))) {
            end = skip_digits(lexer, exponent);
        }
    }
    found(lexer, end == whole ? ORW_TOKEN_INTEGER : ORW_TOKEN_REAL, end);
    if (is_letter(at(lexer, end))) {
        orw_diag *diag = orw_lexer_error(lexer, start, "bad-number", "this is neither a number nor a name");
        orw_diag_help(diag, "a number is decimal and has no suffix; a name that starts with a digit needs quotes");
    }
}

static void scan_string(orw_lexer *lexer, size_t start)
{
    for (size_t i = start + 1; i < lexer->text->content.size; i += at(lexer, i) == '\\' ? 2 : 1) {
        if (at(lexer, i) == '"') {
            found(lexer, ORW_TOKEN_STRING, i + 1);
            return;
        }
    }
    orw_diag *diag = orw_lexer_error(lexer, start, "open-string", "this string never ends");
    orw_diag_help(diag, "a straight double quote is missing here or earlier; a curly quote does not end a string");
}

static void report_stray(orw_lexer *lexer, size_t offset)
{
    orw_bytes text = lexer->text->content;
    uint32_t code = 0;
    size_t length = orw_utf8_decode(text.data + offset, text.size - offset, &code);
    if (length == 0 || code == 0) {
        bool is_wide = offset < 2 && text.size > 3 && (!text.data[2] || !text.data[3]);
        orw_diag *diag = orw_lexer_error(lexer, offset, "bad-encoding", "the text is %s",
                                         is_wide ? "UTF-16, not UTF-8" : "not UTF-8");
        orw_diag_help(diag, "save it as UTF-8");
        return;
    }
    size_t row = 0;
    while (code < strays[row].first || code > strays[row].last) {
        row++;
    }
    orw_diag *diag = orw_lexer_error(lexer, offset, "stray-character", "unexpected %s '%.*s' (U+%04X)",
                                     strays[row].what, (int)length, text.data + offset, (unsigned)code);
    orw_diag_help(diag, "%s", strays[row].help);
}

static void scan_mark(orw_lexer *lexer, size_t start)
{
    char first = at(lexer, start);
    for (size_t i = 0; i < ORW_COUNT(long_marks); i++) {
        const char *mark = long_marks[i].text;
        if (first == mark[0] && at(lexer, start + 1) == mark[1] && (!mark[2] || at(lexer, start + 2) == mark[2])) {
            found(lexer, long_marks[i].kind, start + strlen(mark));
            return;
        }
    }
    if (first && strchr(marks, first)) {
        found(lexer, first, start + 1);
    } else {
        report_stray(lexer, start);
    }
}

static void scan(orw_lexer *lexer, size_t from)
{
    size_t start = skip_blanks(lexer, from);
    char first = at(lexer, start);
    /* The end is placed after the last token, where whatever is missing belongs. */
    lexer->token.offset = start < lexer->text->content.size ? start : from;
    if (start >= lexer->text->content.size) {
        found(lexer, ORW_TOKEN_END, from);
    } else if (is_letter(first)) {
        found(lexer, ORW_TOKEN_NAME, skip_word(lexer, start));
    } else if (is_digit(first) || (first == '.' && is_digit(at(lexer, start + 1)))) {
        scan_number(lexer, start);
    } else if (first == '"') {
        scan_string(lexer, start);
    } else {
        scan_mark(lexer, start);
    }
}

orw_lexer orw_lexer_start(orw_arena *arena, const orw_text *text, orw_diags *diags)
{
    orw_lexer lexer = {.text = text, .arena = arena, .diags = diags, .token.starts_line = true};
    scan(&lexer, byte_order_mark(text->content));
    return lexer;
}

orw_token orw_lexer_next(orw_lexer *lexer)
{
    orw_token token = lexer->token;
    if (token.kind != ORW_TOKEN_END) {
        lexer->token = (orw_token){0};
        scan(lexer, token.offset + token.size);
    }
    return token;
}

orw_token orw_lexer_peek(const orw_lexer *lexer, size_t ahead)
{
    orw_lexer copy = *lexer;
    copy.diags = NULL;
    for (size_t i = 0; i < ahead; i++) {
        orw_lexer_next(&copy);
    }
    return copy.token;
}

bool orw_lexer_accept(orw_lexer *lexer, int kind)
{
    if (lexer->token.kind != kind) {
        return false;
    }
    orw_lexer_next(lexer);
    return true;
}

bool orw_lexer_at_word(const orw_lexer *lexer, const char *word)
{
    orw_token token = lexer->token;
    const char *text = lexer->text->content.data + token.offset;
    return token.kind == ORW_TOKEN_NAME && *text == *word && strncmp(text, word, token.size) == 0 && !word[token.size];
}

static const char *describe_kind(orw_arena *arena, int kind)
{
    static const char *const classes[] = {"a name", "an integer", "a number", "a string"};
    for (size_t i = 0; i < ORW_COUNT(long_marks); i++) {
        if (long_marks[i].kind == kind) {
            return orw_format(arena, "'%s'", long_marks[i].text);
        }
    }
    if (kind == ORW_TOKEN_END) {
        return "the end";
    }
    return kind < ORW_TOKEN_NAME ? orw_format(arena, "'%c'", kind) : classes[kind - ORW_TOKEN_NAME];
}

orw_diag *orw_lexer_unexpected(orw_lexer *lexer, const char *what)
{
    enum {
        LONGEST_SHOWN = 60
    };
    orw_token token = lexer->token;
    const char *seen;
    if (token.kind == ORW_TOKEN_END || token.size > LONGEST_SHOWN) {
        seen = describe_kind(lexer->arena, token.kind);
    } else {
        seen = orw_format(lexer->arena, "'%.*s'", (int)token.size, lexer->text->content.data + token.offset);
    }
    return orw_lexer_error(lexer, token.offset, "syntax", "expected %s but found %s", what, seen);
}

bool orw_lexer_expect(orw_lexer *lexer, int kind)
{
    if (!orw_lexer_accept(lexer, kind)) {
        orw_lexer_unexpected(lexer, describe_kind(lexer->arena, kind));
    }
    return !lexer->failed;
}
