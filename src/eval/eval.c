/* Finds an operator's kernel, and gives it only operands that fit the schema. */
#include "eval/eval.h"

#include "base/limits.h"
#include "op/row.h"

#include <limits.h>

static const orw_kernel *find_kernel(const orw_schema *schema)
{
    if (!schema || schema->is_deprecated) {
        return NULL;
    }
    const orw_kernel *kernel = &orw_operator_row(schema->op)->kernel;
    if (kernel->compute && schema->since >= kernel->since) {
        return kernel;
    }
    return NULL;
}

bool orw_can_evaluate(const orw_schema *schema)
{
    return find_kernel(schema) != NULL;
}

static bool reads(const orw_kernel *kernel, size_t input)
{
    return input >= CHAR_BIT * sizeof kernel->unread || !(kernel->unread >> input & 1);
}

bool orw_evaluation_reads(const orw_schema *schema, size_t input)
{
    const orw_kernel *kernel = find_kernel(schema);
    return !kernel || reads(kernel, input);
}

static bool attributes_fit(const orw_operands *call)
{
    const orw_evaluation *evaluation = call->evaluation;
    const orw_schema *schema = evaluation->schema;
    for (size_t i = 0; i < evaluation->attribute_count; i++) {
        const orw_attribute *attribute = &evaluation->attributes[i];
        const orw_attribute_spec *spec = orw_schema_attribute(schema, attribute->name);
        if (!spec || spec->value.type != attribute->type || attribute->reference || attribute->fault) {
            return false;
        }
    }
    for (size_t i = 0; i < schema->attribute_count; i++) {
        if (schema->attributes[i].is_required && !orw_operand_attribute(call, schema->attributes[i].value.name)) {
            return false;
        }
    }
    return true;
}

/* Kernels address whole bytes, which rules out the packed types. */
static bool is_addressable(const orw_tensor *tensor)
{
    int bits = orw_dtype_of(tensor->dtype)->bits;
    return (tensor->dtype == ORW_STRING || (bits > 0 && bits % 8 == 0)) && tensor->rank <= ORW_EVAL_RANK &&
           orw_tensor_bytes(tensor) >= 0;
}

/* `bound` has the element type that each type variable has taken so far. */
static bool input_fits(const orw_schema *schema, const orw_formal *formal, const orw_tensor *input, orw_dtype *bound)
{
    if (!formal || !input) {
        return formal && formal->arity == ORW_OPTIONAL;
    }
    if (!is_addressable(input) || !(schema->types[formal->variable].tensors >> input->dtype & 1)) {
        return false;
    }
    if (formal->is_tied && !bound[formal->variable]) {
        bound[formal->variable] = input->dtype;
    }
    return !formal->is_tied || bound[formal->variable] == input->dtype;
}

static bool load_inputs(orw_operands *call, const orw_kernel *kernel)
{
    const orw_evaluation *evaluation = call->evaluation;
    const orw_schema *schema = evaluation->schema;
    orw_dtype *bound = ORW_ARRAY(call->arena, orw_dtype, schema->type_count);
    call->inputs = ORW_ARRAY(call->arena, const orw_tensor *, call->input_count + schema->input_count);
    for (size_t i = 0; i < call->input_count; i++) {
        const orw_tensor *input = evaluation->inputs[i];
        if (!input_fits(schema, orw_schema_input(schema, i), input, bound)) {
            return false;
        }
        if (input && reads(kernel, i)) {
            input = orw_tensor_load(call->arena, input);
            if (!input) {
                return false;
            }
            call->budget += input->size;
        }
        call->inputs[i] = input;
    }
    return true;
}

static bool compute(orw_operands *call)
{
    if (!call->kernel->accumulates ||
        (call->inputs[0]->dtype != ORW_FLOAT16 && call->inputs[0]->dtype != ORW_BFLOAT16)) {
        return call->kernel->compute(call);
    }
    orw_dtype narrow = call->inputs[0]->dtype;
    for (size_t i = 0; i < call->input_count; i++) {
        if (call->inputs[i] && call->inputs[i]->dtype == narrow) {
            call->inputs[i] = orw_converted(call->arena, call->inputs[i], ORW_FLOAT);
        }
    }
    call->budget *= 2;
    if (!call->kernel->compute(call)) {
        return false;
    }
    call->evaluation->outputs[0] = orw_converted(call->arena, call->evaluation->outputs[0], narrow);
    return true;
}

bool orw_evaluate(const orw_evaluation *evaluation)
{
    const orw_schema *schema = evaluation->schema;
    const orw_kernel *kernel = find_kernel(schema);
    if (!kernel || evaluation->input_count < schema->min_inputs || evaluation->output_count < schema->min_outputs ||
        evaluation->output_count > schema->max_outputs) {
        return false;
    }
    orw_operands call = {
        .evaluation = evaluation,
        .arena = evaluation->arena,
        .input_count = evaluation->input_count,
        .kernel = kernel,
        .budget = ORW_MAX_FOLD_GROWTH + evaluation->allowance,
    };
    return attributes_fit(&call) && load_inputs(&call, kernel) && compute(&call);
}
