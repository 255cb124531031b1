/* Products of matrices, and determinants. */
#include "op/row.h"

#include "op/kernel/cursor.h"

#include <string.h>

static void multiply(orw_site *site, orw_list a, orw_list b)
{
    if (a.count < 0 || b.count < 0) {
        return;
    }
    if (a.count == 0 || b.count == 0 || orw_size_differs(orw_list_at(a, -1), orw_list_at(b, b.count > 1 ? -2 : 0))) {
        orw_give_fault(site, "cannot multiply matrices of shapes %s and %s", orw_list_describe(site->arena, a),
                       orw_list_describe(site->arena, b));
    }
    orw_list shape = orw_site_broadcast(site, orw_list_part(a, 0, -2), orw_list_part(b, 0, -2));
    shape = orw_list_join(site->arena, shape, orw_list_part(a, -2, -1));
    orw_give_shape(site, 0, b.count > 1 ? orw_list_join(site->arena, shape, orw_list_part(b, -1, b.count)) : shape);
}

static void infer_matmul(orw_site *site)
{
    multiply(site, orw_site_shape(site, 0), orw_site_shape(site, 1));
}

static void infer_quantized_matmul(orw_site *site)
{
    multiply(site, orw_site_shape(site, 0), orw_site_shape(site, 3));
}

static orw_list transposed_if(orw_site *site, orw_list shape, const char *flag)
{
    if (shape.count < 2 || !orw_site_int(site, flag, 0)) {
        return shape;
    }
    return orw_list_splice(site->arena, shape, -2, shape.count,
                           ORW_LIST(orw_list_at(shape, -1), orw_list_at(shape, -2)));
}

static orw_list gemm_operand(orw_site *site, size_t index, const char *transposed)
{
    orw_list shape = orw_site_shape(site, index);
    bool is_matrix = index > 0 || !site->schema || site->schema->since < 29;
    if (is_matrix && shape.count < 0) {
        return orw_list_filled(site->arena, 2, orw_unknown());
    }
    if (is_matrix && shape.count != 2) {
        orw_give_fault(site, "needs matrices, but has an input of shape %s", orw_list_describe(site->arena, shape));
    }
    return transposed_if(site, shape, transposed);
}

static void infer_gemm(orw_site *site)
{
    orw_list a = gemm_operand(site, 0, "transA");
    multiply(site, a, gemm_operand(site, 1, "transB"));
    orw_site_broadcast(site, orw_list_of_shape(site->arena, site->results[0].type), orw_site_shape(site, 2));
}

static void infer_quantized_gemm(orw_site *site)
{
    orw_list a = gemm_operand(site, 0, "transA");
    multiply(site, a, gemm_operand(site, 3, "transB"));
}

/* Transposing the batch moves the first axis behind the other axes of the batch. */
static orw_list fused_operand(orw_site *site, size_t index, const char *batch_flag, const char *flag)
{
    orw_list shape = orw_site_shape(site, index);
    if (shape.count > 2 && orw_site_int(site, batch_flag, 0)) {
        shape = orw_list_splice(site->arena, orw_list_part(shape, 1, shape.count), -1, -1, orw_list_part(shape, 0, 1));
    }
    return transposed_if(site, shape, flag);
}

static void infer_fused_matmul(orw_site *site)
{
    orw_list a = fused_operand(site, 0, "transBatchA", "transA");
    multiply(site, a, fused_operand(site, 1, "transBatchB", "transB"));
}

static orw_element cost_of_fused_matmul(orw_site *site)
{
    orw_element depth = orw_list_at(fused_operand(site, 0, "transBatchA", "transA"), -1);
    return orw_size_multiply(site->arena, orw_pattern_total(site, "Y"), depth);
}

static void infer_grouped_matmul(orw_site *site)
{
    orw_element columns = orw_list_at(orw_site_shape(site, 1), orw_site_int(site, "transB", 0) ? 1 : 2);
    orw_give_shape(site, 0, orw_list_join(site->arena, orw_site_shape(site, 2), ORW_LIST(columns)));
}

/* The most multiplications for one node, which bounds our time. */
static const double MOST_WORK = 1 << 30;

typedef struct matrix {
    const orw_tensor *tensor;
    size_t offset, row_stride, column_stride;
    int64_t rows, columns;
} matrix;

static matrix matrix_of(const orw_tensor *tensor, int64_t rows, int64_t columns, bool transposed)
{
    return transposed ? (matrix){tensor, 0, 1, (size_t)columns, columns, rows}
                      : (matrix){tensor, 0, (size_t)columns, 1, rows, columns};
}

