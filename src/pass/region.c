/* Finds the values that cross the border of a set of nodes. */
#include "pass/region.h"

#include "ir/constant.h"

#include <assert.h>

void orw_region_add(orw_region *region, orw_node *node)
{
    assert(region->nodes.count == 0 || region->nodes.items[0]->graph == node->graph);
    void **slot = orw_map_slot_pointer(region->arena, &region->members, node);
    if (!*slot) {
        *slot = node;
        ORW_PUSH(region->arena, &region->nodes, node);
    }
}

bool orw_region_holds(const orw_region *region, const orw_node *node)
{
    while (node && !orw_map_get_pointer(&region->members, node)) {
        node = node->graph->parent;
    }
    return node != NULL;
}

orw_values orw_region_inputs(const orw_region *region)
{
    orw_values read = {0};
    for (size_t i = 0; i < region->nodes.count; i++) {
        orw_node_add_reads(region->arena, &read, region->nodes.items[i]);
    }
    orw_values inputs = {0};
    orw_map seen = {0};
    for (size_t i = 0; i < read.count; i++) {
        orw_value *value = read.items[i];
        bool is_inner = orw_region_holds(region, value->producer) || orw_region_holds(region, value->graph->parent);
        void **slot = orw_map_slot_pointer(region->arena, &seen, value);
        if (!is_inner && !*slot) {
            *slot = value;
            ORW_PUSH(region->arena, &inputs, value);
        }
    }
    return inputs;
}

static bool is_needed_outside(const orw_region *region, const orw_value *value)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        const orw_node *reader = use->node ? use->node : ((const orw_declaration *)use)->graph->parent;
        if (!orw_region_holds(region, reader)) {
            return true;
        }
    }
    return value->is_pinned;
}

orw_values orw_region_outputs(const orw_region *region)
{
    orw_values outputs = {0};
    for (size_t i = 0; i < region->nodes.count; i++) {
        const orw_node *node = region->nodes.items[i];
        for (size_t k = 0; k < node->output_count; k++) {
            if (node->outputs[k] && is_needed_outside(region, node->outputs[k])) {
                ORW_PUSH(region->arena, &outputs, node->outputs[k]);
            }
        }
    }
    return outputs;
}
