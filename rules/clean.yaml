doc: Removes nodes that do nothing, and merges runs of nodes that only move or convert data.
define:
  "absolute_axes(A, R)": "[if a < 0 then a + R else a for a in A]"
  "other_axes(A, R)": "[i for i in range(R) if not (i in absolute_axes(A, R))]"
  "is_all(C, N)": is_const(C) and all(C == N)
  "same_shape(A, B)": dims(A) == dims(B)
  # Runtimes disagree on what Squeeze does with an empty list.
  "same_axes(A, B)": is_const(A) and is_const(B) and len(A) > 0 and A == B
  "is_neutral(C, N, X, Y)": is_const(C) and all(C == N) and (rank(C) == 0 or same_shape(X, Y))
  "is_empty(P, A)": is_const(P) and dim(P, A) == 0
  "slice_axes(A, S)": if has(A) then Cast<to = int64>(A) else range(len(S))
  "slice_steps(T, S)": if has(T) then Cast<to = int64>(T) else [1 for s in S]
  "as_int64(L)": Cast<to = int64>(L)
  # Whether a cast from F to T keeps every value, and what a further cast makes of it.
  "widens(F, T)": |
    ((F == bool and T in [float, double, float16, int8, uint8, int32, int64]) or
     (F in [float16, bfloat16] and T in [float, double]) or (F == float and T == double) or
     (F in [int8, uint8, int16, uint16] and T in [int32, int64]) or (F in [int32, uint32] and T == int64))
  # Whether Reshape<allowzero = Z> by S makes the same of X as of R, which has the same elements.
  "reshapes_alike(X, R, S, Z)": |
    Z == 1 or (is_const(S) and all([dim(X, i) == dim(R, i) for i in range(len(S)) if S[i] == 0]))

