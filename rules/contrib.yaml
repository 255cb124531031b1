doc: Operators of ai.onnx.contrib (onnxruntime-extensions) as standard ONNX.
define:
  # The original reverses an ascending sort, so of equal elements the later comes first.
  "descending(X, axis)": |
    Values, Order = TopK<axis = axis, largest = 0>(X, [dim(X, axis)])
    Slice(Order, [-1], [-9223372036854775807], [axis], [-1])
rules:
  - name: contrib-inverse
    doc: Inverse of a matrix of any size, by Gauss-Jordan elimination with partial pivoting in a Loop.
    match: Y = ai.onnx.contrib.Inverse(X)
    where: not known(rank(X)) or rank(X) == 2
    # [X | I] becomes [I | Y], a column a turn. Pivot is the best of the rows from K on, and trades places with row K.
    assumes: the matrix is finite
    replace: |
      N = dim(X, 0)
      Rows = Range(0, N, 1)
      Column = Unsqueeze(Rows, [1])
      Start = Concat<axis = 1>(Cast<to = double>(X), Cast<to = double>(Column == Rows))
      Done = Loop<body = eliminate (int64 K, bool Go, M) => (bool Again, Next) {
        Again = Go
        Sizes = Where(Rows < K, -1, Abs(Gather<axis = 1>(M, K)))
        Pivot = ArgMax<axis = 0, keepdims = 0>(Sizes)
        Swapped = Gather(M, Where(Rows == K, Pivot, Where(Rows == Pivot, K, Rows)))
        Row = Gather(M, Pivot)
        Unit = Row / Gather(Row, K)
        Next = Where(Column == K, Unit, Swapped - Gather<axis = 1>(Swapped, [K]) * Unit)
      }>(N, true, Start)
      Y = CastLike(Slice(Done, [N], [N + N], [1]), X)
    examples:
      - model: "(float[2,2] X) => (float[2,2] Y) { Y = ai.onnx.contrib.Inverse(X) }"
        same_as: |
          (float[2,2] X) => (float[2,2] Y)
          <int64[1] flat = {4}, int64[2,2] at = {3,1,2,0}, float[2,2] sign = {1,-1,-1,1}> {
            F = Reshape(X, flat)  A = Gather(F, at)  S = Mul(A, sign)  D = Det(X)  Y = Div(S, D)
          }
      - model: "(float[2,2,2] X) => (float[2,2,2] Y) { Y = ai.onnx.contrib.Inverse(X) }"
        fires: false

  - name: contrib-argsort
    doc: ArgSort, which sorts in descending order, as a TopK of the whole axis.
    match: Y = ai.onnx.contrib.ArgSort(X, Axis)
    where: is_const(Axis) or known(rank(X))
    # TopK takes its axis as an attribute, so an axis that comes at run time picks among the results for all of them.
    replace: |
      Given = Reshape(Axis, [1])[0]
      All = Concat<axis = 0>(...[Unsqueeze(descending(X, a), [0]) for a in range(rank(X))])
      Y = if is_const(Axis) then descending(X, Given) else Gather(All, Given)
    examples:
      - model: "(float[3,7] X) => (int64[3,7] Y) <int64 a = {1}> { Y = ai.onnx.contrib.ArgSort(X, a) }"
        same_as: |
          (float[3,7] X) => (int64[3,7] Y) <int64[1] k = {7}, int64[7] back = {6, 5, 4, 3, 2, 1, 0}> {
            R = Gather<axis = 1>(X, back)  V, I = TopK(R, k)  Y = Gather(back, I)
          }
      - model: "(float[8] X, int64 A) => (int64[8] Y) { T = acme.Op(X)  Y = ai.onnx.contrib.ArgSort(T, A) }"
        fires: false
