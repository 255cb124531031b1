"""Folded constants against ONNX Runtime and numpy, where a kernel takes a special path."""

import itertools

import numpy as np
import onnx
import pytest
from harness import assert_same_results, census, model_of, rewrite, run
from onnx import helper, numpy_helper

RANDOM = np.random.default_rng(0)


def constant_model(nodes, constants):
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    outputs = [onnx.ValueInfoProto(name=node.output[0]) for node in nodes]
    graph = helper.make_graph(nodes, "constants", [], outputs, tensors)
    return onnx.shape_inference.infer_shapes(
        helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])
    )


def test_halves_are_summed_as_floats():
    model = model_of("""() => (float16[1] Mean, float16[1] Total, float16[1] Last)
        <float[1] F = {60000}, int64[1] S = {4096}, int64 Z = {0}, int64[1] L = {-1}> {
        H = Cast<to = 10>(F)  Mean = Mean(H, H)  N = Neg(H)  Total = Sum(H, H, N)
        O = ConstantOfShape<value = float[1] {1}>(S)  P = Cast<to = 10>(O)  C = CumSum(P, Z)  Last = Gather(C, L) }""")
    result = rewrite(model, "simplify")
    assert census(result) == {}
    assert [array.item() for array in run(result, {})] == [60000, 60000, 4096]


def test_a_saturating_cast_of_a_float8_to_itself_is_not_folded_away():
    model = model_of("() => (float[1] Y) { R = Cast<to = 19>(Q)  Y = Cast<to = 1>(R) }", opset=21)
    infinity = onnx.TensorProto(name="Q", data_type=onnx.TensorProto.FLOAT8E5M2, dims=[1], raw_data=b"\x7c")
    model.graph.initializer.append(infinity)
    assert_same_results(model, rewrite(model, "simplify"))


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32, np.int64])
def test_transposes_that_span_several_tiles(dtype):
    orders = list(itertools.permutations(range(4)))
    arrays = {f"W{i}": RANDOM.integers(0, 200, (67, 2, 3, 261)).astype(dtype) for i in range(len(orders))}
    nodes = [helper.make_node("Transpose", [f"W{i}"], [f"Y{i}"], perm=order) for i, order in enumerate(orders)]
    result = rewrite(constant_model(nodes, arrays), "simplify")
    assert census(result) == {}
    for actual, array, order in zip(run(result, {}), arrays.values(), orders, strict=True):
        np.testing.assert_array_equal(actual, array.transpose(order), strict=True)


def test_casts_between_the_common_types():
    types = [np.float16, np.float32, np.float64, np.int32, np.int64, np.bool_]
    pairs = list(itertools.permutations(types, 2))
    arrays = {f"W{i}": RANDOM.normal(0, 300, 101).astype(source) for i, (source, _) in enumerate(pairs)}
    nodes = [
        helper.make_node("Cast", [f"W{i}"], [f"Y{i}"], to=helper.np_dtype_to_tensor_dtype(np.dtype(wanted)))
        for i, (_, wanted) in enumerate(pairs)
    ]
    result = rewrite(constant_model(nodes, arrays), "simplify")
    assert census(result) == {}
    for actual, array, (_, wanted) in zip(run(result, {}), arrays.values(), pairs, strict=True):
        np.testing.assert_array_equal(actual, array.astype(wanted), strict=True)


@pytest.mark.parametrize(
    "form",
    [
        *({"nearest_mode": mode} for mode in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")),
        {"mode": "linear"},
        {"mode": "linear", "antialias": 1},
        {"mode": "linear", "antialias": 1, "exclude_outside": 1},
        {"mode": "cubic"},
        {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1},
        {"mode": "cubic", "antialias": 1},
        {"mode": "cubic", "antialias": 1, "exclude_outside": 1},
    ],
    ids=str,
)
def test_resize_folds_to_what_the_runtime_gives(form):
    alignments = ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"]
    random = np.random.default_rng(1)
    nodes, constants = [], {}
    for i, alignment in enumerate(alignments * 12):
        constants[f"W{i}"] = random.normal(size=(1, 2, *random.integers(2, 12, 2))).astype(np.float32)
        if i % 2:
            constants[f"S{i}"] = np.array([1, 2, *random.integers(1, 20, 2)])
        else:
            constants[f"S{i}"] = np.array([1, 1, *random.choice([0.5, 0.75, 1, 1.1, 1.5, 2, 3], 2)], np.float32)
        inputs = [f"W{i}", "", *[""] * (i % 2), f"S{i}"]
        nodes.append(helper.make_node("Resize", inputs, [f"Y{i}"], coordinate_transformation_mode=alignment, **form))
    model = constant_model(nodes, constants)
    result = rewrite(model, "simplify")
    assert census(result).get("Resize", 0) <= len(nodes) * 0.4
    for node, actual, expected in zip(nodes, run(result, {}), run(model, {}), strict=True):
        given = (constants[node.input[0]].shape, constants[node.input[-1]], node.attribute)
        np.testing.assert_allclose(actual, expected, atol=1e-4, strict=True, err_msg=str(given))
