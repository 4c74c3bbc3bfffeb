"""Convolutions and matrix products."""

import dataclasses
import itertools
import struct

import numpy as np
import pytest

from bench.builder import FLOAT, Model, Type, options
from support.compare import CLOSE, Tolerance
from support.operands import (
    INT8,
    SAME,
    UINT8,
    VALID,
    Activation,
    Case,
    Operand,
    given,
    ints,
    noise,
    one_operator,
    rescaled,
)
from support.runtimes import (
    OPTIMISED_KERNELS,
    REFERENCE_KERNELS,
    WITH_XNNPACK,
    RefusedError,
    invoke,
    litert,
)

SCHEMES = ["float32", "int8", "per-channel", "uint8"]
CLAMPS = [Activation.NONE, Activation.RELU, Activation.RELU6, Activation.RELU_N1_TO_1]
# Both sides round activations to 1/255 of their range, in different ways or not at all. Over a sum
# of many products, that error is about 1/200 of the result's own spread.
DYNAMIC_RANGE = Tolerance(of_range=0.015)


@dataclasses.dataclass
class Product:
    image: Operand
    filter: Operand
    bias: Operand
    output_type: Type


def product(rng, scheme, image_shape, filter_shape, channel_axis, depth):
    """Operands whose sums of `depth` products use the output's range, and seldom saturate."""
    channels = filter_shape[channel_axis]
    image_type = {"int8": INT8, "per-channel": INT8, "uint8": UINT8}.get(scheme, FLOAT)
    scale = 0.0131 / np.sqrt(depth)
    if scheme.endswith("per-channel"):
        scale = scale * rng.uniform(0.5, 1.5, channels)

    if scheme == "float32":
        weights = given(rng.normal(0, 1 / np.sqrt(depth), filter_shape), constant=True)
    elif scheme == "uint8":
        weights = noise(rng, filter_shape, Type("uint8", scale, 133), constant=True)
    else:
        values = rng.integers(-127, 128, filter_shape)
        weights = given(values, Type("int8", scale, 0, channel_axis), constant=True)

    if image_type == FLOAT:
        bias = noise(rng, channels, constant=True)
    else:
        bias = ints(rng.integers(-2000, 2000, channels), Type("int32", image_type.scale * scale))
    return Product(
        noise(rng, image_shape, image_type), weights, bias, rescaled(image_type, 0.09, 5)
    )


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def window(rng):
    """Random options of a convolution, with the sizes of a filter and of an image that it fits."""
    taps = rng.choice([1, 2, 3, 3, 3, 5], 2).tolist()
    dilations = rng.choice([1, 1, 1, 2, 3], 2).tolist()
    size = [(t - 1) * d + int(rng.integers(1, 14)) for t, d in zip(taps, dilations, strict=True)]
    fields = {
        "padding": pick(rng, [SAME, VALID]),
        "strideH": pick(rng, [1, 1, 2, 3]),
        "strideW": pick(rng, [1, 1, 2, 3]),
        "dilationHFactor": dilations[0],
        "dilationWFactor": dilations[1],
        "fusedActivationFunction": pick(rng, CLAMPS),
    }
    return fields, taps, (pick(rng, [1, 1, 2]), *size)


def zeros_like(operand):
    return dataclasses.replace(operand, values=np.zeros_like(operand.values))


def at_run_time(operand):
    return dataclasses.replace(operand, constant=False)


def conv(rng, scheme, groups=1):
    fields, taps, size = window(rng)
    inner, outer = pick(rng, [1, 3, 4, 7, 16, 33]), pick(rng, [1, 5, 8, 17, 67])
    shapes = (*size, inner * groups), (outer * groups, *taps, inner)
    return product(rng, scheme, *shapes, 0, np.prod(taps) * inner), options("Conv2D", **fields)


