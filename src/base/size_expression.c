/* Evaluates formulas of sizes by recursive descent. NaN stands for a value that cannot be told. */
#include "base/size_expression.h"

#include "base/limits.h"

#include <math.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "_.abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

typedef struct size_reader {
    const char *at;
    orw_size_lookup *lookup; /* NULL when only the syntax matters */
    void *closure;
    int depth;
    bool has_operation, is_malformed;
} size_reader;

/* As sympy and Python print them. */
static const struct {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {
    {"floor", floor},    {"ceiling", ceil},   {"ceil", ceil},      {"min", NULL, fmin},
    {"Min", NULL, fmin}, {"max", NULL, fmax}, {"Max", NULL, fmax},
};

static double read_sum(size_reader *reader);

static bool take(size_reader *reader, const char *token)
{
    reader->at += strspn(reader->at, " ");
    if (reader->is_malformed || strncmp(reader->at, token, strlen(token)) != 0) {
        return false;
    }
    reader->at += strlen(token);
    reader->has_operation = true;
    return true;
}

static double expect(size_reader *reader, const char *token, double value)
{
    reader->is_malformed |= !take(reader, token);
    return value;
}

static double read_call(size_reader *reader, orw_bytes name)
{
    for (size_t i = 0; i < ORW_COUNT(functions); i++) {
        if (strlen(functions[i].name) != name.size || memcmp(functions[i].name, name.data, name.size) != 0) {
            continue;
        }
        double first = read_sum(reader);
        if (functions[i].of_one) {
            return expect(reader, ")", functions[i].of_one(first));
        }
        expect(reader, ",", 0);
        double second = read_sum(reader);
        return expect(reader, ")", isnan(first + second) ? NAN : functions[i].of_two(first, second));
    }
    reader->is_malformed = true;
    return NAN;
}

static double read_word(size_reader *reader)
{
    orw_bytes word = {reader->at, strspn(reader->at, NAME_CHARACTERS)};
    reader->at += word.size;
    reader->is_malformed |= word.size == 0;
    if (strspn(word.data, DIGITS) == word.size) {
        double number = 0;
        for (size_t i = 0; i < word.size; i++) {
            number = 10 * number + (word.data[i] - '0');
        }
        return number;
    }
    if (take(reader, "(")) {
        return read_call(reader, word);
    }
    int64_t size = reader->lookup ? reader->lookup(reader->closure, word) : -1;
    return size < 0 ? NAN : (double)size;
}

static double read_operand(size_reader *reader)
{
    double value;
    reader->is_malformed |= ++reader->depth > ORW_MAX_NESTING;
    if (take(reader, "-")) {
        value = -read_operand(reader);
    } else if (take(reader, "(")) {
        value = expect(reader, ")", read_sum(reader));
    } else {
        value = read_word(reader);
    }
    reader->depth--;
    return value;
}

static double read_product(size_reader *reader)
{
    double value = read_operand(reader);
    for (;;) {
        if (take(reader, "*")) {
            value *= read_operand(reader);
        } else if (take(reader, "//")) {
            value = floor(value / read_operand(reader));
        } else if (take(reader, "/")) {
            value /= read_operand(reader);
        } else if (take(reader, "%")) {
            double divisor = read_operand(reader);
            value -= divisor * floor(value / divisor);
        } else {
            return value;
        }
    }
}

static double read_sum(size_reader *reader)
{
    double value = read_product(reader);
    for (;;) {
        if (take(reader, "+")) {
            value += read_product(reader);
        } else if (take(reader, "-")) {
            value -= read_product(reader);
        } else {
            return value;
        }
    }
}

static bool read_expression(size_reader *reader, double *out)
{
    *out = read_sum(reader);
    return reader->has_operation && !reader->is_malformed && !*reader->at;
}

bool orw_size_is_expression(const char *symbol)
{
    double value;
    return read_expression(&(size_reader){symbol}, &value);
}

bool orw_size_evaluate(int64_t *out, const char *symbol, orw_size_lookup *lookup, void *closure)
{
    double value;
    if (!read_expression(&(size_reader){symbol, lookup, closure}, &value)) {
        return false;
    }
    if (!(value >= 0 && value < 0x1p53 && value == floor(value))) {
        return false;
    }
    *out = (int64_t)value;
    return true;
}
