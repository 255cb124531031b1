/* Sequences and optionals. A sequence's element type says what holds for every tensor in it. */
#include "op/row.h"

static const orw_type *tensor_or_nothing(const orw_type *type)
{
    if (type && type->kind == ORW_TYPE_TENSOR) {
        return type;
    }
    return NULL;
}

static const orw_type *element_of(const orw_site *site)
{
    const orw_type *type = orw_site_type(site, 0);
    if (type && type->kind == ORW_TYPE_SEQUENCE) {
        return type->element;
    }
    return NULL;
}

static void give_sequence(orw_site *site, const orw_type *element)
{
    orw_give_type(site, 0, orw_type_wrap(site->arena, ORW_TYPE_SEQUENCE, tensor_or_nothing(element)));
}

static void infer_sequence_empty(orw_site *site)
{
    int64_t dtype = orw_site_int(site, "dtype", ORW_FLOAT);
    bool is_known = !site->is_uncertain && dtype > 0 && dtype < ORW_DTYPE_COUNT;
    give_sequence(site, is_known ? orw_type_tensor(site->arena, (orw_dtype)dtype, ORW_UNKNOWN) : NULL);
}

static void infer_sequence_construct(orw_site *site)
{
    const orw_type *element = orw_site_type(site, 0);
    for (size_t i = 1; i < site->node->input_count; i++) {
        element = orw_type_join(site->arena, element, orw_site_type(site, i));
    }
    give_sequence(site, element);
}

static void infer_sequence_insert(orw_site *site)
{
    orw_dtype held = orw_type_dtype(element_of(site));
    orw_dtype added = orw_type_dtype(orw_site_type(site, 1));
    if (held && added && held != added) {
        orw_give_fault(site, "inserts %s into a sequence of %s", orw_dtype_name(added), orw_dtype_name(held));
    }
    give_sequence(site, orw_type_join(site->arena, element_of(site), orw_site_type(site, 1)));
}

static void infer_sequence_erase(orw_site *site)
{
    give_sequence(site, element_of(site));
}

static void infer_sequence_at(orw_site *site)
{
    orw_give_type(site, 0, element_of(site));
}

/* The size of every part, if they all have the same. */
static orw_element part_size(orw_site *site, orw_element whole)
{
    orw_list sizes = orw_site_elements(site, 1);
    orw_element size = orw_list_at(sizes, 0);
    if (orw_site_shape(site, 1).count == 0) {
        orw_element covered = orw_size_multiply(site->arena, orw_size_divide(site->arena, whole, size), size);
        if (!orw_size_same(covered, whole)) {
            return orw_unknown();
        }
        return size;
    }
    for (int i = 1; i < sizes.count; i++) {
        if (!orw_size_same(size, sizes.items[i])) {
            size = orw_unknown();
        }
    }
    return size;
}

static void infer_split_to_sequence(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    bool keeps = orw_site_int(site, "keepdims", 1);
    if (axis < 0 || (!keeps && orw_site_input(site, 1))) {
        shape = ORW_NO_LIST; /* runtimes disagree on whether keepdims counts when the sizes are given */
    } else if (keeps) {
        if (orw_site_input(site, 1)) {
            shape.items[axis] = part_size(site, shape.items[axis]);
        } else {
            shape.items[axis] = orw_number(1);
        }
    } else {
        shape = orw_list_splice(site->arena, shape, axis, axis + 1, (orw_list){0});
    }
    give_sequence(site, orw_type_shaped(site->arena, orw_type_dtype(orw_site_type(site, 0)), shape));
}

static void infer_concat_from_sequence(orw_site *site)
{
    orw_list shape = orw_list_of_shape(site->arena, element_of(site));
    bool stacks = orw_site_int(site, "new_axis", 0);
    int axis = ORW_UNKNOWN;
    if (shape.count >= 0) {
        axis = orw_site_main_axis(site, shape.count + stacks);
    }
    orw_give_dtype(site, 0, orw_type_dtype(element_of(site)));
    if (axis >= 0) {
        orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis + !stacks, ORW_LIST(orw_unknown())));
    }
}

static void infer_optional(orw_site *site)
{
    const orw_type *element = orw_site_type(site, 0);
    const orw_attribute *declared = NULL;
    if (!orw_site_input(site, 0)) {
        declared = orw_site_attribute(site, "type", ORW_ATTRIBUTE_TYPE);
    }
    if (declared) {
        element = orw_type_believed(site->arena, declared->value_type, ORW_TRUST_POSITIVE_SIZES);
    }
    bool is_nested = element && element->kind == ORW_TYPE_OPTIONAL;
    orw_give_type(site, 0, orw_type_wrap(site->arena, ORW_TYPE_OPTIONAL, is_nested ? NULL : element));
}

static void infer_optional_element(orw_site *site)
{
    const orw_type *type = orw_site_type(site, 0);
    orw_give_type(site, 0, type && type->kind == ORW_TYPE_OPTIONAL ? type->element : type);
}

const orw_op_row orw_sequences_rows[] = {
    {"ConcatFromSequence", infer_concat_from_sequence, .numeric = ORW_MOVES},
    {"Optional", infer_optional, .numeric = ORW_MOVES},
    {"OptionalGetElement", infer_optional_element, .numeric = ORW_MOVES},
    {"OptionalHasElement", .pattern = "", .numeric = ORW_MOVES},
    {"SequenceAt", infer_sequence_at, .numeric = ORW_MOVES},
    {"SequenceConstruct", infer_sequence_construct, .numeric = ORW_MOVES},
    {"SequenceEmpty", infer_sequence_empty},
    {"SequenceErase", infer_sequence_erase, .numeric = ORW_MOVES},
    {"SequenceInsert", infer_sequence_insert, .numeric = ORW_MOVES},
    {"SequenceLength", .pattern = "", .numeric = ORW_MOVES},
    {"SplitToSequence", infer_split_to_sequence, .numeric = ORW_MOVES},
    {0},
};
