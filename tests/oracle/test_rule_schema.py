"""The JSON Schema for editors agrees with the loader."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import ROOT, cli

SCHEMA = json.loads((ROOT / "docs/rules.schema.json").read_text())
RULE = SCHEMA["definitions"]["rule"]


def test_the_built_in_files_and_the_manual_are_valid():
    texts = [path.read_text() for path in (ROOT / "rules").rglob("*.yaml") if path.stem != "versions"]
    texts += re.findall(r'```yaml title="[^"]*"\n(.*?)```', (ROOT / "docs/tutorial.md").read_text(), re.DOTALL)
    assert len(texts) > 20
    for text in texts:
        jsonschema.validate(yaml.safe_load(text), SCHEMA)


@pytest.mark.parametrize(
    ("text", "schema"),
    [
        ("{zzzzz: 1}", SCHEMA),
        ("rules: [{zzzzz: 1}]", RULE),
        ("rules: [{name: r, select: {zzzzz: 1}}]", SCHEMA["definitions"]["select"]),
        ("rules: [{name: r, hook: {zzzzz: 1}}]", RULE["properties"]["hook"]["oneOf"][1]),
        ("rules: [{name: r, inline: {zzzzz: 1}}]", RULE["properties"]["inline"]["oneOf"][1]),
        ("rules: [{name: r, examples: [{zzzzz: 1}]}]", RULE["properties"]["examples"]["items"]["oneOf"][1]),
        ("steps: [{zzzzz: 1}]", SCHEMA["definitions"]["step"]),
        ("require: {zzzzz: 1}", SCHEMA["definitions"]["require"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_both_know_the_same_keys(text, schema):
    Path("rules.yaml").write_text(text)
    keys = re.search("its keys are (.*)", cli("rules", "list", "rules.yaml", code=2).err)[1]
    assert set(keys.split(", ")) == set(schema["properties"])
