"""What nothing edited keeps its bytes, what is encoded again keeps its meaning, and other files are named."""

import gzip
import pickle
from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import backend_cases, cli, model_of, write
from onnx import AttributeProto, TensorProto, helper, numpy_helper

UNKNOWN = b"\xa2\x38\x03new"  # field 900


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def without(message, name):
    copy = type(message).FromString(message.SerializeToString())
    copy.ClearField(name)
    return copy.SerializeToString()


def small():
    return model_of("(float[2] X) => (float[2] Y) <float[2] W = {3, 4}> { [scale] T = Mul(X, W) [clip] Y = Relu(T) }")


def with_weight(content):
    return without(small(), "graph") + field(7, without(small().graph, "initializer") + field(5, content))


def piped(data, *arguments):
    """Some of the models here are invalid on purpose."""
    return cli(*arguments, "--force", "-", feed=data, code=(0, 1)).data


def clear_docs(message):
    for descriptor, value in message.ListFields():
        if descriptor.name == "doc_string" or (
            descriptor.name == "metadata_props" and type(message) is not onnx.ModelProto
        ):
            message.ClearField(descriptor.name)
        elif descriptor.message_type:
            for inner in [value] if hasattr(value, "ListFields") else value:
                clear_docs(inner)
    return message


def test_backend_models_come_back_byte_for_byte():
    models = {case.name: case.model.SerializeToString() for case in backend_cases()}
    assert [name for name, data in models.items() if piped(data, "convert") != data] == []


def test_backend_models_survive_being_encoded_again():
    def survives(data):
        stripped = onnx.load_from_string(piped(data, "edit", "--strip"))
        return stripped.SerializeToString() == clear_docs(onnx.load_from_string(data)).SerializeToString()

    assert [case.name for case in backend_cases()[::3] if not survives(case.model.SerializeToString())] == []


HEADER = without(small().graph.initializer[0], "float_data")
THREE, FOUR = np.float32(3).tobytes(), np.float32(4).tobytes()
ODD = {
    "fields out of order": field(7, small().graph.SerializeToString()) + without(small(), "graph"),
    "unknown fields": UNKNOWN + small().SerializeToString() + b"\xa5\x38abcd\xa1\x38abcdefgh\xa0\x38\x01",
    "a padded varint": b"\x08\x88\x80\x00" + without(small(), "ir_version"),
    "a scalar twice": b"\x08\x03" + small().SerializeToString(),
    "packed dims": with_weight(field(1, b"\x02") + without(small().graph.initializer[0], "dims")),
    "unpacked floats": with_weight(HEADER + b"\x25" + THREE + b"\x25" + FOUR),
    "floats in two runs": with_weight(field(4, THREE) + HEADER + field(4, FOUR)),
    "a doc string that is not text": small().SerializeToString() + field(6, b"\xc0\x80\0\xff"),
}


@pytest.mark.parametrize("name", ODD)
def test_an_odd_encoding_is_kept_and_survives_an_edit(name):
    assert cli("convert", "-", feed=ODD[name]).data == ODD[name]
    expected = onnx.load_from_string(ODD[name])
    expected.graph.initializer[0].name = expected.graph.node[0].input[1] = "V"
    assert onnx.load_from_string(cli("edit", "--rename", "W=V", "-", feed=ODD[name]).data) == expected


def test_an_edit_keeps_all_that_it_does_not_change():
    model = model_of("(float[N, 2] X) => (float[N, 2] Y) { Y = Transpose<perm = [0, 1]>(X) }", ir_version=10)
    node, info = model.graph.node[0], model.graph.input[0]
    shape = info.type.tensor_type.shape
    node.domain = model.opset_import[0].domain = "ai.onnx"
    info.type.denotation, shape.dim[0].denotation, shape.dim[1].dim_value = "TENSOR", "DATA_BATCH", -1
    for message in (model, model.graph, node, node.attribute[0], info):
        message.doc_string = "why"
    for message in (model, model.graph, node, info):
        message.metadata_props.add(key="k", value="v")
    for message in (model, model.graph, node, node.attribute[0], info, info.type, shape, shape.dim[0]):
        message.MergeFromString(UNKNOWN)
    result = piped(model.SerializeToString(), "edit", "--rename", "X=Z")
    info.name = node.input[0] = "Z"
    assert result == model.SerializeToString()


