doc: Fuses nodes into a neighbour's weights, and into the operators that newer opsets have for them.
define:
  "wide(T)": Cast<to = double>(T)
  "size_of(T)": product(dims(T))
  # A new copy of a large weight that others read too would bloat the file.
  "is_own(W)": is_const(W) and dtype(W) in [float, double, float16] and (uses(W) == 1 or size_of(W) <= 4096)
  "is_fixed(B)": not has(B) or is_const(B)
  "or_zero(B)": if has(B) then wide(B) else wide(0)
  # Below 2^-14, float16 rounds by up to 2^-25 whatever the number. That stays within 1/256 of a channel's weights if
  # their mean is 2^-17, however tiny some of them are. Layout is a shape for W whose axes 0 and 2 are the channels.
  "keeps_digits(F, W, Layout)": |
    Sums = wide(Reshape(ReduceL1<axes = [1, 3]>(Reshape(W, Layout)), [-1]))
    Means = Sums * Abs(F) * CastLike(len(Sums), F) / CastLike(size_of(W), F)
    all(Means >= Sign(Means) / 131072) and all(Abs(wide(CastLike(F, W)) - F) <= Abs(F) / 256)
  # Whether the weights neither overflow nor underflow by the factors.
  "is_tame(F, W, Layout)": |
    Factors = Reshape(wide(F), [-1])
    if dtype(W) == float16 then all(Abs(Factors) < 256) and keeps_digits(Factors, W, Layout) else all(Abs(Factors) < 1e18)
  "by_rows(W)": '[1, 1, dim(W, 0), -1]'
  "by_groups(W, G)": '[G, Div(dim(W, 0), G), dim(W, 1), -1]'
  "by_columns(W, T)": if T == 0 then [1, -1, dim(W, 1), 1] else by_rows(W)
  # Whether C has one value, or one for each of the M channels, and does not widen a tensor of rank R.
  "is_per_channel(C, R, M)": |
    is_const(C) and rank(C) <= R and
    (size_of(C) == 1 or (size_of(C) == M and rank(C) >= R - 1 and dim(C, rank(C) - R + 1) == M))
  "channels(C, M)": Expand(Reshape(wide(C), [-1]), [M])
  "are_statistics(G, S, M, V, N)": |
    is_const(G) and is_const(S) and is_const(M) and is_const(V) and dims(G) == [N] and dims(V) == [N]
  "norm_factor(G, V, E)": wide(G) / Sqrt(wide(V) + E)
  "scale_kernel(W, F)": W * Reshape(CastLike(F, W), [-1, ...[1 for i in range(1, rank(W))]])
  # A transposed convolution has its output channels on the second axis, within each of G groups.
  "scale_transposed(W, F, G)": |
    Grouped = Reshape(W, by_groups(W, G))
    Reshape(Grouped * Reshape(CastLike(F, W), [G, 1, -1, 1]), dims(W))
  "scale_columns(W, F, T)": W * Reshape(CastLike(F, W), if T == 0 then [1, -1] else [-1, 1])
  # With a beta of 0, runtimes do not read the addend, which may be infinite.
  "gemm_addend(B, Beta)": if Beta == 0 then Expand(wide(0), [1]) else or_zero(B) * Beta
  "gives_matrix(X)": opset() < 29 or rank(X) == 2
  "columns(W, T)": dim(W, if T == 0 then 1 else 0)
  # Runtimes often lack the fused activations and normalisations for other types.
  "is_usual(X)": dtype(X) in [float, float16]
  "is_number(E, X)": is_const(E) and size_of(E) == 1 and (rank(E) == 0 or rank(E) <= rank(X))
  "pads_space_with_zeros(P, Value)": |
    is_const(P) and all(P >= 0) and (not has(Value) or (is_const(Value) and all(Value == 0))) and
    all(Slice(Reshape(P, [2, -1]), [0], [2], [1]) == 0)
  "spatial(P)": Slice(Reshape(P, [2, -1]), [2], [len(P)], [1])
  # What is left to crop of a transposed convolution's result, Q at first, once its input lacks the padding P.
  "crops(Q, P, Strides)": Q - Reshape(spatial(P) * Strides, [-1])
  "are_last(A, X)": |
    is_const(A) and len(A) > 0 and all([i in A or (i + rank(X)) in A for i in range(-len(A), 0)])
  # A scale that is one of the pattern's own values would keep those nodes alive beside the fused one. Each of them has
  # the rank of X and another reader.
  "is_outer(G, X)": is_const(G) or uses(G) == 1 or rank(G) < rank(X)
  "is_scaled_norm(X, A, E, G)": |
    is_usual(X) and are_last(A, X) and is_number(E, X) and rank(G) == len(A) and is_outer(G, X) and
    all([dim(G, i) == dim(X, i) for i in range(-len(A), 0)])
  # A normalisation is fused with a scale of ones, because `clean` drops such a scale. Any other then takes its place.
  "unit_scale(X, A)": Expand(CastLike(1, X), dims(X)[-len(A):])
  "normalises(X, A)": |
    Size = product(dims(X)[-len(A):])
    is_usual(X) and are_last(A, X) and Size > 0 and Size <= 32768
  "are_ones(C)": is_const(C) and all(C == 1)
  "sixth_of(X)": X / 6 | X * 0.16666666666666666
  "over_root_mean_square(X, A, E)": |
    R = Sqrt(Add?(ReduceMean<axes = A>(Pow(X, 2) | X * X), E))
    X / R | X * (Reciprocal(R) | 1 / R)
  "epsilon_of(E)": if has(E) then Reshape(E, [1])[0] else 0

