doc: How each version of an operator differs from the one before it.
versions:
  Abs: {6: same, 13: same}
  Acos: {22: same}
  Acosh: {22: same}
  Add: {6: same, 7: different, 13: same, 14: same}
  And: {7: different}
  ArgMax: {11: same, 12: extended, 13: same}
  ArgMin: {11: same, 12: extended, 13: same}
  Asin: {22: same}
  Asinh: {22: same}
  Atan: {22: same}
  Atanh: {22: same}
  Attention: {24: extended, 25: extended}
  AveragePool: {7: extended, 10: extended, 11: same, 19: extended, 22: same}
  BatchNormalization: {6: same, 7: different, 9: same, 14: extended, 15: same}
  Bernoulli: {22: same}
  BitShift: {28: same}
  Cast: {6: different, 9: same, 13: same, 19: extended, 21: same, 23: same, 24: extended, 25: same, 28: same}
  CastLike: {19: extended, 21: same, 23: same, 24: extended, 25: same}
  CausalConvWithState: {29: extended}
  Ceil: {6: same, 13: same}
  Celu: {28: same}
  Clip: {6: same, 11: same, 12: same, 13: same}
  Compress: {11: same, 28: same}
  Concat: {4: different, 11: same, 13: same}
  Constant: {9: same, 11: extended, 12: extended, 13: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  ConstantOfShape: {20: same, 21: same, 23: same, 24: same, 25: same}
  Conv: {11: same, 22: same}
  ConvTranspose: {11: same, 22: same}
  Cos: {22: same}
  Cosh: {22: same}
  CumSum: {14: same}
  DFT: {20: different}
  DeformConv: {22: same}
  DepthToSpace: {11: extended, 13: same, 28: same}
  DequantizeLinear: {13: extended, 19: same, 21: extended, 23: extended, 24: same, 25: same, 28: same}
  Det: {22: same}
  Div: {6: same, 7: different, 13: same, 14: same}
  Dropout: {6: same, 7: different, 10: different, 12: extended, 13: same, 22: same}
  Einsum: {28: same}
  Elu: {6: same, 22: same}
  Equal: {7: different, 11: same, 13: same, 19: same}
  Erf: {13: same}
  Exp: {6: same, 13: same}
  Expand: {13: same}
  EyeLike: {22: same}
  Flatten: {9: same, 11: same, 13: same, 21: same, 23: same, 24: same, 25: same}
  Floor: {6: same, 13: same}
  GRU: {3: extended, 7: same, 14: extended, 22: same}
  Gather: {11: same, 13: same}
  GatherElements: {13: same}
  GatherND: {12: extended, 13: same, 29: same}
  Gemm: {6: same, 7: different, 9: same, 11: same, 13: same, 29: same}
  GlobalAveragePool: {22: same}
  GlobalLpPool: {2: same, 22: same}
  GlobalMaxPool: {22: same}
  Greater: {7: different, 9: same, 13: same}
  GreaterOrEqual: {16: same}
  GridSample: {20: different, 22: same}
  GroupNormalization: {21: different}
  HammingWindow: {29: extended}
  HardSigmoid: {6: same, 22: same}
  HardSwish: {22: same}
  Hardmax: {11: same, 13: {class: different, where: axis == -1 or axis == rank(input) - 1}}
  Identity: {13: same, 14: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  If: {11: same, 13: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  InstanceNormalization: {6: same, 22: same}
  IsInf: {20: same}
  IsNaN: {13: same, 20: same}
  LRN: {13: same}
  LSTM: {7: same, 14: extended, 22: same}
  LeakyRelu: {6: same, 16: same}
  Less: {7: different, 9: same, 13: same}
  LessOrEqual: {16: same}
  LinearAttention: {29: extended}
  Log: {6: same, 13: same}
  LogSoftmax: {11: same, 13: {class: different, where: axis == -1 or axis == rank(input) - 1}}
  Loop: {11: same, 13: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  LpNormalization: {22: same}
  LpPool: {2: same, 11: same, 18: extended, 22: same}
  MatMul: {9: same, 13: same}
  Max: {6: same, 8: same, 12: same, 13: same}
  MaxPool: {8: extended, 10: extended, 11: same, 12: same, 22: same}
  MaxRoiPool: {22: same}
  MaxUnpool: {11: same, 22: same}
  Mean: {6: same, 8: same, 13: same}
  MeanVarianceNormalization: {13: same, 29: extended}
  Min: {6: same, 8: same, 12: same, 13: same}
  Mish: {22: same}
  Mod: {13: same, 28: same}
  Mul: {6: same, 7: different, 13: same, 14: same}
  Multinomial: {22: same}
  Neg: {6: same, 13: same}
  NegativeLogLikelihoodLoss: {13: same, 22: same}
  NonMaxSuppression: {11: same}
  NonZero: {13: same}
  OneHot: {11: same, 28: same}
  Optional: {28: same}
  OptionalGetElement: {18: same, 28: same}
  OptionalHasElement: {18: same, 28: same}
  Or: {7: different}
  PRelu: {6: same, 7: different, 9: same, 16: same}
  Pad: {2: different, 11: {class: same, renamed: {value: constant_value}}, 13: same, 18: extended, 19: {class: extended, where: mode != "wrap"}, 21: same, 23: same, 24: same, 25: same}
  Pow: {7: different, 12: same, 13: same, 15: same}
  QLinearMatMul: {21: same}
  QuantizeLinear: {13: extended, 19: extended, 21: extended, 23: extended, 24: same, 25: same, 28: same}
  RNN: {7: same, 14: extended, 22: same}
  RandomNormal: {22: same}
  RandomNormalLike: {22: same}
  RandomUniform: {22: same}
  RandomUniformLike: {22: same}
  Range: {27: extended}
  Reciprocal: {6: same, 13: same}
  ReduceL1: {11: same, 13: same, 18: extended}
  ReduceL2: {11: same, 13: same, 18: extended}
  ReduceLogSum: {11: same, 13: same, 18: extended, 28: same}
  ReduceLogSumExp: {11: same, 13: same, 18: extended, 28: same}
  ReduceMax: {11: same, 12: same, 13: same, 18: extended, 20: same}
  ReduceMean: {11: same, 13: same, 18: extended}
  ReduceMin: {11: same, 12: same, 13: same, 18: extended, 20: same}
  ReduceProd: {11: same, 13: same, 18: extended}
  ReduceSum: {11: same, 13: extended}
  ReduceSumSquare: {11: same, 13: same, 18: extended}
  Relu: {6: same, 13: same, 14: same}
  Reshape: {5: different, 13: same, 14: extended, 19: same, 21: same, 23: same, 24: same, 25: same}
  Resize: {11: different, 13: same, 18: extended, 19: same}
  ReverseSequence: {28: same}
  RoiAlign: {16: different, 22: same}
  Round: {22: same}
  Scan: {9: different, 11: same, 16: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  Scatter: {11: same}
  ScatterElements: {13: same, 16: extended, 18: same, 29: same}
  ScatterND: {13: same, 16: extended, 18: same, 29: same}
  Selu: {6: same, 22: same}
  Shape: {13: same, 15: extended, 19: same, 21: same, 23: same, 24: same, 25: same}
  Sigmoid: {6: same, 13: same}
  Sign: {13: same}
  Sin: {22: same}
  Sinh: {22: same}
  Size: {13: same, 19: same, 21: same, 23: same, 24: same, 25: same}
  Slice: {10: extended, 11: same, 13: same}
  Softmax: {11: same, 13: {class: different, where: axis == -1 or axis == rank(input) - 1}}
  SoftmaxCrossEntropyLoss: {13: same}
  Softplus: {22: same}
  Softsign: {22: same}
  SpaceToDepth: {13: same, 28: extended}
  Split: {2: same, 11: same, 13: same, 18: {class: different, where: has(split)}}
  SplitToSequence: {24: same}
  Sqrt: {6: same, 13: same}
  Squeeze: {11: same, 13: same, 21: same, 23: same, 24: same, 25: same}
  Sub: {6: same, 7: different, 13: same, 14: same}
  Sum: {6: same, 8: same, 13: same}
  Tan: {22: same}
  Tanh: {6: same, 13: same}
  ThresholdedRelu: {22: same}
  Tile: {6: different, 13: same}
  TopK: {10: different, 11: extended, 24: same}
  Transpose: {13: same, 21: same, 23: same, 24: same, 25: same}
  Unique: {28: same}
  Unsqueeze: {11: same, 13: same, 21: same, 23: same, 24: same, 25: same}
  Upsample: {7: different, 9: same, 10: same}
  Where: {16: same}
  Xor: {7: different}
  LabelEncoder: {2: different, 4: different}
  TreeEnsembleClassifier: {3: different, 5: different}
  TreeEnsembleRegressor: {3: different, 5: different}
