/* Checks gradients: nudges single input elements, and compares the outputs' change with their prediction. */
#include "verify/gradient_check.h"

#include "runtime/session.h"

#include <math.h>

enum {
    MOST_PROBES = 12, /* of one input */
    FREE_SIZE = 3
};

/* The nudge balances rounding against curvature. */
#define FLOAT_NUDGE 4e-3
#define FLOAT_TOLERANCE 5e-3
#define DOUBLE_NUDGE 1e-5
#define DOUBLE_TOLERANCE 1e-4

typedef struct gradient_prober {
    orw_arena *arena;
    orw_diags *diags;
    const char *path;
    orw_session *forward;
    orw_outcome base;     /* of the forward model */
    orw_outcome backward; /* on the same inputs, and the seeds */
    bool is_precise;      /* every float of the interface is a double */
} gradient_prober;

static const orw_tensor *gradient_of(const gradient_prober *prober, const orw_data *data, const orw_datum *datum)
{
    const orw_datum *gradient = orw_data_find(data, orw_format(prober->arena, "%s_grad", datum->name));
    return gradient && datum->tensor ? gradient->tensor : NULL;
}

static bool is_finite(const orw_data *data)
{
    for (size_t i = 0; i < data->count; i++) {
        if (data->items[i].tensor) {
            orw_statistics found = orw_tensor_statistics(data->items[i].tensor);
            if (found.nans + found.infinities > 0) {
                return false;
            }
        }
    }
    return true;
}

static bool has_dtype(const orw_outcome *outcome, orw_dtype dtype)
{
    const orw_data *sides[] = {&outcome->inputs, &outcome->outputs};
    for (size_t i = 0; i < ORW_COUNT(sides); i++) {
        for (size_t k = 0; k < sides[i]->count; k++) {
            if (sides[i]->items[k].tensor && sides[i]->items[k].tensor->dtype == dtype) {
                return true;
            }
        }
    }
    return false;
}

/* Logarithms, roots and inverse functions need the second kind of input. */
static orw_status run_forward(gradient_prober *prober, const orw_model *model, const orw_run_options *options)
{
    static const orw_spread spreads[] = {ORW_SPREAD_USUAL, ORW_SPREAD_POSITIVE};
    orw_demands demands = orw_demands_of(prober->arena, model, options);
    const char *problem = "its inputs are too large";
    ORW_TRY(orw_demands_check(&demands, model, options, prober->diags));
    for (size_t i = 0; problem && i < ORW_COUNT(spreads); i++) {
        prober->base = (orw_outcome){0};
        if (orw_make_inputs(&prober->base.inputs, prober->arena, &demands, options,
                            (orw_recipe){spreads[i], FREE_SIZE})) {
            problem = orw_session_run(prober->forward, prober->arena, &prober->base);
            if (!problem && !is_finite(&prober->base.outputs)) {
                problem = "its results are not finite";
            }
        }
    }
    if (!problem && (has_dtype(&prober->base, ORW_FLOAT16) || has_dtype(&prober->base, ORW_BFLOAT16))) {
        problem = "16-bit floats are too coarse";
    }
    if (problem) {
        orw_error(prober->diags, "cannot-run", prober->path, "the model gives no finite differences: %s", problem);
        return ORW_FAILED;
    }
    prober->is_precise = !has_dtype(&prober->base, ORW_FLOAT);
    return ORW_OK;
}

/* Weights of both signs without a short period, so that no misplaced element goes unseen. */
static orw_datum seed_for(const gradient_prober *prober, const orw_datum *output, size_t position)
{
    orw_tensor *seed = orw_tensor_copy(prober->arena, output->tensor);
    for (size_t i = 0, count = (size_t)orw_tensor_count(seed); i < count; i++) {
        orw_tensor_set_double(seed, i, cos((double)(i * i + i + position)));
    }
    return (orw_datum){.name = orw_format(prober->arena, "%s_grad", output->name), .tensor = seed};
}

static orw_status run_backward(gradient_prober *prober, orw_model *model, const orw_run_options *options)
{
    orw_session *session;
    ORW_TRY(orw_session_open(&session, prober->arena, model, NULL, options, prober->diags));
    for (size_t i = 0; i < prober->base.inputs.count; i++) {
        ORW_PUSH(prober->arena, &prober->backward.inputs, prober->base.inputs.items[i]);
    }
    for (size_t i = 0; i < prober->base.outputs.count; i++) {
        const orw_datum *output = &prober->base.outputs.items[i];
        if (output->tensor && orw_dtype_is_float(output->tensor->dtype)) {
            ORW_PUSH(prober->arena, &prober->backward.inputs, seed_for(prober, output, i));
        }
    }
    const char *problem = orw_session_run(session, prober->arena, &prober->backward);
    if (problem) {
        orw_error(prober->diags, "cannot-run", prober->path, "the backward graph does not run: %s", problem);
        return ORW_REFUSED;
    }
    return ORW_OK;
}

