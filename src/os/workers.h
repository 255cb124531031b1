/* Copies of this process that each do one piece of work, and whose printing is collected. */
#ifndef ORW_OS_WORKERS_H
#define ORW_OS_WORKERS_H

#include "os/file.h"

typedef struct orw_worker {
    int process;         /* 0 unless it is running */
    orw_file *out, *err; /* what it printed; of the right size once it has ended */
    int exit_code, signal;
} orw_worker;

/* The copy exits with what `work` returns. The files last as long as `arena`. Returns 0 or an errno value. */
int orw_worker_start(orw_worker *worker, orw_arena *arena, int (*work)(void *closure), void *closure);
/* Waits for one of those that are running to end, and returns its index. */
size_t orw_workers_wait(orw_worker *workers, size_t count);

#endif
