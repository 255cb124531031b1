/* Changes the element type or the layout of an input or an output, and turns an input into a constant. */
#include "pass/edit/edit.h"

#include "eval/eval.h"
#include "ir/constant.h"
#include "ir/identity.h"
#include "ir/names.h"

#include <assert.h>

static orw_status check_port(const orw_declaration *port, orw_diags *diags)
{
    const orw_value *value = port->use.value;
    const char *problem = NULL;
    if (!orw_type_dtype(port->type)) {
        problem = "it is not declared as a tensor";
    } else if (value->is_initializer) {
        problem = "it has an initializer";
    } else if (value->is_input && orw_value_is_output(value)) {
        problem = "it is both an input and an output";
    } else if (value->is_pinned) {
        problem = "the model's training or quantization records describe it";
    }
    if (problem) {
        orw_error(diags, "cannot-edit", value->graph->model->path, "'%s' cannot change, because %s", value->name,
                  problem);
        return ORW_REFUSED;
    }
    return ORW_OK;
}

/* Gives each of the value's declarations the type. */
static void declare(const orw_value *value, const orw_type *type)
{
    for (orw_declaration *declaration = value->declarations; declaration; declaration = declaration->sibling) {
        orw_declaration_set_type(declaration, type);
    }
}

/* Puts a node between the port and the graph, which keeps the port's former type under a new name. */
static orw_node *add_adapter(orw_declaration *port, const char *op_type, const orw_type *type)
{
    orw_graph *graph = port->graph;
    orw_value *outer = port->use.value;
    const char *name = orw_format(graph->arena, "%s_inner", outer->name);
    orw_value *inner = orw_value_new(graph, orw_fresh_name(graph->model, ORW_VALUE_NAME, name));
    orw_value_redirect(outer, inner);
    orw_node *node;
    if (outer->is_input) {
        node = orw_graph_add_identity(graph, graph->first, outer, inner);
    } else {
        orw_node *producer = outer->producer;
        assert(producer);
        for (size_t i = 0; outer->producer; i++) {
            if (producer->outputs[i] == outer) {
                orw_node_set_output(producer, i, inner);
            }
        }
        node = orw_graph_add_identity(graph, producer->next, inner, outer);
    }
    /* What is left are the outputs of subgraphs. */
    for (orw_use *use = outer->uses, *next; use; use = next) {
        next = use->next;
        if (!use->node && ((orw_declaration *)use)->graph != graph) {
            orw_use_set(use, inner);
        }
    }
    orw_node_set_operator(node, "", op_type, "");
    orw_graph_add_info(graph, inner, port->type);
    declare(outer, type);
    return node;
}

/* Types */

static const orw_type *with_dtype(orw_arena *arena, const orw_type *type, orw_dtype dtype)
{
    orw_type *copy = orw_type_copy(arena, type);
    copy->dtype = dtype;
    return copy;
}

/* Whether the node only moves its first input's elements, as one that takes strings too does, and
 * could do so for this type. */
static bool moves_elements(const orw_use *use, orw_dtype dtype)
{
    const orw_node *node = use->node;
    const orw_schema *schema = orw_node_schema(node);
    if (use != node->inputs || schema->input_count == 0 || node->output_count != 1 || !node->outputs[0] ||
        schema->outputs[0].variable != schema->inputs[0].variable) {
        return false;
    }
    for (size_t i = 1; i < node->input_count; i++) {
        const orw_formal *formal = orw_schema_input(schema, i);
        if (node->inputs[i].value && (!formal || formal->variable == schema->inputs[0].variable)) {
            return false;
        }
    }
    uint64_t dtypes = schema->types[schema->inputs[0].variable].tensors;
    return (dtypes >> ORW_STRING & 1) && (dtypes >> dtype & 1);
}

/* A cast to an integer wraps or saturates according to the type that it starts from, so only these are as before. */
static bool forgets_type(const orw_node *node, orw_dtype dtype)
{
    const orw_attribute *to = orw_node_is(node, "Cast") ? orw_node_attribute(node, "to") : NULL;
    if (to) {
        return to->i == dtype || (orw_dtype_is_float((orw_dtype)to->i) && orw_dtype_of((orw_dtype)to->i)->ordinary);
    }
    return node->input_count == 1 && !orw_evaluation_reads(orw_node_schema(node), 0);
}

