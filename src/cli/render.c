/* Renders diagnostics as text, as JSON and as annotations for GitHub Actions. */
#include "cli/render.h"

#include "base/escape.h"
#include "base/json.h"

#include <string.h>

#define BOLD "\x1b[1m"
#define CYAN "\x1b[36m"

static const struct {
    const char *name, *github, *colour;
} severities[] = {
    [ORW_NOTE] = {"note", "notice", BOLD},
    [ORW_WARNING] = {"warning", "warning", "\x1b[1;33m"},
    [ORW_ERROR] = {"error", "error", "\x1b[1;31m"},
};

static void put_styled(orw_buffer *out, const char *style, const char *text, bool colour)
{
    if (!colour) {
        orw_put_visible(out, text);
        return;
    }
    orw_buffer_put(out, style);
    orw_put_visible(out, text);
    orw_buffer_put(out, "\x1b[0m");
}

/* The place is the subject of a problem, and the heading of a note. */
static void put_statement(orw_buffer *out, const orw_diag *diag)
{
    if (diag->place) {
        orw_put_visible(out, diag->place);
        orw_buffer_put(out, diag->severity == ORW_NOTE ? ": " : " ");
    }
    orw_put_visible(out, diag->message);
    if (diag->repeats > 0) {
        orw_buffer_printf(out, " (and %zu more like it)", diag->repeats);
    }
}

static void put_heading(orw_buffer *out, const orw_diag *diag, bool colour)
{
    const char *style = severities[diag->severity].colour;
    const char *name = severities[diag->severity].name;
    if (diag->severity != ORW_NOTE) {
        put_styled(out, style, diag->code ? orw_format(out->arena, "%s[%s]", name, diag->code) : name, colour);
        orw_buffer_put(out, ": ");
    } else if (diag->code) {
        put_styled(out, style, diag->code, colour);
        orw_buffer_put(out, "  ");
    }
    if (diag->file) {
        orw_put_visible(out, diag->file);
        if (diag->line > 0) {
            orw_buffer_printf(out, ":%zu:%zu", diag->line, diag->column);
        }
        orw_buffer_put(out, ": ");
    }
}

/* The cells that a terminal gives a character, near enough: combining marks take none, and East Asian scripts two. */
static int cells_of(uint32_t code)
{
    static const uint32_t wide[][2] = {{0x1100, 0x115f}, {0x2e80, 0xa4cf},   {0xac00, 0xd7a3},  {0xf900, 0xfaff},
                                       {0xff01, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3fffd}};
    for (size_t i = 0; i < ORW_COUNT(wide); i++) {
        if (code >= wide[i][0] && code <= wide[i][1]) {
            return 2;
        }
    }
    return code < 0x300 || code > 0x36f;
}

/* The cells that the characters before `column` take once they are escaped. */
static int caret_indent(orw_arena *arena, const char *line, size_t column)
{
    size_t size = 0;
    for (size_t passed = 1; line[size] && passed < column; passed++) {
        do {
            size++;
        } while (((unsigned char)line[size] & 0xc0) == 0x80);
    }
    orw_buffer shown = {.arena = arena};
    orw_put_visible(&shown, orw_strndup(arena, line, size));
    int cells = 0;
    for (size_t i = 0; i < shown.size;) {
        uint32_t code = 0;
        i += orw_utf8_decode(shown.data + i, shown.size - i, &code);
        cells += cells_of(code);
    }
    return cells;
}

static void put_excerpt(orw_buffer *out, const orw_diag *diag, bool colour)
{
    char *line = orw_strdup(out->arena, diag->excerpt);
    for (char *tab = strchr(line, '\t'); tab; tab = strchr(tab, '\t')) {
        *tab = ' ';
    }
    const char *number = orw_format(out->arena, "%5zu", diag->line);
    orw_buffer_printf(out, "%s | ", number);
    orw_put_visible(out, line);
    orw_buffer_printf(out, "\n%*s | %*s", (int)strlen(number), "", caret_indent(out->arena, line, diag->column), "");
    put_styled(out, severities[diag->severity].colour, "^", colour);
    orw_buffer_put(out, "\n");
}

static void put_text(orw_buffer *out, const orw_diag *diag, bool colour)
{
    put_heading(out, diag, colour);
    put_statement(out, diag);
    orw_buffer_put(out, "\n");
    if (diag->excerpt) {
        put_excerpt(out, diag, colour);
    }
    if (diag->help) {
        put_styled(out, CYAN, "  help: ", colour);
        orw_put_visible(out, diag->help);
        orw_buffer_put(out, "\n");
    }
}

