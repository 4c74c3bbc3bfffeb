"""The benchmark's bookkeeping. Nothing here depends on how fast anything is."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from bench.builder import INT32, Model, Type, options
from bench.corpus import find_models
from bench.measure import OURS, Measurement, measure
from bench.peers import PEERS
from bench.report import summary
from bench.runners import xnnpack

REPOSITORY = Path(__file__).resolve().parents[3]


@pytest.fixture
def folder(tmp_path):
    shutil.copy(REPOSITORY / "examples" / "shapes.tflite", tmp_path)
    return tmp_path


def bench(library, *arguments):
    command = [sys.executable, "-m", "bench", "--delegate", library, "--seconds=0", *arguments]
    return subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)


def test_the_ratio_is_against_the_fastest_peer():
    measurements = [
        Measurement("a", None, {OURS: 1, "slow": 100, "fast": 8}),
        Measurement("b", None, {OURS: 2, "slow": 1}),
        Measurement("c", None, {"slow": 1}),
    ]
    assert summary(measurements) == {
        "models": 3,
        "timed": 2,
        "geometric_mean": pytest.approx(2),
        "worst": {"model": "b", "ratio": 0.5},
    }


def test_wrong_outputs_get_no_time(folder):
    def upside_down(model, threads):
        runner = xnnpack(model, threads)
        run = runner.run
        runner.run = lambda inputs: run([inputs[0][:, ::-1].copy()])
        return runner

    (model,) = find_models(folder)
    result = measure(model, {OURS: upside_down, "xnnpack": xnnpack}, threads=1, seconds=0)
    assert (list(result.milliseconds), result.ratio) == (["xnnpack"], None)
    assert result.failures[OURS].startswith("outputs differ")


def test_inputs_keep_to_the_manifest_or_are_safe(tmp_path):
    model = Model()
    model.output(model.input([999], INT32, "ids"), model.input([9999], Type("int8", 0.5), "sound"))
    (tmp_path / "m.tflite").write_bytes(model.build())

    def ranges():
        return [(each.min(), each.max()) for each in find_models(tmp_path)[0].samples()["noise"]]

    assert ranges() == [(1, 1), (-128, 127)]
    manifest = {"models": [{"file": "m.tflite", "inputs": [{"name": "ids", "range": [3, 7]}]}]}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert ranges() == [(3, 7), (-128, 127)]


def test_the_command_goes_on_past_a_broken_model(folder, delegate_library):
    (folder / "broken.tflite").write_text("not a model")
    result = bench(delegate_library, folder, "--json", "--threads=2", "--peers", "xnnpack")
    assert result.returncode == 1
    broken, shapes = json.loads(result.stdout)["models"]
    assert (broken["ratio"], list(broken["failures"])) == (None, ["LiteRT"])
    assert shapes["ratio"] == shapes["milliseconds"]["xnnpack"] / shapes["milliseconds"][OURS]

    result = bench(delegate_library, folder, "--filter", "shap")
    assert result.returncode == 0
    assert "all: 1 of 1 timed, geometric mean" in result.stdout
    assert "no matching .tflite" in bench(delegate_library, folder, "--filter", "zebra").stderr


def test_a_peer_that_crashes_gets_no_time(folder):
    class Crash:
        def __reduce__(self):
            return os._exit, (1,)  # Ends the process that it is sent to.

    (model,) = find_models(folder)
    runtimes = {OURS: xnnpack, "bad": Crash(), "good": xnnpack}
    result = measure(model, runtimes, threads=1, seconds=0)
    assert (list(result.milliseconds), result.failures) == ([OURS, "good"], {"bad": "it crashed"})


def test_options_reach_the_delegate(folder, delegate_library):
    result = bench(delegate_library, folder, "--json", "--option", "device=abacus")
    assert result.returncode == 1
    assert "abacus" in json.loads(result.stdout)["models"][0]["failures"][OURS]
    assert "is not NAME=VALUE" in bench(delegate_library, folder, "--option", "device").stderr


def test_startup_counts_the_memory_that_a_model_needs(tmp_path, delegate_library):
    """Its 16 MB of weights must be read, and the process's earlier memory must not count."""
    model = Model()
    operands = [model.input([1, 2000]), model.constant(np.ones((2000, 2000))), -1]
    table = options("FullyConnected")
    model.output(model.apply("FULLY_CONNECTED", operands, options=table, shape=[1, 2000]))
    (tmp_path / "m.tflite").write_bytes(model.build())
    report = json.loads(bench(delegate_library, tmp_path, "--startup", "--json").stdout)
    used = report["models"][0]["megabytes"]
    assert all(15 < used[name] < 56 for name in (OURS, "xnnpack")), used
    assert report["memory"]["worst"] == {"model": "m", "ratio": used["xnnpack"] / used[OURS]}


@pytest.mark.skipif("openvino" not in PEERS, reason="scripts/bench installs OpenVINO")
def test_openvino_agrees_and_never_loads_its_telemetry(folder):
    (model,) = find_models(folder)
    result = measure(model, {"openvino": PEERS["openvino"]}, threads=1, seconds=0)
    assert (list(result.milliseconds), result.failures) == (["openvino"], {})
    assert [name for name in sys.modules if "telemetry" in name] == []


def test_the_chart_shows_each_ratio_and_each_class(tmp_path):
    chart = pytest.importorskip("bench.chart", reason="scripts/bench installs matplotlib")
    times = {"a": 2, "b": 8}
    measurements = [Measurement(name, "tiny", {OURS: 1, "peer": times[name]}) for name in times]
    chart.draw([*measurements, Measurement("untimed", "tiny")], "Speed", tmp_path / "c.svg")
    texts = set(ElementTree.parse(tmp_path / "c.svg").getroot().itertext())
    assert {"a", "b", "2.00", "8.00 (cut)", "tiny 4.00"} <= texts
    assert "untimed" not in texts
