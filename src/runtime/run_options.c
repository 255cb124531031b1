/* Reads the flags that say how to run. */
#include "runtime/run_options.h"

#include "base/number.h"
#include "io/npz.h"
#include "os/file.h"

#include <math.h>
#include <string.h>

static orw_status bad_flag(orw_diags *diags, const char *flag, const char *text, const char *wanted)
{
    orw_error(diags, "usage", NULL, "--%s takes %s, not '%s'", flag, wanted, text);
    return ORW_FAILED;
}

static orw_status read_seed(orw_run_options *options, const char *text, orw_diags *diags)
{
    int64_t seed = 0;
    if (text && !orw_parse_int(text, &seed)) {
        return bad_flag(diags, "seed", text, "a whole number");
    }
    options->seed = (uint64_t)seed;
    return ORW_OK;
}

static orw_status read_tolerance(double *out, const orw_options *flags, const char *flag, orw_diags *diags)
{
    const char *text = orw_options_get(flags, flag);
    *out = -1;
    if (text && !(orw_parse_double(text, out) && *out >= 0 && isfinite(*out))) {
        return bad_flag(diags, flag, text, "a number that is not negative");
    }
    return ORW_OK;
}

static orw_status read_dim(orw_run_options *options, orw_arena *arena, const char *text, orw_diags *diags)
{
    const char *equals = strrchr(text, '=');
    int64_t *size = ORW_NEW(arena, int64_t);
    if (!equals || equals == text || !orw_parse_int(equals + 1, size) || *size < 0) {
        return bad_flag(diags, "dim", text, "a name and a size, as in batch=4");
    }
    const char *name = orw_strndup(arena, text, (size_t)(equals - text));
    *orw_map_slot(arena, &options->dims, name) = size;
    ORW_PUSH(arena, &options->dim_names, name);
    return ORW_OK;
}

static orw_status read_input(orw_run_options *options, orw_arena *arena, const char *text, orw_diags *diags)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) {
        return bad_flag(diags, "input", text, "a name and a file, as in X=x.npy");
    }
    orw_datum input = {.name = orw_strndup(arena, text, (size_t)(equals - text))};
    if (orw_data_find(&options->inputs, input.name)) {
        return bad_flag(diags, "input", text, "each name once");
    }
    orw_bytes file;
    int error = orw_read_all(&file, arena, equals + 1, SIZE_MAX / 2);
    const char *problem = NULL;
    if (error) {
        problem = strerror(error);
    } else {
        input.tensor = orw_npy_parse(arena, file, &problem);
    }
    if (!input.tensor) {
        orw_diag *diag = orw_error(diags, "bad-input", equals + 1, "cannot read input '%s': %s", input.name, problem);
        orw_diag_help(diag, "write one array with numpy.save");
        return ORW_FAILED;
    }
    ORW_PUSH(arena, &options->inputs, input);
    return ORW_OK;
}

static bool is_filed_as_input(const orw_array *array)
{
    return strncmp(array->name, "in/", strlen("in/")) == 0;
}

/* An archive that files its inputs under "in/" may hold other things too. An array of --input wins. */
static orw_status read_archive(orw_run_options *options, orw_arena *arena, const char *path, orw_diags *diags)
{
    orw_arrays arrays;
    ORW_TRY(orw_npz_read(&arrays, arena, path, diags));
    size_t prefix = 0;
    for (size_t i = 0; i < arrays.count; i++) {
        if (is_filed_as_input(&arrays.items[i])) {
            prefix = strlen("in/");
        }
    }
    for (size_t i = 0; i < arrays.count; i++) {
        const orw_array *array = &arrays.items[i];
        if ((prefix == 0 || is_filed_as_input(array)) && !orw_data_find(&options->inputs, array->name + prefix)) {
            ORW_PUSH(arena, &options->inputs, (orw_datum){.name = array->name + prefix, .tensor = array->tensor});
        }
    }
    return ORW_OK;
}

orw_status orw_run_options_read(orw_run_options *out, orw_arena *arena, const orw_options *flags, orw_diags *diags)
{
    *out = (orw_run_options){.libraries = orw_options_all(arena, flags, "ops-library")};
    ORW_TRY(read_seed(out, orw_options_get(flags, "seed"), diags));
    ORW_TRY(read_tolerance(&out->rtol, flags, "rtol", diags));
    ORW_TRY(read_tolerance(&out->atol, flags, "atol", diags));
    for (size_t i = 0; i < flags->count; i++) {
        if (strcmp(flags->items[i].name, "dim") == 0) {
            ORW_TRY(read_dim(out, arena, flags->items[i].value, diags));
        } else if (strcmp(flags->items[i].name, "input") == 0) {
            ORW_TRY(read_input(out, arena, flags->items[i].value, diags));
        }
    }
    out->archive = orw_options_get(flags, "inputs");
    if (out->archive) {
        ORW_TRY(read_archive(out, arena, out->archive, diags));
    }
    out->lists_layers = orw_options_on(flags, "layers");
    return orw_runtime_open(&out->runtime, arena, diags);
}
