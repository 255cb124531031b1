doc: Ways to see the values inside a model.
rules:
  - name: hook_model_op
    doc: Routes a node's inputs or outputs through a callback operator, as onnxruntime-extensions does.
    params: {node: [], op: [], scope: [], side: inputs, function: on_hook, emit-python: ""}
    select: {node: $node, op: $op, scope: $scope}
    hook: {side: $side, function: $function, emit-python: $emit-python}
    examples:
      - model: "(float[2,3] X) => (float[2,3] Y) { Y = Mul(X, X) }"
        with: {op: Mul}
      - model: "(float[2,3] X) => (float[2,3] Y) { [negate] A = Neg(X) Y = Abs(A) }"
        with: {node: negate, side: outputs}

  - name: tap-values
    doc: Makes inner values typed outputs of the model.
    params: {node: [], op: [], value: [], scope: []}
    select: {node: $node, op: $op, value: $value, scope: $scope}
    tap: true
    examples:
      - model: "(float[2,3] X) => (float[2,3] Y) { A = Neg(X) Y = Abs(A) }"
        with: {value: A}
