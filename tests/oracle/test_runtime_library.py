"""Finding ONNX Runtime, and our declarations of its interface against its real header."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from harness import PROGRAM, ROOT, cli, model_of, rewrite, write

PACKAGES = Path(onnxruntime.__file__).parents[1]
(WHEEL_LIBRARY,) = PACKAGES.glob("onnxruntime/capi/libonnxruntime.*")
BARE = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS") or name == "TMPDIR"}

FACTS = """
#include "runtime/ort_api.h"
#include "ir/dtype.h"
#include <onnxruntime_c_api.h>

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours);
#define SLOT(slot, name, result, parameters) SAME(offsetof(OrtApi, name), slot * sizeof(void *))
#define FIELD(name) SAME(offsetof(orw_ort_operator, name), offsetof(OrtCustomOp, name))

ORW_ORT_SLOTS(SLOT) ORW_ORT_LATER_SLOTS(SLOT)
FIELD(version) FIELD(CreateKernel) FIELD(GetName) FIELD(GetExecutionProviderType) FIELD(GetInputType)
FIELD(GetInputTypeCount) FIELD(GetOutputType) FIELD(GetOutputTypeCount) FIELD(KernelCompute) FIELD(KernelDestroy)
FIELD(GetInputCharacteristic) FIELD(GetOutputCharacteristic) FIELD(GetInputMemoryType)
SAME(0, ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED) SAME(0, INPUT_OUTPUT_REQUIRED) SAME(0, OrtMemTypeDefault)
SAME(sizeof(orw_ort_operator) >= sizeof(OrtCustomOp), 1)
SAME(offsetof(orw_ort_base, GetVersionString), offsetof(OrtApiBase, GetVersionString))
SAME(ORW_ORT_LOG_FATAL, ORT_LOGGING_LEVEL_FATAL)
SAME(ORW_ORT_NO_OPTIMISATION, ORT_DISABLE_ALL)
SAME(ORW_ORT_TENSOR, ONNX_TYPE_TENSOR)
SAME(ORW_ORT_SEQUENCE, ONNX_TYPE_SEQUENCE)
SAME(ORW_ORT_MAP, ONNX_TYPE_MAP)
SAME(ORW_BFLOAT16, ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16)
SAME(ORW_ORT_LAST_SHARED_DTYPE, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT4E2M1)
"""

TWICE = """
#include <onnxruntime_c_api.h>

static const OrtApi *api;
static void *create(const OrtCustomOp *op, const OrtApi *given, const OrtKernelInfo *info) { return &api; }
static void destroy(void *kernel) {}
static const char *name(const OrtCustomOp *op) { return "Twice"; }
static const char *provider(const OrtCustomOp *op) { return NULL; }
static size_t one(const OrtCustomOp *op) { return 1; }
static OrtCustomOpInputOutputCharacteristic required(const OrtCustomOp *op, size_t i) { return INPUT_OUTPUT_REQUIRED; }
static ONNXTensorElementDataType type(const OrtCustomOp *op, size_t i) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }

static void compute(void *kernel, OrtKernelContext *context)
{
    OrtValue *input, *output;
    float *x, *y;
    api->KernelContext_GetInput(context, 0, (const OrtValue **)&input);
    api->KernelContext_GetOutput(context, 0, (int64_t[]){4}, 1, &output);
    api->GetTensorMutableData(input, (void **)&x);
    api->GetTensorMutableData(output, (void **)&y);
    for (int i = 0; i < 4; i++) y[i] = 2 * x[i];
}

static OrtCustomOp twice = {8, create, name, provider, type, one, type, one, compute, destroy, required, required};

OrtStatus *RegisterCustomOps(OrtSessionOptions *options, const OrtApiBase *base)
{
    static OrtCustomOpDomain *domain;
    api = base->GetApi(14);
    if (!domain) {
        api->CreateCustomOpDomain("acme", &domain);
        api->CustomOpDomain_Add(domain, &twice);
    }
    return api->AddCustomOpDomain(options, domain);
}
"""


@pytest.fixture(scope="module")
def conda_prefix():
    """conda-forge's onnxruntime-cpp, installed on first use."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix = Path(os.environ.get("ONNXRW_ORT_PREFIX") or cache / "onnxrw/onnxruntime-cpp")
    if not (prefix / "include/onnxruntime").exists():
        command = ["micromamba", "create", "-q", "-y", "-p", prefix, "-c", "conda-forge", "onnxruntime-cpp>=1.24"]
        subprocess.run(command, check=True)
    return prefix


