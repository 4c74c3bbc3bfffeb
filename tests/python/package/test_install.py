"""What `cmake --install` and CPack make, as other projects use it."""

import re
import shlex
import subprocess

import pytest

from support.installed import EXAMPLES, REPOSITORY, printed

MODEL = EXAMPLES / "shapes.tflite"
PROGRAMS = {
    "run_model": ("c++ -std=c++20", "cc", "nnferry", "scores: 12 float32 values from cpu\n"),
    "nnapi_add": ("cc", "c", "neuralnetworks", "11 0 3.5 4\n"),
    "nnrt_dense": ("cc", "c", "neural_network_runtime", "3 0 13.5\n"),
}


@pytest.fixture
def libraries(prefix):
    (library,) = prefix.rglob("libnnferry.so")
    return library.parent


def test_a_cmake_project_finds_the_package(prefix, tmp_path):
    printed("cmake", "-S", EXAMPLES / "cmake", "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    printed("cmake", "--build", tmp_path)
    for name, (*_, expected) in PROGRAMS.items():
        assert printed(tmp_path / name, MODEL) == expected
        assert f"=> {prefix}" in printed("ldd", tmp_path / name)


@pytest.mark.parametrize("name", PROGRAMS)
def test_one_line_builds_with_pkg_config(libraries, tmp_path, name):
    compiler, suffix, module, expected = PROGRAMS[name]
    source = shlex.quote(f"{EXAMPLES / name}.{suffix}")
    env = {"PKG_CONFIG_PATH": libraries / "pkgconfig", "LD_LIBRARY_PATH": libraries}
    line = f"{compiler} {source} $(pkg-config --cflags --libs {module})"
    printed("sh", "-c", line, env=env, cwd=tmp_path)
    assert printed(tmp_path / "a.out", MODEL, env=env) == expected


def test_making_the_wheel_leaves_the_install_alone(wheel, prefix):
    assert {each.name for each in prefix.iterdir()} == {"bin", "include", "lib", "share"}


def test_only_the_core_has_a_version(libraries):
    names = {
        re.search(r"soname: \[(.*)\]", printed("readelf", "--dynamic", library))[1]
        for library in libraries.glob("*.so")
    }
    unversioned = ["nnferry_delegate", "neuralnetworks", "neural_network_core"]
    unversioned += ["neural_network_runtime"]
    assert names == {"libnnferry.so.0.1", *(f"lib{name}.so" for name in unversioned)}


def test_nothing_looks_for_libraries_in_the_working_folder(prefix, libraries, nnferry_command):
    for binary in nnferry_command, prefix / "bin" / "nnferry", *libraries.glob("*.so"):
        (path,) = re.findall(r"runpath: \[(.*)\]", printed("readelf", "--dynamic", binary))
        assert all(entry.startswith(("$ORIGIN", "/")) for entry in path.split(":")), binary


def test_the_deb_runs_and_names_what_it_needs(build_dir, tmp_path):
    printed("cpack", "--config", build_dir / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (deb,) = tmp_path.glob("nnferry_*.deb")
    needed = printed("dpkg-deb", "--field", deb, "Depends")
    assert all(name in needed for name in ["libc6", "libfmt", "libexpected-dev"])
    printed("dpkg-deb", "--raw-extract", deb, tmp_path / "root")
    assert "ldconfig" in (tmp_path / "root/DEBIAN/triggers").read_text()
    assert printed(tmp_path / "root/usr/bin/nnferry", "devices").startswith("cpu")


def test_a_build_without_its_libraries_says_what_to_install(tmp_path):
    hidden = [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}", "-DPKG_CONFIG_EXECUTABLE=/bin/false"]
    kinds = ["PACKAGE", "INCLUDE", "LIBRARY"]
    hidden += [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in kinds]
    command = ["cmake", "-S", REPOSITORY, "-B", tmp_path, *hidden]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    advised = re.search("apt-get install (.*)", result.stderr)[1].split()
    listed = (REPOSITORY / "scripts" / "packages.txt").read_text()
    assert {*advised} == {"pkgconf", *re.findall(r"^build (\S+-dev)$", listed, re.MULTILINE)}
