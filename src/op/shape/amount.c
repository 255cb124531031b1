/* Turning symbolic sizes into readable terms, and adding those up. */
#include "op/shape/amount.h"

#include "op/shape/polynomial.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TERMS = 256
};

void orw_put_digits(orw_buffer *out, uint64_t number)
{
    orw_buffer_printf(out, "%" PRIu64, number);
}

/* An operand of a quotient, a minimum or a maximum, as a term without a scale. */
static bool read_operand(orw_amount_term *out, orw_arena *arena, const char **cursor, bool needs_brackets)
{
    orw_bytes written = orw_read_factor(cursor);
    const char *text = orw_strndup(arena, written.data, written.size);
    bool is_number = text[0] == ORW_INTERNAL_SYMBOL && strspn(text + 1, "-0123456789") > 0;
    orw_amount amount;
    if (!orw_amount_of(&amount, arena, is_number ? orw_number(strtoll(text + 1, NULL, 10)) : orw_symbol(text))) {
        return false;
    }
    orw_buffer formula = {.arena = arena};
    orw_put_amount(&formula, &amount, orw_put_digits);
    *out = (orw_amount_term){1, orw_buffer_text(&formula), orw_amount_sample(&amount)};
    if (needs_brackets && !is_number && strpbrk(out->factors, " *")) {
        out->factors = orw_format(arena, "(%s)", out->factors);
    }
    return true;
}

/* False for a size that inference made up, which has no name to show. */
static bool describe_factor(orw_amount_term *out, orw_arena *arena, const char *factor)
{
    if (*factor != ORW_INTERNAL_SYMBOL) {
        *out = (orw_amount_term){1, factor, ORW_SAMPLE_SIZE};
        if (strpbrk(factor, "+-*/ ")) {
            out->factors = orw_format(arena, "(%s)", factor);
        }
        return true;
    }
    char kind = factor[1];
    const char *cursor = factor + 2;
    orw_amount_term a;
    orw_amount_term b;
    if (kind == FORM_FRESH || !read_operand(&a, arena, &cursor, kind == FORM_QUOTIENT) ||
        !read_operand(&b, arena, &cursor, kind == FORM_QUOTIENT)) {
        return false;
    }
    if (kind == FORM_QUOTIENT) {
        double sample = floor(a.sample / fmax(b.sample, 1));
        *out = (orw_amount_term){1, orw_format(arena, "floor(%s/%s)", a.factors, b.factors), sample};
    } else if (kind == FORM_MIN || kind == FORM_CAPPED) {
        *out = (orw_amount_term){1, orw_format(arena, "min(%s, %s)", a.factors, b.factors), fmin(a.sample, b.sample)};
    } else {
        *out = (orw_amount_term){1, orw_format(arena, "max(%s, %s)", a.factors, b.factors), fmax(a.sample, b.sample)};
    }
    return true;
}

static bool describe_term(orw_amount_term *out, orw_arena *arena, const term *product)
{
    *out = (orw_amount_term){product->scale, "", 1};
    for (int i = 0; i < product->count; i++) {
        orw_amount_term factor;
        if (!describe_factor(&factor, arena, orw_strndup(arena, product->factors[i].data, product->factors[i].size))) {
            return false;
        }
        out->factors = orw_format(arena, "%s%s%s", out->factors, i ? "*" : "", factor.factors);
        out->sample *= factor.sample;
    }
    return product->scale != INT64_MIN;
}

bool orw_amount_of(orw_amount *out, orw_arena *arena, orw_element size)
{
    polynomial sum;
    *out = (orw_amount){0};
    if (!orw_size_expand(&sum, size)) {
        return false;
    }
    for (int i = 0; i < sum.count; i++) {
        orw_amount_term described;
        if (!describe_term(&described, arena, &sum.terms[i])) {
            *out = (orw_amount){0};
            return false;
        }
        ORW_PUSH(arena, out, described);
    }
    return true;
}

static orw_amount_term *find_term(const orw_amount *amount, const char *factors)
{
    for (size_t i = 0; i < amount->count; i++) {
        if (strcmp(amount->items[i].factors, factors) == 0) {
            return &amount->items[i];
        }
    }
    return NULL;
}

/* Leaves room for every term of one size to fall on the same term of the total. */
static bool has_room(const orw_amount *total, const orw_amount *added)
{
    const int64_t most = INT64_MAX / (MAX_TERMS + 2);
    bool fits = total->count + added->count <= MOST_TERMS;
    for (size_t i = 0; fits && i < added->count; i++) {
        const orw_amount_term *same = find_term(total, added->items[i].factors);
        fits = imaxabs(added->items[i].scale) < most && (!same || imaxabs(same->scale) < most);
    }
    return fits;
}

bool orw_amount_add(orw_arena *arena, orw_amount *total, const orw_amount *added, int sign)
{
    if (sign > 0 && !has_room(total, added)) {
        return false;
    }
    for (size_t i = 0; i < added->count; i++) {
        orw_amount_term each = added->items[i];
        each.scale *= sign;
        orw_amount_term *same = find_term(total, each.factors);
        if (!same) {
            each.factors = orw_strdup(arena, each.factors);
            ORW_PUSH(arena, total, each);
        } else if (same->scale + each.scale == 0) {
            *same = total->items[--total->count];
        } else {
            same->scale += each.scale;
        }
    }
    return true;
}

double orw_amount_sample(const orw_amount *amount)
{
    double sample = 0;
    for (size_t i = 0; i < amount->count; i++) {
        sample += (double)amount->items[i].scale * amount->items[i].sample;
    }
    return sample;
}

bool orw_amount_number(int64_t *out, const orw_amount *amount)
{
    const orw_amount_term *constant = find_term(amount, "");
    *out = constant ? constant->scale : 0;
    return amount->count == (constant != NULL);
}

static int larger_first(const void *left, const void *right)
{
    const orw_amount_term *a = left;
    const orw_amount_term *b = right;
    double difference = (double)b->scale * b->sample - (double)a->scale * a->sample;
    if (difference != 0) {
        return difference > 0 ? 1 : -1;
    }
    return strcmp(a->factors, b->factors);
}

orw_amount orw_amount_leading(const orw_amount *amount)
{
    orw_amount leading = {amount->items, amount->count > 0};
    for (size_t i = 1; i < amount->count; i++) {
        if (larger_first(&amount->items[i], leading.items) < 0) {
            leading.items = &amount->items[i];
        }
    }
    return leading;
}

static void put_term(orw_buffer *out, const orw_amount_term *each, void (*put_number)(orw_buffer *, uint64_t))
{
    if (imaxabs(each->scale) != 1 || !*each->factors) {
        put_number(out, (uint64_t)imaxabs(each->scale));
        orw_buffer_put(out, *each->factors ? "*" : "");
    }
    orw_buffer_put(out, each->factors);
}

void orw_put_amount(orw_buffer *out, const orw_amount *amount, void (*put_number)(orw_buffer *, uint64_t))
{
    if (amount->count == 0) {
        put_number(out, 0);
        return;
    }
    orw_amount_term *terms = orw_copy(out->arena, amount->items, amount->count * sizeof *terms);
    qsort(terms, amount->count, sizeof *terms, larger_first);
    for (size_t i = 0; i < amount->count; i++) {
        if (terms[i].scale < 0) {
            orw_buffer_put(out, i ? " - " : "-");
        } else if (i > 0) {
            orw_buffer_put(out, " + ");
        }
        put_term(out, &terms[i], put_number);
    }
}
