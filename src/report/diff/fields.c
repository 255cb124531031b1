/* The headers of models and functions, as one line for each field. */
#include "report/diff/changes.h"
#include "text/digest.h"
#include "text/printer.h"

#include <inttypes.h>

typedef struct lister {
    orw_buffer line;
    orw_printer printer;
    orw_keyed_list lines;
} lister;

static void start(lister *listing, orw_arena *arena)
{
    listing->line.arena = arena;
    listing->printer = (orw_printer){.out = &listing->line, .detail = ORW_PRINT_DIGESTS, .is_inline = true};
}

static void end_line(lister *listing, uint64_t unseen)
{
    const char *text = orw_strdup(listing->line.arena, orw_buffer_text(&listing->line));
    ORW_PUSH(listing->line.arena, &listing->lines, (orw_keyed){orw_hash_text(unseen, text), text});
    listing->line.size = 0;
}

static void add_text(lister *listing, const char *key, const char *text)
{
    if (text && *text) {
        orw_buffer_printf(&listing->line, "%s: ", key);
        orw_put_quoted(&listing->printer, text);
        end_line(listing, 0);
    }
}

static void add_number(lister *listing, const char *key, int64_t number)
{
    if (number) {
        orw_buffer_printf(&listing->line, "%s: %" PRId64, key, number);
        end_line(listing, 0);
    }
}

static void add_imports(lister *listing, const orw_imports *imports)
{
    for (size_t i = 0; i < imports->count; i++) {
        orw_buffer_put(&listing->line, "opset_import: ");
        orw_put_quoted(&listing->printer, imports->items[i].domain);
        orw_buffer_printf(&listing->line, ": %" PRId64, imports->items[i].version);
        end_line(listing, 0);
    }
}

orw_keyed_list orw_model_fields(orw_arena *arena, const orw_model *model)
{
    lister listing = {0};
    start(&listing, arena);
    add_number(&listing, "ir_version", model->ir_version);
    add_imports(&listing, &model->imports);
    add_text(&listing, "producer_name", model->producer_name);
    add_text(&listing, "producer_version", model->producer_version);
    add_text(&listing, "domain", model->domain);
    add_number(&listing, "model_version", model->model_version);
    add_text(&listing, "doc_string", model->strip_docs ? NULL : model->doc_string);
    add_text(&listing, "training_info", model->has_training_info ? "present" : NULL);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *property = &model->metadata.items[i];
        orw_buffer_put(&listing.line, "metadata_props: ");
        orw_put_quoted(&listing.printer, property->key ? property->key : "");
        orw_buffer_put(&listing.line, ": ");
        orw_put_quoted(&listing.printer, property->value ? property->value : "");
        end_line(&listing, 0);
    }
    return listing.lines;
}

/* A line leaves out the graphs that a default may be. */
static uint64_t hash_in_full(orw_arena *arena, const orw_attribute *attribute)
{
    orw_buffer text = {.arena = arena};
    orw_put_attribute(&(orw_printer){.out = &text, .detail = ORW_PRINT_DIGESTS}, attribute);
    return orw_hash(text.data, text.size, 0);
}

orw_keyed_list orw_function_fields(orw_arena *arena, const orw_function *function)
{
    lister listing = {0};
    start(&listing, arena);
    add_imports(&listing, &function->imports);
    add_text(&listing, "doc_string", function->body->model->strip_docs ? NULL : function->doc_string);
    for (size_t i = 0; i < function->attributes.count; i++) {
        const orw_attribute *attribute = &function->attributes.items[i];
        orw_buffer_put(&listing.line, "attribute ");
        orw_put_parameter(&listing.printer, attribute);
        end_line(&listing, hash_in_full(arena, attribute));
    }
    return listing.lines;
}
