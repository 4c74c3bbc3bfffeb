"""A client of an NNAPI library, for benchmarks and tests."""

import ctypes
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.runners import Array

HEADER = Path(__file__).resolve().parents[1] / "include/android/NeuralNetworksTypes.h"
CODES = {
    name: int(value)
    for name, value in re.findall(r"ANEURALNETWORKS_(\w+) = (\d+)", HEADER.read_text())
}
RESULTS = list(CODES)
TENSOR_TYPES = {
    "float32": "TENSOR_FLOAT32",
    "float16": "TENSOR_FLOAT16",
    "int32": "TENSOR_INT32",
    "bool": "TENSOR_BOOL8",
    "uint8": "TENSOR_QUANT8_ASYMM",
    "int8": "TENSOR_QUANT8_ASYMM_SIGNED",
    "int16": "TENSOR_QUANT16_SYMM",
    "uint16": "TENSOR_QUANT16_ASYMM",
}
SCALAR_TYPES = {"float32": "FLOAT32", "float16": "FLOAT16", "int32": "INT32", "bool": "BOOL"}


class NnapiError(RuntimeError):
    """Its text is the name of a result code."""


class OperandType(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_uint32),
        ("dims", ctypes.c_void_p),
        ("scale", ctypes.c_float),
        ("zero_point", ctypes.c_int32),
    )


class ChannelScales(ctypes.Structure):
    _fields_ = (("axis", ctypes.c_uint32), ("count", ctypes.c_uint32), ("scales", ctypes.c_void_p))


@dataclass(frozen=True)
class Type:
    """A shape of None is a scalar. Lengths of 0, and the rank of an empty shape, are unknown."""

    dtype: Any
    shape: Sequence[int] | None = ()
    scale: float = 0
    zero_point: int = 0
    channel_axis: int = 0
    channel_scales: Sequence[float] = ()
    name: str = ""  # Of the operand code, where the rest leaves it open.

    def pointer(self) -> Any:
        names = SCALAR_TYPES if self.shape is None else TENSOR_TYPES
        name = self.name or names[np.dtype(self.dtype).name]
        code = CODES["TENSOR_QUANT8_SYMM_PER_CHANNEL" if len(self.channel_scales) else name]
        dims = np.array([] if self.shape is None else self.shape, np.uint32)
        address = dims.ctypes.data if dims.size else None
        struct = OperandType(code, dims.size, address, self.scale, self.zero_point)
        struct.kept = dims
        return ctypes.byref(struct)


