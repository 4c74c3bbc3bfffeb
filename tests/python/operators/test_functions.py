"""The less common functions, reductions and scans, and complex numbers."""

import numpy as np
import pytest

from bench.builder import BOOL, FLOAT, INT32, INT64, Type, options
from support.compare import CLOSE, EXACT, Tolerance
from support.operands import INT8, INT16, SAME, VALID, given, ints, noise, one_operator
from support.runtimes import OPTIMISED_KERNELS, RefusedError

COMPLEX, HALF, UINT32 = Type("complex64"), Type("float16"), Type("uint32")
SHAPE = (2, 3, 5)


@pytest.fixture
def agree(check):
    def agree(*arguments, tolerance=CLOSE, **keywords):
        check(one_operator(*arguments, **keywords), tolerance, OPTIMISED_KERNELS)

    return agree


@pytest.mark.parametrize(
    "name", ["CEIL", "FLOOR", "ROUND", "SIGN", "SIN", "COS", "ELU", "LOG_SOFTMAX", "ZEROS_LIKE"]
)
def test_functions_of_floats(agree, rng, name):
    agree(name, [given(np.append(noise(rng, (21,)).values, [0, 0.5, 1.5, -2.5]))])


def test_log_and_pow(agree, rng):
    positive = given(rng.uniform(0.1, 9, SHAPE))
    agree("LOG", [positive])
    agree("POW", [positive, noise(rng, (5,))])
    agree("POW", [noise(rng, SHAPE, INT32), ints([3], constant=False)])


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("ATAN2", FLOAT),
        ("FLOOR_MOD", FLOAT),
        ("LOGICAL_AND", BOOL),
        ("LOGICAL_OR", BOOL),
        ("BITWISE_XOR", INT32),
        ("BITWISE_XOR", UINT32),
        ("RIGHT_SHIFT", INT32),
        ("RIGHT_SHIFT", Type("int8")),
        ("RIGHT_SHIFT", UINT32),
        ("MUL", COMPLEX),
        ("MUL", UINT32),
        ("ADD_N", FLOAT),
        ("ADD_N", INT32),
    ],
)
def test_functions_of_two(agree, rng, name, type):
    agree(name, [noise(rng, SHAPE, type), noise(rng, SHAPE, type)])


def test_float16_is_computed_in_float32(check, rng):
    a, b = noise(rng, SHAPE, HALF), noise(rng, (5,), HALF)
    check(
        one_operator("ADD", [a, b], options=options("Add")), EXACT, expected=[a.values + b.values]
    )
    check(one_operator("LESS", [a, b], BOOL), EXACT, expected=[a.values < b.values])


@pytest.mark.parametrize("name", ["REAL", "IMAG", "COMPLEX_ABS", "CAST"])
def test_complex_to_real(agree, rng, name):
    agree(name, [noise(rng, SHAPE, COMPLEX)], FLOAT)


@pytest.mark.parametrize(
    ("name", "source", "target", "shape"),
    [
        ("CAST", FLOAT, COMPLEX, SHAPE),
        ("CAST", UINT32, FLOAT, SHAPE),
        ("CAST", Type("uint16"), INT32, SHAPE),
        ("BITCAST", FLOAT, UINT32, SHAPE),
        ("BITCAST", INT32, Type("uint8"), SHAPE),
        ("BITCAST", Type("int16"), INT32, (3, 2)),
        ("LOGICAL_NOT", BOOL, BOOL, SHAPE),
        ("RANK", FLOAT, INT32, SHAPE),
    ],
)
def test_changes_of_type(agree, rng, name, source, target, shape):
    agree(name, [noise(rng, shape, source)], target)


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [((3, 1, 400), [1, 512]), ((2, 5, 9), [4, 8]), ((3, 4), [8, 2]), ((1, 1, 70), [2, 64])],
)
def test_fourier(check, rng, shape, lengths):
    x = noise(rng, shape)
    case = one_operator("RFFT2D", [x, ints(lengths)], COMPLEX)
    check(case, expected=[np.fft.rfft2(x.values, lengths).astype(np.complex64)])


def test_a_fourier_length_is_a_power_of_two(run_file, rng):
    case = one_operator("RFFT2D", [noise(rng, (1, 6)), ints([1, 6])], COMPLEX)
    with pytest.raises(RefusedError, match=r"RFFT2D\): the length 6 is not a power of two"):
        run_file(case.model.build(), case.inputs)


def test_fake_quant_and_bucketize(agree, rng):
    x = noise(rng, (200,))
    agree("FAKE_QUANT", [x], options=options("FakeQuant", min=-1.3, max=4.0, numBits=5))
    boundaries = sorted([-2.0, 3.0, float(x.values[0])])
    agree("BUCKETIZE", [x], INT32, options("Bucketize", boundaries=boundaries))


