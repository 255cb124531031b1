/* Recognising hooks. */
#include "schema/hooks.h"

#include <string.h>

static bool name_has(const orw_value *value, const char *part)
{
    return value->name && strstr(value->name, part);
}

bool orw_node_is_hook(const orw_node *node)
{
    if (strcmp(node->domain, ORW_HOOK_DOMAIN) != 0 || strncmp(node->op_type, "op_", 3) != 0 || orw_node_callee(node) ||
        node->input_count == 0 || node->input_count != node->output_count) {
        return false;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if (!node->inputs[i].value || !node->outputs[i]) {
            return false;
        }
    }
    /* Another Python operator may begin with op_ too, and must not be taken for one that changes nothing. */
    return strstr(node->name, ORW_AFTER_HOOK) || name_has(node->outputs[0], ORW_AFTER_HOOK) ||
           name_has(node->inputs[0].value, ORW_BEFORE_HOOK);
}

bool orw_hook_is_on_outputs(const orw_node *hook)
{
    const char *input = hook->inputs[0].value->name;
    size_t size = strlen(hook->outputs[0]->name);
    return strncmp(input, hook->outputs[0]->name, size) == 0 &&
           strncmp(input + size, ORW_BEFORE_HOOK, strlen(ORW_BEFORE_HOOK)) == 0;
}

const char *orw_hooked_name(const orw_node *hook, size_t index)
{
    if (orw_hook_is_on_outputs(hook)) {
        return hook->outputs[index]->name;
    }
    return hook->inputs[index].value->name;
}
