doc: Batching the operators that move elements.
include: [batching-macros]
rules:
  - name: batch-shape
    doc: It gives one item's shape, which is what the graph computes with.
    match: Y = Shape<start = first, end = last?>(X)
    batch:
      inputs: [X]
      common: if has(last) then dims(X)[1:][first:last] else dims(X)[1:][first:]
    examples:
      - "(float[1,n] X) => (int64[2] Y) { Y = Shape(X) }"

  - name: batch-size
    doc: It gives one item's size.
    match: Y = Size(X)
    batch:
      inputs: [X]
      common: CastLike(product(dims(X)[1:]), int64 {0})
    examples:
      - "(float[1,n] X) => (int64 Y) { Y = Size(X) }"

  - name: batch-reshape-open
    doc: It stays if the first size is copied or worked out.
    match: Y = Reshape<allowzero = z>(X, s)
    where: len(s) > 0 and (s[0] == -1 or (s[0] == 0 and z == 0))
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[2,3] Y) <int64[2] s = {-1,3}> { Y = Reshape(X, s) }"
      - fires: false
        model: (float[1,2,3] X) => (float[1,6] Y) <int64[2] s = {1,-1}> { Y = Reshape(X, s) }

  - name: batch-reshape
    doc: Each item takes the shape.
    match: Y = Reshape<allowzero = z>(X, s)
    batch:
      inputs: [X]
      stacked: Reshape<allowzero = z>(X, [if z == 0 then 0 else dim(X, 0), ...s])
    examples:
      - "(float[1,2,3] X) => (float[1,6] Y) <int64[2] s = {1,-1}> { Y = Reshape(X, s) }"
      - "(float[1,n,4] X) => (float[2,?] Y) <int64[2] s = {2,-1}> { Y = Reshape(X, s) }"

  - name: batch-flatten
    doc: Flatten stays if it leaves the first axis alone.
    match: Y = Flatten<axis = a>(X)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[2,3] Y) { Y = Flatten<axis = 2>(X) }"
      - fires: false
        model: (float[1,2,3] X) => (float[1,6] Y) { Y = Flatten<axis = 0>(X) }

  - name: batch-flatten-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Flatten<axis = a>(X)
    where: a == 0 or a == -rank(X)
    batch:
      inputs: [X]
      stacked: Unsqueeze(Flatten<axis = 1>(X), [1])
    examples:
      - "(float[1,2,3] X) => (float[1,6] Y) { Y = Flatten<axis = 0>(X) }"
      - fires: false
        model: (float[1,2,3] X) => (float[2,3] Y) { Y = Flatten<axis = 2>(X) }

  - name: batch-squeeze
    doc: Squeeze stays if it leaves the first axis alone.
    match: Y = Squeeze(X, a?)
    where: has(a) and len(a) > 0 and all_past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,1,3] X) => (float[1,3] Y) <int64[1] a = {1}> { Y = Squeeze(X, a) }"
      - fires: false
        model: (float[1,1,3] X) => (float[3] Y) { Y = Squeeze(X) }

  - name: batch-squeeze-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Squeeze(X, a?)
    where: not has(a) or len(a) > 0
    batch:
      inputs: [X]
      stacked: |
        axes = if has(a) then all_behind(a) else [i for i in range(1, rank(X)) if dim(X, i) == 1]
        if len(axes) == 0 then Identity(X) else Squeeze(X, axes)
    examples:
      - "(float[1,1,3] X) => (float[3] Y) { Y = Squeeze(X) }"
      - fires: false
        model: (float[1,3] X) => (float[3] Y) <int64[0] a = {}> { Y = Squeeze(X, a) }

  - name: batch-unsqueeze
    doc: Unsqueeze stays if it leaves the first axis alone.
    match: Y = Unsqueeze(X, a)
    where: all_past_first(a, Y)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3,1] Y) <int64[1] a = {-1}> { Y = Unsqueeze(X, a) }"
      - fires: false
        model: (float[1,2,3] X) => (float[1,1,2,3] Y) <int64[1] a = {0}> { Y = Unsqueeze(X, a) }

  - name: batch-unsqueeze-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Unsqueeze(X, a)
    batch:
      inputs: [X]
      stacked: Unsqueeze(X, all_behind(a))
    examples:
      - "(float[1,2,3] X) => (float[1,1,2,3] Y) <int64[1] a = {0}> { Y = Unsqueeze(X, a) }"

  - name: batch-transpose
    doc: Transpose stays if it leaves the first axis alone.
    match: Y = Transpose<perm = p>(X)
    where: p[0] == 0
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,3,2] Y) { Y = Transpose<perm = [0,2,1]>(X) }"
      - fires: false
        model: (float[1,2,3] X) => (float[3,2,1] Y) { Y = Transpose(X) }

  - name: batch-transpose-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Transpose<perm = p>(X)
    batch:
      inputs: [X]
      stacked: Transpose<perm = [0, ...all_behind(p)]>(X)
    examples:
      - "(float[1,2,3] X) => (float[3,2,1] Y) { Y = Transpose(X) }"

  - name: batch-concat
    doc: Concat stays if it leaves the first axis alone.
    match: Y = Concat<axis = a>(...Xs)
    where: past_first(a, Y)
    batch: {inputs: [Xs]}
    examples:
      - "(float[1,2] X) => (float[1,3] Y) <float[1,1] C = {7}> { Y = Concat<axis = 1>(C, X) }"
      - fires: false
        model: (float[1,2] X) => (float[3,2] Y) <float[1,2] C = {7,8}> { Y = Concat<axis = 0>(X, C, X) }

  - name: batch-concat-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Concat<axis = a>(...Xs)
    batch:
      inputs: [Xs]
      stacked: Concat<axis = behind(a)>(...Xs)
    examples:
      - "(float[1,2] X) => (float[3,2] Y) <float[1,2] C = {7,8}> { Y = Concat<axis = 0>(X, C, X) }"

  - name: batch-split
    doc: Split stays if it leaves the first axis alone.
    match: ...Ys = Split<axis = a, num_outputs = _>(X, s?)
    where: past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,1] A, float[1,2,2] B) <int64[2] s = {1,2}> { A, B = Split<axis = 2>(X, s) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[1,2] A, float[2,2] B) <int64[2] r = {3,2}, int64[2] s = {1,2}> { R = Reshape(X,
          r); A, B = Split(R, s) }

  - name: batch-split-first
    doc: Otherwise it works behind the items' axis.
    match: ...Ys = Split<axis = a, num_outputs = _>(X, s?)
    batch:
      inputs: [X]
      stacked: |
        ...Parts = Split<axis = behind(a)>(X, if has(s) then s else [dim(Part, a) for Part in Ys])
        Parts
    examples:
      - >
        (float[1,3,2] X) => (float[1,2] A, float[2,2] B) <int64[2] r = {3,2}, int64[2] s = {1,2}> { R = Reshape(X, r);
        A, B = Split(R, s) }

  - name: batch-slice
    doc: Slice stays if it leaves the first axis alone.
    match: Y = Slice(X, starts, ends, a?, steps?)
    where: has(a) and all_past_first(a, X)
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,1,3] Y) <int64[1] a = {1}, int64[1] b = {2}> { Y = Slice(X, a, b, a) }"
      - fires: false
        model: >
          (float[1,3,2] X) => (float[1,2] Y) <int64[2] r = {3,2}, int64[1] a = {1}, int64[1] b = {2}> { R = Reshape(X,
          r); Y = Slice(R, a, b) }

  - name: batch-slice-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Slice(X, starts, ends, a?, steps?)
    batch:
      inputs: [X]
      stacked: Slice(X, starts, ends, CastLike(all_behind(if has(a) then a else range(len(starts))), starts), steps)
    examples:
      - >
        (float[1,3,2] X) => (float[1,2] Y) <int64[2] r = {3,2}, int64[1] a = {1}, int64[1] b = {2}> { R = Reshape(X,
        r); Y = Slice(R, a, b) }

  - name: batch-pad
    doc: Pad stays if it leaves the first axis alone.
    match: Y = Pad<mode = m>(X, p, v?, a?)
    where: if has(a) then all_past_first(a, X) else p[0] == 0 and p[rank(X)] == 0
    batch: {inputs: [X]}
    examples:
      - "(float[1,2] X) => (float[1,5] Y) <int64[4] p = {0,1,0,2}> { Y = Pad(X, p) }"
      - fires: false
        model: (float[1,2] X) => (float[2,4] Y) <int64[4] p = {1,0,0,2}> { Y = Pad(X, p) }

  - name: batch-pad-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Pad<mode = m>(X, p, v?, a?)
    batch:
      inputs: [X]
      stacked: |
        r = rank(X) - 1
        if has(a) then Pad<mode = m>(X, p, v, all_behind(a)) else Pad<mode = m>(X, [0, ...p[:r], 0, ...p[r:]], v)
    examples:
      - "(float[1,2] X) => (float[2,4] Y) <int64[4] p = {1,0,0,2}> { Y = Pad(X, p) }"

  - name: batch-tile
    doc: Tile stays if it leaves the first axis alone.
    match: Y = Tile(X, r)
    where: r[0] == 1
    batch: {inputs: [X]}
    examples:
      - "(float[1,2] X) => (float[1,4] Y) <int64[2] r = {1,2}> { Y = Tile(X, r) }"
      - fires: false
        model: (float[1,2] X) => (float[2,4] Y) <int64[2] r = {2,2}> { Y = Tile(X, r) }

  - name: batch-tile-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Tile(X, r)
    batch:
      inputs: [X]
      stacked: Tile(X, [1, ...r])
    examples:
      - "(float[1,2] X) => (float[2,4] Y) <int64[2] r = {2,2}> { Y = Tile(X, r) }"

  - name: batch-expand
    doc: Expand stays if it leaves the first axis alone.
    match: Y = Expand(X, s)
    where: len(s) < rank(X) or (len(s) == rank(X) and s[0] == 1)
    batch: {inputs: [X]}
    examples:
      - "(float[1,1] X) => (float[1,4] Y) <int64[2] s = {1,4}> { Y = Expand(X, s) }"
      - fires: false
        model: (float[1,1] X) => (float[2,3,4] Y) <int64[3] s = {2,3,4}> { Y = Expand(X, s) }

  - name: batch-expand-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Expand(X, s)
    batch:
      inputs: [X]
      stacked: Expand(raised_to(X, len(s) + 1), s)
    examples:
      - "(float[1,1] X) => (float[2,3,4] Y) <int64[3] s = {2,3,4}> { Y = Expand(X, s) }"

  - name: batch-trilu
    doc: Trilu stays if it leaves the first axis alone.
    match: Y = Trilu<upper = u>(X, k?)
    where: rank(X) > 2
    batch: {inputs: [X]}
    examples:
      - "(float[1,2,3] X) => (float[1,2,3] Y) { Y = Trilu(X) }"
      - fires: false
        model: (float[1,3,2] X) => (float[3,2] Y) <int64[2] r = {3,2}> { R = Reshape(X, r); Y = Trilu(R) }

  - name: batch-trilu-first
    doc: Otherwise it works behind the items' axis.
    match: Y = Trilu<upper = u>(X, k?)
    batch:
      inputs: [X]
      stacked: Trilu<upper = u>(X, k)
    examples:
      - "(float[1,3,2] X) => (float[3,2] Y) <int64[2] r = {3,2}> { R = Reshape(X, r); Y = Trilu(R) }"
