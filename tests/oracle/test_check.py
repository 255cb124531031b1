"""`check` against the official checker, and against its own page."""

import json
import random
import re
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import ROOT, assert_same_results, backend_cases, cli, model_of, rewrite, run, sample_inputs, write
from mutations import change_input_shape, mutate
from onnx import TensorProto, helper, numpy_helper

PAGE = (ROOT / "docs/diagnostics.md").read_text()
ROWS = re.findall(r"^\| `([a-z0-9-]+)` \| (error|warning) \| (.*?) \|", PAGE, re.MULTILINE)
SIGNATURE = "(float[4] X) => (float[4] Y)"
IMPORTS = 'opset_import: ["" : 18, "lib" : 1]'


def diagnostics(*paths):
    report = json.loads(cli("check", "--format", "json", *paths, code=(0, 1, 2)).out)
    return [entry for entry in report["diagnostics"] if entry["severity"] != "note"]


def codes(model):
    return {entry["code"] for entry in diagnostics(write(model))}


def is_accepted(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError):
        return False
    return True


def example(*parts):
    """Puts the code spans of a row, which are header fields, a signature, functions or nodes, into a model."""
    header, signature, nodes, functions = [f"ir_version: 10, {IMPORTS}"], SIGNATURE, "Y = Neg (X)", ""
    for part in parts:
        if part.startswith("<"):
            header = [part[1:-1]] + [f for f in ("ir_version: 10", IMPORTS) if f.split(":")[0] not in part]
        elif part.startswith("("):
            signature = part
        elif re.match(r"[A-Z]\w* (<[^=]*> )?\(", part):
            functions += f' <domain: "lib", {IMPORTS}> {part}'
        else:
            nodes = part
    return onnx.parser.parse_model(f"<{', '.join(header)}> g {signature} {{ {nodes} }}{functions}")


def test_the_page_lists_exactly_the_codes_in_the_sources():
    sources = "".join(path.read_text() for path in (ROOT / "src/check").glob("*.c") if "require" not in path.name)
    defined = re.findall(r'orw_problem \w+ = \{\s*"([^"]+)",\s*ORW_(\w+)', sources)
    levels = {code: "warning" if gravity == "TOLERATED" else "error" for code, gravity in defined}
    assert len(levels) > 40
    assert levels == {code: level for code, level, _ in ROWS if code in levels or f'"{code}"' not in reader_sources()}


def reader_sources():
    return "".join(path.read_text() for path in (ROOT / "src/io").glob("*.c"))


@pytest.mark.parametrize("code, level, text", [pytest.param(*row, id=row[0]) for row in ROWS if row[2][0] == "`"])
def test_the_examples_on_the_page(code, level, text):
    found = diagnostics(write(example(*re.findall("`(.*?)`", text))))
    assert [(entry["code"], entry["severity"]) for entry in found] == [(code, level)]
    assert found[0]["help"]


def with_initializer(tensor):
    model = example()
    is_sparse = isinstance(tensor, onnx.SparseTensorProto)
    (model.graph.sparse_initializer if is_sparse else model.graph.initializer).append(tensor)
    return model


def sparse(indices, dims):
    values = numpy_helper.from_array(np.ones(len(indices), np.float32), "W")
    return helper.make_sparse_tensor(values, numpy_helper.from_array(np.array(indices, np.int64)), dims)


def edited(edit):
    model = example("Y = Elu <alpha = 1.0> (X)")
    edit(model)
    return model


def call_chain(length):
    calls = [f"F{i} (a) => (b) {{ b = lib.F{i + 1} (a) }}" for i in range(length - 1)]
    return example("Y = lib.F0 (X)", *calls, f"F{length - 1} (a) => (b) {{ b = Neg (a) }}")


