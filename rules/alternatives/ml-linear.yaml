doc: The scalers and linear models of ai.onnx.ml as standard arithmetic.
include: [idioms]
define:
  "floats(X)": Cast<to = float>(X)
  "as_rows(X)": if rank(X) == 1 then Unsqueeze(X, [0]) else X
  "is_plain_transform(Kind)": Kind in ["NONE", "LOGISTIC", "SOFTMAX"]
  "transformed_scores(S, Kind)": if Kind == "LOGISTIC" then Sigmoid(S) else if Kind == "SOFTMAX" then Softmax<axis = 1>(S) else S
  "best_label(S, Labels)": Gather(Labels, ArgMax<axis = 1, keepdims = 0>(S))
  # Two classes may share one score, which is that of the second. The first gets Total less that.
  "label_above(S, Edge, Labels)": Gather(Labels, whole(Squeeze(S, [1]) > Edge))
  "both_scores(S, Kind, Total)": |
    if Kind == "LOGISTIC" then Sigmoid(Concat<axis = 1>(Neg(S), S)) else Concat<axis = 1>(Total - S, S)
  "linear_scores(X, Weights, Offsets, Count)": |
    plus(MatMul(floats(as_rows(X)), Transpose(Reshape(floats(Weights), [Count, -1]))), Offsets)

