"""Where the tests find the build and the optional corpus, and how they run a model."""

import functools
import os
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

from support import seeds
from support.command import Command
from support.compare import CLOSE, EXACT, assert_agree
from support.runtimes import DEVICES, REFERENCE_KERNELS, delegated, invoke, litert, run_command

REPOSITORY = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run slow suites whole, not sampled")


def built(path):
    if not path.exists():
        pytest.fail(f"{path} is missing: run scripts/build, or set NNFERRY_BUILD_DIR")
    return path


@pytest.fixture(scope="session")
def full(request):
    return request.config.getoption("--full")


@pytest.fixture(scope="session")
def build_dir():
    return built(Path(os.environ.get("NNFERRY_BUILD_DIR", REPOSITORY / "build")).resolve())


@pytest.fixture(scope="session")
def delegate_library(build_dir):
    return built(build_dir / "lib" / "libnnferry_delegate.so")


@pytest.fixture(scope="session")
def nnrt_library(build_dir):
    return built(build_dir / "lib" / "libneural_network_runtime.so")


@pytest.fixture(scope="session")
def nnferry_command(build_dir):
    return built(build_dir / "bin" / "nnferry")


@pytest.fixture(scope="session")
def corpus():
    """The folder that holds `models/`."""
    folder = os.environ.get("NNFERRY_CORPUS")
    if not folder:
        pytest.skip("NNFERRY_CORPUS is not set")
    return Path(folder).resolve()


def pytest_make_parametrize_id(val):
    """Names element types and shapes in the ids of tests."""
    if isinstance(val, tuple):
        return "x".join(map(str, val)) or "scalar"
    return val.dtype if isinstance(getattr(val, "dtype", None), str) else None


@pytest.fixture(autouse=bool(seeds.FOLDER))
def keep_seeds(tmp_path):
    yield
    seeds.keep_files(tmp_path)
    seeds.NNAPI.finish()
    seeds.NNRT.finish()


@pytest.fixture
def rng(request):
    """Seeded by the test's name, so that a test draws the same numbers when it runs alone."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture
def with_delegate(delegate_library):
    return functools.partial(delegated, delegate_library)


@pytest.fixture
def nnferry(nnferry_command, tmp_path):
    return Command(nnferry_command, tmp_path)


@pytest.fixture
def run_file(nnferry_command, tmp_path):
    return functools.partial(run_command, nnferry_command, tmp_path)


@pytest.fixture
def check(with_delegate, run_file, build_dir, nnrt_library, capfd):
    """Runs a Case on each device, as a delegate and from a file, and compares it with LiteRT."""

    def check(case, tolerance=CLOSE, kernels=REFERENCE_KERNELS, expected=None):
        content = case.model.build()
        if expected is None:
            expected = invoke(litert(content, kernels), case.inputs)
        integers = {}
        for device in DEVICES:
            interpreter = with_delegate(content, device=device, require_full_delegation="true")
            outputs = invoke(interpreter, case.inputs)
            assert_agree(outputs, expected, tolerance, f"the delegate on {device}")
            from_file = run_file(content, case.inputs, device)
            assert_agree(from_file, outputs, EXACT, f"the file against the delegate, on {device}")
            integers[device] = [output for output in outputs if output.dtype.kind not in "fc"]
        assert_agree(integers["cpu"], integers["reference"], EXACT, "cpu against reference")
        # Whatever can be put in NNAPI's terms goes through our own library, as a vendor's.
        library = str(build_dir / "lib" / "libneuralnetworks.so")
        options = {"nnapi_library_path": library, "device": "nnapi:cpu", "log_placement": "true"}
        outputs = invoke(with_delegate(content, **options), case.inputs)
        assert_agree(outputs, expected, tolerance, "the delegate on a vendor's NNAPI")
        assert "ANeuralNetworks" not in capfd.readouterr().err
        options = {
            "nnrt_library_path": str(nnrt_library),
            "device": "nnrt:cpu",
            "log_placement": "true",
        }
        outputs = invoke(with_delegate(content, **options), case.inputs)
        assert_agree(outputs, expected, tolerance, "the delegate on a vendor's NNRT")
        assert not re.search("OH_NN|the device does not support", capfd.readouterr().err)

    return check
