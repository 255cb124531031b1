doc: Lets convolutions, pools and matrix products take over a neighbour.
include: [idioms]
define:
  "is_gemm_type(A)": dtype(A) in [float, double, float16]
  "flipped(X, Perm)": Transpose<perm = Perm>(X) | X
  "flip(Flag, Perm)": if has(Perm) then 1 - Flag else Flag
  "flips(Perm)": not has(Perm) or Perm == [1, 0]
  "adds_zeros(Pads, Value)": is_const(Pads) and all(Pads >= 0) and (not has(Value) or (is_const(Value) and all(Value == 0)))
  "pads_at(Pads, Axes, X, Offset)": |
    Listed = [from_front(a, X) for a in whole(Axes)]
    [if i in Listed then Pads[Offset + position_of(i, Listed)] else 0 for i in range(rank(X))]
  "all_pads(Pads, Axes, X)": |
    if has(Axes) then [...pads_at(Pads, Axes, X, 0), ...pads_at(Pads, Axes, X, len(Axes))] else Pads
  "pads_only_space(Pads)": all(Slice(Reshape(Pads, [2, -1]), [0], [2], [1]) == 0)
  "pads_of_space(Pads)": Reshape(Slice(Reshape(Pads, [2, -1]), [2], [len(Pads)], [1]), [-1])
  "factor_of(Factor, Divisor)": if has(Factor) then Factor else Reciprocal(Divisor)
  # One value, or one for each of the C channels, that does not widen a tensor of rank R.
  "is_channel_factor(K, R, C)": |
    Size = product(dims(K))
    rank(K) <= R and (Size == 1 or (Size == C and rank(K) >= R - 1 and dim(K, rank(K) - R + 1) == C))
  # Weights of float16 have no range to spare, and a new copy of a large shared weight would bloat the file.
  "is_own_weight(W)": is_const(W) and dtype(W) in [float, double] and (uses(W) == 1 or product(dims(W)) <= 4096)
  "is_fixed_linear(X, W, B, Y)": |
    is_const(W) and is_const(B) and rank(W) == 2 and dims(B) == [dim(W, 1)] and is_gemm_type(W) and rank(X) > 2 and
    all(dims(X) > 0) and is_const(dims(Y))
  "linear_by_gemm(X, W, B, Y)": Reshape(Gemm(Reshape(X, [-1, dim(W, 0)]), W, B), dims(Y))

