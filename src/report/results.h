/* Tables of results, as aligned text or as a JSON list of objects. */
#ifndef ORW_REPORT_RESULTS_H
#define ORW_REPORT_RESULTS_H

#include "base/buffer.h"
#include "verify/compare.h"

/* With `json`, each writes one list and no newline after it. */
void orw_put_data(orw_buffer *out, orw_arena *arena, const orw_data *data, bool json);
void orw_put_differences(orw_buffer *out, orw_arena *arena, const orw_difference *differences, size_t count, bool json);

#endif
