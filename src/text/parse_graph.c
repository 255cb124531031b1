/* Parses graphs: their declarations and their nodes. */
#include "base/limits.h"
#include "ir/link.h"
#include "text/parser.h"

typedef struct declared {
    const orw_type *type; /* kept in the model */
    const char *name;
    orw_origin notes;
} declared;

typedef ORW_VEC(orw_attribute) attribute_list;

static bool is_function_body(const orw_graph *graph)
{
    return graph->function && graph->function->body == graph;
}

/* A lone word is a name, even if a type is spelled the same. */
static declared parse_declared(orw_parser *parser)
{
    orw_lexer *lexer = &parser->lexer;
    orw_origin notes = orw_parse_notes(parser);
    int next = orw_lexer_peek(lexer, 1).kind;
    bool is_typed = lexer->token.kind == ORW_TOKEN_NAME &&
                    (next == '[' || next == '(' || next == ORW_TOKEN_NAME || next == ORW_TOKEN_STRING);
    const orw_type *type = is_typed ? orw_type_copy(parser->model->arena, orw_parse_type(lexer)) : NULL;
    return (declared){type, orw_parse_name(lexer), notes};
}

static void add_info(orw_graph *graph, declared item)
{
    orw_use_name(graph->model, &orw_graph_add_info(graph, NULL, item.type)->use, item.name);
}

/* A function keeps the types of its inputs and outputs among its value_info. */
static const orw_type *interface_type(orw_graph *graph, declared item)
{
    if (item.type && is_function_body(graph)) {
        add_info(graph, item);
        return NULL;
    }
    return item.type;
}

static bool accept_initializer(orw_parser *parser, orw_graph *graph, declared item)
{
    orw_lexer *lexer = &parser->lexer;
    size_t offset = lexer->token.offset;
    if (!orw_lexer_accept(lexer, '=')) {
        return false;
    }
    if (is_function_body(graph)) {
        orw_diag *diag = orw_lexer_error(lexer, offset, "syntax", "a function cannot have initializers");
        orw_diag_help(diag, "use a Constant node");
    }
    orw_graph_set_initializer(graph, orw_value_new(graph, item.name), orw_parse_payload(parser, item.type, NULL));
    return true;
}

static void parse_interface(orw_parser *parser, orw_graph *graph)
{
    orw_lexer *lexer = &parser->lexer;
    if (lexer->token.kind != ORW_TOKEN_RETURNS && !orw_lexer_accept(lexer, '(')) {
        orw_parse_unexpected(lexer, "'(' and the inputs");
    }
    for (size_t i = 0; (i > 0 || lexer->token.kind != ORW_TOKEN_RETURNS) && orw_list_continues(lexer, i, ')'); i++) {
        declared item = parse_declared(parser);
        orw_graph_add_input(graph, orw_value_new(graph, item.name), interface_type(graph, item))->origin = item.notes;
        accept_initializer(parser, graph, item);
    }
    orw_lexer_expect(lexer, ORW_TOKEN_RETURNS);
    orw_lexer_expect(lexer, '(');
    for (size_t i = 0; orw_list_continues(lexer, i, ')'); i++) {
        declared item = parse_declared(parser);
        orw_declaration *output = orw_graph_add_output(graph, NULL, interface_type(graph, item));
        output->origin = item.notes;
        orw_use_name(graph->model, &output->use, item.name);
    }
}

static void parse_infos(orw_parser *parser, orw_graph *graph)
{
    for (size_t i = 0; orw_list_continues(&parser->lexer, i, '>'); i++) {
        declared item = parse_declared(parser);
        if (!accept_initializer(parser, graph, item)) {
            add_info(graph, item);
        }
    }
}

/* A node's inputs or outputs. An omitted one is "", or nothing before a comma. */
static orw_strings parse_operands(orw_lexer *lexer, int closer)
{
    orw_strings names = {0};
    while (orw_list_continues(lexer, names.count, closer)) {
        ORW_PUSH(lexer->arena, &names, lexer->token.kind == ',' ? "" : orw_parse_name(lexer));
    }
    return names;
}

