doc: Batching the operators on signals and on sequences of steps.
include: [batching-macros]
rules:
  - name: batch-stft
    doc: The first axis of the signal is a batch already.
    match: Y = STFT(X, ..._)
    batch: {inputs: [X]}
    examples:
      - "(float[1,12,1] X) => (float[1,5,3,2] Y) <int64 step = {2}, float[4] W = {1,2,2,1}> { Y = STFT(X, step, W) }"

  - name: batch-dft
    doc: DFT works behind the items' axis.
    match: Y = DFT<inverse = i, onesided = o>(X, length?, a?)
    batch:
      inputs: [X]
      stacked: DFT<inverse = i, onesided = o>(X, length, if has(a) then behind(a) else -2)
    examples:
      - "(float[1,4,3,2] X) => (float[1,4,3,2] Y) { Y = DFT(X) }"
      - "(float[1,4,3,1] X) => (float[1,3,3,2] Y) <int64 a = {1}> { Y = DFT<onesided = 1>(X, , a) }"

  - name: batch-dft-17
    doc: Before opset 20, the axis is an attribute.
    opset: [17, 19]
    match: Y = DFT<axis = a, inverse = i, onesided = o>(X, length?)
    batch:
      inputs: [X]
      stacked: DFT<axis = behind(a), inverse = i, onesided = o>(X, length)
    examples:
      - "(float[1,4,3,2] X) => (float[1,4,3,2] Y) { Y = DFT(X) }"

  - name: batch-reverse-sequence
    doc: Each item has its lengths.
    match: Y = ReverseSequence<batch_axis = 0, time_axis = 1>(X, Lengths)
    batch: {inputs: [X, Lengths]}
    examples:
      - "(float[1,4] X) => (float[1,4] Y) <int64[1] L = {3}> { Y = ReverseSequence<batch_axis = 0, time_axis = 1>(X, L) }"

  - name: batch-reverse-sequence-steps
    doc: With the steps first, the items join the operator's own batch.
    match: Y = ReverseSequence<batch_axis = 1, time_axis = 0>(X, Lengths)
    batch:
      inputs: [X, Lengths]
      stacked: |
        Order = [0, 2, 1, ...range(3, rank(X))]
        Rows = Transpose<perm = Order>(X)
        Reversed = ReverseSequence<batch_axis = 0, time_axis = 1>(rows_joined(Rows), flat(Lengths))
        Transpose<perm = Order>(rows_apart(Reversed, Rows))
    examples:
      - >
        (float[1,4,2,3] X) => (float[4,2,3] Y) <int64[3] r = {4,2,3}, int64[2] L = {3,2}> { R = Reshape(X, r);
        Y = ReverseSequence(R, L) }
