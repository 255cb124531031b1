doc: The GGUF formats with blocks of 32 weights, from integer arithmetic.
include: [idioms, float-bits]
define:
  # B has a row of bytes for each block.
  "half_at(B, I)": Cast<to = float>(float_from_bits(slice_along(B, 1, I, I + 1) + slice_along(B, 1, I + 1, I + 2) * 256, float16))
  # The low halves of the last 16 bytes come first, and then their high halves.
  "nibbles_of(B)": Concat<axis = 1>(Mod(slice_from(B, 1, -16), 16), Div(slice_from(B, 1, -16), 16))
  "fifth_bits_of(B)": Mod(Div(Gather<axis = 1>(B, Div(range(32), 8) + (dim(B, 1) - 20)), Gather(powers_of(2, 8), Mod(range(32), 8))), 2)
  "block_bytes(Format)": |
    Sizes = [["gguf:q4_0", 18], ["gguf:q4_1", 20], ["gguf:q5_0", 22], ["gguf:q5_1", 24], ["gguf:q8_0", 34], ["gguf:q8_1", 36],
             ["gguf:iq4_nl", 18], ["gguf:mxfp4", 17]]
    [0, ...[Row[1] for Row in Sizes if Row[0] == Format]][-1]
  "block_steps(B, Format)": |
    Four = nibbles_of(B)
    Five = Four + fifth_bits_of(B) * 16
    Uneven = [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113]
    TwiceFloat4 = [0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12]
    if Format == "gguf:q4_0" then Four - 8 else if Format == "gguf:q4_1" then Four else
    if Format == "gguf:q5_0" then Five - 16 else if Format == "gguf:q5_1" then Five else
    if Format == "gguf:iq4_nl" then Gather(Uneven, Four) else if Format == "gguf:mxfp4" then Gather(TwiceFloat4, Four) else
    Mod(slice_from(B, 1, -32) + 128, 256) - 128

rules:
  - name: packed-blocks-to-digits
    doc: DequantizePacked of Q4, Q5, Q8, IQ4_NL and MXFP4 blocks, as whole steps times the scale of their block.
    match: Y = DequantizePacked<format = format, shape = shape, output_dtype = t>(X)
    where: block_bytes(format) > 0 or any(shape == 0)
    replace: |
      B = Reshape(whole(X), [-1, block_bytes(format)])
      Powers = Cast<to = float>(Pow(Cast<to = double>(2), Cast<to = double>(range(-128, 128))))
      Scale = if format == "gguf:mxfp4" then Gather(Powers, slice_along(B, 1, 0, 1)) else half_at(B, 0)
      Scaled = Cast<to = float>(block_steps(B, format)) * Scale
      Weights = if format in ["gguf:q4_1", "gguf:q5_1"] then Scaled + half_at(B, 2) else Scaled
      Y = if any(shape == 0) then Expand(Cast<to = t>(0), shape) else Cast<to = t>(Reshape(Weights, shape))
    examples:
      - model: |
          () => (float[2] Y) <uint8[18] X = {0,64,31,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0}, int64[2] I = {0,16}> {
            W = DequantizePacked<format = "gguf:q4_0", shape = [32]>(X)  Y = Gather(W, I) }
        same_as: "() => (float[2] Y) { Y = Constant<value = float[2] {14, -14}>() }"
      - {model: '(uint8[84] X) => (float[256] Y) { Y = DequantizePacked<format = "gguf:q2_k", shape = [256]>(X) }', fires: false}
