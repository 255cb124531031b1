doc: Derivatives of arithmetic, with broadcasting, and of matrix products.
include: [derivatives-macros]
define:
  "shared_among(G, Y, Xs)": |
    Hits = [CastLike(X == Y, Y) for X in Xs]
    Share = G / Sum(...Hits)
    [sum_to(Share * Hits[i], Xs[i]) for i in range(len(Xs))]
  "turned(M)": Transpose<perm = [...range(rank(M) - 2), rank(M) - 1, rank(M) - 2]>(M)
  # G with the axes back that MatMul drops for a vector.
  "as_product(G, A, B)": |
    Wide = if rank(B) == 1 then Unsqueeze(G, [rank(G)]) else G
    if rank(A) == 1 then Unsqueeze(Wide, [rank(Wide) - 1]) else Wide
rules:
  - name: grad-add
    doc: Each operand gets the gradient, summed over what it was broadcast along.
    match: Y = A + B
    grad:
      A: sum_to(Y_grad, A)
      B: sum_to(Y_grad, B)
    examples:
      - "(float[2,1,3] A, float[4,1] B) => (float[2,4,3] Y) { Y = Add(A, B) }"
      - "(float[N,3] A, float[M,1] B) => (float[K,3] Y) { Y = Add(A, B) }"
      - "(float[N,3] A, float B) => (float[N,3] Y) { Y = Add(A, B) }"

  - name: grad-sub
    doc: As for Add, with the sign of the second operand turned.
    match: Y = A - B
    grad:
      A: sum_to(Y_grad, A)
      B: Neg(sum_to(Y_grad, B))
    examples:
      - "(float[2,1,3] A, float[4,1] B) => (float[2,4,3] Y) { Y = Sub(A, B) }"

  - name: grad-mul
    doc: The product rule.
    match: Y = A * B
    grad:
      A: sum_to(Y_grad * B, A)
      B: sum_to(Y_grad * A, B)
    examples:
      - "(float[2,1,3] A, float[4,1] B) => (float[2,4,3] Y) { Y = Mul(A, B) }"
      - "(float[2,3] X) => (float[2,3] Y) { Y = Mul(X, X) }"

  - name: grad-div
    doc: The quotient rule.
    match: Y = A / B
    grad:
      A: sum_to(Y_grad / B, A)
      B: Neg(sum_to(Y_grad / B * Y, B))
    examples:
      - "(float[2,3] A, float[3] B) => (float[2,3] Y) { E = Exp(B) Y = Div(A, E) }"

  - name: grad-pow
    doc: Powers. An exponent of 0, and a base of 0, give slopes of 0 instead of NaN.
    match: Y = Pow(A, B)
    grad:
      A: |
        E = CastLike(B, A)
        sum_to(Y_grad * E * Pow(A, Where(E == 0, 1, E - 1)), A)
      B: CastLike(sum_to(Y_grad * Y * Log(Where(A == 0, 1, A)), B), B)
    examples:
      - "(float[2,3] A, float[3] B) => (float[2,3] Y) { E = Sigmoid(A) Y = Pow(E, B) }"
      - "(float[2,3] X) => (float[2,3] Y) <int64[3] e = {0,2,3}> { Y = Pow(X, e) }"

  - name: grad-sum
    doc: Each operand gets the gradient.
    match: Y = Sum(...Xs)
    grad:
      Xs: "[sum_to(Y_grad, X) for X in Xs]"
    examples:
      - "(float[2,3] A, float[3] B, float[2,1] C) => (float[2,3] Y) { Y = Sum(A, B, C) }"

  - name: grad-mean
    doc: Each operand gets an equal part of the gradient.
    match: Y = Mean(...Xs)
    grad:
      Xs: "[sum_to(Y_grad / CastLike(len(Xs), Y), X) for X in Xs]"
    examples:
      - "(float[3] A, float[3] B) => (float[3] Y) { Y = Mean(A, B, A) }"

  - name: grad-max
    doc: The largest operand gets the gradient, and equal ones share it.
    match: Y = Max(...Xs)
    grad:
      Xs: shared_among(Y_grad, Y, Xs)
    examples:
      - "(float[2,3] A, float[3] B, float[2,1] C) => (float[2,3] Y) { Y = Max(A, B, C) }"

  - name: grad-min
    doc: The smallest operand gets the gradient, and equal ones share it.
    match: Y = Min(...Xs)
    grad:
      Xs: shared_among(Y_grad, Y, Xs)
    examples:
      - "(float[2,3] A, float[3] B, float[2,1] C) => (float[2,3] Y) { Y = Min(A, B, C) }"

  - name: grad-where
    doc: The chosen operand gets the gradient.
    match: Y = Where(C, A, B)
    grad:
      A: sum_to(Where(C, Y_grad, 0), A)
      B: sum_to(Where(C, 0, Y_grad), B)
    examples:
      - "(float[2,3] A, float[3] B) => (float[2,3] Y) { C = Less(A, B) Y = Where(C, A, B) }"

  - name: grad-clip
    doc: The input gets the gradient within the bounds and on them, and a bound gets it where it holds.
    match: Y = Clip(X, Low?, High?)
    grad:
      X: Where(X == Y, Y_grad, 0)
      Low: |
        Raised = if has(High) then X < Low and not High < Low else X < Low
        sum_to(Where(Raised, Y_grad, 0), Low)
      High: |
        Lowered = if has(Low) then (X > High or High < Low) and not X == Y else X > High
        sum_to(Where(Lowered, Y_grad, 0), High)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) <float a = {-0.5}, float b = {0.7}> { Y = Clip(X, a, b) }"
      - "(float[3,4] X, float A, float B) => (float[3,4] Y, float[3,4] Z) { Y = Clip(X, A, B) Z = Clip(X, B, A) }"

  - name: grad-matmul
    doc: Matrix products of any ranks. A vector counts as a matrix of one row or column.
    match: Y = MatMul(A, B)
    where: known(rank(A)) and known(rank(B))
    grad:
      A: |
        G = as_product(Y_grad, A, B)
        Product = MatMul(G, if rank(B) == 1 then Unsqueeze(B, [0]) else turned(B))
        D = sum_to(Product, if rank(A) == 1 then Unsqueeze(A, [0]) else A)
        if rank(A) == 1 then Squeeze(D, [0]) else D
      B: |
        G = as_product(Y_grad, A, B)
        Product = MatMul(if rank(A) == 1 then Unsqueeze(A, [1]) else turned(A), G)
        D = sum_to(Product, if rank(B) == 1 then Unsqueeze(B, [1]) else B)
        # One product over all the rows, instead of one for each matrix of the batch and then their sum.
        Stacked = MatMul(turned(Flatten<axis = rank(A) - 1>(A)), Flatten<axis = rank(A) - 1>(Y_grad))
        if rank(B) == 1 then Squeeze(D, [1]) else if rank(B) == 2 and rank(A) > 2 then Stacked else D
    examples:
      - "(float[N,3] A, float[3,4] B) => (float[N,4] Y) { Y = MatMul(A, B) }"
      - "(float[N,2,3] A, float[3,4] B) => (float[N,2,4] Y) { Y = MatMul(A, B) }"
      - "(float[2,1,2,3] A, float[3,3,4] B) => (float[2,3,2,4] Y) { Y = MatMul(A, B) }"
      - "(float[3] A, float[2,3,4] B) => (float[2,4] Y) { Y = MatMul(A, B) }"
      - "(float[2,4,3] A, float[3] B) => (float[2,4] Y) { Y = MatMul(A, B) }"
      - "(float[3] A, float[3] B) => (float Y) { Y = MatMul(A, B) }"
      - {model: "(float[2,2] X) => (float[2,2] Y) { T = acme.Op(X)  Y = MatMul(T, X) }", fires: false}

  - name: grad-gemm
    doc: Gemm, with its factors and transpositions.
    match: Y = Gemm<alpha = a, beta = b, transA = ta, transB = tb>(A, B, C?)
    where: not known(rank(A)) or rank(A) == 2
    grad:
      A: |
        Plain = Gemm<alpha = a, transB = if tb == 0 then 1 else 0>(Y_grad, B)
        if ta == 0 then Plain else Gemm<alpha = a, transA = tb, transB = 1>(B, Y_grad)
      B: |
        Plain = Gemm<alpha = a, transA = if ta == 0 then 1 else 0>(A, Y_grad)
        if tb == 0 then Plain else Gemm<alpha = a, transA = 1, transB = ta>(Y_grad, A)
      C: if b == 1 then sum_to(Y_grad, C) else sum_to(Y_grad, C) * b
    examples:
      - "(float[N,3] A, float[3,4] B, float[4] C) => (float[N,4] Y) { Y = Gemm<alpha = 0.5, beta = 2.0>(A, B, C) }"
      - "(float[3,2] A, float[4,3] B) => (float[2,4] Y) { Y = Gemm<transA = 1, transB = 1>(A, B) }"
      - {model: "(float[2,3,4] A, float[4,5] B) => (float[2,3,5] Y) { Y = Gemm(A, B) }", fires: false}
