/* Reading a node's inputs and attributes, and recording what a shape function finds. */
#include "op/shape/engine.h"

#include "ir/constant.h"

#include <inttypes.h>
#include <string.h>

orw_value *orw_site_input(const orw_site *site, size_t index)
{
    orw_value *value = orw_node_input(site->node, index);
    if (value && value->facts && value->facts->is_omitted) {
        return NULL;
    }
    return value;
}

static const orw_type *type_of(orw_arena *arena, orw_value *value)
{
    if (!value || value->type) {
        return value ? value->type : NULL;
    }
    const orw_tensor *constant = orw_value_constant(value);
    if (!constant) {
        return NULL;
    }
    return orw_tensor_type(arena, constant);
}

static const orw_tensor *small_constant(orw_value *value)
{
    const orw_tensor *tensor =
        value && value->facts && value->facts->constant ? value->facts->constant : orw_value_constant(value);
    if (!orw_tensor_is_small(tensor)) {
        return NULL;
    }
    return tensor;
}

bool orw_tensor_is_small(const orw_tensor *tensor)
{
    return tensor && tensor->rank <= 1 && orw_dtype_of(tensor->dtype)->ordinary &&
           orw_tensor_count(tensor) <= ORW_MAX_LIST;
}

/* Unknown elements, if the type has few enough. */
static orw_list blank_elements(orw_arena *arena, const orw_type *type)
{
    int rank = orw_type_rank(type);
    if (!type || rank < 0 || rank > 2 || !orw_list_holds(type->dtype)) {
        return ORW_NO_LIST;
    }
    int64_t count = 1;
    for (int i = 0; i < rank; i++) {
        int64_t size = type->dims[i].size;
        if (size < 0 || size > ORW_MAX_LIST) {
            return ORW_NO_LIST;
        }
        count *= size;
    }
    return orw_list_filled(arena, count, orw_unknown());
}

static orw_list cells_of(orw_arena *arena, orw_value *value)
{
    const orw_tensor *constant = small_constant(value);
    if (constant) {
        return orw_list_of_tensor(arena, constant);
    }
    if (value && value->facts && value->facts->elements.count >= 0) {
        return orw_list_join(arena, value->facts->elements, (orw_list){0});
    }
    return blank_elements(arena, value ? value->type : NULL);
}

static orw_list elements_of(orw_arena *arena, orw_value *value)
{
    if (value && orw_type_rank(value->type) > 1) {
        return ORW_NO_LIST;
    }
    return cells_of(arena, value);
}

const orw_element *orw_value_elements(orw_arena *arena, orw_value *value, size_t *count)
{
    orw_list list = elements_of(arena, value);
    for (int i = 0; i < list.count; i++) {
        if (list.items[i].symbol && !orw_size_is_natural(list.items[i])) {
            list.items[i] = orw_unknown();
        }
    }
    *count = list.count < 0 ? 0 : (size_t)list.count;
    return list.items;
}

orw_knowledge orw_result_of(orw_arena *arena, orw_value *value)
{
    orw_list elements = ORW_NO_LIST;
    if (value && value->facts) {
        elements = value->facts->elements;
    }
    bool rank_varies = value && value->facts && value->facts->rank_varies;
    return (orw_knowledge){type_of(arena, value), {elements, small_constant(value), .rank_varies = rank_varies}};
}

orw_knowledge orw_site_forward(const orw_site *site, size_t index)
{
    return orw_result_of(site->arena, orw_site_input(site, index));
}

const orw_type *orw_site_type(const orw_site *site, size_t index)
{
    return type_of(site->arena, orw_site_input(site, index));
}

orw_list orw_site_shape(const orw_site *site, size_t index)
{
    return orw_list_of_shape(site->arena, orw_site_type(site, index));
}

orw_element orw_site_size(const orw_site *site, size_t index, int axis)
{
    return orw_list_at(orw_site_shape(site, index), axis);
}

orw_list orw_site_elements(const orw_site *site, size_t index)
{
    return elements_of(site->arena, orw_site_input(site, index));
}

orw_list orw_site_cells(const orw_site *site, size_t index)
{
    return cells_of(site->arena, orw_site_input(site, index));
}

const orw_tensor *orw_site_constant(const orw_site *site, size_t index)
{
    return orw_tensor_load(site->arena, small_constant(orw_site_input(site, index)));
}

