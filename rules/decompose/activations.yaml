doc: Opens the activations that are made of other activations.
include: [formulas]

rules:
  - name: open-gelu
    doc: Gelu from Erf, or from Tanh if it asks for that form.
    match: Y = Gelu<approximate = form>(X)
    where: form in ["none", "tanh"]
    replace: Y = CastLike(gelu_of(raised(X), form), X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Gelu(X) }"
      - '(float[4,8] X) => (float[4,8] Y) { Y = Gelu<approximate = "tanh">(X) }'
      - "(float16[N] X) => (float16[N] Y) { Y = Gelu(X) }"
      - model: |
          <ir_version: 9, opset_import: ["": 20, "f": 1]>
          g (float[8] X) => (float[8] Y) { Y = f.F<a = "tanh">(X) }
          <domain: "f", opset_import: ["": 20]> F <a> (X) => (Y) { Y = Gelu<approximate: string = @a>(X) }
        fires: false

  - name: open-hard-swish
    doc: HardSwish from HardSigmoid.
    match: Y = HardSwish(X)
    replace: Y = X * HardSigmoid<alpha = 1 / 6, beta = 0.5>(X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = HardSwish(X) }"

  - name: open-mish
    doc: Mish from Softplus and Tanh.
    match: Y = Mish(X)
    replace: Y = X * Tanh(Softplus(X))
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Mish(X) }"

  - name: open-swish
    doc: Swish from Sigmoid.
    match: Y = Swish<alpha = a>(X)
    replace: Y = swish_of(X, a)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Swish<alpha = 1.7>(X) }"
      - "(float X) => (float Y) { Y = Swish(X) }"

  - name: open-swiglu
    doc: SwiGLU from Sigmoid.
    match: Y = SwiGLU<alpha = a>(A, B)
    replace: Y = swish_of(A, a) * B
    examples:
      - model: "(float[8] A, float[8] B) => (float[8] Y) { Y = SwiGLU<alpha = 0.5>(A, B) }"
        same_as: "(float[8] A, float[8] B) => (float[8] Y) { G = Swish<alpha = 0.5>(A)  Y = Mul(G, B) }"

  - name: open-geglu
    doc: GeGLU from Gelu.
    match: Y = GeGLU<approximate = form>(A, B)
    where: form in ["none", "tanh"]
    replace: Y = CastLike(gelu_of(raised(A), form) * raised(B), A)
    examples:
      - model: "(float[8] A, float[8] B) => (float[8] Y) { Y = GeGLU(A, B) }"
        same_as: "(float[8] A, float[8] B) => (float[8] Y) { G = Gelu(A)  Y = Mul(G, B) }"
      - {model: '(float[8] X) => (float[8] Y) { Y = GeGLU<approximate = "fast">(X, X) }', fires: false}
