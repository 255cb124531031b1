/* Reads the flags of `edit` that change what an input or an output holds: --type and --layout. */
#include "command/edit/editor.h"

#include "base/suggest.h"

#include <string.h>

/* An input, or else an output. */
static orw_declaration *find_port(const orw_editor *editing, const char *name)
{
    const orw_graph *graph = editing->model->graph;
    const orw_declarations *lists[] = {&graph->inputs, &graph->outputs};
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < ORW_COUNT(lists); i++) {
        for (size_t k = 0; k < lists[i]->count; k++) {
            if (strcmp(lists[i]->items[k]->use.value->name, name) == 0) {
                return lists[i]->items[k];
            }
            orw_nearest_offer(&nearest, lists[i]->items[k]->use.value->name);
        }
    }
    orw_diag *diag =
        orw_error(editing->diags, "no-such-input", editing->model->path, "no input or output is named '%s'", name);
    orw_diag_help(diag, "`onnxrw info` shows them");
    orw_diag_suggest(diag, nearest.best);
    return NULL;
}

orw_status orw_editor_set_types(const orw_editor *editing)
{
    const orw_flag *flag = &orw_edit_flags[ORW_EDIT_TYPE];
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, flag));
    for (size_t i = 0; i < pairs.count; i++) {
        orw_dtype dtype = orw_dtype_named(pairs.items[i].right);
        if (!dtype) {
            return orw_job_bad_assignment(editing->job, flag, pairs.items[i],
                                          "a type is float, float16, double, int32, uint8, bool or the like");
        }
        orw_declaration *port = find_port(editing, pairs.items[i].left);
        if (!port) {
            return ORW_REFUSED;
        }
        ORW_TRY(orw_port_set_dtype(port, dtype, editing->diags));
    }
    return ORW_OK;
}

/* Layouts */

/* Channels come first in ONNX, so that is what a model has, unless that is what is asked for. */
static const char *usual_layout(orw_arena *arena, const char *wanted)
{
    orw_buffer others = {.arena = arena};
    for (const char *letter = wanted; *letter; letter++) {
        orw_buffer_add(&others, letter, *letter != 'N' && *letter != 'C');
    }
    const char *items = strchr(wanted, 'N') ? "N" : "";
    const char *channels_first = orw_format(arena, "%sC%s", items, orw_buffer_text(&others));
    if (strcmp(channels_first, wanted) != 0) {
        return channels_first;
    }
    return orw_format(arena, "%s%sC", items, orw_buffer_text(&others));
}

/* For each axis of `to`, its place in `from`. NULL unless the two have the same letters, each once. */
static const int64_t *axis_order(orw_arena *arena, const char *from, const char *to)
{
    size_t rank = strlen(to);
    int64_t *order = ORW_ARRAY(arena, int64_t, rank);
    for (size_t i = 0; i < rank; i++) {
        const char *place = strchr(from, to[i]);
        if (!place || strchr(to, to[i]) != to + i) {
            return NULL;
        }
        order[i] = place - from;
    }
    return rank > 0 && rank == strlen(from) ? order : NULL;
}

static orw_status set_layout(const orw_editor *editing, const orw_joint *joint, orw_assignment pair)
{
    const char *text = pair.right;
    const char *colon = strchr(text, ':');
    const char *to = colon ? colon + 1 : text;
    const char *from =
        colon ? orw_strndup(editing->arena, text, (size_t)(colon - text)) : usual_layout(editing->arena, to);
    const int64_t *order = axis_order(editing->arena, from, to);
    if (!order) {
        return orw_job_bad_assignment(editing->job, &orw_edit_flags[ORW_EDIT_LAYOUT], pair,
                                      "give a letter for each axis, as in NHWC, or the old and the new, as in NTF:TNF");
    }
    orw_declaration *port = find_port(editing, pair.left);
    if (!port) {
        return ORW_REFUSED;
    }
    orw_value *inner;
    ORW_TRY(orw_port_transpose(&inner, port, order, (int)strlen(to), editing->diags));
    orw_note(editing->diags, "edit", "'%s' goes from %s to %s", pair.left, from, to);
    orw_editor_joint_names(joint, editing, port->use.value, inner);
    return ORW_OK;
}

orw_status orw_editor_set_layouts(const orw_editor *editing)
{
    orw_assignments pairs;
    ORW_TRY(orw_job_assignments(&pairs, editing->job, &orw_edit_flags[ORW_EDIT_LAYOUT]));
    if (pairs.count == 0) {
        return ORW_OK;
    }
    orw_joint joint;
    ORW_TRY(orw_editor_begin_joint(&joint, editing));
    for (size_t i = 0; i < pairs.count; i++) {
        ORW_TRY(set_layout(editing, &joint, pairs.items[i]));
    }
    return orw_editor_end_joint(&joint, editing);
}
