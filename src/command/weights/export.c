/* Writes weights to a safetensors, .npz or .npy file, or to a folder of .npy files. */
#include "base/escape.h"
#include "command/weights/inventory.h"
#include "command/weights/safetensors.h"
#include "io/io.h"
#include "io/source.h"
#include "os/folder.h"

typedef struct format {
    const char *suffix;
    bool (*holds)(orw_dtype dtype);
    bool (*write)(orw_buffer *out, const orw_arrays *arrays);
} format;

static bool write_npy(orw_buffer *out, const orw_arrays *arrays)
{
    return orw_npy_write(out, arrays->items[0].tensor);
}

static const format safetensors = {".safetensors", orw_safetensors_holds, orw_safetensors_write};
static const format npz = {".npz", orw_npy_holds, orw_npz_write};
static const format npy = {".npy", orw_npy_holds, write_npy};

typedef struct exporting {
    orw_context *context;
    orw_model *model;
    const format *format;
    orw_arrays arrays; /* of the file at hand */
} exporting;

static const format *format_of(const char *path)
{
    if (orw_has_suffix(path, safetensors.suffix)) {
        return &safetensors;
    }
    return orw_has_suffix(path, npz.suffix) ? &npz : &npy;
}

static bool has_right_size(const orw_tensor *tensor)
{
    int64_t bytes = orw_tensor_bytes(tensor);
    uint64_t stored = tensor->data ? tensor->size : tensor->span.size;
    return bytes >= 0 && (tensor->varints || stored == (uint64_t)bytes);
}

static const char *objection_to(const exporting *export, const orw_weight *weight)
{
    const orw_tensor *tensor = weight->tensor;
    if (tensor->fault) {
        return tensor->fault->message;
    }
    if (tensor->sparse_values) {
        return "is sparse";
    }
    if (!export->format->holds(tensor->dtype)) {
        return orw_format(export->context->arena, "is of type %s, which a %s file cannot hold",
                          orw_dtype_name(tensor->dtype), export->format->suffix);
    }
    if (export->format == &safetensors && !orw_safetensors_allows(weight->name)) {
        return "has a name that a .safetensors file cannot hold";
    }
    return has_right_size(tensor) ? NULL : "has values that do not fit its shape";
}

static orw_status check_weights(const exporting *export, const orw_inventory *inventory)
{
    for (size_t i = 0; i < inventory->weights.count; i++) {
        const orw_weight *weight = inventory->weights.items[i];
        const char *objection = objection_to(export, weight);
        if (objection) {
            orw_diag *diag = orw_error(export->context->diags, "cannot-export", export->model->path,
                                       "the weight '%s' %s", weight->name, objection);
            orw_diag_help(diag, "leave it out with --exclude");
            return ORW_REFUSED;
        }
    }
    return ORW_OK;
}

static orw_status produce(orw_buffer *out, void *closure)
{
    const exporting *export = closure;
    orw_diags *diags = export->context->diags;
    bool is_whole = export->format->write(out, &export->arrays);
    orw_files files = {.arena = out->arena};
    for (size_t i = 0; i < export->arrays.count; i++) {
        orw_files_add(&files, export->arrays.items[i].tensor->span.file);
    }
    ORW_TRY(orw_files_verify(&files, diags));
    if (!is_whole) {
        orw_error(diags, "cannot-export", export->model->path, "a weight is damaged, or its name is too long");
        return ORW_REFUSED;
    }
    return ORW_OK;
}

static orw_status check_path(const exporting *export, const char *path)
{
    if (orw_model_reads(export->model, path)) {
        orw_error(export->context->diags, "file-clash", path, "would be written over the model or its weights");
        return ORW_FAILED;
    }
    return ORW_OK;
}

static orw_status write_file(exporting *export, const char *path, orw_weight *const *weights, size_t count)
{
    ORW_TRY(check_path(export, path));
    export->arrays.count = 0;
    for (size_t i = 0; i < count; i++) {
        ORW_PUSH(export->context->arena, &export->arrays, (orw_array){weights[i]->name, weights[i]->tensor});
    }
    return orw_write_file(export->context->arena, path, produce, export, export->context->diags);
}

static orw_status write_folder(exporting *export, const char *folder, const orw_inventory *inventory)
{
    orw_arena *arena = export->context->arena;
    orw_strings paths = {0};
    for (size_t i = 0; i < inventory->weights.count; i++) {
        const char *name = orw_weight_file_name(arena, inventory->weights.items[i]->name);
        ORW_PUSH(arena, &paths, orw_path_join(arena, folder, name));
        ORW_TRY(check_path(export, paths.items[i]));
    }
    int error = orw_folder_make(arena, folder);
    if (error) {
        orw_error(export->context->diags, "cannot-write", folder, "cannot make the folder: %s", strerror(error));
        return ORW_FAILED;
    }
    for (size_t i = 0; i < paths.count; i++) {
        ORW_TRY(write_file(export, paths.items[i], &inventory->weights.items[i], 1));
        orw_progress(export->context->diags, "exporting", i + 1, paths.count);
    }
    return ORW_OK;
}

/* A misspelt suffix must not make a folder. */
static bool names_folder(const char *path)
{
    return orw_path_is_folder(path) || (*path && strcmp(path, "-") != 0 && !strchr(orw_path_name(path), '.'));
}

static orw_status write_weights(exporting *export, const char *path, const orw_inventory *inventory)
{
    size_t count = inventory->weights.count;
    orw_diags *diags = export->context->diags;
    if (!orw_has_suffix(path, export->format->suffix)) {
        if (names_folder(path)) {
            return write_folder(export, path, inventory);
        }
        orw_diag_help(orw_error(diags, "usage", NULL, "cannot tell the format of '%s'", path),
                      "end it in .safetensors, .npz or .npy, or in / for a folder of .npy files");
        return ORW_FAILED;
    }
    if (export->format == &npy && count != 1) {
        orw_diag_help(orw_error(diags, "usage", path, "a .npy file holds one weight, but %zu are chosen", count),
                      "choose one with --name, or export to a folder or a .safetensors file");
        return ORW_FAILED;
    }
    return write_file(export, path, inventory->weights.items, count);
}

orw_status orw_export_weights(const orw_job *job, orw_model *model, const orw_inventory *inventory, const char *path)
{
    exporting export = {job->context, model, format_of(path)};
    ORW_TRY(check_weights(&export, inventory));
    ORW_TRY(write_weights(&export, path, inventory));
    size_t count = inventory->weights.count;
    orw_note(job->context->diags, NULL, "wrote %s (%zu weight%s)", path, count, orw_plural(count));
    return ORW_OK;
}
