"""Whole attention layers, as exporters write them, through the pack `fuse-transformers`."""

import numpy as np
import pytest
from harness import assert_arrays_match, census, cli, model_of, rewrite, run, sample_inputs, write

LOWEST = "-3.4028235e38"
SWAP = "Transpose<perm = [0, 2, 1, 3]>"
# Each makes `masked` from `scores` and the boolean `keep`.
MASKS = {
    "added lowest": "m = Where(keep, zero, lowest) masked = Add(scores, m)",
    "added infinity": "m = Where(keep, zero, never) masked = Add(m, scores)",
    "multiplied": "f = Cast<to = 1>(keep) g = Sub(one, f) m = Mul(g, lowest) masked = Add(scores, m)",
    "filled lowest": "masked = Where(keep, scores, lowest)",
    "filled billion": "drop = Not(keep) masked = Where(drop, billion, scores)",
    "biased and filled": "biased = Add(scores, bias) masked = Where(keep, biased, lowest)",
}
NUMBERS = f"""float zero = {{0}}, float one = {{1}}, float root = {{1.3}}, float lowest = {{{LOWEST}}},
    float never = {{-inf}}, float billion = {{-1e9}}, float[2,1,1] bias = {{1, 2}}"""


def fused(model):
    return rewrite(model, "apply", "-r", "fuse-transformers")


@pytest.mark.parametrize("opset", [23, 24])
@pytest.mark.parametrize("mask", MASKS)
def test_an_encoder_keeps_its_results_even_for_a_sequence_of_padding(mask, opset):
    before = model_of(
        f"""(float[B,S,6] q, float[B,S,6] k, float[B,S,6] v, bool[B,1,1,S] keep) => (float[B,S,6] y)
        <{NUMBERS}, int64[4] apart = {{0, 0, 2, 3}}, int64[3] joined = {{0, 0, 6}}> {{
        q4 = Reshape(q, apart) k4 = Reshape(k, apart) v4 = Reshape(v, apart)
        qh = {SWAP}(q4) kt = Transpose<perm = [0, 2, 3, 1]>(k4) vh = {SWAP}(v4)
        products = MatMul(qh, kt) scores = Div(products, root) {MASKS[mask]}
        soft = Softmax<axis = -1>(masked) blind = IsNaN(soft) weights = Where(blind, zero, soft)
        mixed = MatMul(weights, vh) back = {SWAP}(mixed) y = Reshape(back, joined) }}""",
        opset,
    )
    after = fused(before)
    assert census(after)["Attention"] == 1
    assert census(after).keys().isdisjoint({"Softmax", "MatMul", "Transpose", "Reshape"})
    inputs = sample_inputs(before) | {"keep": np.array([[1, 1, 1], [1, 0, 1], [0, 0, 0]], bool).reshape(3, 1, 1, 3)}
    assert_arrays_match(run(after, inputs), run(before, inputs))


def rotated(x):
    return f"""{x}_low = Slice({x}, start, half, last) {x}_high = Slice({x}, half, end, last) {x}_neg = Neg({x}_high)
        {x}_turned = Concat<axis = -1>({x}_neg, {x}_low) {x}_cos = Mul({x}, cos) {x}_sin = Mul({x}_turned, sin)
        {x}_rotated = Add({x}_cos, {x}_sin)"""


def repeated(x):
    return f"{x}_5 = Unsqueeze({x}, half) {x}_copies = Expand({x}_5, twice) {x}_all = Reshape({x}_copies, heads)"


DECODER = f"""(float[B,4,S,4] q, float[B,2,S,4] k, float[B,2,S,4] v, float[B,2,P,4] old_k, float[B,2,P,4] old_v,
    float[1,S,2] angles, bool[B,1,S,T] keep) => (float[B,4,S,4] y, float[B,2,T,4] keys, float[B,2,T,4] values)
    <{NUMBERS}, int64[1] start = {{0}}, int64[1] second = {{1}}, int64[1] half = {{2}}, int64[1] end = {{99}},
    int64[1] last = {{3}}, int64[5] twice = {{1, 1, 2, 1, 1}}, int64[4] heads = {{0, 4, -1, 4}}> {{
    both = Concat<axis = -1>(angles, angles) c = Cos(both) s = Sin(both)
    cos = Unsqueeze(c, second) sin = Unsqueeze(s, second) {rotated("q")} {rotated("k")}
    keys = Concat<axis = -2>(old_k, k_rotated) values = Concat<axis = -2>(old_v, v)
    {repeated("keys")} {repeated("values")}
    kt = Transpose<perm = [0, 1, 3, 2]>(keys_all) qs = Mul(q_rotated, root) ks = Mul(kt, root) scores = MatMul(qs, ks)
    {MASKS["added lowest"]} weights = Softmax<axis = -1>(masked) y = MatMul(weights, values_all) }}"""


@pytest.mark.parametrize(("batch", "new", "old"), [(2, 3, 0), (2, 1, 4), (1, 3, 2)])
def test_a_decoder_with_grouped_heads_and_a_cache(batch, new, old):
    before = model_of(DECODER, 23)
    after = fused(before)
    (attention,) = (node for node in after.graph.node if node.op_type == "Attention")
    assert (attention.input[4:], attention.output) == (["old_k", "old_v"], ["y", "keys", "values"])
    assert census(after)["RotaryEmbedding"] == 2
    random, sizes = np.random.default_rng(0), {"B": batch, "S": new, "P": old, "T": new + old}
    shapes = {
        info.name: [sizes.get(dim.dim_param, dim.dim_value) for dim in info.type.tensor_type.shape.dim]
        for info in before.graph.input
    }
    inputs = {name: random.normal(size=shape).astype(np.float32) for name, shape in shapes.items()}
    inputs["keep"] = inputs["keep"] > 0
    inputs["keep"][0, 0, 0] = False
    assert_arrays_match(run(after, inputs), run(before, inputs))


@pytest.mark.parametrize("opset", [18, 23])
def test_only_an_opset_that_is_too_old_is_complained_of(opset):
    notes = cli("apply", "-r", "fuse-transformers", write(model_of(DECODER, opset)), "-o", "result.onnx").err
    assert ("not replaced: Attention needs opset 23" in notes, "not replaced" in notes) == (opset < 23, opset < 23)
