doc: Removes and joins Reshapes, Flattens, Squeezes and Unsqueezes.
include: [clean-macros]
define:
  # Runtimes disagree on what Squeeze does with an empty list.
  "same_axes(A, B)": is_const(A) and is_const(B) and len(as_list(A)) > 0 and as_list(A) == as_list(B)
  # Whether Reshape<allowzero = Z> by S makes the same of X as of R, which has the same elements.
  "reshapes_alike(X, R, S, Z)": |
    Z == 1 or (is_const(S) and all([dim(X, i) == dim(R, i) for i in range(len(S)) if S[i] == 0]))
  "is_axis_list(A)": is_const(A) and len(as_list(A)) > 0
  "is_copied(Y, X, Axis)": surely_same(Axis < rank(X), true) and surely_same(dim(Y, Axis), dim(X, Axis))
  # A constant shape by which Reshape makes Y of X. It copies some sizes or leaves one open, but not both, since no size
  # can be worked out beside one that is 0.
  "constant_shape(X, Y)": |
    [if known(dim(Y, i)) then dim(Y, i) else if is_copied(Y, X, i) then 0 else -1 for i in range(rank(Y))]
  "has_constant_shape(X, Y)": |
    Special = [size for size in constant_shape(X, Y) if size <= 0]
    all([size > 0 for size in dims(Y) if known(size)]) and (len(Special) <= 1 or not (-1 in Special))
  "reshaping(X)": "@_[Reshape | Flatten | Squeeze | Unsqueeze]<..._>(X, ..._)"
  # Whether a Transpose of X moves only axes of size 1, and so no data.
  "moves_no_data(X, Perm)": |
    Long = [axis for axis in Perm if not surely_same(dim(X, axis), 1)]
    all([Long[i - 1] < Long[i] for i in range(1, len(Long))])

