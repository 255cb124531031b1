"""`edit --batch`: a batch must equal single runs in ONNX Runtime, or be refused at the node."""

import random
from pathlib import Path

import numpy as np
import pytest
from harness import assert_arrays_match, census, cli, model_of, rewrite, run, sample_inputs, write


def assert_batch_equals_singles(before, after, items=3, shared=(), free_size=3):
    singles = [sample_inputs(before, seed, free_size) for seed in range(items)]
    singles = [single | {name: singles[0][name] for name in shared} for single in singles]
    batch = {name: np.concatenate([single[name] for single in singles]) for name in singles[0] if name not in shared}
    results = zip(*(run(before, single) for single in singles), strict=True)
    expected = [np.concatenate([np.atleast_1d(part) for part in parts]) for parts in results]
    assert_arrays_match(run(after, singles[0] | batch), expected, 1e-4)


LOOP = """(float[1,2] X) => (float[2] Total, float[3,2,1] Each, float Count)
    <int64 n = {3}, bool go = {1}, float[2] zeros = {0,0}, float zero = {0}, int64[1] flat = {2}, int64[1] last = {1}> {
    Total, Count, Each = Loop(n, go, zeros, zero) <body = b (int64 i, bool c, float[2] sum, float k)
        => (bool d, float[2] next, float more, float[2,1] shown) {
        d = Identity(c)
        row = Reshape(X, flat)
        soft = Softmax<axis = 0>(sum)
        next = Add(soft, row)
        step = Cast<to = 1>(i)
        more = Add(k, step)
        shown = Unsqueeze(soft, last)
    }>
}"""

MODELS = {
    "heads merged with the batch": """(float[1,3,4] X) => (float[1,3,4] Y)
        <int64[4] split = {1,3,2,2}, int64[3] heads = {2,3,2}, int64[4] back = {1,2,3,2}, int64[3] whole = {1,3,4},
         float[2,1,3] bias = {1,2,3,4,5,6}> {
        A = Reshape(X, split)  B = Transpose<perm = [0,2,1,3]>(A)  Q = Reshape(B, heads)
        K = Transpose<perm = [0,2,1]>(Q)  S = MatMul(Q, K)  T = Add(S, bias)  P = Softmax(T)  O = MatMul(P, Q)
        C = Reshape(O, back)  D = Transpose<perm = [0,2,1,3]>(C)  Y = Reshape(D, whole) }""",
    "a moved axis": """(float[1,2,3] X) => (float[1,2] Y) <int64 one = {1}, int64 two = {2}> {
        T = Transpose<perm = [2,0,1]>(X)  A = Gather(T, one)  B = Gather(T, two)  Y = Mul(A, B) }""",
    "a class token": """(float[1,n,2] X) => (float[1,m,2] Y) <float[1,1,2] token = {7,8}> {
        Y = Concat<axis = 1>(token, X) }""",
    "sizes from Shape": """(float[1,n,4] X) => (float[m,2] Y, float Mean) <int64[1] two = {2}, int64[1] at = {1}> {
        S = Shape(X)  n = Gather(S, at)  rows = Mul(n, two)  s = Concat<axis = 0>(rows, two)  R = Reshape(X, s)
        Y = Softmax<axis = 0>(R)  total = ReduceSum<keepdims = 0>(X)  size = Size(X)  count = Cast<to = 1>(size)
        Mean = Div(total, count) }""",
    "flat indices": """(float[1,3] X) => (float[1,3] Y) <int64[1] flat = {-1}, int64[1,3] at = {2,0,1}> {
        F = Reshape(X, flat)  Y = Gather(F, at) }""",
    "the best boxes": """(float[1,5] Scores, float[1,5,4] Boxes) => (float[2,4] Y) <int64 z = {0}, int64[1] k = {2}> {
        S = Gather(Scores, z)  B = Gather(Boxes, z)  best, at = TopK(S, k)  Y = Gather(B, at) }""",
    "one value on both sides": """(float[1,2,2] X) => (float[2,2] Y) <int64 z = {0}> {
        M = Gather(X, z)  Y = MatMul(M, M) }""",
    "an Einsum": '(float[1,2,3] X) => (float[2,2] Y) { Y = Einsum<equation = "bij,bkj->ik">(X, X) }',
    "a constant output": "(float[1,2] X) => (float[1,2] Y, float[2] K) <float[2] c = {1,2}> { Y = Neg(X) K = Neg(c) }",
    "a function": """(float[1,4] X) => (float[2,2] Y) { Y = lib.Fold(X) }
        <domain: "lib", opset_import: ["": 18]> Fold (A) => (B) {
            s = Constant<value_ints = [2,2]>()  R = Reshape(A, s)  B = Softmax<axis = 0>(R) }""",
    "a branch": """(float[1,2] X) => (float[2] Y, float[2] Z) <int64[1] s = {2}, bool yes = {1}, bool no = {0}> {
        Y = If(yes) <then_branch = t () => (float[2] a) { a = Reshape(X, s) },
                     else_branch = e () => (float[2] b) { b = Constant<value_floats = [1.0, 2.0]>() }>
        Z = If(no) <then_branch = t () => (float[2] c) { c = Reshape(X, s) },
                    else_branch = e () => (float[2] d) { d = Constant<value_floats = [1.0, 2.0]>() }> }""",
    "a loop": LOOP,
}


