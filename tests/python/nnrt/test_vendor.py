"""The device that drives a vendor's NNRT library: what it tells one, and what comes back."""

import json
import os
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest

from bench.builder import Model, Type, options
from bench.corpus import Model as ModelFile
from bench.corpus import find_models
from bench.rewrites import with_probes
from bench.runners import nnferry as through_delegate
from support.chains import convolutions, image
from support.compare import Tolerance, assert_agree
from support.mindspore import one_node
from support.nnrt import CONSTANTS, NN, stored
from support.primitives.case import case
from support.primitives.mindspore import MINDSPORE_CASES
from support.runtimes import invoke, litert

NPU = "--nnrt_device_name=npu"
NAMES = list(CONSTANTS)
OPERATIONS = {
    CONSTANTS[name]: name.removeprefix("OPS_") for name in NAMES if name.startswith("OPS_")
}
TAGS = {CONSTANTS[name]: name for name in NAMES[NAMES.index("TENSOR") :]}
TYPES = {NN.BOOL: "?", NN.INT8: "i1", NN.INT32: "i4", NN.INT64: "i8", NN.FLOAT32: "f4"}


class Vendor:
    """Runs the command with tests/cpp/nnrt_vendor, and reads that library's log."""

    def __init__(self, nnferry, build_dir):
        self.nnferry, self.log = nnferry, nnferry.folder / "vendor.log"
        self.flags = ["--use_nnrt", f"--nnrt_library_path={build_dir}/tests/libnnrt_vendor.so"]

    def start(self, *arguments):
        self.log.write_text("")
        environment = os.environ | {"NNRT_VENDOR_LOG": str(self.log)}
        return self.nnferry.start(*arguments, *self.flags, env=environment)

    def json(self, *arguments):
        result = self.start(*arguments, "--json")
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout)

    def calls(self, last_model=False):
        text, calls = self.log.read_text(), defaultdict(list)
        for line in (text.rpartition("model\n")[2] if last_model else text).splitlines():
            name, *words = line.split()
            calls[name].append(
                [word if word[0] not in "[0123456789" else json.loads(word) for word in words]
            )
        return calls

    def operations(self, content):
        """Of the model that is compiled: each one's name, parameters by tag, and inputs' data."""
        self.json("inspect", self.nnferry.write("model", content), NPU)
        calls = self.calls(last_model=True)
        data, tags = dict(calls["data"]), dict(calls["tag"])

        def value(index):
            code, shape = calls["tensor"][index]
            return np.uint8(data[index]).view(TYPES[code]).reshape(shape) if index in data else None

        return [
            (
                OPERATIONS[code],
                {TAGS[tags[i]]: value(i).tolist() for i in given},
                list(map(value, inputs)),
            )
            for code, given, inputs in calls["operation"]
        ]


@pytest.fixture
def vendor(nnferry, build_dir):
    return Vendor(nnferry, build_dir)


@pytest.fixture
def chain(nnferry):
    """Three convolutions, each followed by a tanh."""
    nnferry.write("x.npy", image())
    return nnferry.write("m.tflite", convolutions(3, between="TANH"))


@pytest.mark.parametrize(
    ("name", "devices"), [("npu", ["nnrt:npu", "cpu"]), ("host", ["nnrt:host"] * 2)]
)
def test_the_named_device_runs_what_it_can(vendor, nnferry, chain, name, devices):
    report = vendor.json("inspect", chain, f"--nnrt_device_name={name}")
    assert [node["device"] for node in report["nodes"]] == devices * 3
    vendor.json("run", chain, "--input=x.npy", "--output=out", f"--nnrt_device_name={name}")
    assert {word for (word,) in vendor.calls()["device"] + vendor.calls()["memory"]} == {name}
    expected = invoke(litert((nnferry.folder / chain).read_bytes()), [image()])
    assert_agree([np.load(nnferry.folder / "out" / "0.npy")], expected)


def test_an_unknown_device_or_library_is_an_error(vendor, nnferry, chain, delegate_library):
    devices = {each["name"]: each["type"] for each in vendor.json("devices")["devices"]}
    assert (devices["nnrt:host"], devices["nnrt:npu"]) == ("cpu", "accelerator")
    assert (
        b"unknown device 'nnrt:dsp'"
        in vendor.start("bench", chain, "--nnrt_device_name=dsp").stderr
    )
    assert "absent.so" in nnferry.error("inspect", chain, "--nnrt_library_path=./absent.so")
    assert "OH_NNModel" in nnferry.error(
        "inspect", chain, f"--nnrt_library_path={delegate_library}"
    )


def test_use_nnrt_alone_opens_the_system_s_library(nnferry, chain, nnrt_library):
    environment = os.environ | {"LD_LIBRARY_PATH": str(nnrt_library.parent)}
    flags = ["--use_nnrt=true", "--nnrt_device_name=cpu", "--min_secs=0", "--warmup_min_secs=0"]
    assert "completely executed by the delegate" in nnferry.text(
        "bench", chain, *flags, env=environment
    )


def test_tuning_reaches_the_vendor_and_is_dropped_if_it_is_refused(vendor, chain):
    flags = [
        NPU,
        "--execution_preference=low_power",
        "--execution_priority=high",
        "--cache_dir=kept",
    ]
    vendor.json("inspect", chain, *flags)
    calls = vendor.calls()
    assert (calls["performance"][0], calls["priority"][0]) == (
        [NN.PERFORMANCE_LOW],
        [NN.PRIORITY_HIGH],
    )
    assert len({folder for (folder,) in calls["cache"]}) == 3
    vendor.json("inspect", chain, *flags)
    assert vendor.calls()["cache"] == calls["cache"]

    result = vendor.start("inspect", chain, "--json", NPU, "--allow_fp16")
    assert b"OH_NN_OPERATION_FORBIDDEN: trying without" in result.stderr
    assert json.loads(result.stdout)["nodes"][0]["device"] == "nnrt:npu"


