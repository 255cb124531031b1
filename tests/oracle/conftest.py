import os

import pytest

# ONNX Runtime reads this when it is imported, which is after this file.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
