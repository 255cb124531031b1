doc: The derivatives, one rule an operator. Only `grad` runs them.
include:
  - derivatives-arithmetic
  - derivatives-functions
  - derivatives-activations
  - derivatives-reductions
  - derivatives-layout
  - derivatives-windows
