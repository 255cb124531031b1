/* Lists what a pairing of two models leaves over. */
#include "report/diff/changes.h"

#include "base/escape.h"
#include "ir/walk.h"
#include "report/diff/drift.h"
#include "text/printer.h"

#include <assert.h>
#include <string.h>

typedef struct tally {
    size_t count;
    const char *before, *after; /* an example */
} tally;

typedef struct lister {
    orw_arena *arena;
    const orw_diff_pairing *pairing;
    orw_changes changes;
    const orw_graph *graph; /* whose section this is; NULL for the model's */
    const char *place;      /* made on demand */
    orw_buffer line;
    orw_printer printer;
    tally renamed, retyped;
} lister;

static void start_section(lister *listing, const orw_graph *graph, const char *place)
{
    listing->graph = graph;
    listing->place = place;
}

static const char *place_of(orw_arena *arena, const orw_graph *graph)
{
    const char *path = orw_graph_path(arena, graph);
    if (graph->parent) {
        return path;
    }
    return graph->function ? orw_format(arena, "function %s", path) : "graph";
}

static void end_line(lister *listing, orw_change_sign sign, const char *kind)
{
    if (!listing->place) {
        assert(listing->graph);
        listing->place = place_of(listing->arena, listing->graph);
    }
    const char *text = orw_strdup(listing->arena, orw_buffer_text(&listing->line));
    ORW_PUSH(listing->arena, &listing->changes, (orw_change){listing->place, sign, kind, text});
    listing->line.size = 0;
}

static void count(tally *into, const char *before, const char *after)
{
    if (into->count++ == 0) {
        into->before = before;
        into->after = after;
    }
}

static void compare_names(lister *listing, const char *before, const char *after)
{
    if (strcmp(before, after) != 0) {
        count(&listing->renamed, before, after);
    }
}

static const orw_type *info_of(const orw_value *value)
{
    const orw_declaration *declaration = value->declarations;
    while (declaration && declaration->role != ORW_DECLARES_INFO) {
        declaration = declaration->sibling;
    }
    return declaration ? declaration->type : NULL;
}

/* For a value whose definition is kept. */
static void compare_value(lister *listing, const orw_value *value)
{
    const orw_value *other = orw_value_partner(listing->pairing, value);
    if (other) {
        compare_names(listing, value->name, other->name);
    }
    if (other && !orw_type_equal(info_of(value), info_of(other))) {
        count(&listing->retyped, value->name, NULL);
    }
}

static void list_fields(lister *listing, const orw_keyed_list lists[2])
{
    orw_diff_pairing lines = {.arena = listing->arena};
    orw_pairs pairs = orw_pair_up(listing->arena, lists, false);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_join(&lines, pairs.items[i].a, pairs.items[i].b);
    }
    for (orw_change_sign sign = ORW_REMOVED; sign <= ORW_ADDED; sign++) {
        for (size_t i = 0; i < lists[sign].count; i++) {
            if (!orw_partner(&lines, lists[sign].items[i].item)) {
                orw_buffer_put(&listing->line, lists[sign].items[i].item);
                end_line(listing, sign, "field");
            }
        }
    }
}

static void list_functions(lister *listing, const orw_model *model, orw_change_sign sign)
{
    for (const orw_function *function = model->first_function; function; function = function->next) {
        if (!orw_partner(listing->pairing, function)) {
            orw_buffer_put(&listing->line, "function ");
            orw_put_operator(&listing->printer, function->domain, function->name, function->overload);
            size_t nodes = function->body->node_count;
            orw_buffer_printf(&listing->line, " (%zu node%s)", nodes, orw_plural(nodes));
            end_line(listing, sign, "function");
        }
    }
}

static bool declaration_is_kept(const lister *listing, const orw_declaration *declaration)
{
    const orw_declaration *other = orw_partner(listing->pairing, declaration);
    const orw_value *value = declaration->use.value;
    bool is_main = listing->graph == listing->graph->model->graph;
    return other && orw_type_equal(declaration->type, other->type) &&
           orw_value_partner(listing->pairing, value) == other->use.value &&
           (!is_main || strcmp(value->name, other->use.value->name) == 0);
}

