doc: What runtimes do not load, although nothing in the operator table forbids it. `convert` never moves a node into that.
require:
  deny:
    # The experimental operators, which left ONNX with opset 10. Runtimes keep them for older models only.
    - {match: 'ai.onnx.Affine(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.ConstantFill(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.Crop(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.DynamicSlice(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.GRUUnit(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.GivenTensorFill(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.ImageScaler(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.ParametricSoftplus(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.Scale(..._)', where: 'opset() >= 10'}
    - {match: 'ai.onnx.ScaledTanh(..._)', where: 'opset() >= 10'}
    # The function that defines it mixes float constants with its input, and runtimes fall back on that function.
    - {match: 'MeanVarianceNormalization(X)', where: 'dtype(X) != float'}
