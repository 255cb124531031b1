/* Writes the files that pass between us and a runner. */
#include "fit/files.h"

#include "fit/ruling.h"
#include "io/io.h"
#include "io/npy.h"
#include "io/npz.h"
#include "os/folder.h"
#include "os/process.h"

#include <errno.h>

static void clear_folder(void *path)
{
    orw_folder_clear(path);
}

orw_status orw_scratch_folder(const char **out, orw_arena *arena, orw_diags *diags)
{
    int error = orw_folder_temporary(out, arena);
    if (!error) {
        *out = orw_real_path(arena, *out);
        error = *out ? 0 : errno;
    }
    if (error) {
        orw_diag *diag = orw_error(diags, "cannot-run", orw_folder_for_temporaries(),
                                   "cannot make a temporary folder: %s", strerror(error));
        orw_diag_help(diag, "set TMPDIR to a folder with room for a few copies of the model");
        return ORW_FAILED;
    }
    orw_arena_defer(arena, clear_folder, (void *)*out);
    return ORW_OK;
}

orw_status orw_write_quietly(orw_model *model, const char *path, orw_diags *diags)
{
    orw_diags all = {.arena = diags->arena};
    orw_status status = orw_write_binary(model, path, ORW_DATA_AS_IS, &all);
    for (size_t i = 0; status != ORW_OK && i < all.list.count; i++) {
        ORW_PUSH(diags->arena, &diags->list, all.list.items[i]);
    }
    diags->errors += all.errors;
    return status;
}

static orw_status put_bytes(orw_buffer *out, void *closure)
{
    const orw_bytes *bytes = closure;
    orw_buffer_add(out, bytes->data, bytes->size);
    return ORW_OK;
}

orw_status orw_write_bytes(orw_arena *arena, const char *path, orw_bytes content, orw_diags *diags)
{
    return orw_write_file(arena, path, put_bytes, &content, diags);
}

orw_status orw_pack_inputs(orw_bytes *out, orw_arena *arena, const orw_data *inputs, orw_diags *diags)
{
    orw_data tensors = orw_flattened(arena, inputs);
    orw_arrays arrays = {0};
    for (size_t i = 0; i < tensors.count; i++) {
        const orw_datum *input = &tensors.items[i];
        if (!orw_npy_holds(input->tensor->dtype)) {
            orw_error(diags, "bad-input", NULL, "input '%s' is %s, which an .npz file cannot hold", input->name,
                      orw_datum_describe(arena, input));
            return ORW_FAILED;
        }
        ORW_PUSH(arena, &arrays, (orw_array){input->name, input->tensor});
    }
    orw_buffer file = {.arena = arena};
    if (!orw_npz_write(&file, &arrays)) {
        orw_error(diags, "bad-input", NULL, "the name of an input is too long for an .npz file");
        return ORW_FAILED;
    }
    *out = (orw_bytes){file.data, file.size};
    return ORW_OK;
}
