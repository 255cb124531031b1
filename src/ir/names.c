/* The table of interned strings. */
#include "ir/names.h"

#include "ir/model.h"

#include <assert.h>
#include <string.h>

enum {
    CACHED_NAMES = 20000, /* a table of up to this many stays in the cache by itself */
    LARGE_TABLE = 1 << 19
};

typedef orw_name name;

/* Packed, as the table of a large model outgrows the cache. */
typedef struct __attribute__((packed, aligned(4))) bucket {
    name *name;
    uint32_t hash;
} bucket;

struct orw_name_table {
    bucket *buckets;
    uint8_t *tags; /* some bits of each bucket's hash, or 0 if it is empty. A search for a new name reads only these */
    size_t count, capacity;
    name *latest; /* a fresh name is often interned again at once */
};

static uint32_t hash_of(const char *text, size_t size)
{
    return (uint32_t)orw_hash(text, size, 0);
}

static uint8_t tag_of(uint32_t hash)
{
    return (uint8_t)(hash >> 24 | 1);
}

/* The index of the name's bucket, or of the empty one where it belongs. */
static inline size_t find(const struct orw_name_table *table, const char *text, size_t size, uint32_t hash)
{
    size_t i = hash & (table->capacity - 1);
    for (; table->tags[i]; i = (i + 1) & (table->capacity - 1)) {
        const bucket *at = &table->buckets[i];
        if (table->tags[i] == tag_of(hash) && at->hash == hash && at->name->size == size &&
            memcmp(at->name->text, text, size) == 0) {
            break;
        }
    }
    return i;
}

static inline void prefetch(const struct orw_name_table *table, uint32_t hash)
{
    __builtin_prefetch(&table->tags[hash & (table->capacity - 1)], 1);
    __builtin_prefetch(&table->buckets[hash & (table->capacity - 1)], 1);
}

__attribute__((noinline)) static void enlarge(orw_arena *arena, struct orw_name_table *table)
{
    /* Small tables are thrown away so soon that it pays to skip some. */
    size_t growth = table->capacity < LARGE_TABLE ? 4 : 2;
    size_t capacity = table->capacity ? growth * table->capacity : 512;
    bucket *buckets = orw_alloc(arena, capacity, sizeof(bucket) + 1);
    uint8_t *tags = (uint8_t *)(buckets + capacity);
    for (size_t old = 0; old < table->capacity; old++) {
        size_t i = table->buckets[old].hash & (capacity - 1);
        if (table->tags[old]) {
            while (tags[i]) {
                i = (i + 1) & (capacity - 1);
            }
            buckets[i] = table->buckets[old];
            tags[i] = table->tags[old];
        }
    }
    orw_discard(arena, table->buckets, table->capacity * (sizeof(bucket) + 1));
    table->buckets = buckets;
    table->tags = tags;
    table->capacity = capacity;
}

/* The table, with room for that many more. */
static inline struct orw_name_table *table_for(orw_model *model, size_t count)
{
    if (!model->names) {
        model->names = ORW_NEW(model->arena, struct orw_name_table);
    }
    struct orw_name_table *table = model->names;
    while (3 * (table->count + count) > 2 * table->capacity) {
        enlarge(model->arena, table);
    }
    return table;
}

static inline name *find_or_add(orw_model *model, const char *text, size_t size, uint32_t hash)
{
    struct orw_name_table *table = model->names;
    size_t i = find(table, text, size, hash);
    if (table->tags[i]) {
        return table->buckets[i].name;
    }
    name *fresh = orw_alloc(model->arena, 1, offsetof(name, text) + size + 1);
    fresh->size = (uint32_t)size;
    fresh->is_ascii = orw_is_ascii((orw_bytes){text, size});
    memcpy(fresh->text, text, size);
    table->buckets[i] = (bucket){fresh, hash};
    table->tags[i] = tag_of(hash);
    table->count++;
    return fresh;
}

static name *intern(orw_model *model, const char *text, size_t size)
{
    struct orw_name_table *table = table_for(model, 1);
    if (!table->latest || text != table->latest->text || size != table->latest->size) {
        table->latest = find_or_add(model, text, size, hash_of(text, size));
    }
    return table->latest;
}

void orw_intern_all(orw_model *model, orw_bytes *texts, size_t count)
{
    assert(count <= ORW_MOST_INTERNED);
    const struct orw_name_table *table = table_for(model, count);
    uint32_t hashes[ORW_MOST_INTERNED];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_of(texts[i].data, texts[i].size);
        prefetch(table, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        texts[i].data = find_or_add(model, texts[i].data, texts[i].size, hashes[i])->text;
    }
}

void orw_prefetch_name(const orw_model *model, const char *text)
{
    const struct orw_name_table *table = model->names;
    if (text && table && table->count > CACHED_NAMES) {
        prefetch(table, hash_of(text, strlen(text)));
    }
}

const char *orw_intern(orw_model *model, const char *text, size_t size)
{
    return intern(model, text, size)->text;
}

const char *orw_take_name(orw_model *model, orw_name_kind kind, const char *text)
{
    name *entry = intern(model, text, strlen(text));
    entry->kinds |= kind;
    return entry->text;
}

bool orw_name_is_taken(const orw_model *model, orw_name_kind kind, const char *text)
{
    const struct orw_name_table *table = model->names;
    if (!table || table->count == 0) {
        return false;
    }
    size_t size = strlen(text);
    size_t i = find(table, text, size, hash_of(text, size));
    return table->tags[i] && (table->buckets[i].name->kinds & kind);
}

void orw_bear_name(orw_model *model, const char *interned)
{
    if (*interned) {
        name *entry = orw_name_of(interned);
        model->shared_node_names += entry->bearers == 1;
        entry->bearers += entry->bearers < UINT8_MAX;
    }
}

void orw_shed_name(orw_model *model, const char *interned)
{
    if (*interned) {
        name *entry = orw_name_of(interned);
        assert(entry->bearers > 0);
        model->shared_node_names -= entry->bearers == 2;
        entry->bearers -= entry->bearers < UINT8_MAX;
    }
}

size_t orw_put_suffix(char *into, const char *separator, uint32_t number)
{
    size_t start = 0;
    for (; separator[start]; start++) {
        into[start] = separator[start];
    }
    size_t size = start + 1;
    for (uint32_t rest = number / 10; rest > 0; rest /= 10) {
        size++;
    }
    for (size_t i = size; i > start; i--, number /= 10) {
        into[i - 1] = (char)('0' + number % 10);
    }
    return size;
}

static const char *fresh_name(orw_model *model, orw_name_kind kind, const char *wanted, const char *separator)
{
    name *base = intern(model, wanted, strlen(wanted));
    name *entry = base;
    if (base->kinds & kind) {
        char short_text[256];
        size_t room = base->size + ORW_SUFFIX_ROOM;
        char *text = room <= sizeof short_text ? short_text : orw_alloc(model->arena, room, 1);
        memcpy(text, base->text, base->size);
        while (entry->kinds & kind) {
            size_t suffix = orw_put_suffix(text + base->size, separator, ++base->last_suffix + 1);
            entry = intern(model, text, base->size + suffix);
        }
    }
    entry->kinds |= kind;
    return entry->text;
}

const char *orw_fresh_name(orw_model *model, orw_name_kind kind, const char *wanted)
{
    return fresh_name(model, kind, wanted, "_");
}

const char *orw_fresh_constant_name(orw_model *model, const char *wanted)
{
    return fresh_name(model, ORW_VALUE_NAME, wanted, "_c");
}
