"""Quantization annotations and sharding specs follow the values that they name."""

import onnx
from harness import cli, model_of, rewrite, walk, write

CHAIN = "(float[2] X) => (float[2] Y) <float step = {0.5}, float other = {2}> { T = Neg(X) U = Abs(T) Y = Relu(U) }"


def annotate(graph, tensor, scale):
    graph.quantization_annotation.add(tensor_name=tensor).quant_parameter_tensor_names.add(
        key="SCALE_TENSOR", value=scale
    )


def annotations(graph):
    return {note.tensor_name: note.quant_parameter_tensor_names[0].value for note in graph.quantization_annotation}


def sharded(text=CHAIN, configuration="mesh", devices=2):
    """Each node's first input lies on device 0, and its first output on device 1."""
    model = model_of(text, ir_version=11, imports=["lib"])
    model.configuration.add(name=configuration, num_devices=devices)
    for node in walk(model):
        placed = node.device_configurations.add(configuration_id=configuration, pipeline_stage=1)
        placed.sharding_spec.add(tensor_name=node.input[0], device=[0])
        placed.sharding_spec.add(tensor_name=node.output[0], device=[1])
    return model


def assert_specs_follow(model, count):
    nodes = [node for node in walk(model) if node.device_configurations]
    assert len(nodes) == count
    for node in nodes:
        (placed,) = node.device_configurations
        assert placed.configuration_id in [configuration.name for configuration in model.configuration]
        assert placed.pipeline_stage == 1
        assert [(spec.tensor_name, *spec.device) for spec in placed.sharding_spec] == [
            (node.input[0], 0),
            (node.output[0], 1),
        ]


def test_compose_keeps_every_models_records():
    first, second = sharded(configuration="front"), sharded()
    for model in (first, second):
        annotate(model.graph, "T", "step")
    annotate(second.graph, "X", "other")
    whole = rewrite(second, "compose", write(first, "first.onnx"))
    assert_specs_follow(whole, 6)
    negated = [node.output[0] for node in whole.graph.node if node.op_type == "Neg"]
    found = annotations(whole.graph)
    scales = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in whole.graph.initializer}
    assert {name: scales[scale] for name, scale in found.items()} == dict.fromkeys(negated, 0.5) | {
        whole.graph.node[3].input[0]: 2
    }
    assert len(set(found.values())) == 3


def test_compose_shares_a_configuration_only_if_it_is_the_same():
    assert len(rewrite(sharded(), "compose", write(sharded(), "first.onnx")).configuration) == 1
    said = cli("compose", write(sharded(devices=4), "first.onnx"), write(sharded()), "--dry-run", code=1).err
    assert "different device configuration named 'mesh'" in said


def test_inlining():
    model = sharded("""(float[2] X) => (float[2] Y) { T = lib.F(X) Y = lib.F(T) }
        <domain: "lib", opset_import: ["": 18]> F (A) => (B) { M = Neg(A) B = Abs(M) }""")
    assert_specs_follow(rewrite(model, "inline-functions"), 4)


def test_hooks():
    for side in ("inputs", "outputs"):
        cli("hook", "--op", "Abs", "--side", side, write(sharded()), "-o", "hooked.onnx")
        assert_specs_follow(onnx.load("hooked.onnx"), 3)


def test_renaming():
    model = sharded()
    annotate(model.graph, "T", "step")
    renamed = rewrite(model, "edit", "--rename", "T=U", "--rename", "U=T", "--rename", "step=scale")
    assert_specs_follow(renamed, 3)
    assert annotations(renamed.graph) == {"U": "scale"}


def test_a_replacement_keeps_only_the_specs_of_its_own_values():
    result = rewrite(sharded(), "apply", "-e", "Abs(X) -> Max(Relu(X), Relu(-X))")
    (heir,) = [node for node in result.graph.node if node.op_type == "Max"]
    assert [spec.tensor_name for spec in heir.device_configurations[0].sharding_spec] == ["U"]


def test_extract_keeps_the_records_of_the_part():
    model = sharded()
    annotate(model.graph, "T", "step")
    annotate(model.graph, "U", "other")
    part = rewrite(model, "extract", "--inputs", "U")
    assert_specs_follow(part, 1)
    assert len(part.graph.node) == 1 and annotations(part.graph) == {"U": "other"}
    assert [tensor.name for tensor in part.graph.initializer] == ["other"]
