/* The summary of a model, on one screen. */
#include "report/info.h"

#include "base/escape.h"
#include "report/census.h"
#include "text/printer.h"

#include <inttypes.h>
#include <string.h>

enum {
    INDENT = 12,
    WIDTH = 80,
    MOST_ROWS = 5,
    LONGEST_VALUE = 48
};

/* A labelled section is filled item by item: print into `item`, then call end_item(). */
typedef struct screen {
    orw_buffer *out;
    bool is_complete;
    orw_buffer item;
    orw_printer printer;
    const char *label;
    bool flows; /* several items may share a row */
    size_t rows, column, left_out;
} screen;

static void end_section(screen *s)
{
    if (s->left_out > 0) {
        orw_buffer_printf(s->out, "\n%*sand %zu more (--all lists them)", INDENT, "", s->left_out);
    }
    orw_buffer_put(s->out, s->rows ? "\n" : "");
    s->rows = s->left_out = 0;
}

static void start_section(screen *s, const char *label, bool flows)
{
    end_section(s);
    s->label = label;
    s->flows = flows;
}

static void end_item(screen *s)
{
    const char *text = orw_buffer_text(&s->item);
    if (s->flows && s->rows && !s->left_out && s->column + 2 + s->item.size < WIDTH) {
        orw_buffer_printf(s->out, ", %s", text);
        s->column += 2 + s->item.size;
    } else if (s->is_complete || s->rows < MOST_ROWS) {
        const char *separator = s->flows ? ",\n" : "\n";
        orw_buffer_printf(s->out, "%s%-*s%s", s->rows ? separator : "", INDENT, s->rows ? "" : s->label, text);
        s->column = INDENT + s->item.size;
        s->rows++;
    } else {
        s->left_out++;
    }
    s->item.size = 0;
}

static void put_grouped(orw_buffer *out, uint64_t number)
{
    if (number >= 1000) {
        put_grouped(out, number / 1000);
    }
    orw_buffer_printf(out, number >= 1000 ? ",%03u" : "%u", (unsigned)(number % 1000));
}

static void put_counted(orw_buffer *out, uint64_t count, const char *noun)
{
    put_grouped(out, count);
    orw_buffer_printf(out, " %s%s", noun, orw_plural(count));
}

static void put_size(orw_buffer *out, uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    if (bytes < 1024) {
        put_counted(out, bytes, "byte");
        return;
    }
    size_t unit = 0;
    for (; bytes >= 1 << 20 && unit + 1 < ORW_COUNT(units); unit++) {
        bytes >>= 10;
    }
    uint64_t tenths = (bytes * 10 + 512) >> 10;
    orw_buffer_printf(out, "%" PRIu64 ".%u %s", tenths / 10, (unsigned)(tenths % 10), units[unit]);
}

static void show_header(screen *s, const orw_model *model)
{
    start_section(s, "producer", false);
    if (model->producer_name && *model->producer_name) {
        const char *version = model->producer_version ? model->producer_version : "";
        orw_put_visible(&s->item,
                        orw_format(s->item.arena, "%s%s%s", model->producer_name, *version ? " " : "", version));
        end_item(s);
    }
    start_section(s, "IR version", false);
    orw_buffer_printf(&s->item, "%" PRId64, model->ir_version);
    end_item(s);
    start_section(s, "imports", true);
    for (size_t i = 0; i < model->imports.count; i++) {
        orw_put_domain(&s->printer, orw_domain_label(model->imports.items[i].domain));
        orw_buffer_printf(&s->item, " %" PRId64, model->imports.items[i].version);
        end_item(s);
    }
}

static void show_metadata(screen *s, const orw_model *model)
{
    start_section(s, "metadata", true);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const char *value = model->metadata.items[i].value ? model->metadata.items[i].value : "";
        orw_put_name(&s->printer, model->metadata.items[i].key);
        orw_buffer_put(&s->item, " = ");
        if (s->is_complete || strlen(value) <= LONGEST_VALUE) {
            orw_put_quoted(&s->printer, value);
        } else {
            orw_buffer_put(&s->item, "...");
        }
        end_item(s);
    }
}

/* Old exporters list every weight as an input, so those with a default come last. */
static void show_interface(screen *s, const char *label, const orw_declarations *list)
{
    start_section(s, label, false);
    for (int has_default = 0; has_default < 2; has_default++) {
        for (size_t i = 0; i < list->count; i++) {
            const orw_declaration *item = list->items[i];
            if (has_default == (item->role == ORW_DECLARES_INPUT && item->use.value->is_initializer)) {
                orw_put_declared(&s->printer, item->type, item->use.value->name);
                orw_buffer_put(&s->item, has_default ? " (has a default)" : "");
                end_item(s);
            }
        }
    }
}

static void show_nodes(screen *s, const orw_model *model, const orw_census *census)
{
    start_section(s, "functions", true);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        orw_put_operator(&s->printer, function->domain, function->name, function->overload);
        end_item(s);
    }
    start_section(s, "nodes", false);
    put_grouped(&s->item, census->nodes);
    if (census->nodes > model->graph->node_count) {
        orw_buffer_put(&s->item, ", of which ");
        put_grouped(&s->item, model->graph->node_count);
        orw_buffer_put(&s->item, " in the main graph");
    }
    end_item(s);
    start_section(s, "operators", true);
    for (size_t i = 0; i < census->operators.count; i++) {
        const orw_node *node = census->operators.items[i]->example;
        orw_put_operator(&s->printer, node->domain, node->op_type, node->overload);
        orw_buffer_printf(&s->item, " %zu", census->operators.items[i]->count);
        end_item(s);
    }
}

static void show_weights(screen *s, const orw_census *census)
{
    start_section(s, "weights", false);
    put_counted(&s->item, census->weights.parameters, "parameter");
    orw_buffer_put(&s->item, " in ");
    put_counted(&s->item, census->weights.tensors, "tensor");
    orw_buffer_put(&s->item, ", ");
    put_size(&s->item, census->weights.bytes);
    end_item(s);
    start_section(s, "by type", true);
    for (orw_dtype dtype = 0; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (census->by_dtype[dtype].tensors > 0) {
            orw_buffer_printf(&s->item, "%s ", orw_dtype_name(dtype));
            put_size(&s->item, census->by_dtype[dtype].bytes);
            end_item(s);
        }
    }
    start_section(s, "side files", true);
    for (size_t i = 0; i < census->side_files.count; i++) {
        orw_put_quoted(&s->printer, census->side_files.items[i]);
        end_item(s);
    }
}

void orw_put_info(orw_buffer *out, const orw_model *model, bool is_complete)
{
    orw_arena *arena = orw_arena_new(out->arena);
    const orw_census *census = orw_take_census(arena, model);
    screen s = {.out = out, .is_complete = is_complete, .item.arena = arena};
    s.printer.out = &s.item;
    show_header(&s, model);
    show_metadata(&s, model);
    show_interface(&s, "inputs", &model->graph->inputs);
    show_interface(&s, "outputs", &model->graph->outputs);
    show_nodes(&s, model, census);
    show_weights(&s, census);
    end_section(&s);
    orw_arena_free(arena);
}
