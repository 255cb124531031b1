/* The doc string and metadata of an input or output. ONNX's syntax has no place for them, so they stand in a comment:
 *     #onnxrw: doc_string: "text", metadata_props: ["key": "value"]
 * The IR leaves both in the file, so they are read from the declaration's origin, and parsing makes them one. */
#include "io/fields.h"
#include "io/wire.h"
#include "text/parser.h"
#include "text/printer.h"

#include <string.h>

static void put_field(orw_printer *printer, orw_pages *pages, orw_origin place)
{
    orw_buffer text = {.arena = printer->out->arena};
    orw_pages_copy(pages, orw_content_span(place), &text);
    orw_put_string(printer, (orw_bytes){text.data, text.size});
}

static void put_property(orw_printer *printer, orw_pages *pages, orw_origin property)
{
    for (uint32_t number = PAIR_FIRST; number <= PAIR_SECOND; number++) {
        orw_wire_reader cursor = orw_wire_reader_over(pages, property);
        orw_buffer_put(printer->out, number == PAIR_FIRST ? "" : ": ");
        put_field(printer, pages, orw_wire_reader_find(&cursor, number));
    }
}

const char *orw_format_notes(orw_arena *arena, orw_pages *pages, const orw_declaration *declaration)
{
    orw_buffer line = {.arena = arena};
    orw_printer printer = {.out = &line}; /* brief, which escapes line ends and loses nothing of a string */
    orw_wire_reader cursor = orw_wire_reader_over(pages, declaration->origin);
    orw_origin doc = orw_wire_reader_find(&cursor, INFO_DOC);
    if (doc.file) {
        orw_buffer_put(&line, " doc_string: ");
        put_field(&printer, pages, doc);
    }
    size_t count = 0;
    cursor = orw_wire_reader_over(pages, declaration->origin);
    for (orw_field field; orw_wire_reader_next(&cursor, &field);) {
        if (field.number != INFO_METADATA) {
            continue;
        }
        if (count > 0 || doc.file) {
            orw_buffer_put(&line, ",");
        }
        orw_buffer_put(&line, count > 0 ? " " : " metadata_props: [");
        put_property(&printer, pages, field.place);
        count++;
    }
    if (line.size == 0) {
        return NULL;
    }
    return orw_format(arena, ORW_NOTE_MARK "%s%s", orw_buffer_text(&line), count > 0 ? "]" : "");
}

static void encode(orw_buffer *message, uint32_t number, orw_bytes content)
{
    orw_put_tag(message, number, ORW_WIRE_BYTES);
    orw_put_varint(message, content.size);
    orw_buffer_add(message, content.data, content.size);
}

static void parse_properties(orw_lexer *lexer, orw_buffer *message)
{
    orw_lexer_expect(lexer, '[');
    for (size_t i = 0; orw_list_continues(lexer, i, ']'); i++) {
        orw_buffer property = {.arena = lexer->arena};
        encode(&property, PAIR_FIRST, orw_parse_string(lexer));
        orw_lexer_expect(lexer, ':');
        encode(&property, PAIR_SECOND, orw_parse_string(lexer));
        encode(message, INFO_METADATA, (orw_bytes){property.data, property.size});
    }
}

static void parse_line(orw_lexer *lexer, orw_buffer *message)
{
    do {
        bool is_doc = orw_lexer_at_word(lexer, "doc_string");
        if (!is_doc && !orw_lexer_at_word(lexer, "metadata_props")) {
            orw_lexer_unexpected(lexer, "doc_string or metadata_props");
        }
        orw_lexer_next(lexer);
        orw_lexer_expect(lexer, ':');
        if (is_doc) {
            encode(message, INFO_DOC, orw_parse_string(lexer));
        } else {
            parse_properties(lexer, message);
        }
    } while (orw_lexer_accept(lexer, ','));
    orw_lexer_expect(lexer, ORW_TOKEN_END);
}

static orw_origin store(orw_parser *parser, const orw_buffer *message)
{
    int error = parser->notes ? 0 : orw_file_temporary(&parser->notes, parser->model->arena);
    uint64_t offset = parser->notes->state.size;
    if (!error) {
        error = orw_file_append(parser->notes, message->data, message->size);
    }
    if (error) {
        orw_diag *diag = orw_lexer_error(&parser->lexer, parser->lexer.token.note, "cannot-write",
                                         "cannot keep this in a temporary file: %s", strerror(error));
        orw_diag_help(diag, "set TMPDIR to a folder that you can write to");
    }
    return (orw_origin){.file = parser->notes, .offset = offset, .size = (uint32_t)message->size, .edited = true};
}

orw_origin orw_parse_notes(orw_parser *parser)
{
    size_t start = parser->lexer.token.note;
    if (!start) {
        return (orw_origin){0};
    }
    orw_text line = *parser->lexer.text;
    if (line.file_content.size == 0) {
        line.file_content = line.content;
    }
    line.content.size = start;
    while (line.content.size < parser->lexer.token.offset && !strchr("\r\n", line.content.data[line.content.size])) {
        line.content.size++;
    }
    orw_lexer lexer = parser->lexer;
    lexer.text = &line;
    lexer.token = (orw_token){.kind = ':', .offset = start};
    orw_lexer_next(&lexer);
    orw_buffer message = {.arena = lexer.arena};
    parse_line(&lexer, &message);
    if (lexer.failed) {
        parser->lexer.failed = true;
        parser->lexer.token = (orw_token){.kind = ORW_TOKEN_END};
        return (orw_origin){0};
    }
    return store(parser, &message);
}
