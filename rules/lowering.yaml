doc: Every rule that `convert` may choose from. Some undo each other, so this is not a pack to apply.
include:
  - leaky-relu
