/* Loads an action's option as a block of expressions. */
#include "rule/load/action_block.h"

#include "rule/load/load.h"

orw_status orw_load_action_block(const orw_block **out, orw_library *library, orw_rule *rule, const orw_yaml *option,
                                 orw_diags *diags)
{
    orw_loader loader = {library->arena, library, diags, (orw_rule_file *)rule->file};
    orw_resolver resolver = orw_loader_resolver(&loader);
    resolver.rule = rule;
    resolver.opset = rule->highest_opset;
    orw_block *block;
    ORW_TRY(orw_load_block(&block, &loader, option));
    *out = block;
    return orw_resolve_value(&resolver, block, NULL);
}