rules:
  - name: scaler-to-mul
    doc: Scaler from Sub and Mul.
    match: Y = ai.onnx.ml.Scaler<offset = offset, scale = scale>(X)
    where: rank(X) in [1, 2]
    replace: Y = floats(((if dtype(X) == double then X else floats(X)) - offset) * scale)
    examples:
      - "(float[N,2] X) => (float[N,2] Y) { Y = ai.onnx.ml.Scaler<offset = [1.5, -2.0], scale = [0.5, 3.0]>(X) }"
      - "(int64[3] X) => (float[3] Y) { Y = ai.onnx.ml.Scaler<offset = [0.5], scale = [2.0]>(X) }"
      - {model: "(float[2,2,2] X) => (float[2,2,2] Y) { Y = ai.onnx.ml.Scaler<offset = [1.0], scale = [2.0]>(X) }", fires: false}

  - name: normalizer-to-div
    doc: Normalizer from a reduction and Div. A row whose norm is zero stays as it is.
    match: Y = ai.onnx.ml.Normalizer<norm = kind>(X)
    where: rank(X) in [1, 2]
    assumes: the rows of a Normalizer are finite
    replace: |
      F = floats(X)
      Norm = if kind == "MAX" then ReduceMax<axes = [-1]>(F) else if kind == "L1" then ReduceL1<axes = [-1]>(F) else ReduceL2<axes = [-1]>(F)
      Y = F / Where(Abs(Norm) > 0, Norm, 1)
    examples:
      - '(float[N,3] X) => (float[N,3] Y) { Y = ai.onnx.ml.Normalizer<norm = "L1">(X) }'
      - '(float[8,2] X) => (float[8,2] Y) { R = Relu(X)  Y = ai.onnx.ml.Normalizer<norm = "L2">(R) }'
      - "(float[8,2] X) => (float[8,2] Y) { Y = ai.onnx.ml.Normalizer(X) }"
      - {model: "(float[2,2,2] X) => (float[2,2,2] Y) { Y = ai.onnx.ml.Normalizer(X) }", fires: false}

  - name: binarizer-to-greater
    doc: Binarizer from Greater.
    match: Y = ai.onnx.ml.Binarizer<threshold = edge>(X)
    replace: Y = CastLike(X > edge, X)
    examples:
      - "(float[N,4] X) => (float[N,4] Y) { Y = ai.onnx.ml.Binarizer<threshold = 0.5>(X) }"

  - name: imputer-to-where
    doc: An Imputer of floats from Where.
    match: Y = ai.onnx.ml.Imputer<imputed_value_floats = fill, replaced_value_float = missing, replaced_value_int64 = _>(X)
    where: dtype(X) == float and rank(X) in [1, 2]
    replace: Y = Where(if IsNaN(missing) then IsNaN(X) else Equal(X, missing), fill, X)
    examples:
      - |
        (float[N,2] X) => (float[N,2] Y) {
          R = Sqrt(X)  Y = ai.onnx.ml.Imputer<imputed_value_floats = [7.0, 9.0], replaced_value_float = nan>(R) }
      - {model: "(float[2,2,2] X) => (float[2,2,2] Y) { Y = ai.onnx.ml.Imputer<imputed_value_floats = [7.0]>(X) }", fires: false}

  - name: feature-extractor-to-gather
    doc: ArrayFeatureExtractor as Gather. A vector becomes one row.
    match: Y = ai.onnx.ml.ArrayFeatureExtractor(X, I)
    replace: Y = Gather<axis = -1>(as_rows(X), Reshape(I, [-1]))
    examples:
      - "(float[N,4] X) => (float[N,2] Y) <int64[2] I = {3, 0}> { Y = ai.onnx.ml.ArrayFeatureExtractor(X, I) }"
      - "(float[4] X, int64[2,1] I) => (float[1,2] Y) { Y = ai.onnx.ml.ArrayFeatureExtractor(X, I) }"

  - name: linear-regressor-to-matmul
    doc: LinearRegressor from MatMul.
    match: Y = ai.onnx.ml.LinearRegressor<coefficients = w, intercepts = b?, targets = n, post_transform = kind>(X)
    # Runtimes disagree on whether a lone score is transformed.
    where: (kind == "NONE" or (n > 1 and is_plain_transform(kind))) and (not has(b) or len(b) == n)
    replace: Y = transformed_scores(linear_scores(X, w, b, n), kind)
    examples:
      - |
        (float[N,2] X) => (float[N,2] Y) {
          Y = ai.onnx.ml.LinearRegressor<coefficients = [1.0, 2.0, -3.0, 0.5], intercepts = [0.5, 1.0], targets = 2>(X) }
      - model: '(float[N,1] X) => (float[N,1] Y) { Y = ai.onnx.ml.LinearRegressor<coefficients = [1.0], post_transform = "LOGISTIC">(X) }'
        fires: false

  - name: linear-classifier-to-matmul
    doc: LinearClassifier from MatMul, ArgMax and Gather.
    match: |
      Y, Z? = ai.onnx.ml.LinearClassifier<coefficients = w, intercepts = b, classlabels_ints = numbers?,
                                          classlabels_strings = names?, post_transform = kind, multi_class = _>(X)
    where: |
      Classes = len(given(names, numbers))
      is_plain_transform(kind) and Classes > 1 and (len(b) == Classes or (len(b) == 1 and Classes == 2 and kind != "SOFTMAX"))
    assumes: the features of a classifier are finite
    replace: |
      Labels = if has(names) then names else whole(numbers)
      S = linear_scores(X, w, b, len(b))
      Z = if len(b) == 1 then both_scores(S, kind, 1) else transformed_scores(S, kind)
      Y = if len(b) == 1 then label_above(S, 0, Labels) else best_label(S, Labels)
    examples:
      - |
        (float[8,2] X) => (int64[8] Y, float[8,3] Z) {
          Y, Z = ai.onnx.ml.LinearClassifier<coefficients = [1.0, 2.0, -3.0, 0.5, 0.2, -1.0], intercepts = [0.5, 1.0, 0.0],
                                             classlabels_ints = [4, 5, 9], post_transform = "SOFTMAX">(X) }
      - |
        (float[8,2] X) => (string[8] Y, float[8,2] Z) {
          Y, Z = ai.onnx.ml.LinearClassifier<coefficients = [1.0, -2.0], intercepts = [0.1], classlabels_strings = ["no", "yes"],
                                             post_transform = "LOGISTIC">(X) }
      - model: |
          (float[8,1] X) => (int64[8] Y, float[8,2] Z) {
            Y, Z = ai.onnx.ml.LinearClassifier<coefficients = [1.0, 2.0], intercepts = [0.5, 1.0], classlabels_ints = [0, 1],
                                               post_transform = "PROBIT">(X) }
        fires: false
