doc: Softmax and its kin changed their meaning at opset 13.
include: [idioms]
define:
  # A size of 0 needs `allowzero`, so the steps up lead to opset 14.
  "shaped_like(T, X)": if known(rank(X)) then reshaped(T, dims(X)) else Reshape<allowzero = 1>(T, dims(X))
  "swap_last(X, axis)": |
    last = rank(X) - 1
    a = Mod(axis, rank(X))
    Transpose<perm = [if i == a then last else if i == last then a else i for i in range(rank(X))]>(X)
rules:
  - name: softmax-13-down
    doc: Moves the axis to the end, where the older Softmax agrees.
    step: {from: 13, to: 12}
    match: Y = Softmax<axis = a>(X)
    replace: Y = swap_last(Softmax<axis = -1>(swap_last(X, a)), a)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 1>(X) }'

  - name: softmax-13-up
    doc: The older Softmax works on all the axes from `axis` on, as one.
    step: {from: 12, to: 14}
    match: Y = Softmax<axis = a>(X)
    replace: Y = shaped_like(Softmax<axis = -1>(Flatten<axis = a>(X)), X)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 1>(X) }'

  - name: log-softmax-13-down
    doc: Moves the axis to the end, where the older LogSoftmax agrees.
    step: {from: 13, to: 12}
    match: Y = LogSoftmax<axis = a>(X)
    replace: Y = swap_last(LogSoftmax<axis = -1>(swap_last(X, a)), a)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = LogSoftmax<axis = 1>(X) }'

  - name: log-softmax-13-up
    doc: The older LogSoftmax works on all the axes from `axis` on, as one.
    step: {from: 12, to: 14}
    match: Y = LogSoftmax<axis = a>(X)
    replace: Y = shaped_like(LogSoftmax<axis = -1>(Flatten<axis = a>(X)), X)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = LogSoftmax<axis = 1>(X) }'

  - name: hardmax-13-down
    doc: Moves the axis to the end, where the older Hardmax agrees.
    step: {from: 13, to: 12}
    match: Y = Hardmax<axis = a>(X)
    replace: Y = swap_last(Hardmax<axis = -1>(swap_last(X, a)), a)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = Hardmax<axis = 1>(X) }'

  - name: hardmax-13-up
    doc: The older Hardmax works on all the axes from `axis` on, as one.
    step: {from: 12, to: 14}
    match: Y = Hardmax<axis = a>(X)
    replace: Y = shaped_like(Hardmax<axis = -1>(Flatten<axis = a>(X)), X)
    examples:
      - '(float[2,3,4] X) => (float[2,3,4] Y) { Y = Hardmax<axis = 1>(X) }'
