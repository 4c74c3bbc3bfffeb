"""Whole models against LiteRT, by the tolerances of bench/agreement.py.

The example model is always among them. `pytest -s` prints each model's errors and tolerances.
"""

import itertools
import platform
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from bench.agreement import FLOAT, LABELS, UNCOMPARED, Yardstick, worst
from bench.rewrites import Editable, with_probes
from bench.runners import nnferry, xnnpack
from support.models import models
from support.runtimes import run_command

ISAS = {
    "x86_64": ["baseline", "sse4", "avx2", "avxvnni", "avx512", "avx512vnni"],
    "aarch64": ["neon", "neondot", "neoni8mm"],
}[platform.machine()]


@pytest.fixture(scope="module")
def yardstick_of():
    """LiteRT's reference kernels are slow, so each model meets them once."""
    known = {}

    def get(model):
        if model.name not in known:
            known[model.name] = Yardstick(model.path.read_bytes(), model.samples())
        return known[model.name]

    return get


def assert_agreement(name, comparisons):
    for unit in sorted({each.unit for each in comparisons} - {UNCOMPARED.unit}):
        closest_call = worst([each for each in comparisons if each.unit == unit])
        print(f"\n{name}: {closest_call.share:.0%} of tolerance: {closest_call}", end="")
    assert any(each.unit != UNCOMPARED.unit for each in comparisons)
    assert [str(each) for each in comparisons if not each.agrees] == []


def beside_litert(yardstick, runtime):
    """For each sample: its name, our outputs with the probes, and what LiteRT gave."""
    runner = runtime(yardstick.probed.model, 1)
    for sample, inputs in yardstick.samples.items():
        yield sample, runner.run(inputs), yardstick.expectations[sample]


@models()
def test_the_delegate_agrees_with_litert(model, yardstick_of, delegate_library):
    assert_agreement(model.name, yardstick_of(model).check(nnferry(delegate_library), threads=1))


@models()
def test_the_command_agrees_with_litert(model, yardstick_of, nnferry_command, tmp_path):
    def runtime(content, threads):
        return SimpleNamespace(run=partial(run_command, nnferry_command, tmp_path, content))

    assert_agreement(model.name, yardstick_of(model).check(runtime))


@models(lambda name: name.startswith(("shapes", "mobilenet", "resnet", "tiny_resnet", "tiny_vww")))
def test_photos_get_litert_s_top_class(model, yardstick_of, delegate_library):
    """Or the class that LiteRT's other kernels choose, or one within their spread of it."""
    for sample, ours, theirs in beside_litert(yardstick_of(model), nnferry(delegate_library)):
        stock, plain = (
            np.float64(each).ravel() for each in (theirs[0].xnnpack, theirs[0].reference)
        )
        if sample != "noise":
            assert stock[ours[0].argmax()] >= stock.max() - np.abs(stock - plain).max(), sample


@models(lambda name: name.startswith("deeplab"))
def test_label_maps_agree(model, yardstick_of, delegate_library):
    comparisons = [
        replace(theirs[0], rule=LABELS).compare(ours[0])
        for _, ours, theirs in beside_litert(yardstick_of(model), nnferry(delegate_library))
    ]
    assert_agreement(model.name, comparisons)


@models(lambda name: name.startswith("movenet"))
def test_confident_key_points_agree(model, yardstick_of, delegate_library):
    """A point is (y, x, score). It may move to the next of the heat map's 48 cells."""
    compared = 0
    for sample, ours, theirs in beside_litert(yardstick_of(model), nnferry(delegate_library)):
        stock, plain = theirs[0].xnnpack, theirs[0].reference
        confident = np.minimum(stock[..., 2], plain[..., 2]) > 0.5
        compared += confident.sum()
        moved = np.abs(ours[0] - stock)[confident][:, :2]
        assert (moved <= 1 / 48).all(), sample
    assert compared > 0


@models(lambda name: name.startswith("ssd"))
def test_detections_are_litert_s_for_the_same_scores(model, yardstick_of, delegate_library):
    """LiteRT's post-processing gets our boxes and scores, so that its ranking is no toss-up."""
    yardstick = yardstick_of(model)
    tail = Editable(yardstick.probed.model)
    (detection,) = tail.graph.operators = tail.named("TFLite_Detection_PostProcess")
    positions = [list(tail.graph.outputs).index(tensor) for tensor in detection.inputs[:2]]
    tail.graph.inputs, tail.graph.outputs = detection.inputs[:2], detection.outputs
    litert = xnnpack(tail.pack(), 1)
    for sample, ours, _ in beside_litert(yardstick, nnferry(delegate_library)):
        expected = litert.run([ours[position] for position in positions])
        for actual, wanted in zip(ours[:4], expected, strict=True):
            assert FLOAT.distance(actual, wanted) <= FLOAT.floor, sample


@models(lambda name: name.endswith(("_i8", "_u8")))
def test_integer_models_give_the_same_bytes_everywhere(model, delegate_library, full, monkeypatch):
    content = with_probes(model.path.read_bytes()).model
    samples = list(model.samples().values())[0 if full else -1 :]
    reference = nnferry(delegate_library, device="reference")(content, 1)
    expected = [reference.run(inputs) for inputs in samples]
    for isa, threads in itertools.product(ISAS, [1, 2]):
        monkeypatch.setenv("NNFERRY_MAX_ISA", isa)
        runner = nnferry(delegate_library, device="cpu")(content, threads)
        for inputs, outputs in zip(samples, expected, strict=True):
            for actual, wanted in zip(runner.run(inputs), outputs, strict=True):
                np.testing.assert_array_equal(actual, wanted, f"{isa}, {threads} threads")
