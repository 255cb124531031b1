doc: Takes into a reduction the Squeeze or Unsqueeze after it, and the Transpose before it.
include: [clean-macros]
define:
  "reduction(X, F, Axes, Keeps)": |
    @F[ReduceL1 | ReduceL2 | ReduceLogSum | ReduceLogSumExp | ReduceMax | ReduceMean | ReduceMin | ReduceProd |
       ReduceSum | ReduceSumSquare]<keepdims = Keeps, noop_with_empty_axes = _>(X, Axes)
  "are_same_axes(A, B, X)": |
    is_const(A) and is_const(B) and len(as_list(A)) > 0 and
    (surely_same(as_list(A), as_list(B)) or other_axes(A, rank(X)) == other_axes(B, rank(X)))

rules:
  - name: reduce-keeping-axes
    doc: Lets a reduction keep the axes that an Unsqueeze puts back, or drop those that a Squeeze removes.
    match: Y = Unsqueeze(reduction(X, F, Axes, 0), Back) | Squeeze(reduction(X, F, Axes, 1), Gone)
    where: are_same_axes(Axes, given(Back, Gone), X) and len(as_list(Axes)) == len(as_list(given(Back, Gone)))
    replace: Y = @F<keepdims = if has(Back) then 1 else 0>(X, Axes)
    examples:
      - "(float[2,3,4] X) => (float[1,3,1] Y) <int64[2] A = {-1, 0}, int64[2] B = {0, 2}> { T = ReduceSum<keepdims = 0>(X, A)  Y = Unsqueeze(T, B) }"
      - "(float[2,3] X) => (float[2] Y) <int64[1] A = {1}> { T = ReduceMax(X, A)  Y = Squeeze(T, A) }"
      - fires: false
        model: "(float[N,M] X) => (float[1,N] Y) <int64[1] A = {1}, int64[1] B = {0}> { T = ReduceSum<keepdims = 0>(X, A)  Y = Unsqueeze(T, B) }"

  - name: arg-keeping-axis
    doc: Lets ArgMax or ArgMin keep the axis that an Unsqueeze puts back, or drop the one that a Squeeze removes.
    match: |
      Y = (Unsqueeze(@F[ArgMax | ArgMin]<axis = a, keepdims = 0, ...rest>(X), Back) |
           Squeeze(@F[ArgMax | ArgMin]<axis = a, keepdims = 1, ...rest>(X), Gone))
    where: are_same_axes([a], given(Back, Gone), X) and len(as_list(given(Back, Gone))) == 1
    replace: Y = @F<axis = a, keepdims = if has(Back) then 1 else 0, ...rest>(X)
    examples:
      - "(float[2,3] X) => (int64[2,1] Y) <int64[1] A = {-1}> { T = ArgMax<axis = 1, keepdims = 0>(X)  Y = Unsqueeze(T, A) }"
      - fires: false
        model: "(float[N,M] X) => (int64[1,N] Y) <int64[1] A = {0}> { T = ArgMax<axis = 1, keepdims = 0>(X)  Y = Unsqueeze(T, A) }"

  - name: reduce-untransposed
    doc: Skips a Transpose before a reduction whose result it does not reorder.
    match: Y = reduction(Transpose<perm = p>(X), F, Axes, 0)
    where: |
      Left = [p[i] for i in other_axes(Axes, len(p))]
      is_const(Axes) and len(as_list(Axes)) > 0 and all([Left[i - 1] < Left[i] for i in range(1, len(Left))])
    replace: Y = @F<keepdims = 0>(X, [p[a] for a in as_list(Axes)])
    examples:
      - "(float[2,3,4] X) => (float[2,3] Y) <int64[1] A = {1}> { T = Transpose<perm = [0, 2, 1]>(X)  Y = ReduceSum<keepdims = 0>(T, A) }"
      - fires: false
        model: "(float[2,3,3] X) => (float[3,3] Y) <int64[1] A = {0}> { T = Transpose<perm = [0, 2, 1]>(X)  Y = ReduceSum<keepdims = 0>(T, A) }"
