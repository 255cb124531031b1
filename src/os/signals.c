/* Postpones signals without a handler, which would need a global. */
#include "os/signals.h"

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

static void release_signals(void *held)
{
    sigprocmask(SIG_UNBLOCK, held, NULL);
}

const sigset_t *orw_hold_signals(orw_arena *arena)
{
    sigset_t *held = ORW_NEW(arena, sigset_t);
    sigset_t blocked;
    sigemptyset(held);
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < ORW_COUNT(fatal_signals); i++) {
        struct sigaction action;
        if (!sigismember(&blocked, fatal_signals[i]) && sigaction(fatal_signals[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN) {
            sigaddset(held, fatal_signals[i]);
        }
    }
    orw_arena_defer(arena, release_signals, held);
    sigprocmask(SIG_BLOCK, held, NULL);
    return held;
}

bool orw_is_interrupted(const sigset_t *held)
{
    sigset_t pending;
    if (sigpending(&pending) != 0) {
        return false;
    }
    for (size_t i = 0; i < ORW_COUNT(fatal_signals); i++) {
        if (sigismember(&pending, fatal_signals[i]) && sigismember(held, fatal_signals[i])) {
            return true;
        }
    }
    return false;
}