/* NULL if the calls leave the attribute out. Still a reference if there is no call to ask. */
static const orw_attribute *resolve(const orw_frame *frame, const orw_attribute *attribute)
{
    if (!attribute || !attribute->reference || !frame) {
        return attribute;
    }
    const orw_attribute *passed = resolve(frame->outer, orw_node_attribute(frame->call, attribute->reference));
    const orw_attribute *fallback = NULL;
    if (!passed) {
        fallback = orw_function_attribute(frame->function, attribute->reference);
    }
    if (fallback && fallback->type != ORW_ATTRIBUTE_UNDEFINED) {
        return fallback;
    }
    return passed;
}

const orw_attribute *orw_site_attribute(orw_site *site, const char *name, orw_attribute_type type)
{
    const orw_attribute *attribute = resolve(site->engine->frame, orw_node_attribute(site->node, name));
    if (!attribute && site->schema) {
        const orw_attribute_spec *spec = orw_schema_attribute(site->schema, name);
        if (spec && spec->has_default) {
            attribute = &spec->value;
        } else {
            attribute = NULL;
        }
    }
    if (attribute && (attribute->reference || attribute->type != type || attribute->fault)) {
        site->is_uncertain = true;
        return NULL;
    }
    return attribute;
}

int64_t orw_site_int(orw_site *site, const char *name, int64_t fallback)
{
    const orw_attribute *attribute = orw_site_attribute(site, name, ORW_ATTRIBUTE_INT);
    if (!attribute) {
        return fallback;
    }
    return attribute->i;
}

bool orw_site_string_is(orw_site *site, const char *name, const char *text)
{
    const orw_attribute *attribute = orw_site_attribute(site, name, ORW_ATTRIBUTE_STRING);
    return attribute && attribute->s.size == strlen(text) && memcmp(attribute->s.data, text, attribute->s.size) == 0;
}

static const orw_attribute *parameter_attribute(orw_site *site, const char *name)
{
    if (!site->schema) {
        const orw_attribute *written = orw_node_attribute(site->node, name);
        return written ? orw_site_attribute(site, name, written->type) : NULL;
    }
    const orw_attribute_spec *spec = orw_schema_attribute(site->schema, name);
    if (!spec) {
        return NULL;
    }
    return orw_site_attribute(site, name, spec->value.type);
}

bool orw_site_has(orw_site *site, const char *name)
{
    int index = orw_schema_input_named(site->schema, name);
    return (index >= 0 && orw_site_input(site, (size_t)index)) || parameter_attribute(site, name);
}

orw_list orw_site_list(orw_site *site, const char *name)
{
    const orw_attribute *attribute = parameter_attribute(site, name);
    if (attribute && attribute->type == ORW_ATTRIBUTE_INTS) {
        return orw_list_of_numbers(site->arena, attribute->ints, attribute->count);
    }
    if (attribute && attribute->type == ORW_ATTRIBUTE_INT) {
        return orw_list_of_numbers(site->arena, &attribute->i, 1);
    }
    int index = orw_schema_input_named(site->schema, name);
    if (index < 0) {
        return ORW_NO_LIST;
    }
    return orw_site_elements(site, (size_t)index);
}

orw_element orw_site_number(orw_site *site, const char *name)
{
    return orw_list_at(orw_site_list(site, name), 0);
}

orw_list orw_site_list_or(orw_site *site, const char *name, int count, int64_t each)
{
    if (orw_site_has(site, name)) {
        return orw_site_list(site, name);
    }
    return orw_list_filled(site->arena, count, orw_number(each));
}

int orw_site_axis(orw_site *site, orw_element axis, int rank)
{
    if (rank < 0 || !orw_is_number(axis)) {
        return ORW_UNKNOWN;
    }
    if (axis.number < -rank || axis.number >= rank) {
        orw_give_fault(site, "has axis %" PRId64 ", which is out of range for rank %d", axis.number, rank);
        return ORW_UNKNOWN;
    }
    return (int)axis.number + (axis.number < 0 ? rank : 0);
}

int orw_site_main_axis(orw_site *site, int rank)
{
    return orw_site_axis(site, orw_list_at(orw_site_list(site, "axis"), 0), rank);
}

