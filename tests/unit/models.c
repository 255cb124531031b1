/* Models from short texts, and assertions about them. */
#include "models.h"

#include "ir/invariants.h"
#include "ir/walk.h"
#include "text/printer.h"

#include <string.h>

static orw_lexer lexer_of(const char *content)
{
    orw_text *text = ORW_NEW(test_arena, orw_text);
    *text = (orw_text){.content = {content, strlen(content)}, .file = "test.onnxtxt"};
    return orw_lexer_start(test_arena, text, &test_diags);
}

static void assert_parsed(bool is_parsed, const char *text)
{
    if (!is_parsed) {
        const orw_diag *diag = test_diags.list.items[test_diags.list.count - 1];
        ck_abort_msg("%zu:%zu: %s in: %.1500s", diag->line, diag->column, diag->message, text);
    }
}

static orw_model *parse_whole(const char *text, int64_t opset)
{
    orw_model *model;
    assert_parsed(orw_parse_model(&model, test_arena, lexer_of(text).text, opset, &test_diags) == ORW_OK, text);
    return model;
}

static bool is_node_list(const char *text)
{
    orw_lexer lexer = lexer_of(text);
    return lexer.token.kind != '<' && lexer.token.kind != '(' && orw_lexer_peek(&lexer, 1).kind != '(';
}

static void put_free_names(orw_printer *printer, const orw_model *model)
{
    orw_map seen = {0};
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        for (size_t i = 0; i < node->input_count; i++) {
            orw_value *value = orw_node_input(node, i);
            if (value && !orw_value_is_defined(value) && !orw_map_get(&seen, value->name)) {
                *orw_map_slot(test_arena, &seen, value->name) = value;
                orw_put_declared(printer, parse_type("float[2,3]"), value->name);
                orw_buffer_put(printer->out, ", ");
            }
        }
    }
}

orw_model *parse_model_at(const char *text, int64_t opset)
{
    if (!is_node_list(text)) {
        return parse_whole(text, opset);
    }
    orw_buffer inputs = {.arena = test_arena};
    put_free_names(&(orw_printer){.out = &inputs}, parse_whole(orw_format(test_arena, "() => () {%s\n}", text), opset));
    orw_model *model = parse_whole(orw_format(test_arena, "(%s) => () {%s\n}", orw_buffer_text(&inputs), text), opset);
    const orw_node *last = model->graph->last;
    for (size_t i = 0; last && i < last->output_count; i++) {
        if (last->outputs[i]) {
            orw_graph_add_output(model->graph, last->outputs[i], NULL);
        }
    }
    return model;
}

orw_model *parse_model(const char *text)
{
    return parse_model_at(text, TEST_OPSET);
}

orw_graph *parse_graph(const char *text)
{
    return parse_model(text)->graph;
}

const orw_type *parse_type(const char *text)
{
    orw_lexer lexer = lexer_of(text);
    const orw_type *type = orw_parse_type(&lexer);
    assert_parsed(orw_lexer_expect(&lexer, ORW_TOKEN_END), text);
    return type;
}

const orw_tensor *parse_tensor(const char *text)
{
    orw_lexer lexer = lexer_of(text);
    const orw_tensor *tensor = orw_parse_tensor_data(&lexer, orw_parse_type(&lexer));
    assert_parsed(orw_lexer_expect(&lexer, ORW_TOKEN_END), text);
    return tensor;
}

static orw_values defined_values(const orw_model *model)
{
    orw_values values = {0};
    orw_graphs graphs = orw_model_graphs(test_arena, model);
    for (size_t i = 0; i < graphs.count; i++) {
        const orw_graph *graph = graphs.items[i];
        for (size_t k = 0; k < graph->inputs.count; k++) {
            ORW_PUSH(test_arena, &values, graph->inputs.items[k]->use.value);
        }
        for (orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
            ORW_PUSH(test_arena, &values, value);
        }
        for (const orw_node *node = graph->first; node; node = node->next) {
            for (size_t k = 0; k < node->output_count; k++) {
                if (node->outputs[k]) {
                    ORW_PUSH(test_arena, &values, node->outputs[k]);
                }
            }
        }
    }
    return values;
}

