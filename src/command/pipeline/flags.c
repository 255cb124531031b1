/* Checks options against a command's flags. */
#include "command/pipeline/flags.h"

#include "base/suggest.h"

#include <string.h>

const orw_flag *orw_flag_find(const orw_flag *flags, const char *name)
{
    for (const orw_flag *flag = flags; flag && flag->name; flag++) {
        if (strcmp(flag->name, name) == 0) {
            return flag;
        }
    }
    return NULL;
}

static orw_strings alternatives(orw_arena *arena, const char *text)
{
    orw_strings words = {0};
    while (*text) {
        size_t size = strcspn(text, "|");
        ORW_PUSH(arena, &words, orw_strndup(arena, text, size));
        text += size + (text[size] == '|');
    }
    return words;
}

/* Capitals, as in "FILE|NAME", stand for the user's own text. */
orw_strings orw_flag_choices(orw_arena *arena, const orw_flag *flag)
{
    const char *text = flag->argument;
    bool is_choice = text && strchr(text, '|') && !text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789-|")];
    return alternatives(arena, is_choice ? text : "");
}

static orw_diag *check_value(orw_context *context, const orw_flag *flag, const char *label, const char *value)
{
    const char *allowed = "true|false";
    orw_strings choices = alternatives(context->arena, allowed);
    if (flag->argument) {
        allowed = flag->argument;
        choices = orw_flag_choices(context->arena, flag);
    }
    orw_nearest nearest = {.typed = value};
    for (size_t i = 0; i < choices.count; i++) {
        if (strcmp(choices.items[i], value) == 0) {
            return NULL;
        }
        orw_nearest_offer(&nearest, choices.items[i]);
    }
    if (choices.count == 0) {
        return NULL;
    }
    orw_diag *diag = orw_error(context->diags, "bad-value", NULL, "`%s` takes %s, not '%s'", label, allowed, value);
    orw_diag_suggest(diag, nearest.best);
    return diag;
}

orw_diag *orw_flag_set(orw_context *context, orw_options *options, const orw_flag *flag, const char *label,
                       const char *value)
{
    if (flag->argument && !flag->repeats && orw_options_get(options, flag->name)) {
        return orw_error(context->diags, "repeated-flag", NULL, "`%s` takes one value, but has several", label);
    }
    orw_diag *diag = check_value(context, flag, label, value);
    if (!diag) {
        ORW_PUSH(context->arena, options, (orw_option){flag->name, value});
    }
    return diag;
}

orw_diag *orw_command_set(orw_context *context, orw_options *options, const orw_command *command, orw_option option)
{
    const orw_flag *flag = orw_flag_find(command->flags, option.name);
    if (flag) {
        return orw_flag_set(context, options, flag, option.name, option.value);
    }
    orw_nearest nearest = {.typed = option.name};
    for (flag = command->flags; flag && flag->name; flag++) {
        orw_nearest_offer(&nearest, flag->name);
    }
    orw_diag *diag =
        orw_error(context->diags, "unknown-key", NULL, "`%s` has no setting '%s'", command->name, option.name);
    orw_diag_help(diag, "`onnxrw %s --help` lists its flags", command->name);
    orw_diag_suggest(diag, nearest.best);
    return diag;
}
