doc: Opens attention, rotary embeddings, cache updates and the products of a mixture of experts.
include: [formulas]
define:
  "mask_as_bias(M, Like)": if dtype(M) == bool then Where(M, CastLike(0, Like), -inf) else CastLike(M, Like)
  "padded_bias(Bias, Total)": |
    if surely_same(dim(Bias, -1), Total) then Bias else pad_along(Bias, -1, 0, Total - dim(Bias, -1), -inf)
  "is_attention(Q, QHeads, KHeads, M, Cap, Stage)": |
    (rank(Q) == 4 or (rank(Q) == 3 and has(QHeads) and has(KHeads))) and Cap >= 0 and Stage in [0, 1, 2, 3] and
    (not has(M) or dtype(M) == bool or is_float(M))
  # Gives the result and the scores after the chosen stage. `CanBlind` is whether a query may be left without keys.
  "attended(Q, Queries, Keys, Values, Given, Allowed, CanBlind, Scale, Cap, Precision, Stage)": |
    Heads = dim(Queries, 1)
    Factor = if has(Scale) then Scale else 1 / Sqrt(CastLike(dim(Queries, 3), Queries))
    Raw = MatMul(times(Queries, Factor), Transpose<perm = [0, 1, 3, 2]>(repeat_heads(raised(Keys), 1, Heads)))
    Capped = if Cap > 0 then Tanh(Raw / Cap) * Cap else Raw
    Bias = if has(Allowed) then plus(mask_as_bias(Allowed, Raw), Given) else Given
    Biased = plus(Capped, Bias)
    # A query that may attend to nothing gives zeros. Softmax must not see its bias: the NaN would spoil gradients.
    Blind = Equal(ReduceMax<axes = [-1]>(Bias), -inf)
    IsGuarded = CanBlind and not surely_same(any(Blind), false)
    Logits = if IsGuarded then Capped + Where(Blind, 0, Bias) else Biased
    Recast = has(Precision) and Precision != dtype(Q)
    Soft = CastLike(Softmax<axis = -1>(if Recast then Cast<to = Precision>(Logits) else Logits), Raw)
    Weights = if IsGuarded then Where(Blind, 0, Soft) else Soft
    Mixed = CastLike(MatMul(Weights, repeat_heads(CastLike(Values, Raw), 1, Heads)), Q)
    Packed = Reshape(Transpose<perm = [0, 2, 1, 3]>(Mixed), [0, 0, Heads * dim(Values, 3)])
    [if rank(Q) == 4 then Mixed else Packed, CastLike([Raw, Capped, Biased, Weights][Stage], Q)]

