/* The summary of a model, on one screen. */
#include "report/info.h"

#include "base/escape.h"
#include "report/census.h"
#include "report/figures.h"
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

static void end_section(screen *page)
{
    if (page->left_out > 0) {
        orw_buffer_printf(page->out, "\n%*sand %zu more (--all lists them)", INDENT, "", page->left_out);
    }
    if (page->rows > 0) {
        orw_buffer_put(page->out, "\n");
    }
    page->rows = 0;
    page->left_out = 0;
}

static void start_section(screen *page, const char *label, bool flows)
{
    end_section(page);
    page->label = label;
    page->flows = flows;
}

static void end_item(screen *page)
{
    const char *text = orw_buffer_text(&page->item);
    if (page->flows && page->rows && !page->left_out && page->column + 2 + page->item.size < WIDTH) {
        orw_buffer_printf(page->out, ", %s", text);
        page->column += 2 + page->item.size;
    } else if (page->is_complete || page->rows < MOST_ROWS) {
        const char *label = page->label;
        if (page->rows > 0) {
            orw_buffer_put(page->out, page->flows ? ",\n" : "\n");
            label = "";
        }
        orw_buffer_printf(page->out, "%-*s%s", INDENT, label, text);
        page->column = INDENT + page->item.size;
        page->rows++;
    } else {
        page->left_out++;
    }
    page->item.size = 0;
}

static void show_header(screen *page, const orw_model *model)
{
    start_section(page, "producer", false);
    if (model->producer_name && *model->producer_name) {
        orw_put_visible(&page->item, model->producer_name);
        if (model->producer_version && *model->producer_version) {
            orw_buffer_put(&page->item, " ");
            orw_put_visible(&page->item, model->producer_version);
        }
        end_item(page);
    }
    start_section(page, "IR version", false);
    orw_buffer_printf(&page->item, "%" PRId64, model->ir_version);
    end_item(page);
    start_section(page, "imports", true);
    for (size_t i = 0; i < model->imports.count; i++) {
        orw_put_domain(&page->printer, orw_domain_label(model->imports.items[i].domain));
        orw_buffer_printf(&page->item, " %" PRId64, model->imports.items[i].version);
        end_item(page);
    }
}

static void show_metadata(screen *page, const orw_model *model)
{
    start_section(page, "metadata", true);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const char *value = model->metadata.items[i].value ? model->metadata.items[i].value : "";
        orw_put_name(&page->printer, model->metadata.items[i].key);
        orw_buffer_put(&page->item, " = ");
        if (page->is_complete || strlen(value) <= LONGEST_VALUE) {
            orw_put_quoted(&page->printer, value);
        } else {
            orw_buffer_put(&page->item, "...");
        }
        end_item(page);
    }
}

/* Old exporters list every weight as an input, so those with a default come last. */
static void show_interface(screen *page, const char *label, const orw_declarations *list)
{
    start_section(page, label, false);
    for (int has_default = 0; has_default < 2; has_default++) {
        for (size_t i = 0; i < list->count; i++) {
            const orw_declaration *item = list->items[i];
            if (has_default == (item->role == ORW_DECLARES_INPUT && item->use.value->is_initializer)) {
                orw_put_declared(&page->printer, item->type, item->use.value->name);
                if (has_default) {
                    orw_buffer_put(&page->item, " (has a default)");
                }
                end_item(page);
            }
        }
    }
}

static void show_nodes(screen *page, const orw_model *model, const orw_census *census)
{
    start_section(page, "functions", true);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        orw_put_operator(&page->printer, function->domain, function->name, function->overload);
        end_item(page);
    }
    start_section(page, "nodes", false);
    orw_put_grouped(&page->item, census->nodes);
    if (census->nodes > model->graph->node_count) {
        orw_buffer_put(&page->item, ", of which ");
        orw_put_grouped(&page->item, model->graph->node_count);
        orw_buffer_put(&page->item, " in the main graph");
    }
    end_item(page);
    start_section(page, "operators", true);
    for (size_t i = 0; i < census->operators.count; i++) {
        const orw_node *node = census->operators.items[i]->example;
        orw_put_operator(&page->printer, node->domain, node->op_type, node->overload);
        orw_buffer_printf(&page->item, " %zu", census->operators.items[i]->count);
        end_item(page);
    }
}

static void show_weights(screen *page, const orw_census *census)
{
    start_section(page, "weights", false);
    orw_put_counted(&page->item, census->weights.parameters, "parameter");
    orw_buffer_put(&page->item, " in ");
    orw_put_counted(&page->item, census->weights.tensors, "tensor");
    orw_buffer_put(&page->item, ", ");
    orw_put_size(&page->item, census->weights.bytes);
    end_item(page);
    start_section(page, "by type", true);
    for (orw_dtype dtype = 0; dtype < ORW_DTYPE_COUNT; dtype++) {
        if (census->by_dtype[dtype].tensors > 0) {
            orw_buffer_printf(&page->item, "%s ", orw_dtype_name(dtype));
            orw_put_size(&page->item, census->by_dtype[dtype].bytes);
            end_item(page);
        }
    }
    start_section(page, "side files", true);
    for (size_t i = 0; i < census->side_files.count; i++) {
        orw_put_quoted(&page->printer, census->side_files.items[i]);
        end_item(page);
    }
}

void orw_put_info(orw_buffer *out, const orw_model *model, bool is_complete)
{
    orw_arena *arena = orw_arena_new(out->arena);
    const orw_census *census = orw_take_census(arena, model);
    screen page = {.out = out, .is_complete = is_complete, .item.arena = arena};
    page.printer.out = &page.item;
    show_header(&page, model);
    show_metadata(&page, model);
    show_interface(&page, "inputs", &model->graph->inputs);
    show_interface(&page, "outputs", &model->graph->outputs);
    show_nodes(&page, model, census);
    show_weights(&page, census);
    end_section(&page);
    orw_arena_free(arena);
}