/* The input and what is only moved from it, if all of that ends in casts. Otherwise nothing. */
static orw_values moved_until_cast(orw_arena *arena, orw_value *input, orw_dtype dtype)
{
    orw_values values = {0};
    ORW_PUSH(arena, &values, input);
    for (size_t i = 0; i < values.count; i++) {
        for (const orw_use *use = values.items[i]->uses; use; use = use->next) {
            if (!use->node || !orw_node_schema(use->node)) {
                return (orw_values){0};
            }
            if (moves_elements(use, dtype) && !use->node->outputs[0]->is_pinned) {
                ORW_PUSH(arena, &values, use->node->outputs[0]);
            } else if (!forgets_type(use->node, dtype)) {
                return (orw_values){0};
            }
        }
    }
    return values;
}

static void retype_in_place(orw_arena *arena, orw_value *value, orw_dtype dtype)
{
    for (orw_declaration *declaration = value->declarations; declaration; declaration = declaration->sibling) {
        if (orw_type_dtype(declaration->type)) {
            orw_declaration_set_type(declaration, with_dtype(value->graph->arena, declaration->type, dtype));
        }
    }
    orw_nodes idle = {0};
    for (const orw_use *use = value->uses; use; use = use->next) {
        orw_value *result = orw_node_output(use->node, 0);
        if (orw_node_is(use->node, "Cast") && orw_node_attribute(use->node, "to")->i == dtype && result &&
            !orw_value_is_public(result)) {
            ORW_PUSH(arena, &idle, use->node);
        }
    }
    for (size_t i = 0; i < idle.count; i++) {
        orw_value_redirect(idle.items[i]->outputs[0], value);
        orw_node_remove(idle.items[i]);
    }
}

orw_status orw_port_set_dtype(orw_declaration *port, orw_dtype dtype, orw_diags *diags)
{
    orw_value *value = port->use.value;
    orw_dtype former = orw_type_dtype(port->type);
    if (former == dtype) {
        return ORW_OK;
    }
    ORW_TRY(check_port(port, diags));
    orw_arena *scratch = orw_arena_new(port->graph->arena);
    bool may_move = value->is_input && orw_dtype_of(former)->ordinary && orw_dtype_of(dtype)->ordinary;
    orw_values moved = may_move ? moved_until_cast(scratch, value, dtype) : (orw_values){0};
    for (size_t i = 0; i < moved.count; i++) {
        retype_in_place(scratch, moved.items[i], dtype);
    }
    if (moved.count == 0) {
        orw_node *cast = add_adapter(port, "Cast", with_dtype(port->graph->arena, port->type, dtype));
        orw_node_set_attribute(
            cast, &(orw_attribute){.name = "to", .type = ORW_ATTRIBUTE_INT, .i = value->is_input ? former : dtype});
        orw_note(diags, "edit", "a Cast joins '%s' to the graph, which still computes in %s", value->name,
                 orw_dtype_name(former));
    }
    orw_arena_free(scratch);
    return ORW_OK;
}

/* Layouts */

orw_status orw_port_transpose(orw_value **inner, orw_declaration *port, const int64_t *order, int rank,
                              orw_diags *diags)
{
    ORW_TRY(check_port(port, diags));
    const orw_value *value = port->use.value;
    orw_arena *arena = port->graph->arena;
    if (port->type->rank >= 0 && port->type->rank != rank) {
        orw_error(diags, "shape-conflict", port->graph->model->path, "'%s' is %s, but the layout has %d axes",
                  value->name, orw_type_describe(arena, port->type), rank);
        return ORW_REFUSED;
    }
    orw_type *type = orw_type_tensor(arena, port->type->dtype, rank);
    int64_t *perm = orw_copy(arena, order, (size_t)rank * sizeof *order);
    for (int i = 0; i < rank; i++) {
        assert(order[i] >= 0 && order[i] < rank);
        if (port->type->rank >= 0) {
            type->dims[i] = port->type->dims[order[i]];
        }
        if (value->is_input) {
            perm[order[i]] = i;
        }
    }
    orw_node *transpose = add_adapter(port, "Transpose", type);
    *inner = value->is_input ? transpose->outputs[0] : transpose->inputs[0].value;
    orw_node_set_attribute(
        transpose, &(orw_attribute){.name = "perm", .type = ORW_ATTRIBUTE_INTS, .count = (uint32_t)rank, .ints = perm});
    return ORW_OK;
}

/* Freezing */

void orw_freeze_input(orw_declaration *input, const orw_tensor *tensor)
{
    orw_value *value = input->use.value;
    assert(input->role == ORW_DECLARES_INPUT);
    if (value->is_initializer) {
        orw_graph_remove_initializer(value);
    }
    orw_declaration_remove(input);
    orw_value_make_constant(value, tensor);
}
