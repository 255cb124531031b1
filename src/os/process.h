/* Other programs, which may crash, hang or start programs of their own. An int result is 0 or an errno value. */
#ifndef ORW_OS_PROCESS_H
#define ORW_OS_PROCESS_H

#include "base/arena.h"

typedef struct orw_process orw_process;

typedef struct orw_process_event {
    enum {
        ORW_PROCESS_ANSWERED,
        ORW_PROCESS_EXITED,
        ORW_PROCESS_KILLED,
        ORW_PROCESS_LATE
    } kind;
    int number;          /* the exit code or the signal */
    const char *printed; /* the end of its output and errors since the last event, valid until the next */
} orw_process_event;

/* Starts `words`, which ends with NULL, in `folder` and without a shell. The process and all that it starts are killed
 * when the arena goes, or when this process ends, however that happens. */
int orw_process_start(orw_process **out, orw_arena *arena, const char *const *words, const char *folder);
/* Writes to its standard input. If it has ended, the next wait says so. */
void orw_process_send(orw_process *process, const char *text);
void orw_process_close_input(orw_process *process);
/* Waits until it ends, the time is up, or it prints `answer`, which may be NULL. */
orw_process_event orw_process_wait(orw_process *process, const char *answer, double seconds);

const char *orw_signal_name(int number);
/* NULL if it cannot be told. */
const char *orw_working_folder(orw_arena *arena);
/* Removes all that is in the folder, at any depth, without following links. */
void orw_folder_clear(const char *path);

#endif
