doc: Makes a float model of a quantised one. Weights become floats, and each range that was quantised becomes a Clip.
steps:
  - use: dequantize-gemm
  - use: dequantize-matmul-nbits
  - use: dequantize-lstm
  - use: open-qattention
  - use: open-qembed-layer-norm
  - use: microsoft-quantised
  - use: dequantize-conv
  - use: dequantize-matmul
  - use: dequantize-dynamic-matmul
  - use: dequantize-dynamic-conv
  - use: dequantize-early
  - use: quantize-late
  - use: dequantize-pair
  - use: dequantize-weights

# QuantizeLinear and DequantizeLinear stay where an input or an output of the model is quantised.
require:
  deny: ["QLinear*", "*Integer", DynamicQuantizeLinear, "com.microsoft.Q[A-Z]*", "com.microsoft.*Quantize*", "com.microsoft.*NBits"]
