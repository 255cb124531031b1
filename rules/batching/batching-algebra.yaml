doc: Batching products, and the operators that work along an axis.
include: [batching-macros]
rules:
  - name: batch-matmul-left
    doc: It stays if one right side serves every row.
    match: Y = MatMul(A, B)
    where: rank(A) >= 2 and (rank(B) <= 2 or serves_each_row(B, A))
    batch: {inputs: [A]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,1] Y) <float[3,1] W = {1,2,3}> { Y = MatMul(X, W) }"
      - fires: false
        model: (float[1,2,3] X, float[2,3,1] W) => (float[2,2,1] Y) { Y = MatMul(X, W) }

  - name: batch-matmul-right
    doc: It stays if one left side serves every matrix.
    match: Y = MatMul(A, B)
    where: rank(B) > 2 and serves_each_row(A, B)
    batch: {inputs: [B]}
    examples:
      - "(float[1,2,3] X) => (float[1,1,3] Y) <float[1,2] W = {1,2}> { Y = MatMul(W, X) }"
      - fires: false
        model: (float[1,2] X, float[3,1] W) => (float[3,2] Y) { Y = MatMul(W, X) }

  - name: batch-matmul-both
    doc: It stays if the first axes pair up.
    match: Y = MatMul(A, B)
    where: rank(A) > 2 and rank(A) == rank(B) and dim(A, 0) == dim(B, 0)
    batch: {inputs: [A, B]}
    examples:
      - "(float[1,2,2] X) => (float[1,2,2] Y) { Y = MatMul(X, X) }"
      - fires: false
        model: (float[1,1] X) => (float[1,1] Y) { Y = MatMul(X, X) }

  - name: batch-matmul-vector
    doc: The items' vectors are the rows of a matrix.
    match: Y = MatMul(A, B)
    where: rank(A) == 1 and rank(B) <= 2
    batch:
      inputs: [A]
      stacked: MatMul(A, B)
    examples:
      - >
        (float[1,2] X) => (float[1] Y) <int64[1] s = {2}, float[2,1] W = {1,2}> { V = Reshape(X, s); Y = MatMul(V, W)
        }
      - fires: false
        model: (float[1] X, float[2,1,3] W) => (float[2,3] Y) { Y = MatMul(X, W) }

  - name: batch-matmul-matrix
    doc: One matrix multiplies each item's.
    match: Y = MatMul(A, B)
    where: rank(A) <= 2 and rank(B) == 2
    batch:
      inputs: [B]
      stacked: MatMul(A, B)
    examples:
      - >
        (float[1,3,2] X) => (float[1,2] Y) <int64[2] r = {3,2}, float[1,3] W = {1,2,3}> { R = Reshape(X, r); Y =
        MatMul(W, R) }
      - fires: false
        model: (float[1,2] X, float[2,3,1] W) => (float[2,3,2] Y) { Y = MatMul(W, X) }

  - name: batch-matmul
    doc: Vectors become matrices, and the ranks are made equal.
    match: Y = MatMul(A, B)
    batch:
      inputs: [A, B]
      stacked: |
        Left = if rank(A) == 2 then Unsqueeze(A, [1]) else A
        Right = if rank(B) == 2 then Unsqueeze(B, [2]) else B
        Product = MatMul(raised_to(Left, rank(Right)), raised_to(Right, rank(Left)))
        Lean = if rank(A) == 2 then Squeeze(Product, [-2]) else Product
        if rank(B) == 2 then Squeeze(Lean, [-1]) else Lean
    examples:
      - >
        (float[1,3,2] X) => (float[1,3,3] Y) <int64[2] r = {3,2}> { R = Reshape(X, r); T = Transpose(R); Y = MatMul(X,
        T) }
      - "(float[1,2] X) => (float Y) <int64[1] s = {2}> { V = Reshape(X, s); Y = MatMul(V, V) }"

  - name: batch-gemm
    doc: It stays if the items are rows of A.
    match: Y = Gemm<transA = 0>(A, B, C?)
    where: not has(C) or rank(C) < 2 or dim(C, 0) == 1
    batch: {inputs: [A]}
    examples:
      - "(float[1,2] X) => (float[1,1] Y) <float[2,1] W = {1,2}, float[1] C = {3}> { Y = Gemm(X, W, C) }"
      - fires: false
        model: >
          (float[1,3,2] X, float[2,2] W, float[3,2] C) => (float[3,2] Y) <int64 z = {0}> { A = Gather(X, z); Y =
          Gemm(A, W, C) }

  - name: batch-gemm-general
    doc: Otherwise it becomes a MatMul.
    match: Y = Gemm<alpha = a, beta = b, transA = s, transB = t>(A, B, C?)
    batch:
      inputs: [A, B, C]
      stacked: |
        Left = if s == 0 then A else Transpose<perm = [0, 2, 1]>(A)
        Right = if t == 0 then B else Transpose<perm = [0, 2, 1]>(B)
        Product = if a == 1 then MatMul(Left, Right) else a * MatMul(Left, Right)
        if has(C) and b != 0 then Product + raised_to(if b == 1 then C else b * C, 3) else Product
    examples:
      - >
        (float[1,3,2] X) => (float[2,2] Y) <int64[2] r = {3,2}, float[2] C = {1,2}> { R = Reshape(X, r); Y =
        Gemm<transA = 1, alpha = 2.0>(R, R, C) }

  - name: batch-along-axis
    doc: An operator with an axis stays if it leaves the first axis alone.
    match: Y = @F[Softmax | LogSoftmax | Hardmax | LpNormalization | ArgMax | ArgMin]<axis = a>(X)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) { Y = Softmax<axis = 2>(X) }"
      - fires: false
        model: (float[1,3] X) => (float[1,3] Y) { Y = Softmax<axis = -2>(X) }

  - name: batch-along-axis-first
    doc: Otherwise it works behind the items' axis.
    match: Y = @F[Softmax | LogSoftmax | Hardmax | LpNormalization | ArgMax | ArgMin]<axis = a, ...rest>(X)
    batch:
      inputs: [X]
      stacked: |
        @F<axis = behind(a), ...rest>(X)
    examples:
      - "(float[1,3,2] X) => (int64[1,2] Y) <int64[2] r = {3,2}> { R = Reshape(X, r); Y = ArgMax(R) }"

  - name: batch-softmax-12
    doc: Before opset 13 it works on all axes from one on.
    opset: [null, 12]
    match: Y = @F[Softmax | LogSoftmax | Hardmax]<axis = a>(X)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - '<ir_version: 8, opset_import: ["": 11]> (float[1,2,3] X) => (float[1,2,3] Y) { Y = Softmax(X) }'
      - fires: false
        model: |
          <ir_version: 8, opset_import: ["": 11]> (float[1,3] X) => (float[1,3] Y) { Y = Softmax<axis = 0>(X) }

  - name: batch-reduce
    doc: A reduction stays if it leaves the first axis alone.
    match: |
      Y = @F[ReduceL1 | ReduceL2 | ReduceLogSum | ReduceLogSumExp | ReduceMax | ReduceMean | ReduceMin |
        ReduceProd | ReduceSum | ReduceSumSquare](X, a?)
    where: has(a) and len(a) > 0 and all_past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,1] Y) <int64[1] a = {2}> { Y = ReduceSum(X, a) }"
      - fires: false
        model: (float[1,2,3] X) => (float Y) { Y = ReduceMax<keepdims = 0>(X) }

  - name: batch-reduce-first
    doc: Otherwise it works behind the items' axis.
    match: |
      Y = @F[ReduceL1 | ReduceL2 | ReduceLogSum | ReduceLogSumExp | ReduceMax | ReduceMean | ReduceMin |
        ReduceProd | ReduceSum | ReduceSumSquare]<keepdims = k>(X, a?)
    where: rank(X) > 0
    batch:
      inputs: [X]
      stacked: |
        @F<keepdims = k>(X, if has(a) and len(a) > 0 then all_behind(a) else range(1, rank(X)))
    examples:
      - "(float[1,2,3] X) => (float Y) { Y = ReduceMax<keepdims = 0>(X) }"
      - fires: false
        model: (float[1] X) => (float Y) { S = Squeeze(X); Y = ReduceMax(S) }

  - name: batch-cumsum
    doc: CumSum and CumProd stay if they leave the first axis alone.
    match: Y = @F[CumSum | CumProd]<exclusive = e, reverse = r>(X, a)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) <int64 a = {1}> { Y = CumSum(X, a) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[3,2] Y) <int64[2] r = {3,2}, int64 a = {0}> { R = Reshape(X, r); Y = CumSum(R, a)
          }

  - name: batch-cumsum-first
    doc: Otherwise it works behind the items' axis.
    match: Y = @F[CumSum | CumProd]<exclusive = e, reverse = r>(X, a)
    batch:
      inputs: [X]
      stacked: '@F<exclusive = e, reverse = r>(X, behind(a))'
    examples:
      - "(float[1,3,2] X) => (float[3,2] Y) <int64[2] r = {3,2}, int64 a = {0}> { R = Reshape(X, r); Y = CumSum(R, a) }"

  - name: batch-topk
    doc: TopK stays if it leaves the first axis alone.
    match: Y, At = TopK<axis = a, largest = l, sorted = s>(X, k)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,4] X) => (float[1,2] Y, int64[1,2] I) <int64[1] k = {2}> { Y, I = TopK(X, k) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[2,2] Y, int64[2,2] I) <int64[2] r = {3,2}, int64[1] k = {2}> { R = Reshape(X, r);
          Y, I = TopK<axis = 0>(R, k) }

  - name: batch-topk-first
    doc: Otherwise it works behind the items' axis.
    match: Y, At = TopK<axis = a, largest = l, sorted = s>(X, k)
    batch:
      inputs: [X]
      stacked: |
        Best, Places = TopK<axis = behind(a), largest = l, sorted = s>(X, k)
        [Best, Places]
    examples:
      - >
        (float[1,3,2] X) => (float[2,2] Y, int64[2,2] I) <int64[2] r = {3,2}, int64[1] k = {2}> { R = Reshape(X, r);
        Y, I = TopK<axis = 0>(R, k) }