def test_normalisations(agree, rng):
    x = noise(rng, (2, 5, 4, 7))
    agree("L2_NORMALIZATION", [x], options=options("L2Norm"))
    table = options("LocalResponseNormalization", radius=2, bias=1.5, alpha=0.3, beta=0.75)
    agree("LOCAL_RESPONSE_NORMALIZATION", [x], options=table)
    bytes = noise(rng, (4, 9), INT8)
    agree("L2_NORMALIZATION", [bytes], Type("int8", 1 / 128), options("L2Norm"))
    agree("LOG_SOFTMAX", [bytes], Type("int8", 1 / 16, 127))


@pytest.mark.parametrize("padding", [SAME, VALID])
@pytest.mark.parametrize(
    ("name", "type"), [("L2_POOL_2D", FLOAT), ("AVERAGE_POOL_2D", INT16), ("MAX_POOL_2D", INT16)]
)
def test_pools(agree, rng, name, type, padding):
    table = options("Pool2D", padding=padding, strideW=2, strideH=1, filterWidth=3, filterHeight=2)
    agree(name, [noise(rng, (2, 5, 7, 3), type)], options=table)


def test_int16_softmax(check, rng):
    x = noise(rng, (3, 11), INT16)
    powers = np.exp(x.values * INT16.scale)
    exact = np.rint(powers / powers.sum(1, keepdims=True) * 32768).astype(np.int16)
    case = one_operator("SOFTMAX", [x], Type("int16", 1 / 32768), options("Softmax", beta=1.0))
    check(case, expected=[exact])


@pytest.mark.parametrize(
    ("name", "type"),
    [("REDUCE_PROD", FLOAT), ("REDUCE_PROD", INT32), ("REDUCE_ANY", BOOL), ("REDUCE_ALL", BOOL)],
)
def test_reductions(agree, rng, name, type):
    agree(name, [noise(rng, SHAPE, type), ints([1])], options=options("Reducer", keepDims=True))


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize(("type", "axis"), [(FLOAT, 1), (INT32, -1), (INT64, 0)])
def test_cumulative_sums(agree, rng, type, axis, exclusive, reverse):
    table = options("Cumsum", exclusive=exclusive, reverse=reverse)
    agree("CUMSUM", [noise(rng, SHAPE, type), ints(axis)], options=table)


@pytest.mark.parametrize("type", [FLOAT, INT32])
@pytest.mark.parametrize("kind", ["SUM", "PROD", "MAX", "MIN"])
def test_unsorted_segments(agree, rng, kind, type):
    ids = ints([[2, -1, 0], [2, 4, 0]], constant=False)
    operands = [noise(rng, SHAPE, type), ids, ints(6)]
    agree(f"UNSORTED_SEGMENT_{kind}", operands, tolerance=EXACT)


def test_segment_sum(agree, run_file, rng):
    x = noise(rng, (5, 3))
    agree("SEGMENT_SUM", [x, ints([0, 0, 1, 2, 2], constant=False)])
    case = one_operator("UNSORTED_SEGMENT_SUM", [x, ints([0, 0, 1, 2, 3], constant=False), ints(3)])
    with pytest.raises(RefusedError, match="id 3 is outside the 3 segments"):
        run_file(case.model.build(), case.inputs)


@pytest.mark.parametrize("type", [FLOAT, INT8, INT64])
@pytest.mark.parametrize("constant", [True, False])
def test_top_k(agree, rng, type, constant):
    agree("TOPK_V2", [noise(rng, (3, 40), type), ints(7, constant=constant)], [type, INT32])


@pytest.mark.parametrize("sigma", [None, 0.0, 0.4])
@pytest.mark.parametrize("most", [5, 60])
def test_non_max_suppression(agree, rng, sigma, most):
    operands = [given(rng.uniform(0, 1, (50, 4))), given(rng.uniform(0, 1, 50))]
    operands += [ints(most), given(0.3), given(0.15)]
    if sigma is None:
        agree("NON_MAX_SUPPRESSION_V4", operands, [INT32, INT32])
    else:
        agree("NON_MAX_SUPPRESSION_V5", [*operands, given(sigma)], [INT32, FLOAT, INT32])


def test_multinomial_follows_its_logits(run_file):
    shares = np.array([[0.1, 0.6, 0.3]])
    operands = [given(np.log(shares)), ints(20000)]
    case = one_operator("MULTINOMIAL", operands, INT64, options("Random", seed=3))
    (samples,) = run_file(case.model.build(), case.inputs)
    assert samples.dtype == np.int64
    np.testing.assert_allclose(np.bincount(samples[0]) / 20000, shares[0], atol=0.015)


def test_int8_products_are_computed_in_float32(check):
    x = given([[2, 3, -4], [5, 1, 2]], Type("int8", 0.5))
    case = one_operator("REDUCE_PROD", [x, ints([1])], Type("int8", 0.25), options("Reducer"))
    check(case, Tolerance(), expected=[np.int8([-12, 5])])
