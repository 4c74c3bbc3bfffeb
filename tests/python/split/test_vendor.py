"""A vendor's NNAPI library, through the command and the delegate."""

import json
import subprocess
import sys

import numpy as np
import pytest

from bench.builder import Model, Type, options
from support.chains import convolutions, image
from support.compare import assert_agree
from support.runtimes import invoke, litert
from support.vendor import CONV_2D, HARD_SWISH, TANH

NPU = "--nnapi_accelerator_name=npu"
QUICK = ["--min_secs=0", "--warmup_min_secs=0", "--num_runs=3"]


@pytest.fixture
def model(nnferry):
    """Three convolutions, each followed by a tanh."""
    nnferry.write("x.npy", image())
    return nnferry.write("m.tflite", convolutions(3, between="TANH"))


def assert_right(nnferry, actual):
    expected = invoke(litert((nnferry.folder / "m.tflite").read_bytes()), [image()])
    assert_agree([actual.reshape(expected[0].shape)], expected)


def devices_of(report):
    return [node["device"] for node in report["nodes"]]


def test_its_devices_are_listed_and_an_unknown_one_is_an_error(vendor, model):
    devices = {each["name"]: each["type"] for each in vendor.json("devices")["devices"]}
    assert (devices["nnapi:npu"], devices["nnapi:nnapi-reference"]) == ("accelerator", "cpu")
    result = vendor.start("inspect", model, "--nnapi_accelerator_name=dsp")
    assert result.returncode == 1
    assert b"unknown device 'nnapi:dsp'" in result.stderr
    assert b"nnapi:npu, nnapi:nnapi-reference" in result.stderr


def test_without_a_path_the_system_s_library_is_used(nnferry, vendor, model):
    environment = vendor.environment() | {"LD_LIBRARY_PATH": str(vendor.library().parent)}
    text = nnferry.text("bench", model, *QUICK, "--use_nnapi=true", NPU, env=environment)
    assert "INFO: NNAPI accelerators available: [npu,nnapi-reference]\n" in text
    assert "the model graph will be completely executed by the delegate" in text


def test_options_reach_the_vendor(vendor, model):
    vendor.json("bench", model, *QUICK, NPU)
    for name in ["relax", "preference", "priority", "cache", "burst"]:
        assert vendor.calls(name) == []
    assert (len(vendor.calls("execution")), len(vendor.calls("compute"))) == (1, 4)
    assert vendor.calls("shared") == [str(32 * 3 * 3 * 32 * 4)] * 3

    flags = ["--nnapi_execution_preference=low_power", "--nnapi_execution_priority=high"]
    flags += ["--nnapi_allow_fp16=true", "--nnapi_use_burst_mode=true"]
    vendor.json("bench", model, *QUICK, NPU, *flags)
    assert (vendor.calls("preference"), vendor.calls("priority")) == (["0"], ["110"])
    assert set(vendor.calls("relax")) == {"true"}
    assert (len(vendor.calls("burst")), vendor.calls("compute")) == (4, [])


def test_the_vendor_s_token_follows_the_content_and_not_only_the_user_s_token(nnferry, vendor):
    def token(content, *flags):
        cache = ["--delegate_serialize_dir=cache", "--delegate_serialize_token=same"]
        vendor.json("bench", nnferry.write("m.tflite", content), *QUICK, NPU, *cache, *flags)
        folder, token = vendor.calls("cache")[0].split()
        assert (nnferry.folder / folder).is_dir()
        return token

    def softmax(beta):
        model = Model()
        model.output(
            model.apply("SOFTMAX", [model.input([2, 3])], options=options("Softmax", beta=beta))
        )
        return model.build()

    tokens = [token(convolutions(2)), token(convolutions(2, nudge=1))]
    tokens += [token(convolutions(2, batch=2)), token(convolutions(2), "--nnapi_allow_fp16")]
    tokens += [token(softmax(1.0)), token(softmax(2.0))]
    assert len(set(tokens)) == len(tokens)
    assert token(convolutions(2)) == tokens[0]


def test_the_nnapi_reference_runs_only_when_named_or_allowed(vendor, model):
    vendor.json("inspect", model)
    assert set(vendor.calls("device")) == {"npu"}
    report = vendor.json("inspect", model, "--nnapi_accelerator_name=nnapi-reference")
    assert set(devices_of(report)) == {"nnapi:nnapi-reference"}
    report = vendor.json(
        "inspect",
        model,
        "--device_type=cpu",
        "--device=nnapi",
        "--disable_nnapi_cpu=0",
        refuse=TANH,
    )
    assert [each["device"] for each in report["nodes"][1]["refusals"]] == [
        "nnapi:npu",
        "nnapi:nnapi-reference",
    ]


def test_flag_order_decides_who_chooses_first(nnferry, vendor, model):
    bench = ["bench", model, *QUICK, NPU]
    assert vendor.json(*bench, "--use_xnnpack=true", "--use_nnapi=true")["device"] == "cpu"
    assert vendor.json(*bench, "--use_nnapi=true", "--use_xnnpack=true")["device"] == "nnapi:npu"


