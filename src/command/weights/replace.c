/* Replaces weights by those of a safetensors, .npz or .npy file, or of a folder of .npy files.
 *
 * A new weight stays a span of its file until the model is written. */
#include "base/escape.h"
#include "base/suggest.h"
#include "command/weights/inventory.h"
#include "command/weights/safetensors.h"
#include "io/io.h"
#include "ir/constant.h"
#include "ir/payload.h"
#include "os/folder.h"

#include <math.h>

enum {
    MOST_COMPLAINTS = 10
};

typedef struct replacing {
    const orw_job *job;
    orw_model *model;
    orw_inventory inventory;
    orw_map done; /* of weights */
    orw_diag *last_complaint;
    size_t complaints;
} replacing;

/* A file for another model would otherwise get an error for each of its tensors. */
ORW_PRINTF(5, 6)
static void complain(replacing *self, const char *code, const char *path, const char *help, const char *pattern, ...)
{
    if (self->complaints++ >= MOST_COMPLAINTS) {
        self->last_complaint->repeats++;
        return;
    }
    va_list arguments;
    va_start(arguments, pattern);
    self->last_complaint = orw_vreport(self->job->context->diags, ORW_ERROR, code, path, pattern, arguments);
    va_end(arguments);
    self->last_complaint->help = help;
}

static void complain_of_name(replacing *self, const char *path, const char *name)
{
    const char *help = "`onnxrw weights --all` lists the names; --exclude leaves one out";
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; self->complaints < MOST_COMPLAINTS && i < self->inventory.weights.count; i++) {
        orw_nearest_offer(&nearest, self->inventory.weights.items[i]->name);
    }
    if (nearest.best) {
        help = orw_format(self->job->context->diags->arena, "did you mean '%s'?", nearest.best);
    }
    complain(self, "no-such-weight", path, help, "the model has no weight '%s'", name);
}

static bool has_same_shape(const orw_tensor *a, const orw_tensor *b)
{
    return a->rank == b->rank && (a->rank == 0 || memcmp(a->dims, b->dims, (size_t)a->rank * sizeof *a->dims) == 0);
}

static bool is_ordinary_float(orw_dtype dtype)
{
    return orw_dtype_of(dtype)->ordinary && orw_dtype_is_float(dtype);
}

static bool would_overflow(orw_arena *arena, const orw_tensor *tensor, orw_dtype dtype)
{
    orw_arena *scratch = orw_arena_new(arena);
    orw_pieces pieces = orw_pieces_of(scratch, tensor);
    size_t width = (size_t)orw_dtype_of(tensor->dtype)->bits / 8;
    orw_tensor *largest = orw_tensor_scalar(scratch, dtype, NULL);
    bool overflows = false;
    for (orw_bytes piece; !overflows && orw_pieces_next(&pieces, &piece);) {
        orw_tensor_set_double(largest, 0, orw_bulk_magnitude(piece.data, piece.size / width, tensor->dtype));
        overflows = isinf(orw_tensor_get_double(largest, 0));
    }
    orw_arena_free(scratch);
    return overflows;
}

/* The new tensor in the weight's type, or NULL after a complaint. */
static const orw_tensor *fitted(replacing *self, const char *path, const orw_weight *weight, const orw_tensor *tensor)
{
    orw_arena *arena = self->model->arena;
    orw_dtype wanted = weight->tensor->dtype;
    bool fits_shape = has_same_shape(weight->tensor, tensor);
    if (fits_shape && tensor->dtype == wanted) {
        return tensor;
    }
    bool can_cast = fits_shape && is_ordinary_float(wanted) && is_ordinary_float(tensor->dtype);
    if (!can_cast || !orw_options_on(&self->job->options, "cast")) {
        complain(self, "weight-mismatch", path, can_cast ? "--cast converts it" : NULL,
                 "'%s' is %s here, but %s in the model", weight->name, orw_weight_type(arena, tensor),
                 orw_weight_type(arena, weight->tensor));
        return NULL;
    }
    if (would_overflow(arena, tensor, wanted)) {
        complain(self, "weight-mismatch", path, NULL, "'%s' has values too large for %s", weight->name,
                 orw_dtype_name(wanted));
        return NULL;
    }
    return orw_tensor_cast_lazily(self->model, tensor, (orw_cast){tensor->dtype, wanted, 0});
}

/* The weight keeps its doc string, and its place inside or outside the model. */
static void install(orw_model *model, const orw_weight *weight, const orw_tensor *tensor)
{
    static const orw_external in_no_file_yet = {.location = "", .length = ORW_UNKNOWN};
    orw_tensor heir = *tensor;
    heir.name = weight->tensor->name;
    heir.origin = weight->tensor->sparse_values ? (orw_origin){0} : weight->tensor->origin;
    heir.external = weight->tensor->external ? &in_no_file_yet : NULL;
    const orw_tensor *kept = orw_model_keep_tensor(model, &heir);
    orw_value *value = weight->value;
    if (value->is_initializer) {
        orw_graph_set_initializer(value->graph, value, kept);
    } else {
        orw_attribute attribute = *orw_node_attribute(value->producer, "value");
        attribute.tensor = kept;
        orw_node_set_attribute(value->producer, &attribute);
    }
    value->facts = NULL;
}

static void replace(replacing *self, const char *path, const char *name, const orw_tensor *tensor)
{
    const orw_weight *weight = orw_map_get(&self->inventory.by_name, name);
    if (!orw_weight_is_wanted(self->job, name)) {
        return;
    }
    if (!weight) {
        complain_of_name(self, path, name);
        return;
    }
    void **earlier = orw_map_slot_pointer(self->model->arena, &self->done, weight);
    if (*earlier) {
        complain(self, "weight-mismatch", path, NULL, "'%s' is also in %s", name, (const char *)*earlier);
        return;
    }
    *earlier = (void *)path;
    tensor = fitted(self, path, weight, tensor);
    if (tensor) {
        install(self->model, weight, tensor);
    }
}

