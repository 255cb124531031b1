doc: Bitwise operators and bit packing from integer arithmetic.
include: [idioms]
define:
  "bit_width(T)": |
    if T in [int8, uint8] then 8 else if T in [int16, uint16] then 16 else if T in [int32, uint32] then 32 else
    if T in [int64, uint64] then 64 else 0
  "powers_of(Base, N)": "whole([product(copies(whole(Base), i)) for i in range(N)])"
  # Casts between integers wrap, so a negative number gives its two's complement.
  "bits_of(X)": |
    Places = Cast<to = uint64>(whole(range(bit_width(dtype(X)))))
    whole(Mod(BitShift<direction = "RIGHT">(Unsqueeze(Cast<to = uint64>(X), [-1]), Places), 2))
  "from_bits(Bits, Like)": |
    Width = bit_width(dtype(Like))
    Worth = if Width == 64 then [...powers_of(2, 63), -9223372036854775807 - 1] else powers_of(2, Width)
    CastLike(MatMul(Bits, Worth), Like)
  "bits_for(Radix, Group)": "len([p for p in powers_of(2, 63) if p < product(copies(whole(Radix), Group))])"
  # Reads the last axis of X as a stream of digits, Each of them to a number, and makes Count numbers of Size digits.
  "regrouped(X, Base, Each, Size, Count)": |
    Places = as_column(range(Count) * Size) + range(Size)
    Sources = Gather<axis = -1>(pad_along(X, -1, 0, parts_for(Size, Each), none), Div(Places, Each))
    Digits = Mod(Div(Sources, Gather(powers_of(Base, Each), Mod(Places, Each))), Base)
    Squeeze(MatMul(Digits, as_column(powers_of(Base, Size))), [-1])

rules:
  - name: bitwise-not-to-sub
    doc: BitwiseNot as a subtraction from -1.
    match: Y = BitwiseNot(X)
    replace: Y = CastLike(-1 - (if dtype(X) == int32 then X else whole(X)), X)
    examples:
      - "(int32[8] X) => (int32[8] Y) { Y = BitwiseNot(X) }"
      - "(uint8[8] X) => (uint8[8] Y) { Y = BitwiseNot(X) }"

  - name: bitwise-and-to-digits
    doc: BitwiseAnd as a product of the single bits.
    match: Y = BitwiseAnd(A, B)
    replace: Y = from_bits(bits_of(A) * bits_of(B), A)
    examples:
      - "(int32[4] A) => (int32[4] Y) <int32[4] B = {-1, 6, -2147483647, 3}> { N = Neg(A)  Y = BitwiseAnd(N, B) }"

  - name: bitwise-or-to-digits
    doc: BitwiseOr from the single bits.
    match: Y = BitwiseOr(A, B)
    replace: Y = from_bits(bits_of(A) + bits_of(B) - bits_of(A) * bits_of(B), A)
    examples:
      - "(int64[4] A) => (int64[4] Y) <int64[4] B = {-8, 6, 9007199254740993, 3}> { Y = BitwiseOr(A, B) }"

  - name: bitwise-xor-to-digits
    doc: BitwiseXor as the distance of the single bits.
    match: Y = BitwiseXor(A, B)
    replace: Y = from_bits(Abs(bits_of(A) - bits_of(B)), A)
    examples:
      - "(uint8[2,4] A) => (uint8[2,4] Y) <uint8[4] B = {255, 6, 128, 3}> { Y = BitwiseXor(A, B) }"

  - name: bit-cast-to-cast
    doc: BitCast between integers of one width, or from bool to a byte, as Cast, which wraps.
    match: Y = BitCast<to = t>(X)
    where: bit_width(t) > 0 and bit_width(t) == (if dtype(X) == bool then 8 else bit_width(dtype(X)))
    replace: Y = Cast<to = t>(X)
    examples:
      - "(int32[8] X) => (uint32[8] Y) { N = Neg(X)  Y = BitCast<to = 12>(N) }"
      - {model: "(float[8] X) => (int32[8] Y) { Y = BitCast<to = 6>(X) }", fires: false}

  - name: pack-to-digits
    doc: Pack from Gather, Div, Mod and MatMul.
    match: Y = Pack<axis = a, bits = bits?, radix = radix?, group_size = size?, output_type = t>(X)
    replace: |
      Codes = move_last(whole(X), a)
      Count = if has(bits) then dim(X, a) else parts_for(dim(X, a), size)
      Width = if has(bits) then bits else bits_for(radix, size)
      Groups = if has(bits) then Codes else regrouped(Codes, radix, 1, size, Count)
      Words = regrouped(Groups, 2, Width, bit_width(t), parts_for(Count * Width, bit_width(t)))
      Y = Cast<to = t>(move_back(Words, a))
    examples:
      - model: "() => (uint8[2] Y) <uint8[3] X = {1, 2, 3}> { Y = Pack<bits = 5>(X) }"
        same_as: "() => (uint8[2] Y) { Y = Constant<value = uint8[2] {65, 12}>() }"

  - name: unpack-to-digits
    doc: Unpack from Gather, Div, Mod and MatMul.
    match: Y = Unpack<axis = a, bits = bits?, radix = radix?, group_size = size?>(X, Count)
    replace: |
      Words = move_last(whole(X), a)
      Width = if has(bits) then bits else bits_for(radix, size)
      Groups = regrouped(Words, 2, bit_width(dtype(X)), Width, if has(bits) then Count else parts_for(Count, size))
      Y = Cast<to = uint8>(move_back(if has(bits) then Groups else regrouped(Groups, radix, size, 1, Count), a))
    examples:
      - model: "() => (uint8[3] Y) <uint8[1] X = {16}, int64 N = {3}> { Y = Unpack<radix = 3, group_size = 5>(X, N) }"
        same_as: "() => (uint8[3] Y) { Y = Constant<value = uint8[3] {1, 2, 1}>() }"
