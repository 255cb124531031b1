doc: What `convert` does to a node that no chain of rules makes fit, or that holds such a node, before it looks again.
include: [idioms, control, clean-sequences]
define:
  "cut_sizes(X, A, S)": |
    Each = if has(S) then whole(S) else 1
    if rank(Each) == 1 then Each else Min(dim(X, A) - range(0, dim(X, A), Each), Each)

rules:
  - name: split-to-listed-parts
    doc: A SplitToSequence into a known number of parts as a Split.
    match: Y = SplitToSequence<axis = a, keepdims = keep>(X, S?)
    # Runtimes disagree on whether `keepdims` counts beside one size for all parts.
    where: len(cut_sizes(X, a, S)) in range(1, 1025) and (keep != 0 or not has(S) or rank(S) == 1)
    replace: |
      ...Parts = Split<axis = a>(X, cut_sizes(X, a, S))
      Y = SequenceConstruct(...(if keep == 0 and not has(S) then [Squeeze(P, [a]) for P in Parts] else Parts))
    examples:
      - |
        (float[N,7] X) => (float[N,1] Y) <int64 S = {3}, int64 P = {2}> {
          Q = SplitToSequence<axis = -1>(X, S)  Y = SequenceAt(Q, P) }
      - "(float[3,N] X) => (float[N] Y) <int64 P = {1}> { Q = SplitToSequence<keepdims = 0>(X)  Y = SequenceAt(Q, P) }"
      - {model: "(float[N] X, int64 P) => (float[1] Y) { Q = SplitToSequence(X)  Y = SequenceAt(Q, P) }", fires: false}
