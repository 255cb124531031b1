/* Puts together the parts of a built-in rule file that some operators call for. */
#include "rule/load/narrow.h"

#include "ir/walk.h"

#include <string.h>

static bool is_needed(const orw_builtin_part *part, const orw_map *operators)
{
    bool has_all = true;
    for (const char *next = part->needs; *next; next++) {
        size_t size = strcspn(next, " |");
        if (size > 0) {
            has_all = has_all && orw_map_get_bytes(operators, next, size);
            next += size;
        } else if (has_all) {
            return true;
        } else {
            has_all = true;
        }
    }
    return false;
}

orw_bytes orw_narrow_text(orw_arena *arena, const orw_builtin *builtin, const orw_map *operators)
{
    orw_buffer text = {.arena = arena};
    orw_buffer_put(&text, "version: 1\n"); /* so that it is never empty */
    for (const orw_builtin_part *part = builtin->parts; part->needs; part++) {
        if (is_needed(part, operators)) {
            orw_buffer_add(&text, builtin->text.data + part->offset, part->size);
        }
    }
    return (orw_bytes){orw_buffer_text(&text), text.size};
}

bool orw_narrow_to(orw_narrow *narrow, const orw_model *model)
{
    if (narrow->library && narrow->edits == model->edits) {
        return false;
    }
    narrow->edits = model->edits;
    orw_arena *arena = narrow->whole->arena;
    size_t known = narrow->operators.count;
    for (const orw_node *node = orw_model_first(model); node; node = orw_model_next(node)) {
        if (!orw_map_get(&narrow->operators, node->op_type)) {
            *orw_map_slot(arena, &narrow->operators, orw_strdup(arena, node->op_type)) = narrow;
        }
    }
    if (narrow->library && narrow->operators.count == known) {
        return false;
    }
    narrow->library = orw_library_new(arena, narrow->whole->actions);
    narrow->library->operators = &narrow->operators;
    return true;
}
