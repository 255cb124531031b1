/* Reductions and products of matrices. */
#include "infer/family.h"

#include <inttypes.h>
#include <string.h>

enum {
    LETTERS = 128
};

static orw_list without_axes(orw_site *site, orw_list shape, orw_list axes)
{
    bool keeps = orw_site_int(site, "keepdims", 1);
    if (axes.count < 0) {
        return keeps ? orw_list_filled(site->arena, shape.count, orw_unknown()) : ORW_NO_LIST;
    }
    bool is_reduced[ORW_MAX_RANK] = {false};
    for (int i = 0; i < axes.count; i++) {
        is_reduced[axes.items[i].number] = true;
    }
    int kept = 0;
    for (int i = 0; i < shape.count; i++) {
        if (keeps || !is_reduced[i]) {
            shape.items[kept++] = is_reduced[i] ? orw_number(1) : shape.items[i];
        }
    }
    return orw_list_part(shape, 0, kept);
}

static void reduce(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    if (orw_site_has(site, "axes") && orw_site_list(site, "axes").count != 0) {
        /* Runtimes let a scalar pass whatever the axes. */
        orw_give_shape(site, 0, shape.count == 0 ? shape : without_axes(site, shape, orw_site_axes(site, shape.count)));
    } else if (orw_site_int(site, "noop_with_empty_axes", 0)) {
        orw_keep_shape(site);
    } else {
        orw_give_shape(
            site, 0, orw_list_filled(site->arena, orw_site_int(site, "keepdims", 1) ? shape.count : 0, orw_number(1)));
    }
}

/* Exporters count a tensor's elements as the product of its shape. */
static void reduce_product(orw_site *site)
{
    reduce(site);
    orw_give_elements(site, ORW_LIST(orw_list_product(site->arena, orw_site_elements(site, 0))));
}

static void reduce_to_index(orw_site *site)
{
    orw_list shape = orw_site_shape(site, 0);
    int axis = orw_site_main_axis(site, shape.count);
    orw_give_shape(site, 0, without_axes(site, shape, axis < 0 ? ORW_NO_LIST : ORW_LIST(orw_number(axis))));
}

static void multiply(orw_site *site, orw_list a, orw_list b)
{
    if (a.count < 0 || b.count < 0) {
        return;
    }
    if (a.count == 0 || b.count == 0 || orw_size_differs(orw_list_at(a, -1), orw_list_at(b, b.count > 1 ? -2 : 0))) {
        orw_give_fault(site, "cannot multiply matrices of shapes %s and %s", orw_list_describe(site->arena, a),
                       orw_list_describe(site->arena, b));
    }
    orw_list shape = orw_site_broadcast(site, orw_list_part(a, 0, -2), orw_list_part(b, 0, -2));
    shape = orw_list_join(site->arena, shape, orw_list_part(a, -2, -1));
    orw_give_shape(site, 0, b.count > 1 ? orw_list_join(site->arena, shape, orw_list_part(b, -1, b.count)) : shape);
}

static void matmul(orw_site *site)
{
    multiply(site, orw_site_shape(site, 0), orw_site_shape(site, 1));
}

static void quantized_matmul(orw_site *site)
{
    multiply(site, orw_site_shape(site, 0), orw_site_shape(site, 3));
}

static orw_list gemm_operand(orw_site *site, size_t index, const char *transposed)
{
    orw_list shape = orw_site_shape(site, index);
    bool is_matrix = index == 1 || site->schema->since < 29;
    if (is_matrix && shape.count < 0) {
        return orw_list_filled(site->arena, 2, orw_unknown());
    }
    if (is_matrix && shape.count != 2) {
        orw_give_fault(site, "needs matrices, but has an input of shape %s", orw_list_describe(site->arena, shape));
    }
    if (shape.count >= 2 && orw_site_int(site, transposed, 0)) {
        return orw_list_splice(site->arena, shape, -2, shape.count,
                               ORW_LIST(orw_list_at(shape, -1), orw_list_at(shape, -2)));
    }
    return shape;
}

static void gemm(orw_site *site)
{
    orw_list a = gemm_operand(site, 0, "transA");
    multiply(site, a, gemm_operand(site, 1, "transB"));
    orw_site_broadcast(site, orw_list_of_shape(site->arena, site->results[0].type), orw_site_shape(site, 2));
}

static void grouped_matmul(orw_site *site)
{
    orw_element columns = orw_list_at(orw_site_shape(site, 1), orw_site_int(site, "transB", 0) ? 1 : 2);
    orw_give_shape(site, 0, orw_list_join(site->arena, orw_site_shape(site, 2), ORW_LIST(columns)));
}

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
            known->sizes[letter] = known->uses[letter]++ ? agreed_size(site, *term, known->sizes[letter], size) : size;
        } else if (strncmp(term, "...", 3) == 0 && end - (term + 3) <= shape.count - axis) {
            term += 2;
            int stop = shape.count - (int)(end - term - 1);
            known->ellipsis = orw_site_broadcast(site, known->ellipsis, orw_list_part(shape, axis, stop));
            axis = stop;
        } else {
            return NULL;
        }
    }
    return term == end && axis == shape.count ? end : NULL;
}

static orw_list einsum_result(orw_arena *arena, const equation *known, const char *rest)
{
    if (strncmp(rest, "->", 2) != 0) {
        orw_list shape = *rest ? ORW_NO_LIST : known->ellipsis;
        for (size_t letter = 0; letter < LETTERS; letter++) {
            shape = known->uses[letter] == 1 ? orw_list_join(arena, shape, ORW_LIST(known->sizes[letter])) : shape;
        }
        return shape;
    }
    orw_list shape = {0};
    for (rest += 2; *rest && shape.count >= 0; rest++) {
        if (strncmp(rest, "...", 3) == 0) {
            shape = orw_list_join(arena, shape, known->ellipsis);
            rest += 2;
        } else {
            shape = is_letter(*rest) ? orw_list_join(arena, shape, ORW_LIST(known->sizes[(size_t)*rest])) : ORW_NO_LIST;
        }
    }
    return shape;
}

static void einsum(orw_site *site)
{
    const orw_attribute *text = orw_site_attribute(site, "equation", ORW_ATTRIBUTE_STRING);
    const char *cursor = text ? without_spaces(site->arena, text->s) : NULL;
    equation *known = ORW_NEW(site->arena, equation);
    if (cursor) {
        check_terms(site, cursor);
    }
    for (size_t i = 0; cursor && i < site->node->input_count; i++) {
        cursor = i == 0 || *cursor++ == ',' ? read_operand(site, known, cursor, orw_site_shape(site, i)) : NULL;
    }
    if (cursor) {
        orw_give_shape(site, 0, einsum_result(site->arena, known, cursor));
    }
}

const orw_family orw_algebra_families[] = {
    {"ReduceL1", reduce},
    {"ReduceL2", reduce},
    {"ReduceLogSum", reduce},
    {"ReduceLogSumExp", reduce},
    {"ReduceMax", reduce},
    {"ReduceMean", reduce},
    {"ReduceMin", reduce},
    {"ReduceProd", reduce_product},
    {"ReduceSum", reduce},
    {"ReduceSumSquare", reduce},
    {"ArgMax", reduce_to_index},
    {"ArgMin", reduce_to_index},
    {"MatMul", matmul},
    {"MatMulInteger", matmul},
    {"QLinearMatMul", quantized_matmul},
    {"Gemm", gemm},
    {"GroupedMatMul", grouped_matmul},
    {"Einsum", einsum},
    {"Det", .pattern = "A[:-2]"},
    {0},
};
