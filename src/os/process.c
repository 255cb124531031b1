/* Runs a program in a process group of its own, led by a guard that kills the group once its pipe to us closes. */
#include "os/process.h"

#include "os/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    KEPT_BYTES = 4096,
    POLL_MILLISECONDS = 50, /* a program's children may hold its pipe open, so its end does not always wake us */
    OPEN_FOLDERS = 16
};

/* Each channel has our end first. */
typedef struct channel {
    int ends[2];
} channel;

struct orw_process {
    pid_t guard, child; /* 0: none */
    channel lifeline, input, output, failure;
    char printed[2 * KEPT_BYTES + 1];
    size_t printed_size;
};

static void close_end(int *end)
{
    if (*end >= 0) {
        close(*end);
        *end = -1;
    }
}

static void reap(pid_t pid)
{
    if (pid > 0) {
        kill(pid, SIGKILL);
        while (waitpid(pid, NULL, 0) < 0 && errno == EINTR) {
        }
    }
}

static void stop(void *resource)
{
    orw_process *process = resource;
    if (process->guard > 0) {
        kill(-process->guard, SIGKILL);
    }
    reap(process->child);
    reap(process->guard);
    channel *channels[] = {&process->lifeline, &process->input, &process->output, &process->failure};
    for (size_t i = 0; i < ORW_COUNT(channels); i++) {
        close_end(&channels[i]->ends[0]);
        close_end(&channels[i]->ends[1]);
    }
}

/* A socket, for one that we write to, since only that can be written without the risk of SIGPIPE. */
static bool open_channel(channel *opened, bool we_write)
{
    int result = we_write ? socketpair(AF_UNIX, SOCK_STREAM, 0, opened->ends) : pipe(opened->ends);
    return result == 0 && fcntl(opened->ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(opened->ends[1], F_SETFD, FD_CLOEXEC) == 0;
}

static _Noreturn void guard(const channel *lifeline)
{
    char byte;
    close(lifeline->ends[0]);
    if (setpgid(0, 0) == 0) {
        while (read(lifeline->ends[1], &byte, 1) < 0 && errno == EINTR) {
        }
        kill(-getpid(), SIGKILL);
    }
    _exit(1);
}

static bool start_guard(orw_process *process)
{
    if (!open_channel(&process->lifeline, true)) {
        return false;
    }
    process->guard = fork();
    if (process->guard == 0) {
        guard(&process->lifeline);
    }
    return process->guard > 0 && setpgid(process->guard, process->guard) == 0;
}

static _Noreturn void become(const orw_process *process, const char *const *words, const char *folder)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* crashes are expected */
    if (setpgid(0, process->guard) == 0 && chdir(folder) == 0 && dup2(process->input.ends[1], STDIN_FILENO) >= 0 &&
        dup2(process->output.ends[1], STDOUT_FILENO) >= 0 && dup2(process->output.ends[1], STDERR_FILENO) >= 0) {
        execvp(words[0], (char *const *)words);
    }
    int error = errno;
    _exit(write(process->failure.ends[1], &error, sizeof error) < 0 ? 2 : 1);
}

int orw_process_start(orw_process **out, orw_arena *arena, const char *const *words, const char *folder)
{
    const channel closed = {{-1, -1}};
    orw_process *process = ORW_NEW(arena, orw_process);
    *process = (orw_process){.lifeline = closed, .input = closed, .output = closed, .failure = closed};
    *out = process;
    orw_arena_defer(arena, stop, process);
    if (!start_guard(process) || !open_channel(&process->input, true) || !open_channel(&process->output, false) ||
        !open_channel(&process->failure, false)) {
        return errno;
    }
    process->child = fork();
    if (process->child < 0) {
        return errno;
    }
    if (process->child == 0) {
        become(process, words, folder);
    }
    close_end(&process->input.ends[1]);
    close_end(&process->output.ends[1]);
    close_end(&process->failure.ends[1]);
    int error = 0;
    while (read(process->failure.ends[0], &error, sizeof error) < 0 && errno == EINTR) {
    }
    return error;
}

void orw_process_send(orw_process *process, const char *text)
{
    (void)send(process->input.ends[0], text, strlen(text), MSG_NOSIGNAL);
}

void orw_process_close_input(orw_process *process)
{
    close_end(&process->input.ends[0]);
}

/* Returns whether anything came. */
static bool read_printed(orw_process *process, int milliseconds)
{
    struct pollfd waiting = {.fd = process->output.ends[0], .events = POLLIN};
    if (poll(&waiting, 1, waiting.fd < 0 ? 1 : milliseconds) <= 0) {
        return false;
    }
    if (process->printed_size > KEPT_BYTES) {
        memmove(process->printed, process->printed + process->printed_size - KEPT_BYTES, KEPT_BYTES);
        process->printed_size = KEPT_BYTES;
    }
    ssize_t size = read(waiting.fd, process->printed + process->printed_size, KEPT_BYTES);
    if (size == 0) {
        close_end(&process->output.ends[0]);
    }
    for (ssize_t i = 0; i < size; i++, process->printed_size++) {
        if (!process->printed[process->printed_size]) {
            process->printed[process->printed_size] = ' ';
        }
    }
    process->printed[process->printed_size] = '\0';
    return size > 0;
}

static orw_process_event ending(orw_process *process, int status, double deadline)
{
    process->child = 0;
    while (read_printed(process, 0) && orw_seconds_now() < deadline) {
    }
    if (WIFSIGNALED(status)) {
        return (orw_process_event){ORW_PROCESS_KILLED, WTERMSIG(status), process->printed};
    }
    return (orw_process_event){ORW_PROCESS_EXITED, WEXITSTATUS(status), process->printed};
}

orw_process_event orw_process_wait(orw_process *process, const char *answer, double seconds)
{
    double deadline = orw_seconds_now() + seconds;
    process->printed_size = 0;
    process->printed[0] = '\0';
    while (process->child > 0 && orw_seconds_now() < deadline) {
        read_printed(process, POLL_MILLISECONDS);
        char *found = answer ? strstr(process->printed, answer) : NULL;
        if (found) {
            *found = '\0';
            return (orw_process_event){ORW_PROCESS_ANSWERED, 0, process->printed};
        }
        int status = 0;
        if (waitpid(process->child, &status, WNOHANG) != 0) {
            return ending(process, status, deadline);
        }
    }
    return (orw_process_event){ORW_PROCESS_LATE, 0, process->printed};
}

const char *orw_signal_name(int number)
{
    return strsignal(number);
}

const char *orw_working_folder(orw_arena *arena)
{
    return getcwd(orw_alloc(arena, PATH_MAX, 1), PATH_MAX);
}

static int remove_entry(const char *path, const struct stat *state, int kind, struct FTW *place)
{
    (void)state;
    (void)kind;
    if (place->level > 0) {
        (void)remove(path);
    }
    return 0;
}

void orw_folder_clear(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
