/* Arithmetic on sizes as polynomials over symbols, which are kept as canonical text. */
#include "op/shape/polynomial.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_TEXT = 400
};

const char *orw_symbol_new(orw_arena *arena, orw_model *model)
{
    return orw_format(arena, "%c%c%" PRIu64, ORW_INTERNAL_SYMBOL, FORM_FRESH, model->internal_symbols++);
}

static bool has_form(orw_element a, form wanted)
{
    return a.kind == ORW_ELEMENT_SYMBOL && a.symbol[0] == ORW_INTERNAL_SYMBOL && a.symbol[1] == (char)wanted;
}

orw_bytes orw_read_factor(const char **cursor)
{
    char *colon;
    size_t size = strtoul(*cursor + 1, &colon, 10);
    *cursor = colon + 1 + size;
    return (orw_bytes){colon + 1, size};
}

static void put_factor(orw_buffer *out, orw_bytes factor)
{
    orw_buffer_printf(out, "*%zu:", factor.size);
    orw_buffer_add(out, factor.data, factor.size);
}

bool orw_size_expand(polynomial *out, orw_element a)
{
    out->count = 0;
    if (has_form(a, FORM_SUM)) {
        for (const char *cursor = a.symbol + 2; *cursor; cursor++) {
            char *end;
            assert(out->count < MAX_TERMS); /* only collapse() writes sums */
            term *next = &out->terms[out->count++];
            *next = (term){.scale = strtoll(cursor, &end, 10)};
            for (cursor = end; *cursor == '*';) {
                next->factors[next->count++] = orw_read_factor(&cursor);
            }
        }
    } else if (a.kind == ORW_ELEMENT_SYMBOL) {
        out->terms[out->count++] = (term){1, 1, {{a.symbol, strlen(a.symbol)}}};
    } else if (a.number != 0) {
        out->terms[out->count++] = (term){.scale = a.number};
    }
    return a.kind != ORW_ELEMENT_UNKNOWN;
}

static orw_buffer start_symbol(orw_arena *arena, form kind)
{
    orw_buffer out = {.arena = arena};
    orw_buffer_add(&out, (char[]){ORW_INTERNAL_SYMBOL, (char)kind}, 2);
    return out;
}

static orw_element finish_symbol(const orw_buffer *text)
{
    return orw_symbol(text->size <= MAX_TEXT ? orw_buffer_text(text) : NULL);
}

static orw_element collapse(orw_arena *arena, const polynomial *sum)
{
    const term *first = &sum->terms[0];
    if (sum->count == 0 || (sum->count == 1 && first->count == 0)) {
        return orw_number(sum->count ? first->scale : 0);
    }
    if (sum->count == 1 && first->count == 1 && first->scale == 1) {
        return orw_symbol(orw_strndup(arena, first->factors[0].data, first->factors[0].size));
    }
    orw_buffer out = start_symbol(arena, FORM_SUM);
    for (const term *each = first; each < first + sum->count; each++) {
        orw_buffer_printf(&out, "%" PRId64, each->scale);
        for (int i = 0; i < each->count; i++) {
            put_factor(&out, each->factors[i]);
        }
        orw_buffer_put(&out, ";");
    }
    return finish_symbol(&out);
}

static int compare_factors(orw_bytes a, orw_bytes b)
{
    if (a.size != b.size) {
        return a.size < b.size ? -1 : 1;
    }
    return memcmp(a.data, b.data, a.size);
}

static int compare_terms(const term *a, const term *b)
{
    int order = a->count - b->count;
    for (int i = 0; order == 0 && i < a->count; i++) {
        order = compare_factors(a->factors[i], b->factors[i]);
    }
    return order;
}

static bool add_term(polynomial *sum, const term *added)
{
    term *place = sum->terms;
    term *end = sum->terms + sum->count;
    while (place < end && compare_terms(place, added) < 0) {
        place++;
    }
    if (place < end && compare_terms(place, added) == 0) {
        if (__builtin_add_overflow(place->scale, added->scale, &place->scale)) {
            return false;
        }
        if (place->scale == 0) {
            memmove(place, place + 1, (size_t)(end - place - 1) * sizeof *place);
            sum->count--;
        }
        return true;
    }
    if (sum->count == MAX_TERMS) {
        return false;
    }
    memmove(place + 1, place, (size_t)(end - place) * sizeof *place);
    *place = *added;
    sum->count++;
    return true;
}

static bool multiply_term(term *product, const term *by)
{
    if (product->count + by->count > MAX_FACTORS) {
        return false;
    }
    for (int i = 0; i < by->count; i++) {
        int place = product->count++;
        for (; place > 0 && compare_factors(product->factors[place - 1], by->factors[i]) > 0; place--) {
            product->factors[place] = product->factors[place - 1];
        }
        product->factors[place] = by->factors[i];
    }
    return !__builtin_mul_overflow(product->scale, by->scale, &product->scale);
}

