doc: The experimental operators, which left ONNX with opset 10, as standard ones.
include: [idioms]
rules:
  - name: affine-to-mul
    doc: Affine from Mul and Add.
    match: Y = ai.onnx.Affine<alpha = a?, beta = b?>(X)
    replace: Y = plus(times(X, given(a, 1)), b)
    examples:
      - {model: "(float[8] X) => (float[8] Y) { Y = Affine<alpha = 3.0, beta = 1.0>(X) }", opset: 9}

  - name: scale-to-mul
    doc: Scale as Mul.
    match: Y = ai.onnx.Scale<scale = s?>(X)
    replace: Y = X * given(s, 1)
    examples:
      - {model: "(float[8] X) => (float[8] Y) { Y = Scale<scale = 3.0>(X) }", opset: 9}

  - name: image-scaler-to-mul
    doc: ImageScaler from Mul, and Add of a bias for each channel.
    match: Y = ai.onnx.ImageScaler<scale = s?, bias = b?>(X)
    replace: Y = plus(times(X, given(s, 1)), if has(b) then Reshape(CastLike(b, X), [-1, 1, 1]) else none)
    examples:
      - {model: "(float[N,2,2,3] X) => (float[N,2,2,3] Y) { Y = ImageScaler<scale = 2.0, bias = [0.5, -1.0]>(X) }", opset: 7}

  - name: scaled-tanh-to-tanh
    doc: ScaledTanh from Tanh.
    match: Y = ai.onnx.ScaledTanh<alpha = a, beta = b>(X)
    replace: Y = Tanh(X * b) * a
    examples:
      - {model: "(float[8] X) => (float[8] Y) { Y = ScaledTanh<alpha = 3.0, beta = 0.5>(X) }", opset: 9}

  - name: parametric-softplus-to-softplus
    doc: ParametricSoftplus from Softplus.
    match: Y = ai.onnx.ParametricSoftplus<alpha = a, beta = b>(X)
    replace: Y = Softplus(X * b) * a
    examples:
      - {model: "(float[8] X) => (float[8] Y) { Y = ParametricSoftplus<alpha = 3.0, beta = 0.5>(X) }", opset: 9}

  - name: crop-to-slice
    doc: Crop as Slice. The border is left, top, right and bottom, and `scale` is a height and a width.
    match: Y = ai.onnx.Crop<border = b, scale = size?>(X)
    replace: |
      Start = [b[1], b[0]]
      Ends = [if side > 0 then -side else 9223372036854775807 for side in [b[3], b[2]]]
      Y = Slice(X, Start, if has(size) then Start + size else Ends, [2, 3])
    examples:
      - {model: "(float[N,1,5,6] X) => (float[N,1,3,2] Y) { Y = Crop<border = [1, 2, 3, 0]>(X) }", opset: 9}
      - {model: "(float[1,1,5,6] X) => (float[1,1,2,3] Y) { Y = Crop<border = [1, 2, 0, 0], scale = [2, 3]>(X) }", opset: 9}

  - name: dynamic-slice-to-slice
    doc: DynamicSlice became Slice.
    match: Y = ai.onnx.DynamicSlice(X, S, E, A?)
    replace: Y = Slice(X, S, E, A)
    examples:
      - {model: "(float[2,6] X) => (float[2,3] Y) <int64[1] S = {1}, int64[1] E = {-2}> { Y = DynamicSlice(X, S, E, S) }", opset: 9}

  - name: constant-fill-to-expand
    doc: ConstantFill as Expand of its value.
    match: Y = ai.onnx.ConstantFill<value = v?, dtype = t?, shape = s?, input_as_shape = is_shape?, extra_shape = more?>(X?)
    replace: |
      Sizes = if not has(X) then s else if given(is_shape, 0) != 0 then whole(X) else dims(X)
      Y = Expand(Cast<to = given(t, float)>(given(v, 0)), if has(more) then [...Sizes, ...more] else Sizes)
    examples:
      - model: "(float[2] X) => (float[2,1] Y) { Y = ConstantFill<value = 1.5, extra_shape = [1]>(X) }"
        same_as: "(float[2] X) => (float[2,1] Y) { Y = Constant<value = float[2,1] {1.5, 1.5}>() }"
        opset: 9
