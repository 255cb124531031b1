/* Looks up options by name. */
#include "base/options.h"

#include <string.h>

const char *orw_options_get(const orw_options *options, const char *name)
{
    for (size_t i = options->count; i-- > 0;) {
        if (strcmp(options->items[i].name, name) == 0) {
            return options->items[i].value;
        }
    }
    return NULL;
}

bool orw_options_on(const orw_options *options, const char *name)
{
    const char *value = orw_options_get(options, name);
    return value && strcmp(value, "false") != 0;
}

orw_strings orw_options_all(orw_arena *arena, const orw_options *options, const char *name)
{
    orw_strings values = {0};
    for (size_t i = 0; i < options->count; i++) {
        if (strcmp(options->items[i].name, name) == 0) {
            ORW_PUSH(arena, &values, options->items[i].value);
        }
    }
    return values;
}
