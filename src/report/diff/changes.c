/* Lists what a pairing of two models leaves over. */
#include "report/diff/changes.h"

#include "base/escape.h"
#include "ir/walk.h"
#include "report/diff/drift.h"
#include "text/printer.h"

#include <string.h>

typedef struct tally {
    size_t count;
    const char *before, *after; /* an example */
} tally;

typedef struct lister {
    orw_arena *arena;
    const orw_matching *matching;
    orw_changes changes;
    const orw_graph *graph; /* whose section this is; NULL for the model's */
    const char *place;      /* made on demand */
    orw_buffer line;
    orw_printer printer;
    tally renamed, retyped;
} lister;

static void start_section(lister *l, const orw_graph *graph, const char *place)
{
    l->graph = graph;
    l->place = place;
}

static const char *place_of(orw_arena *arena, const orw_graph *graph)
{
    const char *path = orw_graph_path(arena, graph);
    return graph->parent ? path : graph->function ? orw_format(arena, "function %s", path) : "graph";
}

static void end_line(lister *l, orw_change_sign sign, const char *kind)
{
    l->place = l->place ? l->place : place_of(l->arena, l->graph);
    const char *text = orw_strdup(l->arena, orw_buffer_text(&l->line));
    ORW_PUSH(l->arena, &l->changes, (orw_change){l->place, sign, kind, text});
    l->line.size = 0;
}

static void count(tally *into, const char *before, const char *after)
{
    if (into->count++ == 0) {
        into->before = before;
        into->after = after;
    }
}