@pytest.mark.parametrize("size", ["N", 3])
@pytest.mark.parametrize("name", MODELS)
def test_a_batch_equals_single_runs(name, size):
    before = model_of(MODELS[name], imports=["lib"])
    after = rewrite(before, "edit", "--batch", size)
    first = after.graph.input[0].type.tensor_type.shape.dim[0]
    assert (first.dim_param or first.dim_value) == size
    assert_batch_equals_singles(before, after)
    if size == "N":
        assert_batch_equals_singles(before, after, items=1, free_size=1)


def random_chain(choices):
    """Operators that move, mix and pick along any axis, the first included."""
    shape, nodes, constants = [1, 2, 3], [], []

    def ints(values):
        constants.append(f"int64[{len(values)}] c{len(constants)} = {{{','.join(map(str, values))}}}")
        return f"c{len(constants) - 1}"

    for step in range(8):
        x, rank = f"v{step}", len(shape)
        axis = choices.randrange(-rank, rank)
        kind = choices.choice(["Transpose", "Reshape", "Softmax", "Concat", "Gather", "Unsqueeze", "Sub", "Slice"])
        if kind == "Transpose":
            order = choices.sample(range(rank), rank)
            call, shape = f"Transpose<perm = {order}>({x})", [shape[i] for i in order]
        elif kind == "Reshape":
            cut = choices.randrange(rank + 1)
            shape = [int(np.prod(shape[:cut])), int(np.prod(shape[cut:]))]
            call = f"Reshape({x}, {ints(choices.choice([shape, [-1, shape[1]], [shape[0], -1]]))})"
        elif kind == "Concat":
            call = f"Concat<axis = {axis}>({x}, {x})"
            shape[axis] *= 2
        elif kind == "Gather":
            call = f"Gather<axis = {axis}>({x}, {ints([-1, 0, 0])})"
            shape[axis] = 3
        elif kind == "Slice":
            call = f"Slice({x}, {ints([-2])}, {ints([99])}, {ints([axis])})"
            shape[axis] = min(shape[axis], 2)
        elif kind == "Unsqueeze":
            call = f"Unsqueeze({x}, {ints([axis % rank])})"
            shape.insert(axis % rank, 1)
        elif kind == "Sub":
            nodes.append(f"m{step} = ReduceMax({x}, {ints([axis])})")
            call = f"Sub({x}, m{step})"
        else:
            call = f"Softmax<axis = {axis}>({x})"
        nodes.append(f"v{step + 1} = {call}")
    return f"(float[1,2,3] v0) => (float{shape} v8) <{', '.join(constants)}> {{ {' '.join(nodes)} }}"


@pytest.mark.parametrize("seed", range(20))
def test_random_chains(seed):
    before = model_of(random_chain(random.Random(seed)))
    assert_batch_equals_singles(before, rewrite(before, "edit", "--batch", "N"))


def test_nodes_that_take_a_batch_already_stay_as_they_are():
    before = model_of("""(float[1,1,3] X) => (float[1,2] Y) <float[1,1,2] W = {1,2}, float[1,2] B = {3,4}> {
        C = Conv(X, W)  F = Flatten(C)  A = Add(F, B)  Y = Softmax(A) }""")
    assert rewrite(before, "edit", "--batch", "N").graph.node == before.graph.node


def test_each_item_gets_its_own_noise():
    before = model_of("""(float[1,8] X) => (float[1,8] Y) <float[1,8] K = {0,0,0,0,0,0,0,0}> {
        R = RandomNormalLike(K)  Y = Add(X, R) }""")
    (noise,) = run(rewrite(before, "edit", "--batch", "N"), {"X": np.zeros((2, 8), np.float32)})
    assert noise.shape == (2, 8) and (noise[0] != noise[1]).all()


