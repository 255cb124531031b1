/* Prints attributes, nodes, graphs and models. */
#include "io/wire.h"
#include "text/digest.h"
#include "text/printer.h"
#include "text/syntax.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_INLINE_ITEMS = 12,
    MOST_DECLARATIONS_IN_A_LINE = 4
};

static void put(orw_printer *printer, const char *text)
{
    orw_buffer_put(printer->out, text);
}

static void new_line(orw_printer *printer)
{
    put(printer, "\n");
    for (int i = 0; i < printer->depth; i++) {
        put(printer, "  ");
    }
}

void orw_printer_fail(orw_printer *printer, const char *problem, const orw_tensor_fault *fault)
{
    if (printer->diags && !printer->failed) {
        orw_diag *diag = orw_error(printer->diags, "unprintable", printer->file, "'%s' %s%s%s", printer->subject,
                                   problem, fault ? ": " : "", fault ? fault->message : "");
        orw_diag_help(diag, "%s", fault && fault->help ? fault->help : "text cannot hold it; write a binary model");
        printer->failed = true;
    }
}

static void put_item(orw_printer *printer, const orw_attribute *item)
{
    const orw_tensor *const *tensor;
    if (item->type == ORW_ATTRIBUTE_FLOAT) {
        orw_put_pointed(printer, &item->f);
    } else if (item->type == ORW_ATTRIBUTE_INT) {
        orw_buffer_printf(printer->out, "%" PRId64, item->i);
    } else if (item->type == ORW_ATTRIBUTE_STRING) {
        orw_put_string(printer, item->s);
    } else if (orw_attribute_tensors(item, &tensor)) {
        orw_put_tensor(printer, *tensor);
    } else if (item->type == ORW_ATTRIBUTE_TYPE && item->value_type) {
        orw_put_type(printer, item->value_type);
    } else if (item->type == ORW_ATTRIBUTE_GRAPH && item->graph && !printer->is_inline) {
        orw_put_graph(printer, item->graph);
    } else {
        orw_printer_fail(printer, "has no value", NULL);
        put(printer, item->type == ORW_ATTRIBUTE_GRAPH ? "{...}" : "?");
    }
}

static void put_list(orw_printer *printer, const orw_attribute *attribute)
{
    size_t shown = attribute->count;
    if (printer->is_inline && shown > MOST_INLINE_ITEMS) {
        shown = MOST_INLINE_ITEMS;
    }
    put(printer, "[");
    for (size_t i = 0; i < shown; i++) {
        orw_attribute item = orw_attribute_item(attribute, i);
        if (i > 0) {
            put(printer, ", ");
        }
        put_item(printer, &item);
    }
    uint64_t digest;
    if (shown < attribute->count) {
        put(printer, ", ...");
    }
    if (shown < attribute->count && printer->detail == ORW_PRINT_DIGESTS &&
        orw_attribute_digest(&digest, printer->out->arena, attribute)) {
        orw_put_digest(printer, digest);
    }
    put(printer, "]");
}

static void put_value(orw_printer *printer, const orw_attribute *attribute)
{
    if (attribute->reference) {
        put(printer, "@");
        orw_put_name(printer, attribute->reference);
    } else if (orw_attribute_is_list(attribute)) {
        put_list(printer, attribute);
    } else {
        put_item(printer, attribute);
    }
}

/* Whether the value alone would not say, or would misstate, the attribute's type. */
static bool needs_annotation(const orw_printer *printer, const orw_attribute *attribute)
{
    if (attribute->reference || (orw_attribute_is_list(attribute) && attribute->count == 0)) {
        return attribute->type != ORW_ATTRIBUTE_UNDEFINED;
    }
    orw_graph *const *graphs;
    if (printer->is_inline || orw_attribute_graphs(attribute, &graphs) == 0) {
        return false;
    }
    orw_bytes name = {graphs[0]->name, strlen(graphs[0]->name)};
    return orw_is_type_word(name) || orw_is_real_word(name);
}