/* False unless it leaves no remainder. */
static bool divide_term(term *quotient, const term *by)
{
    int kept = 0;
    int cancelled = 0;
    for (int i = 0; i < quotient->count; i++) {
        if (cancelled < by->count && compare_factors(quotient->factors[i], by->factors[cancelled]) == 0) {
            cancelled++;
        } else {
            quotient->factors[kept++] = quotient->factors[i];
        }
    }
    if (cancelled < by->count || by->scale <= 0 || quotient->scale % by->scale != 0) {
        return false;
    }
    quotient->count = kept;
    quotient->scale /= by->scale;
    return true;
}

/* Adds each term of `a`, combined with `by`, to `sum`. */
static bool add_each(polynomial *sum, const polynomial *a, bool (*combine)(term *, const term *), const term *by)
{
    for (int i = 0; i < a->count; i++) {
        term each = a->terms[i];
        if (!combine(&each, by) || !add_term(sum, &each)) {
            return false;
        }
    }
    return true;
}

static orw_element add_scaled(orw_arena *arena, orw_element a, orw_element b, int64_t scale)
{
    int64_t number;
    if (orw_is_number(a) && orw_is_number(b)) {
        bool overflows =
            __builtin_mul_overflow(b.number, scale, &number) || __builtin_add_overflow(a.number, number, &number);
        if (overflows) {
            return orw_unknown();
        }
        return orw_number(number);
    }
    polynomial sum;
    polynomial added;
    bool known = orw_size_expand(&sum, a) && orw_size_expand(&added, b) &&
                 add_each(&sum, &added, multiply_term, &(term){.scale = scale});
    if (!known) {
        return orw_unknown();
    }
    return collapse(arena, &sum);
}

orw_element orw_size_add(orw_arena *arena, orw_element a, orw_element b)
{
    return add_scaled(arena, a, b, 1);
}

orw_element orw_size_subtract(orw_arena *arena, orw_element a, orw_element b)
{
    return add_scaled(arena, a, b, -1);
}

orw_element orw_size_multiply(orw_arena *arena, orw_element a, orw_element b)
{
    int64_t number;
    if (orw_is_number(a) && orw_is_number(b)) {
        if (__builtin_mul_overflow(a.number, b.number, &number)) {
            return orw_unknown();
        }
        return orw_number(number);
    }
    polynomial left;
    polynomial right;
    polynomial product;
    product.count = 0;
    bool known = orw_size_expand(&left, a) && orw_size_expand(&right, b);
    for (int i = 0; known && i < right.count; i++) {
        known = add_each(&product, &left, multiply_term, &right.terms[i]);
    }
    if (!known) {
        return orw_unknown();
    }
    return collapse(arena, &product);
}

bool orw_size_same(orw_element a, orw_element b)
{
    if (a.kind == ORW_ELEMENT_SYMBOL && b.kind == ORW_ELEMENT_SYMBOL) {
        return a.symbol == b.symbol || strcmp(a.symbol, b.symbol) == 0;
    }
    return orw_is_number(a) && orw_is_exactly(b, a.number);
}

bool orw_size_differs(orw_element a, orw_element b)
{
    return orw_is_number(a) && orw_is_number(b) && a.number != b.number;
}

bool orw_size_is_natural(orw_element a)
{
    if (!has_form(a, FORM_SUM)) {
        return a.kind != ORW_ELEMENT_UNKNOWN && a.number >= 0;
    }
    polynomial sum;
    bool natural = orw_size_expand(&sum, a);
    for (int i = 0; i < sum.count; i++) {
        natural = natural && sum.terms[i].scale > 0;
    }
    return natural;
}

static bool has_factor(orw_element product, orw_bytes factor)
{
    polynomial sum;
    bool found = false;
    for (int i = 0; orw_size_expand(&sum, product) && sum.count == 1 && i < sum.terms[0].count; i++) {
        found = found || compare_factors(sum.terms[0].factors[i], factor) == 0;
    }
    return found;
}

/* A name, a fresh symbol or a broadcast is the size of some tensor, but a quotient, say, may have been computed for no
 * tensor. */
static bool is_positive_factor(orw_bytes factor, const orw_element *sizes, int count)
{
    bool is_positive =
        factor.data[0] != ORW_INTERNAL_SYMBOL || factor.data[1] == FORM_FRESH || factor.data[1] == FORM_BROADCAST;
    for (int i = 0; !is_positive && i < count; i++) {
        is_positive = has_factor(sizes[i], factor);
    }
    return is_positive;
}

bool orw_size_is_positive(orw_element a, const orw_element *sizes, int count)
{
    polynomial sum;
    if (!orw_size_is_natural(a) || !orw_size_expand(&sum, a)) {
        return false;
    }
    for (int i = 0; i < count; i++) {
        if (a.symbol && orw_size_same(a, sizes[i])) {
            return true;
        }
    }
    for (const term *each = sum.terms; each < sum.terms + sum.count; each++) {
        int i = 0;
        while (i < each->count && is_positive_factor(each->factors[i], sizes, count)) {
            i++;
        }
        if (i == each->count) {
            return true;
        }
    }
    return false;
}

