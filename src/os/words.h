/* The comparisons of text that POSIX has and C lacks. */
#ifndef ORW_OS_WORDS_H
#define ORW_OS_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether the first `most` characters are equal but for letter case. SIZE_MAX compares all. */
bool orw_same_letters(const char *a, const char *b, size_t most);
/* Whether `name` fits a pattern with the shell's *, ? and [...]. A slash is an ordinary character. */
bool orw_fits_glob(const char *pattern, const char *name);

#endif