def test_an_input_without_a_batch_is_shared():
    before = model_of("(float[1,2] X, float[2] K) => (float[1,2] Y) { Y = Mul(X, K) }")
    assert "every item shares 'K'" in cli("edit", "--batch", "N", write(before), "--dry-run").err
    assert_batch_equals_singles(before, rewrite(before, "edit", "--batch", "N"), shared=["K"])


@pytest.mark.parametrize(
    ("outputs", "nodes", "words"),
    [
        ("int64[2,n] Y", "Y = NonZero(X)", "NonZero_0 cannot take a batch: there is no rule for NonZero"),
        ("float[1,2] Y", "R = RandomNormal<shape = [1,2]>() Y = Add(X, R)", "the same random numbers"),
        ("float[2,2] Y", "s = Constant<value_ints = [2, 2]>() Y = Resize(X, , , s)", "dim(X, 0)` is false"),
        ("float[a,b] Y", "F = Squeeze(X) s = Cast<to = 7>(F) Y = Reshape(X, s)", "'s' differs between the items"),
        (
            "float[1,2] Y",
            """m = ReduceMax(X) c = Cast<to = 9>(m) Y = If(c) <then_branch = t () => (float[1,2] a) { a = Neg(X) },
                else_branch = e () => (float[1,2] b) { b = Abs(X) }>""",
            "If_2 cannot take a batch: its condition differs",
        ),
    ],
)
def test_refusals_name_the_node(outputs, nodes, words):
    model = write(model_of(f"(float[1,2] X) => ({outputs}) {{ {nodes} }}"))
    assert words in cli("edit", "--batch", "N", model, "-o", "out.onnx", code=1).err
    assert not Path("out.onnx").exists()


@pytest.mark.parametrize(
    ("shape", "size", "code", "words"),
    [("b,2", "N", 1, "no input has 1"), ("1,n", "n", 1, "named 'n' already"), ("1,2", "0", 2, "from 1 up")],
)
def test_bad_requests(shape, size, code, words):
    model = write(model_of(f"(float[{shape}] X) => (float[{shape}] Y) {{ Y = Neg(X) }}"))
    assert words in cli("edit", "--batch", size, model, "--dry-run", code=code).err


def test_a_user_adds_a_rule():
    before = model_of("(float[1,2,2] X) => (float Y) <int64 z = {0}> { M = Gather(X, z) Y = Det(M) }")
    assert "no rule for Det" in cli("edit", "--batch", "N", write(before), "--dry-run", code=1).err
    Path("det.yaml").write_text("rules:\n- {name: det, match: Y = Det(X), batch: {inputs: [X], stacked: Det(X)}}\n")
    after = rewrite(before, "edit", "--batch", "N", "-r", "det.yaml")
    assert census(after)["Det"] == 1
    assert_batch_equals_singles(before, after)


def test_rules_test_catches_a_rule_that_mixes_the_items():
    Path("bad.yaml").write_text("""rules:
  - name: bad
    match: Y = Softmax(X)
    batch: {inputs: [X]}
    examples: ["(float[1,3] X) => (float[1,3] Y) { Y = Softmax<axis = 0>(X) }"]
""")
    assert "the rule changes the results" in cli("rules", "test", "bad.yaml", code=1).err


@pytest.mark.parametrize("size", ["N", 4])
@pytest.mark.parametrize(
    ("graph", "node"),
    [
        (
            "(float[1,4] Y) <int64[1] f = {-1}, int64[1,4] i = {0,1,2,3}> { F = Reshape(X, f) Y = Gather(F, i) }",
            "Gather_1",
        ),
        ("(float[1,4] Y) <int64[2] s = {1,-1}> { R = Reshape(X, s) Y = Softmax(R) }", "Reshape_0"),
        ("(float[1,1,4,4] Y) <int64[4] s = {1,1,4,4}> { Y = Resize(X, , , s) }", "Resize_0"),
    ],
)
def test_shape_refuses_to_change_a_baked_batch(graph, node, size):
    before = model_of(f"(float[1,1,2,2] X) => {graph}")
    said = cli("edit", "--shape", f"X={size}x1x2x2", write(before), "--dry-run", code=1).err
    assert f"{node} has a batch of 1 baked" in said and "--batch" in said
    assert_batch_equals_singles(before, rewrite(before, "edit", "--batch", "N"))


def test_shape_frees_a_batch_that_the_graph_follows():
    before = model_of("""(float[1,2,2] X) => (float[1,4] Y) <int64[1] rest = {-1}, int64[1] z = {0}> {
        S = Shape(X)  n = Gather(S, z)  s = Concat<axis = 0>(n, rest)  Y = Reshape(X, s) }""")
    assert_batch_equals_singles(before, rewrite(before, "edit", "--shape", "X=Nx2x2"))
