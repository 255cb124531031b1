doc: Makes RotaryEmbedding from the rotation of the two halves of each head.
include: [fuse-transformers-macros]
define:
  # The sines or cosines of angles that are listed twice, or rows of a table.
  "rows_from(Angles, Factor, Table)": |
    Computed = Mul?(@_[Cos | Sin](Concat<axis = _>(Angles, Angles)), Factor)
    Cast?<to = _>(Computed | Gather?(Slice?(Table, ..._), _))
  "first_half(T, Half)": slice_along(T, -1, 0, Half)
  "has_equal_halves(Angles, Factor, Table, Half)": |
    if has(Angles) then is_factor(Factor) and dim(Angles, -1) == Half
    else (is_const(Table) and rank(Table) >= 2 and dim(Table, -1) == 2 * Half and
          all(first_half(Table, Half) == slice_from(Table, -1, Half)))
  "serves_all_heads(T, X)": spreads_over(T, X) and dim(T, -1) == dim(X, 3) and (rank(T) < 3 or dim(T, -3) == 1)
  "steps_by_one(Steps)": not has(Steps) or Steps == [1]
  # ONNX Runtime wants the angles of each item of the batch. Rows is T before any axis was added.
  "angles_for(T, Rows, X)": |
    Headless = Squeeze(T, [1])
    Source = if rank(T) < 4 then T else if surely_same(dims(Rows), dims(Headless)) then Rows else Headless
    Halved = first_half(Source, Div(dim(X, 3), 2))
    Sizes = [dim(X, 0), dim(X, 2), Div(dim(X, 3), 2)]
    if surely_same(dims(Halved), Sizes) then Halved else Expand(Halved, Sizes)

rules:
  - name: rotary-from-halves
    doc: RotaryEmbedding from x * cos + rotate_half(x) * sin.
    match: |
      Front, Back = Split<axis = a>(X, Sizes?)
      Low = Slice(X, [0], [h], [a], T1?) | Front
      High = Slice(X, [h], [e], [a], T2?) | Back
      CosRows = rows_from(CosAngles, CosFactor, CosTable)
      SinRows = rows_from(SinAngles, SinFactor, SinTable)
      C = Unsqueeze?(CosRows, _)
      S = Unsqueeze?(SinRows, _)
      Y = X * C + Concat<axis = b>(-High, Low) * S
    shared: true
    assumes: open sizes of the batch and the sequence agree with those of the angles
    where: |
      Half = dim(Low, 3)
      rank(X) == 4 and dtype(X) in [float, float16] and a in [3, -1] and b in [3, -1] and
      Half > 0 and dim(X, 3) == 2 * Half and dim(High, 3) == Half and steps_by_one(T1) and steps_by_one(T2) and
      (not has(h) or h in [Half, -Half]) and serves_all_heads(C, X) and has_equal_halves(CosAngles, CosFactor, CosTable, Half) and
      serves_all_heads(S, X) and has_equal_halves(SinAngles, SinFactor, SinTable, Half)
    replace: Y = RotaryEmbedding(X, angles_for(C, CosRows, X), angles_for(S, SinRows, X))
    examples:
      - |
        (float[B,2,S,4] X, float[1,S,2] A) => (float[B,2,S,4] Y)
        <int64[1] Zero = {0}, int64[1] One = {1}, int64[1] Two = {2}, int64[1] End = {99}, int64[1] Last = {-1}> {
          D = Concat<axis = -1>(A, A)  Cos = Cos(D)  Sin = Sin(D)  C = Unsqueeze(Cos, One)  N = Unsqueeze(Sin, One)
          L = Slice(X, Zero, Two, Last)  H = Slice(X, Two, End, Last)  G = Neg(H)  R = Concat<axis = -1>(G, L)
          P = Mul(X, C)  Q = Mul(R, N)  Y = Add(P, Q)
        }
      - |
        (float[2,3,2,4] X) => (float[2,3,2,4] Y) <float[2,4] T = {0.5, 0.8, 0.5, 0.8, 0.3, 0.6, 0.3, 0.6}> {
          L, H = Split<axis = 3, num_outputs = 2>(X)  G = Neg(H)  R = Concat<axis = 3>(G, L)
          P = Mul(X, T)  Q = Mul(R, T)  Y = Add(P, Q)
        }
      # The halves turn by different angles.
      - fires: false
        model: |
          (float[2,3,2,4] X) => (float[2,3,2,4] Y) <float[2,4] T = {0.5, 0.8, 0.5, 0.8, 0.3, 0.6, 0.3, 0.7}> {
            L, H = Split<axis = 3, num_outputs = 2>(X)  G = Neg(H)  R = Concat<axis = 3>(G, L)
            P = Mul(X, T)  Q = Mul(R, T)  Y = Add(P, Q)
          }

  - name: rotary-partial
    doc: Lets RotaryEmbedding pass on the part of each head that does not turn.
    match: |
      Turned = RotaryEmbedding<interleaved = i>(Slice(X, [0], [r], [a], T1?), C, S)
      Y = Concat<axis = b>(Turned, Slice(X, [r], [e], [a], T2?))
    shared: true
    where: |
      rank(X) == 4 and a in [3, -1] and b in [3, -1] and r > 0 and r < dim(X, 3) and e >= dim(X, 3) and
      steps_by_one(T1) and steps_by_one(T2) and uses(Turned) == 1
    replace: Y = RotaryEmbedding<interleaved = i, rotary_embedding_dim = r, num_heads = dim(X, 1)>(X, C, S)
    examples:
      - |
        (float[1,2,3,6] X, float[1,3,2] C, float[1,3,2] S) => (float[1,2,3,6] Y)
        <int64[1] Zero = {0}, int64[1] Four = {4}, int64[1] End = {6}, int64[1] Last = {3}> {
          A = Slice(X, Zero, Four, Last)  B = Slice(X, Four, End, Last)  R = RotaryEmbedding(A, C, S)
          Y = Concat<axis = -1>(R, B)
        }
      - fires: false
        model: |
          (float[1,2,3,D] X, float[1,3,2] C) => (float[1,2,3,E] Y)
          <int64[1] Zero = {0}, int64[1] Four = {4}, int64[1] End = {6}, int64[1] Last = {3}> {
            A = Slice(X, Zero, Four, Last)  B = Slice(X, Four, End, Last)  R = RotaryEmbedding(A, C, C)
            Y = Concat<axis = -1>(R, B)
          }
