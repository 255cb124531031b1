doc: Joins runs of Relu, Clip, Min and Max.
include: [clean-macros]
define:
  "is_bound(C, X)": |
    not has(C) or (is_const(C) and product(dims(C)) == 1 and (rank(C) == 0 or rank(C) <= rank(X)) and
                   all(Abs(Cast<to = double>(C)) < inf))
  "as_scalar(C)": if has(C) then Reshape(C, []) else none
  "larger(A, B)": if has(A) and has(B) then Where(A > B, A, B) else given(A, B)
  "smaller(A, B)": if has(A) and has(B) then Where(A < B, A, B) else given(A, B)
  "floor_of(Low, Rectified, X)": if has(Rectified) then CastLike(0, X) else as_scalar(Low)
  # Runtimes have no Clip for the other types.
  "can_clip(X)": dtype(X) in [float, float16] or (opset() >= 12 and dtype(X) in [double, int8, uint8, int32, int64])

rules:
  - name: merge-bounds
    doc: Joins two of Relu, Clip, and Min or Max with a number.
    match: |
      A = @R1[Relu](X) | @C1[Clip](X, Low1?, High1?) | Max(X, Low1) | Min(X, High1)
      Y = @R2[Relu](A) | @C2[Clip](A, Low2?, High2?) | Max(A, Low2) | Min(A, High2)
    where: |
      Low = larger(floor_of(Low1, R1, X), floor_of(Low2, R2, X))
      High = smaller(as_scalar(High1), as_scalar(High2))
      can_clip(X) and all([is_bound(C, X) for C in [Low1, High1, Low2, High2]]) and
      (not has(Low) or not has(High) or Low <= High)
    # A Clip with one bound stays a Clip, since it also turns the other infinity into a number.
    replace: |
      Low = larger(floor_of(Low1, R1, X), floor_of(Low2, R2, X))
      High = smaller(as_scalar(High1), as_scalar(High2))
      Y = if has(C1) or has(C2) or (has(Low) and has(High)) then Clip(X, Low, High)
          else if has(High) then Min(X, High) else if (has(R1) or has(R2)) and Low == 0 then Relu(X) else Max(X, Low)
    examples:
      - "(float[N,8] X) => (float[N,8] Y) <float Low = {0}, float[1] High = {1}> { T = Min(High, X)  Y = Max(T, Low) }"
      - "(float[8] X) => (float[8] Y) { T = Relu(X)  Y = Relu(T) }"
      - "(float[8] X) => (float[8] Y) <float Low = {-1}, float High = {1}> { T = Relu(X)  Y = Clip(T, Low, High) }"
      - "(float[8] X) => (float[8] Y) <float Low = {-1}, float High = {1}> { T = Clip(X, Low, High)  Y = Relu(T) }"
      - "(float[8] X) => (float[8] Y) <float A = {-1}, float B = {2}, float C = {1}> { T = Clip(X, A, B)  Y = Clip(T, C) }"
      - fires: false
        model: "(float[8] X) => (float[8] Y) <float Low = {2}, float High = {1}> { T = Min(X, High)  Y = Max(T, Low) }"

  - name: merge-extremes
    doc: Joins two Mins, or two Maxes, with constants.
    match: Y = @F[Min | Max](@F[Min | Max](X, A), B)
    where: is_const(A) and is_const(B) and dims(A) == dims(B) and known(@F(A, B))
    replace: Y = @F(X, @F(A, B))
    examples:
      - "(float[N,2] X) => (float[N,2] Y) <float[2] A = {0, 1}, float[2] B = {1, -1}> { T = Min(X, A)  Y = Min(T, B) }"
      - fires: false
        model: "(float[N,2] X, float[2] A) => (float[N,2] Y) <float[2] B = {1, -1}> { T = Min(X, A)  Y = Min(T, B) }"
