doc: ONNX Runtime's attention and embedding operators as standard ONNX.
include: [formulas]
define:
  "is_off(A)": given(A, 0) == 0
  "merge_heads(X)": Reshape(Transpose<perm = [0, 2, 1, 3]>(X), [0, 0, dim(X, 1) * dim(X, 3)])
  "part_of(X, Start, Size)": if has(X) then slice_along(X, rank(X) - 1, Start, Start + Size) else none
  "added(A, B)": if has(A) then plus(A, B) else B
  "per_item(V)": Reshape(whole(V), [-1, 1, 1, 1])
  "scores_of(Q, K, Scale)": |
    Factor = if is_off(Scale) then 1 / Sqrt(CastLike(dim(Q, 3), Q)) else Scale
    MatMul(times(Q, Factor), Transpose<perm = [0, 1, 3, 2]>(repeat_heads(raised(K), 1, dim(Q, 1))))
  "mixed(Weights, V)": CastLike(merge_heads(MatMul(Weights, repeat_heads(raised(V), 1, dim(Weights, 1)))), V)
  # A mask holds a flag for each key, or for each query and key; or the ends, and then perhaps the starts, of the keys.
  "is_padding_mask(M, X)": not has(M) or rank(M) in [2, 3] or rank(M) == 1 and not surely_same(len(M), 3 * len(X) + 2)
  "unpadded(M, X, Total)": |
    Both = Reshape(M, [-1, dim(X, 0)])
    Starts = Gather(Concat<axis = 0>(Both, Both * 0), 1)
    Ends = if surely_same(len(M), len(X)) then none else Gather(Both, 0)
    Between = And(range(Total) < per_item(Ends), Not(range(Total) < per_item(Starts)))
    Spans = if has(Ends) then Between else range(Total) < per_item(M)
    if rank(M) == 1 then Spans else Unsqueeze(M, if rank(M) == 2 then [1, 2] else [1]) > 0
  # Padded keys get a finite penalty, and future keys none of the weight.
  "padded_attention(Q, K, V, PastSize, Mask, Filter, Bias, IsCausal, Scale)": |
    Raw = scores_of(raised(Q), K, Scale)
    Penalty = if has(Mask) then Where(unpadded(Mask, Q, dim(K, 2)), CastLike(0, Raw), given(Filter, -10000)) else none
    Biased = plus(Raw, added(Penalty, if has(Bias) then raised(Bias) else none))
    mixed(Softmax<axis = -1>(if IsCausal then Where(lead_of(Q, K, PastSize) < 1, Biased, -inf) else Biased), V)
  # Gives the result, the keys and the values. `All` holds the queries, the keys and the values side by side.
  "self_attention(All, Wide, H, Past, Mask, Filter, Bias, Causal, Scale)": |
    Q = heads_first(part_of(All, 0, Wide), H)
    K = after_past(if has(Past) then Gather(Past, 0) else none, heads_first(part_of(All, Wide, Wide), H))
    V = after_past(if has(Past) then Gather(Past, 1) else none, heads_first(slice_from(All, 2, 2 * Wide), H))
    Before = if has(Past) then dim(Past, 3) else none
    Y = padded_attention(Q, K, V, Before, Mask, Filter, Bias, not is_off(Causal), Scale)
    [Y, K, V]
  "stacked(K, V)": Concat<axis = 0>(Unsqueeze(K, [0]), Unsqueeze(V, [0]))
  "token_counts(Mask, Ids)": |
    ReduceSum<axes = [1], keepdims = 0>(if has(Mask) then Cast<to = int32>(Equal(Mask, 1)) else Ids * 0)
  # Turns the first pairs of each head, as many as the tables have columns. `Turns` holds each token's row in them.
  "rotated(X, Cosines, Sines, Turns, Woven)": |
    Half = dim(Cosines, 1)
    C = Unsqueeze(Gather(Cosines, Turns), [1])
    S = Unsqueeze(Gather(Sines, Turns), [1])
    A = if is_off(Woven) then slice_along(X, 3, 0, Half) else Slice(X, [0], [2 * Half], [3], [2])
    B = if is_off(Woven) then slice_along(X, 3, Half, 2 * Half) else Slice(X, [1], [2 * Half], [3], [2])
    Pairs = Concat<axis = 4>(Unsqueeze(A * C - B * S, [4]), Unsqueeze(A * S + B * C, [4]))
    Turned = if is_off(Woven) then Concat<axis = 3>(A * C - B * S, A * S + B * C) else Reshape(Pairs, [0, 0, 0, 2 * Half])
    if surely_same(2 * Half, dim(X, 3)) then Turned else Concat<axis = 3>(Turned, slice_from(X, 3, 2 * Half))
  # Each slot of the new cache takes a row of the old one, a new row, or the row of zeros that follows those.
  "cached(Past, New, Sources)": |
    Rows = pad_along(after_past(Past, New), 2, 0, 1, 0)
    GatherElements<axis = 2>(Rows, Expand(Transpose<perm = [0, 1, 3, 2]>(Sources), [1, dim(New, 1), 1, dim(New, 3)]))

