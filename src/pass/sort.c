/* Moves the nodes that are out of order. */
#include "pass/sort.h"

#include "base/escape.h"
#include "check/order.h"
#include "ir/walk.h"

#include <assert.h>

orw_status orw_sort_model(orw_model *model, orw_diags *diags)
{
    bool is_in_order = model->ordered_at == model->edits;
    if (is_in_order && !ORW_CHECK_INVARIANTS) {
        return ORW_OK;
    }
    orw_arena *arena = orw_arena_new(model->arena);
    orw_graphs graphs = orw_model_graphs(arena, model);
    orw_status status = ORW_OK;
    size_t sorted = 0;
    for (size_t i = 0; i < graphs.count; i++) {
        orw_nodes order;
        if (orw_graph_order(&order, arena, graphs.items[i], diags) != ORW_OK) {
            status = ORW_REFUSED;
            continue;
        }
        for (size_t k = 0; k < order.count; k++) {
            orw_node_move(order.items[k], NULL);
        }
        sorted += order.count > 0;
    }
    assert(!is_in_order || (status == ORW_OK && sorted == 0));
    if (sorted > 0) {
        orw_note(diags, "sort", "put the nodes of %zu graph%s in order", sorted, orw_plural(sorted));
    }
    orw_arena_free(arena);
    return status;
}
