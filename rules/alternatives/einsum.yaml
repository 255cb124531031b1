doc: Einsum of one or two inputs from Transpose, ReduceSum and MatMul.
include: [idioms]
define:
  # A label is a letter, or for an axis under the ellipsis its negative position there.
  "labels_of(Term, Hidden)": |
    Dot = position_of(".", Term)
    if "." in Term then [...Term[:Dot], ...range(-Hidden, 0), ...Term[Dot + 3:]] else Term
  "input_labels(Term, X)": labels_of(Term, rank(X) - len(Term) + 3)
  "without_spaces(Equation)": '[c for c in letters(Equation) if c != " "]'
  "input_terms(Equation)": |
    Text = without_spaces(Equation)
    if "-" in Text then Text[:position_of("-", Text)] else Text
  # Without an arrow, the result has the ellipsis and then the letters that occur once, in ASCII order.
  "output_labels(Equation, Labels)": |
    Text = without_spaces(Equation)
    Hidden = len([i for i in range(-len(Labels), 0) if i in Labels])
    Alphabet = letters("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz")
    Implied = [...range(-Hidden, 0), ...[c for c in Alphabet if len([k for k in Text if k == c]) == 1]]
    if ">" in Text then labels_of(Text[position_of(">", Text) + 1:], Hidden) else Implied
  "first_labels(Equation, A)": input_labels(input_terms(Equation)[:position_of(",", input_terms(Equation))], A)
  "second_labels(Equation, B)": input_labels(input_terms(Equation)[position_of(",", input_terms(Equation)) + 1:], B)
  "repeats_in(Labels)": "[i for i in range(len(Labels)) if position_of(Labels[i], Labels) != i]"
  "labels_fit(Labels, X)": len(Labels) == rank(X) and len(repeats_in(Labels)) == 0
  "arranged(X, Labels, Order)": permuted(X, [position_of(c, Labels) for c in Order])
  # Sums over the axes that Order leaves out, and puts the others in that order.
  "gathered_to(X, Labels, Order)": |
    Others = [position_of(c, Labels) for c in Labels if not (c in Order)]
    Summed = if len(Others) > 0 then ReduceSum<axes = Others, keepdims = 0>(X) else X
    arranged(Summed, [c for c in Labels if c in Order], Order)
  "sizes_of(X, Labels, Wanted)": "[dim(X, position_of(c, Labels)) for c in Wanted]"
  "as_matrices(X, Labels, Batch, Rows, Columns)": |
    Ordered = gathered_to(X, Labels, [...Batch, ...Rows, ...Columns])
    Sizes = [...sizes_of(X, Labels, Batch), product(sizes_of(X, Labels, Rows)), product(sizes_of(X, Labels, Columns))]
    if len(Rows) == 1 and len(Columns) == 1 then Ordered else reshaped(Ordered, Sizes)
  # An axis of size 1 stands for any size, which MatMul allows only among the batch axes. So X takes on the sizes that
  # Other has for the summed labels, unless they are known to agree.
  "stretched(X, Labels, Other, OtherLabels, Inner)": |
    Open = [c for c in Inner if not (surely_same(sizes_of(X, Labels, [c])[0], sizes_of(Other, OtherLabels, [c])[0]) or
                                     surely_same(sizes_of(X, Labels, [c])[0] > 1, true))]
    if len(Open) == 0 then X else Expand(X, [if c in Open then sizes_of(Other, OtherLabels, [c])[0] else 1 for c in Labels])

