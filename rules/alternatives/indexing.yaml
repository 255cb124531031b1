doc: Slices, gathers and scatters in terms of each other.
include: [idioms]
define:
  "row_strides(Sizes)": "[product(Sizes[i + 1:]) for i in range(len(Sizes))]"
  "from_start(I, Size)": if is_const(I) and all(I >= 0) then I else Where(I < 0, I + Size, I)
  # The positions that a Slice takes from an axis. The two ends are held in different ranges when it goes backwards.
  "sliced_places(Size, Start, End, Step)": |
    Low = if Step > 0 then 0 else -1
    range(at_most(at_least(from_start(Start, Size), 0), Size + Low), at_most(at_least(from_start(End, Size), Low), Size + Low), Step)
  "entry_of(L, I, Default)": if has(L) then whole(L)[I] else Default
  "along(V, A, R)": if A == R - 1 then V else Unsqueeze(V, range(1, R - A))
  "sum_of_all(Terms)": "[plus(T, previous(none)) for T in Terms][-1]"
  # Where in X, taken as one row, the elements lie that I picks along axis A.
  "element_places(X, I, A)": |
    Strides = row_strides(dims(X))
    Others = [along(range(dim(I, a)) * Strides[a], a, rank(X)) for a in range(rank(X)) if a != A and not surely_same(dim(I, a), 1)]
    sum_of_all([...Others, times(from_start(whole(I), dim(X, A)), Strides[A])])
  # The rows that the tuples in I pick, when the first axes of X, as many as the batch and a tuple have, are one.
  "tuple_places(X, I, Batch)": |
    Sizes = dims(X)[:Batch + dim(I, -1)]
    Strides = row_strides(Sizes)
    Own = [times(from_start(Gather<axis = -1>(whole(I), k), Sizes[Batch + k]), Strides[Batch + k]) for k in range(dim(I, -1))]
    sum_of_all([...[along(range(Sizes[a]) * Strides[a], a, rank(I) - 1) for a in range(Batch)], ...Own])
  "in_one_row(X)": if rank(X) == 1 then X else Reshape(X, [-1])
  "merged(A, B, How)": if How == "add" then A + B else if How == "mul" then A * B else if How == "max" then Max(A, B) else Min(A, B)
  # Scatters the rows of U into those of the matrix X. Sorted by place, the updates of one row are neighbours, which a
  # Loop merges at distances of 1, 2, 4 and so on. The last of them then holds them all. The others go to a spare row.
  "merged_rows(X, Places, U, How)": |
    Count = dim(Places, 0)
    Sorted, Order = TopK<largest = 0>(Places, [Count])
    Distance, Totals = Loop<body = (int64 Turn, bool Go, int64 D, V) => (Again, Further, Next) {
      Before = at_least(range(Count) - D, 0)
      IsMate = And(Equal(Gather(Sorted, Before), Sorted), range(Count) > D - 1)
      Both = Concat<axis = 0>(V, merged(Gather(V, Before), V, How))
      Next = Gather(Both, range(Count) + whole(IsMate) * Count)
      Further = D * 2
      Again = Further < Count
    }>(64, true, whole(1), Gather(U, Order))
    IsInner = Equal(slice_from(Concat<axis = 0>(Sorted, [-1]), 0, 1), Sorted)
    Spare = Concat<axis = 0>(X, zeros_of([1, dim(X, 1)], X))
    Written = ScatterND(Spare, as_column(Where(IsInner, dim(X, 0), Sorted)), merged(Gather(X, Sorted), Totals, How))
    slice_along(Written, 0, 0, -1)
  "merges(X, How)": How in ["add", "mul", "max", "min"] and not (dtype(X) in [bool, string])

