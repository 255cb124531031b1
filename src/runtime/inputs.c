/* Makes up inputs. An input's values depend only on the seed, the recipe and its own name and shape. */
#include "runtime/inputs.h"

#include "base/bounds.h"
#include "base/size_expression.h"
#include "pass/bodies.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    SEQUENCE_LENGTH = 2,
    WIDEST_INTEGER = 7,
    IMAGE_STEP = 32,       /* a model that needs this size needs a multiple of it */
    MOST_BYTES = INT32_MAX /* of one input */
};

typedef struct input_maker {
    orw_arena *arena;
    const orw_run_options *options;
    orw_recipe recipe;
    const orw_demands *demands;
    bool frees_unknown_names; /* in the formula at hand */
    orw_map sizes;            /* of symbols, from given inputs and from twins */
    size_t uneven_sizes;      /* how many were handed out */
    uint64_t state;
    bool avoids_zero, is_mask;
} input_maker;

/* Uniform in (0, 1), from the upper bits of a linear congruential generator. */
static double uniform(input_maker *maker)
{
    maker->state = maker->state * 6364136223846793005U + 1442695040888963407U;
    return ((double)(maker->state >> 12) + 0.5) / 0x1p52;
}

static double normal(input_maker *maker)
{
    double radius = sqrt(-2 * log(uniform(maker)));
    return radius * cos(2 * M_PI * uniform(maker));
}

static double next_real(input_maker *maker)
{
    if (maker->recipe.spread == ORW_SPREAD_POSITIVE) {
        return 0.05 + 0.9 * uniform(maker);
    }
    if (maker->recipe.spread != ORW_SPREAD_WIDE || maker->is_mask) {
        return normal(maker);
    }
    double number = 3 * normal(maker);
    double chance = uniform(maker);
    if (chance < 0.08) {
        number = 0;
    } else if (chance < 0.25) {
        number = round(2 * number) / 2 + 0.0; /* the sum turns -0 into 0 */
    }
    return maker->avoids_zero && number == 0 ? 1 : number;
}

static int64_t next_integer(input_maker *maker, orw_dtype_class class, size_t index)
{
    bool is_wide = maker->recipe.spread == ORW_SPREAD_WIDE;
    int64_t number = 1;
    if (is_wide && class != ORW_CLASS_BOOL && !maker->is_mask) {
        number =
            (int64_t)(uniform(maker) * (2 * WIDEST_INTEGER + 1)) - (class == ORW_CLASS_SIGNED ? WIDEST_INTEGER : 0);
    } else if (index == 0) {
        number = !is_wide || maker->is_mask; /* a lone condition takes both branches, and a mask is never empty */
    } else if (is_wide || maker->recipe.spread == ORW_SPREAD_USUAL) {
        number = uniform(maker) < 0.5;
    }
    return maker->avoids_zero && number == 0 ? 2 : number;
}

static void fill_element(input_maker *maker, orw_tensor *tensor, size_t index)
{
    static const char *const words[] = {"a", "b", "Hello world", "42"};
    const orw_dtype_info *info = orw_dtype_of(tensor->dtype);
    if (tensor->dtype == ORW_STRING) {
        const char *word = words[(size_t)(uniform(maker) * 4)];
        ((orw_bytes *)tensor->data)[index] = (orw_bytes){word, strlen(word)};
    } else if (!info->ordinary) {
        /* With this bit clear, no format has a NaN or an infinity in the byte. */
        ((uint8_t *)tensor->data)[index] = (uint8_t)((unsigned)(uniform(maker) * 127 + 1) & ~0x40U);
    } else if (info->class == ORW_CLASS_FLOAT) {
        orw_tensor_set_double(tensor, index, next_real(maker));
    } else {
        orw_tensor_set_int(tensor, index, next_integer(maker, info->class, index));
    }
}

/* Negative if nothing fixes it. */
static int64_t size_of(const input_maker *maker, orw_dim dim)
{
    if (dim.size >= 0 || !dim.symbol) {
        return dim.size;
    }
    const int64_t *size = orw_map_get(&maker->sizes, dim.symbol);
    if (!size) {
        size = orw_map_get(&maker->options->dims, dim.symbol);
    }
    return size ? *size : ORW_UNKNOWN;
}

