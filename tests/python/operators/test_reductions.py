"""Pools, reductions, softmax and resizing."""

import numpy as np
import pytest

from bench.builder import FLOAT, INT32, INT64, options
from support.compare import CLOSE, EXACT
from support.operands import (
    ACTIVATION_TYPES,
    INT8,
    SAME,
    VALID,
    Activation,
    given,
    ints,
    noise,
    one_operator,
    rescaled,
)
from support.runtimes import OPTIMISED_KERNELS

AXES = [(1, 2), (-1,), (0,), (0, 2), (2, 2, -2), (0, 1, 2, 3)]


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(
    ("taps", "strides"), [((2, 2), (2, 2)), ((3, 3), (1, 1)), ((3, 2), (2, 3)), ((9, 7), (9, 7))]
)
@pytest.mark.parametrize("type", ACTIVATION_TYPES)
@pytest.mark.parametrize("name", ["AVERAGE_POOL_2D", "MAX_POOL_2D"])
def test_pool(check, rng, name, type, taps, strides, padding):
    table = options(
        "Pool2D",
        padding=padding,
        filterHeight=taps[0],
        filterWidth=taps[1],
        strideH=strides[0],
        strideW=strides[1],
        fusedActivationFunction=int(rng.integers(Activation.TANH)),
    )
    image = noise(rng, (2, 9, 11, rng.choice([1, 5, 35])), type)
    check(one_operator(name, [image], options=table), EXACT if name == "MAX_POOL_2D" else CLOSE)


def test_average_pool_works_on_stored_numbers_as_litert_does(check, rng):
    table = options("Pool2D", filterHeight=3, filterWidth=3, strideH=1, strideW=1)
    image = noise(rng, (1, 5, 5, 4), INT8)
    check(one_operator("AVERAGE_POOL_2D", [image], rescaled(INT8, 0.1, 20), table))


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("type", [*ACTIVATION_TYPES, INT32])
@pytest.mark.parametrize(("name", "scale"), [("MEAN", 0.023), ("SUM", 0.61)])
def test_mean_and_sum(check, rng, name, scale, type, axes):
    table = options("Reducer", keepDims=bool(rng.integers(2)))
    values = noise(rng, (2, 5, 3, 19), type)
    if type == FLOAT:  # A sum that cancels to nearly zero has no range to measure its error by.
        values = given(values.values + 1)
    check(one_operator(name, [values, ints(axes)], rescaled(type, scale, 6), table))


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("type", [FLOAT, INT8, INT32])
@pytest.mark.parametrize("name", ["REDUCE_MAX", "REDUCE_MIN"])
def test_max_and_min(check, rng, name, type, axes):
    table = options("Reducer", keepDims=bool(rng.integers(2)))
    check(one_operator(name, [noise(rng, (2, 5, 3, 19), type), ints(axes)], type, table), EXACT)


@pytest.mark.parametrize(("axis", "output"), [(0, INT32), (1, INT64), (-1, INT32), (-1, INT64)])
@pytest.mark.parametrize("type", [*ACTIVATION_TYPES, INT32])
@pytest.mark.parametrize(("name", "table"), [("ARG_MAX", "ArgMax"), ("ARG_MIN", "ArgMin")])
def test_arg_reduce_takes_the_first_of_equals(check, rng, name, table, type, axis, output):
    values = given(rng.integers(0, 9, (4, 6, 21)), type)
    table = options(table, outputType=2 if output == INT32 else 4)
    check(one_operator(name, [values, ints(axis)], output, table), EXACT)


@pytest.mark.parametrize(("shape", "beta"), [((1, 1001), 1), ((2, 3, 7), 0.4), ((5, 1), 2)])
@pytest.mark.parametrize("type", ACTIVATION_TYPES)
def test_softmax(check, rng, type, shape, beta):
    table = options("Softmax", beta=beta)
    check(one_operator("SOFTMAX", [noise(rng, shape, type)], rescaled(type, 1 / 256, -128), table))


@pytest.mark.parametrize("size", [(10, 14), (13, 9), (3, 4), (1, 1), (5, 7)])
@pytest.mark.parametrize("mode", ["plain", "alignCorners", "halfPixelCenters"])
@pytest.mark.parametrize("type", ACTIVATION_TYPES)
@pytest.mark.parametrize("name", ["RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"])
def test_resize(check, rng, name, type, mode, size):
    table = options(name.title().replace("_", ""), **({} if mode == "plain" else {mode: True}))
    image = noise(rng, (2, 5, 7, rng.choice([1, 3, 21])), type)
    tolerance = CLOSE if name == "RESIZE_BILINEAR" else EXACT
    check(one_operator(name, [image, ints(size)], options=table), tolerance, OPTIMISED_KERNELS)


def test_mean_over_no_axes_changes_nothing(check, rng):
    values = noise(rng, (3, 4))
    case = one_operator("MEAN", [values, ints(np.zeros(0))], options=options("Reducer"))
    check(case, EXACT, expected=[values.values])