static void compare_names(lister *l, const char *before, const char *after)
{
    if (strcmp(before, after) != 0) {
        count(&l->renamed, before, after);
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
static void compare_value(lister *l, const orw_value *value)
{
    const orw_value *other = orw_value_partner(l->matching, value);
    if (other) {
        compare_names(l, value->name, other->name);
    }
    if (other && !orw_type_equal(info_of(value), info_of(other))) {
        count(&l->retyped, value->name, NULL);
    }
}

static void list_fields(lister *l, const orw_keyed_list lists[2])
{
    orw_matching lines = {.arena = l->arena};
    orw_pairs pairs = orw_pair_up(l->arena, lists, false);
    for (size_t i = 0; i < pairs.count; i++) {
        orw_join(&lines, pairs.items[i].a, pairs.items[i].b);
    }
    for (orw_change_sign sign = ORW_REMOVED; sign <= ORW_ADDED; sign++) {
        for (size_t i = 0; i < lists[sign].count; i++) {
            if (!orw_partner(&lines, lists[sign].items[i].item)) {
                orw_buffer_put(&l->line, lists[sign].items[i].item);
                end_line(l, sign, "field");
            }
        }
    }
}

static void list_functions(lister *l, const orw_model *model, orw_change_sign sign)
{
    for (const orw_function *function = model->first_function; function; function = function->next) {
        if (!orw_partner(l->matching, function)) {
            orw_buffer_put(&l->line, "function ");
            orw_put_operator(&l->printer, function->domain, function->name, function->overload);
            size_t nodes = function->body->node_count;
            orw_buffer_printf(&l->line, " (%zu node%s)", nodes, orw_plural(nodes));
            end_line(l, sign, "function");
        }
    }
}

static bool declaration_is_kept(const lister *l, const orw_declaration *declaration)
{
    const orw_declaration *other = orw_partner(l->matching, declaration);
    const orw_value *value = declaration->use.value;
    bool is_main = l->graph == l->graph->model->graph;
    return other && orw_type_equal(declaration->type, other->type) &&
           orw_value_partner(l->matching, value) == other->use.value &&
           (!is_main || strcmp(value->name, other->use.value->name) == 0);
}

static void list_declaration(lister *l, const orw_declaration *declaration, orw_change_sign sign, const char *kind)
{
    orw_buffer_printf(&l->line, "%s ", kind);
    orw_put_declared(&l->printer, declaration->type, declaration->use.value->name);
    end_line(l, sign, kind);
}

static bool keeps_order(const lister *l, const orw_declarations *a, const orw_declarations *b)
{
    size_t k = 0;
    for (size_t i = 0; i < a->count; i++) {
        const orw_declaration *other = orw_partner(l->matching, a->items[i]);
        while (other && k < b->count && b->items[k] != other) {
            k++;
        }
        if (other && k == b->count) {
            return false;
        }
    }
    return true;
}

static void list_interface(lister *l, const orw_declarations *a, const orw_declarations *b, const char *kind)
{
    for (orw_change_sign sign = ORW_REMOVED; sign <= ORW_ADDED; sign++) {
        const orw_declarations *list = sign == ORW_ADDED ? b : a;
        for (size_t i = 0; i < list->count; i++) {
            if (!declaration_is_kept(l, list->items[i])) {
                list_declaration(l, list->items[i], sign, kind);
            } else if (sign == ORW_REMOVED && list->items[i]->role == ORW_DECLARES_INPUT) {
                compare_value(l, list->items[i]->use.value);
            }
        }
    }
    if (!keeps_order(l, a, b)) {
        orw_buffer_printf(&l->line, "the %ss are in another order", kind);
        end_line(l, ORW_REMARK, kind);
    }
}

static void list_initializer(lister *l, const orw_value *value, orw_change_sign sign)
{
    orw_put_initializer(&l->printer, value);
    end_line(l, sign, "initializer");
}

static void list_drift(lister *l, const orw_value *before, const orw_value *after)
{
    orw_drift drift = orw_measure_drift(l->arena, before->tensor, after->tensor);
    if (drift.differing > 0 && drift.count > 1) {
        orw_put_name(&l->printer, after->name);
        orw_buffer_printf(&l->line, ": %zu of %zu values differ%s, by up to %.3g", drift.differing, drift.count,
                          drift.differing == 1 ? "s" : "", drift.largest);
        end_line(l, ORW_REMARK, "initializer");
    }
}

static const orw_value *partner_in(const lister *l, const orw_value *value, const orw_graph *graph)
{
    const orw_value *other = orw_value_partner(l->matching, value);
    return other && other->is_initializer && other->graph == graph ? other : NULL;
}

static void list_initializers(lister *l, const orw_graph *a, const orw_graph *b)
{
    for (const orw_value *value = a->first_initializer; value; value = value->next_initializer) {
        if (!orw_initializer_is_kept(l->matching, value)) {
            list_initializer(l, value, ORW_REMOVED);
            if (partner_in(l, value, b)) {
                list_initializer(l, partner_in(l, value, b), ORW_ADDED);
                list_drift(l, value, partner_in(l, value, b));
            }
        } else if (!value->is_input) {
            compare_value(l, value);
        }
    }
    for (const orw_value *value = b->first_initializer; value; value = value->next_initializer) {
        if (!partner_in(l, value, a)) {
            list_initializer(l, value, ORW_ADDED);
        }
    }
}

static void list_node(lister *l, const orw_node *node, orw_change_sign sign)
{
    orw_put_node(&l->printer, node);
    end_line(l, sign, "node");
}

/* Lists nodes of the first graph from `node` up to the next that is kept, which it returns. */
static const orw_node *list_removed_run(lister *l, const orw_node *node)
{
    for (; node && !orw_node_is_kept(l->matching, node); node = node->next) {
        list_node(l, node, ORW_REMOVED);
    }
    return node;
}

static void compare_kept(lister *l, const orw_node *node)
{
    compare_names(l, node->name, orw_node_partner(l->matching, node)->name);
    for (size_t i = 0; i < node->output_count; i++) {
        compare_value(l, node->outputs[i]);
    }
}

/* Both graphs have equally many kept nodes, so stepping over one in each keeps the two sides of a change together. */
static void list_nodes(lister *l, const orw_graph *a, const orw_graph *b)
{
    size_t listed = l->changes.count;
    bool is_reordered = false;
    const orw_node *ours = list_removed_run(l, a->first);
    for (const orw_node *theirs = b->first; theirs; theirs = theirs->next) {
        if (!ours || !orw_node_is_kept(l->matching, theirs)) {
            list_node(l, theirs, ORW_ADDED);
            continue;
        }
        is_reordered |= orw_node_partner(l->matching, ours) != theirs;
        compare_kept(l, ours);
        ours = list_removed_run(l, ours->next);
    }
    if (is_reordered && l->changes.count == listed) {
        orw_buffer_put(&l->line, "the nodes are in another order");
        end_line(l, ORW_REMARK, "node");
    }
}

/* Where names have shifted, a line may be removed and added in the same words. One remark takes the place of both. */
static void merge_twins(lister *l, size_t first)
{
    orw_change *changes = l->changes.items;
    orw_map removed = {0};
    for (size_t i = first; i < l->changes.count; i++) {
        if (changes[i].sign == ORW_REMOVED) {
            *orw_map_slot(l->arena, &removed, changes[i].text) = &changes[i];
        }
    }
    for (size_t i = first; i < l->changes.count; i++) {
        orw_change *twin = changes[i].sign == ORW_ADDED ? orw_map_get(&removed, changes[i].text) : NULL;
        if (twin && twin->text) {
            changes[i].sign = ORW_REMARK;
            changes[i].text = orw_format(l->arena, "%s  # the same text, but for other values", twin->text);
            twin->text = NULL;
        }
    }
    size_t kept = first;
    for (size_t i = first; i < l->changes.count; i++) {
        if (changes[i].text) {
            changes[kept++] = changes[i];
        }
    }
    l->changes.count = kept;
}

static void list_graph(lister *l, const orw_graph *a, const orw_graph *b)
{
    size_t first = l->changes.count;
    start_section(l, b, NULL);
    if (a->function && a->function->body == a) {
        list_fields(l, (orw_keyed_list[]){orw_function_fields(l->arena, a->function),
                                          orw_function_fields(l->arena, b->function)});
    }
    compare_names(l, a->name, b->name);
    list_interface(l, &a->inputs, &b->inputs, "input");
    list_interface(l, &a->outputs, &b->outputs, "output");
    list_initializers(l, a, b);
    list_nodes(l, a, b);
    merge_twins(l, first);
}

static void list_tally(lister *l, const tally *counted, const char *kind)
{
    if (counted->count > 0) {
        orw_buffer_printf(&l->line, "%zu %s%s: ", counted->count, kind, counted->count == 1 ? " differs" : "s differ");
        orw_put_name(&l->printer, counted->before);
        if (counted->after) {
            orw_buffer_put(&l->line, " -> ");
            orw_put_name(&l->printer, counted->after);
        }
        orw_buffer_put(&l->line, counted->count > 1 ? ", ..." : "");
        end_line(l, ORW_REMARK, kind);
    }
}

orw_changes orw_list_changes(const orw_matching *matching, const orw_model *a, const orw_model *b)
{
    lister l = {.arena = matching->arena, .matching = matching, .line.arena = matching->arena};
    l.printer = (orw_printer){.out = &l.line, .detail = ORW_PRINT_DIGESTS, .is_inline = true};
    start_section(&l, NULL, "model");
    list_fields(&l, (orw_keyed_list[]){orw_model_fields(l.arena, a), orw_model_fields(l.arena, b)});
    list_functions(&l, a, ORW_REMOVED);
    list_functions(&l, b, ORW_ADDED);
    for (size_t i = 0; i < matching->graphs.count; i++) {
        list_graph(&l, matching->graphs.items[i].a, matching->graphs.items[i].b);
    }
    start_section(&l, NULL, "elsewhere");
    list_tally(&l, &l.renamed, "name");
    list_tally(&l, &l.retyped, "declared type");
    return l.changes;
}
