doc: tract 0.23. Tested.

# Under `deny` are the operators that it called unknown when it was given one node of each. Under `avoid` are the forms
# that `fit` found it to fail on in whole models.
require:
  functions: false
  deny:
    [AffineGrid, Bernoulli, BitCast, CausalConvWithState, CenterCropPad, Col2Im, ConcatFromSequence, CumProd,
     DeformConv, DequantizePacked, Det, Expm1, GeGLU, GroupedMatMul, ImageDecoder, LinearAttention, Log1p, LogCumSumExp,
     Loop, LpPool, MaxRoiPool, MaxUnpool, NegativeLogLikelihoodLoss, Optional, OptionalGetElement, OptionalHasElement,
     Pack, RegexFullMatch, ReverseSequence, RoiAlign, SequenceAt, SequenceConstruct, SequenceEmpty, SequenceErase,
     SequenceInsert, SequenceLength, SequenceMap, SoftmaxCrossEntropyLoss, SplitToSequence, StringConcat,
     StringNormalizer, StringSplit, SwiGLU, TensorScatter, TfIdfVectorizer, Unique, Unpack, ai.onnx.ml.Binarizer,
     ai.onnx.ml.CastMap, ai.onnx.ml.DictVectorizer, ai.onnx.ml.FeatureVectorizer, ai.onnx.ml.Imputer,
     ai.onnx.ml.LabelEncoder, ai.onnx.ml.OneHotEncoder, ai.onnx.ml.SVMClassifier, ai.onnx.ml.SVMRegressor,
     ai.onnx.ml.Scaler, ai.onnx.ml.TreeEnsemble, ai.onnx.ml.ZipMap, com.microsoft.QGemm,
     "com.microsoft.QLinear*", "ai.onnx.contrib.*"]
  avoid:
    - {match: 'Attention(_, _, _, Mask, ..._)', where: 'dtype(Mask) == bool'}
    - com.microsoft.MatMulNBits
