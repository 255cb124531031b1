doc: Quantised products and convolutions from plain ones. The weights stay as small as they were stored.
include: [idioms]
define:
  "is_zero(Z)": not has(Z) or (is_const(Z) and all(Z == 0))
  "centred_as(X, Z, Type)": if is_zero(Z) then widened_weights(X, Type) else widened_weights(X, Type) - Cast<to = Type>(Z)
  # A vector of scales or zero points has one for each row of a left matrix, or for each filter of a convolution.
  "lone(P)": if has(P) and rank(P) == 1 and surely_same(len(P), 1) then Reshape(P, []) else P
  "by_row(P, X)": if has(P) and rank(P) == 1 and rank(X) > 1 then as_column(P) else lone(P)
  "by_filter(P, R)": if has(P) and rank(P) == 1 then Reshape(P, [-1, ...copies(1, R - 1)]) else P
  "product_as(A, Za, B, Zb, Type)": MatMul(centred_as(A, by_row(Za, A), Type), centred_as(B, lone(Zb), Type))
  "requantized(Steps, Z)": |
    Least = if dtype(Z) == int8 then -128 else 0
    CastLike(Clip(Round(Steps) + Cast<to = float>(Z), Least, Least + 255), Z)
  "are_bytes(Xs)": all([dtype(X) in [int8, uint8] for X in Xs])

rules:
  - name: matmul-integer-to-matmul
    doc: MatMulInteger as a MatMul of int32.
    match: Y = MatMulInteger(A, B, Za?, Zb?)
    replace: Y = product_as(A, Za, B, Zb, int32)
    examples:
      - "(uint8[N,3] A, uint8[3,2] B) => (int32[N,2] Y) <uint8 P = {200}, uint8[2] Q = {1, 90}> { Y = MatMulInteger(A, B, P, Q) }"
      - "(uint8[2,2,3] A) => (int32[2,2,1] Y) <int8[3,1] B = {-128, 5, 127}> { Y = MatMulInteger(A, B) }"

  - name: matmul-integer-to-float
    doc: MatMulInteger as a MatMul of floats.
    match: Y = MatMulInteger(A, B, Za?, Zb?)
    assumes: the sums of an integer product stay below 2^24, or need not keep their last digits
    replace: Y = Cast<to = int32>(product_as(A, Za, B, Zb, float))
    examples:
      - "(uint8[N,3] A, uint8[3,2] B) => (int32[N,2] Y) <uint8 P = {200}, uint8[2] Q = {1, 90}> { Y = MatMulInteger(A, B, P, Q) }"

  - name: conv-integer-to-conv
    doc: ConvInteger as a Conv of floats. Round undoes the error of a fast convolution.
    match: Y = ConvInteger<...rest>(X, W, Zx?, Zw?)
    assumes: the sums of an integer convolution stay below 2^24, or need not keep their last digits
    replace: |
      Sums = Conv<...rest>(centred_as(X, Zx, float), centred_as(W, by_filter(Zw, rank(W)), float))
      Y = Cast<to = int32>(Round(Sums))
    examples:
      - |
        (uint8[N,2,4,4] X, uint8[3,2,2,2] W) => (int32[N,3,3,5] Y) <uint8 P = {7}, uint8 Q = {130}> {
          Y = ConvInteger<pads = [0, 1, 0, 1]>(X, W, P, Q) }

  - name: q-linear-mat-mul-to-matmul
    doc: QLinearMatMul as a MatMul of whole numbers in float, which is then scaled and rounded.
    match: Y = QLinearMatMul(A, Sa, Za, B, Sb, Zb, Sy, Zy)
    where: are_bytes([A, B, Zy])
    replace: |
      Factor = raised(by_row(Sa, A)) * raised(lone(Sb)) / raised(lone(Sy))
      Y = requantized(product_as(A, Za, B, Zb, float) * Factor, lone(Zy))
    examples:
      - |
        (uint8[N,3] A) => (uint8[N,2] Y)
        <float S = {0.5}, uint8 Z = {1}, int8[3,2] B = {-9,5,127,3,-128,40}, float[2] T = {0.3, 0.7}, int8[2] O = {0, 0}, uint8 M = {99}> {
          Y = QLinearMatMul(A, S, Z, B, T, O, S, M) }
      - model: "(float8e5m2[2,2] A, float S, float8e5m2 Z) => (float8e5m2[2,2] Y) { Y = QLinearMatMul(A, S, Z, A, S, Z, S, Z) }"
        fires: false

  - name: q-linear-conv-to-conv
    doc: QLinearConv as a Conv of whole numbers in float, which is then scaled and rounded.
    match: Y = QLinearConv<...rest>(X, Sx, Zx, W, Sw, Zw, Sy, Zy, B?)
    replace: |
      Bias = if has(B) then Cast<to = float>(B) else none
      Sums = Conv<...rest>(centred_as(X, Zx, float), centred_as(W, by_filter(Zw, rank(W)), float), Bias)
      Y = requantized(Sums * (Sx * by_filter(Sw, rank(W) - 1) / Sy), Zy)
    examples:
      - |
        (uint8[N,2,5] X) => (uint8[N,2,5] Y)
        <float S = {0.5}, uint8 Z = {1}, int8[2,1,2] W = {-9,55,127,-128}, float[2] T = {0.3, 0.7}, int8[2] O = {0, 0},
         uint8 M = {99}, int32[2] B = {-20, 300}> {
          Y = QLinearConv<group = 2, pads = [1, 0]>(X, S, Z, W, T, O, S, M, B) }

  - name: dynamic-quantize-to-reduce
    doc: DynamicQuantizeLinear from the least and the greatest element. A tensor of zeros gets the scale 1.
    match: Y, Scale?, Zero? = DynamicQuantizeLinear(X)
    assumes: what is quantised at run time is finite
    replace: |
      Low = Min(ReduceMin<keepdims = 0>(X), 0)
      Span = Max(ReduceMax<keepdims = 0>(X), 0) - Low
      Scale = Where(Span > 0, Span / 255, 1)
      Point = Round(Clip(Neg(Low) / Scale, 0, 255))
      Zero = Cast<to = uint8>(Point)
      Y = Cast<to = uint8>(Clip(Round(X / Scale) + Point, 0, 255))
    examples:
      - "(float[N,8] X) => (uint8[N,8] Y, float S, uint8 Z) { Y, S, Z = DynamicQuantizeLinear(X) }"
      - "(float[4] X) => (uint8[4] Y, float S, uint8 Z) { O = Sub(X, X)  Y, S, Z = DynamicQuantizeLinear(O) }"
