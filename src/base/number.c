/* Locale-proof number parsing and printing. */
#include "base/number.h"

#include <errno.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST = 512
};

bool orw_parse_int(const char *text, int64_t *out)
{
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return errno == 0 && end != text && *end == '\0';
}

/* Spells the decimal point as the C library expects it. */
static const char *localised(const char *text, char copy[LONGEST])
{
    const char *point = nl_langinfo(RADIXCHAR);
    const char *dot = strchr(text, '.');
    if (!dot || strcmp(point, ".") == 0) {
        return text;
    }
    int length = snprintf(copy, LONGEST, "%.*s%s%s", (int)(dot - text), text, point, dot + 1);
    return length > 0 && length < LONGEST ? copy : "";
}

bool orw_parse_double(const char *text, double *out)
{
    char copy[LONGEST];
    char *end;
    text = localised(text, copy);
    errno = 0;
    *out = strtod(text, &end);
    return end != text && *end == '\0' && !(errno == ERANGE && isinf(*out));
}

bool orw_parse_float(const char *text, float *out)
{
    char copy[LONGEST];
    char *end;
    text = localised(text, copy);
    errno = 0;
    *out = strtof(text, &end);
    return end != text && *end == '\0' && !(errno == ERANGE && isinf(*out));
}

static void put_shortest(orw_buffer *out, double number, bool single)
{
    char text[40];
    for (int digits = single ? 6 : 15; digits <= (single ? 9 : 17); digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, number);
        if (single ? strtof(text, NULL) == (float)number : strtod(text, NULL) == number) {
            break;
        }
    }
    const char *point = nl_langinfo(RADIXCHAR);
    const char *at = strstr(text, point);
    if (at) {
        orw_buffer_printf(out, "%.*s.%s", (int)(at - text), text, at + strlen(point));
    } else {
        orw_buffer_put(out, text);
    }
}

void orw_put_double(orw_buffer *out, double number)
{
    put_shortest(out, number, false);
}

void orw_put_float(orw_buffer *out, float number)
{
    put_shortest(out, number, true);
}
