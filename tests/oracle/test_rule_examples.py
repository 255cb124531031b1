"""`rules test` must pass sound rules and catch unsound ones."""

import json
from pathlib import Path

import pytest
import yaml
from harness import ROOT, cli


def example(body, shape="4,8"):
    return f"(float[{shape}] X) => (float[{shape}] Y) {{ {body} }}"


RELU = {"match": "Y = Relu(X)", "examples": [example("Y = Relu(X)")]}
MISH = example("Y = Mish(X)")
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


def test_dropped_variants_are_counted_and_explained():
    """Mish came with opset 18, and takes no integers."""
    rule = {"match": "Y = Mish(X)", "where": "dtype(X) == float", "replace": "Y = X * Tanh(Softplus(X))"}
    assert "14 dropped: 12 invalid, 2 not fired on, 0 not runnable" in check({**rule, "examples": [MISH]}, 0).out
    report = json.loads(cli("rules", "test", "mine.yaml", "--format", "json").out)
    assert report["rules"][0]["dropped"] == {"invalid": 12, "not_fired": 2, "not_run": 0}
    lines = cli("rules", "test", "mine.yaml", "--explain").err.splitlines()
    assert len(lines) == 14 and "dropped example 1 at opset 17, it is invalid" in lines[0]


def test_every_guard_has_an_example_that_it_stops():
    rules = [
        rule for path in ROOT.glob("rules/**/*.yaml") for rule in yaml.safe_load(path.read_text()).get("rules", [])
    ]
    guarded = [rule for rule in rules if "where" in rule]

    def is_stopped(example):
        return isinstance(example, dict) and example.get("fires") is False

    assert len(guarded) > 100
    assert [rule["name"] for rule in guarded if not any(map(is_stopped, rule["examples"]))] == []


def test_every_built_in_rule_has_examples_and_passes_them():
    rules = json.loads(cli("rules", "test", "--format", "json").out)["rules"]
    assert len(rules) > 2 and [rule["name"] for rule in rules if rule["variants"] == 0] == []
