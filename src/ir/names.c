/* The table of interned strings. */
#include "ir/names.h"

#include "ir/model.h"

#include <string.h>

typedef struct name {
    void *slot;
    uint32_t size;
    uint32_t last_suffix;
    uint8_t kinds;
    char text[];
} name;

/* The hashes lie apart from the names so that probing and growing stay in the cache. */
struct orw_name_table {
    uint32_t *hashes; /* 0: empty */
    name **names;
    size_t count, capacity;
    name *latest; /* a fresh name is often interned again at once */
};

static uint32_t hash_of(const char *text, size_t size)
{
    return (uint32_t)orw_hash(text, size, 0) | 1U << 31;
}

static inline size_t position(const struct orw_name_table *table, const char *text, size_t size, uint32_t hash)
{
    size_t mask = table->capacity - 1;
    size_t i = hash & mask;
    while (table->hashes[i] && (table->hashes[i] != hash || table->names[i]->size != size ||
                                memcmp(table->names[i]->text, text, size) != 0)) {
        i = (i + 1) & mask;
    }
    return i;
}

__attribute__((noinline)) static void enlarge(orw_arena *arena, struct orw_name_table *table)
{
    struct orw_name_table larger = {.count = table->count, .capacity = table->capacity ? 2 * table->capacity : 256};
    larger.hashes = ORW_ARRAY(arena, uint32_t, larger.capacity);
    larger.names = ORW_ARRAY(arena, name *, larger.capacity);
    for (size_t old = 0; old < table->capacity; old++) {
        size_t i = table->hashes[old] & (larger.capacity - 1);
        if (table->hashes[old]) {
            while (larger.hashes[i]) {
                i = (i + 1) & (larger.capacity - 1);
            }
            larger.hashes[i] = table->hashes[old];
            larger.names[i] = table->names[old];
        }
    }
    orw_discard(arena, table->hashes, table->capacity * sizeof(uint32_t));
    orw_discard(arena, table->names, table->capacity * sizeof(name *));
    *table = larger;
}

static name *intern(orw_model *model, const char *text, size_t size)
{
    if (!model->names) {
        model->names = ORW_NEW(model->arena, struct orw_name_table);
    }
    struct orw_name_table *table = model->names;
    if (table->latest && text == table->latest->text && size == table->latest->size) {
        return table->latest;
    }
    if (3 * (table->count + 1) > 2 * table->capacity) {
        enlarge(model->arena, table);
    }
    uint32_t hash = hash_of(text, size);
    size_t i = position(table, text, size, hash);
    if (!table->hashes[i]) {
        name *fresh = orw_alloc(model->arena, 1, offsetof(name, text) + size + 1);
        fresh->size = (uint32_t)size;
        memcpy(fresh->text, text, size);
        table->hashes[i] = hash;
        table->names[i] = fresh;
        table->count++;
    }
    return table->latest = table->names[i];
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
    if (!table) {
        return false;
    }
    size_t size = strlen(text);
    size_t i = position(table, text, size, hash_of(text, size));
    return table->hashes[i] && (table->names[i]->kinds & kind);
}

/* Writes "_2" for 2, without a NUL, and returns its size. */
static size_t put_suffix(char *into, uint32_t number)
{
    size_t size = 1;
    for (uint32_t rest = number; rest > 0; rest /= 10) {
        size++;
    }
    into[0] = '_';
    for (size_t i = size - 1; i > 0; i--, number /= 10) {
        into[i] = (char)('0' + number % 10);
    }
    return size;
}

const char *orw_fresh_name(orw_model *model, orw_name_kind kind, const char *wanted)
{
    enum {
        SUFFIX_ROOM = sizeof "_4294967295"
    };
    name *base = intern(model, wanted, strlen(wanted));
    name *entry = base;
    if (base->kinds & kind) {
        char short_text[256];
        size_t room = base->size + SUFFIX_ROOM;
        char *text = room <= sizeof short_text ? short_text : orw_alloc(model->arena, room, 1);
        memcpy(text, base->text, base->size);
        while (entry->kinds & kind) {
            entry = intern(model, text, base->size + put_suffix(text + base->size, ++base->last_suffix + 1));
        }
    }
    entry->kinds |= kind;
    return entry->text;
}

void **orw_name_slot(const char *interned)
{
    return &((name *)(void *)(interned - offsetof(name, text)))->slot;
}
