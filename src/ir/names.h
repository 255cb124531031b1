/* A model's interned strings, and names that nothing in it has. */
#ifndef ORW_IR_NAMES_H
#define ORW_IR_NAMES_H

#include "ir/graph.h"

typedef enum orw_name_kind {
    ORW_VALUE_NAME = 1,
    ORW_NODE_NAME = 2
} orw_name_kind;

/* What comes with each interned string. */
typedef struct orw_name {
    void *slot; /* see orw_name_slot() */
    uint32_t size;
    uint32_t last_suffix;
    uint8_t kinds;   /* those that have taken it */
    uint8_t bearers; /* how many nodes have it. Once that is UINT8_MAX, it stays */
    bool is_ascii;
    char text[];
} orw_name;

/* And without a NUL. */
static inline bool orw_is_ascii(orw_bytes text)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    uint64_t flaws = 0;
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= text.size; i += sizeof word) {
        memcpy(&word, text.data + i, sizeof word);
        flaws |= word | (word - ones);
    }
    for (; i < text.size; i++) {
        flaws |= (uint8_t)(text.data[i] | (text.data[i] - 1));
    }
    return !(flaws & ones * 0x80);
}

static inline orw_name *orw_name_of(const char *interned)
{
    return (orw_name *)(void *)(interned - offsetof(orw_name, text));
}

enum {
    ORW_MOST_INTERNED = 96,
    ORW_SUFFIX_ROOM = sizeof "_c4294967295"
};

/* The model's one copy of the text, so that equal names are equal pointers. */
const char *orw_intern(orw_model *model, const char *text, size_t size);
/* Points each of at most ORW_MOST_INTERNED texts to its copy. In a large table that is faster than one by one. */
void orw_intern_all(orw_model *model, orw_bytes *texts, size_t count);
/* A hint that this text, unless it is NULL, will soon be interned. */
void orw_prefetch_name(const orw_model *model, const char *text);
/* Interns a name and records that it is in use. */
const char *orw_take_name(orw_model *model, orw_name_kind kind, const char *text);
/* Whether any graph or function of the model has, or had, this name. */
bool orw_name_is_taken(const orw_model *model, orw_name_kind kind, const char *name);
/* Takes `wanted` if it is free in the whole model, or else the first free one of `wanted_2`, `wanted_3`, ... */
const char *orw_fresh_name(orw_model *model, orw_name_kind kind, const char *wanted);
/* The same with `wanted_c2`, `wanted_c3`, ... RKNN-Toolkit2 calls its copies of a shared constant `wanted_1`,
 * `wanted_2`, and silently takes another constant for one if that has the name already. */
const char *orw_fresh_constant_name(orw_model *model, const char *wanted);
/* Each keeps `shared_node_names` up to date, as a node of the model gets or loses this name, which may be "". */
void orw_bear_name(orw_model *model, const char *interned);
void orw_shed_name(orw_model *model, const char *interned);
/* Writes "_2" for "_" and 2, without a NUL, and returns its size. */
size_t orw_put_suffix(char *into, const char *separator, uint32_t number);

/* A slot that comes with each interned string, for a pass that maps names to something without hashing.
 * Every pass finds it NULL and leaves it NULL. */
static inline void **orw_name_slot(const char *interned)
{
    return &orw_name_of(interned)->slot;
}

#endif
