/* Hashes of what tensors and attributes hold. They notice change; they are no defence against forgery. */
#ifndef ORW_TEXT_DIGEST_H
#define ORW_TEXT_DIGEST_H

#include "ir/attribute.h"

/* Covers the type, the shape and the values, however the file stores them. Returns false if the values cannot be read,
 * and then covers what the tensor says about them. */
bool orw_tensor_digest(uint64_t *out, orw_arena *arena, const orw_tensor *tensor);
/* The same for an attribute's type and value. Of graphs it covers only their number. */
bool orw_attribute_digest(uint64_t *out, orw_arena *arena, const orw_attribute *attribute);

/* Adds a string, which may be NULL, or a number to a hash. */
uint64_t orw_hash_text(uint64_t hash, const char *text);
uint64_t orw_hash_number(uint64_t hash, uint64_t number);

#endif
