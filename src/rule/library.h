/* Finding rules by name: the built-in ones, which are parsed on demand, and users' files. */
#ifndef ORW_RULE_LIBRARY_H
#define ORW_RULE_LIBRARY_H

#include "rule/action.h"

typedef struct orw_library orw_library;

/* `actions` ends with NULL. The library is freed with `arena`. */
orw_library *orw_library_new(orw_arena *arena, const orw_action *const *actions);

#endif
