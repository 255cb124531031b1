doc: Every rule that `convert` may choose from. Some undo each other, so this is not a pack to apply.
include:
  - decompose
  - leaky-relu
  - contrib
  - arithmetic
  - bits
  - comparisons
  - curves
  - einsum
  - layout
  - reductions
  - scans
  - signals
  - steps
