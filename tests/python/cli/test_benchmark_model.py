"""`nnferry bench` with the flags of LiteRT's benchmark_model, and the lines that it prints."""

import os
import pty
import re
import subprocess

import numpy as np
import pytest

from bench.builder import INT32, Model

QUICK = ["--min_secs=0", "--warmup_min_secs=0"]
NUMBER = r"[\d.e+]+"


@pytest.fixture
def bench(nnferry):
    """A model whose outputs are -a and -b, and whose signature "other" gives abs(x)."""
    model = Model()
    for name, type in [("a:0", INT32), ("b", INT32)]:
        model.output(model.apply("NEG", [model.input([2], type, name)], type))
    other = model.subgraph()
    other.output(other.apply("ABS", [other.input([3], name="x")]))
    model.signature("other", other)
    return ["bench", f"--graph={nnferry.write('m.tflite', model.build())}", *QUICK]


def outputs(nnferry, *arguments, dtype=np.int32):
    nnferry.text(*arguments, "--output_filepath=out.bin")
    return np.fromfile(nnferry.folder / "out.bin", dtype)


def test_the_lines_that_scripts_read(nnferry, bench):
    flags = ["--num_runs=7", "--warmup_runs=3", "--report_peak_memory_footprint=true"]
    phase = r"first=\d+ curr=\d+ min=\d+ max=\d+ avg={0} std=\d+ p5=\d+ median=\d+ p95=\d+"
    patterns = [
        f"count=3 {phase}",
        f"count=7 {phase}",
        r"Inference timings in us: Init: \d+, First inference: \d+, "
        r"Warmup \(avg\): {0}, Inference \(avg\): {0}",
        r"Memory footprint delta from the start of the tool \(MB\): init={0} overall={0}",
        r"Overall peak memory footprint \(MB\) via periodic monitoring: {0}",
    ]
    lines = re.findall("^INFO: (.*)", nnferry.text(*bench, *flags), re.MULTILINE)
    for pattern, line in zip(patterns, lines, strict=True):
        assert re.fullmatch(pattern.format(NUMBER), line), line


def test_inputs_take_their_shapes_ranges_and_files(nnferry, bench):
    nnferry.write("a.dat", np.int32([1, 2, 3]).tobytes())
    layers = ["--input_layer=a:0,b", "--input_layer_shape=3:2,50"]
    layers += ["--input_layer_value_files=a::0:a.dat", "--input_layer_value_range=b,4,6"]
    values = outputs(nnferry, *bench, *layers)
    assert values[:3].tolist() == [-1, -2, -3]
    assert (len(values[3:]), set(values[3:])) == (100, {-4, -5, -6})


def test_names_that_the_model_lacks_go_by_position(nnferry, bench):
    layers = ["--input_layer=p,q", "--input_layer_shape=1:3"]
    layers += ["--input_layer_value_range=p,7,7:q,2,2"]
    assert outputs(nnferry, *bench, *layers).tolist() == [-7, -2, -2, -2]


def test_a_signature_is_chosen_by_its_key(nnferry, bench):
    flags = ["--signature_to_run_for=other", "--input_layer_value_range=x,-2,-2"]
    assert outputs(nnferry, *bench, *flags, dtype=np.float32).tolist() == [2, 2, 2]


def test_the_first_of_a_repeated_flag_counts_and_an_empty_one_does_not(nnferry, bench):
    flags = ["--num_runs=2", "--num_runs=9", "--nnapi_accelerator_name=", "--device=reference"]
    report = nnferry.json(*bench, *flags, "--device=cpu", "--num_threads=-1", "--use_xnnpack=false")
    assert (report["runs"], report["device"]) == (2, "reference")


@pytest.mark.parametrize("pace", ["--run_delay=0.05", "--run_frequency=20"])
def test_pauses_between_runs_count_towards_max_secs(nnferry, bench, pace):
    assert nnferry.json(*bench, pace, "--num_runs=1000", "--max_secs=0.2")["runs"] <= 5


def test_our_own_delegate_is_accepted_with_its_options(nnferry, bench, delegate_library):
    flags = [f"--external_delegate_path={delegate_library}"]
    flags += ["--external_delegate_options=device:reference;cache_dir:a:b"]
    assert nnferry.json(*bench, *flags)["device"] == "reference"


def test_a_switch_may_stand_alone_before_the_model(nnferry, bench):
    assert (
        nnferry.json("bench", "--low_memory", "m.tflite", "--allow_fp16", "false", *QUICK)["runs"]
        == 50
    )


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (
            ["--nnapi_accelerator_name=x"],
            "--nnapi_accelerator_name has no effect without --use_nnapi",
        ),
        (["--use_nnapi=false", "--nnapi_allow_fp16=true"], "--nnapi_allow_fp16 has no effect"),
        (["--disable_nnapi_cpu=false"], "--disable_nnapi_cpu has no effect"),
        (["--nnrt_device_name=x"], "--nnrt_device_name has no effect without --use_nnrt"),
        (["--use_nnapi=yes"], "--use_nnapi: 'yes'"),
        (["--use_nnapi", "--nnapi_execution_priority=top"], "nnapi_execution_priority: 'top'"),
        (["--use_nnapi", "--nnapi_execution_preference=x"], "nnapi_execution_preference: 'x'"),
        (["--use_nnapi", "--nnapi_support_library_path=./gone.so"], "cannot load ./gone.so"),
        (["--use_nnapi", "--nnapi_support_library_path=libm.so.6"], "has no ANeuralNetworks_getSL"),
        (["--max_delegated_partitions=few"], "max_delegated_partitions: 'few'"),
        (["--signature_to_run_for=gone"], "no signature 'gone'; the model has [other]"),
        (["--external_delegate_path=libgpu.so"], "--external_delegate_path"),
        (["--input_layer=b"], "--input_layer_shape has 0"),
        (["--input_layer=c", "--input_layer_shape=1"], "no input 'c'; its inputs are: a:0, b"),
        (["--input_layer=b", "--input_layer_shape=-1"], "--input_layer_shape"),
        (["--input_layer_value_range=b,9,1"], "--input_layer_value_range"),
        (["--input_layer_value_files=b:m.tflite"], "would have 8 bytes"),
    ],
)
def test_wrong_flags_are_reported_by_name(nnferry, bench, flags, cause):
    assert cause in nnferry.error(*bench, *flags)


def test_a_long_run_shows_progress_on_a_terminal(nnferry, bench):
    ours, theirs = pty.openpty()
    command = [nnferry.program, *bench, "--run_delay=0.3", "--num_runs=1000", "--max_secs=60"]
    with subprocess.Popen(command, cwd=nnferry.folder, stderr=theirs) as process:
        os.close(theirs)
        shown = os.read(ours, 200)
        process.kill()
    os.close(ours)
    assert re.search(rb"timing: \d+%, \d+ runs", shown)
