doc: Ways to see the values inside a model.
rules:
  - name: hook_model_op
    doc: Routes a node's inputs or outputs through a callback operator, as onnxruntime-extensions does.
    params: {node: [], op: [], side: inputs, function: on_hook, emit-python: ""}
    select: {node: $node, op: $op}
    hook: {side: $side, function: $function, emit-python: $emit-python}

  - name: tap-values
    doc: Makes inner values typed outputs of the model.
    params: {node: [], op: [], value: []}
    select: {node: $node, op: $op, value: $value}
    tap: true
