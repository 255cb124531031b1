/* Postpones signals without a handler, which would need a global. */
#include "os/signals.h"

#include <signal.h>

struct orw_signals {
    sigset_t set;
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

void orw_release_signals(const orw_signals *held)
{
    sigprocmask(SIG_UNBLOCK, &held->set, NULL);
}

static void release(void *held)
{
    orw_release_signals(held);
}

const orw_signals *orw_hold_signals(orw_arena *arena)
{
    orw_signals *held = ORW_NEW(arena, orw_signals);
    sigset_t blocked;
    sigemptyset(&held->set);
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < ORW_COUNT(fatal_signals); i++) {
        struct sigaction action;
        if (!sigismember(&blocked, fatal_signals[i]) && sigaction(fatal_signals[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_IGN) {
            sigaddset(&held->set, fatal_signals[i]);
        }
    }
    orw_arena_defer(arena, release, held);
    sigprocmask(SIG_BLOCK, &held->set, NULL);
    return held;
}

bool orw_is_interrupted(const orw_signals *held)
{
    sigset_t pending;
    if (sigpending(&pending) != 0) {
        return false;
    }
    for (size_t i = 0; i < ORW_COUNT(fatal_signals); i++) {
        if (sigismember(&pending, fatal_signals[i]) && sigismember(&held->set, fatal_signals[i])) {
            return true;
        }
    }
    return false;
}
