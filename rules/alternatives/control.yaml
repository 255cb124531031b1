doc: Loops of a known length written out, and branches with a known condition chosen.
include: [idioms]
define:
  "is_few(N)": known(N) and N >= 0 and N <= 1024
  # For each turn, the body's outputs: the condition, the carried values, and then what it adds to the stacked ones.
  "turns_of(Body, Count, Start)": |
    [call(Body, [i, true, ...previous([true, ...Start])[1:len(Start) + 1]]) for i in range(Count)]
  "stacked(Items, Axis)": |
    if len(Items) == 1 then Unsqueeze(Items[0], [Axis]) else Concat<axis = Axis>(...[Unsqueeze(V, [Axis]) for V in Items])
  "flag_at(Flags, I)": if has(Flags) then Flags[I] else 0
  "turned(Items, IsBackward)": if IsBackward != 0 then [Items[i] for i in range(len(Items) - 1, -1, -1)] else Items

rules:
  - name: unroll-loop
    doc: A Loop of up to 1,024 turns, whose count is constant and whose condition stays true, as that many copies of its body.
    match: ...Ys = Loop<body = body>(Count, Go?, ...Start)
    where: |
      N = Reshape(Count, [])
      Conditions = [Reshape(Turn[0], []) for Turn in turns_of(body, N, Start)[:-1]]
      is_few(N) and N > 0 and (not has(Go) or all(Go)) and all(Conditions)
    replace: |
      Turns = turns_of(body, Reshape(Count, []), Start)
      Carried = Turns[-1][1:len(Start) + 1]
      ...Ys = [...Carried, ...[stacked([Turn[k + 1] for Turn in Turns], 0) for k in range(len(Start), len(Ys))]]
    examples:
      - |
        (float[N] X) => (float[N] Y, float[3,N] Z) <int64 Count = {3}, bool Go = {1}> {
          Y, Z = Loop<body = turn (int64 I, bool C, float[N] A) => (bool D, float[N] B, float[N] S) {
            D = Identity(C)  F = Cast<to = 1>(I)  M = Mul(A, X)  B = Add(M, F)  S = Neg(B) }>(Count, Go, X) }
      - model: |
          (float X) => (float Y) <int64 Count = {3}, bool Go = {1}> {
            Y = Loop<body = turn (int64 I, bool C, float A) => (bool D, float B) {
              B = Add(A, A)  D = Less(B, X) }>(Count, Go, X) }
        fires: false

  - name: unroll-scan
    doc: A Scan over up to 1,024 items of a known number, as that many copies of its body.
    match: |
      ...Ys = Scan<body = body, num_scan_inputs = n, scan_input_axes = from?, scan_input_directions = back?,
                   scan_output_axes = onto?, scan_output_directions = prepend?>(...Xs)
    where: is_few(dim(Xs[-n], flag_at(from, 0))) and dim(Xs[-n], flag_at(from, 0)) > 0
    replace: |
      States = len(Xs) - n
      Count = dim(Xs[States], flag_at(from, 0))
      Turns = [call(body, [...previous(Xs)[:States],
                           ...[Gather<axis = flag_at(from, k)>(Xs[States + k], if flag_at(back, k) != 0 then Count - 1 - i else i)
                               for k in range(n)]])
               for i in range(Count)]
      Stacks = [stacked(turned([Turn[States + k] for Turn in Turns], flag_at(prepend, k)), flag_at(onto, k))
                for k in range(len(Ys) - States)]
      ...Ys = [...Turns[-1][:States], ...Stacks]
    examples:
      - |
        (float[N] S, float[N,3] X) => (float[N] T, float[3,N] Y) {
          T, Y = Scan<num_scan_inputs = 1, scan_input_axes = [1], scan_input_directions = [1], scan_output_directions = [1],
                      body = sums (float[N] A, float[N] B) => (float[N] C, float[N] D) { C = Add(A, B)  D = Neg(C) }>(S, X) }
      - model: "(float[N] X) => (float[N] Y) { Y = Scan<num_scan_inputs = 1, body = b (float A) => (float B) { B = Neg(A) }>(X) }"
        fires: false

  - name: if-to-branch
    doc: An If with a constant condition as the branch that it takes.
    match: ...Ys = If<then_branch = yes, else_branch = no>(C)
    where: is_const(C)
    replace: ...Ys = call(if all(C) then yes else no, [])
    examples:
      - |
        (float[4] X) => (float[4] Y) <bool C = {0}> {
          Y = If<then_branch = a () => (float[4] A) { A = Abs(X) }, else_branch = b () => (float[4] B) { B = Neg(X) }>(C) }
      - model: |
          (float[4] X, bool C) => (float[4] Y) {
            Y = If<then_branch = a () => (float[4] A) { A = Abs(X) }, else_branch = b () => (float[4] B) { B = Neg(X) }>(C) }
        fires: false
