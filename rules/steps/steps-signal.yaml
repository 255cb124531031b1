doc: Steps of transforms, windows and recurrent layers.
define:
  "swap(X)": if has(X) then Transpose<perm = [1, 0, 2]>(X) else none
rules:
  - name: dft-20-up
    doc: The axis became an input, with another default.
    step: {from: 19, to: 20}
    match: Y = DFT<axis = a, ...rest>(X, N?)
    replace: Y = DFT<...rest>(X, N, a)
    examples:
      - '(float[1,4,3,1] X) => (float[1,4,3,2] Y) { Y = DFT(X) }'

  - name: dft-20-down
    doc: The axis was an attribute, with another default.
    step: {from: 20, to: 19}
    match: Y = DFT<...rest>(X, N?, A?)
    replace: Y = DFT<axis = Mod(if has(A) then A else -2, rank(X)), ...rest>(X, N)
    examples:
      - '(float[1,4,3,1] X) => (float[1,4,3,2] Y) { Y = DFT(X) }'

  - name: hamming-window-29-up
    doc: Spells out the coefficients that were fixed.
    step: {from: 28, to: 29}
    match: Y = HammingWindow<...rest>(N)
    replace: Y = HammingWindow<alpha = 25 / 46, beta = 21 / 46, ...rest>(N)
    examples:
      - '() => (float[8] Y) <int64 N = {8}> { Y = HammingWindow(N) }'

  - name: hamming-window-29-down
    doc: Any such window is a HannWindow, scaled and shifted.
    step: {from: 29, to: 28}
    match: Y = HammingWindow<alpha = a, beta = b, periodic = p, output_datatype = t>(N)
    replace: Y = Cast<to = t>(HannWindow<periodic = p, output_datatype = if t == double then double else float>(N) * (2 * b) + (a - b))
    examples:
      - model: |
          () => (float[4] Y) <int64 N = {4}> { Y = HammingWindow(N) }
        same_as: |
          () => (float[4] Y) { Y = Constant<value = float[4] {0.08, 0.54, 1, 0.54}>() }

  - name: rnn-14-down
    doc: Puts the sequence axis first.
    step: {from: 14, to: 13}
    match: Y?, H? = RNN<layout = 1, ...rest>(X, W, R, B?, L?, H0?)
    replace: |
      Steps?, Last? = RNN<...rest>(swap(X), W, R, B, L, swap(H0))
      Y = Transpose<perm = [2, 0, 1, 3]>(Steps)
      H = swap(Last)
    examples:
      - model: |
          (float[2,3,4] X, float[1,5,4] W, float[1,5,5] R) => (float[2,3,1,5] Y) { Y = RNN<layout = 1, hidden_size = 5>(X, W, R) }
        same_as: |
          (float[2,3,4] X, float[1,5,4] W, float[1,5,5] R) => (float[2,3,1,5] Y) { T = Transpose<perm = [1,0,2]>(X) S = RNN<hidden_size = 5>(T, W, R) Y = Transpose<perm = [2,0,1,3]>(S) }

  - name: gru-14-down
    doc: Puts the sequence axis first.
    step: {from: 14, to: 13}
    match: Y?, H? = GRU<layout = 1, ...rest>(X, W, R, B?, L?, H0?)
    replace: |
      Steps?, Last? = GRU<...rest>(swap(X), W, R, B, L, swap(H0))
      Y = Transpose<perm = [2, 0, 1, 3]>(Steps)
      H = swap(Last)
    examples:
      - model: |
          (float[2,3,4] X, float[1,15,4] W, float[1,15,5] R) => (float[2,3,1,5] Y) { Y = GRU<layout = 1, hidden_size = 5>(X, W, R) }
        same_as: |
          (float[2,3,4] X, float[1,15,4] W, float[1,15,5] R) => (float[2,3,1,5] Y) { T = Transpose<perm = [1,0,2]>(X) S = GRU<hidden_size = 5>(T, W, R) Y = Transpose<perm = [2,0,1,3]>(S) }

  - name: lstm-14-down
    doc: Puts the sequence axis first.
    step: {from: 14, to: 13}
    match: Y?, H?, C? = LSTM<layout = 1, ...rest>(X, W, R, B?, L?, H0?, C0?, P?)
    replace: |
      Steps?, Last?, Cell? = LSTM<...rest>(swap(X), W, R, B, L, swap(H0), swap(C0), P)
      Y = Transpose<perm = [2, 0, 1, 3]>(Steps)
      H = swap(Last)
      C = swap(Cell)
    examples:
      - model: |
          (float[2,3,4] X, float[1,20,4] W, float[1,20,5] R) => (float[2,3,1,5] Y) { Y = LSTM<layout = 1, hidden_size = 5>(X, W, R) }
        same_as: |
          (float[2,3,4] X, float[1,20,4] W, float[1,20,5] R) => (float[2,3,1,5] Y) { T = Transpose<perm = [1,0,2]>(X) S = LSTM<hidden_size = 5>(T, W, R) Y = Transpose<perm = [2,0,1,3]>(S) }
