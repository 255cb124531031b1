/* Keeps large tensors of one value, such as the zeros that a gradient is scattered into, out of the file. */
#include "pass/grad/tape.h"

#include "ir/clone.h"

#include <string.h>

enum {
    LARGEST_STORED = 256 /* bytes */
};

static size_t element_size(const orw_tensor *tensor)
{
    return (size_t)orw_dtype_of(tensor->dtype)->bits / 8;
}

static bool is_large_fill(const orw_tensor *tensor)
{
    if (!tensor->data || tensor->size <= LARGEST_STORED || !orw_dtype_of(tensor->dtype)->ordinary) {
        return false;
    }
    size_t size = element_size(tensor);
    return memcmp(tensor->data, (const char *)tensor->data + size, tensor->size - size) == 0;
}

/* NULL if the opset cannot express it. */
static orw_value *build_fill(const orw_tape *tape, const orw_tensor *tensor)
{
    orw_builder builder = orw_builder_start(tape->scratch, tape->context, tape->graph);
    orw_arena *arena = builder.arena;
    const orw_term *inputs[] = {
        orw_term_constant(arena, orw_tensor_scalar(arena, tensor->dtype, tensor->data), false),
        orw_term_constant(arena, orw_tensor_vector(arena, ORW_INT64, (size_t)tensor->rank, tensor->dims), false),
    };
    orw_call call = {"", "Expand", orw_schema_newest(orw_operator_find("", "Expand")), {inputs, 2, 2}, {0}, 1};
    const orw_term *outputs = orw_emit(&builder, &call);
    if (outputs->kind != ORW_TERM_LIST) {
        return NULL;
    }
    orw_cloner cloner = {.arena = arena, .firing = tape->firing};
    orw_draft_insert(&cloner, builder.draft, tape->graph, NULL, "filled");
    return orw_clone_lookup(&cloner, outputs->items.items[0]->value);
}

static orw_value *shared_fill(orw_tape *tape, const orw_tensor *tensor)
{
    orw_buffer key = {.arena = tape->arena};
    orw_buffer_add(&key, &tensor->dtype, sizeof tensor->dtype);
    orw_buffer_add(&key, tensor->data, element_size(tensor));
    orw_buffer_add(&key, tensor->dims, (size_t)tensor->rank * sizeof *tensor->dims);
    void **slot = orw_map_slot_bytes(tape->arena, &tape->fills, key.data, key.size);
    if (!*slot) {
        *slot = build_fill(tape, tensor);
    }
    return *slot;
}

void orw_tape_expand_fills(orw_tape *tape, orw_graph *draft)
{
    for (orw_value *value = draft->first_initializer; value; value = value->next_initializer) {
        orw_value *fill = value->uses && is_large_fill(value->tensor) ? shared_fill(tape, value->tensor) : NULL;
        while (fill && value->uses) {
            orw_use_set(value->uses, fill);
        }
    }
}
