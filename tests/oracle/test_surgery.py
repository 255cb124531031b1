"""`edit`, `extract` and `compose`, judged by the official checker and by running the parts."""

import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, assert_same_results, census, cli, model_of, rewrite, run, sample_inputs, write
from onnx import TensorProto, helper

LIB = '<domain: "lib", opset_import: ["": 18, "lib": 1]>'
BRANCHES = """(float[N,2] X, bool C) => (float[N,2] Y) <float[2] W = {1, 2}> {
    T = Mul(X, W)
    Y = If(C)<then_branch = yes () => (float[N,2] P) { inner = Neg(T) P = Add(inner, X) },
              else_branch = no () => (float[N,2] Q) { Q = Abs(T) }> }"""
DENSE = """(float[1,2] X) => (float[1,3] Y) <float[2,3] W = {1, 2, 3, 4, 5, 6}, float[1,3] T> {
    T = MatMul(X, W) Y = Relu(T) }"""


def types(infos):
    return {info.name: helper.printable_type(info.type) for info in infos}


def names(infos):
    return [info.name for info in infos]


def refusal(model, *arguments, code=1):
    outcome = cli(*arguments, write(model), "-o", "refused.onnx", code=code)
    assert not Path("refused.onnx").exists()
    return outcome.err


# edit


@pytest.mark.parametrize(
    ("graph", "flags", "expected"),
    [
        (BRANCHES, ["--dim", "N=5"], "5x2"),
        (BRANCHES, ["--dim", "N=batch"], "batchx2"),
        (BRANCHES, ["--dim", "N=?"], "?x2"),
        (BRANCHES, ["--shape", "X=[max,2]"], "maxx2"),
        (DENSE, ["--shape", "X=batchx2"], "batchx3"),
        (DENSE, ["--shape", "X=4x2"], "4x3"),
        ("(float[A,B] X) => (float[B,A] Y) { Y = Transpose(X) }", ["--dim", "A=B", "--dim", "B=A"], "AxB"),
        ("(float[N] X) => (float[M] Y) { Y = Concat<axis = 0>(X, X) }", ["--dim", "N=4"], "8"),
        ("(float[N] X) => (float[N] Y) { Y = Concat<axis = 0>(X, X) }", ["--dim", "N=4"], "8"),
        ("(float[N] X, float[N] Z) => (float[N] Y) { Y = Add(X, Z) }", ["--shape", "X=4"], "4"),
    ],
)
def test_dimensions_reach_the_outputs(graph, flags, expected):
    result = rewrite(model_of(graph), "edit", *flags)
    assert types(result.graph.output) == {"Y": f"FLOAT, {expected}"}
    assert all(declared == f"FLOAT, {expected}" for declared in types(result.graph.value_info).values())
    (actual,) = run(result, sample_inputs(result))
    assert actual.shape == tuple(int(size) if size.isdigit() else 3 for size in sizes_of(result.graph.output[0]))


def sizes_of(info):
    return [str(dim.dim_value or "free") for dim in info.type.tensor_type.shape.dim]


def test_a_changed_size_reaches_into_subgraphs():
    model = model_of(BRANCHES.replace("N", "1", 2).replace("[N,", "[1,"))
    result = rewrite(model, "edit", "--shape", "X=7x2")
    assert run(result, sample_inputs(result))[0].shape == (7, 2)


def test_a_symbol_is_replaced_where_inference_cannot_see():
    model = model_of("(float[N] X) => (float[N,4] Y) { Y = acme.Op(X) }", imports=["acme"])
    assert types(rewrite(model, "edit", "--dim", "N=2").graph.output) == {"Y": "FLOAT, 2x4"}


FLATTEN = "(float[1,2,3] X) => (float[1,6] Y) <int64[2] S = {1, 6}> { Y = Reshape(X, S) }"


