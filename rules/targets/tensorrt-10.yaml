doc: TensorRT 10.0. From documentation (the operator table of onnx-tensorrt), and not tested.

require:
  opset: 20
  deny:
    [AffineGrid, Bernoulli, BitShift, "Bitwise*", BlackmanWindow, CenterCropPad, Col2Im, Compress, ConcatFromSequence,
     ConvInteger, DFT, Det, DynamicQuantizeLinear, HammingWindow, HannWindow, ImageDecoder, MatMulInteger, MaxRoiPool,
     MaxUnpool, MelWeightMatrix, Multinomial, NegativeLogLikelihoodLoss, "Optional*", QLinearConv, QLinearMatMul,
     RegexFullMatch, STFT, "Sequence*", SoftmaxCrossEntropyLoss, SplitToSequence, "String*", TfIdfVectorizer, Unique,
     "ai.onnx.ml.*", "com.microsoft.*",
     {match: 'QuantizeLinear(_, _, Z)', where: 'not (is_const(Z) and all(Z == 0))'},
     {match: 'DequantizeLinear(_, _, Z)', where: 'not (is_const(Z) and all(Z == 0))'},
     {match: 'AveragePool<dilations = d>(_)', where: 'any([n != 1 for n in d])'},
     {match: 'MaxPool<dilations = d>(_)', where: 'any([n != 1 for n in d])'},
     {match: 'LpPool<dilations = d>(_)', where: 'any([n != 1 for n in d])'},
     {match: 'CumSum(_, Axis)', where: 'not is_const(Axis)'},
     {match: 'GridSample(X, _)', where: 'rank(X) != 4'},
     {match: 'ScatterND<reduction = r>(..._)', where: 'r != "none"'},
     {match: 'Slice(_, _, _, Axes, ..._)', where: 'not is_const(Axes)'},
     {match: 'Squeeze(_, Axes)', where: 'not is_const(Axes)'},
     {match: 'Unsqueeze(_, Axes)', where: 'not is_const(Axes)'},
     'LSTM<layout = 1>(..._)', 'LSTM<input_forget = 1>(..._)', 'TopK<sorted = 0>(..._)']
