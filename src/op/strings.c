/* Operators on text. */
#include "op/row.h"

static void give_last_size(orw_site *site, orw_element size)
{
    orw_list shape = orw_site_shape(site, 0);
    orw_give_shape(site, 0, orw_list_splice(site->arena, shape, -1, shape.count, ORW_LIST(size)));
}

static void infer_string_normalizer(orw_site *site)
{
    const orw_attribute *stopwords = orw_site_attribute(site, "stopwords", ORW_ATTRIBUTE_STRINGS);
    orw_element count = orw_size_max(site->arena, orw_site_size(site, 0, -1), orw_number(1));
    give_last_size(site, stopwords && stopwords->count > 0 ? orw_unknown() : count);
}

static void infer_term_frequencies(orw_site *site)
{
    const orw_attribute *indexes = orw_site_attribute(site, "ngram_indexes", ORW_ATTRIBUTE_INTS);
    int64_t highest = -1;
    for (size_t i = 0; indexes && i < indexes->count; i++) {
        if (indexes->ints[i] > highest) {
            highest = indexes->ints[i];
        }
    }
    give_last_size(site, orw_size_add(site->arena, orw_number(highest), orw_number(1)));
}

const orw_op_row orw_strings_rows[] = {
    {"RegexFullMatch", orw_keep_shape},
    {"StringNormalizer", infer_string_normalizer, .ranks = ORW_RANKS({"X", 1, 2})},
    {"StringSplit", .pattern = "A ?; A"},
    {"TfIdfVectorizer", infer_term_frequencies, .ranks = ORW_RANKS({"X", 1, 2})},
    {0},
};
