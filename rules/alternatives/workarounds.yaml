doc: The same operator on operands of a plainer kind, for runtimes that get the general case wrong.
include: [idioms]
define:
  "has_shape_of(A, Y)": surely_same(dims(A), dims(Y))
  "broadcasts(A, B, Y)": has_shape_of(A, Y) != has_shape_of(B, Y) and rank(A) == rank(B)
  "filled(A, Other, Y)": if has_shape_of(A, Y) then A else Expand(A, dims(Other))

rules:
  - name: expand-before-add
    doc: An Add whose smaller operand is expanded first.
    match: Y = A + B
    where: broadcasts(A, B, Y)
    replace: Y = filled(A, B, Y) + filled(B, A, Y)
    examples:
      - "(float[N,4,1,1] A, float[N,4,2,3] B) => (float[N,4,2,3] Y) { Y = Add(A, B) }"
      - {model: "(float[2,3] A, float[2,3] B) => (float[2,3] Y) { Y = Add(A, B) }", fires: false}

  - name: expand-before-mul
    doc: A Mul whose smaller operand is expanded first.
    match: Y = A * B
    where: broadcasts(A, B, Y)
    replace: Y = filled(A, B, Y) * filled(B, A, Y)
    examples:
      - "(float[N,4,2,3] A, float[N,4,1,1] B) => (float[N,4,2,3] Y) { Y = Mul(A, B) }"
      - {model: "(float[2,1] A, float[1,3] B) => (float[2,3] Y) { Y = Mul(A, B) }", fires: false}

  - name: widen-weights-now
    doc: The DequantizeLinear that other rules leave to keep weights small, as the floats that it gives.
    match: Y = DequantizeLinear(W, 1)
    where: is_const(W) and dtype(W) in [int8, uint8]
    replace: Y = folded(Cast<to = dtype(Y)>(W))
    examples:
      - "(float[2] X) => (float[2] Y) <int8[2] W = {-128, 127}, float S = {1}> { D = DequantizeLinear(W, S)  Y = Add(X, D) }"
      - {model: "(int8[2] W) => (float[2] Y) <float S = {1}> { Y = DequantizeLinear(W, S) }", fires: false}
