/* Reads the monotonic clock. */
#include "os/clock.h"

#include <time.h>

double orw_seconds_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
