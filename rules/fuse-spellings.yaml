doc: A rule for each spelling that one rule of `fuse` covers, for rule files that name them. No command runs these.
include: [fuse] # for its macros

rules:
  - name: gelu-erf-quotient-half-last
    doc: Gelu from erf(x / sqrt(2)), halving the result.
    match: |
      G = Erf(X / 1.4142135623730951) + 1
      Y = X * G * 0.5
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {1.4142135}> {
          A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {1.4142135623730951}> {
            A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
          }

  - name: gelu-erf-quotient-half-input
    doc: Gelu from erf(x / sqrt(2)), halving the input.
    match: |
      G = Erf(X / 1.4142135623730951) + 1
      Y = X * 0.5 * G
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {1.4142135}> {
          A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, Half)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {1.4142135623730951}> {
            A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, Half)  Y = Mul(T, G)
          }

  - name: gelu-erf-quotient-half-gate
    doc: Gelu from erf(x / sqrt(2)), halving the gate.
    match: |
      G = Erf(X / 1.4142135623730951) + 1
      Y = X * (G * 0.5)
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {1.4142135}> {
          A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(Half, G)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {1.4142135623730951}> {
            A = Div(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(Half, G)  Y = Mul(X, T)
          }

  - name: gelu-erf-product-half-last
    doc: Gelu from erf(x * sqrt(0.5)), halving the result.
    match: |
      G = Erf(X * 0.7071067811865476) + 1
      Y = X * G * 0.5
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {0.70710677}> {
          A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {0.7071067811865476}> {
            A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, G)  Y = Mul(T, Half)
          }

  - name: gelu-erf-product-half-input
    doc: Gelu from erf(x * sqrt(0.5)), halving the input.
    match: |
      G = Erf(X * 0.7071067811865476) + 1
      Y = X * 0.5 * G
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {0.70710677}> {
          A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, Half)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {0.7071067811865476}> {
            A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(X, Half)  Y = Mul(T, G)
          }

  - name: gelu-erf-product-half-gate
    doc: Gelu from erf(x * sqrt(0.5)), halving the gate.
    match: |
      G = Erf(X * 0.7071067811865476) + 1
      Y = X * (G * 0.5)
    where: is_usual(X)
    replace: Y = Gelu(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float K = {0.70710677}> {
          A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(Half, G)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double K = {0.7071067811865476}> {
            A = Mul(X, K)  E = Erf(A)  G = Add(E, One)  T = Mul(Half, G)  Y = Mul(X, T)
          }

  - name: gelu-tanh-power-half-last
    doc: Gelu from tanh and a power, halving the result.
    match: |
      G = Tanh((X + Pow(X, 3) * 0.044715) * 0.7978845608028654) + 1
      Y = X * G * 0.5
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float Three = {3},
         float C = {0.044715}, float K = {0.7978846}> {
          P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(X, G)  Y = Mul(T, Half)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double Three = {3},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(X, G)  Y = Mul(T, Half)
          }

  - name: gelu-tanh-power-half-input
    doc: Gelu from tanh and a power, halving the input.
    match: |
      G = Tanh((X + Pow(X, 3) * 0.044715) * 0.7978845608028654) + 1
      Y = X * 0.5 * G
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float Three = {3},
         float C = {0.044715}, float K = {0.7978846}> {
          P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(X, Half)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double Three = {3},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(X, Half)  Y = Mul(T, G)
          }

  - name: gelu-tanh-power-half-gate
    doc: Gelu from tanh and a power, halving the gate.
    match: |
      G = Tanh((X + Pow(X, 3) * 0.044715) * 0.7978845608028654) + 1
      Y = X * (G * 0.5)
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5}, float Three = {3},
         float C = {0.044715}, float K = {0.7978846}> {
          P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(Half, G)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5}, double Three = {3},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            P = Pow(X, Three)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(Half, G)  Y = Mul(X, T)
          }

  - name: gelu-tanh-product-half-last
    doc: Gelu from tanh and a product, halving the result.
    match: |
      G = Tanh((X + X * X * X * 0.044715) * 0.7978845608028654) + 1
      Y = X * G * 0.5
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5},
         float C = {0.044715}, float K = {0.7978846}> {
          Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(X, G)  Y = Mul(T, Half)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(X, G)  Y = Mul(T, Half)
          }

  - name: gelu-tanh-product-half-input
    doc: Gelu from tanh and a product, halving the input.
    match: |
      G = Tanh((X + X * X * X * 0.044715) * 0.7978845608028654) + 1
      Y = X * 0.5 * G
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5},
         float C = {0.044715}, float K = {0.7978846}> {
          Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(X, Half)  Y = Mul(T, G)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(X, Half)  Y = Mul(T, G)
          }

  - name: gelu-tanh-product-half-gate
    doc: Gelu from tanh and a product, halving the gate.
    match: |
      G = Tanh((X + X * X * X * 0.044715) * 0.7978845608028654) + 1
      Y = X * (G * 0.5)
    where: is_usual(X)
    replace: Y = Gelu<approximate = "tanh">(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float One = {1}, float Half = {0.5},
         float C = {0.044715}, float K = {0.7978846}> {
          Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
          T = Mul(Half, G)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double One = {1}, double Half = {0.5},
           double C = {0.044715}, double K = {0.7978845608028654}> {
            Q = Mul(X, X)  P = Mul(X, Q)  A = Mul(P, C)  B = Add(X, A)  D = Mul(B, K)  E = Tanh(D)  G = Add(E, One)
            T = Mul(Half, G)  Y = Mul(X, T)
          }

  - name: hard-swish-divide-last
    doc: HardSwish from a Clip, dividing the result.
    match: Y = X * Clip(X + 3, 0, 6) / 6
    where: is_usual(X)
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Div(T, Six)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double Zero = {0}, double Three = {3}, double Six = {6}> {
            A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Div(T, Six)
          }

  - name: hard-swish-divide-gate
    doc: HardSwish from a Clip, dividing the gate.
    match: Y = X * (Clip(X + 3, 0, 6) / 6)
    where: is_usual(X)
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Div(G, Six)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double Zero = {0}, double Three = {3}, double Six = {6}> {
            A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Div(G, Six)  Y = Mul(X, T)
          }

  - name: hard-swish-scale-last
    doc: HardSwish from a Clip, scaling the result.
    match: Y = X * Clip(X + 3, 0, 6) * 0.16666666666666666
    where: is_usual(X)
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6},
         float Sixth = {0.16666667}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Mul(T, Sixth)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double Zero = {0}, double Three = {3}, double Six = {6},
           double Sixth = {0.16666666666666666}> {
            A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(X, G)  Y = Mul(T, Sixth)
          }

  - name: hard-swish-scale-gate
    doc: HardSwish from a Clip, scaling the gate.
    match: Y = X * (Clip(X + 3, 0, 6) * 0.16666666666666666)
    where: is_usual(X)
    replace: Y = HardSwish(X)
    examples:
      - |
        (float[5] X) => (float[5] Y) <float Zero = {0}, float Three = {3}, float Six = {6},
         float Sixth = {0.16666667}> {
          A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(G, Sixth)  Y = Mul(X, T)
        }
      - fires: false
        model: |
          (double[5] X) => (double[5] Y) <double Zero = {0}, double Three = {3}, double Six = {6},
           double Sixth = {0.16666666666666666}> {
            A = Add(X, Three)  G = Clip(A, Zero, Six)  T = Mul(G, Sixth)  Y = Mul(X, T)
          }

  - name: layer-norm-power-quotient
    doc: LayerNormalization that squares by a power and normalises by a quotient.
    match: |
      D = X - ReduceMean<axes = b>(X)
      R = Sqrt(ReduceMean<axes = a>(Pow(D, 2)) + E)
      Y = D / R
    where: normalises(X, a) and is_number(E, X) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          Y = Div(D, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            Y = Div(D, R)
          }

  - name: layer-norm-power-reciprocal
    doc: LayerNormalization that squares by a power and normalises by a reciprocal.
    match: |
      D = X - ReduceMean<axes = b>(X)
      R = Sqrt(ReduceMean<axes = a>(Pow(D, 2)) + E)
      Y = D * Reciprocal(R)
    where: normalises(X, a) and is_number(E, X) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          I = Reciprocal(R)  Y = Mul(D, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            I = Reciprocal(R)  Y = Mul(D, I)
          }

  - name: layer-norm-product-quotient
    doc: LayerNormalization that squares by a product and normalises by a quotient.
    match: |
      D = X - ReduceMean<axes = b>(X)
      R = Sqrt(ReduceMean<axes = a>(D * D) + E)
      Y = D / R
    where: normalises(X, a) and is_number(E, X) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Mul(D, D)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          Y = Div(D, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Mul(D, D)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            Y = Div(D, R)
          }

  - name: layer-norm-product-reciprocal
    doc: LayerNormalization that squares by a product and normalises by a reciprocal.
    match: |
      D = X - ReduceMean<axes = b>(X)
      R = Sqrt(ReduceMean<axes = a>(D * D) + E)
      Y = D * Reciprocal(R)
    where: normalises(X, a) and is_number(E, X) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Mul(D, D)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
          I = Reciprocal(R)  Y = Mul(D, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Mul(D, D)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)
            I = Reciprocal(R)  Y = Mul(D, I)
          }

  - name: rms-norm-power-quotient
    doc: RMSNormalization that squares by a power and normalises by a quotient.
    match: |
      R = Sqrt(ReduceMean<axes = a>(Pow(X, 2)) + E)
      Y = X / R
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  Y = Div(X, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  Y = Div(X, R)
          }

  - name: rms-norm-power-reciprocal
    doc: RMSNormalization that squares by a power and normalises by a reciprocal.
    match: |
      R = Sqrt(ReduceMean<axes = a>(Pow(X, 2)) + E)
      Y = X * Reciprocal(R)
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Reciprocal(R)  Y = Mul(X, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Reciprocal(R)  Y = Mul(X, I)
          }

  - name: rms-norm-power-inverse
    doc: RMSNormalization that squares by a power and normalises by an inverse.
    match: |
      R = Sqrt(ReduceMean<axes = a>(Pow(X, 2)) + E)
      Y = X * (1 / R)
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float Two = {2}, float One = {1}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Div(One, R)  Y = Mul(X, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float Two = {2}, float One = {1}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Div(One, R)  Y = Mul(X, I)
          }

  - name: rms-norm-product-quotient
    doc: RMSNormalization that squares by a product and normalises by a quotient.
    match: |
      R = Sqrt(ReduceMean<axes = a>(X * X) + E)
      Y = X / R
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}> {
          Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  Y = Div(X, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}> {
            Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  Y = Div(X, R)
          }

  - name: rms-norm-product-reciprocal
    doc: RMSNormalization that squares by a product and normalises by a reciprocal.
    match: |
      R = Sqrt(ReduceMean<axes = a>(X * X) + E)
      Y = X * Reciprocal(R)
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}> {
          Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Reciprocal(R)  Y = Mul(X, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}> {
            Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Reciprocal(R)  Y = Mul(X, I)
          }

  - name: rms-norm-product-inverse
    doc: RMSNormalization that squares by a product and normalises by an inverse.
    match: |
      R = Sqrt(ReduceMean<axes = a>(X * X) + E)
      Y = X * (1 / R)
    where: normalises(X, a) and is_number(E, X)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = Reshape(E, [1])[0]>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y)
        <int64[1] A = {-1}, float E = {0.01}, float One = {1}> {
          Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Div(One, R)  Y = Mul(X, I)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y)
          <int64[1] A = {0}, float E = {0.01}, float One = {1}> {
            Q = Mul(X, X)  V = ReduceMean(Q, A)  S = Add(V, E)  R = Sqrt(S)  I = Div(One, R)  Y = Mul(X, I)
          }

  - name: layer-norm-no-epsilon
    doc: LayerNormalization whose epsilon of zero is not added.
    match: |
      D = X - ReduceMean<axes = b>(X)
      Y = D / Sqrt(ReduceMean<axes = a>(Pow(D, 2)))
    where: normalises(X, a) and a == b
    replace: Y = LayerNormalization<axis = -len(a), epsilon = 0>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y) <int64[1] A = {-1}, float Two = {2}> {
          M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(D, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y) <int64[1] A = {0}, float Two = {2}> {
            M = ReduceMean(X, A)  D = Sub(X, M)  Q = Pow(D, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(D, R)
          }

  - name: rms-norm-no-epsilon
    doc: RMSNormalization whose epsilon of zero is not added.
    match: |
      Y = X / Sqrt(ReduceMean<axes = a>(Pow(X, 2)))
    where: normalises(X, a)
    replace: Y = RMSNormalization<axis = -len(a), epsilon = 0>(X, unit_scale(X, a))
    examples:
      - |
        (float[N,4] X) => (float[N,4] Y) <int64[1] A = {-1}, float Two = {2}> {
          Q = Pow(X, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(X, R)
        }
      - fires: false
        model: |
          (float[N,4] X) => (float[N,4] Y) <int64[1] A = {0}, float Two = {2}> {
            Q = Pow(X, Two)  V = ReduceMean(Q, A)  R = Sqrt(V)  Y = Div(X, R)
          }
