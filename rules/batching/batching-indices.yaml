doc: Batching the operators that pick and place elements.
include: [batching-macros]
rules:
  - name: batch-gather
    doc: Gather stays if it leaves the first axis alone.
    match: Y = Gather<axis = a>(X, I)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,3] Y) <int64 I = {1}> { Y = Gather<axis = 1>(X, I) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[2] Y) <int64[2] r = {3,2}, int64 I = {1}> { R = Reshape(X, r); Y = Gather(R, I) }

  - name: batch-gather-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Gather<axis = a>(X, I)
    batch:
      inputs: [X]
      stacked: Gather<axis = behind(a)>(X, I)
    examples:
      - "(float[1,3,2] X) => (float[2] Y) <int64[2] r = {3,2}, int64 I = {1}> { R = Reshape(X, r); Y = Gather(R, I) }"

  - name: batch-embedding
    doc: Looking rows up in a shared table stays.
    match: Y = Gather<axis = a>(X, I)
    where: a == 0 and rank(I) > 0
    batch: {inputs: [I]}
    examples:
      - >
        (float[1,2,3] X) => (float[1,2,2] Y) <float[3,2] W = {1,2,3,4,5,6}> { I = ArgMax<axis = 2, keepdims = 0>(X); Y
        = Gather(W, I) }
      - fires: false
        model: (int64[1] I) => (float[2,1] Y) <float[2,3] W = {1,2,3,4,5,6}> { Y = Gather<axis = 1>(W, I) }

  - name: batch-gather-indices
    doc: The items' axis goes to the front.
    match: Y = Gather<axis = a>(X, I)
    batch:
      inputs: [I]
      stacked: |
        k = if a < 0 then a + rank(X) else a
        Transpose<perm = [k, ...range(k), ...range(k + 1, rank(X) + rank(I) - 1)]>(Gather<axis = k>(X, I))
    examples:
      - >
        (float[1,3] X) => (float[2,1] Y) <float[2,3] W = {1,2,3,4,5,6}> { I = ArgMax<axis = 1, keepdims = 0>(X); Y =
        Gather<axis = 1>(W, I) }

  - name: batch-gather-both
    doc: Each item picks from its own data.
    match: Y = Gather<axis = a>(X, I)
    batch:
      inputs: [X, I]
      stacked: |
        k = if a < 0 then a + rank(X) else a + 1
        Moved = Transpose<perm = [0, k, ...range(1, k), ...range(k + 1, rank(X))]>(X)
        Picked = GatherND<batch_dims = 1>(Moved, Unsqueeze(Cast<to = int64>(I), [-1]))
        n = rank(I)
        Transpose<perm = [0, ...range(n, n + k - 1), ...range(1, n), ...range(n + k - 1, n + rank(X) - 2)]>(Picked)
    examples:
      - "(float[1,2,3] X) => (float[1,2,1,2] Y) { I = ArgMax<axis = 2, keepdims = 0>(X); Y = Gather<axis = 2>(X, I) }"

  - name: batch-gather-elements
    doc: GatherElements stays if it leaves the first axis alone.
    match: Y = GatherElements<axis = a>(X, I)
    where: past_first(a, X) and dim(X, 0) == dim(I, 0)
    batch: {inputs: [X, I]}
    examples:
      - "(float[1,3] X) => (float[1,2] Y) <int64[1,2] I = {2,0}> { Y = GatherElements<axis = 1>(X, I) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[1,2] Y) <int64[2] r = {3,2}, int64[1,2] I = {2,0}> { R = Reshape(X, r); Y =
          GatherElements(R, I) }

  - name: batch-gather-elements-first
    doc: Otherwise it works behind the items' axis.
    match: Y = GatherElements<axis = a>(X, I)
    batch:
      inputs: [X, I]
      stacked: GatherElements<axis = behind(a)>(X, I)
    examples:
      - >
        (float[1,3,2] X) => (float[1,2] Y) <int64[2] r = {3,2}, int64[1,2] I = {2,0}> { R = Reshape(X, r); Y =
        GatherElements(R, I) }

  - name: batch-gather-nd
    doc: The items' axis is one more of its batch_dims.
    match: Y = GatherND<batch_dims = b>(X, I)
    batch:
      inputs: [X, I]
      stacked: GatherND<batch_dims = b + 1>(X, I)
    examples:
      - "(float[1,2,3] X) => (float[2,3] Y) <int64[2,2] I = {0,1,0,0}> { Y = GatherND(X, I) }"

  - name: batch-scatter-elements
    doc: It works behind the items' axis.
    match: Y = ScatterElements<axis = a, reduction = r>(X, I, U)
    batch:
      inputs: [X, I, U]
      stacked: ScatterElements<axis = behind(a), reduction = r>(X, I, U)
    examples:
      - >
        (float[1,3] X, float[1,2] U) => (float[1,3] Y) <int64[1,2] I = {2,0}> { Y = ScatterElements<axis = 1>(X, I, U)
        }

  - name: batch-scatter-nd
    doc: Each index starts with the number of its item.
    match: Y = ScatterND<reduction = r>(X, I, U)
    batch:
      inputs: [X, I, U]
      stacked: |
        Items = Expand(raised_to(Range(0, dim(X, 0), 1), rank(I)), [...dims(I)[:-1], 1])
        ScatterND<reduction = r>(X, Concat<axis = -1>(Items, I), U)
    examples:
      - "(float[1,2,3] X, float[1,3] U) => (float[1,2,3] Y) <int64[1,2] I = {0,1}> { Y = ScatterND(X, I, U) }"

  - name: batch-one-hot
    doc: It works behind the items' axis.
    match: Y = OneHot<axis = a>(I, depth, values)
    batch:
      inputs: [I]
      stacked: OneHot<axis = behind(a)>(I, depth, values)
    examples:
      - >
        (float[1,3] X) => (float[1,3] Y) <int64 d = {3}, float[2] v = {0,1}> { I = ArgMax<axis = 1, keepdims = 0>(X);
        Y = OneHot(I, d, v) }
