/* Hashes of what tensors hold. They notice change; they are no defence against forgery. */
#ifndef ORW_TEXT_DIGEST_H
#define ORW_TEXT_DIGEST_H

#include "ir/tensor.h"

/* Covers the type, the shape and the values, however the file stores them. Returns false if the values cannot be read,
 * and then covers what the tensor says about them. */
bool orw_tensor_digest(uint64_t *out, orw_arena *arena, const orw_tensor *tensor);

#endif