static orw_status cannot_read(const replacing *self, const char *path, const char *problem)
{
    orw_error(self->job->context->diags, "cannot-read", path, "cannot read the weights: %s", problem);
    return ORW_FAILED;
}

/* It is opened anew for each read, since a folder may have thousands. */
static orw_status find_file(orw_file **out, const replacing *self, const char *path)
{
    *out = orw_file_new(self->model->arena, path);
    int error = orw_path_state(&(*out)->state, path);
    if (error) {
        return cannot_read(self, path, strerror(error));
    }
    if ((*out)->state.kind != ORW_FILE_REGULAR) {
        return cannot_read(self, path, "it is not a regular file");
    }
    orw_model_draw_on(self->model, *out);
    return ORW_OK;
}

static orw_status replace_from_npy(replacing *self, const char *path, const char *name)
{
    orw_file *file;
    ORW_TRY(find_file(&file, self, path));
    orw_arena *scratch = orw_arena_new(self->model->arena);
    const char *problem;
    const orw_tensor *tensor = orw_npy_open(scratch, file, &problem);
    if (!tensor) {
        return cannot_read(self, path, problem);
    }
    replace(self, path, name, tensor);
    orw_arena_free(scratch);
    return ORW_OK;
}

static orw_status replace_from_archive(replacing *self, const char *path)
{
    orw_file *file;
    ORW_TRY(find_file(&file, self, path));
    orw_arena *scratch = orw_arena_new(self->model->arena);
    orw_arrays arrays = {0};
    if (orw_has_suffix(path, ".npz")) {
        ORW_TRY(orw_npz_read(&arrays, scratch, path, self->job->context->diags));
    } else {
        int error = orw_file_keep_open(file);
        const char *problem = error ? strerror(error) : orw_safetensors_open(&arrays, scratch, file);
        if (problem) {
            return cannot_read(self, path, problem);
        }
    }
    for (size_t i = 0; i < arrays.count; i++) {
        replace(self, path, arrays.items[i].name, arrays.items[i].tensor);
    }
    orw_arena_free(scratch);
    return ORW_OK;
}

/* The weight that --export would write to a file of this name, or else the name without its suffix. */
static const char *name_for_file(replacing *self, orw_map *names, const char *file_name)
{
    orw_arena *arena = self->model->arena;
    if (names->count == 0) {
        for (size_t i = 0; i < self->inventory.weights.count; i++) {
            const char *name = self->inventory.weights.items[i]->name;
            *orw_map_slot(arena, names, orw_weight_file_name(arena, name)) = (void *)name;
        }
    }
    const char *name = orw_map_get(names, file_name);
    return name ? name : orw_strndup(arena, file_name, strlen(file_name) - strlen(".npy"));
}

static orw_status replace_from_folder(replacing *self, const char *folder)
{
    orw_strings files;
    orw_map names = {0};
    int error = orw_folder_list(&files, self->model->arena, folder);
    if (error) {
        return cannot_read(self, folder, strerror(error));
    }
    for (size_t i = 0; i < files.count; i++) {
        if (orw_has_suffix(files.items[i], ".npy") && files.items[i][0] != '.') {
            const char *path = orw_path_join(self->model->arena, folder, files.items[i]);
            ORW_TRY(replace_from_npy(self, path, name_for_file(self, &names, files.items[i])));
        }
    }
    return ORW_OK;
}

static const char *resolved(const replacing *self, const char *path)
{
    if (self->job->folder && *path != '/') {
        return orw_path_join(self->model->arena, self->job->folder, path);
    }
    return path;
}

static orw_status replace_from(replacing *self, const char *argument)
{
    const char *path = resolved(self, argument);
    const char *equals = strchr(argument, '=');
    if (equals && !orw_path_exists(path)) {
        const char *name = orw_strndup(self->model->arena, argument, (size_t)(equals - argument));
        return replace_from_npy(self, resolved(self, equals + 1), name);
    }
    if (orw_path_is_folder(path)) {
        return replace_from_folder(self, path);
    }
    if (orw_has_suffix(path, ".npy")) {
        return replace_from_npy(self, path, name_for_file(self, &(orw_map){0}, orw_path_name(path)));
    }
    return replace_from_archive(self, path);
}

orw_status orw_replace_weights(const orw_job *job, orw_model *model)
{
    replacing self = {job, model, orw_take_inventory(model->arena, model)};
    orw_strings sources = orw_options_all(model->arena, &job->options, "replace");
    for (size_t i = 0; i < sources.count; i++) {
        ORW_TRY(replace_from(&self, sources.items[i]));
    }
    if (self.complaints == 0 && self.done.count == 0) {
        complain(&self, "no-such-weight", model->path,
                 "--replace NAME=FILE.npy gives a file to the weight of that name",
                 "--replace gives no weight to replace");
    }
    if (self.complaints > 0) {
        return ORW_REFUSED;
    }
    size_t total = 0;
    for (size_t i = 0; i < self.inventory.weights.count; i++) {
        const orw_weight *weight = self.inventory.weights.items[i];
        total += !weight->is_minor || orw_map_get_pointer(&self.done, weight);
    }
    orw_note(job->context->diags, "weights", "replaced %zu of %zu weight%s", self.done.count, total, orw_plural(total));
    return ORW_OK;
}
