import os
import signal

import pytest

# ONNX Runtime reads this when it is imported, which is after this file.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# A shell starts a background job with SIGINT ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def _work_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
