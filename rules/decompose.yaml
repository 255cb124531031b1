doc: Opens compound operators into the primitives that they are made of. It always settles.
include:
  - activations
  - losses
  - microsoft
  - normalisations
  - recurrences
  - sampling
  - transformers
