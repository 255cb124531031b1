doc: Opens the normalisations into reductions and arithmetic.
include: [formulas]
define:
  "by_channel(V, X)": if rank(X) > 2 then Reshape(V, [-1, ...copies(1, rank(X) - 2)]) else V
  "in_groups(X, N)": Reshape(X, [0, N, Div(product(dims(X)[1:]), N)])

rules:
  - name: open-layer-norm
    doc: LayerNormalization from ReduceMean and arithmetic.
    match: Y, Mean?, Inverse? = LayerNormalization<axis = a, epsilon = e, stash_type = stash>(X, G, B?)
    replace: |
      W = stashed(X, stash)
      Axes = trailing_axes(a, X)
      Mean = Cast<to = stash>(ReduceMean<axes = Axes>(W))
      Inverse = Cast<to = stash>(Reciprocal(root_mean_square(centred(W, Axes), Axes, e)))
      Y = plus(CastLike(standardised(W, Axes, e), X) * G, B)
    examples:
      - "(float[N,3,8] X, float[8] G, float[8] B) => (float[N,3,8] Y) { Y = LayerNormalization(X, G, B) }"
      - "(float16[2,8] X, float16[8] G) => (float16[2,8] Y) { Y = LayerNormalization(X, G) }"
      - |
        (float[2,3,4] X, float[3,4] G) => (float[2,3,4] Y, float[2,1,1] M, float[2,1,1] I) {
          Y, M, I = LayerNormalization<axis = 1, epsilon = 0.1>(X, G)
        }

  - name: open-rms-norm
    doc: RMSNormalization from ReduceMean and arithmetic.
    match: Y = RMSNormalization<axis = a, epsilon = e, stash_type = stash>(X, G)
    replace: |
      W = stashed(X, stash)
      Y = CastLike(W / root_mean_square(W, trailing_axes(a, X), e), G) * G
    examples:
      - "(float[N,8] X, float[8] G) => (float[N,8] Y) { Y = RMSNormalization(X, G) }"
      - "(float16[2,3,4] X, float16[3,4] G) => (float16[2,3,4] Y) { Y = RMSNormalization<axis = 1>(X, G) }"

  - name: open-group-norm
    doc: GroupNormalization from ReduceMean and arithmetic.
    match: Y = GroupNormalization<num_groups = n, epsilon = e, stash_type = stash>(X, G, B)
    replace: |
      Normal = Reshape(standardised(in_groups(stashed(X, stash), n), [2], e), dims(X))
      Y = CastLike(Normal, X) * by_channel(G, X) + by_channel(B, X)
    examples:
      - |
        (float[N,6,2,3] X, float[6] G, float[6] B) => (float[N,6,2,3] Y) {
          Y = GroupNormalization<num_groups = 2>(X, G, B)
        }

  - name: open-group-norm-18
    doc: The GroupNormalization of opsets 18 to 20, which has one scale and one bias for each group.
    match: Y = GroupNormalization<num_groups = n, epsilon = e>(X, G, B)
    opset: [18, 20]
    where: is_float(X) and (not known(len(G)) or len(G) == n)
    replace: |
      Normal = CastLike(standardised(in_groups(raised(X), n), [2], e), X)
      Y = Reshape(Normal * as_column(G) + as_column(B), dims(X))
    examples:
      - model: |
          (float[2,4,3] X, float[4] G, float[4] B) => (float[2,4,3] Y) {
            Y = GroupNormalization<num_groups = 4>(X, G, B)
          }
        opset: 18
        same_as: "(float[2,4,3] X, float[4] G, float[4] B) => (float[2,4,3] Y) { Y = InstanceNormalization(X, G, B) }"
      - model: "(float[2,4,3] X, float[4] G) => (float[2,4,3] Y) { Y = GroupNormalization<num_groups = 2>(X, G, G) }"
        opset: 18
        same_as: "() => (float Y) { Y = Constant<value = float {0}>() }"
        fires: false

  - name: open-instance-norm
    doc: InstanceNormalization from ReduceMean and arithmetic.
    match: Y = InstanceNormalization<epsilon = e>(X, G, B)
    where: is_float(X) and rank(X) > 2
    replace: |
      Normal = standardised(raised(X), range(2, rank(X)), e)
      Y = CastLike(Normal, X) * by_channel(G, X) + by_channel(B, X)
    examples:
      - "(float[N,3,4,5] X, float[3] G, float[3] B) => (float[N,3,4,5] Y) { Y = InstanceNormalization(X, G, B) }"
      - {model: "(float[8] X) => (float[1,8,2] Y) { T = acme.Op(X)  Y = InstanceNormalization(T, X, X) }", fires: false}

  - name: open-batch-norm
    doc: BatchNormalization for inference, as a shift, a factor and a bias for each channel.
    match: Y = BatchNormalization<epsilon = e, momentum = _>(X, G, B, M, V)
    where: is_float(X)
    replace: |
      W = raised(X)
      Factor = CastLike(G, W) / Sqrt(CastLike(V, W) + e)
      Scaled = (W - by_channel(CastLike(M, W), X)) * by_channel(Factor, X)
      Y = CastLike(Scaled + by_channel(CastLike(B, W), X), X)
    examples:
      - |
        (float[N,2,3] X, float[2] G, float[2] B, float[2] M) => (float[N,2,3] Y) <float[2] V = {4, 0.5}> {
          Y = BatchNormalization(X, G, B, M, V)
        }
      - model: |
          (float[4,2] X, float[2] G, float[2] M) => (float[4,2] Y, float[2] A, float[2] B) {
            Y, A, B = BatchNormalization<training_mode = 1>(X, G, G, M, M)
          }
        fires: false

  - name: open-lp-norm
    doc: LpNormalization from ReduceSum. A row of zeros stays zero.
    match: Y = LpNormalization<axis = a, p = p>(X)
    where: p in [1, 2]
    replace: |
      W = raised(X)
      Norm = if p == 1 then ReduceSum<axes = [a]>(Abs(W)) else Sqrt(ReduceSum<axes = [a]>(W * W))
      Y = CastLike(W / Where(Norm > 0, Norm, Norm + inf), X)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = LpNormalization(X) }"
      - "(float[3,4] X) => (float[3,4] Y) { R = Relu(X)  Y = LpNormalization<p = 1, axis = 0>(R) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = LpNormalization<p = 3>(X) }", fires: false}

  - name: open-mean-variance-norm
    doc: MeanVarianceNormalization from ReduceMean and arithmetic.
    match: Y = MeanVarianceNormalization<axes = a, epsilon = e>(X)
    where: is_float(X)
    replace: |
      Axes = if len(a) > 0 then a else none
      D = centred(raised(X), Axes)
      Y = CastLike(D / (Sqrt(ReduceMean<axes = Axes>(D * D)) + e), X)
    examples:
      - "(float[2,3,4,5] X) => (float[2,3,4,5] Y) { Y = MeanVarianceNormalization(X) }"
      - "(float[3,8] X) => (float[3,8] Y) { Y = MeanVarianceNormalization<axes = [1]>(X) }"
      - model: "(float[8] X) => (float[8] Y) { T = acme.Op(X)  Y = MeanVarianceNormalization<axes = [0]>(T) }"
        fires: false
