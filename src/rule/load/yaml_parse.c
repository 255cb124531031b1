/* From libyaml's events to a tree. */
#include "rule/yaml.h"

#include "base/escape.h"
#include "base/limits.h"
#include "base/map.h"

#include <string.h>
#include <yaml.h>

typedef struct yaml_reader {
    orw_arena *arena;
    orw_diags *diags;
    orw_text *file;
    yaml_parser_t parser;
    yaml_event_t event;
    orw_map anchors;
    size_t characters, bytes; /* one place in both measures, since libyaml counts characters */
} yaml_reader;

static void release_reader(void *resource)
{
    yaml_reader *reader = resource;
    yaml_event_delete(&reader->event);
    yaml_parser_delete(&reader->parser);
}

static size_t byte_offset(yaml_reader *reader, yaml_mark_t mark)
{
    orw_bytes text = reader->file->content;
    for (; reader->characters > mark.index; reader->characters--) {
        while ((text.data[--reader->bytes] & 0xc0) == 0x80 && reader->bytes > 0) {
        }
    }
    for (; reader->characters < mark.index && reader->bytes < text.size; reader->characters++) {
        while ((text.data[++reader->bytes] & 0xc0) == 0x80) {
        }
    }
    return reader->bytes;
}

static orw_diag *error_at(yaml_reader *reader, size_t offset, const char *code, const char *message)
{
    return orw_yaml_error(reader->diags, &(orw_yaml){.file = reader->file, .start = offset}, code, "%s", message);
}

static const char *syntax_hint(const yaml_reader *reader, size_t offset)
{
    static const struct {
        const char *in_line, *in_problem, *hint;
    } hints[] = {
        {"", "UTF-8", "save the file as UTF-8"},
        {"", "control characters", "a rule file is text; save it as UTF-8"},
        {"```", "", "remove the Markdown fence around the YAML"},
        {"\t", "", "YAML does not allow tabs here; indent with spaces"},
        {"\xc2\xa0", "", "there is a no-break space here or just above; replace it with an ordinary one"},
        {"\xe2\x80\x9c", "", "there are curly quotes here or just above; replace them with straight ones"},
        {"\xe2\x80\x98", "", "there are curly quotes here or just above; replace them with straight ones"},
        {"", "mapping values", "check the indentation, and quote a value that holds ': '"},
        {"", "alphabetic or numeric", "quote a value that starts with '*' or '&'"},
    };
    /* libyaml often notices a line later than the cause. */
    const char *start = reader->file->content.data;
    const char *from = start + offset;
    for (int breaks = 0; from > start && (from[-1] != '\n' || ++breaks < 2);) {
        from--;
    }
    const char *nearby =
        orw_strndup(reader->arena, from, (size_t)(start + offset - from) + strcspn(start + offset, "\n"));
    for (size_t i = 0; i < ORW_COUNT(hints); i++) {
        if (strstr(nearby, hints[i].in_line) && strstr(reader->parser.problem, hints[i].in_problem)) {
            return hints[i].hint;
        }
    }
    return "check the indentation, and quote a value that starts with a bracket, a quote or a symbol";
}

static orw_status advance(yaml_reader *reader)
{
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event)) {
        return ORW_OK;
    }
    if (reader->parser.error == YAML_MEMORY_ERROR || !reader->parser.problem) {
        orw_out_of_memory(reader->arena);
    }
    size_t offset = reader->parser.error == YAML_READER_ERROR ? reader->parser.problem_offset
                                                              : byte_offset(reader, reader->parser.problem_mark);
    orw_diag *diag =
        error_at(reader, offset, "bad-yaml", orw_format(reader->arena, "this is not YAML: %s", reader->parser.problem));
    orw_diag_help(diag, "%s", syntax_hint(reader, offset));
    return ORW_FAILED;
}

static orw_status read_node(orw_yaml **out, yaml_reader *reader, int depth);

static orw_status read_scalar(orw_yaml *node, yaml_reader *reader)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
    node->text =
        orw_strndup(reader->arena, (const char *)reader->event.data.scalar.value, reader->event.data.scalar.length);
    node->weight += reader->event.data.scalar.length;
    node->is_plain = reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    node->kind = ORW_YAML_SCALAR;
    if (strlen(node->text) != reader->event.data.scalar.length) {
        error_at(reader, node->start, "bad-yaml", "this value holds a NUL character");
        return ORW_FAILED;
    }
    for (size_t i = 0; node->is_plain && i < ORW_COUNT(nulls); i++) {
        if (strcmp(node->text, nulls[i]) == 0) {
            node->kind = ORW_YAML_NULL;
            node->text = "";
        }
    }
    return ORW_OK;
}

static orw_status read_key(orw_yaml **key, yaml_reader *reader, orw_map *seen, int depth)
{
    ORW_TRY(read_node(key, reader, depth));
    if ((*key)->kind != ORW_YAML_SCALAR) {
        orw_diag_help(error_at(reader, (*key)->start, "bad-yaml", "a key must be a word"),
                      "quote a value that starts with a bracket");
        return ORW_FAILED;
    }
    void **slot = orw_map_slot(reader->arena, seen, (*key)->text);
    if (*slot) {
        orw_diag_help(orw_yaml_error(reader->diags, *key, "repeated-key", "the key '%s' is repeated", (*key)->text),
                      "keep one; each entry of a list starts with '- '");
        return ORW_FAILED;
    }
    *slot = *key;
    return advance(reader);
}

