doc: Readers of a sequence as operators on tensors, where `simplify` would leave them.
include: [idioms]
rules:
  - name: sequence-part-to-slice
    doc: One of the equal parts of a SplitToSequence as a Slice, whatever their number and wherever it stands.
    match: Y = SequenceAt(SplitToSequence<axis = a, keepdims = keep>(X, S?), P)
    shared: true
    where: not has(S) or (rank(S) == 0 and keep != 0)
    replace: |
      Each = if has(S) then whole(S) else 1
      Given = whole(Reshape(P, []))
      At = if surely_same(Given < 0, false) then Given else Mod(Given, parts_for(dim(X, a), Each))
      Y = if keep == 0 then Gather<axis = a>(X, At) else slice_along(X, a, At * Each, At * Each + Each)
    examples:
      - "(float[N] X) => (float[M] Y) <int64 S = {2}, int64 P = {-1}> { Q = SplitToSequence(X, S)  Y = SequenceAt(Q, P) }"
      - "(float[3,N] X, int64 P) => (float[N] Y) { Q = SplitToSequence<keepdims = 0>(X)  Y = SequenceAt(Q, P) }"
      - model: "(float[3] X, int64 P) => (float[M] Y) <int64[2] S = {1, 2}> { Q = SplitToSequence(X, S)  Y = SequenceAt(Q, P) }"
        fires: false

  - name: sequence-item-to-gather
    doc: An item that is chosen at run time, among items of one shape, as a Gather from their stack.
    match: Y = SequenceAt(SequenceConstruct(...Items), P)
    shared: true
    where: not is_const(P) and all([dims(X) == dims(Items[0]) for X in Items])
    replace: Y = Gather(Concat<axis = 0>(...[Unsqueeze(X, [0]) for X in Items]), Reshape(P, []))
    examples:
      - "(float[N] A, float[N] B, int64 P) => (float[N] Y) { L = SequenceConstruct(A, B, A)  Y = SequenceAt(L, P) }"
      - model: "(float[2] A, float[3] B, int64 P) => (float[N] Y) { L = SequenceConstruct(A, B)  Y = SequenceAt(L, P) }"
        fires: false

  - name: stack-sequence-items
    doc: A ConcatFromSequence of listed items along a new axis, from Unsqueeze and Concat.
    match: Y = ConcatFromSequence<axis = a, new_axis = 1>(SequenceConstruct(...Items))
    shared: true
    replace: Y = Concat<axis = a>(...[Unsqueeze(X, [a]) for X in Items])
    examples:
      - "(float[3] A, float[3] B) => (float[3,2] Y) { L = SequenceConstruct(A, B)  Y = ConcatFromSequence<axis = -1, new_axis = 1>(L) }"