rules:
  - name: open-microsoft-attention
    doc: com.microsoft's Attention, which holds its own projections, from MatMul and Softmax.
    match: |
      Y, Present? = com.microsoft.Attention<
        num_heads = h, scale = scale?, mask_filter_value = filter?, unidirectional = causal?,
        qkv_hidden_sizes = sizes?, do_rotary = rotary?, past_present_share_buffer = shares?
      >(X, W, B?, Mask?, Past?, Bias?)
    where: is_off(rotary) and is_off(shares) and is_padding_mask(Mask, X)
    assumes: the batch is not empty
    replace: |
      Wide = if has(sizes) then sizes[0] else Div(dim(W, 1), 3)
      Results = self_attention(plus(MatMul(X, W), B), Wide, h, Past, Mask, filter, Bias, causal, scale)
      Present = stacked(Results[1], Results[2])
      Y = Results[0]
    examples:
      - model: |
          (float[2,3,8] X, float[8,24] W, float[24] B) => (float[2,3,8] Y) <int32[2] M = {3, 1}> {
            Y = com.microsoft.Attention<num_heads = 2>(X, W, B, M)
          }
        opset: 11
      - model: |
          (float[2,3,8] X, float[8,20] W, float[20] B) => (float[2,3,4] Y) <int32[4] M = {3, 2, 1, 0}> {
            Y = com.microsoft.Attention<num_heads = 2, qkv_hidden_sizes = [8, 8, 4], scale = 0.1>(X, W, B, M)
          }
        opset: 17
      - model: |
          (float[1,2,8] X, float[8,24] W, float[24] B, float[2,1,2,3,4] P)
          => (float[1,2,8] Y, float[2,1,2,5,4] N) <int32[1,5] M = {0, 1, 1, 1, 1}> {
            Y, N = com.microsoft.Attention<num_heads = 2, unidirectional = 1>(X, W, B, M, P)
          }
        opset: 17
      - model: |
          (float[1,3,64] X, float[64,192] W, float[192] B) => (float[1,3,64] Y) {
            Y = com.microsoft.Attention<num_heads = 2, do_rotary = 1>(X, W, B)
          }
        fires: false

  - name: open-qattention
    doc: QAttention, whose projections are quantised, from MatMulInteger, MatMul and Softmax.
    match: |
      Y, Present? = com.microsoft.QAttention<
        num_heads = h, scale = scale?, mask_filter_value = filter?, unidirectional = causal?,
        do_rotary = rotary?, past_present_share_buffer = shares?
      >(X, W, B, Sx, Sw, Mask?, Zx?, Zw?, Past?)
    where: is_off(rotary) and is_off(shares) and is_padding_mask(Mask, X)
    replace: |
      All = CastLike(Cast<to = float>(MatMulInteger(X, W, Zx, Zw)) * (raised(Sx) * raised(Sw)), B) + B
      Results = self_attention(All, Div(dim(W, 1), 3), h, Past, Mask, filter, none, causal, scale)
      Present = stacked(Results[1], Results[2])
      Y = Results[0]
    examples:
      - model: |
          (uint8[2,3,8] X, int8[8,24] W, float[24] B) => (float[2,3,8] Y)
          <float S = {0.25}, int32[2] M = {3, 1}, uint8 Z = {2}> {
            Y = com.microsoft.QAttention<num_heads = 2>(X, W, B, S, S, M, Z)
          }
        opset: 11
      - model: |
          (uint8[1,3,64] X, int8[64,192] W, float[192] B, float S) => (float[1,3,64] Y) {
            Y = com.microsoft.QAttention<num_heads = 2, do_rotary = 1>(X, W, B, S, S)
          }
        fires: false

  - name: open-multi-head-attention
    doc: MultiHeadAttention from MatMul and Softmax.
    match: |
      Y, Keys?, Values? = com.microsoft.MultiHeadAttention<
        num_heads = h, scale = scale?, mask_filter_value = filter?, unidirectional = causal?
      >(Q, K, V, B?, Mask?, Bias?, PastK?, PastV?)
    # Where there are fewer queries than new keys, the runtime's kernels disagree on which keys lie in the future.
    where: |
      rank(Q) == 3 and rank(K) == rank(V) and (rank(K) == 3 or rank(K) == 4 and not has(PastK)) and
      is_padding_mask(Mask, Q) and (is_off(causal) or dim(Q, 1) == dim(K, -2))
    # Keys and values that come in heads have their bias already.
    assumes: masked keys are finite
    replace: |
      Wide = dim(Q, 2)
      IsFlat = rank(K) == 3 and has(B)
      Queries = heads_first(plus(Q, part_of(B, 0, Wide)), h)
      Keys = after_past(PastK, heads_first(if IsFlat then K + part_of(B, Wide, Wide) else K, h))
      Values = after_past(PastV, heads_first(if IsFlat then V + slice_from(B, 0, 2 * Wide) else V, h))
      Offset = if has(PastK) then dim(PastK, 2) else none
      Y = padded_attention(Queries, Keys, Values, Offset, Mask, filter, Bias, not is_off(causal), scale)
    examples:
      - model: |
          (float[2,3,8] Q, float[2,4,8] K, float[2,4,6] V, float[22] B) => (float[2,3,6] Y)
          <int32[2,4] M = {1, 1, 1, 0, 0, 1, 0, 1}> {
            Y = com.microsoft.MultiHeadAttention<num_heads = 2>(Q, K, V, B, M)
          }
        opset: 13
      - model: |
          (float[1,2,8] Q, float[1,2,8] K, float[1,2,8] V, float[1,1,2,5] A, float[1,2,3,4] P)
          => (float[1,2,8] Y, float[1,2,5,4] C, float[1,2,5,4] D) {
            Y, C, D = com.microsoft.MultiHeadAttention<num_heads = 2, unidirectional = 1>(Q, K, V, "", "", A, P, P)
          }
        opset: 17
      - model: |
          (float[1,3,8] Q, float[1,2,5,4] K, float[1,2,5,4] V, float[24] B) => (float[1,3,8] Y) {
            Y = com.microsoft.MultiHeadAttention<num_heads = 2>(Q, K, V, B)
          }
        opset: 17
      - model: |
          (float[1,3,8] Q, float[1,5,2,2,4] K, float[1,5,8] V) => (float[1,3,8] Y) {
            Y = com.microsoft.MultiHeadAttention<num_heads = 2>(Q, K, V)
          }
        fires: false

  - name: open-group-query-attention
    doc: GroupQueryAttention from MatMul and Softmax, with its cache, rotation, window and sinks.
    match: |
      Y, Keys?, Values? = com.microsoft.GroupQueryAttention<
        num_heads = h, kv_num_heads = kh, scale = scale?, softcap = cap?, local_window_size = window?,
        do_rotary = rotary?, rotary_interleaved = woven?, smooth_softmax = smooth?, causal = causal?,
        qk_output = shows?, sliding_window_cache = slides?, k_quant_type = kq?, v_quant_type = vq?
      >(Q, K?, V?, PastK?, PastV?, Last, Total, Cosines?, Sines?, Positions?, Bias?, Sink?)
    where: |
      given(causal, 1) == 1 and is_off(shows) and is_off(slides) and given(kq, "NONE") == "NONE" and
      given(vq, "NONE") == "NONE" and has(K) == has(V) and has(PastK) == has(PastV)
    assumes: nothing reads the results for the padding at the end of a prompt
    # `Last` is the place of each item's last token. In a first prompt the tokens start at 0, and otherwise end there.
    # Of a first prompt's positions only the first counts.
    replace: |
      Size = if has(K) then Div(dim(Q, 2), h) else Div(dim(Q, 2), h + 2 * kh)
      Count = dim(Q, 1)
      Longest = Reshape(whole(Total), int64[0] {})
      IsPrompt = Equal(Count, Longest)
      Before = per_item(Last) + 1 - Count
      Start = Where(IsPrompt, Before * 0, Before)
      Places = Start + as_column(range(Count))
      Stated = Where(IsPrompt, Gather(Reshape(whole(Positions), [-1]), 0) + range(Count), whole(Positions))
      Turns = if has(Positions) then Stated else Reshape(Places, [-1, Count])
      NewQ = heads_first(if has(K) then Q else part_of(Q, 0, h * Size), h)
      NewK = heads_first(given(K, part_of(Q, h * Size, kh * Size)), kh)
      NewV = heads_first(given(V, part_of(Q, (h + kh) * Size, kh * Size)), kh)
      Queries = if is_off(rotary) then NewQ else rotated(NewQ, Cosines, Sines, Turns, woven)
      TurnedK = if is_off(rotary) then NewK else rotated(NewK, Cosines, Sines, Turns, woven)
      Held = if has(PastK) then dim(PastK, 2) else 0
      Slots = range(at_least(Longest, Held))
      Sources = Where(Slots < Start, Slots, Where(Slots < Start + Count, Slots - Start + Held, Held + Count))
      Keys = cached(PastK, TurnedK, Sources)
      Values = cached(PastV, NewV, Sources)
      Raw = scores_of(raised(Queries), Keys, scale)
      Capped = if is_off(cap) then Raw else Tanh(Raw / cap) * cap
      Padded = if has(Bias) then pad_along(raised(Bias), -1, 0, len(Slots) - dim(Bias, -1), 0) else none
      Ahead = Slots - Places
      Allowed = both_allow(Ahead < 1, if given(window, -1) > 0 then Ahead > -window else none)
      Logits = Where(Allowed, plus(Capped, Padded), -inf)
      Extra = if has(Sink) then Reshape(raised(Sink), [-1, 1, 1]) else if given(smooth, 0) == 1 then CastLike(0, Raw) else none
      Sunk = Softmax<axis = -1>(Concat<axis = 3>(Expand(Extra, [dim(Q, 0), h, Count, 1]), Logits))
      Y = mixed(if has(Extra) then slice_from(Sunk, 3, 1) else Softmax<axis = -1>(Logits), Values)
    examples:
      - model: |
          (float[2,1,32] Q, float[2,1,16] K, float[2,1,16] V, float[2,1,3,16] P, float[2,1,3,16] R)
          => (float[2,1,32] Y, float[2,1,4,16] C, float[2,1,4,16] D) <int32[2] L = {3, 1}, int32 T = {4}> {
            Y, C, D = com.microsoft.GroupQueryAttention<num_heads = 2, kv_num_heads = 1>(Q, K, V, P, R, L, T)
          }
        opset: 14
      - model: |
          (float[1,4,64] Q, float[1,1,6,16] P, float[8,8] Cos, float[8,8] Sin)
          => (float[1,4,32] Y, float[1,1,6,16] C, float[1,1,6,16] D) <int32[1] L = {3}, int32 T = {4}> {
            Y, C, D = com.microsoft.GroupQueryAttention<
              num_heads = 2, kv_num_heads = 1, do_rotary = 1, local_window_size = 2, softcap = 3.0
            >(Q, "", "", P, P, L, T, Cos, Sin)
          }
        opset: 21
      - model: |
          (float[1,2,16] Q) => (float[1,2,16] Y) <int32[1] L = {1}, int32 T = {2}> {
            Y, C, D = com.microsoft.GroupQueryAttention<num_heads = 1, kv_num_heads = 1, causal = 0>(Q, Q, Q, "", "", L, T)
          }
        fires: false

  - name: open-microsoft-rotary-embedding
    doc: com.microsoft's RotaryEmbedding from Slice, arithmetic and Concat.
    match: |
      Y = com.microsoft.RotaryEmbedding<
        interleaved = woven?, num_heads = h?, rotary_embedding_dim = r?, is_packed_batching = packed?, scale = _
      >(X, Positions, Cosines, Sines)
    where: |
      is_off(packed) and rank(X) in [3, 4] and rank(Positions) <= 2 and
      (is_off(r) or surely_same(r, 2 * dim(Cosines, 1)))
    # A lone position is that of the first token.
    assumes: the heads are not empty
    replace: |
      Heads = heads_first(X, if is_off(h) then Div(dim(X, 2), 2 * dim(Cosines, 1)) else h)
      Turns = if rank(Positions) == 2 then Positions else Reshape(Positions, [1, 1]) + range(dim(Heads, 2))
      Turned = rotated(Heads, Cosines, Sines, Turns, woven)
      Y = if rank(X) == 3 then merge_heads(Turned) else Turned
    examples:
      - model: |
          (float[2,2,16] X, float[5,4] C, float[5,4] S) => (float[2,2,16] Y) <int64[2,2] P = {0, 1, 4, 2}> {
            Y = com.microsoft.RotaryEmbedding(X, P, C, S)
          }
        opset: 14
      - model: |
          (float[1,2,3,8] X, float[5,2] C, float[5,2] S) => (float[1,2,3,8] Y) <int64[1] P = {2}> {
            Y = com.microsoft.RotaryEmbedding<interleaved = 1, num_heads = 2, rotary_embedding_dim = 4>(X, P, C, S)
          }
        opset: 17
      - model: |
          (float[1,2,8] X, int64[1,2] P, float[5,4] C) => (float[1,2,8] Y) {
            Y = com.microsoft.RotaryEmbedding<is_packed_batching = 1>(X, P, C, C)
          }
        fires: false

  - name: open-embed-layer-norm
    doc: EmbedLayerNormalization from Gather, ReduceMean and arithmetic.
    match: |
      Y, Lengths?, Total? = com.microsoft.EmbedLayerNormalization<epsilon = e?, mask_index_type = _>(
        Ids, Segments?, Words, Places, Kinds?, G, B, Mask?, Positions?)
    opset: [9, null]
    replace: |
      Placed = raised(Gather(Words, Ids)) + raised(Gather(Places, given(Positions, range(dim(Ids, 1)))))
      S = plus(Placed, if has(Segments) then raised(Gather(Kinds, Segments)) else none)
      Total = CastLike(S, Words)
      Lengths = token_counts(Mask, Ids)
      Y = CastLike(standardised(S, [-1], given(e, 1e-12)), Words) * G + B
    examples:
      - |
        (float[5,8] W, float[4,8] P, float[2,8] K, float[8] G, float[8] B) => (float[2,3,8] Y, int32[2] L, float[2,3,8] T)
        <int32[2,3] I = {4, 0, 2, 1, 3, 3}, int32[2,3] S = {0, 0, 1, 0, 1, 1}, int32[2,3] M = {1, 1, 1, 1, 0, 0}> {
          Y, L, T = com.microsoft.EmbedLayerNormalization(I, S, W, P, K, G, B, M)
        }
      - |
        (float[5,8] W, float[4,8] P, float[8] G, float[8] B) => (float[1,3,8] Y, int32[1] L)
        <int32[1,3] I = {4, 0, 2}, int32[1,3] At = {3, 1, 0}> {
          Y, L = com.microsoft.EmbedLayerNormalization<epsilon = 0.01>(I, "", W, P, "", G, B, "", At)
        }

  - name: open-qembed-layer-norm
    doc: QEmbedLayerNormalization from Gather, DequantizeLinear, ReduceMean and arithmetic.
    match: |
      Y, Lengths? = com.microsoft.QEmbedLayerNormalization<epsilon = e?, mask_index_type = _>(
        Ids, Segments?, Words, Places, Kinds?, G, B, Mask?, Sw, Sp, Sk?, Sg, Sb, Zw, Zp, Zk?, Zg, Zb)
    replace: |
      Placed = DequantizeLinear(Gather(Words, Ids), Sw, Zw) + DequantizeLinear(Gather(Places, range(dim(Ids, 1))), Sp, Zp)
      S = plus(Placed, if has(Segments) then DequantizeLinear(Gather(Kinds, Segments), Sk, Zk) else none)
      Lengths = token_counts(Mask, Ids)
      Y = standardised(S, [-1], given(e, 1e-12)) * DequantizeLinear(G, Sg, Zg) + DequantizeLinear(B, Sb, Zb)
    examples:
      - |
        (uint8[5,8] W, uint8[4,8] P, uint8[2,8] K, uint8[8] G, uint8[8] B) => (float[1,3,8] Y, int32[1] L)
        <int32[1,3] I = {4, 0, 2}, int32[1,3] T = {0, 1, 1}, int32[1,3] M = {1, 1, 0}, float S = {0.3}, uint8 Z = {2}> {
          Y, L = com.microsoft.QEmbedLayerNormalization(I, T, W, P, K, G, B, M, S, S, S, S, S, Z, Z, Z, Z, Z)
        }
