doc: Steps down from opset 11 to 10 and 9.
include: [idioms]
define:
  # The older operators scale from the corner, and a nearest one rounds down if it enlarges.
  "scales_from_corner(X, Y, Scales, Mode, Place, Rounding)": |
    IsWhole = all(Floor(Scales) == Scales)
    Repeats = Place in ["half_pixel", "pytorch_half_pixel"] and Rounding in ["round_prefer_floor", "round_prefer_ceil"] and IsWhole
    IsNearest = Mode == "nearest" and all(Scales >= 1) and (Repeats or (Place == "asymmetric" and Rounding == "floor"))
    IsNearest or (Mode == "linear" and Place == "asymmetric")
  "given_scales(X, Y, C)": if has(C) and len(C) > 0 then C else Cast<to = float>(Div(dims(Y), dims(X)))

rules:
  - name: resize-11-down
    doc: The older Resize takes only scales, and samples from the corner.
    step: {from: 11, to: 10}
    match: |
      Y = Resize<mode = m, coordinate_transformation_mode = place, nearest_mode = rounding, cubic_coeff_a = _,
                 extrapolation_value = _>(X, _, C, S?)
    where: (len(C) > 0 or all(Mod(dims(Y), dims(X)) == 0)) and scales_from_corner(X, Y, given_scales(X, Y, C), m, place, rounding)
    replace: Y = Resize<mode = m>(X, given_scales(X, Y, C))
    examples:
      - '(float[N,1,2,3] X) => (float[N,1,4,9] Y) <float[0] R = {}, float[4] C = {1,1,2,3}> { Y = Resize(X, R, C) }'
      - |
        (float[1,1,2,3] X) => (float[1,1,4,6] Y) <float[0] R = {}, int64[4] S = {1,1,4,6}> {
          Y = Resize<mode = "linear", coordinate_transformation_mode = "asymmetric">(X, R, R, S) }
      - model: '(float[1,1,2,3] X) => (float[1,1,4,6] Y) <float[0] R = {}, float[4] C = {1,1,2,2}> { Y = Resize<mode = "linear">(X, R, C) }'
        fires: false

  - name: resize-10-down
    doc: A Resize that only enlarges was Upsample.
    step: {from: 10, to: 9}
    match: Y = Resize<mode = m>(X, S)
    where: all(S >= 1)
    replace: Y = Upsample<mode = m>(X, S)
    examples:
      - '(float[1,1,2,3] X) => (float[1,1,3,6] Y) <float[4] S = {1,1,1.5,2}> { Y = Resize(X, S) }'
      - {model: '(float[1,1,4] X) => (float[1,1,2] Y) <float[3] S = {1,1,0.5}> { Y = Resize(X, S) }', fires: false}

  - name: scatter-11-down
    doc: ScatterElements was Scatter, which counts only from the front.
    step: {from: 11, to: 10}
    match: Y = ScatterElements<axis = a>(X, I, U)
    replace: Y = Scatter<axis = from_front(a, X)>(X, Where(I < 0, I + CastLike(dim(X, a), I), I), U)
    examples:
      - '(float[1,4] X, float[1,2] U) => (float[1,4] Y) <int64[1,2] I = {-1,1}> { Y = ScatterElements<axis = -1>(X, I, U) }'

  - name: gemm-11-down
    doc: The older Gemm needs a bias.
    step: {from: 11, to: 10}
    match: Y = Gemm<...rest>(A, B)
    replace: Y = Gemm<...rest>(A, B, [0])
    examples:
      - '(float[2,3] A, float[4,3] B) => (float[2,4] Y) { Y = Gemm<transB = 1>(A, B) }'

  - name: top-k-11-down
    doc: The smallest floats are the largest of their negatives.
    step: {from: 11, to: 10}
    match: V, I? = TopK<largest = 0, axis = a, sorted = _>(X, K)
    where: is_float(X)
    assumes: no input of a TopK is NaN
    replace: |
      Negatives, I = TopK<axis = from_front(a, X)>(Neg(X), K)
      V = Neg(Negatives)
    examples:
      - '(float[2,5] X) => (float[2,3] V, int64[2,3] I) <int64[1] K = {3}> { V, I = TopK<largest = 0>(X, K) }'
      - {model: '(int64[5] X, int64[1] K) => (int64[N] V) { V, I = TopK<largest = 0>(X, K) }', fires: false}

  - name: top-k-10-down
    doc: The count was an attribute.
    step: {from: 10, to: 9}
    match: V, I? = TopK<axis = a>(X, K)
    replace: V, I = TopK<axis = a, k = K[0]>(X)
    examples:
      - '(float[2,5] X) => (float[2,3] V, int64[2,3] I) <int64[1] K = {3}> { V, I = TopK(X, K) }'

  - name: one-hot-11-down
    doc: A negative index counts from the end, and gave no hot value before.
    step: {from: 11, to: 10}
    match: Y = OneHot<axis = a>(I, D, V)
    replace: |
      Index = whole(I)
      Depth = Reshape(whole(D), [])
      Forwards = Where(Index < 0, Where(Index + Depth < 0, Depth, Index + Depth), Index)
      Y = OneHot<axis = if a < -1 then a + rank(I) + 1 else a>(Forwards, D, V)
    examples:
      - '(int64[4] J) => (float[3,4] Y) <int64 D = {3}, float[2] V = {0,1}> { I = Neg(J)  Y = OneHot<axis = -2>(I, D, V) }'

  - name: clip-11-down
    doc: Spells out the limits of float16, which an omitted bound no longer stands for.
    step: {from: 11, to: 10}
    match: Y = Clip(X, Low?, High?)
    where: dtype(X) == float16
    replace: Y = Clip<min = given(Low, -65504), max = given(High, 65504)>(X)
    examples:
      - '(float16[8] X) => (float16[8] Y) { F = Constant<value = float16 {0}>()  Y = Clip(X, F) }'
      - {model: '(float[8] X) => (float[8] Y) { Y = Clip(X) }', fires: false}

  - name: clip-11-up
    doc: Spells out the limits of float, which an omitted bound stood for in any type. In float16 they are infinite.
    step: {from: 10, to: 11}
    match: Y = Clip<min = low, max = high>(X)
    replace: |
      Bounds = [if dtype(X) == float16 and Abs(b) >= 65520 then b * inf else b for b in [low, high]]
      Y = Clip(X, Cast<to = dtype(X)>(Bounds[0]), Cast<to = dtype(X)>(Bounds[1]))
    examples:
      - '(float16[8] X) => (float16[8] Y) { Y = Clip<min = 0.0>(X) }'
