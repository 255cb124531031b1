/* Follows open sizes and custom operators to the values that depend on them. Names carry that across a rewrite. */
#include "blind_spots.h"

#include "infer/infer.h"
#include "ir/walk.h"
#include "schema/schema.h"

#include <string.h>

/* The values that one kind of unknown reaches. */
typedef struct shadow {
    orw_arena *arena;
    orw_map names;
    ORW_VEC(const char *) list; /* the same names */
} shadow;

struct fuzz_blind_spots {
    shadow sizes, types;
    orw_map old_names; /* of every node's outputs before the rewrite */
};

static bool covers(const shadow *shade, const orw_value *value)
{
    return value && orw_map_get(&shade->names, value->name);
}

static void cover(shadow *shade, const orw_value *value)
{
    if (value && !covers(shade, value)) {
        char *name = orw_strdup(shade->arena, value->name);
        *orw_map_slot(shade->arena, &shade->names, name) = name;
        ORW_PUSH(shade->arena, &shade->list, name);
    }
}

static void cover_outputs(shadow *shade, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        cover(shade, node->outputs[i]);
    }
}

static bool covers_an_input(const shadow *shade, const orw_node *node)
{
    for (size_t i = 0; i < node->input_count; i++) {
        if (covers(shade, node->inputs[i].value)) {
            return true;
        }
    }
    return false;
}

static bool touches(const shadow *shade, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (covers(shade, node->outputs[i])) {
            return true;
        }
    }
    return covers_an_input(shade, node);
}

/* An unknown passes into a subgraph or a function's body by its inputs, and out of it by its outputs. */
static void spread_through(shadow *shade, const orw_node *node, const orw_graph *inner)
{
    for (size_t i = 0; i < inner->inputs.count && covers_an_input(shade, node); i++) {
        cover(shade, inner->inputs.items[i]->use.value);
    }
    for (size_t i = 0; i < inner->outputs.count; i++) {
        if (covers(shade, inner->outputs.items[i]->use.value)) {
            cover_outputs(shade, node);
        }
    }
}

static void spread_over_node(shadow *shade, const orw_node *node)
{
    if (covers_an_input(shade, node)) {
        cover_outputs(shade, node);
    }
    if (orw_node_callee(node)) {
        spread_through(shade, node, orw_node_callee(node)->body);
    }
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        spread_through(shade, node, orw_node_subgraph(node, i));
    }
}

static void spread(shadow *shade, const orw_model *model)
{
    for (size_t before = 0; before < shade->list.count;) {
        before = shade->list.count;
        for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
            spread_over_node(shade, node);
        }
    }
}

static void note_node(fuzz_blind_spots *spots, orw_arena *arena, const orw_node *node)
{
    if (!orw_node_callee(node) && !orw_node_operator(node)) {
        cover_outputs(&spots->types, node);
    }
    for (size_t i = 0; i < node->output_count; i++) {
        const orw_value *output = node->outputs[i];
        if (!output) {
            continue;
        }
        *orw_map_slot(arena, &spots->old_names, orw_strdup(arena, output->name)) = spots;
        if (!orw_type_is_static(output->type)) {
            cover(&spots->sizes, output);
        }
    }
}

fuzz_blind_spots *fuzz_find_blind_spots(orw_arena *arena, orw_model *model)
{
    fuzz_blind_spots *spots = ORW_NEW(arena, fuzz_blind_spots);
    spots->sizes.arena = arena;
    spots->types.arena = arena;
    orw_infer_model(model);
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        note_node(spots, arena, node);
    }
    spread(&spots->sizes, model);
    spread(&spots->types, model);
    return spots;
}

static bool feeds(const shadow *shade, const orw_value *value)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        const orw_node *reader = use->node;
        if (!reader) {
            reader = ((const orw_declaration *)use)->graph->parent;
        }
        if (reader && touches(shade, reader)) {
            return true;
        }
    }
    return false;
}

/* A value that the rewrite made is part of whatever it reads or feeds. One that nothing reads, such as a spare node of
 * an inlined function, cannot be placed. */
static void cover_new_outputs(shadow *shade, const orw_map *old_names, const orw_node *node)
{
    for (size_t i = 0; i < node->output_count; i++) {
        const orw_value *output = node->outputs[i];
        bool is_new = output && !orw_map_get(old_names, output->name);
        if (is_new && (covers_an_input(shade, node) || feeds(shade, output) || !output->uses)) {
            cover(shade, output);
        }
    }
}

static void cover_new_values(shadow *shade, const orw_map *old_names, const orw_model *rewritten)
{
    for (size_t before = 0; before < shade->list.count;) {
        before = shade->list.count;
        for (const orw_node *node = orw_model_first(rewritten); node; node = orw_model_next(node)) {
            cover_new_outputs(shade, old_names, node);
        }
    }
}

static shadow *shadow_for(fuzz_blind_spots *spots, const char *code)
{
    if (strcmp(code, "wrong-declaration") == 0 || strcmp(code, "shape-mismatch") == 0) {
        return &spots->sizes;
    }
    if (strcmp(code, "wrong-type") == 0 || strcmp(code, "type-mismatch") == 0) {
        return &spots->types;
    }
    return NULL;
}

static bool is_at_covered_node(const shadow *shade, const orw_model *model, const orw_diag *error)
{
    for (const orw_node *node = orw_model_first(model); node && error->place; node = orw_model_next(node)) {
        if (touches(shade, node) && strcmp(orw_node_path(shade->arena, node), error->place) == 0) {
            return true;
        }
    }
    return false;
}

/* A value that was folded has no node left, so an error about it is one of its graph. */
static bool names_covered_value(const shadow *shade, const orw_diag *error)
{
    for (size_t i = 0; i < shade->list.count; i++) {
        if (strstr(error->message, orw_format(shade->arena, "'%s'", shade->list.items[i]))) {
            return true;
        }
    }
    return false;
}

bool fuzz_was_hidden(fuzz_blind_spots *spots, const orw_model *rewritten, const orw_diag *error)
{
    shadow *shade = shadow_for(spots, error->code);
    if (!shade) {
        return false;
    }
    cover_new_values(shade, &spots->old_names, rewritten);
    return is_at_covered_node(shade, rewritten, error) || names_covered_value(shade, error);
}
