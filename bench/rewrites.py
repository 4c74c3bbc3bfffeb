"""Copies of a .tflite model that show more of it, or that more of LiteRT's kernels can run."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.builder import pack

BUILTIN_NAMES = {
    code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()
}
# A tiny change in the input of one of these can change which element its result describes.
CHOICES = {"ARG_MAX", "ARG_MIN", "TOPK_V2", "TFLite_Detection_PostProcess"}
LAYERS = {"CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV", "FULLY_CONNECTED"}
CUSTOM_CONVOLUTION = "Convolution2DTransposeBias"


class Editable:
    """A model's first subgraph."""

    def __init__(self, model: bytes) -> None:
        self.root = schema.ModelT.InitFromPackedBuf(model, 0)
        self.graph = self.root.subgraphs[0]
        self.operators = self.graph.operators or []

    def name_of(self, operator: Any) -> str:
        code = self.root.operatorCodes[operator.opcodeIndex]
        name = BUILTIN_NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
        return str(code.customCode.decode()) if name == "CUSTOM" else name

    def named(self, *names: str) -> list[Any]:
        return [operator for operator in self.operators if self.name_of(operator) in names]

    def computed_from(self, tensors: set[int]) -> set[int]:
        """These tensors, and all that depend on them."""
        found = set(tensors)
        for operator in self.operators:
            if found.intersection(operator.inputs):
                found.update(operator.outputs)
        return found

    def add_constant(self, values: list[int]) -> int:
        buffer, tensor = schema.BufferT(), schema.TensorT()
        buffer.data = np.array(values, np.int32).view(np.uint8)
        tensor.type, tensor.shape = schema.TensorType.INT32, [len(values)]
        tensor.buffer = len(self.root.buffers)
        self.root.buffers.append(buffer)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def add_code(self, builtin: int, version: int) -> int:
        code = schema.OperatorCodeT()
        code.builtinCode, code.deprecatedBuiltinCode, code.version = builtin, builtin, version
        self.root.operatorCodes.append(code)
        return len(self.root.operatorCodes) - 1

    def pack(self) -> bytes:
        return pack(self.root)


@dataclass(frozen=True)
class Probed:
    model: bytes  # Has the original's outputs, and then the probes.
    probes: int
    chosen: frozenset[int]  # The positions of the outputs that follow from one of CHOICES.


def with_probes(model: bytes) -> Probed:
    """Makes outputs of the tensors from which softmax, a last sigmoid or a choice hides errors."""
    editable = Editable(model)
    chosen = editable.computed_from({t for op in editable.named(*CHOICES) for t in op.outputs})
    layer_inputs = {operator.inputs[0] for operator in editable.named(*LAYERS)}
    hiding = editable.named("SOFTMAX")
    hiding += [
        sigmoid
        for sigmoid in editable.named("LOGISTIC")
        if not editable.computed_from(set(sigmoid.outputs)) & layer_inputs
    ]
    hiding += [operator for operator in editable.operators if chosen.intersection(operator.outputs)]

    inputs, outputs = set(editable.graph.inputs), list(editable.graph.outputs)
    # A dequantised tensor moves in whole steps, so it is measured where it is still quantised.
    stored = {op.outputs[0]: op.inputs[0] for op in editable.named("DEQUANTIZE")}
    hidden = {stored.get(tensor, tensor) for operator in hiding for tensor in operator.inputs}
    probes = sorted((hidden & editable.computed_from(inputs)) - chosen - inputs - set(outputs))
    editable.graph.outputs = outputs + probes
    editable.root.signatureDefs = None
    return Probed(
        editable.pack() if probes else model,
        len(probes),
        frozenset(position for position, tensor in enumerate(outputs) if tensor in chosen),
    )


def without_custom_convolutions(model: bytes) -> bytes:
    """Turns MediaPipe's transposed convolution, which only XNNPACK runs, into TRANSPOSE_CONV."""
    editable = Editable(model)
    customs = editable.named(CUSTOM_CONVOLUTION)
    for operator in customs:
        options = schema.TransposeConvOptionsT()
        padding, options.strideW, options.strideH = struct.unpack_from(
            "<3i", operator.customOptions
        )
        options.padding = padding - 1  # The C struct counts from 1, and the file from 0.
        values, weights, bias = operator.inputs
        shape = editable.add_constant(list(editable.graph.tensors[operator.outputs[0]].shape))
        operator.opcodeIndex = editable.add_code(schema.BuiltinOperator.TRANSPOSE_CONV, version=3)
        operator.inputs = [shape, weights, values, bias]
        operator.builtinOptionsType = schema.BuiltinOptions.TransposeConvOptions
        operator.builtinOptions, operator.customOptions = options, None
    return editable.pack() if customs else model
