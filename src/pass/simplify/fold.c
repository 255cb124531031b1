/* Replaces nodes whose inputs are constant by their results. */
#include "pass/simplify/sweep.h"

#include "base/limits.h"
#include "eval/eval.h"
#include "ir/constant.h"

#include <assert.h>

enum {
    FREE_GROWTH = 16 << 10,  /* bytes by which a fold may grow the file, however many others do */
    MOST_SHARERS = 64,       /* of one constant, each of which looks at all the others */
    CHEAP_TO_READ = 16 << 10 /* bytes of a constant that each of its readers may read for itself */
};

/* When a fold is tried. */
typedef enum occasion {
    IN_TURN,
    AFTER_WAITING,
    WITH_GROWTH
} occasion;

/* Before opset 9 a Constant node holds only floats. */
static bool can_define(const orw_value *value, const orw_tensor *tensor)
{
    if (!orw_constant_needs_node(value)) {
        return true;
    }
    const orw_schema *schema = orw_schema_at(orw_operator_find("", "Constant"), orw_graph_opset(value->graph, ""));
    return schema && orw_type_set_allows(schema->types, &(orw_type){.dtype = tensor->dtype});
}

bool orw_replace_by_constants(orw_sweep *sweep, orw_node *node, const orw_tensor *const *tensors)
{
    for (size_t i = 0; i < node->output_count; i++) {
        if (node->outputs[i] && !can_define(node->outputs[i], tensors[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < node->output_count; i++) {
        orw_value *value = node->outputs[i];
        if (orw_value_is_used(value)) {
            orw_value_make_constant(value, tensors[i]);
            orw_merge_constant(sweep, value);
        }
    }
    orw_node_remove(node);
    return true;
}

void orw_define_by_copy(orw_value *value, const orw_tensor *tensor)
{
    orw_tensor copy = *tensor;
    copy.name = NULL;
    copy.origin = (orw_origin){0};
    orw_value_make_constant(value, &copy);
}

static bool lift_constant(orw_sweep *sweep, orw_node *node)
{
    orw_value *value = orw_node_output(node, 0);
    const orw_tensor *held = orw_value_constant(value);
    if (!held || held->fault || node->output_count != 1 || orw_constant_needs_node(value) ||
        sweep->skips[ORW_LIFTED_CONSTANT]) {
        orw_merge_constant(sweep, value);
        return true;
    }
    orw_define_by_copy(value, held);
    orw_node_remove(node);
    sweep->counts[ORW_LIFTED_CONSTANT]++;
    orw_merge_constant(sweep, value);
    return true;
}

/* A tensor without values that has the type, if its element type and its dimensions are known. */
static const orw_tensor *outline(orw_arena *arena, const orw_type *type)
{
    int rank = orw_type_rank(type);
    if (rank < 0 || orw_type_dtype(type) == ORW_UNDEFINED) {
        return NULL;
    }
    orw_tensor *tensor = ORW_NEW(arena, orw_tensor);
    *tensor = (orw_tensor){.dtype = type->dtype, .rank = rank, .dims = ORW_ARRAY(arena, int64_t, (size_t)rank)};
    for (int i = 0; i < rank; i++) {
        tensor->dims[i] = type->dims[i].size;
    }
    return orw_tensor_bytes(tensor) >= 0 ? tensor : NULL;
}

/* Where an operator looks only at the type of an input, that need not be constant. NULL if one is missing. */
static const orw_tensor **constant_inputs(orw_arena *arena, const orw_node *node, const orw_schema *schema)
{
    const orw_tensor **inputs = ORW_ARRAY(arena, const orw_tensor *, node->input_count);
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        inputs[i] = orw_value_constant(value);
        if (value && !inputs[i] && !orw_evaluation_reads(schema, i)) {
            inputs[i] = outline(arena, value->type);
        }
        if (value && !inputs[i]) {
            return NULL;
        }
    }
    return inputs;
}

static double stored_size(const orw_tensor *tensor)
{
    if (!tensor) {
        return 0;
    }
    double size = (double)orw_tensor_bytes(tensor);
    for (size_t i = 0; tensor->dtype == ORW_STRING && i < tensor->size / sizeof(orw_bytes); i++) {
        size += (double)((const orw_bytes *)tensor->data)[i].size;
    }
    return size;
}

static bool looks_foldable(const orw_node *node)
{
    bool foldable = node && node->input_count <= MOST_SHARERS && orw_can_evaluate(orw_node_schema(node));
    for (size_t i = 0; foldable && i < node->input_count; i++) {
        foldable = !node->inputs[i].value || orw_value_constant(node->inputs[i].value);
    }
    return foldable;
}

/* One reader's share of the bytes of a constant that goes once its readers are folded, as when Slices cut it up. */
static double freed_share(orw_value *input)
{
    double size = stored_size(orw_value_constant(input));
    if (!input || input->use_count == 1) {
        return size;
    }
    bool goes = size > FREE_GROWTH && input->use_count <= MOST_SHARERS;
    for (const orw_use *use = input->uses; goes && use; use = use->next) {
        goes = looks_foldable(use->node);
    }
    if (!goes) {
        return 0;
    }
    return size / input->use_count;
}

static double result_size(const orw_node *node, const orw_tensor *const *outputs)
{
    double size = 0;
    for (size_t i = 0; i < node->output_count; i++) {
        if (orw_value_is_used(node->outputs[i])) {
            size += stored_size(outputs[i]);
        }
    }
    return size;
}

/* A fold that grows the file is put off, and weighed by its whole result so that a chain of them comes to an end. */
static bool is_affordable(orw_sweep *sweep, orw_node *node, const orw_tensor *const *outputs)
{
    double size = result_size(node, outputs);
    double growth = size;
    for (size_t i = 0; growth > FREE_GROWTH && i < node->input_count; i++) {
        growth -= freed_share(node->inputs[i].value);
    }
    if (growth > FREE_GROWTH && size <= ORW_MAX_FOLD_GROWTH) {
        ORW_PUSH(sweep->arena, &sweep->growing, node);
        sweep->growth += (uint64_t)size;
    }
    return growth <= FREE_GROWTH;
}

static bool fits(orw_sweep *sweep, orw_node *node, const orw_tensor *const *outputs, occasion when)
{
    if (when == WITH_GROWTH) {
        return result_size(node, outputs) <= ORW_MAX_FOLD_GROWTH;
    }
    return is_affordable(sweep, node, outputs);
}

/* The position of the first input that is a large weight, is still in its file and has other readers; or -1. */
static int shared_weight(const orw_node *node, const orw_schema *schema)
{
    for (size_t i = 0; i < node->input_count; i++) {
        orw_value *value = node->inputs[i].value;
        const orw_tensor *tensor = orw_value_constant(value);
        if (tensor && !tensor->data && value->use_count > 1 && orw_tensor_bytes(tensor) > CHEAP_TO_READ &&
            orw_evaluation_reads(schema, i)) {
            return (int)i;
        }
    }
    return -1;
}

/* Keeps the payload in memory until another shared weight is asked for. */
static const orw_tensor *load_shared(orw_sweep *sweep, const orw_tensor *weight)
{
    if (sweep->shared.stored != weight) {
        orw_arena_reset(sweep->shared.arena);
        sweep->shared.stored = weight;
        sweep->shared.loaded = orw_tensor_load(sweep->shared.arena, weight);
    }
    return sweep->shared.loaded ? sweep->shared.loaded : weight;
}

static bool fold(orw_sweep *sweep, orw_node *node, const orw_schema *schema, occasion when)
{
    orw_arena *scratch = sweep->scratch;
    const orw_tensor **inputs = constant_inputs(scratch, node, schema);
    if (!inputs || !orw_can_evaluate(schema)) {
        return false;
    }
    /* The inferred types often show that a result is too large before any weight is read. */
    const orw_tensor **outputs = ORW_ARRAY(scratch, const orw_tensor *, node->output_count);
    for (size_t i = 0; i < node->output_count; i++) {
        outputs[i] = node->outputs[i] ? outline(scratch, node->outputs[i]->type) : NULL;
    }
    if (!fits(sweep, node, outputs, when)) {
        return false;
    }
    int shared = shared_weight(node, schema);
    if (shared >= 0 && when == IN_TURN) {
        ORW_PUSH(sweep->arena, &sweep->waiting, node);
        return false;
    }
    for (size_t i = 0; i < node->input_count; i++) {
        if ((int)i == shared || (inputs[i] && inputs[i] == sweep->shared.stored)) {
            inputs[i] = load_shared(sweep, inputs[i]);
        }
    }
    orw_evaluation evaluation = {
        scratch,           schema,  node->attributes,   node->attribute_count, inputs,
        node->input_count, outputs, node->output_count,
    };
    if (!orw_evaluate(&evaluation) || !fits(sweep, node, outputs, when) ||
        !orw_replace_by_constants(sweep, node, outputs)) {
        return false;
    }
    sweep->counts[ORW_FOLDED_NODE]++;
    return true;
}

bool orw_fold_node(orw_sweep *sweep, orw_node *node, const orw_schema *schema)
{
    assert(schema && !node->is_removed);
    if (orw_node_is(node, "Constant")) {
        return lift_constant(sweep, node);
    }
    return !sweep->skips[ORW_FOLDED_NODE] && fold(sweep, node, schema, IN_TURN);
}

/* For each shared weight, in the order in which they were met, the nodes that wait for it. */
typedef ORW_VEC(orw_nodes *) queues;

static queues queue_by_weight(orw_sweep *sweep)
{
    queues all = {0};
    orw_map by_weight = {0};
    for (size_t i = 0; i < sweep->waiting.count; i++) {
        orw_node *node = sweep->waiting.items[i];
        int position = node->is_removed ? -1 : shared_weight(node, orw_node_schema(node));
        const void *key = position < 0 ? (void *)node : (void *)node->inputs[position].value;
        void **queue = orw_map_slot_pointer(sweep->arena, &by_weight, key);
        if (!*queue) {
            *queue = ORW_NEW(sweep->arena, orw_nodes);
            ORW_PUSH(sweep->arena, &all, *queue);
        }
        ORW_PUSH(sweep->arena, (orw_nodes *)*queue, node);
    }
    return all;
}

void orw_fold_waiting(orw_sweep *sweep)
{
    queues all = queue_by_weight(sweep);
    for (size_t i = 0; i < all.count; i++) {
        for (size_t k = 0; k < all.items[i]->count; k++) {
            orw_node *node = all.items[i]->items[k];
            orw_arena_reset(sweep->scratch);
            if (!node->is_removed) {
                fold(sweep, node, orw_node_schema(node), AFTER_WAITING);
            }
        }
    }
}

void orw_fold_growing(orw_sweep *sweep)
{
    for (size_t i = 0; sweep->growth <= ORW_MAX_FOLD_GROWTH && i < sweep->growing.count; i++) {
        orw_node *node = sweep->growing.items[i];
        orw_arena_reset(sweep->scratch);
        if (!node->is_removed) {
            fold(sweep, node, orw_node_schema(node), WITH_GROWTH);
        }
    }
}
