doc: Removes arithmetic and logic that changes nothing.
include: [clean-macros]
define:
  "is_neutral(C, N, X, Y)": is_const(C) and all(C == N) and (rank(C) == 0 or same_shape(X, Y))

rules:
  - name: drop-times-one
    doc: Removes a multiplication by one, unless it broadcasts.
    match: Y = X * C
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Mul(X, C)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Mul(X, C)  Y = Neg(T) }"

  - name: drop-divide-by-one
    doc: Removes a division by one, unless it broadcasts.
    match: Y = X / C
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Div(X, C)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Div(X, C)  Y = Neg(T) }"

  - name: drop-plus-zero
    doc: Removes an addition of zero, unless it broadcasts.
    match: Y = X + C
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Add(X, C)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Add(X, C)  Y = Neg(T) }"

  - name: drop-minus-zero
    doc: Removes a subtraction of zero, unless it broadcasts.
    match: Y = X - C
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Sub(X, C)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[N,2] Y) <float[2] C = {0, 0}> { T = Sub(X, C)  Y = Neg(T) }"

  - name: drop-power-one
    doc: Removes a power of one, unless it broadcasts.
    match: Y = Pow(X, C)
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Pow(X, C)  Y = Neg(T) }"
      - fires: false
        model: "(float[N,M] X) => (float[N,2] Y) <float[2] C = {1, 1}> { T = Pow(X, C)  Y = Neg(T) }"

  - name: drop-and-true
    doc: Removes an And with true, unless it broadcasts.
    match: Y = And(X, C)
    where: is_neutral(C, 1, X, Y)
    replace: Y = X
    examples:
      - "(bool[N,2] X) => (bool[N,2] Y) <bool[2] C = {1, 1}> { T = And(X, C)  Y = Not(T) }"
      - fires: false
        model: "(bool[N,M] X) => (bool[N,2] Y) <bool[2] C = {1, 1}> { T = And(X, C)  Y = Not(T) }"

  - name: drop-or-false
    doc: Removes an Or with false, unless it broadcasts.
    match: Y = Or(X, C)
    where: is_neutral(C, 0, X, Y)
    replace: Y = X
    examples:
      - "(bool[N,2] X) => (bool[N,2] Y) <bool[2] C = {0, 0}> { T = Or(X, C)  Y = Not(T) }"
      - fires: false
        model: "(bool[N,M] X) => (bool[N,2] Y) <bool[2] C = {0, 0}> { T = Or(X, C)  Y = Not(T) }"

  - name: drop-negations
    doc: Removes a Neg that undoes another.
    match: Y = Neg(Neg(X))
    shared: true
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Neg(X)  U = Neg(T)  Y = Abs(U) }"

  - name: drop-nots
    doc: Removes a Not that undoes another.
    match: Y = Not(Not(X))
    shared: true
    replace: Y = X
    examples:
      - "(bool[3] X, bool[3] Z) => (bool[3] Y) { T = Not(X)  U = Not(T)  Y = And(U, Z) }"

  - name: merge-not-where
    doc: Swaps the choices of a Where instead of negating its condition.
    match: Y = Where(Not(C), A, B)
    replace: Y = Where(C, B, A)
    examples:
      - "(bool[3] C, float[3] A, float[3] B) => (float[3] Y) { T = Not(C)  Y = Where(T, A, B) }"

  - name: drop-where
    doc: Removes a Where that always makes the same choice, unless it broadcasts.
    match: Y = Where(C, A, B)
    where: is_const(C) and (if all(C) then same_shape(A, Y) else not any(C) and same_shape(B, Y))
    replace: Y = if all(C) then A else B
    examples:
      - "(float[3] A, float[3] B) => (float[3] Y) <bool C = {0}> { T = Where(C, A, B)  Y = Neg(T) }"
      - fires: false
        model: "(float[N] A, float[3] B) => (float[3] Y) <bool C = {1}> { T = Where(C, A, B)  Y = Neg(T) }"

  - name: fold-outer-product
    doc: Computes the outer product of two constant vectors, which tables of positions are made of.
    match: Y = Einsum<equation = e>(A, B)
    where: |
      Text = [c for c in letters(e) if c != " "]
      is_const(A) and is_const(B) and rank(A) == 1 and rank(B) == 1 and len(A) * len(B) <= 262144 and
      Text[0] != Text[2] and Text == [Text[0], ",", Text[2], "-", ">", Text[0], Text[2]]
    replace: Y = as_column(A) * B
    examples:
      - '(float[2,2] X) => (float[2,2] Y) <float[2] A = {1, 2}, float[2] B = {3, 5}> { T = Einsum<equation = "i,j->ij">(A, B)  Y = Add(X, T) }'
      - fires: false
        model: '(float[2,2] X) => (float[2,2] Y) <float[2] A = {1, 2}, float[2] B = {3, 5}> { T = Einsum<equation = "i,j->ji">(A, B)  Y = Add(X, T) }'
