doc: Steps of resizing, sampling and normalising.
define:
  "is_given(X)": has(X) and len(X) > 0
  "sizes_of(X, axes)": if has(axes) then [dim(X, i) for i in axes] else dims(X)
  # The weight of each input cell in each output cell. Taps beyond the edge fall on its last cell, unless it `crops`.
  "filter(size, count, given, mode, bend, crops)": |
    scale = if has(given) then Cast<to = double>(given) else Cast<to = double>(count) / Cast<to = double>(size)
    narrowing = Min(scale, 1)
    reach = if crops != 0 then 0 else Cast<to = int64>(Ceil(2 / narrowing))
    Centres = (Cast<to = double>(Unsqueeze<axes = [1]>(range(count))) + 0.5) / scale - 0.5
    Far = Abs(Cast<to = double>(range(-reach, size + reach)) - Centres) * narrowing
    Outer = Where(Far < 2, (((Far - 5) * Far + 8) * Far - 4) * bend, 0)
    Taps = if mode == "linear" then Max(1 - Far, 0) else Where(Far < 1, ((bend + 2) * Far - (bend + 3)) * Far * Far + 1, Outer)
    Shares = Taps / ReduceSum<axes = [1]>(Taps)
    First = ReduceSum<axes = [1]>(Slice(Shares, [0], [reach + 1], [1]))
    Last = ReduceSum<axes = [1]>(Slice(Shares, [reach + size - 1], [size + 2 * reach], [1]))
    if size == 1 then ReduceSum<axes = [1]>(Shares) else Concat<axis = 1>(First, Slice(Shares, [reach + 1], [reach + size - 1], [1]), Last)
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
    doc: Spells out how the older Resize placed its samples. A nearest may shrink only where no sample is rounded.
    step: {from: 10, to: 11}
    match: Y = Resize<mode = m>(X, S)
    where: |
      Steps = 1 / Cast<to = double>(S)
      m == "linear" or all(Or(S >= 1, Floor(Steps) == Steps))
    replace: Y = Resize<mode = m, coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(X, float[0] {}, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,3,7] Y) <float[4] S = {1,1,1.5,2.5}> { Y = Resize(X, S) }'
      - '(float[1,1,4,4] X) => (float[1,1,2,8] Y) <float[4] S = {1,1,0.5,2}> { Y = Resize<mode = "linear">(X, S) }'
      - '(float[1,1,4,5] X) => (float[1,1,2,2] Y) <float[4] S = {1,1,0.5,0.5}> { Y = Resize(X, S) }'
      - {model: "(float[1,1,5] X) => (float[1,1,3] Y) <float[3] S = {1,1,0.6}> { Y = Resize(X, S) }", fires: false}

  - name: resize-shrinking-11-up
    doc: The older Resize does not say how a nearest rounds. ONNX Runtime rounds up on the axes that shrink.
    step: {from: 10, to: 11}
    match: Y = Resize(X, S)
    where: any(S < 1)
    assumes: the runtime rounds up where a nearest Resize of opset 10 shrinks, as ONNX Runtime does
    replace: |
      Small = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "ceil">(X, float[0] {}, Min(S, 1))
      Large = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(Small, float[0] {}, Max(S, 1))
      Y = if any(S > 1) then Large else Small
    examples:
      - '(float[1,1,7,3] X) => (float[1,1,4,4] Y) <float[4] S = {1,1,0.6,1.5}> { Y = Resize(X, S) }'
      - {model: "(float[1,1,2] X) => (float[1,1,4] Y) <float[3] S = {1,1,2}> { Y = Resize(X, S) }", fires: false}

  - name: resize-nearest-11-up
    doc: A nearest with scales that are computed.
    step: {from: 10, to: 11}
    match: Y = Resize(X, S)
    where: not is_const(S)
    assumes: no Resize with computed scales shrinks its input
    replace: Y = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(X, float[0] {}, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,4,9] Y) <float[4] C = {1,1,4,9}> { S = Sqrt(C) Y = Resize(X, S) }'
      - {model: "(float[1,1,5] X) => (float[1,1,3] Y) <float[3] S = {1,1,0.6}> { Y = Resize(X, S) }", fires: false}

  - name: resize-13-up
    doc: Rounding down from half a cell further is rounding to the nearest.
    step: {from: 12, to: 13}
    match: Y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn", mode = "nearest", nearest_mode = "floor", ...rest>(X, R, C, S?)
    replace: Y = Resize<nearest_mode = "round_prefer_ceil", ...rest>(X, R, C, S)
    examples:
      - |
        (float[1,1,4,3] X) => (float[1,1,2,7] Y) <float[0] R = {}, float[4] C = {1,1,0.5,2.5}> {
          Y = Resize<coordinate_transformation_mode = "tf_half_pixel_for_nn", nearest_mode = "floor">(X, R, C) }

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

  - name: resize-policy-18-down
    doc: Lists the sizes that keep the aspect ratio, where they keep it without rounding.
    step: {from: 18, to: 17}
    match: Y = Resize<axes = a?, keep_aspect_ratio_policy = policy, ...rest>(X, R?, _?, S)
    where: |
      Ratios = Cast<to = double>(S) / Cast<to = double>(sizes_of(X, a))
      Exact = (if policy == "not_larger" then ReduceMin(Ratios) else ReduceMax(Ratios)) * Cast<to = double>(sizes_of(X, a))
      policy != "stretch" and not is_given(R) and all(Exact == Cast<to = double>(sizes_of(Y, a)))
    replace: Y = Resize<...rest>(X, none, none, ScatterElements(dims(X), if has(a) then Mod(Cast<to = int64>(a), rank(X)) else range(rank(X)), sizes_of(Y, a)))
    examples:
      - |
        (float[1,1,2,4] X) => (float[1,1,3,6] Y) <int64[2] S = {3,9}> {
          Y = Resize<axes = [2,3], keep_aspect_ratio_policy = "not_larger", mode = "linear">(X, "", "", S) }
      - model: |
          (float[2,3] X) => (float[?,?] Y) <int64[2] S = {3,9}> {
            Y = Resize<keep_aspect_ratio_policy = "not_larger">(X, "", "", S)
          }
        fires: false

  - name: resize-19-down
    doc: Where no size is rounded, the samples are symmetric already.
    step: {from: 19, to: 18}
    match: Y = Resize<coordinate_transformation_mode = "half_pixel_symmetric", keep_aspect_ratio_policy = "stretch", axes = a?, ...rest>(X, R?, C?, S?)
    where: is_given(S) or all(Floor(C) == C) or all(C * CastLike(sizes_of(X, a), C) == CastLike(sizes_of(Y, a), C))
    replace: Y = Resize<axes = a, ...rest>(X, R, C, S)
    examples:
      - |
        (float[1,1,2,4] X) => (float[1,1,3,2] Y) <float[4] C = {1,1,1.5,0.5}> {
          Y = Resize<coordinate_transformation_mode = "half_pixel_symmetric", mode = "linear">(X, "", C) }
      - model: |
          (float[5] X) => (float[3] Y) <float[1] C = {0.7}> {
            Y = Resize<coordinate_transformation_mode = "half_pixel_symmetric">(X, "", C)
          }
        fires: false

  - name: resize-antialias-18-down
    doc: Filtering an image is a product with a constant matrix on each side.
    step: {from: 19, to: 17}
    match: |
      Y = Resize<antialias = 1, mode = m, coordinate_transformation_mode = place, cubic_coeff_a = bend, exclude_outside = crops,
                 axes = a?, keep_aspect_ratio_policy = "stretch", nearest_mode = _>(X, _?, C?, S?)
    where: |
      Keeps = if has(a) then all(Mod(Cast<to = int64>(a), 4) > 1) else if is_given(C) then all(C[0:2] == 1) else dim(X, 0) == dim(Y, 0) and dim(X, 1) == dim(Y, 1)
      # A runtime may skip an axis that keeps its size, though its scale is not 1, where the specification filters it.
      Scales = ScatterElements(float[4] {1, 1, 1, 1}, if has(a) then Mod(Cast<to = int64>(a), 4) else range(4), C)
      IsClear = not is_given(C) or all([Scales[i] == 1 or dim(X, i) != dim(Y, i) for i in [2, 3]])
      m in ["linear", "cubic"] and place in ["half_pixel", "pytorch_half_pixel"] and is_float(X) and rank(X) == 4 and Keeps and
      known(dim(X, 2) + dim(X, 3)) and dim(Y, 2) > 1 and dim(Y, 3) > 1 and IsClear
    replace: |
      Scales = ScatterElements(float[4] {1, 1, 1, 1}, if has(a) then Mod(Cast<to = int64>(a), 4) else range(4), C)
      Rows = filter(dim(X, 2), dim(Y, 2), if is_given(C) then Scales[2] else none, m, bend, crops)
      Columns = filter(dim(X, 3), dim(Y, 3), if is_given(C) then Scales[3] else none, m, bend, crops)
      Y = MatMul(CastLike(Rows, X), MatMul(X, CastLike(Transpose(Columns), X)))
    assumes: every pixel that a Resize filters is finite
    examples:
      - '(float[N,2,9,8] X) => (float[N,2,4,3] Y) <int64[2] S = {4,3}> { Y = Resize<antialias = 1, axes = [2,3], mode = "linear">(X, "", "", S) }'
      - |
        (float[1,2,9,8] X) => (float[1,2,5,12] Y) <float[4] C = {1,1,0.6,1.5}> {
          Y = Resize<antialias = 1, mode = "cubic", cubic_coeff_a = -0.5, exclude_outside = 1>(X, "", C) }
      - model: '(float[1,1,2,7] X) => (float[1,1,4,7] Y) <float[4] C = {1,1,2,1.1}> { Y = Resize<antialias = 1, mode = "linear">(X, "", C) }'
        fires: false
      - model: |
          (float[1,2,H,8] X) => (float[1,2,4,3] Y) <int64[4] S = {1,2,4,3}> {
            Y = Resize<antialias = 1, mode = "linear">(X, "", "", S)
          }
        fires: false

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

  - name: roi-align-shifted-16-down
    doc: Shifts the boxes instead. The older RoiAlign also widens a box that is smaller than one cell.
    step: {from: 16, to: 15}
    match: Y = RoiAlign<coordinate_transformation_mode = "half_pixel", spatial_scale = s, ...rest>(X, R, B)
    approximate: true
    replace: Y = RoiAlign<...rest>(X, R * s - 0.5, B)
    examples:
      - |
        (float[1,1,6,6] X) => (float[1,1,2,2] Y) <float[1,4] R = {2.0,3.0,8.0,10.0}, int64[1] B = {0}> {
          Y = RoiAlign<output_height = 2, output_width = 2, spatial_scale = 0.5>(X, R, B) }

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
      - model: "(float[1,1,2,2,2] X, float[1,1,1,1,3] G) => (float[1,1,1,1,1] Y) { Y = GridSample(X, G) }"
        fires: false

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

  - name: batch-normalization-9-up
    doc: Statistics for each cell, which only the older operator takes, broadcast over the batch.
    step: {from: 8, to: 9}
    match: Y = BatchNormalization<spatial = 0, epsilon = e, momentum = _>(X, S, B, M, V)
    where: rank(S) == rank(X) - 1
    replace: Y = (X - M) * (S / Sqrt(V + e)) + B
    examples:
      - '(float[3,2,2] X, float[2,2] S, float[2,2] B, float[2,2] M) => (float[3,2,2] Y) { V = Abs(S) Y = BatchNormalization<spatial = 0>(X, S, B, M, V) }'
      - model: |
          (float[3,2,2] X, float[N] S) => (float[3,2,2] Y) {
            Y = BatchNormalization<spatial = 0>(X, S, S, S, S)
          }
        fires: false

  - name: batch-normalization-14-down
    doc: In training, the statistics are those of the batch.
    step: {from: 15, to: 13}
    match: Y, Mean?, Variance? = BatchNormalization<training_mode = 1, epsilon = e, momentum = m>(X, S, B, M, V)
    where: rank(X) > 1
    assumes: no batch in training is empty
    replace: |
      Wide = if dtype(X) == double then X else Cast<to = float>(X)
      others = [0, ...range(2, rank(X))]
      Middle = ReduceMean<axes = others>(Wide)
      Centred = Wide - Middle
      Spread = ReduceMean<axes = others>(Centred * Centred)
      Y = CastLike(Centred / Sqrt(Spread + e) * CastLike(Unsqueeze<axes = others>(S), Wide) + CastLike(Unsqueeze<axes = others>(B), Wide), X)
      Mean = M * m + CastLike(Squeeze<axes = others>(Middle), M) * (1 - m)
      Variance = V * m + CastLike(Squeeze<axes = others>(Spread), V) * (1 - m)
    examples:
      - |
        (float[3,2,4] X, float[2] S, float[2] B, float[2] M, float[2] V) => (float[3,2,4] Y, float[2] P, float[2] Q) {
          Y, P, Q = BatchNormalization<training_mode = 1>(X, S, B, M, V) }
      - model: |
          (float[3] X, float[1] S) => (float[3] Y) {
            Y, P, Q = BatchNormalization<training_mode = 1>(X, S, S, S, S)
          }
        fires: false
