doc: Activations and other curves in terms of each other. Each is safe from overflow for large inputs.
include: [idioms]
define:
  # Dividing by the logarithm of the rounded power cancels its rounding, which would swamp a small result.
  "exp_minus_one(X)": |
    U = Exp(X)
    IsTiny = Equal(U, 1)
    Where(Abs(X) < 1, X * Where(IsTiny, 1, (U - 1) / Log(Where(IsTiny, 2, U))), U - 1)
  "negative_part(X)": Min(X, 0)
  "below_peak(X, A)": X - ReduceMax<axes = [A]>(X)
  "is_small_bound(B)": is_const(B) and all(Abs(B) <= 32)
  "is_bound_of(B, X)": is_const(B) and product(dims(B)) == 1 and all(Abs(B) < inf) and (rank(B) == 0 or rank(B) <= rank(X))
  "is_round(B)": Floor(B * 256) == B * 256
  "held_between(X, Low, High)": |
    Above = if has(Low) then Max(X, Low) else X
    if has(High) then Min(Above, High) else Above

rules:
  - name: relu-to-max
    doc: Relu from Max.
    match: Y = Relu(X)
    replace: Y = Max(X, 0)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"

  - name: relu-to-clip
    doc: Relu from Clip.
    match: Y = Relu(X)
    replace: Y = Clip(X, 0, if is_float(X) then inf else none)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"

  - name: relu-to-where
    doc: Relu from Where.
    match: Y = Relu(X)
    replace: Y = Where(X < 0, 0, X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"

  - name: relu-to-abs
    doc: Relu as the mean of a number and its size. Halving first keeps the sum from overflowing.
    match: Y = Relu(X)
    where: is_float(X)
    assumes: no input of a Relu is minus infinity
    replace: Y = X * 0.5 + Abs(X * 0.5)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"
      - {model: "(int32[8] X) => (int32[8] Y) { Y = Relu(X) }", fires: false}

  - name: relu-to-greater
    doc: Relu from Greater, Cast and Mul.
    match: Y = Relu(X)
    assumes: no input of a Relu is minus infinity
    replace: Y = X * CastLike(X > 0, X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"

  - name: relu-to-leaky-relu
    doc: Relu as LeakyRelu without a slope.
    match: Y = Relu(X)
    assumes: no input of a Relu is minus infinity
    replace: Y = LeakyRelu<alpha = 0>(X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Relu(X) }"

  - name: max-to-relu
    doc: Max with zero as Relu.
    match: Y = Max(X, 0)
    where: is_float(X)
    replace: Y = Relu(X)
    examples:
      - "(float[8] X) => (float[8] Y) <float Z = {0}> { Y = Max(X, Z) }"
      - {model: "(int32[8] X) => (int32[8] Y) <int32 Z = {0}> { Y = Max(X, Z) }", fires: false}

  - name: min-to-relu
    doc: Min with zero from Relu.
    match: Y = Min(X, 0)
    where: is_float(X)
    replace: Y = Neg(Relu(Neg(X)))
    examples:
      - "(float[8] X) => (float[8] Y) <float Z = {0}> { Y = Min(X, Z) }"
      - {model: "(int32[8] X) => (int32[8] Y) <int32 Z = {0}> { Y = Min(X, Z) }", fires: false}

  - name: max-to-clip
    doc: Max with one constant number as Clip.
    match: Y = Max(X, Low)
    where: is_float(X) and is_bound_of(Low, X)
    replace: Y = Clip(X, Reshape(Low, []), inf)
    examples:
      - "(float[8] X) => (float[8] Y) <float[1] L = {0.3}> { Y = Max(L, X) }"
      - {model: "(float[2] X) => (float[2] Y) <float[2] L = {0, 1}> { Y = Max(X, L) }", fires: false}

  - name: min-to-clip
    doc: Min with one constant number as Clip.
    match: Y = Min(X, High)
    where: is_float(X) and is_bound_of(High, X)
    replace: Y = Clip(X, -inf, Reshape(High, []))
    examples:
      - "(float[8] X) => (float[8] Y) <float H = {0.3}> { Y = Min(X, H) }"
      - {model: "(float[8] X) => (float[1,8] Y) <float[1,1] H = {1}> { Y = Min(X, H) }", fires: false}

  - name: max-to-shifted-relu
    doc: Max with a small constant from Relu. The error is a rounding of that constant.
    match: Y = Max(X, Low)
    where: dtype(X) in [float, double] and is_small_bound(Low) and any(Abs(Low) > 0)
    assumes: results far smaller than the constant of a Max need not keep their digits
    replace: Y = Relu(X + -Low) + Low
    examples:
      - "(float[8] X) => (float[8] Y) <float L = {-1}> { Y = Max(X, L) }"
      - {model: "(float[8] X) => (float[8] Y) <float L = {-1e9}> { Y = Max(X, L) }", fires: false}

  - name: min-to-shifted-relu
    doc: Min with a small constant from Relu. The error is a rounding of that constant.
    match: Y = Min(X, High)
    where: dtype(X) in [float, double] and is_small_bound(High) and any(Abs(High) > 0)
    assumes: results far smaller than the constant of a Min need not keep their digits
    replace: Y = High - Relu(High - X)
    examples:
      - "(float[8] X) => (float[8] Y) <float H = {0.5}> { Y = Min(X, H) }"
      - {model: "(float[8] X) => (float[8] Y) <float H = {1e9}> { Y = Min(X, H) }", fires: false}

  - name: leaky-relu-to-relu
    doc: LeakyRelu from two Relus.
    match: Y = LeakyRelu<alpha = a>(X)
    replace: Y = Relu(X) + Relu(X * -1) * -a
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = 0.2>(X) }"

  - name: leaky-relu-to-max
    doc: LeakyRelu with a slope between 0 and 1 from Max.
    match: Y = LeakyRelu<alpha = a>(X)
    where: a > 0 and a <= 1
    replace: Y = Max(X, X * a)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = 0.2>(X) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = LeakyRelu<alpha = 2.0>(X) }", fires: false}

  - name: leaky-relu-to-prelu
    doc: LeakyRelu as PRelu.
    match: Y = LeakyRelu<alpha = a>(X)
    replace: Y = PRelu(X, a)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = LeakyRelu<alpha = 0.2>(X) }"

  - name: prelu-to-where
    doc: PRelu from Where.
    match: Y = PRelu(X, Slope)
    replace: Y = Where(X < 0, X * Slope, X)
    examples:
      - "(float[4,8] X, float[8] S) => (float[4,8] Y) { Y = PRelu(X, S) }"

  - name: prelu-to-relu
    doc: PRelu from two Relus.
    match: Y = PRelu(X, Slope)
    where: is_float(X) and is_const(Slope) and all(Abs(Slope) < inf)
    replace: Y = Relu(X) + Relu(X * -1) * (Slope * -1)
    examples:
      - "(float[2,8] X) => (float[2,8] Y) <float[2,1] S = {0.25, -2.0}> { Y = PRelu(X, S) }"
      - {model: "(float[8] X) => (float[8] Y) <float S = {inf}> { Y = PRelu(X, S) }", fires: false}

  - name: finite-prelu-to-relu
    doc: PRelu with a slope that comes at run time, from two Relus.
    match: Y = PRelu(X, Slope)
    where: is_float(X) and not is_const(Slope)
    assumes: the slopes of a PRelu are finite
    replace: Y = Relu(X) + Relu(X * -1) * (Slope * -1)
    examples:
      - "(float[4,8] X, float[4,1] S) => (float[4,8] Y) { Y = PRelu(X, S) }"
      - {model: "(int32[8] X) => (int32[8] Y) { Y = PRelu(X, X) }", fires: false}

  - name: thresholded-relu-to-where
    doc: ThresholdedRelu from Where.
    match: Y = ThresholdedRelu<alpha = a>(X)
    replace: Y = Where(X > a, X, 0)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = ThresholdedRelu<alpha = 0.5>(X) }"

  - name: elu-to-exp
    doc: Elu from Exp of the negative part.
    match: Y = Elu<alpha = a>(X)
    replace: Y = CastLike(Relu(raised(X)) + times(Exp(negative_part(raised(X))) - 1, a), X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Elu<alpha = 2.0>(X) }"

  - name: selu-to-elu
    doc: Selu as a scaled Elu.
    match: Y = Selu<alpha = a, gamma = g>(X)
    replace: Y = Elu<alpha = a>(X) * g
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Selu(X) }"

  - name: celu-to-elu
    doc: Celu as a stretched Elu.
    match: Y = Celu<alpha = a>(X)
    where: a != 0
    replace: Y = if a == 1 then Elu(X) else Relu(X) + CastLike(Exp(negative_part(raised(X)) / a) - 1, X) * a
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Celu<alpha = 2.0>(X) }"
      - "(float[4,8] X) => (float[4,8] Y) { Y = Celu(X) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = Celu<alpha = 0.0>(X) }", fires: false}

  - name: hard-sigmoid-to-clip
    doc: HardSigmoid from Clip.
    match: Y = HardSigmoid<alpha = a, beta = b>(X)
    replace: Y = Clip(X * a + b, 0, 1)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = HardSigmoid<alpha = 0.7, beta = 0.4>(X) }"

  - name: clip-to-min-max
    doc: Clip from Max and Min. If the bounds cross, the upper one wins.
    match: Y = Clip(X, Low?, High?)
    where: (has(Low) and has(High)) or not is_float(X)
    replace: Y = held_between(X, Low, High)
    examples:
      - "(float[4,8] X, float A) => (float[4,8] Y) { H = Abs(A)  L = Neg(H)  Y = Clip(X, L, H) }"
      - "(float[4,8] X, float A) => (float[4,8] Y) { L = Abs(A)  H = Neg(L)  Y = Clip(X, L, H) }"
      - "(int64[8] X) => (int64[8] Y) <int64 L = {1}> { Y = Clip(X, L) }"
      - {model: "(float[8] X, float L) => (float[8] Y) { Y = Clip(X, L) }", fires: false}

  - name: open-ended-clip-to-min-max
    doc: Clip of floats with a bound left out, from Max or Min. Such a Clip still stops at the largest finite number.
    match: Y = Clip(X, Low?, High?)
    where: not (has(Low) and has(High))
    assumes: no input of a Clip is infinite on the side without a bound
    replace: Y = held_between(X, Low, High)
    examples:
      - "(float[4,8] X, float L) => (float[4,8] Y) { Y = Clip(X, L) }"
      - {model: "(float[8] X, float L, float H) => (float[8] Y) { Y = Clip(X, L, H) }", fires: false}

  - name: clip-with-bounds
    doc: A Clip of float16 with the limits of its type spelled out, so that it may run in a wider one.
    match: Y = Clip(X, Low?, High?)
    where: dtype(X) == float16 and not (has(Low) and has(High))
    replace: Y = Clip(X, given(Low, -65504), given(High, 65504))
    examples:
      - {model: "(float16[8] X, float16 L) => (float16[8] Y) { Y = Clip(X, L) }", opset: 13}
      - {model: "(float[8] X, float L) => (float[8] Y) { Y = Clip(X, L) }", fires: false}

  - name: clip-to-relu
    doc: Clip between small bounds, as in ReLU6, from two Relus. The error is a rounding of the bounds, which are met exactly.
    match: Y = Clip(X, Low, High)
    where: |
      dtype(X) in [float, double] and is_small_bound(Low) and is_small_bound(High) and Low < High and
      (Low == 0 or (is_round(Low) and is_round(High)))
    replace: Y = Relu(Relu(if Low == 0 then X else X + -Low) * -1 + (High - Low)) * -1 + High
    examples:
      - "(float[4,8] X) => (float[4,8] Y) <float L = {0}, float H = {1}> { Y = Clip(X, L, H) }"
      - "(float[4,8] X) => (float[4,8] Y) <float L = {-1}, float H = {0.5}> { Y = Clip(X, L, H) }"
      - {model: "(float[8] X) => (float[8] Y) <float L = {0}, float H = {1e9}> { Y = Clip(X, L, H) }", fires: false}
      - {model: "(float[8] X) => (float[8] Y) <float L = {1e-12}, float H = {1}> { Y = Clip(X, L, H) }", fires: false}

  - name: softplus-to-log
    doc: Softplus from Exp and Log.
    match: Y = Softplus(X)
    replace: Y = CastLike(Relu(raised(X)) + log_one_plus(Exp(Neg(Abs(raised(X))))), X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Softplus(X) }"

  - name: mish-to-sigmoid
    doc: Mish from Sigmoid, without a logarithm.
    match: Y = Mish(X)
    replace: |
      W = raised(X)
      Rest = Sigmoid(Neg(W))
      Y = CastLike(W * (Sigmoid(W) * (Rest + 1) / (Rest * Rest + 1)), X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Mish(X) }"

  - name: softsign-to-div
    doc: Softsign from Abs and Div.
    match: Y = Softsign(X)
    replace: Y = X / (Abs(X) + 1)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Softsign(X) }"

  - name: sigmoid-to-exp
    doc: Sigmoid from Exp. A power that overflows gives the right limit, zero.
    match: Y = Sigmoid(X)
    replace: Y = 1 / (Exp(X * -1) + 1)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Sigmoid(X) }"

  - name: sigmoid-to-tanh
    doc: Sigmoid from Tanh. The error is a rounding of 1, also where the result is small.
    match: Y = Sigmoid(X)
    replace: Y = CastLike(Tanh(raised(X) * 0.5) * 0.5 + 0.5, X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Sigmoid(X) }"

  - name: tanh-to-sigmoid
    doc: Tanh from Sigmoid. The error is a rounding of 1, also where the result is small.
    match: Y = Tanh(X)
    replace: Y = CastLike(Sigmoid(raised(X) * 2) * 2 + -1, X)
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Tanh(X) }"

  - name: softmax-to-exp
    doc: Softmax from Exp, after subtracting the largest element.
    match: Y = Softmax<axis = a>(X)
    replace: |
      E = Exp(below_peak(raised(X), a))
      Y = CastLike(E / ReduceSum<axes = [a]>(E), X)
    examples:
      - "(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 1>(X) }"

  - name: softmax-to-last-axis
    doc: Softmax over another axis as Softmax over the last, between two Transposes.
    match: Y = Softmax<axis = a>(X)
    where: from_back(a, X) != -1
    replace: Y = move_back(Softmax<axis = -1>(move_last(X, a)), a)
    examples:
      - "(float[2,3,4] X) => (float[2,3,4] Y) { Y = Softmax<axis = 0>(X) }"
      - {model: "(float[8] X) => (float[8] Y) { Y = Softmax<axis = 0>(X) }", fires: false}

  - name: log-softmax-to-exp
    doc: LogSoftmax from Exp and Log, after subtracting the largest element.
    match: Y = LogSoftmax<axis = a>(X)
    replace: |
      D = below_peak(raised(X), a)
      Y = CastLike(D - Log(ReduceSum<axes = [a]>(Exp(D))), X)
    examples:
      - "(float[2,3,4] X) => (float[2,3,4] Y) { Y = LogSoftmax<axis = 1>(X) }"

  - name: erf-to-tanh
    doc: Erf as Tanh of a cubic, which is off by less than 0.0004.
    match: Y = Erf(X)
    where: is_float(X)
    approximate: true
    replace: Y = Tanh(X * (X * X * 0.10091094891335171 + 1.1283791670955126))
    examples:
      - "(float[4,8] X) => (float[4,8] Y) { Y = Erf(X) }"
      - {model: "(int32[8] X) => (int32[8] Y) { Y = Erf(X) }", fires: false}

  - name: log1p-to-log
    doc: Log1p from Log, corrected for the rounding of 1 + x so that small results stay.
    match: Y = Log1p(X)
    replace: |
      W = raised(X)
      U = W + 1
      IsOwnResult = Or(Equal(U, 1), Equal(U, inf))
      Y = CastLike(W * Where(IsOwnResult, 1, Log(U) / Where(IsOwnResult, 1, U - 1)), X)
    examples:
      - model: "(float[8] X) => (float[8] Y) { A = Abs(X)  Y = Log1p(A) }"
        same_as: "(float[8] X) => (float[8] Y) <float O = {1}> { A = Abs(X)  U = Add(A, O)  Y = Log(U) }"

  - name: expm1-to-exp
    doc: Expm1 from Exp, corrected for its rounding so that small results stay.
    match: Y = Expm1(X)
    replace: Y = CastLike(exp_minus_one(raised(X)), X)
    examples:
      - model: "(float[8] X) => (float[8] Y) { Y = Expm1(X) }"
        same_as: "(float[8] X) => (float[8] Y) <float O = {1}> { E = Exp(X)  Y = Sub(E, O) }"
