/* Keeps users' text as text in the formats that we write. */
#ifndef ORW_BASE_ESCAPE_H
#define ORW_BASE_ESCAPE_H

#include "base/buffer.h"

/* Decodes the character at `text`. Returns its length, or 0 if the bytes are not UTF-8. */
size_t orw_utf8_decode(const char *text, size_t size, uint32_t *character);
/* Writes the character's 1 to 4 bytes at `into` and returns their number. One past U+10FFFF becomes U+FFFD. */
size_t orw_utf8_encode(char *into, uint32_t character);
void orw_put_utf8(orw_buffer *out, uint32_t character);

/* Writes one line for a terminal: control characters, direction overrides and bad UTF-8 become escapes. */
void orw_put_visible(orw_buffer *out, const char *text);
/* Writes a JSON string with its quotes, or null for NULL. Bad UTF-8 becomes U+FFFD. */
void orw_put_json(orw_buffer *out, const char *text);

/* "s" unless `count` is 1. */
const char *orw_plural(uint64_t count);

#endif
