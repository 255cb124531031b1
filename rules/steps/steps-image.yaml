doc: Steps of resizing, sampling, pooling and normalising.
define:
  "is_given(X)": has(X) and len(X) > 0
  "ceil_adds_nothing(size, after, window, stride)": |
    room = size + after - window
    last_start = (room + stride - 1) / stride * stride
    if last_start == room then last_start < size else last_start >= size and last_start - stride < size
rules:
  - name: upsample-10-up
    doc: Upsample became Resize.
    step: {from: 9, to: 10}
    match: Y = Upsample<mode = m>(X, S)
    replace: Y = Resize<mode = m>(X, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,4,9] Y) <float[4] S = {1,1,2,3}> { Y = Upsample(X, S) }'

  - name: upsample-11-up
    doc: Upsample only enlarges, so its rounding is known whatever the scales.
    step: {from: 9, to: 11}
    match: Y = Upsample<mode = m>(X, S)
    replace: Y = Resize<mode = m, coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(X, float[0] {}, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,3,7] Y) <float[4] S = {1,1,1.5,2.5}> { Y = Upsample(X, S) }'

  - name: resize-11-up
    doc: Spells out how the older Resize placed its samples. Its rounding for a nearest that shrinks is unspecified.
    step: {from: 10, to: 11}
    match: Y = Resize<mode = m>(X, S)
    where: m == "linear" or all(S >= 1)
    replace: Y = Resize<mode = m, coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(X, float[0] {}, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,3,7] Y) <float[4] S = {1,1,1.5,2.5}> { Y = Resize(X, S) }'
      - '(float[1,1,4,4] X) => (float[1,1,2,8] Y) <float[4] S = {1,1,0.5,2}> { Y = Resize<mode = "linear">(X, S) }'

  - name: resize-13-down
    doc: Omitted inputs become empty ones.
    step: {from: 13, to: 12}
    match: Y = Resize<...rest>(X, R?, C?, S?)
    replace: Y = Resize<...rest>(X, if has(R) then R else float[0] {}, if has(C) then C else float[0] {}, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,4,4] Y) <int64[4] S = {1,1,4,4}> { Y = Resize(X, "", "", S) }'

  - name: resize-axes-18-down
    doc: Gives every axis its scale or size.
    step: {from: 18, to: 17}
    match: Y = Resize<axes = a, keep_aspect_ratio_policy = "stretch", ...rest>(X, R?, C?, S?)
    replace: |
      r = rank(X)
      axes = Mod(Cast<to = int64>(a), r)
      whole = CastLike([...[0 for i in range(r)], ...[1 for i in range(r)]], R)
      Roi = if is_given(R) then ScatterElements(whole, [...axes, ...(axes + r)], R) else none
      Scales = if is_given(C) then ScatterElements([1 for i in range(r)], axes, C) else none
      Y = Resize<...rest>(X, Roi, Scales, if is_given(S) then ScatterElements(dims(X), axes, S) else none)
    examples:
      - '(float[N,1,2,3] X) => (float[N,1,4,6] Y) <int64[2] S = {6,4}> { Y = Resize<axes = [3,2]>(X, "", "", S) }'
      - '(float[1,1,2,3] X) => (float[1,1,4,9] Y) <float[2] C = {2,3}> { Y = Resize<axes = [2,3], mode = "linear">(X, "", C) }'

  - name: roi-align-16-up
    doc: The older RoiAlign did not shift its coordinates.
    step: {from: 15, to: 16}
    match: Y = RoiAlign<...rest>(X, R, B)
    replace: Y = RoiAlign<coordinate_transformation_mode = "output_half_pixel", ...rest>(X, R, B)
    examples:
      - |
        (float[1,1,6,6] X) => (float[1,1,2,2] Y) <float[1,4] R = {0.5,1,4,5}, int64[1] B = {0}> {
          Y = RoiAlign<output_height = 2, output_width = 2>(X, R, B) }

  - name: roi-align-16-down
    doc: The older RoiAlign has only the mode without a shift.
    step: {from: 16, to: 15}
    match: Y = RoiAlign<coordinate_transformation_mode = "output_half_pixel", ...rest>(X, R, B)
    replace: Y = RoiAlign<...rest>(X, R, B)
    examples:
      - |
        (float[1,1,6,6] X) => (float[1,1,1,1] Y) <float[1,4] R = {0.5,1,4,5}, int64[1] B = {0}> {
          Y = RoiAlign<coordinate_transformation_mode = "output_half_pixel">(X, R, B) }

  - name: grid-sample-20-up
    doc: Two modes were renamed.
    step: {from: 19, to: 20}
    match: Y = GridSample<mode = m, ...rest>(X, G)
    replace: Y = GridSample<mode = if m == "bilinear" then "linear" else if m == "bicubic" then "cubic" else m, ...rest>(X, G)
    examples:
      - '(float[1,2,4,4] X, float[1,3,3,2] G) => (float[1,2,3,3] Y) { Y = GridSample<mode = "bicubic">(X, G) }'

  - name: grid-sample-20-down
    doc: Two modes were renamed, and only images are taken.
    step: {from: 20, to: 19}
    match: Y = GridSample<mode = m, ...rest>(X, G)
    where: rank(X) == 4
    replace: Y = GridSample<mode = if m == "linear" then "bilinear" else if m == "cubic" then "bicubic" else m, ...rest>(X, G)
    examples:
      - '(float[1,2,4,4] X, float[1,3,3,2] G) => (float[1,2,3,3] Y) { Y = GridSample(X, G) }'

  - name: group-normalization-21-up
    doc: The scale and bias of a group become those of each of its channels.
    step: {from: 20, to: 21}
    match: Y = GroupNormalization<num_groups = g, epsilon = e>(X, S, B)
    replace: |
      group = range(dim(X, 1)) / (dim(X, 1) / g)
      stash = if dtype(X) == double then double else float
      Y = GroupNormalization<num_groups = g, epsilon = e, stash_type = stash>(X, Gather(S, group), Gather(B, group))
    examples:
      - model: |
          (float[1,4,3] X) => (float[1,4,3] Y) <float[2] S = {2,3}, float[2] B = {1,5}> { Y = GroupNormalization<num_groups = 2>(X, S, B) }
        same_as: |
          <ir_version: 10, opset_import: ["": 21]> g (float[1,4,3] X) => (float[1,4,3] Y) <float[4] S = {2,2,3,3}, float[4] B = {1,1,5,5}> { Y = GroupNormalization<num_groups = 2>(X, S, B) }

  - name: max-pool-22-down
    doc: Where opset 22 drops the window that ceil_mode adds, rounding down gives the same windows.
    step: {from: 22, to: 21}
    match: Y = MaxPool<ceil_mode = 1, kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    where: all([ceil_adds_nothing(dim(X, i + 2) + p[i], p[i + len(k)], (k[i] - 1) * d[i] + 1, s[i]) for i in range(len(k))])
    replace: Y = MaxPool<kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    examples:
      - '(float[1,1,2,2] X) => (float[1,1,1,1] Y) { Y = MaxPool<ceil_mode = 1, kernel_shape = [1,1], strides = [2,2]>(X) }'

  - name: average-pool-22-down
    doc: Where opset 22 drops the window that ceil_mode adds, rounding down gives the same windows.
    step: {from: 22, to: 21}
    match: Y = AveragePool<ceil_mode = 1, kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    where: all([ceil_adds_nothing(dim(X, i + 2) + p[i], p[i + len(k)], (k[i] - 1) * d[i] + 1, s[i]) for i in range(len(k))])
    replace: Y = AveragePool<kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    examples:
      - '(float[1,1,2,2] X) => (float[1,1,1,1] Y) { Y = AveragePool<ceil_mode = 1, kernel_shape = [1,1], strides = [2,2]>(X) }'