static void list_declaration(lister *listing, const orw_declaration *declaration, orw_change_sign sign,
                             const char *kind)
{
    orw_buffer_printf(&listing->line, "%s ", kind);
    orw_put_declared(&listing->printer, declaration->type, declaration->use.value->name);
    end_line(listing, sign, kind);
}

static bool keeps_order(const lister *listing, const orw_declarations *a, const orw_declarations *b)
{
    size_t k = 0;
    for (size_t i = 0; i < a->count; i++) {
        const orw_declaration *other = orw_partner(listing->pairing, a->items[i]);
        while (other && k < b->count && b->items[k] != other) {
            k++;
        }
        if (other && k == b->count) {
            return false;
        }
    }
    return true;
}

static void list_interface(lister *listing, const orw_declarations *a, const orw_declarations *b, const char *kind)
{
    for (orw_change_sign sign = ORW_REMOVED; sign <= ORW_ADDED; sign++) {
        const orw_declarations *list = sign == ORW_ADDED ? b : a;
        for (size_t i = 0; i < list->count; i++) {
            if (!declaration_is_kept(listing, list->items[i])) {
                list_declaration(listing, list->items[i], sign, kind);
            } else if (sign == ORW_REMOVED && list->items[i]->role == ORW_DECLARES_INPUT) {
                compare_value(listing, list->items[i]->use.value);
            }
        }
    }
    if (!keeps_order(listing, a, b)) {
        orw_buffer_printf(&listing->line, "the %ss are in another order", kind);
        end_line(listing, ORW_REMARK, kind);
    }
}

static void list_initializer(lister *listing, const orw_value *value, orw_change_sign sign)
{
    orw_put_initializer(&listing->printer, value);
    end_line(listing, sign, "initializer");
}

static void list_drift(lister *listing, const orw_value *before, const orw_value *after)
{
    orw_drift drift = orw_measure_drift(listing->arena, before->tensor, after->tensor);
    if (drift.differing > 0 && drift.count > 1) {
        orw_put_name(&listing->printer, after->name);
        orw_buffer_printf(&listing->line, ": %zu of %zu values differ%s, by up to %.3g", drift.differing, drift.count,
                          drift.differing == 1 ? "s" : "", drift.largest);
        end_line(listing, ORW_REMARK, "initializer");
    }
}

static const orw_value *partner_in(const lister *listing, const orw_value *value, const orw_graph *graph)
{
    const orw_value *other = orw_value_partner(listing->pairing, value);
    return other && other->is_initializer && other->graph == graph ? other : NULL;
}

static void list_initializers(lister *listing, const orw_graph *a, const orw_graph *b)
{
    for (const orw_value *value = a->first_initializer; value; value = value->next_initializer) {
        if (!orw_initializer_is_kept(listing->pairing, value)) {
            list_initializer(listing, value, ORW_REMOVED);
            if (partner_in(listing, value, b)) {
                list_initializer(listing, partner_in(listing, value, b), ORW_ADDED);
                list_drift(listing, value, partner_in(listing, value, b));
            }
        } else if (!value->is_input) {
            compare_value(listing, value);
        }
    }
    for (const orw_value *value = b->first_initializer; value; value = value->next_initializer) {
        if (!partner_in(listing, value, a)) {
            list_initializer(listing, value, ORW_ADDED);
        }
    }
}

static void list_node(lister *listing, const orw_node *node, orw_change_sign sign)
{
    orw_put_node(&listing->printer, node);
    end_line(listing, sign, "node");
}

/* Lists nodes of the first graph from `node` up to the next that is kept, which it returns. */
static const orw_node *list_removed_nodes(lister *listing, const orw_node *node)
{
    for (; node && !orw_node_is_kept(listing->pairing, node); node = node->next) {
        list_node(listing, node, ORW_REMOVED);
    }
    return node;
}

static void compare_kept(lister *listing, const orw_node *node)
{
    compare_names(listing, node->name, orw_node_partner(listing->pairing, node)->name);
    for (size_t i = 0; i < node->output_count; i++) {
        compare_value(listing, node->outputs[i]);
    }
}

