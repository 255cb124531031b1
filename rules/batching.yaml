doc: How each operator takes a batch. Only `edit --batch` runs these rules.
include:
  - batching-layers
  - batching-layout
  - batching-indices
  - batching-algebra
  - batching-quantised
  - batching-signals
