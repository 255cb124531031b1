/* The vector forms of the commonest casts. Private to ir/. */
#ifndef ORW_IR_BULK_CAST_VECTOR_H
#define ORW_IR_BULK_CAST_VECTOR_H

#include "ir/bulk_cast.h"

/* Each takes as many leading elements as the processor has a vector form for, perhaps none, and returns their number.
 */
size_t orw_vector_cast(void *out, const void *in, size_t count, orw_cast cast);
size_t orw_vector_magnitude(float *out, const float *in, size_t count);

#endif
