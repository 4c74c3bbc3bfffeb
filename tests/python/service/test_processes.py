"""Each interface in a long-lived process. tests/cpp/service has the C++ API's cases."""

import ctypes
import gc
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from bench import nnapi_client as nnapi
from support import nnrt
from support.chains import convolutions, image
from support.runtimes import invoke

X = np.float32([1, -2, 3])


def holdings():
    """Threads, descriptors and mappings, and the bytes that malloc has given out."""
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = type(
        "Info", (ctypes.Structure,), {"_fields_": [("of", ctypes.c_size_t * 10)]}
    )
    counts = [len(list(Path("/proc/self", each).iterdir())) for each in ("task", "fd")]
    shared = Path("/proc/self/maps").read_text().count("memfd:")
    return [*counts, shared], mallinfo().of[4] + mallinfo().of[7]


@pytest.fixture
def assert_flat(full):
    def assert_flat(cycle):
        for _ in range(50):
            cycle()
        counts, size = holdings()
        for _ in range(5000 if full else 200):
            cycle()
        assert holdings()[0] == counts
        assert holdings()[1] - size < 64 << 10

    return assert_flat


def test_delegate_cycles(with_delegate, assert_flat):
    content, inputs = convolutions(2, channels=8), [image(8)]
    assert_flat(lambda: invoke(with_delegate(content, require_full_delegation="true"), inputs))


def test_nnapi_cycles(build_dir, assert_flat):
    api, kind = nnapi.Library(build_dir / "lib/libneuralnetworks.so"), nnapi.Type(np.float32, [3])

    def cycle():
        model = nnapi.Model(api)
        model.finish(model.add("NEG", [model.input(kind)], kind))
        assert np.array_equal(nnapi.Compiled(model).run([X])[0], -X)

    assert_flat(cycle)


def test_nnrt_cycles(nnrt_library, assert_flat):
    library = nnrt.Library(nnrt_library)

    def cycle():
        model = nnrt.Model(library)
        x, y = model.tensor(X), model.tensor(X)
        model.operation("NEG", [x], [y])
        executor = model.finish([x], [y]).executor()
        assert np.array_equal(library.run(executor, [X], [X])[0], -X)
        library.Executor_Destroy(ctypes.byref(executor))
        library.Model_Destroy(ctypes.byref(model.handle))

    assert_flat(cycle)


FORKING = """
import os, sys
from support.chains import *
from support.compare import assert_agree
from support.runtimes import *
delegate, api, library = sys.argv[1:]
content = convolutions(2)
expected = invoke(litert(content), [image()])
options = {f"{api}_library_path": library, "device": f"{api}:cpu"}
strict = delegated(delegate, content, **options, require_full_delegation="true")
lenient = delegated(delegate, content, **options)
for each in strict, lenient:
    invoke(each, [image()])
if os.fork() == 0:
    assert_agree(invoke(lenient, [image()]), expected)
    try:
        invoke(strict, [image()])
    except RuntimeError as error:
        print(error)
else:
    assert os.wait()[1] == 0
    assert_agree(invoke(strict, [image()]), expected)
"""


@pytest.mark.parametrize(
    ("api", "name"), [("nnapi", "libneuralnetworks.so"), ("nnrt", "libneural_network_runtime.so")]
)
def test_a_child_of_fork_leaves_the_vendor_to_its_parent(delegate_library, build_dir, api, name):
    command = [sys.executable, "-c", FORKING, delegate_library, api, build_dir / "lib" / name]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert b"was opened before fork()" in subprocess.check_output(command, env=environment)
