"""Inlining keeps the results of random models with nested functions, subgraphs and colliding names.

The expected results come from the small interpreter here, which gives each call its own scope and so never renames
anything. ONNX Runtime, which inlines calls itself, only runs models that have none left.
"""

import collections
import random

import numpy as np
import onnx
import pytest
from harness import assert_arrays_match, cli, run, walk, write
from onnx import AttributeProto, TensorProto, helper

# Few names, some of them shaped like those that the inliner makes.
NAMES = ["a", "b", "t", "t_2", "x", "n/t", "n/a", "n/t_2", "n/n/t", "F0_0/t", "F1_1/a", "acc", "y"]
NUMBERS = ["p", "q", "p_2"]
OPSETS = [helper.make_opsetid("", 18), helper.make_opsetid("lib", 1)]


def vector(name):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [3])


def scalar(name, dtype):
    return helper.make_tensor_value_info(name, dtype, [])


def reference(name, to, kind):
    return AttributeProto(name=name, ref_attr_name=to, type=kind)


class Scope:
    """A graph under construction. `host` is the function around it, or None."""

    def __init__(self, chance, functions, host, flag, outer=None):
        self.chance, self.functions, self.host, self.flag = chance, functions, host, flag
        self.vectors = list(outer.vectors) if outer else []
        self.taken = outer.taken if outer else {flag, "bound"}
        # ONNX Runtime may refuse a name that a subgraph shares with a later value, so only functions have those.
        self.taken = set(self.taken) if host else self.taken
        self.depth = outer.depth + 1 if outer else 0
        self.nodes = []

    def name(self):
        free = [name for name in NAMES if name not in self.taken] or [f"v{len(self.taken)}"]
        name = self.chance.choice(free)
        self.taken.add(name)
        return name

    def pick(self):
        return self.chance.choice(self.vectors[-4:])

    def add(self, op, inputs, attributes=(), outputs=None, visible=True, **fields):
        outputs = outputs or [self.name()]
        node = helper.make_node(op, inputs, outputs, **fields)
        node.attribute.extend(attributes)
        wish = self.chance.choice(["", "n", "n/n", "F0_0"])
        node.name = "" if any(other.name == wish for other in self.nodes) else wish
        self.nodes.append(node)
        if visible:
            self.vectors += filter(None, outputs)
        return outputs[0]

    def number(self, name):
        """A float attribute that is absent, given or a reference."""
        how = self.chance.random()
        if self.host and how < 0.6:
            return [reference(name, self.chance.choice(NUMBERS), AttributeProto.FLOAT)]
        return [helper.make_attribute(name, self.chance.uniform(-1, 1))] if how < 0.8 else []

    def inner(self):
        return Scope(self.chance, self.functions, self.host, self.flag, self)

    def branch(self, name):
        if self.host and self.host.takes_graph and self.chance.random() < 0.4:
            return reference(name, "action", AttributeProto.GRAPH)
        scope = self.inner()
        result = scope.fill(2)
        return helper.make_attribute(name, helper.make_graph(scope.nodes, name, [], [vector(result)]))

    def loop(self):
        trips = self.add("Constant", [], visible=False, value_int=2)
        body = self.inner()
        step, go, carried = body.name(), body.name(), body.name()
        body.vectors.append(carried)
        more = body.add("Identity", [go], visible=False)
        result = body.fill(2)
        inputs = [scalar(step, TensorProto.INT64), scalar(go, TensorProto.BOOL), vector(carried)]
        graph = helper.make_graph(body.nodes, "body", inputs, [scalar(more, TensorProto.BOOL), vector(result)])
        self.add("Loop", [trips, "", self.pick()], body=graph)

    def bound(self):
        if self.host:
            return self.chance.choice(["bound", ""])
        return self.chance.choice(["", self.add("Constant", [], visible=False, value_float=-0.25)])

    def call(self):
        callee = self.chance.choice(self.functions)
        inputs = [self.flag, self.pick(), self.pick(), self.bound()]
        attributes = [attribute for name in NUMBERS for attribute in self.number(name)]
        attributes += [self.branch("action")] if callee.takes_graph else []
        inputs = inputs[:3] if not inputs[3] and self.chance.random() < 0.5 else inputs
        outputs = [self.name() if used else "" for used in self.chance.choice([[1], [1, 1], [0, 1]])]
        self.add(callee.name, inputs, attributes, outputs, domain="lib", overload=callee.overload or None)

    def fill(self, count):
        """Adds about `count` nodes, and returns a value that depends on the last two."""
        for _ in range(count):
            kind = self.chance.random()
            if kind < 0.35 and self.functions and self.depth < 3:
                self.call()
            elif kind < 0.45 and self.depth < 2:
                self.add("If", [self.flag], [self.branch("then_branch"), self.branch("else_branch")])
            elif kind < 0.5 and self.depth < 2:
                self.loop()
            elif kind < 0.75:
                self.add("LeakyRelu", [self.add("Neg", [self.pick()])], self.number("alpha"))
            elif kind < 0.85:
                self.add("Clip", [self.pick(), self.bound()])
            else:
                self.add("Sin", [self.pick()])
        return self.add("Sin", [self.add("Sub", [self.vectors[-1], self.vectors[-2]])])


Signature = collections.namedtuple("Signature", "name overload takes_graph")


