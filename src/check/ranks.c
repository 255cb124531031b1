/* Checks the ranks and layouts that operators demand of their inputs, which the specification states only in prose. */
#include "check/checker.h"

#include <inttypes.h>
#include <string.h>

static const orw_value *input_of(const orw_node *node, const orw_schema *schema, const orw_rank_demand *demand)
{
    int index = orw_schema_input_named(schema, demand->input);
    if (index < 0) {
        return NULL;
    }
    return orw_node_input(node, (size_t)index);
}

/* The size that the demands from `first` up to `demand` give to a letter, or that a digit is. */
static int64_t size_of_mark(const orw_node *node, const orw_schema *schema, const orw_rank_demand *first,
                            const orw_rank_demand *demand, char mark)
{
    int64_t size = ORW_UNKNOWN;
    if (mark >= '1' && mark <= '9') {
        size = mark - '0';
    }
    for (; size <= 0 && mark != '.' && first < demand; first++) {
        const char *at = first->axes ? strchr(first->axes, mark) : NULL;
        if (at) {
            size = orw_known_size(input_of(node, schema, first), at - first->axes);
        }
    }
    return size;
}

static bool check_axes(orw_checker *checker, const orw_node *node, const orw_schema *schema,
                       const orw_rank_demand *first, const orw_rank_demand *demand)
{
    for (size_t axis = 0; demand->axes && demand->axes[axis]; axis++) {
        int64_t size = orw_known_size(input_of(node, schema, demand), (int64_t)axis);
        int64_t wanted = size_of_mark(node, schema, first, demand, demand->axes[axis]);
        if (size > 0 && wanted > 0 && size != wanted) {
            orw_flag_node(checker, orw_shape_problem(node), node,
                          "has size %" PRId64 " on axis %zu of input '%s', where %s needs %" PRId64, size, axis,
                          demand->input, node->op_type, wanted);
            return false;
        }
    }
    return true;
}

bool orw_check_ranks(orw_checker *checker, const orw_node *node, const orw_schema *schema)
{
    const orw_rank_demand *first = orw_operator_row(schema->op)->ranks;
    for (const orw_rank_demand *demand = first; demand && demand->input; demand++) {
        const orw_value *value = input_of(node, schema, demand);
        int rank = value ? orw_type_rank(value->type) : ORW_UNKNOWN;
        if (rank >= 0 && (rank < demand->least || rank > demand->most)) {
            orw_flag_node(checker, orw_shape_problem(node), node, "has rank %d for input '%s', but %s takes rank %s",
                          rank, demand->input, node->op_type,
                          orw_describe_range(checker->arena, (uint32_t)demand->least, (uint32_t)demand->most));
            return false;
        }
        if (!check_axes(checker, node, schema, first, demand)) {
            return false;
        }
    }
    return true;
}
