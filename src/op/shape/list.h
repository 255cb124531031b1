/* Short lists of sizes: a tensor's shape, or the elements of a tensor that holds one. */
#ifndef ORW_OP_SHAPE_LIST_H
#define ORW_OP_SHAPE_LIST_H

#include "op/shape/symbols.h"

enum {
    ORW_MAX_RANK = 32, /* a higher rank counts as unknown */
    ORW_MAX_LIST = 128 /* and so does a longer list */
};

/* Every function here accepts an unknown list, and gives one if the answer depends on it. */
typedef struct orw_list {
    int count; /* or ORW_UNKNOWN */
    orw_element *items;
} orw_list;

#define ORW_NO_LIST ((orw_list){.count = ORW_UNKNOWN})
/* A list of the given elements, which lasts to the end of the block. */
#define ORW_LIST(...) ((orw_list){(int)ORW_COUNT(((orw_element[]){__VA_ARGS__})), (orw_element[]){__VA_ARGS__}})

orw_list orw_list_filled(orw_arena *arena, int64_t count, orw_element each);
orw_list orw_list_of_shape(orw_arena *arena, const orw_type *type);
orw_list orw_list_of_numbers(orw_arena *arena, const int64_t *numbers, size_t count);
/* The elements of an integer or boolean tensor of rank 0 or 1. */
orw_list orw_list_of_tensor(orw_arena *arena, const orw_tensor *tensor);
bool orw_list_holds(orw_dtype dtype);

/* A negative index counts from the end. Outside the list the answer is unknown. */
orw_element orw_list_at(orw_list list, int64_t index);
/* A view of a part, with bounds as in Python. */
orw_list orw_list_part(orw_list list, int64_t from, int64_t to);
/* A copy with `inserted` in place of the items from `from` up to `to`. */
orw_list orw_list_splice(orw_arena *arena, orw_list list, int64_t from, int64_t to, orw_list inserted);
orw_list orw_list_join(orw_arena *arena, orw_list a, orw_list b);

/* The same as orw_list_at(), but a list of one has that item everywhere. */
orw_element orw_list_broadcast_at(orw_list list, int index);
/* Applies the operation position by position, with broadcasting. */
orw_list orw_list_combine(orw_arena *arena, orw_size_operation *apply, orw_list a, orw_list b);

bool orw_list_contains(orw_list list, int64_t number);
bool orw_list_is_numbers(orw_list list);
orw_element orw_list_product(orw_arena *arena, orw_list list);
orw_element orw_list_sum(orw_arena *arena, orw_list list);
/* "[batch,3,?]", for a message. */
const char *orw_list_describe(orw_arena *arena, orw_list list);

#endif
