doc: Removes Identities, Dropouts and Casts that do nothing.
include: [clean-macros]
define:
  # Whether a cast from F to T keeps every value, and what a further cast makes of it.
  "widens(F, T)": |
    ((F == bool and T in [float, double, float16, int8, uint8, int32, int64]) or
     (F in [float16, bfloat16] and T in [float, double]) or (F == float and T == double) or
     (F in [int8, uint8, int16, uint16] and T in [int32, int64]) or (F in [int32, uint32] and T == int64))

rules:
  - name: drop-identity
    doc: Removes an Identity.
    match: Y = Identity(X)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Identity(X)  Y = Neg(T) }"

  - name: drop-dropout
    doc: Removes a Dropout that is not training and whose mask is not read.
    match: Y = Dropout<seed = _>(X, Ratio?, Training?)
    where: not has(Training) or not Training
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Dropout(X)  Y = Neg(T) }"
      - fires: false
        model: "(float[3] X, bool B) => (float[3] Y) <float R = {0.5}> { T = Dropout(X, R, B)  Y = Neg(T) }"

  - name: drop-cast
    doc: Removes a Cast to the type that its input has.
    match: Y = Cast<to = t, saturate = s, ..._>(X)
    # Saturating turns the infinities of this type into numbers.
    where: dtype(X) == t and (t != float8e5m2 or s == 0)
    replace: Y = X
    examples:
      - "(float[3] X) => (float[3] Y) { T = Cast<to = 1>(X)  Y = Neg(T) }"
      - fires: false
        model: "(float[3] X) => (float[3] Y) { U = acme.Round(X)  T = Cast<to = 1>(U)  Y = Neg(T) }"
      - fires: false
        model: "(float8e5m2[3] X) => (float[3] Y) { T = Cast<to = 19>(X)  Y = Cast<to = 1>(T) }"

  - name: cast-from-cast-like
    doc: Turns a CastLike whose target type is known into a Cast.
    match: Y = CastLike<...rest>(X, Target)
    where: known(dtype(Target))
    replace: Y = Cast<to = dtype(Target), ...rest>(X)
    examples:
      - "(float[3] X, double D) => (double[3] Y) { Y = CastLike(X, D) }"
      - fires: false
        model: "(float[3] X) => (double[3] Y) { D = acme.Widen(X)  Y = CastLike(X, D) }"

  - name: merge-casts
    doc: Skips a Cast that loses nothing before another Cast.
    match: Y = Cast<to = t>(Cast<to = m>(X))
    shared: true
    where: widens(dtype(X), m) and t in [bool, float, double, float16, int8, uint8, int32, int64]
    replace: Y = Cast<to = t>(X)
    examples:
      - "(float[3] X) => (float16[3] Y) { T = Cast<to = 11>(X)  Y = Cast<to = 10>(T) }"
      - model: "(float[3] X) => (float[3] Y) { T = Cast<to = 10>(X)  Y = Cast<to = 1>(T) }"
        fires: false
