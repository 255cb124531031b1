/* Removes sequences that are built and read at constant positions. Each is first brought to a SequenceConstruct. */
#include "pass/simplify/sweep.h"

#include "ir/constant.h"
#include "ir/names.h"

enum {
    MOST_ITEMS = 256, /* each insertion copies the list, so this bounds a quadratic cost */
    FIRST_OPSET_WITH_SPLIT_INPUT = 13
};

/* The node that lists the items of the first input as its own inputs, or NULL. */
static const orw_node *listing(const orw_node *node)
{
    const orw_node *source = node->inputs[0].value->producer;
    bool lists = source && (orw_node_is(source, "SequenceConstruct") || orw_node_is(source, "SequenceEmpty"));
    for (size_t i = 0; lists && i < source->input_count; i++) {
        lists = i < MOST_ITEMS && source->inputs[i].value;
    }
    return lists && orw_node_schema(source) ? source : NULL;
}

/* Reads a position from 0 to `last` in a list of `count` items. An omitted one is `last`. */
static bool read_position(size_t *out, orw_sweep *sweep, orw_value *given, int64_t count, int64_t last)
{
    int64_t position = last;
    if (given && !orw_read_constant_int(&position, sweep->scratch, given)) {
        return false;
    }
    position += position < 0 ? count : 0;
    *out = (size_t)position;
    return position >= 0 && position <= last;
}

static orw_node *successor(orw_node *node, const char *op_type, size_t input_count)
{
    orw_node *added = orw_graph_add_node(node->graph, node, "", op_type, input_count, 1);
    orw_node_set_name(added, node->name);
    orw_node_set_output(added, 0, node->outputs[0]);
    return added;
}

static bool open_at(orw_sweep *sweep, orw_node *node, const orw_node *list)
{
    size_t position;
    if (!read_position(&position, sweep, orw_node_input(node, 1), list->input_count, (int64_t)list->input_count - 1)) {
        return false;
    }
    orw_forward_value(node->outputs[0], list->inputs[position].value, node);
    return true;
}

static bool open_length(orw_sweep *sweep, orw_node *node, const orw_node *list)
{
    orw_value_make_constant(node->outputs[0],
                            orw_tensor_scalar(sweep->scratch, ORW_INT64, &(int64_t){list->input_count}));
    return true;
}

static bool open_insert(orw_sweep *sweep, orw_node *node, const orw_node *list)
{
    size_t position;
    if (!read_position(&position, sweep, orw_node_input(node, 2), list->input_count, list->input_count)) {
        return false;
    }
    orw_node *longer = successor(node, "SequenceConstruct", list->input_count + 1);
    for (size_t i = 0; i < list->input_count; i++) {
        orw_node_set_input(longer, i + (i >= position), list->inputs[i].value);
    }
    orw_node_set_input(longer, position, orw_node_input(node, 1));
    return true;
}

static bool open_erase(orw_sweep *sweep, orw_node *node, const orw_node *list)
{
    size_t position;
    if (list->input_count < 2 ||
        !read_position(&position, sweep, orw_node_input(node, 1), list->input_count, list->input_count - 1)) {
        return false;
    }
    orw_node *shorter = successor(node, "SequenceConstruct", list->input_count - 1);
    for (size_t i = 0; i < shorter->input_count; i++) {
        orw_node_set_input(shorter, i, list->inputs[i + (i >= position)].value);
    }
    return true;
}

static bool open_concat(orw_sweep *sweep, orw_node *node, const orw_node *list)
{
    const orw_attribute *axis = orw_node_attribute(node, "axis");
    const orw_attribute *new_axis = orw_node_attribute(node, "new_axis");
    (void)sweep;
    if (!axis || !list->input_count || (new_axis && (new_axis->reference || new_axis->i))) {
        return false;
    }
    orw_node *concat = successor(node, "Concat", list->input_count);
    orw_node_set_attribute(concat, axis);
    for (size_t i = 0; i < list->input_count; i++) {
        orw_node_set_input(concat, i, list->inputs[i].value);
    }
    return true;
}

static bool is_read_at_constants(const orw_value *sequence)
{
    for (const orw_use *use = sequence->uses; use; use = use->next) {
        if (!use->node || !orw_node_is(use->node, "SequenceAt") || !orw_value_constant(orw_node_input(use->node, 1))) {
            return false;
        }
    }
    return true;
}

