/* Finds the models in a folder. */
#include "command/pipeline/folder.h"

#include "command/pipeline/files.h"
#include "os/folder.h"

static orw_status add_folder(orw_listed_models *into, orw_context *context, orw_listed_model folder,
                             const char *skipped)
{
    orw_arena *arena = context->arena;
    orw_strings names;
    int error = orw_folder_list(&names, arena, folder.path);
    if (error) {
        orw_error(context->diags, "cannot-read", folder.path, "cannot read the folder: %s", strerror(error));
        return ORW_FAILED;
    }
    for (size_t i = 0; i < names.count; i++) {
        orw_listed_model entry = {orw_path_join(arena, folder.path, names.items[i]),
                                  orw_path_join(arena, folder.relative, names.items[i])};
        if (names.items[i][0] == '.') {
            continue;
        }
        if (!orw_path_is_folder(entry.path)) {
            if (orw_is_model_path(entry.path)) {
                ORW_PUSH(arena, into, entry);
            }
        } else if (!orw_path_is_link(entry.path) && !(skipped && orw_is_same_inode(entry.path, skipped))) {
            ORW_TRY(add_folder(into, context, entry, skipped));
        }
    }
    return ORW_OK;
}

orw_status orw_list_models(orw_listed_models *into, orw_context *context, const char *operand, const char *skipped)
{
    if (strcmp(operand, "-") == 0 || !orw_path_is_folder(operand)) {
        ORW_PUSH(context->arena, into, (orw_listed_model){operand, orw_path_name(operand)});
        return ORW_OK;
    }
    size_t before = into->count;
    ORW_TRY(add_folder(into, context, (orw_listed_model){operand, "."}, skipped));
    if (into->count == before) {
        orw_error(context->diags, "not-a-model", operand, "the folder holds no .onnx or .onnxtxt file");
        return ORW_FAILED;
    }
    return ORW_OK;
}
