/* Preloaded by test_faults.py to make the Nth allocation, or the Nth call that changes a file, go wrong.
 *
 * FAULT_KIND    "memory" or "disk"
 * FAULT_AT      N, from 1. When it is reached, a line says so on standard error
 * FAULT_SIGNAL  a signal to raise instead of failing
 * FAULT_PLAIN   if set, the system has no unnamed files, no copying in the kernel and no hard links */
#define _GNU_SOURCE /* NOLINT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool started; /* what the loader and the sanitizers do first is not under test */

__attribute__((constructor)) static void start(void)
{
    started = true;
}

static long setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool fails(const char *kind, int error)
{
    static const char notice[] = "fault reached\n";
    static long calls;
    const char *wanted = started ? getenv("FAULT_KIND") : NULL;
    if (!wanted || strcmp(wanted, kind) != 0 || ++calls != setting("FAULT_AT")) {
        return false;
    }
    REAL(write)(STDERR_FILENO, notice, sizeof notice - 1);
    if (setting("FAULT_SIGNAL")) {
        return raise((int)setting("FAULT_SIGNAL")) != 0;
    }
    errno = error;
    return true;
}

static bool is_missing(void)
{
    if (setting("FAULT_PLAIN")) {
        errno = EOPNOTSUPP;
    }
    return setting("FAULT_PLAIN");
}

void *malloc(size_t size)
{
    return fails("memory", ENOMEM) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return fails("memory", ENOMEM) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails("memory", ENOMEM) ? NULL : REAL(realloc)(block, size);
}

int open64(const char *path, int flags, ...)
{
    bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (!unnamed && !(flags & O_CREAT)) {
        return REAL(open64)(path, flags);
    }
    va_list arguments;
    va_start(arguments, flags);
    int mode = va_arg(arguments, int);
    va_end(arguments);
    return (unnamed && is_missing()) || fails("disk", ENOSPC) ? -1 : REAL(open64)(path, flags, mode);
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    return descriptor > STDERR_FILENO && fails("disk", ENOSPC) ? -1 : REAL(write)(descriptor, data, size);
}

ssize_t copy_file_range(int from, off64_t *from_offset, int to, off64_t *to_offset, size_t size, unsigned flags)
{
    return is_missing() || fails("disk", ENOSPC) ? -1
                                                 : REAL(copy_file_range)(from, from_offset, to, to_offset, size, flags);
}

int fsync(int descriptor)
{
    return fails("disk", EIO) ? -1 : REAL(fsync)(descriptor);
}

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return is_missing() || fails("disk", ENOSPC) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int rename(const char *from, const char *to)
{
    return fails("disk", ENOSPC) ? -1 : REAL(rename)(from, to);
}
