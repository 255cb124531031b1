"""Random graphs lose their waste and keep their results in `simplify`. $ONNXRW_SEEDS asks for more of them."""

import os

import onnx
import pytest
from harness import assert_same_results, census, rewrite, walk
from random_graphs import random_model

# Every sequence of these graphs is read at constant positions, and no Dropout trains.
ALWAYS_REMOVED = {"Dropout", "SequenceAt", "SequenceConstruct", "SequenceInsert"}


def waste(model):
    """Describes each node of the main graph that is unread, constant, a repeat, or a copy of its input."""
    graph = onnx.shape_inference.infer_shapes(model).graph
    outputs = {info.name for info in graph.output}
    read = outputs | {name for node in walk(model) for name in node.input}
    constants = {tensor.name for tensor in graph.initializer}
    types = {info.name: info.type.tensor_type for info in (*graph.input, *graph.value_info)}
    seen = []
    for node in graph.node:
        work = (node.op_type, node.input, node.attribute)
        source, result = (types.get(names[0]) if names else None for names in (node.input, node.output))
        is_fixed = result and result.HasField("shape") and all(dim.dim_value for dim in result.shape.dim)
        faults = {
            "unread": read.isdisjoint(node.output),
            "constant": node.input
            and node.op_type in ("Add", "Mul", "Cast", "Reshape", "Transpose", "Concat")
            and constants.issuperset(node.input),
            "repeated": work in seen,
            "a copy": node.op_type == "Identity"
            or (node.op_type in ("Reshape", "Expand", "Cast") and is_fixed and source == result),
        }
        if outputs.isdisjoint(node.output):
            yield from (f"{node.output[0]} ({node.op_type}) is {fault}" for fault, holds in faults.items() if holds)
        seen.append(work)


@pytest.mark.parametrize("seed", range(int(os.environ.get("ONNXRW_SEEDS", "150"))))
def test_waste_goes_results_hold_and_a_second_run_changes_nothing(seed):
    before, inputs = random_model(seed)
    after = rewrite(before, "simplify")
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    assert_same_results(before, after, inputs, tolerance=1e-3)
    assert list(waste(after)) == []
    assert ALWAYS_REMOVED.isdisjoint(census(after))
    assert sum(census(after).values()) < sum(census(before).values())
    assert rewrite(after, "simplify") == after