rules:
  - name: conv-batch-norm
    doc: Folds a BatchNormalization into the Conv before it.
    match: |
      C = Conv<...rest>(X, W, B?)
      Y = BatchNormalization<epsilon = e, momentum = _>(C, G, S, M, V)
    where: |
      is_own(W) and is_fixed(B) and are_statistics(G, S, M, V, dim(W, 0)) and
      is_tame(norm_factor(G, V, e), W, by_rows(W))
    replace: |
      F = norm_factor(G, V, e)
      Y = Conv<...rest>(X, scale_kernel(W, F), CastLike((or_zero(B) - wide(M)) * F + wide(S), W))
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y)
        <float[2,2,1] W = {1, 2, -3, 4}, float[2] G = {2, -1}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
          C = Conv(X, W)  Y = BatchNormalization(C, G, S, S, V)
        }
      - fires: false
        model: |
          (float[1,2,3] X) => (float[1,2,3] Y)
          <float[2,2,1] W = {1, 2, -3, 4}, float[2] G = {2, inf}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
            C = Conv(X, W)  Y = BatchNormalization(C, G, S, S, V)
          }

  - name: conv-scale
    doc: Folds a factor for each channel into the Conv before it.
    match: |
      C = Conv<...rest>(X, W, B?)
      Y = C * K
    where: is_own(W) and is_fixed(B) and is_per_channel(K, rank(W), dim(W, 0)) and is_tame(K, W, by_rows(W))
    replace: |
      F = channels(K, dim(W, 0))
      Y = Conv<...rest>(X, scale_kernel(W, F), if has(B) then CastLike(wide(B) * F, W) else none)
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
          C = Conv(X, W)  Y = Mul(C, K)
        }
      - fires: false
        model: |
          (float[1,2,2] X) => (float[1,2,2] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
            C = Conv(X, W)  Y = Mul(C, K)
          }

  - name: conv-bias
    doc: Folds an addend for each channel into the Conv before it.
    match: |
      C = Conv<...rest>(X, W, B?)
      Y = C + K
    where: |
      is_const(W) and is_fixed(B) and dtype(W) in [float, double, float16] and
      is_per_channel(K, rank(W), dim(W, 0))
    replace: Y = Conv<...rest>(X, W, CastLike(or_zero(B) + channels(K, dim(W, 0)), W))
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
          C = Conv(X, W)  Y = Add(C, K)
        }
      - fires: false
        model: |
          (float[1,2,2] X) => (float[1,2,2] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
            C = Conv(X, W)  Y = Add(C, K)
          }

  - name: conv-transpose-batch-norm
    doc: Folds a BatchNormalization into the ConvTranspose before it.
    match: |
      C = ConvTranspose<group = g, ...rest>(X, W, B?)
      Y = BatchNormalization<epsilon = e, momentum = _>(C, G, S, M, V)
    where: |
      is_own(W) and is_fixed(B) and are_statistics(G, S, M, V, dim(W, 1) * g) and
      is_tame(norm_factor(G, V, e), W, by_groups(W, g))
    replace: |
      F = norm_factor(G, V, e)
      Y = ConvTranspose<group = g, ...rest>(X, scale_transposed(W, F, g), CastLike((or_zero(B) - wide(M)) * F + wide(S), W))
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y)
        <float[2,2,1] W = {1, 2, -3, 4}, float[2] G = {2, -1}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
          C = ConvTranspose(X, W)  Y = BatchNormalization(C, G, S, S, V)
        }
      - fires: false
        model: |
          (float[1,2,3] X) => (float[1,2,3] Y)
          <float[2,2,1] W = {1, 2, -3, 4}, float[2] G = {2, inf}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
            C = ConvTranspose(X, W)  Y = BatchNormalization(C, G, S, S, V)
          }

  - name: conv-transpose-scale
    doc: Folds a factor for each channel into the ConvTranspose before it.
    match: |
      C = ConvTranspose<group = g, ...rest>(X, W, B?)
      Y = C * K
    where: is_own(W) and is_fixed(B) and is_per_channel(K, rank(W), dim(W, 1) * g) and is_tame(K, W, by_groups(W, g))
    replace: |
      F = channels(K, dim(W, 1) * g)
      Y = ConvTranspose<group = g, ...rest>(X, scale_transposed(W, F, g), if has(B) then CastLike(wide(B) * F, W) else none)
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
          C = ConvTranspose(X, W)  Y = Mul(C, K)
        }
      - fires: false
        model: |
          (float[1,2,2] X) => (float[1,2,2] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
            C = ConvTranspose(X, W)  Y = Mul(C, K)
          }

  - name: conv-transpose-bias
    doc: Folds an addend for each channel into the ConvTranspose before it.
    match: |
      C = ConvTranspose<group = g, ...rest>(X, W, B?)
      Y = C + K
    where: |
      is_const(W) and is_fixed(B) and dtype(W) in [float, double, float16] and
      is_per_channel(K, rank(W), dim(W, 1) * g)
    replace: Y = ConvTranspose<group = g, ...rest>(X, W, CastLike(or_zero(B) + channels(K, dim(W, 1) * g), W))
    examples:
      - |
        (float[1,2,3] X) => (float[1,2,3] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
          C = ConvTranspose(X, W)  Y = Add(C, K)
        }
      - fires: false
        model: |
          (float[1,2,2] X) => (float[1,2,2] Y) <float[2,2,1] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
            C = ConvTranspose(X, W)  Y = Add(C, K)
          }

  - name: gemm-batch-norm
    doc: Folds a BatchNormalization into the Gemm before it.
    match: |
      C = Gemm<transB = t, beta = b, ...rest>(X, W, B?)
      Y = BatchNormalization<epsilon = e, momentum = _>(C, G, S, M, V)
    where: |
      is_own(W) and is_fixed(B) and gives_matrix(X) and are_statistics(G, S, M, V, columns(W, t)) and
      is_tame(norm_factor(G, V, e), W, by_columns(W, t))
    replace: |
      F = norm_factor(G, V, e)
      Y = Gemm<transB = t, ...rest>(X, scale_columns(W, F, t), CastLike((gemm_addend(B, b) - wide(M)) * F + wide(S), W))
    examples:
      - |
        (float[3,2] X) => (float[3,2] Y)
        <float[2,2] W = {1, 2, -3, 4}, float[2] G = {2, -1}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
          C = Gemm(X, W)  Y = BatchNormalization(C, G, S, S, V)
        }
      - fires: false
        model: |
          (float[3,2] X) => (float[3,2] Y)
          <float[2,2] W = {1, 2, -3, 4}, float[2] G = {2, inf}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
            C = Gemm(X, W)  Y = BatchNormalization(C, G, S, S, V)
          }

  - name: gemm-scale
    doc: Folds a factor for each channel into the Gemm before it.
    match: |
      C = Gemm<transB = t, beta = b, ...rest>(X, W, B?)
      Y = C * K
    where: |
      is_own(W) and is_fixed(B) and gives_matrix(X) and is_per_channel(K, rank(W), columns(W, t)) and
      is_tame(K, W, by_columns(W, t))
    replace: |
      F = channels(K, columns(W, t))
      Y = Gemm<transB = t, ...rest>(X, scale_columns(W, F, t), if has(B) then CastLike(gemm_addend(B, b) * F, W) else none)
    examples:
      - |
        (float[3,2] X) => (float[3,2] Y) <float[2,2] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
          C = Gemm(X, W)  Y = Mul(C, K)
        }
      - fires: false
        model: |
          (float[2,2] X) => (float[2,2] Y) <float[2,2] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
            C = Gemm(X, W)  Y = Mul(C, K)
          }

  - name: gemm-bias
    doc: Folds an addend for each channel into the Gemm before it.
    match: |
      C = Gemm<transB = t, beta = b, ...rest>(X, W, B?)
      Y = C + K
    where: |
      is_const(W) and is_fixed(B) and gives_matrix(X) and dtype(W) in [float, double, float16] and
      is_per_channel(K, rank(W), columns(W, t))
    replace: Y = Gemm<transB = t, ...rest>(X, W, CastLike(gemm_addend(B, b) + channels(K, columns(W, t)), W))
    examples:
      - |
        (float[3,2] X) => (float[3,2] Y) <float[2,2] W = {1, 2, -3, 4}, float[2] K = {2, -3}> {
          C = Gemm(X, W)  Y = Add(C, K)
        }
      - fires: false
        model: |
          (float[2,2] X) => (float[2,2] Y) <float[2,2] W = {1, 2, -3, 4}, float[2,1] K = {2, -3}> {
            C = Gemm(X, W)  Y = Add(C, K)
          }

  - name: pad-conv
    doc: Folds a Pad with zeros into the Conv after it.
    match: Y = Conv<pads = q, auto_pad = "NOTSET", ...rest>(Pad(X, P, Value?), W, B?)
    where: pads_space_with_zeros(P, Value)
    replace: Y = Conv<pads = Reshape(spatial(P), [-1]) + q, ...rest>(X, W, B)
    examples:
      - |
        (float[1,1,3] X) => (float[1,1,5] Y) <float[1,1,2] W = {1, 2}, int64[6] P = {0, 0, 1, 0, 0, 2}> {
          T = Pad(X, P)  Y = Conv(T, W)
        }
      - fires: false
        model: |
          (float[1,1,3] X) => (float[1,1,5] Y) <float[1,1,2] W = {1, 2}, int64[6] P = {0, 0, 1, 0, 0, 2}, float One = {1}> {
            T = Pad(X, P, One)  Y = Conv(T, W)
          }

  - name: pad-valid-conv
    doc: Folds a Pad with zeros into a Conv that pads nothing by itself.
    match: Y = Conv<auto_pad = "VALID", ...rest>(Pad(X, P, Value?), W, B?)
    where: pads_space_with_zeros(P, Value)
    replace: Y = Conv<pads = Reshape(spatial(P), [-1]), ...rest>(X, W, B)
    examples:
      - |
        (float[1,1,3] X) => (float[1,1,5] Y) <float[1,1,2] W = {1, 2}, int64[6] P = {0, 0, 1, 0, 0, 2}> {
          T = Pad(X, P)  Y = Conv<auto_pad = "VALID">(T, W)
        }
      - fires: false
        model: |
          (float[1,1,3] X) => (float[1,1,5] Y) <float[1,1,2] W = {1, 2}, int64[6] P = {0, 0, 1, 0, 0, 2}, float One = {1}> {
            T = Pad(X, P, One)  Y = Conv<auto_pad = "VALID">(T, W)
          }

  - name: pad-conv-transpose
    doc: Folds a Pad with zeros into the ConvTranspose after it, if that crops at least what the Pad adds.
    match: |
      T = Pad(X, P, Value?)
      Y = ConvTranspose<pads = q, strides = s, output_shape = o?, auto_pad = "NOTSET", ...rest>(T, W, B?)
    assumes: no input of a padded ConvTranspose is empty along a spatial axis
    where: not has(o) and pads_space_with_zeros(P, Value) and all(crops(q, P, s) >= 0)
    replace: Y = ConvTranspose<pads = crops(q, P, s), strides = s, ...rest>(X, W, B)
    examples:
      - |
        (float[1,1,3] X) => (float[1,1,6] Y) <float[1,1,3] W = {1, 2, 3}, int64[6] P = {0, 0, 1, 0, 0, 1}> {
          T = Pad(X, P)  Y = ConvTranspose<pads = [2, 3], strides = [2]>(T, W)
        }
      - fires: false
        model: |
          (float[1,1,3] X) => (float[1,1,6] Y) <float[1,1,3] W = {1, 2, 3}, int64[6] P = {0, 0, 1, 0, 0, 1}, float One = {1}> {
            T = Pad(X, P, One)  Y = ConvTranspose<pads = [2, 3], strides = [2]>(T, W)
          }

  - name: matmul-add
    doc: Joins a product of matrices and an addition into a Gemm.
    match: |
      P = MatMul(A, B)
      Y = P + C
    where: |
      uses(P) == 1 and rank(A) == 2 and rank(B) == 2 and dtype(A) in [float, double, float16] and
      (dims(C) == [dim(B, 1)] or dims(C) == [1, dim(B, 1)] or dims(C) == [dim(A, 0), dim(B, 1)])
    replace: Y = Gemm(A, B, C)
    examples:
      - |
        (float[N,3] A, float[3,2] B, float[2] C) => (float[N,2] Y) {
          T = MatMul(A, B)  Y = Add(C, T)
        }
      - fires: false
        model: "(float[2,3] A, float[3,2] B) => (float[2,2] Y) { T = MatMul(A, B)  Y = Add(T, T) }"

  - name: matmul-batch-norm
    doc: Joins a product of matrices and a BatchNormalization into a Gemm.
    match: |
      C = MatMul(X, W)
      Y = BatchNormalization<epsilon = e, momentum = _>(C, G, S, M, V)
    where: |
      rank(X) == 2 and rank(W) == 2 and is_own(W) and are_statistics(G, S, M, V, dim(W, 1)) and
      is_tame(norm_factor(G, V, e), W, by_columns(W, 0))
    replace: |
      F = norm_factor(G, V, e)
      Y = Gemm(X, scale_columns(W, F, 0), CastLike(wide(S) - wide(M) * F, W))
    examples:
      - |
        (float[3,2] X) => (float[3,2] Y)
        <float[2,2] W = {1, 2, -3, 4}, float[2] G = {2, -1}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
          C = MatMul(X, W)  Y = BatchNormalization(C, G, S, S, V)
        }
      - fires: false
        model: |
          (float[3,2] X) => (float[3,2] Y)
          <float[2,2] W = {1, 2, -3, 4}, float[2] G = {2, inf}, float[2] S = {1, 3}, float[2] V = {4, 0.5}> {
            C = MatMul(X, W)  Y = BatchNormalization(C, G, S, S, V)
          }

  - name: gelu-from-formula
    doc: Gelu from its formula with erf or with tanh, wherever that is halved.
    match: |
      Cube = Pow(X, 3) | X * X * X
      Exact = Erf(X / 1.4142135623730951 | X * 0.7071067811865476)
      G = (Exact | Tanh((X + Cube * 0.044715) * 0.7978845608028654)) + 1
      Y = X * G * 0.5 | X * 0.5 * G | X * (G * 0.5)
    where: is_usual(X)
    replace: Y = Gelu<approximate = if has(Exact) then none else "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {1.4142135}> {
          A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
        }
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {0.70710677}> {
          A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, Half)  Y = Mul(T, G)
        }
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float Three = {3},
         float C = {0.044715}, float K = {0.7978846}> {
          P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(Half, G)  Y = Mul(X, T)
        }
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5},
         float C = {0.044715}, float K = {0.7978846}> {
          Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(X, G)  Y = Mul(T, Half)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {1.4142135623730951}> {
            A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
          }

  - name: gelu-half
    doc: Gelu of float16 without the casts to float and back.
    match: Y = Cast<to = float16>(Gelu<...rest>(Cast<to = float>(X)))
    where: dtype(X) == float16
    replace: Y = Gelu<...rest>(X)
    examples:
      - |
        (float16[5] X) => (float16[5] Y) {
          W = Cast<to = 1>(X)  G = Gelu(W)  Y = Cast<to = 10>(G)
        }
      - fires: false
        model: |
          (float16[5] X) => (float16[5] Y) {
            U = acme.Widen(X)  W = Cast<to = 1>(U)  G = Gelu(W)  Y = Cast<to = 10>(G)
          }

  - name: hard-swish-from-sigmoid
    doc: HardSwish from a HardSigmoid.
    match: Y = X * HardSigmoid<alpha = a, beta = 0.5>(X)
    where: is_usual(X) and Abs(a * 6 - 1) < 1e-6
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) {
          G = HardSigmoid<alpha = 0.16666667>(X)  Y = Mul(X, G)
        }
      - fires: false
        model: |
          (float[5] X) => (float[5] Y) {
            G = HardSigmoid<alpha = 0.2>(X)  Y = Mul(X, G)
          }

  - name: hard-swish-from-clip
    doc: HardSwish from a Clip.
    match: |
      G = Clip(X + 3, 0, 6)
      Y = sixth_of(X * G) | X * sixth_of(G)
    where: is_usual(X)
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Div(T, Six)
        }
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6},
         float Sixth = {0.16666667}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(G, Sixth)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double Zero = {0}, double Three = {3}, double Six = {6}> {
            A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Div(T, Six)
          }

  - name: layer-norm-from-formula
    doc: LayerNormalization from its formula.
    match: |
      D = X - ReduceMean<axes = b>(X)
      Y = over_root_mean_square(D, a, E)
    where: normalises(X, a) and (not has(E) or is_number(E, X)) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = epsilon_of(E)>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          Y = Div(D, R)
        }
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Mul(D, D)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          I = Reciprocal(R)  Y = Mul(D, I)
        }
      - |
        (float[N,4] X) => (float[N,4] Y) <int64[1] A = {-1}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(D, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            Y = Div(D, R)
          }

  - name: rms-norm-from-formula
    doc: RMSNormalization from its formula.
    match: Y = over_root_mean_square(X, a, E)
    where: normalises(X, a) and (not has(E) or is_number(E, X))
    replace: Y = RMSNormalization<axis = -len(a), epsilon = epsilon_of(E)>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Reciprocal(R)  Y = Mul(X, I)
        }
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float One = {1}> {
          Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Div(One, R)  Y = Mul(X, I)
        }
      - |
        (float[N,4] X) => (float[N,4] Y) <int64[1] A = {-1}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(X, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  Y = Div(X, R)
          }

  - name: layer-norm-large
    doc: LayerNormalization with its scale, over a size that is too large or too open for a scale of ones.
    match: |
      D = X - ReduceMean<axes = b>(X)
      R = Sqrt(ReduceMean<axes = a>(Pow(D, 2)) + E)
      Y = D / R * G
    where: is_scaled_norm(X, a, E, G) and a == b
    assumes: no normalised axis is empty
    replace: Y = LayerNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, G)
    examples:
      - |
        (float[N,C] X, float[C] G) => (float[N,C] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          N = Div(D, R)  Y = Mul(N, G)
        }
      - fires: false
        model: |
          (float[N,C] X, float[C] G) => (float[N,C] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            N = Div(D, R)  Y = Mul(N, G)
          }

  - name: layer-norm-half
    doc: LayerNormalization of float16 without the casts to float and back.
    match: Y = Cast<to = float16>(LayerNormalization<axis = a, epsilon = e>(Cast<to = float>(X), Ones))
    where: dtype(X) == float16 and are_ones(Ones)
    replace: Y = LayerNormalization<axis = a, epsilon = e>(X, CastLike(Ones, X))
    examples:
      - |
        (float16[N,4] X) => (float16[N,4] Y) <float[4] Ones = {1, 1, 1, 1}> {
          W = Cast<to = 1>(X)  T = LayerNormalization(W, Ones)  Y = Cast<to = 10>(T)
        }
      - fires: false
        model: |
          (float16[N,4] X) => (float16[N,4] Y) <float[4] Ones = {1, 1, 1, 2}> {
            W = Cast<to = 1>(X)  T = LayerNormalization(W, Ones)  Y = Cast<to = 10>(T)
          }

  - name: layer-norm-scale
    doc: Folds a factor into the LayerNormalization before it, in place of a scale of ones.
    match: |
      N = LayerNormalization<...rest>(X, Ones)
      Y = N * G
    where: uses(N) == 1 and dims(G) == dims(Ones) and dtype(G) == dtype(X) and are_ones(Ones)
    replace: Y = LayerNormalization<...rest>(X, G)
    examples:
      - |
        (float[N,2] X, float[2] G) => (float[N,2] Y) <float[2] Ones = {1, 1}> {
          T = LayerNormalization(X, Ones)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (float[N,2] X, float[2] G) => (float[N,2] Y) <float[2] Ones = {1, 2}> {
            T = LayerNormalization(X, Ones)  Y = Mul(T, G)
          }

  - name: rms-norm-large
    doc: RMSNormalization with its scale, over a size that is too large or too open for a scale of ones.
    match: |
      R = Sqrt(ReduceMean<axes = a>(Pow(X, 2)) + E)
      Y = X / R * G
    where: is_scaled_norm(X, a, E, G)
    assumes: no normalised axis is empty
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, G)
    examples:
      - |
        (float[N,C] X, float[C] G) => (float[N,C] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  N = Div(X, R)  Y = Mul(N, G)
        }
      - fires: false
        model: |
          (float[N,C] X, float[C] G) => (float[N,C] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  N = Div(X, R)  Y = Mul(N, G)
          }

  - name: rms-norm-half
    doc: RMSNormalization of float16 without the casts to float and back.
    match: Y = Cast<to = float16>(RMSNormalization<axis = a, epsilon = e>(Cast<to = float>(X), Ones))
    where: dtype(X) == float16 and are_ones(Ones)
    replace: Y = RMSNormalization<axis = a, epsilon = e>(X, CastLike(Ones, X))
    examples:
      - |
        (float16[N,4] X) => (float16[N,4] Y) <float[4] Ones = {1, 1, 1, 1}> {
          W = Cast<to = 1>(X)  T = RMSNormalization(W, Ones)  Y = Cast<to = 10>(T)
        }
      - fires: false
        model: |
          (float16[N,4] X) => (float16[N,4] Y) <float[4] Ones = {1, 1, 1, 2}> {
            W = Cast<to = 1>(X)  T = RMSNormalization(W, Ones)  Y = Cast<to = 10>(T)
          }

  - name: rms-norm-scale
    doc: Folds a factor into the RMSNormalization before it, in place of a scale of ones.
    match: |
      N = RMSNormalization<...rest>(X, Ones)
      Y = N * G
    where: uses(N) == 1 and dims(G) == dims(Ones) and dtype(G) == dtype(X) and are_ones(Ones)
    replace: Y = RMSNormalization<...rest>(X, G)
    examples:
      - |
        (float[N,2] X, float[2] G) => (float[N,2] Y) <float[2] Ones = {1, 1}> {
          T = RMSNormalization(X, Ones)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (float[N,2] X, float[2] G) => (float[N,2] Y) <float[2] Ones = {1, 2}> {
            T = RMSNormalization(X, Ones)  Y = Mul(T, G)
          }

  - name: layer-norm-bias
    doc: Folds an addend into the LayerNormalization before it.
    match: |
      N = LayerNormalization<...rest>(X, G)
      Y = N + B
    where: uses(N) == 1 and dims(B) == dims(G)
    replace: Y = LayerNormalization<...rest>(X, G, B)
    examples:
      - |
        (float[N,2] X, float[2] G) => (float[N,2] Y) <float[2] B = {1, -2}> {
          T = LayerNormalization(X, G)  Y = Add(T, B)
        }
      - fires: false
        model: |
          (float[N,2] X, float[2] G) => (float[N,2] Y) {
            T = LayerNormalization(X, G)  Y = Add(T, T)
          }
