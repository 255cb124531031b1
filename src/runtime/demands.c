/* Which inputs a run needs, and whether the user's flags fit them. */
#include "runtime/inputs.h"

#include "base/suggest.h"

#include <inttypes.h>
#include <string.h>

orw_demands orw_demands_of(orw_arena *arena, const orw_model *model, const orw_run_options *options)
{
    orw_demands demands = {0};
    for (size_t i = 0; i < model->graph->inputs.count; i++) {
        const orw_declaration *input = model->graph->inputs.items[i];
        if (!input->use.value->is_initializer || orw_data_find(&options->inputs, input->use.value->name)) {
            ORW_PUSH(arena, &demands, (orw_input_demand){input, NULL});
        }
    }
    return demands;
}

static bool fits(const orw_type *type, const orw_tensor *tensor)
{
    if (type && type->kind == ORW_TYPE_OPTIONAL) {
        type = type->element;
    }
    if (!type || orw_type_dtype(type) != tensor->dtype || (type->rank >= 0 && type->rank != tensor->rank)) {
        return false;
    }
    for (int i = 0; i < type->rank; i++) {
        if (type->dims[i].size >= 0 && type->dims[i].size != tensor->dims[i]) {
            return false;
        }
    }
    return true;
}

/* For a tensor that fits its type. */
static orw_status check_sizes(const orw_type *type, const orw_datum *given, const orw_run_options *options,
                              const char *path, orw_diags *diags)
{
    for (int i = 0; i < orw_type_rank(type); i++) {
        const char *symbol = type->dims[i].symbol;
        const int64_t *size = symbol ? orw_map_get(&options->dims, symbol) : NULL;
        if (size && *size != given->tensor->dims[i]) {
            orw_diag *diag = orw_error(diags, "bad-input", path,
                                       "--dim makes '%s' %" PRId64 ", but the file of input '%s' makes it %" PRId64,
                                       symbol, *size, given->name, given->tensor->dims[i]);
            orw_diag_help(diag, "leave out --dim, since the file gives the size");
            return ORW_FAILED;
        }
    }
    return ORW_OK;
}

static orw_status check_given(const orw_demands *demands, const orw_datum *given, const orw_run_options *options,
                              const char *path, orw_diags *diags)
{
    orw_nearest nearest = {.typed = given->name};
    for (size_t i = 0; i < demands->count; i++) {
        const orw_declaration *input = demands->items[i].input;
        orw_nearest_offer(&nearest, input->use.value->name);
        if (strcmp(input->use.value->name, given->name) != 0) {
            continue;
        }
        if (fits(input->type, given->tensor)) {
            return check_sizes(input->type, given, options, path, diags);
        }
        orw_diag *diag =
            orw_error(diags, "bad-input", path, "input '%s' is %s, but its file holds %s", given->name,
                      orw_type_describe(diags->arena, input->type), orw_datum_describe(diags->arena, given));
        orw_diag_help(diag, "save the array with that type and shape");
        return ORW_FAILED;
    }
    orw_diag *diag = orw_error(diags, "bad-input", path, "no input is named '%s'", given->name);
    orw_diag_help(diag, "`onnxrw info` lists the inputs");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static bool has_symbol(const orw_declaration *input, orw_nearest *nearest)
{
    for (const orw_type *type = input ? input->type : NULL; type; type = type->element) {
        for (int i = 0; type->kind == ORW_TYPE_TENSOR && i < type->rank; i++) {
            const char *symbol = type->dims[i].symbol;
            if (symbol && strcmp(symbol, nearest->typed) == 0) {
                return true;
            }
            if (symbol) {
                orw_nearest_offer(nearest, symbol);
            }
        }
    }
    return false;
}

static orw_status check_dim(const orw_demands *demands, const char *name, const char *path, orw_diags *diags)
{
    orw_nearest nearest = {.typed = name};
    for (size_t i = 0; i < demands->count; i++) {
        if (has_symbol(demands->items[i].input, &nearest) || has_symbol(demands->items[i].twin, &nearest)) {
            return ORW_OK;
        }
    }
    orw_diag *diag = orw_error(diags, "bad-input", path, "no input has a dimension named '%s'", name);
    orw_diag_help(diag, "`onnxrw info` shows the inputs' shapes");
    orw_diag_suggest(diag, nearest.best);
    return ORW_FAILED;
}

static bool can_make_up(const orw_type *type)
{
    while (type && (type->kind == ORW_TYPE_OPTIONAL || type->kind == ORW_TYPE_SEQUENCE)) {
        type = type->element;
    }
    return orw_type_dtype(type) > ORW_UNDEFINED && orw_type_dtype(type) <= ORW_ORT_LAST_SHARED_DTYPE;
}

/* A command may run a model many times, and warns at the first. */
static void warn_of_made_up(const char *name, const char *archive, orw_diags *diags)
{
    const char *message = orw_format(diags->arena, "has no input '%s', so that gets random values", name);
    for (size_t i = 0; i < diags->list.count; i++) {
        if (strcmp(diags->list.items[i]->message, message) == 0) {
            return;
        }
    }
    orw_warning(diags, "input-made-up", archive, "%s", message);
}

orw_status orw_demands_check(const orw_demands *demands, const orw_model *model, const orw_run_options *options,
                             orw_diags *diags)
{
    for (size_t i = 0; i < options->inputs.count; i++) {
        ORW_TRY(check_given(demands, &options->inputs.items[i], options, model->path, diags));
    }
    for (size_t i = 0; i < options->dim_names.count; i++) {
        ORW_TRY(check_dim(demands, options->dim_names.items[i], model->path, diags));
    }
    for (size_t i = 0; i < demands->count; i++) {
        const orw_declaration *input = demands->items[i].input;
        if (!can_make_up(input->type)) {
            orw_diag *diag =
                orw_error(diags, "cannot-run", model->path, "cannot make a value for input '%s', which is %s",
                          input->use.value->name, orw_type_describe(diags->arena, input->type));
            orw_diag_help(diag, "only tensors, and sequences and optionals of them, can be fed");
            return ORW_FAILED;
        }
        if (options->archive && !orw_data_find(&options->inputs, input->use.value->name)) {
            warn_of_made_up(input->use.value->name, options->archive, diags);
        }
    }
    return ORW_OK;
}
