"""Seeded random models that are valid, run on ONNX Runtime, and are full of things to simplify."""

import math
import random

import numpy as np
from onnx import TensorProto, helper, numpy_helper

END = 2**63 - 1
MOST_ELEMENTS = 2000


class Builder:
    """Grows a graph of float tensors. It knows their shapes for the one input that the test feeds."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.opset = self.random.choice([11, 13, 17, 18, 21, 23])
        self.nodes, self.initializers, self.shapes = [], [], {}
        self.serial = 0

    def name(self):
        self.serial += 1
        return f"v{self.serial}"

    def chance(self, odds=0.5):
        return self.random.random() < odds

    def constant(self, array):
        name = self.name()
        if self.chance(0.2):
            self.nodes.append(helper.make_node("Constant", [], [name], value=numpy_helper.from_array(array)))
        else:
            self.initializers.append(numpy_helper.from_array(array, name))
        return name

    def ints(self, values):
        return self.constant(np.array(values, np.int64))

    def weights(self, shape, low=-1.0):
        return self.constant(np.array(self.numbers.uniform(low, 1.5, shape), np.float32))

    def emit(self, op_type, *inputs, **attributes):
        self.nodes.append(helper.make_node(op_type, inputs, [self.name()], **attributes))
        return self.nodes[-1].output[0]

    def with_axes(self, op_type, x, axes, since=13, **attributes):
        if self.opset >= since:
            return self.emit(op_type, x, self.ints(axes), **attributes)
        return self.emit(op_type, x, axes=axes, **attributes)

    def some_axes(self, rank, among=None):
        among = list(range(rank)) if among is None else among
        chosen = self.random.sample(among, self.random.randint(1, min(2, len(among))))
        return chosen, [axis - rank * self.chance() for axis in chosen]

    # Each step takes a value and its shape, and gives another, or None if it does not apply.

    def step_unary(self, x, shape):
        return self.emit(self.random.choice(["Identity", "Neg", "Relu", "Tanh", "Abs", "Dropout"]), x), shape

    def step_cast(self, x, shape):
        for to in self.random.choices([TensorProto.FLOAT, TensorProto.DOUBLE], k=2):
            x = self.emit("Cast", x, to=to)
        # ONNX Runtime drops a round trip of casts that only a subgraph reads, and then fails; the Neg reads it.
        return self.emit("Neg", self.emit("Cast", x, to=TensorProto.FLOAT)), shape

    def step_arithmetic(self, x, shape):
        other = [size if self.chance(0.4) else 1 for size in (1, *shape)][self.random.randint(0, len(shape) + 1) :]
        op_type = self.random.choice(["Add", "Sub", "Mul", "Div"])
        neutral = np.full(other, op_type in ("Mul", "Div"), np.float32)
        operands = [x, self.constant(neutral) if self.chance(0.4) else self.weights(other, low=0.5)]
        if op_type != "Div":
            self.random.shuffle(operands)
        return self.emit(op_type, *operands), np.broadcast_shapes(shape, other)

    def step_join(self, x, shape):
        other = self.random.choice([name for name, known in self.shapes.items() if known == shape])
        return self.emit(self.random.choice(["Add", "Sub", "Max"]), x, other), shape

    def step_bound(self, x, shape):
        for op_type in self.random.choices(["Relu", "Min", "Max", "Clip"], k=2):
            count = {"Relu": 0, "Clip": self.random.randint(1, 2)}.get(op_type, 1)
            x = self.emit(op_type, x, *(self.weights([]) for _ in range(count)))
        return x, shape

    def step_other_layout(self, x, shape):
        """Two steps between two Transposes."""
        x, shape = self.step_transpose(x, shape)
        for step in self.random.choices([self.step_unary, self.step_arithmetic, self.step_bound, self.step_pad], k=2):
            x, shape = step(x, tuple(shape)) or (x, shape)
        return self.step_transpose(x, shape)

    def step_transpose(self, x, shape):
        order = self.random.sample(range(len(shape)), len(shape))
        if shape and self.chance(0.8):
            return self.emit("Transpose", x, perm=order), [shape[axis] for axis in order]
        return self.emit("Transpose", x), shape[::-1]

    def step_reshape(self, x, shape):
        cut = self.random.randint(0, len(shape))
        result = self.random.choice([shape, shape[::-1], (*shape[:cut], math.prod(shape[cut:])), (1, *shape)])
        sizes = [0 if shape[i : i + 1] == (size,) and self.chance() else size for i, size in enumerate(result)]
        if sizes and self.chance():
            sizes[self.random.randrange(len(sizes))] = -1
        return self.emit("Reshape", x, self.ints(sizes)), result

    def step_computed_reshape(self, x, shape):
        if not shape:
            return None
        order = self.random.choice([range(len(shape)), self.random.sample(range(len(shape)), len(shape))])
        sizes = [
            self.with_axes("Unsqueeze", self.emit("Gather", self.emit("Shape", x), self.ints(i)), [0]) for i in order
        ]
        if self.chance():
            sizes[self.random.randrange(len(sizes))] = self.ints([-1])
        return self.emit("Reshape", x, self.emit("Concat", *sizes, axis=0)), [shape[axis] for axis in order]

    def step_unsqueeze(self, x, shape):
        count = self.random.randint(1, 2)
        axes = self.random.sample(range(len(shape) + count), count)
        written = [axis - (len(shape) + count) * self.chance() for axis in axes]
        return self.with_axes("Unsqueeze", x, written), np.expand_dims(np.empty(shape), axes).shape

    def step_squeeze(self, x, shape):
        if 1 not in shape:
            return None
        axes, written = self.some_axes(len(shape), [i for i, size in enumerate(shape) if size == 1])
        return self.with_axes("Squeeze", x, written), np.empty(shape).squeeze(tuple(axes)).shape

    def step_slice(self, x, shape):
        if not shape:
            return None
        axes, written = self.some_axes(len(shape))
        choices = [(0, END, 1), (0, END, 1), (1, END, 1), (0, 2, 1), (0, -1, 1), (-2, 9, 1), (0, 9, 2), (-1, -END, -1)]
        windows = self.random.choices(choices, k=len(axes))
        result = list(shape)
        for axis, window in zip(axes, windows, strict=True):
            result[axis] = len(range(shape[axis])[slice(*window)])
        starts, ends, steps = zip(*windows, strict=True)
        operands = [starts, ends, written] + ([steps] if set(steps) != {1} or self.chance() else [])
        return self.emit("Slice", x, *map(self.ints, operands)), result

    def step_concat(self, x, shape):
        if not shape:
            return None
        axis, count = self.random.randrange(-len(shape), len(shape)), self.random.randint(1, 3)
        parts = [x, *self.random.choices([name for name, known in self.shapes.items() if known == shape], k=count - 1)]
        self.random.shuffle(parts)
        return self.emit("Concat", *parts, axis=axis), np.concatenate([np.empty(shape)] * count, axis).shape

    def step_pad(self, x, shape):
        pads = [self.random.choice([0, 0, 0, 1]) for _ in shape * 2]
        result = [size + pads[i] + pads[i + len(shape)] for i, size in enumerate(shape)]
        mode = self.random.choice(["constant", "edge"])
        return (self.emit("Pad", x, self.ints(pads), mode=mode), result) if shape else None

    def step_expand(self, x, shape):
        sizes = [1] * self.chance(0.2) + [self.random.choice([1, size if size > 1 else 2]) for size in shape]
        if self.chance():
            return self.emit("Expand", x, self.emit("Shape", x)), shape
        return self.emit("Expand", x, self.ints(sizes)), np.broadcast_shapes(shape, sizes)

    def step_reduce(self, x, shape):
        if not shape:
            return None
        (axes, written), keeps = self.some_axes(len(shape)), self.chance()
        op_type = self.random.choice(["ReduceMean", "ReduceMax"])
        result = np.zeros(shape).sum(tuple(axes), keepdims=keeps).shape
        return self.with_axes(op_type, x, written, since=18, keepdims=int(keeps)), result

    def normalised(self, x, channels):
        statistics = [self.weights([channels], low) for low in (-1, -1, -1, 0.5)]
        return self.emit("BatchNormalization", x, *statistics, epsilon=0.25) if self.chance() else x

    def step_linear(self, x, shape):
        if not shape:
            return None
        if len(shape) != 2 or self.chance():
            return self.emit("MatMul", x, self.weights([shape[-1], 3])), (*shape[:-1], 3)
        flipped = self.chance()
        operands = [self.weights([3, shape[1]] if flipped else [shape[1], 3])] + [self.weights([3])] * self.chance()
        product = self.emit("Gemm", x, *operands, transB=int(flipped), alpha=0.5, beta=self.random.choice([1.0, 2.0]))
        return self.normalised(product, 3), (shape[0], 3)

    def step_convolve(self, x, shape):
        if len(shape) not in (3, 4):
            return None
        group, spatial = self.random.choice([1, shape[1]]), len(shape) - 2
        bias, sizes = [self.weights([2 * group])] * self.chance(), [size + 1 for size in shape[2:]]
        if self.chance():
            x = self.emit("ConvTranspose", x, self.weights([shape[1], 2] + [2] * spatial), *bias, group=group)
        else:
            x = self.emit("Pad", x, self.ints([0, 0, *[1] * spatial, 0, 0, *[0] * spatial]))
            kernel = self.weights([2 * group, shape[1] // group] + [2] * spatial)
            x = self.emit("Conv", x, kernel, *bias, group=group, pads=[0] * spatial + [1] * spatial)
        return self.normalised(x, 2 * group), (shape[0], 2 * group, *sizes)

    def step_sequence(self, x, shape):
        items = self.emit("SequenceInsert", self.emit("SequenceConstruct", x), self.emit("Neg", x), self.ints(0))
        return self.emit("SequenceAt", items, self.ints(self.random.randint(-2, 1))), shape

    def branch(self, x, shape):
        outer, self.nodes = self.nodes, []
        result = self.random.choice([self.step_unary, self.step_join, self.step_branch])(x, shape)[0]
        inner, self.nodes = self.nodes, outer
        return helper.make_graph(inner, "branch", [], [helper.make_tensor_value_info(result, TensorProto.FLOAT, None)])

    def step_branch(self, x, shape):
        condition = self.emit("Greater", self.emit("Size", x), self.ints(6))
        return self.emit("If", condition, then_branch=self.branch(x, shape), else_branch=self.branch(x, shape)), shape

    def grow(self, count):
        steps = [getattr(self, name) for name in dir(self) if name.startswith("step_")]
        step = self.random.choice(steps)
        for _ in range(count):
            names = list(self.shapes)
            x = names[-1] if self.chance(0.8) else self.random.choice(names)
            step = step if self.chance(0.25) else self.random.choice(steps)
            made = step(x, self.shapes[x])
            if made and len(made[1]) <= 5 and 0 < math.prod(made[1]) <= MOST_ELEMENTS:
                self.shapes[made[0]] = tuple(made[1])


def random_model(seed):
    """A model and the inputs for it."""
    builder = Builder(seed)
    shape = tuple(builder.random.choices([1, 2, 3, 4], k=builder.random.randint(1, 4)))
    builder.shapes = {builder.weights(shape): shape, "x": shape}
    builder.grow(25)
    declared = [f"d{i}" if builder.chance(0.4) else size for i, size in enumerate(shape)]
    outputs = [name for name in list(builder.shapes)[2:-1] if builder.chance(0.15)] + list(builder.shapes)[-1:]
    graph = helper.make_graph(
        builder.nodes,
        f"seed_{seed}",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, declared)],
        [
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * len(builder.shapes[name]))
            for name in outputs
        ],
        builder.initializers,
    )
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", builder.opset)])
    return model, {"x": builder.numbers.normal(size=shape).astype(np.float32)}
