"""Seeded random networks on images, in float32 or in bytes."""

import contextlib
from dataclasses import dataclass

import numpy as np

from bench.builder import FLOAT, INT32, Model, Type, options
from support.operands import SAME, Activation, host_square, noise

HALF = Type("float16")
SCALE = 1 / 32


@dataclass(frozen=True)
class Image:
    index: int
    shape: tuple
    # In bytes, how many steps two runtimes may be apart if each operator rounds differently.
    slack: float = 0


class Network:
    """`features` names what the network has come to hold."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.model, self.inputs, self.features = Model(), [], set()
        self.type = self.pick(
            FLOAT, FLOAT, FLOAT, Type("int8", SCALE, -5), Type("uint8", SCALE, 120)
        )
        shape = (self.pick(1, 1, 2), *rng.integers(2, 14, 2).tolist(), self.channels())
        self.images = [Image(self.input(noise(rng, shape, self.type).values, self.type), shape)]
        layers = LAYERS + (FLOAT_LAYERS if self.type == FLOAT else [])
        for _ in range(rng.integers(3, 11)):
            x = self.pick(*self.images[-3:], self.images[-1])
            self.images.append(self.pick(*layers)(self, x))
        self.outputs = [self.images[-1]]
        for image in self.images[1:-1]:
            is_read = any(image.index in node.inputs for node in self.model.table.operators)
            if not is_read or rng.random() < 0.15:
                self.outputs.append(image)
                self.features |= {"an intermediate output"} if is_read else set()
        self.model.output(*[image.index for image in self.outputs])

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def channels(self):
        return self.pick(1, 3, 4, 8, 16, 17, 24, 40)

    def clamp(self):
        return self.pick(Activation.NONE, Activation.NONE, Activation.RELU, Activation.RELU6)

    def input(self, values, type):
        self.inputs.append(np.asarray(values, type.dtype))
        return self.model.input(values.shape, type)

    def ints(self, values):
        return self.model.constant(values, INT32)

    def add(self, name, inputs, shape, slack, table=None, type=None):
        shape = tuple(map(int, shape))
        return Image(
            self.model.apply(name, inputs, type or self.type, table, shape=shape), shape, slack
        )

    def halves(self, values):
        return self.model.apply(
            "DEQUANTIZE", [self.model.constant(values, HALF)], shape=values.shape
        )

    def weights(self, shape, axis):
        """The filter, its bias, and the most that it multiplies an error by."""
        real = self.rng.normal(0, np.sqrt(shape[axis] / np.prod(shape)), shape)
        bias, type, values = self.rng.normal(0, 0.5, shape[axis]), FLOAT, real
        if self.type != FLOAT:
            real /= np.sqrt(np.prod(shape) / shape[axis])
            scale = np.abs(real).max() / 100
            type = Type(self.type.dtype, scale, 0 if self.type.dtype == "int8" else 131)
            values = np.rint(real / scale) + type.zero_point
            real = (values - type.zero_point) * scale
            bias = self.model.constant(bias / (scale * SCALE), Type("int32", scale * SCALE))
        else:
            bias = self.model.constant(bias)
        gain = np.abs(np.moveaxis(real, axis, 0)).reshape(shape[axis], -1).sum(1).max()
        if self.rng.random() < 0.15:
            self.features.add("weights at run time")
            return self.input(values, type), bias, gain
        if type == FLOAT and self.rng.random() < 0.3:
            return self.halves(values), bias, gain
        return self.model.constant(values, type), bias, gain

    def window(self, name, x, **fields):
        """Options with SAME padding, and the result's first three dimensions."""
        down, across = self.pick((1, 1), (1, 1), (2, 2), (1, 2))
        fields |= {"strideH": down, "strideW": across, "fusedActivationFunction": self.clamp()}
        size = x.shape[0], -(-x.shape[1] // down), -(-x.shape[2] // across)
        return options(name, padding=SAME, **fields), size


def convolution(net, x):
    taps, channels = net.pick((1, 1), (3, 3), (3, 3), (1, 5), (2, 3)), net.channels()
    filter, bias, gain = net.weights((channels, *taps, x.shape[3]), 0)
    table, size = net.window("Conv2D", x)
    return net.add("CONV_2D", [x.index, filter, bias], (*size, channels), gain * x.slack + 1, table)


def depthwise(net, x):
    filter, bias, gain = net.weights((1, *net.pick((3, 3), (5, 5), (1, 3)), x.shape[3]), 3)
    table, size = net.window("DepthwiseConv2D", x, depthMultiplier=1)
    inputs = [x.index, filter, bias]
    return net.add("DEPTHWISE_CONV_2D", inputs, (*size, x.shape[3]), gain * x.slack + 1, table)


def fully_connected(net, x):
    channels = net.channels()
    filter, bias, gain = net.weights((channels, x.shape[3]), 0)
    table = options("FullyConnected", keepNumDims=True, fusedActivationFunction=net.clamp())
    shape = (*x.shape[:3], channels)
    return net.add("FULLY_CONNECTED", [x.index, filter, bias], shape, gain * x.slack + 1, table)


def pool(net, x):
    table, size = net.window("Pool2D", x, filterWidth=net.pick(2, 3), filterHeight=net.pick(1, 3))
    name = net.pick("MAX_POOL_2D", "AVERAGE_POOL_2D")
    return net.add(name, [x.index], (*size, x.shape[3]), x.slack + 1, table)


def partner(net, x):
    """An image, which may be x itself, that broadcasts to x."""
    fitting = []
    for y in net.images:
        with contextlib.suppress(ValueError):
            fitting += [y] * (np.broadcast_shapes(x.shape, y.shape) == x.shape)
    return net.pick(*fitting)


def arithmetic(net, x):
    y, kind = partner(net, x), net.pick("Add", "Add", "Sub")
    table = options(kind, fusedActivationFunction=net.clamp())
    return net.add(kind.upper(), [x.index, y.index], x.shape, x.slack + y.slack + 1, table)


def activation(net, x):
    name = net.pick("RELU", "RELU6", "RELU_N1_TO_1", "HARD_SWISH", "LEAKY_RELU")
    table = options("LeakyRelu", alpha=0.2) if name == "LEAKY_RELU" else None
    return net.add(name, [x.index], x.shape, 1.5 * x.slack + 1, table)


def join(net, x):
    y = net.pick(*[y for y in net.images if y.shape[:3] == x.shape[:3]])
    shape, table = (*x.shape[:3], x.shape[3] + y.shape[3]), options("Concatenation", axis=3)
    return net.add("CONCATENATION", [y.index, x.index], shape, max(x.slack, y.slack), table)


def pad(net, x):
    amounts = np.array([[0, 0], *net.rng.integers(0, 2, (2, 2)), [0, 0]])
    name, table = net.pick(("PAD", None), ("MIRROR_PAD", options("MirrorPad", mode=1)))
    return net.add(name, [x.index, net.ints(amounts)], x.shape + amounts.sum(1), x.slack, table)


def crop(net, x):
    first = np.array([0, *[net.rng.integers(0, (length + 1) // 2) for length in x.shape[1:]]])
    shape = x.shape - first
    return net.add("SLICE", [x.index, net.ints(first), net.ints(shape)], shape, x.slack)


def transpose(net, x):
    axes = net.pick([0, 2, 1, 3], [0, 3, 1, 2], [0, 2, 3, 1])
    return net.add("TRANSPOSE", [x.index, net.ints(axes)], np.take(x.shape, axes), x.slack)


def reverse(net, x):
    return net.add("REVERSE_V2", [x.index, net.ints([net.pick(1, 2, 3)])], x.shape, x.slack)


def mean(net, x):
    axes = net.pick([1, 2], [3], [1])
    shape = [1 if axis in axes else length for axis, length in enumerate(x.shape)]
    table = options("Reducer", keepDims=True)
    return net.add("MEAN", [x.index, net.ints(axes)], shape, x.slack + 1, table)


def resize(net, x):
    size = net.rng.integers(2, 14, 2)
    shape, table = (x.shape[0], *size, x.shape[3]), options("ResizeBilinear", halfPixelCenters=True)
    return net.add("RESIZE_BILINEAR", [x.index, net.ints(size)], shape, x.slack + 1, table)


def function(net, x):
    name = net.pick("TANH", "LOGISTIC", "ELU", "GELU", "SIN", "ABS", "SOFTMAX", "LOG_SOFTMAX")
    table = {"SOFTMAX": options("Softmax", beta=1.0), "GELU": options("Gelu")}.get(name)
    return net.add(name, [x.index], x.shape, 0, table)


def gate(net, x):
    y = partner(net, x)
    opened = net.add("LOGISTIC", [y.index], y.shape, 0)
    return net.add("MUL", [x.index, opened.index], x.shape, 0, options("Mul"))


def transposed_convolution(net, x):
    x = pool(net, x) if x.shape[1] * x.shape[2] > 200 else x
    shape = (x.shape[0], 2 * x.shape[1], 2 * x.shape[2], net.channels())
    filter, bias, _ = net.weights((shape[3], *net.pick((2, 2), (3, 3)), x.shape[3]), 0)
    table = options("TransposeConv", padding=SAME, strideW=2, strideH=2)
    return net.add("TRANSPOSE_CONV", [net.ints(shape), filter, x.index, bias], shape, 0, table)


def shared_halves(net, x):
    net.features.add("float16 weights that the host reads too")
    weights = net.halves(net.rng.normal(0, 1, x.shape[3]))
    scaled = net.add("MUL", [x.index, weights], x.shape, 0, options("Mul"))
    squares = host_square(net.model, weights, x.shape[3:])
    return net.add("ADD", [scaled.index, squares], x.shape, 0, options("Add"))


LAYERS = [convolution, convolution, convolution, depthwise, depthwise, fully_connected, pool]
LAYERS += [arithmetic, arithmetic, activation, join, pad, crop, transpose, reverse, mean, resize]
FLOAT_LAYERS = [function, function, gate, transposed_convolution, shared_halves]
