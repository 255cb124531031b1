/* Measuring time. */
#ifndef ORW_OS_CLOCK_H
#define ORW_OS_CLOCK_H

/* From some fixed moment. It never goes back. */
double orw_seconds_now(void);

#endif
