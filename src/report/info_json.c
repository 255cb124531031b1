/* The summary of a model, as JSON. */
#include "base/escape.h"
#include "infer/infer.h"
#include "report/census.h"
#include "report/info.h"

#include <inttypes.h>

/* Starts the item at `index` of a list or an object that is a member of the top one. */
static void start_item(orw_buffer *out, size_t index)
{
    orw_buffer_put(out, index ? ",\n    " : "\n    ");
}

static void end_items(orw_buffer *out, size_t count, const char *closer)
{
    orw_buffer_printf(out, "%s%s,\n", count ? "\n  " : "", closer);
}

static void put_text(orw_buffer *out, const char *before, const char *text)
{
    orw_buffer_put(out, before);
    orw_put_json(out, text);
}

static void put_header(orw_buffer *out, const orw_model *model)
{
    put_text(out, "  \"file\": ", model->path);
    put_text(out, ",\n  \"producer_name\": ", model->producer_name);
    put_text(out, ",\n  \"producer_version\": ", model->producer_version);
    orw_buffer_printf(out, ",\n  \"ir_version\": %" PRId64 ",\n  \"imports\": [", model->ir_version);
    for (size_t i = 0; i < model->imports.count; i++) {
        start_item(out, i);
        put_text(out, "{\"domain\": ", orw_domain_label(model->imports.items[i].domain));
        orw_buffer_printf(out, ", \"version\": %" PRId64 "}", model->imports.items[i].version);
    }
    end_items(out, model->imports.count, "]");
    orw_buffer_put(out, "  \"metadata\": {");
    for (size_t i = 0; i < model->metadata.count; i++) {
        start_item(out, i);
        orw_put_json(out, model->metadata.items[i].key ? model->metadata.items[i].key : "");
        put_text(out, ": ", model->metadata.items[i].value);
    }
    end_items(out, model->metadata.count, "}");
}

static void put_tensor_facts(orw_buffer *out, const orw_type *type)
{
    orw_dtype dtype = orw_type_dtype(type);
    int rank = type ? orw_type_rank(type) : ORW_UNKNOWN;
    put_text(out, ", \"dtype\": ", dtype ? orw_dtype_name(dtype) : NULL);
    orw_buffer_put(out, rank < 0 ? ", \"shape\": null" : ", \"shape\": [");
    for (int i = 0; i < rank; i++) {
        if (type->dims[i].size >= 0) {
            orw_buffer_printf(out, "%s%" PRId64, i ? ", " : "", type->dims[i].size);
        } else {
            put_text(out, i ? ", " : "", type->dims[i].symbol);
        }
    }
    orw_buffer_put(out, rank < 0 ? "" : "]");
}

static void put_interface(orw_buffer *out, orw_arena *arena, const char *key, const orw_declarations *list)
{
    orw_buffer_printf(out, "  \"%s\": [", key);
    for (size_t i = 0; i < list->count; i++) {
        const orw_declaration *item = list->items[i];
        start_item(out, i);
        put_text(out, "{\"name\": ", item->use.value->name);
        put_text(out, ", \"type\": ", item->type ? orw_type_describe(arena, item->type) : NULL);
        put_tensor_facts(out, item->type);
        if (item->role == ORW_DECLARES_INPUT) {
            orw_buffer_printf(out, ", \"has_default\": %s", item->use.value->is_initializer ? "true" : "false");
        } else {
            const orw_type *inferred = item->use.value->type;
            put_text(out, ", \"inferred\": ", inferred ? orw_type_describe(arena, inferred) : NULL);
        }
        orw_buffer_put(out, "}");
    }
    end_items(out, list->count, "]");
}

static void put_nodes(orw_buffer *out, const orw_model *model, const orw_census *census)
{
    orw_buffer_put(out, "  \"functions\": [");
    for (const orw_function *function = model->first_function; function; function = function->next) {
        start_item(out, function != model->first_function);
        put_text(out, "{\"domain\": ", orw_domain_label(function->domain));
        put_text(out, ", \"name\": ", function->name);
        put_text(out, ", \"overload\": ", function->overload);
        orw_buffer_printf(out, ", \"nodes\": %zu}", function->body->node_count);
    }
    end_items(out, model->function_count, "]");
    orw_buffer_printf(out, "  \"nodes\": %zu,\n  \"subgraphs\": %zu,\n  \"operators\": {", census->nodes,
                      census->subgraphs);
    for (size_t i = 0; i < census->operators.count; i++) {
        start_item(out, i);
        orw_put_json(out, census->operators.items[i]->label);
        orw_buffer_printf(out, ": %zu", census->operators.items[i]->count);
    }
    end_items(out, census->operators.count, "}");
}

static void put_count(orw_buffer *out, orw_weight_count count)
{
    orw_buffer_printf(out, "{\"tensors\": %" PRIu64 ", \"parameters\": %" PRIu64 ", \"bytes\": %" PRIu64 "}",
                      count.tensors, count.parameters, count.bytes);
}

static void put_weights(orw_buffer *out, const orw_census *census)
{
    orw_buffer_put(out, "  \"weights\": ");
    put_count(out, census->weights);
    orw_buffer_put(out, ",\n  \"weights_by_type\": {");
    size_t listed = 0;
    for (orw_dtype dtype = 0; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (census->by_dtype[dtype].tensors > 0) {
            start_item(out, listed++);
            orw_buffer_printf(out, "\"%s\": ", orw_dtype_name(dtype));
            put_count(out, census->by_dtype[dtype]);
        }
    }
    end_items(out, listed, "}");
    orw_buffer_put(out, "  \"side_files\": [");
    for (size_t i = 0; i < census->side_files.count; i++) {
        put_text(out, i ? ", " : "", census->side_files.items[i]);
    }
    orw_buffer_put(out, "]\n");
}

void orw_put_info_json(orw_buffer *out, orw_model *model)
{
    orw_infer_model(model);
    orw_arena *arena = orw_arena_new(out->arena);
    const orw_census *census = orw_take_census(arena, model);
    orw_buffer_put(out, "{\n");
    put_header(out, model);
    put_interface(out, arena, "inputs", &model->graph->inputs);
    put_interface(out, arena, "outputs", &model->graph->outputs);
    put_nodes(out, model, census);
    put_weights(out, census);
    orw_buffer_put(out, "}\n");
    orw_arena_free(arena);
}