CAST = "G <t> (a) => (b) { b = Cast <to: int = @t> (a) }"
FORWARD = "F <u> (a) => (b) { b = lib.G <t: int = @u> (a) }"
BROKEN = "b () => (float[4] P) { P = Softmax <axis = 3> (X) }"
ADD = "G (a, c) => (b) { n = Neg (a) b = Add (n, c) }"
INVALID = [
    ("malformed-attribute", edited(lambda m: setattr(m.graph.node[0].attribute[0], "i", 1))),
    ("missing-name", edited(lambda m: m.graph.ClearField("name"))),
    ("missing-type", edited(lambda m: m.graph.output[0].ClearField("type"))),
    ("invalid-type", edited(lambda m: setattr(m.graph.input[0].type.tensor_type, "elem_type", 99))),
    ("missing-graph", edited(lambda m: m.graph.CopyFrom(onnx.GraphProto()))),
    (
        "invalid-utf8",
        onnx.load_from_string(example("[naXve] Y = Neg (X)").SerializeToString().replace(b"aXv", b"a\xefv")),
    ),
    ("bad-tensor", with_initializer(TensorProto(name="W", data_type=1, dims=[-1]))),
    ("wrong-tensor-size", with_initializer(TensorProto(name="W", data_type=1, dims=[999], raw_data=bytes(2000)))),
    ("wrong-tensor-size", with_initializer(TensorProto(name="W", data_type=7, dims=[9999], int64_data=range(2000)))),
    ("bad-sparse-tensor", with_initializer(sparse([2, 1], [4]))),
    ("bad-sparse-tensor", with_initializer(sparse([[0, 2]], [2, 2]))),
    ("shape-mismatch", example("S = Constant <value_int = 4> () Y = Reshape (X, S)")),
    ("conflicting-parameters", example("Y = Resize (X)")),
    (
        "branch-cannot-run",
        example(f"C = Cast <to = 9> (X) Y = If (C) <then_branch = {BROKEN}, else_branch = {BROKEN}>"),
    ),
    ("type-mismatch", example("S = Shape (X) Y = lib.F (X, S)", "F (a, c) => (b) { b = lib.G (c, a) }", ADD)),
    ("wrong-type", example("Y = lib.F (X)", "F (a) => (b) { n = Neg (a) s = Shape (a) b = lib.G (n, s) }", ADD)),
    (
        "wrong-type",
        example("Y = lib.F (X)", "F (a) => (b) { n = lib.G (a, a) m = Not (n) b = Cast <to = 1> (m) }", ADD),
    ),
    (
        "shape-mismatch",
        example('<opset_import: ["" : 6]>', "K = Constant <value = float[3] {1, 2, 3}> () Y = Mul (X, K)"),
    ),
    ("opset-too-old", example("<ir_version: 2, opset_import: []>", "Y = Erf (X)")),
    ("function-limit", call_chain(102)),
    ("missing-attribute", example("Y = lib.F (X)", FORWARD, CAST)),
    ("wrong-attribute-type", example("Y = lib.F <u = 1.0> (X)", FORWARD, CAST)),
    ("omitted-value", example("Y = lib.F (X)", "F (a, c) => (b) { b = Add (a, c) }")),
    ("wrong-type", example("Y = lib.F (X)", "F (a) => (b) { n = Not (a) b = Cast <to = 1> (n) }")),
]


@pytest.mark.parametrize("code, model", INVALID, ids=[code for code, _ in INVALID])
def test_other_faults(code, model):
    assert code in codes(model)


IMAGES = """(float[1,2,4,4] X, float[3,2,1,1] W, float[2,3,1,1] T, float[5] V, bool[2] C) => (float[1,2,4,4] Y)
    <int64[1] Nine = {9}, int64 Axis = {4}, int64[1] Minus = {-2}>"""