def depthwise(rng, scheme, multiplier=1):
    fields, taps, size = window(rng)
    channels = pick(rng, [1, 3, 8, 17, 70])
    shapes = (*size, channels), (1, *taps, channels * multiplier)
    table = options("DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    return product(rng, scheme, *shapes, 3, np.prod(taps)), table


def fully_connected(rng, scheme):
    depth, units = pick(rng, [1, 7, 32, 130]), pick(rng, [1, 9, 64, 71])
    leading = pick(rng, [(1,), (7,), (2, 3), (2, 1, 5)])
    table = options(
        "FullyConnected",
        keepNumDims=bool(rng.integers(2)),
        fusedActivationFunction=pick(rng, CLAMPS),
    )
    return product(rng, scheme, (*leading, depth), (units, depth), 0, depth), table


MAKERS = {"CONV_2D": conv, "DEPTHWISE_CONV_2D": depthwise, "FULLY_CONNECTED": fully_connected}


def case_of(name, operands, table):
    inputs = [operands.image, operands.filter, operands.bias]
    return one_operator(name, inputs, operands.output_type, table)


@pytest.mark.parametrize("draw", range(12))
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", MAKERS)
def test_random_geometry(check, rng, name, scheme, draw):
    check(case_of(name, *MAKERS[name](rng, scheme)))


@pytest.mark.parametrize("groups", [2, 3, 8])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_grouped_conv(check, rng, scheme, groups):
    check(case_of("CONV_2D", *conv(rng, scheme, groups)))


@pytest.mark.parametrize("multiplier", [2, 3, 8])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_depth_multiplier(check, rng, scheme, multiplier):
    check(case_of("DEPTHWISE_CONV_2D", *depthwise(rng, scheme, multiplier)))


@pytest.mark.parametrize("bias", [[], [None]], ids=["short list", "index -1"])
@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", MAKERS)
def test_absent_bias_is_zero(check, rng, name, scheme, bias):
    # LiteRT's own CONV_2D insists on a bias, so it gets one of zeros.
    operands, table = MAKERS[name](rng, scheme)
    operands.bias = zeros_like(operands.bias)
    zero = case_of(name, operands, table)
    expected = invoke(litert(zero.model.build(), REFERENCE_KERNELS), zero.inputs)
    inputs = [operands.image, operands.filter, *bias]
    check(one_operator(name, inputs, operands.output_type, table), expected=expected)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("name", MAKERS)
def test_filter_and_bias_at_run_time(check, rng, name, scheme):
    operands, table = MAKERS[name](rng, scheme)
    operands.filter, operands.bias = at_run_time(operands.filter), at_run_time(operands.bias)
    check(case_of(name, operands, table))


@pytest.mark.parametrize("draw", range(3))
@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        ("CONV_2D", "dynamic"),
        ("CONV_2D", "dynamic per-channel"),
        ("DEPTHWISE_CONV_2D", "dynamic per-channel"),
        ("FULLY_CONNECTED", "dynamic"),
        ("FULLY_CONNECTED", "dynamic per-channel"),
    ],
)
def test_dynamic_range(check, rng, name, scheme, draw):
    operands, table = MAKERS[name](rng, scheme)
    table.fusedActivationFunction = Activation.NONE  # A clamp would shrink the range.
    case = case_of(name, operands, table)

    # The answer is LiteRT's for the same weights in float32, which has no rounding of its own.
    weights = operands.filter
    others = [axis for axis in range(weights.values.ndim) if axis != weights.type.axis]
    scales = np.expand_dims(np.atleast_1d(weights.type.scale), others)
    operands.filter = given(weights.values * scales, constant=True)
    exact = invoke(litert(case_of(name, operands, table).model.build()), case.inputs)
    check(case, CLOSE if name == "DEPTHWISE_CONV_2D" else DYNAMIC_RANGE, expected=exact)


def test_dynamic_range_matches_litert(check, rng):
    operands = product(rng, "dynamic per-channel", (5, 96), (40, 96), 0, 96)
    table = options("FullyConnected", asymmetricQuantizeInputs=True)
    check(case_of("FULLY_CONNECTED", operands, table), DYNAMIC_RANGE, OPTIMISED_KERNELS)


@pytest.mark.parametrize("name", MAKERS)
def test_float16_weights(check, rng, name):
    operands, table = MAKERS[name](rng, "float32")
    model = Model()
    halves = [model.constant(x.values, Type("float16")) for x in (operands.filter, operands.bias)]
    floats = [model.apply("DEQUANTIZE", [half], shape=model[half].shape) for half in halves]
    image = model.input(operands.image.values.shape)
    model.output(model.apply(name, [image, *floats], options=table))
    check(Case(model, [operands.image.values]))


