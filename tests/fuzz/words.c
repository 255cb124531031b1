/* A mutation for text that swaps a whole word for another of its kind. The result mostly still parses, and so reaches
 * the code behind the parser, which changes of single bytes seldom do. */
#include "schema/schema.h"

#include <ctype.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

enum {
    LONGEST_WORD = 32
};

static const char *const numbers[] = {
    "0",
    "1",
    "2",
    "3",
    "-1",
    "-2",
    "7",
    "13",
    "33",
    "129",
    "0.5",
    "1e38",
    "2147483648",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775808",
};

static const char *const types[] = {"float", "float16", "double", "int64", "int32", "uint8", "int4", "bool", "string"};

typedef struct word {
    size_t start, size;
} word;

static size_t pick(uint64_t *state, size_t count)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % count;
}

static bool is_letter(uint8_t byte)
{
    return isalnum(byte) || byte == '_';
}

/* The word at or after `at`, which is empty at the end. */
static word word_at(const uint8_t *data, size_t size, size_t at)
{
    while (at < size && !is_letter(data[at])) {
        at++;
    }
    size_t end = at;
    while (end < size && is_letter(data[end])) {
        end++;
    }
    while (at > 0 && at < size && is_letter(data[at - 1])) {
        at--;
    }
    return (word){at, end - at};
}

static bool is_type(orw_bytes text)
{
    for (size_t i = 0; i < ORW_COUNT(types); i++) {
        if (strlen(types[i]) == text.size && memcmp(types[i], text.data, text.size) == 0) {
            return true;
        }
    }
    return false;
}

/* A word of the text that is like `old` in its case, and in being a single letter or not. */
static orw_bytes word_like(orw_bytes old, const uint8_t *data, size_t size, uint64_t *state)
{
    for (int attempt = 0; attempt < 20; attempt++) {
        word other = word_at(data, size, pick(state, size));
        if (other.size > 0 && (other.size == 1) == (old.size == 1) && !isdigit(data[other.start]) &&
            !isupper(data[other.start]) == !isupper((unsigned char)*old.data)) {
            return (orw_bytes){(const char *)data + other.start, other.size};
        }
    }
    return old;
}

/* Another standard operator with as many inputs, or NULL if `old` is none. */
static const char *operator_like(orw_bytes old, uint64_t *state)
{
    char name[LONGEST_WORD + 1] = {0};
    memcpy(name, old.data, old.size);
    size_t count;
    const orw_operator *all = orw_operators(&count);
    const orw_operator *known = orw_operator_find("", name);
    while (known) {
        const orw_operator *other = &all[pick(state, count)];
        if (!*other->domain && other->versions->min_inputs == known->versions->min_inputs) {
            return other->name;
        }
    }
    return NULL;
}

static orw_bytes substitute(orw_bytes old, const uint8_t *data, size_t size, uint64_t *state)
{
    const char *text = isdigit((unsigned char)*old.data) ? numbers[pick(state, ORW_COUNT(numbers))]
                       : is_type(old)                    ? types[pick(state, ORW_COUNT(types))]
                                                         : operator_like(old, state);
    return text ? (orw_bytes){text, strlen(text)} : word_like(old, data, size, state);
}

/* Drops or repeats a word and the comma after it, which changes a rank or a count of inputs. */
static size_t resize_list(uint8_t *data, size_t size, word item, bool drops)
{
    uint8_t *start = data + item.start;
    size_t length = item.size + 1;
    if (drops) {
        memmove(start, start + length, size - item.start - length);
        return size - length;
    }
    memmove(start + length, start, size - item.start);
    return size + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    word old = size > 0 ? word_at(data, size, pick(&state, size)) : (word){0};
    size_t end = old.start + old.size;
    if (old.size == 0 || old.size > LONGEST_WORD || size + LONGEST_WORD >= capacity || pick(&state, 4) == 0) {
        return LLVMFuzzerMutate(data, size, capacity);
    }
    if (end < size && data[end] == ',' && pick(&state, 3) == 0) {
        return resize_list(data, size, old, pick(&state, 2));
    }
    orw_bytes other = substitute((orw_bytes){(const char *)data + old.start, old.size}, data, size, &state);
    char saved[LONGEST_WORD];
    other.size = other.size < sizeof saved ? other.size : sizeof saved;
    memcpy(saved, other.data, other.size);
    memmove(data + old.start + other.size, data + end, size - end);
    memcpy(data + old.start, saved, other.size);
    return size - old.size + other.size;
}