/* Dimensions without a symbol share one size, since those of two inputs often have to agree. */
static int64_t free_size(input_maker *maker, const char *symbol)
{
    static const int64_t sizes[] = {2, 4, 5, 6, 7};
    if (!maker->recipe.is_uneven) {
        return maker->recipe.free_size;
    }
    void **slot = orw_map_slot(maker->arena, &maker->sizes, symbol ? symbol : "");
    if (!*slot) {
        int64_t size = sizes[maker->uneven_sizes++ % ORW_COUNT(sizes)];
        if (maker->recipe.free_size == IMAGE_STEP) {
            size *= IMAGE_STEP;
        }
        *slot = orw_copy(maker->arena, &size, sizeof size);
    }
    return *(const int64_t *)*slot;
}

static bool names_a_dimension(const orw_demands *demands, const char *name)
{
    for (size_t i = 0; i < demands->count; i++) {
        const orw_type *type = demands->items[i].input->type;
        for (int axis = 0; axis < orw_type_rank(type); axis++) {
            if (type->dims[axis].symbol && strcmp(type->dims[axis].symbol, name) == 0) {
                return true;
            }
        }
    }
    return false;
}

static int64_t size_of_name(void *closure, orw_bytes text)
{
    input_maker *maker = closure;
    const char *name = orw_strndup(maker->arena, text.data, text.size);
    int64_t size = size_of(maker, (orw_dim){ORW_UNKNOWN, name});
    if (size < 0 && (maker->frees_unknown_names || names_a_dimension(maker->demands, name))) {
        return free_size(maker, name);
    }
    return size;
}

/* "batch-size" is one name, unless both of its words name dimensions. But no name has a plus or a star. */
static int64_t open_size(input_maker *maker, const char *symbol)
{
    int64_t size;
    maker->frees_unknown_names = symbol && strpbrk(symbol, "+*");
    if (symbol && orw_size_evaluate(&size, symbol, size_of_name, maker)) {
        return size;
    }
    return free_size(maker, symbol);
}

static int64_t choose_size(input_maker *maker, const orw_type *type, const orw_type *twin, int axis)
{
    if (type->rank < 0) {
        return free_size(maker, NULL);
    }
    int64_t size = size_of(maker, type->dims[axis]);
    if (size < 0 && twin && orw_type_rank(twin) == type->rank) {
        size = size_of(maker, twin->dims[axis]);
    }
    return size < 0 ? open_size(maker, type->dims[axis].symbol) : size;
}

/* It must hold only 0 and 1, since models multiply masks by huge numbers. */
static bool is_mask(const orw_value *input)
{
    return strstr(input->name, "mask") != NULL;
}

/* The sum of the open sizes that the other inputs have behind their batch, or 0 if `own` is one of them. */
static int64_t total_length(input_maker *maker, const char *own)
{
    orw_strings counted = {0};
    int64_t total = 0;
    for (size_t i = 0; i < maker->demands->count; i++) {
        const orw_declaration *input = maker->demands->items[i].input;
        for (int axis = 1; axis < orw_type_rank(input->type) && !is_mask(input->use.value); axis++) {
            const char *symbol = input->type->dims[axis].symbol;
            if (symbol && !orw_strings_have(&counted, symbol)) {
                ORW_PUSH(maker->arena, &counted, symbol);
                total += (int64_t)orw_smaller((uint64_t)choose_size(maker, input->type, NULL, axis), MOST_BYTES);
            }
        }
    }
    return own && orw_strings_have(&counted, own) ? 0 : total;
}

static orw_tensor *make_tensor(input_maker *maker, const orw_type *type, const orw_type *twin)
{
    const orw_type *shaped = type;
    if (type->rank < 0 && twin && orw_type_rank(twin) >= 0) {
        shaped = twin;
    }
    orw_tensor shape = {.dtype = type->dtype, .rank = shaped->rank < 0 ? 1 : shaped->rank};
    shape.dims = ORW_ARRAY(maker->arena, int64_t, (size_t)shape.rank);
    for (int i = 0; i < shape.rank; i++) {
        shape.dims[i] = choose_size(maker, shaped, twin, i);
    }
    if (maker->recipe.has_cache && maker->is_mask && shaped->rank >= 2) {
        orw_dim last = shaped->dims[shaped->rank - 1];
        int64_t total = size_of(maker, last) < 0 ? total_length(maker, last.symbol) : 0;
        if (total > 0) {
            shape.dims[shape.rank - 1] = total;
        }
    }
    if (orw_tensor_bytes(&shape) < 0 || orw_tensor_bytes(&shape) > MOST_BYTES) {
        return NULL;
    }
    orw_tensor *tensor = orw_tensor_new(maker->arena, shape.dtype, shape.rank, shape.dims);
    bool by_element = tensor->dtype == ORW_STRING || orw_dtype_of(tensor->dtype)->ordinary;
    for (size_t i = 0, count = by_element ? (size_t)orw_tensor_count(tensor) : tensor->size; i < count; i++) {
        fill_element(maker, tensor, i);
    }
    return tensor;
}

