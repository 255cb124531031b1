"""The target `standard` opens com.microsoft's operators. ONNX Runtime's own kernels say what they compute."""

import numpy as np
import pytest
from harness import assert_arrays_match, census, cli, model_of, rewrite, run, walk, write
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(0)


def reals(*sizes):
    return RANDOM.normal(0, 1, sizes).astype(np.float32)


def octets(*sizes):
    return RANDOM.integers(0, 256, sizes).astype(np.uint8)


def ints(*rows):
    return np.array(rows, np.int32)


def one_node(op_type, inputs, ranks, *, constant=(), opset=17, open_axes=2, **attributes):
    """A model and its feeds. The first axes of each input are left open, as they are in an export."""
    names = ["" if value is None else f"in{i}" for i, value in enumerate(inputs)]
    given = {name: np.asarray(value) for name, value in zip(names, inputs, strict=True) if name}
    weights = [numpy_helper.from_array(given.pop(f"in{i}"), f"in{i}") for i in constant if names[i]]

    def declared(name, value):
        is_open = [axis < min(open_axes, value.ndim - 1) for axis in range(value.ndim)]
        sizes = [None if free else size for free, size in zip(is_open, value.shape, strict=True)]
        return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), sizes)

    outputs = [
        helper.make_tensor_value_info(f"out{i}", TensorProto.FLOAT, [None] * rank) for i, rank in enumerate(ranks)
    ]
    node = helper.make_node(op_type, names, [output.name for output in outputs], domain="com.microsoft", **attributes)
    graph = helper.make_graph([node], "main", [declared(*item) for item in given.items()], outputs, weights)
    imports = [helper.make_opsetid("", opset), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=imports, ir_version=10), given


def opened(model, feeds):
    result = rewrite(model, "convert", "--target", "standard")
    assert {node.domain for node in walk(result)} == {""}
    assert_arrays_match(run(result, feeds), run(model, feeds), 1e-4)
    return result


MASKS = {
    "none": lambda total: None,
    "ends": lambda total: ints(total, 2),
    "nothing left": lambda total: ints(total, 0),
    "ends and starts": lambda total: ints(total, total - 1, 1, 0),
    "keys": lambda total: ints([0] + [1] * (total - 1), [1] * (total - 1) + [0]),
    "queries and keys": lambda total: RANDOM.integers(0, 2, (2, 3, total)).astype(np.int32),
}


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize("mask", MASKS)
def test_attention(mask, causal):
    past = reals(2, 2, 2, 2, 4) if causal else None
    bias = None if causal else reals(1, 2, 3, 3)
    inputs = [reals(2, 3, 8), reals(8, 24) / 3, reals(24), MASKS[mask](3 + 2 * causal), past, bias]
    ranks = [3, 5] if causal else [3]
    opened(
        *one_node(
            "Attention",
            inputs,
            ranks,
            constant=[1, 2],
            num_heads=2,
            unidirectional=causal,
            opset=11,
            mask_filter_value=-50.0,
        )
    )


@pytest.mark.parametrize(("queries", "keys", "causal"), [(3, 3, 0), (3, 3, 1), (1, 1, 1), (2, 4, 0)])
@pytest.mark.parametrize("past", [0, 2])
def test_multi_head_attention(queries, keys, causal, past):
    cache = [reals(2, 2, past, 4), reals(2, 2, past, 4)] if past else []
    mask = MASKS["ends"](keys + past)
    inputs = [reals(2, queries, 8), reals(2, keys, 8), reals(2, keys, 8), reals(24), mask, None, *cache]
    ranks = [3, 4, 4] if past else [3]
    opened(*one_node("MultiHeadAttention", inputs, ranks, open_axes=2 - causal, num_heads=2, unidirectional=causal))


STAGES = {
    "prompt": (4, 0, [3, 3], 4),
    "prompt into a long cache": (3, 6, [2, 2], 3),
    "next token": (1, 4, [4, 4], 5),
    "next token of unequal items": (1, 6, [4, 2], 5),
    "second prompt": (3, 2, [4], 5),
}


