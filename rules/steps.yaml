doc: The version steps that take a rule. Only `convert` runs them.
include: [steps-softmax, steps-layout, steps-reduce, steps-image, steps-pool, steps-quantize, steps-signal, steps-other,
          steps-oldest, steps-experimental]
