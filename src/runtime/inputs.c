/* Makes up inputs. An input's values depend only on the seed, the recipe and its own name and shape. */
#include "runtime/inputs.h"

#include <math.h>
#include <string.h>

enum {
    SEQUENCE_LENGTH = 2,
    WIDEST_INTEGER = 7,
    IMAGE_STEP = 32,       /* a model that needs this size needs a multiple of it */
    MOST_BYTES = INT32_MAX /* of one input */
};

typedef struct maker {
    orw_arena *arena;
    const orw_run_options *settings;
    orw_recipe recipe;
    orw_map sizes;       /* of symbols, from given inputs and from twins */
    size_t uneven_sizes; /* how many were handed out */
    uint64_t state;
    bool avoids_zero, is_mask;
} maker;

/* Uniform in (0, 1), from the upper bits of a linear congruential generator. */
static double uniform(maker *m)
{
    m->state = m->state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(m->state >> 12) + 0.5) / 0x1p52;
}

static double normal(maker *m)
{
    double radius = sqrt(-2 * log(uniform(m)));
    return radius * cos(2 * M_PI * uniform(m));
}

static double next_real(maker *m)
{
    if (m->recipe.spread == ORW_SPREAD_POSITIVE) {
        return 0.05 + 0.9 * uniform(m);
    }
    if (m->recipe.spread != ORW_SPREAD_WIDE || m->is_mask) {
        return normal(m);
    }
    double number = 3 * normal(m);
    double chance = uniform(m);
    if (chance < 0.25) {
        number = chance < 0.08 ? 0 : round(2 * number) / 2 + 0.0; /* the sum turns -0 into 0 */
    }
    return m->avoids_zero && number == 0 ? 1 : number;
}

static int64_t next_integer(maker *m, orw_dtype_class class, size_t index)
{
    bool is_wide = m->recipe.spread == ORW_SPREAD_WIDE;
    int64_t number = 1;
    if (is_wide && class != ORW_CLASS_BOOL && !m->is_mask) {
        number = (int64_t)(uniform(m) * (2 * WIDEST_INTEGER + 1)) - (class == ORW_CLASS_SIGNED ? WIDEST_INTEGER : 0);
    } else if (index == 0) {
        number = !is_wide || m->is_mask; /* a lone condition takes both branches, and a mask is never empty */
    } else if (is_wide || m->recipe.spread == ORW_SPREAD_USUAL) {
        number = uniform(m) < 0.5;
    }
    return m->avoids_zero && number == 0 ? 2 : number;
}

static void fill_element(maker *m, orw_tensor *tensor, size_t index)
{
    static const char *const words[] = {"a", "b", "Hello world", "42"};
    const orw_dtype_info *info = orw_dtype_of(tensor->dtype);
    if (tensor->dtype == ORW_STRING) {
        const char *word = words[(size_t)(uniform(m) * 4)];
        ((orw_bytes *)tensor->data)[index] = (orw_bytes){word, strlen(word)};
    } else if (!info->ordinary) {
        /* With this bit clear, no format has a NaN or an infinity in the byte. */
        ((uint8_t *)tensor->data)[index] = (uint8_t)((unsigned)(uniform(m) * 127 + 1) & ~0x40U);
    } else if (info->class == ORW_CLASS_FLOAT) {
        orw_tensor_set_double(tensor, index, next_real(m));
    } else {
        orw_tensor_set_int(tensor, index, next_integer(m, info->class, index));
    }
}

static int64_t size_of(const maker *m, orw_dim dim)
{
    const int64_t *size = dim.symbol ? orw_map_get(&m->sizes, dim.symbol) : NULL;
    size = dim.symbol && !size ? orw_map_get(&m->settings->dims, dim.symbol) : size;
    return dim.size < 0 && size ? *size : dim.size;
}

/* Dimensions without a symbol share one size, since those of two inputs often have to agree. */
static int64_t free_size(maker *m, const char *symbol)
{
    static const int64_t sizes[] = {2, 4, 5, 6, 7};
    if (!m->recipe.is_uneven) {
        return m->recipe.free_size;
    }
    void **slot = orw_map_slot(m->arena, &m->sizes, symbol ? symbol : "");
    if (!*slot) {
        int64_t size = sizes[m->uneven_sizes++ % ORW_COUNT(sizes)];
        size *= m->recipe.free_size == IMAGE_STEP ? IMAGE_STEP : 1;
        *slot = orw_copy(m->arena, &size, sizeof size);
    }
    return *(const int64_t *)*slot;
}

