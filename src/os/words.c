/* Compares text, ignoring letter case or by a pattern. */
#include "os/words.h"

#include <fnmatch.h>
#include <strings.h>

bool orw_same_letters(const char *a, const char *b, size_t most)
{
    return strncasecmp(a, b, most) == 0;
}

bool orw_fits_glob(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, 0) == 0;
}
