/* Draws nodes as boxes that list their constants, values as edges, and subgraphs and functions as clusters. */
#include "report/dot.h"

#include "base/escape.h"
#include "infer/infer.h"
#include "ir/constant.h"
#include "ir/marks.h"
#include "ir/walk.h"
#include "pass/hook/hook.h"
#include "schema/traits.h"
#include "text/printer.h"

#include <string.h>

enum {
    LONGEST_ROW = 48,
    MOST_ROWS = 8
};

typedef struct drawing {
    orw_arena *arena;
    orw_buffer *out;
    orw_buffer edges; /* written last, as an edge inside a cluster would pull its ends in */
    orw_buffer row;
    orw_printer printer; /* into `row` */
    orw_map numbers;
    bool is_whole;
} drawing;

/* Labels */

/* Writes `row` as text of an HTML-like label, cut short if it is long, and empties it. */
static void put_row(drawing *d, orw_buffer *out)
{
    const char *text = orw_buffer_text(&d->row);
    const char *end = text + d->row.size;
    orw_buffer_put(out, text == end ? " " : "");
    for (size_t shown = 0; text < end && shown < LONGEST_ROW; shown++) {
        uint32_t code = 0;
        size_t length = orw_utf8_decode(text, (size_t)(end - text), &code);
        if (length == 0 || code == 0xfffe || code == 0xffff) {
            orw_buffer_put(out, "?"); /* XML has no such characters */
        } else if (code == '\\') {
            orw_buffer_put(out, "\\\\");
        } else if (length == 1 && strchr("&<>\"[]", *text)) {
            orw_buffer_printf(out, "&#%d;", *text);
        } else {
            orw_buffer_add(out, text, length);
        }
        text += length ? length : 1;
    }
    orw_buffer_put(out, text < end ? "..." : "");
    d->row.size = 0;
}

static void put_text(drawing *d, orw_buffer *out, const char *text)
{
    orw_put_visible(&d->row, text);
    put_row(d, out);
}

static void put_detail(drawing *d, size_t *rows)
{
    if (++*rows > MOST_ROWS) {
        d->row.size = 0;
        orw_buffer_put(&d->row, "...");
    }
    if (*rows <= MOST_ROWS + 1) {
        orw_buffer_put(d->out, "<br/><font point-size=\"9\" color=\"#444444\">");
        put_row(d, d->out);
        orw_buffer_put(d->out, "</font>");
    }
    d->row.size = 0;
}

/* Such a value is a row in each reader's box, not a box of its own. */
static bool is_listed(orw_value *value)
{
    if (!value || value->use_count == 0 ||
        (value->producer && value->producer->mark & (ORW_HIGHLIGHTED | ORW_CENTRE))) {
        return false;
    }
    return orw_value_constant(value) && !orw_value_is_output(value);
}

static void describe_constant(drawing *d, const orw_node *node, size_t index)
{
    const orw_schema *schema = orw_node_schema(node);
    const orw_formal *formal = schema ? orw_schema_input(schema, index) : NULL;
    const orw_tensor *tensor = orw_value_constant(node->inputs[index].value);
    if (formal && formal->arity != ORW_VARIADIC) {
        orw_buffer_printf(&d->row, "%s: ", formal->name);
    } else {
        orw_buffer_printf(&d->row, "input %zu: ", index);
    }
    size_t start = d->row.size;
    orw_put_tensor(&d->printer, tensor);
    if (d->row.size > LONGEST_ROW || !orw_has_suffix(orw_buffer_text(&d->row), "}")) {
        d->row.size = start;
        orw_put_type(&d->printer, orw_tensor_type(d->arena, tensor));
    }
}

static void put_details(drawing *d, const orw_node *node)
{
    size_t rows = 0;
    if (*node->name) {
        orw_put_visible(&d->row, node->name);
        put_detail(d, &rows);
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (is_listed(node->inputs[i].value)) {
            describe_constant(d, node, i);
            put_detail(d, &rows);
        }
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        if (attribute->type != ORW_ATTRIBUTE_GRAPH &&
            !orw_attribute_is_default(d->arena, orw_node_schema(node), attribute)) {
            orw_put_attribute(&d->printer, attribute);
            put_detail(d, &rows);
        }
    }
}

/* Boxes and edges */

/* Counts from 1, in the order of asking, so that the output does not depend on addresses. */
static size_t number_of(drawing *d, const void *part)
{
    void **slot = orw_map_slot_pointer(d->arena, &d->numbers, part);
    if (!*slot) {
        *slot = orw_copy(d->arena, &d->numbers.count, sizeof(size_t));
    }
    return *(size_t *)*slot;
}

static void draw_terminal(drawing *d, const void *part, const char *name, const char *style)
{
    orw_buffer_printf(d->out, "  n%zu [%s label=<", number_of(d, part), style);
    put_text(d, d->out, name);
    orw_buffer_put(d->out, ">]\n");
}

static const char port_style[] = "shape=ellipse fillcolor=\"#e6e6e6\"";
static const char cut_style[] = "shape=plain style=\"\" fontsize=9 fontcolor=\"#777777\"";

static bool says_something(const orw_type *type)
{
    return type && (type->kind != ORW_TYPE_TENSOR || type->dtype != ORW_UNDEFINED || type->rank > 0);
}

