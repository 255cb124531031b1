/* Counts operators and weights. */
#include "report/census.h"

#include "ir/walk.h"

#include <stdlib.h>
#include <string.h>

typedef struct counter {
    orw_arena *arena;
    orw_census *census;
    orw_map operators, side_files;
} counter;

static void add(uint64_t *sum, int64_t amount)
{
    if (amount > 0 && __builtin_add_overflow(*sum, (uint64_t)amount, sum)) {
        *sum = UINT64_MAX;
    }
}

static int64_t payload_bytes(const orw_tensor *tensor)
{
    if (tensor->dtype != ORW_STRING) {
        return orw_tensor_bytes(tensor);
    }
    const orw_bytes *strings = tensor->data;
    size_t bytes = 0;
    for (size_t i = 0; strings && i < tensor->size / sizeof *strings; i++) {
        bytes += strings[i].size;
    }
    return (int64_t)bytes;
}

/* Of a sparse tensor only the stored values count. */
static void count_tensor(counter *counting, const orw_tensor *tensor)
{
    if (tensor->sparse_values) {
        tensor = tensor->sparse_values;
    }
    orw_dtype dtype = orw_dtype_named(orw_dtype_name(tensor->dtype));
    orw_weight_count *counts[] = {&counting->census->weights, &counting->census->by_dtype[dtype]};
    for (size_t i = 0; i < ORW_COUNT(counts); i++) {
        counts[i]->tensors++;
        add(&counts[i]->parameters, orw_tensor_count(tensor));
        add(&counts[i]->bytes, payload_bytes(tensor));
    }
    const char *location = tensor->external ? tensor->external->location : NULL;
    if (location && !orw_map_get(&counting->side_files, location)) {
        *orw_map_slot(counting->arena, &counting->side_files, location) = counting;
        ORW_PUSH(counting->arena, &counting->census->side_files, location);
    }
}

static void count_node(counter *counting, const orw_node *node)
{
    const char *label = orw_operator_label(counting->arena, node->domain, node->op_type, node->overload);
    void **slot = orw_map_slot(counting->arena, &counting->operators, label);
    if (!*slot) {
        *slot = orw_copy(counting->arena, &(orw_operator_count){node, label, 0}, sizeof(orw_operator_count));
        ORW_PUSH(counting->arena, &counting->census->operators, *slot);
    }
    ((orw_operator_count *)*slot)->count++;
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_tensor *const *tensors;
        for (size_t k = 0, count = orw_attribute_tensors(&node->attributes[i], &tensors); k < count; k++) {
            count_tensor(counting, tensors[k]);
        }
    }
}

static int by_frequency(const void *left, const void *right)
{
    const orw_operator_count *a = *(orw_operator_count *const *)left;
    const orw_operator_count *b = *(orw_operator_count *const *)right;
    if (a->count != b->count) {
        return a->count < b->count ? 1 : -1;
    }
    return strcmp(a->label, b->label);
}

orw_census *orw_take_census(orw_arena *arena, const orw_model *model)
{
    orw_census *census = ORW_NEW(arena, orw_census);
    counter counting = {.arena = arena, .census = census};
    orw_graphs graphs = orw_model_graphs(arena, model);
    for (size_t i = 0; i < graphs.count; i++) {
        const orw_graph *graph = graphs.items[i];
        census->nodes += graph->node_count;
        census->subgraphs += graph->parent != NULL;
        for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
            count_tensor(&counting, value->tensor);
        }
        for (const orw_node *node = graph->first; node; node = node->next) {
            count_node(&counting, node);
        }
    }
    if (census->operators.count > 0) {
        qsort(census->operators.items, census->operators.count, sizeof(orw_operator_count *), by_frequency);
    }
    return census;
}
