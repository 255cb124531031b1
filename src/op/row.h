/* The operator table. One row says all that we know of an operator beyond its signature, which is in schema/.
 *
 * Each file of op/ is a family: its shape functions (infer_...), its kernels (compute_...), its constraints, and last
 * its rows. infer/, eval/ and check/ only drive them. */
#ifndef ORW_OP_ROW_H
#define ORW_OP_ROW_H

#include "op/constraint.h"
#include "op/kernel/operands.h"
#include "op/numeric.h"
#include "op/shape/site.h"
#include "op/traits.h"

/* Every field but the name is optional. */
typedef struct orw_op_row {
    const char *name;
    void (*shape)(orw_site *site); /* gives the shapes of the outputs */
    orw_kernel kernel;             /* gives their values, from constants */
    unsigned traits;               /* of orw_trait */
    unsigned numeric;              /* of orw_numeric_trait */

    /* For an element type that the signature leaves open: the attribute that sets it, or else the input that has it. */
    char dtype_input; /* 'A' for the first */
    const char *dtype_attribute;
    /* Without a signature, a word for each output: an element type, or the input that has it. "C|uint8" is the third
     * input's if the node has one. */
    const char *dtypes;
    /* In place of `shape`, each output's sizes, with ';' between outputs:
     *     A  B[0]  C[1:-1]    the shape of the first input, one size of the second, some sizes of the third
     *     3  ?  $name         a number, an unknown size, the values of a parameter */
    const char *pattern;
    orw_size_operation *on_sizes; /* what it does to tensors that hold sizes */

    /* Its multiply-adds, if it has any. A pattern is a sum, with ';' between terms, of products of sizes. In it Y is
     * the shape of the first output. */
    orw_element (*cost)(orw_site *site);
    const char *cost_pattern;
    orw_element (*turns)(orw_site *site); /* how often it runs its subgraph at most */

    /* Constraints. */
    const orw_rank_demand *ranks;
    const orw_demand *demands;
    const orw_limit *limits;
    const orw_body *bodies;    /* if it has any, `shape` infers them */
    orw_node_demand *conflict; /* between parameters that exclude each other */
    orw_node_demand *misfit;   /* between an attribute and the element type */
} orw_op_row;

/* Rows of one domain, up to one without a name. */
typedef struct orw_op_family {
    const char *domain;
    const orw_op_row *rows;
} orw_op_family;

const orw_op_family *orw_op_families(size_t *count);
/* NULL if there is none. It searches, which the next two save for standard operators. */
const orw_op_row *orw_op_row_find(const char *domain, const char *name);
/* Every standard operator has a row. */
const orw_op_row *orw_operator_row(const orw_operator *op);
/* In any domain. NULL for an operator that we do not know, and for a call of a local function. */
const orw_op_row *orw_node_row(const orw_node *node);

/* Finds the element types and then the shapes of the outputs, by `site->row`. */
void orw_infer_outputs(orw_site *site);
/* The value of a `cost_pattern`. */
orw_element orw_pattern_total(orw_site *site, const char *pattern);
/* The shape function of an operator whose first output has the shape of its first input. */
void orw_keep_shape(orw_site *site);

#endif
