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

static orw_dtype read_dtype(const orw_site *site, const char *word)
{
    bool is_input = *word >= 'A' && *word <= 'Z';
    if (!is_input) {
        return orw_dtype_named(orw_strndup(site->arena, word, strcspn(word, " ")));
    }
    size_t index = (size_t)(*word - 'A');
    if (word[1] == '|' && !orw_site_input(site, index)) {
        return read_dtype(site, word + 2);
    }
    return orw_type_dtype(orw_site_type(site, index));
}

static void give_listed_dtypes(orw_site *site, const char *words)
{
    for (size_t i = 0; words && *words; i++) {
        orw_give_dtype(site, i, read_dtype(site, words));
        words += strcspn(words, " ");
        words += strspn(words, " ");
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

static orw_list shape_named(const orw_site *site, char letter)
{
    if (letter == 'Y') {
        return orw_list_of_shape(site->arena, site->results[0].type);
    }
    return orw_site_shape(site, (size_t)(letter - 'A'));
}

static orw_list read_input_sizes(orw_site *site, const char *word)
{
    orw_list shape = shape_named(site, *word);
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

/* Leaves the cursor at the next ';', or at the end. */
static orw_list read_sizes(orw_site *site, const char **cursor)
{
    orw_list sizes = {0};
    for (*cursor += strspn(*cursor, " "); **cursor && **cursor != ';'; *cursor += strspn(*cursor, " ")) {
        size_t length = strcspn(*cursor, " ;");
        sizes = orw_list_join(site->arena, sizes, read_word(site, *cursor, length));
        *cursor += length;
    }
    return sizes;
}

static void give_pattern(orw_site *site, const char *cursor)
{
    size_t output = 0;
    do {
        orw_give_shape(site, output++, read_sizes(site, &cursor));
    } while (*cursor++);
}

orw_element orw_pattern_total(orw_site *site, const char *pattern)
{
    orw_element total = orw_number(0);
    do {
        total = orw_size_add(site->arena, total, orw_list_product(site->arena, read_sizes(site, &pattern)));
    } while (*pattern++);
    return total;
}

void orw_infer_outputs(orw_site *site)
{
    if (site->schema) {
        give_dtypes(site);
    } else {
        give_listed_dtypes(site, site->row->dtypes);
    }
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
