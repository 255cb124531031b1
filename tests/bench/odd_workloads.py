"""Models of odd proportions, on which a careless algorithm takes far more than the job's size."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import workloads
from onnx import TensorProto, helper, numpy_helper

RANDOM = np.random.default_rng(1)
Shapes = dict[str, Sequence[int]]


def weight(name: str, *shape: int) -> TensorProto:
    return numpy_helper.from_array(RANDOM.random(shape, np.float32), name)


def declared(shapes: Shapes, element: int) -> list[onnx.ValueInfoProto]:
    return [helper.make_tensor_value_info(name, element, shape) for name, shape in shapes.items()]


def save(
    path: Path, nodes: Sequence[onnx.NodeProto], weights: Sequence[TensorProto], inputs: Shapes, outputs: Shapes
) -> None:
    graph = helper.make_graph(
        nodes, path.stem, declared(inputs, TensorProto.FLOAT), declared(outputs, TensorProto.FLOAT), weights
    )
    imports = [workloads.STANDARD] + [helper.make_opsetid(node.domain, 3) for node in nodes if node.domain]
    path.write_bytes(helper.make_model(graph, ir_version=8, opset_imports=imports).SerializeToString())


def index(number: int) -> TensorProto:
    return numpy_helper.from_array(np.array(number), f"index{number}")


def unrolled_rnn(path: Path, steps: int) -> None:
    """Each step takes its own row of the input, so its gradient touches one row of many."""
    nodes = [helper.make_node("Identity", ["start"], ["h0"])]
    for step in range(steps):
        nodes += [
            helper.make_node("Gather", ["x", f"index{step}"], [f"x{step}"]),
            helper.make_node("MatMul", [f"h{step}", "W"], [f"m{step}"]),
            helper.make_node("Add", [f"m{step}", f"x{step}"], [f"s{step}"]),
            helper.make_node("Tanh", [f"s{step}"], [f"h{step + 1}"]),
        ]
    weights = [weight("W", 256, 256), weight("start", 4, 256), *map(index, range(steps))]
    save(path, nodes, weights, {"x": [steps, 4, 256]}, {f"h{steps}": [4, 256]})


def stacked_weight(path: Path, layers: int) -> None:
    """One tensor holds 1 MiB for each layer, which takes its own with a Gather."""
    nodes = []
    for layer in range(layers):
        nodes += [
            helper.make_node("Gather", ["stack", f"index{layer}"], [f"w{layer}"]),
            helper.make_node("MatMul", [f"h{layer}", f"w{layer}"], [f"h{layer + 1}"]),
        ]
    weights = [weight("stack", layers, 512, 512), *map(index, range(layers))]
    save(path, nodes, weights, {"h0": [1, 512]}, {f"h{layers}": [1, 512]})


def many_folds(path: Path, count: int) -> None:
    """Weights of 56 KB, each behind a Transpose."""
    nodes = []
    for layer in range(count):
        nodes += [
            helper.make_node("Transpose", [f"w{layer}"], [f"t{layer}"]),
            helper.make_node("Add", [f"h{layer}", f"t{layer}"], [f"s{layer}"]),
            helper.make_node("Relu", [f"s{layer}"], [f"h{layer + 1}"]),
        ]
    weights = [weight(f"w{layer}", 100, 140) for layer in range(count)]
    save(path, nodes, weights, {"h0": [140, 100]}, {f"h{count}": [140, 100]})


def tree_ensemble(path: Path, trees: int) -> None:
    """Full trees of 255 nodes, all in the attributes of one node."""
    places = np.tile(np.arange(255), trees)
    owners = np.repeat(np.arange(trees), 255)
    is_leaf = places >= 127
    node = helper.make_node(
        "TreeEnsembleRegressor",
        ["x"],
        ["y"],
        domain="ai.onnx.ml",
        n_targets=1,
        nodes_treeids=owners.tolist(),
        nodes_nodeids=places.tolist(),
        nodes_featureids=(places % 32).tolist(),
        nodes_modes=[b"LEAF" if leaf else b"BRANCH_LEQ" for leaf in is_leaf],
        nodes_values=RANDOM.random(len(places)).tolist(),
        nodes_truenodeids=np.where(is_leaf, 0, 2 * places + 1).tolist(),
        nodes_falsenodeids=np.where(is_leaf, 0, 2 * places + 2).tolist(),
        target_treeids=owners[is_leaf].tolist(),
        target_nodeids=places[is_leaf].tolist(),
        target_ids=[0] * int(is_leaf.sum()),
        target_weights=RANDOM.random(is_leaf.sum()).tolist(),
    )
    save(path, [node], [], {"x": [1, 32]}, {"y": [1, 1]})


def wide_split(path: Path, outputs: int) -> None:
    parts = [f"part{number}" for number in range(outputs)]
    nodes = [helper.make_node("Split", ["x"], parts), helper.make_node("Sum", parts, ["y"])]
    save(path, nodes, [], {"x": [outputs]}, {"y": [1]})


def one_large_weight(path: Path, mebibytes: int, node: onnx.NodeProto, result: int) -> None:
    """A float weight of 8,192 rows in a side file, which `node` turns into `t`, of type `result`, for a MatMul."""
    dims = [8192, mebibytes * 32]
    RANDOM.random(dims, np.float32).tofile(workloads.side_file(path))
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=dims, data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=workloads.side_file(path).name)
    rows, columns = dims[::-1] if node.op_type == "Transpose" else dims
    nodes = [node, helper.make_node("MatMul", ["x", "t"], ["y"])]
    graph = helper.make_graph(
        nodes, path.stem, declared({"x": [1, rows]}, result), declared({"y": [1, columns]}, result), [tensor]
    )
    path.write_bytes(helper.make_model(graph, ir_version=8, opset_imports=[workloads.STANDARD]).SerializeToString())


def large_transpose(path: Path, mebibytes: int) -> None:
    one_large_weight(path, mebibytes, helper.make_node("Transpose", ["w"], ["t"]), TensorProto.FLOAT)


def large_cast(path: Path, mebibytes: int) -> None:
    one_large_weight(
        path, mebibytes, helper.make_node("Cast", ["w"], ["t"], to=TensorProto.FLOAT16), TensorProto.FLOAT16
    )
