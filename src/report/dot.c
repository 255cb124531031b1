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
static void put_row(drawing *canvas, orw_buffer *out)
{
    const char *text = orw_buffer_text(&canvas->row);
    const char *end = text + canvas->row.size;
    if (text == end) {
        orw_buffer_put(out, " ");
    }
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
    if (text < end) {
        orw_buffer_put(out, "...");
    }
    canvas->row.size = 0;
}

static void put_text(drawing *canvas, orw_buffer *out, const char *text)
{
    orw_put_visible(&canvas->row, text);
    put_row(canvas, out);
}

static void put_detail(drawing *canvas, size_t *rows)
{
    if (++*rows > MOST_ROWS) {
        canvas->row.size = 0;
        orw_buffer_put(&canvas->row, "...");
    }
    if (*rows <= MOST_ROWS + 1) {
        orw_buffer_put(canvas->out, "<br/><font point-size=\"9\" color=\"#444444\">");
        put_row(canvas, canvas->out);
        orw_buffer_put(canvas->out, "</font>");
    }
    canvas->row.size = 0;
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

static void describe_constant(drawing *canvas, const orw_node *node, size_t index)
{
    const orw_schema *schema = orw_node_schema(node);
    const orw_formal *formal = schema ? orw_schema_input(schema, index) : NULL;
    const orw_tensor *tensor = orw_value_constant(node->inputs[index].value);
    if (formal && formal->arity != ORW_VARIADIC) {
        orw_buffer_printf(&canvas->row, "%s: ", formal->name);
    } else {
        orw_buffer_printf(&canvas->row, "input %zu: ", index);
    }
    size_t start = canvas->row.size;
    orw_put_tensor(&canvas->printer, tensor);
    if (canvas->row.size > LONGEST_ROW || !orw_has_suffix(orw_buffer_text(&canvas->row), "}")) {
        canvas->row.size = start;
        orw_put_type(&canvas->printer, orw_tensor_type(canvas->arena, tensor));
    }
}

static void put_details(drawing *canvas, const orw_node *node)
{
    size_t rows = 0;
    if (*node->name) {
        orw_put_visible(&canvas->row, node->name);
        put_detail(canvas, &rows);
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (is_listed(node->inputs[i].value)) {
            describe_constant(canvas, node, i);
            put_detail(canvas, &rows);
        }
    }
    for (size_t i = 0; i < node->attribute_count; i++) {
        const orw_attribute *attribute = &node->attributes[i];
        if (attribute->type != ORW_ATTRIBUTE_GRAPH &&
            !orw_attribute_is_default(canvas->arena, orw_node_schema(node), attribute)) {
            orw_put_attribute(&canvas->printer, attribute);
            put_detail(canvas, &rows);
        }
    }
}

/* Boxes and edges */

/* Counts from 1, in the order of asking, so that the output does not depend on addresses. */
static size_t number_of(drawing *canvas, const void *part)
{
    void **slot = orw_map_slot_pointer(canvas->arena, &canvas->numbers, part);
    if (!*slot) {
        *slot = orw_copy(canvas->arena, &canvas->numbers.count, sizeof(size_t));
    }
    return *(size_t *)*slot;
}

static void draw_terminal(drawing *canvas, const void *part, const char *name, const char *style)
{
    orw_buffer_printf(canvas->out, "  n%zu [%s label=<", number_of(canvas, part), style);
    put_text(canvas, canvas->out, name);
    orw_buffer_put(canvas->out, ">]\n");
}

static const char port_style[] = "shape=ellipse fillcolor=\"#e6e6e6\"";
static const char cut_style[] = "shape=plain style=\"\" fontsize=9 fontcolor=\"#777777\"";

static bool says_something(const orw_type *type)
{
    return type && (type->kind != ORW_TYPE_TENSOR || type->dtype != ORW_UNDEFINED || type->rank > 0);
}

static void draw_edge(drawing *canvas, const void *from, const void *to, const orw_value *value)
{
    size_t tail = number_of(canvas, from);
    orw_buffer_printf(&canvas->edges, "  n%zu -> n%zu", tail, number_of(canvas, to));
    if (value && says_something(value->type)) {
        orw_buffer_put(&canvas->edges, " [label=< ");
        put_text(canvas, &canvas->edges, orw_type_describe(canvas->arena, value->type));
        orw_buffer_put(&canvas->edges, ">]");
    }
    orw_buffer_put(&canvas->edges, value ? "\n" : " [style=dashed]\n");
}

static void draw_use(drawing *canvas, const orw_value *value, const void *reader)
{
    if (value->producer && value->producer->mark & ORW_SHOWN) {
        draw_edge(canvas, value->producer, reader, value);
        return;
    }
    if (!orw_map_get_pointer(&canvas->numbers, value)) {
        draw_terminal(canvas, value, value->name, value->is_input || value->is_initializer ? port_style : cut_style);
    }
    draw_edge(canvas, value, reader, value);
}

/* Shows where the picture was cut off below a node. */
static void draw_hidden_readers(drawing *canvas, const orw_value *value)
{
    for (const orw_use *use = value ? value->uses : NULL; use; use = use->next) {
        if (use->node && !(use->node->mark & ORW_SHOWN)) {
            draw_terminal(canvas, value, value->name, cut_style);
            draw_edge(canvas, value->producer, value, value);
            return;
        }
    }
}

static void draw_graph(drawing *canvas, const orw_graph *graph);

static void draw_cluster(drawing *canvas, const orw_graph *graph)
{
    bool is_shown = canvas->is_whole;
    for (const orw_node *node = graph->first; node && !is_shown; node = node->next) {
        is_shown = node->mark & ORW_SHOWN;
    }
    if (is_shown) {
        orw_buffer_printf(canvas->out, "  subgraph cluster_%zu {\n  label=<%s", number_of(canvas, graph),
                          graph->parent ? "" : "function ");
        put_text(canvas, canvas->out, orw_graph_path(canvas->arena, graph));
        orw_buffer_put(canvas->out, ">\n");
        draw_graph(canvas, graph);
        orw_buffer_put(canvas->out, "  }\n");
    }
}

static void draw_node(drawing *canvas, const orw_node *node)
{
    orw_buffer_printf(canvas->out, "  n%zu [", number_of(canvas, node));
    if (node->mark & ORW_HIGHLIGHTED) {
        orw_buffer_put(canvas->out, "fillcolor=\"#ffd966\" ");
    } else if (orw_node_is_hook(node)) {
        orw_buffer_put(canvas->out, "fillcolor=\"#f4b6c2\" ");
    }
    if (node->mark & ORW_CENTRE) {
        orw_buffer_put(canvas->out, "penwidth=2.5 ");
    }
    orw_buffer_put(canvas->out, "label=<");
    put_text(canvas, canvas->out, orw_operator_label(canvas->arena, node->domain, node->op_type, node->overload));
    put_details(canvas, node);
    orw_buffer_put(canvas->out, ">]\n");
    for (size_t i = 0; i < node->input_count; i++) {
        if (node->inputs[i].value && !is_listed(node->inputs[i].value)) {
            draw_use(canvas, node->inputs[i].value, node);
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        draw_hidden_readers(canvas, node->outputs[i]);
    }
    for (size_t i = 0; orw_node_subgraph(node, i); i++) {
        draw_cluster(canvas, orw_node_subgraph(node, i));
    }
}

static void draw_output(drawing *canvas, const orw_declaration *output)
{
    const orw_value *value = output->use.value;
    if (canvas->is_whole || (value->producer && value->producer->mark & ORW_SHOWN)) {
        draw_terminal(canvas, output, value->name, port_style);
        draw_use(canvas, value, output);
        if (output->graph->parent) {
            draw_edge(canvas, output, output->graph->parent, NULL);
        }
    }
}

static void draw_graph(drawing *canvas, const orw_graph *graph)
{
    for (size_t i = 0; canvas->is_whole && i < graph->inputs.count; i++) {
        orw_value *value = graph->inputs.items[i]->use.value;
        if (!is_listed(value)) {
            draw_terminal(canvas, value, value->name, port_style);
        }
    }
    for (const orw_node *node = graph->first; node; node = node->next) {
        if (node->mark & ORW_SHOWN && !is_listed(orw_node_output(node, 0))) {
            draw_node(canvas, node);
        }
    }
    for (size_t i = 0; i < graph->outputs.count; i++) {
        draw_output(canvas, graph->outputs.items[i]);
    }
}

void orw_put_dot(orw_buffer *out, orw_model *model, const orw_picture *picture)
{
    orw_infer_model(model);
    orw_arena *arena = orw_arena_new(out->arena);
    drawing canvas = {
        .arena = arena, .out = out, .edges.arena = arena, .row.arena = arena, .is_whole = !picture->centres.count};
    canvas.printer = (orw_printer){.out = &canvas.row, .is_inline = true};
    orw_marks_hold(model, ORW_NODE_MARKS, "dot");
    orw_mark_picture(arena, model, picture);
    orw_buffer_put(
        out,
        "digraph model {\n"
        "  graph [fontname=Helvetica fontsize=11 ranksep=0.25 style=rounded color=\"#999999\" labeljust=l]\n"
        "  node [fontname=Helvetica fontsize=12 shape=box style=\"rounded,filled\" fillcolor=\"#dce9f7\" height=0.3]\n"
        "  edge [fontname=Helvetica fontsize=9 fontcolor=\"#555555\" arrowsize=0.7]\n");
    draw_graph(&canvas, model->graph);
    for (const orw_function *function = model->first_function; function; function = function->next) {
        draw_cluster(&canvas, function->body);
    }
    orw_marks_release(model, ORW_NODE_MARKS);
    orw_buffer_add(out, canvas.edges.data, canvas.edges.size);
    orw_buffer_put(out, "}\n");
    orw_arena_free(arena);
}
