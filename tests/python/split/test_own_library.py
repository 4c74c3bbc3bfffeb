"""Whole models through our own NNAPI library, loaded as a vendor's."""

import os
from pathlib import Path

import pytest

from bench.corpus import Model, find_models
from bench.rewrites import with_probes
from bench.runners import nnferry as through_delegate
from support.compare import Tolerance, assert_agree

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MODELS = [Model(EXAMPLES / "shapes.tflite", {}, [EXAMPLES / "green_triangle.png"])]
if os.environ.get("NNFERRY_CORPUS"):
    MODELS += find_models(Path(os.environ["NNFERRY_CORPUS"]).resolve() / "models")

# The models that have an operator or a type which NNAPI lacks.
NOT_WHOLE = ("bert_mini", "deeplabv3", "movenet", "ssd_traffic")


@pytest.mark.parametrize("route", ["nnapi_library_path", "nnapi_support_library_path"])
@pytest.mark.parametrize("model", MODELS, ids=[model.name for model in MODELS])
def test_answers_are_the_cpu_s_and_nothing_falls_back(
    model, route, nnferry, build_dir, delegate_library, capfd
):
    vendor = {route: str(build_dir / "lib" / "libneuralnetworks.so"), "device": "nnapi:cpu"}
    report = nnferry.json("inspect", model.path, *(f"--{k}={v}" for k, v in vendor.items()))
    shares = {share["device"]: share for share in report["placement"]}
    assert shares["nnapi:cpu"]["nodes"] > len(report["nodes"]) / 2
    if not model.name.startswith(NOT_WHOLE):
        assert [share["partitions"] for share in shares.values()] == [1]
    reasons = [each["reason"] for node in report["nodes"] for each in node["refusals"]]
    assert [reason for reason in reasons if "ANeuralNetworks" in reason] == []

    content = with_probes(model.path.read_bytes()).model
    cpu = through_delegate(delegate_library)(content, 1)
    partly = {**vendor, "require_full_delegation": "false"}
    split = through_delegate(delegate_library, **partly)(content, 1)
    for name, inputs in model.samples(photos=1).items():
        assert_agree(split.run(inputs), cpu.run(inputs), Tolerance(of_range=1e-5), name)
    assert "nnferry" not in capfd.readouterr().err
