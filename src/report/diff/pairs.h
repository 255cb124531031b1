/* Pairing the items of two lists by their keys, in linear time. Private to report/. */
#ifndef ORW_REPORT_DIFF_PAIRS_H
#define ORW_REPORT_DIFF_PAIRS_H

#include "base/vec.h"

typedef struct orw_keyed {
    uint64_t key;
    const void *item;
} orw_keyed;

typedef struct orw_pair {
    const void *a, *b;
} orw_pair;

typedef ORW_VEC(orw_keyed) orw_keyed_list;
typedef ORW_VEC(orw_pair) orw_pairs;

/* In the order of the first list. Of items that share a key, the first pairs with the first and so on, or with
 * `only_unique` none pairs. */
orw_pairs orw_pair_up(orw_arena *arena, const orw_keyed_list lists[2], bool only_unique);

#endif
