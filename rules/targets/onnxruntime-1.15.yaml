doc: ONNX Runtime 1.15 on the CPU.

# Found by running ONNX's node tests on the wheel. It reads opset 19, but lacks most of that opset's kernels.
define:
  "is_one_of(X, types)": known(dtype(X)) and dtype(X) in types
  "is_short(X)": is_one_of(X, [int8, uint8, int16, uint16])
  "is_rare(X)": is_short(X) or is_one_of(X, [uint32, uint64])

require:
  opset: 18
  ir_version: 9
  domains: [ai.onnx, ai.onnx.ml, com.microsoft]
  deny:
    - Bernoulli
    - GroupNormalization
    - ai.onnx.ml.TreeEnsemble
    - {match: 'Add(A, _)', where: 'is_rare(A)'}
    - {match: 'Sub(A, _)', where: 'is_rare(A)'}
    - {match: 'Mul(A, _)', where: 'is_rare(A)'}
    - {match: 'Div(A, _)', where: 'is_rare(A)'}
    - {match: 'Equal(A, _)', where: 'is_rare(A)'}
    - {match: 'Less(A, _)', where: 'is_rare(A)'}
    - {match: 'LessOrEqual(A, _)', where: 'is_rare(A)'}
    - {match: 'Greater(A, _)', where: 'is_rare(A)'}
    - {match: 'GreaterOrEqual(A, _)', where: 'is_rare(A)'}
    - {match: 'Max(A, ..._)', where: 'is_short(A)'}
    - {match: 'Min(A, ..._)', where: 'is_short(A)'}
    - {match: 'Pow(_, E)', where: 'is_rare(E)'}
    - {match: 'TopK(X, _)', where: 'is_rare(X)'}
    - {match: 'Where(_, A, _)', where: 'is_one_of(A, [bool, int8, int16, uint16, uint32, uint64])'}
    - {match: 'Erf(X)', where: 'is_one_of(X, [double])'}
    - {match: 'LogSoftmax(X)', where: 'is_one_of(X, [float16])'}
    - {match: 'ConvInteger(_, _, _?, Z)', where: 'rank(Z) > 0 and len(Z) > 1'}
    - DFT<inverse = 1, onesided = 1>(..._)
    - GRU<layout = 1>(..._)
    - LSTM<layout = 1>(..._)
    - RNN<layout = 1>(..._)
