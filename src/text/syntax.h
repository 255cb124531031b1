/* The facts of the syntax that the parser and the printer must agree on. Private to text/. */
#ifndef ORW_TEXT_SYNTAX_H
#define ORW_TEXT_SYNTAX_H

#include "ir/attribute.h"

/* Whether the word is inf, infinity or nan, in any case. */
bool orw_is_real_word(orw_bytes word);
bool orw_is_type_word(orw_bytes word);
/* "seq", "map", ...; NULL for a dense tensor. */
const char *orw_type_kind_word(orw_type_kind kind);

bool orw_attribute_is_list(const orw_attribute *attribute);
/* One value of a list, as a nameless attribute. */
orw_attribute orw_attribute_item(const orw_attribute *attribute, size_t index);

/* How a tensor's numbers are written: as in the typed fields of TensorProto. So a complex element is two reals, a small
 * float is the integer of its bits, and elements of 2 or 4 bits share an integer for each byte. */
typedef struct orw_entries {
    orw_dtype real; /* ORW_FLOAT or ORW_DOUBLE if they are reals */
    int bits;       /* of one */
    uint64_t count;
} orw_entries;

/* Needs valid dimensions. */
orw_entries orw_tensor_entries(const orw_tensor *tensor);

static inline int orw_fraction_bits(orw_dtype real)
{
    return real == ORW_FLOAT ? 23 : 52;
}

#endif
