/* Costs as tables and as JSON. */
#include "report/cost/cost.h"

#include "base/escape.h"
#include "base/json.h"
#include "ir/walk.h"
#include "report/figures.h"

#include <string.h>

enum {
    MOST_OPERATORS = 10,
    MOST_SCOPES = 20,
    WIDEST_COLUMN = 44 /* a longer cell pushes the rest of its row to the right */
};

enum column {
    NAME,
    NODES,
    WEIGHTS,
    MULTIPLY_ADDS,
    PEAK,
    COLUMN_COUNT
};

typedef struct line {
    const char *cells[COLUMN_COUNT];
} line;

typedef ORW_VEC(line) lines;

static const char *number_text(orw_arena *arena, uint64_t number, void (*put_number)(orw_buffer *, uint64_t))
{
    orw_buffer text = {.arena = arena};
    put_number(&text, number);
    return orw_buffer_text(&text);
}

static const char *amount_text(orw_arena *arena, const orw_amount *amount, void (*put_number)(orw_buffer *, uint64_t))
{
    orw_buffer text = {.arena = arena};
    orw_put_amount(&text, amount, put_number);
    return orw_buffer_text(&text);
}

/* A brief formula has only its largest term. */
static const char *formula_text(orw_arena *arena, const orw_amount *amount, bool is_brief)
{
    if (!is_brief || amount->count <= 1) {
        return amount_text(arena, amount, orw_put_grouped);
    }
    orw_amount leading = orw_amount_leading(amount);
    return orw_format(arena, "%s + ...", amount_text(arena, &leading, orw_put_grouped));
}

static const char *multiply_adds_text(orw_arena *arena, const orw_cost *cost, bool is_brief)
{
    const char *known = formula_text(arena, &cost->multiply_adds, is_brief);
    if (cost->uncounted == 0) {
        return known;
    }
    return cost->multiply_adds.count > 0 ? orw_format(arena, "%s + ?", known) : "?";
}

static const char *peak_text(orw_arena *arena, const orw_cost *cost, bool is_brief)
{
    int64_t bytes;
    if (orw_amount_number(&bytes, &cost->peak)) {
        return number_text(arena, (uint64_t)bytes, orw_put_size);
    }
    return orw_format(arena, "%s bytes", formula_text(arena, &cost->peak, is_brief));
}

static void add_line(orw_arena *arena, lines *table, const orw_cost *cost, bool is_brief)
{
    line row = {{cost->name, number_text(arena, cost->nodes, orw_put_grouped),
                 number_text(arena, cost->weight_bytes, orw_put_size), multiply_adds_text(arena, cost, is_brief),
                 peak_text(arena, cost, is_brief)}};
    ORW_PUSH(arena, table, row);
}

static void put_lines(orw_buffer *out, const lines *table)
{
    int widths[COLUMN_COUNT] = {0};
    for (size_t i = 0; i < table->count * COLUMN_COUNT; i++) {
        size_t width = strlen(table->items[i / COLUMN_COUNT].cells[i % COLUMN_COUNT]);
        if (width <= WIDEST_COLUMN && (int)width > widths[i % COLUMN_COUNT]) {
            widths[i % COLUMN_COUNT] = (int)width;
        }
    }
    orw_buffer_put(out, "\n");
    for (size_t i = 0; i < table->count; i++) {
        const char *const *cells = table->items[i].cells;
        orw_put_visible(out, orw_format(out->arena, "%-*s  %*s  %*s  %*s  %s", widths[NAME], cells[NAME], widths[NODES],
                                        cells[NODES], widths[WEIGHTS], cells[WEIGHTS], widths[MULTIPLY_ADDS],
                                        cells[MULTIPLY_ADDS], cells[PEAK]));
        orw_buffer_put(out, "\n");
    }
}

/* Shows at most `most` rows, of those no deeper than `deepest`. A table with such a limit has brief formulas. */
static void put_table(orw_buffer *out, const char *title, const orw_cost_list *list, size_t most, int deepest)
{
    lines table = {0};
    ORW_PUSH(out->arena, &table, (line){{title, "nodes", "weights", "multiply-adds", "peak activations"}});
    for (size_t i = 0; i < list->count && table.count <= most; i++) {
        if (list->items[i]->depth <= deepest) {
            add_line(out->arena, &table, list->items[i], most != SIZE_MAX);
        }
    }
    if (list->count > 0) {
        put_lines(out, &table);
    }
    if (table.count - 1 < list->count) {
        orw_buffer_printf(out, "and %zu more (--all lists them)\n", list->count - (table.count - 1));
    }
}

