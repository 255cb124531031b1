/* Mapping, comparing and merging declared types. */
#include "pass/declared.h"

#include "infer/infer.h"

static orw_type *editable(orw_arena *arena, const orw_type *type)
{
    orw_type *copy = orw_copy(arena, type, sizeof *type);
    if (type->rank > 0) {
        copy->dims = orw_copy(arena, type->dims, (size_t)type->rank * sizeof *type->dims);
    }
    return copy;
}

const orw_type *orw_type_map_dims(orw_arena *arena, const orw_type *type, orw_dim_map *map, void *closure)
{
    if (!type) {
        return NULL;
    }
    const orw_type *element = orw_type_map_dims(arena, type->element, map, closure);
    orw_type *copy = NULL;
    if (element != type->element) {
        copy = editable(arena, type);
        copy->element = element;
    }
    for (int i = 0; i < type->rank; i++) {
        orw_dim dim = map(type->dims[i], closure);
        if (dim.size != type->dims[i].size || dim.symbol != type->dims[i].symbol) {
            if (!copy) {
                copy = editable(arena, type);
            }
            copy->dims[i] = dim;
        }
    }
    return copy ? copy : type;
}

static void map_declaration(orw_declaration *declaration, orw_dim_map *map, void *closure)
{
    const orw_type *type = orw_type_map_dims(declaration->graph->arena, declaration->type, map, closure);
    if (type != declaration->type) {
        orw_declaration_set_type(declaration, type);
    }
}

void orw_graph_map_dims(orw_graph *graph, orw_dim_map *map, void *closure)
{
    for (size_t i = 0; i < graph->inputs.count; i++) {
        map_declaration(graph->inputs.items[i], map, closure);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        map_declaration(graph->outputs.items[i], map, closure);
    }
    for (orw_declaration *info = graph->first_info; info; info = info->next) {
        map_declaration(info, map, closure);
    }
}

orw_declarations orw_graph_declarations(orw_arena *arena, const orw_graph *graph)
{
    orw_declarations all = {0};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        ORW_PUSH(arena, &all, graph->inputs.items[i]);
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        ORW_PUSH(arena, &all, graph->outputs.items[i]);
    }
    for (orw_declaration *info = graph->first_info; info; info = info->next) {
        ORW_PUSH(arena, &all, info);
    }
    return all;
}

bool orw_type_has_elements(const orw_type *type)
{
    while (type && type->element) {
        type = type->element;
    }
    return type && (type->kind == ORW_TYPE_OPAQUE || (type->kind != ORW_TYPE_MAP && type->dtype != ORW_UNDEFINED));
}

const orw_type *orw_type_merge(orw_arena *arena, const orw_type *first, const orw_type *second)
{
    if (!first || !second || orw_types_conflict(first, second)) {
        return first ? first : second;
    }
    orw_type *merged = editable(arena, first->rank >= 0 ? first : second);
    merged->dtype = first->dtype ? first->dtype : second->dtype;
    merged->element = orw_type_merge(arena, first->element, second->element);
    for (int i = 0; i < first->rank && i < second->rank; i++) {
        if (first->dims[i].size < 0 && (second->dims[i].size >= 0 || !first->dims[i].symbol)) {
            merged->dims[i] = second->dims[i];
        }
    }
    return merged;
}
