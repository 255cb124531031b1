"""Inferred types against the expected outputs of ONNX's backend tests, and against what onnx itself infers."""

import collections
import json
import random
import re

import numpy as np
import onnx
import pytest
from harness import assert_same_results, backend_cases, cli, model_of, rewrite, run, sample_inputs, write
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

TENSOR = re.compile(r"(?:seq\(|optional\()*([^\[()]+)(?:\[(.*)\])?\)*")


def inferred_types(model):
    report = json.loads(cli("info", "--format", "json", write(model)).out)
    return [output["inferred"] or "?" for output in report["outputs"]]


def parse(description):
    """The element type or None, and the sizes or None, of the tensors in a type such as seq(float[N,?,3])."""
    name, sizes = TENSOR.fullmatch(description).groups()
    dtype = None if name == "?" else getattr(onnx.TensorProto, name.upper())
    if sizes is None:
        return dtype, [] if dtype else None
    return dtype, [int(size) if size.isdigit() else size for size in sizes.split(",")] if sizes else None


def tensors_in(data):
    if isinstance(data, list):
        return [tensor for each in data for tensor in tensors_in(each)]
    if data is None:
        return []
    return [data if isinstance(data, onnx.TensorProto) else onnx.numpy_helper.from_array(np.asarray(data))]


def as_it_is(model, inputs):
    return {}


def frozen(model, inputs):
    """Makes initializers of the inputs, so that shapes which depend on values can be found."""
    model.ir_version = max(model.ir_version, 4)
    for info, data in list(zip(model.graph.input, inputs, strict=False)):
        if info.type.HasField("tensor_type"):
            model.graph.initializer.append(tensors_in(data)[0])
            model.graph.initializer[-1].name = info.name
            model.graph.input.remove(info)
    return {}


def symbolic(model, inputs):
    """Names each size of the inputs, and returns what the names stand for."""
    sizes = {}
    for info, data in zip(model.graph.input, inputs, strict=False):
        if info.type.HasField("tensor_type"):
            for dim, size in zip(info.type.tensor_type.shape.dim, tensors_in(data)[0].dims, strict=False):
                dim.dim_param = f"n{len(sizes)}"
                sizes[dim.dim_param] = size
    return sizes


def contradicts(description, data, symbols):
    dtype, sizes = parse(description)
    for tensor in tensors_in(data):
        if dtype not in (None, tensor.data_type) or (sizes is not None and len(sizes) != len(tensor.dims)):
            return True
        known = [symbols.get(size, size) for size in sizes or []]
        if any(isinstance(size, int) and size != real for size, real in zip(known, tensor.dims, strict=False)):
            return True
    return description.startswith("seq(") and not isinstance(data, list)


def official_findings(model):
    """For each output, whether onnx finds its element type, and whether it finds every size."""
    for output in onnx.shape_inference.infer_shapes(model).graph.output:
        kind = output.type
        while kind.WhichOneof("value") in ("sequence_type", "optional_type"):
            kind = getattr(kind, kind.WhichOneof("value")).elem_type
        tensor = kind.tensor_type
        yield (
            bool(tensor.elem_type),
            tensor.HasField("shape")
            and all(dim.HasField("dim_value") or re.fullmatch(r"n\d+", dim.dim_param) for dim in tensor.shape.dim),
        )


def without_declarations(original):
    model = onnx.ModelProto()
    model.CopyFrom(original)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.ClearField("type")
    return model


@pytest.mark.parametrize("prepare", [as_it_is, frozen, symbolic])
def test_backend_outputs(prepare):
    wrong, missed, tally = [], [], collections.Counter()
    for case in backend_cases():
        model = without_declarations(case.model)
        inputs, outputs = case.data_sets[0]
        symbols = prepare(model, inputs)
        for description, data, official in zip(inferred_types(model), outputs, official_findings(model), strict=True):
            if contradicts(description, data, symbols):
                wrong.append((case.name, description))
            dtype, sizes = parse(description)
            ours = (dtype is not None, sizes is not None and "?" not in sizes)
            for what, we_find, onnx_finds in zip(("types", "shapes"), ours, official, strict=True):
                tally.update({(what, "all"): 1, (what, "ours"): we_find, (what, "onnx"): onnx_finds})
                if onnx_finds and not we_find:
                    tally[what, "missed"] += 1
                    missed.append((case.name, description))
    print(prepare.__name__, dict(sorted(tally.items())))
    assert wrong == []
    assert tally["types", "missed"] == 0, missed
    # With named sizes, a sum or product of them is shown as "?".
    assert tally["shapes", "missed"] <= (0.08 if prepare is symbolic else 0.002) * tally["shapes", "onnx"], missed


