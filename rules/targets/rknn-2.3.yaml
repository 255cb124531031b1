doc: RKNN-Toolkit2 2.3. From documentation (its list of supported ONNX operators), and tried on its simulator.

# The list also limits GRU, LogSoftmax, RoiAlign, Slice, Softmax and Tile to a batch of 1, and the limits of each chip
# are in another document.
require:
  opset: 19
  functions: false
  static_shapes: true
  ops: [Add, And, ArgMax, ArgMin, AveragePool, BatchNormalization, Cast, Clip, Concat, Constant, ConstantOfShape, Conv,
        ConvTranspose, Cos, DepthToSpace, DequantizeLinear, Div, Dropout, Elu, Equal, Erf, Exp, Expand, Flatten, Floor,
        Gather, GatherElements, Gemm, GlobalAveragePool, GlobalMaxPool, Greater, GreaterOrEqual, GRU, HardSigmoid,
        HardSwish, Identity, InstanceNormalization, LayerNormalization, LeakyRelu, Less, LessOrEqual, Log, LogSoftmax,
        LpNormalization, LRN, LSTM, MatMul, Max, MaxPool, MaxRoiPool, MaxUnpool, MeanVarianceNormalization, Min, Mish,
        Mod, Mul, Pad, Pow, PRelu, QuantizeLinear, ReduceMax, ReduceMean, ReduceMin, ReduceSum, Relu, Reshape, Resize,
        ReverseSequence, RoiAlign, ScatterND, Shape, Sigmoid, Sin, Size, Slice, Softmax, Softplus, SpaceToDepth, Split,
        Sqrt, Squeeze, Sub, Tanh, Tile, Transpose, Unsqueeze, Where]
  deny:
    - Resize<mode = "cubic">(..._)
    - RoiAlign<mode = "max">(..._)
