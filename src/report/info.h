/* A summary of a model: its interface, imports, functions, operators and weights. */
#ifndef ORW_REPORT_INFO_H
#define ORW_REPORT_INFO_H

#include "ir/model.h"

/* Cuts long lists short, to fit one screen, unless `is_complete`. */
void orw_put_info(orw_buffer *out, const orw_model *model, bool is_complete);
/* Also infers the types of the outputs. */
void orw_put_info_json(orw_buffer *out, orw_model *model);

#endif