@pytest.mark.parametrize(
    ("graph", "flags", "words", "code"),
    [
        (DENSE, ["--shape", "X=1x5"], "MatMul_0", 1),
        (DENSE, ["--shape", "X=1xK"], "MatMul_0", 1),
        (DENSE, ["--shape", "X=1x2x1"], "rank", 1),
        (DENSE, ["--shape", "x=1x2"], "did you mean", 1),
        (BRANCHES, ["--shape", "X=1x3"], "cannot broadcast", 1),
        (BRANCHES, ["--dim", "N=2", "--shape", "X=3x2"], "both 2 and 3", 1),
        (BRANCHES, ["--dim", "M=2"], "no dimension", 1),
        (FLATTEN, ["--shape", "X=2x2x3"], "Reshape_0", 1),
        (FLATTEN, ["--shape", "X=Nx2x3"], "Reshape_0", 1),
        ("(float[2] X) => (float[M] Y) { Y = Neg(X) }", ["--dim", "M=3"], "cannot be 3", 1),
        (BRANCHES, ["--rename", "X=T"], "another value", 1),
        (BRANCHES, ["--rename", "inner=T"], "another value", 1),
        (BRANCHES, ["--rename", "X=A", "--rename", "Y=A"], "another value", 1),
        (BRANCHES, ["--rename", "X=A", "--rename", "X=B"], "twice", 1),
        (BRANCHES, ["--rename", "Z=A"], "no value", 1),
        (BRANCHES, ["--rename", "X="], "OLD=NEW", 2),
        (BRANCHES, ["--dim", "N"], "NAME=N", 2),
        (BRANCHES, ["--dim", "N=-3"], "whole number", 2),
        (BRANCHES, ["--shape", "X=1xx2"], "whole number", 2),
    ],
)
def test_edit_refuses(graph, flags, words, code):
    assert words in refusal(model_of(graph), "edit", *flags, code=code)


def test_a_new_name_is_not_shared_with_an_earlier_subgraph():
    model = model_of(BRANCHES.replace("Y = If", "Z = If").replace("> }", "> Y = Neg(X) }"))
    branch = rewrite(model, "edit", "--rename", "Y=inner").graph.node[1].attribute[0].g
    assert "inner" not in branch.node[0].output


@pytest.mark.parametrize("renamings", [{"X": "Y", "Y": "X"}, {"X": "inner"}, {"W": "P", "T": "Q"}, {"inner": "deep"}])
def test_renaming_keeps_the_results(renamings):
    model = model_of(BRANCHES)
    result = rewrite(model, "edit", *(f"--rename={old}={new}" for old, new in renamings.items()))
    inputs = {**sample_inputs(model), "C": np.array(True)}
    assert names(result.graph.output) == [renamings.get("Y", "Y")]
    assert_arrays_match(run(result, {renamings.get(name, name): x for name, x in inputs.items()}), run(model, inputs))


def test_metadata_and_stripping():
    model = model_of(DENSE)
    helper.set_model_props(model, {"kept": "1", "changed": "old"})
    model.doc_string = model.graph.doc_string = model.graph.node[0].doc_string = "secret"
    model.graph.node[1].metadata_props.add(key="stack_trace", value="secret")
    result = rewrite(model, "edit", "--metadata", "changed=a=b", "--metadata", "empty=", "--strip")
    assert {entry.key: entry.value for entry in result.metadata_props} == {"kept": "1", "changed": "a=b", "empty": ""}
    assert b"secret" not in result.SerializeToString()


def old_model(graph):
    """IR 3, where initializers must be inputs."""
    return model_of(graph, opset=8, ir_version=3)


SCALE = "(float[2] X, float[2] W) => (float[2] Y) <float[2] W = {2, 3}> { Y = Mul(X, W) }"


def test_initializers_leave_and_join_the_inputs():
    constant = rewrite(old_model(SCALE), "edit", "--initializers", "constants")
    assert (names(constant.graph.input), constant.ir_version) == (["X"], 4)
    ones = np.ones(2, np.float32)
    assert_arrays_match(run(rewrite(constant, "edit", "--initializers", "inputs"), {"X": ones, "W": -ones}), [-ones])


# extract

PARTS = f"""(float[N,4] X, float[N,2] Z) => (float[N,2] Y) <float[4] U = {{1, 2, 3, 4}}, float[2] V = {{5, 6}}> {{
    A = lib.First(X, U) L, R = Split<axis = 1, num_outputs = 2>(A) S = Add(L, R) M = Mul(S, V) Y = lib.Second(M, Z) }}
    {LIB} First(a, b) => (c) {{ c = Mul(a, b) }}
    {LIB} Second(a, b) => (c) {{ c = Sub(a, b) }}"""


