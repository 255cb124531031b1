/* Quoted strings and their escapes, in both directions. */
#include "base/escape.h"
#include "text/printer.h"

#include <string.h>

/* The value of `count` hexadecimal digits, or -1. The closing quote stops it before the end of the text. */
static int hexadecimal(const char *text, size_t count)
{
    static const char digits[] = "0123456789abcdef0123456789ABCDEF";
    int value = 0;
    for (size_t i = 0; i < count; i++) {
        const char *digit = memchr(digits, text[i], sizeof digits - 1);
        if (!digit) {
            return -1;
        }
        value = value * 16 + (int)(digit - digits) % 16;
    }
    return value;
}

/* The character that a backslash and this letter stand for. */
static char escaped_by(char letter)
{
    switch (letter) {
    case 'n':
        return '\n';
    case 't':
        return '\t';
    case 'r':
        return '\r';
    default:
        return letter;
    }
}

/* Decodes what follows a backslash, and returns its length. */
static size_t unescape(char **into, const char *text)
{
    size_t digits = *text == 'u' ? 4 : 2;
    int code = *text == 'u' || *text == 'x' ? hexadecimal(text + 1, digits) : -1;
    if (code < 0) {
        *(*into)++ = escaped_by(*text);
        return 1;
    }
    if (*text == 'u') {
        *into += orw_utf8_encode(*into, (uint32_t)code);
    } else {
        *(*into)++ = (char)code;
    }
    return 1 + digits;
}

/* Whether an editor or git has given the whole file CRLF line ends, those inside its strings too. */
static bool has_crlf_lines(orw_bytes text)
{
    const char *newline = memchr(text.data, '\n', text.size);
    return newline && newline > text.data && newline[-1] == '\r';
}

orw_bytes orw_token_text(const orw_lexer *lexer, orw_token token)
{
    const char *text = token.size ? lexer->text->content.data + token.offset : "";
    char *copy = orw_strndup(lexer->arena, text, token.size);
    if (token.kind != ORW_TOKEN_STRING) {
        return (orw_bytes){copy, token.size};
    }
    char *into = copy;
    for (size_t i = 1; i + 1 < token.size; i++) {
        if (text[i] == '\\') {
            i += unescape(&into, text + i + 1);
        } else if (text[i] != '\r' || text[i + 1] != '\n' || !has_crlf_lines(lexer->text->content)) {
            *into++ = text[i];
        }
    }
    *into = '\0';
    return (orw_bytes){copy, (size_t)(into - copy)};
}

/* Returns how many bytes it took. ONNX's own parser knows no escapes, so exact text has as few as it can. */
static size_t put_character(orw_printer *printer, const char *text, size_t size)
{
    uint32_t code = 0;
    size_t length = orw_utf8_decode(text, size, &code);
    if (length == 0 || code == 0) {
        orw_buffer_printf(printer->out, "\\x%02x", (unsigned char)*text);
        return 1;
    }
    char character[5] = "";
    memcpy(character, text, length);
    if (code == '"' || code == '\\') {
        orw_buffer_put(printer->out, "\\");
    }
    if (printer->detail == ORW_PRINT_EXACT) {
        orw_buffer_put(printer->out, character);
    } else {
        orw_put_visible(printer->out, character);
    }
    return length;
}

void orw_put_string(orw_printer *printer, orw_bytes text)
{
    orw_buffer_put(printer->out, "\"");
    for (size_t i = 0; i < text.size;) {
        size_t end = i;
        while (end < text.size && text.data[end] >= ' ' && text.data[end] <= '~' && text.data[end] != '"' &&
               text.data[end] != '\\') {
            end++;
        }
        orw_buffer_add(printer->out, text.data + i, end - i);
        i = end;
        if (i < text.size) {
            i += put_character(printer, text.data + i, text.size - i);
        }
    }
    orw_buffer_put(printer->out, "\"");
}

void orw_put_quoted(orw_printer *printer, const char *text)
{
    orw_put_string(printer, (orw_bytes){text, strlen(text)});
}

void orw_put_name(orw_printer *printer, const char *name)
{
    if (name && *name && !name[orw_identifier_length(name)]) {
        orw_buffer_put(printer->out, name);
    } else {
        orw_put_quoted(printer, name ? name : "");
    }
}

void orw_put_domain(orw_printer *printer, const char *domain)
{
    const char *part = domain;
    size_t length = orw_identifier_length(part);
    while (length > 0 && part[length] == '.') {
        part += length + 1;
        length = orw_identifier_length(part);
    }
    if (length > 0 && !part[length]) {
        orw_buffer_put(printer->out, domain);
    } else {
        orw_put_quoted(printer, domain);
    }
}
