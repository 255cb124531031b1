doc: Derivatives of activations.
include: [derivatives-macros]
rules:
  - name: grad-relu
    doc: The slope is 1 above 0, and otherwise 0.
    match: Y = Relu(X)
    grad:
      X: Where(Y > 0, Y_grad, 0)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Relu(X) }"

  - name: grad-leaky-relu
    doc: The slope is 1 above 0, and otherwise alpha.
    match: Y = LeakyRelu<alpha = a>(X)
    grad:
      X: Where(X > 0, Y_grad, Y_grad * a)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = LeakyRelu<alpha = 0.3>(X) }"

  - name: grad-prelu
    doc: As for LeakyRelu, and the slope has a gradient too.
    match: Y = PRelu(X, S)
    grad:
      X: Where(X > 0, Y_grad, Y_grad * S)
      S: sum_to(Where(X > 0, 0, Y_grad * X), S)
    examples:
      - "(float[3,4] A, float[4] B) => (float[3,4] Y) { Y = PRelu(A, B) }"

  - name: grad-thresholded-relu
    doc: The slope is 1 above alpha, and otherwise 0.
    match: Y = ThresholdedRelu<alpha = a>(X)
    grad:
      X: Where(X > a, Y_grad, 0)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = ThresholdedRelu<alpha = 0.3>(X) }"

  - name: grad-elu
    doc: Below 0 the slope is Y + alpha.
    match: Y = Elu<alpha = a>(X)
    grad:
      X: Where(X > 0, Y_grad, Y_grad * (Y + a))
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Elu<alpha = 0.7>(X) }"

  - name: grad-selu
    doc: Below 0 the slope is Y + alpha gamma.
    match: Y = Selu<alpha = a, gamma = g>(X)
    grad:
      X: Y_grad * Where(X > 0, g, Y + a * g)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Selu(X) }"

  - name: grad-celu
    doc: Below 0 the slope is Y / alpha + 1.
    match: Y = Celu<alpha = a>(X)
    grad:
      X: Where(X > 0, Y_grad, Y_grad * (Y / a + 1))
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Celu<alpha = 0.7>(X) }"

  - name: grad-sigmoid
    doc: The slope is Y (1 - Y).
    match: Y = Sigmoid(X)
    grad:
      X: Y_grad * Y * (1 - Y)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Sigmoid(X) }"

  - name: grad-hard-sigmoid
    doc: The slope is alpha between the bounds.
    match: Y = HardSigmoid<alpha = a, beta = _>(X)
    grad:
      X: Where(Y > 0 and Y < 1, Y_grad * a, 0)
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = HardSigmoid<alpha = 0.6>(X) }"

  - name: grad-tanh
    doc: The slope is 1 - Y^2.
    match: Y = Tanh(X)
    grad:
      X: Y_grad * (1 - Y * Y)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Tanh(X) }"

  - name: grad-softplus
    doc: The slope is the sigmoid.
    match: Y = Softplus(X)
    grad:
      X: Y_grad * Sigmoid(X)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Softplus(X) }"

  - name: grad-softsign
    doc: The slope is 1 / (1 + |X|)^2.
    match: Y = Softsign(X)
    grad:
      X: |
        D = 1 + Abs(X)
        Y_grad / (D * D)
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Softsign(X) }"

  - name: grad-softmax
    doc: Each result loses its share of the weighted total.
    match: Y = Softmax<axis = a>(X)
    grad:
      X: Y * (Y_grad - ReduceSum(Y_grad * Y, [a]))
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = Softmax(X) }"
      - "(float[2,3,2] X) => (float[2,3,2] Y) { Y = Softmax<axis = 1>(X) }"

  - name: grad-log-softmax
    doc: Each result loses its probability's share of the total.
    match: Y = LogSoftmax<axis = a>(X)
    grad:
      X: Y_grad - Exp(Y) * ReduceSum(Y_grad, [a])
    examples:
      - "(float[3,4] X) => (float[3,4] Y) { Y = LogSoftmax(X) }"
      - "(float[2,3,2] X) => (float[2,3,2] Y) { Y = LogSoftmax<axis = 1>(X) }"

  - name: grad-dropout
    doc: Outside training, Dropout passes its input on.
    match: Y, Mask? = Dropout<seed = _>(X, Ratio?, Training?)
    where: not has(Training) or Training == false
    grad:
      X: Y_grad
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { Y = Dropout(X) }"
      - {model: "(float[4] X) => (float[4] Y) <float R = {0.5}, bool T = {1}> { Y = Dropout(X, R, T) }", fires: false}
