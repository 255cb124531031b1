"""Inferred types of the operators that have no ONNX signature, against what ONNX Runtime computes."""

import json
import re

import numpy as np
import onnx
import pytest
from harness import census, cli, model_of, rewrite, run, sample_inputs, write

CONSTANTS = {
    "s": "float s = {0.5}",
    "z": "uint8 z = {3}",
    "lengths": "int32[1] lengths = {6}",
    "total": "int32 total = {7}",
    "fresh": "int32[2] fresh = {2, 2}",
    "three": "int32 three = {3}",
    "positions": "int64[1] positions = {0}",
}
SIZES = {"N": 2, "L": 3}
QKV = "float[N,L,8] Q, float[N,5,8] K, float[N,5,12] V"
GROUP = "GroupQueryAttention<num_heads = 4, kv_num_heads = 2>"
GROUPED = "float[N,L,32] Q, float[N,L,16] K, float[N,L,16] V"
IMAGE = "uint8[N,3,7,9] X"

# The inputs, and the node with its outputs.
MICROSOFT = [
    ("float[N,L,8] X", "Y = Gelu(X)"),
    ("float[N,L,8] X", "Y = QuickGelu(X)"),
    ("float[N,L,8] X, float[8] B", "Y = BiasGelu(X, B)"),
    ("float[N,L,8] X, float[8] B", "Y = FastGelu(X, B)"),
    ("float[N,3,3] X", "Y = Inverse(X)"),
    ("float[N,3,4] X", "Y = Trilu(X)"),
    ("float[N,4] A, float[5,4] B", 'Y = CDist<metric = "euclidean">(A, B)'),
    ("float[N,L,8] X, float[8] G", "Y, M, I, T = SkipLayerNormalization(X, X, G)"),
    ("float[N,L,8] X, float[8] G", "Y, M, I, T = SkipSimplifiedLayerNormalization(X, X, G)"),
    (
        "int32[N,L] I, float[5,8] W, float[9,8] P, float[8] G",
        'Y, M, T = EmbedLayerNormalization(I, "", W, P, "", G, G)',
    ),
    ("float[N,L,8] X, float[9,2] C", "Y = RotaryEmbedding(X, positions, C, C)"),
    ("float[N,L,8] X, float[8,24] W, float[24] B", "Y = Attention<num_heads = 2>(X, W, B)"),
    (
        "float[N,L,8] X, float[8,20] W, float[20] B",
        "Y = Attention<num_heads = 2, qkv_hidden_sizes = [4, 4, 12]>(X, W, B)",
    ),
    (
        "float[N,3,8] X, float[8,24] W, float[24] B, float[2,N,2,4,4] P",
        'Y, C = Attention<num_heads = 2>(X, W, B, "", P)',
    ),
    ("uint8[N,L,8] X, uint8[8,24] W, float[24] B", "Y = QAttention<num_heads = 2>(X, W, B, s, s)"),
    (QKV, "Y = MultiHeadAttention<num_heads = 2>(Q, K, V)"),
    (
        "float[N,L,8] Q, float[N,5,8] K, float[N,2,4,4] P",
        'Y, CK, CV = MultiHeadAttention<num_heads = 2>(Q, K, K, "", "", "", P, P)',
    ),
    ("float[N,L,8] Q, float[N,2,5,4] K", "Y = MultiHeadAttention<num_heads = 2>(Q, K, K)"),
    (GROUPED.replace("N,", "1,") + ", float[1,2,4,8] P", f"Y, CK, CV = {GROUP}(Q, K, V, P, P, lengths, total)"),
    (GROUPED + ", float[N,2,16,8] P", f"Y, CK, CV = {GROUP}(Q, K, V, P, P, fresh, three)"),
    ("float[N,L,64] Q", f'Y, CK, CV = {GROUP}(Q, "", "", "", "", fresh, three)'),
    ("float[N,4,L] A, float[5,4] B", "Y = FusedMatMul<transA = 1, transB = 1>(A, B)"),
    ("float[L,N,6,4] A, float[4,N,6,5] B", "Y = FusedMatMul<transBatchA = 1, transBatchB = 1>(A, B)"),
    (
        "float[4,N,6,L] A, float[5,N,6,4] B",
        "Y = FusedMatMul<transBatchA = 1, transBatchB = 1, transA = 1, transB = 1>(A, B)",
    ),
    ("float[N,4] A, float[5,4] B", 'Y = FusedGemm<transB = 1, activation = "Relu">(A, B)'),
    ("float[N,L,4] A, uint8[4,5] B", "Y = DynamicQuantizeMatMul(A, B, s)"),
    ("uint8[N,L,4] A, uint8[4,5] B", "Y = MatMulIntegerToFloat(A, B, s, s)"),
    (
        "float[N,L,32] A, uint8[5,2,8] B, float[5,2] S",
        "Y = MatMulNBits<K = 32, N = 5, bits = 4, block_size = 16>(A, B, S)",
    ),
    ("uint8[5,16] D, int64[N,L] I, float[5,2] S", "Y = GatherBlockQuantized<block_size = 16>(D, I, S)"),
    ("uint8[5,32] D, int64[N,L] I, float[5,2] S", "Y = GatherBlockQuantized<block_size = 16, bits = 8>(D, I, S)"),
    ("uint8[N,4] A, uint8[5,4] B", "Y = QGemm<transB = 1>(A, s, z, B, s, z)"),
    ("uint8[4,N] A, uint8[4,5] B", 'Y = QGemm<transA = 1>(A, s, z, B, s, z, "", s, z)'),
    ("uint8[N,1] A, uint8[L] B", "Y = QLinearAdd(A, s, z, B, s, z, s, z)"),
    ("uint8[L] A, uint8[N,1] B", "Y = QLinearMul(A, s, z, B, s, z, s, z)"),
    ("bool[N,1,1] C, uint8[L] A, uint8[4,1] B", "Y = QLinearWhere(C, A, s, z, B, s, z, s, z)"),
    ("uint8[N,2] A, uint8[N,5] B", "Y = QLinearConcat<axis = -1>(s, z, A, s, z, B, s, z)"),
    (IMAGE, "Y = QLinearSigmoid(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearLeakyRelu(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearSoftmax<opset = 13>(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearGlobalAveragePool(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearGlobalAveragePool<channels_last = 1>(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearAveragePool<kernel_shape = [2, 3], strides = [2, 2], ceil_mode = 1>(X, s, z, s, z)"),
    (IMAGE, "Y = QLinearAveragePool<kernel_shape = [2, 3], channels_last = 1>(X, s, z, s, z)"),
    (IMAGE + ", uint8[4,9,2,2] W", "Y = QLinearConv<channels_last = 1>(X, s, z, W, s, z, s, z)"),
    ("float[N,3,7,9] X, float[4,3,2,2] W", 'Y = FusedConv<activation = "Relu", strides = [2, 1]>(X, W)'),
    (IMAGE, "Y = DequantizeLinear(X, s, z)"),
    ("float[N,L] X", "Y = QuantizeLinear(X, s, z)"),
    (
        "float[L,N,4] X, uint8[1,4,20] W, uint8[1,5,20] R, float[1] S, uint8[1] Z",
        'Y, H, C = DynamicQuantizeLSTM<hidden_size = 5>(X, W, R, "", "", "", "", "", S, Z, S, Z)',
    ),
]
IN_THE_DEFAULT_DOMAIN = [
    ("float[N,L,8] X, float[8] G", "Y, I = SimplifiedLayerNormalization(X, G)"),
    ("float[N,L,8] X, float[8] G", "Y, M, I = LayerNormalization(X, G, G)"),
    ("float[N,L] X", "Y = ThresholdedRelu(X)"),
    ("float[N,L] X", "Y = Affine(X)"),
    ("float[N,L] X", "Y = ScaledTanh<alpha = 1.0, beta = 2.0>(X)"),
    ("float[N,2,9,12] X", "Y = Crop<border = [1, 2, 3, 0]>(X)"),
    ("float[N,2,9,12] X", "Y = Crop<border = [1, 2, 0, 0], scale = [3, 4]>(X)"),
]


