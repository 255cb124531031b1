doc: Transposes of a high rank from Transposes of a low one.
include: [idioms]
define:
  # Axes of size 1 play no part, and axes that stay neighbours move as one block. A block is named by its first axis.
  "moving_axes(X, P)": "[a for a in P if not surely_same(dim(X, a), 1)]"
  "place_among(A, Axes)": len([a for a in Axes if a < A])
  "blocks_after(X, P)": |
    Axes = moving_axes(X, P)
    [Axes[i] for i in range(len(Axes)) if i == 0 or place_among(Axes[i], Axes) != place_among(Axes[i - 1], Axes) + 1]
  "block_order(X, P)": |
    Heads = blocks_after(X, P)
    [place_among(a, Heads) for a in Heads]
  "block_sizes(X, P)": |
    Heads = blocks_after(X, P)
    Edges = [...[a for a in range(rank(X)) if a in Heads], rank(X)]
    [product(dims(X)[Edges[i]:Edges[i + 1]]) for i in range(len(Heads))]
  # These two transpose Flat, which has the elements of X, and leave the result in some shape.
  "by_blocks(Flat, X, P)": |
    if len(block_order(X, P)) < 2 then Flat else Transpose<perm = block_order(X, P)>(reshaped(Flat, block_sizes(X, P)))
  "brought_forward(T, Sizes, Order, I)": |
    Passed = [Sizes[b] for b in range(Order[I]) if b in Order[I:]]
    Behind = [Sizes[b] for b in range(Order[I] + 1, len(Order)) if b in Order[I:]]
    Parts = [product([Sizes[b] for b in Order[:I]]), product(Passed), Sizes[Order[I]], product(Behind)]
    if len(Passed) == 0 then T else Transpose<perm = [0, 2, 1, 3]>(reshaped(T, Parts))
  "by_swaps(Flat, X, P)": |
    Order = block_order(X, P)
    Sizes = block_sizes(X, P)
    [brought_forward(previous(Flat), Sizes, Order, i) for i in range(len(Order))][-1]
  "shaped_as(T, Y, Shape, AllowsZero)": |
    IsOutright = AllowsZero != 0 or (is_const(Shape) and not any(Shape == 0))
    if IsOutright then Reshape<allowzero = if AllowsZero != 0 then 1 else none>(T, Shape) else reshaped(T, dims(Y))

rules:
  - name: transpose-by-blocks
    doc: A Transpose without its axes of size 1, and with the axes that stay neighbours joined, between two Reshapes.
    match: Y = Transpose<perm = p>(X)
    where: len(block_order(X, p)) < rank(X)
    replace: Y = reshaped(by_blocks(X, X, p), [dim(X, a) for a in p])
    examples:
      - "(float[N,2,1,3,4,2] X) => (float[N,4,2,2,3,1] Y) { Y = Transpose<perm = [0, 4, 5, 1, 3, 2]>(X) }"
      - "(float[1,3] X) => (float[3,1] Y) { Y = Transpose(X) }"
      - {model: "(float[2,3] X) => (float[3,2] Y) { Y = Transpose(X) }", fires: false}

  - name: transpose-by-swaps
    doc: A Transpose of any rank as Transposes of rank 4, each of which brings one block of axes to its place.
    match: Y = Transpose<perm = p>(X)
    where: len(block_order(X, p)) > 4
    replace: Y = reshaped(by_swaps(X, X, p), [dim(X, a) for a in p])
    examples:
      - "(float[N,2,3,4,5,2] X) => (float[N,4,2,5,3,2] Y) { Y = Transpose<perm = [0, 3, 1, 4, 2, 5]>(X) }"
      - {model: "(float[2,3,4] X) => (float[4,3,2] Y) { Y = Transpose(X) }", fires: false}

  - name: shuffle-by-blocks
    doc: A Transpose between two Reshapes, as in window attention, at a rank of at most 4 throughout.
    match: |
      X = Reshape<allowzero = _>(Flat, _)
      Y = Reshape<allowzero = z>(Transpose<perm = p>(X), Shape)
    where: rank(X) > 4
    replace: Y = shaped_as(if len(block_order(X, p)) > 4 then by_swaps(Flat, X, p) else by_blocks(Flat, X, p), Y, Shape, z)
    examples:
      - |
        (float[2,4,6,3] X) => (float[8,6,3] Y) <int64[6] A = {2,2,2,2,3,3}, int64[3] B = {-1,6,3}> {
          R = Reshape(X, A)  T = Transpose<perm = [0, 1, 3, 2, 4, 5]>(R)  Y = Reshape(T, B) }
      - |
        (float[2,8,2,3] X) => (float[2,2,4,6] Y) <int64[6] A = {0,2,2,2,2,3}, int64[4] B = {0,2,4,6}> {
          R = Reshape(X, A)  T = Transpose<perm = [0, 3, 4, 1, 5, 2]>(R)  Y = Reshape(T, B) }
      - model: "(float[6] X) => (float[6] Y) <int64[2] A = {2,3}, int64[1] B = {6}> { R = Reshape(X, A)  T = Transpose(R)  Y = Reshape(T, B) }"
        fires: false