@pytest.mark.parametrize(
    ("flags", "inputs", "outputs", "kept"),
    [
        (["--outputs", "L,A"], {"X": "Nx4"}, {"L": "Nx2", "A": "Nx4"}, ["U", "First"]),
        (["--inputs", "Z", "--inputs", "S"], {"Z": "Nx2", "S": "Nx2"}, {"Y": "Nx2"}, ["V", "Second"]),
        (["--inputs", "A,L", "--outputs", "S"], {"A": "Nx4", "L": "Nx2"}, {"S": "Nx2"}, []),
        (["--inputs", "S,V", "--outputs", "M"], {"S": "Nx2", "V": "2"}, {"M": "Nx2"}, []),
        (["--inputs", "S", "--outputs", "S"], {"S": "Nx2"}, {"S": "Nx2"}, []),
    ],
)
def test_extract(flags, inputs, outputs, kept):
    part = rewrite(model_of(PARTS, imports=["lib"]), "extract", *flags)
    for infos, expected in (part.graph.input, inputs), (part.graph.output, outputs):
        assert list(types(infos).items()) == [(name, f"FLOAT, {shape}") for name, shape in expected.items()]
    assert names([*part.graph.initializer, *part.functions]) == kept
    x, z = np.arange(8, dtype=np.float32).reshape(2, 4), np.ones((2, 2), np.float32)
    a, v = x * np.float32([1, 2, 3, 4]), np.float32([5, 6])
    s = a[:, :2] + a[:, 2:]
    values = {"X": x, "Z": z, "V": v, "A": a, "L": a[:, :2].copy(), "S": s, "M": s * v, "Y": s * v - z}
    assert_arrays_match(run(part, {name: values[name] for name in inputs}), [values[name] for name in outputs])


@pytest.mark.parametrize(
    ("graph", "flags", "words"),
    [
        (PARTS, ["--inputs", "S"], "needs 'Z'"),
        (PARTS, ["--inputs", "L", "--outputs", "S"], "needs 'X'"),
        (BRANCHES, ["--inputs", "T,C"], "needs 'X'"),
        ("(float[2] X) => (float[2] Y) { T = acme.Op(X) Y = acme.Op(T) }", ["--outputs", "T"], "type of 'T'"),
    ],
)
def test_extract_refuses(graph, flags, words):
    assert words in refusal(model_of(graph, imports=["lib", "acme"]), "extract", *flags)


UNRANKED = "(float[6] X, int64[K] S) => (float Y) { T = Reshape(X, S) U = Neg(T) Y = ReduceSum<keepdims = 0>(U) }"


@pytest.mark.parametrize(
    "flags",
    [["--outputs", "T"], ["--inputs", "T"], ["--inputs", "T", "--outputs", "U"], ["--inputs", "T", "--outputs", "T"]],
)
def test_the_advice_on_an_unknown_rank_satisfies_the_checker(flags):
    report = cli("extract", *flags, write(model_of(UNRANKED)), "-o", "part.onnx").err
    advice = re.search(r"`onnxrw (edit --shape) '(.*?)'`", report)
    part = rewrite(onnx.load("part.onnx"), *advice[1].split(), advice[2])
    x = np.arange(6, dtype=np.float32)
    values = {"X": x, "S": np.int64([2, 3]), "T": x.reshape(2, 3), "U": -x.reshape(2, 3), "Y": np.array(-x.sum())}
    actual = run(part, {name: values[name] for name in names(part.graph.input)})
    assert_arrays_match(actual, [values[name] for name in names(part.graph.output)])


def test_a_stated_shape_must_agree_with_the_graph():
    model = model_of("(float[N,3] X) => (float[] Y) { Y = Neg(X) }")
    assert "the graph makes it float[N,3]" in refusal(model, "edit", "--shape", "Y=?")
    assert types(rewrite(model, "edit", "--shape", "Y=?x?").graph.output) == {"Y": "FLOAT, Nx3"}


def test_extract_at_ir_3_keeps_weights_listed():
    model = old_model(SCALE.replace("Y = Mul(X, W)", "T = Neg(X) Y = Mul(T, W)"))
    assert names(rewrite(model, "extract", "--inputs", "T").graph.input) == ["T", "W"]
    assert names(rewrite(model, "extract", "--outputs", "T").graph.input) == ["X"]