@pytest.mark.parametrize(
    "node",
    [
        "Conv (X, W, V)",
        "Conv <kernel_shape = [2, 2]> (X, W)",
        'Conv <pads = [1, 1, 1, 1], auto_pad = "SAME_UPPER"> (X, W)',
        "ConvTranspose (X, T, V)",
        "BatchNormalization (X, V, V, V, V)",
        "InstanceNormalization (X, V, V)",
        "LayerNormalization (X, V)",
        "PRelu (X, V)",
        "Clip (X, V)",
        "Gather (V, Nine)",
        "CumSum (X, Axis)",
        "Trilu (V)",
        "ConstantOfShape (Minus)",
        "ConstantOfShape <value = float[2] {1, 2}> (Nine)",
        "If (C) <then_branch = a () => (float[5] P) {P = Neg (V)}, else_branch = b () => (float[5] Q) {Q = Abs (V)}>",
    ],
)
def test_sizes_that_the_runtime_refuses(node):
    model = example(IMAGES, f"unread = {node} Y = Neg (X)")
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        run(model, sample_inputs(model))
    assert codes(model) in ({"shape-mismatch"}, {"conflicting-parameters"})


def accepts_and_runs(model):
    try:
        run(model, sample_inputs(model))
    except Exception as error:
        assert "ONNXRuntimeError" in str(error)
        return False
    return is_accepted(model)


@pytest.mark.parametrize(
    "opset, inputs, node, good, bad",
    [
        (18, "float[2,3] A, float[%s] B", 'Einsum <equation = "ij,jk"> (A, B)', "3,4", "3"),
        (18, "float[2,3] A, float[%s] B", 'Einsum <equation = "ij,jk"> (A, B)', "3,4", "2,4"),
        (18, "float[%s] A", 'Einsum <equation = "... ij -> ... ji"> (A)', "2,3", "3"),
        (18, "float[2] A", 'Einsum <equation = "%s"> (A, A)', "i,i", "i"),
        (18, "float[%s] A, float[3,2] B", "Gemm (A, B)", "1,3", "3"),
        (18, "float[2,3] A, float[%s] B", "Gemm (A, B)", "3,1", "3"),
        (9, "float[2,3] A", "TopK <k = %s> (A)", "3", "4"),
        (10, "float[2] A", "Mod <fmod = %s> (A, A)", "1", "0"),
        (13, "float[2] A", "Mod %s (A, A)", "<fmod = 1>", ""),
        (18, "float A", "Constant <value = float {%s}> () R = Range (A, A, Y)", "0.5", "0"),
        (18, "int64 A", "Constant <value = int64 {%s}> () R = Range (A, A, Y)", "-1", "0"),
        (18, "float[1,%s,2,2] A", "DepthToSpace <blocksize = 2> (A)", "8", "6"),
        (18, "float[1,1,%s] A", "SpaceToDepth <blocksize = 2> (A)", "2,4", "2,3"),
        (18, "float[1,1,%s] A", "SpaceToDepth <blocksize = 2> (A)", "4,2", "3,2"),
        (18, "float[2,%s] A", "Det (A)", "2", "3"),
        (18, "float[1,1,2,2] A, float[1,2,2,%s] G", "GridSample (A, G)", "2", "3"),
        (18, "float[2,3,4] A, int64[%s] L", "SoftmaxCrossEntropyLoss (A, L)", "2,4", "2,3"),
        (18, "float[1,2,4] B, float[1,3,%s] C", "NonMaxSuppression (B, C)", "2", "3"),
        (18, "float[3,3] A, int64[1,%s] I", "GatherND (A, I)", "2", "3"),
        (10, "float[3] A", "Pad <pads = [%s, 0]> (A)", "-2", "-4"),
    ],
)
def test_a_fault_beside_its_valid_twin(opset, inputs, node, good, bad):
    outputs = "Y, I" if "TopK" in node else "Y"
    text = f"({inputs}) => (int64 S) {{ {outputs} = {node} S = Size (Y) }}"
    valid, faulty = (model_of(text % filling, opset) for filling in (good, bad))
    assert accepts_and_runs(valid) and not codes(valid)
    assert not accepts_and_runs(faulty)
    assert codes(faulty) in ({"shape-mismatch"}, {"invalid-attribute-value"})


