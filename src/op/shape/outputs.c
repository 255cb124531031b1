/* Giving a node's outputs their element types, and the shapes that its row calls for. */
#include "op/row.h"

#include <stdlib.h>
#include <string.h>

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

static orw_dtype dtype_by_row(const orw_site *site)
{
    const orw_op_row *row = site->row;
    orw_site asking = *site; /* an unknown element type leaves the shapes as certain as they were */
    int64_t number = 0;
    if (row->dtype_attribute) {
        number = orw_site_int(&asking, row->dtype_attribute, 0);
    }
    if (number != 0 || asking.is_uncertain || !row->dtype_input) {
        if (number > 0 && number < ORW_DTYPE_COUNT) {
            return (orw_dtype)number;
        }
        return ORW_UNDEFINED;
    }
    return orw_type_dtype(orw_site_type(site, (size_t)(row->dtype_input - 'A')));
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
            bool is_open = i > 0 || site->schema->output_count == 1;
            if (!dtype && is_open) {
                dtype = dtype_by_row(site);
            }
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
            if (length) {
                shape = orw_list_join(site->arena, shape, read_word(site, cursor, length));
            }
            cursor += length ? length : 1;
        }
        orw_give_shape(site, output++, shape);
    } while (*cursor++);
}

void orw_infer_outputs(orw_site *site)
{
    give_dtypes(site);
    if (site->row->shape) {
        site->row->shape(site);
    } else if (site->row->pattern) {
        give_pattern(site, site->row->pattern);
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
