/* A model's interned strings, and names that nothing in it has. */
#ifndef ORW_IR_NAMES_H
#define ORW_IR_NAMES_H

#include "ir/graph.h"

typedef enum orw_name_kind {
    ORW_VALUE_NAME = 1,
    ORW_NODE_NAME = 2
} orw_name_kind;

/* The model's one copy of the text, so that equal names are equal pointers. */
const char *orw_intern(orw_model *model, const char *text, size_t size);
/* A hint that this text, unless it is NULL, will soon be interned. */
void orw_prefetch_name(const orw_model *model, const char *text);
/* Interns a name and records that it is in use. */
const char *orw_take_name(orw_model *model, orw_name_kind kind, const char *text);
/* Whether any graph or function of the model has, or had, this name. */
bool orw_name_is_taken(const orw_model *model, orw_name_kind kind, const char *name);
/* Takes `wanted` if it is free in the whole model, or else the first free one of `wanted_2`, `wanted_3`, ... */
const char *orw_fresh_name(orw_model *model, orw_name_kind kind, const char *wanted);

/* A slot that comes with each interned string, for a pass that maps names to something without hashing.
 * Every pass finds it NULL and leaves it NULL. */
void **orw_name_slot(const char *interned);

#endif
