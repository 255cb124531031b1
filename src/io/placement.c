/* The placement of payloads, and the layout of a new side file. */
#include "io/placement.h"

#include "base/limits.h"

#include <assert.h>
#include <string.h>

/* A runtime can map a tensor that starts on a page, and Windows needs the larger step for that. */
enum {
    PAGE_ALIGNMENT = 4 << 10,
    LARGE_ALIGNMENT = 64 << 10,
    LARGE_TENSOR = 1 << 20
};

/* The slot of every payload that moves into the model. */
static const orw_slot embedded;

static bool is_plainly_at(const orw_placement *placement, const char *location, const orw_file *file)
{
    orw_arena *scratch = orw_arena_new(placement->arena);
    const char *path = orw_format(scratch, "%s/%s", placement->folder, location);
    const char *real = orw_real_path(scratch, path);
    orw_file_state state;
    bool found = real && orw_path_is_inside(real, placement->folder) && orw_link_state(&state, path) == 0 &&
                 orw_same_file(&state, &file->state) && state.names == 1;
    orw_arena_free(scratch);
    return found;
}

/* Whether the tensor's location, read from the output's folder, is the same file and no link of either kind. */
static bool can_share(orw_placement *placement, const orw_tensor *tensor)
{
    if (placement->wish == ORW_DATA_EMBEDDED || tensor->data || !tensor->span.file || !tensor->span.file->path) {
        return false;
    }
    void **verdict = orw_map_slot_pointer(placement->arena, &placement->shared, tensor->span.file);
    if (!*verdict) {
        *verdict = placement; /* anything but the file means no */
        if (is_plainly_at(placement, tensor->external->location, tensor->span.file)) {
            *verdict = tensor->span.file;
            orw_files_add(&placement->kept, tensor->span.file);
        }
    }
    return *verdict == tensor->span.file;
}

static uint64_t raw_size(const orw_tensor *tensor)
{
    if (tensor->data) {
        return tensor->size;
    }
    int64_t bytes = orw_tensor_bytes(tensor);
    if (tensor->varints && bytes >= 0) {
        return (uint64_t)bytes;
    }
    return tensor->span.size;
}

static bool belongs_outside(const orw_placement *placement, const orw_tensor *tensor)
{
    if (placement->wish == ORW_DATA_EMBEDDED || tensor->dtype == ORW_STRING) {
        return false;
    }
    if (tensor->external) {
        return raw_size(tensor) > 0;
    }
    /* What a rewrite makes of external weights is external too. */
    bool wanted = placement->wish == ORW_DATA_EXTERNAL || (placement->has_side_files && !tensor->origin.file);
    return wanted && raw_size(tensor) > ORW_SMALL_TENSOR;
}

static orw_slot *new_slot(orw_placement *placement, const orw_tensor *tensor)
{
    orw_slot *slot = ORW_NEW(placement->arena, orw_slot);
    uint64_t size = raw_size(tensor);
    uint64_t alignment = size >= LARGE_TENSOR ? LARGE_ALIGNMENT : PAGE_ALIGNMENT;
    *slot = (orw_slot){tensor, (placement->size + alignment - 1) / alignment * alignment, size};
    placement->size = slot->offset + size;
    ORW_PUSH(placement->arena, &placement->slots, slot);
    return slot;
}

/* Tied weights stay tied. */
static orw_slot *slot_for(orw_placement *placement, const orw_tensor *tensor)
{
    if (tensor->data || tensor->varints) {
        return new_slot(placement, tensor);
    }
    const orw_file *file = tensor->span.file;
    orw_bytes key = {(const char *)&tensor->span, sizeof tensor->span};
    if (file->compute && tensor->span.size == file->state.size) {
        key = file->recipe;
    }
    void **known = orw_map_slot_bytes(placement->arena, &placement->spans, key.data, key.size);
    if (!*known) {
        *known = new_slot(placement, tensor);
    }
    return *known;
}

/* Runtimes look for the side files of initializers and Constant nodes only, so other tensors may not leave.
 * This and the next three return whether some payload moves. */
static bool place_tensor(orw_placement *placement, const orw_tensor *tensor, bool may_leave)
{
    if (!tensor || tensor->fault) {
        return false;
    }
    if (tensor->sparse_values) {
        bool values_move = place_tensor(placement, tensor->sparse_values, false);
        return place_tensor(placement, tensor->sparse_indices, false) || values_move;
    }
    orw_files_add(placement->inputs, tensor->span.file);
    if (orw_placement_moves(placement, tensor)) {
        return true;
    }
    bool leaves = may_leave && belongs_outside(placement, tensor);
    if (tensor->external ? can_share(placement, tensor) : !leaves) {
        return false;
    }
    const orw_slot *slot = leaves ? slot_for(placement, tensor) : &embedded;
    *orw_map_slot_pointer(placement->arena, &placement->moves, tensor) = (void *)slot;
    return true;
}

