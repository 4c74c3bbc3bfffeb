"""Runs the examples of the README and the manual."""

import re
import shutil

import numpy as np
import pytest

from bench.builder import INT32, Model, options
from support.installed import EXAMPLES, PAGES, REPOSITORY, printed

# These would configure the build again, or take minutes. CI runs the scripts or what they call,
# and test_wheel.py and test_ray.py have the rest.
SLOW = re.compile(r"^(scripts/|.*pip install|python examples/ray_classify).*", re.MULTILINE)
CPP_PROGRAM = """
#include <iostream>
#include <nnferry/model.h>
int Complain(const std::string& message) {{ return std::cerr << message, 1; }}
int main() {{ {} }}
"""


def blocks(page, language):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    assert {kind for kind, _ in found} <= {"", "text", "sh", "python", "cpp", "cmake"}
    return [code for kind, code in found if kind == language]


def each_page_with(language):
    cases = [pytest.param(blocks(page, language), id=page.stem) for page in PAGES]
    return pytest.mark.parametrize("codes", [case for case in cases if case.values[0]])


def like_bert():
    model = Model()
    inputs = [model.input([1, None], INT32, name) for name in ("input_ids", "attention_mask")]
    model.output(model.apply("MUL", inputs, INT32, options("Mul")))
    model.signature("serving_default", model)
    for index in inputs:  # As TensorFlow's converter names them.
        model[index].name = f"serving_default_{model[index].name}:0"
    return model.build()


@pytest.fixture
def folder(tmp_path, build_dir):
    """Like a checkout, with stand-ins for the reader's own files."""
    for name in "examples", "include":
        (tmp_path / name).symlink_to(REPOSITORY / name)
    (tmp_path / "build").symlink_to(build_dir)
    (tmp_path / "pictures").mkdir()
    for name, original in [
        ("model.tflite", "shapes.tflite"),
        ("labels.txt", "shapes_labels.txt"),
        ("photo.jpg", "green_triangle.png"),
        ("pictures/first.png", "green_triangle.png"),
    ]:
        shutil.copy(EXAMPLES / original, tmp_path / name)
    (tmp_path / "bert.tflite").write_bytes(like_bert())
    for name in "ids", "mask":
        np.save(tmp_path / name, np.int32([[1, 1, 0]]))
    return tmp_path


@each_page_with("python")
def test_python_examples(environment, folder, codes):
    environment.run("\n".join(codes), cwd=folder)


@each_page_with("sh")
def test_shell_examples(environment, folder, codes):
    script = SLOW.sub("", "\n".join(codes).replace("\\\n", " "))
    env = {"HOME": folder, "TOOLS": environment.folder / "bin"}
    printed("bash", "-ec", f'PATH="$TOOLS:$PATH"\n{script}', cwd=folder, env=env)


@each_page_with("cpp")
def test_cpp_examples(folder, codes):
    for code in codes:
        (folder / "main.cc").write_text(CPP_PROGRAM.format(code))
        flags = ["-std=c++20", "-Iinclude", "-Lbuild/lib", "-lnnferry", "-Wl,-rpath,build/lib"]
        printed("c++", "main.cc", *flags, cwd=folder)
        printed("./a.out", cwd=folder)


@each_page_with("cmake")
def test_cmake_examples_are_from_the_project_that_is_built(codes):
    project = (EXAMPLES / "cmake" / "CMakeLists.txt").read_text()
    assert {*"".join(codes).splitlines()} <= {*project.splitlines()}
