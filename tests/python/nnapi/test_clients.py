"""Programs that were not written for nnferry, and the library as a loader sees it."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

from bench.nnapi import TO_NCHW, Translator
from bench.nnapi_client import HEADER, Compiled
from bench.runners import xnnpack


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture(scope="module")
def torch_results(library_path, tmp_path_factory):
    """PyTorch has no other way to run a converted model than through the library."""
    python = os.environ.get("NNFERRY_TORCH_PYTHON", "/usr/bin/python3")
    results = tmp_path_factory.mktemp("torch") / "results.npz"
    output_of(python, Path(__file__).with_name("torch_client.py"), library_path, results)
    return np.load(results)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_pytorch_float_network(torch_results, layout):
    eager, ours = torch_results[f"float {layout}"]
    assert eager.std() > 0.1
    np.testing.assert_allclose(ours, eager, atol=1e-5)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
def test_pytorch_quantised_network(torch_results, layout):
    eager, ours = torch_results[f"quantised {layout}"].astype(int)
    assert eager.std() > 10
    np.testing.assert_allclose(ours, eager, atol=1)
    assert np.mean(ours == eager) > 0.95


@pytest.mark.parametrize("nchw", [False, True], ids=["NHWC", "NCHW"])
def test_mobilenet_built_by_calls_matches_litert(api, corpus, rng, nchw):
    content = (corpus / "models" / "mobilenet_v2_f32.tflite").read_bytes()
    image = np.float32(rng.random((1, 224, 224, 3)))
    (expected,) = xnnpack(content, 1).run([image])
    compiled = Compiled(Translator(api, content, nchw).model)
    (actual,) = compiled.run([image.transpose(TO_NCHW) if nchw else image])
    np.testing.assert_allclose(actual, expected, atol=1e-4 * np.ptp(expected))


def test_the_c_example(build_dir):
    assert output_of(build_dir / "examples" / "nnapi_add") == "11 0 3.5 4\n"


def test_the_library_exports_what_its_headers_declare(library_path):
    text = "".join(header.read_text() for header in HEADER.parent.iterdir())
    declared = set(re.findall(r"\b(A(?:NeuralNetworks|SharedMemory)\w+)\(", text))
    exported = output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library_path)
    assert set(exported.split()) == declared | {"ANeuralNetworks_getSLDriverImpl"}
    assert len(declared) == 75 + 3
    assert "soname: [libneuralnetworks.so]" in output_of("readelf", "--dynamic", library_path)
