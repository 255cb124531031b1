doc: The DNN module of OpenCV 5.1. Tested.

# Under `deny` are the operators that it called unknown when it was given one node of each. Under `avoid` are the forms
# that `fit` found it to fail on in whole models.
require:
  functions: false
  deny:
    [Bernoulli, Col2Im, ConcatFromSequence, DeformConv, DequantizePacked, Expm1, GeGLU, GlobalLpPool, GroupedMatMul,
     Log1p, LogCumSumExp, MaxRoiPool, MeanVarianceNormalization, MelWeightMatrix, Multinomial, Optional,
     OptionalGetElement, OptionalHasElement, Pack, RandomNormal, RandomUniform, RandomUniformLike, RegexFullMatch,
     ReverseSequence, STFT, SequenceAt, SequenceConstruct, SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength,
     SequenceMap, SplitToSequence, StringConcat, StringNormalizer, StringSplit, SwiGLU, TensorScatter, TfIdfVectorizer,
     Unpack, "ai.onnx.ml.*", "ai.onnx.contrib.*",
     com.microsoft.BiasGelu, com.microsoft.EmbedLayerNormalization, com.microsoft.SkipLayerNormalization]
  avoid:
    - Loop
    - HardSigmoid  # with a Mul between two convolutions, and an Add after them
    - com.microsoft.Attention
    - com.microsoft.MatMulNBits
    - com.microsoft.QGemm
