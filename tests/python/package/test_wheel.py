"""What pip installs."""

import json
import platform
import re
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

import pytest

from support.installed import EXAMPLES, REPOSITORY, Environment, printed

MODEL = EXAMPLES / "shapes.tflite"
BY_MODEL_AND_DELEGATE = """
import sys, numpy, nnferry
pixels = numpy.random.default_rng(0).random((1, 32, 32, 3), "float32")
ours = nnferry.Model(sys.argv[1])(pixels)
assert not [name for name in sys.modules if "litert" in name]

from ai_edge_litert.interpreter import Interpreter
for delegates in [], [nnferry.delegate(require_full_delegation=True)]:
    interpreter = Interpreter(sys.argv[1], experimental_delegates=delegates)
    interpreter.allocate_tensors()
    interpreter.set_tensor(interpreter.get_input_details()[0]["index"], pixels)
    interpreter.invoke()
    theirs = interpreter.get_tensor(interpreter.get_output_details()[0]["index"])
    numpy.testing.assert_allclose(ours, theirs, atol=1e-5)
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libnnferry" in line})
"""
# Of those that manylinux lets a wheel leave to the system.
SYSTEM_LIBRARY = re.compile(r"lib(c|m|gcc_s|stdc\+\+|z)\.so|ld-linux")


def assert_runs_the_example(environment):
    files = ["--input", EXAMPLES / "green_triangle.png", "--labels", EXAMPLES / "shapes_labels.txt"]
    report = printed(environment.folder / "bin" / "nnferry", "run", MODEL, *files, "--json")
    assert json.loads(report)["classes"][0][0]["label"] == "green triangle"
    (library,) = environment.run(BY_MODEL_AND_DELEGATE, MODEL).split()
    assert Path(library).is_relative_to(environment.folder)


def test_the_wheel_runs_the_example_in_three_ways(environment):
    assert_runs_the_example(environment)


def test_the_wheel_needs_only_numpy(environment):
    (installed,) = distributions(path=[str(environment.site)])
    assert [each for each in installed.requires if "extra" not in each] == ["numpy>=1.24"]
    folder = environment.site / "nnferry"
    binaries = [*folder.glob("*.so"), *folder.glob("bin/*"), *folder.glob("lib/*")]
    assert len(binaries) == 7
    for binary in binaries:
        for name, path in re.findall(r"(\S+) => (\S+)", printed("ldd", binary)):
            assert SYSTEM_LIBRARY.match(name) or Path(path).is_relative_to(environment.site), name


def test_the_tag_is_the_oldest_that_the_c_library_allows(wheel):
    # Whatever is linked with glibc 2.34 or later needs 2.34's __libc_start_main.
    on_debian_12 = (platform.libc_ver()[1], platform.machine()) == ("2.36", "x86_64")
    assert ("manylinux_2_34_" if on_debian_12 else "manylinux_2_") in wheel.name


def test_the_command_keeps_its_status_and_version(environment, package):
    command = environment.folder / "bin" / "nnferry"
    assert printed(command, "--version") == f"nnferry {package.__version__}\n"
    assert subprocess.run([command, "--unheard"], capture_output=True).returncode == 2


def test_a_type_checker_sees_the_types(environment, tmp_path):
    code = "import nnferry; reveal_type(nnferry.Model('m').inputs[0].shape)"
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", environment.python]
    assert "tuple[int, ...] | None" in printed(*mypy, "-c", code, cwd=tmp_path)


@pytest.mark.usefixtures("only_if_full")
@pytest.mark.parametrize("kind", ["sdist", "git"])
def test_an_install_from_source(build_dir, tmp_path, kind):
    source = f"git+file://{REPOSITORY}"
    if kind == "sdist":
        tools = build_dir / "wheel-tools" / "bin" / "python"
        printed(tools, "-m", "build", "--sdist", "--no-isolation", "-o", tmp_path, REPOSITORY)
        (source,) = tmp_path.glob("*.tar.gz")
    environment = Environment(tmp_path / "venv")
    environment.install("--no-cache-dir", source)
    environment.borrow_test_packages()
    assert_runs_the_example(environment)
