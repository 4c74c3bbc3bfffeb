"""PyTorch's function for each .tflite operator. Images are NHWC, which is its channels_last."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch.nn import functional

Layer = Callable[..., Any]


@dataclass(frozen=True)
class Operator:
    name: str
    options: Any
    constants: list[Any]  # None for an input that is computed.
    shapes: list[list[int]]
    output_shape: list[int]
    output_type: Any

    def integers(self, position: int) -> list[int]:
        if self.constants[position] is None:
            raise ValueError(f"input {position} of {self.name} is not constant")
        return list(self.constants[position].flatten().tolist())


def on_channels_last(layer: Layer) -> Layer:
    """Neither permutation copies."""
    return lambda image, *_: layer(image.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def margins(
    image: list[int], output: list[int], spans: list[int], strides: list[int]
) -> tuple[list[int], list[int]]:
    """The padding before each spatial axis, and how much more there is after it."""
    totals = [
        max((outputs - 1) * stride + span - inputs, 0)
        for inputs, outputs, span, stride in zip(
            image[1:3], output[1:3], spans, strides, strict=True
        )
    ]
    return [total // 2 for total in totals], [total % 2 for total in totals]


def windowed(op: Operator, function: Layer, spans: list[int], fill: float | None) -> Layer:
    strides = [op.options.strideH, op.options.strideW]
    padding, (down, right) = margins(op.shapes[0], op.output_shape, spans, strides)
    layer = partial(function, stride=strides, padding=padding)
    if not (down or right):
        return on_channels_last(layer)
    if fill is None:
        raise ValueError(f"PyTorch has no {op.name} with uneven padding")
    return on_channels_last(lambda x: layer(functional.pad(x, (0, right, 0, down), value=fill)))


def convolution(op: Operator) -> Layer:
    _, weights, bias = [*op.constants, None][:3]
    if weights is None:
        raise ValueError(f"the filter of {op.name} is not constant")
    order = (3, 0, 1, 2) if op.name == "DEPTHWISE_CONV_2D" else (0, 3, 1, 2)
    weights = weights.permute(order).contiguous(memory_format=torch.channels_last)
    dilation = [op.options.dilationHFactor, op.options.dilationWFactor]
    spans = [(taps - 1) * step + 1 for taps, step in zip(weights.shape[2:], dilation, strict=True)]
    groups = op.shapes[0][3] // weights.shape[1]
    layer = partial(functional.conv2d, weight=weights, bias=bias, dilation=dilation, groups=groups)
    return windowed(op, layer, spans, 0)


def transposed_convolution(op: Operator) -> Layer:
    operands: list[Any] = [*op.constants, None]
    _, weights, _, bias = operands[:4]
    weights = weights.permute(3, 0, 1, 2).contiguous(memory_format=torch.channels_last)
    strides = [op.options.strideH, op.options.strideW]
    (top, left), _ = margins(op.output_shape, op.shapes[2], weights.shape[2:], strides)
    layer = on_channels_last(lambda x: functional.conv_transpose2d(x, weights, bias, strides))
    _, height, width, _ = op.output_shape
    return lambda _, __, x, *___: layer(x)[:, top : top + height, left : left + width]


def pool(op: Operator) -> Layer:
    size = [op.options.filterHeight, op.options.filterWidth]
    if op.name == "MAX_POOL_2D":
        return windowed(op, partial(functional.max_pool2d, kernel_size=size), size, -math.inf)
    average = partial(functional.avg_pool2d, kernel_size=size, count_include_pad=False)
    return windowed(op, average, size, None)


def resize(op: Operator) -> Layer:
    corners, centres = op.options.alignCorners, op.options.halfPixelCenters
    if op.name == "RESIZE_BILINEAR":
        settings = {"mode": "bilinear", "align_corners": corners}
    else:
        settings = {"mode": "nearest-exact" if centres else "nearest"}
    return on_channels_last(partial(functional.interpolate, size=op.integers(1), **settings))


def matrix_product(op: Operator) -> Layer:
    swap_a, swap_b = op.options.adjX, op.options.adjY
    return lambda a, b: (a.mT if swap_a else a) @ (b.mT if swap_b else b)


def fully_connected(op: Operator) -> Layer:
    rows = [*op.output_shape[:-1], op.shapes[1][1]]
    if rows == op.shapes[0]:
        return functional.linear  # type: ignore[no-any-return]
    return lambda x, *rest: functional.linear(x.reshape(rows), *rest)


def pad(op: Operator) -> Layer:
    amounts = op.integers(1)
    last_first = [each for i in range(len(amounts), 0, -2) for each in amounts[i - 2 : i]]
    return first_only(functional.pad, last_first)


def strided_slice(op: Operator) -> Layer:
    masks = op.options
    terms = zip(op.integers(1), op.integers(2), op.integers(3), strict=True)
    index = tuple(
        begin
        if masks.shrinkAxisMask >> axis & 1
        else slice(
            None if masks.beginMask >> axis & 1 else begin,
            None if masks.endMask >> axis & 1 else end,
            step,
        )
        for axis, (begin, end, step) in enumerate(terms)
    )
    return lambda x, *_: x[index]


def split(op: Operator) -> Layer:
    (axis,), count = op.integers(0), op.options.numSplits
    return lambda _, x: x.chunk(count, axis)


def gather(op: Operator) -> Layer:
    leading = (slice(None),) * (op.options.axis % len(op.shapes[0]))
    return lambda x, indices: x[(*leading, indices)]


def prelu(op: Operator) -> Layer:
    slopes = op.constants[1].flatten()
    return on_channels_last(lambda x: functional.prelu(x, slopes))


def first_only(function: Layer, *arguments: Any) -> Layer:
    return lambda x, *_: function(x, *arguments)


PLAIN: dict[str, Layer] = {
    "ADD": torch.add,
    "SUB": torch.sub,
    "MUL": torch.mul,
    "DIV": torch.div,
    "LESS": torch.lt,
    "SELECT": torch.where,
    "SQUARED_DIFFERENCE": lambda a, b: (a - b).square_(),
    "NEG": torch.neg,
    "RSQRT": torch.rsqrt,
    "LOGISTIC": torch.sigmoid,
    "TANH": torch.tanh,
    "RELU": functional.relu,
    "RELU6": functional.relu6,
    "HARD_SWISH": functional.hardswish,
    "DEQUANTIZE": torch.Tensor.float,
}

BUILDERS: dict[str, Callable[[Operator], Layer]] = {
    "CONV_2D": convolution,
    "DEPTHWISE_CONV_2D": convolution,
    "TRANSPOSE_CONV": transposed_convolution,
    "MAX_POOL_2D": pool,
    "AVERAGE_POOL_2D": pool,
    "RESIZE_BILINEAR": resize,
    "RESIZE_NEAREST_NEIGHBOR": resize,
    "BATCH_MATMUL": matrix_product,
    "FULLY_CONNECTED": fully_connected,
    "PAD": pad,
    "STRIDED_SLICE": strided_slice,
    "SPLIT": split,
    "GATHER": gather,
    "PRELU": prelu,
    "CAST": lambda op: first_only(torch.Tensor.to, op.output_type),
    "CONCATENATION": lambda op: lambda *parts: torch.cat(parts, op.options.axis),
    "GELU": lambda op: partial(
        functional.gelu, approximate="tanh" if op.options and op.options.approximate else "none"
    ),
    "MEAN": lambda op: first_only(torch.mean, op.integers(1), op.options.keepDims),
    "RESHAPE": lambda op: first_only(torch.reshape, op.output_shape),
    "SOFTMAX": lambda op: first_only(torch.softmax, -1),
    "TRANSPOSE": lambda op: first_only(torch.permute, op.integers(1)),
}

# By ActivationFunctionType. They work in place, as in a model that is written for PyTorch.
ACTIVATIONS: dict[int, Layer] = {1: torch.relu_, 3: partial(functional.relu6, inplace=True)}


def layer_for(op: Operator) -> Layer:
    """Rarer options are ignored: the benchmark times only what gives LiteRT's answers."""
    if op.name not in PLAIN and op.name not in BUILDERS:
        raise ValueError(f"the benchmark has no PyTorch layer for {op.name}")
    layer = PLAIN.get(op.name) or BUILDERS[op.name](op)
    activation = ACTIVATIONS.get(getattr(op.options, "fusedActivationFunction", 0))
    return layer if activation is None else lambda *inputs: activation(layer(*inputs))
