"""Where the tests find the build and the optional model corpus."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]

pytest.register_assert_rewrite("support")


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
def nnferry_command(build_dir):
    return built(build_dir / "bin" / "nnferry")


@pytest.fixture(scope="session")
def corpus():
    """The folder that holds `models/`."""
    folder = os.environ.get("NNFERRY_CORPUS")
    if not folder:
        pytest.skip("NNFERRY_CORPUS is not set")
    return Path(folder).resolve()
