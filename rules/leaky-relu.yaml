doc: LeakyRelu for runtimes that lack it.
rules:
  - name: leaky-relu-to-sign
    doc: LeakyRelu from Sign, Mul and Add.
    match: Y = LeakyRelu<alpha = a>(X)
    replace: Y = X * ((Sign(X) + 1) * ((a * -1 + 1) * 0.5) + a)
