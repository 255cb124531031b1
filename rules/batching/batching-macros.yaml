doc: Macros for `batch` rules. A user's file gets them with `include`.
define:
  # For `where`, which sees one item.
  "past_first(axis, X)": axis > 0 or (axis < 0 and axis > -rank(X))
  "all_past_first(axes, X)": all([past_first(axis, X) for axis in axes])
  "serves_each_row(B, X)": rank(B) == 0 or rank(B) < rank(X) or (rank(B) == rank(X) and dim(B, 0) == 1)
  "is_single(X)": rank(X) == 0 or dims(X) == [1]
  # Whether Resize, in this mode, leaves an axis alone whose size stays.
  "keeps_rows(mode)": mode not in ["tf_crop_and_resize", "tf_half_pixel_for_nn"]

  # For `stacked`, in which the items' axis comes before the others.
  "behind(axis)": if axis < 0 then axis else axis + 1
  "all_behind(axes)": "[behind(axis) for axis in axes]"
  "raised_to(X, r)": if rank(X) >= r then X else Unsqueeze(X, range(1, 1 + r - rank(X)))
  "rows_joined(X)": Reshape(X, [-1, ...dims(X)[2:]])
  "rows_apart(Y, X)": Reshape(Y, [-1, dim(X, 1), ...dims(Y)[1:]])
  "flat(X)": if has(X) then Reshape(X, [-1]) else none

  # A recurrence has [steps, batch, features]. The items join its batch, and leave it again.
  "items_second(X)": if has(X) then Reshape(Transpose<perm = [1, 0, 2, 3]>(X), [0, -1, dim(X, 3)]) else none
  "steps_apart(Y, X)": Transpose<perm = [2, 0, 1, 3, 4]>(Reshape(Y, [0, 0, dim(X, 0), dim(X, 2), -1]))
  "state_apart(H, X)": Transpose<perm = [1, 0, 2, 3]>(Reshape(H, [0, dim(X, 0), dim(X, 2), -1]))
