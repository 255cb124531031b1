/* Numbers to and from text, whatever the locale of the program that links us. */
#ifndef ORW_BASE_NUMBER_H
#define ORW_BASE_NUMBER_H

#include "base/buffer.h"

/* Each takes the whole of `text` or returns false. */
bool orw_parse_int(const char *text, int64_t *out);
bool orw_parse_double(const char *text, double *out);
bool orw_parse_float(const char *text, float *out);

/* Each writes few digits that read back as the same number. */
void orw_put_double(orw_buffer *out, double number);
void orw_put_float(orw_buffer *out, float number);

#endif