rules:
  - name: slice-to-gather
    doc: A Slice with constant axes and steps as a Gather on each axis.
    match: Y = Slice(X, S, E, Axes?, Steps?)
    where: len(S) > 0 and (not has(Axes) or is_const(Axes)) and (not has(Steps) or is_const(Steps))
    replace: |
      Y = [Gather<axis = entry_of(Axes, i, i)>(previous(X), sliced_places(dim(X, entry_of(Axes, i, i)), whole(S)[i], whole(E)[i], entry_of(Steps, i, 1)))
           for i in range(len(S))][-1]
    examples:
      - |
        (float[N,7] X) => (float[M,3] Y) <int64[2] S = {1,-2}, int64[2] E = {9223372036854775807,-99}, int64[2] A = {0,-1}, int64[2] T = {2,-2}> {
          Y = Slice(X, S, E, A, T) }
      - {model: "(float[7] X, int64[1] S) => (float[M] Y) { Y = Slice(X, S, S, S) }", fires: false}

  - name: gather-elements-to-gather
    doc: GatherElements as a Gather from all the elements in one row.
    match: Y = GatherElements<axis = a>(X, I)
    replace: Y = Gather(in_one_row(X), element_places(X, I, from_front(a, X)))
    examples:
      - "(float[N,4,3] X, int64[N,2,2] J) => (float[N,2,2] Y) { I = Neg(J)  Y = GatherElements<axis = 1>(X, I) }"

  - name: gather-nd-to-gather
    doc: GatherND as a Gather from the indexed axes, joined.
    match: Y = GatherND<batch_dims = b>(X, I)
    where: dim(I, -1) > 0
    replace: |
      Joined = b + dim(I, -1)
      Y = Gather(if Joined == 1 then X else reshaped(X, [product(dims(X)[:Joined]), ...dims(X)[Joined:]]), tuple_places(X, I, b))
    examples:
      - "(float[3,4,2] X, int64[N,2] J) => (float[N,2] Y) { I = Neg(J)  Y = GatherND(X, I) }"
      - "(float[N,4,2] X, int64[N,3,1] I) => (float[N,3,2] Y) { Y = GatherND<batch_dims = 1>(X, I) }"
      - {model: "(float[3,4] X, int64[2,K] I) => (float[2] Y) { Y = GatherND(X, I) }", fires: false}

  - name: scatter-nd-to-elements
    doc: ScatterND as ScatterElements on the rows of a matrix.
    match: Y = ScatterND<reduction = how>(X, I, U)
    where: dim(I, -1) > 0
    replace: |
      Updates = Flatten<axis = rank(I) - 1>(U)
      Places = Expand(Reshape(tuple_places(X, I, 0), [-1, 1]), dims(Updates))
      Y = reshaped(ScatterElements<reduction = how>(Flatten<axis = dim(I, -1)>(X), Places, Updates), dims(X))
    examples:
      - "(float[3,4,N] X, float[2,N] U) => (float[3,4,N] Y) <int64[2,2] I = {0,-1,2,1}> { Y = ScatterND(X, I, U) }"
      - {model: "(float[3,4] X, int64[2,K] I, float[2] U) => (float[3,4] Y) { Y = ScatterND(X, I, U) }", fires: false}

  - name: merging-scatter-nd-to-loop
    doc: A ScatterND with a reduction from a sort, a short Loop and a plain ScatterND.
    match: Y = ScatterND<reduction = how>(X, I, U)
    where: merges(X, how) and dim(I, -1) > 0
    replace: |
      Rows = merged_rows(Flatten<axis = dim(I, -1)>(X), Reshape(tuple_places(X, I, 0), [-1]), Flatten<axis = rank(I) - 1>(U), how)
      Y = reshaped(Rows, dims(X))
    examples:
      - '(float[3,2] X, int64[N,1] I, float[N,2] U) => (float[3,2] Y) { Y = ScatterND<reduction = "add">(X, I, U) }'
      - '(float[3,3] X, int64[20,2] I, float[20] U) => (float[3,3] Y) { Y = ScatterND<reduction = "max">(X, I, U) }'
      - {model: "(float[3] X, int64[1,1] I, float[1] U) => (float[3] Y) { Y = ScatterND(X, I, U) }", fires: false}

  - name: merging-scatter-elements-to-loop
    doc: A ScatterElements with a reduction from a sort, a short Loop and a plain ScatterND.
    match: Y = ScatterElements<axis = a, reduction = how>(X, I, U)
    where: merges(X, how)
    replace: |
      Places = in_one_row(element_places(X, I, from_front(a, X)))
      Y = reshaped(merged_rows(Flatten<axis = rank(X)>(X), Places, Flatten<axis = rank(U)>(U), how), dims(X))
    examples:
      - '(float[2,3] X, int64[2,9] I, float[2,9] U) => (float[2,3] Y) { Y = ScatterElements<axis = 1, reduction = "mul">(X, I, U) }'
      - '(float[3] X, int64[N] I, float[N] U) => (float[3] Y) { Y = ScatterElements<reduction = "min">(X, I, U) }'
      - {model: "(float[3] X, int64[1] I, float[1] U) => (float[3] Y) { Y = ScatterElements(X, I, U) }", fires: false}

  - name: range-to-non-zero
    doc: A Range of integers from the positions that NonZero finds in a vector of ones.
    match: Y = Range<stash_type = _>(Start, End, Step)
    where: not is_float(Start)
    replace: |
      By = whole(Step)
      Span = if surely_same(Start, 0) then whole(End) else whole(End) - whole(Start)
      Count = if surely_same(By, 1) then Span else Div(Span + (By - Where(By < 0, -1, 1)), By)
      Places = times(Squeeze(NonZero(Expand(true, [at_least(Count, 0)])), [0]), By)
      Y = CastLike(if surely_same(Start, 0) then Places else Places + whole(Start), Start)
    examples:
      - "(int64 N) => (int64[M] Y) <int64 S = {0}, int64 D = {1}> { Y = Range(S, N, D) }"
      - "(int32 N) => (int32[M] Y) <int32 S = {9}, int32 D = {-2}> { Y = Range(S, N, D) }"
      - {model: "(float N) => (float[M] Y) { Y = Range(N, N, N) }", fires: false}
