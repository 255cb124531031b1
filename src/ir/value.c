/* Values and their use lists. */
#include "ir/graph.h"

#include "ir/names.h"
#include "ir/uses.h"

#include <assert.h>

static orw_declaration *declaration_of(orw_use *use)
{
    return use->node ? NULL : (orw_declaration *)use;
}

static orw_graph *graph_of(orw_use *use)
{
    if (use->node) {
        return use->node->graph;
    }
    return declaration_of(use)->graph;
}

void orw_use_attach(orw_use *use)
{
    orw_value *value = use->value;
    orw_declaration *declaration = declaration_of(use);
    if (!value || value->graph->arena != graph_of(use)->arena) {
        return;
    }
    if (declaration) {
        declaration->sibling = value->declarations;
        value->declarations = declaration;
    }
    if (!declaration || declaration->role == ORW_DECLARES_OUTPUT) {
        use->next = value->uses;
        use->link = &value->uses;
        if (use->next) {
            use->next->link = &use->next;
        }
        value->uses = use;
        value->use_count++;
    }
}

void orw_use_detach(orw_use *use)
{
    orw_declaration *declaration = declaration_of(use);
    if (declaration && use->value) {
        orw_declaration **link = &use->value->declarations;
        while (*link && *link != declaration) {
            link = &(*link)->sibling;
        }
        if (*link) {
            *link = declaration->sibling;
        }
    }
    if (use->link && use->value) {
        *use->link = use->next;
        if (use->next) {
            use->next->link = use->link;
        }
        use->link = NULL;
        assert(use->value->use_count > 0);
        use->value->use_count--;
    }
}

static void touch_reader(orw_use *use)
{
    if (use->node) {
        orw_node_touch(use->node);
    } else {
        declaration_of(use)->origin.edited = true;
        orw_graph_touch(graph_of(use));
    }
}

void orw_use_set(orw_use *use, orw_value *value)
{
    if (use->value != value) {
        orw_use_detach(use);
        use->value = value;
        orw_use_attach(use);
        touch_reader(use);
    }
}

orw_value *orw_value_new(orw_graph *graph, const char *name)
{
    orw_value *value = ORW_NEW(graph->arena, orw_value);
    value->graph = graph;
    value->name = orw_graph_is_draft(graph) ? name : orw_take_name(graph->model, ORW_VALUE_NAME, name);
    return value;
}

void orw_value_rename(orw_value *value, const char *name)
{
    value->name = orw_graph_is_draft(value->graph) ? name : orw_take_name(value->graph->model, ORW_VALUE_NAME, name);
    value->is_renamed = true;
    orw_graph_touch(value->graph);
    if (value->producer) {
        orw_node_touch(value->producer);
    }
    for (orw_use *use = value->uses; use; use = use->next) {
        touch_reader(use);
    }
    for (orw_declaration *declaration = value->declarations; declaration; declaration = declaration->sibling) {
        touch_reader(&declaration->use);
    }
}

void orw_value_redirect(orw_value *old, orw_value *replacement)
{
    for (orw_use *use = old->uses, *next; use; use = next) {
        next = use->next;
        if (use->node) {
            orw_use_set(use, replacement);
        }
    }
}

void orw_value_retire(orw_value *value)
{
    value->is_removed = true;
    for (orw_declaration *declaration = value->declarations, *next; declaration; declaration = next) {
        next = declaration->sibling;
        if (declaration->role == ORW_DECLARES_INFO) {
            orw_declaration_remove(declaration);
        }
    }
}

bool orw_value_is_defined(const orw_value *value)
{
    return value->producer || value->is_input || value->is_initializer;
}

bool orw_value_is_output(const orw_value *value)
{
    for (const orw_declaration *declaration = value->declarations; declaration; declaration = declaration->sibling) {
        if (declaration->role == ORW_DECLARES_OUTPUT) {
            return true;
        }
    }
    return false;
}

bool orw_value_is_public(const orw_value *value)
{
    return value->is_pinned || orw_value_is_output(value);
}

bool orw_value_is_used(const orw_value *value)
{
    return value && (value->use_count > 0 || value->is_pinned);
}