void orw_put_attribute(orw_printer *printer, const orw_attribute *attribute)
{
    printer->subject = attribute->name;
    orw_put_name(printer, attribute->name);
    if (needs_annotation(printer, attribute)) {
        orw_buffer_printf(printer->out, ": %s", orw_attribute_type_name(attribute->type));
    }
    put(printer, " = ");
    put_value(printer, attribute);
}

void orw_put_parameter(orw_printer *printer, const orw_attribute *attribute)
{
    if (attribute->type == ORW_ATTRIBUTE_UNDEFINED) {
        orw_put_name(printer, attribute->name);
    } else {
        orw_put_attribute(printer, attribute);
    }
}

static void put_attributes(orw_printer *printer, const orw_node *node)
{
    for (size_t i = 0; i < node->attribute_count; i++) {
        put(printer, i ? ", " : "<");
        orw_put_attribute(printer, &node->attributes[i]);
    }
    if (node->attribute_count) {
        put(printer, ">");
    }
}

void orw_put_operator(orw_printer *printer, const char *domain, const char *op_type, const char *overload)
{
    if (*domain) {
        orw_put_domain(printer, domain);
        put(printer, ".");
    }
    orw_put_name(printer, op_type);
    if (*overload) {
        put(printer, ":");
        orw_put_name(printer, overload);
    }
}

static void put_operand(orw_printer *printer, size_t index, const orw_value *value)
{
    if (index > 0) {
        put(printer, ", ");
    }
    orw_put_name(printer, value ? value->name : "");
}

void orw_put_node(orw_printer *printer, const orw_node *node)
{
    if (*node->name) {
        put(printer, "[");
        orw_put_name(printer, node->name);
        put(printer, "] ");
    }
    for (size_t i = 0; i < node->output_count; i++) {
        put_operand(printer, i, node->outputs[i]);
    }
    put(printer, node->output_count ? " = " : "= ");
    orw_put_operator(printer, node->domain, node->op_type, node->overload);
    /* The inputs would be lost from sight below a subgraph. */
    bool inputs_first = !printer->is_inline && orw_node_subgraph(node, 0);
    if (!inputs_first) {
        put_attributes(printer, node);
    }
    put(printer, "(");
    for (size_t i = 0; i < node->input_count; i++) {
        put_operand(printer, i, node->inputs[i].value);
    }
    put(printer, inputs_first ? ") " : ")");
    if (inputs_first) {
        put_attributes(printer, node);
    }
}

void orw_print_node(orw_buffer *out, const orw_node *node)
{
    orw_put_node(&(orw_printer){.out = out, .is_inline = true}, node);
}

static void put_declaration(orw_printer *printer, const orw_declaration *declaration)
{
    orw_put_declared(printer, declaration->type, declaration->use.value->name);
}

/* Starts an item of a list that has each on a line of its own. */
static void start_item(orw_printer *printer, bool is_first)
{
    put(printer, is_first ? "" : ",");
    new_line(printer);
    put(printer, "  ");
}

static const char *notes_of(const orw_printer *printer, const orw_declaration *declaration)
{
    if (printer->pages) {
        return orw_format_notes(printer->out->arena, printer->pages, declaration);
    }
    return NULL;
}

static void put_interface(orw_printer *printer, const orw_declarations *list)
{
    bool is_long = list->count > MOST_DECLARATIONS_IN_A_LINE;
    for (size_t i = 0; i < list->count && !is_long; i++) {
        is_long = notes_of(printer, list->items[i]);
    }
    put(printer, "(");
    for (size_t i = 0; i < list->count; i++) {
        const char *notes = notes_of(printer, list->items[i]);
        if (notes) {
            start_item(printer, i == 0);
            put(printer, notes);
        }
        if (is_long) {
            start_item(printer, i == 0 || notes);
        } else {
            if (i > 0) {
                put(printer, ", ");
            }
        }
        put_declaration(printer, list->items[i]);
    }
    if (is_long) {
        new_line(printer);
    }
    put(printer, ")");
}

static void put_infos(orw_printer *printer, const orw_graph *graph)
{
    put(printer, " <");
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        start_item(printer, value == graph->first_initializer);
        orw_put_initializer(printer, value);
    }
    for (const orw_declaration *info = graph->first_info; info; info = info->next) {
        start_item(printer, info == graph->first_info && !graph->first_initializer);
        put_declaration(printer, info);
    }
    new_line(printer);
    put(printer, ">");
}

