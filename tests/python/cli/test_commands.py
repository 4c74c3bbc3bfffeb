"""What run, bench and devices print."""

import os

import numpy as np
import pytest

from bench.builder import INT32, Model, Type, options


@pytest.fixture
def scores(nnferry):
    """Arguments that give the real scores 0.5, 4, -1 and 4."""
    model = nnferry.echo_model([1, 4], Type("uint8", 0.5, 10))
    return ["run", model, "--input", nnferry.write("x.npy", np.uint8([[11, 18, 8, 18]]))]


@pytest.mark.parametrize(
    "labels", ["a\nb b\nc\né\n", "a\nb b\nc\né", "\ufeffa\r\nb b\r\nc\r\né\r\n\r\n"]
)
def test_labels_give_the_top_classes(nnferry, scores, labels):
    text = nnferry.text(*scores, "--labels", nnferry.write("l", labels.encode()), "--top", 3)
    device, *classes = text.splitlines()
    assert device.startswith("device: cpu (")
    assert classes == ["  4.0000  b b (class 1)", "  4.0000  é (class 3)", "  0.5000  a (class 0)"]


def test_each_item_of_a_batch_is_ranked(nnferry):
    model = nnferry.echo_model([2, 2])
    values = nnferry.write("x.npy", np.float32([[1, 2], [3, np.nan]]))
    labels = nnferry.write("l", b"a\n\xff\n")
    report = nnferry.json("run", model, "--input", values, "--labels", labels, "--top", 1)
    assert report["classes"] == [
        [{"index": 1, "label": "\ufffd", "score": 2}],
        [{"index": 0, "label": "a", "score": 3}],
    ]
    assert report["outputs"][0]["max"] is None


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (b"a\nb\n", "2 labels, but no output has that many scores: the model gives [1, 4]"),
        (b"a\nb\nc\nd\ne\n", "if the first label is 'background', remove it"),
        (b"a\nb\nc\n", "add that line first"),
        (b"\n", "holds no labels"),
        ("a\nb\nc\nd\n".encode("utf-16"), "not UTF-8"),
    ],
)
def test_wrong_labels_are_explained(nnferry, scores, labels, cause):
    assert cause in nnferry.error(*scores, "--labels", nnferry.write("l", labels))


def test_without_labels_outputs_are_summarised(nnferry, scores):
    assert nnferry.text(*scores).splitlines()[1:] == ["output 0 (y): uint8 [1, 4]", "  0.5 4 -1 4"]
    summary = {"name": "y", "type": "uint8", "shape": [1, 4], "min": -1, "max": 4, "mean": 1.875}
    assert nnferry.json(*scores, "--device", "reference") == {
        "device": "reference",
        "outputs": [{**summary, "first_values": [0.5, 4, -1, 4]}],
    }


def test_half_floats_are_printed_as_numbers(nnferry):
    values = np.float16([-1.5, 65504, 2**-24])
    model, file = nnferry.echo_model([3], Type("float16")), nnferry.write("x.npy", values)
    (output,) = nnferry.json("run", model, "--input", file)["outputs"]
    assert output["first_values"] == values.tolist()


def test_a_long_output_is_cut_short(nnferry):
    values = nnferry.write("x.npy", np.arange(100, dtype=np.float32))
    lines = nnferry.text("run", nnferry.echo_model([100]), "--input", values).splitlines()
    assert lines[2:] == ["  0 1 2 3 4 5 6 7 ...", "  min 0, max 99, mean 49.5"]


@pytest.mark.parametrize("command", ["run", "bench"])
def test_a_wrong_model_is_explained(nnferry, command):
    model = Model()
    model.output(model.apply("NoSuch\nOperator", [model.input([1])], options=b"\0"))
    nnferry.write("custom.tflite", model.build())
    nnferry.write("cut.tflite", model.build()[:100])
    nnferry.write("text.tflite", b"version https://git-lfs.github.com/spec/v1\n")
    assert "cannot read gone.tflite: No such file" in nnferry.error(command, "gone.tflite")
    assert "text.tflite: not a model" in nnferry.error(command, "text.tflite")
    assert "cut.tflite: " in nnferry.error(command, "cut.tflite")
    assert "NoSuch?Operator" in nnferry.error(command, "custom.tflite")


