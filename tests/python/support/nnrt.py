"""A client of NNRT's C API, with the constants and prototypes of our headers."""

import ctypes
import re
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import numpy as np

HEADERS = Path(__file__).resolve().parents[3] / "include" / "neural_network_runtime"


def declarations(part):
    text = (HEADERS / f"neural_network_{part}.h").read_text()
    return re.sub(r"/\*.*?\*/|#[^\n]*", "", text, flags=re.DOTALL)


def prototypes(part):
    """For each function: its result, its name and its parameters."""
    return re.findall(r"(\w+\*?)\s+(OH_NN\w+)\(([^)]*)\);", declarations(part))


CONSTANTS = {k: int(v) for k, v in re.findall(r"OH_NN_(\w+) = (\d+)", declarations("runtime_type"))}
NN = SimpleNamespace(**CONSTANTS)


class Indices(ctypes.Structure):
    _fields_ = (("data", ctypes.POINTER(ctypes.c_uint32)), ("size", ctypes.c_uint32))


def indices(values):
    data = (ctypes.c_uint32 * len(values))(*values) if values else None
    return ctypes.byref(Indices(data, len(values)))


def c_type(declaration):
    if "*" in declaration or declaration.strip().startswith("NN_On"):
        return ctypes.c_void_p
    return ctypes.c_size_t if "size_t" in declaration else ctypes.c_int


class NnrtError(Exception):
    def __init__(self, function, code):
        super().__init__(f"{function} gave {code}")
        self.function, self.code = function, code


class Library:
    """`library.Model_Finish(...)` raises unless it succeeds. `library.raw` only calls."""

    def __init__(self, path):
        self.raw = ctypes.CDLL(str(path))
        for result, name, parameters in prototypes("core") + prototypes("runtime"):
            function = getattr(self.raw, name)
            function.restype = None if result == "void" else c_type(result)
            function.argtypes = [c_type(each) for each in parameters.split(",") if each != "void"]

    def __getattr__(self, name):
        function = getattr(self.raw, "OH_NN" + name)

        def checked(*arguments):
            result = function(*arguments)
            if function.restype is ctypes.c_void_p:
                if result is None:
                    raise NnrtError(name, None)
                return ctypes.c_void_p(result)
            if result:
                raise NnrtError(name, result)
            return None

        return checked

    def devices(self):
        ids, count = ctypes.POINTER(ctypes.c_size_t)(), ctypes.c_uint32()
        self.Device_GetAllDevicesID(ctypes.byref(ids), ctypes.byref(count))
        found = {}
        for device in ids[: count.value]:
            name = ctypes.c_char_p()
            self.Device_GetName(device, ctypes.byref(name))
            found[name.value.decode()] = device
        return found

    def describe(self, dtype, shape):
        description = self.TensorDesc_Create()
        self.TensorDesc_SetDataType(description, CONSTANTS[np.dtype(dtype).name.upper()])
        if shape:
            self.TensorDesc_SetShape(description, (ctypes.c_int32 * len(shape))(*shape), len(shape))
        return description

    def tensor(self, values):
        description = self.describe(values.dtype, values.shape or (1,))
        tensor = self.Tensor_Create(0, description)
        self.TensorDesc_Destroy(ctypes.byref(description))
        ctypes.memmove(self.Tensor_GetDataBuffer(tensor), values.tobytes(), values.nbytes)
        return tensor

    def read(self, tensor, dtype):
        dims, rank = ctypes.POINTER(ctypes.c_int32)(), ctypes.c_size_t()
        description = self.Tensor_GetTensorDesc(tensor)
        self.TensorDesc_GetShape(description, ctypes.byref(dims), ctypes.byref(rank))
        shape = dims[: rank.value]
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        data = ctypes.string_at(self.Tensor_GetDataBuffer(tensor), size)
        return np.frombuffer(data, dtype).reshape(shape)

    def executor(self, compilation):
        """Builds the compilation, and destroys it."""
        try:
            self.Compilation_Build(compilation)
            return self.Executor_Construct(compilation)
        finally:
            self.Compilation_Destroy(ctypes.byref(compilation))

    def run(self, executor, inputs, like):
        """Each output has the type of an array of `like`, and room for as many bytes."""
        sources = [self.tensor(values) for values in inputs]
        results = [self.tensor(np.full(each.size, 77).astype(each.dtype)) for each in like]
        try:
            self.Executor_RunSync(executor, *handles(sources), *handles(results))
            return [self.read(t, each.dtype) for t, each in zip(results, like, strict=True)]
        finally:
            for tensor in sources + results:
                self.Tensor_Destroy(ctypes.byref(tensor))


