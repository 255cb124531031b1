"""`run` and `verify`, judged by numpy and by ONNX Runtime's Python interface."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, cli, model_of, rewrite, run, write


def report(*arguments, code=0):
    return json.loads(cli(*arguments, "--format", "json", code=code).out)


def identity_of(array):
    dtype = onnx.TensorProto.STRING if array.dtype.kind in "US" else onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
    model = model_of("(float X) => (float Y) { Y = Identity(X) }")
    for info in (model.graph.input[0], model.graph.output[0]):
        info.type.CopyFrom(onnx.helper.make_tensor_type_proto(dtype, array.shape))
    return model


def unary(body, dtype="float"):
    return model_of(f"({dtype}[N,16] X) => ({dtype}[N,16] Y) {{ {body} }}")


def verify(before, after, *arguments, code=0):
    return cli("verify", write(before, "a.onnx"), write(after, "b.onnx"), *arguments, code=code)


CUBE = np.arange(24).reshape(2, 3, 4)
ARRAYS = [
    *(CUBE.astype(code) for code in ("f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?", ">f8")),
    np.asfortranarray(CUBE),
    np.array(1.5),
    np.zeros((0, 3), np.float32),
    np.array([["a", ""], ["é€𝄞", "word"]]),
    np.array(["é€", "a"], ">U2"),
]


@pytest.mark.parametrize("stored", ARRAYS, ids=lambda array: f"{array.dtype}{array.shape}")
def test_arrays_pass_through_files_and_a_hook(stored):
    np.save("x.npy", stored)
    array = stored.astype(stored.dtype.newbyteorder("="))
    rewrite(identity_of(array), "hook", "--op", "Identity")
    cli("run", "result.onnx", "--input", "X=x.npy", "--save", "saved")
    for name in ("Y", "X~2"):
        saved = np.load(f"saved/{name}.npy")
        np.testing.assert_array_equal(saved, array)
        assert saved.shape == array.shape and (saved.dtype == array.dtype or array.dtype.kind == "U")


def test_saving_spares_the_files_that_were_given():
    given = np.ones((1, 16), np.float32)
    np.save("Y.npy", given)
    cli("run", write(unary("Y = Neg(X)")), "--input", "X=Y.npy", "--save", ".")
    assert_arrays_match([np.load("Y.npy"), np.load("Y~2.npy")], [given, -given])


def test_the_summary_is_what_numpy_finds():
    np.save("x.npy", np.float32([[-1, 0, *range(1, 15)]]))
    (output,) = report("run", write(unary("Y = Log(X)")), "--input", "X=x.npy")["outputs"]
    logs = np.log(np.arange(1, 15))
    assert (output["type"], output["shape"], output["nan"], output["inf"]) == ("float", [1, 16], 1, 1)
    assert [output[key] for key in ("min", "max", "mean")] == pytest.approx([0, logs.max(), logs.mean()])


def test_saved_inputs_give_the_saved_outputs_and_follow_the_seed():
    model = model_of("(float[2,8] W, int64[N,M] I) => (float[N,M,8] Y) { Y = Gather(W, I) }")
    for folder, seed in (("first", 1), ("again", 1), ("other", 2)):
        cli("run", write(model), "--dim", "N=5", "--seed", seed, "--save", folder)
    inputs = {name: np.load(f"first/{name}.npy") for name in "WI"}
    assert inputs["I"].shape == (5, 3)
    assert_arrays_match([np.load("first/Y.npy")], run(model, inputs))
    assert (np.load("again/W.npy") == inputs["W"]).all() and (np.load("other/W.npy") != inputs["W"]).all()


def test_free_sizes_grow_until_the_model_runs():
    model = model_of("(float[1,1,H,W] X, float[1,1,9,9] K) => (float[1,1,A,B] Y) { Y = Conv(X, K) }")
    assert report("run", write(model))["outputs"][0]["shape"] == [1, 1, 24, 24]


@pytest.mark.parametrize("length", ["total", '"past + 1"', "?"])
def test_a_mask_spans_the_cache_and_the_new_tokens(length):
    model = model_of(f"""(float[N,new] X, float[N,{length}] mask, float[N,past] K, float[N,past] V) => (float[N,L] Y) {{
        Old = Add(K, V)  All = Concat<axis = 1>(Old, X)  Y = Mul(All, mask) }}""")
    assert report("run", write(model))["outputs"][0]["shape"] == [3, 6]
    assert report("run", write(model), "--dim", "past=10")["outputs"][0]["shape"] == [3, 13]
    cli("apply", "-e", "Add(A, B) -> Sum(A, B)", "--verify", write(model))
    cli("apply", "-e", "Add(A, B) -> Sub(A, B)", "--verify", write(model), code=1)


def test_saved_files_stay_in_their_folder_and_apart():
    names = ["../up", "/a/b", "_a_b", "_A_B", "x" * 300]
    model = unary("Y = Neg(X)")
    for name in names:
        model.graph.node.append(onnx.helper.make_node("Abs", ["X"], [name]))
        model.graph.output.add(name=name, type=model.graph.output[0].type)
    cli("run", write(model), "--save", "saved")
    assert sorted(os.listdir()) == ["model.onnx", "saved"]
    assert len({name.lower() for name in os.listdir("saved")}) == len(names) + 2


def test_a_hook_in_a_loop_sees_each_turn():
    model = model_of(
        """(float X) => (float Y) <int64 N = {6}> {
            Y = Loop<body = b (int64 I, bool C, float S) => (bool D, float T) {
                D = Identity(C) T = Add(S, S)
            }>(N, "", X)
        }"""
    )
    np.save("x.npy", np.float32(1))
    rewrite(model, "hook", "--op", "Add", "--side", "outputs")
    seen = report("run", "result.onnx", "--input", "X=x.npy")["hooked"]
    assert [(value["name"], value["call"], value["max"]) for value in seen] == [("T", n, 2**n) for n in range(1, 7)]


def test_custom_operators_come_from_a_library():
    model = model_of("(float[2] X) => (float[2] Y) { Y = ai.onnx.contrib.op_mine(X) }", imports=["ai.onnx.contrib"])
    assert "--ops-library" in cli("run", write(model), code=2).err
    Path("ops.c").write_text(
        """#include <stdio.h>
        void *RegisterCustomOps(void *options, const void *api) { fputs("registered", stderr); return NULL; }"""
    )
    subprocess.run(["cc", "-shared", "-fPIC", "ops.c", "-o", "ops.so"], check=True)
    assert "registered" in cli("run", write(unary("Y = Neg(X)")), "--ops-library", "ops.so").err


@pytest.mark.parametrize("end", ["SIGKILL", "SIGINT"])
def test_a_death_inside_the_runtime_leaves_nothing_behind(end):
    Path("ops.c").write_text(f"#include <signal.h>\nvoid RegisterCustomOps(void) {{ raise({end}); for (;;); }}")
    subprocess.run(["cc", "-shared", "-fPIC", "ops.c", "-o", "ops.so"], check=True)
    os.mkdir("a $odd; name")
    environment = {**os.environ, "TMPDIR": "a $odd; name"}
    cli("run", write(unary("Y = Neg(X)")), "--ops-library", "ops.so", code=-signal.Signals[end], env=environment)
    assert os.listdir("a $odd; name") == []


def test_saving_makes_the_folders_on_the_way():
    cli("run", write(unary("Y = Neg(X)")), "--save", "a/b/")
    np.testing.assert_array_equal(np.load("a/b/Y.npy"), -np.load("a/b/X.npy"))


def test_external_data_is_found_and_nothing_is_left_behind():
    model = model_of("(float[600] X) => (float[600] Y) { Y = Add(X, W) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(600, 100, np.float32), "W"))
    os.mkdir("temporary")
    write(model, "whole.onnx")
    onnx.save(model, "split.onnx", save_as_external_data=True, location="weights.bin")
    cli("hook", "--op", "Add", "--verify", "split.onnx", env={**os.environ, "TMPDIR": "temporary"})
    cli("verify", "whole.onnx", "split.rw.onnx", env={**os.environ, "TMPDIR": "temporary"})
    assert os.listdir("temporary") == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "x=good.npy"], "did you mean"),
        (["--input", "X=double.npy"], "holds double[1,16]"),
        (["--input", "X=cut.npy"], "size does not fit"),
        (["--input", "X=objects.npy"], "not plain numbers"),
        (["--input", "X=model.onnx"], "not a .npy file"),
        (["--input", "X=absent.npy"], "No such file"),
        (["--input", "good.npy"], "X=x.npy"),
        (["--dim", "batch=1"], "no input has a dimension"),
        (["--dim", "N=2", "--input", "X=good.npy"], "the file of input 'X' makes it 1"),
        (["--dim", "N=-1"], "batch=4"),
        (["--dim", "N=99999999999999"], "larger than"),
        (["--seed", "one"], "whole number"),
        (["--ops-library", "absent.so"], "cannot load the operators"),
        (["--save", "model.onnx/below"], "cannot make the folder"),
    ],
)
def test_bad_flags_are_explained(arguments, message):
    np.save("good.npy", np.zeros((1, 16), np.float32))
    np.save("double.npy", np.zeros((1, 16)))
    np.save("objects.npy", np.array([None]))
    Path("cut.npy").write_bytes(Path("good.npy").read_bytes()[:-1])
    assert message in cli("run", write(unary("Y = Neg(X)")), *arguments, code=2).err


def constant(name, number, dtype="float"):
    return f"{name} = Constant<value = {dtype} {{{number}}}>()"


@pytest.mark.parametrize(
    ("before", "after", "dtype", "code"),
    [
        ("Y = Softplus(X)", f"E = Exp(X) {constant('C', 1)} S = Add(E, C) Y = Log(S)", "float", 0),
        ("Y = Softsign(X)", "A = Abs(X) D = Sign(A) S = Add(A, D) Y = Div(X, S)", "float", 1),  # NaN at 0 alone
        ("Y = LeakyRelu<alpha = 0.2>(X)", "Y = LeakyRelu<alpha = 0.201>(X)", "float", 1),
        ("Y = Relu(X)", f"{constant('L', 0)} {constant('H', 5)} Y = Clip(X, L, H)", "float", 1),
        (f"{constant('C', 1e-12)} Y = Mul(X, C)", f"{constant('C', 2e-12)} Y = Mul(X, C)", "float", 1),
        ("Y = Sqrt(X)", "Y = Sqrt(X)", "float", 0),
        ("Y = Sqrt(X)", "A = Abs(X) Y = Sqrt(A)", "float", 1),
        ("A = Abs(X) Y = Sqrt(A)", "Y = Sqrt(X)", "float", 1),
        ("Z = Sub(X, X) Y = Reciprocal(Z)", "Z = Sub(X, X) R = Reciprocal(Z) Y = Neg(R)", "float", 1),
        ("Y = Identity(X)", "Y = Mul(X, X)", "int64", 1),
        ("Y = Identity(X)", "Y = Abs(X)", "int64", 1),
        (f"{constant('Y', 2**60, 'int64')}", f"{constant('Y', 2**60 + 1, 'int64')}", "int64", 1),
        ("Y = RandomNormalLike(X)", "A = Neg(X) Y = RandomNormalLike(A)", "float", 0),
        ("Y = RandomNormalLike(X)", "Y = RandomUniformLike(X)", "float", 1),
        ("Y = Identity(X)", "Y = Concat<axis = 0>(X, X)", "float", 1),
    ],
)
def test_verify_tells_same_from_different(before, after, dtype, code):
    outcome = verify(unary(before, dtype), unary(after, dtype), code=(0, 1))
    assert outcome.code == code, outcome.out + outcome.err
    assert ("differs" if code else "agrees") in outcome.out


@pytest.mark.parametrize("sizes", ["S = Constant<value_ints = [3, 3]>()", "T = Transpose(X) S = Shape(T)"])
def test_a_size_that_is_built_in_or_mixed_up_is_noticed(sizes):
    before = model_of("(float[N,M] X) => (float[N,M] Y) { Y = Identity(X) }")
    after = model_of(f"(float[N,M] X) => (float[N,M] Y) {{ {sizes} Y = Reshape(X, S) }}")
    models = [write(before, "a.onnx"), write(after, "b.onnx")]
    cli("verify", *models, code=1)
    cli("verify", *models, "--dim", "N=3", "--dim", "M=3")


def test_the_errors_are_what_numpy_finds_and_tolerances_apply():
    np.save("x.npy", np.arange(1, 17, dtype=np.float32)[None])
    models = unary("Y = Identity(X)"), unary(f"{constant('C', 0.5)} Y = Add(X, C)")
    given = ("--input", "X=x.npy")
    (output,) = json.loads(verify(*models, *given, "--format", "json", code=1).out)["outputs"]
    assert (output["absolute_error"], output["relative_error"], output["differing"]) == (0.5, 0.5, 16)
    for flag in ("--atol", "--rtol"):
        verify(*models, *given, flag, 0.5)
        verify(*models, *given, flag, 0.49, code=1)


def test_outputs_that_are_all_nan_prove_little():
    model = unary("Z = Sub(X, X) Y = Div(Z, Z)")
    assert "proves little" in verify(model, model).err


def test_maps_in_sequences_are_compared():
    def classifier(operator, labels):
        model = model_of(
            f"""(float[N,2] X) => (seq(map(string, float)) Y) {{
                P = {operator}(X) Y = ai.onnx.ml.ZipMap<classlabels_strings = {json.dumps(labels)}>(P) }}""",
            imports=["ai.onnx.ml"],
        )
        return model

    usual = classifier("Softmax", ["no", "yes"])
    verify(usual, usual)
    assert "Y[0].values" in verify(usual, classifier("Sigmoid", ["no", "yes"]), code=1).err
    assert "Y[0].keys" in verify(usual, classifier("Softmax", ["no", "yes!"]), code=1).err


@pytest.mark.parametrize(
    ("after", "code", "message"),
    [
        ("(float[N] P) => (float[N] Q, float[N] Z) { Q = Neg(P) Z = Abs(P) }", 0, "'Q' is taken for 'Y'"),
        ("(float[5] X) => (float[5] Z, float[5] Y) { Y = Neg(X) Z = Abs(X) }", 0, "another place"),
        ("(float[N] X) => (float[N] Y) { Y = Neg(X) }", 1, "no output 'Z'"),
        ("(float[N] X, float[N] W) => (float[N] Y, float[N] Z) { Y = Neg(X) Z = Abs(W) }", 1, "needs an input 'W'"),
        ("(double[N] X) => (double[N] Y, double[N] Z) { Y = Neg(X) Z = Abs(X) }", 1, "fails on inputs"),
        ("(float[N] X) => (float[N] Y, float[N] Z, float[N] M) { Y = Neg(X) Z = Abs(X) M = Exp(X) }", 0, "is new"),
    ],
)
def test_changes_of_the_interface(after, code, message):
    before = model_of("(float[N] X) => (float[N] Y, float[N] Z) { Y = Neg(X) Z = Abs(X) }")
    assert message in verify(before, model_of(after), code=code).err


def test_the_flag_follows_a_cut_through_the_model():
    model = write(unary("A = Exp(X) B = Neg(A) C = Sin(B) Y = Abs(C)"))
    assert "1 output agrees" in cli("extract", "--inputs", "A", "--outputs", "C", "--verify", model).err
    assert "4 outputs agree" in cli("tap", "--node", "*", "--verify", model).err


def test_the_flag_names_the_first_wrong_value_and_its_rule():
    Path("wrong.yaml").write_text("rules: [{name: mistaken, match: Y = Relu(X), replace: Y = Abs(X)}]")
    model = write(unary("A = Sin(X) B = Relu(A) C = Exp(B) Y = Neg(C)"))
    err = cli("apply", "-r", "wrong.yaml", "--verify", model, "-o", "result.onnx", code=1).err
    assert "first value that differs: 'B'" in err and "the rule 'mistaken'" in err
    assert not Path("result.onnx").exists()


@pytest.mark.parametrize("command", ["run", "verify"])
def test_a_model_that_would_crash_the_runtime_is_refused(command):
    paths = [write(unary('Y = Sum(X, "")'))] * (2 if command == "verify" else 1)
    assert "omitted-value" in cli(command, *paths, code=2).err


def test_a_result_that_does_not_load_is_told_from_its_input():
    Path("rule.yaml").write_text("rules: [{name: own, match: Neg(X), imports: {acme: 1}, replace: acme.Neg(X)}]")
    outcome = cli("apply", "-r", "rule.yaml", "--verify", write(unary("Y = Neg(X)")), "-o", "out.onnx", code=1)
    assert "the original runs, but after the rewrite ONNX Runtime" in outcome.err
    assert not Path("out.onnx").exists()


SUM = "(float[2] A, float[2] B) => (float[2] Y) { T = Add(A, B) Y = Identity(T) }"


@pytest.mark.parametrize("command", [["run"], ["verify", "model.onnx"], ["simplify", "--verify"]])
def test_an_input_that_the_archive_lacks_gets_one_warning(command):
    np.savez("part.npz", A=np.ones(2, np.float32))
    err = cli(*command, write(model_of(SUM)), "--inputs", "part.npz").err
    assert err.count("input-made-up") == 1
    assert "part.npz: has no input 'B'" in err


def test_a_saved_archive_repeats_the_run():
    cli("run", write(model_of(SUM)), "--seed", 5, "--save", "first.npz")
    cli("run", "model.onnx", "--inputs", "first.npz", "--save", "second.npz")
    first, second = dict(np.load("first.npz")), dict(np.load("second.npz"))
    assert list(first) == ["in/A", "in/B", "out/Y"]
    assert_arrays_match([first["out/Y"], second["out/Y"]], [first["in/A"] + first["in/B"]] * 2)


def test_the_archive_of_inputs_is_not_saved_over():
    np.savez("data.npz", A=np.ones(2, np.float32), B=np.ones(2, np.float32))
    before = Path("data.npz").read_bytes()
    assert "file-clash" in cli("run", write(model_of(SUM)), "--inputs", "data.npz", "--save", "data.npz", code=2).err
    assert Path("data.npz").read_bytes() == before


def test_the_seed_of_a_rewrite_chooses_its_inputs():
    wrong = ["apply", "-e", "Add(A, B) -> Sub(A, B)", "--verify", write(model_of(SUM))]
    errors = [cli(*wrong, "--seed", seed, code=1).err for seed in (1, 2, 1)]
    assert errors[0] == errors[2] != errors[1]
