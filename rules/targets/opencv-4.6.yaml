doc: The DNN module of OpenCV 4.6, as in Debian 12.

# Found by trying each operator's forms on that build. Several that it loads, it computes wrongly.
define:
  "is_one_number(W)": is_const(W) and product(dims(W)) == 1
  "same_shape(A, B)": dims(A) == dims(B)
  "is_per_channel(W, X)": |
    Spans = rank(W) > 0 and rank(W) in [rank(X) - 1, rank(X)]
    is_const(W) and Spans and product(dims(W)) == dim(X, 1) and dim(W, 1 - rank(X)) == dim(X, 1)
  # A constant must be a run of X's sizes, followed by ones.
  "takes_bias(X, W)": |
    Run = [dim(W, -1 - i) == dim(X, -1 - i) or product(dims(W)[rank(W) - 1 - i:]) == 1 for i in range(rank(W))]
    is_const(W) and rank(W) <= rank(X) and all(Run)
  "adds(A, B)": same_shape(A, B) or takes_bias(A, B) or takes_bias(B, A)
  "scales(X, W)": |
    Spreads = rank(W) == rank(X) and all([dim(W, i) in [1, dim(X, i)] for i in range(rank(X))])
    if is_const(W) then is_one_number(W) or is_per_channel(W, X) else Spreads and not is_const(X)
  "repeat(Z, Y, axis)": if axis >= rank(Y) or dim(Z, axis) == dim(Y, axis) then Z else Concat<axis = axis>(...[Z for i in range(dim(Y, axis))])
  "filled(Z, Y)": |
    Raised = if rank(Z) == rank(Y) then Z else Reshape(Z, [...[1 for i in range(rank(Y) - rank(Z))], ...dims(Z)])
    if is_const(Z) then Expand(Z, dims(Y)) else repeat(repeat(repeat(repeat(Raised, Y, 3), Y, 2), Y, 1), Y, 0)
  "one_axis(X, S, E, A, T, i)": if i < len(S) then Slice(X, S[i:i + 1], E[i:i + 1], A[i:i + 1], T[i:i + 1]) else X
  "padded(X, p)": Pad(X, [0, 0, ...p[:len(p) / 2], 0, 0, ...p[len(p) / 2:]])
  "cells_inside(size, count, window, stride, before)": Min(range(count) * stride - before + window, size) - Max(range(count) * stride - before, 0)