@pytest.mark.parametrize(
    ("arguments", "causes"),
    [
        ([], ["run, bench, inspect, verify or devices"]),
        (["walk"], ["walk"]),
        (["run"], ["model is required"]),
        (["run", "echo.tflite", "--speed", "9"], ["--speed"]),
        (["run", "echo.tflite", "--device", "tpu"], ["tpu", "cpu", "reference"]),
        (["run", "echo.tflite", "--num_threads", "many"], ["num_threads", "many"]),
        (["bench", "echo.tflite", "--num_runs", "0"], ["--num_runs", "at least 1"]),
        (["bench", "echo.tflite", "--min_secs", "nan"], ["--min_secs", "nan"]),
    ],
)
def test_wrong_arguments_are_explained(nnferry, arguments, causes):
    nnferry.echo_model([1])
    line = nnferry.error(*arguments)
    assert all(cause in line for cause in causes), line


def test_help_and_version(nnferry):
    assert "--num_threads" in nnferry.text("run", "--help")
    assert nnferry.text("--version").startswith("nnferry 0.")


def test_devices(nnferry):
    names = [device["name"] for device in nnferry.json("devices")["devices"]]
    assert names[:2] == ["cpu", "reference"]
    assert [line.split()[0] for line in nnferry.text("devices").splitlines()] == names


def test_a_wrong_instruction_set_is_explained(nnferry):
    line = nnferry.error("devices", env={**os.environ, "NNFERRY_MAX_ISA": "mmx"})
    assert "NNFERRY_MAX_ISA" in line
    assert "mmx" in line


@pytest.mark.parametrize(
    ("device", "kernels"),
    [("cpu", ["elementwise", "then softmax"]), ("reference", ["plain evaluation"] * 2)],
)
def test_bench_profiles_each_layer(nnferry, device, kernels):
    model = Model()
    squashed = model.apply("TANH", [model.input([40, 30])])
    model.output(model.apply("SOFTMAX", [squashed], options=options("Softmax", beta=1.0)))
    bench = ["bench", nnferry.write("m.tflite", model.build()), "--max_secs=0", "--device", device]

    assert nnferry.json(*bench)["layers"] == []
    layers = nnferry.json(*bench, "--enable_op_profiling=true")["layers"]
    assert [layer["node"] for layer in layers] == ["node 0 (TANH)", "node 1 (SOFTMAX)"]
    assert [layer["kernel"] for layer in layers] == kernels
    assert all(layer["shapes"] == "[40, 30] -> [40, 30]" for layer in layers)
    assert all((layer["roof_us"] > 0) == (device == "cpu") for layer in layers)
    assert "most time lost" in nnferry.text(*bench, "--enable_op_profiling")


def test_bench_makes_valid_inputs_and_counts_its_runs(nnferry):
    model = Model()
    operands = [model.input([2, 3]), model.input([50], INT32, name="indices")]
    model.output(model.apply("GATHER", operands, options=options("Gather")))
    bench = ["bench", nnferry.write("m.tflite", model.build()), "--min_secs=0", "--num_runs=7"]
    bench += ["--warmup_min_secs=0", "--warmup_runs=3"]

    report = nnferry.json(*bench)
    assert (report["device"], report["runs"], report["warmup_runs"]) == ("cpu", 7, 3)
    assert 0 < report["min_us"] <= report["median_us"] <= report["p95_us"] <= report["max_us"]
    assert "7 runs: median" in nnferry.text(*bench)
    assert nnferry.json(*bench, "--max_secs=0")["runs"] == 1

    nnferry.write("indices.npy", np.full(50, 99, np.int32))
    assert "99" in nnferry.error(*bench, "--input", "indices=indices.npy")