static void put_body(orw_printer *printer, const orw_graph *graph)
{
    put(printer, " ");
    put_interface(printer, &graph->inputs);
    put(printer, " => ");
    put_interface(printer, &graph->outputs);
    if (graph->first_initializer || graph->first_info) {
        put_infos(printer, graph);
    }
    put(printer, " {");
    printer->depth++;
    for (const orw_node *node = graph->first; node; node = node->next) {
        new_line(printer);
        orw_put_node(printer, node);
    }
    printer->depth--;
    new_line(printer);
    put(printer, "}");
}

void orw_put_graph(orw_printer *printer, const orw_graph *graph)
{
    orw_put_name(printer, graph->name);
    put_body(printer, graph);
}

static void put_text_field(orw_printer *printer, const char *key, const char *text)
{
    if (text && *text) {
        orw_buffer_printf(printer->out, ",\n  %s: ", key);
        orw_put_quoted(printer, text);
    }
}

static void put_imports(orw_printer *printer, const orw_imports *imports)
{
    put(printer, ",\n  opset_import: [");
    for (size_t i = 0; i < imports->count; i++) {
        if (i > 0) {
            put(printer, ", ");
        }
        orw_put_quoted(printer, imports->items[i].domain);
        orw_buffer_printf(printer->out, ": %" PRId64, imports->items[i].version);
    }
    put(printer, "]");
}

static void put_model_header(orw_printer *printer, const orw_model *model)
{
    orw_buffer_printf(printer->out, "<\n  ir_version: %" PRId64, model->ir_version);
    put_imports(printer, &model->imports);
    put_text_field(printer, "producer_name", model->producer_name);
    put_text_field(printer, "producer_version", model->producer_version);
    put_text_field(printer, "domain", model->domain);
    if (model->model_version) {
        orw_buffer_printf(printer->out, ",\n  model_version: %" PRId64, model->model_version);
    }
    put_text_field(printer, "doc_string", model->strip_docs ? NULL : model->doc_string);
    for (size_t i = 0; i < model->metadata.count; i++) {
        const orw_property *property = &model->metadata.items[i];
        put(printer, i ? ",\n    " : ",\n  metadata_props: [\n    ");
        orw_put_quoted(printer, property->key ? property->key : "");
        put(printer, ": ");
        orw_put_quoted(printer, property->value ? property->value : "");
    }
    put(printer, model->metadata.count ? "\n  ]\n>\n" : "\n>\n");
}

static void put_function(orw_printer *printer, const orw_function *function)
{
    put(printer, "\n<\n  domain: ");
    orw_put_quoted(printer, function->domain);
    put_text_field(printer, "overload", function->overload);
    put_imports(printer, &function->imports);
    put_text_field(printer, "doc_string", function->body->model->strip_docs ? NULL : function->doc_string);
    put(printer, "\n>\n");
    orw_put_name(printer, function->name);
    for (size_t i = 0; i < function->attributes.count; i++) {
        put(printer, i ? ", " : " <");
        orw_put_parameter(printer, &function->attributes.items[i]);
    }
    if (function->attributes.count) {
        put(printer, ">");
    }
    put_body(printer, function->body);
    put(printer, "\n");
}

orw_status orw_print_model(orw_buffer *out, const orw_model *model, orw_print_detail detail, orw_diags *diags)
{
    bool is_exact = detail == ORW_PRINT_EXACT;
    orw_printer printer = {.out = out, .detail = detail, .diags = is_exact ? diags : NULL, .file = model->path};
    if (is_exact && !model->strip_docs) {
        printer.pages = orw_pages_new(out->arena);
    }
    if (is_exact && model->has_training_info) {
        orw_warning(diags, "dropped-in-text", model->path, "the text syntax has no place for training_info");
    }
    put_model_header(&printer, model);
    orw_put_graph(&printer, model->graph);
    put(&printer, "\n");
    for (const orw_function *function = model->first_function; function; function = function->next) {
        put_function(&printer, function);
    }
    return printer.failed ? ORW_FAILED : ORW_OK;
}
