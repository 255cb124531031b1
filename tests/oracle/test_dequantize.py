"""The pack `dequantize` and the target `standard`, on what ONNX Runtime's own quantiser makes."""

import numpy as np
import onnx
import pytest
from harness import census, cli, model_of, rewrite, run, walk, write
from onnxruntime import quantization

RANDOM = np.random.default_rng(0)
INPUTS = {"X": RANDOM.normal(0, 1, (1, 3, 8, 8)).astype(np.float32)}
NETWORK = """(float[1,3,8,8] X) => (float[1,5] Y) <int64[2] flat = {1, 128}> {
  A = Conv<pads = [1, 1, 1, 1]>(X, w, b)  B = Relu(A)  C = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(B)
  D = Conv(C, v)  E = Sigmoid(D)  F = Mul(E, C)  G = LeakyRelu<alpha = 0.1>(D)  H = Add(G, C)
  I = Concat<axis = 1>(F, H)  J = Reshape(I, flat)  K = MatMul(J, m)  L = Relu(K)  Y = Gemm<transB = 1>(L, g, c)
}"""
SIZES = {"w": (4, 3, 3, 3), "b": (4,), "v": (4, 4, 1, 1), "m": (128, 16), "g": (5, 16), "c": (5,)}


class Samples(quantization.CalibrationDataReader):
    def __init__(self):
        self.left = iter([INPUTS])

    def get_next(self):
        return next(self.left, None)


def network():
    model, random = model_of(NETWORK, 17), np.random.default_rng(1)
    for name, sizes in SIZES.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(random.normal(0, 0.3, sizes).astype("f"), name))
    return model


@pytest.fixture(params=["QDQ", "QDQ by channel", "QOperator", "QOperator by channel", "dynamic"])
def quantised(request):
    form, *by_channel = request.param.split()
    if form == "dynamic":
        quantization.quantize_dynamic(write(network()), "quantised.onnx", weight_type=quantization.QuantType.QUInt8)
    else:
        options = {"per_channel": bool(by_channel), "activation_type": quantization.QuantType.QUInt8}
        quantization.quantize_static(
            write(network()), "quantised.onnx", Samples(), quantization.QuantFormat[form], **options
        )
    return onnx.load("quantised.onnx")


def distance(model, reference):
    (found,), (wanted,) = run(model, INPUTS), run(reference, INPUTS)
    return np.linalg.norm(found - wanted) / np.linalg.norm(wanted)


def test_the_float_model_comes_back_with_its_clipping(quantised):
    result = rewrite(quantised, "apply", "-r", "dequantize")
    assert set(census(result)) <= {*census(network()), "Clip", "Transpose"}
    assert not {tensor.data_type for tensor in result.graph.initializer} & {2, 3, 6}
    assert distance(result, network()) < 0.03


def test_standard_keeps_the_weights_quantised(quantised):
    result = rewrite(quantised, "convert", "--target", "standard")
    assert {node.domain for node in walk(result)} == {""}
    assert 128 * 16 in [len(tensor.raw_data) for tensor in result.graph.initializer]
    assert distance(result, quantised) < 0.02


def test_floats_come_back_through_a_split():
    model = model_of("""(float[1,3,8,8] X) => (float[1,8,8,2] Y)
        <float S = {0.03}, uint8 Z = {128}, int64[8] pads = {0, 0, 0, 0, 0, 0, 0, 1}, int64[2] sizes = {2, 2}> {
        Q = QuantizeLinear(X, S, Z)  T = Transpose<perm = [0, 2, 3, 1]>(Q)  L, R = Split<axis = 2, num_outputs = 2>(T)
        J = Concat<axis = 2>(R, L)  P = Pad(J, pads, Z)  D = DequantizeLinear(P, S, Z)
        A, B = Split<axis = 3>(D, sizes)  Y = Add(A, B) }""")
    result = rewrite(model, "apply", "-r", "dequantize")
    assert set(census(result)) == {"Transpose", "Split", "Clip", "Concat", "Pad", "Add"}
    assert distance(result, model) < 0.02


@pytest.mark.parametrize("by_channel", [False, True])
def test_a_quantised_lstm_comes_back(by_channel):
    model = model_of("""(float[1,3,8,8] X) => (float[3,2,8,4] Y) <int64[3] steps = {3, 8, 8}> {
        S = Reshape(X, steps)  Y = LSTM<hidden_size = 4, direction = "bidirectional">(S, w, r) }""")
    for name, sizes in {"w": (2, 16, 8), "r": (2, 16, 4)}.items():
        weights = np.random.default_rng(2).normal(0, 0.3, sizes).astype("f")
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    quantization.quantize_dynamic(write(model), "quantised.onnx", per_channel=by_channel)
    assert "DynamicQuantizeLSTM" in str(census(onnx.load("quantised.onnx")))
    result = rewrite(onnx.load("quantised.onnx"), "apply", "-r", "dequantize")
    assert census(result) == census(model)
    assert distance(result, model) < 0.02


def test_a_range_from_zero_is_a_relu():
    body = "<float S = {0.05}, int8 Z = {-128}> { Q = QuantizeLinear(X, S, Z)  Y = DequantizeLinear(Q, S, Z) }"
    result = rewrite(model_of(f"(float[3] X) => (float[3] Y) {body}"), "apply", "-r", "dequantize")
    np.testing.assert_allclose(run(result, {"X": np.float32([-4, 1.234, 100])})[0], [0, 1.234, 12.75], rtol=1e-6)


def test_a_product_that_stays_in_integers_is_refused():
    model = model_of("(uint8[2,2] X) => (int32[2,2] Y) { Y = MatMulInteger(X, X) }")
    assert "MatMulInteger" in cli("apply", "-r", "dequantize", write(model), code=1).err
