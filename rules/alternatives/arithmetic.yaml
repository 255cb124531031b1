doc: Arithmetic and matrix products in terms of each other.
include: [idioms]
define:
  "is_one_number(E, X)": is_const(E) and product(dims(E)) == 1 and (rank(E) == 0 or rank(E) <= rank(X))
  "number_of(E)": Reshape(Cast<to = double>(E), [])
  # The product of the repeated squares that the bits of N choose, for N from 1 to 32.
  "small_power(X, N)": |
    Square = X * X
    Fourth = Square * Square
    Eighth = Fourth * Fourth
    Sixteenth = Eighth * Eighth
    Bits = [i for i in range(6) if Mod(Div(N, [1, 2, 4, 8, 16, 32][i]), 2) == 1]
    F = [if i == 0 then X else if i == 1 then Square else if i == 2 then Fourth else if i == 3 then Eighth
         else if i == 4 then Sixteenth else Sixteenth * Sixteenth for i in Bits]
    Two = if len(F) > 1 then F[1] * F[0] else F[0]
    Three = if len(F) > 2 then F[2] * Two else Two
    Four = if len(F) > 3 then F[3] * Three else Three
    if len(F) > 4 then F[4] * Four else Four
  "sum_of(Xs)": if len(Xs) == 1 then Xs[0] else if len(Xs) == 2 then Xs[0] + Xs[1] else Sum(...Xs)
  "flipped(X, Flag)": if Flag != 0 then Transpose<perm = [1, 0]>(X) else X