# compose


def joined(*models, flags=()):
    earlier = [write(model, f"stage{index}.onnx") for index, model in enumerate(models[:-1])]
    return rewrite(models[-1], "compose", *flags, *earlier)


def assert_chain(whole, *models):
    values = list(sample_inputs(whole).values())
    actual = run(whole, sample_inputs(whole))
    for model in models:
        values = run(model, dict(zip(sample_inputs(model), values, strict=True)))
    assert_arrays_match(actual, values)


def with_function(outer, inner):
    return model_of(
        f"""(float[2] X) => (float[2] Y) {{ Y = lib.F(X) }}
        {LIB} F(a) => (b) {{ t = lib.G(a) b = {outer}(t) }} {LIB} G(a) => (b) {{ b = {inner}(a) }}""",
        imports=["lib"],
    )


LOOP = """(float[2] X) => (float[2] Y) <int64 K = {2}> {
    [step] Y = Loop(K, "", X)<body = b (int64 i, bool c, float[2] T) => (bool d, float[2] U) {
        d = Identity(c) U = Add(T, X) }> }"""
CHAINS = {
    "every name collides": lambda: [model_of(LOOP)] * 3,
    "an input is named like an inner value": lambda: [
        model_of("(float[2] T) => (float[2] Y) { Y = Neg(T) }"),
        model_of(LOOP),
        model_of("(float[2] X) => (float[2] Y) { T = Abs(X) Y = Add(T, X) }"),
    ],
    "models that pass their input on": lambda: [model_of("(float[2] X) => (float[2] X) {}")] * 2,
    "IR 3 throughout": lambda: [old_model(SCALE)] * 2,
    "IR 3 first": lambda: [old_model(SCALE), model_of(LOOP)],
    "IR 3 last": lambda: [model_of(LOOP), old_model(SCALE)],
    "opsets that differ": lambda: [
        model_of("(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 1>(X) }", opset) for opset in (11, 18, 12)
    ],
    "functions that differ only in what they call": lambda: [with_function("Sin", "Neg"), with_function("Sin", "Abs")],
    "a renamed function meets its twin": lambda: [with_function("Sin", op) for op in ("Neg", "Abs", "Neg", "Exp")],
}


@pytest.mark.parametrize("name", CHAINS)
def test_compose_runs_like_its_parts(name):
    models = CHAINS[name]()
    whole = joined(*models)
    assert list(sample_inputs(whole)) == list(sample_inputs(models[0]))
    assert names(whole.graph.output) == names(models[-1].graph.output)
    assert whole.ir_version == 3 or len(whole.graph.input) == 1
    assert_chain(whole, *models)


def test_equal_functions_are_shared():
    model = with_function("Sin", "Neg")
    assert census(joined(model, model)) == {"F": 2, "G": 1, "Sin": 1, "Neg": 1}


def test_an_output_that_is_named_like_the_input_gets_another_name():
    models = (
        model_of("(float[2] X) => (float[2] Y) { Y = Neg(X) }"),
        model_of("(float[2] Y) => (float[2] X) { X = Abs(Y) }"),
    )
    whole = joined(*models)
    assert (names(whole.graph.input), names(whole.graph.output)) == (["X"], ["X_2"])
    assert_chain(whole, *models)


def test_connect_leaves_the_rest_open():
    first = model_of("(float[2] X) => (float[2] A, float[2] B) { A = Neg(X) B = Abs(X) }")
    second = model_of("(float[2] X, float[2] P, float[2] Q) => (float[2] Y) { Y = Sum(X, P, Q) }")
    whole = joined(first, second, flags=["--connect", "B=P", "--connect", "B=Q"])
    assert (names(whole.graph.input), names(whole.graph.output)) == (["X", "X_2"], ["A", "Y"])
    x, other = np.float32([1, -2]), np.float32([10, 20])
    assert_arrays_match(run(whole, {"X": x, "X_2": other}), [-x, other + 2 * abs(x)])


