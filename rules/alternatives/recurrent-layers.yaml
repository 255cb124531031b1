doc: RNN, GRU and LSTM as a Loop over the steps, which `unroll-loop` can remove in turn.
include: [idioms]
# Both directions run in one Loop. What depends on the step is [step, direction, batch, features].
define:
  "is_usual(Given, Usual)": not has(Given) or Given == Usual or Given == [...Usual, ...Usual]
  "backwards(A)": Slice(A, [-1], [-9223372036854775807], [0], [-1])
  # From the order of the steps to that of the turns, or back.
  "in_turn(A, Way)": |
    Both = Concat<axis = 1>(slice_along(A, 1, 0, 1), backwards(slice_along(A, 1, 1, 2)))
    if Way == "forward" then A else if Way == "reverse" then backwards(A) else Both
  "columns_of(W)": Transpose<perm = [0, 2, 1]>(W)
  "gates(A, First, End, R)": slice_along(A, 2, First * dim(R, 2), End * dim(R, 2))
  "bias_part(B, First, End, R)": if has(B) then gates(Unsqueeze(B, [1]), First, End, R) else none
  "both_biases(B, Count, R)": if has(B) then bias_part(B, 0, Count, R) + bias_part(B, Count, 2 * Count, R) else none
  "projected(X, W, Bias, Way)": in_turn(plus(MatMul(Unsqueeze(X, [1]), columns_of(W)), Bias), Way)
  "first_state(S, X, R)": if has(S) then S else zeros_of([dim(R, 0), dim(X, 1), dim(R, 2)], X)
  # Whether a step lies within its sequence.
  "live_steps(Lengths, X, R)": |
    Steps = Expand(Reshape(range(dim(X, 0)), [-1, 1, 1, 1]), [1, dim(R, 0), 1, 1])
    Steps < Reshape(whole(Lengths), [-1, 1])
  "kept(New, Old, Live, T)": if has(Live) then Where(Gather(Live, T), New, Old) else New
  "all_states(States, Lengths, X, R, Way)": |
    if has(Lengths) then Where(live_steps(Lengths, X, R), in_turn(States, Way), 0) else in_turn(States, Way)

