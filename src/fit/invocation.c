/* Finds the program and the arguments of a runner. */
#include "fit/invocation.h"

#include "fit/files.h"
#include "os/file.h"
#include "os/process.h"
#include "os/programs.h"

#include <stdlib.h>

bool orw_is_adapter(const char *name)
{
    static const char *names[] = {"mnn", "onnxruntime", "opencv", "openvino", "tract"};
    return orw_strings_have(&(orw_strings){names, ORW_COUNT(names), 0}, name);
}

/* Links are not followed, since a virtual environment's Python is a link out of it. */
static const char *anchored(orw_arena *arena, const char *word, bool is_program)
{
    orw_file_state state;
    const char *folder = orw_working_folder(arena);
    if (*word == '/' || !folder || orw_path_state(&state, word) != 0) {
        return word;
    }
    bool is_path = strchr(word, '/') || (!is_program && state.kind == ORW_FILE_REGULAR);
    return is_path ? orw_format(arena, "%s/%s", folder, word) : word;
}

/* A wheel puts us into a virtual environment, whose packages are meant even if it is not activated. */
static const char *find_python(orw_arena *arena)
{
    const char *chosen = getenv("ONNXRW_PYTHON");
    if (chosen && *chosen) {
        return anchored(arena, chosen, true);
    }
    const char *program = orw_own_program(arena);
    const char *folder = program ? orw_path_folder(arena, program) : NULL;
    if (folder && orw_path_exists(orw_format(arena, "%s/../pyvenv.cfg", folder))) {
        return orw_format(arena, "%s/python3", folder);
    }
    return "python3";
}

orw_status orw_adapter_words(orw_strings *out, orw_arena *arena, const char *name, const char *folder, orw_diags *diags)
{
    const char *script = orw_format(arena, "%s/adapters.py", folder);
    ORW_PUSH(arena, out, find_python(arena));
    ORW_PUSH(arena, out, script);
    ORW_PUSH(arena, out, name);
    return orw_write_bytes(arena, script, orw_adapters_source, diags);
}

/* Returns what follows the word, or NULL if a quote is left open. */
static const char *read_word(orw_buffer *word, const char *text)
{
    char quote = 0;
    for (; *text && (quote || !strchr(" \t\n", *text)); text++) {
        if (*text == quote) {
            quote = 0;
        } else if (!quote && strchr("'\"", *text)) {
            quote = *text;
        } else if (*text == '\\' && quote != '\'' && text[1]) {
            text++;
            orw_buffer_add(word, text, 1);
        } else {
            orw_buffer_add(word, text, 1);
        }
    }
    return quote ? NULL : text;
}

orw_status orw_command_words(orw_strings *out, orw_arena *arena, const char *command, orw_diags *diags)
{
    if (strchr(command, '/') && orw_path_exists(command)) {
        ORW_PUSH(arena, out, anchored(arena, command, true));
        return ORW_OK;
    }
    const char *rest = command + strspn(command, " \t\n");
    while (rest && *rest) {
        orw_buffer word = {.arena = arena};
        rest = read_word(&word, rest);
        ORW_PUSH(arena, out, anchored(arena, orw_buffer_text(&word), out->count == 0));
        rest = rest ? rest + strspn(rest, " \t\n") : NULL;
    }
    if (!rest || out->count == 0) {
        orw_error(diags, "usage", NULL, "the command '%s' %s", command, rest ? "is empty" : "leaves a quote open");
        return ORW_FAILED;
    }
    return ORW_OK;
}
