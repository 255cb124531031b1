doc: The rules of `dequantize`, which runs them in the order that they need.
include: [packing]
define:
  # A scale or a zero point as floats, in a shape that broadcasts against X.
  "laid_out(P, X, A, Block)": |
    Along = Reshape(as_reals(P), [-1, ...copies(1, rank(X) - 1 - from_front(A, X))])
    Blocks = Gather<axis = A>(as_reals(P), Div(range(dim(X, A)), Block))
    if Block > 0 then Blocks else if is_single(P) then Reshape(as_reals(P), int64[0] {}) else Along
  "reals_of(Steps, X, S, Z, A, Block)": |
    (if has(Z) then Steps - laid_out(Z, X, A, Block) else Steps) * laid_out(S, X, A, Block)
  "real_weights(W, S, Z, A)": reals_of(as_reals(W), W, S, Z, A, 0)
  "step_types()": "[int4, uint4, int8, uint8, int16, uint16]"
  "lowest_step(T)": "[-8, 0, -128, 0, -32768, 0][position_of(T, step_types())]"
  "highest_step(T)": "[7, 15, 127, 255, 32767, 65535][position_of(T, step_types())]"
  "same_points(A, B)": if has(A) and has(B) then A == B else all(given(A, given(B, 0)) == 0)
  # DynamicQuantizeLSTM has the gates last, and a scale for each direction or for each of its gates.
  "by_gate(P, W)": Reshape(as_reals(P), [dim(W, 0), 1, -1])
  "gate_weights(W, S, Z)": Transpose<perm = [0, 2, 1]>((as_reals(W) - by_gate(Z, W)) * by_gate(S, W))

