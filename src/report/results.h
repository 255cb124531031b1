/* Tables of results, as aligned text or as a JSON list of objects. */
#ifndef ORW_REPORT_RESULTS_H
#define ORW_REPORT_RESULTS_H

#include "base/json.h"
#include "verify/verify.h"

/* Each writes nothing for an empty table. */
void orw_put_data(orw_buffer *out, orw_arena *arena, const orw_data *data);
void orw_put_differences(orw_buffer *out, orw_arena *arena, const orw_difference *differences, size_t count);
void orw_put_layers(orw_buffer *out, orw_arena *arena, const orw_layers *layers);

void orw_json_layers(orw_json *json, const char *key, orw_arena *arena, const orw_layers *layers);
void orw_json_data(orw_json *json, const char *key, const orw_data *data);
void orw_json_differences(orw_json *json, const char *key, const orw_difference *differences, size_t count);

#endif
