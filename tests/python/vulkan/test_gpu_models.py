"""Whole models on the first Vulkan device, by the tolerances that the cpu device meets.

A software driver is slow, so only `--full` runs the larger models.
"""

import json
import subprocess
import sys

import numpy as np
import pytest

from bench.agreement import Yardstick, worst
from bench.rewrites import with_probes
from bench.runners import nnferry as delegate
from support.models import EXAMPLES, models

SAMPLE = ("shapes", "tiny_kws_i8", "tiny_resnet_f32", "tiny_vww_i8", "bert_mini_dyn")
# Named devices never fall back, and the cpu device gets only what the GPU refuses.
DEVICES = "vulkan:0,cpu"


@pytest.fixture(autouse=True)
def sampled(request, full):
    model = getattr(request.node, "callspec", None) and request.node.callspec.params["model"]
    if model and not full and model.name not in SAMPLE:
        pytest.skip("only with --full")


@models()
def test_one_partition_holds_all_but_detection(model, nnferry, validated):
    """The JSON would not parse if the validation layers had spoken."""
    report = nnferry.json("inspect", model.path, "--device", "vulkan:0")
    assert report["run_error"] is None
    placed = {part["device"]: part["partitions"] for part in report["placement"]}
    assert placed["vulkan:0"] == 1
    left = [node["node"] for node in report["nodes"] if node["device"] == "cpu"]
    assert [name for name in left if "TFLite_Detection_PostProcess" not in name] == []


@models()
def test_the_gpu_agrees_with_litert(model, delegate_library):
    yardstick = Yardstick(model.path.read_bytes(), model.samples(photos=1))
    closest_call = worst(yardstick.check(delegate(delegate_library, device=DEVICES)))
    print(f"\n{model.name}: {closest_call.share:.0%} of tolerance: {closest_call}", end="")
    assert closest_call.agrees, str(closest_call)


@models(lambda name: name.endswith(("_i8", "_u8")))
def test_integer_models_give_the_reference_s_bytes(model, delegate_library):
    content = with_probes(model.path.read_bytes()).model
    inputs = list(model.samples(photos=1).values())[-1]
    expected = delegate(delegate_library, device="reference")(content, 1).run(inputs)
    actual = delegate(delegate_library, device=DEVICES)(content, 1).run(inputs)
    for ours, wanted in zip(actual, expected, strict=True):
        np.testing.assert_array_equal(ours, wanted)


def test_the_benchmark_times_the_gpu_beside_the_cpu(delegate_library):
    command = [
        sys.executable,
        "-m",
        "bench",
        "--delegate",
        delegate_library,
        "--seconds=0",
        "--json",
    ]
    result = subprocess.run(
        [*command, EXAMPLES, "--gpu", "vulkan:0"], cwd=EXAMPLES.parent, capture_output=True
    )
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    (row,) = report["models"]
    taken, nodes = row["nodes_on_gpu"].split("/")
    assert (report["device"], taken) == ("vulkan:0", nodes)
    times = row["milliseconds"]
    assert row["ratios"]["cpu"] == pytest.approx(times["cpu"] / times["nnferry"])
