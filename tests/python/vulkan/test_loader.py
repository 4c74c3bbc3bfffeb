"""When the Vulkan loader is opened, and what works without it."""

from pathlib import Path

import pytest

from support.models import EXAMPLES

RUN = ("run", EXAMPLES / "shapes.tflite", "--input", EXAMPLES / "green_triangle.png")


def test_the_loader_is_opened_only_for_a_gpu_or_a_list(nnferry, monkeypatch):
    monkeypatch.setenv("LD_DEBUG", "files")
    assert b"libvulkan" not in nnferry.start(*RUN).stderr
    assert b"libvulkan.so.1" in nnferry.start("devices").stderr


def test_the_validation_layers_are_installed(nnferry, validated, monkeypatch):
    monkeypatch.setenv("VK_LOADER_DEBUG", "layer")
    assert b'Insert instance layer "VK_LAYER_KHRONOS_validation"' in nnferry.start("devices").stderr


@pytest.mark.parametrize("missing", ["loader", "driver"])
def test_without_vulkan_the_rest_works(nnferry, missing, tmp_path, monkeypatch):
    if missing == "loader":
        nnferry.write("libvulkan.so.1", b"")
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    else:
        monkeypatch.setenv("VK_ICD_FILENAMES", str(tmp_path / "absent.json"))
    assert "vulkan" not in nnferry.text("devices")
    assert "device: cpu" in nnferry.text(*RUN, "--device", "auto")
    assert "unknown device 'vulkan:0'" in nnferry.error(*RUN, "--device", "vulkan:0")


def test_a_software_driver_runs_only_when_named(nnferry, monkeypatch):
    lavapipe = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    monkeypatch.setenv("VK_ICD_FILENAMES", str(lavapipe))
    assert "device: cpu" in nnferry.text(*RUN, "--device", "auto")
    assert "no device is of type gpu" in nnferry.error(*RUN, "--device_type", "gpu")
    assert "device: vulkan:0 (llvmpipe" in nnferry.text(*RUN, "--device", "vulkan:0")
