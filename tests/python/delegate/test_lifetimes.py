"""Options, threads, and who may outlive whom."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ai_edge_litert.interpreter import load_delegate

from bench.builder import Model, options
from support.compare import EXACT, assert_agree
from support.operands import noise
from support.runtimes import invoke, litert, partitions

IMAGE = (1, 64, 64, 32)


@pytest.fixture
def conv(rng):
    """A model with enough work to share among threads."""
    model = Model()
    weights = [model.constant(noise(rng, shape).values) for shape in [(32, 3, 3, 32), 32]]
    table = options("Conv2D", strideH=1, strideW=1)
    model.output(model.apply("CONV_2D", [model.input(IMAGE), *weights], options=table))
    return model.build()


@pytest.fixture
def in_new_process(delegate_library, conv, tmp_path):
    """Runs a script that has `library`, `content` and `image`, and returns what it prints."""
    (tmp_path / "model.tflite").write_bytes(conv)
    preamble = (
        "import os, numpy\n"
        "from support.runtimes import *\n"
        f"library, image = {str(delegate_library)!r}, numpy.ones({IMAGE}, 'float32')\n"
        "content = open('model.tflite', 'rb').read()\n"
    )

    def run(script):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-c", preamble + script]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    return run


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("colour", "red", "colour.*num_threads"),
        ("device", "abacus", "abacus.*reference"),
        ("num_threads", "many", "many"),
        ("require_full_delegation", "perhaps", "perhaps.*true"),
    ],
)
def test_a_bad_option_is_named(delegate_library, option, value, cause):
    with pytest.raises(ValueError, match=cause):
        load_delegate(str(delegate_library), {option: value})


def test_one_delegate_serves_interpreters_on_many_threads(delegate_library, conv, rng):
    delegate = load_delegate(str(delegate_library), {"require_full_delegation": "true"})
    images = [noise(rng, (1, 20 + i, 30, 32)).values for i in range(6)]

    def run(image):
        interpreter = litert(conv, experimental_delegates=[delegate], num_threads=2)
        return [invoke(interpreter, [image]) for _ in range(3)][-1]

    with ThreadPoolExecutor(3) as pool:
        for image, outputs in zip(images, pool.map(run, images), strict=True):
            assert_agree(outputs, invoke(litert(conv), [image]))


def test_each_signature_is_delegated(with_delegate):
    model = Model()
    for key, graph in {"NEG": model, "SQUARE": model.subgraph()}.items():
        result = graph.tensor(shape=[2], name="y")
        graph.operator(key, [graph.input([2], name="x")], [result])
        graph.output(result)
        model.signature(key, graph)
    interpreter = with_delegate(model.build(), require_full_delegation="true")
    assert len(partitions(interpreter)) == 1
    x = np.float32([3, 4, 5])
    for key, expected in {"NEG": -x, "SQUARE": x * x}.items():
        assert_agree([interpreter.get_signature_runner(key)(x=x)["y"]], [expected], EXACT)

    model.root.subgraphs[1].operators[0].opcodeIndex = model.code("SKIP_GRAM", 1, custom=False)
    with pytest.raises((ValueError, RuntimeError), match="SKIP_GRAM"):
        with_delegate(model.build(), require_full_delegation="true")


def test_a_delegate_may_be_applied_twice(delegate_library, conv, rng):
    delegate = load_delegate(str(delegate_library))
    inputs = [noise(rng, IMAGE).values]
    interpreter = litert(conv, experimental_delegates=[delegate, delegate])
    assert_agree(invoke(interpreter, inputs), invoke(litert(conv), inputs))


def test_kernels_are_freed_after_their_delegate(in_new_process):
    script = (
        "delegate = load_delegate(library)\n"
        "interpreter = litert(content, experimental_delegates=[delegate])\n"
        "invoke(interpreter, [image])\n"
        "delegate.__del__()\n"
        "del interpreter\n"
        "print('freed')"
    )
    assert in_new_process(script) == "freed"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two processors")
@pytest.mark.parametrize(
    ("host", "own", "starts_workers"), [(1, 0, False), (2, 0, True), (2, 1, False), (1, 2, True)]
)
def test_threads_are_the_interpreters_unless_we_have_our_own(
    in_new_process, host, own, starts_workers
):
    script = (
        "before = len(os.listdir('/proc/self/task'))\n"
        f"delegate = load_delegate(library, {{'num_threads': {own}}})\n"
        f"interpreter = litert(content, experimental_delegates=[delegate], num_threads={host})\n"
        "invoke(interpreter, [image])\n"
        "print(len(os.listdir('/proc/self/task')) > before)"
    )
    assert in_new_process(script) == str(starts_workers)
