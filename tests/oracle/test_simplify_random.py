"""Random graphs keep their results through `simplify`. $ONNXRW_SEEDS asks for more of them."""

import os

import pytest
from harness import assert_same_results, census, rewrite
from random_graphs import random_model


@pytest.mark.parametrize("seed", range(int(os.environ.get("ONNXRW_SEEDS", "150"))))
def test_results_hold_and_a_second_run_changes_nothing(seed):
    before, inputs = random_model(seed)
    after = rewrite(before, "simplify")
    assert (after.graph.input, after.graph.output) == (before.graph.input, before.graph.output)
    assert_same_results(before, after, inputs, tolerance=1e-3)
    assert sum(census(after).values()) <= sum(census(before).values())
    assert rewrite(after, "simplify") == after