static orw_status read_items(orw_yaml *node, yaml_reader *reader, int depth)
{
    orw_map seen = {0};
    ORW_TRY(advance(reader));
    while (reader->event.type != YAML_SEQUENCE_END_EVENT && reader->event.type != YAML_MAPPING_END_EVENT) {
        orw_yaml *key = NULL;
        orw_yaml *item;
        if (node->kind == ORW_YAML_MAP) {
            ORW_TRY(read_key(&key, reader, &seen, depth + 1));
        }
        ORW_TRY(read_node(&item, reader, depth + 1));
        item->key = key;
        ORW_PUSH(reader->arena, &node->items, item);
        if (item->end > node->end) {
            node->end = item->end;
        }
        node->weight += item->weight;
        if (node->weight > ORW_MAX_RULE_FILE) {
            error_at(reader, item->start, "limit", "aliases expand this file past the limit of 16 MiB");
            return ORW_FAILED;
        }
        ORW_TRY(advance(reader));
    }
    if (reader->event.end_mark.index > reader->event.start_mark.index) {
        node->end = byte_offset(reader, reader->event.end_mark);
    }
    return ORW_OK;
}

static orw_status read_alias(orw_yaml *node, yaml_reader *reader)
{
    const orw_yaml *anchored = orw_map_get(&reader->anchors, (const char *)reader->event.data.alias.anchor);
    if (!anchored) {
        orw_diag_help(error_at(reader, node->start, "bad-yaml", "this alias names no earlier, complete anchor"),
                      "quote a value that starts with '*'");
        return ORW_FAILED;
    }
    *node = *anchored;
    return ORW_OK;
}

static orw_status read_node(orw_yaml **out, yaml_reader *reader, int depth)
{
    orw_yaml *node = *out = ORW_NEW(reader->arena, orw_yaml);
    *node = (orw_yaml){
        .text = "", .file = reader->file, .weight = 1, .start = byte_offset(reader, reader->event.start_mark)};
    node->end = byte_offset(reader, reader->event.end_mark);
    if (reader->event.type == YAML_ALIAS_EVENT) {
        return read_alias(node, reader);
    }
    if (depth > ORW_MAX_NESTING) {
        error_at(reader, node->start, "limit", "the YAML is nested past the limit of 100 levels");
        return ORW_FAILED;
    }
    /* Scalars, sequences and mappings begin with the same two fields. */
    if (reader->event.data.scalar.tag) {
        orw_diag_help(error_at(reader, node->start, "bad-yaml", "YAML tags are not supported"),
                      "quote a value that starts with '!'");
        return ORW_FAILED;
    }
    const char *anchor = orw_strdup(reader->arena, (const char *)reader->event.data.scalar.anchor);
    if (reader->event.type == YAML_MAPPING_START_EVENT) {
        node->kind = ORW_YAML_MAP;
    } else {
        node->kind = ORW_YAML_LIST;
    }
    ORW_TRY(reader->event.type == YAML_SCALAR_EVENT ? read_scalar(node, reader) : read_items(node, reader, depth));
    if (anchor) {
        *orw_map_slot(reader->arena, &reader->anchors, anchor) = node;
    }
    return ORW_OK;
}

static orw_status read_document(const orw_yaml **out, yaml_reader *reader)
{
    orw_yaml *root;
    ORW_TRY(advance(reader));
    ORW_TRY(advance(reader));
    if (reader->event.type != YAML_DOCUMENT_START_EVENT) {
        orw_diag_help(orw_error(reader->diags, "bad-yaml", reader->file->file, "the file is empty"),
                      "start it with `rules:` or `steps:`");
        return ORW_FAILED;
    }
    ORW_TRY(advance(reader));
    ORW_TRY(read_node(&root, reader, 0));
    ORW_TRY(advance(reader));
    ORW_TRY(advance(reader));
    if (reader->event.type != YAML_STREAM_END_EVENT) {
        orw_diag_help(error_at(reader, byte_offset(reader, reader->event.start_mark), "bad-yaml",
                               "a second YAML document starts here"),
                      "remove this line and merge the two");
        return ORW_FAILED;
    }
    *out = root;
    return ORW_OK;
}

/* libyaml reads UTF-16 too, but excerpts and offsets need the text as UTF-8. It reports what is malformed. */
static orw_bytes as_utf8(orw_arena *arena, orw_bytes content)
{
    const unsigned char *bytes = (const unsigned char *)content.data;
    orw_buffer out = {.arena = arena};
    bool little = content.size >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1]));
    bool big = content.size >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]));
    if (!little && !big) {
        orw_buffer_add(&out, bytes, content.size);
    }
    for (size_t i = 0; (little || big) && i + 1 < content.size; i += 2) {
        uint32_t code = (uint32_t)bytes[i + little] << 8 | bytes[i + big];
        if (code >> 10 == 0x36 && i + 3 < content.size) {
            i += 2;
            code = 0x10000 + ((code & 0x3ff) << 10 | (bytes[i + little] & 3U) << 8 | bytes[i + big]);
        }
        orw_put_utf8(&out, code);
    }
    const char *text = orw_buffer_text(&out);
    size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (orw_bytes){text + mark, out.size - mark};
}

orw_status orw_yaml_parse(const orw_yaml **out, orw_arena *arena, const char *path, orw_bytes content, orw_diags *diags)
{
    orw_arena *scratch = orw_arena_new(arena);
    yaml_reader *reader = ORW_NEW(scratch, yaml_reader);
    reader->arena = arena;
    reader->diags = diags;
    reader->file = ORW_NEW(arena, orw_text);
    reader->file->file = orw_strdup(arena, path);
    reader->file->content = as_utf8(arena, content);
    orw_arena_defer(scratch, release_reader, reader);
    if (!yaml_parser_initialize(&reader->parser)) {
        orw_out_of_memory(arena);
    }
    yaml_parser_set_encoding(&reader->parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&reader->parser, (const unsigned char *)reader->file->content.data,
                                 reader->file->content.size);
    orw_status status = read_document(out, reader);
    orw_arena_free(scratch);
    return status;
}