class Library:
    def __init__(self, path: Path) -> None:
        self.c = ctypes.CDLL(str(path))

    def __call__(self, name: str, *arguments: Any) -> None:
        """Arrays are passed by address, and plain integers in 64 bits."""

        def convert(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                return (ctypes.c_char * value.nbytes).from_address(value.ctypes.data)
            return ctypes.c_int64(value) if isinstance(value, int) else value

        code = getattr(self.c, f"ANeuralNetworks{name}")(*map(convert, arguments))
        if code != 0 and not name.endswith("_free"):
            raise NnapiError(RESULTS[code])

    def get(self, name: str, *arguments: Any, kind: Any = ctypes.c_void_p) -> Any:
        """Calls a function whose last parameter receives a `kind`."""
        result = kind()
        self(name, *arguments, ctypes.byref(result))
        return result if kind is ctypes.c_void_p else result.value

    def devices(self) -> dict[str, Any]:
        count = self.get("_getDeviceCount", kind=ctypes.c_uint32)
        handles = [self.get("_getDevice", index) for index in range(count)]
        return {
            self.get("Device_getName", each, kind=ctypes.c_char_p).decode(): each
            for each in handles
        }


def counted(indices: Sequence[int]) -> tuple[int, Array]:
    return len(indices), np.array(indices, np.uint32)


class Model:
    """Operands are their indices. Any other input of an operation becomes a constant."""

    class Operand(int):
        pass

    def __init__(self, api: Library) -> None:
        self.api, self.handle = api, api.get("Model_create")
        self.types: list[Type] = []
        self.inputs: list[int] = []
        self.outputs: Sequence[int] = []
        self.kept: list[Array] = []

    def __del__(self) -> None:
        self.api("Model_free", self.handle)

    def operand(self, kind: Type) -> Operand:
        index = Model.Operand(len(self.types))
        self.api("Model_addOperand", self.handle, kind.pointer())
        self.types.append(kind)
        if len(kind.channel_scales):
            scales = np.array(kind.channel_scales, np.float32)
            params = ctypes.byref(ChannelScales(kind.channel_axis, scales.size, scales.ctypes.data))
            self.api("Model_setOperandSymmPerChannelQuantParams", self.handle, index, params)
        return index

    def input(self, kind: Type) -> Operand:
        index = self.operand(kind)
        self.inputs.append(index)
        return index

    def constant(self, value: Any, **quantisation: Any) -> Operand:
        """Python's numbers and lists are 32 bits wide."""
        array = np.array(value, order="C")
        if array.itemsize == 8:
            array = array.astype(np.float32 if array.dtype.kind == "f" else np.int32)
        index = self.operand(Type(array.dtype, array.shape or None, **quantisation))
        self.kept.append(array)
        self.api("Model_setOperandValue", self.handle, index, array, array.nbytes)
        return index

    def omitted(self, kind: Type) -> Operand:
        index = self.operand(kind)
        self.api("Model_setOperandValue", self.handle, index, None, 0)
        return index

    def reference(self, model: "Model") -> Operand:
        index = self.operand(Type(np.uint8, None, name="MODEL"))
        self.api("Model_setOperandValueFromModel", self.handle, index, model.handle)
        return index

    def add(self, name: str, inputs: Sequence[Any], *outputs: Type) -> list[Operand]:
        operands = [
            each if isinstance(each, Model.Operand) else self.constant(each) for each in inputs
        ]
        results = [self.operand(kind) for kind in outputs]
        self.api(
            "Model_addOperation", self.handle, CODES[name], *counted(operands), *counted(results)
        )
        return results

    def finish(self, outputs: Sequence[int]) -> "Model":
        self.outputs = outputs
        ends = (*counted(self.inputs), *counted(outputs))
        self.api("Model_identifyInputsAndOutputs", self.handle, *ends)
        self.api("Model_finish", self.handle)
        return self


class Compiled:
    """A model compiled for the default devices, or for a named one. It is a Runner."""

    def __init__(self, model: Model, device: str = "") -> None:
        self.api, self.model = model.api, model
        self.handle = self.execution = ctypes.c_void_p()
        if device:
            devices = ctypes.byref(self.api.devices()[device])
            self.handle = self.api.get("Compilation_createForDevices", model.handle, devices, 1)
        else:
            self.handle = self.api.get("Compilation_create", model.handle)
        self.api("Compilation_finish", self.handle)

    def __del__(self) -> None:
        self.api("Execution_free", self.execution)
        self.api("Compilation_free", self.handle)

    def bind(self, inputs: Sequence[Array | None], outputs: Sequence[Array]) -> None:
        self.api("Execution_free", self.execution)
        self.execution = self.api.get("Execution_create", self.handle)
        self.api("Execution_setReusable", self.execution, True)
        self.buffers = inputs, outputs
        for place, (index, array) in enumerate(zip(self.model.inputs, inputs, strict=True)):
            kind = self.model.types[index]
            if array is not None and kind.shape is not None:
                kind = replace(kind, shape=array.shape)
            size = 0 if array is None else array.nbytes
            self.api("Execution_setInput", self.execution, place, kind.pointer(), array, size)
        for place, array in enumerate(outputs):
            self.api("Execution_setOutput", self.execution, place, None, array, array.nbytes)

    def output_shape(self, place: int) -> tuple[int, ...]:
        """Also of an output that did not fit."""
        rank, dims = np.zeros(1, np.uint32), np.zeros(8, np.uint32)
        for name, result in (("Rank", rank), ("Dimensions", dims)):
            query = getattr(self.api.c, f"ANeuralNetworksExecution_getOutputOperand{name}")
            if result is rank or rank[0]:
                query(self.execution, place, ctypes.c_void_p(result.ctypes.data))
        return tuple(dims[: rank[0]].tolist())

    def run(self, inputs: Sequence[Array | None]) -> list[Array]:
        """Outputs of unknown shape are offered one element, and then what they need."""
        inputs = [None if each is None else np.array(each, order="C") for each in inputs]
        kinds = [self.model.types[index] for index in self.model.outputs]
        shapes = [() if each.shape is None else tuple(each.shape) for each in kinds]

        def compute() -> list[Array]:
            sizes = [max(int(np.prod(shape)), 1) for shape in shapes]
            outputs = [np.empty(size, each.dtype) for size, each in zip(sizes, kinds, strict=True)]
            self.bind(inputs, outputs)
            code = self.api.c.ANeuralNetworksExecution_compute(self.execution)
            if RESULTS[code] not in ("NO_ERROR", "OUTPUT_INSUFFICIENT_SIZE"):
                raise NnapiError(RESULTS[code])
            shapes[:] = [self.output_shape(place) for place in range(len(kinds))]
            return outputs if code == 0 else compute()

        outputs = compute()
        return [
            each[: int(np.prod(shape))].reshape(shape)
            for each, shape in zip(outputs, shapes, strict=True)
        ]

    def repeat(self) -> None:
        self.api.c.ANeuralNetworksExecution_compute(self.execution)
