/* Hash maps from byte strings, or from addresses, to pointers. A zeroed map is empty.
 *
 * A map takes one kind of key, does not copy its keys and always grows in the same arena. There is no iteration,
 * so that output never depends on a hash. */
#ifndef ORW_BASE_MAP_H
#define ORW_BASE_MAP_H

#include "base/arena.h"

typedef struct orw_map {
    struct orw_map_entry *entries;
    size_t count, capacity;
} orw_map;

/* Users see its values, in printed digests and through seeded inputs, so they must not change. */
uint64_t orw_hash(const void *data, size_t size, uint64_t seed);

/* Each `get` returns NULL for a missing key. Each `slot` adds a missing key with a NULL value, and returns the place
 * of the value, which lasts until the next addition. */
void *orw_map_get(const orw_map *map, const char *key);
void **orw_map_slot(orw_arena *arena, orw_map *map, const char *key);
void *orw_map_get_bytes(const orw_map *map, const void *key, size_t size);
void **orw_map_slot_bytes(orw_arena *arena, orw_map *map, const void *key, size_t size);
void *orw_map_get_pointer(const orw_map *map, const void *key);
void **orw_map_slot_pointer(orw_arena *arena, orw_map *map, const void *key);

#endif
