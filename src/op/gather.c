/* Operators that pick or place elements by index. */
#include "op/row.h"

#include "op/kernel/cursor.h"
#include "op/kernel/scalar.h"

#include <math.h>
#include <string.h>

static void infer_gather(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    if (axis < 0) {
        return;
    }
    orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis + 1, orw_site_shape(site, 1)));
    orw_list data = orw_site_elements(site, 0);
    orw_list picked = ORW_NO_LIST;
    if (data.count >= 0) {
        picked = orw_site_elements(site, 1);
    }
    for (int i = 0; i < picked.count; i++) {
        if (orw_is_number(picked.items[i])) {
            picked.items[i] = orw_list_at(data, picked.items[i].number);
        } else {
            picked.items[i] = orw_unknown();
        }
    }
    orw_give_elements(site, picked);
}

static void infer_gather_nd(orw_site *site)
{
    orw_list data = orw_site_shape(site, 0);
    orw_list indices = orw_site_shape(site, 1);
    orw_element depth =
        orw_size_add(site->arena, orw_list_at(indices, -1), orw_number(orw_site_int(site, "batch_dims", 0)));
    if (orw_is_number(depth) && data.count >= 0 && depth.number > data.count) {
        orw_give_fault(site, "has indices of shape %s, which address more axes than %s has",
                       orw_list_describe(site->arena, indices), orw_list_describe(site->arena, data));
    } else if (orw_is_number(depth)) {
        orw_give_shape(
            site, 0,
            orw_list_join(site->arena, orw_list_part(indices, 0, -1), orw_list_part(data, depth.number, data.count)));
    }
}

/* Where runs of `length` elements lie in the first input. */
typedef struct places {
    orw_shape shape; /* of all the runs together */
    size_t *offsets;
    size_t count, length;
} places;

static bool read_index(int64_t *out, const orw_tensor *indices, size_t position, int64_t size)
{
    int64_t index = orw_tensor_get_int(indices, position);
    *out = index < 0 ? index + size : index;
    return *out >= 0 && *out < size;
}

static bool append_dims(orw_shape *shape, const orw_tensor *tensor, int first, int end)
{
    if (shape->rank + end - first > ORW_EVAL_RANK) {
        return false;
    }
    for (int i = first; i < end; i++) {
        shape->dims[shape->rank++] = tensor->dims[i];
    }
    return true;
}

static bool compute_gather(const orw_operands *call)
{
    const orw_tensor *data = call->inputs[0];
    const orw_tensor *indices = call->inputs[1];
    orw_shape shape = {0};
    int axis;
    if (!orw_resolve_axis(&axis, orw_operand_int(call, "axis", 0), data->rank) || !append_dims(&shape, data, 0, axis) ||
        !append_dims(&shape, indices, 0, indices->rank) || !append_dims(&shape, data, axis + 1, data->rank)) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, data->dtype, &shape);
    size_t length = (size_t)orw_extent(data, axis + 1, data->rank);
    size_t picks = orw_element_count(indices);
    if (!result) {
        return false;
    }
    for (size_t run = 0, count = orw_element_count(result); run * length < count; run++) {
        int64_t index;
        if (!read_index(&index, indices, run % picks, data->dims[axis])) {
            return false;
        }
        orw_copy_elements(result, run * length, data, (run / picks * (size_t)data->dims[axis] + (size_t)index) * length,
                          length);
    }
    return result;
}

/* Each index replaces one coordinate of its own position. */
static bool locate_elements(places *out, const orw_operands *call)
{
    const orw_tensor *data = call->inputs[0];
    const orw_tensor *indices = call->inputs[1];
    int axis;
    if (indices->rank != data->rank || !orw_resolve_axis(&axis, orw_operand_int(call, "axis", 0), data->rank)) {
        return false;
    }
    orw_cursor cursor;
    orw_cursor_start(&cursor, 0);
    for (int i = 0; i < data->rank; i++) {
        if (i != axis && indices->dims[i] > data->dims[i]) {
            return false;
        }
        orw_cursor_add(&cursor, indices->dims[i], i == axis ? 0 : orw_extent(data, i + 1, data->rank));
    }
    *out = (places){orw_shape_of(indices), NULL, orw_element_count(indices), 1};
    out->offsets = ORW_ARRAY(call->arena, size_t, out->count);
    for (size_t i = 0; i < out->count; i++) {
        int64_t index;
        if (!read_index(&index, indices, i, data->dims[axis])) {
            return false;
        }
        out->offsets[i] = orw_cursor_next(&cursor) + (size_t)(index * orw_extent(data, axis + 1, data->rank));
    }
    return true;
}

