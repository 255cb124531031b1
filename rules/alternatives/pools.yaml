doc: Pools that round their size down in place of `ceil_mode`, whatever the size of the input.
define:
  "span_of(K, D, I)": (K[I] - 1) * D[I] + 1
  # Rounding up is rounding down with a stride less one of further padding, as long as no window starts in it.
  "end_pads(K, S, D, P)": "[Min(P[i + len(K)] + S[i] - 1, span_of(K, D, i) - 1) for i in range(len(K))]"
  "floor_pads(K, S, D, P)": "[...P[:len(K)], ...end_pads(K, S, D, P)]"
  # Runtimes demand that a pad be smaller than the kernel.
  "can_round_down(K, S, D, P)": all([P[i + len(K)] < K[i] and end_pads(K, S, D, P)[i] < K[i] for i in range(len(K))])

rules:
  - name: max-pool-ceil-to-pads
    doc: A MaxPool with more padding at the end in place of `ceil_mode`.
    match: Y, I? = MaxPool<ceil_mode = 1, kernel_shape = k, strides = s, dilations = d, pads = p, storage_order = o>(X)
    where: can_round_down(k, s, d, p)
    replace: Y, I = MaxPool<kernel_shape = k, strides = s, dilations = d, pads = floor_pads(k, s, d, p), storage_order = o>(X)
    examples:
      - "(float[1,2,6,7] X) => (float[1,2,3,3] Y) { Y = MaxPool<ceil_mode = 1, kernel_shape = [3, 3], strides = [2, 2]>(X) }"
      - model: |
          (float[1,1,9] X) => (float[1,1,N] Y) {
            Y = MaxPool<ceil_mode = 1, kernel_shape = [2], dilations = [3], strides = [3]>(X)
          }
        fires: false

  - name: average-pool-ceil-to-pads
    doc: An AveragePool with more padding at the end in place of `ceil_mode`. The pads that count become a Pad.
    match: Y = AveragePool<ceil_mode = 1, count_include_pad = c, kernel_shape = k, strides = s, dilations = d, pads = p>(X)
    where: can_round_down(k, s, d, p)
    replace: |
      Counts = c != 0 and any(p > 0)
      Padded = if Counts then Pad(X, [0, 0, ...p[:len(k)], 0, 0, ...p[len(k):]]) else X
      Pads = if Counts then floor_pads(k, s, d, p) - p else floor_pads(k, s, d, p)
      Y = AveragePool<kernel_shape = k, strides = s, dilations = d, pads = Pads>(Padded)
    examples:
      - "(float[1,2,6] X) => (float[1,2,3] Y) { Y = AveragePool<ceil_mode = 1, kernel_shape = [3], strides = [2]>(X) }"
      - |
        (float[1,2,6] X) => (float[1,2,4] Y) {
          Y = AveragePool<ceil_mode = 1, count_include_pad = 1, kernel_shape = [3], strides = [2], pads = [1, 1]>(X)
        }
      - model: |
          (float[1,1,9] X) => (float[1,1,N] Y) {
            Y = AveragePool<ceil_mode = 1, kernel_shape = [2], dilations = [3], strides = [3]>(X)
          }
        fires: false

  - name: lp-pool-ceil-to-pads
    doc: An LpPool with more padding at the end in place of `ceil_mode`.
    match: Y = LpPool<ceil_mode = 1, p = power, kernel_shape = k, strides = s, dilations = d, pads = p>(X)
    where: can_round_down(k, s, d, p)
    replace: Y = LpPool<p = power, kernel_shape = k, strides = s, dilations = d, pads = floor_pads(k, s, d, p)>(X)
    examples:
      - "(float[1,2,6] X) => (float[1,2,3] Y) { Y = LpPool<ceil_mode = 1, kernel_shape = [3], strides = [2]>(X) }"
      - model: |
          (float[1,1,9] X) => (float[1,1,N] Y) {
            Y = LpPool<ceil_mode = 1, kernel_shape = [2], dilations = [3], strides = [3]>(X)
          }
        fires: false