def test_symbols_follow_the_links_and_do_not_meet_by_accident():
    first = model_of("(float[N,M] X) => (float[M,N] Y) { Y = Transpose(X) }")
    second = model_of("(float[N,K] X, float[M] Z) => (float[N,K] Y, float[M] W) { Y = Neg(X) W = Neg(Z) }")
    whole = joined(first, second)
    assert types(whole.graph.input) == {"X": "FLOAT, NxM", "Z": "FLOAT, M_2"}
    assert types(whole.graph.output) == {"Y": "FLOAT, MxN", "W": "FLOAT, M_2"}


@pytest.mark.parametrize(
    ("second", "flags", "words"),
    [
        ("(int64[2,3] P) => (int64[2,3] Q) { Q = Neg(P) }", [], "'P' takes int64[2,3], but output 'Y'"),
        ("(float[2,4] P) => (float[2,4] Q) { Q = Neg(P) }", [], "float[2,4]"),
        ("(float[6] P) => (float[6] Q) { Q = Neg(P) }", [], "float[6]"),
        ("(float[N,N] P) => (float[N,N] Q) { Q = Neg(P) }", [], "float[N,N]"),
        ("(float[N,M] P) => (float[N,M] Q) <float[2] W = {1, 2}> { Q = Add(P, W) }", [], "cannot broadcast"),
        ("(float[2,3] P) => (float[2,3] Q) { Q = Neg(P) }", ["--connect", "y=P"], "did you mean"),
        ("(float[2,3] P) => (float[2,3] Q) { Q = Neg(P) }", ["--connect", "Y=P"] * 2, "already"),
        ("(float[2,3] P) => (float[2,3] Q) { Q = Neg(Z) }", [], "'Z'"),
    ],
)
def test_compose_refuses(second, flags, words):
    first = write(model_of("(float[2,3] X) => (float[2,3] Y) { Y = Neg(X) }"), "first.onnx")
    assert words in refusal(model_of(second), "compose", *flags, first)


def test_a_free_dimension_that_feeds_a_fixed_one_gets_a_warning():
    first = write(model_of("(float[N,2] P) => (float[N,2] Q) { Q = Neg(P) }"), "first.onnx")
    assert "takes only N=1" in cli("compose", first, write(model_of(DENSE))).err


def with_side_file(folder, seed):
    model = model_of("(float[2,32] X) => (float[2,32] Y) { Y = MatMul(X, W) }")
    weights = np.random.default_rng(seed).normal(0, 0.2, (32, 32)).astype(np.float32)
    model.graph.initializer.append(helper.make_tensor("W", TensorProto.FLOAT, (32, 32), weights.tobytes(), raw=True))
    Path(folder).mkdir()
    onnx.save(model, f"{folder}/model.onnx", save_as_external_data=True, location="weights.bin")
    return f"{folder}/model.onnx"


@pytest.mark.parametrize("output", ["whole.onnx", "first/whole.onnx", "second/whole.onnx", "second/model.onnx"])
def test_side_files_of_one_name_stay_apart(output):
    paths = [with_side_file("first", 1), with_side_file("second", 2)]
    models = list(map(onnx.load, paths))
    cli("compose", *paths, "-o", output)
    assert_chain(onnx.load(output), *models)
    assert_same_results(models[0], onnx.load(paths[0]))


def test_compose_as_a_step_finds_its_models_beside_the_rule_file():
    models = [model_of(LOOP), model_of("(float[2] P) => (float[2] Q) { Q = Sin(P) }"), model_of(LOOP)]
    Path("deploy").mkdir()
    write(models[0], "deploy/pre.onnx")
    write(models[2], "deploy/post.onnx")
    Path("deploy/steps.yaml").write_text("steps:\n  - use: compose\n    with: {before: pre.onnx, after: post.onnx}\n")
    assert_chain(rewrite(models[1], "apply", "-r", "deploy/steps.yaml"), *models)


@pytest.mark.parametrize(
    "texts",
    [
        ["(float[N] X) => (float[N] Y) { T = Exp(X) Y = Neg(T) }"] * 3,
        ["(float[2] X) => (float[2] X) {}", "(float[2] X) => (float[2] Y) { Y = Neg(X) }"],
        [
            "(float[2] X) => (float[2] W, float[2] X) <float[2] W = {1, 2}> {}",
            "(float[2] A, float[2] B) => (float[2] X) { X = Sub(A, B) }",
        ],
    ],
)
def test_compose_verifies_each_part(texts):
    paths = [write(model_of(text), f"part{i}.onnx") for i, text in enumerate(texts)]
    report = cli("compose", "--verify", *paths).err
    assert all(f"verify  {path}: " in report for path in paths)


