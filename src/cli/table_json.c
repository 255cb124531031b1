/* The table of commands as JSON, from which the Python package's functions are generated. */
#include "base/json.h"
#include "cli/help.h"
#include "command/pipeline/flags.h"

static void put_flags(orw_json *json, const char *key, const orw_flag *flags, const orw_flag *hiding)
{
    orw_json_list(json, key, ORW_JSON_BLOCK);
    for (const orw_flag *flag = flags; flag && flag->name; flag++) {
        if (orw_flag_find(hiding, flag->name)) {
            continue;
        }
        orw_json_object(json, NULL, ORW_JSON_INLINE);
        orw_json_string(json, "name", flag->name);
        orw_json_string(json, "argument", flag->argument);
        orw_strings choices = orw_flag_choices(json->out->arena, flag);
        orw_json_list(json, "choices", ORW_JSON_INLINE);
        for (size_t i = 0; i < choices.count; i++) {
            orw_json_string(json, NULL, choices.items[i]);
        }
        orw_json_end(json);
        orw_json_bool(json, "repeats", flag->repeats);
        orw_json_string(json, "help", flag->help);
        orw_json_end(json);
    }
    orw_json_end(json);
}

void orw_put_json_table(orw_buffer *out)
{
    orw_json json = {.out = out};
    orw_json_object(&json, NULL, ORW_JSON_INLINE);
    orw_json_list(&json, "commands", ORW_JSON_BLOCK);
    for (const orw_command *const *row = orw_commands; *row; row++) {
        const orw_command *command = *row;
        orw_json_object(&json, NULL, ORW_JSON_BLOCK);
        orw_json_string(&json, "name", command->name);
        orw_json_string(&json, "summary", command->summary);
        orw_json_string(&json, "operands", command->operands);
        orw_json_bool(&json, "reports", command->report != NULL);
        orw_json_bool(&json, "rewrites", command->rewrite != NULL);
        put_flags(&json, "flags", command->flags, NULL);
        put_flags(&json, "rewriting_flags", command->rewrite ? orw_rewriting_flags.flags : NULL, command->flags);
        orw_json_end(&json);
    }
    orw_json_end(&json);
    orw_json_end(&json);
}
