/* What differs between two models, in the text syntax. */
#ifndef ORW_REPORT_DIFF_DIFF_H
#define ORW_REPORT_DIFF_DIFF_H

#include "base/diag.h"
#include "ir/model.h"

typedef enum orw_diff_style {
    ORW_DIFF_PLAIN,
    ORW_DIFF_COLOUR,
    ORW_DIFF_JSON
} orw_diff_style;

/* Writes the differences, and returns ORW_REFUSED if there are any. Neither model is edited, and either may be invalid.
 * New names for inner values and nodes are counted in one line, not listed. */
orw_status orw_diff_models(orw_buffer *out, orw_model *a, orw_model *b, orw_diff_style style, orw_diags *diags);

#endif