static bool make_datum(input_maker *maker, orw_datum *out, const orw_type *type, const orw_type *twin)
{
    if (type->kind == ORW_TYPE_OPTIONAL) {
        return make_datum(maker, out, type->element, NULL);
    }
    if (type->kind == ORW_TYPE_TENSOR) {
        out->tensor = make_tensor(maker, type, twin);
        return out->tensor != NULL;
    }
    assert(type->kind == ORW_TYPE_SEQUENCE); /* orw_demands_check() refuses the others */
    out->kind = ORW_DATUM_SEQUENCE;
    out->count = SEQUENCE_LENGTH;
    out->items = ORW_ARRAY(maker->arena, orw_datum, SEQUENCE_LENGTH);
    for (size_t i = 0; i < SEQUENCE_LENGTH; i++) {
        out->items[i].name = orw_format(maker->arena, "%s[%zu]", out->name, i);
        if (!make_datum(maker, &out->items[i], type->element, NULL)) {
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
static void learn_sizes(input_maker *maker, const orw_type *symbolic, const orw_type *sized)
{
    for (int i = 0; i < orw_type_rank(symbolic) && orw_type_rank(sized) == symbolic->rank; i++) {
        if (symbolic->dims[i].symbol && sized->dims[i].size >= 0) {
            *orw_map_slot(maker->arena, &maker->sizes, symbolic->dims[i].symbol) = &sized->dims[i].size;
        }
    }
}

static void learn_from(input_maker *maker, const orw_input_demand *demand)
{
    const orw_datum *given = orw_data_find(&maker->options->inputs, demand->input->use.value->name);
    if (demand->twin) {
        learn_sizes(maker, demand->input->type, demand->twin->type);
    }
    if (given) {
        learn_sizes(maker, demand->input->type, orw_tensor_type(maker->arena, given->tensor));
    }
}

static bool make_input(input_maker *maker, orw_datum *out, const orw_input_demand *demand)
{
    const orw_value *value = demand->input->use.value;
    const orw_datum *given = orw_data_find(&maker->options->inputs, value->name);
    if (given) {
        *out = *given;
        return true;
    }
    *out = (orw_datum){.name = value->name};
    maker->state = orw_hash(value->name, strlen(value->name), maker->options->seed * 4 + maker->recipe.spread);
    maker->avoids_zero = is_divisor(value);
    maker->is_mask = is_mask(value);
    const orw_type *twin = demand->twin ? demand->twin->type : NULL;
    if (!make_datum(maker, out, demand->input->type, twin)) {
        return false;
    }
    /* If the other model takes another type, both get values that either can hold. */
    orw_datum narrowed = orw_datum_cast(maker->arena, out, orw_innermost_dtype(twin));
    *out = orw_datum_cast(maker->arena, &narrowed, orw_innermost_dtype(demand->input->type));
    return true;
}

bool orw_make_inputs(orw_data *out, orw_arena *arena, const orw_demands *demands, const orw_run_options *options,
                     orw_recipe recipe)
{
    input_maker maker = {.arena = arena, .options = options, .recipe = recipe, .demands = demands};
    *out = (orw_data){0};
    for (size_t i = 0; i < demands->count; i++) {
        learn_from(&maker, &demands->items[i]);
    }
    for (size_t i = 0; i < demands->count; i++) {
        orw_datum input;
        if (!make_input(&maker, &input, &demands->items[i])) {
            return false;
        }
        ORW_PUSH(arena, out, input);
    }
    return !recipe.is_uneven || maker.uneven_sizes > 0;
}

orw_data orw_data_cast_for(orw_arena *arena, const orw_data *inputs, const orw_model *model)
{
    orw_map declared = {0};
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        orw_declaration *input = model->graph->inputs.items[i];
        *orw_map_slot(arena, &declared, input->use.value->name) = input;
    }
    orw_data cast = {0};
    for (size_t i = 0; i < inputs->count; i++) {
        const orw_declaration *input = orw_map_get(&declared, inputs->items[i].name);
        assert(input);
        ORW_PUSH(arena, &cast, orw_datum_cast(arena, &inputs->items[i], orw_innermost_dtype(input->type)));
    }
    return cast;
}
