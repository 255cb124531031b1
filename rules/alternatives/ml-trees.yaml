doc: The tree ensembles of ai.onnx.ml as Gathers from tables, which take every row down every tree, a level at a time.
include: [idioms, ml-linear]
define:
  # Each table has a row for each node of the ensemble. A leaf leads to itself.
  "places_in(V)": folded(Range(0, len(V), 1))
  "greatest(V)": ReduceMax<keepdims = 0>(whole(V))
  "totals(Size, Places, Values)": ScatterElements<reduction = "add">(zeros_of([Size], Values), Places, Values)
  "rows_of(Trees, Nodes, InTrees, Wanted)": |
    Stride = greatest(Nodes) + 1
    Rows = ScatterElements(Expand(whole(0), [(greatest(Trees) + 1) * Stride]), whole(Trees) * Stride + Nodes, places_in(Nodes))
    Gather(Rows, whole(InTrees) * Stride + Wanted)
  "roots_of(Trees, Nodes)": rows_of(Trees, Nodes, range(greatest(Trees) + 1), 0)
  "children_of(Trees, Nodes, IsLeaf, Children)": rows_of(Trees, Nodes, Trees, Where(IsLeaf, Nodes, Children))
  "is_numbered(Trees, Nodes)": |
    Roots = roots_of(Trees, Nodes)
    all(Gather(whole(Trees), Roots) == range(len(Roots))) and all(Gather(whole(Nodes), Roots) == 0) and
    all(Gather(Roots, Trees) <= places_in(Nodes))
  # The most decisions on any way down. Heights grow by one a round until they settle, so a cycle shows as 128.
  "grown(Heights, Yes, No, Branches, Round)": |
    IsSettled = ReduceMax<keepdims = 0>(Heights) < Round
    if IsSettled then Heights else Max(Gather(Heights, Yes), Gather(Heights, No)) + Branches
  "height_of(Yes, No, IsLeaf)": |
    Branches = Cast<to = int32>(Not(IsLeaf))
    greatest([grown(previous(Branches), Yes, No, Branches, i) for i in range(1, 128)][-1])
  # Modes are numbered as in TreeEnsemble: <=, <, >=, >, == and !=. A leaf is 7.
  "mode_numbers(Modes)": |
    Names = ["BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ"]
    [Where(Equal(Modes, Names[i]), i, previous(7)) for i in range(6)][-1]
  "is_used(Modes, Mode)": any(Modes == Mode)
  "compared(V, Edge, Mode)": |
    if Mode == 0 then V <= Edge else if Mode == 1 then V < Edge else if Mode == 2 then V >= Edge else
    if Mode == 3 then V > Edge else if Mode == 4 then Equal(V, Edge) else Not(Equal(V, Edge))
  "either(A, B)": if has(A) then Or(A, B) else B
  "decided(V, At, Edges, Modes, Used, Missing)": |
    Edge = Gather(Edges, At)
    Mixed = [either(previous(none), And(compared(V, Edge, m), Gather(Equal(Modes, m), At))) for m in Used][-1]
    Holds = if len(Used) > 1 then Mixed else compared(V, Edge, [...Used, 0][0])
    if has(Missing) then Or(Holds, And(IsNaN(V), Gather(Missing, At))) else Holds
  "level_down(X, At, Features, Edges, Modes, Used, Missing, Yes, No)": |
    V = if rank(At) == 1 then Gather<axis = 1>(X, Gather(Features, At)) else GatherElements<axis = 1>(X, Gather(Features, At))
    Where(decided(V, At, Edges, Modes, Used, Missing), Gather(Yes, At), Gather(No, At))
  # The leaf that each row of the input reaches in each tree.
  "leaves_of(Input, Roots, Features, Edges, Modes, Missing, Yes, No)": |
    X = if dtype(Input) == double then as_rows(Input) else floats(as_rows(Input))
    IsLeaf = Equal(Modes, 7)
    Used = [m for m in range(6) if is_used(Modes, m)]
    Tracks = if has(Missing) and any(Missing > 0) then Missing > 0 else none
    Read = Where(IsLeaf, 0, whole(Features))
    Limits = CastLike(Edges, X)
    Height = Max(height_of(Yes, No, IsLeaf), 1)
    [level_down(X, previous(Roots), Read, Limits, Modes, Used, Tracks, Yes, No) for i in range(Height)][-1]
  "votes_of(Rows, Count, Leaves, Targets, Weights)": Reshape(totals(Rows * Count, Leaves * Count + Targets, Weights), [Rows, Count])
  "summed_votes(Votes, Leaves)": ReduceSum<axes = [1], keepdims = 0>(Gather(Votes, Leaves))
  "are_sound(Trees, Nodes, Modes, Yes, No)": |
    IsLeaf = Equal(Modes, "LEAF")
    Height = height_of(children_of(Trees, Nodes, IsLeaf, Yes), children_of(Trees, Nodes, IsLeaf, No), IsLeaf)
    all(Equal(IsLeaf, Equal(mode_numbers(Modes), 7))) and is_numbered(Trees, Nodes) and Height < 128
  "ensemble_sums(X, Trees, Nodes, Features, Edges, Modes, Missing, Yes, No, VoteTrees, VoteNodes, Targets, Weights, Count)": |
    IsLeaf = Equal(Modes, "LEAF")
    Leaves = leaves_of(X, roots_of(Trees, Nodes), Features, Edges, mode_numbers(Modes), Missing,
                       children_of(Trees, Nodes, IsLeaf, Yes), children_of(Trees, Nodes, IsLeaf, No))
    Typed = if dtype(X) == double then Cast<to = double>(Weights) else floats(Weights)
    summed_votes(votes_of(len(Nodes), Count, rows_of(Trees, Nodes, VoteTrees, VoteNodes), Targets, Typed), Leaves)
  # Whether each class gets a vote whatever the input: in some tree, every leaf votes for it.
  "is_always_scored(Trees, Modes, VoteTrees, Classes, Count)": |
    Size = greatest(Trees) + 1
    Votes = Reshape(totals(Size * Count, whole(VoteTrees) * Count + Classes, whole(Classes >= 0)), [Size, Count])
    all(ReduceMax<axes = [0]>(whole(Equal(Votes, as_column(totals(Size, Trees, whole(Equal(Modes, "LEAF"))))))) > 0)
  "based(S, Base)": if has(Base) then S + CastLike(Base, S) else S

