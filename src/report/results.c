/* Shows what `run` and `verify` found. */
#include "report/results.h"

#include "base/escape.h"
#include "ir/walk.h"

#include <math.h>
#include <string.h>

enum {
    COLUMNS = 8,
    SHOWN_ITEMS = 4 /* of a sequence, and of the calls of a hook in a loop; JSON has them all */
};

typedef struct row {
    const char *cells[COLUMNS];
} row;

typedef struct text_table {
    orw_arena *arena;
    ORW_VEC(row) rows;
} text_table;

static const char *visible(orw_arena *arena, const char *text)
{
    orw_buffer out = {.arena = arena};
    orw_put_visible(&out, text);
    return orw_buffer_text(&out);
}

static void put_table(orw_buffer *out, const text_table *table)
{
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < table->rows.count * COLUMNS; i++) {
        const char *cell = table->rows.items[i / COLUMNS].cells[i % COLUMNS];
        if (cell && strlen(cell) > widths[i % COLUMNS]) {
            widths[i % COLUMNS] = strlen(cell);
        }
    }
    for (size_t i = 0; i < table->rows.count; i++) {
        const char *const *cells = table->rows.items[i].cells;
        for (size_t k = 0; k < COLUMNS && cells[k]; k++) {
            bool is_last = k + 1 == COLUMNS || !cells[k + 1];
            orw_buffer_printf(out, "%-*s", is_last ? 0 : (int)widths[k] + 2, cells[k]);
        }
        orw_buffer_put(out, "\n");
    }
}

static const char *number_cell(orw_arena *arena, double number)
{
    return isnan(number) ? "-" : orw_format(arena, "%.4g", number);
}

static void add_datum(text_table *table, const orw_datum *datum, const char *label, const char *source)
{
    row cells = {{visible(table->arena, label), source, orw_datum_describe(table->arena, datum)}};
    if (datum->tensor && orw_dtype_of(datum->tensor->dtype)->ordinary) {
        orw_statistics seen = orw_tensor_statistics(datum->tensor);
        cells.cells[3] = number_cell(table->arena, seen.min);
        cells.cells[4] = number_cell(table->arena, seen.max);
        cells.cells[5] = number_cell(table->arena, seen.mean);
        cells.cells[6] = orw_format(table->arena, "%zu", seen.nans);
        cells.cells[7] = orw_format(table->arena, "%zu", seen.infinities);
    }
    ORW_PUSH(table->arena, &table->rows, cells);
    for (size_t i = 0; i < datum->count && i < SHOWN_ITEMS; i++) {
        add_datum(table, &datum->items[i], datum->items[i].name, source);
    }
}

/* The first tensor among the data that holds a NaN, or NULL. */
static const orw_datum *first_with_nan(const orw_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool has_nan = data[i].tensor && orw_tensor_statistics(data[i].tensor).nans > 0;
        if (has_nan || first_with_nan(data[i].items, data[i].count)) {
            return &data[i];
        }
    }
    return NULL;
}

void orw_put_data(orw_buffer *out, orw_arena *arena, const orw_data *data)
{
    if (data->count == 0) {
        return;
    }
    text_table table = {.arena = arena};
    const orw_datum *first_nan = first_with_nan(data->items, data->count);
    size_t hidden = 0;
    ORW_PUSH(arena, &table.rows, (row){{"value", "seen at", "type", "min", "max", "mean", "NaN", "inf"}});
    for (size_t i = 0; i < data->count; i++) {
        const orw_datum *datum = &data->items[i];
        const char *label = datum->call > 1 ? orw_format(arena, "%s (%zu)", datum->name, datum->call) : datum->name;
        if (datum->call <= SHOWN_ITEMS || datum == first_nan) {
            add_datum(&table, datum, label, datum->hook ? visible(arena, datum->hook) : "output");
        } else {
            hidden++;
        }
    }
    put_table(out, &table);
    if (hidden > 0) {
        orw_buffer_printf(out, "and %zu more from later calls of these hooks, which `--format json` lists\n", hidden);
    }
    if (first_nan && first_nan->hook) {
        orw_buffer_printf(out, "the first NaN is in %s, seen at %s\n", visible(arena, first_nan->name),
                          visible(arena, first_nan->hook));
    }
}

static void write_tensor(orw_json *json, const orw_tensor *tensor)
{
    orw_json_string(json, "type", orw_dtype_name(tensor->dtype));
    orw_json_list(json, "shape", ORW_JSON_INLINE);
    for (int i = 0; i < tensor->rank; i++) {
        orw_json_int(json, NULL, tensor->dims[i]);
    }
    orw_json_end(json);
    if (orw_dtype_of(tensor->dtype)->ordinary) {
        orw_statistics seen = orw_tensor_statistics(tensor);
        orw_json_double(json, "min", seen.min);
        orw_json_double(json, "max", seen.max);
        orw_json_double(json, "mean", seen.mean);
        orw_json_count(json, "nan", seen.nans);
        orw_json_count(json, "inf", seen.infinities);
    }
}

