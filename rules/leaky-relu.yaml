doc: LeakyRelu for runtimes that lack it.
rules:
  - name: leaky-relu-to-sign
    doc: LeakyRelu from Sign, Mul and Add.
    match: Y = LeakyRelu<alpha = a>(X)
    # The short form adds a slope to its complement, which a large slope would swamp.
    replace: |
      S = Sign(X)
      Short = (S + 1) * ((1 - a) / 2) + a
      Exact = (S + 1) * 0.5 + (S + -1) * (a * -0.5)
      Y = X * (if known(a) and a >= 0 and a <= 1 then Short else Exact)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = 0.2>(X) }"
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = -3000.0>(X) }"
      - "(float X) => (float Y) { Y = LeakyRelu(X) }"

  - name: leaky-relu-to-greater
    doc: LeakyRelu from Greater, Cast, Mul and Add.
    match: Y = LeakyRelu<alpha = a>(X)
    replace: |
      P = CastLike(X > 0, X)
      Short = P * (1 - a) + a
      Exact = P + (P * -1 + 1) * a
      Y = X * (if known(a) and a >= 0 and a <= 1 then Short else Exact)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = 0.2>(X) }"
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = -3000.0>(X) }"
      - "(float X) => (float Y) { Y = LeakyRelu(X) }"
