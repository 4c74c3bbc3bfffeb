"""Products on int16 activations, on int4 weights, and of volumes."""

import numpy as np
import pytest

from bench.builder import FLOAT, INT32, INT64, Model, Type, options
from support.compare import CLOSE, Tolerance
from support.operands import (
    INT8,
    INT16,
    SAME,
    VALID,
    Activation,
    Case,
    given,
    ints,
    noise,
    one_operator,
)
from support.runtimes import OPTIMISED_KERNELS, WITH_XNNPACK

# With a 64-bit bias, LiteRT cuts its multiplier to 16 bits, which is worth a step at full scale.
WIDE = Tolerance(steps=2)


def wide_operands(rng, image, filter, axis, bias_type, constant=True):
    channels = filter[axis]
    depth = np.prod(filter) // channels
    weights = Type("int8", rng.uniform(0.5, 1, channels) * 0.006 / np.sqrt(depth), axis=axis)
    bias = Type(bias_type.dtype, INT16.scale * weights.scale)
    return [
        noise(rng, image, INT16),
        given(rng.integers(-127, 128, filter), weights, constant),
        given(rng.integers(-(10**6), 10**6, channels), bias, True),
    ]


@pytest.mark.parametrize("bias", [INT32, INT64])
@pytest.mark.parametrize(
    ("image", "filter", "padding", "stride", "dilation"),
    [
        ((2, 7, 6, 5), (19, 3, 3, 5), SAME, 2, 1),
        ((1, 6, 9, 70), (70, 3, 3, 70), SAME, 1, 2),
        ((1, 9, 8, 6), (33, 1, 1, 6), VALID, 1, 1),
        ((1, 1, 40, 4), (6, 1, 5, 2), VALID, 1, 1),
    ],
)
def test_int16_convolutions(check, rng, image, filter, padding, stride, dilation, bias):
    table = options("Conv2D", padding=padding, strideW=stride, strideH=1, dilationWFactor=dilation)
    table.fusedActivationFunction = Activation.RELU6 if stride == 2 else Activation.NONE
    check(one_operator("CONV_2D", wide_operands(rng, image, filter, 0, bias), options=table), WIDE)


@pytest.mark.parametrize("multiplier", [1, 2])
def test_int16_depthwise(check, rng, multiplier):
    operands = wide_operands(rng, (2, 6, 7, 19), (1, 3, 3, 19 * multiplier), 3, INT64)
    table = options("DepthwiseConv2D", strideW=2, strideH=1, depthMultiplier=multiplier)
    check(one_operator("DEPTHWISE_CONV_2D", operands, options=table), WIDE)


def test_int16_transposed_convolution(check, rng):
    image, filter, bias = wide_operands(rng, (1, 4, 5, 6), (7, 3, 3, 6), 0, INT64)
    table = options("TransposeConv", strideW=2, strideH=2)
    operands = [ints([1, 8, 10, 7]), filter, image, bias]
    check(one_operator("TRANSPOSE_CONV", operands, INT16, table), WIDE)


@pytest.mark.parametrize("constant", [True, False])
@pytest.mark.parametrize("depth", [7, 1300])
def test_int16_fully_connected(check, rng, depth, constant):
    operands = wide_operands(rng, (5, depth), (67, depth), 0, INT64, constant)
    check(one_operator("FULLY_CONNECTED", operands, options=options("FullyConnected")), WIDE)


def test_int16_sums_beyond_int32_are_exact(check):
    x = given(np.full((2, 4096), -32768), Type("int16", 1.0))
    weights = given(np.full((3, 4096), -128), Type("int8", 1.0), True)
    case = one_operator("FULLY_CONNECTED", [x, weights, None], Type("int16", 2.0**20))
    check(case, Tolerance(), expected=[np.full((2, 3), 2**14, np.int16)])


def test_int16_batch_mat_mul(check, rng):
    operands = [noise(rng, (2, 3, 9), INT16), noise(rng, (2, 9, 4), INT16)]
    check(
        one_operator("BATCH_MATMUL", operands, Type("int16", 0.005), options("BatchMatMul")), WIDE
    )


