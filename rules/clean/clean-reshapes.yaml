doc: Removes and joins Reshapes, Flattens, Squeezes and Unsqueezes.
include: [clean-macros]
define:
  # Runtimes disagree on what Squeeze does with an empty list.
  "same_axes(A, B)": is_const(A) and is_const(B) and len(A) > 0 and A == B
  # Whether Reshape<allowzero = Z> by S makes the same of X as of R, which has the same elements.
  "reshapes_alike(X, R, S, Z)": |
    Z == 1 or (is_const(S) and all([dim(X, i) == dim(R, i) for i in range(len(S)) if S[i] == 0]))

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
    doc: Removes a Flatten of a matrix.
    match: Y = Flatten<axis = a>(X)
    where: rank(X) == 2 and a in [1, -1]
    replace: Y = X
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { T = Flatten(X)  Y = Neg(T) }"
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
    where: is_const(a) and is_const(b) and len(a) > 0 and len(b) > 0
    replace: Y = Squeeze<axes = [...absolute_axes(a, rank(X)), ...Gather(other_axes(a, rank(X)), b)]>(X)
    examples:
      - "(float[1,3,1] X) => (float[3] Y) <int64[1] A = {0}, int64[1] B = {1}> { T = Squeeze(X, A)  Y = Squeeze(T, B) }"
      - fires: false
        model: "(float[1,N,1] X, int64[1] B) => (float[M] Y) <int64[1] A = {0}> { T = Squeeze(X, A)  Y = Squeeze(T, B) }"

  - name: merge-unsqueezes
    doc: Joins two Unsqueezes.
    match: Y = Unsqueeze<axes = b>(Unsqueeze<axes = a>(X))
    shared: true
    where: is_const(a) and is_const(b)
    replace: Y = Unsqueeze<axes = [...Gather(other_axes(b, rank(Y)), a), ...absolute_axes(b, rank(Y))]>(X)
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
    where: a == g and is_const(I) and rank(I) == 0
    replace: Y = Gather<axis = g>(X, Unsqueeze<axes = [0]>(I))
    examples:
      - "(float[3,2] X) => (float[1,2] Y) <int64 I = {1}, int64[1] A = {0}> { T = Gather(X, I)  Y = Unsqueeze(T, A) }"
      - fires: false
        model: "(float[3,N] X) => (float[P,1] Y) <int64 I = {1}, int64[1] A = {1}> { T = Gather(X, I)  Y = Unsqueeze(T, A) }"
