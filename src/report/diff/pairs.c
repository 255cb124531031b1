/* Pairs the items of two lists through a hash map. */
#include "report/diff/pairs.h"

#include "base/map.h"

typedef struct bucket {
    size_t counts[2];
    size_t first; /* 1 more than the index of the second list's first free item, or 0 */
} bucket;

static bucket *bucket_of(orw_arena *arena, orw_map *buckets, const orw_keyed *item)
{
    void **slot = orw_map_slot_bytes(arena, buckets, &item->key, sizeof item->key);
    if (!*slot) {
        *slot = ORW_NEW(arena, bucket);
    }
    return *slot;
}

orw_pairs orw_pair_up(orw_arena *arena, const orw_keyed_list lists[2], bool only_unique)
{
    orw_pairs pairs = {0};
    if (lists[0].count == 0 || lists[1].count == 0) {
        return pairs;
    }
    orw_map buckets = {0};
    size_t *following = ORW_ARRAY(arena, size_t, lists[1].count);
    for (size_t i = lists[1].count; i-- > 0;) {
        bucket *found = bucket_of(arena, &buckets, &lists[1].items[i]);
        following[i] = found->first;
        found->first = i + 1;
        found->counts[1]++;
    }
    for (size_t i = 0; only_unique && i < lists[0].count; i++) {
        bucket_of(arena, &buckets, &lists[0].items[i])->counts[0]++;
    }
    for (size_t i = 0; i < lists[0].count; i++) {
        bucket *found = bucket_of(arena, &buckets, &lists[0].items[i]);
        if (found->first && (!only_unique || found->counts[0] + found->counts[1] == 2)) {
            ORW_PUSH(arena, &pairs, (orw_pair){lists[0].items[i].item, lists[1].items[found->first - 1].item});
            found->first = following[found->first - 1];
        }
    }
    return pairs;
}
