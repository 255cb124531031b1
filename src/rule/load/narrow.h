/* Built-in rule files without what cannot concern a model, which spares most of their parsing. */
#ifndef ORW_RULE_LOAD_NARROW_H
#define ORW_RULE_LOAD_NARROW_H

#include "rule/load/builtin.h"
#include "rule/load/library.h"

/* The file without docs and examples, and without the rules, macros and version steps that need other operators
 * than these, which are the keys of the map. */
orw_bytes orw_narrow_text(orw_arena *arena, const orw_builtin *builtin, const orw_map *operators);

/* Start with `(orw_narrow){.whole = library}`. */
typedef struct orw_narrow {
    orw_library *whole;
    orw_library *library;
    orw_map operators; /* all that the model has had */
    uint64_t edits;    /* of the model at the last look */
} orw_narrow;

/* Gives `library` every built-in rule that may match the model as it is now. Returns whether that took a new one. */
bool orw_narrow_to(orw_narrow *narrow, const orw_model *model);

#endif
