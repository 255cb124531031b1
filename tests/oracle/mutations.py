"""Small random edits of a model, most of which make it invalid."""

from harness import walk
from onnx import AttributeProto, TensorProto


def graphs(model):
    inner = [attribute.g for node in walk(model) for attribute in node.attribute if attribute.HasField("g")]
    return [model.graph, *inner]


def nodes(model):
    return list(walk(model))


def attributes(model):
    return [attribute for node in walk(model) for attribute in node.attribute]


def declarations(model):
    return [info for graph in graphs(model) for info in (*graph.input, *graph.output)]


def tensors(model):
    held = [attribute.t for attribute in attributes(model) if attribute.HasField("t")]
    return held + [tensor for graph in graphs(model) for tensor in graph.initializer]


def names(model):
    return [info.name for info in declarations(model)] + [name for node in walk(model) for name in node.output]


def drop_one(items, random):
    del items[random.randrange(len(items))]


def change_arity(model, random):
    node = random.choice(nodes(model))
    side, extra = random.choice([(node.input, model.graph.input[0].name), (node.output, "extra")])
    if random.random() < 0.5:
        side.append(extra)
    else:
        drop_one(side, random)


def misname_value(model, random):
    node = random.choice(nodes(model))
    side = random.choice([node.input, node.output])
    side[random.randrange(len(side))] = random.choice(["", "nowhere", random.choice(names(model))])


def change_operator(model, random):
    node = random.choice(nodes(model))
    field, value = random.choice([("op_type", ""), ("op_type", "Nope"), ("domain", "x"), ("op_type", "Gelu")])
    setattr(node, field, value)


def drop_or_repeat(model, random):
    graph, node = random.choice(graphs(model)), random.choice(nodes(model))
    lists = [graph.node, graph.input, graph.output, graph.initializer, node.attribute, model.opset_import]
    items = random.choice([items for items in (*lists, model.functions) if items])
    if random.random() < 0.5:
        items.append(random.choice(items))
    drop_one(items, random)
    if random.random() < 0.3:
        items.append(random.choice(items))


def break_attribute(model, random):
    attribute = random.choice(attributes(model))
    changes = [
        ("name", ""),
        ("name", "nope"),
        ("f", 1.0),
        ("type", random.choice(AttributeProto.AttributeType.values())),
    ]
    setattr(attribute, *random.choice(changes))


def change_version(model, random):
    if random.random() < 0.3:
        model.ir_version = random.randrange(-1, 12)
    else:
        random.choice(model.opset_import).version = random.randrange(25)


def change_element_type(model, random):
    random.choice(declarations(model)).type.tensor_type.elem_type = random.choice([*TensorProto.DataType.values(), 99])


def clear_field(model, random):
    info, graph = random.choice(declarations(model)), random.choice(graphs(model))
    holder, field = random.choice([(info, "name"), (info, "type"), (info.type.tensor_type, "shape"), (graph, "name")])
    holder.ClearField(field)


def break_tensor(model, random):
    tensor = random.choice(tensors(model))
    if random.random() < 0.5:
        tensor.dims.append(random.choice([-1, 0, 2]))
    else:
        tensor.data_type = random.choice([*TensorProto.DataType.values(), 99])


def change_input_shape(model, random):
    """Not among MUTATIONS, since only the full check sees it. The outputs keep just their ranks."""
    dims = random.choice(model.graph.input).type.tensor_type.shape.dim
    choice = random.randrange(3) if dims else 0
    if choice == 0:
        dims.add(dim_value=2)
    elif choice == 1:
        drop_one(dims, random)
    else:
        random.choice(dims).dim_value += 1
    for output in model.graph.output:
        for dim in output.type.tensor_type.shape.dim:
            dim.Clear()


MUTATIONS = [
    break_attribute,
    break_tensor,
    change_arity,
    change_element_type,
    change_operator,
    change_version,
    clear_field,
    drop_or_repeat,
    misname_value,
]


def mutate(model, random):
    """Makes one edit and returns its name."""
    while True:
        mutation = random.choice(MUTATIONS)
        try:
            mutation(model, random)
        except (IndexError, ValueError):  # the model has nothing of that kind
            continue
        return mutation.__name__