rules:
  - name: neg-to-mul
    doc: Neg as a product with -1.
    match: Y = Neg(X)
    replace: Y = X * -1
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Neg(X) }"

  - name: neg-to-sub
    doc: Neg as a subtraction from minus zero, which also flips the sign of a zero.
    match: Y = Neg(X)
    replace: Y = -0.0 - X
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Neg(X) }"

  - name: mul-to-neg
    doc: A product with -1 as Neg.
    match: Y = X * -1
    replace: Y = Neg(X)
    examples:
      - "(float[8] X) => (float[8] Y) <float C = {-1}> { Y = Mul(X, C) }"

  - name: identity-to-add
    doc: An Identity that must stay, because it names an output, as the sum with minus zero, which keeps every sign.
    match: Y = Identity(X)
    replace: Y = X + -0.0
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Identity(X) }"

  - name: identity-to-mul
    doc: An Identity that must stay, because it names an output, as a product with 1.
    match: Y = Identity(X)
    replace: Y = X * 1
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Identity(X) }"

  - name: sub-to-add
    doc: Sub as the sum with the negative.
    match: Y = A - B
    replace: Y = A + Neg(B)
    examples:
      - "(float[4,1] A, float[8] B) => (float[4,8] Y) { Y = Sub(A, B) }"
      - {model: "(uint32[8] A, uint32[8] B) => (uint32[8] Y) { Y = Sub(A, B) }", fires: false}

  - name: add-to-sub
    doc: Add as the difference with the negative.
    match: Y = A + B
    replace: Y = A - Neg(B)
    examples:
      - "(float[4,1] A, float[8] B) => (float[4,8] Y) { Y = Add(A, B) }"

  - name: div-to-mul
    doc: Div by a constant as a product with its reciprocal, if the type holds that in full precision.
    match: Y = A / B
    where: |
      Limit = if dtype(B) == float16 then 1e4 else 1e30
      Size = Abs(Cast<to = double>(B))
      is_float(B) and is_const(B) and all(Size < Limit) and all(Size > 1 / Limit)
    replace: Y = A * (1 / B)
    examples:
      - "(float[4,2] A) => (float[4,2] Y) <float[2] B = {3, -0.7}> { Y = Div(A, B) }"
      - {model: "(float[8] A) => (float[8] Y) <float B = {1e-40}> { Y = Div(A, B) }", fires: false}
      - {model: "(int32[8] A) => (int32[8] Y) <int32 B = {2}> { Y = Div(A, B) }", fires: false}

  - name: inverse-to-reciprocal
    doc: One over a number as Reciprocal.
    match: Y = 1 / X
    where: is_float(X)
    replace: Y = Reciprocal(X)
    examples:
      - "(float[8] X) => (float[8] Y) <float One = {1}> { Y = Div(One, X) }"
      - {model: "(int32[8] X) => (int32[8] Y) <int32 One = {1}> { Y = Div(One, X) }", fires: false}

  - name: div-to-reciprocal
    doc: Div as a product with Reciprocal.
    match: Y = A / B
    where: is_float(B)
    assumes: no divisor is so close to zero that its reciprocal overflows
    replace: Y = CastLike(raised(A) * Reciprocal(raised(B)), A)
    examples:
      - "(float[4,1] A, float[8] B) => (float[4,8] Y) { Y = Div(A, B) }"
      - {model: "(int32[8] X) => (int32[8] Y) { Y = Div(X, X) }", fires: false}

  - name: reciprocal-to-div
    doc: Reciprocal as Div.
    match: Y = Reciprocal(X)
    replace: Y = 1 / X
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Reciprocal(X) }"

  - name: reciprocal-to-pow
    doc: Reciprocal as Pow.
    match: Y = Reciprocal(X)
    replace: Y = Pow(X, -1)
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Reciprocal(X) }"

  - name: pow-to-mul
    doc: Pow by a whole constant from -32 to 32, other than 0, as products.
    match: Y = Pow(X, E)
    where: is_one_number(E, X) and Abs(number_of(E)) in range(1, 33) and (number_of(E) > 0 or is_float(X))
    replace: |
      N = whole(Abs(number_of(E)))
      Base = if N > 8 then raised(X) else X
      Y = CastLike(small_power(if number_of(E) < 0 then Reciprocal(Base) else Base, N), X)
    examples:
      - "(float[8] X) => (float[8] Y) <int64 N = {2}> { Y = Pow(X, N) }"
      - "(float[8] X) => (float[8] Y) <int64[1] N = {7}> { Y = Pow(X, N) }"
      - "(float[8] X) => (float[8] Y) <int64 N = {10}> { Y = Pow(X, N) }"
      - "(float[8] X) => (float[8] Y) <int64 N = {-3}> { Y = Pow(X, N) }"
      - {model: "(float[8] X) => (float[8] Y) <float N = {2.5}> { Y = Pow(X, N) }", fires: false}
      - {model: "(float[8] X) => (float[1,8] Y) <float[1,1] N = {2}> { Y = Pow(X, N) }", fires: false}

  - name: pow-to-ones
    doc: Pow by 0 as ones, which it gives for NaN too.
    match: Y = Pow(X, E)
    where: is_one_number(E, X) and number_of(E) == 0
    replace: Y = Expand(CastLike(1, X), dims(X))
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float E = {0}> { Y = Pow(X, E) }"
      - {model: "(float[8] X) => (float[8] Y) <float E = {2}> { Y = Pow(X, E) }", fires: false}

  - name: pow-of-constant-to-exp
    doc: Pow of a positive constant other than 1 from Exp.
    match: Y = Pow(B, X)
    where: is_float(B) and dtype(X) == dtype(B) and is_const(B) and all(B > 0) and all(B < inf) and not any(B == 1)
    replace: Y = CastLike(Exp(raised(X) * CastLike(Log(Cast<to = double>(B)), raised(X))), X)
    examples:
      - "(float[8] X) => (float[8] Y) <float B = {10}> { Y = Pow(B, X) }"
      - {model: "(float[8] X) => (float[8] Y) <float B = {-2}> { Y = Pow(B, X) }", fires: false}

  - name: pow-to-sqrt
    doc: Pow by a half, or by minus a half, from Sqrt.
    match: Y = Pow(X, E)
    where: is_float(X) and is_one_number(E, X) and Abs(number_of(E)) == 0.5
    assumes: no base is minus infinity or minus zero
    replace: Y = if number_of(E) > 0 then Sqrt(X) else Reciprocal(Sqrt(X))
    examples:
      - "(float[8] X) => (float[8] Y) <float E = {-0.5}> { Y = Pow(X, E) }"
      - {model: "(float[8] X) => (float[8] Y) <float E = {1.5}> { Y = Pow(X, E) }", fires: false}

  - name: pow-to-exp
    doc: Pow by a constant fraction from Exp and Log. A negative base gives NaN either way.
    match: Y = Pow(X, E)
    where: is_float(X) and is_const(E) and is_float(E) and all(E > Floor(E))
    assumes: no base is minus infinity
    replace: Y = CastLike(Exp(Log(raised(X)) * CastLike(E, raised(X))), X)
    examples:
      - "(float[8] X) => (float[8] Y) <float E = {0.75}> { Y = Pow(X, E) }"
      - {model: "(float[8] X) => (float[8] Y) <float E = {12}> { Y = Pow(X, E) }", fires: false}

  - name: sqrt-to-pow
    doc: Sqrt as Pow.
    match: Y = Sqrt(X)
    assumes: no input is minus infinity
    replace: Y = Pow(X, 0.5)
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Sqrt(X) }"

  - name: abs-to-max
    doc: Abs as the larger of a number and its negative.
    match: Y = Abs(X)
    replace: Y = Max(X, Neg(X))
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Abs(X) }"

  - name: abs-to-relu
    doc: Abs from two Relus.
    match: Y = Abs(X)
    where: is_float(X)
    replace: Y = Relu(X) + Relu(Neg(X))
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Abs(X) }"
      - {model: "(int32[8] X) => (int32[8] Y) { Y = Abs(X) }", fires: false}

  - name: ceil-to-floor
    doc: Ceil from Floor.
    match: Y = Ceil(X)
    replace: Y = Neg(Floor(Neg(X)))
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Ceil(X) }"

  - name: floor-to-ceil
    doc: Floor from Ceil.
    match: Y = Floor(X)
    replace: Y = Neg(Ceil(Neg(X)))
    examples:
      - "(float[8] X) => (float[8] Y) { Y = Floor(X) }"

  - name: mod-to-div
    doc: Mod of integers from Div, which truncates.
    match: Y = Mod<fmod = truncates>(A, B)
    where: not is_float(A)
    replace: |
      R = A - Div(A, B) * B
      IsSigned = dtype(A) in [int8, int16, int32, int64]
      Y = if truncates == 0 and IsSigned then R + B * CastLike(Or(And(R < 0, B > 0), And(R > 0, B < 0)), R) else R
    examples:
      - "() => (int32[6] Y) <int32[6] A = {7, -7, 7, -7, 6, 0}, int32[6] B = {3, 3, -3, -3, -3, 2}> { Y = Mod(A, B) }"
      - "(int64[3] X) => (int64[3] Y) <int64[3] B = {2, -2, 3}> { A = Neg(X)  Y = Mod<fmod = 1>(A, B) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = Mod<fmod = 1>(X, X) }", fires: false}

  - name: float-mod-to-floor
    doc: Mod of floats from Div and Floor, in double, where the product with the quotient is exact.
    match: Y = Mod<fmod = 1>(A, B)
    where: dtype(A) in [float, float16, bfloat16]
    assumes: no quotient is above 500 million
    replace: |
      Top = Cast<to = double>(Abs(A))
      Bottom = Cast<to = double>(Abs(B))
      Y = Where(Top < Bottom, A, Sign(A) * CastLike(Top - Floor(Top / Bottom) * Bottom, A))
    examples:
      - "(float[4,8] A, float[8] B) => (float[4,8] Y) { Y = Mod<fmod = 1>(A, B) }"
      - {model: "(double[8] X) => (double[8] Y) { Y = Mod<fmod = 1>(X, X) }", fires: false}

  - name: sum-to-add
    doc: Sum as Add of its two halves.
    match: Y = Sum(...Xs)
    replace: |
      Half = Div(len(Xs), 2)
      Y = if Half == 0 then Xs[0] else sum_of(Xs[:Half]) + sum_of(Xs[Half:])
    examples:
      - "(float[8] A, float[4,1] B, float C) => (float[4,8] Y) { Y = Sum(A, B, C, A, B) }"
      - "(float[8] A) => (float[8] Y) { Y = Sum(A) }"

  - name: mean-to-sum
    doc: Mean from Sum.
    match: Y = Mean(...Xs)
    replace: Y = CastLike(sum_of([raised(X) for X in Xs]) / CastLike(len(Xs), raised(Xs[0])), Xs[0])
    examples:
      - "(float[8] A, float[8] B, float[8] C) => (float[8] Y) { Y = Mean(A, B, C) }"

  - name: gemm-to-matmul
    doc: Gemm from MatMul and Add.
    match: Y = Gemm<alpha = a, beta = b, transA = ta, transB = tb>(A, B, C?)
    where: rank(A) == 2
    replace: |
      IsScaled = not surely_same(a, 1)
      Product = MatMul(flipped(if IsScaled then raised(A) else A, ta), flipped(if IsScaled then raised(B) else B, tb))
      Y = plus(CastLike(times(Product, a), A), if has(C) and b != 0 then times(C, b) else none)
    examples:
      - "(float[3,4] A, float[5,4] B, float[5] C) => (float[3,5] Y) { Y = Gemm<transB = 1>(A, B, C) }"
      - |
        (float[4,3] A, float[4,5] B, float[3,1] C) => (float[3,5] Y) {
          Y = Gemm<transA = 1, alpha = 0.5, beta = 2.0>(A, B, C)
        }
      - {model: "(float[2,3,4] A, float[4,5] B) => (float[2,3,5] Y) { Y = Gemm(A, B) }", fires: false}

  - name: matmul-to-gemm
    doc: MatMul by a matrix as Gemm, with the leading axes of the other side joined.
    match: Y = MatMul(A, B)
    where: is_float(A) and rank(A) >= 2 and rank(B) == 2
    replace: |
      Rows = Gemm(if rank(A) == 2 then A else Flatten<axis = rank(A) - 1>(A), B, if opset() < 11 then [0] else none)
      Y = if rank(A) == 2 then Rows else reshaped(Rows, [...dims(A)[:-1], dim(B, 1)])
    examples:
      - "(float[3,4] A, float[4,5] B) => (float[3,5] Y) { Y = MatMul(A, B) }"
      - "(float[N,3,4] A, float[4,5] B) => (float[N,3,5] Y) { Y = MatMul(A, B) }"
      - {model: "(float[2,3,4] A, float[2,4,5] B) => (float[2,3,5] Y) { Y = MatMul(A, B) }", fires: false}

  - name: round-to-floor
    doc: Round from Floor. A tie goes to the even neighbour.
    match: Y = Round(X)
    replace: |
      Low = Floor(X)
      Rest = X - Low
      IsOdd = Floor(Low * 0.5) * 2 < Low
      Y = Low + CastLike(Or(Rest > 0.5, And(Not(Rest < 0.5), IsOdd)), X)
    examples:
      - "(float[32] X) => (float[32] Y) { Y = Round(X) }"
      - "(int32[16] X) => (float[16] Y) <float H = {-0.5}> { F = Cast<to = 1>(X)  T = Add(F, H)  Y = Round(T) }"

  - name: mixed-pow-to-double
    doc: Pow of a float by a number of another type, in double.
    match: Y = Pow(X, E)
    where: is_float(X) and dtype(E) != dtype(X)
    replace: Y = CastLike(Pow(Cast<to = double>(X), Cast<to = double>(E)), X)
    examples:
      - "(float[8] X, int64[8] E) => (float[8] Y) { Y = Pow(X, E) }"
      - {model: "(double[8] X) => (double[8] Y) { Y = Pow(X, X) }", fires: false}

  - name: integer-pow-to-double
    doc: Pow of an integer, in double.
    match: Y = Pow(X, E)
    where: not is_float(X)
    assumes: no power of an integer is above 2^53
    replace: Y = CastLike(Pow(Cast<to = double>(X), Cast<to = double>(E)), X)
    examples:
      - "(int64[8] X, int32[8] E) => (int64[8] Y) { Y = Pow(X, E) }"
      - {model: "(double[8] X) => (double[8] Y) { Y = Pow(X, X) }", fires: false}
