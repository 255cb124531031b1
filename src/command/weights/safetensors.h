/* The safetensors format: the length of a header, the header as JSON, and the tensors' bytes without gaps. */
#ifndef ORW_COMMAND_WEIGHTS_SAFETENSORS_H
#define ORW_COMMAND_WEIGHTS_SAFETENSORS_H

#include "io/npz.h"

bool orw_safetensors_holds(orw_dtype dtype);
/* Whether a tensor can have this name there. */
bool orw_safetensors_allows(const char *name);
/* Reads the tensors piece by piece, and returns false if it cannot. */
bool orw_safetensors_write(orw_buffer *out, const orw_arrays *arrays);

/* Reads the header, and gives each tensor as a span of the file. Returns the problem, or NULL. */
const char *orw_safetensors_open(orw_arrays *out, orw_arena *arena, orw_file *file);

#endif
