"""Operators that work on one element, or one pair, at a time."""

import itertools

import numpy as np
import pytest

from bench.builder import BOOL, FLOAT, INT32, INT64, Type, options
from support.compare import EXACT
from support.operands import (
    ACTIVATION_TYPES,
    INT8,
    UINT8,
    Activation,
    given,
    noise,
    one_operator,
    rescaled,
)
from support.runtimes import OPTIMISED_KERNELS

BROADCASTS = [
    ((2, 5, 3, 19), (2, 5, 3, 19)),
    ((2, 5, 3, 19), (19,)),
    ((2, 1, 1, 33), (2, 4, 3, 33)),
    ((7, 1), (1, 9)),
    ((), (67,)),
    ((2, 1, 3, 1, 5), (4, 1, 2, 1)),
]


def sweep(type, low=-8.0, high=8.0):
    """Every stored value of a byte type, or 257 floats."""
    if type == FLOAT:
        return given(np.linspace(low, high, 257))
    limits = np.iinfo(type.dtype)
    return given(np.arange(limits.min, limits.max + 1), type)


def typed(names, types):
    return list(itertools.product(names.split(), types))


@pytest.mark.parametrize(
    ("name", "type"),
    typed("RELU RELU6 RELU_N1_TO_1 RELU_0_TO_1 HARD_SWISH", ACTIVATION_TYPES)
    + typed("ABS", [FLOAT, INT8])
    + typed("NEG SQUARE", [FLOAT]),
)
def test_unary(check, name, type):
    check(one_operator(name, [sweep(type)], rescaled(type, 0.031, -40)), kernels=OPTIMISED_KERNELS)


@pytest.mark.parametrize("type", [FLOAT, INT8])
def test_exp(check, type):
    check(one_operator("EXP", [sweep(type, -4, 2)], rescaled(type, 0.11, -128)))


@pytest.mark.parametrize(("name", "type"), typed("NEG", [INT32, INT64]) + typed("ABS", [INT32]))
def test_integer_unary(check, rng, name, type):
    check(one_operator(name, [noise(rng, (3, 11), type)]), EXACT, OPTIMISED_KERNELS)


@pytest.mark.parametrize("type", ACTIVATION_TYPES)
@pytest.mark.parametrize(("name", "scale", "shift"), [("LOGISTIC", 256, -128), ("TANH", 128, 0)])
def test_saturating(check, name, scale, shift, type):
    check(one_operator(name, [sweep(type)], rescaled(type, 1 / scale, shift)))


@pytest.mark.parametrize("type", [FLOAT, Type("int8", 0.05, -128)])
@pytest.mark.parametrize("name", ["SQRT", "RSQRT"])
def test_roots(check, name, type):
    operand = sweep(type, 0.05, 13)
    check(one_operator(name, [given(operand.values[1:], type)], rescaled(type, 0.02, -128)))


def test_int16_rsqrt_is_exact_where_litert_interpolates(check):
    stored = np.arange(1, 32768, 7)
    exact = np.minimum(np.rint(2**15 / np.sqrt(stored * 2.0**-14)), 32767).astype(np.int16)
    case = one_operator("RSQRT", [given(stored, Type("int16", 2**-14))], Type("int16", 2**-15))
    check(case, expected=[exact])


@pytest.mark.parametrize("type", ACTIVATION_TYPES)
@pytest.mark.parametrize("approximate", [False, True])
def test_gelu(check, approximate, type):
    table = options("Gelu", approximate=approximate)
    check(one_operator("GELU", [sweep(type)], rescaled(type, 0.03, -100), table))


@pytest.mark.parametrize("type", ACTIVATION_TYPES)
@pytest.mark.parametrize("alpha", [0.2, 1.5])
def test_leaky_relu(check, alpha, type):
    table = options("LeakyRelu", alpha=alpha)
    check(one_operator("LEAKY_RELU", [sweep(type)], rescaled(type, 0.06, 9), table))


@pytest.mark.parametrize(("a", "b"), BROADCASTS)
@pytest.mark.parametrize(("name", "type"), typed("ADD SUB MUL", [*ACTIVATION_TYPES, INT32, INT64]))
def test_arithmetic(check, rng, name, type, a, b):
    second = noise(rng, b, rescaled(type, 0.021, 11), constant=bool(rng.integers(2)))
    table = options(name.title(), fusedActivationFunction=int(rng.integers(Activation.TANH)))
    check(one_operator(name, [noise(rng, a, type), second], rescaled(type, 0.071, -3), table))


