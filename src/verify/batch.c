/* Where the second model takes a batch and the first took one item, a batch must equal single runs of the first. */
#include "verify/verifier.h"

#include <assert.h>

enum {
    USUAL_BATCH = 3,
    SHIFT = 7 /* elements by which each further item is rotated */
};

/* The first axis that the first model fixes at 1 and the second does not, or -1. */
static int batch_axis(const orw_input_demand *demand)
{
    const orw_type *type = demand->input->type;
    const orw_type *twin = demand->twin ? demand->twin->type : NULL;
    int found = -1;
    for (int axis = orw_type_rank(twin) == orw_type_rank(type) ? orw_type_rank(type) - 1 : -1; axis >= 0; axis--) {
        if (type->dims[axis].size == 1 && twin->dims[axis].size != 1) {
            found = axis;
        } else if (type->dims[axis].size >= 0 && twin->dims[axis].size >= 0 &&
                   type->dims[axis].size != twin->dims[axis].size) {
            return -1; /* the axes were moved, not freed */
        }
    }
    return found;
}

orw_batch orw_find_batch(const orw_verifier *verifier)
{
    orw_batch batch = {0};
    for (size_t i = 0; i < verifier->pairing.shared_demands && !batch.is_fixed; i++) {
        const orw_input_demand *demand = &verifier->pairing.demands.items[i];
        int axis = batch_axis(demand);
        if (axis < 0) {
            continue;
        }
        orw_dim dim = demand->twin->type->dims[axis];
        const int64_t *given = dim.symbol ? orw_map_get(&verifier->options->dims, dim.symbol) : NULL;
        if (dim.size > 0) {
            batch = (orw_batch){(size_t)dim.size, true};
        } else if (given && *given > 1) {
            batch.size = (size_t)*given;
        } else if (batch.size == 0) {
            batch.size = USUAL_BATCH;
        }
    }
    return batch;
}

static size_t element_size(const orw_tensor *tensor)
{
    return tensor->dtype == ORW_STRING ? sizeof(orw_bytes) : (size_t)orw_dtype_of(tensor->dtype)->bits / 8;
}

/* Other values of the same kind, which are valid wherever the first were: rotated, and floats scaled down too. */
static const orw_tensor *varied(orw_arena *arena, const orw_tensor *tensor, size_t item, size_t items)
{
    orw_tensor *copy = orw_tensor_copy(arena, tensor);
    size_t count = (size_t)orw_tensor_count(tensor);
    size_t size = element_size(tensor);
    bool is_scaled = orw_dtype_is_float(tensor->dtype) && orw_dtype_of(tensor->dtype)->ordinary;
    for (size_t i = 0; i < count; i++) {
        memcpy((char *)copy->data + i * size, (const char *)tensor->data + (i + item * SHIFT) % count * size, size);
        if (is_scaled) {
            orw_tensor_set_double(copy, i, orw_tensor_get_double(copy, i) * (1 - 0.5 * (double)item / (double)items));
        }
    }
    return copy;
}

static bool have_one_shape(const orw_data *runs, size_t count, size_t index, int except)
{
    const orw_tensor *first = runs[0].items[index].tensor;
    for (size_t i = 0; i < count; i++) {
        const orw_tensor *tensor = runs[i].items[index].tensor;
        if (!tensor || tensor->rank != first->rank || element_size(tensor) == 0) {
            return false;
        }
        for (int axis = 0; axis < first->rank; axis++) {
            if (axis != except && tensor->dims[axis] != first->dims[axis]) {
                return false;
            }
        }
    }
    return true;
}

