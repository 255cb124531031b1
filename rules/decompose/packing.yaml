doc: Macros for quantised values, and for weights that are packed into bytes. It has no rules.
include: [idioms]
define:
  "is_single(P)": if rank(P) == 0 then true else surely_same(product(dims(P)), 1)
  "real(X, S, Z)": DequantizeLinear(X, S, Z)
  "as_reals(Bytes)": Cast<to = float>(Bytes)
  # Nothing folds a DequantizeLinear, so the bytes stay as they are in the file.
  "at_run_time(Bytes)": DequantizeLinear(Bytes, 1)
  # The numbers in the rows of a matrix of bytes, which are given as floats. The lowest bits come first.
  "unpacked(Bytes, Bits)": |
    Base = Pow(2, Bits)
    Shifted = Floor(Unsqueeze(Bytes, [2]) / [Pow(Base, i) for i in range(Div(8, Bits))])
    if Bits == 8 then Bytes else Flatten<axis = 1>(Shifted - Floor(Shifted / Base) * Base)
  # The N by K matrix that MatMulNBits stands for. `Points` are its zero points, unpacked, or none.
  "block_weights(Bytes, S, Points, N, K, Block, Bits)": |
    Blocks = parts_for(K, Block)
    Steps = Reshape(unpacked(Reshape(Bytes, [N, -1]), Bits), [N, Blocks, Block])
    Given = Unsqueeze(slice_along(Reshape(as_reals(Points), [N, -1]), 1, 0, Blocks), [2])
    Zeros = if has(Points) then Given else Pow(2, Bits - 1)
    Rows = Reshape((Steps - Zeros) * Reshape(as_reals(S), [N, Blocks, 1]), [N, Blocks * Block])
    if Blocks * Block == K then Rows else slice_along(Rows, 1, 0, K)
