"""Runs .tflite and MindSpore Lite models, by itself or inside LiteRT."""

from pathlib import Path

from nnferry import _native
from nnferry._descriptions import Device, Signature, Tensor
from nnferry._model import Model
from nnferry._native import Delegate
from nnferry._options import Option, encode

__all__ = [
    "DELEGATE_LIBRARY",
    "LIBRARY_DIR",
    "NNAPI_LIBRARY",
    "NNRT_CORE_LIBRARY",
    "NNRT_LIBRARY",
    "Delegate",
    "Device",
    "Model",
    "Signature",
    "Tensor",
    "delegate",
    "devices",
]
__version__ = _native.version

LIBRARY_DIR = Path(_native.__file__).parent / "lib"
DELEGATE_LIBRARY = LIBRARY_DIR / "libnnferry_delegate.so"
NNAPI_LIBRARY = LIBRARY_DIR / "libneuralnetworks.so"
NNRT_LIBRARY = LIBRARY_DIR / "libneural_network_runtime.so"
NNRT_CORE_LIBRARY = LIBRARY_DIR / "libneural_network_core.so"


def delegate(**options: Option) -> Delegate:
    """For `experimental_delegates`, in an interpreter of LiteRT or TensorFlow."""
    return Delegate(encode(options))


def devices(**options: Option) -> list[Device]:
    """This machine's devices, with those of the vendors' libraries that the options name."""
    return [Device(**fields) for fields in _native.devices(encode(options))]
