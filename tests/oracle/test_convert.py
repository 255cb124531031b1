"""`convert --opset` keeps the results of old and new models, or says what stands in the way."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, cli, model_of, rewrite, sample_inputs, write
from random_graphs import random_model

NEWEST_RUNNABLE = 28
LIGHT_MODELS = Path(onnx.__file__).parent / "backend/test/data/light"


def converted(before, opset, inputs=None, tolerance=1e-5):
    after = rewrite(before, "convert", "--opset", opset)
    imports = [entry for holder in (after, *after.functions) for entry in holder.opset_import]
    assert {entry.version for entry in imports if not entry.domain} == {opset}
    assert_same_results(before, after, inputs, tolerance)
    return after


def refusal(model, opset):
    message = cli("convert", "--opset", opset, write(model), "-o", "refused.onnx", code=1).err
    assert not Path("refused.onnx").exists()
    return message


def one_node(body, given="float[2,3,4] X", result="float[?,?,?] Y", constants=""):
    return f"({given}) => ({result}) <{constants}> {{ {body} }}".replace("<>", "")


IMAGE = {"given": "float[1,2,4,5] X", "result": "float[?,?,?,?] Y"}
HALF = {"given": "float16[2,3,4] X", "result": "float16[?,?,?] Y"}
SUMS = "sums (float[4] A, float[4] B) => (float[4] C, float[4] D) { C = Add(A, B) D = Neg(C) }"
OLD = [
    (7, one_node('Y = Upsample<mode = "linear", scales = [1.0, 1.0, 2.0, 1.5]>(X)', **IMAGE)),
    (9, one_node("Y = Upsample(X, S)", constants="float[4] S = {1, 1, 2.5, 3}", **IMAGE)),
    (10, one_node('Y = Resize<mode = "linear">(X, S)', constants="float[4] S = {1, 1, 0.5, 3}", **IMAGE)),
    (7, one_node("Y, Mask = Dropout<ratio = 0.4>(X)")),
    (10, one_node("Y, Mask = Dropout<ratio = 0.4>(X)")),
    (7, one_node("Y = BatchNormalization<spatial = 1>(X, S, S, S, S)", constants="float[3] S = {1, 2, 3}")),
    (7, one_node("Y = Slice<starts = [1, -3], ends = [9, -1], axes = [0, 2]>(X)")),
    (7, one_node("Y = Slice<starts = [1], ends = [2]>(X)")),
    (7, one_node("Y = Pad<pads = [0, 1, 2, 0, 0, 1], value = 1.5>(X)")),
    (7, one_node('Y = Pad<pads = [0, 1, 2, 0, 0, 1], mode = "reflect">(X)')),
    (7, one_node("Y = Clip<max = 0.5>(X)")),
    (7, one_node("Y = Clip<min = 0.0, max = 3.4028235e38>(X)", **HALF)),
    (7, one_node("Y, I = TopK<k = 2, axis = 1>(X)")),
    (7, one_node("Y = Softmax(X)")),
    (7, one_node("A, Y = Split<axis = 2>(X)")),
    (7, one_node("A, Y = Split<axis = 1, split = [1, 2]>(X)")),
    (7, one_node("A = ReduceSum<axes = [1]>(X) B = Squeeze<axes = [1]>(A) Y = Unsqueeze<axes = [0]>(B)")),
    (7, one_node("Y = MaxPool<kernel_shape = [2], strides = [2], pads = [0, 1]>(X)")),
    (7, one_node('Y = ConvTranspose<auto_pad = "SAME_UPPER", strides = [2]>(X, W)', "float[1,2,4] X, float[2,1,4] W")),
    (8, one_node(f'T, Y = Scan<num_scan_inputs = 1, body = {SUMS}>("", S, X)', "float[1,4] S, float[1,3,4] X")),
    (9, one_node(f"T, Y = Scan<num_scan_inputs = 1, body = {SUMS}>(S, X)", "float[4] S, float[3,4] X", "float[3,4] Y")),
]


@pytest.mark.parametrize("opset", [11, 13, NEWEST_RUNNABLE])
@pytest.mark.parametrize(("old", "text"), OLD)
def test_old_operators_go_up(old, text, opset):
    converted(model_of(text, old, ir_version=4), opset)


@pytest.mark.parametrize("name", ["bvlc_alexnet", "inception_v2", "shufflenet", "squeezenet"])
def test_models_of_ir_version_3_go_up_and_their_weights_stay_constant(name):
    before = onnx.load(LIGHT_MODELS / f"light_{name}.onnx")
    after = converted(before, NEWEST_RUNNABLE)
    assert before.ir_version == 3 and len(before.graph.input) > 1 and len(after.graph.input) == 1


@pytest.mark.parametrize("seed", range(int(os.environ.get("ONNXRW_SEEDS", "80"))))
def test_random_graphs_go_up_and_down(seed):
    model, inputs = random_model(seed)
    for opset in np.random.default_rng(seed).integers(11, NEWEST_RUNNABLE + 1, 3):
        after = converted(model, opset, inputs, tolerance=1e-3)
        assert (after.graph.input, after.graph.output) == (model.graph.input, model.graph.output)
        model = after


def test_nodes_that_fit_keep_their_bytes():
    before = model_of(one_node("A = LeakyRelu<alpha = 0.3>(X) B = Mish(A) Y = Softmax(B)"))
    for node in before.graph.node:
        node.doc_string = "kept"
        node.MergeFromString(b"\xf8\x07\x2a")  # a field that ONNX does not define
    converted(before, 13)
    kept = [node.SerializeToString() in Path("result.onnx").read_bytes() for node in before.graph.node]
    assert kept == [True, False, True]


def test_parameters_that_constants_give_become_attributes():
    body = "A = Neg(One) Axes = Unsqueeze(A, Zero) Y = ReduceMean(X, Axes)"
    after = converted(model_of(one_node(body, constants="int64 One = {1}, int64[1] Zero = {0}")), 13)
    assert census(after) == {"ReduceMean": 1}


def test_an_operator_on_constants_becomes_its_result():
    body = "M = BitwiseAnd(A, A) F = Cast<to = 1>(M) Y = Mul(X, F)"
    assert census(converted(model_of(one_node(body, constants="int32 A = {6}")), 13)) == {"Cast": 1, "Mul": 1}


def test_subgraphs_are_converted():
    body = """step (int64 I, bool C, float[2,3,4] V) => (bool D, float[2,3,4] W) {
        D = Identity(C)  F = Cast<to = 9>(I)
        W = If<then_branch = a () => (float[2,3,4] P) { P = Softmax<axis = 1>(V) },
               else_branch = b () => (float[2,3,4] Q) { Q = Gelu(X) }>(F) }"""
    converted(model_of(one_node(f'Y = Loop<body = {body}>(N, "", X)', constants="int64 N = {3}"), 20), 11)


def library(opset, *functions):
    return "".join(f'<domain: "lib", opset_import: ["": {opset}, "lib": 1]> {text}\n' for text in functions)


PLAIN = "Plain (A) => (B) { B = Gelu(A) }"
FUNCTIONS = [
    ("Y = lib.Plain(X)", [PLAIN], ["Plain"]),
    (
        "P = lib.Plain(X) Y = lib.Outer(P)",
        [
            PLAIN,
            "Outer (A) => (B) { Axes = Constant<value_ints = [1]>() B = lib.Mean(A, Axes) }",
            "Mean (A, Axes) => (B) { B = ReduceMean(A, Axes) }",
        ],
        ["Plain", "Outer"],
    ),
    (
        "P = lib.Plain(X) Y = lib.Leak(P)",
        [PLAIN, "Leak <a = 0.3> (A) => (B) { B = Elu<alpha: float = @a>(A) }"],
        ["Plain"],
    ),
    (
        "P = IsInf(X) Q = lib.Any(P) Y = Cast<to = 1>(Q)",
        ["Any (A) => (B) { B = ReduceMax(A) }"],
        [],
    ),
]


@pytest.mark.parametrize(("body", "functions", "kept"), FUNCTIONS)
def test_only_the_functions_that_stand_in_the_way_are_inlined(body, functions, kept):
    after = converted(model_of(one_node(body) + library(20, *functions), 20, imports=["lib"]), 17)
    assert [function.name for function in after.functions] == kept


@pytest.mark.parametrize(("old", "new"), [(13, 11), (11, 13)])
@pytest.mark.parametrize("operator", ["Softmax", "LogSoftmax"])
def test_softmax_needs_no_rank(operator, old, new):
    text = one_node(
        f"R = Reshape(X, S) M = {operator}<axis = 1>(R) Y = Flatten(M)", "float[24] X, int64[N] S", "float[?,?] Y"
    )
    converted(model_of(text, old), new, {"X": np.linspace(-3, 3, 24, dtype=np.float32), "S": np.array([2, 3, 4])})


@pytest.mark.parametrize(("own", "callers"), [(11, 18), (18, 11)])
def test_inlining_converts_a_function_of_another_opset(own, callers):
    function = library(own, "Soft (A) => (B) { B = Hardmax<axis = 1>(A) }")
    after = rewrite(model_of(one_node("Y = lib.Soft(X)") + function, callers, imports=["lib"]), "inline-functions")
    assert_same_results(model_of(one_node("Y = Hardmax<axis = 1>(X)"), own), after)


def test_a_refusal_names_every_operator():
    body = "A = ReduceMean(X, Axes) Y = ReduceMax(A, Axes)"
    message = refusal(model_of(one_node(body, "float[2,3,4] X, int64[N] Axes")), 13)
    assert "ReduceMean_0" in message and "ReduceMax_1" in message


def test_a_mask_whose_type_changed_is_refused():
    assert "Dropout" in refusal(model_of(one_node("A, Y = Dropout(X)"), 9, ir_version=4), 13)


def test_training_graphs_are_not_left_at_another_opset():
    model = model_of(one_node("Y = Relu(X)"))
    model.training_info.add().algorithm.CopyFrom(model_of("(float[2] A) => (float[2] B) { B = Softmax(A) }").graph)
    assert "training_info" in refusal(model, 21)


def test_the_result_is_checked_at_its_new_opset():
    refusal(model_of("(float[2] A, float[3,2] B) => (float[2] Y) { Y = Mul(A, B) }", 6, ir_version=3), 13)


@pytest.mark.parametrize("opset", [14, 18])
@pytest.mark.parametrize("operator", ["Softmax", "LogSoftmax", "Hardmax"])
@pytest.mark.parametrize(("sizes", "shape"), [("N,3,M", (2, 3, 0)), ("N,3,M", (0, 3, 2)), ("2,3,M", (2, 3, 0))])
def test_softmax_goes_up_on_empty_tensors(sizes, shape, operator, opset):
    text = one_node(f"Y = {operator}<axis = 1>(X)", f"float[{sizes}] X")
    converted(model_of(text, 12), opset, {"X": np.zeros(shape, np.float32)})


def test_softmax_at_13_states_what_it_assumes():
    model = model_of(one_node("Y = Softmax<axis = 1>(X)", "float[N,3,M] X"), 12)
    assert "no reshaped tensor is empty" in cli("convert", "--opset", 13, write(model), "-o", "result.onnx").err


@pytest.mark.parametrize("scales", ["0.5, 0.5", "0.25, 2", "0.6, 0.34", "0.7, 1.5", "0.33333334, 1"])
def test_a_nearest_resize_that_shrinks_goes_up(scales):
    text = one_node("Y = Resize(X, S)", "float[1,2,13,18] X", "float[?,?,?,?] Y", f"float[4] S = {{1, 1, {scales}}}")
    converted(model_of(text, 10), 13)


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize(("kernel", "stride"), [(2, 1), (3, 2)])
def test_an_odd_automatic_padding_of_conv_transpose_goes_up(kernel, stride, mode):
    body = f'Y = ConvTranspose<auto_pad = "{mode}", strides = [{stride}]>(X, W)'
    converted(model_of(one_node(body, f"float[1,2,5] X, float[2,1,{kernel}] W"), 9), 13)


@pytest.mark.parametrize(("old", "new"), [(19, 22), (22, 18)])
@pytest.mark.parametrize("pool", ["MaxPool<", "AveragePool<", "AveragePool<count_include_pad = 1, ", "LpPool<"])
@pytest.mark.parametrize(
    ("k", "s", "pads"), [(1, 2, [0, 0]), (2, 2, [1, 1]), (3, 3, [0, 2]), (3, 4, [2, 1]), (4, 3, [1, 2])]
)
def test_ceil_mode_crosses_opset_22_at_every_size(k, s, pads, pool, old, new):
    body = f"Y = {pool}ceil_mode = 1, kernel_shape = [{k}], strides = [{s}], pads = {pads}>(X)"
    before = model_of(one_node(body, "float[1,2,N] X"), old)
    after = rewrite(before, "convert", "--opset", new)
    for size in range(4, 9):
        assert_same_results(before, after, sample_inputs(before, free_size=size))


def test_a_refusal_names_what_no_rule_removes():
    body = 'Y = Resize<axes = [2, 3], antialias = 1, mode = "linear">(X, "", "", S)'
    text = one_node(body, "float[1,1,H,W] X", "float[?,?,?,?] Y", "int64[2] S = {3, 3}")
    assert "antialias" in refusal(model_of(text), 17)


@pytest.mark.parametrize(
    ("arguments", "imports"),
    [(["convert", "--opset", 13], {"": 13}), (["hook", "--op", "Identity"], {"": 1, "ai.onnx.contrib": 1})],
)
def test_a_model_from_before_imports_is_at_opset_1(arguments, imports):
    before = onnx.parser.parse_model("<ir_version: 2> g (float[2] X) => (float[2] Y) { Y = Identity(X) }")
    cli(*arguments, write(before), "-o", "out.onnx")
    assert {entry.domain: entry.version for entry in onnx.load("out.onnx").opset_import} == imports