def test_a_device_that_takes_every_other_operator_is_chosen_only_if_transfers_are_cheap(
    nnferry, vendor
):
    # The idle vendor computes in no time, so only its transfers can count against it.
    model = nnferry.write("m.tflite", convolutions(2, channels=384, between="TANH", batch=8))
    inspect, alternating = ["inspect", model, "--num_threads=1"], ["nnapi:npu", "cpu"] * 2
    costly = {"refuse": TANH, "idle": 1, "byte_ns": 30}
    report = vendor.json(*inspect, **costly)
    assert devices_of(report) == ["cpu"] * 4
    assert "transfers included" in report["nodes"][0]["refusals"][0]["reason"]
    assert devices_of(vendor.json(*inspect, NPU, **costly)) == alternating
    assert devices_of(vendor.json(*inspect, refuse=TANH, idle=1)) == alternating


def test_bench_tells_how_much_the_vendor_ran(vendor, model):
    text = vendor.start(
        "bench", model, *QUICK, NPU, "--max_delegated_partitions=2", refuse=TANH
    ).stdout.decode()
    assert "partially executed by the delegate w/ 2 delegate kernels" in text
    text = vendor.start("bench", model, *QUICK, NPU, refuse=f"{TANH},{CONV_2D}").stdout.decode()
    assert text.startswith("device: cpu (")
    assert "will not be executed by the delegate" in text


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"fail_compile": 2}, "compile: ANeuralNetworksCompilation_finish gave OP_FAILED"),
        ({"fail_run": 2}, "run: ANeuralNetworksExecution_compute gave DEAD_OBJECT"),
        ({"fail_run": 2, "good_runs": 2}, "run: ANeuralNetworksExecution_compute gave DEAD_OBJECT"),
    ],
)
def test_a_failing_partition_falls_back_with_the_right_answer(nnferry, vendor, model, fault, cause):
    bench = ["bench", model, *QUICK, NPU, "--input=x.npy", "--output_filepath=y", "--json"]
    result = vendor.start(*bench, refuse=TANH, **fault)
    moved = "moving node 2 (CONV_2D) from nnapi:npu to cpu"
    assert result.stderr.decode() == f"nnferry: warning: {moved}: it failed to {cause}\n"
    assert json.loads(result.stdout)["placement"][0] == {
        "device": "nnapi:npu",
        "nodes": 2,
        "partitions": 2,
    }
    assert_right(nnferry, np.fromfile(nnferry.folder / "y", np.float32))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"refuse": TANH}, b"require_full_delegation: node 1 (TANH) on nnapi:npu"),
        ({"fail_compile": 1}, b"OP_FAILED"),
        ({"fail_run": 1}, b"DEAD_OBJECT"),
    ],
)
def test_with_full_delegation_nothing_falls_back(vendor, model, fault, cause):
    result = vendor.start("bench", model, *QUICK, NPU, "--require_full_delegation", **fault)
    assert result.returncode == 1
    assert cause in result.stderr


def test_verify_names_the_one_convolution_in_twenty_that_is_perturbed(nnferry, vendor):
    verify = ["verify", nnferry.write("m.tflite", convolutions(20)), "--device=nnapi:npu"]
    assert vendor.json(*verify)["first_divergence"] is None
    result = vendor.start(*verify, "--json", perturb=13 / 64)
    report = json.loads(result.stdout)
    assert result.returncode == 1
    assert [layer["node"] for layer in report["layers"] if layer["diverges"]] == [
        "node 13 (CONV_2D)"
    ]
    text = vendor.start(*verify, perturb=13 / 64).stdout.decode()
    assert text.splitlines()[-1].startswith("first divergence: node 13 (CONV_2D) on nnapi:npu")
    assert b"runs no node" in vendor.start(*verify, refuse=CONV_2D).stderr


def test_the_feature_level_is_respected_and_refusals_name_the_operand(nnferry, vendor):
    model = Model()
    signed = Type("int8", 0.1, 0)
    model.output(model.apply("HARD_SWISH", [model.input([4])]))
    model.output(model.apply("RELU", [model.input([4], signed, name="bytes")], signed))
    inspect = ["inspect", nnferry.write("m.tflite", model.build()), NPU, "--execution_priority=low"]
    assert devices_of(vendor.json(*inspect, level=30)) == ["nnapi:npu"] * 2
    assert (str(HARD_SWISH) in vendor.calls("operation"), vendor.calls("priority")) == (
        True,
        ["90"],
    )

    report = vendor.json(*inspect, level=29)
    assert (str(HARD_SWISH) in vendor.calls("operation"), vendor.calls("priority")) == (False, [])
    assert devices_of(report) == ["cpu", "nnapi:npu"]
    assert report["nodes"][0]["refusals"][0]["reason"] == (
        "input 0 ('bytes'), which is quantised int8, needs feature level 4, and the device has 3"
    )


