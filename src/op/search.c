/* Operators that find elements by their value, and OneHot, which marks them. */
#include "op/row.h"

#include "op/kernel/cursor.h"

#include <inttypes.h>

static void infer_top_k(orw_site *site)
{
    orw_list shape = orw_site_resized(site, orw_list_at(orw_site_list(site, site->schema->since < 10 ? "k" : "K"), 0));
    orw_give_shape(site, 0, shape);
    orw_give_shape(site, 1, shape);
}

static void infer_compress(orw_site *site)
{
    orw_give_shape(site, 0,
                   orw_site_has(site, "axis") ? orw_site_resized(site, orw_unknown()) : ORW_LIST(orw_unknown()));
}

static void infer_unique(orw_site *site)
{
    infer_compress(site);
    for (size_t i = 1; i < site->node->output_count; i++) {
        orw_give_shape(site, i, ORW_LIST(orw_unknown()));
    }
}

/* Runtimes disagree on a scalar. */
static void infer_non_zero(orw_site *site)
{
    int rank = orw_site_shape(site, 0).count;
    orw_give_shape(site, 0, ORW_LIST(rank > 0 ? orw_number(rank) : orw_unknown(), orw_unknown()));
}

static void infer_one_hot(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = ORW_UNKNOWN;
    if (shape.count >= 0) {
        axis = orw_site_main_axis(site, shape.count + 1);
    }
    const orw_tensor *constant = orw_site_constant(site, 1);
    orw_element depth = constant && orw_tensor_count(constant) == 1 ? orw_number(orw_tensor_get_int(constant, 0))
                                                                    : orw_list_at(orw_site_elements(site, 1), 0);
    if (axis >= 0) {
        orw_give_shape(site, 0, orw_list_splice(site->arena, shape, axis, axis, ORW_LIST(depth)));
    }
}

static bool compute_non_zero(const orw_operands *call)
{
    const orw_tensor *input = call->inputs[0];
    /* Runtimes differ on the shape for a scalar. */
    if (input->rank == 0 || !orw_dtype_of(input->dtype)->ordinary) {
        return false;
    }
    size_t count = orw_element_count(input);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += orw_real_at(input, i) != 0;
    }
    orw_tensor *result = orw_new_output(call, ORW_INT64, &(orw_shape){2, {input->rank, (int64_t)found}});
    for (size_t i = 0, column = 0; result && i < count; i++) {
        if (orw_real_at(input, i) != 0) {
            for (int64_t axis = input->rank, rest = (int64_t)i; axis-- > 0; rest /= input->dims[axis]) {
                orw_tensor_set_int(result, (size_t)axis * found + column, rest % input->dims[axis]);
            }
            column++;
        }
    }
    return result;
}

static const char *demand_count_along_axis(const orw_subject *subject)
{
    int64_t size = orw_subject_axis_size(subject);
    if (size <= 0) {
        return NULL;
    }
    return orw_demand_within(subject, 0, size);
}

static const char *demand_attribute_along_axis(const orw_subject *subject)
{
    int64_t count;
    int64_t size = orw_subject_axis_size(subject);
    if (orw_subject_int(&count, subject, subject->formal) && size > 0 && count > size) {
        return orw_format(subject->arena, "at most %" PRId64 ", not %" PRId64, size, count);
    }
    return NULL;
}

const orw_op_row orw_search_rows[] = {
    {"Compress", infer_compress, .numeric = ORW_MOVES},
    {"NonMaxSuppression", .pattern = "? 3", .ranks = ORW_RANKS({"boxes", 3, 3, "BN4"}, {"scores", 3, 3, "B.N"})},
    {"NonZero", infer_non_zero, {compute_non_zero}},
    {"OneHot", infer_one_hot, .ranks = ORW_RANKS({"values", 1, 1, "2"}, {"depth", 0, 1}),
     .demands = ORW_DEMANDS({"depth", orw_demand_single})},
    {"TopK", infer_top_k, .traits = ORW_SELECTS, .ranks = ORW_RANKS({"K", 1, 1}),
     .demands =
         ORW_DEMANDS({"k", demand_attribute_along_axis}, {"K", orw_demand_single}, {"K", demand_count_along_axis})},
    {"Unique", infer_unique},
    {0},
};
