doc: Running totals as a Loop, a product or a few sums. Scan would be shorter, but ONNX Runtime's fails on an empty tensor.
include: [idioms]
define:
  # The axis goes last and gets a neutral first element, so the Loop runs at least once.
  "lined_up(X, A, Neutral)": pad_along(move_last(raised(X), A), -1, 1, 0, Neutral)
  "item_of(Items, I)": Gather<axis = -1>(Items, I)
  "put_back(Totals, A, X)": CastLike(permuted(Totals, [...range(1, A + 1), 0, ...range(A + 1, rank(X))]), X)
  "reversed_if(Flag, X, A)": if Flag != 0 then Slice(X, [-1], [-9223372036854775807], [A], [-1]) else X
  # T, which has the shape of X, moved along axis A, with zeros in the gap.
  "shifted(T, X, A, Distance, IsBackward)": |
    Gap = at_most(dim(X, A), Distance)
    Zeros = zeros_of([if a == A then Gap else dim(X, a) for a in range(rank(X))], T)
    if IsBackward != 0 then Concat<axis = A>(slice_from(T, A, Distance), Zeros) else Concat<axis = A>(Zeros, slice_along(T, A, 0, -Distance))

rules:
  - name: cum-prod-to-loop
    doc: CumProd as a Loop.
    match: Y = CumProd<exclusive = exclusive, reverse = reverse>(X, Axis)
    where: is_const(Axis)
    replace: |
      A = from_front(whole(Reshape(Axis, [])), X)
      Items = lined_up(reversed_if(reverse, X, A), A, 1)
      Last, Totals = Loop<body = (int64 I, bool Go, Total) => (Again, Next, Copy) {
        Again = Identity(Go)
        Next = Total * item_of(Items, I)
        Copy = Identity(Next)
      }>(dim(Items, -1), true, item_of(Items, 0))
      Kept = if exclusive != 0 then slice_along(Totals, 0, 0, -1) else slice_from(Totals, 0, 1)
      Y = put_back(reversed_if(reverse, Kept, 0), A, X)
    examples:
      - "(float[2,N] X) => (float[2,N] Y) <int64 A = {-1}> { Y = CumProd(X, A) }"
      - "(float[5] X) => (float[5] Y) <int32 A = {0}> { Y = CumProd<exclusive = 1, reverse = 1>(X, A) }"
      - {model: "(float[2,3] X, int64 A) => (float[2,3] Y) { Y = CumProd(X, A) }", fires: false}

  - name: log-cum-sum-exp-to-loop
    doc: LogCumSumExp as a Loop that adds in the logarithmic domain.
    match: Y = LogCumSumExp<axis = axis>(X)
    replace: |
      Items = lined_up(X, axis, -inf)
      Last, Totals = Loop<body = (int64 I, bool Go, Total) => (Again, Next, Copy) {
        Again = Identity(Go)
        Item = item_of(Items, I)
        # Equal infinities have no difference, and a NaN on either side comes through the gap.
        Gap = Where(Equal(Total, Item), 0, Abs(Total - Item))
        Next = Where(Total > Item, Total, Item) + log_one_plus(Exp(Neg(Gap)))
        Copy = Identity(Next)
      }>(dim(Items, -1), true, item_of(Items, 0))
      Y = put_back(slice_from(Totals, 0, 1), from_front(axis, X), X)
    examples:
      - model: "(float[2,4] X) => (float[2,4] Y) { Y = LogCumSumExp<axis = 1>(X) }"
        same_as: "(float[2,4] X) => (float[2,4] Y) <int64 A = {1}> { E = Exp(X)  S = CumSum(E, A)  Y = Log(S) }"

  - name: cum-sum-to-matmul
    doc: CumSum along up to 256 elements as a MatMul by a triangle of ones.
    match: Y = CumSum<exclusive = exclusive, reverse = reverse>(X, Axis)
    where: is_const(Axis) and dim(X, whole(Reshape(Axis, []))) in range(1, 257)
    assumes: what a CumSum adds up is finite
    replace: |
      A = whole(Reshape(Axis, []))
      Lead = (range(dim(X, A)) - as_column(range(dim(X, A)))) * (if reverse != 0 then -1 else 1)
      Y = move_back(MatMul(move_last(X, A), CastLike(Lead > (if exclusive != 0 then 0 else -1), X)), A)
    examples:
      - "(float[N,6] X) => (float[N,6] Y) <int64 A = {1}> { Y = CumSum(X, A) }"
      - "(float[4,3] X) => (float[4,3] Y) <int64 A = {0}> { Y = CumSum<exclusive = 1, reverse = 1>(X, A) }"
      - {model: "(float[N] X) => (float[N] Y) <int64 A = {0}> { Y = CumSum(X, A) }", fires: false}

  - name: cum-sum-to-shifts
    doc: CumSum along more than 256 elements, or an open number, as sums with itself shifted by 1, 2, 4 and so on.
    match: Y = CumSum<exclusive = exclusive, reverse = reverse>(X, Axis)
    where: is_const(Axis) and not surely_same(dim(X, whole(Reshape(Axis, []))) <= 256, true)
    assumes: an axis of open size that a CumSum runs along has at most 2^24 elements
    replace: |
      A = from_front(whole(Reshape(Axis, [])), X)
      Distances = [product(copies(2, k)) for k in range(40)]
      Needed = if known(dim(X, A)) then [d for d in Distances if d < dim(X, A)] else Distances[:24]
      Start = if exclusive != 0 then shifted(raised(X), X, A, 1, reverse) else raised(X)
      Y = CastLike([previous(Start) + shifted(previous(Start), X, A, d, reverse) for d in Needed][-1], X)
    examples:
      - "(float[2,N] X) => (float[2,N] Y) <int64 A = {1}> { Y = CumSum(X, A) }"
      - "(int64[300] X) => (int64[300] Y) <int64 A = {0}> { Y = CumSum<exclusive = 1, reverse = 1>(X, A) }"
      - {model: "(float[6] X) => (float[6] Y) <int64 A = {0}> { Y = CumSum(X, A) }", fires: false}