@pytest.mark.parametrize(("a", "b"), BROADCASTS[:5])
@pytest.mark.parametrize(("name", "type"), typed("DIV FLOOR_DIV", [FLOAT, INT32]))
def test_division(check, rng, name, type, a, b):
    divisor = given(rng.choice([-7, -2, -1, 1, 3, 8], b), type)
    table = options("Div") if name == "DIV" else None
    check(one_operator(name, [noise(rng, a, type), divisor], type, table))


def test_a_quotient_just_below_an_integer_is_floored(check):
    operands = [given([1, 6], FLOAT), given([0.1, 0.2], FLOAT)]
    check(one_operator("FLOOR_DIV", operands, FLOAT), expected=[np.float32([9, 29])])


@pytest.mark.parametrize(("a", "b"), BROADCASTS)
@pytest.mark.parametrize(("name", "type"), typed("MAXIMUM MINIMUM", [*ACTIVATION_TYPES, INT32]))
def test_extremum(check, rng, name, type, a, b):
    check(one_operator(name, [noise(rng, a, type), noise(rng, b, type)]), EXACT)


def test_extremum_compares_stored_numbers_as_litert_does(check, rng):
    operands = [noise(rng, (40,), INT8), noise(rng, (40,), rescaled(INT8, 0.2, 30))]
    check(one_operator("MAXIMUM", operands, rescaled(INT8, 0.1)), EXACT)


@pytest.mark.parametrize(("a", "b"), BROADCASTS[:5])
@pytest.mark.parametrize("type", [FLOAT, INT8, INT32])
def test_squared_difference(check, rng, type, a, b):
    operands = [noise(rng, a, type), noise(rng, b, rescaled(type, 0.02, 4))]
    check(one_operator("SQUARED_DIFFERENCE", operands, rescaled(type, 0.3, -128)))


@pytest.mark.parametrize("slopes", [(19,), (1, 1, 19), (5, 3, 19), (1,)])
@pytest.mark.parametrize("type", ACTIVATION_TYPES)
def test_prelu(check, rng, type, slopes):
    alpha = noise(rng, slopes, rescaled(type, 0.007, 3), constant=True)
    image = noise(rng, (2, 5, 3, 19), type)
    check(one_operator("PRELU", [image, alpha], rescaled(type, 0.05, -9)))


@pytest.mark.parametrize("type", [*ACTIVATION_TYPES, INT32, INT64])
@pytest.mark.parametrize(
    "name", ["LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL", "EQUAL", "NOT_EQUAL"]
)
def test_comparison(check, rng, name, type):
    operands = [given(rng.integers(0, 5, shape), type) for shape in [(3, 4, 9), (4, 1)]]
    check(one_operator(name, operands, BOOL), EXACT)


@pytest.mark.parametrize("type", [FLOAT, INT8, INT32])
@pytest.mark.parametrize(
    ("name", "shapes"),
    [
        ("SELECT", [(4, 4), (4, 4), (4, 4)]),
        ("SELECT", [(4,), (4, 4), (4, 4)]),
        ("SELECT", [(), (3, 5), (3, 5)]),
        ("SELECT_V2", [(4,), (4, 4), (4, 4)]),
        ("SELECT_V2", [(3, 1, 5), (4, 1), ()]),
    ],
)
def test_select(check, rng, name, shapes, type):
    operands = [noise(rng, *pair) for pair in zip(shapes, [BOOL, type, type], strict=True)]
    check(one_operator(name, operands, type), EXACT)


CAST_TYPES = [FLOAT, INT32, INT64, Type("uint8"), Type("int16"), BOOL]


@pytest.mark.parametrize(("source", "target"), list(itertools.permutations(CAST_TYPES, 2)))
def test_cast(check, source, target):
    check(one_operator("CAST", [given(np.linspace(0, 200, 73), source)], target), EXACT)


@pytest.mark.parametrize("source", ACTIVATION_TYPES)
@pytest.mark.parametrize("target", [INT8, UINT8])
def test_quantize(check, source, target):
    check(one_operator("QUANTIZE", [sweep(source)], rescaled(target, 0.037, 13)))


@pytest.mark.parametrize(
    "type", [INT8, UINT8, Type("int16", 0.001), Type("float16"), Type("int8", [1, 0.5, 3], 0, 1)]
)
@pytest.mark.parametrize("constant", [False, True])
def test_dequantize(check, rng, type, constant):
    check(one_operator("DEQUANTIZE", [noise(rng, (5, 3, 7), type, constant)], FLOAT))


@pytest.mark.parametrize("type", [Type("float32", 0.5, 3), Type("int32", 0.0), Type("int32", 2, 1)])
def test_stray_scales_are_ignored(check, rng, type):
    operands = [noise(rng, (9,), type), noise(rng, (9,), type)]
    check(one_operator("ADD", operands, options=options("Add")), EXACT)