/* The greatest depth down to which all scopes fit on the screen, and at least 1. */
static int fitting_depth(const orw_cost_list *scopes)
{
    for (int depth = 2;; depth++) {
        size_t count = 0;
        for (size_t i = 0; i < scopes->count; i++) {
            count += scopes->items[i]->depth <= depth;
        }
        if (count > MOST_SCOPES) {
            return depth - 1;
        }
        if (count == scopes->count) {
            return depth;
        }
    }
}

static void put_total(orw_buffer *out, const char *label, const char *text)
{
    orw_buffer_printf(out, "%-18s", label);
    orw_put_visible(out, text);
    orw_buffer_put(out, "\n");
}

static void put_totals(orw_buffer *out, const orw_costs *costs)
{
    orw_arena *arena = out->arena;
    const orw_cost *total = &costs->total;
    put_total(out, "multiply-adds", multiply_adds_text(arena, total, false));
    put_total(out, "weights",
              orw_format(arena, "%s parameter%s, %s", number_text(arena, total->parameters, orw_put_grouped),
                         orw_plural(total->parameters), number_text(arena, total->weight_bytes, orw_put_size)));
    int64_t peak;
    if (costs->unsized > 0 && orw_amount_number(&peak, &total->peak) && peak == 0) {
        put_total(out, "peak activations", "?");
    } else if (total->peak_node) {
        put_total(
            out, "peak activations",
            orw_format(arena, "%s, at %s", peak_text(arena, total, false), orw_node_path(arena, total->peak_node)));
    }
    orw_buffer unknown = {.arena = arena};
    if (total->uncounted > 0) {
        orw_buffer_printf(&unknown, "the work of %zu node%s", total->uncounted, orw_plural(total->uncounted));
    }
    if (costs->unsized > 0) {
        orw_buffer_printf(&unknown, "%sthe size of %zu activation%s", unknown.size > 0 ? " and " : "", costs->unsized,
                          orw_plural(costs->unsized));
    }
    if (unknown.size > 0) {
        put_total(out, "left out",
                  orw_format(arena, "%s, which %s unknown", orw_buffer_text(&unknown),
                             total->uncounted > 0 && costs->unsized > 0 ? "are" : "is"));
    }
}

void orw_put_costs(orw_buffer *out, const orw_costs *costs, bool is_complete)
{
    put_totals(out, costs);
    if (is_complete) {
        put_table(out, "operator", &costs->operators, SIZE_MAX, INT32_MAX);
        put_table(out, "scope", &costs->scopes, SIZE_MAX, INT32_MAX);
    } else {
        put_table(out, "operator", &costs->operators, MOST_OPERATORS, INT32_MAX);
        put_table(out, "scope", &costs->scopes, MOST_SCOPES, fitting_depth(&costs->scopes));
    }
}

static void put_amount(orw_json *json, const char *key, const orw_amount *amount)
{
    int64_t number;
    if (orw_amount_number(&number, amount)) {
        orw_json_int(json, key, number);
    } else {
        orw_json_string(json, key, amount_text(json->out->arena, amount, orw_put_digits));
    }
}

static void put_members(orw_json *json, const orw_cost *cost)
{
    orw_json_count(json, "nodes", cost->nodes);
    put_amount(json, "multiply_adds", &cost->multiply_adds);
    orw_json_count(json, "uncounted_nodes", cost->uncounted);
    orw_json_count(json, "parameters", cost->parameters);
    orw_json_count(json, "weight_bytes", cost->weight_bytes);
    put_amount(json, "peak_activation_bytes", &cost->peak);
    orw_json_string(json, "peak_node", cost->peak_node ? orw_node_path(json->out->arena, cost->peak_node) : NULL);
}

static void put_groups(orw_json *json, const char *key, const orw_cost_list *list)
{
    orw_json_object(json, key, ORW_JSON_BLOCK);
    for (size_t i = 0; i < list->count; i++) {
        orw_json_object(json, list->items[i]->name, ORW_JSON_INLINE);
        put_members(json, list->items[i]);
        orw_json_end(json);
    }
    orw_json_end(json);
}

void orw_put_costs_json(orw_buffer *out, const orw_costs *costs)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_BLOCK);
    put_members(&json, &costs->total);
    orw_json_count(&json, "unsized_activations", costs->unsized);
    put_groups(&json, "operators", &costs->operators);
    put_groups(&json, "scopes", &costs->scopes);
    orw_json_end(&json);
}
