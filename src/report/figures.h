/* Numbers for people. Private to report/. */
#ifndef ORW_REPORT_FIGURES_H
#define ORW_REPORT_FIGURES_H

#include "base/buffer.h"

/* "1,024", "1,024 nodes" and "1.0 KiB". */
void orw_put_grouped(orw_buffer *out, uint64_t number);
void orw_put_counted(orw_buffer *out, uint64_t count, const char *noun);
void orw_put_size(orw_buffer *out, uint64_t bytes);

#endif
