/* Compares two models and writes the differences as text or JSON. */
#include "report/diff/diff.h"

#include "base/escape.h"
#include "base/json.h"
#include "ir/marks.h"
#include "report/diff/changes.h"

static const struct {
    const char *mark, *colour, *word;
} signs[] = {
    [ORW_REMOVED] = {"- ", "\x1b[31m", "removed"},
    [ORW_ADDED] = {"+ ", "\x1b[32m", "added"},
    [ORW_REMARK] = {"~ ", "\x1b[33m", "changed"},
};

/* `colour` is NULL for none. */
static void put_line(orw_buffer *out, const char *colour, const char *mark, const char *text)
{
    if (colour) {
        orw_buffer_put(out, colour);
    }
    orw_buffer_put(out, mark);
    orw_put_visible(out, text);
    if (colour) {
        orw_buffer_put(out, "\x1b[0m");
    }
    orw_buffer_put(out, "\n");
}

static void put_text(orw_buffer *out, const orw_changes *changes, bool has_colour)
{
    for (size_t i = 0; i < changes->count; i++) {
        const orw_change *change = &changes->items[i];
        if (i == 0 || change->place != change[-1].place) {
            put_line(out, has_colour ? "\x1b[36m" : NULL, "@@ ", change->place);
        }
        put_line(out, has_colour ? signs[change->sign].colour : NULL, signs[change->sign].mark, change->text);
    }
}

static void put_json(orw_buffer *out, const orw_changes *changes)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_BLOCK);
    orw_json_bool(&json, "equal", changes->count == 0);
    orw_json_list(&json, "changes", ORW_JSON_BLOCK);
    for (size_t i = 0; i < changes->count; i++) {
        const orw_change *change = &changes->items[i];
        orw_json_object(&json, NULL, ORW_JSON_INLINE);
        orw_json_string(&json, "place", change->place);
        orw_json_string(&json, "change", signs[change->sign].word);
        orw_json_string(&json, "kind", change->kind);
        orw_json_string(&json, "text", change->text);
        orw_json_end(&json);
    }
    orw_json_end(&json);
    orw_json_end(&json);
}

/* The marks lead to the signatures, until release_marks(). */
static void sign(orw_signatures *signatures, orw_arena *arena, orw_model *model, orw_diags *diags)
{
    orw_marks_hold(model, ORW_NODE_MARKS, "diff");
    orw_marks_hold(model, ORW_VALUE_MARKS, "diff");
    size_t unread = orw_sign_model(signatures, arena, model);
    if (unread > 0) {
        orw_diag *diag = orw_warning(diags, "not-compared", model->path,
                                     "the values of %zu tensor%s cannot be read, "
                                     "and were not compared",
                                     unread, orw_plural(unread));
        orw_diag_help(diag, "`onnxrw check` says why");
    }
}

static void release_marks(const orw_model *model)
{
    orw_marks_release(model, ORW_NODE_MARKS);
    orw_marks_release(model, ORW_VALUE_MARKS);
}

orw_status orw_diff_models(orw_buffer *out, orw_model *a, orw_model *b, orw_diff_style style, orw_diags *diags)
{
    orw_arena *arena = orw_arena_new(a->arena);
    orw_signatures signatures = {0};
    sign(&signatures, arena, a, diags);
    sign(&signatures, arena, b, diags);
    orw_diff_pairing pairing = orw_pair_for_diff(arena, &signatures, a, b);
    orw_changes changes = orw_list_changes(&pairing, a, b);
    release_marks(a);
    release_marks(b);
    if (style == ORW_DIFF_JSON) {
        put_json(out, &changes);
    } else {
        put_text(out, &changes, style == ORW_DIFF_COLOUR);
    }
    orw_arena_free(arena);
    return changes.count ? ORW_REFUSED : ORW_OK;
}
