doc: Makes Attention from MatMul and Softmax, and takes into it the repeating of heads, the cache and the splitting of heads.
# The three rules of `clean` take away what one rule here leaves in the way of the next.
include: [fuse-transformers-macros, drop-transposes, merge-transposes, drop-unsqueeze-squeeze]
define:
  "scaled(X, Factor, Divisor)": X * Factor | X / Divisor | X
  "heads_swapped(X)": Transpose<perm = [0, 2, 1, 3]>(X)
  "number_in(C)": Reshape(Cast<to = double>(C), [1])[0]
  "ratio(Factor, Divisor)": |
    (if has(Factor) then number_in(Factor) else 1.0) / (if has(Divisor) then number_in(Divisor) else 1.0)
  "are_aligned(Q, Kt, V)": |
    HeadsFit = may_spread(dim(Kt, 1), dim(Q, 1)) and may_agree(dim(Kt, 1), dim(V, 1))
    rank(Q) in [3, 4] and rank(Kt) == rank(Q) and rank(V) == rank(Q) and (rank(Q) == 3 or HeadsFit) and
    may_agree(dim(Q, 0), dim(Kt, 0)) and may_agree(dim(Q, 0), dim(V, 0))
  # Adding a fill is the same as putting it in place of a score only if the sum rounds to the fill. One from -1e9 on
  # leaves no weight either, and can be made that low unless something else is added.
  "is_fill(Fill, Addends)": |
    IsLow = number_in(Fill) <= (if any([has(A) for A in Addends]) then -1e30 else -1e9)
    not has(Fill) or (is_factor(Fill) and IsLow)
  "filled(Bias, Drop, Keep, Fill)": |
    Low = Min(Fill, CastLike(if dtype(Fill) == float then -1e30 else -inf, Fill))
    Kept = given(Bias, CastLike(0, Fill))
    if has(Drop) then Where(Drop, Low, Kept) else if has(Keep) then Where(Keep, Kept, Low) else Bias
  "either_sum(A, B)": if has(A) then plus(A, B) else B
  "lowest_of(M)": if dtype(M) == float16 then -65504 else -3.4028234663852886e38
  "just_below_one(M)": if dtype(M) == float16 then 0.99951171875 else 0.9999999403953552
  # Softmax spreads a row of the lowest number evenly, but ONNX Runtime's Attention gives zeros for it, as for minus
  # infinity. One unit in the last place keeps the two apart.
  "lifted(M)": if is_const(M) and not any(M == lowest_of(M)) then M else M * just_below_one(M)
  # ONNX Runtime broadcasts a mask over the batch and the heads only.
  "fitted(M, Rows, Columns)": |
    HasRows = rank(M) >= 2 and surely_same(dim(M, -2), Rows)
    HasColumns = rank(M) >= 1 and (surely_same(Columns, 1) or not surely_same(dim(M, -1), 1))
    if HasRows and HasColumns then M else Expand(M, [if HasRows then 1 else Rows, if HasColumns then 1 else Columns])
  # Whether R holds each head of the rank-5 Spaced several times in a row.
  "repeats_heads(R, Copies, Spaced)": |
    rank(Spaced) == 5 and rank(Copies) == 5 and dim(Spaced, 2) == 1 and dim(Copies, 1) == dim(Spaced, 1) and
    dim(R, 1) == dim(Copies, 1) * dim(Copies, 2) and dim(R, 3) == dim(Spaced, 4) and
    may_agree(dim(R, 0), dim(Spaced, 0)) and may_agree(dim(R, 2), dim(Spaced, 3))
  "has_known_heads(X)": rank(X) == 4 and dim(X, 2) > 0 and dim(X, 3) > 0
  "heads_joined(X)": Reshape(X, [0, 0, dim(X, 2) * dim(X, 3)])

