/* The evaluator refuses what is invalid, and stays within its tensors on any operands. */
#include "models.h"

#include "base/limits.h"
#include "eval/eval.h"
#include "ir/constant.h"

enum {
    MOST_OPERANDS = 5,
    ATTEMPTS = 1500
};

static const struct {
    const char *constants, *call;
} invalid[] = {
    {"float a = {1}, double b = {1}", "Add(a, b)"},
    {"bool a = {1}", "Neg(a)"},
    {"float a = {1}", "Add(a)"},
    {"float a = {1}", "Add(a, \"\")"},
    {"float a = {1}", "Cast(a)"},
    {"float a = {1}", "Elu<alpha = 1>(a)"},
    {"float a = {1}", "Neg<alpha = 1.0>(a)"},
    {"float[2] a = {1, 2}, float[3] b = {1, 2, 3}", "Mul(a, b)"},
    {"float[2] a = {1, 2}, float[3] b = {1, 2, 3}", "MatMul(a, b)"},
    {"float[2] a = {1, 2}, int64[1] s = {3}", "Reshape(a, s)"},
    {"float[2] a = {1, 2}, int64[2] s = {-1, -1}", "Reshape(a, s)"},
    {"float[2] a = {1, 2}, int64[1] s = {0}", "Squeeze(a, s)"},
    {"float[2] a = {1, 2}, int64[2] s = {0, 0}", "Unsqueeze(a, s)"},
    {"float[1,2] a = {1, 2}", "Transpose<perm = [0, 0]>(a)"},
    {"float[2] a = {1, 2}, int64[1] s = {0}", "Slice(a, s, s, s, s)"},
    {"float a = {1}, int64[1] s = {300000}", "Expand(a, s)"},
    {"int64 a = {0}", "Range(a, a, a)"},
};

START_TEST(refuses_invalid_operands)
{
    const char *text =
        orw_format(test_arena, "() => (float y) <%s> { y = %s }", invalid[_i].constants, invalid[_i].call);
    const orw_node *node = parse_graph(text)->first;
    const orw_tensor *inputs[MOST_OPERANDS];
    const orw_tensor *output;
    for (size_t i = 0; i < node->input_count; i++) {
        inputs[i] = orw_value_constant(node->inputs[i].value);
    }
    orw_evaluation evaluation = {
        test_arena, orw_node_schema(node), node->attributes, node->attribute_count,
        inputs,     node->input_count,     &output,          1,
    };
    ck_assert(orw_can_evaluate(evaluation.schema));
    ck_assert_msg(!orw_evaluate(&evaluation), "%s", text);
}
END_TEST

static size_t draw(uint64_t *state, size_t choices)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*state >> 33) % choices;
}

static int64_t draw_number(uint64_t *state)
{
    static const int64_t numbers[] = {0, 0, 0, 1, 1, 1, 2, 2, 3, -1, -1, -2, INT32_MAX, INT64_MAX, INT64_MIN};
    return numbers[draw(state, ORW_COUNT(numbers))];
}

static const orw_tensor *draw_tensor(orw_arena *arena, uint64_t *state, orw_dtype dtype)
{
    static const int64_t sizes[] = {0, 1, 1, 2, 2, 2, 3, 4};
    static const int ranks[] = {0, 1, 1, 1, 2, 2, 3};
    int64_t dims[3];
    for (size_t i = 0; i < ORW_COUNT(dims); i++) {
        dims[i] = sizes[draw(state, ORW_COUNT(sizes))];
    }
    orw_tensor *tensor = orw_tensor_new(arena, dtype, ranks[draw(state, ORW_COUNT(ranks))], dims);
    for (int64_t i = 0; i < orw_tensor_count(tensor); i++) {
        orw_tensor_set_int(tensor, (size_t)i, draw_number(state));
    }
    return tensor;
}

static size_t draw_attributes(orw_attribute *out, orw_arena *arena, uint64_t *state, const orw_schema *schema)
{
    static const orw_bytes words[] = {{"edge", 4}, {"reflect", 7}, {"wrap", 4}, {"add", 3}, {"mean", 4}, {"LEFT", 4}};
    size_t count = 0;
    for (size_t i = 0; i < schema->attribute_count; i++) {
        orw_attribute attribute = schema->attributes[i].value;
        const orw_tensor *list = draw_tensor(arena, state, ORW_INT64);
        if (attribute.type == ORW_ATTRIBUTE_INT) {
            attribute.i = draw_number(state);
        } else if (attribute.type == ORW_ATTRIBUTE_STRING) {
            attribute.s = words[draw(state, ORW_COUNT(words))];
        } else if (attribute.type == ORW_ATTRIBUTE_INTS) {
            attribute.ints = list->data;
            attribute.count = (uint32_t)orw_tensor_count(list);
        }
        out[count] = attribute;
        count += draw(state, 2);
    }
    return count;
}

static bool evaluate_at_random(orw_arena *arena, uint64_t *state, const orw_schema *schema)
{
    static const orw_dtype dtypes[] = {ORW_FLOAT, ORW_INT64, ORW_INT8, ORW_UINT64, ORW_FLOAT16, ORW_BOOL};
    orw_dtype dtype = dtypes[draw(state, ORW_COUNT(dtypes))];
    const orw_tensor *inputs[MOST_OPERANDS];
    const orw_tensor *outputs[2];
    orw_attribute *attributes = ORW_ARRAY(arena, orw_attribute, schema->attribute_count);
    orw_evaluation evaluation = {arena, schema, attributes, draw_attributes(attributes, arena, state, schema), inputs};
    evaluation.input_count = schema->min_inputs + draw(state, 3);
    evaluation.outputs = outputs;
    evaluation.output_count = schema->max_outputs > 1 ? 2 : 1;
    for (size_t i = 0; i < evaluation.input_count; i++) {
        const orw_formal *formal = orw_schema_input(schema, i);
        bool allowed = formal && schema->types[formal->variable].tensors >> dtype & 1;
        inputs[i] = draw_tensor(arena, state, allowed ? dtype : ORW_INT64);
    }
    bool evaluated = orw_evaluate(&evaluation);
    for (size_t i = 0; evaluated && i < evaluation.output_count; i++) {
        ck_assert_msg(orw_tensor_load(arena, outputs[i]) == outputs[i], "%s", schema->op->name);
        ck_assert_uint_lt(outputs[i]->size, 2 * (size_t)ORW_MAX_FOLD_GROWTH);
    }
    return evaluated;
}

/* Under the sanitizers this also finds any stray access or overflow. */
START_TEST(gives_whole_tensors_for_any_operands)
{
    size_t count;
    const orw_operator *operators = orw_operators(&count);
    orw_arena *scratch = orw_arena_new(test_arena);
    uint64_t state = 1;
    size_t evaluated = 0;
    for (const orw_operator *op = operators; op < operators + count; op++) {
        for (size_t i = 0; orw_can_evaluate(orw_schema_newest(op)) && i < ATTEMPTS; i++) {
            orw_arena_reset(scratch);
            evaluated += evaluate_at_random(scratch, &state, &op->versions[i % op->version_count]);
        }
    }
    ck_assert_uint_gt(evaluated, ATTEMPTS);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, refuses_invalid_operands, invalid);
    tcase_add_test(tests, gives_whole_tensors_for_any_operands);
}