/* The change in the sum of the outputs, weighted by their seeds; NaN if their sizes change. */
static double change_in(const gradient_prober *prober, const orw_data *outputs)
{
    double change = 0;
    for (size_t i = 0; i < outputs->count; i++) {
        const orw_tensor *seed = gradient_of(prober, &prober->backward.inputs, &outputs->items[i]);
        if (seed && orw_tensor_count(seed) != orw_tensor_count(outputs->items[i].tensor)) {
            return NAN;
        }
        for (size_t k = 0; seed && k < (size_t)orw_tensor_count(seed); k++) {
            change += orw_tensor_get_double(seed, k) * (orw_tensor_get_double(outputs->items[i].tensor, k) -
                                                        orw_tensor_get_double(prober->base.outputs.items[i].tensor, k));
        }
    }
    return change;
}

static double one_sided_slope(const gradient_prober *prober, size_t input, size_t element, double nudge)
{
    orw_outcome nudged = {.inputs = prober->base.inputs};
    nudged.inputs.items = orw_copy(prober->arena, nudged.inputs.items, nudged.inputs.count * sizeof(orw_datum));
    orw_tensor *tensor = orw_tensor_copy(prober->arena, nudged.inputs.items[input].tensor);
    double start = orw_tensor_get_double(tensor, element);
    orw_tensor_set_double(tensor, element, start + nudge);
    nudged.inputs.items[input].tensor = tensor;
    if (orw_session_run(prober->forward, prober->arena, &nudged)) {
        return NAN;
    }
    return change_in(prober, &nudged.outputs) / (orw_tensor_get_double(tensor, element) - start);
}

/* Near a kink the slopes on its two sides differ, and any gradient between them is right. */
static orw_status check_element(const gradient_prober *prober, size_t input, const orw_tensor *gradient, size_t element)
{
    double nudge = prober->is_precise ? DOUBLE_NUDGE : FLOAT_NUDGE;
    double up = one_sided_slope(prober, input, element, nudge);
    double down = one_sided_slope(prober, input, element, -nudge);
    double slope = (up + down) / 2;
    double slack = fabs(up - down) / 2 + (prober->is_precise ? DOUBLE_TOLERANCE : FLOAT_TOLERANCE) * (1 + fabs(slope));
    double found = orw_tensor_get_double(gradient, element);
    if (!isfinite(slope) || fabs(found - slope) <= slack) {
        return ORW_OK;
    }
    orw_error(prober->diags, "wrong-gradient", prober->path,
              "element %zu of '%s_grad' is %.4g, but finite differences give %.4g", element,
              prober->base.inputs.items[input].name, found, slope);
    return ORW_REFUSED;
}

static orw_status check_input(const gradient_prober *prober, size_t input)
{
    const orw_datum *datum = &prober->base.inputs.items[input];
    const orw_tensor *gradient = gradient_of(prober, &prober->backward.outputs, datum);
    if (!gradient) {
        return ORW_OK;
    }
    const orw_type *type = orw_tensor_type(prober->arena, gradient);
    if (!orw_type_equal(type, orw_tensor_type(prober->arena, datum->tensor))) {
        orw_error(prober->diags, "wrong-gradient", prober->path, "'%s_grad' is %s, but the input is %s", datum->name,
                  orw_type_describe(prober->arena, type), orw_datum_describe(prober->arena, datum));
        return ORW_REFUSED;
    }
    size_t count = (size_t)orw_tensor_count(gradient);
    size_t probes = count < MOST_PROBES ? count : MOST_PROBES;
    for (size_t i = 0; i < probes; i++) {
        ORW_TRY(check_element(prober, input, gradient, probes > 1 ? i * (count - 1) / (probes - 1) : 0));
    }
    return ORW_OK;
}

orw_status orw_check_gradients(orw_verdict *out, orw_arena *arena, orw_model *forward, orw_model *backward,
                               const orw_run_options *options, orw_diags *diags)
{
    gradient_prober prober = {.arena = arena, .diags = diags, .path = forward->path};
    *out = (orw_verdict){0};
    ORW_TRY(orw_session_open(&prober.forward, arena, forward, NULL, options, diags));
    ORW_TRY(run_forward(&prober, forward, options));
    out->first_ran = true;
    orw_status status = run_backward(&prober, backward, options);
    for (size_t i = 0; i < prober.base.inputs.count && status == ORW_OK; i++) {
        status = check_input(&prober, i);
    }
    return status == ORW_OK ? ORW_OK : ORW_REFUSED;
}
