/* The files of rules/, which the build embeds. */
#ifndef ORW_RULE_LOAD_BUILTIN_H
#define ORW_RULE_LOAD_BUILTIN_H

#include "base/arena.h"

/* A stretch of a file's text that is of use only to a model with certain operators. */
typedef struct orw_builtin_part {
    uint32_t offset, size;
    const char *needs; /* "Add Mul |Gemm |" means Add and Mul, or else Gemm. "|" means nothing in particular */
} orw_builtin_part;

typedef struct orw_builtin {
    const char *stem;
    const char *path; /* below rules/ */
    orw_bytes text;
    const char *const *rule_names; /* ends with NULL */
    const orw_builtin_part *parts; /* ends with a zeroed row */
} orw_builtin;

/* Ends with a zeroed row. */
extern const orw_builtin orw_builtins[];

#endif
