/* Chooses the nodes that a picture shows. */
#include "report/picture.h"

#include "ir/constant.h"
#include "ir/walk.h"

typedef struct search {
    orw_arena *arena;
    orw_nodes shown; /* nearest first */
} search;

static void show(search *s, orw_node *node)
{
    if (node && !(node->mark & ORW_SHOWN)) {
        node->mark |= ORW_SHOWN;
        ORW_PUSH(s->arena, &s->shown, node);
    }
}

/* A shared constant does not make neighbours of its readers. */
static void show_neighbours(search *s, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        show(s, value && !orw_value_constant(value) ? value->producer : NULL);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        for (const orw_use *use = node->outputs[i] ? node->outputs[i]->uses : NULL; use; use = use->next) {
            show(s, use->node);
        }
    }
}

static void show_inside(search *s, const orw_node *holder)
{
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(holder, i)); i++) {
        for (orw_node *node = inner->first; node; node = orw_graph_next(inner, node)) {
            show(s, node);
        }
    }
}

static void show_surroundings(search *s, const orw_picture *picture)
{
    for (size_t i = 0; i < picture->centres.count; i++) {
        picture->centres.items[i]->mark |= ORW_CENTRE;
        show(s, picture->centres.items[i]);
    }
    for (size_t step = 0, next = 0; step < picture->radius && next < s->shown.count; step++) {
        for (size_t end = s->shown.count; next < end; next++) {
            show_neighbours(s, s->shown.items[next]);
        }
    }
    for (size_t i = 0; i < picture->centres.count; i++) {
        show_inside(s, picture->centres.items[i]);
    }
    for (size_t i = 0; i < s->shown.count; i++) {
        show(s, s->shown.items[i]->graph->parent);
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
