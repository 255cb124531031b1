/* Finds the part of a set of nodes that can become one node without making a cycle. */
#include "ir/constant.h"
#include "pass/outline/outliner.h"

#include <assert.h>

/* Looks both ways from one member, so that the work follows the stretch that the members span. */
static orw_node *first_member(const orw_region *region)
{
    orw_node *first = region->nodes.items[0];
    orw_node *before = first->prev;
    orw_node *after = first->next;
    for (size_t seen = 1; seen < region->nodes.count;) {
        assert(before || after);
        if (orw_region_holds(region, before)) {
            first = before;
            seen++;
        }
        seen += orw_region_holds(region, after);
        before = before ? before->prev : NULL;
        after = after ? after->next : NULL;
    }
    return first;
}

static bool reads_from(const orw_region *region, const orw_values *read)
{
    for (size_t i = 0; i < read->count; i++) {
        if (orw_region_holds(region, read->items[i]->producer)) {
            return true;
        }
    }
    return false;
}

orw_region orw_carve(const orw_region *wanted, orw_nodes *delayed)
{
    orw_region part = {.arena = wanted->arena};
    orw_region dependents = {.arena = wanted->arena};
    orw_values read = {0};
    size_t before_last = 0;
    size_t seen = 0;
    for (orw_node *node = first_member(wanted); seen < wanted->nodes.count; node = node->next) {
        read.count = 0;
        orw_node_add_reads(wanted->arena, &read, node);
        bool is_wanted = orw_region_holds(wanted, node);
        if (reads_from(&dependents, &read) || (!is_wanted && reads_from(&part, &read))) {
            orw_region_add(&dependents, node);
        } else if (is_wanted) {
            orw_region_add(&part, node);
            before_last = dependents.nodes.count;
        }
        seen += is_wanted;
    }
    *delayed = dependents.nodes;
    delayed->count = before_last;
    return part;
}