def listed(numbers):
    return ", ".join(map(str, numbers))


def random_slice(pick):
    start, end = (pick([*range(-9, 10), 2**63 - 1, -(2**63), 2**31 - 1]) for _ in range(2))
    inputs = {"start": start, "end": end, "axis": pick([2, -1]), "step": pick([1, 1, 2, 3, -1, -1, -2])}
    constants = "".join(f"{name} = Constant<value_ints = [{number}]>() " for name, number in inputs.items())
    return f"{constants} Y = Slice(X, start, end, axis, step)"


def random_window(pick):
    """The attributes of a window over two axes, and the shape of its kernel."""
    kernel = [pick([1, 2, 3]) for _ in range(2)]
    pads = f"pads = [{listed(pick(range(size)) for size in kernel * 2)}]"
    padding = pick([pads, pads, 'auto_pad = "SAME_UPPER"', 'auto_pad = "VALID"'])
    strides, dilations = (listed(pick(choices) for _ in range(2)) for choices in ([1, 2, 3], [1, 1, 2]))
    return f"kernel_shape = [{listed(kernel)}], strides = [{strides}], dilations = [{dilations}], {padding}", kernel


def random_pool(pick):
    return f"Y = {pick(['MaxPool', 'AveragePool', 'LpPool'])}<{random_window(pick)[0]}, ceil_mode = {pick([0, 1])}>(X)"


def random_convolution(pick):
    attributes, kernel = random_window(pick)
    weights = f"W = RandomNormal<shape = [2, 2, {listed(kernel)}]>()"
    return f"{weights} Y = {pick(['Conv', 'ConvTranspose'])}<{attributes}>(X, W)"


def random_resize(pick):
    scales = listed(pick([0.3, 0.5, 0.6, 0.7, 1.0, 1.1, 1.5, 2.0]) for _ in range(2))
    policy = pick(["stretch", "not_larger", "not_smaller"])
    by_scales = f"S = Constant<value_floats = [1.0, 1.0, {scales}]>() Y = Resize(X, , S)"
    by_sizes = f"""S = Constant<value_ints = [{listed(pick(range(1, 9)) for _ in range(2))}]>()
                   Y = Resize<axes = [2, 3], keep_aspect_ratio_policy = "{policy}">(X, , , S)"""
    return pick([by_scales, by_sizes])


def random_reshape(pick):
    sizes = listed(pick([0, 0, 1, 2, -1]) for _ in range(pick([1, 2, 3, 4])))
    return f"S = Constant<value_ints = [{sizes}]>() Y = Reshape(X, S)"


@pytest.mark.parametrize("nodes", [random_slice, random_pool, random_convolution, random_resize, random_reshape])
def test_random_attributes_against_the_runtime(nodes):
    pick = random.Random(1).choice
    compared = 0
    for _ in range(150):
        height, width = pick(range(1, 11)), pick(range(1, 11))
        text = nodes(pick)
        model = without_declarations(model_of(f"(float[1, 2, H, {width}] X) => (float Y) {{ {text} }}", opset=19))
        try:
            (result,) = run(model, sample_inputs(model, free_size=height))
        except (runtime.Fail, runtime.InvalidArgument, runtime.RuntimeException):
            continue  # attributes drawn at random need not fit the input
        (description,) = inferred_types(model)
        assert not contradicts(description, result, {"H": height}), (text, height, width, description, result.shape)
        compared += 1
    assert compared >= 30


