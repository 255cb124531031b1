"""What `convert` makes of old, quantised and classical operators, loops and sequences, judged by ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, assert_same_results, census, cli, model_of, rewrite, run, write
from onnx.reference import ReferenceEvaluator


def target(require):
    Path("target.yaml").write_text(f"require: {require}")
    return "--target", "target.yaml"


def fitted(model, require):
    return rewrite(model, "convert", *target(require))


def lowered(model, opset):
    return rewrite(model, "convert", "--opset", opset)


def refusal(model, *arguments):
    return cli("convert", *arguments, write(model), "--dry-run", code=1).err


@pytest.mark.parametrize(
    "call",
    [
        "Affine<alpha = 3.0, beta = 1.0>(X)",
        "ImageScaler<bias = [0.5, 2.0], scale = 2.0>(X)",
        "Crop<border = [1, 0, 0, 2]>(X)",
        "DynamicSlice(X, S, E, E)",
        "ThresholdedRelu<alpha = 0.5>(X)",
        "LayerNormalization(X, X)",
    ],
)
def test_experimental_operators_do_not_outlive_their_opset(call):
    before = model_of(
        f"(float[1,2,4,4] X) => (float[?,?,?,?] Y) <int64[1] S = {{1}}, int64[1] E = {{3}}> {{ Y = {call} }}", 7
    )
    assert_same_results(before, lowered(before, 13))


def test_an_experimental_operator_stays_up_to_opset_9_and_is_refused_after_it_without_a_rule():
    model = model_of("(float[2] X) => (float[2] Y) { Y = GRUUnit(X, X, X, X) }", 7)
    assert "runtimes do not load this GRUUnit" in refusal(model, "--opset", 10)
    assert b"GRUUnit" in cli("convert", "--opset", 9, write(model), "-o", "-").data


@pytest.mark.parametrize("opset", [9, 13, 18])
def test_mean_variance_normalization_of_float16_loads(opset):
    before = model_of(
        "(float16[2,2,2,2] X) => (float16[2,2,2,2] Y) { Y = MeanVarianceNormalization<axes = [0, 2]>(X) }", 19
    )
    assert_same_results(before, lowered(before, opset))


def test_a_model_without_standard_operators_gets_the_opset_for_those_that_rules_bring():
    before = model_of("(float[2,4] X) => (float[2,4] Y) { Y = com.microsoft.Gelu(X) }", imports=["com.microsoft"])
    del before.opset_import[0]
    after = rewrite(before, "convert", "--opset", 13, *target("{domains: [ai.onnx]}"))
    assert {entry.domain: entry.version for entry in after.opset_import}[""] == 13
    assert_same_results(before, after)


def test_an_input_that_a_call_leaves_out_is_not_taken_for_given():
    function = '<domain: "f", opset_import: ["": 17]> F (a, sizes) => (y) { y, z = Split(a, sizes) }'
    before = model_of(f"(float[4] X) => (float[2] Y) {{ Y = f.F(X) }} {function}", 17, imports=["f"])
    assert_same_results(before, lowered(before, 18))


@pytest.mark.parametrize(("dtype", "expected"), [("int8", (-128, 127)), ("uint8", (0, 255)), ("bool", (False, True))])
def test_the_extremes_of_nothing_are_the_limits_of_the_type(dtype, expected):
    model = model_of(f"({dtype}[N] X) => ({dtype}[1] A, {dtype}[1] B) {{ A = ReduceMax(X)  B = ReduceMin(X) }}", 20)
    after = lowered(model, 11)
    assert tuple(result.item() for result in run(after, {"X": np.zeros(0, dtype)})) == expected
    assert_same_results(model, after)


@pytest.mark.parametrize("shapes", [((2, 3), (1, 3)), ((1, 3), (2, 1)), ((2, 3), (2, 3))])
def test_einsum_stretches_a_size_that_turns_out_to_be_one(shapes):
    model = model_of('(float[J,K] A, float[P,Q] B) => (float Y) { Y = Einsum<equation = "jk,jk->">(A, B) }', 13)
    a, b = (np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape) for shape in shapes)
    assert run(lowered(model, 11), {"A": a, "B": b})[0] == (a * b).sum()


@pytest.mark.parametrize(("old", "new", "top"), [(9, 13, np.inf), (13, 9, 65504)])
def test_an_omitted_bound_of_a_float16_clip_keeps_its_meaning(old, new, top):
    model = model_of("(float16[2] X) => (float16[2] Y) { Y = Clip(X) }", old)
    assert run(lowered(model, new), {"X": np.float16([np.inf, -np.inf])})[0].tolist() == [top, -top]


def test_a_float16_clip_keeps_its_limits_in_a_wider_type():
    model = model_of("(float16[1] X) => (float16[1] Y) { Y = Clip(X) }", 13)
    after = fitted(model, "{deny: [Identity, {match: 'Clip(X, ..._)', where: 'dtype(X) == float16'}]}")
    assert run(after, {"X": np.float16([np.inf])})[0].item() == 65504


def test_an_infinite_slope_leaves_positive_inputs_alone():
    model = model_of("(float[2] X, float[2] S) => (float[2] Y) { Y = PRelu(X, S) }")
    after = fitted(model, "{deny: [PRelu]}")
    assert run(after, {"X": np.float32([2, -2]), "S": np.float32([np.inf] * 2)})[0].tolist() == [2, -np.inf]


@pytest.mark.parametrize("mode", ["SAME_UPPER", "SAME_LOWER"])
@pytest.mark.parametrize("stride", [2, 3, 4, 6])
def test_same_padding_that_leaves_cells_over_is_kept_or_refused(mode, stride):
    call = f'Conv<auto_pad = "{mode}", strides = [{stride}]>(X, W)'
    model = model_of(f"(float[1,1,12] X, float[1,1,1] W) => (float[1,1,?] Y) {{ Y = {call} }}")
    require = f"""{{deny: ['Conv<auto_pad = "{mode}">(X, W)']}}"""
    if stride <= (2 if mode == "SAME_UPPER" else 3):
        assert_same_results(model, fitted(model, require))
    else:
        assert "conv-auto-pad-to-pads" in refusal(model, *target(require))


@pytest.mark.parametrize("require", ["{opset: 11}", "{opset: 9}", "{deny: [DequantizeLinear]}"])
def test_weights_with_a_scale_for_each_channel_stay_bytes(require):
    weights = "int8[2,3] Q = {1, -2, 3, 4, 127, -128}, float[3] S = {0.1, 0.2, 0.3}, int8[3] Z = {0, 1, -1}"
    before = model_of(
        f"(float[1,2] X) => (float[1,3] Y) <{weights}> {{ W = DequantizeLinear(Q, S, Z)  Y = MatMul(X, W) }}"
    )
    after = fitted(before, require)
    assert [tensor.data_type for tensor in after.graph.initializer if tensor.dims == [2, 3]] == [onnx.TensorProto.INT8]
    assert_same_results(before, after)


@pytest.mark.parametrize(
    "call",
    [
        "Concat<axis = -1>(X, X)",
        "Softmax(X)",
        "ReduceSum(X, Back)",
        "Unsqueeze(X, Back)",
        "Gather<axis = -2>(X, Back)",
        "Slice(X, Back, Far, Back, Back)",
        "ArgMin<axis = -2>(X)",
        "Flatten<axis = -1>(X)",
        "Round(X)",
    ],
)
def test_down_to_opset_9(call):
    constants = "int64[1] Back = {-1}, int64[1] Far = {-99}"
    body = f"T = {call}  F = Cast<to = 1>(T)  Y = Flatten<axis = 0>(F)"
    before = model_of(f"(float[N,4,5] X) => (float[1,?] Y) <{constants}> {{ {body} }}")
    assert_same_results(before, lowered(before, 9))


PLACES = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "how",
    ['mode = "linear"', 'mode = "cubic"', 'mode = "cubic", exclude_outside = 1']
    + [f'nearest_mode = "{name}"' for name in ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"]],
)
def test_resize_without_the_operator(how, place):
    sizes = [(1, 3), (12, 14), (3, 21), (4, 5), (9, 2), (20, 10)]
    constants = ", ".join(f"int64[4] S{i} = {{1, 2, {h}, {w}}}" for i, (h, w) in enumerate(sizes))
    call = f'Resize<{how}, coordinate_transformation_mode = "{place}">'
    nodes = " ".join(f'Y{i} = {call}(X, "", "", S{i})' for i in range(len(sizes)))
    outputs = ", ".join(f"float[?,?,?,?] Y{i}" for i in range(len(sizes) + 1))
    text = f"(float[1,2,6,7] X) => ({outputs}) <{constants}, float[4] C = {{1, 1, 1.7, 0.6}}>"
    before = model_of(f'{text} {{ {nodes} Y{len(sizes)} = {call}(X, "", C) }}', 19)
    assert_same_results(before, fitted(before, "{deny: [Resize]}"))


def random_forest(random, trees, depth, votes):
    """The attributes of an ensemble with every kind of test, whose rows are in no particular order below each root."""
    modes = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
    rows, leaves = [], []
    for tree in range(trees):
        levels = [0]
        for node, level in enumerate(levels):
            if level == depth or (node > 0 and random.random() < 0.3):
                rows.append((tree, node, 0, "LEAF", 0.0, 0, 0, 0))
                leaves += [(tree, node, target, float(random.normal())) for target in range(votes)]
            else:
                test = int(random.integers(4)), str(random.choice(modes)), float(random.integers(-1, 2))
                rows.append((tree, node, *test, len(levels), len(levels) + 1, int(random.integers(2))))
                levels += [level + 1] * 2
    keys = [
        "treeids",
        "nodeids",
        "featureids",
        "modes",
        "values",
        "truenodeids",
        "falsenodeids",
        "missing_value_tracks_true",
    ]
    return dict(zip((f"nodes_{key}" for key in keys), zip(*rows, strict=True), strict=True)), list(
        zip(*leaves, strict=True)
    )


def classical(op_type, outputs, **attributes):
    model = model_of(f"(float[N,4] X) => ({outputs}) {{}}", 17)
    model.opset_import.add(domain="ai.onnx.ml", version=3)
    names = [info.name for info in model.graph.output]
    model.graph.node.append(onnx.helper.make_node(op_type, ["X"], names, domain="ai.onnx.ml", **attributes))
    return model


@pytest.mark.parametrize(("classes", "depth", "transform"), [(2, 3, "LOGISTIC"), (2, 1, "NONE"), (4, 9, "SOFTMAX")])
def test_forests_with_every_test_and_missing_values(classes, depth, transform):
    random = np.random.default_rng(depth)
    nodes, votes = random_forest(random, 7, depth, 1 if classes == 2 else classes)
    votes = dict(zip(["class_treeids", "class_nodeids", "class_ids", "class_weights"], votes, strict=True))
    labels = {"classlabels_int64s": range(10, 10 + classes), "post_transform": transform}
    before = classical("TreeEnsembleClassifier", "int64[N] Y, float[N,?] Z", **nodes, **votes, **labels)
    rows = random.choice([-1, -0.5, 0, 1, np.nan, np.inf], (200, 4)).astype(np.float32)
    assert_same_results(before, fitted(before, "{domains: [ai.onnx]}"), {"X": rows})


LOOP = """(float[3,2] X, int64[3] N) => (float[?,2] Y) <int64 Count = {3}, bool Go = {1}, int64[1] Two = {2}> {
    Rows = SplitToSequence(X)
    Counts = SplitToSequence(N)
    None = SequenceEmpty()
    All = Loop<body = turn (int64 I, bool C, seq(float[?,2]) So) => (bool D, seq(float[?,2]) More) {
        D = Identity(C)  Row = SequenceAt(Rows, I)  Times = SequenceAt(Counts, I)  Size = Concat<axis = 0>(Times, Two)
        Copies = Expand(Row, Size)  More = SequenceInsert(So, Copies)
    }>(Count, Go, None)
    Y = ConcatFromSequence<axis = 0>(All)
}"""


@pytest.mark.parametrize("require", ["{deny: ['*Sequence*']}", "{opset: 9}"])
def test_a_loop_that_builds_a_sequence_is_written_out(require):
    before = model_of(LOOP, 13)
    after = fitted(before, require)
    assert not [name for name in census(after) if "Sequence" in name or name == "Loop"]
    assert_same_results(before, after, {"X": np.float32([[1, 2], [3, 4], [5, 6]]), "N": np.int64([2, 0, 3])})


def test_a_loop_that_fits_is_left_alone():
    assert census(lowered(model_of(LOOP, 18), 13)) == census(model_of(LOOP, 13))


def counting_loop(step, constants=""):
    body = f"turn (int64 I, bool C, float[1,40] A) => (bool D, float[1,40] B) {constants} {{ D = Identity(C)  {step} }}"
    return model_of(f"(float[1,40] X) => (float[1,40] Y) <int64 N = {{300}}> {{ Y = Loop<body = {body}>(N, , X) }}")


def test_the_turns_of_a_loop_share_its_weights():
    weights = ", ".join(map(str, np.random.default_rng(0).normal(0, 0.05, 1600)))
    before = counting_loop("T = Transpose(W)  M = MatMul(A, T)  B = Cos(M)", f"<float[40,40] W = {{{weights}}}>")
    after = fitted(before, "{deny: [Loop]}")
    assert [tensor.dims for tensor in after.graph.initializer].count([40, 40]) == 1
    assert_same_results(before, after)


def test_a_loop_that_draws_from_a_seed_is_refused():
    model = counting_loop("R = RandomNormalLike<seed = 1.0>(A)  B = Add(A, R)")
    assert "Loop" in refusal(model, *target("{deny: [Loop]}"))


@pytest.mark.parametrize("seed", range(6))
def test_any_transpose_fits_rank_4(seed):
    random = np.random.default_rng(seed)
    sizes, perm = ",".join(map(str, random.integers(1, 4, 6))), random.permutation(7).tolist()
    before = model_of(f"(float[N,{sizes}] X) => (float[?,?,?,?,?,?,?] Y) {{ Y = Transpose<perm = {perm}>(X) }}")
    assert_same_results(before, fitted(before, "{deny: [{match: 'Transpose(X)', where: 'rank(X) > 4'}]}"))


@pytest.mark.parametrize(("real", "bits"), [(np.float16, np.uint16), (np.float32, np.int32), (np.float64, np.int64)])
def test_bit_casts_keep_every_number(real, bits):
    names = [onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)) for dtype in (real, bits)]
    r, b = (onnx.TensorProto.DataType.Name(name).lower() for name in names)
    nodes = f"P = BitCast<to = {names[1]}>(X)  Q = BitCast<to = {names[0]}>(B)"
    after = lowered(model_of(f"({r}[N] X, {b}[N] B) => ({b}[N] P, {r}[N] Q) {{ {nodes} }}", 26), 17)
    limits = np.finfo(real)
    edges = np.array([0, limits.smallest_subnormal, limits.smallest_normal, 1, limits.max, np.inf], real)
    x = np.concatenate([edges, -edges, np.frombuffer(np.random.default_rng(0).bytes(4000), real)])
    x = x[~np.isnan(x)]
    assert [result.tobytes() for result in run(after, {"X": x, "B": x.view(bits)})] == [x.tobytes()] * 2


BLOCK_BYTES = {"q4_0": 18, "q4_1": 20, "q5_0": 22, "q5_1": 24, "q8_0": 34, "q8_1": 36, "iq4_nl": 18, "mxfp4": 17}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", BLOCK_BYTES)
def test_packed_blocks(name):
    x = np.random.default_rng(0).integers(256, size=8 * BLOCK_BYTES[name], dtype=np.uint8)
    call = f'DequantizePacked<format = "gguf:{name}", shape = [4, 64]>(X)'
    model = model_of(f"(uint8[{x.size}] X) => (float[4,64] Y) {{ Y = {call} }}", 29)
    assert_arrays_match(run(lowered(model, 17), {"X": x}), ReferenceEvaluator(model).run(None, {"X": x}))


@pytest.mark.parametrize(("op", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("direction", ["forward", "reverse", "bidirectional"])
def test_a_recurrent_layer_is_written_out(op, gates, direction):
    ways = 1 + (direction == "bidirectional")
    model = model_of(f"""(float[4,N,3] X, float[{ways},{2 * gates},3] W, float[{ways},{2 * gates},2] R,
        float[{ways},{4 * gates}] B) => (float[4,{ways},N,2] Y, float[{ways},N,2] H) {{
        Y, H = {op}<hidden_size = 2, direction = "{direction}">(X, W, R, B) }}""")
    result = fitted(model, f"{{deny: [{op}, Loop]}}")
    assert not {op, "Loop"} & set(census(result))
    assert_same_results(model, result)
