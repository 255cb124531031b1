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

static void start(lister *l, orw_arena *arena)
{
    l->line.arena = arena;
    l->printer = (orw_printer){.out = &l->line, .detail = ORW_PRINT_DIGESTS, .is_inline = true};
}

static void end_line(lister *l, uint64_t unseen)
{
    const char *text = orw_strdup(l->line.arena, orw_buffer_text(&l->line));
    ORW_PUSH(l->line.arena, &l->lines, (orw_keyed){orw_hash_text(unseen, text), text});
    l->line.size = 0;
}

static void add_text(lister *l, const char *key, const char *text)
{
    if (text && *text) {
        orw_buffer_printf(&l->line, "%s: ", key);
        orw_put_quoted(&l->printer, text);
        end_line(l, 0);
    }
}

static void add_number(lister *l, const char *key, int64_t number)
{
    if (number) {
        orw_buffer_printf(&l->line, "%s: %" PRId64, key, number);
        end_line(l, 0);
    }
}

static void add_imports(lister *l, const orw_imports *imports)
{
    for (size_t i = 0; i < imports->count; i++) {
        orw_buffer_put(&l->line, "opset_import: ");
        orw_put_quoted(&l->printer, imports->items[i].domain);
        orw_buffer_printf(&l->line, ": %" PRId64, imports->items[i].version);
        end_line(l, 0);
    }
}

orw_keyed_list orw_model_fields(orw_arena *arena, const orw_model *model)
{
    lister l = {0};
    start(&l, arena);
    add_number(&l, "ir_version", model->ir_version);
    add_imports(&l, &model->imports);
    add_text(&l, "producer_name", model->producer_name);
    add_text(&l, "producer_version", model->producer_version);
    add_text(&l, "domain", model->domain);
    add_number(&l, "model_version", model->model_version);
    add_text(&l, "doc_string", model->strip_docs ? NULL : model->doc_string);
    add_text(&l, "training_info", model->has_training_info ? "present" : NULL);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *property = &model->metadata.items[i];
        orw_buffer_put(&l.line, "metadata_props: ");
        orw_put_quoted(&l.printer, property->key ? property->key : "");
        orw_buffer_put(&l.line, ": ");
        orw_put_quoted(&l.printer, property->value ? property->value : "");
        end_line(&l, 0);
    }
    return l.lines;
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
    lister l = {0};
    start(&l, arena);
    add_imports(&l, &function->imports);
    add_text(&l, "doc_string", function->body->model->strip_docs ? NULL : function->doc_string);
    for (size_t i = 0; i < function->attributes.count; i++) {
        const orw_attribute *attribute = &function->attributes.items[i];
        orw_buffer_put(&l.line, "attribute ");
        orw_put_parameter(&l.printer, attribute);
        end_line(&l, hash_in_full(arena, attribute));
    }
    return l.lines;
}
