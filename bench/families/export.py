"""Writes a trace as a .tflite file, in floats or by LiteRT's 8-bit quantisation specification."""

from collections.abc import Mapping

import numpy as np

from bench.builder import FLOAT, Model, Type
from bench.families.trace import Node, Tensor, Trace
from bench.runners import Array

Types = Mapping[Tensor, Type]

# The axis of the weights that counts output channels. Each of these ends in a bias.
CHANNEL_AXES = {"CONV_2D": 0, "DEPTHWISE_CONV_2D": 3, "TRANSPOSE_CONV": 0, "FULLY_CONNECTED": 0}
SAME_SCALE = {"CONCATENATION", "MAX_POOL_2D", "PAD", "RESHAPE"}
PROBABILITY = Type("int8", 1 / 256, -128)
FLOAT_VERSIONS = {"FULLY_CONNECTED": 5, "TRANSPOSE_CONV": 3}
INT8_VERSIONS = {
    **dict.fromkeys(["ADD", "CONCATENATION", "LOGISTIC", "MAX_POOL_2D", "MEAN", "MUL", "PAD"], 2),
    **dict.fromkeys(["CONV_2D", "DEPTHWISE_CONV_2D", "TRANSPOSE_CONV"], 3),
    "FULLY_CONNECTED": 4,
}


def covering(tensors: set[Tensor]) -> Type:
    """The int8 type whose range just holds these tensors, and zero."""
    low = min(float(each.values.min(initial=0)) for each in tensors)
    high = max(float(each.values.max(initial=0)) for each in tensors)
    scale = (high - low) / 255
    return Type("int8", scale, round(-128 - low / scale))


def layer_types(node: Node, input_type: Type) -> Types:
    """Weights are symmetric, with a scale for each output channel."""
    weights, bias, axis = node.inputs[1], node.inputs[-1], CHANNEL_AXES[node.name]
    scales = (
        np.abs(np.moveaxis(weights.values, axis, 0)).max(axis=tuple(range(1, len(weights.shape))))
        / 127
    )
    return {
        weights: Type("int8", scales, axis=axis),
        bias: Type("int32", scales * input_type.scale),
    }


def calibrate(trace: Trace) -> Types:
    tensors = {each for node in trace.nodes for each in (*node.inputs, node.output)}
    sharing = {each: {each} for each in tensors if each.values.dtype.kind == "f"}
    for node in trace.nodes:
        if node.name in SAME_SCALE:
            group = {node.output}.union(*(sharing.get(each, ()) for each in node.inputs))
            sharing.update(dict.fromkeys(group, group))
    types = {tensor: covering(group) for tensor, group in sharing.items()}
    for node in trace.nodes:
        if node.name == "LOGISTIC":
            types[node.output] = PROBABILITY
        elif node.name in CHANNEL_AXES:
            source = next(each for each in node.inputs if not each.constant)
            types.update(layer_types(node, types[source]))
    return types


def stored(values: Array, type: Type) -> Array:
    if type.scale is None:
        return values
    scales = np.reshape(type.scale, [-1] + [1] * (values.ndim - 1 - type.axis))
    limits = np.iinfo(type.dtype)
    steps: Array = np.rint(values / scales) + np.asarray(type.zero_point)
    return steps.clip(limits.min, limits.max)


def write(trace: Trace, types: Types, versions: Mapping[str, int]) -> bytes:
    model = Model()
    indices = {trace.input: model.input(trace.input.shape, types.get(trace.input, FLOAT), "input")}

    def index(tensor: Tensor) -> int:
        if tensor not in indices:
            type = types.get(tensor, Type(tensor.values.dtype.name))
            indices[tensor] = (
                model.constant(stored(tensor.values, type), type)
                if tensor.constant
                else model.tensor(type, tensor.shape)
            )
        return indices[tensor]

    for node in trace.nodes:
        inputs, version = [index(each) for each in node.inputs], versions.get(node.name, 1)
        model.operator(node.name, inputs, [index(node.output)], node.options, version)
    model.output(*map(index, trace.outputs))
    return model.build()


def as_float(trace: Trace) -> bytes:
    return write(trace, {}, FLOAT_VERSIONS)


def as_int8(trace: Trace) -> bytes:
    return write(trace, calibrate(trace), INT8_VERSIONS)