def assert_runs(environment, program=PROGRAM):
    model = model_of("(float[4] X) => (int64[1] Y) { Y = ArgMax(X) }")
    rewrite(model, "hook", "--op", "ArgMax", "--side", "outputs")
    for command, expected in ((["run"], "ArgMax_0_hkd"), (["verify", "model.onnx"], "agrees")):
        process = subprocess.run(
            [program, *command, "result.onnx"], env=BARE | environment, capture_output=True, text=True, check=False
        )
        assert process.returncode == 0 and expected in process.stdout, process.stderr


def python_environment():
    """A folder laid out as a virtual environment that has the wheel."""
    prefix = Path("an [odd] name").resolve()
    (prefix / "lib/python3.99").mkdir(parents=True)
    (prefix / "lib/python3.99/site-packages").symlink_to(PACKAGES)
    (prefix / "bin").mkdir()
    (prefix / "bin/python3").symlink_to(shutil.which("false"))
    return prefix


@pytest.mark.conda
def test_our_declarations_match_the_header(conda_prefix):
    (header,) = conda_prefix.glob("include/**/onnxruntime_c_api.h")
    command = ["cc", "-fsyntax-only", "-I", ROOT / "src", "-I", header.parent, "-x", "c", "-"]
    process = subprocess.run(command, input=FACTS, capture_output=True, text=True, check=False)
    assert process.returncode == 0, process.stderr


@pytest.mark.conda
def test_a_library_of_operators_serves_run_and_verify(conda_prefix):
    (header,) = conda_prefix.glob("include/**/onnxruntime_c_api.h")
    # Unloaded, the library would lose its domain, which LeakSanitizer reports.
    command = ["cc", "-w", "-shared", "-fPIC", "-Wl,-z,nodelete", "-I", header.parent, "-o", "ops.so", "-x", "c", "-"]
    subprocess.run(command, input=TWICE, text=True, check=True)
    model = model_of("(float[4] X) => (float[4] Y) { T = acme.Twice(X) Y = Neg(T) }", imports=["acme"])
    common = [write(model), "--ops-library", "ops.so"]
    cli("run", "--save", "values", *common)
    np.testing.assert_array_equal(np.load("values/Y.npy"), -2 * np.load("values/X.npy"))
    cli("hook", "--node", "*", "--verify", *common)
    cli("apply", "-e", "acme.Twice(X) -> X + X", "--verify", *common)
    assert "results-differ" in cli("apply", "-e", "acme.Twice(X) -> X * X", "--verify", *common, code=1).err


@pytest.mark.conda
def test_the_library_of_conda_forge(conda_prefix):
    assert_runs({"CONDA_PREFIX": str(conda_prefix)})


@pytest.mark.parametrize(("variable", "below"), [("VIRTUAL_ENV", ""), ("CONDA_PREFIX", ""), ("PATH", "bin")])
def test_the_wheel_in_a_python_environment(variable, below):
    assert_runs({variable: str(python_environment() / below)})


def test_the_wheel_beside_the_program():
    assert_runs({}, shutil.copy(PROGRAM, python_environment() / "bin"))


def test_the_library_by_name_and_on_the_loaders_path():
    assert_runs({"ONNXRW_ORT_LIBRARY": str(WHEEL_LIBRARY)})
    Path("libonnxruntime.so.1").symlink_to(WHEEL_LIBRARY)
    assert_runs({"LD_LIBRARY_PATH": os.getcwd()})


def test_the_runtime_keeps_no_telemetry():
    home = Path("home").resolve()
    home.mkdir()
    assert_runs({"ONNXRW_ORT_LIBRARY": str(WHEEL_LIBRARY), "HOME": str(home), "TMPDIR": str(home)})
    assert os.listdir(home) == []


def test_without_the_runtime_it_says_how_to_get_it():
    outcome = cli("run", ROOT / "docs/examples/model.onnx", code=2, env=BARE | {"ONNXRW_ORT_LIBRARY": "./absent.so"})
    assert "absent.so" in outcome.err and "pip install onnxruntime" in outcome.err