require:
  opset: 11
  functions: false
  static_shapes: true
  types: [float]
  ops: [Abs, Acos, Acosh, Add, Asin, Asinh, Atan, Atanh, AveragePool, BatchNormalization, Ceil, Clip, Concat, Constant,
        Conv, ConvTranspose, Cos, Cosh, DepthToSpace, Div, Dropout, Elu, Erf, Exp, Flatten, Floor, Gather, Gemm,
        GlobalAveragePool, GlobalMaxPool, HardSigmoid, Identity, InstanceNormalization, LeakyRelu, Log, LogSoftmax, LRN,
        MatMul, Max, MaxPool, Min, Mul, Neg, Pad, Pow, PRelu, Reciprocal, ReduceMax, ReduceMean, ReduceMin, ReduceSum,
        Relu, Reshape, Resize, Round, Selu, Shrink, Sigmoid, Sign, Sin, Sinh, Slice, Softmax, Softplus, Softsign,
        SpaceToDepth, Split, Sqrt, Sub, Tan, Tanh, ThresholdedRelu, Transpose]
  deny:
    - {match: 'A + B', where: 'not adds(A, B)'}
    - {match: 'A - B', where: 'not adds(A, B)'}
    - {match: 'A * B', where: 'not (scales(A, B) or scales(B, A))'}
    - {match: 'A / B', where: 'not (scales(A, B) or is_one_number(A))'}
    - {match: 'Max(A, ...Bs)', where: 'is_const(A) or any([is_const(B) or not same_shape(A, B) for B in Bs])'}
    - {match: 'Min(A, ...Bs)', where: 'is_const(A) or any([is_const(B) or not same_shape(A, B) for B in Bs])'}
    - {match: 'Pow(X, E)', where: 'not is_one_number(E)'}
    - {match: 'PRelu(X, S)', where: 'not (is_one_number(S) or is_per_channel(S, X))'}
    - {match: 'Clip(..._)', where: 'opset() > 10'}
    - {match: 'Softmax<axis = a>(X)', where: 'rank(X) < 2'}
    - {match: 'LogSoftmax<axis = a>(X)', where: 'rank(X) < 2'}
    - match: MatMul(A, B)
      where: |
        Pairs = if is_const(B) then rank(B) == 2 else rank(A) == rank(B) and dims(A)[:-2] == dims(B)[:-2]
        is_const(A) or not (rank(A) > 1 and Pairs)
    - match: Gemm<alpha = a, beta = b, transA = ta, transB = tb>(A, B, C?)
      where: not (a == 1 and b == 1 and ta == 0 and tb == 1 and is_const(B) and has(C) and is_const(C) and dims(C) == [dim(B, 0)])
    - match: Conv<kernel_shape = k?, auto_pad = auto>(X, W, B?)
      where: not has(k) or auto == "SAME_LOWER" or not is_const(W) or (has(B) and not is_const(B))
    - match: ConvTranspose<kernel_shape = k?, auto_pad = auto, output_shape = s?, dilations = d, pads = p?>(X, W, _?)
      where: not has(k) or auto != "NOTSET" or has(s) or rank(X) != 4 or any(d != 1) or (has(p) and p[:2] != p[2:]) or not is_const(W)
    - {match: 'MaxPool<dilations = d, auto_pad = auto>(X)', where: 'any(d != 1) or auto == "SAME_LOWER"'}
    # It decides by the producer's name whether padding counts.
    - {match: 'AveragePool<auto_pad = auto, pads = p?>(X)', where: 'auto in ["SAME_UPPER", "SAME_LOWER"] or (has(p) and any(p != 0))'}
    - {match: 'InstanceNormalization<epsilon = e?>(X, S, B)', where: 'not (has(e) and dim(X, 0) == 1 and is_const(S) and is_const(B))'}
    - ReduceMax<axes = none>(_)
    - ReduceMean<axes = none>(_)
    - ReduceMin<axes = none>(_)
    - ReduceSum<axes = none>(_)
    - {match: 'Gather(X, I)', where: 'not (is_const(I) and rank(I) == 0 and I >= 0)'}
    - {match: 'Pad(X, P, V?)', where: 'not (is_const(P) and all(P >= 0)) or (has(V) and not is_const(V))'}
    - {match: 'Slice(X, S, E, A?, T?)', where: 'not (len(S) == 1 and has(A) and known(S + E + A) and (not has(T) or all(T > 0)))'}
    - Resize<mode = none>(..._)
    - Resize<coordinate_transformation_mode = none>(..._)
    - match: Y = Resize<mode = m, coordinate_transformation_mode = place, nearest_mode = rounding>(X, _?, C?, _?)
      where: |
        Samples = if m == "nearest" then place == "asymmetric" and rounding == "floor" else m == "linear" and place != "tf_crop_and_resize"
        IsWhole = not has(C) or len(C) == 0 or all(Floor(C) == C)
        not (Samples and IsWhole and rank(X) == 4 and dims(X)[:2] == dims(Y)[:2])