def handles(tensors):
    return (ctypes.c_void_p * len(tensors))(*tensors), len(tensors)


@dataclass
class Quantised:
    stored: np.ndarray
    scales: object
    zero_points: object = 0

    def lists(self):
        scales = np.atleast_1d(self.scales).astype(np.float64)
        return scales, np.broadcast_to(self.zero_points, scales.shape).astype(np.int32)

    def real(self, axis=0):
        along = [-1 if each == axis else 1 for each in range(self.stored.ndim)]
        scales, zero_points = (each.reshape(along) for each in self.lists())
        return (self.stored.astype(np.float64) - zero_points) * scales


def stored(operand):
    return operand.stored if isinstance(operand, Quantised) else np.asarray(operand)


def parameter_type(tag, value):
    """The one type that OpenHarmony takes for it."""
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype
    if re.search("ACTIVATION|PAD_MODE|ELTWISE_MODE|TRANSFORM_MODE", tag):
        return np.int8
    if re.search("_MODE|_REGION", tag):
        return np.int32
    return {"b": np.bool_, "i": np.int64, "f": np.float32}[np.asarray(value).dtype.kind]


class Model:
    def __init__(self, library):
        self.library, self.handle, self.count = library, library.Model_Construct(), 0

    def tensor(self, like, constant=False, shape=None):
        library, values, index = self.library, stored(like), self.count
        description = library.describe(values.dtype, values.shape if shape is None else shape)
        library.Model_AddTensorToModel(self.handle, description)
        library.TensorDesc_Destroy(ctypes.byref(description))
        self.count += 1
        if constant:
            library.Model_SetTensorData(self.handle, index, values.tobytes(), values.nbytes)
        if isinstance(like, Quantised):
            scales, zero_points = like.lists()
            count, quantisation = len(scales), library.QuantParam_Create()
            library.QuantParam_SetScales(quantisation, scales.tobytes(), count)
            library.QuantParam_SetZeroPoints(quantisation, zero_points.tobytes(), count)
            library.QuantParam_SetNumBits(
                quantisation, np.full(count, 8, np.uint32).tobytes(), count
            )
            library.Model_SetTensorQuantParams(self.handle, index, quantisation)
            library.QuantParam_Destroy(ctypes.byref(quantisation))
        return index

    def operation(self, name, inputs, outputs, **parameters):
        """A parameter's keyword is its tag without the operation's name, in lower case."""
        tensors = []
        for keyword, value in parameters.items():
            tag = f"{name}_{keyword.upper()}"
            tensors.append(self.tensor(np.asarray(value, parameter_type(tag, value)), True))
            self.library.Model_SetTensorType(self.handle, tensors[-1], CONSTANTS[tag])
        lists = indices(tensors), indices(inputs), indices(outputs)
        self.library.Model_AddOperation(self.handle, CONSTANTS[f"OPS_{name}"], *lists)

    def finish(self, inputs, outputs):
        self.library.Model_SpecifyInputsAndOutputs(self.handle, indices(inputs), indices(outputs))
        self.library.Model_Finish(self.handle)
        return self

    def compilation(self, device=0):
        compilation = self.library.Compilation_Construct(self.handle)
        self.library.Compilation_SetDevice(compilation, device)
        return compilation

    def executor(self, device=0):
        return self.library.executor(self.compilation(device))
