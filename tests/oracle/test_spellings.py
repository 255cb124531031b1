"""A rule that is named for one spelling leaves the others alone, so that `expect` can count each."""

import json
from pathlib import Path

import pytest
import yaml
from harness import ROOT, census, model_of, rewrite

SPELLINGS = yaml.safe_load((ROOT / "rules/fuse-spellings.yaml").read_text())["rules"]
CONCATS = yaml.safe_load((ROOT / "rules/clean/clean-parts.yaml").read_text())["rules"]
RULES = SPELLINGS + [rule for rule in CONCATS if rule["name"].startswith("merge-concats")]


def family(rule):
    return rule["name"].partition("-")[0]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["name"])
def test_only_its_own_name_fires_on_a_spelling(rule):
    others = [{"use": other["name"], "expect": 0} for other in RULES if other != rule and family(other) == family(rule)]
    Path("rules.yaml").write_text(json.dumps({"steps": [*others, {"use": rule["name"], "expect": 1}]}))
    assert list(census(rewrite(model_of(rule["examples"][0], 23), "apply", "-r", "rules.yaml")).values()) == [1]


@pytest.mark.parametrize("rule", SPELLINGS, ids=lambda rule: rule["name"])
def test_the_pack_fuse_covers_a_spelling(rule):
    assert list(census(rewrite(model_of(rule["examples"][0], 23), "apply", "-r", "fuse")).values()) == [1]
