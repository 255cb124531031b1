"""The contrib pack must give what numpy gives, with standard operators alone."""

import numpy as np
import pytest
from harness import model_of, rewrite, run

OPSETS = [11, 12, 17, 23]


def lowered(text, opset):
    after = rewrite(model_of(text, opset, imports=["ai.onnx.contrib"]), "apply", "-r", "contrib")
    assert [entry.domain for entry in after.opset_import] == [""]
    return after


@pytest.mark.parametrize("opset", OPSETS)
@pytest.mark.parametrize("shape", ["N,N", "?,?", "4,4"])
def test_inverse(opset, shape):
    after = lowered(f"(float[{shape}] X) => (float[{shape}] Y) {{ Y = ai.onnx.contrib.Inverse(X) }}", opset)
    random = np.random.default_rng(0)
    tiny_pivots = np.eye(4)[::-1] + 1e-20 * np.eye(4)
    others = [] if shape == "4,4" else [random.normal(size=(size, size)) for size in (1, 2, 40)]
    for matrix in (np.roll(np.eye(4), 1, 0), tiny_pivots, *others):
        x = matrix.astype(np.float32)
        np.testing.assert_allclose(run(after, {"X": x})[0], np.linalg.inv(x.astype(np.float64)), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("opset", OPSETS)
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("is_constant", [True, False])
def test_argsort_puts_the_later_of_equals_first(opset, axis, is_constant):
    ports = f"(float[N,M] X) => (int64[N,M] Y) <int64 A = {{{axis}}}>"
    ports = ports if is_constant else "(float[N,M] X, int64 A) => (int64[N,M] Y)"
    after = lowered(ports + " { Y = ai.onnx.contrib.ArgSort(X, A) }", opset)
    x = np.random.default_rng(0).integers(-3, 4, (5, 9)).astype(np.float32)
    (y,) = run(after, {"X": x} if is_constant else {"X": x, "A": np.array(axis)})
    np.testing.assert_array_equal(y, np.flip(np.argsort(x, axis, kind="stable"), axis), strict=True)
