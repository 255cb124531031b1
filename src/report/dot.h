/* A picture of a model, in Graphviz's language. */
#ifndef ORW_REPORT_DOT_H
#define ORW_REPORT_DOT_H

#include "report/picture.h"

/* Infers the types that label the edges. */
void orw_put_dot(orw_buffer *out, orw_model *model, const orw_picture *picture);

#endif
