doc: Removes sequences that are built and read at constant positions. Each is first brought to a SequenceConstruct.
include: [clean-macros]
define:
  "as_position(P)": Reshape(as_int64(P), [1])[0]
  "is_position(P, Count, Last)": is_const(P) and as_position(P) >= -Count and as_position(P) <= Last
  "position_in(P, Count)": if as_position(P) < 0 then as_position(P) + Count else as_position(P)
  # Each insertion copies the list, so this bounds a quadratic cost.
  "is_short(Count)": Count <= 256
  "even_sizes(Each, Total)": "[Min(Each, Total - start) for start in range(0, Total, Each)]"
  # Runtimes disagree on whether `keepdims` counts beside one size for all parts.
  "has_listed_parts(X, Sizes, Axis, Keeps)": |
    if rank(Sizes) == 1 then is_short(len(Sizes))
    else Keeps == 1 and Sizes > 0 and is_short(Div(dim(X, Axis) - 1, as_int64(Sizes)) + 1)

rules:
  - name: read-sequence-item
    doc: Takes the item that a SequenceAt reads from where it was listed.
    match: Y = SequenceAt(SequenceConstruct(...items), P)
    shared: true
    where: is_const(P)
    replace: Y = items[as_position(P)]
    examples:
      - "(float[3] A, float[3] B) => (float[3] Y) <int64 P = {-1}> { S = SequenceConstruct(A, B)  T = SequenceAt(S, P)  Y = Neg(T) }"
      - fires: false
        model: "(float A, float B, int64 P) => (float Y) { S = SequenceConstruct(A, B)  Y = SequenceAt(S, P) }"

  - name: count-sequence-items
    doc: Gives the length of a sequence whose items are listed.
    match: Y = SequenceLength(SequenceConstruct(...items))
    shared: true
    replace: Y = len(items)
    examples:
      - "(float[3] A) => (int64 Y) { S = SequenceConstruct(A, A)  Y = SequenceLength(S) }"

  - name: count-empty-sequence
    doc: Gives the length of an empty sequence.
    match: Y = SequenceLength(SequenceEmpty<dtype = t?>())
    shared: true
    replace: Y = as_int64(0)
    examples:
      - "(int64 N) => (int64 Y) { S = SequenceEmpty()  L = SequenceLength(S)  Y = Add(L, N) }"

  - name: start-sequence
    doc: Lists the item that is inserted into an empty sequence.
    match: Y = SequenceInsert(SequenceEmpty<dtype = t?>(), X, P?)
    shared: true
    where: not has(P) or is_position(P, 0, 0)
    replace: Y = SequenceConstruct(X)
    examples:
      - "(float[3] X) => (float[3] Y) { E = SequenceEmpty()  S = SequenceInsert(E, X)  Y = ConcatFromSequence<axis = 0>(S) }"
      - fires: false
        model: "(float[3] X, int64 P) => (seq(float[3]) Y) { E = SequenceEmpty()  Y = SequenceInsert(E, X, P) }"

  - name: insert-sequence-item
    doc: Lists an inserted item among the others.
    match: Y = SequenceInsert(SequenceConstruct(...items), X, P?)
    shared: true
    where: is_short(len(items)) and (not has(P) or is_position(P, len(items), len(items)))
    replace: |
      At = if has(P) then position_in(P, len(items)) else len(items)
      Y = SequenceConstruct(...items[:At], X, ...items[At:])
    examples:
      - |
        (float[1] A, float[1] B, float[1] X) => (float[3] Y) <int64 P = {-1}> {
          S = SequenceConstruct(A, B)  T = SequenceInsert(S, X, P)  Y = ConcatFromSequence<axis = 0>(T)
        }
      - fires: false
        model: "(float[1] A) => (seq(float[1]) Y) <int64 P = {2}> { S = SequenceConstruct(A)  Y = SequenceInsert(S, A, P) }"

  - name: erase-sequence-item
    doc: Lists the items that a SequenceErase leaves.
    match: Y = SequenceErase(SequenceConstruct(...items), P?)
    shared: true
    where: len(items) > 1 and is_short(len(items)) and (not has(P) or is_position(P, len(items), len(items) - 1))
    replace: |
      At = if has(P) then position_in(P, len(items)) else len(items) - 1
      Y = SequenceConstruct(...items[:At], ...items[At + 1:])
    examples:
      - |
        (float[1] A, float[1] B, float[1] C) => (float[2] Y) <int64 P = {-2}> {
          S = SequenceConstruct(A, B, C)  T = SequenceErase(S, P)  Y = ConcatFromSequence<axis = 0>(T)
        }
      - fires: false
        model: "(float[1] A) => (seq(float[1]) Y) <int64 P = {2}> { S = SequenceConstruct(A, A)  Y = SequenceErase(S, P) }"

  - name: concat-sequence-items
    doc: Joins the listed items of a sequence by a Concat.
    match: Y = ConcatFromSequence<axis = a>(SequenceConstruct(...items))
    shared: true
    replace: Y = Concat<axis = a>(...items)
    examples:
      - "(float[2] A, float[2] B) => (float[4] Y) { S = SequenceConstruct(A, B)  Y = ConcatFromSequence<axis = 0>(S) }"

  - name: read-sequence-part
    doc: Takes the part that a SequenceAt reads from a Split. `simplify` merges the Splits of one sequence.
    match: Y = SequenceAt(SplitToSequence<axis = a, keepdims = k>(X, Sizes), P)
    shared: true
    where: is_const(P) and has_listed_parts(X, Sizes, a, k)
    replace: |
      ...Parts = Split<axis = a>(X, if rank(Sizes) == 1 then as_int64(Sizes) else even_sizes(as_int64(Sizes), dim(X, a)))
      Y = Parts[as_position(P)]
    examples:
      - "(float[5] X) => (float[1] Y) <int64 Two = {2}> { S = SplitToSequence(X, Two)  Y = SequenceAt(S, Two) }"
      - "(float[5] X) => (float[3] Y) <int32[2] L = {2, 3}, int64 P = {-1}> { S = SplitToSequence(X, L)  Y = SequenceAt(S, P) }"
      - |
        (float[N] A, float[M] B) => (float[M] Y) <int64 P = {1}> {
          X = Concat<axis = 0>(A, B)  I = Shape(A)  J = Shape(B)  L = Concat<axis = 0>(I, J)
          S = SplitToSequence(X, L)  Y = SequenceAt(S, P)
        }
      - fires: false
        model: "(float[2,3] X) => (float[A,B] Y) <int64 One = {1}> { S = SplitToSequence<keepdims = 0>(X, One)  Y = SequenceAt(S, One) }"

  - name: read-sequence-slice
    doc: Gathers the slice that a SequenceAt reads of a tensor that was cut into single slices.
    match: Y = SequenceAt(SplitToSequence<axis = a, keepdims = k>(X), P)
    shared: true
    where: rank(P) == 0
    replace: Y = Gather<axis = a>(X, if k == 0 then P else Unsqueeze(P, [0]))
    examples:
      - "(float[2,N] X) => (float[2] Y) <int64 P = {-1}> { S = SplitToSequence<axis = 1, keepdims = 0>(X)  Y = SequenceAt(S, P) }"
      - "(float[3,2] X) => (float[1,2] Y) <int64 P = {1}> { S = SplitToSequence(X)  Y = SequenceAt(S, P) }"
      - fires: false
        model: "(float[2,3] X) => (float[N] Y) { P = acme.Pick(X)  S = SplitToSequence<keepdims = 0>(X)  Y = SequenceAt(S, P) }"
