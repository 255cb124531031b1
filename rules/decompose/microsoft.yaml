doc: ONNX Runtime's own operators as standard ONNX.
include: [formulas, microsoft-attention, microsoft-quantised]
define:
  # With `Batch`, the first axis is a matrix axis that stands before the batch axes.
  "as_operand(X, Batch, Swap)": |
    R = rank(X)
    Order = if Batch != 0 and R > 2 then [...range(1, R - 1), 0, R - 1] else range(R)
    Swapped = if Swap != 0 and R > 1 then [...Order[:-2], Order[-1], Order[-2]] else Order
    if Batch == 0 and Swap == 0 then X else permuted(X, Swapped)
  "skip_sum(X, Skip, Bias)": plus(raised(X) + raised(Skip), if has(Bias) then raised(Bias) else none)
  "activations()": '["Relu", "Sigmoid", "Tanh", "LeakyRelu", "Clip", "HardSigmoid"]'
  "activated(X, Name, P)": |
    Simple = if Name == "Relu" then Relu(X) else if Name == "Sigmoid" then Sigmoid(X) else Tanh(X)
    Bounded = if Name == "Clip" then Clip(X, P[0], P[1]) else HardSigmoid<alpha = P[0], beta = P[1]>(X)
    if Name == "LeakyRelu" then LeakyRelu<alpha = P[0]>(X) else if Name in ["Clip", "HardSigmoid"] then Bounded else Simple

