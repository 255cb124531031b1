doc: Floats to and from their bits, by arithmetic. The formats of IEEE 754 differ only in the widths of their fields.
include: [idioms, bits]
define:
  "fraction_bits(T)": if T == float16 then 10 else if T == float then 23 else 52
  "exponent_bits(T)": if T == float16 then 5 else if T == float then 8 else 11
  "two_to(N)": powers_of(2, N + 1)[-1]
  # What the leading digit is worth for each exponent field. The first is that of the subnormal numbers, and the last infinite.
  "units_of(T)": |
    Top = two_to(exponent_bits(T)) - 1
    Concat<axis = 0>(Pow(Cast<to = double>(2), Cast<to = double>(Max(range(Top), 1) - Div(Top, 2))), [inf])
  # Bits is the pattern without its sign, as int64.
  "size_from_bits(Bits, T)": |
    One = two_to(fraction_bits(T))
    Field = Div(Bits, One)
    Digits = Bits - Field * One + whole(Field > 0) * One
    IsNumber = Bits < (two_to(exponent_bits(T)) - 1) * One + 1
    Where(IsNumber, Cast<to = double>(Digits) / Cast<to = double>(One) * Gather(units_of(T), Field), nan)
  "float_from_bits(Bits, T)": |
    Rest = two_to(fraction_bits(T) + exponent_bits(T) - 1)
    Wide = whole(Bits)
    IsNegative = Or(Wide < 0, Wide > Rest - 1 + Rest)
    Size = size_from_bits(Where(Wide < 0, Wide + Rest + Rest, Where(IsNegative, Wide - Rest - Rest, Wide)), T)
    Cast<to = T>(Size * Where(IsNegative, Cast<to = double>(-1), 1))
  "raised_field(Field, Size, Step, T)": Field + whole(Not(Size < Gather(units_of(T), Field + Step))) * Step
  "bits_from_float(X, T)": |
    Wide = Cast<to = double>(X)
    Size = Abs(Wide)
    One = two_to(fraction_bits(T))
    Rest = two_to(fraction_bits(T) + exponent_bits(T) - 1)
    Field = [raised_field(previous(whole(0)), Size, two_to(k), T) for k in range(exponent_bits(T) - 1, -1, -1)][-1]
    # An infinity has no digits after the leading one, and the usual NaN has the first of them.
    Share = Where(Size < inf, Size / Gather(units_of(T), Field), Where(Size > 0, Cast<to = double>(1), 1.5))
    Bits = whole(Share * Cast<to = double>(One)) + (Field - whole(Field > 0)) * One
    Where(Or(Wide < 0, 1 / Wide < 0), Bits - Rest - Rest, Bits)
  "is_ieee(T)": T in [float16, float, double]
  "fits_bits(Real, Integer)": is_ieee(Real) and bit_width(Integer) == fraction_bits(Real) + exponent_bits(Real) + 1

rules:
  - name: bit-cast-to-float
    doc: BitCast from an integer to a float.
    match: Y = BitCast<to = t>(X)
    where: fits_bits(t, dtype(X))
    assumes: one NaN is as good as another
    replace: Y = float_from_bits(X, t)
    examples:
      - model: "(int32 X) => (float[5] Y) <int32[5] B = {1069547520, -1073741824, 1, 2139095040, -1}> { Z = Sub(X, X)  I = Add(B, Z)  Y = BitCast<to = 1>(I) }"
        same_as: "(int32 X) => (float[5] Y) { Y = Constant<value = float[5] {1.5, -2.0, 1e-45, inf, nan}>() }"
      - {model: "(int32[8] X) => (uint32[8] Y) { Y = BitCast<to = 12>(X) }", fires: false}

  - name: bit-cast-from-float
    doc: BitCast from a float to an integer, by a binary search for its exponent.
    match: Y = BitCast<to = t>(X)
    where: fits_bits(dtype(X), t)
    assumes: one NaN is as good as another
    replace: Y = Cast<to = t>(bits_from_float(X, dtype(X)))
    examples:
      - model: "() => (int32[4] Y) <float[4] X = {1.5, -2.0, 1e-45, inf}> { Y = BitCast<to = 6>(X) }"
        same_as: "() => (int32[4] Y) { Y = Constant<value = int32[4] {1069547520, -1073741824, 1, 2139095040}>() }"
      - {model: "(int32[8] X) => (uint32[8] Y) { Y = BitCast<to = 12>(X) }", fires: false}
