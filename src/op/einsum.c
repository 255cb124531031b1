/* Einsum, whose equation gives its shapes. */
#include "op/row.h"

#include <inttypes.h>
#include <string.h>

enum {
    LETTERS = 128
};

/* What the operands of an Einsum say about its letters. */
typedef struct equation {
    orw_element sizes[LETTERS];
    int uses[LETTERS];
    orw_list ellipsis;
} equation;

static bool is_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

static const char *without_spaces(orw_arena *arena, orw_bytes text)
{
    char *packed = ORW_ARRAY(arena, char, text.size + 1);
    for (size_t i = 0, size = 0; i < text.size; i++) {
        if (text.data[i] != ' ') {
            packed[size++] = text.data[i];
        }
    }
    return packed;
}

static orw_element agreed_size(orw_site *site, char letter, orw_element a, orw_element b)
{
    if (orw_is_number(a) && orw_is_number(b) && a.number > 1 && b.number > 1 && a.number != b.number) {
        orw_give_fault(site, "has the sizes %" PRId64 " and %" PRId64 " for the letter '%c'", a.number, b.number,
                       letter);
    }
    return orw_size_broadcast(site->arena, a, b);
}

static void check_term(orw_site *site, const char *term, size_t length, orw_list shape)
{
    size_t letters = 0;
    for (size_t i = 0; i < length; i++) {
        letters += term[i] != '.';
    }
    if (shape.count >= 0 && (letters < length ? (size_t)shape.count < letters : (size_t)shape.count != letters)) {
        orw_give_fault(site, "has an input of shape %s for the term '%s' of its equation",
                       orw_list_describe(site->arena, shape), orw_strndup(site->arena, term, length));
    }
}

static void check_terms(orw_site *site, const char *term)
{
    size_t count = 0;
    do {
        size_t length = strcspn(term, ",-");
        check_term(site, term, length, orw_site_shape(site, count++));
        term += length;
    } while (*term++ == ',');
    if (count != site->node->input_count) {
        orw_give_fault(site, "needs one input for each term of its equation, which has %zu", count);
    }
}

/* Returns the end of the term, or NULL if it does not fit the shape. */
static const char *read_operand(orw_site *site, equation *known, const char *term, orw_list shape)
{
    const char *end = term + strcspn(term, ",-");
    int axis = 0;
    for (; term < end && axis <= shape.count; term++) {
        if (is_letter(*term)) {
            size_t letter = (size_t)*term;
            orw_element size = orw_list_at(shape, axis++);
            if (known->uses[letter]++) {
                known->sizes[letter] = agreed_size(site, *term, known->sizes[letter], size);
            } else {
                known->sizes[letter] = size;
            }
        } else if (strncmp(term, "...", 3) == 0 && end - (term + 3) <= shape.count - axis) {
            term += 2;
            int stop = shape.count - (int)(end - term - 1);
            known->ellipsis = orw_site_broadcast(site, known->ellipsis, orw_list_part(shape, axis, stop));
            axis = stop;
        } else {
            return NULL;
        }
    }
    if (term == end && axis == shape.count) {
        return end;
    }
    return NULL;
}

static orw_list einsum_result(orw_arena *arena, const equation *known, const char *rest)
{
    if (strncmp(rest, "->", 2) != 0) {
        orw_list shape = *rest ? ORW_NO_LIST : known->ellipsis;
        for (size_t letter = 0; letter < LETTERS; letter++) {
            if (known->uses[letter] == 1) {
                shape = orw_list_join(arena, shape, ORW_LIST(known->sizes[letter]));
            }
        }
        return shape;
    }
    orw_list shape = {0};
    for (rest += 2; *rest && shape.count >= 0; rest++) {
        if (strncmp(rest, "...", 3) == 0) {
            shape = orw_list_join(arena, shape, known->ellipsis);
            rest += 2;
        } else {
            if (is_letter(*rest)) {
                shape = orw_list_join(arena, shape, ORW_LIST(known->sizes[(size_t)*rest]));
            } else {
                shape = ORW_NO_LIST;
            }
        }
    }
    return shape;
}

/* Returns what follows the terms of the inputs, or NULL if they do not fit. */
static const char *read_equation(orw_site *site, equation *known)
{
    const orw_attribute *text = orw_site_attribute(site, "equation", ORW_ATTRIBUTE_STRING);
    if (!text) {
        return NULL;
    }
    const char *cursor = without_spaces(site->arena, text->s);
    check_terms(site, cursor);
    for (size_t i = 0; cursor && i < site->node->input_count; i++) {
        if (i > 0 && *cursor++ != ',') {
            return NULL;
        }
        cursor = read_operand(site, known, cursor, orw_site_shape(site, i));
    }
    return cursor;
}

static void infer_einsum(orw_site *site)
{
    equation *known = ORW_NEW(site->arena, equation);
    const char *rest = read_equation(site, known);
    if (rest) {
        orw_give_shape(site, 0, einsum_result(site->arena, known, rest));
    }
}

/* The equation as it is written: a product of all inputs for each combination of its letters. */
static orw_element cost_of_einsum(orw_site *site)
{
    equation *known = ORW_NEW(site->arena, equation);
    if (!read_equation(site, known)) {
        return orw_unknown();
    }
    orw_element cost = orw_number((int64_t)site->node->input_count - 1);
    for (size_t letter = 0; letter < LETTERS; letter++) {
        if (known->uses[letter] > 0) {
            cost = orw_size_multiply(site->arena, cost, known->sizes[letter]);
        }
    }
    return orw_size_multiply(site->arena, cost, orw_list_product(site->arena, known->ellipsis));
}

const orw_op_row orw_einsum_rows[] = {
    {"Einsum", infer_einsum, .cost = cost_of_einsum, .numeric = ORW_MULTIPLIES},
    {0},
};