rules:
  - name: einsum-to-transpose
    doc: Einsum of one input, without a diagonal, from ReduceSum and Transpose.
    match: Y = Einsum<equation = e>(X)
    where: labels_fit(input_labels(input_terms(e), X), X)
    replace: |
      Labels = input_labels(input_terms(e), X)
      Y = gathered_to(X, Labels, output_labels(e, Labels))
    examples:
      - '(float[2,3,4] X) => (float[4,2] Y) { Y = Einsum<equation = "ijk -> ki">(X) }'
      - '(float[2,3,4] X) => (float[2,4,3] Y) { Y = Einsum<equation = "...ji">(X) }'
      - {model: '(float[3,3] X) => (float[3] Y) { Y = Einsum<equation = "ii->i">(X) }', fires: false}

  - name: einsum-diagonal-to-gather
    doc: Einsum of one input with one repeated letter, as a Gather of the diagonal.
    match: Y = Einsum<equation = e>(X)
    where: |
      Labels = input_labels(input_terms(e), X)
      len(Labels) == rank(X) and len(repeats_in(Labels)) == 1
    replace: |
      Labels = input_labels(input_terms(e), X)
      Second = repeats_in(Labels)[0]
      Letter = Labels[Second]
      Others = [c for c in Labels if c != Letter]
      N = dim(X, Second)
      Square = permuted(X, [...[position_of(c, Labels) for c in Others], position_of(Letter, Labels), Second])
      Diagonal = Gather<axis = -1>(reshaped(Square, [...sizes_of(X, Labels, Others), N * N]), range(N) * (N + 1))
      Y = gathered_to(Diagonal, [...Others, Letter], output_labels(e, Labels))
    examples:
      - '(float[2,3,3] X) => (float[2,3] Y) { Y = Einsum<equation = "...ii->...i">(X) }'
      - '(float[3,2,3] X) => (float[2] Y) { Y = Einsum<equation = "iji">(X) }'
      - {model: '(float[3,3,3] X) => (float[3] Y) { Y = Einsum<equation = "iii->i">(X) }', fires: false}

  - name: einsum-to-matmul
    doc: Einsum of two inputs, without a diagonal, as one batched MatMul.
    match: Y = Einsum<equation = e>(A, B)
    where: labels_fit(first_labels(e, A), A) and labels_fit(second_labels(e, B), B)
    replace: |
      L = first_labels(e, A)
      R = second_labels(e, B)
      Out = output_labels(e, [...L, ...R])
      Batch = [c for c in Out if c in L and c in R]
      Rows = [c for c in Out if not (c in R)]
      Columns = [c for c in Out if not (c in L)]
      # A label of size 1 on one side is summed on the other side alone.
      Inner = [c for c in L if c in R and not (c in Out) and not surely_same(sizes_of(A, L, [c])[0], 1) and not surely_same(sizes_of(B, R, [c])[0], 1)]
      Left = as_matrices(stretched(A, L, B, R, Inner), L, Batch, Rows, Inner)
      Product = MatMul(Left, as_matrices(stretched(B, R, A, L, Inner), R, Batch, Inner, Columns))
      Sizes = [...dims(Product)[:-2], ...sizes_of(A, L, Rows), ...sizes_of(B, R, Columns)]
      Spread = if len(Rows) == 1 and len(Columns) == 1 then Product else reshaped(Product, Sizes)
      Y = arranged(Spread, [...Batch, ...Rows, ...Columns], Out)
    examples:
      - '(float[B,S,2,4] Q, float[B,S,2,4] K) => (float[B,2,S,S] Y) { Y = Einsum<equation = "bqhd,bkhd->bhqk">(Q, K) }'
      - '(float[2,3,4] A, float[4,5,2] B) => (float[2,3,5,2] Y) { Y = Einsum<equation = "...d,dhk->...hk">(A, B) }'
      - '(float[5,2,3,4] A, float[5,1,4,2] B) => (float[5,2,3,2] Y) { Y = Einsum<equation = "...ij,...jk">(A, B) }'
      - '(float[3] A, float[4,2] B) => (float[4,3] Y) { Y = Einsum<equation = "i,jk->ji">(A, B) }'
      - '(float[4] A, float[4] B) => (float Y) { Y = Einsum<equation = "i,i">(A, B) }'
      - '(float[2,1] A, float[3,4] B) => (float[2,4] Y) { Y = Einsum<equation = "ij,jk">(A, B) }'
      - '(float[J,K] A, float[P,Q] B) => (float Y) { Y = Einsum<equation = "jk,jk->">(A, B) }'
      - {model: '(float[3,3] A, float[3] B) => (float[3] Y) { Y = Einsum<equation = "ii,i->i">(A, B) }', fires: false}
