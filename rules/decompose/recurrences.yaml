doc: Opens the sequence layers that carry a state.
include: [idioms, transformers]
define:
  "token_of(X, T)": Gather<axis = 1>(X, T)
  # S is [batch, head, key, value]. Keys and values are rows, and the decay is a column.
  "next_state(S, T, K, V, Decay, Rate)": |
    Key = token_of(K, T)
    Kept = if has(Decay) then S * token_of(Decay, T) else S
    News = if has(Rate) then token_of(Rate, T) * (token_of(V, T) - MatMul(Key, Kept)) else token_of(V, T)
    Kept + Transpose<perm = [0, 1, 3, 2]>(Key) * News

rules:
  - name: open-linear-attention
    doc: LinearAttention as a Loop over the tokens.
    match: |
      Y, Present, States? = LinearAttention<
        q_num_heads = qh, kv_num_heads = kh, v_num_heads = vh, update_rule = kind, scale = scale, chunk_size = _
      >(Q, K, V, Past?, G?, Beta?)
    where: |
      kind in ["linear", "gated", "delta", "gated_delta"] and vh >= 0 and
      has(G) == (kind in ["gated", "gated_delta"]) and has(Beta) == (kind in ["delta", "gated_delta"])
    assumes: the heads are not empty
    replace: |
      Heads = if vh > 0 then vh else kh
      Batch = dim(Q, 0)
      Count = dim(Q, 1)
      KeyWidth = Div(dim(K, 2), kh)
      ValueWidth = Div(dim(V, 2), Heads)
      Factor = if scale == 0 then 1 / Sqrt(Cast<to = float>(KeyWidth)) else scale
      Queries = repeat_heads(Reshape(Cast<to = float>(Q) * Factor, [0, 0, kh, qh / kh, KeyWidth]), 2, Heads)
      Keys = repeat_heads(Reshape(Cast<to = float>(K), [0, 0, kh, 1, KeyWidth]), 2, Heads)
      Values = Reshape(Cast<to = float>(V), [0, 0, Heads, 1, ValueWidth])
      Decay = if has(G) then Reshape(Exp(Cast<to = float>(G)), [0, 0, Heads, Div(dim(G, 2), Heads), 1]) else none
      Rate = if has(Beta) then Unsqueeze(Cast<to = float>(Beta), [3, 4]) else none
      Size = [Batch, Heads, KeyWidth, ValueWidth]
      Start = if has(Past) then Cast<to = float>(Past) else zeros_of(Size, Keys)

      Last, Outputs = Loop<body = (int64 T, bool Go, S) => (Again, Next, Out) {
        Again = Identity(Go)
        Next = next_state(S, T, Keys, Values, Decay, Rate)
        Out = MatMul(token_of(Queries, T), Next)
      }>(Count, true, Start)
      TracedLast, TracedOutputs, Trace = Loop<body = (int64 T, bool Go, S) => (Again, Next, Out, Copy) {
        Again = Identity(Go)
        Next = next_state(S, T, Keys, Values, Decay, Rate)
        Out = MatMul(token_of(Queries, T), Next)
        Copy = Identity(Next)
      }>(Count, true, Start)

      Stored = if has(Past) then Past else Q
      Packed = Reshape(if has(States) then TracedOutputs else Outputs, [0, Batch, Heads * qh / kh * ValueWidth])
      Present = CastLike(if has(States) then TracedLast else Last, Stored)
      States = CastLike(Transpose<perm = [1, 0, 2, 3, 4]>(Reshape(Trace, [0, ...Size])), Stored)
      Y = CastLike(Transpose<perm = [1, 0, 2]>(Packed), Q)
    examples:
      - model: |
          (float[1,1,4] Q, float[1,1,4] K, float[1,1,3] V) => (float[1,1,3] Y, float[1,1,4,3] S) {
            Y, S = LinearAttention<q_num_heads = 1, kv_num_heads = 1, update_rule = "linear", scale = 1.0>(Q, K, V)
          }
        same_as: |
          (float[1,1,4] Q, float[1,1,4] K, float[1,1,3] V) => (float[1,1,3] Y, float[1,1,4,3] S) {
            S = Einsum<equation = "btk,btv->btkv">(K, V)  Y = Einsum<equation = "btk,btkv->btv">(Q, S)
          }
      - model: |
          (float[1,1,4] Q) => (float[1,1,4] Y) {
            Y, S = LinearAttention<q_num_heads = 1, kv_num_heads = 1, update_rule = "gated">(Q, Q, Q)
          }
        fires: false

  - name: open-causal-conv
    doc: CausalConvWithState from Concat, a depthwise Conv and Slice.
    match: Y, Present = CausalConvWithState<activation = kind, dilation = d>(X, W, B?, Past?)
    where: kind in ["none", "silu", "swish"] and known(dim(W, 0))
    replace: |
      Length = dim(X, 2)
      All = if has(Past) then Concat<axis = 2>(Past, X) else pad_along(X, 2, (dim(W, 2) - 1) * d, 0, none)
      # Conv refuses an input that is shorter than its kernel, so one that may be empty gets a spare sample.
      IsFilled = known(Length) and Length > 0
      Sums = Conv<group = dim(W, 0), dilations = [d], pads = [0, if IsFilled then 0 else 1]>(All, W, B)
      Z = if IsFilled then Sums else slice_along(Sums, 2, 0, -1)
      Present = slice_from(All, 2, Length)
      Y = if kind == "none" then Z else Z * Sigmoid(Z)
    examples:
      - model: "(float[1,2,5] X, float[2,1,3] W) => (float[1,2,5] Y) { Y, S = CausalConvWithState(X, W) }"
        same_as: "(float[1,2,5] X, float[2,1,3] W) => (float[1,2,5] Y) { Y = Conv<group = 2, pads = [2, 0]>(X, W) }"
      - model: "(float[1,C,5] X, float[C,1,3] W) => (float[1,C,5] Y) { Y, S = CausalConvWithState(X, W) }"
        fires: false