def test_a_neighbour_in_an_edited_subgraph_keeps_its_bytes():
    model = model_of("""(bool C, float[2] X) => (float[2] Y) { Y = If(C) <
        then_branch = a () => (float[2] P) { T = LeakyRelu(X) [odd] P = Neg(T) },
        else_branch = b () => (float[2] Q) { Q = Abs(X) }> }""")
    neighbour = model.graph.node[0].attribute[0].g.node[1]
    reordered = field(4, b"Neg") + without(neighbour, "op_type")
    data = model.SerializeToString().replace(neighbour.SerializeToString(), reordered)
    result = cli("apply", "-r", "leaky-relu-to-sign", "-", feed=data).data
    assert reordered in result
    assert b"Sign" in result


def test_names_that_differ_after_a_nul_stay_apart():
    model = model_of("(float[2] X) => (float[2] Y) { A = Neg(X) B = Abs(X) Y = Sub(A, B) }")
    first, second, last = model.graph.node
    first.output[0] = last.input[0] = "t\0a"
    second.output[0] = last.input[1] = "t\0b"
    assert onnx.load_from_string(cli("edit", "--strip", "-", feed=model.SerializeToString()).data) == model


def test_a_value_that_an_annotation_names_stays():
    model = small()
    model.graph.initializer.extend(numpy_helper.from_array(np.float32(1), name) for name in ("step", "unused"))
    annotation = model.graph.quantization_annotation.add(tensor_name="T")
    annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="step")
    result = onnx.load_from_string(cli("simplify", "-", feed=model.SerializeToString()).data)
    assert [tensor.name for tensor in result.graph.initializer] == ["W", "step"]
    assert result.graph.quantization_annotation == model.graph.quantization_annotation


@pytest.mark.parametrize(
    ("fields", "mention"),
    [
        ({"int64_data": [3, 4]}, "int64_data"),
        ({"float_data": [3, 4], "raw_data": bytes(8)}, "both"),
        ({"float_data": [3, 4], "raw_data": bytes(8000)}, "both"),
        ({"raw_data": bytes(7)}, "W"),
    ],
)
def test_a_malformed_tensor_is_an_answer_not_a_read_error(fields, mention):
    tensor = TensorProto(name="W", data_type=TensorProto.FLOAT, dims=[2], **fields)
    outcome = cli("check", "-", feed=with_weight(tensor.SerializeToString()), code=1)
    assert mention in outcome.out + outcome.err


@pytest.mark.parametrize("fields", [{"f": 1}, {"type": AttributeProto.FLOAT, "i": 1}])
def test_a_malformed_attribute_is_an_answer_not_a_read_error(fields):
    model = model_of("(float[2] X) => (float[2] Y) { Y = Elu(X) }")
    model.graph.node[0].attribute.add(name="alpha", **fields)
    outcome = cli("check", write(model), code=1)
    assert "alpha" in outcome.out + outcome.err


def nested(levels):
    """Built as bytes, since Python's protobuf stops at about 30 levels."""

    def graph(name, node):
        output = helper.make_tensor_value_info(name, TensorProto.BOOL, []).SerializeToString()
        return field(1, node) + field(2, b"g") + field(12, output)

    def leaf(name):
        return graph(name, helper.make_node("Not", ["C"], [name]).SerializeToString())

    inner = leaf("y")
    for level in range(levels):
        node = helper.make_node("If", ["C"], [f"y{level}"]).SerializeToString()
        for name, branch in ((b"then_branch", inner), (b"else_branch", leaf(f"e{level}"))):
            node += field(5, field(1, name) + field(6, branch) + b"\xa0\x01\x05")
        inner = graph(f"y{level}", node)
    condition = helper.make_tensor_value_info("C", TensorProto.BOOL, []).SerializeToString()
    return without(small(), "graph") + field(7, inner + field(11, condition))


def test_subgraphs_nest_to_the_limit_and_no_further():
    renamed = cli("edit", "--rename", "C=D", "-", feed=nested(100)).data
    assert renamed.count(field(1, b"D")) == nested(100).count(field(1, b"C"))
    assert "nesting-limit" in cli("convert", "-", feed=nested(101), code=2).err


