/* Parses the type and the value of an attribute. */
#include "base/suggest.h"
#include "text/parser.h"

#include <string.h>

typedef struct list_form {
    orw_attribute_type item, list;
    size_t item_size;
} list_form;

static const list_form forms[] = {
    {ORW_ATTRIBUTE_FLOAT, ORW_ATTRIBUTE_FLOATS, sizeof(float)},
    {ORW_ATTRIBUTE_INT, ORW_ATTRIBUTE_INTS, sizeof(int64_t)},
    {ORW_ATTRIBUTE_STRING, ORW_ATTRIBUTE_STRINGS, sizeof(orw_bytes)},
    {ORW_ATTRIBUTE_TENSOR, ORW_ATTRIBUTE_TENSORS, sizeof(orw_tensor *)},
    {ORW_ATTRIBUTE_GRAPH, ORW_ATTRIBUTE_GRAPHS, sizeof(orw_graph *)},
    {ORW_ATTRIBUTE_SPARSE_TENSOR, ORW_ATTRIBUTE_SPARSE_TENSORS, sizeof(orw_tensor *)},
    {ORW_ATTRIBUTE_TYPE, ORW_ATTRIBUTE_TYPES, sizeof(orw_type *)},
};

static const list_form *form_of(orw_attribute_type type)
{
    for (size_t i = 0; i < ORW_COUNT(forms); i++) {
        if (forms[i].item == type || forms[i].list == type) {
            return &forms[i];
        }
    }
    return NULL;
}

orw_attribute orw_attribute_item(const orw_attribute *attribute, size_t index)
{
    const list_form *form = form_of(attribute->type);
    orw_attribute item = {.type = form->item};
    memcpy(&item.s, (const char *)attribute->ints + index * form->item_size, form->item_size);
    return item;
}

bool orw_attribute_is_list(const orw_attribute *attribute)
{
    const list_form *form = form_of(attribute->type);
    return form && form->list == attribute->type;
}

static orw_attribute_type parse_annotation(orw_lexer *lexer)
{
    size_t offset = lexer->token.offset;
    orw_nearest nearest = {.typed = orw_parse_name(lexer)};
    for (orw_attribute_type type = ORW_ATTRIBUTE_FLOAT; type < ORW_ATTRIBUTE_TYPE_COUNT; type++) {
        if (strcmp(nearest.typed, orw_attribute_type_name(type)) == 0) {
            return type;
        }
        orw_nearest_offer(&nearest, orw_attribute_type_name(type));
    }
    orw_diag *diag = orw_lexer_error(lexer, offset, "unknown-type", "'%s' is not a type of attribute", nearest.typed);
    orw_diag_suggest(diag, nearest.best);
    return ORW_ATTRIBUTE_UNDEFINED;
}

/* A type, or a tensor if anything follows the type. */
static orw_attribute parse_typed(orw_parser *parser)
{
    orw_lexer *lexer = &parser->lexer;
    const orw_type *type = orw_parse_type(lexer);
    int next = lexer->token.kind;
    if (!type || next == ',' || next == '>' || next == ']' || next == ORW_TOKEN_AT_LEAST) {
        return (orw_attribute){.type = ORW_ATTRIBUTE_TYPE, .value_type = orw_type_copy(parser->model->arena, type)};
    }
    const char *name = orw_at_name(lexer) ? orw_parse_name(lexer) : NULL;
    orw_lexer_accept(lexer, '=');
    return (orw_attribute){.type = type->kind == ORW_TYPE_SPARSE ? ORW_ATTRIBUTE_SPARSE_TENSOR : ORW_ATTRIBUTE_TENSOR,
                           .tensor = orw_parse_payload(parser, type, name)};
}

static bool at_graph(const orw_lexer *lexer)
{
    return lexer->token.kind == '(' || (orw_at_name(lexer) && !orw_at_type(lexer) && !orw_upcoming_number(lexer) &&
                                        orw_lexer_peek(lexer, 1).kind == '(');
}

