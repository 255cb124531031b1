doc: Removes and joins the nodes that cut, pad, repeat and concatenate.
include: [clean-macros]
define:
  "is_empty(P, A)": surely_same(dim(P, A), 0)
  "slice_axes(A, S)": if has(A) then Cast<to = int64>(A) else range(len(S))
  "slice_steps(T, S)": if has(T) then Cast<to = int64>(T) else [1 for s in S]
  # Each merge of two Concats copies the lists.
  "can_open(Parts, Others, A, B, Y)": |
    len(Parts) < 32 and Others < 1024 and (A == B or from_front(A, Y) == from_front(B, Y))
  "opened(Inputs, Inner, Parts)": |
    if uses(Inner) == 1 then Inputs else [...(if surely_same(P, Inner) then Parts else [P]) for P in Inputs]

rules:
  - name: drop-slice
    doc: Removes a Slice that takes everything.
    match: Y = Slice(X, S, E, A?, T?)
    where: |
      (not has(T) or is_all(T, 1)) and
      ((is_all(S, 0) and is_const(E) and all(as_int64(E) >= 2147483647)) or same_shape(X, Y))
    replace: Y = X
    examples:
      - "(float[4] X) => (float[4] Y) <int64[1] S = {0}, int64[1] E = {9}> { T = Slice(X, S, E)  Y = Neg(T) }"
      - fires: false
        model: "(float[4] X) => (float[4] Y) <int64[1] S = {-1}, int64[1] E = {-9}, int64[1] A = {0}> { T = Slice(X, S, E, A, S)  Y = Neg(T) }"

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
      - fires: false
        model: "(float[4,4] X, int64[1] S) => (float[P,Q] Y) <int64[1] A = {1}, int64[1] E = {3}> { T = Slice(X, S, E)  Y = Slice(T, A, E, A) }"

  - name: merge-slices-of-one-axis
    doc: Joins two Slices on one axis that count from its start.
    match: Y = Slice(Slice(X, [s1], [e1], [a], T1?), [s2], [e2], [a], T2?)
    where: |
      (not has(T1) or is_all(T1, 1)) and (not has(T2) or is_all(T2, 1)) and
      s1 >= 0 and s2 >= 0 and e1 >= 0 and e2 >= 0 and s1 < 1000000000 and s2 < 1000000000
    replace: Y = Slice(X, as_int64([s1 + s2]), as_int64([s1 + Min(e1 - s1, e2)]), as_int64([a]))
    examples:
      - "(float[6] X) => (float[3] Y) <int64[1] S = {1}, int64[1] E = {5}, int64[1] A = {0}> { T = Slice(X, S, E, A)  Y = Slice(T, S, E, A) }"
      - fires: false
        model: "(float[N] X) => (float[M] Y) <int64[1] S = {1}, int64[1] E = {-1}, int64[1] A = {0}> { T = Slice(X, S, E, A)  Y = Slice(T, S, E, A) }"

  - name: drop-pad
    doc: Removes a Pad that adds nothing.
    match: Y = Pad<mode = _>(X, Pads, Value?, Axes?)
    where: is_all(Pads, 0)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[2] P = {0, 0}> { T = Pad(X, P)  Y = Neg(T) }"
      - fires: false
        model: "(float[3] X) => (float[3] Y) <int64[2] P = {1, -1}> { T = Pad(X, P)  Y = Neg(T) }"

  - name: drop-expand
    doc: Removes an Expand to the shape that its input has.
    match: Y = Expand(X, _)
    where: same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) <int64[2] S = {1, 3}> { T = Expand(X, S)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,3] X) => (float[2,3] Y) <int64[2] S = {2, 3}> { T = Expand(X, S)  Y = Neg(T) }"

  - name: drop-tile
    doc: Removes a Tile that repeats nothing.
    match: Y = Tile(X, Repeats)
    where: is_all(Repeats, 1)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] R = {1}> { T = Tile(X, R)  Y = Neg(T) }"
      - fires: false
        model: "(float[N] X) => (float[M] Y) <int64[1] R = {2}> { T = Tile(X, R)  Y = Neg(T) }"

  - name: drop-split
    doc: Removes a Split into one part.
    match: Y = Split<..._>(X, Sizes?)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] S = {3}> { T = Split(X, S)  Y = Neg(T) }"
      - fires: false
        model: "(float[3] X) => (float[1] Y, float[2] Z) <int64[2] S = {1, 2}> { Y, Z = Split(X, S) }"

  - name: drop-concat
    doc: Removes a Concat of one tensor.
    match: Y = Concat<axis = _>(X)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Concat<axis = 0>(X)  Y = Neg(T) }"

  # These three leave folding to `simplify`, which stops before a constant that is joined to itself grows without end.
  - name: drop-empty-parts
    doc: Takes the empty inputs out of a Concat.
    match: Y = Concat<axis = a>(...parts)
    where: any([is_empty(P, a) for P in parts]) and not all([is_empty(P, a) for P in parts])
    replace: |
      Parts = [P for P in parts if not is_empty(P, a)]
      Y = unfolded(Concat<axis = a>(...Parts))
    examples:
      - "(float[2] X) => (float[4] Y) <float[0] E = {}> { Y = Concat<axis = 0>(X, E, X) }"
      - "(float[N,2] X, float[N,0] E) => (float[N,2] Y) { Y = Concat<axis = -1>(E, X) }"
      - fires: false
        model: "(float[2] X) => (float[5] Y) <float[1] E = {0}> { Y = Concat<axis = 0>(X, E, X) }"

  - name: merge-concats
    doc: Opens a Concat that is an input of another on the same axis, but not its second.
    match: |
      Inner = Concat<axis = b>(...inner)
      Y = Concat<axis = a>(...before, Inner, ...after)
    where: len(before) != 1 and can_open(inner, len(before) + len(after), a, b, Y)
    replace: |
      Parts = [...before, ...inner, ...opened(after, Inner, inner)]
      Y = unfolded(Concat<axis = a>(...Parts))
    examples:
      - "(float[1] A, float[2] B) => (float[4] Y) { T = Concat<axis = 0>(A, B)  Y = Concat<axis = 0>(T, A) }"
      - "(float[1] A, float[2] B) => (float[10] Y) { T = Concat<axis = -1>(A, B)  Y = Concat<axis = 0>(A, B, T, A, T) }"
      - fires: false
        model: "(float[N,M] A, float[P,Q] B) => (float[R,S] Y) { T = Concat<axis = 1>(A, A)  Y = Concat<axis = 0>(T, B) }"

  - name: merge-concats-second
    doc: Opens a Concat that is the second input of another on the same axis.
    match: |
      Inner = Concat<axis = b>(...inner)
      Y = Concat<axis = a>(First, Inner, ...after)
    where: can_open(inner, 1 + len(after), a, b, Y)
    replace: |
      Parts = [First, ...inner, ...opened(after, Inner, inner)]
      Y = unfolded(Concat<axis = a>(...Parts))
    examples:
      - "(float[1] A, float[2] B) => (float[4] Y) { T = Concat<axis = 0>(A, B)  Y = Concat<axis = 0>(A, T) }"
      - fires: false
        model: "(float[N,M] A, float[P,Q] B) => (float[R,S] Y) { T = Concat<axis = 1>(A, A)  Y = Concat<axis = 0>(B, T) }"