rules:
  - name: attention-from-softmax
    doc: Attention from two products around a Softmax, with scales, a soft cap, biases and masks.
    match: &core-match |
      Q = heads_swapped(Reshape<allowzero = _>(Flat, _)) | _
      Products = MatMul(scaled(Q, qf, qd), scaled(Kt, kf, kd))
      Scores = scaled(Products, sf, sd)
      Biased = Add?(Tanh(Scores / Cap) * Cap | Scores, Bias)
      Masked = Add?(Where(Drop, Fill, Biased) | Where(Keep, Biased, Fill) | Biased, Mask)
      Windows = Reshape<allowzero = _>(Masked, _)
      Apart = Windows + WindowMask | Where(WindowDrop, WindowFill, Windows)
      Logits = Reshape?<allowzero = _>(Apart, _) | Masked
      Soft = Cast?<to = _>(Softmax<axis = a>(Cast?<to = precision>(Logits)))
      Weights = Reshape?<allowzero = _>(Where(IsNaN(Soft), 0, Soft) | Soft, Joined)
      Y = MatMul(Weights, V)
    assumes: &core-assumes no input is empty, the scores are finite, and open sizes of the batch, the heads and a mask's last axis agree
    where: &core-where |
      Scale = ratio(qf, qd) * ratio(kf, kd) * ratio(sf, sd)
      all([is_factor(qf), is_factor(qd), is_factor(kf), is_factor(kd), is_factor(sf), is_factor(sd), is_factor(Cap)]) and
      dtype(Q) in [float, float16] and dtype(V) == dtype(Q) and (not has(precision) or precision == float) and
      are_aligned(Q, Kt, V) and a in [-1, rank(Logits) - 1] and Scale > 1e-30 and Scale < 1e30 and
      (not has(Cap) or number_in(Cap) > 0) and is_fill(Fill, [Bias, Mask, Windows]) and
      is_fill(WindowFill, [Bias, Mask, Fill]) and
      all([spreads_over(M, Products) for M in [Bias, Drop, Keep, Mask]]) and
      spreads_over(WindowMask, Windows) and spreads_over(WindowDrop, Windows) and
      rank(Weights) == rank(Q) and all([may_agree(dim(Weights, i), dim(Products, i)) for i in range(rank(Q))]) and
      (not has(Joined) or surely_same(dim(Logits, -1), dim(Products, -1)))
    replace: &core-replace |
      Spread = Expand(if has(WindowDrop) then WindowDrop else WindowMask, dims(Windows))
      Unfolded = if has(Windows) then reshaped(Spread, dims(Products)) else none
      Before = either_sum(if has(Fill) then filled(Bias, Drop, Keep, Fill) else Bias, Mask)
      Total = if has(WindowDrop) then filled(Before, Unfolded, none, WindowFill) else either_sum(Before, Unfolded)
      Rows = if has(Flat) and surely_same(dim(Flat, -2), dim(Q, 2)) then dim(Flat, -2) else dim(Q, -2)
      Fitted = fitted(lifted(Total), Rows, dim(V, -2))
      Heads = if rank(Q) == 3 then 1 else none
      Scale = Cast<to = float>(ratio(qf, qd) * ratio(kf, kd) * ratio(sf, sd))
      Y = Attention<scale = Scale, softcap = if has(Cap) then Cast<to = float>(number_in(Cap)) else none,
                    softmax_precision = precision, q_num_heads = Heads, kv_num_heads = Heads>(
        Q, Transpose<perm = [...range(rank(Q) - 2), rank(Q) - 1, rank(Q) - 2]>(Kt), V,
        if not has(Total) then none else if has(Heads) and rank(Fitted) == 3 then Unsqueeze(Fitted, [1]) else Fitted)
    examples: &core-examples
      - |
        (float[B,2,S,4] Q, float[B,2,4,T] K, float[B,2,T,3] V, float[B,1,1,T] M) => (float[B,2,S,3] Y) <float Root = {1.7}> {
          P = MatMul(Q, K)  D = Div(P, Root)  L = Add(D, M)  W = Softmax<axis = -1>(L)  Y = MatMul(W, V)
        }
      - |
        (float[2,3,4] Q, float[2,4,5] K, float[2,5,4] V, bool[2,3,5] M) => (float[2,3,4] Y)
        <float F = {0.7}, float Zero = {0}, float Low = {-inf}> {
          A = Mul(Q, F)  B = Mul(K, F)  P = MatMul(A, B)  L = Where(M, Low, P)  W = Softmax<axis = 2>(L)
          N = IsNaN(W)  G = Where(N, Zero, W)  Y = MatMul(G, V)
        }
      # The first query has no key left.
      - |
        (float[1,2,2,4] Q, float[1,1,4,2] K, float[1,1,2,4] V) => (float[1,2,2,4] Y)
        <float Cap = {3}, float[2,2] M = {-3.4028235e38, -3.4028235e38, 0, -3.4028235e38}> {
          P = MatMul(Q, K)  D = Div(P, Cap)  T = Tanh(D)  C = Mul(T, Cap)  L = Add(C, M)  W = Softmax<axis = -1>(L)
          Y = MatMul(W, V)
        }
      - |
        (float[4,2,3,4] Q, float[4,2,4,3] K, float[4,2,3,4] V, float[2,3,3] B, float[2,1,3,3] M) => (float[4,2,3,4] Y)
        <int64[5] Apart = {-1, 2, 2, 3, 3}, int64[4] Joined = {-1, 2, 3, 3}> {
          P = MatMul(Q, K)  A = Add(P, B)  R = Reshape(A, Apart)  S = Add(R, M)  L = Reshape(S, Joined)
          W = Softmax<axis = -1>(L)  Y = MatMul(W, V)
        }
      # The heads leave the batch for the mask and the Softmax.
      - |
        (float[4,3,2] Q, float[4,2,5] K, float[4,5,2] V, float[4,3,5] B, bool[2,1,3,5] M) => (float[4,3,2] Y)
        <int64[4] Apart = {2, 2, 3, 5}, int64[3] Joined = {4, 3, 5}, float Low = {-3.4028235e38}> {
          P = MatMul(Q, K)  A = Add(P, B)  R = Reshape(A, Apart)  L = Where(M, Low, R)  S = Softmax<axis = 3>(L)
          W = Reshape(S, Joined)  Y = MatMul(W, V)
        }
      # The Softmax spans two rows.
      - fires: false
        model: |
          (float[2,4,4] Q, float[8] M) => (float[2,4,4] Y) <int64[3] Apart = {2, 2, 8}, int64[3] Joined = {2, 4, 4}> {
            P = MatMul(Q, Q)  R = Reshape(P, Apart)  L = Add(R, M)  S = Softmax<axis = -1>(L)  W = Reshape(S, Joined)
            Y = MatMul(W, Q)
          }
      - fires: false
        model: |
          (float[1,2,3,3] Q, float[1,2,3,3] K) => (float[1,2,3,3] Y) {
            P = MatMul(Q, K)  W = Softmax<axis = 2>(P)  Y = MatMul(W, K)
          }
      - fires: false
        model: |
          (float[1,2,3,3] Q, float[B,2,3,3] K) => (float[B,2,3,3] Y) {
            P = MatMul(Q, K)  W = Softmax<axis = -1>(P)  Y = MatMul(W, K)
          }
      - fires: false
        model: |
          (float[1,2,3,3] Q, bool[3,3] M) => (float[1,2,3,3] Y) <float Low = {-5}> {
            P = MatMul(Q, Q)  L = Where(M, Low, P)  W = Softmax<axis = -1>(L)  Y = MatMul(W, Q)
          }
      - fires: false
        model: |
          (float[1,2,3,3] Q) => (float[1,2,3,3] Y) <float F = {-1}> {
            P = MatMul(Q, Q)  L = Mul(P, F)  W = Softmax<axis = -1>(L)  Y = MatMul(W, Q)
          }

  - name: attention-plain-mask
    doc: Folds a factor into a mask that chooses between two numbers, and makes one of 0 and minus infinity boolean.
    match: &plain-match |
      Mask = Expand?(Where(C, Yes, No) * F, Sizes)
      Y = Attention<...rest>(Q, K, V, Mask)
    shared: true
    where: &plain-where is_factor(Yes) and is_factor(No) and is_factor(F) and number_in(F) > 0 and rank(C) >= 2
    replace: &plain-replace |
      Passes = surely_same(number_in(Yes), 0) and surely_same(number_in(No), -inf)
      Blocks = surely_same(number_in(No), 0) and surely_same(number_in(Yes), -inf)
      Plain = if Passes then C else if Blocks then Not(C) else Where(C, Yes * F, No * F)
      Y = Attention<...rest>(Q, K, V, if has(Sizes) then Expand(Plain, Sizes) else Plain)
    examples: &plain-examples
      - |
        (float[1,2,3,4] Q, bool[3,3] C) => (float[1,2,3,4] Y) <float Zero = {0}, float Low = {-inf}, float F = {0.5}> {
          W = Where(C, Zero, Low)  M = Mul(W, F)  Y = Attention(Q, Q, Q, M)
        }
      - |
        (float[1,2,3,4] Q, bool[1,3] C) => (float[1,2,3,4] Y)
        <float Zero = {0}, float Low = {-9}, float F = {0.5}, int64[2] S = {3, 1}> {
          W = Where(C, Low, Zero)  M = Mul(W, F)  E = Expand(M, S)  Y = Attention(Q, Q, Q, E)
        }
      - fires: false
        model: |
          (float[1,2,3,4] Q, bool[3,3] C) => (float[1,2,3,4] Y) <float Zero = {0}, float Low = {-inf}, float F = {-1}> {
            W = Where(C, Zero, Low)  M = Mul(W, F)  Y = Attention(Q, Q, Q, M)
          }

  - name: attention-grouped-heads
    doc: Lets Attention share the heads of keys and values, instead of reading copies of them.
    match: &grouped-match |
      KeyCopies = Expand(Keys, _)
      ValueCopies = Expand(Values, _)
      K = Reshape<allowzero = _>(KeyCopies, _)
      V = Reshape<allowzero = _>(ValueCopies, _)
      Y = Attention<kv_num_heads = heads?, ...rest>(Q, K, V, M?)
    shared: true
    where: &grouped-where |
      rank(Q) == 4 and repeats_heads(K, KeyCopies, Keys) and repeats_heads(V, ValueCopies, Values) and
      dim(Keys, 1) == dim(Values, 1)
    replace: &grouped-replace |
      Y = Attention<kv_num_heads = if has(heads) then dim(Keys, 1) else none, ...rest>(
        Q, Squeeze(Keys, [2]), Squeeze(Values, [2]), M)
    examples: &grouped-examples
      - |
        (float[1,4,3,2] Q, float[1,2,1,3,2] K) => (float[1,4,3,2] Y)
        <int64[5] Twice = {1, 1, 2, 1, 1}, int64[4] S = {1, 4, 3, 2}> {
          E = Expand(K, Twice)  R = Reshape(E, S)  Y = Attention<is_causal = 1>(Q, R, R)
        }
      # The heads alternate.
      - fires: false
        model: |
          (float[1,4,3,2] Q, float[1,1,N,3,2] K) => (float[1,4,3,2] Y)
          <int64[5] Twice = {1, 2, 1, 1, 1}, int64[4] S = {1, 4, 3, 2}> {
            E = Expand(K, Twice)  R = Reshape(E, S)  Y = Attention(Q, R, R)
          }

  - name: attention-cache
    doc: Lets Attention append to the cache of keys and values.
    match: &cache-match |
      Keys = Concat<axis = a>(PastK, K)
      Values = Concat<axis = b>(PastV, V)
      Y = Attention<scale = s?, softcap = c?, softmax_precision = p?>(Q, Keys, Values, M?)
    where: &cache-where |
      rank(Q) == 4 and a in [2, -2] and b in [2, -2] and
      (surely_same(dim(K, 2), dim(V, 2)) or surely_same(dim(PastK, 2), dim(PastV, 2)))
    assumes: &cache-assumes the new keys are not empty
    replace: &cache-replace Y, Keys, Values = Attention<scale = s, softcap = c, softmax_precision = p>(Q, K, V, M, PastK, PastV)
    examples: &cache-examples
      - |
        (float[1,2,S,4] Q, float[1,2,S,4] K, float[1,2,P,4] Old) => (float[1,2,S,4] Y, float[1,2,T,4] A, float[1,2,T,4] B) {
          A = Concat<axis = -2>(Old, K)  B = Concat<axis = 2>(Old, Q)  Y = Attention<scale = 0.3>(Q, A, B)
        }
      - fires: false
        model: |
          (float[1,2,S,4] Q, float[1,2,P,4] Old) => (float[1,2,S,4] Y) {
            A = Concat<axis = 2>(Old, Q)  B = Concat<axis = 2>(Q, Old)  Y = Attention(Q, A, B)
          }

  - name: attention-packed-heads
    doc: Lets Attention split and join the heads, in place of four Transposes.
    match: &packed-match Y = heads_swapped(Attention<...rest>(heads_swapped(Q), heads_swapped(K), heads_swapped(V), M?))
    assumes: &packed-assumes no input is empty
    where: &packed-where has_known_heads(Q) and has_known_heads(K) and has_known_heads(V)
    replace: &packed-replace |
      Packed = Attention<q_num_heads = dim(Q, 2), kv_num_heads = dim(K, 2), ...rest>(
        heads_joined(Q), heads_joined(K), heads_joined(V), M)
      Y = Reshape(Packed, [0, 0, dim(Q, 2), dim(V, 3)])
    examples: &packed-examples
      - |
        (float[B,S,4,2] Q, float[B,T,2,2] K, float[B,T,2,3] V) => (float[B,S,4,3] Y) {
          A = Transpose<perm = [0, 2, 1, 3]>(Q)  C = Transpose<perm = [0, 2, 1, 3]>(K)
          D = Transpose<perm = [0, 2, 1, 3]>(V)  E = Attention(A, C, D)  Y = Transpose<perm = [0, 2, 1, 3]>(E)
        }
      - fires: false
        model: |
          (float[B,S,2,D] Q) => (float[B,S,2,D] Y) {
            A = Transpose<perm = [0, 2, 1, 3]>(Q)  E = Attention(A, A, A)  Y = Transpose<perm = [0, 2, 1, 3]>(E)
          }

  # Opset 24 pads a short mask that opset 23 broadcasts. So the rules above, which mean the newest Attention, hold at
  # opset 23 only where a mask is known to span the keys.
  - name: attention-from-softmax-23
    doc: The same as attention-from-softmax, for an open last size of the mask at opset 23.
    opset: [23, 23]
    match: *core-match
    assumes: *core-assumes
    where: *core-where
    replace: *core-replace
    examples: *core-examples

  - name: attention-plain-mask-23
    doc: The same as attention-plain-mask, for an open last size of the mask at opset 23.
    opset: [23, 23]
    match: *plain-match
    shared: true
    where: *plain-where
    replace: *plain-replace
    examples: *plain-examples

  - name: attention-grouped-heads-23
    doc: The same as attention-grouped-heads, for an open last size of the mask at opset 23.
    opset: [23, 23]
    match: *grouped-match
    shared: true
    where: *grouped-where
    replace: *grouped-replace
    examples: *grouped-examples

  - name: attention-cache-23
    doc: The same as attention-cache, for an open last size of the mask at opset 23.
    opset: [23, 23]
    match: *cache-match
    assumes: *cache-assumes
    where: *cache-where
    replace: *cache-replace
    examples: *cache-examples

  - name: attention-packed-heads-23
    doc: The same as attention-packed-heads, for an open last size of the mask at opset 23.
    opset: [23, 23]
    match: *packed-match
    assumes: *packed-assumes
    where: *packed-where
    replace: *packed-replace
    examples: *packed-examples
