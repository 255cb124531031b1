/* Escaping for terminals and JSON. */
#include "base/escape.h"

#include <string.h>

size_t orw_utf8_decode(const char *text, size_t size, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (size > 0 && bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    size_t length = 0;
    while (size > 0 && length < 5 && (bytes[0] & (0x80U >> length))) {
        length++;
    }
    if (length < 2 || length > 4 || length > size) {
        return 0;
    }
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *character = code;
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

size_t orw_utf8_encode(char *into, uint32_t character)
{
    static const uint32_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    if (character > 0x10ffff) {
        character = 0xfffd;
    }
    size_t following = (size_t)(character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = following; i > 0; i--) {
        into[i] = (char)(0x80 | (character & 0x3f));
        character >>= 6;
    }
    into[0] = (char)(leads[following] | character);
    return following + 1;
}

void orw_put_utf8(orw_buffer *out, uint32_t character)
{
    char bytes[4];
    orw_buffer_add(out, bytes, orw_utf8_encode(bytes, character));
}

static bool steers_display(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

void orw_put_visible(orw_buffer *out, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = 0;
        size_t length = orw_utf8_decode(text, (size_t)(end - text), &code);
        if (length > 0 && !steers_display(code)) {
            orw_buffer_add(out, text, length);
        } else if (*text == '\n') {
            orw_buffer_put(out, "\\n");
        } else if (length > 1) {
            orw_buffer_printf(out, "\\u%04x", (unsigned)code);
        } else {
            orw_buffer_printf(out, "\\x%02x", (unsigned char)*text);
        }
        text += length ? length : 1;
    }
}

void orw_put_json(orw_buffer *out, const char *text)
{
    if (!text) {
        orw_buffer_put(out, "null");
        return;
    }
    orw_buffer_put(out, "\"");
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t code = 0;
        size_t length = orw_utf8_decode(text, (size_t)(end - text), &code);
        if (length == 0 || steers_display(code)) {
            orw_buffer_printf(out, "\\u%04x", length ? (unsigned)code : 0xfffdU);
        } else {
            if (code == '"' || code == '\\') {
                orw_buffer_put(out, "\\");
            }
            orw_buffer_add(out, text, length);
        }
        text += length ? length : 1;
    }
    orw_buffer_put(out, "\"");
}

const char *orw_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
