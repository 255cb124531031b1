/* Shows what `run` and `verify` found. */
#include "report/results.h"

#include "base/escape.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    COLUMNS = 8,
    SHOWN_ITEMS = 4 /* of a sequence, and of the calls of a hook in a loop; JSON has them all */
};

typedef struct row {
    const char *cells[COLUMNS];
} row;

typedef struct table {
    orw_arena *arena;
    ORW_VEC(row) rows;
} table;

static const char *visible(orw_arena *arena, const char *text)
{
    orw_buffer out = {.arena = arena};
    orw_put_visible(&out, text);
    return orw_buffer_text(&out);
}

static void put_table(orw_buffer *out, const table *t)
{
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < t->rows.count * COLUMNS; i++) {
        const char *cell = t->rows.items[i / COLUMNS].cells[i % COLUMNS];
        size_t width = cell ? strlen(cell) : 0;
        widths[i % COLUMNS] = width > widths[i % COLUMNS] ? width : widths[i % COLUMNS];
    }
    for (size_t i = 0; i < t->rows.count; i++) {
        const char *const *cells = t->rows.items[i].cells;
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

static void add_datum(table *t, const orw_datum *datum, const char *label, const char *source)
{
    row cells = {{visible(t->arena, label), source, orw_datum_describe(t->arena, datum)}};
    if (datum->tensor && orw_dtype_of(datum->tensor->dtype)->ordinary) {
        orw_statistics seen = orw_tensor_statistics(datum->tensor);
        cells.cells[3] = number_cell(t->arena, seen.min);
        cells.cells[4] = number_cell(t->arena, seen.max);
        cells.cells[5] = number_cell(t->arena, seen.mean);
        cells.cells[6] = orw_format(t->arena, "%zu", seen.nans);
        cells.cells[7] = orw_format(t->arena, "%zu", seen.infinities);
    }
    ORW_PUSH(t->arena, &t->rows, cells);
    for (size_t i = 0; i < datum->count && i < SHOWN_ITEMS; i++) {
        add_datum(t, &datum->items[i], datum->items[i].name, source);
    }
}

/* The first tensor among the data that holds a NaN, or NULL. */
static const orw_datum *first_with_nan(const orw_datum *data, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (data[i].tensor ? orw_tensor_statistics(data[i].tensor).nans > 0
                           : first_with_nan(data[i].items, data[i].count) != NULL) {
            return &data[i];
        }
    }
    return NULL;
}

static void put_data_text(orw_buffer *out, orw_arena *arena, const orw_data *data)
{
    table t = {.arena = arena};
    const orw_datum *first_nan = first_with_nan(data->items, data->count);
    size_t hidden = 0;
    ORW_PUSH(arena, &t.rows, (row){{"value", "seen at", "type", "min", "max", "mean", "NaN", "inf"}});
    for (size_t i = 0; i < data->count; i++) {
        const orw_datum *datum = &data->items[i];
        const char *label = datum->call > 1 ? orw_format(arena, "%s (%zu)", datum->name, datum->call) : datum->name;
        if (datum->call <= SHOWN_ITEMS || datum == first_nan) {
            add_datum(&t, datum, label, datum->hook ? visible(arena, datum->hook) : "output");
        } else {
            hidden++;
        }
    }
    put_table(out, &t);
    if (hidden > 0) {
        orw_buffer_printf(out, "and %zu more from later calls of these hooks, which `--format json` lists\n", hidden);
    }
    if (first_nan && first_nan->hook) {
        orw_buffer_printf(out, "the first NaN is in %s, seen at %s\n", visible(arena, first_nan->name),
                          visible(arena, first_nan->hook));
    }
}

/* JSON has no NaN or infinity. */
static void put_json_number(orw_buffer *out, const char *key, double number)
{
    orw_buffer_printf(out, ", \"%s\": ", key);
    if (isfinite(number)) {
        orw_put_double(out, number);
    } else {
        orw_buffer_put(out, "null");
    }
}