rules:
  - name: open-fused-conv
    doc: FusedConv from Conv, Add and its activation.
    match: Y = com.microsoft.FusedConv<activation = name, activation_params = p?, ...rest>(X, W, B?, Z?)
    where: name in activations()
    replace: Y = activated(plus(Conv<...rest>(X, W, B), Z), name, p)
    examples:
      - |
        (float[1,2,4,4] X, float[2,2,3,3] W, float[2] B) => (float[1,2,4,4] Y) {
          Y = com.microsoft.FusedConv<activation = "Clip", activation_params = [0.0, 1.5], pads = [1, 1, 1, 1]>(X, W, B, X)
        }
      - model: |
          (float[1,2,4,4] X, float[2,2,1,1] W) => (float[1,2,4,4] Y) { Y = com.microsoft.FusedConv<activation = "Elu">(X, W) }
        fires: false

  - name: open-fused-gemm
    doc: FusedGemm from Gemm and its activation.
    match: |
      Y = com.microsoft.FusedGemm<activation = name, activation_alpha = a?, activation_beta = b?, ...rest>(A, B, C?)
    where: name in activations() and name != "Clip"
    replace: Y = activated(Gemm<...rest>(A, B, C), name, if has(b) then [a, b] else if has(a) then [a] else [])
    examples:
      - |
        (float[2,3] A, float[4,3] B, float[4] C) => (float[2,4] Y) {
          Y = com.microsoft.FusedGemm<activation = "LeakyRelu", activation_alpha = 0.2, transB = 1>(A, B, C)
        }
      - model: '(float[2,2] A) => (float[2,2] Y) { Y = com.microsoft.FusedGemm<activation = "Softsign">(A, A) }'
        fires: false

  - name: open-microsoft-gelu
    doc: com.microsoft's Gelu from Erf.
    match: Y = com.microsoft.Gelu(X)
    replace: Y = CastLike(gelu_of(raised(X), "none"), X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = com.microsoft.Gelu(X) }"

  - name: open-bias-gelu
    doc: BiasGelu from Add and Erf.
    match: Y = com.microsoft.BiasGelu(X, B)
    replace: Y = CastLike(gelu_of(raised(X + B), "none"), X)
    examples:
      - "(float[4,8] X, float[8] B) => (float[4,8] Y) { Y = com.microsoft.BiasGelu(X, B) }"

  - name: open-fast-gelu
    doc: FastGelu from Tanh.
    match: Y = com.microsoft.FastGelu(X, B?)
    replace: Y = CastLike(gelu_of(raised(plus(X, B)), "tanh"), X)
    examples:
      - "(float[4,8] X, float[8] B) => (float[4,8] Y) { Y = com.microsoft.FastGelu(X, B) }"
      - "(float[4,8] X) => (float[4,8] Y) { Y = com.microsoft.FastGelu(X) }"

  - name: open-quick-gelu
    doc: QuickGelu from Sigmoid.
    match: Y = com.microsoft.QuickGelu<alpha = a?>(X)
    replace: Y = swish_of(X, if has(a) then a else 1.702)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = com.microsoft.QuickGelu(X) }"
      - "(float[4,8] X) => (float[4,8] Y) { Y = com.microsoft.QuickGelu<alpha = 1.0>(X) }"

  - name: open-fused-matmul
    doc: FusedMatMul from Transpose, MatMul and Mul.
    match: |
      Y = com.microsoft.FusedMatMul<alpha = a?, transA = ta?, transB = tb?, transBatchA = ba?, transBatchB = bb?>(A, B)
    replace: |
      Left = as_operand(raised(A), given(ba, 0), given(ta, 0))
      Right = as_operand(raised(B), given(bb, 0), given(tb, 0))
      Y = CastLike(times(MatMul(Left, Right), given(a, 1)), A)
    examples:
      - |
        (float[2,3,4] A, float[2,5,4] B) => (float[2,3,5] Y) {
          Y = com.microsoft.FusedMatMul<transB = 1, alpha = 0.5>(A, B)
        }
      - "(float[4] A, float[4,5] B) => (float[5] Y) { Y = com.microsoft.FusedMatMul<transA = 1>(A, B) }"
      - |
        (float[4,2,6,3] A, float[4,2,6,5] B) => (float[2,6,3,5] Y) {
          Y = com.microsoft.FusedMatMul<transA = 1, transBatchA = 1, transBatchB = 1>(A, B)
        }

  - name: open-skip-layer-norm
    doc: SkipLayerNormalization from Add, ReduceMean and arithmetic.
    match: Y, Mean?, Inverse?, Total? = com.microsoft.SkipLayerNormalization<epsilon = e?>(X, Skip, G, B?, Bias?)
    where: not has(Mean) and not has(Inverse)
    replace: |
      S = skip_sum(X, Skip, Bias)
      Total = CastLike(S, X)
      Y = plus(CastLike(standardised(S, [-1], given(e, 1e-12)), X) * G, B)
    examples:
      - |
        (float[2,3,8] X, float[2,3,8] S, float[8] G, float[8] B, float[8] C) => (float[2,3,8] Y, float[2,3,8] T) {
          Y, M, I, T = com.microsoft.SkipLayerNormalization<epsilon = 0.01>(X, S, G, B, C)
        }
      - |
        (float[2,3,8] X, float[3,8] S, float[8] G) => (float[2,3,8] Y) {
          Y = com.microsoft.SkipLayerNormalization(X, S, G)
        }
      - model: |
          (float[2,3,8] X, float[8] G) => (float[2,3,8] Y, float[2,3,1] M) {
            Y, M = com.microsoft.SkipLayerNormalization(X, X, G)
          }
        fires: false

  - name: open-skip-simplified-layer-norm
    doc: SkipSimplifiedLayerNormalization from Add, ReduceMean and arithmetic.
    match: Y, Mean?, Inverse?, Total? = com.microsoft.SkipSimplifiedLayerNormalization<epsilon = e?>(X, Skip, G, Bias?)
    where: not has(Mean) and not has(Inverse)
    replace: |
      S = skip_sum(X, Skip, Bias)
      Total = CastLike(S, X)
      Y = CastLike(S / root_mean_square(S, [-1], given(e, 1e-12)), X) * G
    examples:
      - |
        (float[2,3,8] X, float[2,3,8] S, float[8] G) => (float[2,3,8] Y, float[2,3,8] T) {
          Y, M, I, T = com.microsoft.SkipSimplifiedLayerNormalization<epsilon = 0.01>(X, S, G)
        }
      - model: |
          (float[2,3,8] X, float[8] G) => (float[2,3,8] Y, float[2,3,1] M) {
            Y, M = com.microsoft.SkipSimplifiedLayerNormalization(X, X, G)
          }
        fires: false

  - name: open-simplified-layer-norm
    doc: SimplifiedLayerNormalization, which ONNX Runtime puts into the standard domain, from ReduceMean and arithmetic.
    match: Y = ai.onnx.SimplifiedLayerNormalization<axis = a?, epsilon = e?, stash_type = stash?>(X, G)
    replace: |
      W = stashed(X, given(stash, float))
      Y = CastLike(W / root_mean_square(W, trailing_axes(given(a, -1), X), given(e, 1e-5)), G) * G
    examples:
      - "(float[2,3,8] X, float[8] G) => (float[2,3,8] Y) { Y = SimplifiedLayerNormalization<epsilon = 0.01>(X, G) }"
