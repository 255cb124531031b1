doc: Opens the operators that sample, crop and assemble images.
include: [idioms]
define:
  "strides_of(Sizes)": "[product(Sizes[i + 1:]) for i in range(len(Sizes))]"
  # Every position in a box, as one row of coordinates each, in row-major order.
  "positions_in(Sizes)": Mod(Div(as_column(range(product(Sizes))), strides_of(Sizes)), Sizes)
  # Keys' kernel with a = -0.75, at a distance of at most 2.
  "cubic_weight(D)": Where(D < 1, (D * 1.25 - 2.25) * D * D + 1, ((D * -0.75 + 3.75) * D - 6) * D + 3)
  "mirrored(I, Size, Aligned)": |
    Period = if Aligned != 0 then Max(Size * 2 - 2, 1) else Size * 2
    Phase = I - Floor(I / Period) * Period
    Min(Phase, (if Aligned != 0 then Period else Period - 1) - Phase)
  # Each point reads a box of Taps pixels a side. P is [batch, point, 1, axis], and the result [batch, channel, point].
  "interpolated(X, P, Taps, Padding, Aligned)": |
    R = rank(X) - 2
    Sizes = dims(X)[2:]
    Size = CastLike(Sizes, P)
    Taken = if Taps == 1 then Round(P) else Floor(P) + CastLike(positions_in(copies(Taps, R)) - (Taps / 2 - 1), P)
    Moved = if Padding == "reflection" then mirrored(Taken, Size, Aligned) else Taken
    # A NaN fails the comparison, so it too becomes an index inside the image.
    Inside = Where(Moved > 0, Min(Moved, Size - 1), 0)
    Offsets = ReduceSum<axes = [3], keepdims = 0>(whole(Inside) * strides_of(Sizes))
    Rows = Offsets + Reshape(range(dim(X, 0)) * product(Sizes), [-1, 1, 1])
    Read = Gather(Flatten<axis = R + 1>(move_last(raised(X), 1)), Rows)
    Seen = if Padding == "zeros" then Where(ReduceMax<axes = [3]>(Abs(Inside - Taken)) > 0, 0, Read) else Read
    Distance = Abs(P - Taken)
    Weights = ReduceProd<axes = [3]>(if Taps == 2 then 1 - Distance else cubic_weight(Distance))
    Mixed = ReduceSum<axes = [2], keepdims = 0>(Seen * CastLike(Weights, Seen))
    Transpose<perm = [0, 2, 1]>(if Taps == 1 then Squeeze(Seen, [2]) else Mixed)
  "sampled(X, Grid, Taps, Padding, Aligned)": |
    R = rank(X) - 2
    Points = Reshape(raised(Grid), [0, product(dims(Grid)[1:-1]), 1, R])
    Unit = Gather<axis = 3>(Points, range(R - 1, -1, -1))
    Size = CastLike(dims(X)[2:], Unit)
    P = if Aligned != 0 then (Unit + 1) / 2 * (Size - 1) else ((Unit + 1) * Size - 1) / 2
    CastLike(Reshape(interpolated(X, P, Taps, Padding, Aligned), [0, 0, ...dims(Grid)[1:-1]]), X)

