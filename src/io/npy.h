/* NumPy's .npy files. */
#ifndef ORW_IO_NPY_H
#define ORW_IO_NPY_H

#include "ir/tensor.h"

/* Takes any bytes. Returns NULL, with the reason in `problem`, for what is not an array of numbers or text. */
const orw_tensor *orw_npy_parse(orw_arena *arena, orw_bytes file, const char **problem);

/* Whether the format can hold it. bfloat16 is written as float. */
bool orw_npy_holds(orw_dtype dtype);
void orw_npy_write(orw_buffer *out, const orw_tensor *tensor);

#endif