static bool place_graph(orw_placement *placement, orw_graph *graph);

static bool place_attribute(orw_placement *placement, const orw_attribute *attribute, bool may_leave)
{
    bool moves = false;
    const orw_tensor *const *tensors;
    for (size_t i = 0, count = orw_attribute_tensors(attribute, &tensors); i < count; i++) {
        moves |= place_tensor(placement, tensors[i], may_leave);
    }
    orw_graph *const *graphs;
    for (size_t i = 0, count = orw_attribute_graphs(attribute, &graphs); i < count; i++) {
        moves |= place_graph(placement, graphs[i]);
    }
    return moves;
}

static bool place_node(orw_placement *placement, orw_node *node)
{
    bool moves = false;
    for (size_t i = 0; i < node->attribute_count; i++) {
        moves |= place_attribute(placement, &node->attributes[i], orw_node_is(node, "Constant"));
    }
    node->origin.edited |= moves;
    return moves;
}

static bool place_graph(orw_placement *placement, orw_graph *graph)
{
    bool moves = false;
    for (const orw_value *value = graph->first_initializer; value; value = value->next_initializer) {
        moves |= place_tensor(placement, value->tensor, true);
    }
    bool may_hold_more = graph->model->may_have_subgraphs || graph->model->may_have_attribute_tensors;
    for (orw_node *node = graph->first; node && may_hold_more; node = node->next) {
        moves |= place_node(placement, node);
    }
    graph->origin.edited |= moves;
    return moves;
}

void orw_place_tensors(orw_placement *placement, orw_model *model)
{
    placement->kept.arena = placement->arena;
    placement->has_side_files = orw_source_of(model)->side_files.list.count > 0;
    model->origin.edited |= place_graph(placement, model->graph);
    for (orw_function *function = model->first_function; function; function = function->next) {
        bool moves = place_graph(placement, function->body);
        for (size_t i = 0; i < function->attributes.count; i++) {
            moves |= place_attribute(placement, &function->attributes.items[i], false);
        }
        function->origin.edited |= moves;
        model->origin.edited |= moves;
    }
}

bool orw_placement_moves(const orw_placement *placement, const orw_tensor *tensor)
{
    if (tensor && tensor->sparse_values) {
        return orw_placement_moves(placement, tensor->sparse_values) ||
               orw_placement_moves(placement, tensor->sparse_indices);
    }
    return tensor && orw_map_get_pointer(&placement->moves, tensor);
}

orw_external orw_placement_external(const orw_placement *placement, const orw_tensor *tensor)
{
    const orw_slot *slot = orw_map_get_pointer(&placement->moves, tensor);
    if (slot == &embedded || (!slot && !tensor->external)) {
        return (orw_external){0};
    }
    if (slot) {
        return (orw_external){placement->location, (int64_t)slot->offset, (int64_t)slot->size, false};
    }
    if (tensor->fault) {
        return *tensor->external;
    }
    return (orw_external){tensor->external->location, (int64_t)tensor->span.offset, (int64_t)tensor->span.size, false};
}

static bool drain_tensor(orw_arena *scratch, const orw_tensor *tensor, orw_output *output)
{
    if (!tensor->data && !tensor->varints) {
        orw_output_copy(output, tensor->span);
        return true;
    }
    const orw_tensor *loaded = tensor->data ? tensor : orw_tensor_load(scratch, tensor);
    if (loaded) {
        orw_output_put(output, loaded->data, loaded->size);
    }
    orw_arena_reset(scratch);
    return loaded;
}

bool orw_placement_drain(const orw_placement *placement, orw_output *output)
{
    const char *zeros = orw_alloc(placement->arena, LARGE_ALIGNMENT, 1);
    orw_arena *scratch = orw_arena_new(placement->arena);
    uint64_t end = 0;
    for (size_t i = 0; i < placement->slots.count; i++) {
        const orw_slot *slot = placement->slots.items[i];
        assert(slot->offset - end < LARGE_ALIGNMENT);
        orw_output_put(output, zeros, (size_t)(slot->offset - end));
        if (!drain_tensor(scratch, slot->tensor, output)) {
            return false;
        }
        end = slot->offset + slot->size;
    }
    return true;
}