void orw_render_text(orw_buffer *out, const orw_diags *diags, orw_severity least, bool colour)
{
    for (size_t i = 0; i < diags->list.count; i++) {
        if (diags->list.items[i]->severity >= least) {
            put_text(out, diags->list.items[i], colour);
        }
    }
}

static void put_json(orw_json *json, const orw_diag *diag)
{
    orw_json_object(json, NULL, ORW_JSON_INLINE);
    orw_json_string(json, "severity", severities[diag->severity].name);
    orw_json_string(json, "code", diag->code);
    orw_json_string(json, "file", diag->file);
    orw_json_string(json, "place", diag->place);
    orw_json_string(json, "message", diag->message);
    orw_json_string(json, "help", diag->help);
    if (diag->line > 0) {
        orw_json_count(json, "line", diag->line);
        orw_json_count(json, "column", diag->column);
    } else {
        orw_json_null(json, "line");
        orw_json_null(json, "column");
    }
    orw_json_count(json, "repeats", diag->repeats);
    orw_json_end(json);
}

static void put_json_diags(orw_json *json, const orw_diags *diags, orw_severity least)
{
    orw_json_count(json, "errors", diags->errors);
    orw_json_count(json, "warnings", diags->warnings);
    orw_json_list(json, "diagnostics", ORW_JSON_BLOCK);
    for (size_t i = 0; i < diags->list.count; i++) {
        if (diags->list.items[i]->severity >= least) {
            put_json(json, diags->list.items[i]);
        }
    }
    orw_json_end(json);
}

void orw_render_json(orw_buffer *out, const orw_diags *diags, orw_severity least)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    put_json_diags(&json, diags, least);
    orw_json_end(&json);
}

void orw_render_rewrite_json(orw_buffer *out, const orw_rewrite_record *record, const orw_diags *diags,
                             orw_severity least)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_string(&json, "input", record->input);
    orw_json_string(&json, "output", record->output);
    orw_json_bool(&json, "written", record->is_written);
    if (record->is_rewritten) {
        orw_json_bool(&json, "changed", record->is_changed);
        orw_json_count(&json, "nodes_before", record->nodes_before);
        orw_json_count(&json, "nodes_after", record->nodes_after);
    } else {
        orw_json_null(&json, "changed");
        orw_json_null(&json, "nodes_before");
        orw_json_null(&json, "nodes_after");
    }
    if (record->diff) {
        orw_json_document(&json, "diff", record->diff);
    }
    put_json_diags(&json, diags, least);
    orw_json_end(&json);
}

/* Percent-encodes the characters that would end this part of a workflow command. */
static void put_encoded(orw_buffer *out, const char *text, const char *special)
{
    orw_buffer shown = {.arena = out->arena};
    orw_put_visible(&shown, text);
    for (const char *next = orw_buffer_text(&shown); *next; next++) {
        if (strchr(special, *next)) {
            orw_buffer_printf(out, "%%%02X", *next);
        } else {
            orw_buffer_add(out, next, 1);
        }
    }
}

static void put_annotation(orw_buffer *out, const orw_diag *diag)
{
    orw_buffer_printf(out, "::%s ", severities[diag->severity].github);
    if (diag->file) {
        orw_buffer_put(out, "file=");
        put_encoded(out, diag->file, "%:,");
        orw_buffer_put(out, ",");
    }
    if (diag->line > 0) {
        orw_buffer_printf(out, "line=%zu,col=%zu,", diag->line, diag->column);
    }
    orw_buffer_put(out, "title=");
    put_encoded(out, diag->code ? diag->code : "onnxrw", "%:,");
    orw_buffer_put(out, "::");
    orw_buffer statement = {.arena = out->arena};
    put_statement(&statement, diag);
    put_encoded(out, orw_buffer_text(&statement), "%");
    if (diag->help) {
        orw_buffer_put(out, "%0Ahelp: ");
        put_encoded(out, diag->help, "%");
    }
    orw_buffer_put(out, "\n");
}

void orw_render_github(orw_buffer *out, const orw_diags *diags, orw_severity least)
{
    for (size_t i = 0; i < diags->list.count; i++) {
        if (diags->list.items[i]->severity >= least) {
            put_annotation(out, diags->list.items[i]);
        }
    }
}