JOIN = "{use: compose, with: {before: pre.onnx, after: post.onnx}}"
SPOIL = "{use: apply, with: {expression: 'Sin(X) -> Cos(X)'}}"


def pipeline(*steps):
    """Writes the steps and their models. All use the same names, which thus mean other values once they are joined."""
    texts = [f"(float[N] X) => (float[N] Y) {{ T = {op}(X) Y = Identity(T) }}" for op in ("Abs", "Sin", "Neg")]
    models = list(map(model_of, texts))
    write(models[0], "pre.onnx")
    write(models[2], "post.onnx")
    Path("steps.yaml").write_text(f"steps: [{', '.join(steps)}]")
    return models


@pytest.mark.parametrize(
    "steps",
    [
        [JOIN],
        [JOIN, JOIN],
        ["{use: simplify}", JOIN, "{use: simplify}"],
        ["{use: edit, with: {rename: X=P}}", JOIN, "{use: edit, with: {dim: N=2, rename: Y=Q}}"],
        [JOIN, "{use: extract, with: {outputs: Y}}"],
    ],
)
def test_a_pipeline_that_composes_is_verified(steps):
    pre, model, post = pipeline(*steps)
    joins = steps.count(JOIN)
    assert_chain(rewrite(model, "apply", "--verify", "-r", "steps.yaml"), *[pre] * joins, model, *[post] * joins)
    cli("apply", "-r", "steps.yaml", "model.onnx", "-o", "unverified.onnx")
    assert Path("unverified.onnx").read_bytes() == Path("result.onnx").read_bytes()


@pytest.mark.parametrize("steps", [[SPOIL, JOIN], [JOIN, SPOIL], [JOIN, SPOIL, JOIN]])
def test_a_wrong_step_beside_compose_is_caught(steps):
    assert "results-differ" in refusal(pipeline(*steps)[1], "apply", "--verify", "-r", "steps.yaml")


def test_a_pipeline_that_composes_side_files_is_verified():
    paths = [with_side_file("first", 1), with_side_file("second", 2)]
    Path("steps.yaml").write_text(f"steps: [{{use: compose, with: {{before: {paths[0]}}}}}, {{use: simplify}}]")
    cli("apply", "--verify", "-r", "steps.yaml", paths[1], "-o", "whole.onnx")
    assert_chain(onnx.load("whole.onnx"), *map(onnx.load, paths))


def test_a_node_in_a_branch_is_found_by_the_path_that_messages_give():
    part = rewrite(model_of(BRANCHES), "extract", "--outputs", "If_1/then_branch/Neg_0")
    x = np.array([[3, 4]], np.float32)
    assert_arrays_match(run(part, {"X": x}), [-x * np.array([1, 2], np.float32)])


def test_a_part_of_a_branch_is_not_compared_with_the_whole():
    err = cli("extract", "--outputs", "inner", "--verify", write(model_of(BRANCHES)), code=1).err
    assert "error[inner-value]" in err
    assert "leave out --verify" in err
    assert not Path("model.rw.onnx").exists()


@pytest.mark.parametrize(
    ("flags", "words"), [((), "the whole model"), (("--inputs", "T", "--outputs", "T"), "has no nodes")]
)
def test_a_pointless_cut_gets_a_warning(flags, words):
    assert re.search(rf"warning\[no-cut\].*{words}", cli("extract", *flags, write(model_of(BRANCHES))).err)


def test_a_glob_that_matches_only_weights_says_so():
    assert "'W*' matches only weights" in cli("extract", "--inputs", "W*", write(model_of(BRANCHES)), code=1).err


def test_verify_does_not_blame_a_result_for_its_new_size():
    model = write(model_of("(float[1,4] X) => (float[1,4] Y) { Y = Relu(X) }"))
    assert "no input suits both models" in cli("edit", "--shape", "X=1x6", "--verify", model, code=1).err