rules:
  - name: open-grid-sample
    doc: GridSample from Gather and arithmetic, for any number of axes.
    match: Y = GridSample<mode = mode, padding_mode = padding, align_corners = aligned>(X, Grid)
    where: is_float(X) and mode in ["nearest", "linear", "cubic"] and padding in ["zeros", "border", "reflection"]
    assumes: the grid is finite
    replace: Y = sampled(X, Grid, if mode == "nearest" then 1 else if mode == "linear" then 2 else 4, padding, aligned)
    examples:
      - "(float[N,2,4,5] X, float[N,3,6,2] G) => (float[N,2,3,6] Y) { Y = GridSample(X, G) }"
      - |
        (float[2,2,4,5] X, float[2,3,6,2] G) => (float[2,2,3,6] Y) {
          Y = GridSample<mode = "cubic", padding_mode = "reflection", align_corners = 1>(X, G)
        }
      - |
        (float[1,2,3,4,5] X, float[1,2,3,2,3] G) => (float[1,2,2,3,2] Y) {
          Y = GridSample<mode = "nearest", padding_mode = "border">(X, G)
        }
      - {model: "(int32[1,1,4,4] X, float[1,2,2,2] G) => (int32[1,1,2,2] Y) { Y = GridSample(X, G) }", fires: false}

  - name: open-grid-sample-16
    doc: The GridSample of opsets 16 to 19, whose modes have other names, from Gather and arithmetic.
    match: Y = GridSample<mode = mode, padding_mode = padding, align_corners = aligned>(X, Grid)
    opset: [16, 19]
    where: is_float(X) and mode in ["nearest", "bilinear", "bicubic"] and padding in ["zeros", "border", "reflection"]
    assumes: the grid is finite
    replace: |
      Y = sampled(X, Grid, if mode == "nearest" then 1 else if mode == "bilinear" then 2 else 4, padding, aligned)
    examples:
      - "(float[1,2,4,5] X, float[1,3,6,2] G) => (float[1,2,3,6] Y) { Y = GridSample(X, G) }"
      - '(float[1,2,4,5] X, float[1,3,6,2] G) => (float[1,2,3,6] Y) { Y = GridSample<mode = "bicubic">(X, G) }'
      - {model: "(int32[1,1,4,4] X, float[1,2,2,2] G) => (int32[1,1,2,2] Y) { Y = GridSample(X, G) }", fires: false}

  - name: open-deform-conv
    doc: DeformConv as an interpolation at the shifted places and a Conv of size 1 over them.
    match: |
      Y = DeformConv<strides = s?, pads = p?, dilations = d?, group = g, offset_group = sets, kernel_shape = _>(
        X, W, Offsets, B?, Mask?)
    assumes: the offsets are finite
    replace: |
      R = rank(X) - 2
      Kernel = dims(W)[2:]
      Sizes = dims(Offsets)[2:]
      Taps = product(Kernel)
      Count = product(Sizes)
      Corners = positions_in(Sizes) * given(s, copies(1, R)) - given(p, copies(0, R))[:R]
      Regular = Unsqueeze(positions_in(Kernel) * given(d, copies(1, R)), [1]) + Corners
      Shifts = Transpose<perm = [0, 1, 3, 2]>(Reshape(raised(Offsets), [-1, Taps, R, Count]))
      P = Reshape(Shifts + CastLike(Regular, Shifts), [0, Taps * Count, 1, R])
      Read = interpolated(Reshape(X, [-1, Div(dim(X, 1), sets), ...dims(X)[2:]]), P, 2, "zeros", 0)
      Masked = if has(Mask) then Read * Reshape(raised(Mask), [-1, 1, Taps * Count]) else Read
      Columns = CastLike(Reshape(Masked, [-1, dim(X, 1) * Taps, ...Sizes]), X)
      Y = Conv<group = g>(Columns, Reshape(W, [0, -1, ...copies(1, R)]), B)
    examples:
      - "(float[1,2,4,4] X, float[3,2,2,2] W, float[1,8,3,3] O) => (float[1,3,3,3] Y) { Y = DeformConv(X, W, O) }"
      - |
        (float[2,4,5,4] X, float[2,2,2,3] W, float[2,24,3,2] O, float[2] B, float[2,12,3,2] M) => (float[2,2,3,2] Y) {
          Y = DeformConv<group = 2, offset_group = 2, strides = [2, 1], pads = [1, 2, 0, 0], dilations = [1, 2]>(
            X, W, O, B, M)
        }

  - name: open-affine-grid
    doc: AffineGrid as a MatMul with the evenly spaced points.
    match: Y = AffineGrid<align_corners = aligned>(Theta, Shape)
    replace: |
      T = raised(Theta)
      Sizes = Shape[2:]
      R = len(Sizes)
      Size = CastLike(Sizes, T)
      Steps = CastLike(positions_in(Sizes), T) * 2
      Unit = if aligned != 0 then Steps / Max(Size - 1, 1) - 1 else (Steps + 1) / Size - 1
      Points = pad_along(Gather<axis = 1>(Unit, range(R - 1, -1, -1)), 1, 0, 1, 1)
      Y = CastLike(Reshape(MatMul(Points, Transpose<perm = [0, 2, 1]>(T)), [0, ...Sizes, R]), Theta)
    examples:
      - "(float[2,2,3] T) => (float[2,4,5,2] Y) <int64[4] S = {2, 1, 4, 5}> { Y = AffineGrid(T, S) }"
      - |
        (float[1,3,4] T) => (float[1,2,3,4,3] Y) <int64[5] S = {1, 1, 2, 3, 4}> {
          Y = AffineGrid<align_corners = 1>(T, S)
        }

  - name: open-center-crop-pad
    doc: CenterCropPad from Slice and Pad.
    match: Y = CenterCropPad<axes = a?>(X, Shape)
    replace: |
      Axes = if has(a) then [from_front(i, X) for i in a] else range(rank(X))
      Wanted = whole(Shape)
      Sizes = Gather(dims(X), Axes)
      Start = Div(at_least(Sizes - Wanted, 0), 2)
      Lack = at_least(Wanted - Sizes, 0)
      Spread = [if i in Axes then position_of(i, Axes) else len(Axes) for i in range(rank(X))]
      Lacks = Gather([...Lack, 0], Spread)
      Cropped = Slice(X, Start, Start + Wanted, Axes)
      Pads = [...Div(Lacks, 2), ...(Lacks - Div(Lacks, 2))]
      Y = if surely_same(any(Lack > 0), false) then Cropped else Pad(Cropped, Pads)
    examples:
      - "(float[7,4,3] X) => (float[4,7,3] Y) <int64[3] S = {4, 7, 3}> { Y = CenterCropPad(X, S) }"
      - "(float[2,H,W] X) => (float[2,1,6] Y) <int64[2] S = {6, 1}> { Y = CenterCropPad<axes = [-1, 1]>(X, S) }"

  - name: open-col2im
    doc: Col2Im as a ConvTranspose whose kernel puts each channel at its place in the block.
    match: Y = Col2Im<strides = s?, pads = p?, dilations = d?>(X, Image, Block)
    where: is_const(Image) and is_const(Block) and is_float(X)
    assumes: the columns are finite
    replace: |
      R = len(Block)
      Strides = given(s, copies(1, R))
      Pads = given(p, copies(0, 2 * R))
      Dilations = given(d, copies(1, R))
      Room = Image + Pads[:R] + Pads[R:] - (Block - 1) * Dilations - 1
      Count = product(Block)
      Kernel = Reshape(CastLike(Equal(as_column(range(Count)), range(Count)), X), [Count, 1, ...Block])
      Spare = Mod(Room, Strides)
      Planes = ConvTranspose<strides = Strides, pads = Pads, dilations = Dilations, output_padding = Spare>(
        Reshape(X, [-1, Count, ...(Div(Room, Strides) + 1)]), Kernel)
      Y = Reshape(Planes, [dim(X, 0), Div(dim(X, 1), Count), ...Image])
    examples:
      - "(float[2,8,6] X) => (float[2,2,3,4] Y) <int64[2] I = {3, 4}, int64[2] B = {2, 2}> { Y = Col2Im(X, I, B) }"
      - |
        (float[1,4,6] X) => (float[1,1,5,6] Y) <int64[2] I = {5, 6}, int64[2] B = {2, 2}> {
          Y = Col2Im<strides = [2, 3], pads = [1, 0, 0, 1], dilations = [1, 2]>(X, I, B)
        }
      - model: "(float[1,4,6] X, int64[2] I) => (float[1,1,H,W] Y) <int64[2] B = {2, 2}> { Y = Col2Im(X, I, B) }"
        fires: false
