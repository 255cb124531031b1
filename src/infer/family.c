/* Finding an operator's family, its outputs' element types, and the shapes that a pattern gives. */
#include "infer/family.h"

#include "infer/engine.h"

#include <stdlib.h>
#include <string.h>

static const orw_family *const groups[] = {
    orw_elementwise_families, orw_layout_families, orw_indexing_families, orw_source_families,  orw_algebra_families,
    orw_window_families,      orw_layer_families,  orw_sequence_families, orw_control_families, orw_ml_families,
};

const orw_family *orw_family_of(const orw_operator *op)
{
    for (size_t i = 0; i < ORW_COUNT(groups); i++) {
        for (const orw_family *family = groups[i]; family->name; family++) {
            if (*family->name == *op->name && strcmp(family->name, op->name) == 0) {
                return family;
            }
        }
    }
    return NULL;
}

static const orw_family *cached_family(orw_model *model, const orw_operator *op)
{
    size_t count;
    size_t index = (size_t)(op - orw_operators(&count));
    if (!model->families) {
        model->families = ORW_ARRAY(model->arena, const orw_family *, count);
    }
    if (!model->families[index]) {
        model->families[index] = orw_family_of(op);
    }
    return model->families[index];
}

static orw_dtype dtype_by_signature(const orw_site *site, const orw_formal *output)
{
    orw_dtype dtype = orw_type_set_only(&site->schema->types[output->variable]);
    for (size_t i = 0; !dtype && output->is_tied && i < site->node->input_count; i++) {
        const orw_formal *input = orw_schema_input(site->schema, i);
        if (input && input->is_tied && input->variable == output->variable) {
            dtype = orw_type_dtype(orw_site_type(site, i));
        }
    }
    return dtype;
}

static orw_dtype dtype_by_family(const orw_site *site)
{
    const orw_family *family = site->family;
    orw_site asking = *site; /* an unknown element type leaves the shapes as certain as they were */
    int64_t number = family->dtype_attribute ? orw_site_int(&asking, family->dtype_attribute, 0) : 0;
    if (number != 0 || asking.is_uncertain || !family->dtype_input) {
        return number > 0 && number < ORW_DTYPE_COUNT ? (orw_dtype)number : ORW_UNDEFINED;
    }
    return orw_type_dtype(orw_site_type(site, (size_t)(family->dtype_input - 'A')));
}

static void give_dtypes(orw_site *site)
{
    const orw_formal *previous = NULL;
    orw_dtype dtype = ORW_UNDEFINED;
    for (size_t i = 0; i < site->node->output_count; i++) {
        const orw_formal *output = orw_schema_output(site->schema, i);
        if (output && output != previous) {
            dtype = dtype_by_signature(site, output);
            /* The attribute speaks for an output that is tied to no input, or for the only output. */
            bool is_open = site->family && (i > 0 || site->schema->output_count == 1);
            dtype = !dtype && is_open ? dtype_by_family(site) : dtype;
        }
        orw_give_dtype(site, i, output ? dtype : ORW_UNDEFINED);
        previous = output;
    }
}

static int64_t read_number(const char **cursor, int64_t fallback)
{
    char *end;
    int64_t number = strtoll(*cursor, &end, 10);
    bool found = end != *cursor;
    *cursor = end;
    return found ? number : fallback;
}

static orw_list read_input_sizes(orw_site *site, const char *word)
{
    orw_list shape = orw_site_shape(site, (size_t)(*word - 'A'));
    if (word[1] != '[') {
        return shape;
    }
    const char *cursor = word + 2;
    int64_t from = read_number(&cursor, 0);
    if (*cursor++ == ']') {
        return orw_list_filled(site->arena, 1, orw_list_at(shape, from));
    }
    return orw_list_part(shape, from, read_number(&cursor, ORW_MAX_LIST));
}

static orw_list read_word(orw_site *site, const char *word, size_t length)
{
    if (*word == '$') {
        return orw_site_list(site, orw_strndup(site->arena, word + 1, length - 1));
    }
    if (*word >= 'A') {
        return read_input_sizes(site, word);
    }
    return orw_list_filled(site->arena, 1, *word == '?' ? orw_unknown() : orw_number(read_number(&word, 0)));
}

static void give_pattern(orw_site *site, const char *cursor)
{
    size_t output = 0;
    do {
        orw_list shape = {0};
        while (*cursor && *cursor != ';') {
            size_t length = strcspn(cursor, " ;");
            shape = length ? orw_list_join(site->arena, shape, read_word(site, cursor, length)) : shape;
            cursor += length ? length : 1;
        }
        orw_give_shape(site, output++, shape);
    } while (*cursor++);
}

void orw_apply_family(orw_site *site)
{
    site->family = cached_family(site->node->graph->model, site->schema->op);
    give_dtypes(site);
    if (site->family && site->family->shape) {
        site->family->shape(site);
    } else if (site->family && site->family->pattern) {
        give_pattern(site, site->family->pattern);
    }
}

void orw_keep_shape(orw_site *site)
{
    const orw_type *input = orw_site_type(site, 0);
    if (orw_type_rank(input) >= 0 && input->dtype == orw_type_dtype(site->results[0].type)) {
        orw_give_type(site, 0, input);
    } else {
        orw_give_shape(site, 0, orw_site_shape(site, 0));
    }
}
