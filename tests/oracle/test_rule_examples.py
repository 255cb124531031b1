"""`rules test` must pass sound rules and catch unsound ones."""

import json
from pathlib import Path

import pytest
from harness import cli


def example(body, shape="4,8"):
    return f"(float[{shape}] X) => (float[{shape}] Y) {{ {body} }}"


RELU = {"match": "Y = Relu(X)", "examples": [example("Y = Relu(X)")]}
FOREIGN = {"match": "Y = acme.Twice(X)", "replace": "Y = X + X"}


def check(rule, code):
    Path("mine.yaml").write_text(json.dumps({"rules": [{"name": "mine", **rule}]}, indent=1))
    return cli("rules", "test", "mine.yaml", code=code)


@pytest.mark.parametrize(
    "rule",
    [
        {**RELU, "replace": "Y = Max(X, 0)"},
        {**RELU, "replace": "Y = Max(X, 0.01)", "approximate": True},
        {**RELU, "replace": "Y = Max(X, 0)", "examples": [{"model": example("Y = Abs(X)"), "fires": False}]},
        {**FOREIGN, "examples": [{"model": example("Y = acme.Twice(X)"), "same_as": example("Y = Sum(X, X)")}]},
    ],
)
def test_sound_rules_pass(rule):
    assert "1 passed, 0 failed" in check(rule, 0).out


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({**RELU, "replace": "Y = Max(X, 0.01)"}, "changes the results"),
        ({**RELU, "replace": "Y = Max(X, 0.5)", "approximate": True}, "changes the results"),
        ({**RELU, "replace": "Y = if opset() < 13 then Abs(X) else Max(X, 0)"}, "at opset 12"),
        ({**RELU, "replace": "Y = if dtype(X) == float16 then Abs(X) else Max(X, 0)"}, "with float16"),
        ({**RELU, "replace": "Y = Max(X, 0)", "where": "rank(X) == 5"}, "does not fire"),
        ({**RELU, "replace": "Y = Max(X, 0)", "examples": [example("Y = Relu(Z)")]}, "it is invalid"),
        ({**RELU, "replace": "Y = X", "examples": [{"model": example("Y = Relu(X)"), "fires": False}]}, "must not"),
        ({**RELU, "replace": "Y = Max(X, 0)", "examples": []}, "nothing to test"),
        ({**FOREIGN, "examples": [example("Y = acme.Twice(X)")]}, "same_as"),
        (
            {**FOREIGN, "examples": [{"model": example("Y = acme.Twice(X)"), "same_as": example("Y = Mul(X, X)")}]},
            "changes the results",
        ),
    ],
)
def test_unsound_rules_fail(rule, message):
    assert message in check(rule, 1).err


def test_every_built_in_rule_has_examples_and_passes_them():
    rules = json.loads(cli("rules", "test", "--format", "json").out)["rules"]
    assert len(rules) > 2 and [rule["name"] for rule in rules if rule["variants"] == 0] == []
