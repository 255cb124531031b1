/* NumPy's .npy files. */
#ifndef ORW_IO_NPY_H
#define ORW_IO_NPY_H

#include "base/buffer.h"
#include "ir/tensor.h"

bool orw_is_npy(orw_bytes file);
/* Takes any bytes. Returns NULL, with the reason in `problem`, for what is not an array of numbers or text. */
const orw_tensor *orw_npy_parse(orw_arena *arena, orw_bytes file, const char **problem);
/* The same for a regular file. Elements that need no conversion stay there, as a span. */
const orw_tensor *orw_npy_open(orw_arena *arena, orw_file *file, const char **problem);

/* Whether the format can hold it. bfloat16 is written as float. */
bool orw_npy_holds(orw_dtype dtype);
/* Reads the tensor piece by piece, and returns false if it cannot. */
bool orw_npy_write(orw_buffer *out, const orw_tensor *tensor);

#endif
