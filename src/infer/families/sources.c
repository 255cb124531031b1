/* Operators that make a tensor from attributes, sizes or chance. */
#include "infer/engine.h"
#include "infer/family.h"

#include <math.h>

/* What holds whatever a call passes for a reference of this type. */
static void give_any_constant(orw_site *site, orw_attribute_type type)
{
    static const struct {
        orw_dtype dtype;
        int rank;
    } tensors[ORW_ATTRIBUTE_TYPE_COUNT] = {
        [ORW_ATTRIBUTE_FLOAT] = {ORW_FLOAT, 0},   [ORW_ATTRIBUTE_FLOATS] = {ORW_FLOAT, 1},
        [ORW_ATTRIBUTE_INT] = {ORW_INT64, 0},     [ORW_ATTRIBUTE_INTS] = {ORW_INT64, 1},
        [ORW_ATTRIBUTE_STRING] = {ORW_STRING, 0}, [ORW_ATTRIBUTE_STRINGS] = {ORW_STRING, 1},
    };
    if ((size_t)type < ORW_COUNT(tensors) && tensors[type].dtype) {
        orw_give_type(site, 0, orw_type_tensor(site->arena, tensors[type].dtype, tensors[type].rank));
        site->is_uncertain = false;
    }
}

static void constant(orw_site *site)
{
    if (site->node->attribute_count != 1) {
        return;
    }
    const orw_attribute *written = &site->node->attributes[0];
    const orw_attribute *given = orw_site_attribute(site, written->name, written->type);
    const orw_tensor *tensor = given ? orw_attribute_tensor(site->arena, given) : NULL;
    if (tensor) {
        orw_give_type(site, 0, orw_tensor_type(site->arena, tensor));
        site->results[0].facts.constant = written->reference && orw_tensor_is_small(tensor) ? tensor : NULL;
    } else if (given && given->type == ORW_ATTRIBUTE_SPARSE_TENSOR && given->tensor) {
        orw_give_type(site, 0, orw_tensor_type(site->arena, given->tensor));
    } else if (!given) {
        give_any_constant(site, written->type);
    }
}

static void constant_of_shape(orw_site *site)
{
    const orw_attribute *value = orw_site_attribute(site, "value", ORW_ATTRIBUTE_TENSOR);
    const orw_tensor *fill = value ? value->tensor : NULL;
    if (!site->is_uncertain) {
        orw_give_dtype(site, 0, fill ? fill->dtype : ORW_FLOAT);
    }
    site->is_uncertain = false; /* the shape holds whatever the value */
    orw_list shape = orw_site_elements(site, 0);
    orw_give_shape(site, 0, shape);
    if (shape.count <= 1 && orw_list_is_numbers(shape)) {
        orw_element each = orw_list_at(orw_list_of_tensor(site->arena, fill), 0);
        orw_give_elements(site, orw_list_filled(site->arena, shape.count ? shape.items[0].number : 1, each));
    }
}

static void shape_of(orw_site *site)
{
    orw_list sizes =
        orw_list_part(orw_site_shape(site, 0), orw_site_int(site, "start", 0), orw_site_int(site, "end", ORW_MAX_LIST));
    orw_give_shape(site, 0, ORW_LIST(orw_number(sizes.count)));
    orw_give_elements(site, sizes);
}

static void size_of(orw_site *site)
{
    orw_give_shape(site, 0, (orw_list){0});
    orw_give_elements(site, ORW_LIST(orw_list_product(site->arena, orw_site_shape(site, 0))));
}

