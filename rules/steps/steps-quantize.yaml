doc: Steps of quantisation. What an older operator cannot say becomes arithmetic.
include: [idioms]
define:
  # A scale or a zero point, for the whole tensor, an axis or blocks, in a shape that broadcasts against X.
  "spread(P, X, axis, block)": |
    Blocks = Gather<axis = axis>(P, range(dim(X, axis)) / Cast<to = int64>(block))
    Along = Reshape(P, [-1, ...[1 for i in range(rank(X) - 1 - Mod(axis, rank(X)))]])
    if block > 0 then Blocks else if rank(P) == 0 then P else if known(len(P)) and len(P) == 1 then Reshape(P, int64[0] {}) else Along
  "quantized_type(Z, t)": if has(Z) then dtype(Z) else if t != 0 then t else uint8
rules:
  - name: quantize-linear-21-down
    doc: A zero point of 0 carries the output type.
    step: {from: 21, to: 20}
    match: Y = QuantizeLinear<output_dtype = t, ...rest>(X, S)
    where: t != 0
    replace: Y = QuantizeLinear<...rest>(X, S, Cast<to = t>(Expand(0, dims(S))))
    examples:
      - '(float[8] X) => (int8[8] Y) <float S = {0.1}> { Y = QuantizeLinear<output_dtype = 3>(X, S) }'
      - {model: "(float[8] X, float S) => (uint8[8] Y) { Y = QuantizeLinear(X, S) }", fires: false}

  - name: open-quantize-linear
    doc: QuantizeLinear to 8 or 16 bits from Div, Round and Clip.
    match: Y = QuantizeLinear<axis = a, block_size = block, output_dtype = t, precision = p, saturate = _>(X, S, Z?)
    where: quantized_type(Z, t) in [uint8, int8, uint16, int16] and (if p != 0 then p else dtype(S)) in [float, float16]
    assumes: no quantised input is NaN
    replace: |
      to = quantized_type(Z, t)
      least = if to == int8 then -128 else if to == int16 then -32768 else 0
      exact = if p != 0 then p else dtype(S)
      Steps = Round(Cast<to = float>(Cast<to = exact>(X) / spread(Cast<to = exact>(S), X, a, block)))
      Shifted = if has(Z) then Steps + spread(Cast<to = float>(Z), X, a, block) else Steps
      Y = Cast<to = to>(Clip(Shifted, least, least + (if to in [uint8, int8] then 255 else 65535)))
    examples:
      - model: '(float[2,3,4] X) => (int8[2,3,4] Y) <float[3] S = {0.5,0.25,0.0078125}, int8[3] Z = {1,-5,9}> { Y = QuantizeLinear(X, S, Z) }'
        opset: 13
      - model: |
          (float[2,3] X) => (uint16[2,3] Y) <float[2,2] S = {0.5,0.25,0.125,1}, uint16[2,2] Z = {1,500,65535,3}> {
            Y = QuantizeLinear<block_size = 2>(X, S, Z) }
        opset: 21
      - model: "(float[8] X, float S) => (float8e5m2[8] Y) { Y = QuantizeLinear<output_dtype = 19>(X, S) }"
        fires: false

  - name: open-dequantize-linear
    doc: DequantizeLinear of whole bytes from Cast, Sub and Mul.
    match: Y = DequantizeLinear<axis = a, block_size = block, output_dtype = t>(X, S, Z?)
    where: dtype(X) in [uint8, int8, uint16, int16, int32] and dtype(S) in [float, float16]
    replace: |
      Wide = widened_weights(X, float)
      Steps = if has(Z) and not (is_const(Z) and all(Z == 0)) then Wide - spread(Cast<to = float>(Z), X, a, block) else Wide
      Y = Cast<to = if t != 0 then t else dtype(S)>(Steps * spread(Cast<to = float>(S), X, a, block))
    examples:
      - '(uint8[2,3,4] X, float[2] S) => (float[2,3,4] Y) <uint8[2] Z = {1,200}> { Y = DequantizeLinear<axis = 0>(X, S, Z) }'
      - '(int16[2,3] X, float[2,2] S) => (float[2,3] Y) { Y = DequantizeLinear<block_size = 2>(X, S) }'
      - {model: "(float8e5m2[8] X, float S) => (float[8] Y) { Y = DequantizeLinear(X, S) }", fires: false}

  - name: q-linear-mat-mul-21-down
    doc: Widens the scales.
    step: {from: 21, to: 20}
    match: Y = QLinearMatMul(A, Sa, Za, B, Sb, Zb, Sy, Zy)
    replace: Y = QLinearMatMul(A, Cast<to = float>(Sa), Za, B, Cast<to = float>(Sb), Zb, Cast<to = float>(Sy), Zy)
    examples:
      - model: |
          (uint8[2,3] A, uint8[3,2] B) => (uint8[2,2] Y) <float F = {0.5}, uint8 Z = {1}> { S = Cast<to = 10>(F) Y = QLinearMatMul(A, S, Z, B, S, Z, S, Z) }
        same_as: |
          (uint8[2,3] A, uint8[3,2] B) => (uint8[2,2] Y) <float S = {0.5}, uint8 Z = {1}> { Y = QLinearMatMul(A, S, Z, B, S, Z, S, Z) }
