/* The files of rules/, which the build embeds. */
#ifndef ORW_RULE_LOAD_BUILTIN_H
#define ORW_RULE_LOAD_BUILTIN_H

#include "base/arena.h"

typedef struct orw_builtin {
    const char *stem;
    const char *path; /* below rules/ */
    orw_bytes text;
    const char *const *rule_names; /* ends with NULL */
} orw_builtin;

/* Ends with a zeroed row. */
extern const orw_builtin orw_builtins[];

#endif
