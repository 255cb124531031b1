doc: Macros that the rules of `decompose` and `lowering` share. It has no rules.
define:
  "is_half(X)": known(dtype(X)) and dtype(X) in [float16, bfloat16]
  # Squares overflow and sums cancel in 16 bits, so rules with several steps work in float.
  "raised(X)": if is_half(X) then Cast<to = float>(X) else X
  "surely_same(A, B)": known(A == B) and A == B
  "from_front(A, X)": if A < 0 then A + rank(X) else A
  "from_back(A, X)": if A < 0 then A else A - rank(X)
  "copies(V, N)": "[V for i in range(N)]"
  "only_at(A, V, X)": "[if i == from_front(A, X) then V else 0 for i in range(rank(X))]"
  "pad_along(X, A, Before, After, V)": Pad(X, [...only_at(A, Before, X), ...only_at(A, After, X)], V)
  "slice_along(X, A, Start, End)": Slice(X, [Start], [End], [A])
  "slice_from(X, A, Start)": slice_along(X, A, Start, 9223372036854775807)
  "permuted(X, P)": if P == range(len(P)) then X else Transpose<perm = P>(X)
  "move_last(X, A)": permuted(X, [...[i for i in range(rank(X)) if i != from_front(A, X)], from_front(A, X)])
  "move_back(X, A)": permuted(X, [...range(from_front(A, X)), rank(X) - 1, ...range(from_front(A, X), rank(X) - 1)])
  "as_column(V)": Unsqueeze(V, [1])
  "times(X, F)": if surely_same(F, 1) then X else X * F
  "plus(X, B)": if has(B) then X + B else X
  "given(V, Default)": if has(V) then V else Default
  "zeros_of(S, X)": Expand(CastLike(0, X), S)
  "whole(N)": Cast<to = int64>(N)
  "parts_for(N, Size)": Div(N + (Size - 1), Size)
  # Max and Min take integers only from opset 12 on.
  "at_least(N, Low)": Where(N < Low, Low, N)
  "at_most(N, High)": Where(N > High, High, N)
  # ln(1 + E) for E from 0 to 1. The second term gives back what rounding 1 + E lost.
  "log_one_plus(E)": |
    U = E + 1
    Log(U) + (E - (U - 1))
  # Reshape reads a size of 0 as "keep" unless told otherwise, and can work out one size by itself.
  "reshaped(X, Sizes)": |
    IsPlain = len([d for d in Sizes if not known(d)]) <= 1 and all([d > 0 for d in Sizes if known(d)])
    if IsPlain then Reshape(X, [if known(d) then d else -1 for d in Sizes]) else Reshape<allowzero = 1>(X, Sizes)
  "position_of(Item, L)": "[i for i in range(len(L)) if L[i] == Item][0]"
  # Quantised weights in another type, which stay as small as they were stored.
  "widened_weights(W, Type)": if is_const(W) and rank(W) > 1 then unfolded(Cast<to = Type>(W)) else Cast<to = Type>(W)
