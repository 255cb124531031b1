/* The `weights` command: lists, exports and replaces the tensors of a model. */
#include "base/bounds.h"
#include "base/escape.h"
#include "base/json.h"
#include "command/weights/inventory.h"

#include <inttypes.h>

static const orw_flag flags[] = {
    {"export", 0, "FILE|DIR", "write them to a .safetensors, .npz or .npy file, or to a folder of .npy files", false},
    {"replace", 0, "FILE|DIR", "take new values from such a file or folder, or from NAME=FILE.npy, and write the model",
     true},
    {"cast", 0, NULL, "let --replace convert between float types", false},
    {"name", 0, "GLOB", "only the weights of this name", true},
    {"exclude", 0, "GLOB", "not the weights of this name", true},
    {"all", 0, NULL, "also Constant nodes of up to 1 KiB", false},
    {0},
};

static int64_t bytes_of(const orw_tensor *tensor)
{
    if (tensor->sparse_values) {
        return bytes_of(tensor->sparse_values) + (tensor->sparse_indices ? bytes_of(tensor->sparse_indices) : 0);
    }
    if (tensor->dtype != ORW_STRING || !tensor->data) {
        return tensor->data ? (int64_t)tensor->size : orw_tensor_bytes(tensor);
    }
    const orw_bytes *strings = tensor->data;
    size_t bytes = 0;
    for (size_t i = 0; i < tensor->size / sizeof *strings; i++) {
        bytes += strings[i].size;
    }
    return (int64_t)bytes;
}

static void put_json_weight(orw_json *json, orw_arena *arena, const orw_weight *weight)
{
    const orw_tensor *tensor = weight->tensor;
    orw_json_object(json, NULL, ORW_JSON_INLINE);
    orw_json_string(json, "name", weight->name);
    orw_json_string(json, "dtype", orw_dtype_name(tensor->dtype));
    orw_json_list(json, "shape", ORW_JSON_INLINE);
    for (int i = 0; i < tensor->rank; i++) {
        orw_json_int(json, NULL, tensor->dims[i]);
    }
    orw_json_end(json);
    orw_json_int(json, "bytes", bytes_of(tensor));
    orw_json_string(json, "kind", weight->value->is_initializer ? "initializer" : "constant");
    orw_json_string(json, "graph", orw_graph_path(arena, weight->value->graph));
    orw_json_string(json, "side_file", tensor->external ? tensor->external->location : NULL);
    orw_json_end(json);
}

static void put_json(orw_buffer *out, orw_arena *arena, const orw_inventory *inventory)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_list(&json, "weights", ORW_JSON_BLOCK);
    for (size_t i = 0; i < inventory->weights.count; i++) {
        put_json_weight(&json, arena, inventory->weights.items[i]);
    }
    orw_json_end(&json);
    orw_json_end(&json);
}

/* The name comes last, since it may be of any length. */
static void put_text(orw_buffer *out, orw_arena *arena, const orw_inventory *inventory)
{
    orw_strings types = {0};
    uint64_t width = strlen("type");
    for (size_t i = 0; i < inventory->weights.count; i++) {
        ORW_PUSH(arena, &types, orw_weight_type(arena, inventory->weights.items[i]->tensor));
        width = orw_larger(width, strlen(types.items[i]));
    }
    orw_buffer_printf(out, "%-*s  %11s  name\n", (int)width, "type", "bytes");
    for (size_t i = 0; i < types.count; i++) {
        const orw_weight *weight = inventory->weights.items[i];
        orw_buffer_printf(out, "%-*s  %11" PRId64 "  ", (int)width, types.items[i], bytes_of(weight->tensor));
        orw_put_visible(out, weight->name);
        orw_buffer_put(out, "\n");
    }
}

static orw_status misuse(const orw_job *job, const char *message)
{
    orw_diag_help(orw_error(job->context->diags, "usage", NULL, "%s", message), "see `onnxrw weights --help`");
    return ORW_FAILED;
}

static orw_status report(orw_job *job)
{
    orw_arena *arena = job->context->arena;
    orw_model *model;
    if (orw_options_on(&job->options, "cast")) {
        return misuse(job, "--cast needs --replace");
    }
    ORW_TRY(orw_load_model(&model, job->context, job->operands.items[0]));
    orw_inventory inventory = orw_take_inventory(arena, model);
    ORW_TRY(orw_choose_weights(&inventory, job, model));
    const char *path = orw_options_get(&job->options, "export");
    if (path) {
        return orw_export_weights(job, model, &inventory, path);
    }
    if (job->format == ORW_FORMAT_JSON) {
        put_json(job->out, arena, &inventory);
    } else {
        put_text(job->out, arena, &inventory);
    }
    return ORW_OK;
}

static orw_status rewrite(orw_job *job, orw_model *model)
{
    if (orw_options_get(&job->options, "export")) {
        return misuse(job, "--export cannot be part of a rewrite");
    }
    return orw_replace_weights(job, model);
}

const orw_command orw_command_weights = {
    .name = "weights",
    .summary = "list, export or replace the weights",
    .operands = "[MODEL]",
    .example = "onnxrw weights --export weights.safetensors model.onnx",
    .flags = flags,
    .rewriting_flag = "replace",
    .rewrite = rewrite,
    .report = report,
};
