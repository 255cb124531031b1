doc: Moves DequantizeLinear towards the QuantizeLinear or the weight that it undoes.
include: [packing]
rules:
  - name: dequantize-before-moving
    doc: An operator that only picks or moves quantised elements does so with their floats.
    match: |
      Moved = @F[
        DepthToSpace | Expand | Flatten | Gather | GatherElements | GatherND | Identity | MaxPool | ReduceMax | ReduceMin |
        Reshape | Resize | Slice | SpaceToDepth | Squeeze | Tile | Transpose | Unsqueeze
      ]<...rest>(X, ...more)
      Y = DequantizeLinear<axis = _, output_dtype = t>(Moved, S, Z?)
    where: is_single(S)
    shared: true
    assumes: the scale is positive, and a Resize may keep the fractions that it would round
    replace: Y = @F<...rest>(DequantizeLinear<output_dtype = t>(X, S, Z), ...more)
    examples:
      - |
        (uint8[1,1,4,4] X) => (float[1,1,2,2] Y) <float S = {0.5}, uint8 Z = {3}> {
          P = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(X)  Y = DequantizeLinear(P, S, Z)
        }
      - model: "(int8[2,3] X, float[2] S) => (float[3,2] Y) { T = Transpose(X)  Y = DequantizeLinear(T, S) }"
        fires: false

  - name: dequantize-before-padding
    doc: A Pad of quantised elements pads their floats, with the float that its constant stands for.
    match: Y = DequantizeLinear<axis = _, output_dtype = t>(Pad<mode = mode>(X, Pads, Fill?, Axes?), S, Z?)
    where: is_single(S)
    shared: true
    replace: |
      Step = if has(Fill) then Fill else CastLike(0, X)
      Real = if mode == "constant" then DequantizeLinear<output_dtype = t>(Step, S, Z) else none
      Y = Pad<mode = mode>(DequantizeLinear<output_dtype = t>(X, S, Z), Pads, Real, Axes)
    examples:
      - |
        (uint8[2,3] X) => (float[2,6] Y) <int64[4] P = {0, 1, 0, 2}, float S = {0.5}, uint8 Z = {3}> {
          T = Pad(X, P)  Y = DequantizeLinear(T, S, Z)
        }
      - |
        (int8[2,3] X, int8 F) => (float[3,3] Y) <int64[4] P = {1, 0, 0, 0}, float S = {0.5}> {
          T = Pad(X, P, F)  Y = DequantizeLinear(T, S)
        }
      - |
        (int8[2,3] X) => (float[2,5] Y) <int64[4] P = {0, 1, 0, 1}, float S = {0.5}> {
          T = Pad<mode = "reflect">(X, P)  Y = DequantizeLinear(T, S)
        }
      - model: |
          (int8[1,2] X, float[2] S) => (float[2,2] Y) <int64[4] P = {1, 0, 0, 0}> { T = Pad(X, P)  Y = DequantizeLinear(T, S) }
        fires: false

  - name: dequantize-before-joining
    doc: A Concat of quantised tensors joins their floats.
    match: Y = DequantizeLinear<axis = _, output_dtype = t>(Concat<axis = a>(...Parts), S, Z?)
    where: is_single(S)
    shared: true
    replace: Y = Concat<axis = a>(...[DequantizeLinear<output_dtype = t>(Part, S, Z) for Part in Parts])
    examples:
      - "(int8[2] A, int8[3] B, float S) => (float[5] Y) { C = Concat<axis = 0>(A, B)  Y = DequantizeLinear(C, S) }"
      - model: |
          (int8[2] A, float[4] S) => (float[4] Y) { C = Concat<axis = 0>(A, A)  Y = DequantizeLinear<axis = 0>(C, S) }
        fires: false
