/* Making, cutting and folding lists of sizes. */
#include "op/shape/list.h"

#include <inttypes.h>

orw_list orw_list_filled(orw_arena *arena, int64_t count, orw_element each)
{
    if (count < 0 || count > ORW_MAX_LIST) {
        return ORW_NO_LIST;
    }
    orw_list list = {(int)count, ORW_ARRAY(arena, orw_element, (size_t)count)};
    for (int i = 0; i < list.count; i++) {
        list.items[i] = each;
    }
    return list;
}

orw_list orw_list_of_shape(orw_arena *arena, const orw_type *type)
{
    int rank = orw_type_rank(type);
    orw_list list = orw_list_filled(arena, rank <= ORW_MAX_RANK ? rank : ORW_UNKNOWN, orw_unknown());
    for (int i = 0; i < list.count; i++) {
        if (type->dims[i].size >= 0) {
            list.items[i] = orw_number(type->dims[i].size);
        } else {
            list.items[i] = orw_symbol(type->dims[i].symbol);
        }
    }
    return list;
}

orw_list orw_list_of_numbers(orw_arena *arena, const int64_t *numbers, size_t count)
{
    orw_list list = orw_list_filled(arena, (int64_t)count, orw_unknown());
    for (int i = 0; i < list.count; i++) {
        list.items[i] = orw_number(numbers[i]);
    }
    return list;
}

bool orw_list_holds(orw_dtype dtype)
{
    return dtype == ORW_BOOL || (orw_dtype_is_integer(dtype) && orw_dtype_of(dtype)->ordinary && dtype != ORW_UINT64);
}

orw_list orw_list_of_tensor(orw_arena *arena, const orw_tensor *tensor)
{
    if (!tensor || tensor->rank > 1 || !orw_list_holds(tensor->dtype)) {
        return ORW_NO_LIST;
    }
    orw_list list = orw_list_filled(arena, orw_tensor_count(tensor), orw_unknown());
    const orw_tensor *loaded = NULL;
    if (list.count > 0) {
        loaded = orw_tensor_load(arena, tensor);
    }
    for (int i = 0; loaded && i < list.count; i++) {
        list.items[i] = orw_number(orw_tensor_get_int(loaded, (size_t)i));
    }
    return list;
}

orw_element orw_list_at(orw_list list, int64_t index)
{
    if (index >= list.count || index < -list.count) {
        return orw_unknown();
    }
    return list.items[index < 0 ? index + list.count : index];
}

static int clamp_bound(int64_t bound, int count)
{
    if (bound < 0) {
        if (bound < -count) {
            return 0;
        }
        return (int)bound + count;
    }
    if (bound > count) {
        return count;
    }
    return (int)bound;
}

orw_list orw_list_part(orw_list list, int64_t from, int64_t to)
{
    if (list.count <= 0) {
        return list;
    }
    int first = clamp_bound(from, list.count);
    int end = clamp_bound(to, list.count);
    return (orw_list){end > first ? end - first : 0, list.items + first};
}

orw_list orw_list_join(orw_arena *arena, orw_list a, orw_list b)
{
    if (a.count < 0 || b.count < 0) {
        return ORW_NO_LIST;
    }
    orw_list list = orw_list_filled(arena, a.count + b.count, orw_unknown());
    for (int i = 0; i < list.count; i++) {
        if (i < a.count) {
            list.items[i] = a.items[i];
        } else {
            list.items[i] = b.items[i - a.count];
        }
    }
    return list;
}

orw_list orw_list_splice(orw_arena *arena, orw_list list, int64_t from, int64_t to, orw_list inserted)
{
    orw_list head = orw_list_join(arena, orw_list_part(list, 0, from), inserted);
    return orw_list_join(arena, head, orw_list_part(list, to, list.count));
}

bool orw_list_is_numbers(orw_list list)
{
    int count = 0;
    while (count < list.count && orw_is_number(list.items[count])) {
        count++;
    }
    return count == list.count;
}

static orw_element fold(orw_arena *arena, orw_list list, orw_size_operation *apply, int64_t start)
{
    if (list.count < 0) {
        return orw_unknown();
    }
    orw_element total = orw_number(start);
    for (int i = 0; i < list.count; i++) {
        total = apply(arena, total, list.items[i]);
    }
    return total;
}

orw_element orw_list_product(orw_arena *arena, orw_list list)
{
    return fold(arena, list, orw_size_multiply, 1);
}

orw_element orw_list_sum(orw_arena *arena, orw_list list)
{
    return fold(arena, list, orw_size_add, 0);
}

const char *orw_list_describe(orw_arena *arena, orw_list list)
{
    orw_buffer out = {.arena = arena};
    orw_buffer_put(&out, "[");
    for (int i = 0; i < list.count; i++) {
        const char *symbol = list.items[i].symbol;
        orw_buffer_put(&out, i ? "," : "");
        if (orw_is_number(list.items[i])) {
            orw_buffer_printf(&out, "%" PRId64, list.items[i].number);
        } else {
            orw_buffer_put(&out, symbol && *symbol != ORW_INTERNAL_SYMBOL ? symbol : "?");
        }
    }
    orw_buffer_put(&out, "]");
    return orw_buffer_text(&out);
}

bool orw_list_contains(orw_list list, int64_t number)
{
    for (int i = 0; i < list.count; i++) {
        if (orw_is_exactly(list.items[i], number)) {
            return true;
        }
    }
    return false;
}

orw_element orw_list_broadcast_at(orw_list list, int index)
{
    return orw_list_at(list, list.count == 1 ? 0 : index);
}

orw_list orw_list_combine(orw_arena *arena, orw_size_operation *apply, orw_list a, orw_list b)
{
    orw_list result = orw_list_filled(arena, a.count == 1 ? b.count : a.count, orw_unknown());
    for (int i = 0; i < result.count; i++) {
        result.items[i] = apply(arena, orw_list_broadcast_at(a, i), orw_list_broadcast_at(b, i));
    }
    return result;
}
