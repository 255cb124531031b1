doc: Any runtime that follows the specification. It opens ONNX Runtime's own operators, and keeps weights quantised.
require:
  domains: [ai.onnx, ai.onnx.ml]
  # ONNX Runtime puts this one into ai.onnx.
  deny: ["ai.onnx.SimplifiedLayerNormalization(..._)"]