rules:
  - name: dequantize-weights
    doc: A quantised constant becomes a float one.
    match: Y = DequantizeLinear<axis = a, block_size = block, output_dtype = t>(W, S, Z?)
    where: is_const(W) and is_const(S) and (not has(Z) or is_const(Z))
    replace: Y = Cast<to = if t != 0 then t else dtype(S)>(reals_of(as_reals(W), W, S, Z, a, block))
    examples:
      - |
        (float[2,2] X) => (float[2,2] Y) <int8[2,2] W = {1, -128, 127, 5}, float[2] S = {0.5, 0.1}, int8[2] Z = {0, 3}> {
          R = DequantizeLinear<axis = 0>(W, S, Z)  Y = Mul(X, R)
        }
      - model: "(int8[4] X) => (float[4] Y) <float S = {0.5}> { Y = DequantizeLinear(X, S) }"
        fires: false

  - name: dequantize-pair
    doc: QuantizeLinear and DequantizeLinear become a Clip to their range, which may stand for a Relu.
    match: |
      Q = QuantizeLinear<axis = a, block_size = block, output_dtype = _, precision = _, saturate = _>(X, S, Z?)
      Y = DequantizeLinear<axis = b, block_size = other, output_dtype = _>(Q, T, U?)
    where: dtype(Q) in step_types() and is_float(X)
    shared: true
    approximate: true
    assumes: no quantised input is NaN
    replace: |
      Low = CastLike(reals_of(lowest_step(dtype(Q)), X, S, Z, a, block), X)
      High = CastLike(reals_of(highest_step(dtype(Q)), X, S, Z, a, block), X)
      Kept = if is_single(S) then Clip(X, Low, High) else Min(Max(X, Low), High)
      Same = S == T and same_points(Z, U) and (is_single(S) or from_front(a, X) == from_front(b, X) and block == other)
      Steps = plus(as_reals(Kept) / laid_out(S, X, a, block), if has(Z) then laid_out(Z, X, a, block) else none)
      IsSame = known(Same) and Same
      Y = CastLike(if IsSame then Kept else reals_of(Steps, X, T, U, b, other), Y)
    examples:
      - |
        (float[32] X) => (float[32] Y) <float S = {0.004}, uint8 Z = {0}> {
          Q = QuantizeLinear(X, S, Z)  Y = DequantizeLinear(Q, S, Z)
        }
      - |
        (float[8,2] X) => (float[8,2] Y) <float[2] S = {0.004, 0.01}, int8[2] Z = {-128, 5}, float T = {0.002}> {
          Q = QuantizeLinear(X, S, Z)  Y = DequantizeLinear(Q, T)
        }
      - model: |
          (int32[4] X) => (float[4] Y) <int32 S = {2}, float T = {2}> { Q = QuantizeLinear(X, S)  Y = DequantizeLinear(Q, T) }
        fires: false

  - name: dequantize-conv
    doc: QLinearConv as a Conv between DequantizeLinear and QuantizeLinear.
    match: Y = QLinearConv<...rest>(X, Sx, Zx, W, Sw, Zw, S, Z, B?)
    approximate: true
    replace: |
      Bias = if has(B) then as_reals(B) * (Sx * Sw) else none
      Y = QuantizeLinear(Conv<...rest>(real(X, Sx, Zx), DequantizeLinear<axis = 0>(W, Sw, Zw), Bias), S, Z)
    examples:
      - |
        (uint8[1,1,3,3] X) => (uint8[1,2,2,3] Y) <float S = {0.137}, uint8 Z = {3}, int8[2,1,2,1] W = {5, -9, 100, 7},
          float[2] Sw = {0.11, 0.023}, int8[2] Zw = {0, 0}, int32[2] B = {70, -20}> {
          Y = QLinearConv(X, S, Z, W, Sw, Zw, S, Z, B)
        }

  - name: dequantize-matmul
    doc: QLinearMatMul as a MatMul between DequantizeLinear and QuantizeLinear.
    match: Y = QLinearMatMul(A, Sa, Za, B, Sb, Zb, S, Z)
    where: is_single(Sa) and rank(Sb) <= 1
    approximate: true
    replace: Y = QuantizeLinear(MatMul(real(A, Sa, Za), DequantizeLinear<axis = -1>(B, Sb, Zb)), S, Z)
    examples:
      - |
        (uint8[2,3] A, uint8[3,2] B) => (uint8[2,2] Y) <float S = {0.137}, uint8 Z = {3}> {
          Y = QLinearMatMul(A, S, Z, B, S, Z, S, Z)
        }
      - model: |
          (uint8[2,3] A, float[2] R, uint8[2] P, uint8[3,2] B) => (uint8[2,2] Y) <float S = {0.137}, uint8 Z = {3}> {
            Y = QLinearMatMul(A, R, P, B, S, Z, S, Z)
          }
        fires: false

  - name: dequantize-gemm
    doc: QGemm as a Gemm after DequantizeLinear.
    match: Y = com.microsoft.QGemm<alpha = a?, transA = ta?, transB = tb?>(A, Sa, Za, B, Sb, Zb, C?, Sy?, Zy?)
    approximate: true
    replace: |
      Weights = DequantizeLinear<axis = 1 - given(tb, 0)>(B, Sb, Zb)
      Bias = if has(C) then as_reals(C) * times(Sa * Sb, given(a, 1)) else none
      Product = Gemm<alpha = a, transA = ta, transB = tb>(real(A, Sa, Za), Weights, Bias)
      Y = if has(Sy) then QuantizeLinear(Product, Sy, Zy) else Product
    examples:
      - |
        (uint8[2,3] A, int8[2,3] B) => (float[2,2] Y) <float Sa = {0.11}, uint8 Za = {3}, float[2] Sb = {0.1, 0.2},
          int8[2] Zb = {0, 0}, int32[2] C = {10, -70}> {
          Y = com.microsoft.QGemm<transB = 1, alpha = 0.5>(A, Sa, Za, B, Sb, Zb, C)
        }

  - name: dequantize-matmul-nbits
    doc: MatMulNBits as a MatMul with float weights.
    match: |
      Y = com.microsoft.MatMulNBits<
        K = k, N = n, bits = bits?, block_size = block, accuracy_level = _, weight_prepacked = packed?
      >(A, B, S, Z?, Groups?, Bias?)
    where: given(bits, 4) in [2, 4, 8] and given(packed, 0) == 0 and not has(Groups) and product(dims(B)) > 0
    replace: |
      IsPacked = has(Z) and dtype(Z) == uint8
      Points = if IsPacked then unpacked(Reshape(as_reals(Z), [n, -1]), given(bits, 4)) else Z
      W = block_weights(as_reals(B), S, Points, n, k, block, given(bits, 4))
      Y = plus(MatMul(A, Transpose<perm = [1, 0]>(CastLike(W, A))), Bias)
    examples:
      - |
        (float[2,12] A) => (float[2,2] Y) <float[2] S = {0.5, 0.1}, uint8[2] Z = {3, 9},
          uint8[2,1,8] B = {0, 255, 16, 1, 77, 200, 0, 0, 128, 127, 15, 240, 9, 99, 0, 0}> {
          Y = com.microsoft.MatMulNBits<K = 12, N = 2, block_size = 16>(A, B, S, Z)
        }
      - model: |
          (float[3,16] A, uint8[2,1,8] B, float[2] S, int32[16] G) => (float[3,2] Y) {
            Y = com.microsoft.MatMulNBits<K = 16, N = 2, block_size = 16>(A, B, S, "", G)
          }
        fires: false

  - name: dequantize-dynamic-matmul
    doc: A product whose left side is quantised at run time becomes a plain MatMul.
    match: |
      Steps, Sa, Za = DynamicQuantizeLinear(X)
      Y = Cast<to = float>(MatMulInteger(Steps, W, Za, Z?)) * (Sa * S)
    where: rank(S) <= 1
    shared: true
    approximate: true
    assumes: what is quantised at run time is finite
    replace: Y = MatMul(X, DequantizeLinear<axis = -1>(W, S, Z))
    examples:
      - |
        (float[2,3] X) => (float[2,2] Y) <int8[3,2] W = {5, -9, 100, 7, -60, 33}, float S = {0.003}, int8 Z = {0}> {
          Q, Sa, Za = DynamicQuantizeLinear(X)  P = MatMulInteger(Q, W, Za, Z)  R = Cast<to = 1>(P)
          Both = Mul(Sa, S)  Y = Mul(R, Both)
        }
      - model: |
          (float[2,3] X, int8[3,2] W, float[2,2] S) => (float[2,2] Y) {
            Q, Sa, Za = DynamicQuantizeLinear(X)  P = MatMulInteger(Q, W, Za)  R = Cast<to = 1>(P)
            Both = Mul(Sa, S)  Y = Mul(R, Both)
          }
        fires: false

  - name: dequantize-dynamic-conv
    doc: A convolution whose input is quantised at run time becomes a plain Conv.
    match: |
      Steps, Sa, Za = DynamicQuantizeLinear(X)
      Y = Cast<to = float>(ConvInteger<...rest>(Steps, W, Za, Z?)) * (Sa * S)
    where: is_single(S)
    shared: true
    approximate: true
    assumes: what is quantised at run time is finite
    replace: Y = Conv<...rest>(X, real_weights(W, S, Z, 0))
    examples:
      - |
        (float[1,1,3,3] X) => (float[1,1,2,2] Y) <uint8[1,1,2,2] W = {5, 200, 100, 7}, float S = {0.003}, uint8 Z = {90}> {
          Q, Sa, Za = DynamicQuantizeLinear(X)  P = ConvInteger(Q, W, Za, Z)  R = Cast<to = 1>(P)
          Both = Mul(Sa, S)  Y = Mul(R, Both)
        }
      - model: |
          (float[1,1,3,3] X, uint8[1,1,2,2] W, float[2] S) => (float[1,1,2,2] Y) {
            Q, Sa, Za = DynamicQuantizeLinear(X)  P = ConvInteger(Q, W, Za)  R = Cast<to = 1>(P)
            Both = Mul(Sa, S)  Y = Mul(R, Both)
          }
        fires: false

  - name: dequantize-lstm
    doc: DynamicQuantizeLSTM as an LSTM with float weights.
    match: Y?, Last?, Cell? = com.microsoft.DynamicQuantizeLSTM<...rest>(X, W, R, B?, Lengths?, H?, C?, P?, Sw, Zw, Sr, Zr)
    approximate: true
    assumes: no input is empty, and what is quantised at run time is finite
    replace: Y, Last, Cell = LSTM<...rest>(X, gate_weights(W, Sw, Zw), gate_weights(R, Sr, Zr), B, Lengths, H, C, P)
    examples:
      - |
        (float[3,1,2] X) => (float[3,1,1,1] Y, float[1,1,1] C) <float[1] S = {0.01}, int8[1] Z = {0},
          int8[1,2,4] W = {10, -20, 30, 5, 7, 12, -31, 2}, int8[1,1,4] R = {9, -4, 20, 1}> {
          Y, "", C = com.microsoft.DynamicQuantizeLSTM<hidden_size = 1>(X, W, R, "", "", "", "", "", S, Z, S, Z)
        }
