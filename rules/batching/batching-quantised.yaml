doc: Batching quantised operators.
include: [batching-macros]
rules:
  - name: batch-quantize
    doc: It stays if the scales do not vary along the first axis.
    match: Y = @F[QuantizeLinear | DequantizeLinear]<axis = a, block_size = 0>(X, scale, zero?)
    where: rank(scale) == 0 or dims(scale) == [1] or past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (uint8[1,2,3] Y) <float s = {0.1}> { Y = QuantizeLinear(X, s) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (uint8[3,2] Y) <int64[2] r = {3,2}, float[3] s = {0.1,0.2,0.3}> { R = Reshape(X, r); Y =
          QuantizeLinear<axis = 0>(R, s) }

  - name: batch-quantize-first
    doc: Otherwise it works behind the items' axis.
    match: Y = @F[QuantizeLinear | DequantizeLinear]<axis = a, block_size = 0, ...rest>(X, scale, zero?)
    batch:
      inputs: [X]
      stacked: |
        @F<axis = behind(a), ...rest>(X, scale, zero)
    examples:
      - >
        (float[1,3,2] X) => (uint8[3,2] Y) <int64[2] r = {3,2}, float[3] s = {0.1,0.2,0.3}> { R = Reshape(X, r); Y =
        QuantizeLinear<axis = 0>(R, s) }

  - name: batch-dynamic-quantize
    doc: Each item has its own range, as it has alone.
    match: Y, scale, zero = DynamicQuantizeLinear(X)
    where: rank(X) > 0
    batch:
      inputs: [X]
      stacked: |
        Low = Min(ReduceMin(X, range(1, rank(X))), 0)
        Span = Max(ReduceMax(X, range(1, rank(X))), 0) - Low
        Step = Where(Span > 0, Span / 255, 1)
        Zero = Round(Clip(-Low / Step, 0, 255))
        Levels = Cast<to = uint8>(Clip(Round(X / Step) + Zero, 0, 255))
        [Levels, flat(Step), flat(Cast<to = uint8>(Zero))]
    examples:
      - "(float[1,2,3] X) => (uint8[1,2,3] Q, float s, uint8 z) { Q, s, z = DynamicQuantizeLinear(X) }"
      - fires: false
        model: (float[1] X) => (uint8 Y) { S = Squeeze(X); Y, s, z = DynamicQuantizeLinear(S) }

  - name: batch-matmul-integer
    doc: It stays if the rows share a zero point.
    match: Y = MatMulInteger(A, B, zero?, other?)
    where: rank(A) >= 2 and rank(B) == 2 and (not has(zero) or rank(zero) == 0 or dims(zero) == [1])
    batch: {inputs: [A]}
    examples:
      - "(uint8[1,2] X) => (int32[1,1] Y) <uint8[2,1] W = {1,2}> { Y = MatMulInteger(X, W) }"
      - fires: false
        model: (uint8[1,2] X, uint8[3,2,1] W) => (int32[3,1,1] Y) { Y = MatMulInteger(X, W) }

  - name: batch-matmul-integer-zeros
    doc: Each item's zero point is taken off afterwards.
    match: Y = MatMulInteger(A, B, zero, other?)
    where: rank(A) >= 2 and rank(B) == 2 and rank(zero) == 0
    batch:
      inputs: [A, zero]
      stacked: |
        Sums = MatMulInteger(Expand(CastLike(1, A), [1, dim(B, 0)]), B, none, other)
        MatMulInteger(A, B, none, other) - raised_to(Cast<to = int32>(zero), rank(A)) * Sums
    examples:
      - >
        (float[1,2] X) => (int32[1,1] Y) <uint8[2,1] W = {1,2}> { Q, s, z = DynamicQuantizeLinear(X); Y =
        MatMulInteger(Q, W, z) }
      - fires: false
        model: (uint8[1,2] X, uint8[3,2,1] W, uint8 z) => (int32[3,1,1] Y) { Y = MatMulInteger(X, W, z) }

  - name: batch-conv-integer-zeros
    doc: Each item's zero point is taken off afterwards.
    match: Y = ConvInteger<...rest>(X, W, zero, other?)
    where: dim(X, 0) == 1 and rank(zero) == 0
    batch:
      inputs: [X, zero]
      joined: |
        Sums = ConvInteger<...rest>(Expand(CastLike(1, X), [1, ...dims(X)[1:]]), W, none, other)
        ConvInteger<...rest>(X, W, none, other) - raised_to(Cast<to = int32>(zero), rank(X)) * Sums
    examples:
      - >
        (float[1,1,2,2] X) => (int32[1,1,2,3] Y) <uint8[1,1,1,2] W = {1,2}> { Q, s, z = DynamicQuantizeLinear(X); Y =
        ConvInteger<pads = [0,1,0,1]>(Q, W, z) }
      - fires: false
        model: (uint8[1,1,2,2] X, uint8[2,1,1,1] W, uint8[1] z) => (int32[1,2,2,2] Y) { Y = ConvInteger(X, W, z) }

  - name: batch-qlinear-matmul
    doc: It stays if one right side serves every row.
    match: Y = QLinearMatMul(A, scale, _, B, _, _, out, _)
    where: rank(A) >= 2 and rank(B) == 2 and is_single(scale) and is_single(out)
    batch: {inputs: [A]}
    examples:
      - >
        (uint8[1,2] X) => (uint8[1,1] Y) <uint8[2,1] W = {1,2}, float s = {0.5}, uint8 z = {0}> { Y = QLinearMatMul(X,
        s, z, W, s, z, s, z) }
      - fires: false
        model: >
          (uint8[1,2] X, uint8[3,2,1] W, float s, uint8 z) => (uint8[3,1,1] Y) { Y = QLinearMatMul(X, s, z, W, s, z,
          s, z) }

  - name: batch-qlinear-matmul-both
    doc: It stays if the first axes pair up.
    match: Y = QLinearMatMul(A, scale, _, B, other, _, out, _)
    where: |
      rank(A) > 2 and rank(A) == rank(B) and dim(A, 0) == dim(B, 0) and
        is_single(scale) and is_single(other) and is_single(out)
    batch: {inputs: [A, B]}
    examples:
      - >
        (uint8[1,2,2] X) => (uint8[1,2,2] Y) <float s = {0.5}, uint8 z = {0}> { Y = QLinearMatMul(X, s, z, X, s, z, s,
        z) }
      - fires: false
        model: (uint8[1,1] X, float s, uint8 z) => (uint8[1,1] Y) { Y = QLinearMatMul(X, s, z, X, s, z, s, z) }

  - name: batch-microsoft-images
    doc: These work on one element or image at a time.
    match: |
      Y = @F[com.microsoft.QLinearSigmoid | com.microsoft.QLinearLeakyRelu |
        com.microsoft.QLinearGlobalAveragePool | com.microsoft.QLinearAveragePool | com.microsoft.Gelu |
        com.microsoft.QuickGelu](X, ..._)
    batch: {inputs: [X]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,2] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearSigmoid(X, s, z, s, z) }

  - name: batch-qlinear-left
    doc: It stays if B serves every row.
    match: Y = @F[com.microsoft.QLinearAdd | com.microsoft.QLinearMul](A, _, za?, B, ..._)
    where: serves_each_row(B, A)
    batch: {inputs: [A]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,2] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearAdd(X, s, z, z, s, z, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X, uint8[3,2] W, float s, uint8 z)
          => (uint8[3,2] Y) { Y = com.microsoft.QLinearAdd(X, s, z, W, s, z, s, z) }

  - name: batch-qlinear-right
    doc: It stays if A serves every row.
    match: Y = @F[com.microsoft.QLinearAdd | com.microsoft.QLinearMul](A, _, za?, B, ..._)
    where: serves_each_row(A, B)
    batch: {inputs: [B]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,2] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearAdd(z, s, z, X, s, z, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X, uint8[3,2] W, float s, uint8 z)
          => (uint8[3,2] Y) { Y = com.microsoft.QLinearAdd(W, s, z, X, s, z, s, z) }

  - name: batch-qlinear-both
    doc: It stays if the first axes pair up.
    match: Y = @F[com.microsoft.QLinearAdd | com.microsoft.QLinearMul](A, _, za?, B, ..._)
    where: rank(A) == rank(B) and (rank(A) == 0 or dim(A, 0) == dim(B, 0))
    batch: {inputs: [A, B]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,2] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearAdd(X, s, z, X, s, z, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X, uint8[1] W, float s, uint8 z) =>
          (uint8[1,2] Y) { Y = com.microsoft.QLinearAdd(X, s, z, W, s, z, s, z) }

  - name: batch-qlinear-softmax
    doc: It stays if it leaves the first axis alone.
    match: Y = com.microsoft.QLinearSoftmax<axis = a?>(X, ..._)
    where: past_first(if has(a) then a else -1, X)
    batch: {inputs: [X]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,2] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearSoftmax<opset = 13>(X, s, z, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1] X, float s, uint8 z) => (uint8[1] Y) {
          Y = com.microsoft.QLinearSoftmax<opset = 13>(X, s, z, s, z) }

  - name: batch-qlinear-concat
    doc: It stays if it leaves the first axis alone.
    match: Y = com.microsoft.QLinearConcat<axis = a>(_, _, A, _, _, B, _, _)
    where: past_first(a, A)
    batch: {inputs: [A, B]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (uint8[1,4] Y) <float s = {0.5},
        uint8 z = {3}> { Y = com.microsoft.QLinearConcat<axis = 1>(s, z, X, s, z, X, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1] X, float s, uint8 z) => (uint8[2] Y) {
          Y = com.microsoft.QLinearConcat<axis = 0>(s, z, X, s, z, X, s, z) }

  - name: batch-qgemm
    doc: It stays if the items are rows of A.
    match: Y = com.microsoft.QGemm<transA = t?>(A, _, _, _, _, _, C?, scale?, zero?)
    where: (not has(t) or t == 0) and (not has(C) or rank(C) < 2 or dim(C, 0) == 1)
    batch: {inputs: [A]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X) => (float[1,1] Y) <float s = {0.5},
        uint8 z = {3}, uint8[2,1] W = {1,9}> { Y = com.microsoft.QGemm(X, s, z, W, s, z) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (uint8[1,2] X, float s, uint8 z) => (float[2,1]
          Y) <uint8[1,1] W = {9}> { Y = com.microsoft.QGemm<transA = 1>(X, s, z, W, s, z) }

  - name: batch-matmul-nbits
    doc: The weights serve every row.
    match: Y = com.microsoft.MatMulNBits(A, ..._)
    where: rank(A) >= 2
    batch: {inputs: [A]}
    examples:
      - >
        <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (float[1,16] X) => (float[1,1] Y) <uint8[1,1,8] W
        = {1,2,3,4,5,6,7,8}, float[1] s = {0.5}> { Y = com.microsoft.MatMulNBits<K = 16, N = 1, bits = 4, block_size =
        16>(X, W, s) }
      - fires: false
        model: >
          <ir_version: 8, opset_import: ["": 17, "com.microsoft": 1]> (float[1] X, uint8[2,1,8] W, float[2] s) =>
          (float[2] Y) { Y = com.microsoft.MatMulNBits<K = 1, N = 2, bits = 4, block_size = 16>(X, W, s) }
