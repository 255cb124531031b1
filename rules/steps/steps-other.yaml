doc: Steps of constants, arithmetic, control flow and attention.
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
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: float = 1.5> () => (Y) { Y = Constant<value_float: float = @v>() }
        fires: false

  - name: constant-floats-12-down
    doc: Writes value_floats as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_floats = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (float[2] Y) { Y = Constant<value_floats = [1.5, 2.0]>() }'
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: floats = [1.5, 2.0]> () => (Y) { Y = Constant<value_floats: floats = @v>() }
        fires: false

  - name: constant-int-12-down
    doc: Writes value_int as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_int = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (int64 Y) { Y = Constant<value_int = 3>() }'
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: int = 3> () => (Y) { Y = Constant<value_int: int = @v>() }
        fires: false

  - name: constant-ints-12-down
    doc: Writes value_ints as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_ints = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (int64[2] Y) { Y = Constant<value_ints = [3, 4]>() }'
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: ints = [3, 4]> () => (Y) { Y = Constant<value_ints: ints = @v>() }
        fires: false

  - name: constant-string-12-down
    doc: Writes value_string as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_string = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (string Y) { Y = Constant<value_string = "a">() }'
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: string = "a"> () => (Y) { Y = Constant<value_string: string = @v>() }
        fires: false

  - name: constant-strings-12-down
    doc: Writes value_strings as a tensor.
    step: {from: 12, to: 11}
    match: Y = Constant<value_strings = v>()
    where: is_const(v)
    replace: Y = v
    examples:
      - '() => (string[2] Y) { Y = Constant<value_strings = ["a", "b"]>() }'
      - model: |
          <ir_version: 9, opset_import: ["": 12, "f": 1]>
          g (float X) => (float Y) { Y = Neg(X) }
          <domain: "f", opset_import: ["": 12]> F <v: strings = ["a", "b"]> () => (Y) { Y = Constant<value_strings: strings = @v>() }
        fires: false

  - name: dropout-10-up
    doc: Drops a mask that nobody reads, as its type changed.
    step: {from: 9, to: 10}
    match: Y = Dropout<ratio = r>(X)
    replace: Y = Dropout<ratio = r>(X)
    examples:
      - '(float[4] X) => (float[4] Y) { Y, Mask = Dropout<ratio = 0.3>(X) }'

  - name: dropout-12-down
    doc: Outside training, nothing is dropped.
    step: {from: 12, to: 11}
    match: Y, Mask? = Dropout<seed = _>(X, _?, T?)
    where: not has(T) or T == false
    replace: |
      Y = Identity(X)
      Mask = Expand(true, dims(X))
    examples:
      - '(float[N] X) => (float[N] Y, bool[N] M) { Y, M = Dropout(X) }'
      - '(float[4] X, float A) => (float[4] Y) { R = Sigmoid(A) Y = Dropout(X, R) }'
      - {model: "(float[4] X, float R, bool T) => (float[4] Y) { Y = Dropout(X, R, T) }", fires: false}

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
      - {model: "(int32[8] X) => (int32[8] Y) { Y = Mod(X, X) }", fires: false}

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

  - name: attention-24-up
    doc: Broadcasts the mask along the keys, where the newer Attention would pad it.
    step: {from: 23, to: 24}
    match: Y, Keys?, Values?, Scores? = Attention<...rest>(Q, K, V, M, PastK?, PastV?)
    replace: |
      total = if has(PastK) then dim(K, -2) + dim(PastK, 2) else dim(K, -2)
      Y, Keys?, Values?, Scores? = Attention<...rest>(Q, K, V, Expand(M, [total]), PastK, PastV)
    examples:
      - model: '(float[1,2,3,4] Q, float[1,2,5,4] K, float[3,1] M) => (float[1,2,3,4] Y) { Y = Attention(Q, K, K, M) }'
        same_as: |
          (float[1,2,3,4] Q, float[1,2,5,4] K, float[3,1] M) => (float[1,2,3,4] Y) { W = Concat<axis = 1>(M, M, M, M, M) Y = Attention(Q, K, K, W) }

  - name: scan-9-up
    doc: The older Scan has a batch axis first. A batch of one can lose it.
    step: {from: 8, to: 9}
    match: |
      ...Ys = Scan<body = b, num_scan_inputs = n, directions = d?>(none, ...Xs)
    where: dim(Xs[0], 0) == 1 and len(Ys) <= 3
    assumes: nothing that is scanned is empty
    replace: |
      Items = [Squeeze<axes = [0]>(X) for X in Xs]
      A = Scan<body = b, num_scan_inputs = n, scan_input_directions = d>(...Items)
      B, C = Scan<body = b, num_scan_inputs = n, scan_input_directions = d>(...Items)
      D, E, F = Scan<body = b, num_scan_inputs = n, scan_input_directions = d>(...Items)
      ...Ys = [Unsqueeze<axes = [0]>(Y) for Y in (if len(Ys) == 1 then [A] else if len(Ys) == 2 then [B, C] else [D, E, F])]
    examples:
      - |
        (float[1,2] S, float[1,3,2] X) => (float[1,2] T, float[1,3,2] Y) {
          T, Y = Scan<num_scan_inputs = 1, directions = [1], body = sums (float[2] A, float[2] B) => (float[2] C, float[2] D) {
            C = Add(A, B) D = Neg(C) }>("", S, X) }
      - model: |
          (float[2,3] X) => (float[2,3] Y) {
            Y = Scan<num_scan_inputs = 1, body = b (float A) => (float B) { B = Neg(A) }>("", X)
          }
        fires: false

  - name: optional-has-element-18-down
    doc: A tensor is always there, and an omitted input never.
    step: {from: 18, to: 17}
    match: Y = OptionalHasElement(X?)
    where: not has(X) or known(dtype(X))
    replace: Y = has(X)
    examples:
      - '(float[4] X) => (bool Y) { Y = OptionalHasElement(X) }'
      - {model: "(optional(float[4]) X) => (bool Y) { Y = OptionalHasElement(X) }", fires: false}

  - name: optional-get-element-18-down
    doc: A tensor is its own element.
    step: {from: 18, to: 17}
    match: Y = OptionalGetElement(X)
    where: known(dtype(X))
    replace: Y = X
    examples:
      - '(float[4] X) => (float[4] Y) { Y = OptionalGetElement(X) }'
      - {model: "(optional(float[4]) X) => (float[4] Y) { Y = OptionalGetElement(X) }", fires: false}