@pytest.mark.parametrize("stage", STAGES)
@pytest.mark.parametrize(
    "feature", ["plain", "packed", "rotary", "woven", "positions", "window", "cap", "bias", "sink", "smooth"]
)
def test_group_query_attention(stage, feature):
    count, held, last, total = STAGES[stage]
    batch = len(last)
    fresh = [reals(batch, count, 32 * heads) for heads in (4, 2, 2)]
    if feature == "packed":
        fresh = [np.concatenate(fresh, -1), None, None]
    cache = [reals(batch, 2, held, 32), reals(batch, 2, held, 32)]
    width = 8 if feature == "woven" else 16
    tables = [reals(9, width), reals(9, width)] if feature in ("rotary", "woven", "positions") else [None, None]
    extras = [
        RANDOM.integers(0, 5, (batch, count)) if feature == "positions" else None,
        reals(1, 4, count, total) if feature == "bias" else None,
        reals(4) if feature == "sink" else None,
    ]
    attributes = {
        "woven": {"rotary_interleaved": 1},
        "window": {"local_window_size": 2},
        "cap": {"softcap": 1.5, "scale": 0.3},
        "smooth": {"smooth_softmax": 1},
    }.get(feature, {})
    inputs = [*fresh, *cache, ints(*last), np.int32(total), *tables, *extras]
    rotary = int(tables[0] is not None)
    opened(
        *one_node(
            "GroupQueryAttention",
            inputs,
            [3, 4, 4],
            constant=[7, 8],
            open_axes=3,
            num_heads=4,
            kv_num_heads=2,
            do_rotary=rotary,
            **attributes,
        )
    )


def packed_matmul(bits, zeros, width=80, rows=64):
    blocks = -(-width // 32)
    points = {"none": None, "packed": octets(rows, -(-blocks * bits // 8)), "floats": reals(rows, blocks) + 2}[zeros]
    inputs = [reals(2, 3, width), octets(rows, blocks, 4 * bits), reals(rows, blocks) / 200, points, None, reals(rows)]
    return one_node("MatMulNBits", inputs, [3], constant=[1, 2, 3, 5], K=width, N=rows, bits=bits, block_size=32)


PACKINGS = [(4, "none"), (4, "packed"), (4, "floats"), (8, "none"), (8, "packed"), (2, "none"), (2, "packed")]


@pytest.mark.parametrize(("bits", "zeros"), PACKINGS)
def test_packed_weights_stay_packed(bits, zeros):
    model, feeds = packed_matmul(bits, zeros)
    for result in (opened(model, feeds), rewrite(opened(model, feeds), "simplify")):
        assert model.graph.initializer[0].raw_data in [tensor.raw_data for tensor in result.graph.initializer]
        assert result.ByteSize() < model.ByteSize() + 4000


@pytest.mark.parametrize(("bits", "zeros"), PACKINGS)
def test_dequantize_unpacks_them(bits, zeros):
    model, feeds = packed_matmul(bits, zeros)
    result = rewrite(model, "apply", "-r", "dequantize")
    assert census(result) == {"MatMul": 1, "Add": 1}
    assert_arrays_match(run(result, feeds), run(model, feeds), 1e-4)


@pytest.mark.parametrize("bits", [2, 4, 8])
@pytest.mark.parametrize("has_zeros", [False, True])
def test_gather_block_quantized(bits, has_zeros):
    zeros = octets(5, -(-3 * bits // 8)) if has_zeros else None
    inputs = [octets(5, 6 * bits), np.array([[4, 0, -2]]), reals(5, 3), zeros]
    result = opened(*one_node("GatherBlockQuantized", inputs, [3], constant=[0, 2, 3], bits=bits, block_size=16))
    assert inputs[0].tobytes() in [tensor.raw_data for tensor in result.graph.initializer]


def test_an_operator_without_a_rule_is_named():
    model = model_of("(float[2] X) => (float[2] Y) { Y = com.microsoft.SampleOp(X) }", imports=["com.microsoft"])
    assert "SampleOp" in cli("convert", "--target", "standard", write(model), code=1).err


def test_the_pack_microsoft_leaves_standard_operators():
    body = "{ A = HardSwish(X)  B = Gelu(A)  C = LayerNormalization(B, X)  Y = com.microsoft.QuickGelu(C) }"
    model = model_of(f"(float[4] X) => (float[4] Y) {body}", 20, imports=["com.microsoft"])
    left = census(rewrite(model, "apply", "-r", "microsoft"))
    assert left == {"HardSwish": 1, "Gelu": 1, "LayerNormalization": 1, "Sigmoid": 1, "Mul": 2}
