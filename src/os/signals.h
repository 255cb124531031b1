/* Holding back the signals that end a program while they would leave litter. */
#ifndef ORW_OS_SIGNALS_H
#define ORW_OS_SIGNALS_H

#include "base/arena.h"

#include <signal.h>

/* They arrive when the arena is freed. Returns those that were not held or ignored already. */
const sigset_t *orw_hold_signals(orw_arena *arena);
/* Whether one of them is waiting. */
bool orw_is_interrupted(const sigset_t *held);

#endif
