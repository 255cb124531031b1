/* Checks the sizes that operators demand of their inputs, where inference does not need them for the result. */
#include "check/checker.h"

bool orw_check_sizes(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    for (const orw_demand *demand = orw_operator_row(schema->op)->demands; demand && demand->formal; demand++) {
        if (schema->since < demand->since) {
            continue;
        }
        orw_subject subject = {checker->arena, node, schema, demand->formal};
        int index = orw_schema_input_named(schema, demand->formal);
        if (index >= 0) {
            subject.value = orw_node_input(node, (size_t)index);
        }
        const char *wanted = demand->unmet(&subject);
        if (wanted) {
            orw_flag_node(checker, orw_shape_problem(node), node, "cannot work with its '%s': %s needs %s",
                          demand->formal, node->op_type, wanted);
            return false;
        }
    }
    return true;
}
