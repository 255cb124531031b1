"""`info --cost` against counts made from the operators' definitions."""

import json
import math

import pytest
from harness import cli, model_of, write

SIZES = {"N": 2, "L": 5, "H": 9, "turns": 7}


def costs(text, opset=23):
    model = model_of(text, opset=opset, imports=["com.microsoft", "lib"])
    return json.loads(cli("info", "--cost", "--format", "json", write(model)).out)


def value_of(figure):
    return eval(str(figure), {"floor": math.floor, **SIZES})


@pytest.mark.parametrize(
    ("inputs", "node", "expected"),
    [
        ("float[N,L,3] A, float[3,4] B", "MatMul(A, B)", 2 * 5 * 3 * 4),
        ("float[6,3] A, float[N,3,4] B", "MatMul(A, B)", 2 * 6 * 3 * 4),
        ("float[3,N] A, float[4,3] B", "Gemm<transA = 1, transB = 1>(A, B)", 2 * 3 * 4),
        ("float[N,4,H,8] X, float[6,2,3,3] W", "Conv<group = 2, strides = [2, 1]>(X, W)", 2 * 6 * 4 * 6 * 2 * 9),
        ("float[N,4,3,3] X, float[4,6,2,2] W", "ConvTranspose<strides = [2, 2]>(X, W)", 2 * 4 * 9 * 6 * 4),
        ("float[N,L,3] A, float[N,4,3] B", 'Einsum<equation = "...ik,...jk->...ij">(A, B)', 2 * 5 * 4 * 3),
        ("float[N,L] A", 'Einsum<equation = "ij->ji">(A)', 0),
        ("float[L,N,3] X, float[1,16,3] W, float[1,16,4] R", "LSTM<hidden_size = 4>(X, W, R)", 10 * 16 * (3 + 4)),
        ("float[N,4,L,8] Q, float[N,2,7,8] K, float[N,2,7,6] V", "Attention(Q, K, V)", 2 * 4 * 5 * 7 * (8 + 6)),
        ("float[N,L,8] Q", "com.microsoft.MultiHeadAttention<num_heads = 2>(Q, Q, Q)", 2 * 5 * 5 * 16),
        ("float[N,L,8] X, float[8,24] W", "com.microsoft.Attention<num_heads = 2>(X, W)", 10 * (8 * 24 + 5 * 16)),
        ("float[3,N] A, float[3,4] B", "com.microsoft.FusedMatMul<transA = 1>(A, B)", 2 * 3 * 4),
        ("float[N,32] A, uint8[5,2,8] B, float[10] S", "com.microsoft.MatMulNBits<K = 32, N = 5>(A, B, S)", 320),
        ("float[N,L] X", "Relu(X)", 0),
    ],
)
def test_multiply_adds(inputs, node, expected):
    report = costs(f"({inputs}) => (float[] Y) {{ Y = {node} }}")
    assert (value_of(report["multiply_adds"]), report["uncounted_nodes"]) == (expected, 0)


LAYERS = """(float[N,2] X) => (float[N,2] Y) <float[2,4] W = {1, 2, 3, 4, 5, 6, 7, 8}> {
    ["/block/up/MatMul"] A = MatMul(X, W)
    ["/block/up/Relu"] B = Relu(A)
    ["/block/down/Transpose"] T = Transpose(W)
    ["/block/down/MatMul"] C = MatMul(B, T)
    ["/Add"] Y = Add(C, X) }"""


def test_a_skip_connection_stays_alive_and_a_shared_weight_counts_once():
    report = costs(LAYERS)
    assert (report["peak_activation_bytes"], report["peak_node"]) == (f"{4 * (2 + 4 + 4)}*N", "/block/up/Relu")
    assert (report["parameters"], report["weight_bytes"]) == (8, 32)
    assert report["operators"]["Add"]["peak_activation_bytes"] == f"{4 * (2 + 2 + 2)}*N"
    assert report["operators"]["MatMul"]["multiply_adds"] == "16*N"


def test_a_scope_includes_those_inside_it():
    scopes = costs(LAYERS.replace("[N,", "[3,"))["scopes"]
    assert {name: (cost["nodes"], cost["multiply_adds"]) for name, cost in scopes.items()} == {
        "block": (4, 48),
        "block.up": (2, 24),
        "block.down": (2, 24),
    }


def test_each_call_counts_at_its_own_sizes():
    report = costs("""(float[2,2] A, float[3,3] B) => (float[2,2] Y, float[3,3] Z) { Y = lib.F(A)  Z = lib.F(B) }
        <domain: "lib", opset_import: ["": 23]> F (x) => (y) { y = MatMul(x, x) }""")
    assert report["multiply_adds"] == 8 + 27


@pytest.mark.parametrize(("count", "expected"), [("three", 3 * 8), ("M", "8*turns")])
def test_a_loop_counts_every_turn(count, expected):
    report = costs(f"""(int64 M, float[2,2] X) => (float[2,2] Y) <int64 three = {{3}}> {{
        Y = Loop({count}, "", X) <body = b (int64 I, bool C, float[2,2] V) => (bool D, float[2,2] W) {{
            D = Identity(C)  W = MatMul(V, X) }}> }}""")
    assert report["multiply_adds"] == expected


def test_only_the_dearer_branch_counts():
    report = costs("""(bool C, float[2,2] X) => (float[2,2] Y) { Y = If(C) <
        then_branch = a () => (float[2,2] A) { A = MatMul(X, X) },
        else_branch = b () => (float[2,2] B) { T = MatMul(X, X)  B = MatMul(T, X) }> }""")
    assert report["multiply_adds"] == 16


def test_what_is_unknown_is_counted_as_such():
    report = costs("(float[2,2] X) => (float[] Y) { A = MatMul(X, X)  B = lib.Custom(A)  Y = MatMul(B, X) }")
    assert (report["multiply_adds"], report["uncounted_nodes"], report["unsized_activations"]) == (8, 2, 2)


def test_a_peak_of_which_nothing_is_known_is_not_zero():
    out = cli("info", "--cost", write(model_of("(float[?] X) => (float[?] Y) { Y = Relu(X) }"))).out
    assert "peak activations  ?\n" in out
    assert "the work of 0" not in out