/* Both graphs have equally many kept nodes, so stepping over one in each keeps the two sides of a change together. */
static void list_nodes(lister *listing, const orw_graph *a, const orw_graph *b)
{
    size_t listed = listing->changes.count;
    bool is_reordered = false;
    const orw_node *ours = list_removed_nodes(listing, a->first);
    for (const orw_node *theirs = b->first; theirs; theirs = theirs->next) {
        if (!ours || !orw_node_is_kept(listing->pairing, theirs)) {
            list_node(listing, theirs, ORW_ADDED);
            continue;
        }
        is_reordered |= orw_node_partner(listing->pairing, ours) != theirs;
        compare_kept(listing, ours);
        ours = list_removed_nodes(listing, ours->next);
    }
    if (is_reordered && listing->changes.count == listed) {
        orw_buffer_put(&listing->line, "the nodes are in another order");
        end_line(listing, ORW_REMARK, "node");
    }
}

/* Where names have shifted, a line may be removed and added in the same words. One remark takes the place of both. */
static void merge_twins(lister *listing, size_t first)
{
    orw_change *changes = listing->changes.items;
    orw_map removed = {0};
    for (size_t i = first; i < listing->changes.count; i++) {
        if (changes[i].sign == ORW_REMOVED) {
            *orw_map_slot(listing->arena, &removed, changes[i].text) = &changes[i];
        }
    }
    for (size_t i = first; i < listing->changes.count; i++) {
        orw_change *twin = changes[i].sign == ORW_ADDED ? orw_map_get(&removed, changes[i].text) : NULL;
        if (twin && twin->text) {
            changes[i].sign = ORW_REMARK;
            changes[i].text = orw_format(listing->arena, "%s  # the same text, but for other values", twin->text);
            twin->text = NULL;
        }
    }
    size_t kept = first;
    for (size_t i = first; i < listing->changes.count; i++) {
        if (changes[i].text) {
            changes[kept++] = changes[i];
        }
    }
    listing->changes.count = kept;
}

static void list_graph(lister *listing, const orw_graph *a, const orw_graph *b)
{
    size_t first = listing->changes.count;
    start_section(listing, b, NULL);
    if (a->function && a->function->body == a) {
        list_fields(listing, (orw_keyed_list[]){orw_function_fields(listing->arena, a->function),
                                                orw_function_fields(listing->arena, b->function)});
    }
    compare_names(listing, a->name, b->name);
    list_interface(listing, &a->inputs, &b->inputs, "input");
    list_interface(listing, &a->outputs, &b->outputs, "output");
    list_initializers(listing, a, b);
    list_nodes(listing, a, b);
    merge_twins(listing, first);
}

static void list_tally(lister *listing, const tally *counted, const char *kind)
{
    if (counted->count > 0) {
        orw_buffer_printf(&listing->line, "%zu %s%s: ", counted->count, kind,
                          counted->count == 1 ? " differs" : "s differ");
        orw_put_name(&listing->printer, counted->before);
        if (counted->after) {
            orw_buffer_put(&listing->line, " -> ");
            orw_put_name(&listing->printer, counted->after);
        }
        if (counted->count > 1) {
            orw_buffer_put(&listing->line, ", ...");
        }
        end_line(listing, ORW_REMARK, kind);
    }
}

orw_changes orw_list_changes(const orw_diff_pairing *pairing, const orw_model *a, const orw_model *b)
{
    lister listing = {.arena = pairing->arena, .pairing = pairing, .line.arena = pairing->arena};
    listing.printer = (orw_printer){.out = &listing.line, .detail = ORW_PRINT_DIGESTS, .is_inline = true};
    start_section(&listing, NULL, "model");
    list_fields(&listing, (orw_keyed_list[]){orw_model_fields(listing.arena, a), orw_model_fields(listing.arena, b)});
    list_functions(&listing, a, ORW_REMOVED);
    list_functions(&listing, b, ORW_ADDED);
    for (size_t i = 0; i < pairing->graphs.count; i++) {
        list_graph(&listing, pairing->graphs.items[i].a, pairing->graphs.items[i].b);
    }
    start_section(&listing, NULL, "elsewhere");
    list_tally(&listing, &listing.renamed, "name");
    list_tally(&listing, &listing.retyped, "declared type");
    return listing.changes;
}
