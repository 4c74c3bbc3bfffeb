"""A builder of small .tflite models, on the schema that LiteRT's wheel ships."""

from dataclasses import dataclass

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema


@dataclass(frozen=True)
class Type:
    """An element type. `scale` and `zero_point` are numbers, or lists along `axis`."""

    dtype: str
    scale: object = None
    zero_point: object = 0
    axis: int = 0


FLOAT = Type("float32")
INT32 = Type("int32")
INT64 = Type("int64")
BOOL = Type("bool")


def options(name, **fields):
    """An options table of the schema, such as options("Softmax", beta=1.0)."""
    table = getattr(schema, f"{name}OptionsT")()
    for field, value in fields.items():
        assert hasattr(table, field), f"{name}Options has no {field}"
        setattr(table, field, value)
    return table


class Subgraph:
    """Tensors are known by their indices; -1 is an omitted input."""

    def __init__(self, model):
        self.model = model
        self.table = schema.SubGraphT()
        self.table.tensors, self.table.operators = [], []
        self.table.inputs, self.table.outputs = [], []

    def __getitem__(self, index):
        return self.table.tensors[index]

    def tensor(self, type=FLOAT, shape=(), name=None):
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

    def input(self, shape, type=FLOAT, name=None):
        """Adds an input. An axis given as None is declared dynamic."""
        index = self.tensor(type, [1 if dim is None else dim for dim in shape], name)
        if None in shape:
            self[index].shapeSignature = [-1 if dim is None else dim for dim in shape]
        self.table.inputs.append(index)
        return index

    def constant(self, values, type=FLOAT):
        values = np.asarray(values, dtype=type.dtype)
        index = self.tensor(type, values.shape)
        self[index].buffer = self.model.buffer(values.tobytes())
        return index

    def operator(self, name, inputs, outputs, options=None, version=1):
        """Adds a built-in operator, or a custom one if `options` are bytes."""
        operator = schema.OperatorT()
        operator.inputs, operator.outputs = list(inputs), list(outputs)
        custom = isinstance(options, bytes)
        operator.opcodeIndex = self.model.code(name, version, custom)
        if custom:
            operator.customOptions = np.frombuffer(options, np.uint8)
        elif options is not None:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(
                schema.BuiltinOptions, type(options).__name__[:-1]
            )
        self.table.operators.append(operator)

    def apply(self, name, inputs, type=FLOAT, options=None, version=1, shape=()):
        """Adds an operator with one result. Runtimes infer its shape, so `shape` is optional."""
        result = self.tensor(type, shape)
        self.operator(name, inputs, [result], options, version)
        return result

    def output(self, *indices):
        self.table.outputs.extend(indices)


class Model(Subgraph):
    """A model, which is also its own first subgraph."""

    def __init__(self):
        super().__init__(self)
        self.root = schema.ModelT()
        self.root.version = 3
        self.root.subgraphs = [self.table]
        self.root.buffers = [schema.BufferT()]
        self.root.operatorCodes, self.root.signatureDefs = [], []

    def subgraph(self):
        subgraph = Subgraph(self)
        self.root.subgraphs.append(subgraph.table)
        return subgraph

    def signature(self, key, subgraph):
        """Exports a subgraph under `key`, with its tensors' names."""

        def entry(index):
            item = schema.TensorMapT()
            item.name, item.tensorIndex = subgraph[index].name, index
            return item

        signature = schema.SignatureDefT()
        signature.signatureKey = key
        signature.subgraphIndex = self.root.subgraphs.index(subgraph.table)
        signature.inputs = [entry(index) for index in subgraph.table.inputs]
        signature.outputs = [entry(index) for index in subgraph.table.outputs]
        self.root.signatureDefs.append(signature)

    def buffer(self, data):
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(data, np.uint8)
        self.root.buffers.append(buffer)
        return len(self.root.buffers) - 1

    def code(self, name, version, custom):
        code = schema.OperatorCodeT()
        code.builtinCode = getattr(schema.BuiltinOperator, "CUSTOM" if custom else name)
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        code.customCode = name if custom else None
        code.version = version
        self.root.operatorCodes.append(code)
        return len(self.root.operatorCodes) - 1

    def build(self):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