static orw_bytes operand_text(orw_arena *arena, orw_element a)
{
    const char *text = a.symbol ? a.symbol : orw_format(arena, "%c%" PRId64, ORW_INTERNAL_SYMBOL, a.number);
    return (orw_bytes){text, strlen(text)};
}

static orw_element make_factor(orw_arena *arena, form kind, orw_element a, orw_element b)
{
    if (a.kind == ORW_ELEMENT_UNKNOWN || b.kind == ORW_ELEMENT_UNKNOWN) {
        return orw_unknown();
    }
    orw_bytes left = operand_text(arena, a);
    orw_bytes right = operand_text(arena, b);
    bool swap = kind != FORM_QUOTIENT && compare_factors(left, right) > 0;
    orw_buffer out = start_symbol(arena, kind);
    orw_bytes operands[] = {left, right};
    put_factor(&out, operands[swap]);
    put_factor(&out, operands[!swap]);
    return finish_symbol(&out);
}

static bool has_operand(orw_element a, form kind, orw_element operand)
{
    if (!has_form(a, kind) || !operand.symbol) {
        return false;
    }
    orw_bytes wanted = {operand.symbol, strlen(operand.symbol)};
    for (const char *cursor = a.symbol + 2; *cursor;) {
        if (compare_factors(orw_read_factor(&cursor), wanted) == 0) {
            return true;
        }
    }
    return false;
}

orw_element orw_size_divide(orw_arena *arena, orw_element a, orw_element b)
{
    polynomial left;
    polynomial right;
    polynomial quotient;
    quotient.count = 0;
    if (!orw_size_expand(&left, a) || !orw_size_expand(&right, b) || right.count == 0) {
        return orw_unknown();
    }
    if (orw_is_number(a) && orw_is_number(b)) {
        if (a.number == INT64_MIN) {
            return orw_unknown();
        }
        return orw_number(a.number / b.number);
    }
    if (right.count == 1 && add_each(&quotient, &left, divide_term, &right.terms[0])) {
        return collapse(arena, &quotient);
    }
    if (orw_size_is_natural(a) && orw_size_is_natural(b)) {
        return make_factor(arena, FORM_QUOTIENT, a, b);
    }
    return orw_unknown();
}

orw_element orw_size_divide_up(orw_arena *arena, orw_element a, orw_element b)
{
    orw_element quotient = orw_size_divide(arena, a, b);
    if (orw_size_same(orw_size_multiply(arena, quotient, b), a)) {
        return quotient;
    }
    return orw_size_divide(arena, orw_size_add(arena, a, orw_size_subtract(arena, b, orw_number(1))), b);
}

static bool is_at_most(orw_arena *arena, orw_element a, orw_element b)
{
    if (orw_is_number(a) && orw_is_number(b)) {
        return a.number <= b.number;
    }
    return orw_size_is_natural(orw_size_subtract(arena, b, a));
}

orw_element orw_size_min(orw_arena *arena, orw_element a, orw_element b)
{
    if (is_at_most(arena, a, b)) {
        return a;
    }
    if (is_at_most(arena, b, a)) {
        return b;
    }
    form kind = orw_is_number(a) || orw_is_number(b) ? FORM_CAPPED : FORM_MIN;
    if (orw_size_is_natural(a) && orw_size_is_natural(b)) {
        return make_factor(arena, kind, a, b);
    }
    return orw_unknown();
}

orw_element orw_size_max(orw_arena *arena, orw_element a, orw_element b)
{
    if (is_at_most(arena, a, b)) {
        return b;
    }
    if (is_at_most(arena, b, a)) {
        return a;
    }
    if (orw_size_is_natural(a) || orw_size_is_natural(b)) {
        return make_factor(arena, FORM_MAX, a, b);
    }
    return orw_unknown();
}

/* Whether broadcasting the two gives `a`. A table of positions cut to a length is that long, or the run fails. */
static bool absorbs(orw_element a, orw_element b)
{
    return orw_is_exactly(b, 1) || (orw_is_number(a) && a.number != 1) || orw_size_same(a, b) ||
           has_operand(a, FORM_BROADCAST, b) || has_operand(b, FORM_CAPPED, a);
}

orw_element orw_size_broadcast(orw_arena *arena, orw_element a, orw_element b)
{
    if (absorbs(a, b)) {
        return a;
    }
    if (absorbs(b, a)) {
        return b;
    }
    return make_factor(arena, FORM_BROADCAST, a, b);
}

orw_element orw_size_either(orw_element a, orw_element b)
{
    if (a.kind == ORW_ELEMENT_UNKNOWN || orw_is_number(b)) {
        return b;
    }
    return a;
}
