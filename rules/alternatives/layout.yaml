doc: Operators that only move elements, in terms of each other, and explicit pads for `auto_pad`.
include: [idioms]
define:
  "names_axis(Axes, I, R)": I in Axes or (I - R) in Axes
  "even_parts(X, A, N)": |
    Step = parts_for(dim(X, A), N)
    [slice_along(X, A, Step * i, Step * (i + 1)) for i in range(N)]
  "sized_parts(X, A, Sizes)": |
    Ends = CumSum(Sizes, 0)
    [slice_along(X, A, (Ends - Sizes)[i], Ends[i]) for i in range(len(Sizes))]
  # What a Pad adds, as [axis, before, after] for each axis that grows.
  "margins(X, P, Axes)": |
    N = Div(len(P), 2)
    [[if has(Axes) then from_front(whole(Axes[i]), X) else i, P[i], P[i + N]] for i in range(N) if P[i] + P[i + N] > 0]
  "only_grows(X, P, Axes)": is_const(P) and all(P >= 0) and len(margins(X, P, Axes)) in range(1, 6)
  # Each of these pads T, which has the size of X on that axis, by margin I of Ms if there is one.
  "gathered(T, X, Ms, I, Mode)": |
    Size = dim(X, Ms[I][0])
    Last = Size - 1
    Places = range(-Ms[I][1], Size + Ms[I][2])
    Mirrored = Last - Abs(Mod(Abs(Places), at_least(Last * 2, 1)) - Last)
    Held = at_most(at_least(Places, 0), Last)
    From = if Mode == "edge" then Held else if Mode == "wrap" then Mod(Places, Size) else Mirrored
    if I < len(Ms) then Gather<axis = Ms[I][0]>(T, From) else T
  "mirrored(T, Ms, I)": |
    A = Ms[I][0]
    Head = if Ms[I][1] > 0 then [Slice(T, [Ms[I][1]], [0], [A], [-1])] else []
    Tail = if Ms[I][2] > 0 then [Slice(T, [-2], [-2 - Ms[I][2]], [A], [-1])] else []
    if I < len(Ms) then Concat<axis = A>(...Head, T, ...Tail) else T
  "repeated(T, Ms, I)": |
    A = Ms[I][0]
    Head = copies(slice_along(T, A, 0, 1), Ms[I][1])
    Tail = copies(slice_from(T, A, -1), Ms[I][2])
    if I < len(Ms) then Concat<axis = A>(...Head, T, ...Tail) else T
  "bordered(T, Ms, I, V)": |
    A = Ms[I][0]
    Sides = [if Ms[I][k] > 0 then [Expand(V, [if i == A then Ms[I][k] else dim(T, i) for i in range(rank(T))])] else []
             for k in [1, 2]]
    if I < len(Ms) then Concat<axis = A>(...Sides[0], T, ...Sides[1]) else T
  # What SAME padding adds on each axis in all. With a stride of 1 it does not depend on the size.
  "same_totals(X, Kernel, Strides, Dilations)": |
    [(Kernel[i] - 1) * Dilations[i] - (if Strides[i] == 1 then 0 else Mod(dim(X, i + 2) - 1, Strides[i]))
     for i in range(len(Kernel))]
  "pool_totals(X, Kernel, Strides)": same_totals(X, Kernel, Strides, copies(1, len(Kernel)))
  # With VALID, the specification ignores ceil_mode and runtimes heed it. They agree if the last window ends flush.
  "has_plain_pads(X, Mode, Up, Kernel, Strides)": |
    IsFlush = all([Strides[i] == 1 or Mod(dim(X, i + 2) - Kernel[i], Strides[i]) == 0 for i in range(len(Kernel))])
    IsSame = Mode in ["SAME_UPPER", "SAME_LOWER"] and all(pool_totals(X, Kernel, Strides) >= 0)
    if Mode == "VALID" then Up == 0 or IsFlush else IsSame
  "transposed_totals(W, Strides, Dilations)": |
    [(dim(W, i + 2) - 1) * Dilations[i] + 1 - Strides[i] for i in range(len(Strides))]
  "explicit_pads(Mode, Totals)": |
    Small = Div(Max(Totals, 0), 2)
    Large = Max(Totals, 0) - Small
    if Mode == "VALID" then none else if Mode == "SAME_UPPER" then [...Small, ...Large] else [...Large, ...Small]