orw_list orw_site_axes(orw_site *site, int rank)
{
    bool is_given = orw_site_has(site, "axes");
    orw_list axes = orw_site_list_or(site, "axes", rank, 0);
    for (int i = 0; i < axes.count; i++) {
        int axis = i;
        if (is_given) {
            axis = orw_site_axis(site, axes.items[i], rank);
        }
        if (axis < 0) {
            return ORW_NO_LIST;
        }
        axes.items[i] = orw_number(axis);
    }
    return rank < 0 ? ORW_NO_LIST : axes;
}

orw_list orw_site_broadcast(orw_site *site, orw_list a, orw_list b)
{
    if (a.count < 0 || b.count < 0) {
        return ORW_NO_LIST;
    }
    orw_list shape = orw_list_filled(site->arena, a.count > b.count ? a.count : b.count, orw_unknown());
    for (int back = 1; back <= shape.count; back++) {
        orw_element left = orw_number(1);
        if (back <= a.count) {
            left = a.items[a.count - back];
        }
        orw_element right = orw_number(1);
        if (back <= b.count) {
            right = b.items[b.count - back];
        }
        if (orw_size_differs(left, right) && left.number != 1 && right.number != 1) {
            orw_give_fault(site, "cannot broadcast shape %s with %s", orw_list_describe(site->arena, a),
                           orw_list_describe(site->arena, b));
        }
        shape.items[shape.count - back] = orw_size_broadcast(site->arena, left, right);
    }
    return shape;
}

void orw_give_type(orw_site *site, size_t index, const orw_type *type)
{
    if (index < site->node->output_count) {
        site->results[index].type = type;
    }
}

static orw_dtype given_dtype(const orw_site *site, size_t index)
{
    if (index >= site->node->output_count) {
        return ORW_UNDEFINED;
    }
    return orw_type_dtype(site->results[index].type);
}

void orw_give_dtype(orw_site *site, size_t index, orw_dtype dtype)
{
    if (dtype > ORW_UNDEFINED && dtype < ORW_DTYPE_COUNT) {
        orw_give_type(site, index, orw_type_tensor(site->arena, dtype, ORW_UNKNOWN));
    }
}

void orw_give_shape(orw_site *site, size_t index, orw_list shape)
{
    if (shape.count >= 0) {
        orw_give_type(site, index, orw_type_shaped(site->arena, given_dtype(site, index), shape));
    }
}

/* Symbols are taken to fit in 32 bits, as exporters take them when they cast a shape. */
static bool fits(orw_element element, orw_dtype dtype)
{
    const orw_dtype_info *info = orw_dtype_of(dtype);
    if (dtype == ORW_INT64 || element.symbol) {
        return dtype == ORW_INT64 || dtype == ORW_INT32;
    }
    bool is_signed = info->class == ORW_CLASS_SIGNED;
    int64_t limit = dtype == ORW_BOOL ? 2 : (int64_t)1 << (info->bits - is_signed);
    return element.number < limit && element.number >= (is_signed ? -limit : 0);
}

void orw_give_elements(orw_site *site, orw_list elements)
{
    orw_list kept = blank_elements(site->arena, site->results[0].type);
    for (int i = 0; kept.count == elements.count && i < kept.count; i++) {
        if (elements.items[i].kind != ORW_ELEMENT_UNKNOWN && fits(elements.items[i], given_dtype(site, 0))) {
            kept.items[i] = elements.items[i];
            site->results[0].facts.elements = kept;
        }
    }
}

void orw_give_fault(orw_site *site, const char *pattern, ...)
{
    if (!site->fault) {
        va_list arguments;
        va_start(arguments, pattern);
        site->fault = orw_vformat(site->arena, pattern, arguments);
        va_end(arguments);
    }
}

orw_list orw_site_resized(orw_site *site, orw_element size)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    if (axis < 0) {
        return ORW_NO_LIST;
    }
    return orw_list_splice(site->arena, shape, axis, axis + 1, ORW_LIST(size));
}

void orw_infer_subgraph(orw_site *site, orw_graph *graph, const orw_knowledge *inputs, size_t count)
{
    site->engine->infer_graph(site->engine, site->arena, graph, inputs, count);
}

void orw_infer_subgraphs(orw_site *site)
{
    for (size_t i = 0; i < site->node->attribute_count; i++) {
        orw_graph *const *graphs;
        for (size_t k = 0, count = orw_attribute_graphs(&site->node->attributes[i], &graphs); k < count; k++) {
            orw_infer_subgraph(site, graphs[k], NULL, 0);
        }
    }
}
