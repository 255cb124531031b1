doc: How each version of an operator differs from the one before it.

# Each step is `same`, `extended` or `different`, or a map with `class` and some of these:
#   where    when the two versions agree, over the newer one's parameters and the count of `outputs`. It is asked
#            going down for `extended`, and both ways for `different`
#   renamed  attributes that the newer version has under another name
#   added    the value that a new attribute takes going up
#   respelt  the value that a parameter takes going down, before `where` is asked, or `none` to keep it
#   moot     when a new parameter has no effect, so that it may be dropped going down
# The signatures give the rest: types, parameters that moved, new ones at their default, and changed defaults.
# What this table cannot do is left to the rules in steps/.

define:
  "from_front(axes)": not has(axes) or all(axes >= 0)
  "forwards(places, count)": if has(places) and is_const(places) and any(places < 0) then Mod(places, CastLike(count, places)) else none
  "bits(X)": if dtype(X) in [uint8, int8] then 8 else if dtype(X) in [uint16, int16] then 16 else if dtype(X) in [uint32, int32] then 32 else 64
  "saturates_fnuz(to, saturate)": known(to) and to in [float8e4m3fnuz, float8e5m2fnuz] and saturate != 0
  "item_or(L, i, otherwise)": if has(L) then L[i] else otherwise
  # With ceil_mode, whether the last window starts before the padding at the end, so that opset 22 keeps it.
  "axis_ends_alike(size, window, stride, before, after)": |
    last_start = (size + before + after - window + stride - 1) / stride * stride
    after + stride <= window or last_start < size + before
  "ends_alike(X, kernel, strides, dilations, pads)": |
    all([axis_ends_alike(dim(X, i + 2), (kernel[i] - 1) * item_or(dilations, i, 1) + 1, item_or(strides, i, 1),
                         item_or(pads, i, 0), item_or(pads, i + len(kernel), 0))
         for i in range(len(kernel))])
  "cropped(X, W, i, strides, dilations, extra, shape)": |
    stride = item_or(strides, i, 1)
    overlap = item_or(extra, i, 0) + (dim(W, i + 2) - 1) * item_or(dilations, i, 1) + 1 - stride
    if has(shape) then overlap + stride * dim(X, i + 2) - shape[i + 2 - rank(W)] else overlap