rules:
  - name: drop-identity
    doc: Removes an Identity.
    match: Y = Identity(X)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Identity(X)  Y = Neg(T) }"

  - name: drop-dropout
    doc: Removes a Dropout that is not training and whose mask is not read.
    match: Y = Dropout<seed = _>(X, Ratio?, Training?)
    where: not has(Training) or not Training
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Dropout(X)  Y = Neg(T) }"

  - name: drop-cast
    doc: Removes a Cast to the type that its input has.
    match: Y = Cast<to = t, ..._>(X)
    where: dtype(X) == t
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Cast<to = 1>(X)  Y = Neg(T) }"

  - name: cast-from-cast-like
    doc: Turns a CastLike whose target type is known into a Cast.
    match: Y = CastLike<...rest>(X, Target)
    where: known(dtype(Target))
    replace: Y = Cast<to = dtype(Target), ...rest>(X)
    examples:
      - "(float[3] X, double D) => (double[3] Y) { Y = CastLike(X, D) }"

  - name: merge-casts
    doc: Skips a Cast that loses nothing before another Cast.
    match: Y = Cast<to = t>(Cast<to = m>(X))
    shared: true
    where: widens(dtype(X), m) and t in [bool, float, double, float16, int8, uint8, int32, int64]
    replace: Y = Cast<to = t>(X)
    examples:
      - "(float[3] X) => (float16[3] Y) { T = Cast<to = 11>(X)  Y = Cast<to = 10>(T) }"
      - model: "(float[3] X) => (float[3] Y) { T = Cast<to = 10>(X)  Y = Cast<to = 1>(T) }"
        fires: false

  - name: drop-reshape
    doc: Removes a Reshape to the shape that its input has.
    match: Y = Reshape<allowzero = _>(X, _)
    where: (known(rank(X)) and rank(X) == 1 and rank(Y) == 1) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { S = Shape(X)  T = Reshape(X, S)  Y = Neg(T) }"

  - name: drop-flatten
    doc: Removes a Flatten of a matrix.
    match: Y = Flatten<axis = a>(X)
    where: rank(X) == 2 and a in [1, -1]
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { T = Flatten(X)  Y = Neg(T) }"

  - name: merge-reshapes
    doc: Skips a Reshape before another.
    match: |
      R = Reshape<allowzero = _>(X, _)
      Y = Reshape<allowzero = z>(R, S)
    shared: true
    where: reshapes_alike(X, R, S, z)
    replace: Y = Reshape<allowzero = z>(X, S)
    examples:
      - "(float[2,6] X) => (float[2,2,3] Y) <int64[3] A = {2, 3, 2}, int64[3] B = {0, 2, -1}> { T = Reshape(X, A)  Y = Reshape(T, B) }"
      - model: "(float[2,6] X) => (float[3,4] Y) <int64[3] A = {3, 2, 2}, int64[2] B = {0, -1}> { T = Reshape(X, A)  Y = Reshape(T, B) }"
        fires: false

  - name: merge-flatten-reshape
    doc: Skips a Flatten before a Reshape.
    match: |
      R = Flatten<axis = _>(X)
      Y = Reshape<allowzero = z>(R, S)
    shared: true
    where: reshapes_alike(X, R, S, z)
    replace: Y = Reshape<allowzero = z>(X, S)
    examples:
      - "(float[2,3,2] X) => (float[3,4] Y) <int64[2] S = {3, 4}> { T = Flatten(X)  Y = Reshape(T, S) }"

  - name: merge-squeeze-reshape
    doc: Skips a Squeeze before a Reshape.
    match: |
      R = Squeeze(X, Axes?)
      Y = Reshape<allowzero = z>(R, S)
    shared: true
    where: reshapes_alike(X, R, S, z)
    replace: Y = Reshape<allowzero = z>(X, S)
    examples:
      - "(float[2,1,3] X) => (float[6] Y) <int64[1] S = {-1}> { T = Squeeze(X)  Y = Reshape(T, S) }"

  - name: merge-unsqueeze-reshape
    doc: Skips an Unsqueeze before a Reshape.
    match: |
      R = Unsqueeze(X, _)
      Y = Reshape<allowzero = z>(R, S)
    shared: true
    where: reshapes_alike(X, R, S, z)
    replace: Y = Reshape<allowzero = z>(X, S)
    examples:
      - "(float[2,3] X) => (float[6] Y) <int64[1] A = {0}, int64[1] S = {-1}> { T = Unsqueeze(X, A)  Y = Reshape(T, S) }"

  - name: merge-squeezes
    doc: Joins two Squeezes.
    match: Y = Squeeze<axes = b>(Squeeze<axes = a>(X))
    where: is_const(a) and is_const(b) and len(a) > 0 and len(b) > 0
    replace: Y = Squeeze<axes = [...absolute_axes(a, rank(X)), ...Gather(other_axes(a, rank(X)), b)]>(X)
    examples:
      - "(float[1,3,1] X) => (float[3] Y) <int64[1] A = {0}, int64[1] B = {1}> { T = Squeeze(X, A)  Y = Squeeze(T, B) }"

  - name: merge-unsqueezes
    doc: Joins two Unsqueezes.
    match: Y = Unsqueeze<axes = b>(Unsqueeze<axes = a>(X))
    shared: true
    where: is_const(a) and is_const(b)
    replace: Y = Unsqueeze<axes = [...Gather(other_axes(b, rank(Y)), a), ...absolute_axes(b, rank(Y))]>(X)
    examples:
      - "(float[3] X) => (float[1,3,1] Y) <int64[1] A = {1}, int64[1] B = {0}> { T = Unsqueeze(X, A)  Y = Unsqueeze(T, B) }"

  - name: drop-unsqueeze-squeeze
    doc: Removes a Squeeze that undoes an Unsqueeze.
    match: Y = Squeeze(Unsqueeze(X, A), B?)
    shared: true
    where: (has(B) and same_axes(A, B)) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] A = {0}> { T = Unsqueeze(X, A)  U = Squeeze(T, A)  Y = Neg(U) }"

  - name: drop-squeeze-unsqueeze
    doc: Removes an Unsqueeze that undoes a Squeeze.
    match: Y = Unsqueeze(Squeeze(X, A?), B)
    shared: true
    where: (has(A) and same_axes(A, B)) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[1,3] X) => (float[1,3] Y) <int64[1] A = {0}> { T = Squeeze(X, A)  U = Unsqueeze(T, A)  Y = Neg(U) }"

  - name: merge-gather-unsqueeze
    doc: Gathers by a list of one index, instead of adding the axis back afterwards.
    match: Y = Unsqueeze<axes = [a]>(Gather<axis = g>(X, I))
    where: a == g and is_const(I) and rank(I) == 0
    replace: Y = Gather<axis = g>(X, Unsqueeze<axes = [0]>(I))
    examples:
      - "(float[3,2] X) => (float[1,2] Y) <int64 I = {1}, int64[1] A = {0}> { T = Gather(X, I)  Y = Unsqueeze(T, A) }"

  - name: drop-transpose
    doc: Removes a Transpose that keeps the order.
    match: Y = Transpose<perm = p>(X)
    where: p == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [0, 1]>(X)  Y = Neg(T) }"

  - name: drop-transposes
    doc: Removes a Transpose that undoes another.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    shared: true
    where: Gather(p, q) == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [1, 0]>(X)  U = Transpose<perm = [1, 0]>(T)  Y = Neg(U) }"

  - name: merge-transposes
    doc: Joins two Transposes.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    replace: Y = Transpose<perm = Gather(p, q)>(X)
    examples:
      - "(float[2,3,4] X) => (float[4,2,3] Y) { T = Transpose<perm = [1, 0, 2]>(X)  Y = Transpose(T) }"

  - name: drop-slice
    doc: Removes a Slice that takes everything.
    match: Y = Slice(X, S, E, A?, T?)
    where: |
      (not has(T) or is_all(T, 1)) and
      ((is_all(S, 0) and is_const(E) and all(as_int64(E) >= 2147483647)) or same_shape(X, Y))
    replace: Y = X
    examples:
      - "(float[4] X) => (float[4] Y) <int64[1] S = {0}, int64[1] E = {9}> { T = Slice(X, S, E)  Y = Neg(T) }"

  - name: merge-slices
    doc: Joins two Slices on different axes.
    match: Y = Slice(Slice(X, S1, E1, A1?, T1?), S2, E2, A2?, T2?)
    where: |
      is_const(S1) and is_const(E1) and is_const(S2) and is_const(E2) and
      (not has(T1) or is_const(T1)) and (not has(T2) or is_const(T2)) and
      all([not (a in absolute_axes(slice_axes(A1, S1), rank(X))) for a in absolute_axes(slice_axes(A2, S2), rank(X))])
    replace: |
      Steps = if has(T1) or has(T2) then [...slice_steps(T1, S1), ...slice_steps(T2, S2)] else none
      Y = Slice(X, [...as_int64(S1), ...as_int64(S2)], [...as_int64(E1), ...as_int64(E2)],
                [...slice_axes(A1, S1), ...slice_axes(A2, S2)], Steps)
    examples:
      - "(float[4,4] X) => (float[2,2] Y) <int64[1] S = {1}, int64[1] E = {3}> { T = Slice(X, S, E)  Y = Slice(T, S, E, S) }"

  - name: merge-slices-of-one-axis
    doc: Joins two Slices on one axis that count from its start.
    match: Y = Slice(Slice(X, [s1], [e1], [a], T1?), [s2], [e2], [a], T2?)
    where: |
      (not has(T1) or is_all(T1, 1)) and (not has(T2) or is_all(T2, 1)) and
      s1 >= 0 and s2 >= 0 and e1 >= 0 and e2 >= 0 and s1 < 1000000000 and s2 < 1000000000
    replace: Y = Slice(X, as_int64([s1 + s2]), as_int64([s1 + Min(e1 - s1, e2)]), as_int64([a]))
    examples:
      - "(float[6] X) => (float[3] Y) <int64[1] S = {1}, int64[1] E = {5}, int64[1] A = {0}> { T = Slice(X, S, E, A)  Y = Slice(T, S, E, A) }"

  - name: drop-pad
    doc: Removes a Pad that adds nothing.
    match: Y = Pad<mode = _>(X, Pads, Value?, Axes?)
    where: is_all(Pads, 0)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[2] P = {0, 0}> { T = Pad(X, P)  Y = Neg(T) }"

  - name: drop-expand
    doc: Removes an Expand to the shape that its input has.
    match: Y = Expand(X, _)
    where: same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) <int64[2] S = {1, 3}> { T = Expand(X, S)  Y = Neg(T) }"

  - name: drop-tile
    doc: Removes a Tile that repeats nothing.
    match: Y = Tile(X, Repeats)
    where: is_all(Repeats, 1)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] R = {1}> { T = Tile(X, R)  Y = Neg(T) }"

  - name: drop-split
    doc: Removes a Split into one part.
    match: ...Parts = Split<..._>(X, Sizes?)
    where: len(Parts) == 1
    replace: ...Parts = [X]
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] S = {3}> { T = Split(X, S)  Y = Neg(T) }"

  - name: drop-concat
    doc: Removes a Concat of one tensor.
    match: Y = Concat<axis = _>(X)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Concat<axis = 0>(X)  Y = Neg(T) }"

  - name: drop-empty-parts
    doc: Takes the empty constants out of a Concat.
    match: Y = Concat<axis = a>(...parts)
    where: any([is_empty(P, a) for P in parts]) and not all([is_empty(P, a) for P in parts])
    replace: Y = Concat<axis = a>(...[P for P in parts if not is_empty(P, a)])
    examples:
      - "(float[2] X) => (float[4] Y) <float[0] E = {}> { Y = Concat<axis = 0>(X, E, X) }"

  - name: merge-concats
    doc: Opens a Concat that is the first input of another on the same axis.
    match: Y = Concat<axis = a>(Concat<axis = a>(...inner), ...after)
    where: len(inner) < 32 # each merge copies the list
    replace: Y = Concat<axis = a>(...inner, ...after)
    examples:
      - "(float[1] A, float[2] B) => (float[4] Y) { T = Concat<axis = 0>(A, B)  Y = Concat<axis = 0>(T, A) }"

  - name: merge-concats-second
    doc: Opens a Concat that is the second input of another on the same axis.
    match: Y = Concat<axis = a>(First, Concat<axis = a>(...inner), ...after)
    where: len(inner) < 32
    replace: Y = Concat<axis = a>(First, ...inner, ...after)
    examples:
      - "(float[1] A, float[2] B) => (float[4] Y) { T = Concat<axis = 0>(A, B)  Y = Concat<axis = 0>(A, T) }"

  - name: drop-times-one
    doc: Removes a multiplication by one, unless it broadcasts.
    match: Y = X * C
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Mul(X, C)  Y = Neg(T) }"

  - name: drop-divide-by-one
    doc: Removes a division by one, unless it broadcasts.
    match: Y = X / C
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Div(X, C)  Y = Neg(T) }"

  - name: drop-plus-zero
    doc: Removes an addition of zero, unless it broadcasts.
    match: Y = X + C
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Add(X, C)  Y = Neg(T) }"

  - name: drop-minus-zero
    doc: Removes a subtraction of zero, unless it broadcasts.
    match: Y = X - C
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Sub(X, C)  Y = Neg(T) }"

  - name: drop-power-one
    doc: Removes a power of one, unless it broadcasts.
    match: Y = Pow(X, C)
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Pow(X, C)  Y = Neg(T) }"

  - name: drop-and-true
    doc: Removes an And with true, unless it broadcasts.
    match: Y = And(X, C)
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(bool[N,2] X) => (bool[N,2] Y) <bool[2] C = {1, 1}> { T = And(X, C)  Y = Not(T) }"

  - name: drop-or-false
    doc: Removes an Or with false, unless it broadcasts.
    match: Y = Or(X, C)
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(bool[N,2] X) => (bool[N,2] Y) <bool[2] C = {0, 0}> { T = Or(X, C)  Y = Not(T) }"

  - name: drop-negations
    doc: Removes a Neg that undoes another.
    match: Y = Neg(Neg(X))
    shared: true
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Neg(X)  U = Neg(T)  Y = Abs(U) }"

  - name: drop-nots
    doc: Removes a Not that undoes another.
    match: Y = Not(Not(X))
    shared: true
    replace: Y = X
    examples:
      - "(bool[3] X, bool[3] Z) => (bool[3] Y) { T = Not(X)  U = Not(T)  Y = And(U, Z) }"

  - name: merge-not-where
    doc: Swaps the choices of a Where instead of negating its condition.
    match: Y = Where(Not(C), A, B)
    replace: Y = Where(C, B, A)
    examples:
      - "(bool[3] C, float[3] A, float[3] B) => (float[3] Y) { T = Not(C)  Y = Where(T, A, B) }"

  - name: drop-where
    doc: Removes a Where that always makes the same choice, unless it broadcasts.
    match: Y = Where(C, A, B)
    where: is_const(C) and (if all(C) then same_shape(A, Y) else not any(C) and same_shape(B, Y))
    replace: Y = if all(C) then A else B
    examples:
      - "(float[3] A, float[3] B) => (float[3] Y) <bool C = {0}> { T = Where(C, A, B)  Y = Neg(T) }"