rules:
  - name: opencv-shape
    doc: A static shape is a constant.
    match: Y = Shape(X)
    where: known(dims(X))
    replace: Y = dims(X)
    examples:
      - {model: '(float[2,3] X) => (int64[2] Y) { Y = Shape(X) }', opset: 11}
      - {model: "(float[N,3] X) => (int64[2] Y) { Y = Shape(X) }", fires: false}

  - name: opencv-expand
    doc: Repeats by Concat.
    match: Y = Expand(X, _)
    where: known(dims(Y)) and rank(Y) <= 4
    replace: Y = filled(X, Y)
    examples:
      - '(float[3,1] X) => (float[2,3,4] Y) <int64[3] S = {2,1,4}> { Y = Expand(X, S) }'
      - {model: "(float[1] X) => (float[1,1,1,1,2] Y) <int64[5] S = {1,1,1,1,2}> { Y = Expand(X, S) }", fires: false}

  - name: opencv-add
    doc: Broadcasts the operands beforehand.
    match: Y = A + B
    where: known(dims(Y)) and rank(Y) <= 4
    replace: Y = filled(A, Y) + filled(B, Y)
    examples:
      - '(float[2,3,1] A, float[4] B) => (float[2,3,4] Y) { Y = Add(A, B) }'
      - {model: "(float[N,1] A, float[4] B) => (float[N,4] Y) { Y = Add(A, B) }", fires: false}

  - name: opencv-sub
    doc: Broadcasts the operands beforehand.
    match: Y = A - B
    where: known(dims(Y)) and rank(Y) <= 4
    replace: Y = filled(A, Y) - filled(B, Y)
    examples:
      - '(float[2,3,4] A, float[2,3,1] B) => (float[2,3,4] Y) { Y = Sub(A, B) }'
      - {model: "(float[N,1] A, float[4] B) => (float[N,4] Y) { Y = Sub(A, B) }", fires: false}

  - name: opencv-mul
    doc: Broadcasts the operands beforehand.
    match: Y = A * B
    where: known(dims(Y)) and rank(Y) <= 4 and not is_const(A) and not is_const(B)
    replace: Y = filled(A, Y) * filled(B, Y)
    examples:
      - '(float[2,3,1] A, float[4] B) => (float[2,3,4] Y) { Y = Mul(A, B) }'
      - {model: "(float[3,1] A) => (float[3,2] Y) <float[2] B = {1,2}> { Y = Mul(A, B) }", fires: false}

  - name: opencv-scale
    doc: A constant scales only the second axis, so the axes that it spans become that one.
    match: Y = X * W
    where: is_const(W) and rank(W) > 0 and known(dims(Y)) and dims(X) == dims(Y)
    replace: |
      Span = dims(X)[-rank(W):]
      Y = Reshape(Reshape(X, [product(dims(X)) / product(Span), product(Span)]) * Reshape(Expand(W, Span), [-1]), dims(X))
    examples:
      - '(float[2,3,2] X) => (float[2,3,2] Y) <float[3,1] W = {1.0,2.0,3.0}> { Y = Mul(X, W) }'
      - {model: "(float[3,1] A) => (float[3,2] Y) <float[2] B = {1,2}> { Y = Mul(A, B) }", fires: false}

  - name: opencv-clip
    doc: A Clip from 0 is a stretched HardSigmoid.
    match: Y = Clip(X, 0, Top)
    where: is_const(Top) and Top > 0 and Top < 1000000
    replace: Y = HardSigmoid<alpha = 1 / Cast<to = float>(Top), beta = 0>(X) * Top
    examples:
      - '(float[4,8] X) => (float[4,8] Y) <float L = {0.0}, float H = {1.5}> { Y = Clip(X, L, H) }'
      - {model: "(float[8] X) => (float[8] Y) <float L = {0}, float H = {1e9}> { Y = Clip(X, L, H) }", fires: false}

  - name: opencv-conv
    doc: Spells out the kernel's shape.
    match: Y = Conv<kernel_shape = none, ...rest>(X, W, B?)
    replace: Y = Conv<kernel_shape = dims(W)[2:], ...rest>(X, W, B)
    examples:
      - '(float[1,2,5,5] X, float[3,2,2,3] W) => (float[1,3,4,3] Y) { Y = Conv(X, W) }'

  - name: opencv-conv-transpose
    doc: Spells out the kernel's shape.
    match: Y = ConvTranspose<kernel_shape = none, ...rest>(X, W, B?)
    replace: Y = ConvTranspose<kernel_shape = dims(W)[2:], ...rest>(X, W, B)
    examples:
      - '(float[1,2,3,3] X, float[2,3,2,3] W) => (float[1,3,4,5] Y) { Y = ConvTranspose(X, W) }'

  - name: opencv-mean
    doc: Lists the axes.
    match: Y = ReduceMean<axes = none, keepdims = k>(X)
    replace: Y = ReduceMean<axes = range(rank(X)), keepdims = k>(X)
    examples:
      - '(float[2,3] X) => (float[1,1] Y) { Y = ReduceMean(X) }'

  - name: opencv-average-pool
    doc: Pads first, and makes up for the padding where it must not count.
    match: Y = AveragePool<kernel_shape = k, strides = s, pads = p, count_include_pad = counts_pads>(X)
    where: len(k) == 2 and any(p != 0)
    replace: |
      Means = AveragePool<kernel_shape = k, strides = s>(padded(X, p))
      Rows = cells_inside(dim(X, 2), dim(Y, 2), k[0], s[0], p[0])
      Cells = Unsqueeze<axes = [1]>(Rows) * cells_inside(dim(X, 3), dim(Y, 3), k[1], s[1], p[1])
      Y = if counts_pads != 0 then Means else Means * (CastLike(product(k), X) / CastLike(Cells, X))
    examples:
      - '(float[1,2,5,4] X) => (float[1,2,3,4] Y) { Y = AveragePool<kernel_shape = [3,2], strides = [2,1], pads = [1,0,1,1]>(X) }'
      - '(float[1,2,4,4] X) => (float[1,2,4,4] Y) { Y = AveragePool<kernel_shape = [3,3], pads = [1,1,1,1], count_include_pad = 1>(X) }'
      - {model: "(float[1,1,4,4] X) => (float[1,1,3,3] Y) { Y = AveragePool<kernel_shape = [2,2]>(X) }", fires: false}

  - name: opencv-slice
    doc: Slices one axis at a time.
    match: Y = Slice(X, S, E, A?, T?)
    where: len(S) <= 4 and (len(S) > 1 or not has(A))
    replace: |
      Axes = if has(A) then A else CastLike(range(len(S)), S)
      Steps = if has(T) then T else CastLike([1 for i in range(len(S))], S)
      Y = one_axis(one_axis(one_axis(one_axis(X, S, E, Axes, Steps, 0), S, E, Axes, Steps, 1), S, E, Axes, Steps, 2), S, E, Axes, Steps, 3)
    examples:
      - '(float[4,5] X) => (float[2,3] Y) <int64[2] S = {1,0}, int64[2] E = {3,3}> { Y = Slice(X, S, E) }'
      - model: "(float[4] X) => (float[1] Y) <int64[1] S = {0}, int64[1] E = {1}> { Y = Slice(X, S, E, S) }"
        fires: false

  - name: opencv-resize
    doc: Spells out the defaults.
    match: Y = Resize<mode = m, coordinate_transformation_mode = place, ...rest>(X, R?, C?, S?)
    replace: Y = Resize<mode = m, coordinate_transformation_mode = place, ...rest>(X, R, C, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,4,9] Y) <float[4] C = {1,1,2,3}> { Y = Resize<mode = "linear">(X, "", C) }'

  - name: opencv-nearest
    doc: Enlarging by whole factors repeats each cell, from whichever corner it is measured.
    match: Y = Resize<coordinate_transformation_mode = "half_pixel", nearest_mode = rounding>(X, R?, C?, S?)
    where: rounding in ["round_prefer_floor", "round_prefer_ceil"] and all(Mod(dims(Y), dims(X)) == 0) and (has(S) or all(Floor(C) == C))
    replace: Y = Resize<mode = "nearest", coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(X, R, C, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,4,9] Y) <float[4] C = {1,1,2,3}> { Y = Resize(X, "", C) }'
      - model: '(float[1,1,2,2] X) => (float[1,1,3,3] Y) <float[4] C = {1,1,1.5,1.5}> { Y = Resize(X, "", C) }'
        fires: false
