doc: Derivatives of the operators that move, pick and repeat elements.
include: [derivatives-macros]
define:
  # The identity matrix for an axis of X, as a batch of images that are one pixel wide.
  "unit_columns(X, axis)": |
    At = Range(0, dim(X, axis), 1)
    Unsqueeze(CastLike(Unsqueeze(At, [1]) == At, X), [1, 3])
rules:
  - name: grad-identity
    doc: The gradient passes through.
    match: Y = Identity(X)
    grad:
      X: Y_grad
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Identity(X) }"

  - name: grad-reshape
    doc: The gradient takes the input's shape.
    match: Y = Reshape<allowzero = _>(X, _)
    grad:
      X: shaped_like(Y_grad, X)
    examples:
      - "(float[N,2,3] X) => (float[N,6] Y) <int64[2] s = {0,-1}> { Y = Reshape(X, s) }"

  - name: grad-flatten
    doc: The gradient takes the input's shape.
    match: Y = Flatten<axis = _>(X)
    grad:
      X: shaped_like(Y_grad, X)
    examples:
      - "(float[N,2,3] X) => (float[N,6] Y) { Y = Flatten(X) }"

  - name: grad-squeeze
    doc: The gradient takes the input's shape.
    match: Y = Squeeze(X, axes?)
    grad:
      X: shaped_like(Y_grad, X)
    examples:
      - "(float[2,1,3] X) => (float[2,3] Y) { Y = Squeeze(X) }"

  - name: grad-unsqueeze
    doc: The gradient takes the input's shape.
    match: Y = Unsqueeze(X, _)
    grad:
      X: shaped_like(Y_grad, X)
    examples:
      - "(float[N,3] X) => (float[N,1,3] Y) <int64[1] a = {1}> { Y = Unsqueeze(X, a) }"

  - name: grad-transpose
    doc: The inverse permutation.
    match: Y = Transpose<perm = p?>(X)
    grad:
      X: |
        inverse = [...[k for k in range(len(p)) if p[k] == i] for i in range(len(p))]
        if has(p) then Transpose<perm = inverse>(Y_grad) else Transpose(Y_grad)
    examples:
      - "(float[2,3,4] X) => (float[3,4,2] Y) { Y = Transpose<perm = [1,2,0]>(X) }"
      - "(float[2,3] X) => (float[3,2] Y) { Y = Transpose(X) }"

  - name: grad-expand
    doc: Each element gets the gradients of its copies.
    match: Y = Expand(X, _)
    grad:
      X: sum_to(Y_grad, X)
    examples:
      - "(float[3,1] X) => (float[2,3,4] Y) <int64[3] s = {2,1,4}> { Y = Expand(X, s) }"

  - name: grad-tile
    doc: Each element gets the gradients of its copies.
    match: Y = Tile(X, Repeats)
    grad:
      X: |
        axes = range(rank(X))
        Apart = reshaped(Y_grad, [...[Repeats[i], dim(X, i)] for i in axes])
        if rank(X) == 0 then Y_grad else ReduceSum<keepdims = 0>(Apart, axes * 2)
    examples:
      - "(float[N,3] X) => (float[M,9] Y) <int64[2] r = {2,3}> { Y = Tile(X, r) }"

  - name: grad-concat
    doc: Each operand gets its part of the gradient.
    match: Y = Concat<axis = a>(...Xs)
    grad:
      Xs: |
        ...Parts = Split<axis = a>(Y_grad, [dim(X, a) for X in Xs])
        Parts
    examples:
      - "(float[2,1] A, float[2,3] B) => (float[2,5] Y) { Y = Concat<axis = -1>(A, B, A) }"
      - "(float[N,2] A, float[M,2] B) => (float[K,2] Y) { Y = Concat<axis = 0>(A, B) }"

  - name: grad-split
    doc: The gradients of the parts, joined.
    match: ...Ys = Split<axis = a, num_outputs = _>(X, Sizes?)
    grad:
      X: Concat<axis = a>(...Ys_grad)
    examples:
      - "(float[2,6] X) => (float[2,1] A, float[2,3] C) <int64[3] s = {1,2,3}> { A, B, C = Split<axis = 1>(X, s) }"

  - name: grad-slice
    doc: A slice without gaps gets zeros around it.
    match: Y = Slice(X, Starts, _, Axes?, Steps?)
    where: known(rank(X)) and known(len(Starts)) and (not has(Steps) or all(Steps == 1))
    grad:
      X: |
        axes = if has(Axes) then Cast<to = int64>(Axes) else range(len(Starts))
        sizes = [dim(X, a) for a in axes]
        first = Cast<to = int64>(Starts)
        before = Min(Max(Where(first < 0, first + sizes, first), 0), sizes)
        after = sizes - before - [dim(Y, a) for a in axes]
        zeros = range(rank(X)) * 0
        padded(Y_grad, ScatterElements(zeros, axes, before), ScatterElements(zeros, axes, after))
    examples:
      - |
        (float[N,6] X) => (float[N,3] Y) <int64[1] s = {-4}, int64[1] e = {5}, int64[1] a = {-1}>
        { Y = Slice(X, s, e, a) }
      - "(float[N,4] X) => (float[M,2] Y) <int32[2] s = {1,-9}, int32[2] e = {99,2}> { Y = Slice(X, s, e) }"
      - model: |
          (float[6] X) => (float[3] Y) <int64[1] s = {0}, int64[1] e = {6}, int64[1] t = {2}> {
            Y = Slice(X, s, e, s, t)
          }
        fires: false

  - name: grad-slice-strided
    doc: Any other slice puts each gradient where its element came from.
    match: Y = Slice(X, Starts, Ends, Axes?, Steps?)
    grad:
      X: |
        From = Reshape(Slice(positions(X), Starts, Ends, Axes, Steps), [-1])
        reshaped(ScatterElements(Expand(CastLike(0, X), [Size(X)]), From, Reshape(Y_grad, [-1])), dims(X))
    examples:
      - |
        (float[5,N] X) => (float[3,N] Y) <int64[1] s = {-1}, int64[1] e = {-9}, int64[1] a = {0}, int64[1] t = {-2}>
        { Y = Slice(X, s, e, a, t) }

  - name: grad-gather
    doc: Each element gets the gradients of its copies.
    match: Y = Gather<axis = a>(X, Indices)
    grad:
      X: |
        axis = if a < 0 then a + rank(X) else a
        size = dim(X, axis)
        At = Reshape(Cast<to = int64>(Indices), [-1])
        G = reshaped(Y_grad, [product(dims(X)[:axis]), Size(At), product(dims(X)[axis + 1:])])
        reshaped(added_at(G, Where(At < 0, At + size, At), size), dims(X))
    examples:
      - "(float[4,3] X) => (float[2,2,3] Y) <int64[2,2] i = {3,0,-1,1}> { Y = Gather(X, i) }"
      - "(float[N,3] X, int32[5] I) => (float[N,5] Y) { Y = Gather<axis = -1>(X, I) }"
      - "(float[2,3,2] X) => (float[2,2] Y) <int64 i = {1}> { Y = Gather<axis = 1>(X, i) }"

  - name: grad-gather-elements
    doc: Each element gets the gradients of its copies.
    match: Y = GatherElements<axis = a>(X, Indices)
    grad:
      X: returned_to(Y_grad, X, GatherElements<axis = a>(positions(X), Indices))
    examples:
      - "(float[2,3] X) => (float[2,2] Y) <int64[2,2] i = {2,-1,0,1}> { Y = GatherElements<axis = 1>(X, i) }"

  - name: grad-gather-nd
    doc: Each element gets the gradients of its copies.
    match: Y = GatherND<batch_dims = b>(X, Indices)
    grad:
      X: returned_to(Y_grad, X, GatherND<batch_dims = b>(positions(X), Indices))
    examples:
      - "(float[3,2] X) => (float[3,2] Y) <int64[3,1] i = {2,0,2}> { Y = GatherND(X, i) }"

  - name: grad-top-k
    doc: The chosen elements get the gradients.
    match: Y, Indices = TopK<axis = a, largest = _, sorted = _>(X, _)
    grad:
      X: ScatterElements<axis = a>(filled(0, X), Indices, Y_grad)
    examples:
      - "(float[2,5] X) => (float[2,2] Y) <int64[1] k = {2}> { Y, I = TopK(X, k) }"

  - name: grad-pad
    doc: Padding with a constant is undone by the opposite padding.
    match: Y = Pad(X, Pads, Value?, Axes?)
    grad:
      X: Pad(Y_grad, 0 - Pads, none, Axes)
      Value: sum_to(Y_grad * Pad(filled(0, X), Pads, CastLike(1, X), Axes), Value)
    examples:
      - "(float[2,4] X, float V) => (float[5,4] Y) <int64[4] p = {1,-1,2,1}> { Y = Pad(X, p, V) }"

  - name: grad-pad-copying
    doc: Under the other modes, each element gets the gradients of its copies.
    match: Y = Pad<mode = m>(X, Pads, Value?, Axes?)
    where: not m == "constant"
    grad:
      X: returned_to(Y_grad, X, Pad<mode = m>(positions(X), Pads, none, Axes))
    examples:
      - '(float[3,4] X) => (float[6,5] Y) <int64[4] p = {1,0,2,1}> { Y = Pad<mode = "reflect">(X, p) }'
      - {model: "(float[4] X) => (float[6] Y) <int64[2] p = {1,1}> { Y = Pad(X, p) }", fires: false}

  - name: grad-trilu
    doc: The same triangle of the gradient.
    match: Y = Trilu<upper = u>(X, K?)
    grad:
      X: Trilu<upper = u>(Y_grad, K)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Trilu<upper = 0>(X) }"

  - name: grad-resize-nearest
    doc: Each element gets the gradients of its copies.
    match: Y = Resize<mode = "nearest", coordinate_transformation_mode = c, ...rest>(X, Roi?, Scales?, Sizes?)
    where: not c == "tf_crop_and_resize"
    grad:
      X: |
        Positions = Cast<to = int32>(positions(X))
        From = Resize<coordinate_transformation_mode = c, ...rest>(Positions, Roi, Scales, Sizes)
        returned_to(Y_grad, X, Cast<to = int64>(From))
    examples:
      - '(float[1,2,2,3] X) => (float[1,2,4,4] Y) <float[4] s = {1,1,2,1.5}> { Y = Resize(X, "", s) }'
      - model: |
          (float[4] X) => (float[3] Y) <float[2] r = {0,0.5}, int64[1] s = {3}> {
            Y = Resize<coordinate_transformation_mode = "tf_crop_and_resize">(X, r, "", s)
          }
        fires: false

  - name: grad-resize-smooth
    doc: Linear and cubic Resize of the last two axes. Each is a product with a resized identity matrix.
    match: |
      Y = Resize<mode = m, coordinate_transformation_mode = c, cubic_coeff_a = a, exclude_outside = e, antialias = f,
                 nearest_mode = _, extrapolation_value = _>(X, Roi?, Scales?, Sizes?)
    where: not c == "tf_crop_and_resize" and dims(X)[:-2] == dims(Y)[:-2]
    grad:
      X: |
        scaled = not has(Sizes) or same(len(Sizes), 0)
        Rows, Columns = [
          ReduceMean<keepdims = 0>(
            Resize<mode = m, coordinate_transformation_mode = c, cubic_coeff_a = a, exclude_outside = e, antialias = f>(
              unit_columns(X, i), none, if scaled then [1, 1, Scales[i], 2] else none,
              if scaled then none else [dim(X, i), 1, dim(Y, i), 2]),
            [1, 3])
          for i in [-2, -1]]
        MatMul(Rows, MatMul(Y_grad, Transpose(Columns)))
    examples:
      - |
        (float[N,2,2,3] X) => (float[N,2,4,4] Y) <float[4] s = {1,1,2,1.5}>
        { Y = Resize<mode = "linear">(X, "", s) }
      - model: '(float[2,2,2] X) => (float[4,4,4] Y) <float[3] s = {2,2,2}> { Y = Resize<mode = "linear">(X, "", s) }'
        fires: false

  - name: grad-depth-to-space
    doc: Each gradient goes back to where its element came from.
    match: Y = DepthToSpace<...rest>(X)
    grad:
      X: returned_to(Y_grad, X, Cast<to = int64>(DepthToSpace<...rest>(Cast<to = double>(positions(X)))))
    examples:
      - "(float[1,8,1,2] X) => (float[1,2,2,4] Y) { Y = DepthToSpace<blocksize = 2>(X) }"

  - name: grad-space-to-depth
    doc: DepthToSpace undoes it.
    match: Y = SpaceToDepth<blocksize = b>(X)
    grad:
      X: DepthToSpace<blocksize = b>(Y_grad)
    examples:
      - "(float[1,2,2,4] X) => (float[1,8,1,2] Y) { Y = SpaceToDepth<blocksize = 2>(X) }"

  - name: grad-scatter-elements
    doc: An update gets the gradient of its place, and the data keeps those of the other places.
    match: Y = ScatterElements<axis = a, reduction = r>(X, Indices, Updates)
    where: r in ["none", "add"]
    grad:
      X: if r == "add" then Y_grad else ScatterElements<axis = a>(Y_grad, Indices, filled(0, Updates))
      Updates: GatherElements<axis = a>(Y_grad, Indices)
    examples:
      - "(float[4] X, float[2] U) => (float[4] Y) <int64[2] i = {3,1}> { Y = ScatterElements(X, i, U) }"
      - model: |
          (float[4] X, float[2] U) => (float[4] Y) <int64[2] i = {3,1}> {
            Y = ScatterElements<reduction = "mul">(X, i, U)
          }
        fires: false

  - name: grad-scatter-nd
    doc: An update gets the gradient of its place, and the data keeps those of the other places.
    match: Y = ScatterND<reduction = r>(X, Indices, Updates)
    where: r in ["none", "add"]
    grad:
      X: if r == "add" then Y_grad else ScatterND(Y_grad, Indices, filled(0, Updates))
      Updates: GatherND(Y_grad, Indices)
    examples:
      - "(float[3,2] X, float[1,2] U) => (float[3,2] Y) <int64[1,1] i = {2}> { Y = ScatterND(X, i, U) }"
      - model: |
          (float[4] X, float[1] U) => (float[4] Y) <int64[1,1] i = {2}> {
            Y = ScatterND<reduction = "mul">(X, i, U)
          }
        fires: false