@pytest.mark.parametrize(("group", "expected"), [(1, set()), (2, {"shape-mismatch"}), (-1, {"shape-mismatch"})])
def test_a_group_index_lies_within_the_weights(group, expected):
    text = "(float[2,3] X, float[2,3,4] W) => (float[2,1,4] Y) <int64[2,1] G = {%d, 0}> { Y = GroupedMatMul (X, W, G) }"
    assert codes(model_of(text % group, 29)) == expected


def test_each_cycle_is_reported_once():
    model = example("A = Add (B, B) B = Neg (A) C = Add (D, X) D = Abs (C) Y = Add (B, D)")
    assert [entry["code"] for entry in diagnostics(write(model))] == ["cycle", "cycle"]


@pytest.mark.parametrize(
    "opset, inputs, node",
    [
        (6, "float[2] X, float[1,2] B", "Mul (X, B)"),
        (6, "float[1] X, float[2] B", "Mul <broadcast = 1> (X, B)"),
        (7, "float[1,4,2] X, float[4] C, float[6] B", "BatchNormalization (X, C, B, C, C)"),
        (7, "float[1,4,2] X, float[4] C, float M", "BatchNormalization (X, C, C, M, C)"),
        (9, "float[1,4,2] X, float[4] C, float[4,2] M", "BatchNormalization (X, C, C, M, C)"),
        (9, "float[1] X", "Constant <value = int64[1] {5}> () Z = Scatter (X, Y, X)"),
        (13, "float[2,3] X, int64[2] L", "SoftmaxCrossEntropyLoss (X, L, X)"),
        (16, "float[2] X", "GridSample (X, X)"),
        (17, "int32[N,1,1] X", "HammingWindow (X)"),
        (17, "int32[2] X", "HannWindow (X)"),
        (29, "uint8[3] X", "Pack <bits = 2, output_type = 0> (X)"),
        (29, "uint8[1] X, int64[2] C", "Unpack <bits = 1> (X, C)"),
    ],
)
def test_faults_that_converting_would_uncover(opset, inputs, node):
    model = model_of(f"({inputs}) => (int64 S) {{ Y = {node} S = Size (Y) }}", opset, ir_version=11)
    assert codes(model) & {"shape-mismatch", "invalid-attribute-value"}


def test_unusual_valid_models_pass():
    stale_loop = example(
        'N = Constant <value_int = 2> () Y = Loop (N, "", X) <body = b (int64 i, bool c, float[9] v) '
        "=> (bool d, float[] w) { d = Identity (c) w = Neg (v) }>"
    )
    for model in (stale_loop, with_initializer(sparse([[0, 1], [1, 0]], [2, 2])), call_chain(100)):
        assert is_accepted(model) and not codes(model)


def test_repeats_are_counted():
    (entry,) = diagnostics(write(example("A = Gelu (X) B = Gelu (A) Y = Gelu (B)")))
    assert (entry["place"], entry["repeats"]) == ("Gelu_0", 2)


def test_an_unreadable_model_does_not_hide_the_others():
    outcome = cli("check", "absent.onnx", write(example("Y = Gelu (X)")), write(example(), "good.onnx"), code=2)
    assert all(word in outcome.err for word in ("absent.onnx", "Gelu", "good.onnx is valid"))


def test_only_strict_fails_on_a_warning():
    path = write(example("(float[] X) => (float[4] Y)"))
    cli("check", path)
    cli("check", "--strict", path, code=1)
    cli("check", "--strict", "--fix", path, "-o", "out.onnx", code=1)
    assert not Path("out.onnx").exists()


def test_a_target_is_checked_along_with_the_rest():
    Path("target.yaml").write_text("require: {deny: [Neg]}")
    both = write(example("A = Neg (X) Y = Gelu (A)"))
    good = write(example("Y = Abs (X)"), "good.onnx")
    outcome = cli("check", "--target", "target.yaml", both, good, code=1)
    assert all(word in outcome.err for word in ("Neg_0", "Gelu_1", "good.onnx is valid and fits"))
    cli("check", "--fix", "--target", "target.yaml", write(example()), code=1)
    assert cli("check", "--target", "absent.yaml", both, good, code=2).err.count("error") == 1


