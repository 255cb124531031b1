doc: Comparisons, tests and choices in terms of each other.
include: [idioms]
define:
  "is_finite(V)": not is_float(V) or (is_const(V) and all(Abs(V) < inf))
  "blended(C, A, B)": CastLike(C, A) * A + (1 - CastLike(C, A)) * B

rules:
  - name: less-or-equal-to-less
    doc: LessOrEqual from Less and Equal, or for integers, which have no NaN, from Greater.
    match: Y = LessOrEqual(A, B)
    replace: Y = if surely_same(is_float(A), false) then Not(A > B) else Or(A < B, Equal(A, B))
    examples:
      - "(float[8] X, float[8] Z) => (bool[8] Y) { A = Floor(X)  B = Floor(Z)  Y = LessOrEqual(A, B) }"
      - "(int64[4,1] A, int64[8] B) => (bool[4,8] Y) { Y = LessOrEqual(A, B) }"

  - name: greater-or-equal-to-greater
    doc: GreaterOrEqual from Greater and Equal, or for integers, which have no NaN, from Less.
    match: Y = GreaterOrEqual(A, B)
    replace: Y = if surely_same(is_float(A), false) then Not(A < B) else Or(A > B, Equal(A, B))
    examples:
      - "(float[8] X, float[8] Z) => (bool[8] Y) { A = Floor(X)  B = Floor(Z)  Y = GreaterOrEqual(A, B) }"
      - "(int64[4,1] A, int64[8] B) => (bool[4,8] Y) { Y = GreaterOrEqual(A, B) }"

  - name: less-to-greater
    doc: Less as Greater with its inputs swapped.
    match: Y = Less(A, B)
    replace: Y = Greater(B, A)
    examples:
      - "(float[4,1] A, float[8] B) => (bool[4,8] Y) { Y = Less(A, B) }"

  - name: greater-to-less
    doc: Greater as Less with its inputs swapped.
    match: Y = Greater(A, B)
    replace: Y = Less(B, A)
    examples:
      - "(float[4,1] A, float[8] B) => (bool[4,8] Y) { Y = Greater(A, B) }"

  - name: equal-to-order
    doc: Equal of numbers from Less and Greater. NaN is the one number that is neither below infinity nor above zero.
    match: Y = Equal(A, B)
    where: not (dtype(A) in [bool, string])
    replace: |
      Level = Not(Or(A < B, A > B))
      Y = if is_float(A) then And(Level, And(Or(A < inf, A > 0), Or(B < inf, B > 0))) else Level
    examples:
      - "(float[8] X, float[8] Z) => (bool[8] Y) { A = Floor(X)  B = Floor(Z)  Y = Equal(A, B) }"
      - "(int32[8] A, int32[8] B) => (bool[8] Y) { Y = Equal(A, B) }"
      - {model: "(bool[8] A, bool[8] B) => (bool[8] Y) { Y = Equal(A, B) }", fires: false}

  - name: is-nan-to-equal
    doc: IsNaN as the test that a number differs from itself.
    match: Y = IsNaN(X)
    replace: Y = Not(Equal(raised(X), raised(X)))
    examples:
      - "(float[16] X) => (bool[16] Y) { R = Sqrt(X)  Y = IsNaN(R) }"

  - name: is-inf-to-equal
    doc: IsInf as a comparison with infinity.
    match: Y = IsInf<detect_negative = below, detect_positive = above>(X)
    replace: |
      W = raised(X)
      Positive = if below != 0 then Equal(Abs(W), inf) else Equal(W, inf)
      Y = if above != 0 then Positive else if below != 0 then Equal(W, -inf) else W > inf
    examples:
      - "(float[16] X) => (bool[16] Y) { R = Round(X)  Q = Div(X, R)  Y = IsInf(Q) }"
      - "(float[16] X) => (bool[16] Y) { R = Round(X)  Q = Div(X, R)  Y = IsInf<detect_positive = 0>(Q) }"

  - name: max-to-where
    doc: Max of two from Where. A NaN on either side is kept.
    match: Y = Max(A, B)
    replace: Y = Where(if is_float(A) then Or(A > B, IsNaN(A)) else A > B, A, B)
    examples:
      - "(int64[4,1] A, int64[8] B) => (int64[4,8] Y) { Y = Max(A, B) }"
      - "(float[8] A, float[8] B) => (float[8] Y) { Y = Max(A, B) }"

  - name: min-to-where
    doc: Min of two from Where. A NaN on either side is kept.
    match: Y = Min(A, B)
    replace: Y = Where(if is_float(A) then Or(A < B, IsNaN(A)) else A < B, A, B)
    examples:
      - "(int64[4,1] A, int64[8] B) => (int64[4,8] Y) { Y = Min(A, B) }"
      - "(float[8] A, float[8] B) => (float[8] Y) { Y = Min(A, B) }"

  - name: max-to-min
    doc: Max of floats from Min and Neg.
    match: Y = Max(...Xs)
    where: is_float(Xs[0])
    replace: Y = Neg(Min(...[Neg(X) for X in Xs]))
    examples:
      - "(float[8] A, float[8] B) => (float[8] Y) { Y = Max(A, B) }"
      - {model: "(int32[8] A, int32[8] B) => (int32[8] Y) { Y = Max(A, B) }", fires: false}

  - name: min-to-max
    doc: Min of floats from Max and Neg.
    match: Y = Min(...Xs)
    where: is_float(Xs[0])
    replace: Y = Neg(Max(...[Neg(X) for X in Xs]))
    examples:
      - "(float[8] A, float[8] B) => (float[8] Y) { Y = Min(A, B) }"
      - {model: "(int32[8] A, int32[8] B) => (int32[8] Y) { Y = Min(A, B) }", fires: false}

  - name: max-in-pairs
    doc: Max of one input as that input, and of many as Max of two halves.
    match: Y = Max(...Xs)
    where: len(Xs) != 2
    replace: |
      Half = Div(len(Xs), 2)
      Y = if Half == 0 then Xs[0] else Max(if Half == 1 then Xs[0] else Max(...Xs[:Half]), Max(...Xs[Half:]))
    examples:
      - "(float[8] A, float[8] B, float C) => (float[8] Y) { Y = Max(A, B, C) }"
      - "(float[8] A) => (float[8] Y) { Y = Max(A) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = Max(X, X) }", fires: false}

  - name: min-in-pairs
    doc: Min of one input as that input, and of many as Min of two halves.
    match: Y = Min(...Xs)
    where: len(Xs) != 2
    replace: |
      Half = Div(len(Xs), 2)
      Y = if Half == 0 then Xs[0] else Min(if Half == 1 then Xs[0] else Min(...Xs[:Half]), Min(...Xs[Half:]))
    examples:
      - "(float[8] A, float[8] B, float C) => (float[8] Y) { Y = Min(A, B, C) }"
      - "(float[8] A) => (float[8] Y) { Y = Min(A) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = Min(X, X) }", fires: false}

  - name: where-to-mul
    doc: Where of integers or of finite constants as a sum of products with 0 and 1.
    match: Y = Where(C, A, B)
    where: not (dtype(A) in [bool, string]) and is_finite(A) and is_finite(B)
    replace: Y = blended(C, A, B)
    examples:
      - "(bool[4,1] C, int64[8] A, int64 B) => (int64[4,8] Y) { Y = Where(C, A, B) }"
      - "(bool[8] C) => (float[8] Y) <float A = {0}, float B = {12}> { Y = Where(C, A, B) }"
      - {model: "(bool[8] C, float[8] A) => (float[8] Y) { Y = Where(C, A, A) }", fires: false}

  - name: finite-where-to-mul
    doc: Where of floats as a sum of products with 0 and 1. It gives NaN if the side that is not chosen is not finite.
    match: Y = Where(C, A, B)
    where: is_float(A) and all([is_finite(V) for V in [A, B] if is_const(V)])
    approximate: true
    assumes: both sides of each Where are finite
    replace: Y = blended(C, A, B)
    examples:
      - "(bool[4,1] C, float[8] A, float B) => (float[4,8] Y) { Y = Where(C, A, B) }"
      - {model: "(bool[8] C, float[8] A) => (float[8] Y) <float B = {-inf}> { Y = Where(C, A, B) }", fires: false}

  - name: where-to-gather
    doc: Where as GatherElements from the two sides, stacked. Every value comes through as it is.
    match: Y = Where(C, A, B)
    replace: |
      Size = dims(Expand(Expand(C, dims(A)), dims(B)))
      Sides = Concat<axis = 0>(Expand(B, [1, ...Size]), Expand(A, [1, ...Size]))
      Y = Squeeze(GatherElements<axis = 0>(Sides, Expand(whole(C), [1, ...Size])), [0])
    examples:
      - "(bool[N,1] C, float[8] X, float B) => (float[N,8] Y) { A = Sqrt(X)  Y = Where(C, A, B) }"

  - name: not-to-less
    doc: Not as a comparison of numbers.
    match: Y = Not(X)
    replace: Y = Cast<to = float>(X) < 0.5
    examples:
      - "(bool[16] X) => (bool[16] Y) { Y = Not(X) }"

  - name: xor-to-or
    doc: Xor from And, Or and Not.
    match: Y = Xor(A, B)
    replace: Y = And(Or(A, B), Not(And(A, B)))
    examples:
      - "(bool[16] A, bool[16] B) => (bool[16] Y) { Y = Xor(A, B) }"

  - name: or-to-and
    doc: Or from And and Not.
    match: Y = Or(A, B)
    replace: Y = Not(And(Not(A), Not(B)))
    examples:
      - "(bool[16] A, bool[16] B) => (bool[16] Y) { Y = Or(A, B) }"

  - name: and-to-or
    doc: And from Or and Not.
    match: Y = And(A, B)
    replace: Y = Not(Or(Not(A), Not(B)))
    examples:
      - "(bool[16] A, bool[16] B) => (bool[16] Y) { Y = And(A, B) }"

  - name: trilu-to-where
    doc: Trilu from Where, on the distance of each element from the diagonal.
    match: Y = Trilu<upper = upper>(X, K?)
    where: not surely_same(dtype(X), string)
    replace: |
      Distance = range(dim(X, -1)) - as_column(range(dim(X, -2)))
      Edge = if has(K) then K else 0
      Cleared = if upper != 0 then Distance < Edge else Distance > Edge
      Y = if surely_same(dtype(X), bool) then And(X, Not(Cleared)) else Where(Cleared, 0, X)
    examples:
      - "(float[2,N,M] X) => (float[2,N,M] Y) { Y = Trilu(X) }"
      - "(int64[3,5] X) => (int64[3,5] Y) <int64 K = {-1}> { Y = Trilu<upper = 0>(X, K) }"
      - "(bool[4,4] X) => (bool[4,4] Y) <int64 K = {1}> { Y = Trilu(X, K) }"
      - {model: "(string[3,3] X) => (string[3,3] Y) { Y = Trilu(X) }", fires: false}

  - name: cast-like-to-cast
    doc: CastLike as Cast, where the type is known.
    match: Y = CastLike<...rest>(X, Like)
    where: known(dtype(Like))
    replace: Y = Cast<to = dtype(Like), ...rest>(X)
    examples:
      - "(float[8] X, double[2] L) => (double[8] Y) { Y = CastLike(X, L) }"
      - {model: "(float[8] X) => (float[8] Y) { T = acme.Op(X)  Y = CastLike(X, T) }", fires: false}
