/* NumPy's .npz files: zip archives of .npy files. */
#ifndef ORW_IO_NPZ_H
#define ORW_IO_NPZ_H

#include "base/diag.h"
#include "io/npy.h"

typedef struct orw_array {
    const char *name;         /* its key, without ".npy" */
    const orw_tensor *tensor; /* loaded */
} orw_array;

typedef ORW_VEC(orw_array) orw_arrays;

/* Takes any bytes, and what numpy.savez and numpy.savez_compressed write. Returns the problem, or NULL. */
const char *orw_npz_parse(orw_arrays *out, orw_arena *arena, orw_bytes file);
/* The same for the file at `path`, with an error that names it. */
orw_status orw_npz_read(orw_arrays *out, orw_arena *arena, const char *path, orw_diags *diags);
/* NULL if no array has that name. */
const orw_tensor *orw_arrays_find(const orw_arrays *arrays, const char *name);

/* Each tensor must be loaded, and of a type that orw_npy_holds(). Returns false if a name is too long for a zip. */
bool orw_npz_write(orw_buffer *out, const orw_arrays *arrays);
/* The same, atomically, to `path`. */
orw_status orw_npz_save(orw_arena *arena, const char *path, const orw_arrays *arrays, orw_diags *diags);

#endif