rules:
  - name: rnn-to-loop
    doc: RNN with Tanh or Relu as a Loop.
    match: Y?, Last? = RNN<hidden_size = _, direction = way, activations = kinds>(X, W, R, B?, Lengths?, Start?)
    where: is_usual(kinds, ["Tanh"]) or is_usual(kinds, ["Relu"])
    assumes: &recurrent-assumes no input or sequence is empty, and the values are finite
    replace: |
      Inputs = projected(X, W, both_biases(B, 1, R), way)
      Live = if has(Lengths) then in_turn(live_steps(Lengths, X, R), way) else none
      Back = columns_of(R)
      Last, States = Loop<body = (int64 T, bool Go, H) => (Again, Next, Out) {
        Again = Identity(Go)
        Total = Gather(Inputs, T) + MatMul(H, Back)
        Next = kept(if kinds[0] == "Relu" then Relu(Total) else Tanh(Total), H, Live, T)
        Out = Identity(Next)
      }>(dim(X, 0), true, first_state(Start, X, R))
      Y = all_states(States, Lengths, X, R, way)
    examples:
      - "(float[3,2,4] X, float[1,5,4] W, float[1,5,5] R) => (float[3,1,2,5] Y) { Y = RNN<hidden_size = 5>(X, W, R) }"
      - |
        (float[3,2,4] X, float[2,2,4] W, float[2,2,2] R, float[2,4] B, float[2,2,2] S)
        => (float[3,2,2,2] Y, float[2,2,2] H) <int32[2] L = {2, 3}> {
          Y, H = RNN<hidden_size = 2, direction = "bidirectional", activations = ["Relu", "Relu"]>(X, W, R, B, L, S)
        }
      - fires: false
        model: |
          (float[3,2,4] X, float[1,5,4] W, float[1,5,5] R) => (float[3,1,2,5] Y) {
            Y = RNN<hidden_size = 5, activations = ["Sigmoid"]>(X, W, R)
          }

  - name: gru-to-loop
    doc: GRU with its usual activations as a Loop.
    match: |
      Y?, Last? = GRU<hidden_size = _, direction = way, activations = kinds?, linear_before_reset = late>(
        X, W, R, B?, Lengths?, Start?)
    where: is_usual(kinds, ["Sigmoid", "Tanh"])
    assumes: *recurrent-assumes
    replace: |
      Inputs = projected(X, W, bias_part(B, 0, 3, R), way)
      Live = if has(Lengths) then in_turn(live_steps(Lengths, X, R), way) else none
      GateBack = gates(columns_of(R), 0, 2, R)
      NewBack = gates(columns_of(R), 2, 3, R)
      GateBias = bias_part(B, 3, 5, R)
      NewBias = bias_part(B, 5, 6, R)
      Last, States = Loop<body = (int64 T, bool Go, H) => (Again, Next, Out) {
        Again = Identity(Go)
        Now = Gather(Inputs, T)
        Gates = Sigmoid(gates(Now, 0, 2, R) + plus(MatMul(H, GateBack), GateBias))
        Update = gates(Gates, 0, 1, R)
        Reset = gates(Gates, 1, 2, R)
        Recalled = if late != 0 then Reset * plus(MatMul(H, NewBack), NewBias) else plus(MatMul(Reset * H, NewBack), NewBias)
        Next = kept((1 - Update) * Tanh(gates(Now, 2, 3, R) + Recalled) + Update * H, H, Live, T)
        Out = Identity(Next)
      }>(dim(X, 0), true, first_state(Start, X, R))
      Y = all_states(States, Lengths, X, R, way)
    examples:
      - |
        (float[3,2,4] X, float[1,6,4] W, float[1,6,2] R, float[1,12] B) => (float[3,1,2,2] Y) {
          Y = GRU<hidden_size = 2, direction = "reverse">(X, W, R, B)
        }
      - |
        (float[3,2,4] X, float[2,6,4] W, float[2,6,2] R, float[2,12] B, float[2,2,2] S)
        => (float[3,2,2,2] Y, float[2,2,2] H) <int32[2] L = {3, 1}> {
          Y, H = GRU<hidden_size = 2, direction = "bidirectional", linear_before_reset = 1>(X, W, R, B, L, S)
        }
      - fires: false
        model: |
          (float[3,2,4] X, float[1,6,4] W, float[1,6,2] R) => (float[3,1,2,2] Y) {
            Y = GRU<hidden_size = 2, activations = ["Sigmoid", "Relu"]>(X, W, R)
          }

  - name: lstm-to-loop
    doc: LSTM with its usual activations, and without peepholes, as a Loop.
    match: |
      Y?, Last?, Cell? = LSTM<hidden_size = _, direction = way, activations = kinds?>(
        X, W, R, B?, Lengths?, Start?, Stored?)
    where: is_usual(kinds, ["Sigmoid", "Tanh", "Tanh"])
    assumes: *recurrent-assumes
    replace: |
      Inputs = projected(X, W, both_biases(B, 4, R), way)
      Live = if has(Lengths) then in_turn(live_steps(Lengths, X, R), way) else none
      Back = columns_of(R)
      Last, Cell, States = Loop<body = (int64 T, bool Go, H, C) => (Again, NextH, NextC, Out) {
        Again = Identity(Go)
        Totals = Gather(Inputs, T) + MatMul(H, Back)
        Gates = Sigmoid(gates(Totals, 0, 3, R))
        NextC = kept(gates(Gates, 2, 3, R) * C + gates(Gates, 0, 1, R) * Tanh(gates(Totals, 3, 4, R)), C, Live, T)
        NextH = kept(gates(Gates, 1, 2, R) * Tanh(NextC), H, Live, T)
        Out = Identity(NextH)
      }>(dim(X, 0), true, first_state(Start, X, R), first_state(Stored, X, R))
      Y = all_states(States, Lengths, X, R, way)
    examples:
      - "(float[T,N,4] X, float[1,8,4] W, float[1,8,2] R) => (float[T,1,N,2] Y) { Y = LSTM<hidden_size = 2>(X, W, R) }"
      - |
        (float[3,2,4] X, float[2,8,4] W, float[2,8,2] R, float[2,16] B, float[2,2,2] S, float[2,2,2] K)
        => (float[3,2,2,2] Y, float[2,2,2] H, float[2,2,2] C) <int32[2] L = {2, 3}> {
          Y, H, C = LSTM<hidden_size = 2, direction = "bidirectional">(X, W, R, B, L, S, K)
        }
      - fires: false
        model: |
          (float[3,2,4] X, float[1,8,4] W, float[1,8,2] R) => (float[3,1,2,2] Y) {
            Y = LSTM<hidden_size = 2, activations = ["HardSigmoid", "Tanh", "Tanh"]>(X, W, R)
          }
