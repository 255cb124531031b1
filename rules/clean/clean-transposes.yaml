doc: Removes and joins Transposes, also across the nodes between them.
include: [clean-macros]
define:
  # A node that works on each element of X. Its other inputs are in the list `others`.
  "pointwise(X, F, rest, others)": |
    @F[Abs | Add | Cast | Ceil | Celu | Clip | Cos | Div | Elu | Erf | Exp | Floor | Gelu | HardSigmoid | HardSwish |
       LeakyRelu | Log | Max | Min | Mish | Mul | Neg | Not | Pow | PRelu | Reciprocal | Relu | Round | Selu | Sigmoid |
       Sign | Sin | Softplus | Softsign | Sqrt | Sub | Swish | Tanh | ThresholdedRelu]<...rest>(X, ...others)
  "inverse(Perm)": "[position_of(i, Perm) for i in range(len(Perm))]"
  "undoes(Q, P)": Gather(P, Q) == range(len(P))
  "is_single(C)": not has(C) or all([size == 1 for size in dims(C)])
  # A new copy of a large constant that others read too would bloat the file.
  "can_turn(C, Perm)": |
    not has(C) or (rank(C) == 0 or (is_const(C) and rank(C) <= len(Perm) and (uses(C) == 1 or product(dims(C)) <= 4096)))
  "can_pass(Result, F, others, Perm)": not has(F) or (uses(Result) == 1 and all([can_turn(C, Perm) for C in others]))
  "turned_back(C, Perm)": |
    Full = Reshape<allowzero = 1>(C, [...copies(1, len(Perm) - rank(C)), ...dims(C)])
    if is_single(C) then C else Transpose<perm = inverse(Perm)>(Full)
  "redone(X, F, rest, others, Perm)": if has(F) then @F<...rest>(X, ...[turned_back(C, Perm) for C in others]) else X
  "joined_order(X, P, Q)": permuted(X, Gather(P, Q))