static void put_json_tensor(orw_buffer *out, const orw_tensor *tensor)
{
    orw_buffer_printf(out, ", \"type\": \"%s\", \"shape\": [", orw_dtype_name(tensor->dtype));
    for (int i = 0; i < tensor->rank; i++) {
        orw_buffer_printf(out, "%s%" PRId64, i ? ", " : "", tensor->dims[i]);
    }
    orw_buffer_put(out, "]");
    if (orw_dtype_of(tensor->dtype)->ordinary) {
        orw_statistics seen = orw_tensor_statistics(tensor);
        put_json_number(out, "min", seen.min);
        put_json_number(out, "max", seen.max);
        put_json_number(out, "mean", seen.mean);
        orw_buffer_printf(out, ", \"nan\": %zu, \"inf\": %zu", seen.nans, seen.infinities);
    }
}

static void put_json_data(orw_buffer *out, const orw_datum *data, size_t count)
{
    static const char *const kinds[] = {"tensor", "sequence", "map", "none", "unreadable"};
    orw_buffer_put(out, "[");
    for (size_t i = 0; i < count; i++) {
        orw_buffer_put(out, i ? ", {\"name\": " : "{\"name\": ");
        orw_put_json(out, data[i].name);
        if (data[i].hook) {
            orw_buffer_printf(out, ", \"call\": %zu, \"hook\": ", data[i].call);
            orw_put_json(out, data[i].hook);
        }
        if (data[i].tensor) {
            put_json_tensor(out, data[i].tensor);
        } else {
            orw_buffer_printf(out, ", \"type\": \"%s\", \"items\": ", kinds[data[i].kind]);
            put_json_data(out, data[i].items, data[i].count);
        }
        orw_buffer_put(out, "}");
    }
    orw_buffer_put(out, "]");
}

void orw_put_data(orw_buffer *out, orw_arena *arena, const orw_data *data, bool json)
{
    if (json) {
        put_json_data(out, data->items, data->count);
    } else if (data->count > 0) {
        put_data_text(out, arena, data);
    }
}

static const char *result_of(const orw_difference *difference)
{
    if (difference->mismatch) {
        return "differs";
    }
    return difference->is_unreadable ? "not compared" : "agrees";
}

static void put_json_difference(orw_buffer *out, const orw_difference *difference)
{
    orw_buffer_put(out, "{\"name\": ");
    orw_put_json(out, difference->name);
    orw_buffer_printf(out, ", \"type\": \"%s\", \"result\": \"%s\"", difference->type, result_of(difference));
    put_json_number(out, "absolute_error", difference->absolute);
    put_json_number(out, "relative_error", difference->relative);
    orw_buffer_printf(out, ", \"compared\": %zu, \"differing\": %zu, \"not_finite\": %zu}", difference->compared,
                      difference->differing, difference->not_finite);
}

static row difference_row(orw_arena *arena, const orw_difference *difference)
{
    bool is_measured = !difference->mismatch || difference->absolute > 0;
    const char *result = result_of(difference);
    if (difference->not_finite > 0) {
        result = orw_format(arena, "%s (%zu of %zu NaN or infinite in both)", result, difference->not_finite,
                            difference->compared);
    }
    return (row){{visible(arena, difference->name), difference->type,
                  is_measured ? orw_format(arena, "%.3g", difference->absolute) : "-",
                  is_measured ? orw_format(arena, "%.3g", difference->relative) : "-", result}};
}

void orw_put_differences(orw_buffer *out, orw_arena *arena, const orw_difference *differences, size_t count, bool json)
{
    if (json) {
        orw_buffer_put(out, "[");
        for (size_t i = 0; i < count; i++) {
            orw_buffer_put(out, i ? ", " : "");
            put_json_difference(out, &differences[i]);
        }
        orw_buffer_put(out, "]");
    } else if (count > 0) {
        table t = {.arena = arena};
        ORW_PUSH(arena, &t.rows, (row){{"output", "type", "absolute error", "relative error", "result"}});
        for (size_t i = 0; i < count; i++) {
            ORW_PUSH(arena, &t.rows, difference_row(arena, &differences[i]));
        }
        put_table(out, &t);
    }
}
