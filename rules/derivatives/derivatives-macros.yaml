doc: Macros for derivatives. A user's file gets them with `include`.
define:
  "same(A, B)": known(A == B) and A == B

  "filled(value, X)": Expand(CastLike(value, X), dims(X))

  "reshaped(G, shape)": if opset() >= 14 then Reshape<allowzero = 1>(G, shape) else Reshape(G, shape)

  "shaped_like(G, X)": if same(dims(G), dims(X)) then G else reshaped(G, dims(X))

  # Sums G over the axes along which X was broadcast. A size of X that is not known, and not known to be G's,
  # may turn out to be 1, and then the axes are found at run time.
  "sum_to(G, X)": |
    added = rank(G) - rank(X)
    Lean = if added == 0 then G else ReduceSum<keepdims = 0>(G, range(added))
    unlike = [i for i in range(rank(X)) if not same(dim(X, i), dim(G, i + added))]
    ranked = known(rank(G)) and known(rank(X))
    sizes = if ranked then dims(X) else Concat<axis = 0>(Expand(int64 {1}, [added]), dims(X))
    axes = Reshape(NonZero(sizes == 1), [-1])
    Open = ReduceSum<noop_with_empty_axes = 1>(if ranked then Lean else G, axes)
    narrow = [i for i in unlike if not known(dim(X, i)) or dim(X, i) == 1]
    Known = if len(narrow) == 0 then Lean else ReduceSum(Lean, narrow)
    if not ranked then reshaped(Open, dims(X)) else if all([known(dim(X, i)) for i in narrow]) then Known else Open

  # Pad crops where a number is negative.
  "padded(G, before, after)": |
    pads = Concat<axis = 0>(before, after)
    if known(pads) and all(pads == 0) then G else Pad(G, pads)

  # For G of shape [outer, k, inner], adds slice i into slice At[i] of zeros of shape [outer, size, inner].
  # Before opset 16 no operator scatters with a sum, so the sums are differences of running totals over sorted slices.
  "added_at(G, At, size)": |
    shape = [dim(G, 0), size, dim(G, 2)]
    Wide = if same(dtype(G), float16) or same(dtype(G), bfloat16) then Cast<to = float>(G) else G
    Zeros = Expand(CastLike(0, Wide), shape)
    Direct = ScatterElements<axis = 1, reduction = "add">(Zeros, Expand(Unsqueeze(At, [1]), dims(G)), Wide)
    Sorted, Order = TopK<largest = 0>(At, dims(At))
    Places, First, Inverse, Counts = Unique(Sorted)
    Totals = Pad(CumSum(Cast<to = double>(Gather<axis = 1>(G, Order)), int64 {1}), [0, 1, 0, 0, 0, 0])
    Sums = CastLike(Gather<axis = 1>(Totals, First + Counts) - Gather<axis = 1>(Totals, First), Wide)
    Placed = ScatterElements<axis = 1>(Zeros, Expand(Unsqueeze(Places, [1]), dims(Sums)), Sums)
    CastLike(if opset() >= 16 then Direct else Placed, G)

  # An operator that only moves elements shows, when it is applied to their positions, where each came from.
  "positions(X)": reshaped(Range(0, Size(X), 1), dims(X))

  "returned_to(G, X, From)": |
    reshaped(added_at(Reshape(G, [1, -1, 1]), Reshape(From, [-1]), Size(X)), dims(X))