def test_scales_follow_the_output_channels_whatever_axis_is_named(check, rng):
    operands = product(rng, "per-channel", (1, 5, 5, 6), (6, 3, 3, 6), 0, 54)
    case = case_of("CONV_2D", operands, options("Conv2D", strideH=1, strideW=1))
    case.model[1].quantization.quantizedDimension = 3
    check(case)


def test_fully_connected_flattens_across_axes(check, rng):
    operands = product(rng, "float32", (2, 3, 4, 2), (5, 12), 0, 12)
    operands.bias = given(operands.bias.values.reshape(1, 5), constant=True)
    check(case_of("FULLY_CONNECTED", operands, options("FullyConnected")))


@pytest.mark.parametrize(("adj_x", "adj_y"), list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize(
    ("batch_a", "batch_b"), [((), ()), ((3,), (3,)), ((2, 1), (3,)), ((2, 3), ())]
)
@pytest.mark.parametrize("scheme", ["float32", "int8"])
def test_batch_matmul(check, rng, scheme, batch_a, batch_b, adj_x, adj_y):
    m, k, n = (pick(rng, [1, 5, 18, 35]) for _ in range(3))
    shape_a = (*batch_a, *((k, m) if adj_x else (m, k)))
    shape_b = (*batch_b, *((n, k) if adj_y else (k, n)))
    operands = product(rng, scheme, shape_a, shape_b, 0, k)
    b = at_run_time(operands.filter) if batch_b else operands.filter
    table = options("BatchMatMul", adjX=adj_x, adjY=adj_y)
    check(one_operator("BATCH_MATMUL", [operands.image, b], operands.output_type, table))


def transposed_size(size, taps, strides, padding):
    return [
        n * stride if padding == SAME else (n - 1) * stride + k
        for n, k, stride in zip(size, taps, strides, strict=True)
    ]


@pytest.mark.parametrize("draw", range(5))
@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize("scheme", SCHEMES)
def test_transpose_conv(check, rng, scheme, padding, draw):
    size, taps, strides = (rng.integers(1, high, 2).tolist() for high in (8, 6, 4))
    inner, outer, batch = pick(rng, [1, 6, 19]), pick(rng, [1, 7, 33]), pick(rng, [1, 2])
    operands = product(rng, scheme, (batch, *size, inner), (outer, *taps, inner), 0, 4 * inner)
    # Any length will do that the reverse convolution maps to the image's.
    slack = rng.integers(0, strides) * (-1 if padding == SAME else 1)
    shape = ints([batch, *(transposed_size(size, taps, strides, padding) + slack), outer])
    table = options(
        "TransposeConv",
        padding=padding,
        strideH=strides[0],
        strideW=strides[1],
        fusedActivationFunction=pick(rng, CLAMPS),
    )
    inputs = [shape, operands.filter, operands.image] + [operands.bias] * (draw % 2)
    check(one_operator("TRANSPOSE_CONV", inputs, operands.output_type, table))


def mediapipe_transpose_conv(rng, taps, strides, padding, shortfall=0):
    operands = product(rng, "float32", (1, 5, 6, 7), (3, *taps, 7), 0, 28)
    height, width = transposed_size((5, 6), taps, strides, padding)
    table = struct.pack("<3i", padding + 1, strides[1], strides[0])
    inputs = [operands.image, operands.filter, operands.bias]
    shape = (1, height - shortfall, width, 3)
    return one_operator("Convolution2DTransposeBias", inputs, options=table, shape=shape)


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(
    ("taps", "strides"), [((2, 2), (2, 2)), ((3, 4), (2, 2)), ((3, 5), (1, 3)), ((4, 3), (3, 2))]
)
def test_mediapipe_transpose_conv(check, rng, taps, strides, padding):
    check(mediapipe_transpose_conv(rng, taps, strides, padding), kernels=WITH_XNNPACK)


def test_mediapipe_transpose_conv_refuses_an_unusual_length(run_file, rng):
    case = mediapipe_transpose_conv(rng, (3, 3), (2, 2), SAME, shortfall=1)
    with pytest.raises(RefusedError, match="output length of 9"):
        run_file(case.model.build(), case.inputs)
