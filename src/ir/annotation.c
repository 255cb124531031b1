/* Keeps a graph's quantization annotations. */
#include "ir/annotation.h"

#include <assert.h>

void orw_graph_add_annotation(orw_graph *graph, orw_annotation annotation)
{
    assert(annotation.values.count > 0);
    for (size_t i = 0; i < annotation.values.count; i++) {
        if (annotation.values.items[i]) {
            annotation.values.items[i]->is_pinned = true;
        }
    }
    annotation.next = NULL;
    orw_annotation *added = orw_copy(graph->arena, &annotation, sizeof annotation);
    if (graph->last_annotation) {
        graph->last_annotation->next = added;
    } else {
        graph->first_annotation = added;
    }
    graph->last_annotation = added;
}

bool orw_annotation_holds(const orw_annotation *annotation)
{
    for (size_t i = 0; i < annotation->values.count; i++) {
        const orw_value *value = annotation->values.items[i];
        if (value && (value->is_removed || !orw_value_is_defined(value))) {
            return false;
        }
    }
    return true;
}

void orw_clone_annotations(const orw_cloner *cloner, const orw_graph *graph, orw_graph *into)
{
    for (const orw_annotation *original = graph->first_annotation; original; original = original->next) {
        orw_annotation copy = {.origin = original->origin};
        for (size_t i = 0; i < original->values.count; i++) {
            ORW_PUSH(into->arena, &copy.values, orw_clone_lookup(cloner, original->values.items[i]));
        }
        orw_graph_add_annotation(into, copy);
    }
}

void orw_annotations_redirect(orw_graph *graph, const orw_value *old, orw_value *replacement)
{
    for (const orw_annotation *annotation = graph->first_annotation; annotation; annotation = annotation->next) {
        for (size_t i = 0; i < annotation->values.count; i++) {
            if (annotation->values.items[i] == old) {
                annotation->values.items[i] = replacement;
                replacement->is_pinned = true;
                orw_graph_touch(graph);
            }
        }
    }
}

void orw_annotations_deduplicate(orw_arena *scratch, orw_graph *graph)
{
    orw_map described = {0};
    const orw_annotation *annotation = graph->first_annotation;
    graph->first_annotation = graph->last_annotation = NULL;
    for (; annotation; annotation = annotation->next) {
        orw_value *tensor = annotation->values.items[0];
        if (!tensor || !orw_map_get_pointer(&described, tensor)) {
            orw_graph_add_annotation(graph, *annotation);
        }
        if (tensor) {
            *orw_map_slot_pointer(scratch, &described, tensor) = tensor;
        }
    }
}