/* The size of the axis that a SplitToSequence cuts, or a negative number. */
static int64_t cut_size(const orw_node *node)
{
    const orw_type *type = node->inputs[0].value->type;
    const orw_attribute *axis = orw_attribute_or_default(node, orw_node_schema(node), "axis");
    int rank = orw_type_rank(type);
    if (rank <= 0 || axis->reference || axis->i < -rank || axis->i >= rank) {
        return ORW_UNKNOWN;
    }
    return type->dims[(axis->i + rank) % rank].size;
}

/* The sizes of its parts, or NULL. */
static const orw_tensor *part_sizes(orw_arena *arena, const orw_node *node)
{
    const orw_tensor *split = orw_tensor_load(arena, orw_value_constant(orw_node_input(node, 1)));
    if (!split || !orw_dtype_is_integer(split->dtype) || split->rank > 1) {
        return NULL;
    }
    /* Runtimes disagree on whether `keepdims` counts beside one size for all parts. */
    const orw_attribute *keeps = orw_node_attribute(node, "keepdims");
    if (split->rank == 0 && keeps && (keeps->reference || !keeps->i)) {
        return NULL;
    }
    int64_t total = cut_size(node);
    int64_t each = split->rank == 0 ? orw_tensor_get_int(split, 0) : 0;
    int64_t count = each > 0 && total > 0 ? (total - 1) / each + 1 : 0;
    count = split->rank == 1 ? split->dims[0] : count;
    orw_tensor *sizes =
        count > 0 && count <= MOST_ITEMS ? orw_tensor_vector(arena, ORW_INT64, (size_t)count, NULL) : NULL;
    for (int64_t i = 0; sizes && i < count; i++) {
        int64_t even = i + 1 < count ? each : total - i * each;
        orw_tensor_set_int(sizes, (size_t)i, split->rank == 1 ? orw_tensor_get_int(split, (size_t)i) : even);
    }
    return sizes;
}

static orw_node *add_split(orw_node *node, const orw_tensor *sizes)
{
    orw_graph *graph = node->graph;
    bool by_input = orw_node_opset(node) >= FIRST_OPSET_WITH_SPLIT_INPUT;
    const orw_attribute *axis = orw_node_attribute(node, "axis");
    orw_node *split = orw_graph_add_node(graph, node, "", "Split", 1 + by_input, (size_t)sizes->dims[0]);
    orw_node_set_input(split, 0, node->inputs[0].value);
    if (axis) {
        orw_node_set_attribute(split, axis);
    }
    if (by_input) {
        orw_node_set_input(split, 1, orw_graph_constant(graph, sizes, "split"));
    } else {
        orw_attribute attribute = {.name = "split", .type = ORW_ATTRIBUTE_INTS, .count = split->output_count};
        attribute.ints = orw_copy(graph->arena, sizes->data, sizes->size);
        orw_node_set_attribute(split, &attribute);
    }
    return split;
}

static bool open_split(orw_sweep *sweep, orw_node *node)
{
    const orw_tensor *sizes = is_read_at_constants(node->outputs[0]) ? part_sizes(sweep->scratch, node) : NULL;
    if (!sizes) {
        return false;
    }
    orw_node *split = add_split(node, sizes);
    orw_node *list = successor(node, "SequenceConstruct", split->output_count);
    for (size_t i = 0; i < split->output_count; i++) {
        const char *name = orw_fresh_name(node->graph->model, ORW_VALUE_NAME, list->outputs[0]->name);
        orw_node_set_output(split, i, orw_value_new(node->graph, name));
        orw_node_set_input(list, i, split->outputs[i]);
    }
    return true;
}

static const struct {
    const char *op_type;
    bool (*open)(orw_sweep *sweep, orw_node *node, const orw_node *list);
} readers[] = {
    {"SequenceAt", open_at},       {"SequenceLength", open_length},     {"SequenceInsert", open_insert},
    {"SequenceErase", open_erase}, {"ConcatFromSequence", open_concat},
};

bool orw_open_sequence(orw_sweep *sweep, orw_node *node)
{
    if (!orw_node_input(node, 0) || !orw_node_output(node, 0) || node->output_count != 1) {
        return false;
    }
    const orw_node *list = listing(node);
    bool opened = orw_node_is(node, "SplitToSequence") && open_split(sweep, node);
    for (size_t i = 0; list && !opened && i < ORW_COUNT(readers); i++) {
        opened = orw_node_is(node, readers[i].op_type) && readers[i].open(sweep, node, list);
    }
    if (opened) {
        orw_node_remove(node);
        sweep->counts[ORW_OPENED_SEQUENCE]++;
    }
    return opened;
}
