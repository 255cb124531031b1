doc: Removes nodes that do nothing, and merges runs of nodes that only move or convert data.
include:
  - clean-casts
  - clean-reshapes
  - clean-transposes
  - clean-parts
  - clean-arithmetic
  - clean-bounds
  - clean-reductions
  - clean-sequences
