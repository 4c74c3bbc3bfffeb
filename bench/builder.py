"""A builder of .tflite models, on the schema that LiteRT's wheel ships."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Type:
    """An element type. `scale` and `zero_point` are numbers, or lists along `axis`."""

    dtype: str
    scale: ArrayLike | None = None
    zero_point: ArrayLike = 0
    axis: int = 0


FLOAT = Type("float32")
INT32 = Type("int32")
INT64 = Type("int64")
BOOL = Type("bool")


def options(name: str, **fields: object) -> Any:
    """An options table of the schema, such as options("Softmax", beta=1.0)."""
    table = getattr(schema, f"{name}OptionsT")()
    for field, value in fields.items():
        assert hasattr(table, field), f"{name}Options has no {field}"
        setattr(table, field, value)
    return table


def pack(root: Any) -> bytes:
    """The file that holds a ModelT of the schema."""
    builder = flatbuffers.Builder()
    builder.Finish(root.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


class Subgraph:
    """Tensors are known by their indices; -1 is an omitted input."""

    def __init__(self, model: "Model") -> None:
        self.model = model
        self.table = schema.SubGraphT()
        self.table.tensors, self.table.operators = [], []
        self.table.inputs, self.table.outputs = [], []

    def __getitem__(self, index: int) -> Any:
        return self.table.tensors[index]

    def tensor(self, type: Type = FLOAT, shape: Sequence[int] = (), name: str | None = None) -> int:
        tensor = schema.TensorT()
        tensor.name = name or f"t{len(self.table.tensors)}"
        tensor.shape = list(shape)
        tensor.type = getattr(schema.TensorType, type.dtype.upper())
        if type.scale is not None:
            tensor.quantization = schema.QuantizationParametersT()
            tensor.quantization.scale = np.atleast_1d(type.scale).tolist()
            tensor.quantization.zeroPoint = np.full(np.size(type.scale), type.zero_point).tolist()
            tensor.quantization.quantizedDimension = type.axis
        self.table.tensors.append(tensor)
        return len(self.table.tensors) - 1

    def input(
        self, shape: Sequence[int | None], type: Type = FLOAT, name: str | None = None
    ) -> int:
        """Adds an input. An axis given as None is declared dynamic."""
        index = self.tensor(type, [1 if dim is None else dim for dim in shape], name)
        if None in shape:
            self[index].shapeSignature = [-1 if dim is None else dim for dim in shape]
        self.table.inputs.append(index)
        return index

    def constant(self, values: ArrayLike, type: Type = FLOAT) -> int:
        values = np.asarray(values, dtype=type.dtype)
        index = self.tensor(type, values.shape)
        self[index].buffer = self.model.buffer(values.tobytes())
        return index

    def variable(self, shape: Sequence[int], type: Type = FLOAT) -> int:
        """Adds a tensor that keeps its value from run to run."""
        index = self.tensor(type, shape)
        self[index].isVariable = True
        return index

    def nibbles(self, values: ArrayLike, type: Type) -> int:
        """Adds an int4 constant."""
        values = np.asarray(values, np.int8)
        halves = np.append(values.ravel(), [0] * (values.size % 2)).astype(np.uint8) & 15
        index = self.tensor(type, values.shape)
        self[index].buffer = self.model.buffer((halves[::2] | halves[1::2] << 4).tobytes())
        return index

    def blockwise(self, values: ArrayLike, scales: ArrayLike) -> int:
        """Adds an int4 matrix with a float16 scale for each block of a row."""
        index = self.nibbles(values, Type("int4"))
        blocks = schema.BlockwiseQuantizationT()
        blocks.scales, blocks.zeroPoints = self.constant(scales, Type("float16")), -1
        blocks.blockSize = np.shape(values)[1] // np.shape(scales)[1]
        quantization = self[index].quantization = schema.QuantizationParametersT()
        quantization.details = blocks
        quantization.detailsType = schema.QuantizationDetails.BlockwiseQuantization
        return index

    def operator(
        self,
        name: str,
        inputs: Sequence[int],
        outputs: Sequence[int],
        options: Any = None,
        version: int = 1,
    ) -> None:
        """Adds a built-in operator, or a custom one if `options` are bytes."""
        operator = schema.OperatorT()
        operator.inputs, operator.outputs = list(inputs), list(outputs)
        custom = isinstance(options, bytes)
        operator.opcodeIndex = self.model.code(name, version, custom)
        if custom:
            operator.customOptions = np.frombuffer(options, np.uint8)
        elif isinstance(options, schema.StableHLOCompositeOptionsT):
            operator.builtinOptions2 = options
            operator.builtinOptions2Type = schema.BuiltinOptions2.StableHLOCompositeOptions
        elif options is not None:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
        self.table.operators.append(operator)

    def apply(
        self,
        name: str,
        inputs: Sequence[int],
        type: Type = FLOAT,
        options: Any = None,
        version: int = 1,
        shape: Sequence[int] = (),
    ) -> int:
        """Adds an operator with one result. Runtimes infer its shape, so `shape` is optional."""
        result = self.tensor(type, shape)
        self.operator(name, inputs, [result], options, version)
        return result

    def output(self, *indices: int) -> None:
        self.table.outputs.extend(indices)


class Model(Subgraph):
    """A model, which is also its own first subgraph."""

    def __init__(self) -> None:
        super().__init__(self)
        self.root = schema.ModelT()
        self.root.version = 3
        self.root.subgraphs = [self.table]
        self.root.buffers = [schema.BufferT()]
        self.root.operatorCodes, self.root.signatureDefs = [], []

    def subgraph(self) -> Subgraph:
        subgraph = Subgraph(self)
        self.root.subgraphs.append(subgraph.table)
        return subgraph

    def signature(self, key: str, subgraph: Subgraph) -> None:
        """Exports a subgraph under `key`, with its tensors' names."""

        def entry(index: int) -> Any:
            item = schema.TensorMapT()
            item.name, item.tensorIndex = subgraph[index].name, index
            return item

        signature = schema.SignatureDefT()
        signature.signatureKey = key
        signature.subgraphIndex = self.root.subgraphs.index(subgraph.table)
        signature.inputs = [entry(index) for index in subgraph.table.inputs]
        signature.outputs = [entry(index) for index in subgraph.table.outputs]
        self.root.signatureDefs.append(signature)

    def buffer(self, data: bytes) -> int:
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(data, np.uint8)
        self.root.buffers.append(buffer)
        return len(self.root.buffers) - 1

    def code(self, name: str, version: int, custom: bool) -> int:
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, "CUSTOM" if custom else name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.customCode = name if custom else None
        code.version = version
        self.root.operatorCodes.append(code)
        return len(self.root.operatorCodes) - 1

    def build(self) -> bytes:
        return pack(self.root)