def test_types_nest_to_a_limit():
    content = b""
    for _ in range(5000):
        content = field(4, field(1, content))
    assert "nesting-limit" in cli("convert", "-", feed=field(7, field(11, field(2, content))), code=2).err


MISTAKES = {
    "empty": b"",
    "truncated": small().SerializeToString()[:40],
    "damaged": without(small(), "graph") + field(7, field(1, b"\x0a\x7f")),
    "repeated": small().SerializeToString() * 2,
    "no graph": without(small(), "graph"),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "HTML": b"\n<!doctype html><title>Sign in</title>",
    "zip": b"PK\3\4" + bytes(30),
    "gzip": gzip.compress(small().SerializeToString(), mtime=0),
    ".ort": b"\x14\0\0\0ORTM" + bytes(30),
    "safetensors": (2).to_bytes(8, "little") + b"{}",
    "pickle": pickle.dumps({"weight": [1.0]}, protocol=2),
    ".onnxtxt": onnx.printer.to_text(small()).encode(),
}


@pytest.mark.parametrize("mention", MISTAKES)
def test_a_file_that_is_no_model_is_named(mention):
    Path("m.onnx").write_bytes(MISTAKES[mention])
    assert mention in cli("convert", "m.onnx", code=2).err
    assert not Path("m.rw.onnx").exists()


def test_a_folder_is_named():
    Path("m.onnx").mkdir()
    assert "folder" in cli("convert", "m.onnx", code=2).err


def test_a_result_over_two_gibibytes_moves_its_weights_out():
    size = 2 << 30
    model = model_of(f"() => (uint8[{size}] Y) {{ Y = Identity(W) }}")
    content = TensorProto(name="W", data_type=TensorProto.UINT8, dims=[size]).SerializeToString()
    content += b"\x4a" + varint(size)
    content = model.graph.SerializeToString() + b"\x2a" + varint(len(content) + size) + content
    with Path("model.onnx").open("wb") as file:
        file.write(without(model, "graph") + b"\x3a" + varint(len(content) + size) + content + b"first")
        file.seek(size - len(b"firstlast"), 1)
        file.write(b"last")
    assert "2 GiB" in cli("convert", "model.onnx", "-o", "out.onnx").err
    onnx.checker.check_model("out.onnx")
    data = np.memmap("out.onnx.data", mode="r")
    Path("out.onnx.data").unlink()
    assert (data.size, data[:5].tobytes(), data[-4:].tobytes()) == (size, b"first", b"last")


def spelled_node(index):
    """A node in one of the ways in which a file may spell it, around the borders of what the reader takes as plain."""
    name = [f"n{index}", "n" * 120 + str(index), "n" * 200 + str(index), f"é{index}", f"a\0{index}", ""][index % 6]
    node = helper.make_node("Softmax", [f"v{index}"], [f"v{index + 1}"], axis=[0, 1, -1, 0, 1][index % 5])
    if index % 7 < 3:
        node = helper.make_node("LeakyRelu", node.input, node.output, alpha=[0.0, -0.0, 0.25][index % 7])
    node.name = name
    if index % 11 < 2:
        node.domain = ["", "ai.onnx"][index % 11]
    if index % 13 == 0:
        node.attribute[0].doc_string = "about"
    return node


def test_an_edit_keeps_every_spelling_of_a_node():
    count = 2000  # Enough to cross many pages of the reader.
    model = model_of(f"(float[2,2] v0) => (float[2,2] v{count}) {{ v{count} = Relu(v0) }}")
    model.graph.ClearField("node")
    model.graph.node.extend(map(spelled_node, range(count)))
    renamings = [f"--rename=v{index}=w{index}" for index in range(1, count, 2)]
    result = onnx.load_from_string(piped(model.SerializeToString(), "edit", *renamings))
    for index in range(1, count, 2):
        model.graph.node[index - 1].output[0] = model.graph.node[index].input[0] = f"w{index}"
    assert [node.SerializeToString() for node in result.graph.node] == [
        node.SerializeToString() for node in model.graph.node
    ]