static void write_datum(orw_json *json, const orw_datum *datum)
{
    static const char *const kinds[] = {"tensor", "sequence", "map", "none", "unreadable"};
    orw_json_object(json, NULL, ORW_JSON_INLINE);
    orw_json_string(json, "name", datum->name);
    if (datum->hook) {
        orw_json_count(json, "call", datum->call);
        orw_json_string(json, "hook", datum->hook);
    }
    if (datum->tensor) {
        write_tensor(json, datum->tensor);
    } else {
        orw_json_string(json, "type", kinds[datum->kind]);
        orw_json_data(json, "items", &(orw_data){datum->items, datum->count});
    }
    orw_json_end(json);
}

void orw_json_data(orw_json *json, const char *key, const orw_data *data)
{
    orw_json_list(json, key, ORW_JSON_INLINE);
    for (size_t i = 0; i < data->count; i++) {
        write_datum(json, &data->items[i]);
    }
    orw_json_end(json);
}

static const char *result_of(const orw_difference *difference)
{
    if (difference->mismatch) {
        return "differs";
    }
    return difference->is_unreadable ? "not compared" : "agrees";
}

static void write_difference(orw_json *json, const orw_difference *difference)
{
    orw_json_string(json, "name", difference->name);
    orw_json_string(json, "type", difference->type);
    orw_json_string(json, "result", result_of(difference));
    orw_json_double(json, "absolute_error", difference->absolute);
    orw_json_double(json, "relative_error", difference->relative);
    orw_json_count(json, "compared", difference->compared);
    orw_json_count(json, "differing", difference->differing);
    orw_json_count(json, "not_finite", difference->not_finite);
}

void orw_json_differences(orw_json *json, const char *key, const orw_difference *differences, size_t count)
{
    orw_json_list(json, key, ORW_JSON_INLINE);
    for (size_t i = 0; i < count; i++) {
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        write_difference(json, &differences[i]);
        orw_json_end(json);
    }
    orw_json_end(json);
}

void orw_json_layers(orw_json *json, const char *key, orw_arena *arena, const orw_layers *layers)
{
    orw_json_list(json, key, ORW_JSON_INLINE);
    for (size_t i = 0; i < layers->count; i++) {
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        orw_json_string(json, "node", orw_node_path(arena, layers->items[i].node));
        write_difference(json, &layers->items[i].difference);
        orw_json_double(json, "norm_error", orw_difference_share(&layers->items[i].difference));
        orw_json_end(json);
    }
    orw_json_end(json);
}

void orw_put_layers(orw_buffer *out, orw_arena *arena, const orw_layers *layers)
{
    if (layers->count == 0) {
        return;
    }
    text_table table = {.arena = arena};
    ORW_PUSH(arena, &table.rows, (row){{"node", "value", "type", "absolute error", "error by norm", "result"}});
    for (size_t i = 0; i < layers->count; i++) {
        const orw_difference *difference = &layers->items[i].difference;
        row cells = {{visible(arena, orw_node_path(arena, layers->items[i].node)), visible(arena, difference->name),
                      difference->type, "-", "-", result_of(difference)}};
        if (!difference->is_incomparable) {
            cells.cells[3] = orw_format(arena, "%.3g", difference->absolute);
            cells.cells[4] = orw_format(arena, "%.3g", orw_difference_share(difference));
        }
        ORW_PUSH(arena, &table.rows, cells);
    }
    put_table(out, &table);
    orw_buffer_put(out, "\n");
}

static row difference_row(orw_arena *arena, const orw_difference *difference)
{

    const char *result = result_of(difference);
    if (difference->not_finite > 0) {
        result = orw_format(arena, "%s (%zu of %zu NaN or infinite in both)", result, difference->not_finite,
                            difference->compared);
    }
    row cells = {{visible(arena, difference->name), difference->type, "-", "-", result}};
    if (!difference->mismatch || difference->absolute > 0) {
        cells.cells[2] = orw_format(arena, "%.3g", difference->absolute);
        cells.cells[3] = orw_format(arena, "%.3g", difference->relative);
    }
    return cells;
}

void orw_put_differences(orw_buffer *out, orw_arena *arena, const orw_difference *differences, size_t count)
{
    if (count == 0) {
        return;
    }
    text_table table = {.arena = arena};
    ORW_PUSH(arena, &table.rows, (row){{"output", "type", "absolute error", "relative error", "result"}});
    for (size_t i = 0; i < count; i++) {
        ORW_PUSH(arena, &table.rows, difference_row(arena, &differences[i]));
    }
    put_table(out, &table);
}