/* A vector is one row. */
static matrix left_matrix(const orw_tensor *tensor, bool transposed)
{
    int last = tensor->rank - 1;
    return matrix_of(tensor, last > 0 ? tensor->dims[last - 1] : 1, tensor->dims[last], transposed);
}

static size_t place(const matrix *in, size_t row, size_t column)
{
    return in->offset + row * in->row_stride + column * in->column_stride;
}

static double real_entry(const matrix *a, const matrix *b, size_t position)
{
    size_t row = position / (size_t)b->columns;
    size_t column = position % (size_t)b->columns;
    double sum = 0;
    for (size_t k = 0; k < (size_t)a->columns; k++) {
        sum += orw_real_at(a->tensor, place(a, row, k)) * orw_real_at(b->tensor, place(b, k, column));
    }
    return sum;
}

static uint64_t integer_entry(const matrix *a, const matrix *b, size_t position)
{
    size_t row = position / (size_t)b->columns;
    size_t column = position % (size_t)b->columns;
    uint64_t sum = 0;
    for (size_t k = 0; k < (size_t)a->columns; k++) {
        sum += (uint64_t)orw_tensor_get_int(a->tensor, place(a, row, k)) *
               (uint64_t)orw_tensor_get_int(b->tensor, place(b, k, column));
    }
    return sum;
}

static orw_tensor *product_result(const orw_operands *call, const matrix *a, const matrix *b, const orw_shape *shape)
{
    orw_tensor *result = NULL;
    if (a->columns == b->rows) {
        result = orw_new_output(call, a->tensor->dtype, shape);
    }
    if (result && (double)orw_tensor_count(result) * (double)a->columns <= MOST_WORK) {
        return result;
    }
    return NULL;
}

static int batch_rank(const orw_tensor *tensor)
{
    if (tensor->rank <= 2) {
        return 0;
    }
    return tensor->rank - 2;
}

static void multiply_batches(orw_tensor *result, matrix *a, matrix *b, const orw_shape *batches)
{
    orw_cursor in_a;
    orw_cursor in_b;
    orw_cursor_broadcast(&in_a, batches, batch_rank(a->tensor), a->tensor->dims);
    orw_cursor_broadcast(&in_b, batches, batch_rank(b->tensor), b->tensor->dims);
    for (size_t to = 0, count = orw_element_count(result); to < count;) {
        a->offset = orw_cursor_next(&in_a) * (size_t)(a->rows * a->columns);
        b->offset = orw_cursor_next(&in_b) * (size_t)(b->rows * b->columns);
        for (size_t i = 0; i < (size_t)(a->rows * b->columns); i++, to++) {
            if (orw_dtype_is_float(result->dtype)) {
                orw_real_put(result, to, real_entry(a, b, i));
            } else {
                orw_tensor_set_int(result, to, (int64_t)integer_entry(a, b, i));
            }
        }
    }
}

static bool compute_matmul(const orw_operands *call)
{
    const orw_tensor *left = call->inputs[0];
    const orw_tensor *right = call->inputs[1];
    orw_shape batches = orw_shape_of(left);
    batches.rank = batch_rank(left);
    if (!left->rank || !right->rank || !orw_shape_broadcast(&batches, batch_rank(right), right->dims)) {
        return false;
    }
    matrix a = left_matrix(left, false);
    matrix b =
        matrix_of(right, right->dims[batch_rank(right)], right->rank > 1 ? right->dims[right->rank - 1] : 1, false);
    orw_shape shape = batches;
    if (left->rank > 1) {
        shape.dims[shape.rank++] = a.rows;
    }
    if (right->rank > 1) {
        shape.dims[shape.rank++] = b.columns;
    }
    orw_tensor *result = product_result(call, &a, &b, &shape);
    if (result) {
        multiply_batches(result, &a, &b, &batches);
    }
    return result;
}

/* Starts a cursor in the addend, if that broadcasts to the result without widening it. */
static bool follow_addend(orw_cursor *cursor, const orw_tensor *addend, const orw_tensor *result)
{
    orw_shape shape = orw_shape_of(result);
    if (addend->rank > shape.rank || !orw_shape_broadcast(&shape, addend->rank, addend->dims) ||
        memcmp(shape.dims, result->dims, (size_t)shape.rank * sizeof *shape.dims) != 0) {
        return false;
    }
    orw_cursor_broadcast(cursor, &shape, addend->rank, addend->dims);
    return true;
}