UNSURE_SIZES = {
    "an output traced at one end": "(float[8] x, int64[1] k) => (float[8] y) <int64[1] z = {0}> { y = Slice(x, z, k) }",
    "value_info after Slice": "(float[8] x, int64[1] k) => (float[?] y) <int64[1] z = {0}, float[8] t> "
    "{ t = Slice(x, z, k) y = Neg(t) }",
    "value_info after NonZero": "(float[8] x) => (int64[2] y) <int64[1,3] p> { p = NonZero(x) y = Shape(p) }",
    "value_info after Compress": "(float[8] x, bool[8] b) => (int64 y) <float[7] c> { c = Compress(x, b) y = Size(c) }",
    "value_info after TopK": "(float[8] x, int64[1] k) => (int64 y) <float[5] v> { v, i = TopK(x, k) y = Size(v) }",
    "a quotient of 0 in Reshape": "(float[N,6] x) => (int64[1] y) <int64[1] rest = {-1}, int64[1] five = {5}> "
    "{ n = Shape<end = 1>(x) k = Div(n, five) t = Concat<axis = 0>(k, rest) r = Reshape(x, t) "
    "s = Shape<end = 1>(r) y = Mul(s, five) }",
    "Resize on negative axes": "(float[1,1,3,7] x) => (int64[4] y) <int64[2] s = {4, 6}> "
    '{ t = Resize<axes = [-1, -2], keep_aspect_ratio_policy = "not_larger">(x, "", "", s) y = Shape(t) }',
}


@pytest.mark.parametrize("graph", UNSURE_SIZES.values(), ids=UNSURE_SIZES)
def test_a_size_that_may_not_hold_is_not_built_on(graph):
    model = model_of(graph)
    cli("simplify", write(model), "-o", "result.onnx")
    result = onnx.load("result.onnx")
    # The runtime would build on the declarations too.
    for each in (model, result):
        del each.graph.value_info[:]
    inputs = sample_inputs(model)
    assert_same_results(model, result, inputs | {name: np.int64([2]) for name in inputs if name == "k"})


LOOK_ALIKES = [
    "Cast<to = 7>(X)",
    "Cast<to = 11>(X)",
    "Reshape(X, tall)",
    "Reshape(X, wide)",
    "Concat<axis = 0>(X, X)",
    "Concat<axis = 1>(X, X)",
    "Concat<axis = 1>(X, X, X)",
    "ArgMax<axis = 1>(X)",
    "ArgMax<keepdims = 0>(X)",
    "ArgMax<axis = 0>(X)",
    "NonZero(X)",
]


def repeated(calls):
    """Enough nodes that what was found for one is kept for the next."""
    nodes = " ".join(f"Y{index} = {call}" for index, call in enumerate(calls))
    constants = "<int64[2] tall = {6, 1}, int64[2] wide = {1, 6}>"
    return model_of(f"(float[2,3] X) => (float[2,3] Z) {constants} {{ {nodes} Z = Relu(X) }}")


def test_nodes_that_look_alike_get_their_own_types():
    model = repeated(LOOK_ALIKES * 10)
    found = {info.name: info.type.tensor_type for info in rewrite(model, "edit", "--infer-shapes").graph.value_info}
    names = [node.output[0] for node in model.graph.node[:-1]]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    for name, call, array in zip(names, LOOK_ALIKES * 10, run(model, sample_inputs(model))[1:], strict=True):
        expected = [2, 0] if call == "NonZero(X)" else list(array.shape)
        assert [dim.dim_value for dim in found[name].shape.dim] == expected, call
        assert found[name].elem_type == onnx.helper.np_dtype_to_tensor_dtype(array.dtype), call


@pytest.mark.parametrize(
    ("sound", "faulty"), [("Softmax<axis = 1>(X)", "Softmax<axis = 2>(X)"), ("Add(X, X)", "Add(X, wide)")]
)
def test_a_fault_is_found_after_many_sound_nodes_like_it(sound, faulty):
    assert "_100" in cli("check", write(repeated([sound] * 100 + [faulty])), code=1).err
