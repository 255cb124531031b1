/* Hands a model's marks to one holder at a time. */
#include "ir/marks.h"

#include <assert.h>

static const char **holder_of(const orw_model *model, orw_mark_kind kind)
{
    return &((orw_model *)model)->mark_holders[kind];
}

void orw_marks_hold(const orw_model *model, orw_mark_kind kind, const char *holder)
{
    assert(holder && !*holder_of(model, kind));
    *holder_of(model, kind) = holder;
}

void orw_marks_release(const orw_model *model, orw_mark_kind kind)
{
    assert(*holder_of(model, kind));
    *holder_of(model, kind) = NULL;
}

void orw_marks_abandon(const orw_model *model)
{
    for (orw_mark_kind kind = 0; kind < ORW_MARK_KINDS; kind++) {
        *holder_of(model, kind) = NULL;
    }
}
