doc: Reductions and global pools in terms of each other.
include: [idioms]
define:
  "reduced_count(X, Axes)": product(if has(Axes) and len(Axes) > 0 then [dim(X, a) for a in Axes] else dims(X))
  "spatial_axes(X)": range(2, rank(X))
  "are_spatial(Axes, X)": |
    rank(X) > 2 and len(Axes) == rank(X) - 2 and all([a in Axes or (a - rank(X)) in Axes for a in spatial_axes(X)])
  # The window that spans the reduced axes, which must be spatial ones of known size.
  "window_of(Axes, X)": "[if a in Axes or (a - rank(X)) in Axes then dim(X, a) else 1 for a in spatial_axes(X)]"
  "fit_a_window(Axes, X)": |
    rank(X) in [3, 4, 5] and len(Axes) > 0 and all([from_front(a, X) >= 2 and dim(X, a) > 0 for a in Axes])

rules:
  - name: reduce-l1-to-sum
    doc: ReduceL1 from Abs and ReduceSum.
    match: Y = ReduceL1<...rest>(X, Axes?)
    replace: Y = ReduceSum<...rest>(Abs(X), Axes)
    examples:
      - "(float[2,3,4] X) => (float[2,4] Y) <int64[1] A = {1}> { Y = ReduceL1<keepdims = 0>(X, A) }"
      - "(float[2,3] X) => (float[1,1] Y) { Y = ReduceL1(X) }"

  - name: reduce-l2-to-sum
    doc: ReduceL2 from ReduceSum and Sqrt.
    match: Y = ReduceL2<...rest>(X, Axes?)
    where: is_float(X)
    replace: Y = CastLike(Sqrt(ReduceSum<...rest>(raised(X) * raised(X), Axes)), X)
    examples:
      - "(float[2,3,4] X) => (float[2,3,1] Y) { Y = ReduceL2<axes = [-1]>(X) }"
      - {model: "(int32[2,3] X) => (int32[1,1] Y) { Y = ReduceL2(X) }", fires: false}

  - name: reduce-sum-square-to-sum
    doc: ReduceSumSquare from Mul and ReduceSum.
    match: Y = ReduceSumSquare<...rest>(X, Axes?)
    replace: Y = ReduceSum<...rest>(X * X, Axes)
    examples:
      - "(float[2,3,4] X) => (float[2,4] Y) { Y = ReduceSumSquare<axes = [1], keepdims = 0>(X) }"

  - name: reduce-log-sum-to-sum
    doc: ReduceLogSum from ReduceSum and Log.
    match: Y = ReduceLogSum<...rest>(X, Axes?)
    replace: Y = CastLike(Log(ReduceSum<...rest>(raised(X), Axes)), X)
    examples:
      - "(float[2,3,4] X) => (float[2,1,4] Y) { A = Abs(X)  Y = ReduceLogSum<axes = [1]>(A) }"

  - name: reduce-log-sum-exp-to-sum
    doc: ReduceLogSumExp from Exp and Log, after subtracting the largest element if that is finite.
    match: Y = ReduceLogSumExp<keepdims = keep, ...rest>(X, Axes?)
    replace: |
      Peak = ReduceMax<...rest>(raised(X), Axes)
      Shift = Where(Abs(Peak) < inf, Peak, 0)
      Kept = Log(ReduceSum<...rest>(Exp(raised(X) - Shift), Axes)) + Shift
      Y = CastLike(if keep != 0 then Kept else ReduceSum<keepdims = 0, ...rest>(Kept, Axes), X)
    examples:
      - "(float[2,3,4] X) => (float[2,4] Y) { Y = ReduceLogSumExp<axes = [1], keepdims = 0>(X) }"
      - "(float[2,3] X) => (float[1,1] Y) { Y = ReduceLogSumExp(X) }"

  - name: reduce-log-sum-exp-to-clip
    doc: ReduceLogSumExp from Exp and Log, after subtracting the largest element, which a Clip keeps finite.
    match: Y = ReduceLogSumExp<keepdims = keep, ...rest>(X, Axes?)
    where: dtype(raised(X)) == float
    replace: |
      Shift = Clip(ReduceMax<...rest>(raised(X), Axes), -3.4028234663852886e38, 3.4028234663852886e38)
      Kept = Log(ReduceSum<...rest>(Exp(raised(X) - Shift), Axes)) + Shift
      Y = CastLike(if keep != 0 then Kept else ReduceSum<keepdims = 0, ...rest>(Kept, Axes), X)
    examples:
      - "(float[2,3,4] X) => (float[2,4] Y) { Y = ReduceLogSumExp<axes = [1], keepdims = 0>(X) }"
      - {model: "(double[2,3] X) => (double[1,1] Y) { Y = ReduceLogSumExp(X) }", fires: false}

  - name: lp-norm-to-max
    doc: LpNormalization with a floor under the norm, which keeps a row of zeros at zero.
    match: Y = LpNormalization<axis = a, p = p>(X)
    where: p in [1, 2]
    assumes: only a row of zeros has a norm below 1e-18
    replace: |
      Norm = if p == 1 then ReduceL1<axes = [a]>(raised(X)) else ReduceL2<axes = [a]>(raised(X))
      Y = CastLike(raised(X) / Max(Norm, 1e-18), X)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = LpNormalization(X) }"
      - "(float[8,2] X) => (float[8,2] Y) { R = Relu(X)  Y = LpNormalization<p = 1>(R) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = LpNormalization<p = 3>(X) }", fires: false}

  - name: reduce-mean-to-sum
    doc: ReduceMean from ReduceSum.
    match: Y = ReduceMean<keepdims = keep>(X, Axes?)
    where: is_float(X)
    replace: Y = CastLike(ReduceSum<keepdims = keep>(raised(X), Axes) / CastLike(reduced_count(X, Axes), raised(X)), X)
    examples:
      - "(float[2,N,4] X) => (float[2] Y) { Y = ReduceMean<axes = [1, -1], keepdims = 0>(X) }"
      - "(float[2,3] X) => (float[1,1] Y) { Y = ReduceMean(X) }"
      - {model: "(int32[2,3] X) => (int32[1,1] Y) { Y = ReduceMean(X) }", fires: false}

  - name: reduce-sum-to-mean
    doc: ReduceSum over axes of known size from ReduceMean.
    match: Y = ReduceSum<keepdims = keep>(X, Axes?)
    where: is_float(X) and reduced_count(X, Axes) > 0
    replace: Y = CastLike(ReduceMean<keepdims = keep>(raised(X), Axes) * CastLike(reduced_count(X, Axes), raised(X)), X)
    examples:
      - "(float[N,3] X) => (float[N,1] Y) <int64[1] A = {1}> { Y = ReduceSum(X, A) }"
      - {model: "(int32[2,3] X) => (int32[1,1] Y) { Y = ReduceSum(X) }", fires: false}

  - name: reduce-min-to-max
    doc: ReduceMin of floats from ReduceMax.
    match: Y = ReduceMin<...rest>(X, Axes?)
    where: is_float(X)
    replace: Y = Neg(ReduceMax<...rest>(Neg(X), Axes))
    examples:
      - "(float[2,3,4] X) => (float[2,1,4] Y) { Y = ReduceMin<axes = [1]>(X) }"
      - {model: "(int32[2,3] X) => (int32[1,1] Y) { Y = ReduceMin(X) }", fires: false}

  - name: reduce-max-to-min
    doc: ReduceMax of floats from ReduceMin.
    match: Y = ReduceMax<...rest>(X, Axes?)
    where: is_float(X)
    replace: Y = Neg(ReduceMin<...rest>(Neg(X), Axes))
    examples:
      - "(float[2,3,4] X) => (float[2,1,4] Y) { Y = ReduceMax<axes = [1]>(X) }"
      - {model: "(int32[2,3] X) => (int32[1,1] Y) { Y = ReduceMax(X) }", fires: false}

  - name: reduce-mean-to-pool
    doc: ReduceMean over the spatial axes as GlobalAveragePool.
    match: Y = ReduceMean<keepdims = keep>(X, Axes)
    where: are_spatial(Axes, X)
    assumes: only the batch of a pooled tensor may be empty
    replace: Y = if keep != 0 then GlobalAveragePool(X) else Flatten(GlobalAveragePool(X))
    examples:
      - "(float[2,3,4,5] X) => (float[2,3] Y) { Y = ReduceMean<axes = [-1, 2], keepdims = 0>(X) }"
      - {model: "(float[2,3,4,5] X) => (float[2,1,1,5] Y) { Y = ReduceMean<axes = [1, 2]>(X) }", fires: false}

  - name: reduce-mean-to-window
    doc: ReduceMean over spatial axes of known size as AveragePool.
    match: Y = ReduceMean<keepdims = keep>(X, Axes)
    where: is_float(X) and fit_a_window(Axes, X)
    assumes: only the batch of a pooled tensor may be empty
    replace: |
      Kept = AveragePool<kernel_shape = window_of(Axes, X)>(X)
      Y = if keep != 0 then Kept else Squeeze(Kept, Axes)
    examples:
      - "(float[2,3,4,5] X) => (float[2,3,4] Y) { Y = ReduceMean<axes = [-1], keepdims = 0>(X) }"
      - {model: "(float[2,3,N] X) => (float[2,3,1] Y) { Y = ReduceMean<axes = [2]>(X) }", fires: false}

  - name: reduce-max-to-window
    doc: ReduceMax over spatial axes of known size as MaxPool.
    match: Y = ReduceMax<keepdims = keep>(X, Axes)
    where: is_float(X) and fit_a_window(Axes, X)
    assumes: no pooled maximum is NaN or minus infinity, and only the batch may be empty
    replace: |
      Kept = MaxPool<kernel_shape = window_of(Axes, X)>(X)
      Y = if keep != 0 then Kept else Squeeze(Kept, Axes)
    examples:
      - "(float[2,3,4,5] X) => (float[2,3,1,5] Y) { Y = ReduceMax<axes = [2]>(X) }"
      - {model: "(float[2,3,4] X) => (float[2,1,4] Y) { Y = ReduceMax<axes = [1]>(X) }", fires: false}

  - name: global-average-pool-to-reduce
    doc: GlobalAveragePool as ReduceMean.
    match: Y = GlobalAveragePool(X)
    where: rank(X) > 2
    replace: Y = ReduceMean<axes = spatial_axes(X)>(X)
    examples:
      - "(float[2,3,H,W] X) => (float[2,3,1,1] Y) { Y = GlobalAveragePool(X) }"
      - {model: "(float[8] X) => (float[1,2,1] Y) { T = acme.Op(X)  Y = GlobalAveragePool(T) }", fires: false}

  - name: global-max-pool-to-reduce
    doc: GlobalMaxPool as ReduceMax.
    match: Y = GlobalMaxPool(X)
    where: rank(X) > 2
    replace: Y = ReduceMax<axes = spatial_axes(X)>(X)
    examples:
      - "(float[2,3,H,W] X) => (float[2,3,1,1] Y) { Y = GlobalMaxPool(X) }"
      - {model: "(float[8] X) => (float[1,2,1] Y) { T = acme.Op(X)  Y = GlobalMaxPool(T) }", fires: false}

  - name: global-lp-pool-to-reduce
    doc: GlobalLpPool as ReduceL1 or ReduceL2.
    match: Y = GlobalLpPool<p = p>(X)
    where: rank(X) > 2 and p in [1, 2]
    replace: Y = if p == 1 then ReduceL1<axes = spatial_axes(X)>(X) else ReduceL2<axes = spatial_axes(X)>(X)
    examples:
      - "(float[2,3,4,5] X) => (float[2,3,1,1] Y) { Y = GlobalLpPool(X) }"
      - "(float[2,3,4] X) => (float[2,3,1] Y) { Y = GlobalLpPool<p = 1>(X) }"
      - {model: "(float[2,3,4] X) => (float[2,3,1] Y) { Y = GlobalLpPool<p = 3>(X) }", fires: false}

  - name: global-average-pool-to-window
    doc: GlobalAveragePool over a known size as AveragePool.
    match: Y = GlobalAveragePool(X)
    where: rank(X) > 2 and known(dims(X)[2:])
    replace: Y = AveragePool<kernel_shape = dims(X)[2:]>(X)
    examples:
      - "(float[N,3,4,5] X) => (float[N,3,1,1] Y) { Y = GlobalAveragePool(X) }"
      - {model: "(float[2,3,N] X) => (float[2,3,1] Y) { Y = GlobalAveragePool(X) }", fires: false}

  - name: global-max-pool-to-window
    doc: GlobalMaxPool over a known size as MaxPool.
    match: Y = GlobalMaxPool(X)
    where: rank(X) > 2 and known(dims(X)[2:])
    replace: Y = MaxPool<kernel_shape = dims(X)[2:]>(X)
    examples:
      - "(float[N,3,4,5] X) => (float[N,3,1,1] Y) { Y = GlobalMaxPool(X) }"
      - {model: "(float[2,3,N] X) => (float[2,3,1] Y) { Y = GlobalMaxPool(X) }", fires: false}

  - name: reduce-max-to-float
    doc: ReduceMax of bytes or booleans, in float. Without any element, it is the least value of its own type.
    match: Y = ReduceMax<...rest>(X, Axes?)
    where: dtype(X) in [int8, uint8, bool]
    replace: Y = CastLike(Max(ReduceMax<...rest>(Cast<to = float>(X), Axes), if dtype(X) == int8 then -128 else 0), X)
    examples:
      - "(int8[N,3] X) => (int8[1,3] Y) { Y = ReduceMax<axes = [0]>(X) }"
      - "(bool[4,N] X) => (bool[4,1] Y) <int64[1] A = {1}> { Y = ReduceMax(X, A) }"
      - {model: "(int64[N] X) => (int64[1] Y) { Y = ReduceMax(X) }", fires: false}

  - name: reduce-min-to-float
    doc: ReduceMin of bytes or booleans, in float. Without any element, it is the greatest value of its own type.
    match: Y = ReduceMin<...rest>(X, Axes?)
    where: dtype(X) in [int8, uint8, bool]
    replace: Y = CastLike(Min(ReduceMin<...rest>(Cast<to = float>(X), Axes), if dtype(X) == int8 then 127 else if dtype(X) == uint8 then 255 else 1), X)
    examples:
      - "(int8[N,3] X) => (int8[1,3] Y) { Y = ReduceMin<axes = [0]>(X) }"
      - "(bool[4,N] X) => (bool[4,1] Y) <int64[1] A = {1}> { Y = ReduceMin(X, A) }"
      - {model: "(int64[N] X) => (int64[1] Y) { Y = ReduceMin(X) }", fires: false}
