/* Operators that change the element type. */
#include "op/row.h"

#include "op/kernel/cursor.h"
#include "op/kernel/scalar.h"

#include <math.h>

static void infer_cast(orw_site *site)
{
    orw_keep_shape(site);
    orw_give_elements(site, orw_site_elements(site, 0));
}

/* Runtimes differ on a float that the integer type cannot hold. */
static bool all_fit(const orw_tensor *input, orw_dtype dtype)
{
    if (!orw_dtype_is_float(input->dtype) || !orw_dtype_is_integer(dtype)) {
        return true;
    }
    double least = 0;
    double most = 0;
    for (size_t i = 0, count = orw_element_count(input); i < count; i++) {
        double number = orw_real_at(input, i);
        if (isnan(number)) {
            return false;
        }
        least = number < least ? number : least;
        most = number > most ? number : most;
    }
    return orw_real_fits(dtype, least) && orw_real_fits(dtype, most);
}

static bool cast_to(const orw_operands *call, orw_dtype dtype)
{
    const orw_tensor *input = call->inputs[0];
    orw_shape shape = orw_shape_of(input);
    /* Even a cast to its own type saturates the infinities of a float8. */
    bool saturates =
        orw_dtype_is_float(dtype) && orw_dtype_of(dtype)->bits == 8 && orw_operand_int(call, "saturate", 0);
    if (dtype == input->dtype && !saturates) {
        return orw_output_view(call, input, &shape);
    }
    if (!orw_dtype_of(dtype)->ordinary || !orw_dtype_of(input->dtype)->ordinary || !all_fit(input, dtype)) {
        return false;
    }
    orw_tensor *result = orw_new_output(call, dtype, &shape);
    if (result) {
        orw_convert_into(result, input);
    }
    return result;
}

static bool compute_cast(const orw_operands *call)
{
    int64_t to = orw_operand_int(call, "to", ORW_UNDEFINED);
    return to > ORW_UNDEFINED && to < ORW_DTYPE_COUNT && cast_to(call, (orw_dtype)to);
}

static bool compute_cast_like(const orw_operands *call)
{
    return cast_to(call, call->inputs[1]->dtype);
}

static const char *bit_cast_misfit(const orw_node *node, const orw_schema *schema)
{
    const orw_attribute *to = orw_attribute_or_default(node, schema, "to");
    int from_bits = orw_dtype_of(orw_first_dtype(node))->bits;
    int to_bits = 0;
    if (to && !to->reference) {
        to_bits = orw_dtype_of((orw_dtype)to->i)->bits;
    }
    if (from_bits && to_bits && from_bits != to_bits) {
        return "a 'to' with as many bits as its input's type";
    }
    return NULL;
}

const orw_op_row orw_cast_rows[] = {
    {"BitCast", orw_keep_shape, .traits = ORW_READS_BITS, .dtype_attribute = "to", .misfit = bit_cast_misfit,
     .limits = ORW_LIMITS({"to", .least = 1, .most = ORW_DTYPE_COUNT - 1})},
    {"Cast",
     infer_cast,
     {compute_cast},
     .dtype_attribute = "to",
     .limits = ORW_LIMITS({"to", .least = 1, .most = ORW_DTYPE_COUNT - 1}),
     .numeric = ORW_CASTS},
    {"CastLike", infer_cast, {compute_cast_like, .unread = 2}, .numeric = ORW_CASTS},
    {0},
};
