"""The models that the benchmark works on. Each maps `input` to `output`, and has a Conv named `probe`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

PROBE = "probe"
STANDARD = helper.make_opsetid("", 17)
LOCAL = helper.make_opsetid("blocks", 1)
# Expansion, channels, repeats and stride of each stage, at a width of 0.35.
MOBILENET_STAGES = [
    (1, 8, 1, 1),
    (6, 8, 2, 2),
    (6, 16, 3, 2),
    (6, 24, 4, 2),
    (6, 32, 3, 1),
    (6, 56, 3, 2),
    (6, 112, 1, 1),
]


class Network:
    """A graph under construction, which starts with the probe."""

    def __init__(self, shape: Sequence[int]) -> None:
        self.shape = shape
        self.random = np.random.default_rng(1)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []
        self.stem = self.conv("input", shape[1], shape[1])
        self.nodes[0].name = PROBE

    def constant(self, values: Any) -> str:
        self.weights.append(numpy_helper.from_array(np.asarray(values, np.float32), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def weight(self, *shape: int) -> str:
        return self.constant(self.random.uniform(0.5, 1.5, shape) / np.prod(shape[1:]))

    def node(self, op_type: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(op_type, inputs, [output], f"{op_type}_{len(self.nodes)}", **attributes))
        return output

    def conv(self, x: str, inputs: int, outputs: int, size: int = 1, stride: int = 1, group: int = 1) -> str:
        kernel, bias = self.weight(outputs, inputs // group, size, size), self.weight(outputs)
        window = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        return self.node("Conv", x, kernel, bias, group=group, **window)

    def save(self, path: Path, shape: Sequence[int] = (), functions: Sequence[onnx.FunctionProto] = ()) -> None:
        self.nodes[-1].output[0] = "output"
        source = helper.make_tensor_value_info("input", TensorProto.FLOAT, self.shape)
        result = helper.make_tensor_value_info("output", TensorProto.FLOAT, shape or self.shape)
        graph = helper.make_graph(self.nodes, path.stem, [source], [result], self.weights)
        imports = [STANDARD, LOCAL] if functions else [STANDARD]
        model = helper.make_model(graph, ir_version=8, opset_imports=imports, functions=functions)
        path.write_bytes(model.SerializeToString())


def mobilenet(path: Path, classes: int) -> None:
    """MobileNetV2 with random weights, and its normalisations folded as an exporter leaves them."""
    net = Network([1, 3, 224, 224])

    def relu6(x: str) -> str:
        bounds = [net.node("Constant", value=numpy_helper.from_array(np.array(end, np.float32))) for end in (0, 6)]
        return net.node("Clip", x, *bounds)

    width = 16
    x = relu6(net.conv(net.stem, 3, width, 3, 2))
    for expansion, channels, repeats, stride in MOBILENET_STAGES:
        for repeat in range(repeats):
            hidden = width * expansion
            y = relu6(net.conv(x, width, hidden)) if expansion > 1 else x
            y = relu6(net.conv(y, hidden, hidden, 3, 1 if repeat else stride, hidden))
            y = net.conv(y, hidden, channels)
            x, width = net.node("Add", x, y) if repeat else y, channels
    features = net.node("Flatten", net.node("GlobalAveragePool", relu6(net.conv(x, width, 1280))))
    net.node("Gemm", features, net.weight(classes, 1280), net.weight(classes), transB=1)
    net.save(path, [1, classes])


def chain(path: Path, nodes: int) -> None:
    """Small elementwise nodes. A tenth are LeakyRelu, and a tenth are Identity, for an optimiser to remove."""
    net = Network([1, 4, 2, 2])
    gain, offset = net.weight(4, 1, 1), net.weight(4, 1, 1)
    x = net.stem
    for block in range(nodes // 10):
        y = net.node("Add", net.node("Mul", x, gain), offset)
        y = net.node("LeakyRelu", net.node("Neg", y), alpha=(0.25, 4.0)[block % 2])
        y = net.node("Div", net.node("Identity", net.node("Sub", y, offset)), gain)
        x = net.node("Add", net.node("Neg", net.node("Sub", y, gain)), offset)
    net.save(path)


def calls(path: Path, count: int) -> None:
    """Calls of a function of six nodes, four of them from a second function to which it passes an attribute."""
    header = '<domain: "blocks", opset_import: ["" : 17, "blocks" : 1]>'
    functions = [
        "Half <leak> (x, c) => (y) { s = Sub(x, c)  y = LeakyRelu<alpha: float = @leak>(s) }",
        """Whole <leak> (x, c) => (y) {
            p = blocks.Half<leak: float = @leak>(x, c)  n = Neg(p)
            q = blocks.Half<leak: float = @leak>(n, c)  y = Neg(q)
        }""",
    ]
    net = Network([1, 4, 2, 2])
    x, offset = net.stem, net.weight(4, 1, 1)
    for index in range(count):
        x = net.node("Whole", x, offset, domain=LOCAL.domain, leak=(0.25, 4.0)[index % 2])
    net.save(path, functions=[onnx.parser.parse_function(header + text) for text in functions])


def save_layers(path: Path, count: int, store: Callable[[TensorProto, bytes], None]) -> None:
    """Layers of Conv and LeakyRelu with 1 MiB of weights each, which `store` puts in their place."""
    net = Network([1, 512, 2, 2])
    x, bias = net.stem, net.weight(512)
    for index in range(1, count):
        kernel = TensorProto(name=f"kernel{index}", data_type=TensorProto.FLOAT, dims=[512, 512, 1, 1])
        store(kernel, (net.random.random(512 * 512, np.float32) / 256).tobytes())
        net.weights.append(kernel)
        x = net.node("LeakyRelu", net.node("Conv", x, kernel.name, bias), alpha=0.1)
    net.save(path)


def embedded(path: Path, mebibytes: int) -> None:
    """Weights inside the model's file."""
    save_layers(path, mebibytes, lambda tensor, data: setattr(tensor, "raw_data", data))


def external(path: Path, mebibytes: int) -> None:
    """Weights in a side file."""
    with side_file(path).open("wb") as file:

        def append(tensor: TensorProto, data: bytes) -> None:
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=side_file(path).name)
            tensor.external_data.add(key="offset", value=str(file.tell()))
            tensor.external_data.add(key="length", value=str(file.write(data)))

        save_layers(path, mebibytes, append)


def side_file(path: Path) -> Path:
    return path.with_suffix(".onnx.data")
