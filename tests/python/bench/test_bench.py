"""The benchmark's bookkeeping. Nothing here depends on how fast anything is."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.corpus import find_models
from bench.measure import OURS, Measurement, measure
from bench.report import summary
from bench.runners import xnnpack
from support.builder import INT32, Model, Type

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
    result = bench(delegate_library, folder, "--json", "--threads=2")
    assert result.returncode == 1
    broken, shapes = json.loads(result.stdout)["models"]
    assert (broken["ratio"], list(broken["failures"])) == (None, ["LiteRT"])
    assert shapes["ratio"] == shapes["milliseconds"]["xnnpack"] / shapes["milliseconds"][OURS]

    result = bench(delegate_library, folder, "--filter", "shap")
    assert result.returncode == 0
    assert "all: 1 of 1 timed, geometric mean" in result.stdout
    assert "no matching .tflite" in bench(delegate_library, folder, "--filter", "zebra").stderr
