/* The public API: walking a model's nodes. */
#include "onnxrw/onnxrw.h"

#include "ir/walk.h"

const orw_node *orw_model_first_node(const orw_model *model)
{
    return orw_model_first(model);
}

const orw_node *orw_node_next(const orw_node *node)
{
    return orw_model_next(node);
}

const orw_node *orw_node_parent(const orw_node *node)
{
    return node->graph->parent;
}

const char *orw_node_function_name(const orw_node *node)
{
    return node->graph->function ? node->graph->function->name : NULL;
}

const char *orw_node_name(const orw_node *node)
{
    return node->name;
}

const char *orw_node_domain(const orw_node *node)
{
    return node->domain;
}

const char *orw_node_op_type(const orw_node *node)
{
    return node->op_type;
}

static const char *name_of(const orw_value *value)
{
    return value ? value->name : "";
}

const char *orw_node_input_name(const orw_node *node, size_t index)
{
    return index < node->input_count ? name_of(orw_node_input(node, index)) : NULL;
}

const char *orw_node_output_name(const orw_node *node, size_t index)
{
    return index < node->output_count ? name_of(orw_node_output(node, index)) : NULL;
}
