doc: Makes Attention and RotaryEmbedding from their parts, from opset 23 on. It simplifies the model before and after.
steps:
  - use: simplify
  - use: fuse-rotary
  - use: fuse-attention
  - use: simplify
