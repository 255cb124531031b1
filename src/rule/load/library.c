/* Finding rule files by name, and parsing each once. */
#include "rule/load/library.h"

#include "base/limits.h"
#include "os/file.h"
#include "rule/load/narrow.h"

#include <errno.h>
#include <string.h>

orw_library *orw_library_new(orw_arena *arena, const orw_action *const *actions)
{
    orw_library *library = ORW_NEW(arena, orw_library);
    library->arena = arena;
    library->actions = actions;
    library->questions = orw_questions;
    return library;
}

/* While a file is being parsed, the library itself stands in its place, which is how a cycle shows. */
static orw_status parse_once(orw_rule_file **out, orw_library *library, const char *key, const char *path,
                             orw_bytes content, orw_diags *diags)
{
    void *known = orw_map_get(&library->files, key);
    if (known == library) {
        orw_error(diags, "rule-cycle", path, "this file uses or includes itself, directly or through others");
        return ORW_FAILED;
    }
    if (library->depth == ORW_MAX_NESTING) {
        orw_error(diags, "limit", path, "rule files are nested past the limit of %d levels", ORW_MAX_NESTING);
        return ORW_FAILED;
    }
    *out = known;
    if (known) {
        return ORW_OK;
    }
    *orw_map_slot(library->arena, &library->files, key) = library;
    library->depth++;
    orw_status status = orw_rule_file_parse(out, library, path, content, diags);
    library->depth--;
    *orw_map_slot(library->arena, &library->files, key) = status == ORW_OK ? *out : NULL;
    return status;
}

static orw_status load_builtin(const orw_rule_file **out, orw_library *library, const orw_builtin *builtin,
                               orw_diags *diags)
{
    orw_rule_file *file;
    orw_bytes text = builtin->text;
    if (library->operators && !orw_map_get(&library->files, builtin->path)) {
        text = orw_narrow_text(library->arena, builtin, library->operators);
    }
    ORW_TRY(parse_once(&file, library, builtin->path, builtin->path, text, diags));
    file->is_builtin = true;
    *out = file;
    return ORW_OK;
}

static bool has_rule(const orw_builtin *builtin, const char *name)
{
    const char *const *known = builtin->rule_names;
    while (*known && (**known != *name || strcmp(*known, name) != 0)) {
        known++;
    }
    return *known;
}

/* What stands for a rule that a narrow library left out. */
static const orw_rule_file *without_rules(orw_arena *arena, const orw_rule_file *file)
{
    orw_rule_file *empty = orw_copy(arena, file, sizeof *file);
    empty->own_rules = (orw_rule_list){0};
    empty->rules = (orw_rule_list){0};
    return empty;
}

orw_status orw_library_builtin(orw_found *out, orw_library *library, const char *name, orw_diags *diags)
{
    const orw_builtin *pack = NULL;
    *out = (orw_found){0};
    for (const orw_builtin *builtin = orw_builtins; builtin->stem; builtin++) {
        if (has_rule(builtin, name)) {
            ORW_TRY(load_builtin(&out->file, library, builtin, diags));
            for (size_t i = 0; i < out->file->own_rules.count; i++) {
                const orw_rule *rule = out->file->own_rules.items[i];
                if (orw_rule_is_named(rule, name)) {
                    out->rule = rule;
                }
            }
            if (!out->rule && library->operators) {
                out->file = without_rules(library->arena, out->file);
            }
            return ORW_OK;
        }
        if (strcmp(builtin->stem, name) == 0) {
            pack = builtin;
        }
    }
    if (!pack) {
        return ORW_OK;
    }
    return load_builtin(&out->file, library, pack, diags);
}

static const char *key_of(orw_arena *arena, const char *path)
{
    const char *real = orw_real_path(arena, path);
    return orw_format(arena, "/%s", real ? real : path);
}

bool orw_library_has_read(const orw_library *library, const char *path)
{
    return orw_map_get(&library->files, key_of(library->arena, path)) != NULL;
}

orw_status orw_library_read(const orw_rule_file **out, orw_library *library, const char *path, orw_diags *diags)
{
    orw_bytes content;
    int error = orw_read_all(&content, library->arena, path, ORW_MAX_RULE_FILE);
    if (error == EFBIG) {
        orw_error(diags, "limit", path, "this rule file is past the limit of 16 MiB");
    } else if (error) {
        orw_error(diags, "unreadable", path, "cannot read this rule file: %s", strerror(error));
    }
    if (error) {
        return ORW_FAILED;
    }
    orw_rule_file *file;
    ORW_TRY(parse_once(&file, library, key_of(library->arena, path), path, content, diags));
    *out = file;
    return ORW_OK;
}

void orw_library_offer_names(orw_nearest *nearest)
{
    for (const orw_builtin *builtin = orw_builtins; builtin->stem; builtin++) {
        orw_nearest_offer(nearest, builtin->stem);
        for (const char *const *name = builtin->rule_names; *name; name++) {
            orw_nearest_offer(nearest, *name);
        }
    }
}

bool orw_looks_like_path(const char *name)
{
    return strchr(name, '/') || orw_has_suffix(name, ".yaml") || orw_has_suffix(name, ".yml") ||
           orw_has_suffix(name, ".json");
}

const char *orw_path_beside(orw_arena *arena, const orw_rule_file *file, const char *path)
{
    if (path[0] == '/' || !strchr(file->path, '/')) {
        return path;
    }
    return orw_format(arena, "%s/%s", orw_path_folder(arena, file->path), path);
}

/* The last built-in file that is called `name` and a version, such as "opencv-5.1" for "opencv", or NULL. */
static const char *with_version(const char *name)
{
    const char *found = NULL;
    size_t size = strlen(name);
    for (const orw_builtin *builtin = orw_builtins; builtin->stem; builtin++) {
        const char *stem = builtin->stem;
        if (strncmp(stem, name, size) == 0 && stem[size] == '-' && strspn(stem + size + 1, "0123456789") > 0) {
            found = stem;
        }
    }
    return found;
}

orw_status orw_library_find(orw_found *out, orw_library *library, const char *name, orw_diags *diags)
{
    ORW_TRY(orw_library_builtin(out, library, name, diags));
    if (out->file) {
        return ORW_OK;
    }
    if (orw_looks_like_path(name) || orw_path_exists(name)) {
        return orw_library_read(&out->file, library, name, diags);
    }
    orw_nearest nearest = {.typed = name};
    orw_library_offer_names(&nearest);
    orw_diag *diag = orw_error(diags, "unknown-rule", NULL, "'%s' is neither a built-in rule nor a file", name);
    orw_diag_help(diag, "`onnxrw rules list` shows the built-in rules");
    const char *versioned = with_version(name);
    orw_diag_suggest(diag, versioned ? versioned : nearest.best);
    return ORW_FAILED;
}

orw_status orw_library_all(orw_rule_list *out, orw_library *library, orw_diags *diags)
{
    *out = (orw_rule_list){0};
    for (const orw_builtin *builtin = orw_builtins; builtin->stem; builtin++) {
        const orw_rule_file *file;
        ORW_TRY(load_builtin(&file, library, builtin, diags));
        for (size_t i = 0; i < file->own_rules.count; i++) {
            ORW_PUSH(library->arena, out, file->own_rules.items[i]);
        }
    }
    return ORW_OK;
}