def one_node(inputs, node):
    constants = ", ".join(text for name, text in CONSTANTS.items() if re.search(rf"\b{name}\b", node))
    stored = f"<{constants}>" if constants else ""
    model = model_of(f"({inputs}) => () {stored} {{ {node} }}", opset=9, imports=["com.microsoft"])
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in model.graph.node[0].output)
    return model


def concrete_inputs(model):
    fixed = onnx.ModelProto()
    fixed.CopyFrom(model)
    for info in fixed.graph.input:
        for dim in info.type.tensor_type.shape.dim:
            dim.dim_value = SIZES.get(dim.dim_param, dim.dim_value)
    return sample_inputs(fixed)


@pytest.mark.parametrize(
    ("inputs", "node"),
    [(inputs, node.replace(" = ", " = com.microsoft.", 1)) for inputs, node in MICROSOFT] + IN_THE_DEFAULT_DOMAIN,
)
def test_every_size_is_found_and_right(inputs, node):
    model = one_node(inputs, node)
    report = json.loads(cli("info", "--format", "json", write(model)).out)
    for output, computed in zip(report["outputs"], run(model, concrete_inputs(model)), strict=True):
        name, sizes = re.fullmatch(r"(\w+)\[(.*)\]", output["inferred"]).groups()
        assert onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, name.upper())) == computed.dtype
        assert [SIZES.get(size) or int(size) for size in sizes.split(",")] == list(np.shape(computed))


def test_a_shape_behind_a_fused_operator_folds():
    text = "(float[2,4] X) => (int64[2] Y) { T = com.microsoft.Gelu(X)  Y = Shape(T) }"
    assert "Shape" not in census(rewrite(model_of(text, imports=["com.microsoft"]), "simplify"))


def test_a_form_that_we_do_not_know_is_no_fault():
    model = one_node("float[2,3] A, float[4,5] B", "Y = com.microsoft.FusedMatMul(A, B)")
    model.graph.output[0].CopyFrom(onnx.helper.make_tensor_value_info("Y", onnx.TensorProto.FLOAT, [2, 5]))
    cli("check", write(model))
