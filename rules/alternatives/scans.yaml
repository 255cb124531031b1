doc: Running totals as a Scan. It starts with a neutral element, which also serves an axis of length zero.
include: [idioms]
define:
  "with_neutral(X, A, Reverse, V)": pad_along(X, A, if Reverse != 0 then 0 else 1, if Reverse != 0 then 1 else 0, V)
  "neutral_slice(X, A, V)": Expand(CastLike(V, X), [dim(X, i) for i in range(rank(X)) if i != A])
  "trimmed(Totals, A, Exclusive, Reverse)": |
    if (Exclusive != 0) == (Reverse != 0) then slice_from(Totals, A, 1) else slice_along(Totals, A, 0, -1)

rules:
  - name: cum-prod-to-scan
    doc: CumProd as a Scan.
    match: Y = CumProd<exclusive = exclusive, reverse = reverse>(X, Axis)
    where: is_const(Axis)
    replace: |
      A = from_front(whole(Reshape(Axis, [])), X)
      Way = [if reverse != 0 then 1 else 0]
      Last, Totals = Scan<
        num_scan_inputs = 1, scan_input_axes = [A], scan_output_axes = [A],
        scan_input_directions = Way, scan_output_directions = Way,
        body = (Total, Item) => (Next, Copy) {
          Next = Total * Item
          Copy = Identity(Next)
        }
      >(neutral_slice(raised(X), A, 1), with_neutral(raised(X), A, reverse, 1))
      Y = CastLike(trimmed(Totals, A, exclusive, reverse), X)
    examples:
      - "(float[2,N] X) => (float[2,N] Y) <int64 A = {-1}> { Y = CumProd(X, A) }"
      - "(float[5] X) => (float[5] Y) <int32 A = {0}> { Y = CumProd<exclusive = 1, reverse = 1>(X, A) }"

  - name: log-cum-sum-exp-to-scan
    doc: LogCumSumExp as a Scan that adds in the logarithmic domain.
    match: Y = LogCumSumExp<axis = axis>(X)
    replace: |
      A = from_front(axis, X)
      Last, Totals = Scan<
        num_scan_inputs = 1, scan_input_axes = [A], scan_output_axes = [A],
        body = (Total, Item) => (Next, Copy) {
          # Equal infinities have no difference, and a NaN on either side comes through the gap.
          Gap = Where(Equal(Total, Item), 0, Abs(Total - Item))
          Next = Where(Total > Item, Total, Item) + log_one_plus(Exp(Neg(Gap)))
          Copy = Identity(Next)
        }
      >(neutral_slice(raised(X), A, -inf), with_neutral(raised(X), A, 0, -inf))
      Y = CastLike(slice_from(Totals, A, 1), X)
    examples:
      - model: "(float[2,4] X) => (float[2,4] Y) { Y = LogCumSumExp<axis = 1>(X) }"
        same_as: "(float[2,4] X) => (float[2,4] Y) <int64 A = {1}> { E = Exp(X)  S = CumSum(E, A)  Y = Log(S) }"
