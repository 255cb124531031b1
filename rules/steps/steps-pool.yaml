doc: Steps of the pools.
include: versions
define:
  "ceil_adds_nothing(size, after, window, stride)": |
    room = size + after - window
    last_start = (room + stride - 1) / stride * stride
    if last_start == room then last_start < size else last_start >= size and last_start - stride < size
  # The padding that the windows of one axis reach into, on both sides together.
  "overhang(X, Y, i, k, s, d)": Max((dim(Y, i + 2) - 1) * s[i] + (k[i] - 1) * d[i] + 1 - dim(X, i + 2), 0)
  "listed_pads(X, Y, auto, k, s, d, p)": |
    n = len(k)
    Half = [overhang(X, Y, i, k, s, d) / 2 for i in range(n)]
    Rest = [overhang(X, Y, i, k, s, d) - Half[i] for i in range(n)]
    if auto == "SAME_UPPER" then [...Half, ...Rest] else if auto == "SAME_LOWER" then [...Rest, ...Half] else [item_or(p, i, 0) for i in range(2 * n)]
  # What ceil_mode adds to the listed padding.
  "ceil_pads(X, Y, ceil, k, s, d, P)": |
    n = len(k)
    [...[0 for i in range(n)], ...[if ceil == 0 then 0 else Max(overhang(X, Y, i, k, s, d) - P[i] - P[i + n], 0) for i in range(n)]]
  "window_sums(X, k, s, d, P)": |
    Conv<group = dim(X, 1), kernel_shape = k, strides = s, dilations = d, pads = P>(X, Expand(CastLike(1, X), [dim(X, 1), 1, ...k]))
rules:
  - name: max-pool-22-down
    doc: Where opset 22 drops the window that ceil_mode adds, rounding down gives the same windows.
    step: {from: 22, to: 21}
    match: Y = MaxPool<ceil_mode = 1, kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    where: all([ceil_adds_nothing(dim(X, i + 2) + p[i], p[i + len(k)], (k[i] - 1) * d[i] + 1, s[i]) for i in range(len(k))])
    replace: Y = MaxPool<kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    examples:
      - '(float[1,1,2,2] X) => (float[1,1,1,1] Y) { Y = MaxPool<ceil_mode = 1, kernel_shape = [1,1], strides = [2,2]>(X) }'
      - model: |
          (float[1,1,5] X) => (float[1,1,3] Y) {
            Y = MaxPool<ceil_mode = 1, kernel_shape = [2], strides = [2]>(X)
          }
        fires: false

  - name: average-pool-22-down
    doc: Where opset 22 drops the window that ceil_mode adds, rounding down gives the same windows.
    step: {from: 22, to: 21}
    match: Y = AveragePool<ceil_mode = 1, kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    where: all([ceil_adds_nothing(dim(X, i + 2) + p[i], p[i + len(k)], (k[i] - 1) * d[i] + 1, s[i]) for i in range(len(k))])
    replace: Y = AveragePool<kernel_shape = k, strides = s, dilations = d, pads = p, ...rest>(X)
    examples:
      - '(float[1,1,2,2] X) => (float[1,1,1,1] Y) { Y = AveragePool<ceil_mode = 1, kernel_shape = [1,1], strides = [2,2]>(X) }'
      - model: |
          (float[1,1,5] X) => (float[1,1,3] Y) {
            Y = AveragePool<ceil_mode = 1, kernel_shape = [2], strides = [2]>(X)
          }
        fires: false

  - name: max-pool-22-up
    doc: The older ceil_mode may add a window of nothing but padding, which has no value. Opset 22 drops it.
    step: {from: 21, to: 22}
    match: Y, I? = MaxPool<ceil_mode = 1, ...rest>(X)
    assumes: the runtime drops a window that starts in the padding at the end, as ONNX Runtime does
    replace: Y, I = MaxPool<ceil_mode = 1, ...rest>(X)
    examples:
      - '(float[1,1,N] X) => (float[1,1,M] Y) { Y = MaxPool<ceil_mode = 1, kernel_shape = [2], strides = [2], pads = [1,1]>(X) }'

  - name: average-pool-22-up
    doc: The older ceil_mode may add a window of nothing but padding, which has no value. Opset 22 drops it.
    step: {from: 21, to: 22}
    match: Y = AveragePool<ceil_mode = 1, ...rest>(X)
    assumes: the runtime drops a window that starts in the padding at the end, as ONNX Runtime does
    replace: Y = AveragePool<ceil_mode = 1, ...rest>(X)
    examples:
      - '(float[1,1,N] X) => (float[1,1,M] Y) { Y = AveragePool<ceil_mode = 1, kernel_shape = [2], strides = [2], pads = [1,1]>(X) }'

  - name: lp-pool-22-up
    doc: The older ceil_mode may add a window of nothing but padding, which has no value. Opset 22 drops it.
    step: {from: 21, to: 22}
    match: Y = LpPool<ceil_mode = 1, ...rest>(X)
    assumes: the runtime drops a window that starts in the padding at the end, as ONNX Runtime does
    replace: Y = LpPool<ceil_mode = 1, ...rest>(X)
    examples:
      - '(float[1,1,N] X) => (float[1,1,M] Y) { Y = LpPool<ceil_mode = 1, kernel_shape = [2], strides = [2], pads = [1,1]>(X) }'

  - name: average-pool-19-down
    doc: A dilated window is summed by a convolution with ones, and so are the cells that count.
    step: {from: 22, to: 18}
    match: |
      Y = AveragePool<auto_pad = auto, ceil_mode = ceil, count_include_pad = counts_pads, kernel_shape = k,
                      strides = s, dilations = d, pads = p?>(X)
    replace: |
      n = len(k)
      P = listed_pads(X, Y, auto, k, s, d, p)
      More = ceil_pads(X, Y, ceil, k, s, d, P)
      Sizes = [if counts_pads != 0 then dim(X, i + 2) + P[i] + P[i + n] else dim(X, i + 2) for i in range(n)]
      Outside = if counts_pads != 0 then More else P + More
      Cells = window_sums(Expand(CastLike(1, X), [1, 1, ...Sizes]), k, s, d, Outside)
      Y = window_sums(X, k, s, d, P + More) / (if all(Outside == 0) then CastLike(product(k), X) else Cells)
    examples:
      - '(float[N,2,7,6] X) => (float[N,2,5,4] Y) { Y = AveragePool<kernel_shape = [2,2], dilations = [2,2]>(X) }'
      - '(float[1,2,9] X) => (float[1,2,4] Y) { Y = AveragePool<kernel_shape = [3], dilations = [2], strides = [2], pads = [1,0], ceil_mode = 1>(X) }'

  - name: lp-pool-18-down
    doc: A dilated window, or one that ceil_mode adds, is summed by a convolution with ones.
    step: {from: 22, to: 17}
    match: Y = LpPool<auto_pad = auto, ceil_mode = ceil, p = power, kernel_shape = k, strides = s, dilations = d, pads = p?>(X)
    replace: |
      P = listed_pads(X, Y, auto, k, s, d, p)
      Sums = window_sums(Pow(Abs(X), CastLike(power, X)), k, s, d, P + ceil_pads(X, Y, ceil, k, s, d, P))
      Y = Pow(Sums, CastLike(1 / power, X))
    examples:
      - '(float[1,2,7,6] X) => (float[1,2,5,4] Y) { Y = LpPool<kernel_shape = [2,2], dilations = [2,2], p = 3>(X) }'