static orw_tensor *make_tensor(maker *m, const orw_type *type, const orw_type *twin)
{
    const orw_type *shaped = twin && type->rank < 0 && orw_type_rank(twin) >= 0 ? twin : type;
    orw_tensor shape = {.dtype = type->dtype, .rank = shaped->rank < 0 ? 1 : shaped->rank};
    shape.dims = ORW_ARRAY(m->arena, int64_t, (size_t)shape.rank);
    for (int i = 0; i < shape.rank; i++) {
        int64_t size = shaped->rank < 0 ? ORW_UNKNOWN : size_of(m, shaped->dims[i]);
        size = twin && size < 0 && orw_type_rank(twin) == shape.rank ? size_of(m, twin->dims[i]) : size;
        shape.dims[i] = size < 0 ? free_size(m, shaped->rank < 0 ? NULL : shaped->dims[i].symbol) : size;
    }
    if (orw_tensor_bytes(&shape) < 0 || orw_tensor_bytes(&shape) > MOST_BYTES) {
        return NULL;
    }
    orw_tensor *tensor = orw_tensor_new(m->arena, shape.dtype, shape.rank, shape.dims);
    bool by_element = tensor->dtype == ORW_STRING || orw_dtype_of(tensor->dtype)->ordinary;
    for (size_t i = 0, count = by_element ? (size_t)orw_tensor_count(tensor) : tensor->size; i < count; i++) {
        fill_element(m, tensor, i);
    }
    return tensor;
}

static bool make_datum(maker *m, orw_datum *out, const orw_type *type, const orw_type *twin)
{
    if (type->kind == ORW_TYPE_OPTIONAL) {
        return make_datum(m, out, type->element, NULL);
    }
    if (type->kind == ORW_TYPE_TENSOR) {
        out->tensor = make_tensor(m, type, twin);
        return out->tensor != NULL;
    }
    out->kind = ORW_DATUM_SEQUENCE;
    out->count = SEQUENCE_LENGTH;
    out->items = ORW_ARRAY(m->arena, orw_datum, SEQUENCE_LENGTH);
    for (size_t i = 0; i < SEQUENCE_LENGTH; i++) {
        out->items[i].name = orw_format(m->arena, "%s[%zu]", out->name, i);
        if (!make_datum(m, &out->items[i], type->element, NULL)) {
            return false;
        }
    }
    return true;
}

static bool is_divisor(const orw_value *value)
{
    for (const orw_use *use = value->uses; use; use = use->next) {
        if (use->node && (orw_node_is(use->node, "Div") || orw_node_is(use->node, "Mod")) && use != use->node->inputs) {
            return true;
        }
    }
    return false;
}

/* Gives the symbols of one type the sizes that another has in their places. */
static void learn_sizes(maker *m, const orw_type *symbolic, const orw_type *sized)
{
    for (int i = 0; i < orw_type_rank(symbolic) && orw_type_rank(sized) == symbolic->rank; i++) {
        if (symbolic->dims[i].symbol && sized->dims[i].size >= 0) {
            *orw_map_slot(m->arena, &m->sizes, symbolic->dims[i].symbol) = &sized->dims[i].size;
        }
    }
}

static void learn_from(maker *m, const orw_demand *demand)
{
    const orw_datum *given = orw_data_find(&m->settings->inputs, demand->input->use.value->name);
    if (demand->twin) {
        learn_sizes(m, demand->input->type, demand->twin->type);
    }
    if (given) {
        learn_sizes(m, demand->input->type, orw_tensor_type(m->arena, given->tensor));
    }
}

static bool make_input(maker *m, orw_datum *out, const orw_demand *demand)
{
    const orw_value *value = demand->input->use.value;
    const orw_datum *given = orw_data_find(&m->settings->inputs, value->name);
    *out = given ? *given : (orw_datum){.name = value->name};
    m->state = orw_hash(value->name, strlen(value->name), m->settings->seed * 4 + m->recipe.spread);
    m->avoids_zero = is_divisor(value);
    m->is_mask = strstr(value->name, "mask") != NULL; /* models multiply masks by huge numbers */
    return given || make_datum(m, out, demand->input->type, demand->twin ? demand->twin->type : NULL);
}

bool orw_make_inputs(orw_data *out, orw_arena *arena, const orw_demands *demands, const orw_run_options *settings,
                     orw_recipe recipe)
{
    maker m = {.arena = arena, .settings = settings, .recipe = recipe};
    *out = (orw_data){0};
    for (size_t i = 0; i < demands->count; i++) {
        learn_from(&m, &demands->items[i]);
    }
    for (size_t i = 0; i < demands->count; i++) {
        orw_datum input;
        if (!make_input(&m, &input, &demands->items[i])) {
            return false;
        }
        ORW_PUSH(arena, out, input);
    }
    return !recipe.is_uneven || m.uneven_sizes > 0;
}
