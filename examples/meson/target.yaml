require:
  deny: [LeakyRelu]
