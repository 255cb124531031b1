doc: Local functions for runtimes that lack them.
rules:
  - name: inline-functions
    doc: Replaces calls of local functions by their bodies, and removes the functions that are no longer called.
    params: {only: [], keep: []}
    inline: {only: $only, keep: $keep}
    examples:
      - |
        <ir_version: 10, opset_import: ["": 18, "lib": 1]>
        main (float[2,3] X) => (float[2,3] Y) { T = lib.Act(X) Y = lib.Act<slope = 0.25>(T) }
        <domain: "lib", opset_import: ["": 18]>
        Act<slope: float = 0.5>(a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) }
