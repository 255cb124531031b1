/* Open-addressing hash maps. */
#include "base/map.h"

#include <assert.h>
#include <string.h>

#define BY_ADDRESS UINT32_MAX

enum {
    CACHE_LINE = 64,
    NEIGHBOURS = 16
};

typedef struct orw_map_entry {
    const void *key;
    void *value;
    uint32_t hash, size;
} entry;

static uint64_t mix(uint64_t state)
{
    state *= 0x9e3779b97f4a7c15U;
    return state ^ (state >> 32);
}

/* Fewer than 8 bytes, in loads that may overlap. Unlike a loop, that does not stumble at each new length. */
static uint64_t last_word(const unsigned char *bytes, size_t size)
{
    uint32_t first;
    uint32_t last;
    if (size < sizeof first) {
        return size ? (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1] : 0;
    }
    memcpy(&first, bytes, sizeof first);
    memcpy(&last, bytes + size - sizeof last, sizeof last);
    return (uint64_t)first << 32 | last;
}

uint64_t orw_hash(const void *data, size_t size, uint64_t seed)
{
    const unsigned char *bytes = data;
    uint64_t state = mix(seed + size);
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state ^ word);
    }
    return mix(mix(state ^ last_word(bytes, size)));
}

static entry by_content(const void *key, size_t size)
{
    return (entry){key, NULL, (uint32_t)orw_hash(key, size, 0), (uint32_t)size};
}

/* Neighbours in memory, which a walk over a graph asks for in turn, stay neighbours in the table. */
static entry by_address(const void *key)
{
    uintptr_t line = (uintptr_t)key / CACHE_LINE;
    return (entry){key, NULL, (uint32_t)(mix(mix(line / NEIGHBOURS)) + line % NEIGHBOURS), BY_ADDRESS};
}

static inline entry *probe(const orw_map *map, entry wanted)
{
    for (size_t i = wanted.hash;; i++) {
        entry *at = &map->entries[i & (map->capacity - 1)];
        if (!at->key) {
            return at;
        }
        if (at->size == wanted.size &&
            (at->key == wanted.key ||
             (wanted.size != BY_ADDRESS && at->hash == wanted.hash && memcmp(at->key, wanted.key, wanted.size) == 0))) {
            return at;
        }
    }
}

__attribute__((noinline)) static void enlarge(orw_arena *arena, orw_map *map)
{
    orw_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 16};
    larger.entries = ORW_ARRAY(arena, entry, larger.capacity);
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key) {
            *probe(&larger, map->entries[i]) = map->entries[i];
        }
    }
    orw_discard(arena, map->entries, map->capacity * sizeof(entry));
    *map = larger;
}

static inline void **slot(orw_arena *arena, orw_map *map, entry wanted)
{
    assert(wanted.key); /* NULL marks a free entry */
    if (3 * (map->count + 1) > 2 * map->capacity) {
        enlarge(arena, map);
    }
    entry *at = probe(map, wanted);
    if (!at->key) {
        *at = wanted;
        map->count++;
    }
    return &at->value;
}

void *orw_map_get_bytes(const orw_map *map, const void *key, size_t size)
{
    return map->count ? probe(map, by_content(key, size))->value : NULL;
}

void **orw_map_slot_bytes(orw_arena *arena, orw_map *map, const void *key, size_t size)
{
    return slot(arena, map, by_content(key, size));
}

void *orw_map_get(const orw_map *map, const char *key)
{
    return orw_map_get_bytes(map, key, strlen(key));
}

void **orw_map_slot(orw_arena *arena, orw_map *map, const char *key)
{
    return orw_map_slot_bytes(arena, map, key, strlen(key));
}

void *orw_map_get_pointer(const orw_map *map, const void *key)
{
    return map->count ? probe(map, by_address(key))->value : NULL;
}

void **orw_map_slot_pointer(orw_arena *arena, orw_map *map, const void *key)
{
    return slot(arena, map, by_address(key));
}
