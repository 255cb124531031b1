doc: MNN 3.6 on the CPU. Tested.

# Under `deny` are the operators that it called unknown when it was given one node of each. Under `avoid` are the forms
# that `fit` found it to fail on in whole models.
require:
  functions: false
  deny:
    [AffineGrid, Attention, Bernoulli, BitCast, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, BlackmanWindow,
     CausalConvWithState, CenterCropPad, Col2Im, CumProd, DFT, DeformConv, DequantizePacked, GeGLU, GroupedMatMul,
     HammingWindow, HannWindow, Hardmax, ImageDecoder, IsInf, IsNaN, LinearAttention, LogCumSumExp, MelWeightMatrix,
     Mish, Multinomial, Optional, OptionalGetElement, OptionalHasElement, Pack, QLinearConv, QLinearMatMul,
     RMSNormalization, RegexFullMatch, RotaryEmbedding, SequenceMap, StringConcat, StringNormalizer, StringSplit,
     SwiGLU, Swish, TensorScatter, TfIdfVectorizer, Unpack, "ai.onnx.ml.*", "ai.onnx.contrib.*",
     com.microsoft.Attention, com.microsoft.BiasGelu, com.microsoft.EmbedLayerNormalization, com.microsoft.MatMulNBits,
     com.microsoft.QGemm, "com.microsoft.QLinear*", com.microsoft.SkipLayerNormalization]
  avoid:
    - DequantizeLinear
    - DynamicQuantizeLinear
    - MatMulInteger
    - QuantizeLinear
    - {match: 'MatMul(A, _)', where: 'dtype(A) == int32'}
