"""The text syntax against onnx.parser and onnx.printer, in both directions."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import backend_cases, cli, model_of, write
from onnx import TensorProto, helper, numpy_helper

CASES_IN_A_MODEL = 200
NUMBER_TYPES = [dtype for dtype in TensorProto.DataType.values() if dtype not in (0, TensorProto.STRING)]
PACKED_BITS = {"INT2": 2, "INT4": 4, "FLOAT4": 4, "FLOAT6": 6}


def canonical(message):
    """What a message means: without doc strings and empty fields, and with tensors by their bits."""
    if isinstance(message, TensorProto):
        values = list(message.string_data) or numpy_helper.to_array(message).tobytes()
        return message.name, message.data_type, list(message.dims), values
    fields = {}
    for field, value in message.ListFields():
        if field.message_type:
            value = [canonical(item) for item in value] if field.is_repeated else canonical(value)
        elif field.type == field.TYPE_FLOAT:
            value = np.array(value, np.float32).tobytes()
        elif field.is_repeated:
            value = list(value)
        if field.name != "doc_string" and value != "":
            fields[field.name] = value
    return fields


def to_text(model):
    cli("convert", "--force", write(model), "-o", "model.onnxtxt")
    return Path("model.onnxtxt").read_bytes()


def from_text(text):
    Path("input.onnxtxt").write_bytes(text)
    cli("convert", "--force", "input.onnxtxt", "-o", "back.onnx")
    return onnx.load("back.onnx")


def holding(graphs):
    """One model for many graphs, which saves starting the program for each."""
    nodes = [helper.make_node("Hold", [], [f"held_{i}"], domain="test", body=graph) for i, graph in enumerate(graphs)]
    model = model_of("() => () {}", onnx.defs.onnx_opset_version(), imports=["test", "ai.onnx.ml"])
    model.graph.node.extend(nodes)
    return model


def assert_same(actual, expected):
    ours, theirs = canonical(actual), canonical(expected)
    for left, right in zip(ours["graph"].pop("node", []), theirs["graph"].pop("node", []), strict=True):
        assert left == right
    assert ours == theirs


def in_batches(graphs):
    return [holding(graphs[i : i + CASES_IN_A_MODEL]) for i in range(0, len(graphs), CASES_IN_A_MODEL)]


def survives_official_text(graph):
    model = holding([graph])
    try:
        return canonical(onnx.parser.parse_model(onnx.printer.to_text(model))) == canonical(model)
    except (onnx.parser.ParseError, ValueError):
        return False


def test_backend_models_survive_our_text():
    for model in in_batches([case.model.graph for case in backend_cases()]):
        assert_same(from_text(to_text(model)), model)


def test_backend_models_pass_between_our_text_and_the_official_one():
    graphs = [case.model.graph for case in backend_cases() if survives_official_text(case.model.graph)]
    # The official printer leaves a name such as "axis_-1" unquoted, and its parser then refuses it.
    assert [graph.name for graph in graphs] == [c.model.graph.name for c in backend_cases() if "-" not in c.name]
    for model in in_batches(graphs):
        assert_same(onnx.parser.parse_model(to_text(model).decode()), model)
        assert_same(from_text(onnx.printer.to_text(model).encode()), model)


def random_tensor(dtype, count):
    name = TensorProto.DataType.Name(dtype)
    whole_bytes = 8 * helper.tensor_dtype_to_np_dtype(dtype).itemsize
    bits = next((bits for word, bits in PACKED_BITS.items() if word in name), whole_bytes)
    number = int.from_bytes(np.random.default_rng(dtype).bytes(count * 16)) & ((1 << bits * count) - 1)
    raw = number.to_bytes(-(-bits * count // 8), "little")
    raw = bytes(byte & 1 for byte in raw) if dtype == TensorProto.BOOL else raw
    return TensorProto(name=f"{name}_{count}", data_type=dtype, dims=[count], raw_data=raw)


def with_weights(tensors):
    model = model_of("() => () {}", onnx.defs.onnx_opset_version())
    model.graph.initializer.extend(tensors)
    return model


def test_every_bit_of_every_type_survives():
    model = with_weights(random_tensor(dtype, count) for dtype in NUMBER_TYPES for count in (0, 7, 20001))
    assert_same(from_text(to_text(model)), model)


def test_the_official_parser_reads_every_type():
    model = with_weights(random_tensor(dtype, 7) for dtype in NUMBER_TYPES)
    assert_same(onnx.parser.parse_model(to_text(model).decode()), model)


def test_what_the_official_text_cannot_say_survives():
    odd = 'a "b"\\\n\r\n\t\x1b[0m é#'
    values = numpy_helper.from_array(np.array([1.5, -0.0], np.float32), "sparse")
    sparse = helper.make_sparse_tensor(values, numpy_helper.from_array(np.array([1, 5])), [2, 3])
    nameless = onnx.SparseTensorProto()
    nameless.CopyFrom(sparse)
    nameless.values.name = ""
    body = helper.make_graph([helper.make_node("Neg", [odd], ["inf"])], "a-1", [], [onnx.ValueInfoProto(name="inf")])
    tensor = helper.make_tensor(odd, TensorProto.STRING, [2], [b"\xff\x00\xc3x", b""])
    types = [helper.make_sequence_type_proto(helper.make_tensor_type_proto(1, [odd, None, 0]))] * 2
    attributes = {"graphs": [body, body], "tensors": [tensor], "types": types, "sparse": [nameless], odd: b"\x00\x80"}
    model = model_of("() => () {}", 21, imports=["a-b"])
    model.graph.name = model.doc_string = odd
    model.graph.input.extend([helper.make_tensor_value_info(odd, 1, None), onnx.ValueInfoProto(name="float")])
    model.graph.sparse_initializer.append(sparse)
    model.graph.node.append(helper.make_node(odd, ["", odd], ["", "0"], odd, domain="a-b", overload=odd, **attributes))
    helper.set_model_props(model, {odd: odd})
    defaults = [helper.make_attribute("scale", 2.0), helper.make_attribute("table", tensor)]
    info = [helper.make_tensor_value_info("x", 1, [2])]
    node = helper.make_node("Elu", ["x"], ["y"])
    node.attribute.append(helper.make_attribute_ref("alpha", onnx.AttributeProto.FLOAT, ref_attr_name="scale"))
    model.functions.append(
        helper.make_function("a-b", "F", ["x"], ["y"], [node], model.opset_import, [odd], defaults, odd, "v2", info)
    )
    back = from_text(to_text(model))
    assert_same(back, model)
    assert (back.doc_string, back.functions[0].doc_string) == (odd, odd)


def test_notes_on_the_interface_survive_in_text_that_onnx_reads():
    model = model_of("(float X, float Z) => (float Y) { Y = Add(X, Z) }")
    bare = canonical(model)
    for info in (model.graph.input[1], model.graph.output[0]):
        helper.set_metadata_props(info, {"a": 'two\n"lines"', "b": "#onnxrw:"})
    model.graph.input[0].doc_string = model.graph.output[0].doc_string = "what\0it is"
    text = to_text(model)
    back = from_text(text)
    assert (back.graph.input, back.graph.output) == (model.graph.input, model.graph.output)
    assert canonical(onnx.parser.parse_model(text.decode())) == bare


OFFICIAL = """<ir_version: 10, opset_import: ["" : 21, "lib" : 1], metadata_props: ["a": "two
lines"]>
main (float[N] X, float[2] W = {1, -2e-3}) => (float[?] Y) <int64 K = {3}, float[] T> {  # a comment
   [first] T = lib.Scale:v2 (X) <by: float = 2, table = float[1] t = {Infinity}>
   Y = Clip (T, , K,)
}
<domain: "lib", overload: "v2", opset_import: ["" : 21]>
Scale <table, by = 1.5> (float[N] x) => (y) <float c> {
   c = Constant <value_float: float = @by> ()
   y = Mul (x, c)
}
"""


@pytest.mark.parametrize("saved", [OFFICIAL, "\ufeff" + OFFICIAL.replace("\n", "\r\n")], ids=["plain", "windows"])
def test_written_text_means_what_it_does_to_the_official_parser(saved):
    assert_same(from_text(saved.encode()), onnx.parser.parse_model(OFFICIAL))


def external_model():
    weights = np.arange(600, dtype=np.float32)
    onnx.save(
        with_weights([numpy_helper.from_array(weights, "W")]), "far.onnx", save_as_external_data=True, location="w"
    )
    return weights


def test_text_reads_a_side_file():
    weights = external_model()
    back = from_text(onnx.printer.to_text(onnx.load("far.onnx", load_external_data=False)).encode())
    np.testing.assert_array_equal(numpy_helper.to_array(back.graph.initializer[0]), weights)


def test_text_holds_the_values_of_a_side_file_or_is_refused():
    weights = external_model()
    cli("convert", "far.onnx", "-o", "near.onnxtxt")
    Path("w").unlink()
    back = onnx.parser.parse_model(Path("near.onnxtxt").read_text())
    np.testing.assert_array_equal(numpy_helper.to_array(back.graph.initializer[0]), weights)
    assert "'W'" in cli("convert", "--force", "far.onnx", "-o", "lost.onnxtxt", code=(1, 2)).err
    assert not Path("lost.onnxtxt").exists()


def test_a_bool_that_is_neither_0_nor_1_stays_true():
    model = model_of("() => (bool[3] Y) { Y = Identity(B) }")
    model.graph.initializer.add(name="B", data_type=TensorProto.BOOL, dims=[3], int32_data=[0, 10, 256])
    cli("convert", write(model), "-o", "model.onnxtxt")
    cli("diff", "model.onnx", "model.onnxtxt")
    (kept,) = onnx.parser.parse_model(Path("model.onnxtxt").read_text()).graph.initializer
    assert [bool(entry) for entry in kept.int32_data] == [False, True, True]
