doc: Opens the classification losses.
include: [idioms]
define:
  "likelihood_loss(LogP, Target, W, Ignored, Reduction)": |
    Labels = whole(Target)
    Skipped = Equal(Labels, Ignored)
    Classes = if has(Ignored) then Where(Skipped, 0, Labels) else Labels
    Picked = Neg(Squeeze(GatherElements<axis = 1>(LogP, Unsqueeze(Classes, [1])), [1]))
    Weights = if has(W) then Gather(raised(W), Classes) else Expand(CastLike(1, LogP), dims(Labels))
    Weighted = if has(W) then Picked * Weights else Picked
    Each = if has(Ignored) then Where(Skipped, 0, Weighted) else Weighted
    Total = ReduceSum<keepdims = 0>(Each)
    Count = ReduceSum<keepdims = 0>(if has(Ignored) then Where(Skipped, 0, Weights) else Weights)
    if Reduction == "none" then Each else if Reduction == "sum" then Total else Total / Count

rules:
  - name: open-likelihood-loss
    doc: NegativeLogLikelihoodLoss from GatherElements and ReduceSum.
    match: Y = NegativeLogLikelihoodLoss<ignore_index = ignored?, reduction = how>(X, T, W?)
    where: how in ["none", "sum", "mean"]
    replace: Y = CastLike(likelihood_loss(raised(X), T, W, ignored, how), X)
    examples:
      - "(float[3,4] X) => (float Y) <int64[3] T = {3, 0, 1}> { Y = NegativeLogLikelihoodLoss(X, T) }"
      - |
        (float[2,3,2] X, float[3] W) => (float[2,2] Y) <int64[2,2] T = {2, 7, 0, 1}> {
          Y = NegativeLogLikelihoodLoss<ignore_index = 7, reduction = "none">(X, T, W)
        }
      - model: |
          <ir_version: 9, opset_import: ["": 20, "f": 1]>
          g (float[3,4] X, int64[3] T) => (float Y) { Y = f.F<a = "sum">(X, T) }
          <domain: "f", opset_import: ["": 20]> F <a> (X, T) => (Y) { Y = NegativeLogLikelihoodLoss<reduction: string = @a>(X, T) }
        fires: false

  - name: open-cross-entropy-loss
    doc: SoftmaxCrossEntropyLoss from LogSoftmax, GatherElements and ReduceSum.
    match: Y, LogP? = SoftmaxCrossEntropyLoss<ignore_index = ignored?, reduction = how>(X, T, W?)
    where: how in ["none", "sum", "mean"]
    replace: |
      L = move_back(LogSoftmax<axis = -1>(move_last(raised(X), 1)), 1)
      LogP = CastLike(L, X)
      Y = CastLike(likelihood_loss(L, T, W, ignored, how), X)
    examples:
      - |
        (float[2,3,2] X) => (float Y, float[2,3,2] P) <int64[2,2] T = {2, -1, 0, 1}> {
          Y, P = SoftmaxCrossEntropyLoss<ignore_index = -1>(X, T)
        }
      - model: |
          <ir_version: 9, opset_import: ["": 20, "f": 1]>
          g (float[3,4] X, int64[3] T) => (float Y) { Y = f.F<a = "sum">(X, T) }
          <domain: "f", opset_import: ["": 20]> F <a> (X, T) => (Y) { Y = SoftmaxCrossEntropyLoss<reduction: string = @a>(X, T) }
        fires: false