static void parse_attributes(orw_parser *parser, orw_graph *graph, attribute_list *attributes)
{
    orw_lexer *lexer = &parser->lexer;
    if (orw_lexer_accept(lexer, '<')) {
        for (size_t i = 0; orw_list_continues(lexer, i, '>'); i++) {
            ORW_PUSH(lexer->arena, attributes, orw_parse_attribute(parser, graph, orw_parse_name(lexer)));
        }
    }
}

static void parse_operator(orw_lexer *lexer, orw_node *node)
{
    orw_buffer domain = {.arena = lexer->arena};
    const char *op_type = orw_parse_name(lexer);
    while (orw_lexer_accept(lexer, '.')) {
        orw_buffer_printf(&domain, "%s%s", domain.size ? "." : "", op_type);
        op_type = orw_parse_name(lexer);
    }
    const char *overload = orw_lexer_accept(lexer, ':') ? orw_parse_name(lexer) : "";
    orw_node_set_operator(node, orw_buffer_text(&domain), op_type, overload);
}

static void connect(orw_node *node, orw_strings inputs, orw_strings outputs)
{
    orw_node_resize(node, inputs.count, outputs.count);
    for (size_t i = 0; i < inputs.count; i++) {
        orw_use_name(node->graph->model, &node->inputs[i], inputs.items[i]);
    }
    for (size_t i = 0; i < outputs.count; i++) {
        orw_node_set_output(node, i, *outputs.items[i] ? orw_value_new(node->graph, outputs.items[i]) : NULL);
    }
}

static void parse_node(orw_parser *parser, orw_graph *graph)
{
    orw_lexer *lexer = &parser->lexer;
    orw_node *node = orw_graph_add_node(graph, NULL, "", "", 0, 0);
    if (orw_lexer_accept(lexer, '[') && !orw_lexer_accept(lexer, ']')) {
        orw_node_set_name(node, orw_parse_name(lexer));
        if (!orw_lexer_accept(lexer, ']')) {
            orw_parse_unexpected(lexer, "']'");
        }
    }
    orw_strings outputs = parse_operands(lexer, '=');
    parse_operator(lexer, node);
    attribute_list attributes = {0};
    parse_attributes(parser, graph, &attributes);
    if (!orw_lexer_accept(lexer, '(')) {
        orw_parse_unexpected(lexer, "'(' and the inputs");
    }
    orw_strings inputs = parse_operands(lexer, ')');
    parse_attributes(parser, graph, &attributes);
    if (!lexer->failed) {
        connect(node, inputs, outputs);
        orw_node_set_attributes(node, attributes.items, attributes.count);
    }
}

static void parse_nodes(orw_parser *parser, orw_graph *graph)
{
    orw_lexer *lexer = &parser->lexer;
    orw_arena *outer = lexer->arena;
    lexer->arena = orw_arena_new(outer);
    while (!lexer->failed && !orw_lexer_accept(lexer, '}')) {
        if (lexer->token.kind == ORW_TOKEN_END) {
            orw_lexer_unexpected(lexer, "a node or '}'");
        } else if (!orw_lexer_accept(lexer, ';')) {
            parse_node(parser, graph);
            orw_arena_reset(lexer->arena);
        }
    }
    orw_arena_free(lexer->arena);
    lexer->arena = outer;
}

void orw_parse_graph(orw_parser *parser, orw_graph *graph)
{
    parse_interface(parser, graph);
    if (orw_lexer_accept(&parser->lexer, '<')) {
        parse_infos(parser, graph);
    }
    if (orw_lexer_expect(&parser->lexer, '{')) {
        parse_nodes(parser, graph);
    }
}

orw_graph *orw_parse_subgraph(orw_parser *parser, orw_graph *outer)
{
    orw_lexer *lexer = &parser->lexer;
    if (parser->depth == ORW_MAX_NESTING) {
        orw_lexer_error(lexer, lexer->token.offset, "too-deep", "subgraphs are nested more than %d deep",
                        ORW_MAX_NESTING);
        return NULL;
    }
    /* A valid graph has a name. */
    orw_graph *graph = orw_graph_new(outer, orw_at_name(lexer) ? orw_parse_name(lexer) : "body");
    parser->depth++;
    orw_parse_graph(parser, graph);
    parser->depth--;
    return graph;
}