static orw_attribute parse_any_item(orw_parser *parser, orw_graph *graph, orw_attribute_type wanted)
{
    orw_lexer *lexer = &parser->lexer;
    orw_attribute item = {.type = ORW_ATTRIBUTE_FLOAT};
    int number = orw_upcoming_number(lexer);
    if (wanted == ORW_ATTRIBUTE_GRAPH || at_graph(lexer)) {
        item = (orw_attribute){.type = ORW_ATTRIBUTE_GRAPH, .graph = orw_parse_subgraph(parser, graph)};
    } else if (number == ORW_TOKEN_INTEGER && wanted != ORW_ATTRIBUTE_FLOAT) {
        item = (orw_attribute){.type = ORW_ATTRIBUTE_INT, .i = orw_parse_integer(lexer)};
    } else if (number) {
        orw_parse_real(lexer, ORW_FLOAT, &item.f);
    } else if (lexer->token.kind == ORW_TOKEN_STRING) {
        item = (orw_attribute){.type = ORW_ATTRIBUTE_STRING, .s = orw_parse_string(lexer)};
        item.s.data = orw_strndup(parser->model->arena, item.s.data, item.s.size);
    } else if (orw_at_type(lexer) || orw_lexer_peek(lexer, 1).kind == '[' || orw_lexer_peek(lexer, 1).kind == '{') {
        item = parse_typed(parser);
    } else {
        orw_lexer_unexpected(lexer, "a number, a quoted string, a list, a tensor, a graph or an @reference");
    }
    return item;
}

static orw_attribute parse_item(orw_parser *parser, orw_graph *graph, orw_attribute_type wanted)
{
    size_t offset = parser->lexer.token.offset;
    orw_attribute item = parse_any_item(parser, graph, wanted);
    if (wanted && item.type != wanted) {
        orw_lexer_error(&parser->lexer, offset, "wrong-type", "expected a value of type %s but found one of type %s",
                        orw_attribute_type_name(wanted), orw_attribute_type_name(item.type));
    }
    return item;
}

/* Whether a list starts with integers and goes on with a real, as [1, 2.5] does. */
static bool turns_real(const orw_lexer *lexer)
{
    orw_lexer ahead = *lexer;
    ahead.diags = NULL;
    while (orw_upcoming_number(&ahead) == ORW_TOKEN_INTEGER) {
        orw_parse_integer(&ahead);
        orw_lexer_accept(&ahead, ',');
    }
    return orw_upcoming_number(&ahead) == ORW_TOKEN_REAL;
}

static orw_attribute parse_list(orw_parser *parser, orw_graph *graph, orw_attribute_type type)
{
    orw_lexer *lexer = &parser->lexer;
    size_t start = orw_lexer_next(lexer).offset;
    const list_form *form = form_of(!type && turns_real(lexer) ? ORW_ATTRIBUTE_FLOATS : type);
    orw_buffer items = {.arena = lexer->arena};
    uint32_t count = 0;
    for (; orw_list_continues(lexer, count, ']'); count++) {
        orw_attribute item = parse_item(parser, graph, form ? form->item : ORW_ATTRIBUTE_UNDEFINED);
        form = form_of(item.type);
        orw_buffer_add(&items, &item.s, form->item_size);
    }
    if (!form) {
        orw_diag_help(orw_lexer_error(lexer, start, "wrong-type", "an empty list needs a type"),
                      "write NAME: ints = []");
    } else if (type && type != form->list) {
        orw_diag *diag = orw_lexer_error(lexer, start, "wrong-type", "expected one value but found a list");
        orw_diag_suggest(diag, orw_attribute_type_name(form->list));
    } else {
        const void *kept = orw_copy(parser->model->arena, items.data, items.size);
        return (orw_attribute){.type = form->list, .count = count, .ints = kept};
    }
    return (orw_attribute){0};
}

orw_attribute orw_parse_attribute(orw_parser *parser, orw_graph *graph, const char *name)
{
    orw_lexer *lexer = &parser->lexer;
    orw_attribute attribute = {0};
    if (orw_lexer_accept(lexer, ':')) {
        attribute.type = parse_annotation(lexer);
    }
    orw_lexer_expect(lexer, '=');
    if (orw_lexer_accept(lexer, '@')) {
        attribute.reference = orw_strdup(parser->model->arena, orw_parse_name(lexer));
    } else if (lexer->token.kind == '[') {
        attribute = parse_list(parser, graph, attribute.type);
    } else {
        attribute = parse_item(parser, graph, attribute.type);
    }
    attribute.name = orw_strdup(parser->model->arena, name);
    return attribute;
}
