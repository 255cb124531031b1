"""The built-in runners of `onnxrw fit`. Each runs an ONNX model on the CPU, in float32 and on one thread.

usage: adapters.py RUNTIME MODEL.onnx INPUTS.npz OUTPUTS.npz
       adapters.py RUNTIME                 (as a worker, with the three paths on each line of standard input)
"""

import ctypes
import importlib
import mmap
import os
import signal
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NOT_INSTALLED = 69  # the exit code that tells onnxrw that no model is at fault
END_OF_ANSWER = "onnxrw: done"

# Importing either tool package reports its use over the network, and MNN's also runs pip.
BARRED_MODULES = ("openvino.tools.ovc", "openvino_telemetry", "MNN.tools")
ENVIRONMENT = {"RUST_BACKTRACE": "0", "ORT_DISABLE_TELEMETRY": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# Protobuf's wire types, and ONNX's field numbers.
VARINT, DELIMITED, FIXED_SIZES = 0, 2, {1: 8, 5: 4}
MODEL_GRAPH, GRAPH_INPUT, GRAPH_OUTPUT, VALUE_NAME = 7, 11, 12, 1


@dataclass
class Request:
    model: str
    inputs: dict[str, Any]  # arrays, in the model's order
    output_names: list[str]


def load(module: str) -> Any:
    return importlib.import_module(module)


def on_onnxruntime(request: Request) -> list[Any]:
    runtime = load("onnxruntime")
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.InferenceSession(request.model, options, providers=["CPUExecutionProvider"])
    return list(session.run(request.output_names, request.inputs))


def on_openvino(request: Request) -> list[Any]:
    exact = {"EXECUTION_MODE_HINT": "ACCURACY", "INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    compiled = load("openvino").Core().compile_model(request.model, "CPU", exact)
    # An input that is also an output loses its name, and one that nothing reads loses its place.
    arrays = list(request.inputs.values())
    if len(compiled.inputs) < len(arrays):
        arrays = [array for name, array in request.inputs.items() if any(name in p.names for p in compiled.inputs)]
    return list(compiled(arrays).to_tuple())


def on_opencv(request: Request) -> list[Any]:
    cv2 = load("cv2")
    cv2.setNumThreads(1)
    network = cv2.dnn.readNetFromONNX(request.model)
    for name, array in request.inputs.items():
        network.setInput(cv2.Mat(array, wrap_channels=False), name)  # or a last axis would count as channels
    return list(network.forward(request.output_names))


def on_tract(request: Request) -> list[Any]:
    tract = load("tract")
    parsed = tract.onnx().load(request.model)
    arrays = [request.inputs[parsed.input_name(index)] for index in range(parsed.input_count())]
    results = []
    for tensor in parsed.into_model().into_runnable().run(arrays):
        try:
            results.append(tensor.to_numpy())
        except tract.TractError:  # what comes from a shape has tract's own type for dimensions
            results.append(tensor.convert_to(tract.DatumType.I64).to_numpy())
    return results


def on_mnn(request: Request) -> list[Any]:
    mnn, numpy = load("MNN"), load("numpy")
    converted = Path("converted.mnn")
    load("_tools").mnnconvert(["mnnconvert", "-f", "ONNX", "--modelFile", request.model, "--MNNModel", str(converted)])
    if not converted.exists():
        raise RuntimeError  # the converter has said why
    variables = []
    for array in request.inputs.values():
        # MNN has these three types only.
        stored, element = ("float32", mnn.expr.float) if array.dtype.kind == "f" else ("int32", mnn.expr.int)
        if array.dtype.name == "uint8":
            stored, element = "uint8", mnn.expr.uint8
        variables.append(mnn.expr.const(array.astype(stored), array.shape, mnn.expr.NCHW, element))
    module = mnn.nn.load_module_from_file(
        str(converted), list(request.inputs), request.output_names, precision_mode=mnn.expr.PrecisionMode.High
    )
    return [numpy.array(mnn.expr.convert(result, mnn.expr.NCHW).read()) for result in module.forward(variables)]


@dataclass
class Adapter:
    run: Callable[[Request], list[Any]]
    package: str
    modules: tuple[str, ...]


ADAPTERS = {
    "mnn": Adapter(on_mnn, "MNN", ("_tools", "MNN")),
    "onnxruntime": Adapter(on_onnxruntime, "onnxruntime", ("onnxruntime",)),
    "opencv": Adapter(on_opencv, "opencv-python-headless", ("cv2",)),
    "openvino": Adapter(on_openvino, "openvino", ("openvino",)),
    "tract": Adapter(on_tract, "tract", ("tract",)),
}


def prepare(adapter: Adapter) -> None:
    os.environ.update(ENVIRONMENT)
    for module in BARRED_MODULES:
        sys.modules[module] = None  # type: ignore[assignment]
    try:
        for module in ("zipfile", "numpy", *adapter.modules):
            load(module)
    except ImportError as error:
        sys.stderr.write(f"{sys.executable} needs `pip install numpy {adapter.package}`: {error}\n")
        sys.exit(NOT_INSTALLED)


def read_varint(message: memoryview, start: int) -> tuple[int, int]:
    """The number, and where it ends."""
    end = start
    while message[end] >= 0x80:
        end += 1
    return sum((byte & 0x7F) << 7 * index for index, byte in enumerate(message[start : end + 1])), end + 1


def fields(message: memoryview, number: int) -> Iterator[memoryview]:
    """The texts or messages in one field of a protobuf message."""
    at = 0
    while at < len(message):
        tag, at = read_varint(message, at)
        size = FIXED_SIZES.get(tag & 7, 0)
        if tag & 7 == VARINT:
            _, at = read_varint(message, at)
        elif tag & 7 == DELIMITED:
            size, at = read_varint(message, at)
        if tag == number << 3 | DELIMITED:
            yield message[at : at + size]
        at += size


def declared_names(model: Path, field: int) -> list[str]:
    """The onnx package would read every weight, and takes longer to import than most models take to run."""
    with model.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    values = (value for graph in fields(content, MODEL_GRAPH) for value in fields(graph, field))
    return [str(name, "utf-8") for value in values for name in fields(value, VALUE_NAME)]


def named_arrays(name: str, result: Any) -> dict[str, Any]:
    """A sequence is stored as its items, and a map as its keys and its values."""
    if isinstance(result, dict):
        return {f"{name}.keys": list(result), f"{name}.values": list(result.values())}
    if isinstance(result, list):
        items = (named_arrays(f"{name}[{index}]", item) for index, item in enumerate(result))
        return {key: array for item in items for key, array in item.items()}
    if result is None:
        raise RuntimeError(f"the runtime gave nothing for '{name}'")
    return {name: result.astype(str) if result.dtype.kind == "O" else result}


def answer(adapter: Adapter, model: Path, inputs: Path, outputs: Path) -> None:
    numpy = load("numpy")
    given = numpy.load(inputs)
    arrays = {name: given[name] for name in declared_names(model, GRAPH_INPUT) if name in given}
    request = Request(str(model), arrays, declared_names(model, GRAPH_OUTPUT))
    os.chdir(outputs.parent)  # MNN leaves files in the working folder
    results = adapter.run(request)
    if len(results) != len(request.output_names):
        raise RuntimeError(f"the runtime gave {len(results)} of {len(request.output_names)} outputs")
    stored: dict[str, Any] = {}
    for name, result in zip(request.output_names, results, strict=True):
        stored |= named_arrays(f"out/{name}", result)
    numpy.savez(outputs, **stored)


def answer_or_explain(adapter: Adapter, paths: list[str]) -> int:
    try:
        answer(adapter, *(Path(path).absolute() for path in paths))
    except Exception as error:  # the runtimes share no narrower class
        sys.stderr.write(" ".join(str(error).split()) + "\n")
        return 1
    return 0


def serve(adapter: Adapter) -> None:
    """Each model gets a copy of this process, which saves the imports and keeps one model's damage from the next."""
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            code = answer_or_explain(adapter, line.rstrip("\n").split("\t"))
            ctypes.CDLL(None).fflush(None)  # what the runtime printed may say why it failed
            os._exit(code)  # unloading the runtime would take longer than most models
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if code < 0:  # dying of the same signal tells onnxrw that it was a crash
            signal.raise_signal(-code)
        sys.stdout.write(f"\n{END_OF_ANSWER}\n")
        sys.stdout.flush()


def main() -> int:
    if len(sys.argv) not in (2, 5) or sys.argv[1] not in ADAPTERS:
        sys.exit(__doc__)
    adapter = ADAPTERS[sys.argv[1]]
    prepare(adapter)
    if len(sys.argv) == 5:
        return answer_or_explain(adapter, sys.argv[2:])
    serve(adapter)
    return 0


if __name__ == "__main__":
    sys.exit(main())
