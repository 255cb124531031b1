/* Writes JSON. */
#include "base/json.h"

#include "base/escape.h"
#include "base/number.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

static void break_line(orw_json *json)
{
    orw_buffer_printf(json->out, "\n%*s", (int)(2 * json->indent), "");
}

/* Writes what comes before a value: the comma, the space or line break, and the key. */
static void start_item(orw_json *json, const char *key)
{
    if (json->depth == 0) {
        assert(!key);
        return;
    }
    size_t top = json->depth - 1;
    assert(json->open[top].is_object == (key != NULL));
    if (json->open[top].has_items) {
        orw_buffer_put(json->out, json->open[top].layout == ORW_JSON_INLINE ? ", " : ",");
    }
    json->open[top].has_items = true;
    if (json->open[top].layout != ORW_JSON_INLINE) {
        break_line(json);
    }
    if (key) {
        orw_put_json(json->out, key);
        orw_buffer_put(json->out, ": ");
    }
}

static void start_container(orw_json *json, const char *key, orw_json_layout layout, bool is_object)
{
    assert(json->depth < ORW_JSON_DEPTH);
    start_item(json, key);
    orw_buffer_put(json->out, is_object ? "{" : "[");
    size_t top = json->depth++;
    json->open[top].layout = layout;
    json->open[top].is_object = is_object;
    json->open[top].has_items = false;
    if (layout != ORW_JSON_INLINE) {
        json->indent++;
    }
}

void orw_json_object(orw_json *json, const char *key, orw_json_layout layout)
{
    start_container(json, key, layout, true);
}

void orw_json_list(orw_json *json, const char *key, orw_json_layout layout)
{
    start_container(json, key, layout, false);
}

void orw_json_end(orw_json *json)
{
    assert(json->depth > 0);
    size_t top = --json->depth;
    if (json->open[top].layout != ORW_JSON_INLINE) {
        json->indent--;
    }
    if (json->open[top].layout == ORW_JSON_BLOCK && json->open[top].has_items) {
        break_line(json);
    }
    orw_buffer_put(json->out, json->open[top].is_object ? "}" : "]");
    if (json->depth == 0) {
        orw_buffer_put(json->out, "\n");
    }
}

void orw_json_string(orw_json *json, const char *key, const char *text)
{
    start_item(json, key);
    orw_put_json(json->out, text);
}

void orw_json_int(orw_json *json, const char *key, int64_t number)
{
    start_item(json, key);
    orw_buffer_printf(json->out, "%" PRId64, number);
}

void orw_json_count(orw_json *json, const char *key, uint64_t count)
{
    start_item(json, key);
    orw_buffer_printf(json->out, "%" PRIu64, count);
}

void orw_json_double(orw_json *json, const char *key, double number)
{
    if (!isfinite(number)) {
        orw_json_null(json, key);
        return;
    }
    start_item(json, key);
    orw_put_double(json->out, number);
}

void orw_json_bool(orw_json *json, const char *key, bool truth)
{
    start_item(json, key);
    orw_buffer_put(json->out, truth ? "true" : "false");
}

void orw_json_null(orw_json *json, const char *key)
{
    orw_json_string(json, key, NULL);
}

void orw_json_document(orw_json *json, const char *key, const char *text)
{
    start_item(json, key);
    for (; *text; text++) {
        if (*text != '\n') {
            orw_buffer_add(json->out, text, 1);
        } else if (text[1]) {
            break_line(json);
        }
    }
}
