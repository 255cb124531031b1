doc: ONNX Runtime's quantised operators as standard ONNX. Their weights stay quantised.
include: [packing]
define:
  # A missing zero point is 0 of the input's type.
  "stepped(X, S, Z, Like)": QuantizeLinear(X, S, given(Z, CastLike(0, Like)))
  "channels_first(X, IsLast)": if given(IsLast, 0) == 0 then X else move_back(X, 1)
  "channels_back(X, IsLast)": if given(IsLast, 0) == 0 then X else move_last(X, 1)
  "integer_product(A, B, Za, Zb, Scale, Bias)": plus(Cast<to = float>(MatMulInteger(A, B, Za, Zb)) * Scale, Bias)

rules:
  - name: open-matmul-nbits
    doc: MatMulNBits as a MatMul whose weights are unpacked at run time.
    match: |
      Y = com.microsoft.MatMulNBits<
        K = k, N = n, bits = bits?, block_size = block, accuracy_level = _, weight_prepacked = packed?
      >(A, B, S, Z?, Groups?, Bias?)
    where: given(bits, 4) in [2, 4, 8] and given(packed, 0) == 0 and not has(Groups) and product(dims(B)) > 0
    replace: |
      IsPacked = has(Z) and dtype(Z) == uint8
      Points = if IsPacked then unpacked(Reshape(at_run_time(Z), [n, -1]), given(bits, 4)) else Z
      W = block_weights(at_run_time(B), S, Points, n, k, block, given(bits, 4))
      Y = plus(MatMul(A, Transpose<perm = [1, 0]>(CastLike(W, A))), Bias)
    examples:
      - model: |
          (float[3,32] A, uint8[2,2,8] B, float[4] S, uint8[2] Z) => (float[3,2] Y) {
            Y = com.microsoft.MatMulNBits<K = 32, N = 2, block_size = 16>(A, B, S, Z)
          }
        opset: 17
      - model: |
          (float[1,2,12] A, float[2,1] S, float[2] C) => (float[1,2,2] Y)
          <uint8[2,1,8] B = {0, 255, 16, 1, 77, 200, 0, 0, 128, 127, 15, 240, 9, 99, 0, 0}> {
            Y = com.microsoft.MatMulNBits<K = 12, N = 2, block_size = 16>(A, B, S, "", "", C)
          }
        opset: 21
      - model: |
          (float[3,16] A, uint8[2,1,8] B, float[2] S, int32[16] G) => (float[3,2] Y) {
            Y = com.microsoft.MatMulNBits<K = 16, N = 2, block_size = 16>(A, B, S, "", G)
          }
        fires: false

  - name: open-gather-block-quantized
    doc: GatherBlockQuantized of packed bytes, as a Gather of rows that are then unpacked.
    match: |
      Y = com.microsoft.GatherBlockQuantized<
        bits = bits?, block_size = block?, gather_axis = axis?, quantize_axis = along?
      >(Table, I, S, Z?)
    where: |
      dtype(Table) == uint8 and rank(Table) == 2 and given(axis, 0) in [0, -2] and given(along, 1) in [1, -1] and
      given(bits, 4) in [2, 4, 8]
    assumes: the indices are in range
    replace: |
      Bits = given(bits, 4)
      Flat = Reshape(I, [-1])
      Width = dim(Table, 1) * Div(8, Bits)
      Zeros = if has(Z) then unpacked(as_reals(Gather(Z, Flat)), Bits) else Pow(2, Bits - 1)
      Blocks = Div(range(Width), given(block, 128))
      Steps = unpacked(as_reals(Gather(Table, Flat)), Bits) - (if has(Z) then Gather<axis = 1>(Zeros, Blocks) else Zeros)
      Rows = CastLike(Steps, S) * Gather<axis = 1>(Gather(S, Flat), Blocks)
      Y = Reshape(Rows, [...dims(I), Width])
    examples:
      - model: |
          (uint8[3,16] T, float[3,2] S, uint8[3,1] Z) => (float[2,2,32] Y) <int64[2,2] I = {2, 0, -1, 1}> {
            Y = com.microsoft.GatherBlockQuantized<block_size = 16>(T, I, S, Z)
          }
        opset: 17
      - model: |
          (uint8[3,2,16] T, int64[2] I, float[3,2,2] S) => (float[2,2,32] Y) {
            Y = com.microsoft.GatherBlockQuantized<block_size = 16, quantize_axis = 2>(T, I, S)
          }
        fires: false

  - name: open-gather-block-quantized-int4
    doc: GatherBlockQuantized of a 4-bit type, as a blocked DequantizeLinear and a Gather.
    match: |
      Y = com.microsoft.GatherBlockQuantized<
        bits = _, block_size = block?, gather_axis = axis?, quantize_axis = along?
      >(Table, I, S, Z?)
    where: dtype(Table) in [int4, uint4]
    assumes: the indices are in range
    replace: |
      All = DequantizeLinear<axis = given(along, 1), block_size = given(block, 128)>(Table, S, Z)
      Y = Gather<axis = given(axis, 0)>(All, I)
    examples:
      - model: |
          (float[2,1] S) => (float[3,4] Y) <int4[2,4] T = {33, 247, 140, 5}, int64[3] I = {1, 0, 1}> {
            Y = com.microsoft.GatherBlockQuantized<block_size = 16>(T, I, S)
          }
        opset: 21
      - model: |
          (uint8[3,16] T, int64[2] I, float[3,2] S) => (float[2,32] Y) {
            Y = com.microsoft.GatherBlockQuantized<block_size = 16>(T, I, S)
          }
        fires: false

  - name: open-qgemm
    doc: QGemm from MatMulInteger and arithmetic.
    match: Y = com.microsoft.QGemm<alpha = a?, transA = ta?, transB = tb?>(A, Sa, Za, B, Sb, Zb, C?, Sy?, Zy?)
    replace: |
      Left = if given(ta, 0) == 0 then A else Transpose<perm = [1, 0]>(A)
      Right = if given(tb, 0) == 0 then B else Transpose<perm = [1, 0]>(B)
      Sums = Cast<to = float>(plus(MatMulInteger(Left, Right, Za, Zb), C))
      Scale = times(Sa * Sb, given(a, 1))
      Y = if has(Sy) then QuantizeLinear(Sums * (Scale / Sy), 1, Zy) else Sums * Scale
    examples:
      - |
        (uint8[2,3] A, int8[4,3] B) => (uint8[2,4] Y) <float Sa = {0.11}, uint8 Za = {3}, float[4] Sb = {0.1, 0.2, 0.3, 0.4},
          int8[4] Zb = {0, 0, 0, 0}, int32[4] C = {10, -70, 300, 0}, float Sy = {0.37}, uint8 Zy = {100}> {
          Y = com.microsoft.QGemm<transB = 1>(A, Sa, Za, B, Sb, Zb, C, Sy, Zy)
        }
      - |
        (uint8[3,2] A, uint8[3,4] B) => (float[2,4] Y) <float S = {0.11}, uint8 Z = {3}> {
          Y = com.microsoft.QGemm<transA = 1, alpha = 0.5>(A, S, Z, B, S, Z)
        }

  - name: open-matmul-integer-to-float
    doc: MatMulIntegerToFloat from MatMulInteger and arithmetic.
    match: Y = com.microsoft.MatMulIntegerToFloat(A, B, Sa, Sb, Za?, Zb?, Bias?)
    replace: Y = plus(CastLike(integer_product(A, B, Za, Zb, raised(Sa) * raised(Sb), none), Sa), Bias)
    examples:
      - |
        (uint8[2,3] A, uint8[3,4] B, float[1] Sa, float[4] Sb, float[4] C) => (float[2,4] Y) <uint8 Z = {3}> {
          Y = com.microsoft.MatMulIntegerToFloat(A, B, Sa, Sb, Z, "", C)
        }

  - name: open-dynamic-quantize-matmul
    doc: DynamicQuantizeMatMul from DynamicQuantizeLinear and MatMulInteger.
    match: Y = com.microsoft.DynamicQuantizeMatMul(A, B, Sb, Zb?, Bias?)
    replace: |
      Steps, Sa, Za = DynamicQuantizeLinear(A)
      Y = integer_product(Steps, B, Za, Zb, Sa * Sb, Bias)
    examples:
      - |
        (float[2,3] A, uint8[3,4] B, float[1] S, float[4] C) => (float[2,4] Y) <uint8 Z = {3}> {
          Y = com.microsoft.DynamicQuantizeMatMul(A, B, S, Z, C)
        }

  - name: open-qlinear-add
    doc: QLinearAdd as an Add between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearAdd(A, Sa, Za?, B, Sb, Zb?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(real(A, Sa, Za) + real(B, Sb, Zb), S, Z, A)
    examples:
      - |
        (int8[2,8] A, int8[8] B) => (int8[2,8] Y) <float Sa = {0.113}, float Sb = {0.71}, float S = {0.37}, int8 Z = {3}> {
          Y = com.microsoft.QLinearAdd(A, Sa, Z, B, Sb, Z, S)
        }

  - name: open-qlinear-mul
    doc: QLinearMul as a Mul between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearMul(A, Sa, Za?, B, Sb, Zb?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(real(A, Sa, Za) * real(B, Sb, Zb), S, Z, A)
    examples:
      - |
        (uint8[2,8] A, uint8[8] B) => (uint8[2,8] Y) <float Sa = {0.113}, float Sb = {0.71}, float S = {0.37}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearMul(A, Sa, Z, B, Sb, Z, S, Z)
        }

  - name: open-qlinear-leaky-relu
    doc: QLinearLeakyRelu as a LeakyRelu between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearLeakyRelu<alpha = a?>(X, Sx, Zx?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(LeakyRelu<alpha = given(a, 0.01)>(real(X, Sx, Zx)), S, Z, X)
    examples:
      - |
        (int8[16] X) => (int8[16] Y) <float Sx = {0.713}, float S = {0.37}, int8 Z = {3}> {
          Y = com.microsoft.QLinearLeakyRelu<alpha = 0.3>(X, Sx, Z, S, Z)
        }

  - name: open-qlinear-sigmoid
    doc: QLinearSigmoid as a Sigmoid between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearSigmoid(X, Sx, Zx?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(Sigmoid(real(X, Sx, Zx)), S, Z, X)
    examples:
      - |
        (uint8[16] X) => (uint8[16] Y) <float Sx = {0.113}, float S = {0.0041}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearSigmoid(X, Sx, Z, S, Z)
        }

  - name: open-qlinear-softmax
    doc: QLinearSoftmax as a Softmax between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearSoftmax<opset = version, axis = axis?>(X, Sx, Zx?, S, Z)
    assumes: a result that lies halfway between two steps may go to either, and no axis of a QLinearSoftmax is empty
    # Before opset 13, Softmax took all the axes from `axis` on as one.
    replace: |
      R = real(X, Sx, Zx)
      A = from_front(given(axis, -1), X)
      IsPlain = version >= 13 or A == rank(X) - 1
      Soft = if IsPlain then Softmax<axis = A>(R) else Reshape(Softmax<axis = 1>(Flatten<axis = A>(R)), dims(X))
      Y = QuantizeLinear(Soft, S, Z)
    examples:
      - |
        (uint8[2,2,3] X) => (uint8[2,2,3] Y) <float Sx = {0.113}, float S = {0.00390625}, uint8 Z = {0}> {
          Y = com.microsoft.QLinearSoftmax<opset = 11, axis = 1>(X, Sx, Z, S, Z)
        }

  - name: open-qlinear-where
    doc: QLinearWhere as a Where between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearWhere(C, A, Sa, Za, B, Sb, Zb, S, Z)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = QuantizeLinear(Where(C, real(A, Sa, Za), real(B, Sb, Zb)), S, Z)
    examples:
      - |
        (bool[8] C, uint8[8] A, uint8[8] B) => (uint8[8] Y) <float Sa = {0.713}, float S = {0.37}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearWhere(C, A, Sa, Z, B, S, Z, S, Z)
        }

  - name: open-qlinear-concat
    doc: QLinearConcat as a Concat between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearConcat<axis = a>(S, Z, ...Parts)
    assumes: a result that lies halfway between two steps may go to either
    replace: |
      Reals = [real(Parts[i], Parts[i + 1], Parts[i + 2]) for i in range(0, len(Parts), 3)]
      Y = QuantizeLinear(Concat<axis = a>(...Reals), S, Z)
    examples:
      - |
        (uint8[2,3] A, uint8[2,5] B) => (uint8[2,8] Y) <float Sa = {0.713}, float S = {0.37}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearConcat<axis = 1>(S, Z, A, Sa, Z, B, S, Z)
        }

  - name: open-qlinear-global-average-pool
    doc: QLinearGlobalAveragePool as a pool between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearGlobalAveragePool<channels_last = last?>(X, Sx, Zx, S, Z)
    assumes: a result that lies halfway between two steps may go to either, and only the batch of a pooled tensor may be empty
    replace: Y = QuantizeLinear(channels_back(GlobalAveragePool(channels_first(real(X, Sx, Zx), last)), last), S, Z)
    examples:
      - |
        (uint8[1,3,3,4] X) => (uint8[1,1,1,4] Y) <float Sx = {0.713}, float S = {0.37}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearGlobalAveragePool<channels_last = 1>(X, Sx, Z, S, Z)
        }

  - name: open-qlinear-average-pool
    doc: QLinearAveragePool as a pool between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearAveragePool<channels_last = last?, ...rest>(X, Sx, Zx?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(channels_back(AveragePool<...rest>(channels_first(real(X, Sx, Zx), last)), last), S, Z, X)
    examples:
      - |
        (uint8[1,2,4,4] X) => (uint8[1,2,2,2] Y) <float Sx = {0.713}, float S = {0.37}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearAveragePool<kernel_shape = [3, 3], strides = [2, 2], pads = [1, 1, 1, 1]>(X, Sx, Z, S, Z)
        }

  - name: open-qlinear-reduce-mean
    doc: QLinearReduceMean as a ReduceMean between DequantizeLinear and QuantizeLinear.
    match: Y = com.microsoft.QLinearReduceMean<axes = a, keepdims = k>(X, Sx, Zx?, S, Z?)
    assumes: a result that lies halfway between two steps may go to either
    replace: Y = stepped(ReduceMean<axes = a, keepdims = k>(real(X, Sx, Zx)), S, Z, X)
    examples:
      - model: |
          (uint8[1,4,3,3] X) => (uint8[1,4,1,1] Y) <float Sx = {0.713}, float S = {0.37}, uint8 Z = {3}> {
            Y = com.microsoft.QLinearReduceMean<axes = [2, 3], keepdims = 1>(X, Sx, Z, S, Z)
          }
        same_as: |
          (uint8[1,4,3,3] X) => (uint8[1,4,1,1] Y) <float Sx = {0.713}, float S = {0.37}, uint8 Z = {3}> {
            Y = com.microsoft.QLinearGlobalAveragePool(X, Sx, Z, S, Z)
          }

  - name: open-microsoft-qlinear-conv
    doc: com.microsoft's QLinearConv, which may have its channels last, as the standard one.
    match: Y = com.microsoft.QLinearConv<channels_last = last?, ...rest>(X, Sx, Zx, W, Sw, Zw, S, Z, B?)
    replace: Y = channels_back(QLinearConv<...rest>(channels_first(X, last), Sx, Zx, W, Sw, Zw, S, Z, B), last)
    examples:
      - |
        (uint8[1,4,4,2] X, uint8[3,2,2,2] W) => (uint8[1,3,3,3] Y) <float S = {0.037}, uint8 Z = {3}> {
          Y = com.microsoft.QLinearConv<channels_last = 1>(X, S, Z, W, S, Z, S, Z)
        }

  - name: open-microsoft-quantize-linear
    doc: com.microsoft's QuantizeLinear as the standard one.
    match: Y = com.microsoft.QuantizeLinear<axis = a?>(X, S, Z?)
    replace: Y = QuantizeLinear<axis = a>(X, S, Z)
    examples:
      - "(float[8] X) => (int8[8] Y) <float S = {0.1}, int8 Z = {3}> { Y = com.microsoft.QuantizeLinear(X, S, Z) }"

  - name: open-microsoft-dequantize-linear
    doc: com.microsoft's DequantizeLinear as the standard one.
    match: Y = com.microsoft.DequantizeLinear<axis = a?>(X, S, Z?)
    replace: Y = DequantizeLinear<axis = a>(X, S, Z)
    examples:
      - "(int8[2,3] X, float[2] S) => (float[2,3] Y) { Y = com.microsoft.DequantizeLinear<axis = 0>(X, S) }"