static bool gemm_into(const orw_operands *call, orw_tensor *result, matrix *a, const matrix *b)
{
    double alpha = orw_operand_float(call, "alpha", 1);
    double beta = orw_operand_float(call, "beta", 1);
    const orw_tensor *c =
        call->inputs[2] && beta != 0 ? call->inputs[2] : orw_temporary(call, result->dtype, &(orw_shape){0});
    bool is_real = orw_dtype_is_float(result->dtype);
    orw_cursor in_c;
    if (!follow_addend(&in_c, c, result) || (!is_real && (alpha != 1 || (beta != 1 && beta != 0)))) {
        return false;
    }
    size_t each = (size_t)a->rows * (size_t)b->columns;
    for (size_t i = 0, count = orw_element_count(result); i < count; i++) {
        size_t at = orw_cursor_next(&in_c);
        a->offset = i / each * (size_t)(a->rows * a->columns);
        if (is_real) {
            orw_real_put(result, i, alpha * real_entry(a, b, i % each) + beta * orw_real_at(c, at));
        } else {
            orw_tensor_set_int(result, i,
                               (int64_t)(integer_entry(a, b, i % each) + (uint64_t)orw_tensor_get_int(c, at)));
        }
    }
    return true;
}

static bool compute_gemm(const orw_operands *call)
{
    const orw_tensor *left = call->inputs[0];
    const orw_tensor *right = call->inputs[1];
    bool takes_any_rank = call->evaluation->schema->since >= 29;
    if (right->rank != 2 || (takes_any_rank ? left->rank < 1 : left->rank != 2)) {
        return false;
    }
    matrix a = left_matrix(left, left->rank > 1 && orw_operand_int(call, "transA", 0));
    matrix b = matrix_of(right, right->dims[0], right->dims[1], orw_operand_int(call, "transB", 0));
    orw_shape shape = orw_shape_of(left);
    shape.dims[batch_rank(left)] = a.rows;
    shape.dims[shape.rank - 1] = b.columns;
    orw_tensor *result = product_result(call, &a, &b, &shape);
    return result && gemm_into(call, result, &a, &b);
}

static const char *demand_groups(const orw_subject *subject)
{
    int64_t count = orw_subject_input_size(subject, 1, 0);
    if (count <= 0) {
        return NULL;
    }
    return orw_demand_within(subject, 0, count - 1);
}

static const char *demand_square(const orw_subject *subject)
{
    return orw_demand_size(subject, -1, orw_known_size(subject->value, -2));
}

const orw_op_row orw_matmul_rows[] = {
    {"Det", .pattern = "A[:-2]", .ranks = ORW_RANKS({"X", 2, ORW_ANY_RANK}),
     .demands = ORW_DEMANDS({"X", demand_square}), .numeric = ORW_GROWS},
    {"Gemm", infer_gemm, {compute_gemm}, .cost_pattern = "A Y[-1]", .numeric = ORW_MULTIPLIES},
    {"GroupedMatMul", infer_grouped_matmul,
     .ranks = ORW_RANKS({"input", 2, 2, "M."}, {"weights", 3, 3, "G.."}, {"group_indices", 2, 2, "M."},
                        {"bias", 2, 2, "G."}),
     .demands = ORW_DEMANDS({"group_indices", demand_groups}), .cost_pattern = "Y A[-1]"},
    {"MatMul", infer_matmul, {compute_matmul}, .cost_pattern = "Y A[-1]", .numeric = ORW_MULTIPLIES},
    {"MatMulInteger", infer_matmul, .cost_pattern = "Y A[-1]"},
    {"QLinearMatMul", infer_quantized_matmul, .cost_pattern = "Y A[-1]"},
    {0},
};

const orw_op_row orw_microsoft_matmul_rows[] = {
    {"DynamicQuantizeMatMul", infer_matmul, .dtypes = "A", .cost_pattern = "Y A[-1]"},
    {"FusedGemm", infer_gemm, .dtypes = "A", .cost_pattern = "A Y[-1]"},
    {"FusedMatMul", infer_fused_matmul, .dtypes = "A", .cost = cost_of_fused_matmul},
    {"GemmFastGelu", infer_matmul, .dtypes = "A", .cost_pattern = "Y A[-1]"},
    {"MatMulIntegerToFloat", infer_matmul, .dtypes = "C", .cost_pattern = "Y A[-1]"},
    {"QGemm", infer_quantized_gemm, .dtypes = "I|float", .cost_pattern = "A Y[-1]"},
    {"TransposeMatMul", infer_fused_matmul, .dtypes = "A", .cost = cost_of_fused_matmul},
    {0},
};
