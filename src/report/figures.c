/* Writing large numbers so that people can read them. */
#include "report/figures.h"

#include "base/escape.h"

#include <inttypes.h>

void orw_put_grouped(orw_buffer *out, uint64_t number)
{
    if (number < 1000) {
        orw_buffer_printf(out, "%u", (unsigned)number);
        return;
    }
    orw_put_grouped(out, number / 1000);
    orw_buffer_printf(out, ",%03u", (unsigned)(number % 1000));
}

void orw_put_counted(orw_buffer *out, uint64_t count, const char *noun)
{
    orw_put_grouped(out, count);
    orw_buffer_printf(out, " %s%s", noun, orw_plural(count));
}

void orw_put_size(orw_buffer *out, uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    if (bytes < 1024) {
        orw_put_counted(out, bytes, "byte");
        return;
    }
    size_t unit = 0;
    for (; bytes >= 1 << 20 && unit + 1 < ORW_COUNT(units); unit++) {
        bytes >>= 10;
    }
    uint64_t tenths = (bytes * 10 + 512) >> 10;
    orw_buffer_printf(out, "%" PRIu64 ".%u %s", tenths / 10, (unsigned)(tenths % 10), units[unit]);
}
