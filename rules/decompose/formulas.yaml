doc: Macros that open both a standard operator and its twin in com.microsoft. It has no rules.
include: [idioms]
define:
  "gelu_of(X, Form)": |
    Exact = Erf(X / 1.4142135623730951)
    Close = Tanh((X + X * X * X * 0.044715) * 0.7978845608028654)
    X * 0.5 * ((if Form == "tanh" then Close else Exact) + 1)
  "swish_of(X, A)": X * Sigmoid(times(X, A))
  # The type for statistics is `stash_type`, but never less than float or than the data's own.
  "stashed(X, Stash)": |
    if Stash == double or surely_same(dtype(X), double) then Cast<to = double>(X) else Cast<to = float>(X)
  "trailing_axes(A, X)": range(from_back(A, X), 0)
  # Subtracting the mean before squaring keeps the variance of data far from zero.
  "centred(X, Axes)": X - ReduceMean<axes = Axes>(X)
  "root_mean_square(X, Axes, E)": Sqrt(ReduceMean<axes = Axes>(Pow(X, 2)) + E)
  "standardised(X, Axes, E)": centred(X, Axes) / root_mean_square(centred(X, Axes), Axes, E)
  "split_heads(X, H)": Reshape(X, [0, 0, H, Div(dim(X, 2), H)])
  "heads_first(X, H)": if rank(X) == 3 then Transpose<perm = [0, 2, 1, 3]>(split_heads(X, H)) else X
  "after_past(Past, X)": if has(Past) then Concat<axis = 2>(Past, X) else X
  # Neighbouring heads share one of the fewer heads that X has on axis A.
  "repeat_heads(X, A, H)": |
    if surely_same(dim(X, A), H) then X else Gather<axis = A>(X, Div(range(H), Div(H, dim(X, A))))
  "both_allow(A, B)": if has(A) and has(B) then And(A, B) else if has(A) then A else B
  # How far each key lies ahead of each query.
  "lead_of(Queries, Keys, Offset)": range(dim(Keys, 2)) - plus(as_column(range(dim(Queries, 2))), Offset)
