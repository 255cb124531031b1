doc: Removes and joins Transposes.
include: [clean-macros]

rules:
  - name: drop-transpose
    doc: Removes a Transpose that keeps the order.
    match: Y = Transpose<perm = p>(X)
    where: p == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [0, 1]>(X)  Y = Neg(T) }"
      - fires: false
        model: "(float[2,2] X) => (float[2,2] Y) { T = Transpose<perm = [1, 0]>(X)  Y = Neg(T) }"

  - name: drop-transposes
    doc: Removes a Transpose that undoes another.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    shared: true
    where: Gather(p, q) == range(len(p))
    replace: Y = X
    examples:
      - "(float[2,3] X) => (float[2,3] Y) { T = Transpose<perm = [1, 0]>(X)  U = Transpose<perm = [1, 0]>(T)  Y = Neg(U) }"
      - fires: false
        model: "(float[2,2,2] X) => (float[2,2,2] Y) { T = Transpose<perm = [1, 2, 0]>(X)  U = Transpose<perm = [1, 2, 0]>(T)  Y = Neg(U) }"

  - name: merge-transposes
    doc: Joins two Transposes.
    match: Y = Transpose<perm = q>(Transpose<perm = p>(X))
    replace: Y = Transpose<perm = Gather(p, q)>(X)
    examples:
      - "(float[2,3,4] X) => (float[4,2,3] Y) { T = Transpose<perm = [1, 0, 2]>(X)  Y = Transpose(T) }"
