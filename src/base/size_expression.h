/* Sizes that a model names by a formula, such as "past + seq" or "2*(height//2)". */
#ifndef ORW_BASE_SIZE_EXPRESSION_H
#define ORW_BASE_SIZE_EXPRESSION_H

#include "base/arena.h"

/* The size that a name stands for, or a negative number if it has none. */
typedef int64_t orw_size_lookup(void *closure, orw_bytes name);

/* Whether the symbol is a formula rather than one name or number. A formula has names, whole numbers, parentheses,
 * + - * / // % and the functions floor, ceiling, min and max. "batch-size" is one too, so before you rely on that
 * reading, see that its names are known. */
bool orw_size_is_expression(const char *symbol);

/* False if it is no such formula, if a name has no size, or if the result is not a whole number from 0 up. */
bool orw_size_evaluate(int64_t *out, const char *symbol, orw_size_lookup *lookup, void *closure);

#endif
