/* Chooses the nodes that a picture shows. */
#include "report/picture.h"

#include "ir/constant.h"
#include "ir/walk.h"

typedef struct search {
    orw_arena *arena;
    orw_nodes shown; /* nearest first */
} search;

static void show(search *searching, orw_node *node)
{
    if (node && !(node->mark & ORW_SHOWN)) {
        node->mark |= ORW_SHOWN;
        ORW_PUSH(searching->arena, &searching->shown, node);
    }
}

/* A shared constant does not make neighbours of its readers. */
static void show_neighbours(search *searching, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        if (value && !orw_value_constant(value)) {
            show(searching, value->producer);
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        for (const orw_use *use = node->outputs[i] ? node->outputs[i]->uses : NULL; use; use = use->next) {
            show(searching, use->node);
        }
    }
}

static void show_inside(search *searching, const orw_node *holder)
{
    for (size_t i = 0; orw_node_subgraph(holder, i); i++) {
        const orw_graph *inner = orw_node_subgraph(holder, i);
        for (orw_node *node = inner->first; node; node = orw_graph_next(inner, node)) {
            show(searching, node);
        }
    }
}

static void show_surroundings(search *searching, const orw_picture *picture)
{
    for (size_t i = 0; i < picture->centres.count; i++) {
        picture->centres.items[i]->mark |= ORW_CENTRE;
        show(searching, picture->centres.items[i]);
    }
    for (size_t distance = 0, next = 0; distance < picture->radius && next < searching->shown.count; distance++) {
        for (size_t end = searching->shown.count; next < end; next++) {
            show_neighbours(searching, searching->shown.items[next]);
        }
    }
    for (size_t i = 0; i < picture->centres.count; i++) {
        show_inside(searching, picture->centres.items[i]);
    }
    for (size_t i = 0; i < searching->shown.count; i++) {
        show(searching, searching->shown.items[i]->graph->parent);
    }
}

void orw_mark_picture(orw_arena *arena, orw_model *model, const orw_picture *picture)
{
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        node->mark = picture->centres.count ? 0 : ORW_SHOWN;
    }
    for (size_t i = 0; i < picture->highlighted.count; i++) {
        picture->highlighted.items[i]->mark |= ORW_HIGHLIGHTED;
    }
    show_surroundings(&(search){.arena = arena}, picture);
}
