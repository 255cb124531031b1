doc: Batching the operators that work on one element, image or row at a time.
include: [batching-macros]
rules:
  - name: batch-unary
    doc: An operator of one element at a time stays.
    match: |
      Y = @F[Abs | Acos | Acosh | Asin | Asinh | Atan | Atanh | BitCast | BitwiseNot | Cast | Ceil | Celu | Cos |
        Cosh | Elu | Erf | Exp | Floor | Gelu | HardSigmoid | HardSwish | Identity | IsInf | IsNaN | LeakyRelu |
        Log | Mish | Neg | Not | RandomNormalLike | RandomUniformLike | Bernoulli | Reciprocal | Relu |
        Round | Selu | Shrink | Sigmoid | Sign | Sin | Sinh | Softplus | Softsign | Sqrt | Swish | Tan |
        Tanh | ThresholdedRelu](X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) { Y = Tanh(X) }"

  - name: batch-prelu
    doc: PRelu stays if its slopes serve each row.
    match: Y = PRelu(X, Slope)
    where: serves_each_row(Slope, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <float[2,1] S = {0.1,0.3}> { Y = PRelu(X, S) }"
      - fires: false
        model: (float[1,2] X) => (float[2] Y) <int64[1] r = {2}, float[2] S = {0.1,0.3}> { R = Reshape(X, r); Y = PRelu(R, S) }

  - name: batch-prelu-rows
    doc: Otherwise it works behind the items' axis, where each item may have its slopes.
    match: Y = PRelu(X, Slope)
    batch:
      inputs: [X, Slope]
      stacked: PRelu(X, raised_to(Slope, rank(X)))
    examples:
      - "(float[1,2] X) => (float[2] Y) <int64[1] r = {2}, float[2] S = {0.1,0.3}> { R = Reshape(X, r); Y = PRelu(R, S) }"
      - "(float[1,2,3] X, float[1,3] S) => (float[1,2,3] Y) { Y = PRelu(X, S) }"

  - name: batch-clip
    doc: Clip stays if its bounds are the same for every item.
    match: Y = Clip(X, low?, high?)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <float a = {0}, float b = {0.5}> { Y = Clip(X, a, b) }"

  - name: batch-clip-own-bounds
    doc: Each item is clipped to its own bounds.
    match: Y = Clip(X, low?, high?)
    batch:
      inputs: [X, low, high]
      stacked: |
        Raised = if has(low) then Max(X, raised_to(low, rank(X))) else X
        if has(high) then Min(Raised, raised_to(high, rank(X))) else Raised
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) { a = ReduceMean<keepdims = 0>(X); Y = Clip(X, a) }"

  - name: batch-dropout
    doc: Dropout stays.
    match: Y, Mask? = Dropout(X, ratio?, training?)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) { Y = Dropout(X) }"

  - name: batch-cast-like
    doc: CastLike stays.
    match: Y = CastLike(X, L)
    batch: {inputs: [X]}
    examples:
      - "(float[1,3] X) => (double[1,3] Y) <double d = {0}> { Y = CastLike(X, d) }"

  - name: batch-cast-like-batch
    doc: A type is the same for every item.
    match: Y = CastLike(X, L)
    batch:
      inputs: [L]
      common: CastLike(X, L)
    examples:
      - "(float[1,3] X) => (float[1,3] Y) <double d = {2}> { k = CastLike(d, X); Y = Mul(X, k) }"

  - name: batch-cast-like-both
    doc: CastLike stays.
    match: Y = CastLike(X, L)
    batch: {inputs: [X, L]}
    examples:
      - "(float[1,3] X, double[1] L) => (double[1,3] Y) { Y = CastLike(X, L) }"

  - name: batch-images
    doc: The first axis of these operators is a batch already.
    match: |
      Y = @F[Conv | ConvTranspose | ConvInteger | QLinearConv | AveragePool | LpPool | MaxPool |
        GlobalAveragePool | GlobalLpPool | GlobalMaxPool | InstanceNormalization | GroupNormalization |
        LRN | DepthToSpace | SpaceToDepth | Col2Im](X, ..._)
    batch: {inputs: [X]}
    examples:
      - "(float[1,1,3] X) => (float[1,1,2] Y) <float[1,1,2] W = {1,2}> { Y = Conv(X, W) }"
      - fires: false
        model: (float[1,1,4] X) => (float[1,1,3] Y, int64[1,1,3] I) { Y, I = MaxPool<kernel_shape = [2]>(X) }

  - name: batch-max-pool-indices
    doc: The indices count through the whole batch, so each item's start is taken off.
    match: Y, At = MaxPool<...rest>(X)
    batch:
      inputs: [X]
      stacked: |
        Largest, Found = MaxPool<...rest>(rows_joined(X))
        [rows_apart(Largest, X), Mod(rows_apart(Found, X), product(dims(X)[1:]))]
    examples:
      - "(float[1,2,4] X) => (float[1,2,3] Y, int64[1,2,3] I) { Y, I = MaxPool<kernel_shape = [2]>(X) }"

  - name: batch-max-unpool
    doc: Without an output shape, each item's start is added to its indices.
    match: Y = MaxUnpool<...rest>(X, At)
    batch:
      inputs: [X, At]
      stacked: |
        Starts = Reshape(Range(0, dim(X, 0), 1) * product(dims(Y)), [-1, ...[1 for size in dims(Y)]])
        rows_apart(MaxUnpool<...rest>(rows_joined(X), rows_joined(At + Starts)), X)
    examples:
      - >
        (float[1,2,4,4] X) => (float[1,2,4,4] Y) { P, I = MaxPool<kernel_shape = [2,2], strides = [2,2]>(X);
        Y = MaxUnpool<kernel_shape = [2,2], strides = [2,2]>(P, I) }

  - name: batch-running-statistics
    doc: Outside training, it stays.
    match: Y = BatchNormalization<training_mode = 0>(X, ..._)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <float[2] a = {1,2}> { Y = BatchNormalization(X, a, a, a, a) }"

  - name: batch-grid-sample
    doc: Each image has its grid.
    match: Y = GridSample(X, G)
    batch: {inputs: [X, G]}
    examples:
      - "(float[1,1,2,2] X, float[1,2,1,2] G) => (float[1,1,2,1] Y) { Y = GridSample(X, G) }"

  - name: batch-layer-normalization
    doc: It stays if it leaves the first axis alone.
    match: Y, Mean?, Inverse? = LayerNormalization<axis = a>(X, G, B?)
    where: past_first(a, X) and serves_each_row(G, X) and (not has(B) or serves_each_row(B, X))
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <float[3] G = {1,2,3}> { Y = LayerNormalization(X, G) }"
      - fires: false
        model: (float[1,2] X) => (float[1,2] Y) <float[1,2] G = {1,2}> { Y = LayerNormalization<axis = 0>(X, G) }

  - name: batch-rms-normalization
    doc: It stays if it leaves the first axis alone.
    match: Y = RMSNormalization<axis = a>(X, G)
    where: past_first(a, X) and serves_each_row(G, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <float[3] G = {1,2,3}> { Y = RMSNormalization(X, G) }"
      - fires: false
        model: (float[1,2] X) => (float[1,2] Y) <float[1,2] G = {1,2}> { Y = RMSNormalization<axis = 0>(X, G) }

  - name: batch-resize
    doc: Resize stays if it leaves the first axis alone.
    match: Y = Resize<axes = a?, coordinate_transformation_mode = mode>(X, roi?, scales?, sizes?)
    where: if has(a) then all_past_first(a, X) else not has(sizes) and scales[0] == 1 and keeps_rows(mode)
    batch: {inputs: [X]}
    examples:
      - "(float[1,1,2,2] X) => (float[1,1,4,4] Y) <float[4] s = {1,1,2,2}> { Y = Resize(X, , s) }"
      - fires: false
        model: (float[1,1,2,2] X) => (float[2,1,2,2] Y) <float[4] s = {2,1,1,1}> { Y = Resize(X, , s) }

  - name: batch-resize-sizes
    doc: The first of the sizes becomes the batch's.
    match: |
      Y = Resize<coordinate_transformation_mode = mode, keep_aspect_ratio_policy = "stretch",
        axes = a?, ...rest>(X, roi?, scales?, sizes)
    where: (not has(a) or a[0] == 0) and sizes[0] == dim(X, 0) and keeps_rows(mode)
    batch:
      inputs: [X]
      joined: |
        Resize<coordinate_transformation_mode = mode, axes = a, ...rest>(X, roi, scales, [dim(X, 0), ...sizes[1:]])
    examples:
      - "(float[1,1,2,2] X) => (float[1,1,4,4] Y) <int64[4] s = {1,1,4,4}> { Y = Resize(X, , , s) }"
      - fires: false
        model: (float[1,1,2,2] X) => (float[2,1,2,2] Y) <int64[4] s = {2,1,2,2}> { Y = Resize(X, , , s) }

  - name: batch-resize-10
    doc: Before opset 11, there are only scales.
    opset: [10, 10]
    match: Y = Resize(X, scales)
    where: scales[0] == 1
    batch: {inputs: [X]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 10]> (float[1,1,2,2] X) => (float[1,1,4,4] Y) <float[4] s = {1,1,2,2}> { Y
        = Resize(X, s) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 10]> (float[1,2] X) => (float[2,2] Y) <float[2] s = {2,1}> { Y =
          Resize(X, s) }

  - name: batch-upsample
    doc: Upsample stays if it leaves the first axis alone.
    opset: [7, 9]
    match: Y = Upsample(X, scales)
    where: scales[0] == 1
    batch: {inputs: [X]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 9]> (float[1,1,2,2] X) => (float[1,1,4,4] Y) <float[4] s = {1,1,2,2}> { Y =
        Upsample(X, s) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 9]> (float[1,2] X) => (float[2,2] Y) <float[2] s = {2,1}> { Y =
          Upsample(X, s) }

  - name: batch-attention
    doc: It stays if one mask serves every item.
    match: Y, Keys?, Values?, Scores? = Attention(Q, K, V, Mask?, PastK?, PastV?, Lengths?)
    where: not has(Mask) or rank(Mask) < 4 or dim(Mask, 0) == 1
    batch: {inputs: [Q, K, V, PastK, PastV, Lengths]}
    examples:
      - "(float[1,2,3,4] X) => (float[1,2,3,4] Y) { Y = Attention(X, X, X) }"
      - fires: false
        model: >
          (float[1,2,1,3,4] X, float[2,1,3,3] M) => (float[2,1,3,4] Y) <int64 z = {0}> { Q = Gather(X, z); Y =
          Attention(Q, Q, Q, M) }

  - name: batch-attention-masks
    doc: Each item has its mask.
    match: Y, Keys?, Values?, Scores? = Attention(Q, K, V, Mask?, PastK?, PastV?, Lengths?)
    where: has(Mask) and rank(Mask) == 4 and dim(Mask, 0) == dim(Q, 0)
    batch: {inputs: [Q, K, V, Mask, PastK, PastV, Lengths]}
    examples:
      - "(float[1,2,3,4] X, float[1,1,3,3] M) => (float[1,2,3,4] Y) { Y = Attention(X, X, X, M) }"
      - fires: false
        model: (float[1,2,3,4] X, float[1,3] M) => (float[1,2,3,4] Y) { Y = Attention(X, X, X, M) }

  - name: batch-rotary-embedding
    doc: The tables are shared, and each item has its positions.
    match: Y = RotaryEmbedding(X, Cos, Sin, At)
    batch: {inputs: [X, At]}
    examples:
      - >
        (float[1,1,2,2] X) => (float[1,1,2,2] Y) <float[2,1] C = {1,0.5}, int64[1,2] P = {1,0}> { Y =
        RotaryEmbedding(X, C, C, P) }

  - name: batch-rotary-angles
    doc: Without positions, each item has its angles.
    match: Y = RotaryEmbedding(X, Cos, Sin, At?)
    where: not has(At)
    batch: {inputs: [X, Cos, Sin]}
    examples:
      - "(float[1,1,2,2] X, float[1,2,1] C) => (float[1,1,2,2] Y) { Y = RotaryEmbedding(X, C, C) }"
      - fires: false
        model: >
          (float[1,1,2,2] X) => (float[1,1,2,2] Y) <float[2,1] C = {1,0.5}, int64[1,2] P = {1,0}> { Y =
          RotaryEmbedding(X, C, C, P) }

  - name: batch-rnn
    doc: The items join the operator's own batch, on its second axis.
    match: Y?, Last? = RNN<layout = 0, ...rest>(X, W, R, B?, Lengths?, H?)
    batch:
      inputs: [X, Lengths, H]
      stacked: |
        All, Final = RNN<...rest>(items_second(X), W, R, B, flat(Lengths), items_second(H))
        [steps_apart(All, X), state_apart(Final, X)]
    examples:
      - >
        (float[1,3,2] X) => (float[1,1,3,1] Y, float[1,3,1] L) <float[1,1,2] W = {-0.2,-0.1}, float[1,1,1] R = {0.5}>
        { Y, L = RNN<hidden_size = 1>(X, W, R) }

  - name: batch-gru
    doc: The items join the operator's own batch, on its second axis.
    match: Y?, Last? = GRU<layout = 0, ...rest>(X, W, R, B?, Lengths?, H?)
    batch:
      inputs: [X, Lengths, H]
      stacked: |
        All, Final = GRU<...rest>(items_second(X), W, R, B, flat(Lengths), items_second(H))
        [steps_apart(All, X), state_apart(Final, X)]
    examples:
      - >
        (float[1,3,2] X) => (float[1,1,3,1] Y, float[1,3,1] L) <float[1,3,2] W = {-0.2,-0.1,0.0,0.1,0.2,-0.2},
        float[1,3,1] R = {0.5,0.5,0.5}> { Y, L = GRU<hidden_size = 1>(X, W, R) }

  - name: batch-lstm
    doc: The items join the operator's own batch, on its second axis.
    match: Y?, Last?, Cell? = LSTM<layout = 0, ...rest>(X, W, R, B?, Lengths?, H?, C?, P?)
    batch:
      inputs: [X, Lengths, H, C]
      stacked: |
        All, Final, Kept = LSTM<...rest>(items_second(X), W, R, B, flat(Lengths), items_second(H), items_second(C), P)
        [steps_apart(All, X), state_apart(Final, X), state_apart(Kept, X)]
    examples:
      - >
        (float[1,3,2] X) => (float[3,1,1,1] Y, float[1,1,1] L) <float[1,4,2] W =
        {-0.2,-0.1,0.0,0.1,0.2,-0.2,-0.1,0.0}, float[1,4,1] R = {0.5,0.5,0.5,0.5}> { T = Transpose<perm = [1,0,2]>(X);
        Y, L = LSTM<hidden_size = 1>(T, W, R) }