/* The number of leading axes that the inputs share, and of those after them that a row of indices addresses. */
static bool measure_rows(int *batch, int *depth, const orw_operands *call)
{
    const orw_tensor *data = call->inputs[0];
    const orw_tensor *indices = call->inputs[1];
    int64_t shared = orw_operand_int(call, "batch_dims", 0);
    if (shared < 0 || shared >= indices->rank) {
        return false;
    }
    int64_t width = indices->dims[indices->rank - 1];
    *batch = (int)shared;
    *depth = (int)width;
    return width >= 1 && width <= data->rank - shared &&
           memcmp(data->dims, indices->dims, (size_t)shared * sizeof *data->dims) == 0;
}

/* Each row of indices gives the leading coordinates of a run. */
static bool locate_rows(places *out, const orw_operands *call)
{
    const orw_tensor *data = call->inputs[0];
    const orw_tensor *indices = call->inputs[1];
    int batch;
    int depth;
    *out = (places){0};
    if (!measure_rows(&batch, &depth, call) || !append_dims(&out->shape, indices, 0, indices->rank - 1) ||
        !append_dims(&out->shape, data, batch + depth, data->rank)) {
        return false;
    }
    out->count = orw_element_count(indices) / (size_t)depth;
    out->length = (size_t)orw_extent(data, batch + depth, data->rank);
    out->offsets = ORW_ARRAY(call->arena, size_t, out->count);
    for (size_t row = 0, position = 0; row < out->count; row++) {
        int64_t run = (int64_t)row / orw_extent(indices, batch, indices->rank - 1);
        for (int axis = batch; axis < batch + depth; axis++) {
            int64_t index;
            if (!read_index(&index, indices, position++, data->dims[axis])) {
                return false;
            }
            run = run * data->dims[axis] + index;
        }
        out->offsets[row] = (size_t)run * out->length;
    }
    return true;
}

enum addressing {
    BY_ELEMENT,
    BY_ROW
};

static bool locate(places *out, const orw_operands *call)
{
    if (call->kernel->variant == BY_ROW) {
        return locate_rows(out, call);
    }
    return locate_elements(out, call);
}

static bool compute_gather_places(const orw_operands *call)
{
    places from;
    orw_tensor *result = NULL;
    if (locate(&from, call)) {
        result = orw_new_output(call, call->inputs[0]->dtype, &from.shape);
    }
    for (size_t i = 0; result && i < from.count; i++) {
        orw_copy_elements(result, i * from.length, call->inputs[0], from.offsets[i], from.length);
    }
    return result;
}

/* Refuses to write a place twice, since the order is not defined. */
static bool overwrite(const orw_operands *call, orw_tensor *result, const places *to)
{
    bool *written = ORW_ARRAY(call->arena, bool, orw_element_count(result));
    for (size_t i = 0; to->length > 0 && i < to->count; i++) {
        if (written[to->offsets[i]]) {
            return false;
        }
        written[to->offsets[i]] = true;
        orw_copy_elements(result, to->offsets[i], call->inputs[2], i * to->length, to->length);
    }
    return true;
}

static bool reduce_into(const orw_operands *call, orw_tensor *result, const places *to)
{
    static const struct {
        const char *word;
        orw_operation operation;
    } reductions[] = {{"add", ORW_DO_ADD}, {"mul", ORW_DO_MULTIPLY}, {"max", ORW_DO_MAX}, {"min", ORW_DO_MIN}};
    size_t found = 0;
    while (found < ORW_COUNT(reductions) && !orw_operand_says(call, "reduction", reductions[found].word)) {
        found++;
    }
    bool done = found < ORW_COUNT(reductions) && orw_dtype_of(result->dtype)->ordinary;
    for (size_t i = 0; done && i < to->count * to->length; i++) {
        size_t offset = to->offsets[i / to->length] + i % to->length;
        done = orw_accumulate(reductions[found].operation, result, offset, call->inputs[2], i);
    }
    return done;
}

