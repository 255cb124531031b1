doc: Windows and Fourier transforms from Sin, Cos and MatMul.
include: [idioms]
define:
  "window_phase(N, Periodic, Type)": |
    Size = if Type == double then Cast<to = double>(N) else Cast<to = float>(N)
    CastLike(range(whole(N)), Size) * 6.283185307179586 / (if Periodic != 0 then Size else Size - 1)
  # Reducing the product of the indices first keeps the angles small, and so exact enough.
  "fourier_angles(Inputs, Outputs, N, Like)": |
    Turns = Cast<to = double>(Mod(as_column(range(Inputs)) * range(Outputs), N)) / Cast<to = double>(N)
    if known(Turns) then Turns * 6.283185307179586 else CastLike(Turns, Like) * 6.283185307179586
  "component(X, I)": Gather<axis = -1>(X, I)
  # The last two axes of X are the samples and their one or two components. Sign is that of the exponent.
  "fourier(X, Outputs, N, Sign, IsReal)": |
    Angles = fourier_angles(dim(X, -2), Outputs, N, X)
    C = CastLike(Cos(Angles), X)
    # The sine of a rounded pi is not zero, which would give the fastest bin of a real signal a phase.
    S = CastLike(Sin(Angles) * CastLike(Abs(Angles - 3.141592653589793) > 1e-6, Angles) * Sign, X)
    Re = component(X, 0)
    Real = if dim(X, -1) == 1 then MatMul(Re, C) else MatMul(Re, C) - MatMul(component(X, 1), S)
    Imaginary = if dim(X, -1) == 1 then MatMul(Re, S) else MatMul(Re, S) + MatMul(component(X, 1), C)
    if IsReal then Unsqueeze(Real, [-1]) else Concat<axis = -1>(Unsqueeze(Real, [-1]), Unsqueeze(Imaginary, [-1]))
  "transformed(X, Length, Axis, Inverse, OneSided)": |
    A = from_front(Axis, X)
    R = rank(X)
    ToReal = if Inverse != 0 and OneSided != 0 then true else false
    N = if has(Length) then whole(Length) else if ToReal then (dim(X, A) - 1) * 2 else dim(X, A)
    Bins = Div(N, 2) + 1
    Cut = if has(Length) then slice_along(raised(X), A, 0, if ToReal then Bins else N) else raised(X)
    Signal = permuted(Cut, [...[i for i in range(R - 1) if i != A], A, R - 1])
    # Each bin but the constant and the fastest one also stands for its mirror image.
    Shares = as_column(CastLike(Mod(range(dim(Signal, -2)) * 2, N) > 0, Signal) + 1)
    Scaled = if Inverse == 0 then Signal else (if ToReal then Signal * Shares else Signal) / CastLike(N, Signal)
    Outputs = if OneSided != 0 and Inverse == 0 then Bins else N
    Result = fourier(Scaled, Outputs, N, if Inverse != 0 then 1 else -1, ToReal)
    CastLike(permuted(Result, [...range(A), R - 2, ...range(A, R - 2), R - 1]), X)
  "is_short(N)": not known(N) or N <= 8192

rules:
  - name: hann-window-to-cos
    doc: HannWindow from Cos.
    match: Y = HannWindow<periodic = p, output_datatype = t>(N)
    replace: Y = Cast<to = t>(0.5 - Cos(window_phase(N, p, t)) * 0.5)
    examples:
      - "() => (float[9] Y) <int64 N = {9}> { Y = HannWindow<periodic = 0>(N) }"

  - name: hamming-window-to-cos
    doc: HammingWindow from Cos.
    match: Y = HammingWindow<alpha = a, beta = b, periodic = p, output_datatype = t>(N)
    replace: Y = Cast<to = t>(a - Cos(window_phase(N, p, t)) * b)
    examples:
      - model: "() => (float[4] Y) <int64 N = {4}> { Y = HammingWindow<alpha = 0.54, beta = 0.46>(N) }"
        same_as: "() => (float[4] Y) { Y = Constant<value = float[4] {0.08, 0.54, 1, 0.54}>() }"

  - name: blackman-window-to-cos
    doc: BlackmanWindow from Cos.
    match: Y = BlackmanWindow<periodic = p, output_datatype = t>(N)
    replace: |
      Phase = window_phase(N, p, t)
      Y = Cast<to = t>(0.42 - Cos(Phase) * 0.5 + Cos(Phase * 2) * 0.08)
    examples:
      - "() => (float[8] Y) <int32 N = {8}> { Y = BlackmanWindow(N) }"

  - name: dft-to-matmul
    doc: DFT as a product with the Fourier matrix.
    match: Y = DFT<inverse = inverse, onesided = onesided>(X, N?, A?)
    where: is_short(given(N, dim(X, given(A, -2))))
    assumes: the transform is short enough for a square matrix of its length, and its signal is finite
    replace: Y = transformed(X, N, given(A, -2), inverse, onesided)
    examples:
      - "(float[2,N,1] X) => (float[2,N,2] Y) { Y = DFT(X) }"
      - "(float[2,6,3,2] X) => (float[2,8,3,2] Y) <int64 N = {8}, int64 A = {1}> { Y = DFT<inverse = 1>(X, N, A) }"
      - "(float[2,7,1] X) => (float[2,3,2] Y) <int64 N = {5}> { Y = DFT<onesided = 1>(X, N) }"
      - {model: "(float[1,100000,1] X) => (float[1,100000,2] Y) { Y = DFT(X) }", fires: false}

  - name: stft-to-matmul
    doc: STFT as a Gather of the frames and a product with the Fourier matrix.
    match: Y = STFT<onesided = onesided>(X, Step, Window?, Length?)
    # Exporters also write a real signal without its last axis.
    where: rank(X) in [2, 3] and (has(Window) or has(Length)) and is_short(if has(Window) then len(Window) else Length)
    # The phase of a bin that is real follows the sign of a rounding error, and vocoders amplify it.
    approximate: true
    assumes: the signal and the window are finite
    replace: |
      N = if has(Window) then len(Window) else Reshape(whole(Length), [])
      Starts = range(0, dim(X, 1) - N + 1, Reshape(whole(Step), []))
      Signal = if rank(X) == 2 then Unsqueeze(raised(X), [2]) else raised(X)
      Frames = Gather<axis = 1>(Signal, as_column(Starts) + range(N))
      Shaped = if has(Window) then Frames * as_column(raised(Window)) else Frames
      Y = CastLike(fourier(Shaped, if onesided != 0 then Div(N, 2) + 1 else N, N, -1, false), X)
    examples:
      - "(float[2,20,1] X, float[8] W) => (float[2,5,5,2] Y) <int64 S = {3}> { Y = STFT(X, S, W) }"
      - "(float[2,N] X) => (float[2,M,2,2] Y) <int64 S = {1}, int64 L = {2}> { Y = STFT(X, S, , L) }"
      - model: "(float[1,N,1] X) => (float[1,M,K,2] Y) <int64 S = {1}, int64 L = {10000}> { Y = STFT(X, S, , L) }"
        fires: false
