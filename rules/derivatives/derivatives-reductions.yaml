doc: Derivatives of reductions.
include: [derivatives-macros]
define:
  # A reduction's result, or its gradient, in a shape that broadcasts against the input.
  "kept(V, axes, keepdims)": if keepdims == 0 and has(axes) and not same(len(axes), 0) then Unsqueeze(V, axes) else V
  # A count may be too large for float16.
  "divided(G, count)": G * CastLike(1 / Cast<to = double>(count), G)
  "shared_extreme(G, X, Y, axes, noop)": |
    Hits = CastLike(X == Y, X)
    G / ReduceSum<noop_with_empty_axes = noop>(Hits, axes) * Hits
rules:
  - name: grad-reduce-sum
    doc: Each element gets the gradient of its sum.
    match: Y = ReduceSum<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: Expand(kept(Y_grad, axes, k), dims(X))
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceSum<keepdims = 0>(X, a) }"
      - "(float[N,2] X) => (float[1,1] Y) { Y = ReduceSum(X) }"

  - name: grad-reduce-mean
    doc: Each element gets an equal part of the gradient of its mean.
    match: Y = ReduceMean<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: |
        listed = has(axes) and is_const(axes) and len(axes) > 0
        count = if listed then product([dim(X, a) for a in axes]) else Div(Size(X), Max(Size(Y), 1))
        Expand(divided(kept(Y_grad, axes, k), count), dims(X))
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceMean<keepdims = 0>(X, a) }"
      - "(float[N,2] X) => (float[1,1] Y) { Y = ReduceMean(X) }"
      - "(float[N,M] X) => (float[N,1] Y) { Y = ReduceMean<axes = [1]>(X) }"

  - name: grad-reduce-sum-square
    doc: The slope is 2 X.
    match: Y = ReduceSumSquare<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: kept(Y_grad, axes, k) * 2 * X
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceSumSquare<keepdims = 0>(X, a) }"

  - name: grad-reduce-l1
    doc: The slope is the sign.
    match: Y = ReduceL1<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: kept(Y_grad, axes, k) * Sign(X)
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceL1<keepdims = 0>(X, a) }"

  - name: grad-reduce-l2
    doc: The slope is X / Y, and 0 where all are 0.
    match: Y = ReduceL2<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: kept(Y_grad / Where(Y == 0, 1, Y), axes, k) * X
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceL2<keepdims = 0>(X, a) }"

  - name: grad-reduce-log-sum
    doc: The slope is one over the sum.
    match: Y = ReduceLogSum<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: Expand(kept(Y_grad / Exp(Y), axes, k), dims(X))
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { E = Exp(X) Y = ReduceLogSum<keepdims = 0>(E, a) }"

  - name: grad-reduce-log-sum-exp
    doc: The slope is the softmax.
    match: Y = ReduceLogSumExp<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: kept(Y_grad, axes, k) * Exp(X - kept(Y, axes, k))
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceLogSumExp<keepdims = 0>(X, a) }"

  - name: grad-reduce-max
    doc: The largest element gets the gradient, and equal ones share it.
    match: Y = ReduceMax<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: shared_extreme(kept(Y_grad, axes, k), X, kept(Y, axes, k), axes, n)
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceMax<keepdims = 0>(X, a) }"
      - "(float[N,2] X) => (float[1,1] Y) { Y = ReduceMax(X) }"

  - name: grad-reduce-min
    doc: The smallest element gets the gradient, and equal ones share it.
    match: Y = ReduceMin<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: shared_extreme(kept(Y_grad, axes, k), X, kept(Y, axes, k), axes, n)
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceMin<keepdims = 0>(X, a) }"

  - name: grad-reduce-prod
    doc: The slope is the product of the other elements, also where some are 0.
    match: Y = ReduceProd<keepdims = k, noop_with_empty_axes = n>(X, axes?)
    grad:
      X: |
        Zero = CastLike(X == 0, X)
        Safe = X + Zero
        Others = ReduceProd<noop_with_empty_axes = n>(Safe, axes) / Safe
        Where(ReduceSum<noop_with_empty_axes = n>(Zero, axes) == Zero, kept(Y_grad, axes, k) * Others, 0)
    examples:
      - "(float[2,3,2] X) => (float[3] Y) <int64[2] a = {0,-1}> { Y = ReduceProd<keepdims = 0>(X, a) }"

  - name: grad-cumsum
    doc: The running sum in the other direction.
    match: Y = CumSum<exclusive = e, reverse = r>(X, Axis)
    grad:
      X: CumSum<exclusive = e, reverse = if r == 0 then 1 else 0>(Y_grad, Axis)
    examples:
      - "(float[2,4] X) => (float[2,4] Y) <int64 a = {1}> { Y = CumSum<exclusive = 1>(X, a) }"

  - name: grad-global-average-pool
    doc: Each element gets an equal part of the gradient of its channel.
    match: Y = GlobalAveragePool(X)
    grad:
      X: Expand(divided(Y_grad, product(dims(X)[2:])), dims(X))
    examples:
      - "(float[N,2,3,2] X) => (float[N,2,1,1] Y) { Y = GlobalAveragePool(X) }"

  - name: grad-global-max-pool
    doc: The largest element of a channel gets the gradient, and equal ones share it.
    match: Y = GlobalMaxPool(X)
    grad:
      X: shared_extreme(Y_grad, X, Y, range(2, rank(X)), 0)
    examples:
      - "(float[N,2,2,1] X) => (float[N,2,1,1] Y) { Y = GlobalMaxPool(X) }"
