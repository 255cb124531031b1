doc: Steps of constants, arithmetic and quantisation.
include: versions
rules:
  - name: constant-float-12-down
    doc: Writes value_float as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_float = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (float Y) { Y = Constant<value_float = 1.5>() }'

  - name: constant-floats-12-down
    doc: Writes value_floats as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_floats = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (float[2] Y) { Y = Constant<value_floats = [1.5, 2.0]>() }'

  - name: constant-int-12-down
    doc: Writes value_int as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_int = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (int64 Y) { Y = Constant<value_int = 3>() }'

  - name: constant-ints-12-down
    doc: Writes value_ints as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_ints = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (int64[2] Y) { Y = Constant<value_ints = [3, 4]>() }'

  - name: constant-string-12-down
    doc: Writes value_string as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_string = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (string Y) { Y = Constant<value_string = "a">() }'

  - name: constant-strings-12-down
    doc: Writes value_strings as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_strings = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (string[2] Y) { Y = Constant<value_strings = ["a", "b"]>() }'

  - name: dropout-12-down
    doc: Outside training, the ratio has no effect.
    step: {from: 12, to: 11}
    match: Y = Dropout<seed = _>(X, _?, T?)
    where: not has(T) or T == false
    replace: Y = Identity(X)
    examples:
      - '(float[4] X, float R) => (float[4] Y) { Y = Dropout(X, R) }'

  - name: one-hot-11-up
    doc: A negative index gave no hot value, and now counts from the end.
    step: {from: 10, to: 11}
    match: Y = OneHot<axis = a>(I, D, V)
    assumes: no index of a OneHot is negative
    replace: Y = OneHot<axis = a>(I, D, V)
    examples:
      - '(int64[4] I) => (float[4,3] Y) <int64 D = {3}, float[2] V = {0,1}> { Y = OneHot(I, D, V) }'

  - name: mod-28-down
    doc: The floored remainder of floats is the truncated one, moved to the sign of the divisor.
    step: {from: 28, to: 27}
    match: Y = Mod(A, B)
    where: is_float(A)
    replace: |
      R = Mod<fmod = 1>(A, B)
      Y = Where(Sign(R) * Sign(B) < 0, R + B, R)
    examples:
      - model: |
          (float[16] A, float[16] B) => (float[16] Y) { Y = Mod(A, B) }
        same_as: |
          (float[16] A, float[16] B) => (float[16] Y) { Q = Div(A, B) F = Floor(Q) M = Mul(F, B) Y = Sub(A, M) }

  - name: gemm-29-down
    doc: A Gemm of another rank than 2 is a MatMul.
    step: {from: 29, to: 28}
    match: Y = Gemm<alpha = a, beta = b, transA = ta, transB = tb>(A, B, C?)
    replace: |
      r = rank(A)
      Left = if ta != 0 and r > 1 then Transpose<perm = [...range(r - 2), r - 1, r - 2]>(A) else A
      Product = MatMul(Left, if tb != 0 then Transpose<perm = [1, 0]>(B) else B)
      Scaled = if a == 1 then Product else Product * a
      Y = if has(C) and b != 0 then Scaled + (if b == 1 then C else C * b) else Scaled
    examples:
      - model: |
          (float[2,3,4] A, float[4,5] B, float[5] C) => (float[2,3,5] Y) { Y = Gemm(A, B, C) }
        same_as: |
          (float[2,3,4] A, float[4,5] B, float[5] C) => (float[2,3,5] Y) { M = MatMul(A, B) Y = Add(M, C) }

  - name: quantize-linear-21-down
    doc: A zero point of 0 carries the output type.
    step: {from: 21, to: 20}
    match: Y = QuantizeLinear<output_dtype = t, ...rest>(X, S)
    where: t != 0
    replace: Y = QuantizeLinear<...rest>(X, S, Cast<to = t>(Expand(0, dims(S))))
    examples:
      - '(float[8] X) => (int8[8] Y) <float S = {0.1}> { Y = QuantizeLinear<output_dtype = 3>(X, S) }'

  - name: bit-shift-28-down
    doc: Shifts in uint64, and supplies the sign and the result of a shift that is too far.
    step: {from: 28, to: 27}
    match: Y = BitShift<direction = d>(X, N)
    replace: |
      Wide = Cast<to = int64>(X)
      Count = Cast<to = int64>(N)
      InRange = Cast<to = int64>(Count > -1 and Count < bits(X))
      flips = d == "RIGHT" and dtype(X) in [int8, int16, int32, int64]
      Bits = if flips then Where(Wide < 0, -1 - Wide, Wide) else Wide
      Moved = BitShift<direction = d>(Cast<to = uint64>(Bits), Cast<to = uint64>(Count * InRange))
      Kept = Cast<to = int64>(Moved) * InRange
      Y = CastLike(if flips then Where(Wide < 0, -1 - Kept, Kept) else Kept, X)
    examples:
      - model: |
          () => (int8[4] Y) <int8[4] A = {-8,-8,8,8}, int8[4] N = {1,9,1,-1}> { Y = BitShift<direction = "RIGHT">(A, N) }
        same_as: |
          () => (int8[4] Y) { Y = Constant<value = int8[4] {-4,-1,4,0}>() }