versions:
  Abs: {6: same, 13: same}
  Acos: {22: same}
  Acosh: {22: same}
  Add: {6: same, 7: {class: extended, where: 'dims(A) == dims(B)'}, 13: same, 14: same}
  And: {7: {class: extended, where: 'dims(A) == dims(B)'}}
  ArgMax:
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(data))'}}
    12: extended
    13: same
  ArgMin:
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(data))'}}
    12: extended
    13: same
  Asin: {22: same}
  Asinh: {22: same}
  Atan: {22: same}
  Atanh: {22: same}
  Attention:
    # A mask with one column was broadcast, and is now padded.
    24: {class: different, where: 'not has(attn_mask) or dim(attn_mask, -1) == (if has(past_key) then dim(K, -2) + dim(past_key, 2) else dim(K, -2))'}
    25: extended
  AveragePool:
    7: extended
    10: extended
    11: same
    19: extended
    22: {class: different, where: 'ceil_mode == 0 or ends_alike(X, kernel_shape, strides, dilations, pads)'}
  BatchNormalization:
    6: same
    7: different
    9: same
    14: {class: different, where: 'outputs == 1 and training_mode == 0'}
    15: same
  Bernoulli: {22: same}
  BitShift: {28: {class: extended, where: 'all(Cast<to = uint64>(Y) < bits(X))'}}
  Cast:
    6: different
    9: same
    13: same
    19: {class: extended, moot: {saturate: 'true'}}
    21: same
    23: same
    24: {class: different, where: 'not saturates_fnuz(to, saturate)', moot: {round_mode: 'true'}}
    25: same
    28: same
  CastLike:
    19: {class: extended, moot: {saturate: 'true'}}
    21: same
    23: same
    24: {class: different, where: 'not saturates_fnuz(dtype(target_type), saturate)', moot: {round_mode: 'true'}}
    25: same
  CausalConvWithState: {29: extended}
  Ceil: {6: same, 13: same}
  Celu: {28: same}
  # An omitted bound was the limit of float, and is now the limit of the input's type.
  Clip: {6: same, 11: {class: different, where: '(has(min) and has(max)) or dtype(input) == float'}, 12: same, 13: same}
  Compress:
    11: {class: extended, where: 'from_front(axis)', respelt: {axis: 'forwards(axis, rank(input))'}}
    28: same
  Concat:
    4: different
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(inputs))'}}
    13: same
  Constant: {9: same, 11: extended, 12: extended, 13: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  ConstantOfShape: {20: same, 21: same, 23: same, 24: same, 25: same}
  Conv: {11: same, 22: same}
  # The odd cell of the padding that output_shape implies changed sides. For auto_pad alone, both texts agree.
  ConvTranspose:
    11:
      class: different
      where: |
        Odd = [Mod(Max(cropped(X, W, i, strides, dilations, output_padding, output_shape), 0), 2) for i in range(rank(W) - 2)]
        not has(output_shape) or all(Odd == 0)
    22: same
  Cos: {22: same}
  Cosh: {22: same}
  CumSum: {14: same}
  DFT: {20: different}
  DeformConv: {22: same}
  DepthToSpace: {11: extended, 13: same, 28: same}
  DequantizeLinear:
    13: {class: extended, where: 'product(dims(x_scale)) == 1', moot: {axis: 'true'}}
    19: same
    21: extended
    23: {class: extended, moot: {output_dtype: 'output_dtype == dtype(x_scale)'}}
    24: same
    25: same
    28: same
  Det: {22: same}
  Div: {6: same, 7: {class: extended, where: 'dims(A) == dims(B)'}, 13: same, 14: same}
  Dropout:
    6: same
    7: different
    10: same
    # Before opset 12 the mask has no defined value outside training.
    12:
      class: extended
      where: outputs == 1
      moot: {seed: 'not has(training_mode) or training_mode == false', training_mode: 'training_mode == false'}
    13: same
    22: same
  Einsum: {28: same}
  Elu: {6: same, 22: same}
  Equal: {7: {class: extended, where: 'dims(A) == dims(B)'}, 11: same, 13: same, 19: same}
  Erf: {13: same}
  Exp: {6: same, 13: same}
  Expand: {13: same}
  EyeLike: {22: same}
  Flatten:
    9: same
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(input))'}}
    13: same
    21: same
    23: same
    24: same
    25: same
  Floor: {6: same, 13: same}
  GRU: {3: extended, 7: different, 14: extended, 22: same}
  Gather:
    11:
      class: extended
      where: axis >= 0 and not (is_const(indices) and any(indices < 0))
      respelt: {axis: 'forwards(axis, rank(data))', indices: 'if known(dim(data, axis)) then forwards(indices, dim(data, axis)) else none'}
    13: same
  GatherElements: {13: same}
  GatherND: {12: extended, 13: same, 29: same}
  Gemm:
    6: same
    7: {class: extended, where: 'false'}
    9: same
    11: same
    13: same
    29: {class: extended, where: 'rank(A) == 2'}
  GlobalAveragePool: {22: same}
  GlobalLpPool: {2: different, 22: same}
  GlobalMaxPool: {22: same}
  Greater: {7: {class: extended, where: 'dims(A) == dims(B)'}, 9: same, 13: same}
  GreaterOrEqual: {16: same}
  GridSample: {20: different, 22: same}
  GroupNormalization: {21: different}
  HammingWindow: {29: different}
  HardSigmoid: {6: same, 22: same}
  HardSwish: {22: same}
  Hardmax:
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(input))'}}
    13: {class: different, where: 'axis == -1 or axis == rank(input) - 1'}
  Identity: {13: same, 14: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  If: {11: extended, 13: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  InstanceNormalization: {6: same, 22: same}
  IsInf: {20: same}
  IsNaN: {13: same, 20: same}
  LRN: {13: same}
  LSTM: {7: different, 14: extended, 22: same}
  LeakyRelu: {6: same, 16: same}
  Less: {7: {class: extended, where: 'dims(A) == dims(B)'}, 9: same, 13: same}
  LessOrEqual: {16: same}
  LinearAttention: {29: extended}
  Log: {6: same, 13: same}
  LogSoftmax:
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(input))'}}
    13: {class: different, where: 'axis == -1 or axis == rank(input) - 1'}
  Loop: {11: extended, 13: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  LpNormalization: {22: same}
  LpPool:
    2: different
    11: same
    18: extended
    22: {class: different, where: 'ceil_mode == 0 or ends_alike(X, kernel_shape, strides, dilations, pads)'}
  MatMul: {9: same, 13: same}
  Max: {6: same, 8: {class: extended, where: 'false'}, 12: same, 13: same}
  MaxPool:
    8: extended
    10: extended
    11: same
    12: same
    22: {class: different, where: 'ceil_mode == 0 or ends_alike(X, kernel_shape, strides, dilations, pads)'}
  MaxRoiPool: {22: same}
  MaxUnpool: {11: same, 22: same}
  Mean: {6: same, 8: {class: extended, where: 'false'}, 13: same}
  # From opset 29 the variance is taken around the mean, which the older formula loses to cancellation.
  MeanVarianceNormalization: {13: same, 29: {class: extended, where: 'false'}}
  Min: {6: same, 8: {class: extended, where: 'false'}, 12: same, 13: same}
  Mish: {22: same}
  Mod: {13: same, 28: {class: extended, where: 'fmod == 1 or not is_float(A)'}}
  Mul: {6: same, 7: {class: extended, where: 'dims(A) == dims(B)'}, 13: same, 14: same}
  Multinomial: {22: same}
  Neg: {6: same, 13: same}
  NegativeLogLikelihoodLoss: {13: same, 22: same}
  NonMaxSuppression: {11: same}
  NonZero: {13: same}
  OneHot: {11: {class: different, where: 'axis >= -1 and all(indices >= 0)'}, 28: same}
  Optional: {28: same}
  OptionalGetElement: {18: extended, 28: same}
  OptionalHasElement: {18: extended, 28: same}
  Or: {7: {class: extended, where: 'dims(A) == dims(B)'}}
  PRelu: {6: same, 7: different, 9: same, 16: same}
  Pad:
    2: different
    11: {class: same, renamed: {value: constant_value}}
    13: same
    18: extended
    19: {class: extended, where: 'mode != "wrap"'}
    21: same
    23: same
    24: same
    25: same
  Pow: {7: {class: extended, where: 'dims(X) == dims(Y)'}, 12: same, 13: same, 15: same}
  QLinearMatMul: {21: same}
  QuantizeLinear:
    13: {class: extended, where: 'product(dims(y_scale)) == 1', moot: {axis: 'true'}}
    19: {class: extended, moot: {saturate: 'true'}}
    21: {class: extended, moot: {output_dtype: 'output_dtype == (if has(y_zero_point) then dtype(y_zero_point) else uint8)'}}
    23: {class: extended, moot: {precision: 'precision == dtype(y_scale)'}}
    24: same
    25: same
    28: same
  RNN: {7: different, 14: extended, 22: same}
  RandomNormal: {22: same}
  RandomNormalLike: {22: same}
  RandomUniform: {22: same}
  RandomUniformLike: {22: same}
  Range: {27: {class: extended, moot: {stash_type: 'true'}}}
  Reciprocal: {6: same, 13: same}
  ReduceL1:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  ReduceL2:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  ReduceLogSum:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
    28: same
  ReduceLogSumExp:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
    28: same
  ReduceMax:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    12: same
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
    20: same
  ReduceMean:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  ReduceMin:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    12: same
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
    20: same
  ReduceProd:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  ReduceSum:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  ReduceSumSquare:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    18: {class: extended, moot: {noop_with_empty_axes: 'has(axes) and len(axes) > 0'}}
  Relu: {6: same, 13: same, 14: same}
  Reshape:
    5: same
    13: same
    14: {class: extended, moot: {allowzero: 'all(shape != 0)'}}
    19: same
    21: same
    23: same
    24: same
    25: same
  Resize:
    11: different
    13: {class: different, where: 'coordinate_transformation_mode != "tf_half_pixel_for_nn"'}
    18: {class: extended, moot: {antialias: 'mode == "nearest"', keep_aspect_ratio_policy: 'not has(sizes)'}}
    19: {class: extended, where: 'coordinate_transformation_mode != "half_pixel_symmetric"'}
  ReverseSequence: {28: same}
  RoiAlign: {16: different, 22: same}
  Round: {22: same}
  Scan:
    9: different
    11: {class: extended, where: 'from_front(scan_input_axes) and from_front(scan_output_axes)'}
    16: same
    19: same
    21: same
    23: same
    24: same
    25: same
  Scatter: {11: {class: extended, where: 'axis >= 0'}}
  ScatterElements:
    13: same
    16: extended
    18: {class: extended, where: 'reduction in ["none", "add", "mul"]'}
    29: {class: extended, where: 'reduction in ["none", "add", "mul", "max", "min"]'}
  ScatterND:
    13: same
    16: extended
    18: {class: extended, where: 'reduction in ["none", "add", "mul"]'}
    29: {class: extended, where: 'reduction in ["none", "add", "mul", "max", "min"] and not (known(dim(indices, -1)) and dim(indices, -1) == 0)'}
  Selu: {6: same, 22: same}
  Shape: {13: same, 15: extended, 19: same, 21: same, 23: same, 24: same, 25: same}
  Sigmoid: {6: same, 13: same}
  Sign: {13: same}
  Sin: {22: same}
  Sinh: {22: same}
  Size: {13: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  Slice:
    10: {class: extended, moot: {steps: 'all(steps == 1)'}}
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
  Softmax:
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(input))'}}
    13: {class: different, where: 'axis == -1 or axis == rank(input) - 1'}
  SoftmaxCrossEntropyLoss: {13: same}
  Softplus: {22: same}
  Softsign: {22: same}
  SpaceToDepth: {13: same, 28: extended}
  Split:
    2: different
    11: {class: extended, where: 'axis >= 0', respelt: {axis: 'forwards(axis, rank(input))'}}
    13: same
    18:
      class: extended
      added: {num_outputs: 'if has(split) then none else outputs'}
      moot: {num_outputs: 'Mod(dim(input, axis), outputs) == 0'}
  SplitToSequence: {24: same}
  Sqrt: {6: same, 13: same}
  Squeeze:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data))'}}
    13: same
    21: same
    23: same
    24: same
    25: same
  Sub: {6: same, 7: {class: extended, where: 'dims(A) == dims(B)'}, 13: same, 14: same}
  Sum: {6: same, 8: {class: extended, where: 'false'}, 13: same}
  Tan: {22: same}
  Tanh: {6: same, 13: same}
  ThresholdedRelu: {22: same}
  Tile: {6: different, 13: same}
  TopK:
    10: different
    11: {class: extended, where: 'axis >= -1', respelt: {axis: 'if axis < -1 then forwards(axis, rank(X)) else none'}, moot: {sorted: 'true'}}
    24: same
  Transpose: {13: same, 21: same, 23: same, 24: same, 25: same}
  Unique: {28: same}
  Unsqueeze:
    11: {class: extended, where: 'from_front(axes)', respelt: {axes: 'forwards(axes, rank(data) + len(axes))'}}
    13: same
    21: same
    23: same
    24: same
    25: same
  Upsample: {7: different, 9: same, 10: same}
  Where: {16: same}
  Xor: {7: {class: extended, where: 'dims(A) == dims(B)'}}
  LabelEncoder: {2: different, 4: extended}
  TreeEnsembleClassifier: {3: extended, 5: different}
  TreeEnsembleRegressor: {3: extended, 5: different}
