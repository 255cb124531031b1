/* Options: named values as text. A command's flags, a step's `with` and a rule's `params` all arrive in this form. */
#ifndef ORW_BASE_OPTIONS_H
#define ORW_BASE_OPTIONS_H

#include "base/vec.h"

typedef struct orw_option {
    const char *name;  /* a long flag without its dashes */
    const char *value; /* "true" or "false" for a switch */
} orw_option;

/* In the order given. A name may repeat. */
typedef ORW_VEC(orw_option) orw_options;

/* The last value of `name`, or NULL. */
const char *orw_options_get(const orw_options *options, const char *name);
bool orw_options_on(const orw_options *options, const char *name);
/* Every value of `name`. */
orw_strings orw_options_all(orw_arena *arena, const orw_options *options, const char *name);

#endif