/* Unknown where rounding decides, as runtimes divide at different precisions. */
static orw_element count_of_floats(const orw_site *site)
{
    double bounds[3];
    for (size_t i = 0; i < ORW_COUNT(bounds); i++) {
        const orw_tensor *tensor = orw_site_constant(site, i);
        if (!tensor || orw_tensor_count(tensor) != 1) {
            return orw_unknown();
        }
        bounds[i] = orw_tensor_get_double(tensor, 0);
    }
    double steps = bounds[2] != 0 ? (bounds[1] - bounds[0]) / bounds[2] : NAN;
    bool is_close = steps != round(steps) && fabs(steps - round(steps)) < 1e-5 * (1 + fabs(steps));
    return fabs(steps) < 0x1p24 && !is_close ? orw_number(steps > 0 ? (int64_t)ceil(steps) : 0) : orw_unknown();
}

static orw_element count_of_integers(orw_arena *arena, orw_element start, orw_element limit, orw_element delta)
{
    orw_element sign = orw_number(delta.number < 0 ? -1 : 1);
    orw_element span = orw_size_multiply(arena, orw_size_subtract(arena, limit, start), sign);
    orw_element step = orw_is_number(delta) ? orw_size_multiply(arena, delta, sign) : orw_unknown();
    return orw_size_divide_up(arena, orw_size_max(arena, span, orw_number(0)), step);
}

static void range(orw_site *site)
{
    orw_element start = orw_list_at(orw_site_elements(site, 0), 0);
    orw_element limit = orw_list_at(orw_site_elements(site, 1), 0);
    orw_element delta = orw_list_at(orw_site_elements(site, 2), 0);
    bool is_float = orw_dtype_is_float(orw_type_dtype(site->results[0].type));
    orw_element count = is_float ? count_of_floats(site) : count_of_integers(site->arena, start, limit, delta);
    orw_give_shape(site, 0, ORW_LIST(count));
    orw_list elements = orw_list_filled(site->arena, orw_is_number(count) ? count.number : ORW_UNKNOWN, start);
    for (int i = 1; i < elements.count; i++) {
        elements.items[i] = orw_size_add(site->arena, elements.items[i - 1], delta);
    }
    orw_give_elements(site, elements);
}

static void mel_weights(orw_site *site)
{
    orw_element half = orw_size_divide(site->arena, orw_list_at(orw_site_elements(site, 1), 0), orw_number(2));
    orw_element bins = orw_list_at(orw_site_elements(site, 0), 0);
    orw_give_shape(site, 0, ORW_LIST(orw_size_add(site->arena, half, orw_number(1)), bins));
}

static void affine_grid(orw_site *site)
{
    orw_list size = orw_site_list(site, "size");
    orw_list positions = orw_list_splice(site->arena, size, 1, 2, (orw_list){0});
    orw_give_shape(site, 0, orw_list_join(site->arena, positions, ORW_LIST(orw_number(size.count - 2))));
}

const orw_family orw_source_families[] = {
    {"Constant", constant},
    {"ConstantOfShape", constant_of_shape},
    {"Shape", shape_of},
    {"Size", size_of},
    {"Range", range},
    {"AffineGrid", affine_grid},
    {"MelWeightMatrix", mel_weights, .dtype_attribute = "output_datatype"},
    {"BlackmanWindow", .pattern = "$size", .dtype_attribute = "output_datatype"},
    {"HammingWindow", .pattern = "$size", .dtype_attribute = "output_datatype"},
    {"HannWindow", .pattern = "$size", .dtype_attribute = "output_datatype"},
    {"DequantizePacked", .pattern = "$shape", .dtype_attribute = "output_dtype"},
    {"RandomNormal", .pattern = "$shape", .dtype_attribute = "dtype"},
    {"RandomUniform", .pattern = "$shape", .dtype_attribute = "dtype"},
    {"Multinomial", .pattern = "A[0] $sample_size", .dtype_attribute = "dtype"},
    {"RandomNormalLike", orw_keep_shape, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"RandomUniformLike", orw_keep_shape, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"Bernoulli", orw_keep_shape, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"EyeLike", orw_keep_shape, .dtype_attribute = "dtype", .dtype_input = 'A'},
    {"ImageDecoder", .pattern = "? ? ?"},
    {0},
};
