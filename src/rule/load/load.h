/* What the parts of the rule-file loader share. Private to rule/. */
#ifndef ORW_RULE_LOAD_LOAD_H
#define ORW_RULE_LOAD_LOAD_H

#include "rule/load/library.h"
#include "rule/load/resolve.h"

typedef struct orw_loader {
    orw_arena *arena;
    orw_library *library;
    orw_diags *diags;
    orw_rule_file *file;
} orw_loader;

/* A resolver for the loader's file, outside any rule. */
orw_resolver orw_loader_resolver(const orw_loader *loader);
orw_status orw_load_block(orw_block **out, const orw_loader *loader, const orw_yaml *node);
orw_status orw_load_rule(const orw_rule **out, const orw_loader *loader, const orw_yaml *node);
/* A `match` and perhaps a `where`, which only find nodes. */
orw_status orw_load_pattern(const orw_rule **out, const orw_loader *loader, const orw_yaml *match,
                            const orw_yaml *where);
orw_status orw_load_requirements(const orw_requirements **out, const orw_loader *loader, const orw_yaml *node);

/* Each accepts NULL. `params` are those of the rule, if any, which `$name` may mean besides the file's. */
orw_status orw_load_params(const orw_loader *loader, const orw_yaml *node);
orw_status orw_load_options(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params);
orw_status orw_load_select(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params);
orw_status orw_load_expect(const orw_loader *loader, const orw_yaml *node, const orw_yaml *params);

#endif
