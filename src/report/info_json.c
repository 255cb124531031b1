/* Writes the summary of a model as JSON. */
#include "base/json.h"
#include "infer/infer.h"
#include "report/census.h"
#include "report/info.h"

static void put_header(orw_json *json, const orw_model *model)
{
    orw_json_string(json, "file", model->path);
    orw_json_string(json, "producer_name", model->producer_name);
    orw_json_string(json, "producer_version", model->producer_version);
    orw_json_int(json, "ir_version", model->ir_version);
    orw_json_list(json, "imports", ORW_JSON_BLOCK);
    for (size_t i = 0; i < model->imports.count; i++) {
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        orw_json_string(json, "domain", orw_domain_label(model->imports.items[i].domain));
        orw_json_int(json, "version", model->imports.items[i].version);
        orw_json_end(json);
    }
    orw_json_end(json);
    orw_json_object(json, "metadata", ORW_JSON_BLOCK);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *property = &model->metadata.items[i];
        orw_json_string(json, property->key ? property->key : "", property->value);
    }
    orw_json_end(json);
}

static void put_shape(orw_json *json, const orw_type *type)
{
    if (!type || orw_type_rank(type) < 0) {
        orw_json_null(json, "shape");
        return;
    }
    orw_json_list(json, "shape", ORW_JSON_INLINE);
    for (int i = 0; i < type->rank; i++) {
        if (type->dims[i].size >= 0) {
            orw_json_int(json, NULL, type->dims[i].size);
        } else {
            orw_json_string(json, NULL, type->dims[i].symbol);
        }
    }
    orw_json_end(json);
}

static void put_type(orw_json *json, orw_arena *arena, const char *key, const orw_type *type)
{
    orw_json_string(json, key, type ? orw_type_describe(arena, type) : NULL);
}

static void put_interface(orw_json *json, orw_arena *arena, const char *key, const orw_declarations *list)
{
    orw_json_list(json, key, ORW_JSON_BLOCK);
    for (size_t i = 0; i < list->count; i++) {
        const orw_declaration *item = list->items[i];
        orw_dtype dtype = orw_type_dtype(item->type);
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        orw_json_string(json, "name", item->use.value->name);
        put_type(json, arena, "type", item->type);
        orw_json_string(json, "dtype", dtype ? orw_dtype_name(dtype) : NULL);
        put_shape(json, item->type);
        if (item->role == ORW_DECLARES_INPUT) {
            orw_json_bool(json, "has_default", item->use.value->is_initializer);
        } else {
            put_type(json, arena, "inferred", item->use.value->type);
        }
        orw_json_end(json);
    }
    orw_json_end(json);
}

static void put_functions(orw_json *json, const orw_model *model)
{
    orw_json_list(json, "functions", ORW_JSON_BLOCK);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        orw_json_string(json, "domain", orw_domain_label(function->domain));
        orw_json_string(json, "name", function->name);
        orw_json_string(json, "overload", function->overload);
        orw_json_count(json, "nodes", function->body->node_count);
        orw_json_end(json);
    }
    orw_json_end(json);
}

static void put_nodes(orw_json *json, const orw_census *census)
{
    orw_json_count(json, "nodes", census->nodes);
    orw_json_count(json, "subgraphs", census->subgraphs);
    orw_json_object(json, "operators", ORW_JSON_BLOCK);
    for (size_t i = 0; i < census->operators.count; i++) {
        orw_json_count(json, census->operators.items[i]->label, census->operators.items[i]->count);
    }
    orw_json_end(json);
}

static void put_count(orw_json *json, const char *key, orw_weight_count count)
{
    orw_json_object(json, key, ORW_JSON_INLINE);
    orw_json_count(json, "tensors", count.tensors);
    orw_json_count(json, "parameters", count.parameters);
    orw_json_count(json, "bytes", count.bytes);
    orw_json_end(json);
}

static void put_weights(orw_json *json, const orw_census *census)
{
    put_count(json, "weights", census->weights);
    orw_json_object(json, "weights_by_type", ORW_JSON_BLOCK);
    for (orw_dtype dtype = 0; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (census->by_dtype[dtype].tensors > 0) {
            put_count(json, orw_dtype_name(dtype), census->by_dtype[dtype]);
        }
    }
    orw_json_end(json);
    orw_json_list(json, "side_files", ORW_JSON_INLINE);
    for (size_t i = 0; i < census->side_files.count; i++) {
        orw_json_string(json, NULL, census->side_files.items[i]);
    }
    orw_json_end(json);
}

void orw_put_info_json(orw_buffer *out, orw_model *model)
{
    orw_infer_model(model);
    orw_arena *arena = orw_arena_new(out->arena);
    const orw_census *census = orw_take_census(arena, model);
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_BLOCK);
    put_header(&json, model);
    put_interface(&json, arena, "inputs", &model->graph->inputs);
    put_interface(&json, arena, "outputs", &model->graph->outputs);
    put_functions(&json, model);
    put_nodes(&json, census);
    put_weights(&json, census);
    orw_json_end(&json);
    orw_arena_free(arena);
}