def test_missing_symbols_are_done_without_or_named(nnferry, vendor, model):
    flags = ["--input=x.npy", "--device=nnapi:default", "--require_full_delegation"]
    flags += ["--use_burst_mode", "--allow_fp16", "--cache_dir=c", "--execution_priority=low"]
    old = ["--nnapi_library_path", vendor.library("_level_1")]
    assert_right(nnferry, nnferry.output(model, *flags, *old, env=vendor.environment()))
    assert (vendor.calls("start"), vendor.calls("shared")) == ([""], [])
    line = nnferry.error("devices", "--nnapi_library_path", vendor.library("_broken"))
    assert "has no ANeuralNetworksCompilation_finish" in line


@pytest.mark.parametrize(("dynamic", "compilations"), [("false", 2), ("true", 1)])
def test_dynamic_dimensions_keep_one_compilation_for_all_batches(
    nnferry, vendor, dynamic, compilations
):
    content = convolutions(2, between="TANH", batch=None)
    run = [
        "run",
        nnferry.write("m.tflite", content),
        "--input",
        nnferry.write("x.npy", image(batch=3)),
    ]
    vendor.json(*run, NPU, "--output=out", f"--nnapi_allow_dynamic_dimensions={dynamic}")
    assert (len(vendor.calls("compile")), len(vendor.calls("compute"))) == (compilations, 1)
    assert_agree([np.load(nnferry.folder / "out/0.npy")], invoke(litert(content), [image(batch=3)]))


def test_the_delegate_drives_it_through_changes_of_shape(vendor, with_delegate, monkeypatch):
    monkeypatch.setenv("TEST_VENDOR", vendor.environment()["TEST_VENDOR"])
    content = convolutions(2, between="TANH", batch=None)
    interpreter = with_delegate(
        content,
        nnapi_support_library_path=str(vendor.library()),
        nnapi_accelerator_name="npu",
        allow_dynamic_dimensions="true",
        require_full_delegation="true",
    )
    for inputs in [image(batch=1)], [image(batch=3)], [image(batch=1)]:
        assert_agree(invoke(interpreter, inputs), invoke(litert(content), inputs))
    assert len(vendor.calls("compute")) == 3
    assert len(vendor.calls("compile")) == 1


# Negates two floats on the named device, through the library that it is given.
NNAPI_CLIENT = """
import ctypes as c, sys
api = c.CDLL(sys.argv[1], c.RTLD_GLOBAL)
def call(name, *arguments):
    assert getattr(api, "ANeuralNetworks" + name)(*arguments) == 0, name
def make(name, *arguments):
    made = c.c_void_p()
    call(name, *arguments, c.byref(made))
    return made
class Operand(c.Structure):
    _fields_ = [("code", c.c_int), ("rank", c.c_int), ("dims", c.c_void_p), ("rest", c.c_int64)]
count, zero, one, two = (c.c_uint32(n) for n in (0, 0, 1, 2))
call("_getDeviceCount", c.byref(count))
devices = [make("_getDevice", i) for i in range(count.value)]
names = [c.string_at(make("Device_getName", device)).decode() for device in devices]
model = make("Model_create")
for _ in range(2):
    call("Model_addOperand", model, c.byref(Operand(3, 1, c.addressof(two))))
call("Model_addOperation", model, 67, 1, c.byref(zero), 1, c.byref(one))
call("Model_identifyInputsAndOutputs", model, 1, c.byref(zero), 1, c.byref(one))
call("Model_finish", model)
device = devices[names.index(sys.argv[2])]
compilation = make("Compilation_createForDevices", model, c.byref(device), 1)
call("Compilation_finish", compilation)
execution, x, y = make("Execution_create", compilation), (c.c_float * 2)(1, -2), (c.c_float * 2)()
call("Execution_setInput", execution, 0, None, x, c.c_size_t(8))
call("Execution_setOutput", execution, 0, None, y, c.c_size_t(8))
print(api.ANeuralNetworksExecution_compute(execution), list(y))
"""


@pytest.mark.parametrize("route", ["nnapi_library_path", "nnapi_support_library_path"])
def test_our_nnapi_library_drives_itself_or_its_namesake(vendor, build_dir, route):
    ours = build_dir / "lib" / "libneuralnetworks.so"

    def client(library, device, **settings):
        environment = vendor.environment(**settings) | {"NNFERRY_OPTIONS": f"{route}={library}"}
        command = [sys.executable, "-c", NNAPI_CLIENT, ours, device]
        return subprocess.check_output(command, env=environment, timeout=60, text=True)

    assert client(ours, "nnapi:cpu") == "0 [-1.0, 2.0]\n"
    assert client(vendor.library(), "nnapi:npu") == "0 [-1.0, 2.0]\n"
    assert (vendor.calls("compile"), vendor.calls("compute")) == ([""], [""])
    # A device that is named through the API never falls back.
    assert not client(vendor.library(), "nnapi:npu", fail_run=1).startswith("0")
