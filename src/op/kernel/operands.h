/* What the evaluator's kernels share.
 *
 * A kernel gets inputs and attributes whose number and types fit the schema, and returns false to refuse. */
#ifndef ORW_OP_KERNEL_OPERANDS_H
#define ORW_OP_KERNEL_OPERANDS_H

#include "op/kernel/evaluation.h"

enum {
    ORW_EVAL_RANK = 32 /* no input or result of a kernel has a higher rank */
};

typedef struct orw_operands {
    const orw_evaluation *evaluation;
    orw_arena *arena;
    const orw_tensor **inputs; /* an entry for each formal input at least; NULL for an omitted one */
    size_t input_count;
    const struct orw_kernel *kernel;
    uint64_t budget; /* the most bytes that one result may have */
} orw_operands;

typedef struct orw_kernel {
    bool (*compute)(const orw_operands *call);
    int variant;                /* tells apart the operators that share `compute` */
    unsigned unread;            /* a bit for each input whose values do not matter, and are not loaded */
    bool accumulates;           /* so 16-bit floats are computed as floats and rounded once, as runtimes do */
    int since;                  /* earlier versions mean something else */
    double (*function)(double); /* for a kernel that applies one to each element */
} orw_kernel;

typedef struct orw_int_list {
    const int64_t *items; /* NULL if the parameter is absent */
    size_t count;
} orw_int_list;

typedef struct orw_shape {
    int rank;
    int64_t dims[ORW_EVAL_RANK];
} orw_shape;

/* The attribute, or its default, or NULL. */
const orw_attribute *orw_operand_attribute(const orw_operands *call, const char *name);
int64_t orw_operand_int(const orw_operands *call, const char *name, int64_t absent);
double orw_operand_float(const orw_operands *call, const char *name, double absent);
bool orw_operand_says(const orw_operands *call, const char *name, const char *word);
/* The input with this formal name, or NULL. */
const orw_tensor *orw_operand_input(const orw_operands *call, const char *name);
/* A parameter that is an attribute or an input, whichever the version has. */
orw_int_list orw_operand_list(const orw_operands *call, const char *name);

/* Each counts negative axes from the end, and refuses one that is out of range or repeated. */
bool orw_resolve_axis(int *out, int64_t axis, int rank);
bool orw_resolve_axes(uint64_t *mask, orw_int_list axes, int rank);

orw_shape orw_shape_of(const orw_tensor *tensor);
bool orw_shape_from_list(orw_shape *out, orw_int_list list);
/* Widens `shape` so that `dims` broadcasts to it. */
bool orw_shape_broadcast(orw_shape *shape, int rank, const int64_t *dims);
/* The product of the tensor's dimensions from `first` up to `end`. */
int64_t orw_extent(const orw_tensor *tensor, int first, int end);

/* Each casts a loaded tensor of an ordinary type, without a budget. */
void orw_convert_into(orw_tensor *result, const orw_tensor *tensor);
orw_tensor *orw_converted(orw_arena *arena, const orw_tensor *tensor, orw_dtype dtype);

/* A zeroed tensor, or NULL if the shape is invalid or over the budget. */
orw_tensor *orw_temporary(const orw_operands *call, orw_dtype dtype, const orw_shape *shape);
/* The same, as the first output. */
orw_tensor *orw_new_output(const orw_operands *call, orw_dtype dtype, const orw_shape *shape);
/* Makes the first output share the values of a loaded tensor, if their number fits the shape. */
bool orw_output_view(const orw_operands *call, const orw_tensor *tensor, const orw_shape *shape);

#endif
