/* Who may use the `mark` of a model's nodes, values or functions.
 *
 * A mark is a number on the thing itself, for work that cannot afford a map. Each kind has one holder at a time, so
 * that a pass cannot call another that overwrites its marks. The holder finds what the last one left, except that a
 * new node, value or function has 0. */
#ifndef ORW_IR_MARKS_H
#define ORW_IR_MARKS_H

#include "ir/model.h"

/* Asserts that nobody holds them. `holder` is a name for whoever debugs that. Holding marks is no edit. */
void orw_marks_hold(const orw_model *model, orw_mark_kind kind, const char *holder);
void orw_marks_release(const orw_model *model, orw_mark_kind kind);
/* Releases those of work that a failed allocation cut short. */
void orw_marks_abandon(const orw_model *model);

#endif
