doc: Steps of the operators that move data.
define:
  # A negative pad crops first, and the circle is what is left.
  "wrap(X, pads, axis)": |
    before = pads[axis]
    after = pads[axis + rank(X)]
    size = dim(X, axis) + Min(before, 0) + Min(after, 0)
    Places = Mod(range(-Max(before, 0), size + Max(after, 0)), size) - Min(before, 0)
    if before == 0 and after == 0 then X else Gather<axis = axis>(X, Places)
  "mean_of(Sums, Counts)": if is_float(Sums) then Sums / Counts else (Sums - Mod(Sums, Counts)) / Counts
  "widened(X)": if dtype(X) == double then X else Cast<to = if is_float(X) then float else int64>(X)
  "ones_like(X)": Expand(CastLike(1, X), dims(X))
rules:
  - name: split-18-down
    doc: Lists the sizes of the parts, unless they are known to be equal.
    step: {from: 18, to: 17}
    match: |
      ...Ys = Split<axis = a, num_outputs = _>(X)
    replace: |
      n = len(Ys)
      size = dim(X, a)
      part = (size + (n - 1)) / n
      is_even = known(size) and Mod(size, n) == 0
      ...Ys = Split<axis = a>(X, if is_even then none else Concat<axis = 0>(Expand(part, [n - 1]), [size - part * (n - 1)]))
    examples:
      - '(float[2,7] X) => (float[2,4] A, float[2,3] B) { A, B = Split<axis = 1, num_outputs = 2>(X) }'
      - '(float[2,N] X) => (float[2,?] A, float[2,?] B) { A, B = Split<axis = -1, num_outputs = 2>(X) }'

  - name: shape-15-down
    doc: Slices the whole shape.
    step: {from: 15, to: 14}
    match: Y = Shape<start = s, end = e?>(X)
    replace: Y = Shape(X)[s:e]
    examples:
      - '(float[N,M,4] X) => (int64[2] Y) { Y = Shape<start = -3, end = 2>(X) }'

  - name: reshape-14-down
    doc: Without an empty tensor, no size is 0, so `allowzero` has no effect.
    step: {from: 14, to: 13}
    match: Y = Reshape<allowzero = 1>(X, S)
    where: not is_const(S)
    assumes: no reshaped tensor is empty
    replace: Y = Reshape(X, S)
    examples:
      - '(float[N,4] X, float[N,2,2] Z) => (float[N,2,2] Y) { S = Shape(Z) Y = Reshape<allowzero = 1>(X, S) }'
      - model: "(float[0,3] X) => (float[3,0] Y) <int64[2] S = {3,0}> { Y = Reshape<allowzero = 1>(X, S) }"
        fires: false

  - name: reshape-to-empty-14-down
    doc: An empty result has no values to keep.
    step: {from: 14, to: 13}
    match: Y = Reshape<allowzero = 1>(X, S)
    where: any(S == 0)
    replace: Y = Expand(CastLike(0, X), S)
    examples:
      - '(float[0,3] X) => (float[3,0] Y) <int64[2] S = {3,0}> { Y = Reshape<allowzero = 1>(X, S) }'
      - model: "(float[2,3] X) => (float[3,2] Y) <int64[2] S = {3,2}> { Y = Reshape<allowzero = 1>(X, S) }"
        fires: false

  - name: pad-18-down
    doc: Gives every axis its pads.
    step: {from: 18, to: 17}
    match: Y = Pad<mode = m>(X, P, V?, A)
    replace: |
      r = rank(X)
      axes = Mod(Cast<to = int64>(A), r)
      Y = Pad<mode = m>(X, ScatterElements([0 for i in range(2 * r)], [...axes, ...(axes + r)], P), V?)
    examples:
      - '(float[2,3,4] X) => (float[2,3,7] Y) <int64[2] P = {1,2}, int64[1] A = {-1}> { Y = Pad(X, P, "", A) }'

  - name: pad-wrap-19-down
    doc: Gathers each padded axis in a circle.
    step: {from: 19, to: 18}
    match: Y = Pad<mode = "wrap">(X, P, _?, A?)
    where: rank(X) > 0 and is_const(P)
    replace: |
      r = rank(X)
      axes = if has(A) then Mod(Cast<to = int64>(A), r) else range(r)
      pads = ScatterElements([0 for i in range(2 * r)], [...axes, ...(axes + r)], P)
      Y = [wrap(previous(X), pads, i) for i in range(r)][-1]
    examples:
      - '(float[2,3] X) => (float[3,9] Y) <int64[4] P = {1,2,0,4}> { Y = Pad<mode = "wrap">(X, P) }'
      - model: '(float[4] X) => (float[5] Y) <int64[2] P = {-1,2}> { Y = Pad<mode = "wrap">(X, P) }'
        same_as: '(float[4] X) => (float[5] Y) <int64[5] I = {1,2,3,1,2}> { Y = Gather(X, I) }'
      - {model: '(float[4] X, int64[2] P) => (float[N] Y) { Y = Pad<mode = "wrap">(X, P) }', fires: false}

  - name: scatter-11-up
    doc: Scatter became ScatterElements.
    step: {from: 10, to: 11}
    match: Y = Scatter<axis = a>(X, I, U)
    replace: Y = ScatterElements<axis = a>(X, I, U)
    examples:
      - '(float[1,4] X, float[1,2] U) => (float[1,4] Y) <int64[1,2] I = {3,1}> { Y = Scatter<axis = 1>(X, I, U) }'

  - name: gather-nd-29-down
    doc: Widens the indices.
    step: {from: 29, to: 28}
    match: Y = GatherND<...rest>(X, I)
    where: dtype(I) == int32
    replace: Y = GatherND<...rest>(X, Cast<to = int64>(I))
    examples:
      - model: |
          (float[3,4] X, int32[2,1] I) => (float[2,4] Y) { Y = GatherND(X, I) }
        same_as: |
          (float[3,4] X, int32[2,1] I) => (float[2,4] Y) { J = Cast<to = 7>(I) Y = GatherND(X, J) }
      - {model: "(float[3,4] X, int64[2,1] I) => (float[2,4] Y) { Y = GatherND(X, I) }", fires: false}

  - name: scatter-nd-29-down
    doc: Widens the indices.
    step: {from: 29, to: 28}
    match: Y = ScatterND<...rest>(X, I, U)
    where: dtype(I) == int32
    replace: Y = ScatterND<...rest>(X, Cast<to = int64>(I), U)
    examples:
      - model: '(float[3,4] X, float[1,4] U) => (float[3,4] Y) <int32[1,1] I = {2}> { Y = ScatterND(X, I, U) }'
        same_as: '(float[3,4] X, float[1,4] U) => (float[3,4] Y) <int64[1,1] I = {2}> { Y = ScatterND(X, I, U) }'
      - {model: "(float[3] X, int64[1,1] I, float[1] U) => (float[3] Y) { Y = ScatterND(X, I, U) }", fires: false}

  - name: scatter-nd-mean-29-down
    doc: Adds the updates, and counts them in the same way.
    step: {from: 29, to: 28}
    match: Y = ScatterND<reduction = "mean">(X, I, U)
    where: dtype(X) != uint64
    assumes: the sum behind a mean of int64 does not overflow
    replace: |
      Counts = ScatterND<reduction = "add">(ones_like(widened(X)), Cast<to = int64>(I), ones_like(widened(U)))
      Y = CastLike(mean_of(ScatterND<reduction = "add">(widened(X), Cast<to = int64>(I), widened(U)), Counts), X)
    examples:
      - model: '() => (int32[2] Y) <int32[2] X = {1,5}, int64[2,1] I = {0,0}, int32[2] U = {-3,-5}> { Y = ScatterND<reduction = "mean">(X, I, U) }'
        same_as: '() => (int32[2] Y) { Y = Constant<value = int32[2] {-3,5}>() }'
      - model: '(uint64[3] X, int64[1,1] I, uint64[1] U) => (uint64[3] Y) { Y = ScatterND<reduction = "mean">(X, I, U) }'
        fires: false

  - name: scatter-elements-mean-29-down
    doc: Adds the updates, and counts them in the same way.
    step: {from: 29, to: 28}
    match: Y = ScatterElements<reduction = "mean", axis = a>(X, I, U)
    where: dtype(X) != uint64
    assumes: the sum behind a mean of int64 does not overflow
    replace: |
      Counts = ScatterElements<reduction = "add", axis = a>(ones_like(widened(X)), I, ones_like(widened(U)))
      Y = CastLike(mean_of(ScatterElements<reduction = "add", axis = a>(widened(X), I, widened(U)), Counts), X)
    examples:
      - model: '() => (float[2] Y) <float[2] X = {1,5}, int64[2] I = {0,0}, float[2] U = {3,5}> { Y = ScatterElements<reduction = "mean">(X, I, U) }'
        same_as: '() => (float[2] Y) { Y = Constant<value = float[2] {3,5}>() }'
      - model: '(uint64[3] X, int64[1] I, uint64[1] U) => (uint64[3] Y) { Y = ScatterElements<reduction = "mean">(X, I, U) }'
        fires: false