/* Concatenates one datum of each run. NULL if their shapes do not allow it. */
static const orw_tensor *stacked(orw_arena *arena, const orw_data *runs, size_t count, size_t index, int axis)
{
    if (!have_one_shape(runs, count, index, axis)) {
        return NULL;
    }
    const orw_tensor *first = runs[0].items[index].tensor;
    assert(axis < first->rank);
    int64_t *dims = orw_copy(arena, first->dims, (size_t)first->rank * sizeof *dims);
    for (size_t i = 1; i < count; i++) {
        dims[axis] += runs[i].items[index].tensor->dims[axis];
    }
    orw_tensor *whole = orw_tensor_new(arena, first->dtype, first->rank, dims);
    size_t rows = (size_t)orw_tensor_count(&(orw_tensor){.rank = axis, .dims = dims});
    char *at = whole->data;
    for (size_t row = 0; whole->size > 0 && row < rows; row++) {
        for (size_t i = 0; i < count; i++) {
            const orw_tensor *part = runs[i].items[index].tensor;
            size_t size = part->size / rows;
            if (size > 0) {
                memcpy(at, (const char *)part->data + row * size, size);
            }
            at += size;
        }
    }
    return whole;
}

void orw_lift_scalars(orw_arena *arena, orw_data *outputs)
{
    for (size_t i = 0; i < outputs->count; i++) {
        const orw_tensor *tensor = outputs->items[i].tensor;
        if (tensor && tensor->rank == 0) {
            orw_tensor *lifted = orw_copy(arena, tensor, sizeof *tensor);
            lifted->rank = 1;
            lifted->dims = orw_copy(arena, &(int64_t){1}, sizeof(int64_t));
            outputs->items[i].tensor = lifted;
        }
    }
}

bool orw_run_singly(orw_verifier *verifier, orw_singles *out, size_t count)
{
    orw_arena *arena = verifier->arena;
    orw_data *inputs = ORW_ARRAY(arena, orw_data, count);
    *out = (orw_singles){ORW_ARRAY(arena, orw_data, count), count};
    for (size_t item = 0; item < count; item++) {
        orw_outcome single = {0};
        for (size_t i = 0; i < verifier->expected.inputs.count; i++) {
            orw_datum input = verifier->expected.inputs.items[i];
            if (batch_axis(&verifier->pairing.demands.items[i]) >= 0) {
                input.tensor = varied(arena, input.tensor, item, count);
            }
            ORW_PUSH(arena, &single.inputs, input);
        }
        if (orw_session_run(verifier->first, arena, &single)) {
            return false;
        }
        orw_lift_scalars(arena, &single.outputs);
        inputs[item] = single.inputs;
        out->outputs[item] = single.outputs;
    }
    for (size_t i = 0; i < verifier->expected.inputs.count; i++) {
        orw_datum input = verifier->expected.inputs.items[i];
        int axis = batch_axis(&verifier->pairing.demands.items[i]);
        if (axis >= 0) {
            input.tensor = stacked(arena, inputs, count, i, axis);
        }
        if (axis >= 0 && !input.tensor) {
            return false;
        }
        ORW_PUSH(arena, &out->inputs, input);
    }
    return true;
}

/* The axis along which a batch's result has outgrown an item's, or -1. */
static int grown_axis(const orw_tensor *single, const orw_tensor *batch)
{
    for (int axis = 0; single && batch && single->rank == batch->rank && axis < single->rank; axis++) {
        if (single->dims[axis] != batch->dims[axis]) {
            return axis;
        }
    }
    return -1;
}

/* A result that has not grown is right only if no item changes it. */
void orw_compare_singles(orw_difference *difference, const orw_verifier *verifier, const orw_singles *singles,
                         const orw_datum *actual)
{
    orw_arena *arena = verifier->arena;
    size_t index = (size_t)(orw_data_find(singles->outputs, difference->name) - singles->outputs->items);
    orw_datum expected = singles->outputs->items[index];
    int axis = grown_axis(expected.tensor, actual->tensor);
    expected.tensor = axis < 0 ? NULL : stacked(arena, singles->outputs, singles->count, index, axis);
    if (expected.tensor) {
        orw_compare(difference, arena, &expected, actual, &verifier->tolerance);
    }
    for (size_t i = 0; !expected.tensor && i < singles->count; i++) {
        orw_compare(difference, arena, &singles->outputs[i].items[index], actual, &verifier->tolerance);
    }
    if (difference->mismatch) {
        difference->mismatch = orw_format(arena, "%s, when a batch of %zu is compared with single runs",
                                          difference->mismatch, singles->count);
    }
}