rules:
  - name: transpose-gemm
    doc: Lets a Gemm transpose its own operands.
    match: Y = Gemm<transA = a, transB = b, ...rest>(flipped(A, p), flipped(B, q), C?)
    where: (has(p) or has(q)) and flips(p) and flips(q) and (opset() < 29 or (rank(A) == 2 and rank(B) == 2))
    replace: Y = Gemm<transA = flip(a, p), transB = flip(b, q), ...rest>(A, B, C)
    examples:
      - "(float[3,2] A, float[3,4] B, float[4] C) => (float[2,4] Y) { T = Transpose(A)  Y = Gemm<alpha = 2.0>(T, B, C) }"
      - "(float[2,3] A, float[3,4] B, float[4] C) => (float[2,4] Y) { T = Transpose(B)  Y = Gemm<transB = 1>(A, T, C) }"
      - fires: false
        model: "(float[2,2] A) => (float[2,2] Y) { T = Transpose<perm = [0, 1]>(A)  Y = Gemm(T, A, A) }"

  - name: transpose-matmul
    doc: Joins a Transpose and a product of matrices into a Gemm.
    match: Y = MatMul(flipped(A, p), flipped(B, q))
    where: (has(p) or has(q)) and flips(p) and flips(q) and rank(A) == 2 and rank(B) == 2 and is_gemm_type(A)
    replace: Y = Gemm<transA = flip(0, p), transB = flip(0, q)>(A, B)
    examples:
      - "(float[2,3] A, float[4,3] B) => (float[2,4] Y) { T = Transpose(B)  Y = MatMul(A, T) }"
      - fires: false
        model: "(int32[2,3] A, int32[4,3] B) => (int32[2,4] Y) { T = Transpose(B)  Y = MatMul(A, T) }"

  - name: gemm-add
    doc: Lets a Gemm without an addend take the Add after it.
    match: |
      P = Gemm<beta = _, ...rest>(A, B)
      Y = P + C
    where: uses(P) == 1 and rank(P) == 2 and (dims(C) == [dim(P, 1)] or dims(C) == [1, dim(P, 1)] or dims(C) == dims(P))
    replace: Y = Gemm<...rest>(A, B, C)
    examples:
      - "(float[2,3] A, float[4,3] B, float[4] C) => (float[2,4] Y) { P = Gemm<transB = 1, beta = 3.0>(A, B)  Y = Add(C, P) }"
      - fires: false
        model: "(float[2,2] A) => (float[2,2] Y) { P = Gemm(A, A)  Y = Add(P, P) }"

  - name: reshaped-linear
    doc: Makes a Gemm of a linear layer between two Reshapes.
    match: |
      X = Reshape<allowzero = _>(_, _)
      Y = Reshape<allowzero = _>(MatMul(X, W) + B, _)
    where: is_fixed_linear(X, W, B, Y)
    replace: Y = linear_by_gemm(X, W, B, Y)
    examples:
      - |
        (float[12] A) => (float[3,4] Y) <int64[3] S = {2, 3, 2}, int64[2] T = {3, -1}, float[2,2] W = {1, 2, 3, 4}, float[2] B = {30, -40}> {
          X = Reshape(A, S)  P = MatMul(X, W)  L = Add(P, B)  Y = Reshape(L, T)
        }
      - fires: false
        model: |
          (float[12] A) => (float[3,4] Y) <int64[3] S = {2, 3, 2}, int64[2] T = {3, -1}, float[2,2] W = {1, 2, 3, 4}, float[1] B = {1}> {
            X = Reshape(A, S)  P = MatMul(X, W)  L = Add(P, B)  Y = Reshape(L, T)
          }

  - name: sibling-linear
    doc: Makes Gemms of linear layers that read one input and are reshaped, so that they share one flattening of it.
    match: |
      Other = Reshape<allowzero = _>(MatMul(X, V) + C, _) | Reshape(X, [-1, size])
      Y = Reshape<allowzero = _>(MatMul(X, W) + B, _)
    where: is_fixed_linear(X, W, B, Y) and (if has(V) then is_fixed_linear(X, V, C, Other) else size == dim(W, 0))
    replace: |
      Other = if has(V) then linear_by_gemm(X, V, C, Other) else Reshape(X, [-1, dim(W, 0)])
      Y = linear_by_gemm(X, W, B, Y)
    examples:
      - |
        (float[2,3,2] X) => (float[3,4] Y, float[3,4] Z) <int64[2] T = {3, -1}, float[2,2] W = {1, 2, 3, 4}, float[2] B = {30, -40}> {
          P = MatMul(X, W)  L = Add(P, B)  Y = Reshape(L, T)  Q = MatMul(X, W)  M = Add(Q, B)  Z = Reshape(M, T)
        }
      - fires: false
        model: |
          (float[2,3,2] X) => (float[3,4] Y, float[6,2] Z)
          <int64[2] T = {3, -1}, int64[2] F = {-1, 2}, float[2,2] W = {1, 2, 3, 4}, float[1] B = {1}> {
            P = MatMul(X, W)  L = Add(P, B)  Y = Reshape(L, T)  Z = Reshape(X, F)
          }

  - name: conv-sum
    doc: Joins two parallel Convs of one input whose results are added, by centring the smaller kernel in the larger.
    match: |
      Large = Conv<pads = p, strides = s, group = g, kernel_shape = _>(X, W, B?)
      Small = Conv<pads = q, strides = s, group = g, kernel_shape = _>(X, V, C?)
      Y = Large + Small
    where: |
      Margins = p - q
      is_own_weight(W) and is_own_weight(V) and all([not has(Bias) or is_const(Bias) for Bias in [B, C]]) and
      dims(W)[:2] == dims(V)[:2] and all(Margins >= 0) and
      all([dim(W, i) == dim(V, i) + Margins[i - 2] + Margins[i + rank(W) - 4] for i in range(2, rank(W))])
    replace: |
      Margins = p - q
      Kernel = folded(W + Pad(V, [0, 0, ...Margins[:rank(W) - 2], 0, 0, ...Margins[rank(W) - 2:]]))
      Y = Conv<pads = p, strides = s, group = g>(X, Kernel, if has(B) then plus(B, C) else C)
    examples:
      - |
        (float[1,1,6] X) => (float[1,1,3] Y) <float[1,1,3] W = {1, 2, -3}, float[1,1,1] V = {5}, float[1] B = {2}> {
          S = Conv<strides = [2]>(X, V, B)  L = Conv<pads = [1, 1], strides = [2]>(X, W)  Y = Add(S, L)
        }
      - fires: false
        model: |
          (float[1,1,6] X, float[1,1,1] V) => (float[1,1,6] Y) <float[1,1,3] W = {1, 2, -3}> {
            S = Conv(X, V)  L = Conv<pads = [1, 1]>(X, W)  Y = Add(S, L)
          }

  - name: scale-conv
    doc: Folds a factor or a divisor for each channel into the Conv after it.
    match: Y = Conv<group = g, ...rest>(X * Factor | X / Divisor, W, B?)
    where: |
      K = factor_of(Factor, Divisor)
      is_const(given(Factor, Divisor)) and is_own_weight(W) and rank(X) == rank(W) and dim(X, 1) == dim(W, 1) * g and
      is_channel_factor(K, rank(W), dim(X, 1)) and all(Abs(K) < 1e18) and all(Abs(K) > 1e-18)
    replace: |
      Grouped = Reshape(W, [g, Div(dim(W, 0), g), dim(W, 1), -1])
      Factors = Reshape(Expand(Reshape(factor_of(Factor, Divisor), [-1]), [dim(X, 1)]), [g, 1, -1, 1])
      Y = Conv<group = g, ...rest>(X, Reshape(Grouped * Factors, dims(W)), B)
    examples:
      - "(float[1,2,3] X) => (float[1,2,5] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> { T = Mul(K, X)  Y = Conv<pads = [1, 1]>(T, W) }"
      - "(float[1,2,3] X) => (float[1,4,3] Y) <float[4,1,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> { T = Div(X, K)  Y = Conv<group = 2>(T, W) }"
      - fires: false
        model: "(float[1,2,2] X) => (float[1,2,2] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2] K = {2, -3}> { T = Mul(X, K)  Y = Conv(T, W) }"

  - name: pad-axes-conv
    doc: Spells out the axes of a Pad with zeros before a convolution, which can then take it over.
    match: Y = @F[Conv | ConvTranspose]<...rest>(Pad(X, Pads, Value?, Axes), W, B?)
    where: adds_zeros(Pads, Value) and is_const(Axes) and pads_only_space(all_pads(Pads, Axes, W))
    replace: Y = @F<...rest>(Pad(X, all_pads(Pads, Axes, W)), W, B)
    examples:
      - '(float[1,1,3,2] X) => (float[1,1,5,9] Y) <float[1,1,2,1] W = {1, 2}, int64[4] P = {3, 1, 4, 2}, int64[2] A = {-1, 2}> { T = Pad(X, P, "", A)  Y = Conv(T, W) }'
      - fires: false
        model: '(float[1,1,3] X) => (float[1,1,4] Y) <float[1,1,2] W = {1, 2}, int64[2] P = {1, 1}, float V = {1}, int64[1] A = {2}> { T = Pad(X, P, V, A)  Y = Conv(T, W) }'

  - name: pad-average-pool
    doc: Folds a Pad with zeros into an AveragePool that pads nothing by itself.
    match: |
      Y = AveragePool<kernel_shape = k, strides = s, pads = q, count_include_pad = _>(Pad(X, Pads, Value?, Axes?))
    assumes: no input of a padded AveragePool is empty along a spatial axis
    # Runtimes want less padding than the kernel is wide.
    where: |
      Full = all_pads(Pads, Axes, X)
      adds_zeros(Pads, Value) and all(q == 0) and pads_only_space(Full) and all(pads_of_space(Full) < [...k, ...k])
    replace: |
      Y = AveragePool<kernel_shape = k, strides = s, pads = pads_of_space(all_pads(Pads, Axes, X)), count_include_pad = 1>(X)
    examples:
      - "(float[1,1,4] X) => (float[1,1,3] Y) <int64[6] P = {0, 0, 1, 0, 0, 2}> { T = Pad(X, P)  Y = AveragePool<kernel_shape = [3], strides = [2]>(T) }"
      - fires: false
        model: "(float[1,1,4] X) => (float[1,1,6] Y) <int64[6] P = {0, 0, 1, 0, 0, 2}> { T = Pad(X, P)  Y = AveragePool<kernel_shape = [2]>(T) }"
