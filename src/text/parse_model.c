/* Parses a model: its header, its graph and its functions. */
#include "base/suggest.h"
#include "ir/link.h"
#include "ir/walk.h"
#include "schema/schema.h"
#include "text/parser.h"

#include <string.h>

enum {
    FIRST_IR_WITH_FUNCTIONS = 8
};

/* A key of a header, and the one place where its value goes. The model's metadata needs none. */
typedef struct field {
    const char *key;
    const char **text;
    int64_t *number;
    orw_imports *imports;
} field;

static const char *parse_kept_text(orw_parser *parser)
{
    if (parser->lexer.token.kind != ORW_TOKEN_STRING) {
        orw_lexer_unexpected(&parser->lexer, "a string");
    }
    return orw_strdup(parser->model->arena, orw_parse_name(&parser->lexer));
}

/* A list of imports, or else of metadata. */
static void parse_pairs(orw_parser *parser, orw_imports *imports)
{
    orw_lexer *lexer = &parser->lexer;
    orw_model *model = parser->model;
    orw_lexer_expect(lexer, '[');
    for (size_t i = 0; orw_list_continues(lexer, i, ']'); i++) {
        const char *key = parse_kept_text(parser);
        orw_lexer_expect(lexer, ':');
        if (imports) {
            ORW_PUSH(model->arena, imports, (orw_import){orw_canonical_domain(key), orw_parse_integer(lexer)});
        } else {
            ORW_PUSH(model->arena, &model->metadata, (orw_property){key, parse_kept_text(parser)});
        }
    }
}

static const field *parse_key(orw_lexer *lexer, const field *fields)
{
    size_t offset = lexer->token.offset;
    orw_nearest nearest = {.typed = orw_parse_name(lexer)};
    for (; fields->key; fields++) {
        if (strcmp(fields->key, nearest.typed) == 0) {
            return fields;
        }
        orw_nearest_offer(&nearest, fields->key);
    }
    orw_diag *diag = orw_lexer_error(lexer, offset, "unknown-key", "this header has no key '%s'", nearest.typed);
    orw_diag_suggest(diag, nearest.best);
    return NULL;
}

/* `fields` ends with a zeroed row. */
static void parse_header(orw_parser *parser, const field *fields)
{
    orw_lexer *lexer = &parser->lexer;
    for (size_t i = 0; orw_list_continues(lexer, i, '>'); i++) {
        const field *found = parse_key(lexer, fields);
        if (!found || !orw_lexer_expect(lexer, ':')) {
            return;
        }
        if (found->text) {
            *found->text = parse_kept_text(parser);
        } else if (found->number) {
            *found->number = orw_parse_integer(lexer);
        } else {
            parse_pairs(parser, found->imports);
        }
    }
}

static void parse_model_header(orw_parser *parser)
{
    orw_model *model = parser->model;
    parse_header(parser, (const field[]){
                             {"ir_version", .number = &model->ir_version},
                             {"opset_import", .imports = &model->imports},
                             {"producer_name", .text = &model->producer_name},
                             {"producer_version", .text = &model->producer_version},
                             {"domain", .text = &model->domain},
                             {"model_version", .number = &model->model_version},
                             {"doc_string", .text = &model->doc_string},
                             {"metadata_props"},
                             {0},
                         });
}

static orw_function *parse_function_head(orw_parser *parser)
{
    orw_function head = {.domain = "", .overload = ""};
    if (orw_lexer_accept(&parser->lexer, '<')) {
        parse_header(parser, (const field[]){
                                 {"domain", .text = &head.domain},
                                 {"overload", .text = &head.overload},
                                 {"opset_import", .imports = &head.imports},
                                 {"doc_string", .text = &head.doc_string},
                                 {0},
                             });
    } else if (!orw_at_name(&parser->lexer)) {
        orw_lexer_unexpected(&parser->lexer, "a function or the end");
    }
    orw_function *function =
        orw_model_add_function(parser->model, head.domain, orw_parse_name(&parser->lexer), head.overload);
    function->imports = head.imports;
    function->doc_string = head.doc_string;
    return function;
}

static void parse_function(orw_parser *parser)
{
    orw_lexer *lexer = &parser->lexer;
    orw_arena *arena = parser->model->arena;
    orw_function *function = parse_function_head(parser);
    if (orw_lexer_accept(lexer, '<')) {
        while (orw_list_continues(lexer, function->attributes.count, '>')) {
            orw_attribute attribute = {.name = orw_strdup(arena, orw_parse_name(lexer))};
            if (lexer->token.kind == ':' || lexer->token.kind == '=') {
                attribute = orw_parse_attribute(parser, function->body, attribute.name);
            }
            ORW_PUSH(arena, &function->attributes, attribute);
        }
    }
    orw_parse_graph(parser, function->body);
}

static void import_what_is_used(orw_graph *root, int64_t opset)
{
    orw_graph_set_opset(root, "", opset);
    for (const orw_node *node = root->first; node; node = orw_graph_next(root, node)) {
        if (!orw_graph_opset(root, node->domain)) {
            orw_graph_set_opset(root, node->domain, 1);
        }
    }
}

static void supply_header(orw_model *model, int64_t opset)
{
    int64_t ir_version = orw_opset_ir_version(opset);
    model->ir_version = ir_version > FIRST_IR_WITH_FUNCTIONS ? ir_version : FIRST_IR_WITH_FUNCTIONS;
    import_what_is_used(model->graph, opset);
    for (orw_function *function = model->first_function; function; function = function->next) {
        if (function->imports.count == 0) {
            import_what_is_used(function->body, opset);
        }
        for (size_t i = 0; i < function->imports.count; i++) {
            const orw_import *import = &function->imports.items[i];
            if (!orw_graph_opset(model->graph, import->domain)) {
                orw_graph_set_opset(model->graph, import->domain, import->version);
            }
        }
    }
}

static void parse_whole(orw_parser *parser, int64_t opset)
{
    orw_lexer *lexer = &parser->lexer;
    orw_model *model = parser->model;
    bool has_header = orw_lexer_accept(lexer, '<');
    if (has_header) {
        parse_model_header(parser);
    } else if (!opset) {
        orw_diag *diag = orw_lexer_error(lexer, lexer->token.offset, "syntax", "the model has no header");
        orw_diag_help(diag, "the ONNX text syntax starts like this: <ir_version: 8, opset_import: [\"\": 18]>");
    }
    model->graph->name = opset && !orw_at_name(lexer) ? "main" : orw_strdup(model->arena, orw_parse_name(lexer));
    orw_parse_graph(parser, model->graph);
    while (lexer->token.kind != ORW_TOKEN_END) {
        parse_function(parser);
    }
    if (!has_header && !lexer->failed) {
        supply_header(model, opset);
    }
}

orw_status orw_parse_model(orw_model **out, orw_arena *parent, const orw_text *text, int64_t opset, orw_diags *diags)
{
    orw_model *model = orw_model_new(parent, text->file);
    orw_parser parser = {.lexer = orw_lexer_start(orw_arena_new(model->arena), text, diags), .model = model};
    parse_whole(&parser, opset);
    if (parser.lexer.failed) {
        orw_arena_free(model->arena);
        *out = NULL;
        return ORW_FAILED;
    }
    orw_arena_free(parser.lexer.arena);
    orw_model_link(model);
    *out = model;
    return ORW_OK;
}
