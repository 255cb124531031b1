doc: Steps of the reductions.
rules:
  - name: reduce-sum-13-down
    doc: ReduceSum over no axes.
    step: {from: 13, to: 12}
    match: Y = ReduceSum<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceSum<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceSum<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-mean-18-down
    doc: ReduceMean over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceMean<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceMean<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceMean<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-max-18-down
    doc: ReduceMax over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceMax<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceMax<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceMax<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-min-18-down
    doc: ReduceMin over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceMin<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceMin<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceMin<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-prod-18-down
    doc: ReduceProd over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceProd<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceProd<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceProd<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-l1-18-down
    doc: ReduceL1 over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceL1<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = Abs(X)
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceL1<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceL1<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-l2-18-down
    doc: ReduceL2 over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceL2<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = Abs(X)
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceL2<noop_with_empty_axes = 1>(X) }'
      - model: "(float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> { Y = ReduceL2<noop_with_empty_axes = 1>(X, A) }"
        fires: false

  - name: reduce-sum-square-18-down
    doc: ReduceSumSquare over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceSumSquare<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X * X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceSumSquare<noop_with_empty_axes = 1>(X) }'
      - model: |
          (float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> {
            Y = ReduceSumSquare<noop_with_empty_axes = 1>(X, A)
          }
        fires: false

  - name: reduce-log-sum-18-down
    doc: ReduceLogSum over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceLogSum<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = Log(X)
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceLogSum<noop_with_empty_axes = 1>(X) }'
      - model: |
          (float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> {
            Y = ReduceLogSum<noop_with_empty_axes = 1>(X, A)
          }
        fires: false

  - name: reduce-log-sum-exp-18-down
    doc: ReduceLogSumExp over no axes.
    step: {from: 18, to: 17}
    match: Y = ReduceLogSumExp<noop_with_empty_axes = 1, keepdims = _>(X, A?)
    where: not has(A) or len(A) == 0
    replace: Y = X
    examples:
      - '(float[2,3] X) => (float[2,3] Y) { Y = ReduceLogSumExp<noop_with_empty_axes = 1>(X) }'
      - model: |
          (float[2,3] X) => (float[2,1] Y) <int64[1] A = {1}> {
            Y = ReduceLogSumExp<noop_with_empty_axes = 1>(X, A)
          }
        fires: false

  - name: arg-max-12-down
    doc: The last index is the first one from the other end.
    step: {from: 12, to: 11}
    match: Y = ArgMax<select_last_index = 1, axis = a, keepdims = k>(X)
    replace: Y = dim(X, a) - 1 - ArgMax<axis = a, keepdims = k>(Slice(X, [-1], [-9223372036854775807], [a], [-1]))
    examples:
      - '(float[4,9] X) => (int64[4,1] Y) { S = Sign(X) Y = ArgMax<axis = 1, select_last_index = 1>(S) }'

  - name: arg-min-12-down
    doc: The last index is the first one from the other end.
    step: {from: 12, to: 11}
    match: Y = ArgMin<select_last_index = 1, axis = a, keepdims = k>(X)
    replace: Y = dim(X, a) - 1 - ArgMin<axis = a, keepdims = k>(Slice(X, [-1], [-9223372036854775807], [a], [-1]))
    examples:
      - '(float[4,9] X) => (int64[4,1] Y) { S = Sign(X) Y = ArgMin<axis = 1, select_last_index = 1>(S) }'

  - name: top-k-10-up
    doc: The count became a vector.
    step: {from: 9, to: 10}
    match: V, I = TopK<k = k, axis = a>(X)
    replace: V, I = TopK<axis = a>(X, [k])
    examples:
      - '(float[2,5] X) => (float[2,3] V, int64[2,3] I) { V, I = TopK<k = 3>(X) }'