rules:
  - name: drop-reshape
    doc: Removes a Reshape to the shape that its input has.
    match: Y = Reshape<allowzero = _>(X, _)
    where: (known(rank(X)) and rank(X) == 1 and rank(Y) == 1) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { S = Shape(X)  T = Reshape(X, S)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X, int64[2] S) => (float[A,B] Y) { T = Reshape(X, S)  Y = Neg(T) }"

  - name: drop-flatten
    doc: Removes a Flatten to the shape that its input has.
    match: Y = Flatten<axis = a>(X)
    where: rank(X) == 2 and (a in [1, -1] or same_shape(X, Y))
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { T = Flatten(X)  Y = Neg(T) }"
      - "(float[1,N] X) => (float[1,N] Y) { T = Flatten<axis = 0>(X)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[A,B] Y) { T = Flatten<axis = 2>(X)  Y = Neg(T) }"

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
      - model: "(float[N,6] X) => (float[3,M] Y) <int64[3] A = {3, 2, -1}, int64[2] B = {0, -1}> { T = Reshape(X, A)  Y = Reshape(T, B) }"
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
      - fires: false
        model: "(float[N,M,2] X) => (float[A,B] Y) <int64[2] S = {0, -1}> { T = Flatten<axis = 2>(X)  Y = Reshape(T, S) }"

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
      - fires: false
        model: "(float[1,N,2] X) => (float[A,B] Y) <int64[1] Axes = {0}, int64[2] S = {0, -1}> { T = Squeeze(X, Axes)  Y = Reshape(T, S) }"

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
      - fires: false
        model: "(float[N,2] X) => (float[A,B] Y) <int64[1] Axes = {0}, int64[2] S = {0, -1}> { T = Unsqueeze(X, Axes)  Y = Reshape(T, S) }"

  - name: merge-squeezes
    doc: Joins two Squeezes.
    match: Y = Squeeze<axes = b>(Squeeze<axes = a>(X))
    where: is_axis_list(a) and is_axis_list(b)
    replace: Y = Squeeze<axes = [...absolute_axes(a, rank(X)), ...Gather(other_axes(a, rank(X)), as_list(b))]>(X)
    examples:
      - "(float[1,3,1] X) => (float[3] Y) <int64[1] A = {0}, int64[1] B = {1}> { T = Squeeze(X, A)  Y = Squeeze(T, B) }"
      - fires: false
        model: "(float[1,N,1] X, int64[1] B) => (float[M] Y) <int64[1] A = {0}> { T = Squeeze(X, A)  Y = Squeeze(T, B) }"

  - name: merge-unsqueezes
    doc: Joins two Unsqueezes.
    match: Y = Unsqueeze<axes = b>(Unsqueeze<axes = a>(X))
    shared: true
    where: is_const(a) and is_const(b)
    replace: Y = Unsqueeze<axes = [...Gather(other_axes(b, rank(Y)), as_list(a)), ...absolute_axes(b, rank(Y))]>(X)
    examples:
      - "(float[3] X) => (float[1,3,1] Y) <int64[1] A = {1}, int64[1] B = {0}> { T = Unsqueeze(X, A)  Y = Unsqueeze(T, B) }"
      - fires: false
        model: "(float[3] X, int64[1] A) => (float[1,P,Q] Y) <int64[1] B = {0}> { T = Unsqueeze(X, A)  Y = Unsqueeze(T, B) }"

  - name: drop-unsqueeze-squeeze
    doc: Removes a Squeeze that undoes an Unsqueeze.
    match: Y = Squeeze(Unsqueeze(X, A), B?)
    shared: true
    where: (has(B) and same_axes(A, B)) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) <int64[1] A = {0}> { T = Unsqueeze(X, A)  U = Squeeze(T, A)  Y = Neg(U) }"
      - fires: false
        model: "(float[N,M] X) => (float[P,Q] Y) <int64[1] A = {0}, int64[1] B = {2}> { T = Unsqueeze(X, A)  U = Squeeze(T, B)  Y = Neg(U) }"

  - name: drop-squeeze-unsqueeze
    doc: Removes an Unsqueeze that undoes a Squeeze.
    match: Y = Unsqueeze(Squeeze(X, A?), B)
    shared: true
    where: (has(A) and same_axes(A, B)) or same_shape(X, Y)
    replace: Y = X
    examples:
      - "(float[1,3] X) => (float[1,3] Y) <int64[1] A = {0}> { T = Squeeze(X, A)  U = Unsqueeze(T, A)  Y = Neg(U) }"
      - fires: false
        model: "(float[N,M] X) => (float[P,Q] Y) <int64[1] A = {0}, int64[1] B = {1}> { T = Squeeze(X, A)  U = Unsqueeze(T, B)  Y = Neg(U) }"

  - name: merge-gather-unsqueeze
    doc: Gathers by a list of one index, instead of adding the axis back afterwards.
    match: Y = Unsqueeze<axes = [a]>(Gather<axis = g>(X, I))
    where: a == g and not is_const(X) and is_const(I) and rank(I) == 0
    replace: Y = Gather<axis = g>(X, Unsqueeze<axes = [0]>(I))
    examples:
      - "(float[3,2] X) => (float[1,2] Y) <int64 I = {1}, int64[1] A = {0}> { T = Gather(X, I)  Y = Unsqueeze(T, A) }"
      - fires: false
        model: "(float[3,N] X) => (float[P,1] Y) <int64 I = {1}, int64[1] A = {1}> { T = Gather(X, I)  Y = Unsqueeze(T, A) }"

  - name: merge-reshapings
    doc: Joins two nodes that only change the shape, a Transpose of axes of size 1 included, into a Reshape.
    match: |
      R = reshaping(X) | Transpose<perm = p>(X)
      Y = reshaping(R) | Transpose<perm = q>(R)
    where: |
      not (has(p) and has(q)) and (not has(p) or moves_no_data(X, p)) and (not has(q) or moves_no_data(R, q)) and
      has_constant_shape(X, Y)
    replace: Y = Reshape(X, constant_shape(X, Y))
    examples:
      - "(float[N,3] X) => (float[M] Y) <int64[2] S = {1, -1}, int64[1] A = {0}> { T = Reshape(X, S)  Y = Squeeze(T, A) }"
      - "(float[N,M,1,3] X) => (float[N,M,3,1] Y) <int64[1] A = {2}, int64[1] B = {3}> { T = Squeeze(X, A)  Y = Unsqueeze(T, B) }"
      - "(float[N,1,1,3] X) => (float[N,3] Y) { T = Transpose<perm = [0, 3, 1, 2]>(X)  Y = Flatten(T) }"
      - fires: false
        model: "(float[N,2,3] X) => (float[N,6] Y) { T = Transpose<perm = [0, 2, 1]>(X)  Y = Flatten(T) }"

  - name: merge-reshapes-around-transpose
    doc: Swaps the last two axes without first joining the others.
    match: |
      T = Transpose<perm = [0, 2, 1]>(Reshape<allowzero = _>(X, _))
      Y = Reshape<allowzero = _>(T, _)
    where: |
      Whole = Transpose<perm = [...range(rank(Y) - 2), rank(Y) - 1, rank(Y) - 2]>(Y)
      rank(Y) > 2 and dims(Y)[-2:] == dims(T)[-2:] and (surely_same(dims(X), dims(Whole)) or has_constant_shape(X, Whole))
    replace: |
      Swap = [...range(rank(Y) - 2), rank(Y) - 1, rank(Y) - 2]
      Whole = Transpose<perm = Swap>(Y)
      Y = Transpose<perm = Swap>(if surely_same(dims(X), dims(Whole)) then X else Reshape(X, constant_shape(X, Whole)))
    examples:
      - |
        (float[N,2,3,4] X) => (float[N,2,4,3] Y) <int64[3] A = {-1, 3, 4}, int64[4] B = {-1, 2, 4, 3}> {
          R = Reshape(X, A)  T = Transpose<perm = [0, 2, 1]>(R)  Y = Reshape(T, B)
        }
      - fires: false
        model: |
          (float[2,3,4] X) => (float[1,2,3,4] Y) <int64[3] A = {2, 3, 4}, int64[4] B = {1, 2, 3, 4}> {
            R = Reshape(X, A)  T = Transpose<perm = [0, 2, 1]>(R)  Y = Reshape(T, B)
          }

  - name: merge-slice-squeeze
    doc: Gathers one index, instead of slicing it and then removing the axis.
    match: |
      Part = Slice(X, [s], [_], [a], Steps?)
      Y = Squeeze(Part, Axes)
    where: |
      not is_const(X) and is_const(s) and s >= -dim(X, a) and s < dim(X, a) and dim(Part, a) == 1 and
      absolute_axes(Axes, rank(X)) == absolute_axes([a], rank(X))
    replace: Y = Gather<axis = from_front(a, X)>(X, if s < 0 then as_int64(s) + dim(X, a) else as_int64(s))
    examples:
      - "(float[3,N] X) => (float[N] Y) <int64[1] S = {-2}, int64[1] E = {2}, int64[1] A = {0}> { T = Slice(X, S, E, A)  Y = Squeeze(T, A) }"
      - fires: false
        model: "(float[3,3] X) => (float[3] Y) <int64[1] S = {9}, int64[1] E = {1}, int64[1] A = {0}, int64[1] B = {-1}> { T = Slice(X, S, E, A, B)  Y = Squeeze(T, A) }"

  - name: reshape-from-gather
    doc: Turns a Gather of every element of a vector, in order, into a Reshape.
    match: Y = Gather(X, I)
    where: |
      rank(X) == 1 and is_const(I) and len(X) > 1 and len(X) == product(dims(I)) and
      all(as_list(as_int64(I)) == range(len(X)))
    replace: Y = Reshape(X, dims(I))
    examples:
      - "(float[3] X) => (float[1,3,1] Y) <int64[1,3,1] I = {0, 1, 2}> { Y = Gather(X, I) }"
      - fires: false
        model: "(float[3] X) => (float[1,3,1] Y) <int64[1,3,1] I = {0, 2, 1}> { Y = Gather(X, I) }"
