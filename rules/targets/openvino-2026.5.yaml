doc: OpenVINO 2026.5 on the CPU. Tested.

# Under `deny` are the operators that it called unknown when it was given one node of each. Under `avoid` are the forms
# that `fit` found it to fail on in whole models.
require:
  functions: false
  deny:
    [Bernoulli, BitCast, CausalConvWithState, CumProd, DequantizePacked, Det, Expm1, GeGLU, GroupedMatMul, ImageDecoder,
     LinearAttention, Log1p, LogCumSumExp, MelWeightMatrix, Optional, OptionalGetElement, OptionalHasElement, Pack,
     RegexFullMatch, StringConcat, StringNormalizer, StringSplit, SwiGLU, TfIdfVectorizer, Unpack,
     ai.onnx.ml.ArrayFeatureExtractor, ai.onnx.ml.Binarizer, ai.onnx.ml.CastMap, ai.onnx.ml.CategoryMapper,
     ai.onnx.ml.DictVectorizer, ai.onnx.ml.FeatureVectorizer, ai.onnx.ml.Imputer, ai.onnx.ml.LabelEncoder,
     ai.onnx.ml.LinearClassifier, ai.onnx.ml.LinearRegressor, ai.onnx.ml.OneHotEncoder, ai.onnx.ml.SVMClassifier,
     ai.onnx.ml.SVMRegressor, ai.onnx.ml.Scaler, ai.onnx.ml.TreeEnsemble, ai.onnx.ml.ZipMap,
     ai.onnx.ml.TreeEnsembleClassifier, ai.onnx.ml.TreeEnsembleRegressor, "ai.onnx.contrib.*",
     com.microsoft.QGemm, com.microsoft.QLinearGlobalAveragePool]
  avoid:
    - {match: 'QLinearConv(_, _, _, _, Scales, ..._)', where: 'rank(Scales) > 0'}
