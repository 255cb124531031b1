/* Asks rows for the costs of nodes. */
#include "infer/cost.h"

#include "op/row.h"
#include "op/shape/engine.h"

static orw_element ask(orw_arena *arena, orw_node *node, orw_element (*formula)(orw_site *site))
{
    const orw_value *output = orw_node_output(node, 0);
    orw_knowledge first = {output ? output->type : NULL};
    orw_site site = {&(orw_engine){0}, node, orw_node_schema(node), orw_node_row(node), arena, &first};
    orw_element answer = formula(&site);
    return site.is_uncertain ? orw_unknown() : answer;
}

static orw_element by_pattern(orw_site *site)
{
    return orw_pattern_total(site, site->row->cost_pattern);
}

orw_element orw_node_multiply_adds(orw_arena *arena, orw_node *node)
{
    const orw_op_row *row = orw_node_row(node);
    if (!row || (!row->shape && !row->pattern)) {
        return orw_unknown();
    }
    if (row->cost_pattern) {
        return ask(arena, node, by_pattern);
    }
    return row->cost ? ask(arena, node, row->cost) : orw_number(0);
}

orw_element orw_node_turns(orw_arena *arena, orw_node *node)
{
    const orw_op_row *row = orw_node_row(node);
    orw_element turns = row && row->turns ? ask(arena, node, row->turns) : orw_unknown();
    return orw_size_is_natural(turns) ? turns : orw_symbol("turns");
}

orw_element orw_value_bytes(orw_arena *arena, const orw_value *value)
{
    int bits = orw_dtype_of(orw_type_dtype(value->type))->bits;
    if (bits == 0) {
        return orw_unknown();
    }
    orw_element count = orw_list_product(arena, orw_list_of_shape(arena, value->type));
    return orw_size_divide_up(arena, orw_size_multiply(arena, count, orw_number(bits)), orw_number(8));
}
