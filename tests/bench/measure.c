/* usage: measure LIMIT COMMAND...
 * Runs a command for at most LIMIT seconds, and prints its seconds, its peak resident KiB and its exit code.
 * A child's peak starts at the size of its parent, which is why the parent is this program and not Python. */
#define _XOPEN_SOURCE 700 /* NOLINT */

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* An alarm outlasts exec. */
static _Noreturn void become(char **command, unsigned limit)
{
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    alarm(limit);
    execvp(command[0], command);
    perror(command[0]);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: measure LIMIT COMMAND...\n", stderr);
        return 2;
    }
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        become(argv + 2, (unsigned)strtoul(argv[1], NULL, 10));
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0) {
        perror("measure");
        return 2;
    }
    double seconds = now() - start;
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    printf("%.6f %ld %d\n", seconds, usage.ru_maxrss, WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
    return 0;
}