orw_value *value_named(const orw_model *model, const char *name)
{
    orw_values values = defined_values(model);
    for (size_t i = 0; i < values.count; i++) {
        if (strcmp(values.items[i]->name, name) == 0) {
            return values.items[i];
        }
    }
    ck_abort_msg("nothing is named '%s'", name);
    return NULL;
}

orw_node *node_named(const orw_model *model, const char *name)
{
    for (orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (strcmp(node->name, name) == 0) {
            return node;
        }
    }
    orw_node *producer = value_named(model, name)->producer;
    ck_assert_msg(producer != NULL, "no node makes '%s'", name);
    return producer;
}

void assert_links(const orw_model *model)
{
    orw_breach breach = orw_find_breach(model);
    ck_assert_msg(!breach.condition, "at '%s': %s does not hold", breach.place, breach.condition);
}

static bool names_nodes(const orw_model *model)
{
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (*node->name) {
            return true;
        }
    }
    return false;
}

static const char *without_node_names(const char *text)
{
    orw_buffer out = {.arena = test_arena};
    for (orw_lexer lexer = lexer_of(text); lexer.token.kind != ORW_TOKEN_END; orw_lexer_next(&lexer)) {
        if (lexer.token.kind == '[' && lexer.token.starts_line) {
            const char *content = lexer.text->content.data;
            orw_buffer_add(&out, text, (size_t)(content + lexer.token.offset - text));
            text = content + orw_lexer_peek(&lexer, 3).offset;
        }
    }
    orw_buffer_put(&out, text);
    return orw_buffer_text(&out);
}

static void assert_same_text(const char *name, const char *actual, const char *expected, const orw_model *wanted)
{
    actual = names_nodes(wanted) ? actual : without_node_names(actual);
    ck_assert_msg(strcmp(actual, expected) == 0, "%s: got\n%.1800s\nbut expected\n%.1800s", name, actual, expected);
}

static const char *graph_text(const orw_graph *graph, bool only_nodes)
{
    orw_graph shown = {.name = "", .first = graph->first};
    if (!only_nodes) {
        shown = *graph;
        shown.name = "";
    }
    orw_buffer out = {.arena = test_arena};
    orw_put_graph(&(orw_printer){.out = &out, .detail = ORW_PRINT_EXACT}, &shown);
    return orw_buffer_text(&out);
}

void assert_graph(const char *name, const orw_graph *graph, const char *expected)
{
    assert_links(graph->model);
    const orw_model *wanted = parse_model(expected);
    bool only_nodes = is_node_list(expected);
    assert_same_text(name, graph_text(graph, only_nodes), graph_text(wanted->graph, only_nodes), wanted);
}

/* The header and the functions. */
static const char *surroundings_text(const orw_model *model, bool has_header)
{
    orw_model shown = has_header ? *model : (orw_model){.first_function = model->first_function};
    shown.graph = &(orw_graph){.name = ""};
    orw_buffer out = {.arena = test_arena};
    ck_assert_int_eq(orw_print_model(&out, &shown, ORW_PRINT_EXACT, &test_diags), ORW_OK);
    return orw_buffer_text(&out);
}

void assert_model(const char *name, const orw_model *model, const char *expected)
{
    assert_graph(name, model->graph, expected);
    int64_t opset = orw_graph_opset(model->graph, "");
    const orw_model *wanted = parse_model_at(expected, opset ? opset : TEST_OPSET);
    bool has_header = lexer_of(expected).token.kind == '<';
    assert_same_text(name, surroundings_text(model, has_header), surroundings_text(wanted, has_header), wanted);
}
