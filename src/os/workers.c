/* Forks workers and waits for them. */
#include "os/workers.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_START = 2
};

int orw_worker_start(orw_worker *worker, orw_arena *arena, int (*work)(void *closure), void *closure)
{
    *worker = (orw_worker){0};
    int error = orw_file_temporary(&worker->out, arena);
    if (!error) {
        error = orw_file_temporary(&worker->err, arena);
    }
    if (error) {
        return error;
    }
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no exit code would be kept */
    pid_t process = fork();
    if (process < 0) {
        return errno;
    }
    if (process == 0) {
        bool is_ready =
            dup2(worker->out->descriptor, STDOUT_FILENO) >= 0 && dup2(worker->err->descriptor, STDERR_FILENO) >= 0;
        _exit(is_ready ? work(closure) : CANNOT_START);
    }
    worker->process = process;
    return 0;
}

static void record_end(orw_worker *worker, int status)
{
    worker->process = 0;
    if (WIFSIGNALED(status)) {
        worker->signal = WTERMSIG(status);
    } else {
        worker->exit_code = WEXITSTATUS(status);
    }
    worker->out->error = orw_descriptor_state(&worker->out->state, worker->out->descriptor);
    worker->err->error = orw_descriptor_state(&worker->err->state, worker->err->descriptor);
}

size_t orw_workers_wait(orw_worker *workers, size_t count)
{
    for (;;) {
        int status = 0;
        pid_t process = wait(&status);
        assert(process > 0 || errno == EINTR);
        for (size_t i = 0; i < count; i++) {
            if (workers[i].process == process) {
                record_end(&workers[i], status);
                return i;
            }
        }
    }
}
