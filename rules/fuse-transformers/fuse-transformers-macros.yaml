doc: Macros that the rules of `fuse-transformers` share. It has no rules.
include: [idioms]
define:
  "is_factor(C)": not has(C) or (is_const(C) and product(dims(C)) == 1 and rank(C) <= 3)
  # Two open sizes are taken to agree. An open size beside a 1 is more likely meant to broadcast.
  "may_agree(A, B)": if known(A == B) then A == B else not (surely_same(A, 1) or surely_same(B, 1))
  "may_spread(A, B)": surely_same(A, 1) or may_agree(A, B)
  "spreads_over(M, X)": |
    not has(M) or (rank(M) <= rank(X) and all([may_spread(dim(M, i), dim(X, i)) for i in range(-rank(M), 0)]))
