"""Android's NNAPI vectors on the first Vulkan device. Through NNAPI, nothing falls back."""

import re
import subprocess
import sys

SAMPLE = ("V1_0", "V1_3", "AIDL_V2", "AIDL_V3", "V1_1")


def test_what_the_gpu_accepts_it_passes(corpus, build_dir, full, validated):
    library = build_dir / "lib" / "libneuralnetworks.so"
    runner = [sys.executable, corpus / "tools" / "nnapi_conformance.py", library]
    passed = 0
    for folder in ("",) if full else SAMPLE:
        vectors = corpus / "conformance" / "nnapi" / folder
        result = subprocess.run(
            [*runner, vectors, "--device", "vulkan:0"], capture_output=True, text=True
        )
        # Anything else on stdout is a failure, or comes from the validation layers.
        summary = re.fullmatch(r"(\d+) passed, 0 failed, \d+ skipped\n", result.stdout)
        assert summary, result.stdout + result.stderr
        passed += int(summary[1])
    assert passed >= 2000
