doc: Derivatives of the functions of one number.
include: [derivatives-macros]
rules:
  - name: grad-neg
    doc: The slope is -1.
    match: Y = Neg(X)
    grad:
      X: Neg(Y_grad)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Neg(X) }"

  - name: grad-abs
    doc: The slope is the sign, and 0 at 0.
    match: Y = Abs(X)
    grad:
      X: Y_grad * Sign(X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Abs(X) }"

  - name: grad-reciprocal
    doc: The slope is -1 / X^2.
    match: Y = Reciprocal(X)
    grad:
      X: Neg(Y_grad * Y * Y)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { E = Exp(X) Y = Reciprocal(E) }"

  - name: grad-sqrt
    doc: The slope is 1 / (2 Y).
    match: Y = Sqrt(X)
    grad:
      X: Y_grad / (Y * 2)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { E = Exp(X) Y = Sqrt(E) }"

  - name: grad-exp
    doc: The slope is the result.
    match: Y = Exp(X)
    grad:
      X: Y_grad * Y
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Exp(X) }"

  - name: grad-log
    doc: The slope is 1 / X.
    match: Y = Log(X)
    grad:
      X: Y_grad / X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { E = Exp(X) Y = Log(E) }"

  - name: grad-erf
    doc: The slope is 2 exp(-X^2) / sqrt(pi).
    match: Y = Erf(X)
    grad:
      X: Y_grad * Exp(Neg(X * X)) * 1.1283791670955126
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Erf(X) }"

  - name: grad-sin
    doc: The slope is the cosine.
    match: Y = Sin(X)
    grad:
      X: Y_grad * Cos(X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Sin(X) }"

  - name: grad-cos
    doc: The slope is minus the sine.
    match: Y = Cos(X)
    grad:
      X: Neg(Y_grad * Sin(X))
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Cos(X) }"

  - name: grad-tan
    doc: The slope is 1 + Y^2.
    match: Y = Tan(X)
    grad:
      X: Y_grad * (1 + Y * Y)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Softsign(X) Y = Tan(S) }"

  - name: grad-asin
    doc: The slope is 1 / sqrt(1 - X^2).
    match: Y = Asin(X)
    grad:
      X: Y_grad / Sqrt(1 - X * X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Softsign(X) Y = Asin(S) }"

  - name: grad-acos
    doc: The slope is -1 / sqrt(1 - X^2).
    match: Y = Acos(X)
    grad:
      X: Neg(Y_grad / Sqrt(1 - X * X))
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Softsign(X) Y = Acos(S) }"

  - name: grad-atan
    doc: The slope is 1 / (1 + X^2).
    match: Y = Atan(X)
    grad:
      X: Y_grad / (1 + X * X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Atan(X) }"

  - name: grad-sinh
    doc: The slope is cosh.
    match: Y = Sinh(X)
    grad:
      X: Y_grad * Cosh(X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Sinh(X) }"

  - name: grad-cosh
    doc: The slope is sinh.
    match: Y = Cosh(X)
    grad:
      X: Y_grad * Sinh(X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Cosh(X) }"

  - name: grad-asinh
    doc: The slope is 1 / sqrt(X^2 + 1).
    match: Y = Asinh(X)
    grad:
      X: Y_grad / Sqrt(X * X + 1)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Asinh(X) }"

  - name: grad-acosh
    doc: The slope is 1 / sqrt(X^2 - 1).
    match: Y = Acosh(X)
    grad:
      X: Y_grad / Sqrt(X * X - 1)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { E = Exp(X) C = Exp(E) Y = Acosh(C) }"

  - name: grad-atanh
    doc: The slope is 1 / (1 - X^2).
    match: Y = Atanh(X)
    grad:
      X: Y_grad / (1 - X * X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Softsign(X) Y = Atanh(S) }"

  - name: grad-sign
    doc: It is constant between its steps, so nothing passes back.
    match: Y = Sign(X)
    grad: {}
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Sign(X) Y = Mul(S, X) }"

  - name: grad-floor
    doc: It is constant between its steps, so nothing passes back.
    match: Y = Floor(X)
    grad: {}
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Floor(X) Y = Mul(S, X) }"

  - name: grad-ceil
    doc: It is constant between its steps, so nothing passes back.
    match: Y = Ceil(X)
    grad: {}
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Ceil(X) Y = Mul(S, X) }"

  - name: grad-round
    doc: It is constant between its steps, so nothing passes back.
    match: Y = Round(X)
    grad: {}
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { S = Round(X) Y = Mul(S, X) }"

  - name: grad-cast
    doc: A cast between float types has a slope of 1.
    match: Y = Cast<...rest>(X)
    grad:
      X: CastLike(Y_grad, X)
    examples:
      - "(float[2,3] X) => (double[2,3] Y) { Y = Cast<to = 11>(X) }"

  - name: grad-cast-like
    doc: As for Cast. The second input gives only its type.
    match: Y = CastLike<...rest>(X, _)
    grad:
      X: CastLike(Y_grad, X)
    examples:
      - "(float[2,3] X, double[2] L) => (double[2,3] Y) { Y = CastLike(X, L) }"