rules:
  - name: open-attention
    doc: Attention from MatMul and Softmax, with masks, windows, grouped heads and both kinds of cache.
    match: |
      Y, Keys?, Values?, Scores? = Attention<
        q_num_heads = qh?, kv_num_heads = kh?, scale = scale?, softcap = cap, is_causal = causal,
        left_window_size = left, right_window_size = right,
        softmax_precision = precision?, qk_matmul_output_mode = stage
      >(Q, K, V, M?, PastK?, PastV?, Lengths?)
    # A mask with one column could be broadcast or padded: the definition allows both readings.
    where: |
      Total = plus(dim(K, -2), if has(PastK) then dim(PastK, 2) else none)
      IsClear = rank(M) > 0 and (surely_same(Total, 1) or not surely_same(dim(M, -1), 1))
      is_attention(Q, qh, kh, M, cap, stage) and not (has(PastK) and has(Lengths)) and (not has(M) or IsClear)
    replace: |
      Queries = raised(heads_first(Q, qh))
      Keys = after_past(PastK, heads_first(K, kh))
      Values = after_past(PastV, heads_first(V, kh))
      Valid = Reshape(Lengths, [-1, 1, 1, 1])
      Offset = if has(PastK) then dim(PastK, 2) else if has(Lengths) then Valid - dim(Queries, 2) else none
      Ahead = lead_of(Queries, Keys, Offset)
      Upper = if causal != 0 then Ahead < 1 else if right >= 0 then Not(Ahead > right) else none
      Lower = if left >= 0 then Not(Ahead < -left) else none
      Allowed = both_allow(both_allow(Upper, Lower), if has(Lengths) then range(dim(Keys, 2)) < Valid else none)
      Given = if has(M) then padded_bias(mask_as_bias(M, Queries), dim(Keys, 2)) else none
      CanBlind = has(M) or has(Lengths) or left >= 0
      Results = attended(Q, Queries, Keys, Values, Given, Allowed, CanBlind, scale, cap, precision, stage)
      Scores = Results[1]
      Y = Results[0]
    examples:
      - |
        (float[B,2,S,4] Q, float[B,2,S,4] K, float[B,2,S,4] V) => (float[B,2,S,4] Y) {
          Y = Attention<is_causal = 1>(Q, K, V)
        }
      - |
        (float[2,3,16] Q, float[2,5,8] K, float[2,5,6] V, bool[3,5] M) => (float[2,3,12] Y) {
          Y = Attention<q_num_heads = 4, kv_num_heads = 2, softcap = 2.0>(Q, K, V, M)
        }
      - |
        (float[1,4,2,4] Q, float[1,2,2,4] K, float[1,2,2,4] V, float[2,5] M, float[1,2,3,4] P)
        => (float[1,4,2,4] Y, float[1,2,5,4] A, float[1,2,5,4] B) {
          Y, A, B = Attention<is_causal = 1, scale = 0.3>(Q, K, V, M, P, P)
        }
      - model: "(float[1,1,3,4] Q, bool[3,1] M) => (float[1,1,3,4] Y) { Y = Attention(Q, Q, Q, M) }"
        fires: false

  - name: open-attention-23
    doc: The Attention of opset 23, whose mask is broadcast and never padded, from MatMul and Softmax.
    match: |
      Y, Keys?, Values?, Scores? = Attention<
        q_num_heads = qh?, kv_num_heads = kh?, scale = scale?, softcap = cap, is_causal = causal,
        softmax_precision = precision?, qk_matmul_output_mode = stage
      >(Q, K, V, M, PastK?, PastV?)
    opset: [23, 23]
    where: is_attention(Q, qh, kh, M, cap, stage)
    replace: |
      Queries = raised(heads_first(Q, qh))
      Keys = after_past(PastK, heads_first(K, kh))
      Values = after_past(PastV, heads_first(V, kh))
      Allowed = if causal != 0 then lead_of(Queries, Keys, if has(PastK) then dim(PastK, 2) else none) < 1 else none
      Given = mask_as_bias(M, Queries)
      Results = attended(Q, Queries, Keys, Values, Given, Allowed, true, scale, cap, precision, stage)
      Scores = Results[1]
      Y = Results[0]
    examples:
      - |
        (float[B,2,S,4] Q, float[B,2,S,4] K, float[S,T] M) => (float[B,2,S,4] Y) {
          Y = Attention<is_causal = 1>(Q, K, K, M)
        }
      - {model: "(float[1,1,3,4] Q, int32[3,3] M) => (float[1,1,3,4] Y) { Y = Attention(Q, Q, Q, M) }", fires: false}

  - name: open-rotary-embedding
    doc: RotaryEmbedding from Slice, arithmetic and Concat.
    match: |
      Y = RotaryEmbedding<interleaved = woven, num_heads = h?, rotary_embedding_dim = r>(X, Cosines, Sines, Positions?)
    where: (rank(X) == 4 or (rank(X) == 3 and has(h) and h > 0)) and (not has(Positions) or rank(Positions) == 2)
    replace: |
      Heads = if rank(X) == 3 then split_heads(X, h) else X
      Width = if r > 0 then r else dim(Heads, 3)
      Half = Div(Width, 2)
      HeadAxis = if rank(X) == 3 then [2] else [1]
      C = Unsqueeze(if has(Positions) then Gather(Cosines, Positions) else Cosines, HeadAxis)
      S = Unsqueeze(if has(Positions) then Gather(Sines, Positions) else Sines, HeadAxis)
      A = if woven != 0 then Slice(Heads, [0], [Width], [3], [2]) else slice_along(Heads, 3, 0, Half)
      B = if woven != 0 then Slice(Heads, [1], [Width], [3], [2]) else slice_along(Heads, 3, Half, Width)
      First = A * C - B * S
      Second = A * S + B * C
      Pairs = Reshape(Concat<axis = 4>(Unsqueeze(First, [4]), Unsqueeze(Second, [4])), [0, 0, 0, Width])
      Turned = if woven != 0 then Pairs else Concat<axis = 3>(First, Second)
      IsWhole = r == 0 or surely_same(Width, dim(Heads, 3))
      All = if IsWhole then Turned else Concat<axis = 3>(Turned, slice_from(Heads, 3, r))
      Y = if rank(X) == 3 then Reshape(All, [0, 0, dim(X, 2)]) else All
    examples:
      - "(float[B,2,S,8] X, float[B,S,4] C, float[B,S,4] Z) => (float[B,2,S,8] Y) { Y = RotaryEmbedding(X, C, Z) }"
      - |
        (float[1,3,12] X, float[5,2] C, float[5,2] S) => (float[1,3,12] Y) <int64[1,3] P = {4, 0, 2}> {
          Y = RotaryEmbedding<interleaved = 1, num_heads = 2, rotary_embedding_dim = 4>(X, C, S, P)
        }
      - {model: "(float[1,3,4] X) => (float[1,2,3,8] Y) { T = acme.Op(X)  Y = RotaryEmbedding(T, X, X) }", fires: false}

  - name: open-tensor-scatter
    doc: TensorScatter from ScatterElements.
    match: Y = TensorScatter<axis = axis, mode = mode>(Cache, Update, Starts?)
    where: mode in ["linear", "circular"]
    replace: |
      A = from_front(axis, Cache)
      Steps = Unsqueeze(range(dim(Update, A)), [i for i in range(rank(Cache)) if i != A])
      Places = if has(Starts) then Steps + Unsqueeze(Starts, range(1, rank(Cache))) else Steps
      Wrapped = if mode == "circular" then Mod(Places, dim(Cache, A)) else Places
      Y = ScatterElements<axis = A>(Cache, Expand(Wrapped, dims(Update)), Update)
    examples:
      - "(float[2,4,3] C, float[2,2,3] U) => (float[2,4,3] Y) { Y = TensorScatter(C, U) }"
      - |
        (float[2,2,4,3] C, float[2,2,2,3] U) => (float[2,2,4,3] Y) <int64[2] S = {3, 1}> {
          Y = TensorScatter<mode = "circular">(C, U, S)
        }
      - model: '(float[2,4,3] C, float[2,2,3] U) => (float[2,4,3] Y) { Y = TensorScatter<mode = "spiral">(C, U) }'
        fires: false

  - name: open-grouped-matmul
    doc: GroupedMatMul as the product with every group, of which Gather keeps the chosen. It copies no weights.
    match: Y = GroupedMatMul<transB = t>(X, W, Groups, B?)
    replace: |
      All = if t == 0 then MatMul(X, W) else Transpose<perm = [0, 2, 1]>(MatMul(W, Transpose<perm = [1, 0]>(X)))
      Rows = whole(Groups) * dim(X, 0) + as_column(range(dim(X, 0)))
      Y = plus(Gather(Flatten<axis = 2>(All), Rows), if has(B) then Gather(B, Groups) else none)
    examples:
      - model: |
          (float[2,3] X, float[3,3,4] W) => (float[2,1,4] Y) <int64[2,1] G = {2, 0}> {
            Y = GroupedMatMul(X, W, G)
          }
        same_as: |
          (float[2,3] X, float[3,3,4] W) => (float[2,1,4] Y) <int64[2,1] G = {2, 0}> {
            C = Gather(W, G)  Y = Einsum<equation = "mk,mskn->msn">(X, C)
          }
