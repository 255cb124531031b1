doc: Resize of known sizes as Gathers of the cells that each result reads.
include: [idioms]
define:
  "is_listed(V)": has(V) and len(V) > 0
  "resized_axes(X, Axes)": if has(Axes) then [from_front(a, X) for a in Axes] else range(rank(X))
  "is_left_alone(X, Y, Scales, Sizes, Policy, I, A)": |
    if is_listed(Scales) then Scales[I] == 1 else Policy == "stretch" and dim(X, A) == dim(Y, A)
  "changed_axes(X, Y, Scales, Sizes, Policy, Axes)": |
    All = resized_axes(X, Axes)
    [i for i in range(len(All)) if not is_left_alone(X, Y, Scales, Sizes, Policy, i, All[i])]
  "scale_of(X, Y, Scales, Sizes, Policy, Axes, I)": |
    All = resized_axes(X, Axes)
    Ratios = Cast<to = float>(Sizes) / Cast<to = float>(Gather(dims(X), All))
    Common = if Policy == "not_larger" then ReduceMin<keepdims = 0>(Ratios) else ReduceMax<keepdims = 0>(Ratios)
    Own = Cast<to = float>(dim(Y, All[I])) / Cast<to = float>(dim(X, All[I]))
    if is_listed(Scales) then Scales[I] else if Policy == "stretch" then Own else Common
  # Where each result lies in the input. This is in float, so that a tie falls as it does in a runtime.
  "sources(Size, Count, Scale, Place)": |
    At = Cast<to = float>(range(Count))
    Before = Cast<to = float>(Size)
    After = Cast<to = float>(Count)
    Centred = (At + 0.5) / Scale - 0.5
    if Place == "asymmetric" then At / Scale else
    if Place == "half_pixel_symmetric" then Before / 2 * (1 - After / (Scale * Before)) + Centred else
    if Place != "half_pixel" and Count == 1 then At else
    if Place == "align_corners" then At * (Before - 1) / (After - 1) else Centred
  "cells_at(T, A, At)": Gather<axis = A>(T, whole(Clip(At, 0, Cast<to = float>(dim(T, A) - 1))))
  # A place within a millionth of a tie is one, which only the rounding of its scale has moved.
  "nearest_cells(T, A, At, Rounding)": |
    Rest = At - Floor(At) - 0.5
    cells_at(T, A, if Rounding == "floor" then Floor(At) else if Rounding == "ceil" then Ceil(At) else
                   Floor(At) + CastLike(if Rounding == "round_prefer_floor" then Rest > 1e-6 else Rest >= -1e-6, At))
  "cubic_tap(Far, Bend)": Where(Far < 1, ((Bend + 2) * Far - (Bend + 3)) * Far * Far + 1, (((Far - 5) * Far + 8) * Far - 4) * Bend)
  "mixed_cells(T, A, At, Mode, Bend, Crops)": |
    Cells = [Floor(At) + k for k in (if Mode == "linear" then [0, 1] else [-1, 0, 1, 2])]
    Taps = [if Mode == "linear" then 1 - Abs(At - C) else cubic_tap(Abs(At - C), Bend) for C in Cells]
    Inside = [Taps[k] * CastLike(And(Cells[k] > -1, Cells[k] < CastLike(dim(T, A), At)), At) for k in range(len(Cells))]
    Weights = if Crops != 0 then [W / Sum(...Inside) for W in Inside] else Taps
    Shape = [-1, ...copies(1, rank(T) - 1 - A)]
    [plus(cells_at(T, A, Cells[k]) * CastLike(Reshape(Weights[k], Shape), T), previous(none)) for k in range(len(Cells))][-1]
  # A runtime may skip an axis that keeps its size, though its scale is not 1, where the specification moves the samples.
  "are_clear(X, Y, Scales, Sizes, Policy, Axes, Place)": |
    All = resized_axes(X, Axes)
    Changed = changed_axes(X, Y, Scales, Sizes, Policy, Axes)
    Place in ["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"] and
    all([dim(X, All[i]) > 0 and dim(Y, All[i]) > 0 for i in Changed]) and
    (len(Changed) == 0 or any([dim(X, All[i]) != dim(Y, All[i]) for i in Changed]))

rules:
  - name: nearest-resize-to-gather
    doc: A nearest Resize as one Gather for each axis that changes.
    match: |
      Y = Resize<mode = "nearest", coordinate_transformation_mode = place, nearest_mode = rounding, axes = axes?,
                 keep_aspect_ratio_policy = policy, cubic_coeff_a = _, exclude_outside = _, extrapolation_value = _>(X, _?, C?, S?)
    where: are_clear(X, Y, C, S, policy, axes, place)
    replace: |
      All = resized_axes(X, axes)
      Y = [X, ...[nearest_cells(previous(X), All[i], sources(dim(X, All[i]), dim(Y, All[i]), scale_of(X, Y, C, S, policy, axes, i), place), rounding)
                  for i in changed_axes(X, Y, C, S, policy, axes)]][-1]
    examples:
      - '(float[N,2,5,4] X) => (float[N,2,3,10] Y) <float[4] C = {1,1,0.6,2.5}> { Y = Resize(X, "", C) }'
      - |
        (float[1,1,3,4] X) => (float[1,1,4,5] Y) <int64[2] S = {1,5}> {
          Y = Resize<axes = [2,3], keep_aspect_ratio_policy = "not_smaller">(X, "", "", S) }
      - {model: '(float[N] X) => (float[M] Y) <float[1] C = {2}> { Y = Resize(X, "", C) }', fires: false}

  - name: smooth-resize-to-gather
    doc: A linear or cubic Resize as a weighted sum of two or four Gathers for each axis that changes.
    match: |
      Y = Resize<mode = mode, coordinate_transformation_mode = place, axes = axes?, keep_aspect_ratio_policy = policy,
                 cubic_coeff_a = bend, exclude_outside = crops, nearest_mode = _, extrapolation_value = _>(X, _?, C?, S?)
    where: mode in ["linear", "cubic"] and is_float(X) and are_clear(X, Y, C, S, policy, axes, place)
    assumes: every pixel that a Resize filters is finite
    replace: |
      All = resized_axes(X, axes)
      Steps = [mixed_cells(previous(raised(X)), All[i], sources(dim(X, All[i]), dim(Y, All[i]), scale_of(X, Y, C, S, policy, axes, i), place), mode, bend, crops)
               for i in changed_axes(X, Y, C, S, policy, axes)]
      Y = CastLike([X, ...Steps][-1], X)
    examples:
      - '(float[N,2,5,4] X) => (float[N,2,3,10] Y) <float[4] C = {1,1,0.6,2.5}> { Y = Resize<mode = "linear">(X, "", C) }'
      - |
        (float[1,2,4,5] X) => (float[1,2,7,3] Y) <int64[4] S = {1,2,7,3}> {
          Y = Resize<mode = "cubic", coordinate_transformation_mode = "align_corners", exclude_outside = 1>(X, "", "", S) }
      - {model: '(float[7] X) => (float[7] Y) <float[1] C = {1.1}> { Y = Resize<mode = "linear">(X, "", C) }', fires: false}