rules:
  - name: tree-regressor-to-gather
    doc: A TreeEnsembleRegressor that sums or averages trees up to 127 levels deep.
    match: |
      Y = ai.onnx.ml.TreeEnsembleRegressor<
        nodes_treeids = trees, nodes_nodeids = nodes, nodes_featureids = features, nodes_modes = modes,
        nodes_values = edges?, nodes_values_as_tensor = wide_edges?, nodes_missing_value_tracks_true = missing?,
        nodes_truenodeids = yes, nodes_falsenodeids = no, nodes_hitrates = _, nodes_hitrates_as_tensor = _,
        target_treeids = vote_trees, target_nodeids = vote_nodes, target_ids = targets, n_targets = n,
        target_weights = weights?, target_weights_as_tensor = wide_weights?,
        base_values = base?, base_values_as_tensor = wide_base?, aggregate_function = how, post_transform = kind>(X)
    where: |
      how in ["SUM", "AVERAGE"] and (kind == "NONE" or (n > 1 and is_plain_transform(kind))) and
      (not has(given(base, wide_base)) or len(given(base, wide_base)) == n) and folded(are_sound(trees, nodes, modes, yes, no))
    replace: |
      Sums = folded(ensemble_sums(X, trees, nodes, features, given(edges, wide_edges), modes, missing, yes, no,
                                  vote_trees, vote_nodes, targets, given(weights, wide_weights), n))
      S = if how == "SUM" then Sums else Sums / CastLike(greatest(trees) + 1, Sums)
      Y = transformed_scores(floats(based(S, given(base, wide_base))), kind)
    examples:
      - |
        <ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]>
        g (float[N,2] X) => (float[N,1] Y) {
          Y = ai.onnx.ml.TreeEnsembleRegressor<
            nodes_treeids = [0,0,0,0,0,1], nodes_nodeids = [0,1,2,3,4,0], nodes_featureids = [1,0,0,0,0,0],
            nodes_modes = ["BRANCH_LEQ","LEAF","BRANCH_GT","LEAF","LEAF","LEAF"], nodes_values = [-0.3,0.0,0.2,0.0,0.0,0.0],
            nodes_truenodeids = [1,0,3,0,0,0], nodes_falsenodeids = [2,0,4,0,0,0], nodes_missing_value_tracks_true = [1,0,0,0,0,0],
            target_treeids = [0,0,0,1], target_nodeids = [1,3,4,0], target_ids = [0,0,0,0], target_weights = [1.0,2.0,4.0,8.0],
            n_targets = 1, base_values = [0.5], aggregate_function = "AVERAGE">(X) }
      - model: |
          <ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]>
          cycle (float[N,1] X) => (float[N,1] Y) {
            Y = ai.onnx.ml.TreeEnsembleRegressor<
              nodes_treeids = [0,0], nodes_nodeids = [0,1], nodes_featureids = [0,0], nodes_modes = ["BRANCH_LEQ","LEAF"],
              nodes_values = [0.0,0.0], nodes_truenodeids = [0,0], nodes_falsenodeids = [1,0], n_targets = 1,
              target_treeids = [0], target_nodeids = [1], target_ids = [0], target_weights = [1.0]>(X) }
        fires: false

  - name: tree-classifier-to-gather
    doc: A TreeEnsembleClassifier of trees up to 127 levels deep.
    match: |
      Y, Z? = ai.onnx.ml.TreeEnsembleClassifier<
        nodes_treeids = trees, nodes_nodeids = nodes, nodes_featureids = features, nodes_modes = modes,
        nodes_values = edges?, nodes_values_as_tensor = wide_edges?, nodes_missing_value_tracks_true = missing?,
        nodes_truenodeids = yes, nodes_falsenodeids = no, nodes_hitrates = _, nodes_hitrates_as_tensor = _,
        class_treeids = vote_trees, class_nodeids = vote_nodes, class_ids = classes,
        class_weights = weights?, class_weights_as_tensor = wide_weights?, base_values = base?, base_values_as_tensor = wide_base?,
        classlabels_int64s = numbers?, classlabels_strings = names?, post_transform = kind>(X)
    # Of two classes, exporters give the one score to the first. Runtimes disagree on every other form of that case.
    # Of more, one without a vote cannot win, so its score of 0 must not be the best.
    where: |
      Count = len(given(names, numbers))
      Bases = if has(given(base, wide_base)) then len(given(base, wide_base)) else 0
      IsPair = Count == 2 and all(classes == 0) and Bases < 2 and kind != "SOFTMAX"
      IsScored = all(given(weights, wide_weights) > 0) or folded(is_always_scored(trees, modes, vote_trees, classes, Count))
      IsMany = Count > 2 and (Bases == Count or (Bases == 0 and IsScored))
      is_plain_transform(kind) and (IsPair or IsMany) and folded(are_sound(trees, nodes, modes, yes, no))
    replace: |
      Labels = if has(names) then names else whole(numbers)
      IsPair = len(Labels) == 2
      Sums = folded(ensemble_sums(X, trees, nodes, features, given(edges, wide_edges), modes, missing, yes, no,
                                  vote_trees, vote_nodes, classes, given(weights, wide_weights), if IsPair then 1 else len(Labels)))
      S = based(Sums, given(base, wide_base))
      # Votes that are never negative are shares of 1. Any others are a margin around 0.
      Total = if all(given(weights, wide_weights) >= 0) then 1 else 0
      Z = if IsPair then both_scores(floats(S), kind, Total) else transformed_scores(floats(S), kind)
      Y = if IsPair then label_above(S, Total / 2, Labels) else best_label(S, Labels)
    examples:
      - |
        <ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 1]>
        g (float[8,2] X) => (int64[8] Y, float[8,3] Z) {
          Y, Z = ai.onnx.ml.TreeEnsembleClassifier<
            nodes_treeids = [0,0,0,0,0], nodes_nodeids = [0,1,2,3,4], nodes_featureids = [1,0,0,0,0],
            nodes_modes = ["BRANCH_LEQ","LEAF","BRANCH_LEQ","LEAF","LEAF"], nodes_values = [-0.3,0.0,0.2,0.0,0.0],
            nodes_truenodeids = [1,0,3,0,0], nodes_falsenodeids = [2,0,4,0,0], classlabels_int64s = [4,5,9],
            class_treeids = [0,0,0,0], class_nodeids = [1,1,3,4], class_ids = [0,1,2,0], class_weights = [0.3,0.7,1.0,1.0]>(X) }
      - |
        <ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]>
        g (float[8,1] X) => (string[8] Y, float[8,2] Z) {
          Y, Z = ai.onnx.ml.TreeEnsembleClassifier<
            nodes_treeids = [0,0,0], nodes_nodeids = [0,1,2], nodes_featureids = [0,0,0], nodes_values = [0.1,0.0,0.0],
            nodes_modes = ["BRANCH_LT","LEAF","LEAF"], nodes_truenodeids = [1,0,0], nodes_falsenodeids = [2,0,0],
            class_treeids = [0,0], class_nodeids = [1,2], class_ids = [0,0], class_weights = [-0.5,0.2],
            classlabels_strings = ["no","yes"], base_values = [0.1], post_transform = "LOGISTIC">(X) }
      - model: |
          <ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 3]>
          g (float[8,1] X) => (int64[8] Y, float[8,2] Z) {
            Y, Z = ai.onnx.ml.TreeEnsembleClassifier<
              nodes_treeids = [0], nodes_nodeids = [0], nodes_featureids = [0], nodes_values = [0.0], nodes_modes = ["LEAF"],
              nodes_truenodeids = [0], nodes_falsenodeids = [0], classlabels_int64s = [5,7],
              class_treeids = [0,0], class_nodeids = [0,0], class_ids = [0,1], class_weights = [0.7,0.3]>(X) }
        fires: false

  - name: tree-ensemble-to-gather
    doc: A TreeEnsemble that sums or averages trees up to 127 levels deep, without tests of membership.
    match: |
      Y = ai.onnx.ml.TreeEnsemble<
        tree_roots = roots, nodes_featureids = features, nodes_splits = edges, nodes_modes = modes,
        nodes_truenodeids = yes, nodes_trueleafs = yes_ends, nodes_falsenodeids = no, nodes_falseleafs = no_ends,
        nodes_missing_value_tracks_true = missing?, nodes_hitrates = _, leaf_targetids = targets, leaf_weights = weights,
        n_targets = n, aggregate_function = how, post_transform = kind>(X)
    where: |
      Leaves = places_in(targets) + len(features)
      Yes = Concat<axis = 0>(whole(yes_ends) * len(features) + yes, Leaves)
      No = Concat<axis = 0>(whole(no_ends) * len(features) + no, Leaves)
      how in [0, 1] and (kind == 0 or (n > 1 and kind in [1, 2])) and all(whole(modes) < 6) and
      folded(height_of(Yes, No, places_in(Yes) >= len(features))) < 128
    # The leaves get the rows after those of the branches.
    replace: |
      More = [0, len(targets)]
      Leaves = places_in(targets) + len(features)
      Yes = Concat<axis = 0>(whole(yes_ends) * len(features) + yes, Leaves)
      No = Concat<axis = 0>(whole(no_ends) * len(features) + no, Leaves)
      Reached = folded(leaves_of(X, whole(roots), Pad(whole(features), More), Pad(edges, More), Pad(whole(modes), More, 7),
                                 if has(missing) then Pad(whole(missing), More) else none, Yes, No))
      Sums = summed_votes(folded(votes_of(len(Yes), n, Leaves, targets, raised(weights))), Reached)
      S = if how == 1 then Sums else Sums / CastLike(len(roots), Sums)
      Y = CastLike(transformed_scores(S, ["NONE", "SOFTMAX", "LOGISTIC"][kind]), X)
    examples:
      - |
        <ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 5]>
        g (float[N,2] X) => (float[N,2] Y) {
          Y = ai.onnx.ml.TreeEnsemble<
            tree_roots = [0], nodes_featureids = [1,0], nodes_splits = float[2] {-0.3,0.2}, nodes_modes = uint8[2] {0,3},
            nodes_truenodeids = [0,1], nodes_trueleafs = [1,1], nodes_falsenodeids = [1,2], nodes_falseleafs = [0,1],
            leaf_targetids = [0,1,0], leaf_weights = float[3] {1.0,2.0,4.0}, n_targets = 2>(X) }
      - model: |
          <ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 5]>
          g (float[N,1] X) => (float[N,1] Y) {
            Y = ai.onnx.ml.TreeEnsemble<
              tree_roots = [0], nodes_featureids = [0], nodes_splits = float[1] {0.0}, nodes_modes = uint8[1] {0},
              nodes_truenodeids = [0], nodes_trueleafs = [1], nodes_falsenodeids = [1], nodes_falseleafs = [1],
              leaf_targetids = [0,0], leaf_weights = float[2] {1.0,2.0}, n_targets = 1, aggregate_function = 3>(X) }
        fires: false
