/* Holding back the signals that end a program while they would leave litter. */
#ifndef ORW_OS_SIGNALS_H
#define ORW_OS_SIGNALS_H

#include "base/arena.h"

typedef struct orw_signals orw_signals;

/* They arrive when the arena is freed. Returns those that were not held or ignored already. */
const orw_signals *orw_hold_signals(orw_arena *arena);
/* Lets them arrive before that. */
void orw_release_signals(const orw_signals *held);
/* Whether one of them is waiting. */
bool orw_is_interrupted(const orw_signals *held);

#endif