def random_function(chance, earlier):
    index = len(earlier)
    signature = Signature(f"F{index // 2}", "odd" if index % 2 else "", chance.random() < 0.3)
    scope = Scope(chance, list(earlier), signature, chance.choice(NAMES))
    scope.vectors += [scope.name(), scope.name()]
    inputs = [scope.flag, *scope.vectors, "bound"]
    result = scope.fill(3)
    defaults = [helper.make_attribute(name, chance.uniform(-1, 1)) for name in NUMBERS if chance.random() < 0.5]
    plain = [name for name in NUMBERS if all(default.name != name for default in defaults)]
    plain += ["action"] * signature.takes_graph
    outputs = [result, chance.choice(scope.vectors[:-1])]
    function = helper.make_function("lib", signature.name, inputs, outputs, scope.nodes, OPSETS, plain, defaults)
    function.overload = signature.overload
    earlier.append(signature)
    return function


def random_model(chance):
    signatures = []
    functions = [random_function(chance, signatures) for _ in range(4)]
    chance.shuffle(functions)
    scope = Scope(chance, signatures, None, "flag")
    scope.vectors += [scope.name(), scope.name()]
    inputs = [scalar("flag", TensorProto.BOOL), *map(vector, scope.vectors)]
    scope.call()
    scope.fill(4)
    graph = helper.make_graph(scope.nodes, "main", inputs, list(map(vector, scope.vectors[2:])))
    return helper.make_model(graph, ir_version=10, opset_imports=OPSETS, functions=functions)


def inlined_size(nodes, functions, action=0):
    """How many nodes inlining gives, if the graph that the function around them receives has `action` nodes."""
    total = 0
    for node in nodes:
        graphs = [attribute for attribute in node.attribute if attribute.type == AttributeProto.GRAPH]
        held = sum(action if graph.ref_attr_name else inlined_size(graph.g.node, functions, action) for graph in graphs)
        total += inlined_size(functions[node.op_type, node.overload].node, functions, held) if node.domain else 1 + held
    return total


def small_model(seed):
    chance = random.Random(seed)
    while True:
        model = random_model(chance)
        if inlined_size(model.graph.node, Interpreter(model).functions) < 400:
            return model


class Interpreter:
    def __init__(self, model):
        self.functions = {(function.name, function.overload): function for function in model.functions}

    def evaluate(self, nodes, values, arguments):
        for node in nodes:
            attributes = {}
            for attribute in node.attribute:
                if not attribute.ref_attr_name:
                    attributes[attribute.name] = self.close(attribute, values, arguments)
                elif attribute.ref_attr_name in arguments:
                    attributes[attribute.name] = arguments[attribute.ref_attr_name]
            inputs = [values[name] if name else None for name in node.input]
            values.update(zip(node.output, self.apply(node, inputs, attributes), strict=False))
        return values

    def close(self, attribute, values, arguments):
        """An attribute's value. A graph becomes a closure over the scope in which it is written."""
        if attribute.type != AttributeProto.GRAPH:
            return helper.get_attribute_value(attribute)

        def closure(*inputs):
            bound = dict(zip((info.name for info in attribute.g.input), inputs, strict=True))
            results = self.evaluate(attribute.g.node, {**values, **bound}, arguments)
            return [results[info.name] for info in attribute.g.output]

        return closure

    def apply(self, node, inputs, attributes):
        if node.domain:
            function = self.functions[node.op_type, node.overload]
            defaults = {default.name: default.f for default in function.attribute_proto}
            values = dict(zip(function.input, [*inputs, None], strict=False))
            values = self.evaluate(function.node, values, {**defaults, **attributes})
            return [values[name] for name in function.output]
        if node.op_type == "If":
            return attributes["then_branch" if inputs[0] else "else_branch"]()
        if node.op_type == "Loop":
            carried = inputs[2]
            for step in range(inputs[0]):
                carried = attributes["body"](step, True, carried)[1]
            return [carried]
        operators = {
            "Clip": lambda x, low=None: x if low is None else np.maximum(x, np.float32(low)),
            "Constant": lambda: next(iter(attributes.values())),
            "Identity": lambda x: x,
            "LeakyRelu": lambda x: np.where(x < 0, x * np.float32(attributes.get("alpha", 0.01)), x),
            "Neg": np.negative,
            "Sin": np.sin,
            "Sub": np.subtract,
        }
        return [operators[node.op_type](*inputs)]


def interpret(model, inputs):
    values = Interpreter(model).evaluate(model.graph.node, dict(inputs), {})
    return [values[info.name] for info in model.graph.output]


def inlined(model, *flags):
    cli("inline-functions", *flags, write(model), "-o", "result.onnx")
    return onnx.load("result.onnx")


@pytest.mark.parametrize("seed", range(100))
def test_inlining_keeps_the_results(seed):
    model = small_model(seed)
    partly = inlined(model, "--keep", f"F{seed % 2}", "--keep", "*:odd" if seed % 3 else f"F{seed % 2}")
    flat = inlined(model)
    assert not flat.functions
    assert not any(node.domain for node in walk(flat))
    onnx.checker.check_model(flat)
    for flag in (True, False):
        vectors = np.random.default_rng(seed).normal(size=(2, 3)).astype(np.float32)
        inputs = dict(zip((info.name for info in model.graph.input), [np.array(flag), *vectors], strict=True))
        expected = interpret(model, inputs)
        assert_arrays_match(run(flat, inputs), expected, 1e-4)
        assert_arrays_match(interpret(partly, inputs), expected, 0)