def test_a_depthwise_filter_is_transposed_and_gets_a_zero_bias(vendor):
    model, weights = Model(), np.arange(24, dtype=np.float32).reshape(1, 2, 3, 4)
    fields = {"strideH": 2, "strideW": 1, "dilationHFactor": 1, "dilationWFactor": 2}
    settings = options("DepthwiseConv2D", padding=0, fusedActivationFunction=3, **fields)
    operands = [model.input([1, 6, 7, 2]), model.constant(weights)]
    model.output(model.apply("DEPTHWISE_CONV_2D", operands, options=settings))
    ((name, parameters, (_, given, bias)),) = vendor.operations(model.build())
    assert name == "DEPTHWISE_CONV2D_NATIVE"
    assert {tag.removeprefix(f"{name}_"): value for tag, value in parameters.items()} == {
        "STRIDES": [2, 1],
        "DILATION": [1, 2],
        "PAD_MODE": 0,
        "ACTIVATION_TYPE": NN.FUSED_RELU6,
    }
    np.testing.assert_array_equal(given, weights.transpose(3, 1, 2, 0), strict=True)
    np.testing.assert_array_equal(bias, np.zeros(4, np.float32), strict=True)


def test_groups_and_listed_padding(vendor):
    x, weights = np.ones((1, 5, 5, 4)), np.ones((6, 3, 3, 2))
    content = one_node(case("Conv2DFusion", [x, weights], x, pad_list=[1, 2, 0, 3]))
    ((name, parameters, _),) = vendor.operations(content)
    assert (name, parameters["CONV2D_GROUP"], parameters["CONV2D_PAD"]) == (
        "CONV2D",
        2,
        [1, 2, 0, 3],
    )


def test_beta_scales_a_softmax_s_input_and_is_not_its_axis(vendor):
    model = Model()
    model.output(
        model.apply("SOFTMAX", [model.input([2, 3, 4])], options=options("Softmax", beta=0.5))
    )
    scaling, softmax = vendor.operations(model.build())
    assert (scaling[0], scaling[2][1].tolist()) == ("MUL", [0.5])
    assert softmax[:2] == ("SOFTMAX", {"SOFTMAX_AXIS": 2})


def test_a_quantised_layer_has_scales_for_all_but_its_bias(vendor):
    model = Model()
    x = model.input([2, 4], Type("int8", [0.5], [3]))
    weights = model.constant(np.ones((3, 4)), Type("int8", [1, 2, 4], [0, 0, 0]))
    settings = options("FullyConnected", fusedActivationFunction=2)
    model.output(model.apply("FULLY_CONNECTED", [x, weights], Type("int8", [0.25], [0]), settings))
    layer, clip = vendor.operations(model.build())
    assert layer[1] == {"FULL_CONNECTION_HAS_BIAS": True, "FULL_CONNECTION_ACTIVATIONTYPE": 0}
    np.testing.assert_array_equal(layer[2][2], np.zeros(3, np.int32), strict=True)
    assert clip[:2] == ("CLIP", {"CLIP_MIN": -1, "CLIP_MAX": 1})
    assert vendor.calls(last_model=True)["scales"] == [[[0.5]], [[1, 2, 4]], [[0.25]], [[0.25]]]


@pytest.mark.parametrize("case", MINDSPORE_CASES, ids=lambda case: case.name)
def test_a_primitive_goes_through_our_own_library(nnferry, nnrt_library, case):
    """What NNRT cannot be told stays on the cpu. What it is told, it must take."""
    files = (
        nnferry.write("m.ms", one_node(case)),
        "--input",
        nnferry.write("x.npy", stored(case.inputs[0])),
    )
    flags = f"--nnrt_library_path={nnrt_library}", "--nnrt_device_name=cpu", "--log_placement"
    result = nnferry.start("run", *files, *flags, "--output=out")
    assert result.returncode == 0, result.stderr
    assert b"OH_NN" not in result.stderr
    assert b"the device does not support" not in result.stderr
    case.check([np.load(nnferry.folder / "out" / f"{i}.npy") for i in range(len(case.outputs))])


EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MODELS = [ModelFile(EXAMPLES / "shapes.tflite", {}, [EXAMPLES / "green_triangle.png"])]
if os.environ.get("NNFERRY_CORPUS"):
    MODELS += find_models(Path(os.environ["NNFERRY_CORPUS"]).resolve() / "models")


@pytest.mark.parametrize("model", MODELS, ids=[model.name for model in MODELS])
def test_a_whole_model_gives_the_cpu_s_answers(
    model, nnferry, nnrt_library, delegate_library, capfd
):
    vendor = {"nnrt_library_path": str(nnrt_library), "nnrt_device_name": "cpu"}
    report = nnferry.json("inspect", model.path, *(f"--{k}={v}" for k, v in vendor.items()))
    shares = {share["device"]: share["partitions"] for share in report["placement"]}
    # NNRT has no dynamic-range products, and no division of integers that rounds down.
    is_split = model.name.startswith(("bert_mini_dyn", "movenet"))
    assert shares == {"nnrt:cpu": 1} or (is_split and "nnrt:cpu" in shares)

    content = with_probes(model.path.read_bytes()).model
    cpu = through_delegate(delegate_library)(content, 1)
    split = through_delegate(delegate_library, **vendor, require_full_delegation="false")(
        content, 1
    )
    for name, inputs in model.samples(photos=1).items():
        assert_agree(split.run(inputs), cpu.run(inputs), Tolerance(of_range=1e-5), name)
    assert "nnferry" not in capfd.readouterr().err
