doc: Derivatives of convolutions and pools.
include: [derivatives-macros]
define:
  # The sizes that `count` windows cover, with the padding.
  "covered(count, kernel, strides, dilations)": (count - 1) * strides + (kernel - 1) * dilations + 1
  # The padding before each spatial axis of X.
  "leading(auto, pads, span, X)": |
    total = Max(span - dims(X)[2:], 0)
    half = Div(total, 2)
    stated = if has(pads) then pads[:rank(X) - 2] else range(rank(X) - 2) * 0
    if auto == "SAME_UPPER" then half else if auto == "SAME_LOWER" then total - half else stated
  # X with `before` zeros ahead of each spatial axis, and padded or cropped at the end to `sizes`.
  "framed(X, before, sizes)": padded(X, [0, 0, ...before], [0, 0, ...(sizes - dims(X)[2:] - before)])
  "exchanged(X)": Transpose<perm = [1, 0, ...range(2, rank(X))]>(X)
  # The gradient of the weights W, from the input X in its frame: a convolution over the batch instead of the channels.
  "correlated(X, G, W, groups, strides, dilations)": |
    sizes = dims(X)[2:]
    Grouped = reshaped(X, [dim(X, 0), groups, dim(W, 1), ...sizes])
    Turned = Transpose<perm = [2, 1, 0, ...range(3, rank(X) + 1)]>(Grouped)
    Input = if groups == 1 then exchanged(X) else reshaped(Turned, [dim(W, 1), groups * dim(X, 0), ...sizes])
    exchanged(Conv<dilations = strides, group = groups, strides = dilations>(Input, exchanged(G)))
rules:
  - name: grad-conv
    doc: Convolutions of any rank, with strides, pads, dilations and groups.
    match: Y = Conv<auto_pad = auto, dilations = d, kernel_shape = _, pads = p?, strides = s, group = g>(X, W, B?)
    grad:
      X: |
        span = covered(dims(Y)[2:], dims(W)[2:], s, d)
        before = leading(auto, p, span, X)
        framed(ConvTranspose<dilations = d, group = g, strides = s>(Y_grad, W), 0 - before, dims(X)[2:])
      W: |
        span = covered(dims(Y)[2:], dims(W)[2:], s, d)
        before = leading(auto, p, span, X)
        correlated(framed(X, before, span), Y_grad, W, g, s, d)
      B: ReduceSum<keepdims = 0>(Y_grad, [0, ...range(2, rank(X))])
    examples:
      - |
        (float[N,2,5,4] X, float[3,2,3,2] W, float[3] B) => (float[N,3,3,2] Y)
        { Y = Conv<strides = [2,2], pads = [1,0,1,1]>(X, W, B) }
      - |
        (float[2,4,8] X, float[6,2,2] W) => (float[2,6,2] Y)
        { Y = Conv<group = 2, dilations = [2], strides = [3]>(X, W) }
      - |
        (float[1,1,H,4] X, float[2,1,2,3] W) => (float[1,2,K,2] Y)
        { Y = Conv<auto_pad = "SAME_LOWER", strides = [1,2]>(X, W) }

  - name: grad-conv-transpose
    doc: Transposed convolutions with explicit pads.
    match: |
      Y = ConvTranspose<dilations = d, group = g, kernel_shape = _, output_padding = _,
                        pads = p?, strides = s>(X, W, B?)
    grad:
      X: |
        span = covered(dims(X)[2:], dims(W)[2:], s, d)
        G = framed(Y_grad, leading("NOTSET", p, span, Y), span)
        Conv<dilations = d, group = g, strides = s>(G, W)
      W: |
        span = covered(dims(X)[2:], dims(W)[2:], s, d)
        G = framed(Y_grad, leading("NOTSET", p, span, Y), span)
        correlated(G, X, W, g, s, d)
      B: ReduceSum<keepdims = 0>(Y_grad, [0, ...range(2, rank(X))])
    examples:
      - |
        (float[2,4,3] X, float[4,1,3] W, float[2] B) => (float[2,2,7] Y)
        { Y = ConvTranspose<group = 2, strides = [2], pads = [1,0], output_padding = [1]>(X, W, B) }

  - name: grad-average-pool
    doc: Each element gets a part of the gradient of every window that holds it.
    match: |
      Y = AveragePool<auto_pad = auto, dilations = d, kernel_shape = k, pads = p?, strides = s,
                      ceil_mode = up, count_include_pad = all_count>(X)
    where: up == 0 or all_count == 0
    grad:
      X: |
        span = covered(dims(Y)[2:], k, s, d)
        before = leading(auto, p, span, X)
        Window = Expand(CastLike(1, X), [1, 1, ...k])
        Inside = framed(Expand(CastLike(1, X), [1, 1, ...dims(X)[2:]]), before, span)
        Count = if all_count == 0 then Conv<dilations = d, strides = s>(Inside, Window) else CastLike(product(k), X)
        Planes = reshaped(Y_grad / Count, [dim(X, 0) * dim(X, 1), 1, ...dims(Y)[2:]])
        reshaped(framed(ConvTranspose<dilations = d, strides = s>(Planes, Window), 0 - before, dims(X)[2:]), dims(X))
    examples:
      - |
        (float[N,2,4,3] X) => (float[N,2,3,2] Y)
        { Y = AveragePool<kernel_shape = [3,2], strides = [2,1], pads = [1,0,1,0], ceil_mode = 1>(X) }
      - |
        (float[1,2,5] X) => (float[1,2,5] Y)
        { Y = AveragePool<kernel_shape = [3], pads = [1,1], count_include_pad = 1>(X) }
      - model: |
          (float[1,1,4] X) => (float[1,1,2] Y) {
            Y = AveragePool<kernel_shape = [3], strides = [2], ceil_mode = 1, count_include_pad = 1>(X)
          }
        fires: false

  - name: grad-max-pool
    doc: The largest element of each window gets its gradient.
    match: Y, Indices? = MaxPool<storage_order = _, ...rest>(X)
    grad:
      X: |
        Again, From = MaxPool<...rest>(X)
        returned_to(Y_grad, X, From)
    examples:
      - "(float[N,2,3,3] X) => (float[N,2,3,2] Y) { Y = MaxPool<kernel_shape = [2,2], pads = [1,0,0,0]>(X) }"
