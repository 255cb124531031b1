doc: Macros that the rules of `clean` share. It has no rules.
include: [idioms]
define:
  # Runtimes take a scalar where the specification wants a list of one.
  "as_list(A)": Reshape(A, [-1])
  "absolute_axes(A, R)": "[if a < 0 then a + R else a for a in as_list(A)]"
  "other_axes(A, R)": "[i for i in range(R) if not (i in absolute_axes(A, R))]"
  "is_all(C, N)": is_const(C) and all(C == N)
  "same_shape(A, B)": dims(A) == dims(B)
  "as_int64(L)": Cast<to = int64>(L)