static void draw_edge(drawing *d, const void *from, const void *to, const orw_value *value)
{
    size_t tail = number_of(d, from);
    orw_buffer_printf(&d->edges, "  n%zu -> n%zu", tail, number_of(d, to));
    if (value && says_something(value->type)) {
        orw_buffer_put(&d->edges, " [label=< ");
        put_text(d, &d->edges, orw_type_describe(d->arena, value->type));
        orw_buffer_put(&d->edges, ">]");
    }
    orw_buffer_put(&d->edges, value ? "\n" : " [style=dashed]\n");
}

static void draw_use(drawing *d, const orw_value *value, const void *reader)
{
    if (value->producer && value->producer->mark & ORW_SHOWN) {
        draw_edge(d, value->producer, reader, value);
        return;
    }
    if (!orw_map_get_pointer(&d->numbers, value)) {
        draw_terminal(d, value, value->name, value->is_input || value->is_initializer ? port_style : cut_style);
    }
    draw_edge(d, value, reader, value);
}

/* Shows where the picture was cut off below a node. */
static void draw_hidden_readers(drawing *d, const orw_value *value)
{
    for (const orw_use *use = value ? value->uses : NULL; use; use = use->next) {
        if (use->node && !(use->node->mark & ORW_SHOWN)) {
            draw_terminal(d, value, value->name, cut_style);
            draw_edge(d, value->producer, value, value);
            return;
        }
    }
}

static void draw_graph(drawing *d, const orw_graph *graph);

static void draw_cluster(drawing *d, const orw_graph *graph)
{
    bool is_shown = d->is_whole;
    for (const orw_node *node = graph->first; node && !is_shown; node = node->next) {
        is_shown = node->mark & ORW_SHOWN;
    }
    if (is_shown) {
        orw_buffer_printf(d->out, "  subgraph cluster_%zu {\n  label=<%s", number_of(d, graph),
                          graph->parent ? "" : "function ");
        put_text(d, d->out, orw_graph_path(d->arena, graph));
        orw_buffer_put(d->out, ">\n");
        draw_graph(d, graph);
        orw_buffer_put(d->out, "  }\n");
    }
}

static void draw_node(drawing *d, const orw_node *node)
{
    const char *fill = node->mark & ORW_HIGHLIGHTED ? "fillcolor=\"#ffd966\" "
                       : orw_node_is_hook(node)     ? "fillcolor=\"#f4b6c2\" "
                                                    : "";
    orw_buffer_printf(d->out, "  n%zu [%s%slabel=<", number_of(d, node), fill,
                      node->mark & ORW_CENTRE ? "penwidth=2.5 " : "");
    put_text(d, d->out, orw_operator_label(d->arena, node->domain, node->op_type, node->overload));
    put_details(d, node);
    orw_buffer_put(d->out, ">]\n");
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].value && !is_listed(node->inputs[i].value)) {
            draw_use(d, node->inputs[i].value, node);
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        draw_hidden_readers(d, node->outputs[i]);
    }
    const orw_graph *inner;
    for (size_t i = 0; (inner = orw_node_subgraph(node, i)); i++) {
        draw_cluster(d, inner);
    }
}

static void draw_output(drawing *d, const orw_declaration *output)
{
    const orw_value *value = output->use.value;
    if (d->is_whole || (value->producer && value->producer->mark & ORW_SHOWN)) {
        draw_terminal(d, output, value->name, port_style);
        draw_use(d, value, output);
        if (output->graph->parent) {
            draw_edge(d, output, output->graph->parent, NULL);
        }
    }
}

static void draw_graph(drawing *d, const orw_graph *graph)
{
    for (size_t i = 0; d->is_whole && i < graph->inputs.count; i++) {
        orw_value *value = graph->inputs.items[i]->use.value;
        if (!is_listed(value)) {
            draw_terminal(d, value, value->name, port_style);
        }
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        if (node->mark & ORW_SHOWN && !is_listed(orw_node_output(node, 0))) {
            draw_node(d, node);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        draw_output(d, graph->outputs.items[i]);
    }
}

void orw_put_dot(orw_buffer *out, orw_model *model, const orw_picture *picture)
{
    orw_infer_model(model);
    orw_arena *arena = orw_arena_new(out->arena);
    drawing d = {
        .arena = arena, .out = out, .edges.arena = arena, .row.arena = arena, .is_whole = !picture->centres.count};
    d.printer = (orw_printer){.out = &d.row, .is_inline = true};
    orw_marks_hold(model, ORW_NODE_MARKS, "dot");
    orw_mark_picture(arena, model, picture);
    orw_buffer_put(
        out,
        "digraph model {\n"
        "  graph [fontname=Helvetica fontsize=11 ranksep=0.25 style=rounded color=\"#999999\" labeljust=l]\n"
        "  node [fontname=Helvetica fontsize=12 shape=box style=\"rounded,filled\" fillcolor=\"#dce9f7\" height=0.3]\n"
        "  edge [fontname=Helvetica fontsize=9 fontcolor=\"#555555\" arrowsize=0.7]\n");
    draw_graph(&d, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        draw_cluster(&d, function->body);
    }
    orw_marks_release(model, ORW_NODE_MARKS);
    orw_buffer_add(out, d.edges.data, d.edges.size);
    orw_buffer_put(out, "}\n");
    orw_arena_free(arena);
}