rules:
  - name: identity-to-reshape
    doc: An Identity that must stay, because it names an output, as Reshape.
    match: Y = Identity(X)
    replace: Y = Reshape(X, copies(0, rank(X)))
    examples:
      - "(float[N,3] X) => (float[N,3] Y) { Y = Identity(X) }"

  - name: flatten-to-reshape
    doc: Flatten as Reshape.
    match: Y = Flatten<axis = a>(X)
    replace: Y = reshaped(X, [product(dims(X)[:a]), product(dims(X)[a:])])
    examples:
      - "(float[N,3,4] X) => (float[N,12] Y) { Y = Flatten(X) }"
      - "(float[2,N,M] X) => (float[A,M] Y) { Y = Flatten<axis = -1>(X) }"
      - "(float[2,3] X) => (float[1,6] Y) { Y = Flatten<axis = 0>(X) }"

  - name: squeeze-to-reshape
    doc: Squeeze as Reshape.
    match: Y = Squeeze(X, Axes?)
    where: not has(Axes) or len(Axes) > 0
    replace: |
      Gone = if has(Axes) then Axes else [i for i in range(rank(X)) if dim(X, i) == 1]
      Y = reshaped(X, [dim(X, i) for i in range(rank(X)) if not names_axis(Gone, i, rank(X))])
    examples:
      - "(float[N,1,4,1] X) => (float[N,1,4] Y) <int64[1] A = {-1}> { Y = Squeeze(X, A) }"
      - "(float[1,1] X) => (float Y) { Y = Squeeze(X) }"
      - {model: "(float[N,1] X) => (float[N] Y) { Y = Squeeze(X) }", fires: false}

  - name: unsqueeze-to-reshape
    doc: Unsqueeze as Reshape.
    match: Y = Unsqueeze(X, Axes)
    replace: |
      R = rank(X) + len(Axes)
      Old = [i for i in range(R) if not names_axis(Axes, i, R)]
      Y = reshaped(X, [if i in Old then dim(X, position_of(i, Old)) else 1 for i in range(R)])
    examples:
      - "(float[N,4] X) => (float[1,N,4,1] Y) <int64[2] A = {-1, 0}> { Y = Unsqueeze(X, A) }"
      - "(float X) => (float[1] Y) { Y = Unsqueeze<axes = [0]>(X) }"

  - name: split-to-slices
    doc: Split as one Slice for each part.
    match: ...Ys = Split<axis = a, num_outputs = _>(X, Sizes?)
    replace: ...Ys = if has(Sizes) then sized_parts(X, a, Sizes) else even_parts(X, a, len(Ys))
    examples:
      - |
        (float[2,7] X) => (float[2,3] A, float[2,3] B, float[2,1] C) {
          A, B, C = Split<axis = -1, num_outputs = 3>(X)
        }
      - "(float[5,N] X) => (float[1,N] A, float[4,N] B) <int64[2] S = {1, 4}> { A, B = Split(X, S) }"

  - name: even-split-to-slices
    doc: The Split into equal parts of opsets before 18 as one Slice for each part.
    match: ...Ys = Split<axis = a>(X)
    opset: [null, 17]
    replace: ...Ys = even_parts(X, a, len(Ys))
    examples:
      - "(float[2,6] X) => (float[2,3] A, float[2,3] B) { A, B = Split<axis = 1>(X) }"

  - name: depth-to-space-to-transpose
    doc: DepthToSpace from Reshape and Transpose.
    match: Y = DepthToSpace<blocksize = b, mode = mode>(X)
    where: mode in ["DCR", "CRD"]
    replace: |
      C = Div(dim(X, 1), b * b)
      Blocks = reshaped(X, [dim(X, 0), ...(if mode == "DCR" then [b, b, C] else [C, b, b]), dim(X, 2), dim(X, 3)])
      Moved = Transpose<perm = if mode == "DCR" then [0, 3, 4, 1, 5, 2] else [0, 1, 4, 2, 5, 3]>(Blocks)
      Y = reshaped(Moved, [dim(X, 0), C, dim(X, 2) * b, dim(X, 3) * b])
    examples:
      - "(float[N,8,2,3] X) => (float[N,2,4,6] Y) { Y = DepthToSpace<blocksize = 2>(X) }"
      - '(float[1,8,H,W] X) => (float[1,2,A,B] Y) { Y = DepthToSpace<blocksize = 2, mode = "CRD">(X) }'
      - model: |
          <ir_version: 9, opset_import: ["": 20, "f": 1]>
          g (float[1,4,2,2] X) => (float[1,1,4,4] Y) { Y = f.F<a = "CRD">(X) }
          <domain: "f", opset_import: ["": 20]> F <a> (X) => (Y) { Y = DepthToSpace<blocksize = 2, mode: string = @a>(X) }
        fires: false

  - name: space-to-depth-to-transpose
    doc: SpaceToDepth from Reshape and Transpose.
    match: Y = SpaceToDepth<blocksize = b, mode = mode>(X)
    where: mode in ["DCR", "CRD"]
    replace: |
      H = Div(dim(X, 2), b)
      W = Div(dim(X, 3), b)
      Blocks = reshaped(X, [dim(X, 0), dim(X, 1), H, b, W, b])
      Moved = Transpose<perm = if mode == "DCR" then [0, 3, 5, 1, 2, 4] else [0, 1, 3, 5, 2, 4]>(Blocks)
      Y = reshaped(Moved, [dim(X, 0), dim(X, 1) * b * b, H, W])
    examples:
      - "(float[N,2,4,6] X) => (float[N,8,2,3] Y) { Y = SpaceToDepth<blocksize = 2>(X) }"
      - model: '(float[1,1,4,4] X) => (float[1,4,2,2] Y) { Y = SpaceToDepth<blocksize = 2, mode = "RCD">(X) }'
        fires: false

  - name: pad-to-gather
    doc: A Pad that reflects, wraps or repeats the edge, as a Gather on each of up to five axes.
    match: Y = Pad<mode = mode>(X, P, _?, Axes?)
    where: mode in ["reflect", "edge", "wrap"] and only_grows(X, P, Axes)
    replace: |
      Ms = margins(X, P, Axes)
      Two = gathered(gathered(X, X, Ms, 0, mode), X, Ms, 1, mode)
      Y = gathered(gathered(gathered(Two, X, Ms, 2, mode), X, Ms, 3, mode), X, Ms, 4, mode)
    examples:
      - '(float[2,3,4] X) => (float[2,6,7] Y) <int64[6] P = {0, 1, 3, 0, 2, 0}> { Y = Pad<mode = "reflect">(X, P) }'
      - '(float[2,N] X) => (float[2,M] Y) <int64[4] P = {0, 4, 0, 1}> { Y = Pad<mode = "edge">(X, P) }'
      - model: '(float[2,3] X) => (float[2,6] Y) <int64[2] P = {1, 2}, int64[1] A = {-1}> { Y = Pad<mode = "wrap">(X, P, "", A) }'
        opset: 19
      - {model: "(float[4] X) => (float[6] Y) <int64[2] P = {1, 1}> { Y = Pad(X, P) }", fires: false}

  - name: reflect-pad-to-slices
    doc: A Pad that reflects, as reversed Slices and a Concat on each of up to five axes.
    match: Y = Pad<mode = "reflect">(X, P, _?, Axes?)
    where: only_grows(X, P, Axes) and all([M[1] < dim(X, M[0]) and M[2] < dim(X, M[0]) for M in margins(X, P, Axes)])
    replace: |
      Ms = margins(X, P, Axes)
      Y = mirrored(mirrored(mirrored(mirrored(mirrored(X, Ms, 0), Ms, 1), Ms, 2), Ms, 3), Ms, 4)
    examples:
      - '(float[2,3,4] X) => (float[2,6,7] Y) <int64[6] P = {0, 1, 3, 0, 2, 0}> { Y = Pad<mode = "reflect">(X, P) }'
      - {model: '(float[N] X) => (float[M] Y) <int64[2] P = {3, 0}> { Y = Pad<mode = "reflect">(X, P) }', fires: false}

  - name: edge-pad-to-slices
    doc: A Pad that repeats the edge up to 64 times, as Slices and a Concat on each of up to five axes.
    match: Y = Pad<mode = "edge">(X, P, _?, Axes?)
    where: only_grows(X, P, Axes) and all(P <= 64)
    replace: |
      Ms = margins(X, P, Axes)
      Y = repeated(repeated(repeated(repeated(repeated(X, Ms, 0), Ms, 1), Ms, 2), Ms, 3), Ms, 4)
    examples:
      - '(float[2,N,4] X) => (float[2,M,7] Y) <int64[6] P = {0, 1, 3, 0, 2, 0}> { Y = Pad<mode = "edge">(X, P) }'
      - {model: '(float[4] X) => (float[104] Y) <int64[2] P = {100, 0}> { Y = Pad<mode = "edge">(X, P) }', fires: false}

  - name: constant-pad-to-concat
    doc: A Pad with a value, as a Concat on each of up to five axes.
    match: Y = Pad(X, P, Value?, Axes?)
    where: dtype(X) != string and only_grows(X, P, Axes)
    replace: |
      Ms = margins(X, P, Axes)
      V = given(Value, CastLike(0, X))
      Y = bordered(bordered(bordered(bordered(bordered(X, Ms, 0, V), Ms, 1, V), Ms, 2, V), Ms, 3, V), Ms, 4, V)
    examples:
      - "(float[N,3,4] X) => (float[N,6,7] Y) <int64[6] P = {0, 1, 3, 0, 2, 0}> { Y = Pad(X, P) }"
      - "(float[2,3] X) => (float[3,5] Y) <int64[4] P = {1, 0, 0, 2}, float V = {1.5}> { Y = Pad(X, P, V) }"
      - {model: "(float[4] X) => (float[5] Y) <int64[2] P = {-1, 2}> { Y = Pad(X, P) }", fires: false}

  - name: conv-auto-pad-to-pads
    doc: A Conv with explicit pads in place of `auto_pad`.
    match: Y = Conv<auto_pad = mode, strides = s, dilations = d, ...rest>(X, W, B?)
    # With a stride well beyond the kernel, SAME leaves cells over. Some runtimes skip half of them at the start, others none.
    where: |
      Totals = same_totals(X, dims(W)[2:], s, d)
      mode == "VALID" or (mode == "SAME_UPPER" and all(Totals >= -1)) or (mode == "SAME_LOWER" and all(Totals >= -2))
    replace: |
      Pads = explicit_pads(mode, same_totals(X, dims(W)[2:], s, d))
      Y = Conv<pads = Pads, strides = s, dilations = d, ...rest>(X, W, B)
    examples:
      - |
        (float[1,2,H,6] X, float[3,2,2,3] W) => (float[1,3,H,3] Y) {
          Y = Conv<auto_pad = "SAME_LOWER", strides = [1, 2]>(X, W)
        }
      - '(float[1,2,5] X, float[3,2,2] W) => (float[1,3,4] Y) { Y = Conv<auto_pad = "VALID">(X, W) }'
      - model: |
          (float[1,2,N] X, float[3,2,3] W) => (float[1,3,M] Y) {
            Y = Conv<auto_pad = "SAME_UPPER", strides = [2]>(X, W)
          }
        fires: false
      - model: '(float[1,1,8] X, float[1,1,1] W) => (float[1,1,2] Y) { Y = Conv<auto_pad = "SAME_UPPER", strides = [4]>(X, W) }'
        fires: false

  - name: conv-transpose-auto-pad-to-pads
    doc: A ConvTranspose with explicit pads in place of `auto_pad`.
    match: Y = ConvTranspose<auto_pad = mode, strides = s, dilations = d, output_padding = more?, output_shape = shape?, ...rest>(X, W, B?)
    # Runtimes disagree on the size that SAME gives with output_padding, or with a stride beyond the kernel.
    where: |
      IsSame = mode in ["SAME_UPPER", "SAME_LOWER"] and (not has(more) or all(more == 0))
      not has(shape) and (mode == "VALID" or (IsSame and all(transposed_totals(W, s, d) >= 0)))
    replace: |
      Pads = explicit_pads(mode, transposed_totals(W, s, d))
      Y = ConvTranspose<pads = Pads, strides = s, dilations = d, output_padding = more, ...rest>(X, W, B)
    examples:
      - |
        (float[1,2,H,3] X, float[2,3,2,3] W) => (float[1,3,H,6] Y) {
          Y = ConvTranspose<auto_pad = "SAME_LOWER", strides = [1, 2]>(X, W)
        }
      - '(float[1,2,5] X, float[2,3,2] W) => (float[1,3,6] Y) { Y = ConvTranspose<auto_pad = "VALID">(X, W) }'
      - model: |
          (float[1,1,4] X, float[1,1,1] W) => (float[1,1,N] Y) {
            Y = ConvTranspose<auto_pad = "SAME_UPPER", strides = [3]>(X, W)
          }
        fires: false

  - name: max-pool-auto-pad-to-pads
    doc: A MaxPool with explicit pads in place of `auto_pad`.
    match: Y = MaxPool<auto_pad = mode, ceil_mode = up, kernel_shape = k, strides = s>(X)
    where: has_plain_pads(X, mode, up, k, s)
    replace: Y = MaxPool<pads = explicit_pads(mode, pool_totals(X, k, s)), kernel_shape = k, strides = s>(X)
    examples:
      - |
        (float[1,2,5,6] X) => (float[1,2,3,3] Y) {
          Y = MaxPool<auto_pad = "SAME_UPPER", kernel_shape = [2, 3], strides = [2, 2]>(X)
        }
      - model: |
          (float[1,1,N] X) => (float[1,1,M] Y) {
            Y = MaxPool<auto_pad = "SAME_UPPER", kernel_shape = [3], strides = [2]>(X)
          }
        fires: false

  - name: average-pool-auto-pad-to-pads
    doc: An AveragePool with explicit pads in place of `auto_pad`.
    match: Y = AveragePool<auto_pad = mode, ceil_mode = up, kernel_shape = k, strides = s, count_include_pad = c>(X)
    where: has_plain_pads(X, mode, up, k, s)
    replace: |
      Pads = explicit_pads(mode, pool_totals(X, k, s))
      Y = AveragePool<pads = Pads, kernel_shape = k, strides = s, count_include_pad = c>(X)
    examples:
      - |
        (float[1,2,5,6] X) => (float[1,2,3,3] Y) {
          Y = AveragePool<auto_pad = "SAME_LOWER", kernel_shape = [2, 3], strides = [2, 2]>(X)
        }
      - '(float[1,2,N] X) => (float[1,2,N] Y) { Y = AveragePool<auto_pad = "SAME_UPPER", kernel_shape = [4]>(X) }'
      - model: |
          (float[1,1,N] X) => (float[1,1,M] Y) {
            Y = AveragePool<auto_pad = "SAME_UPPER", kernel_shape = [3], strides = [2]>(X)
          }
        fires: false

  - name: lp-pool-auto-pad-to-pads
    doc: An LpPool with explicit pads in place of `auto_pad`.
    match: Y = LpPool<auto_pad = mode, ceil_mode = up, kernel_shape = k, strides = s, p = p>(X)
    where: has_plain_pads(X, mode, up, k, s)
    replace: Y = LpPool<pads = explicit_pads(mode, pool_totals(X, k, s)), kernel_shape = k, strides = s, p = p>(X)
    examples:
      - '(float[1,2,N] X) => (float[1,2,N] Y) { Y = LpPool<auto_pad = "SAME_UPPER", kernel_shape = [4]>(X) }'
      - model: |
          (float[1,1,N] X) => (float[1,1,M] Y) {
            Y = LpPool<auto_pad = "SAME_UPPER", kernel_shape = [3], strides = [2]>(X)
          }
        fires: false
