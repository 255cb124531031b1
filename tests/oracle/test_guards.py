"""Each `where` of the packs that simplify has an example that only it keeps from firing."""

import json
from pathlib import Path

import pytest
import yaml
from harness import ROOT, cli

PACKS = ["clean", "fuse", "absorb", "fuse-transformers"]
ALL_FILES = [
    path for pack in PACKS for path in (ROOT / f"rules/{pack}.yaml", *sorted(ROOT.glob(f"rules/{pack}/*.yaml")))
]
FILES = [path for path in ALL_FILES if "\n    where:" in path.read_text()]


def unguarded(rule):
    """The rule without its `where`, and with only the examples that it must leave alone."""
    refused = [example for example in rule["examples"] if isinstance(example, dict) and example.get("fires") is False]
    return {key: value for key, value in rule.items() if key != "where"} | {"examples": refused}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_rule_without_its_guard_fires_on_an_example_that_it_must_leave(path):
    content = yaml.safe_load(path.read_text())
    rules = [unguarded(rule) for rule in content["rules"] if "where" in rule]
    assert [rule["name"] for rule in rules if not rule["examples"]] == []
    for rule in rules:
        rule["name"] = f"unguarded-{rule['name']}"
    # The built-in file lends its macros.
    Path("mine.yaml").write_text(json.dumps({"steps": [{"use": path.stem}], "rules": rules}, indent=1))
    complaints = cli("rules", "test", "mine.yaml", code=1).err.splitlines()
    fired = [line for line in complaints if "the rule fires, but must not" in line]
    assert [rule["name"] for rule in rules if not any(f"'{rule['name']}'" in line for line in fired)] == []