def test_as_a_step():
    Path("steps.yaml").write_text("steps: [{use: check, with: {fix: true}}, {use: check, with: {strict: true}}]")
    assert not codes(rewrite(example("[n] A = Neg (X) [n] Y = Abs (A)"), "apply", "-r", "steps.yaml"))
    cli("apply", "-r", "steps.yaml", write(example("(float[] X) => (float[4] Y)")), code=1)


def test_fix_repairs_everything_at_once():
    function = '<domain: "lib", opset_import: ["" : 18]> F (a) => (b) { b = Abs (a) }'
    good = model_of(f"{SIGNATURE} {{ A = Neg (X) B = ai.onnx.ml.Binarizer (A) Y = lib.F (B) }} {function}")
    good.opset_import.extend([helper.make_opsetid("lib", 1), helper.make_opsetid("ai.onnx.ml", 1)])
    bad = onnx.parser.parse_model(
        f'<ir_version: 7, opset_import: ["" : 17, "" : 18]> g {SIGNATURE} <int64[4] A, float[9] B, float gone> {{'
        "[n] Y = lib.F (B) [n] B = ai.onnx.ml.Binarizer (A) [n] A = Neg (X) }"
        '<domain: "lib"> F (a) => (b) { b = Abs (a) }'
    )
    bad.graph.name = ""
    fixed = rewrite(bad, "check", "--fix")
    assert_same_results(good, fixed)
    assert not codes(fixed)


def test_fix_leaves_a_valid_model_alone_and_does_not_guess_the_opset():
    assert rewrite(example(), "check", "--fix") == example()
    assert "missing-import" in cli("check", "--fix", write(example('<opset_import: ["lib" : 1]>')), code=1).err


def test_no_error_on_the_backend_tests():
    paths = [write(case.model, f"{case.name}.onnx") for case in backend_cases() if is_accepted(case.model)]
    assert len(paths) > 1000
    assert [entry for entry in diagnostics(*paths) if entry["severity"] == "error"] == []


def test_what_the_official_checker_rejects_is_flagged():
    generator = random.Random(0)
    originals = [case.model for case in backend_cases() if case.model.graph.input and case.model.ByteSize() < 5000]
    rejected = set()
    for number in range(4000):
        model = onnx.load_from_string(generator.choice(originals).SerializeToString())
        name = f"{number}-{model.graph.name}-{mutate(model, generator)}.onnx"
        try:
            onnx.checker.check_model(model)
        except onnx.checker.ValidationError:
            rejected.add(write(model, name))
    assert len(rejected) > 1500
    assert rejected - {entry["file"] for entry in diagnostics(*rejected)} == set()


def test_nearly_all_shapes_that_the_full_check_rejects_are_flagged():
    generator = random.Random(0)
    originals = [case.model for case in backend_cases() if case.model.graph.input and case.model.ByteSize() < 5000]
    rejected = set()
    for number in range(2000):
        model = onnx.load_from_string(generator.choice(originals).SerializeToString())
        change_input_shape(model, generator)
        if not is_accepted(model):
            rejected.add(write(model, f"{number}-{model.graph.name}.onnx"))
    missed = rejected - {entry["file"] for entry in diagnostics(*rejected)}
    assert len(rejected) > 900
    assert len(missed) < len(rejected) / 40, missed


def test_a_sequence_takes_only_its_own_type():
    text = "(%s[2] X) => (int64 Y) { E = SequenceEmpty () S = SequenceInsert (E, X) Y = SequenceLength (S) }"
    valid, faulty = model_of(text % "float"), model_of(text % "int64")
    assert accepts_and_runs(valid) and not codes(valid)
    assert not accepts_and_runs(faulty) and codes(faulty)