/* Sums in double. An integer's mean is rounded down, and refused where that sum may be inexact. */
static bool average_into(const orw_operands *call, orw_tensor *result, const places *to)
{
    size_t count = orw_element_count(result);
    double *sums = ORW_ARRAY(call->arena, double, count);
    size_t *terms = ORW_ARRAY(call->arena, size_t, count);
    bool is_real = orw_dtype_is_float(result->dtype);
    bool exact = orw_dtype_of(result->dtype)->ordinary;
    for (size_t i = 0; exact && i < to->count * to->length; i++) {
        size_t offset = to->offsets[i / to->length] + i % to->length;
        double sum = terms[offset]++ ? sums[offset] : orw_real_at(result, offset);
        sums[offset] = sum + orw_real_at(call->inputs[2], i);
        exact = is_real || fmax(fabs(sum), fabs(sums[offset])) < 0x1p52;
    }
    for (size_t i = 0; exact && i < count; i++) {
        if (terms[i] > 0) {
            double mean = sums[i] / (double)(terms[i] + 1);
            orw_real_put(result, i, is_real ? mean : floor(mean));
        }
    }
    return exact;
}

static bool compute_scatter(const orw_operands *call)
{
    const orw_tensor *data = call->inputs[0];
    const orw_tensor *updates = call->inputs[2];
    orw_shape shape = orw_shape_of(data);
    places to;
    bool fits =
        locate(&to, call) && updates->rank == to.shape.rank &&
        (!updates->rank || !memcmp(updates->dims, to.shape.dims, (size_t)updates->rank * sizeof *updates->dims));
    if (!fits) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, data->dtype, &shape);
    if (!result) {
        return false;
    }
    orw_copy_elements(result, 0, data, 0, orw_element_count(data));
    if (orw_operand_says(call, "reduction", "mean")) {
        return average_into(call, result, &to);
    }
    bool reduces = orw_operand_attribute(call, "reduction") && !orw_operand_says(call, "reduction", "none");
    if (reduces) {
        return reduce_into(call, result, &to);
    }
    return overwrite(call, result, &to);
}

static const char *demand_positions(const orw_subject *subject)
{
    int64_t size = orw_subject_axis_size(subject);
    if (size <= 0) {
        return NULL;
    }
    return orw_demand_within(subject, -size, size - 1);
}

const orw_op_row orw_gather_rows[] = {
    {"Gather",
     infer_gather,
     {compute_gather},
     .demands = ORW_DEMANDS({"indices", demand_positions}),
     .numeric = ORW_MOVES},
    {"GatherElements", .kernel = {compute_gather_places, BY_ELEMENT}, .pattern = "B",
     .demands = ORW_DEMANDS({"indices", demand_positions}), .numeric = ORW_MOVES},
    {"GatherND", infer_gather_nd, {compute_gather_places, BY_ROW}, .numeric = ORW_MOVES},
    {"Scatter", orw_keep_shape, .demands = ORW_DEMANDS({"indices", demand_positions}), .numeric = ORW_MOVES},
    {"ScatterElements",
     orw_keep_shape,
     {compute_scatter, BY_ELEMENT},
     .demands = ORW_DEMANDS({"indices", demand_positions}),
     .limits = ORW_LIMITS({"reduction", "none, add, mul, max, min, mean"}),
     .numeric = ORW_MOVES},
    {"ScatterND",
     orw_keep_shape,
     {compute_scatter, BY_ROW},
     .limits = ORW_LIMITS({"reduction", "none, add, mul, max, min, mean"}),
     .numeric = ORW_MOVES},
    {"TensorScatter", orw_keep_shape,
     .ranks = ORW_RANKS({"past_cache", 2, ORW_ANY_RANK, "B"}, {"update", 2, ORW_ANY_RANK, "B"},
                        {"write_indices", 1, 1, "B"}),
     .demands = ORW_DEMANDS({"update", orw_demand_same_rank}), .numeric = ORW_MOVES},
    {0},
};
