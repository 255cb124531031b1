/* The table from operators to the way their outputs are found. Private to infer/. */
#ifndef ORW_INFER_FAMILY_H
#define ORW_INFER_FAMILY_H

#include "infer/site.h"

typedef struct orw_family {
    const char *name; /* of the operator; the standard domains share no name */
    /* One of the two gives the shapes. A pattern lists each output's sizes, with ';' between outputs:
     *     A  B[0]  C[1:-1]    the shape of the first input, one size of the second, some sizes of the third
     *     3  ?  $name         a number, an unknown size, the values of a parameter */
    void (*shape)(orw_site *site);
    const char *pattern;
    /* For an element type that the signature leaves open: the attribute that sets it, or else the input that has it. */
    const char *dtype_attribute;
    char dtype_input; /* 'A' for the first */
    bool runs_subgraphs;
} orw_family;

/* Each group ends with a row without a name. */
extern const orw_family orw_elementwise_families[], orw_layout_families[], orw_indexing_families[],
    orw_source_families[], orw_algebra_families[], orw_window_families[], orw_layer_families[], orw_sequence_families[],
    orw_control_families[], orw_ml_families[];

/* NULL for an operator that no group has. */
const orw_family *orw_family_of(const orw_operator *op);
/* Finds the element types and then the shapes of a standard operator's outputs. */
void orw_apply_family(orw_site *site);
/* The family whose first output has the shape of the first input. */
void orw_keep_shape(orw_site *site);

#endif