def fully_connected(model, x, weights, bias, type=FLOAT):
    table = options("FullyConnected", fusedActivationFunction=Activation.RELU)
    inputs = [model.input(x.values.shape, x.type), weights, bias]
    model.output(model.apply("FULLY_CONNECTED", inputs, type, table))
    return Case(model, [x.values])


@pytest.mark.parametrize(("rows", "columns", "blocks"), [(1, 70, 2), (37, 16, 3), (6, 129, 1)])
@pytest.mark.parametrize("blockwise", [True, False])
def test_int4_weights_on_floats(check, rng, rows, columns, blocks, blockwise):
    model, values = Model(), rng.integers(-8, 8, (columns, 32 * blocks))
    if blockwise:
        # XNNPACK keeps these as bfloat16.
        weights = model.blockwise(values, rng.integers(20, 128, (columns, blocks)) / 1024)
    else:
        weights = model.nibbles(values, Type("int4", rng.uniform(0.02, 0.1, columns)))
    bias = model.constant(rng.normal(0, 1, columns))
    case = fully_connected(model, noise(rng, (rows, 32 * blocks)), weights, bias)
    check(case, CLOSE, WITH_XNNPACK)


@pytest.mark.parametrize(("depth", "blocks"), [(13, 1), (36, 3)])
def test_int4_blocks_of_any_length(check, rng, depth, blocks):
    model, values = Model(), rng.integers(-8, 8, (5, depth))
    scales = rng.integers(1, 9, (5, blocks)) / 8
    x = rng.integers(0, 256, (3, depth))
    x[:, 0] = 255  # So that quantising loses nothing.
    case = fully_connected(model, given(x), model.blockwise(values, scales), -1)
    real = values * scales.repeat(depth // blocks, 1)
    check(case, expected=[np.maximum(x @ real.T, 0).astype(np.float32)])


def test_int4_weights_on_bytes(check, rng):
    model = Model()
    weights = model.nibbles(
        rng.integers(-7, 8, (9, 3, 3, 5)), Type("int4", rng.uniform(1, 2, 9) / 99)
    )
    x, bias = (
        noise(rng, (1, 5, 6, 5), INT8),
        Type("int32", INT8.scale * np.array(model[weights].quantization.scale)),
    )
    inputs = [model.input(x.values.shape, INT8), weights, model.constant(np.arange(9), bias)]
    model.output(model.apply("CONV_2D", inputs, INT8, options("Conv2D", strideW=1, strideH=1)))
    check(Case(model, [x.values]))


def volume_options(padding, strides, dilations):
    table = options("Conv3D", padding=padding, fusedActivationFunction=Activation.RELU)
    table.strideD, table.strideH, table.strideW = strides
    table.dilationDFactor, table.dilationHFactor, table.dilationWFactor = dilations
    return table


VOLUME_WINDOWS = [
    ((3, 3, 3), (1, 1, 1), (1, 1, 1)),
    ((2, 2, 2), (2, 2, 2), (1, 1, 1)),
    ((4, 1, 2), (3, 2, 1), (1, 1, 1)),
    ((1, 3, 2), (2, 1, 3), (1, 1, 1)),
    ((2, 2, 3), (1, 1, 1), (3, 2, 1)),
]


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(("kernel", "strides", "dilations"), VOLUME_WINDOWS)
def test_conv_3d(check, rng, kernel, strides, dilations, padding):
    constant = padding == SAME
    operands = [noise(rng, (2, 7, 6, 5, 3)), noise(rng, (*kernel, 3, 4), constant=constant)]
    operands.append(noise(rng, (4,), constant=True))
    check(one_operator("CONV_3D", operands, options=volume_options(padding, strides, dilations)))


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(("kernel", "strides", "dilations"), VOLUME_WINDOWS)
def test_conv_3d_transpose(check, rng, kernel, strides, dilations, padding):
    size = np.array([8, 6, 7])
    spans = (np.array(kernel) - 1) * dilations if padding == VALID else 0
    small = (size - spans - 1) // strides + 1
    operands = [ints([2, *size, 4]), noise(rng, (*kernel, 4, 3), constant=True)]
    operands += [noise(rng, (2, *small, 3)), noise(rng, (4,), constant=True)]
    table = volume_options(padding, strides, dilations)
    check(one_operator("CONV_3D_TRANSPOSE", operands, FLOAT, table), CLOSE, OPTIMISED_KERNELS)
