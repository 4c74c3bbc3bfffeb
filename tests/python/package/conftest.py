"""The wheel in a new environment, and the build installed under a prefix."""

import importlib
import sys

import pytest

from support.installed import Environment, printed


@pytest.fixture(scope="session")
def wheel(build_dir):
    found = list(build_dir.glob("dist/*.whl"))
    assert len(found) == 1, f"{build_dir}/dist must hold one wheel: run scripts/wheel"
    return found[0]


@pytest.fixture(scope="session")
def environment(wheel, tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("venv"))
    environment.install("--no-index", "--no-deps", wheel)
    environment.borrow_test_packages()
    return environment


@pytest.fixture(scope="session")
def package(environment):
    """The module `nnferry`, from the wheel."""
    sys.path.append(str(environment.site))
    return importlib.import_module("nnferry")


@pytest.fixture(scope="session")
def prefix(build_dir, tmp_path_factory):
    """It is moved once it is installed."""
    folder = tmp_path_factory.mktemp("install")
    printed("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture
def only_if_full(full):
    if not full:
        pytest.skip("it is slow: give --full")
