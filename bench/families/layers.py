"""Layers with random weights, in the operators that TensorFlow's converter gives them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.builder import options
from bench.families.trace import Node, Tensor, Trace, evaluate, floats, ints

SAME, VALID = schema.Padding.SAME, schema.Padding.VALID
LINEAR = schema.ActivationFunctionType.NONE
RELU, RELU6 = schema.ActivationFunctionType.RELU, schema.ActivationFunctionType.RELU6
INPUT_RANGE = (-1.0, 1.0)
# With fewer positions than this, a channel's mean is most of its signal.
MIN_POSITIONS_TO_CENTRE = 16


class Network:
    def __init__(self, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.nodes: list[Node] = []

    def input(self, *shape: int) -> Tensor:
        self.source = Tensor(self.random.uniform(*INPUT_RANGE, shape).astype(np.float32))
        return self.source

    def trace(self, outputs: Sequence[Tensor]) -> Trace:
        return Trace(self.source, self.nodes, outputs)

    def noise(self, *shape: int, mean: float = 0, deviation: float = 1) -> Tensor:
        return floats(mean + deviation * self.random.standard_normal(shape, np.float32))

    def apply(self, name: str, *inputs: Tensor, options: Any = None) -> Tensor:
        output = Tensor(evaluate(name, inputs, options))
        self.nodes.append(Node(name, inputs, options, output))
        return output

    def _layer(
        self,
        name: str,
        inputs: Sequence[Tensor],
        table: Any,
        channels: int,
        activation: int,
        gain: float = 1,
    ) -> Tensor:
        """Folds a batch norm into the weights, inputs[1], so results have a deviation of `gain`."""
        raw = evaluate(name, [*inputs, floats(np.zeros(channels))], table).reshape(-1, channels)
        means = raw.mean(axis=0) * (len(raw) >= MIN_POSITIONS_TO_CENTRE)
        factor = gain / np.sqrt(np.mean((raw - means) ** 2))
        bias = floats(self.noise(channels, deviation=gain / 4).values - factor * means)
        table.fusedActivationFunction = activation
        weights = floats(factor * inputs[1].values)
        return self.apply(name, inputs[0], weights, *inputs[2:], bias, options=table)

    def conv(
        self,
        x: Tensor,
        channels: int,
        size: int = 1,
        stride: int = 1,
        activation: int = LINEAR,
        padding: int = SAME,
        gain: float = 1,
    ) -> Tensor:
        table = options("Conv2D", strideH=stride, strideW=stride, padding=padding)
        weights = self.noise(channels, size, size, x.channels)
        return self._layer("CONV_2D", [x, weights], table, channels, activation, gain)

    def conv1d(
        self, x: Tensor, channels: int, size: int, stride: int = 1, dilation: int = 1
    ) -> Tensor:
        """With a ReLU. It is a two-dimensional convolution of one row."""
        table = options("Conv2D", strideH=1, strideW=stride, dilationWFactor=dilation)
        row = self.reshape(x, len(x.values), 1, *x.shape[1:])
        weights = self.noise(channels, 1, size, x.channels)
        row = self._layer("CONV_2D", [row, weights], table, channels, RELU)
        return self.reshape(row, len(x.values), *row.shape[2:])

    def depthwise(
        self, x: Tensor, size: int, stride: int = 1, activation: int = LINEAR, padding: int = SAME
    ) -> Tensor:
        table = options(
            "DepthwiseConv2D", strideH=stride, strideW=stride, padding=padding, depthMultiplier=1
        )
        weights = self.noise(1, size, size, x.channels)
        return self._layer("DEPTHWISE_CONV_2D", [x, weights], table, x.channels, activation)

    def upsample(self, x: Tensor, channels: int, size: int) -> Tensor:
        """A transposed convolution that doubles the height and width."""
        batch, height, width, _ = x.shape
        shape = ints([batch, 2 * height, 2 * width, channels])
        weights = self.noise(channels, size, size, x.channels)
        table = options("TransposeConv", strideH=2, strideW=2)
        return self._layer("TRANSPOSE_CONV", [shape, weights, x], table, channels, LINEAR)

    def dense(self, x: Tensor, channels: int, gain: float = 1) -> Tensor:
        table = options("FullyConnected", keepNumDims=len(x.shape) > 2)
        weights = self.noise(channels, x.channels)
        return self._layer("FULLY_CONNECTED", [x, weights], table, channels, LINEAR, gain)

    def add(self, a: Tensor, b: Tensor, activation: int = LINEAR) -> Tensor:
        return self.apply("ADD", a, b, options=options("Add", fusedActivationFunction=activation))

    def mul(self, a: Tensor, b: Tensor) -> Tensor:
        return self.apply("MUL", a, b, options=options("Mul"))

    def mean(self, x: Tensor, *axes: int, keep: bool = False) -> Tensor:
        return self.apply("MEAN", x, ints(axes), options=options("Reducer", keepDims=keep))

    def reshape(self, x: Tensor, *shape: int) -> Tensor:
        return self.apply("RESHAPE", x, ints(shape))

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        return self.apply("TRANSPOSE", x, ints(order))

    def concatenate(self, *parts: Tensor, axis: int = -1) -> Tensor:
        return self.apply("CONCATENATION", *parts, options=options("Concatenation", axis=axis))

    def pad_image(self, x: Tensor, before: int, after: int) -> Tensor:
        return self.apply("PAD", x, ints([(0, 0), (before, after), (before, after), (0, 0)]))

    def pad_channels(self, x: Tensor, channels: int) -> Tensor:
        if channels == x.channels:
            return x
        return self.apply("PAD", x, ints([(0, 0), (0, 0), (0, 0), (0, channels - x.channels)]))

    def max_pool(self, x: Tensor, size: int = 2) -> Tensor:
        window = {"filterHeight": size, "filterWidth": size, "strideH": 2, "strideW": 2}
        return self.apply("MAX_POOL_2D", x, options=options("Pool2D", padding=VALID, **window))

    def silu(self, x: Tensor) -> Tensor:
        return self.mul(x, self.apply("LOGISTIC", x))

    def prelu(self, x: Tensor) -> Tensor:
        return self.apply("PRELU", x, self.noise(1, 1, x.channels, mean=0.2, deviation=0.2))

    def squeeze_and_excite(self, x: Tensor, squeezed: int) -> Tensor:
        summary = self.reshape(self.mean(x, 1, 2), len(x.values), 1, 1, x.channels)
        logits = self.conv(self.silu(self.conv(summary, squeezed)), x.channels)
        return self.mul(x, self.apply("LOGISTIC", logits))

    def layer_norm(self, x: Tensor) -> Tensor:
        mean = self.mean(x, 2, keep=True)
        negated = self.apply("NEG", mean)
        variance = self.mean(self.apply("SQUARED_DIFFERENCE", x, mean), 2, keep=True)
        inverse = self.apply("RSQRT", self.add(variance, floats(1e-6)))
        scale = self.mul(inverse, self.noise(1, 1, x.channels, mean=1, deviation=0.1))
        offset = self.add(self.mul(negated, scale), self.noise(1, 1, x.channels, deviation=0.1))
        return self.add(self.mul(x, scale), offset)

    def attention(self, x: Tensor, heads: int) -> Tensor:
        """Up to, but without, the last projection."""
        batch, tokens, width = x.shape

        def project(*order: int) -> Tensor:
            split = self.reshape(self.dense(x, width), batch, tokens, heads, width // heads)
            return self.transpose(split, *order)

        def product(a: Tensor, b: Tensor) -> Tensor:
            return self.apply("BATCH_MATMUL", a, b, options=options("BatchMatMul"))

        scores = product(project(0, 2, 1, 3), project(0, 2, 3, 1))
        scores = self.mul(scores, floats(math.sqrt(heads / width)))
        shares = self.apply("SOFTMAX", scores, options=options("Softmax", beta=1.0))
        mixed = product(shares, project(0, 2, 1, 3))
        return self.reshape(self.transpose(mixed, 0, 2, 1, 3), *x.shape)