rules:
  - name: drop-transpose
    doc: Removes a Transpose that keeps the order.
    match: Y = Transpose<perm = p>(X)
    where: p == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [0, 1]>(X)  Y = Neg(T) }"
      - fires: false
        model: "(float[2,2] X) => (float[2,2] Y) { T = Transpose<perm = [1, 0]>(X)  Y = Neg(T) }"

  - name: drop-transposes
    doc: Removes a Transpose that undoes another.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    shared: true
    where: Gather(p, q) == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [1, 0]>(X)  U = Transpose<perm = [1, 0]>(T)  Y = Neg(U) }"
      - fires: false
        model: "(float[2,2,2] X) => (float[2,2,2] Y) { T = Transpose<perm = [1, 2, 0]>(X)  U = Transpose<perm = [1, 2, 0]>(T)  Y = Neg(U) }"

  - name: merge-transposes
    doc: Joins two Transposes.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    replace: Y = Transpose<perm = Gather(p, q)>(X)
    examples:
      - "(float[2,3,4] X) => (float[4,2,3] Y) { T = Transpose<perm = [1, 0, 2]>(X)  Y = Transpose(T) }"

  - name: merge-transposes-across
    doc: Joins two Transposes across up to four nodes that work on each element.
    match: |
      T = Transpose<perm = p>(X)
      A = pointwise(T, F1, r1, c1)
      B = pointwise?(A, F2, r2, c2)
      C = pointwise?(B, F3, r3, c3)
      D = pointwise?(C, F4, r4, c4)
      Y = Transpose<perm = q>(D)
    shared: true
    where: |
      (uses(T) == 1 or undoes(q, p)) and
      can_pass(A, F1, c1, p) and can_pass(B, F2, c2, p) and can_pass(C, F3, c3, p) and can_pass(D, F4, c4, p)
    replace: Y = joined_order(redone(redone(redone(redone(X, F1, r1, c1, p), F2, r2, c2, p), F3, r3, c3, p), F4, r4, c4, p), p, q)
    examples:
      - "(float[2,3,4] X) => (float[2,3,4] Y) { T = Transpose<perm = [1, 2, 0]>(X)  R = Relu(T)  Y = Transpose<perm = [2, 0, 1]>(R) }"
      - |
        (float[2,3,4] X) => (float[2,4,3] Y) <float[2] K = {2, -3}, float[4,1] B = {1, 2, 3, 4}> {
          T = Transpose<perm = [1, 2, 0]>(X)  M = Mul(K, T)  S = Sub(M, B)  L = LeakyRelu<alpha = 0.3>(S)
          Y = Transpose<perm = [2, 1, 0]>(L)
        }
      - fires: false
        model: "(float[2,3] X) => (float[2,3] Y, float[3,2] R) { T = Transpose<perm = [1, 0]>(X)  R = Relu(T)  Y = Transpose<perm = [1, 0]>(R) }"

  - name: merge-transposes-across-gate
    doc: Joins two Transposes across the product of a tensor and its own gate.
    match: |
      T = Transpose<perm = p>(X)
      Y = Transpose<perm = q>(T * @F[Sigmoid | HardSigmoid | Tanh]<...rest>(T))
    replace: Y = joined_order(X * @F<...rest>(X), p, q)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [1, 0]>(X)  G = Sigmoid(T)  M = Mul(T, G)  Y = Transpose<perm = [1, 0]>(M) }"

  - name: merge-transposes-across-softmax
    doc: Joins two Transposes across a Softmax.
    match: Y = Transpose<perm = q>(@F[Softmax | LogSoftmax]<axis = a>(Transpose<perm = p>(X)))
    opset: [13, null]
    replace: Y = joined_order(@F<axis = p[a]>(X), p, q)
    examples:
      - "(float[2,3,4] X) => (float[2,3,4] Y) { T = Transpose<perm = [1, 2, 0]>(X)  S = Softmax(T)  Y = Transpose<perm = [2, 0, 1]>(S) }"

  - name: merge-transposes-across-pad
    doc: Joins two Transposes across a Pad with a constant.
    match: Y = Transpose<perm = q>(Pad(Transpose<perm = p>(X), Pads, Value?))
    where: is_const(Pads)
    replace: Y = joined_order(Pad(X, as_list(Gather<axis = 1>(Reshape(Pads, [2, -1]), inverse(p))), Value), p, q)
    examples:
      - |
        (float[2,3,4] X) => (float[5,4,6] Y) <int64[6] P = {1, 0, 3, 0, 2, 0}> {
          T = Transpose<perm = [1, 2, 0]>(X)  S = Pad(T, P)  Y = Transpose<perm = [2, 0, 1]>(S)
        }
      - fires: false
        model: "(float[2,3] X, int64[4] P) => (float[A,B] Y) { T = Transpose<perm = [1, 0]>(X)  S = Pad(T, P)  Y = Transpose<perm = [1, 0]>(S) }"

  - name: sink-transposes
    doc: Transposes the result of an operator once, instead of each of its inputs.
    match: |
      Y = @F[Add | Sub | Mul | Div | Max | Min | Pow | And | Or | Equal | Less | Greater](
        Transpose<perm = p>(A), Transpose<perm = p>(B))
    replace: Y = Transpose<perm = p>(@F(A, B))
    examples:
      - "(float[2,3] A, float[2,1] B) => (float[3,2] Y) { S = Transpose<perm = [1, 0]>(A)  T = Transpose<perm = [1, 0]>(B)  Y = Sub(S, T) }"

  - name: sink-transposes-concat
    doc: Transposes the result of a Concat once, instead of each of its two to four inputs.
    match: |
      Y = Concat<axis = a>(Transpose<perm = p>(A), Transpose<perm = p>(B),
                           (Transpose<perm = p>(C) | none), (Transpose<perm = p>(D) | none))
    replace: Y = Transpose<perm = p>(Concat<axis = p[a]>(A, B, C, D))
    examples:
      - "(float[2,3] A, float[1,3] B) => (float[3,3] Y) { S = Transpose<perm = [1, 0]>(A)  T = Transpose<perm = [1, 0]>(B)  Y = Concat<axis = -1>(S, T) }"

  - name: drop-transposes-of-one-operand
    doc: Transposes the other operand of a sum or a product, instead of one operand there and the result back.
    match: |
      T = Transpose<perm = p>(A)
      B = Transpose?<perm = r>(_)
      M = @F[Add | Mul | Max | Min](T, B)
      Y = Transpose<perm = q>(M)
    shared: true
    where: undoes(q, p) and rank(B) == len(p) and not is_const(B) and uses(M) == 1 and (uses(T) == 1 or has(r))
    replace: Y = @F(A, Transpose<perm = q>(B))
    examples:
      - "(float[2,3] A, float[3,2] B) => (float[2,3] Y) { T = Transpose<perm = [1, 0]>(A)  M = Add(B, T)  Y = Transpose<perm = [1, 0]>(M) }"
      - fires: false
        model: "(float[2,2,2] A, float[2,2,2] B) => (float[2,2,2] Y) { T = Transpose<perm = [1, 2, 0]>(A)  M = Add(B, T)  Y = Transpose<perm = [1, 2, 0]>(M) }"
