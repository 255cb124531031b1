doc: Moves QuantizeLinear past the readers that DequantizeLinear cannot pass on its way up.
include: [packing]
rules:
  - name: quantize-after-moving
    doc: An operator that only picks or moves quantised elements does so before they are quantised.
    match: |
      Y = @F[DepthToSpace | Flatten | Gather | Reshape | Slice | SpaceToDepth | Squeeze | Transpose | Unsqueeze]<...rest>(
        QuantizeLinear<axis = _, output_dtype = t>(X, S, Z?), ...more)
    where: is_single(S)
    shared: true
    replace: Y = QuantizeLinear<output_dtype = t>(@F<...rest>(X, ...more), S, Z)
    examples:
      - "(float[2,3] X) => (uint8[3,2] Y) <float S = {0.05}, uint8 Z = {90}> { Q = QuantizeLinear(X, S, Z)  Y = Transpose(Q) }"
      - model: "(float[2,3] X) => (uint8[3,2] Y) <float[3] S = {1, 2, 3}> { Q = QuantizeLinear(X, S)  Y = Transpose(Q) }"
        fires: false

  - name: quantize-after-pooling
    doc: The largest of some quantised elements is the largest float, quantised.
    match: Y = MaxPool<...rest>(QuantizeLinear<axis = _, output_dtype = t>(X, S, Z?))
    where: is_single(S) and is_const(S) and all(S > 0)
    shared: true
    assumes: no quantised input is NaN
    replace: Y = QuantizeLinear<output_dtype = t>(MaxPool<...rest>(X), S, Z)
    examples:
      - |
        (float[1,1,4,4] X) => (uint8[1,1,2,2] Y) <float S = {0.05}, uint8 Z = {90}> {
          Q = QuantizeLinear(X, S, Z)  Y = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(Q)
        }
      - model: |
          (float[1,1,4] X) => (uint8[1,1,3] Y) <float S = {-0.05}> { Q = QuantizeLinear(X, S)  Y = MaxPool<kernel_shape = [2]>(Q) }
        fires: false

  - name: quantize-after-splitting
    doc: A Split of quantised elements splits their floats.
    match: ...Ys = Split<...rest>(QuantizeLinear<axis = _, output_dtype = t>(X, S, Z?), Sizes?)
    where: is_single(S)
    shared: true
    replace: |
      ...Parts = Split<...rest>(X, Sizes)
      ...Ys = [QuantizeLinear<output_dtype = t>(Part, S, Z) for Part in Parts]
    examples:
      - |
        (float[2,5] X) => (int8[2,1] A, int8[2,4] B) <float S = {0.05}, int8 Z = {7}, int64[2] N = {1, 4}> {
          Q = QuantizeLinear(X, S, Z)  A, B = Split<axis = 1>(Q, N)
        }
      - |
        (float[4] X) => (uint8[2] A, uint8[2] B) <float S = {0.05}> { Q = QuantizeLinear(X, S)  A, B = Split<num_outputs = 2>(Q) }
      - model: |
          (float[2,2] X) => (uint8[2,1] A, uint8[2,1] B) <float[2] S = {1, 2}, int64[2] N = {1, 1}> {
            Q = QuantizeLinear(X, S)  A, B = Split<axis = 1>(Q, N)
          }
        fires: false

  - name: measure-before-quantizing
    doc: Quantising changes no size.
    match: Y = @F[Shape | Size]<...rest>(QuantizeLinear<..._>(X, ..._))
    shared: true
    replace: Y = @F<...rest>(X)
    examples:
      - "(float[N,3] X, float S) => (int64[2] Y) { Q = QuantizeLinear(X, S)  Y = Shape(Q) }"

  - name: dequantize-before-ranking
    doc: The position of the largest or smallest quantised element is that of its float.
    match: |
      Q = QuantizeLinear<axis = _, output_dtype = _>(_, S, Z?)
      Y = @F[ArgMax | ArgMin]<...rest>(Q)
    where: is_single(S) and is_const(S) and all(S > 0) and dtype(Q) in [int8, uint8]
    shared: true
    replace: Y = @F<...rest>(DequantizeLinear(Q, S, Z))
    examples:
      - "(float[3,9] X) => (int64[3,1] Y) <float S = {0.5}, uint8 Z = {9}> { Q = QuantizeLinear(X, S, Z)  Y = ArgMax<axis = 1>(Q) }"
      - model: "(float[9] X) => (int64[1] Y) <float S = {-0.5}, uint8 Z = {9}> { Q = QuantizeLinear(X, S, Z)  Y = ArgMax(Q) }"
        fires: false
