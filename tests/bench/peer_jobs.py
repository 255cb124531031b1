"""usage: peer_jobs.py TOOL JOB SOURCE TARGET

The benchmark's jobs, done with the Python tools. No tool ships `hook` or `leaky`, so those are what a user would write.
Imports are local, since their time counts against the tool.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

PROBE = "probe"
CONTRIB = "ai.onnx.contrib"
HOOK = f"op_on_hook_{PROBE}"


def with_onnx(change: Callable[[Any], Any], source: Path, target: Path) -> None:
    import onnx

    is_external = Path(f"{source}.data").exists()
    onnx.save(change(onnx.load(source)), target, save_as_external_data=is_external, location=f"{target.name}.data")


def with_ir(change: Callable[[Any], Any], source: Path, target: Path) -> None:
    import onnx_ir

    model = onnx_ir.load(source)
    change(model)
    onnx_ir.save(model, target, external_data=f"{target.name}.data" if Path(f"{source}.data").exists() else None)


def hook_with_onnx(model: Any) -> Any:
    from onnx import helper

    place, probe = next((i, node) for i, node in enumerate(model.graph.node) if node.name == PROBE)
    hook = helper.make_node(HOOK, probe.input, [name + "_hkd" for name in probe.input], domain=CONTRIB)
    probe.input[:] = hook.output
    model.graph.node.insert(place, hook)
    model.opset_import.append(helper.make_opsetid(CONTRIB, 1))
    return model


def hook_with_ir(model: Any) -> None:
    import onnx_ir

    probe = model.graph.node(PROBE)
    hook = onnx_ir.node(HOOK, probe.inputs, domain=CONTRIB, num_outputs=len(probe.inputs))
    for position, passed in enumerate(hook.outputs):
        passed.name = probe.inputs[position].name + "_hkd"
        probe.replace_input_with(position, passed)
    probe.prepend(hook)
    model.opset_imports[CONTRIB] = 1


def leaky_with_onnx(model: Any) -> Any:
    from onnx import NodeProto, TensorProto, helper

    numbers = set()
    rewritten = []

    def number(value: float) -> str:
        numbers.add(value)
        return f"number_{value}"

    for node in model.graph.node:
        if node.op_type == "LeakyRelu":
            alpha = node.attribute.pop().f
            above, mask, scaled, factor = (f"{node.output[0]}_{step}" for step in range(4))
            rewritten += [
                NodeProto(op_type="Greater", input=[node.input[0], number(0)], output=[above]),
                helper.make_node("Cast", [above], [mask], to=TensorProto.FLOAT),
                NodeProto(op_type="Mul", input=[mask, number(1 - alpha)], output=[scaled]),
                NodeProto(op_type="Add", input=[scaled, number(alpha)], output=[factor]),
            ]
            node.op_type = "Mul"
            node.input.append(factor)
        rewritten.append(node)
    del model.graph.node[:]
    model.graph.node.extend(rewritten)
    model.graph.initializer.extend(helper.make_tensor(number(n), TensorProto.FLOAT, [], [n]) for n in sorted(numbers))
    return model


def leaky_with_ir(model: Any) -> None:
    from onnx import TensorProto
    from onnxscript import rewriter

    def find(op: Any, x: Any, alpha: Any) -> Any:
        return op.LeakyRelu(x, alpha=alpha)

    def replace(op: Any, x: Any, alpha: Any) -> Any:
        zero, rise, low = (op.Constant(value_float=n) for n in (0.0, 1 - alpha.value, alpha.value))
        return op.Mul(x, op.Add(op.Mul(op.Cast(op.Greater(x, zero), to=TensorProto.FLOAT), rise), low))

    rewriter.pattern.RewriteRule(find, replace).apply_to_model(model)


def inline_with_onnx(model: Any) -> Any:
    import onnx.inliner

    return onnx.inliner.inline_local_functions(model)


def inline_with_ir(model: Any) -> None:
    from onnx_ir.passes import common

    common.InlinePass()(model)


def simplify_with_ir(model: Any) -> None:
    import onnxscript.optimizer

    onnxscript.optimizer.optimize(model)


def simplify_with_onnxslim(model: Any) -> Any:
    import onnxslim

    return onnxslim.slim(model)


def simplify_with_onnxsim(model: Any) -> Any:
    import onnxsim

    return onnxsim.simplify(model)[0]


def with_numpy(change: Callable[[Any], Any], source: Path, target: Path) -> None:
    """Only the weight of 8,192 rows, from file to file, without the cost of importing onnx."""
    import numpy as np

    change(np.fromfile(f"{source}.data", np.float32).reshape(8192, -1)).tofile(target)


JOBS: dict[str, dict[str, Callable[[Any], Any]]] = {
    "hook": {"onnx": hook_with_onnx, "onnx-ir": hook_with_ir},
    "leaky": {"onnx": leaky_with_onnx, "onnx-ir": leaky_with_ir},
    "inline": {"onnx": inline_with_onnx, "onnx-ir": inline_with_ir},
    "simplify": {"onnx-ir": simplify_with_ir, "onnxslim": simplify_with_onnxslim, "onnxsim": simplify_with_onnxsim},
    "transpose": {"numpy": lambda weight: weight.T.copy()},
    "cast": {"numpy": lambda weight: weight.astype("float16")},
}

if __name__ == "__main__":
    tool, job, *paths = sys.argv[1:]
    {"onnx-ir": with_ir, "numpy": with_numpy}.get(tool, with_onnx)(JOBS[job][tool], *map(Path, paths))
