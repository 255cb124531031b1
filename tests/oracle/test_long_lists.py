"""Attributes with long lists, which have a reader of their own."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from harness import cli, model_of, write
from onnx import helper

LISTS = {
    "ints": [(-3) ** (index % 39) for index in range(900)],
    "floats": np.linspace(-1, 1, 900, dtype=np.float32).tolist(),
    "strings": [b"", b"a\0b", *(b"%d" % (index % 200) for index in range(900))],
}


def field(number, content):
    return helper.make_attribute("", content).SerializeToString()[2:-3].replace(b"\x22", bytes([number << 3 | 2]), 1)


def holder():
    return model_of("(float X) => (float Y) { Y = lib.Op(X) }", imports=["lib"])


def through_text(path):
    cli("convert", path, "-o", "out.onnxtxt")
    cli("convert", "out.onnxtxt", "-o", "out.onnx")
    return helper.get_attribute_value(onnx.load("out.onnx").graph.node[0].attribute[0])


def with_packed(number, kind, content):
    model = holder()
    node = model.graph.node.pop()
    attribute = onnx.AttributeProto(name="a", type=kind).SerializeToString() + field(number, content)
    graph = model.graph.SerializeToString() + field(1, node.SerializeToString() + field(5, attribute))
    model.ClearField("graph")
    Path("packed.onnx").write_bytes(model.SerializeToString() + field(7, graph))
    return "packed.onnx"


@pytest.mark.parametrize("kind", LISTS)
def test_every_item_is_read(kind):
    model = holder()
    model.graph.node[0].attribute.append(helper.make_attribute("a", LISTS[kind]))
    assert through_text(write(model)) == LISTS[kind]


@pytest.mark.parametrize(
    ("number", "kind", "content"),
    [(8, "INTS", b"\x05\xac\x02" * 400), (7, "FLOATS", np.float32(LISTS["floats"]).tobytes())],
    ids=["ints", "floats"],
)
def test_packed_lists_are_read_and_their_damage_noticed(number, kind, content):
    path = with_packed(number, kind, content)
    assert through_text(path) == helper.get_attribute_value(onnx.load(path).graph.node[0].attribute[0])
    assert "damaged-model" in cli("info", with_packed(number, kind, content[:-1]), code=2).err
