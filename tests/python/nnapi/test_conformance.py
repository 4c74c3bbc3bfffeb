"""Android's test vectors, by the corpus's runner."""

import re
import subprocess
import sys

import pytest

MODES = ["sync", "async", "burst", "fenced", "memory", "dynamic-output"]


@pytest.mark.parametrize("device", ["", "cpu", "nnapi-reference"])
@pytest.mark.parametrize("mode", MODES)
def test_every_vector_passes(corpus, library_path, mode, device):
    runner, vectors = corpus / "tools" / "nnapi_conformance.py", corpus / "conformance" / "nnapi"
    if not runner.exists():
        pytest.skip("the corpus has no NNAPI vectors")
    command = [sys.executable, runner, library_path, vectors, "--mode", mode, "--device", device]
    report = subprocess.run(command, capture_output=True, text=True).stdout
    counts = re.fullmatch(r"(\d+) passed, 0 failed, 0 skipped\n", report)
    assert counts, report
    assert int(counts[1]) > 6000
