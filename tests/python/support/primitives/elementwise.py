import math

import numpy as np

from support.nnrt import NN
from support.primitives.case import RELU, RELU6, Source, activate, case, quantise

erf = np.vectorize(math.erf)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


FUNCTIONS = {
    "ABS": np.abs,
    "CEIL": np.ceil,
    "COS": np.cos,
    "ERF": erf,
    "EXP": np.exp,
    "FLOOR": np.floor,
    "GELU": lambda x: x * (1 + erf(x / math.sqrt(2))) / 2,
    "HARD_SIGMOID": lambda x: np.clip(x + 3, 0, 6) / 6,
    "HSWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LEAKY_RELU": lambda x: np.maximum(x, 0),
    "NEG": np.negative,
    "RECIPROCAL": np.reciprocal,
    "RELU": lambda x: np.maximum(x, 0),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "ROUND": np.rint,
    "SIGMOID": sigmoid,
    "SIN": np.sin,
    "SQUARE": np.square,
    "SWISH": lambda x: x * sigmoid(x),
    "TANH": np.tanh,
}
OF_POSITIVES = {"LOG": np.log, "SQRT": np.sqrt, "RSQRT": lambda x: x**-0.5}
FUSING = {
    "ADD": (np.add, "activationtype"),
    "SUB": (np.subtract, "activationtype"),
    "MUL": (np.multiply, "activation_type"),
    "DIV": (np.divide, "activationtype"),
}
PAIRS = {
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "MOD": np.fmod,
    "SQUARED_DIFFERENCE": lambda a, b: (a - b) ** 2,
}
COMPARISONS = {
    "EQUAL": np.equal,
    "NOT_EQUAL": np.not_equal,
    "LESS": np.less,
    "LESS_EQUAL": np.less_equal,
    "GREATER": np.greater,
    "GREATER_EQUAL": np.greater_equal,
}


def unary(s):
    x = np.append(s.floats(30, low=-8, high=8), [0.5, 1.5, 2.5, -0.5, -2.5]).reshape(5, 7)
    for name, function in FUNCTIONS.items():
        yield case(name, [x], function(x))
    for name, function in OF_POSITIVES.items():
        yield case(name, [np.abs(x)], function(np.abs(x)))
    whole = s.ints(2, 5)
    for name in "ABS", "NEG", "SQUARE", "RELU", "FLOOR":
        yield case(name, [whole], FUNCTIONS[name](whole).astype(np.int32))
    q = s.bytes(4, 9)
    for name in "SIGMOID", "HSWISH", "HARD_SIGMOID", "RELU6", "TANH":
        yield case(name, [q], quantise(FUNCTIONS[name](q.real()), 0.02, -20))
    half = x.astype(np.float16)
    yield case("TANH", [half], np.tanh(half))

    cubic = math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)
    yield case("GELU", [x], x * (1 + np.tanh(cubic)) / 2, approximate=True)
    yield case("LEAKY_RELU", [x], np.where(x < 0, 0.2 * x, x), negative_slope=0.2)
    yield case("CLIP", [x], np.zeros_like(x))
    yield case("CLIP", [x], np.clip(x, -1.5, 2.25), min=-1.5, max=2.25)
    yield case("EXP", [x], 3 ** (0.5 * x - 1), base=3.0, scale=0.5, shift=-1.0)
    yield case("EXP", [x], np.exp(2 - 0.25 * x), scale=-0.25, shift=2.0)


def binary(s):
    a, b = s.floats(2, 3, 4), s.floats(3, 1, low=0.5) * [[1], [-1], [1]]
    m, n = s.ints(3, 4), np.array([3, -2, 5, -4], np.int32)
    p, q = s.bytes(2, 6), s.bytes(6, scales=0.03, zero_points=-7)
    for name, (function, keyword) in FUSING.items():
        yield case(name, [a, b], function(a, b))
        for code in RELU, RELU6:
            yield case(name, [a, b], activate(function(a, b), code), **{keyword: code})
        yield case(name, [m, n], np.trunc(function(m, n)).astype(np.int32))
        if name != "DIV":
            result = quantise(activate(function(p.real(), q.real()), RELU), 0.1, -100)
            yield case(name, [p, q], result, **{keyword: RELU})
    for name, function in PAIRS.items():
        yield case(name, [a, b], function(a, b))
        yield case(name, [m, n], function(m, n))
    yield case("ADD", [m, a], m + a)
    yield case("ADD", [m.astype(np.int64) << 40, n], (m.astype(np.int64) << 40) + n)
    halves = a.astype(np.float16), b.astype(np.float16)
    yield case("MUL", halves, halves[0] * halves[1])

    c = s.floats(2, 3, 4)
    yield case("ELTWISE", [a, c], a * c)
    yield case("ELTWISE", [a, c], a + c, mode=1)
    yield case("ELTWISE", [a, c], np.maximum(a, c), mode=2)
    channels = s.floats(4)
    yield case("BIAS_ADD", [a, channels], a + channels)
    yield case("PRELU", [a, channels], np.where(a < 0, a * channels, a))
    yield case("PRELU", [a, channels[:1]], np.where(a < 0, a * channels[0], a))
    yield case("POW", [np.abs(a), c], np.abs(a) ** c)
    yield case("POW", [a, np.array([3.0])], (0.5 * a + 1) ** 3, scale=0.5, shift=1.0)


def logical(s):
    m, n = s.ints(3, 5, low=0, high=3), s.ints(5, low=0, high=3)
    for name, function in COMPARISONS.items():
        yield case(name, [m, n], function(m, n))
        yield case(name, [m / 2, n / 2], function(m, n))
    p, q = s.bools(3, 5), s.bools(5)
    yield case("EQUAL", [p, q], p == q)
    yield case("LOGICAL_AND", [p, q], p & q)
    yield case("LOGICAL_OR", [p, q], p | q)
    yield case("LOGICAL_OR", [m, n / 2], np.logical_or(m, n))
    yield case("LOGICAL_NOT", [p], ~p)
    a, b, rows = s.floats(3, 5), s.floats(3, 5), np.array([True, False, True])
    yield case("SELECT", [p, a, b], np.where(p, a, b))
    yield case("SELECT", [rows, a, b], np.where(rows[:, None], a, b))
    yield case("WHERE", [p, a, b], np.where(p, a, b))
    yield case("WHERE", [q, m, n], np.where(q, m, n))
    yield case("ASSERT", [np.array([True]), a], a)
    yield case("ASSERT", [np.array([True]), m], m, summarize=3)


def casts(s):
    x = s.floats(3, 4, low=-100, high=100)
    x[0, :2] = 0, 0.25
    for dtype in np.int32, np.int64, np.int8, np.float16, np.bool_:
        code = getattr(NN, np.dtype(dtype).name.upper())
        yield case("CAST", [x, [code]], x.astype(np.float32).astype(dtype))
    whole = s.ints(5, low=0, high=200, dtype=np.uint8)
    yield case("CAST", [whole, [NN.FLOAT32]], whole.astype(np.float32))
    large = np.uint32([7, 2**32 - 1])
    yield case("CAST", [large, [NN.INT64]], large.astype(np.int64))
    yield case("GREATER", [large, np.int32([8, -1])], np.array([False, True]))

    q, scales, zero_points = s.bytes(3, 4), np.array([0.5, 1, 2, 0.25]), np.array([0, 3, -4, 9])
    yield case("QUANT_DTYPE_CAST", [q], q.real(), src_t=32, dst_t=43)
    yield case("QUANT_DTYPE_CAST", [x], quantise(x, 0.5, 120, np.uint8), src_t=43, dst_t=37)
    yield case("QUANT_DTYPE_CAST", [q], quantise(q.real(), 0.1, 128, np.uint8), src_t=2, dst_t=6)
    columns = s.bytes(3, 4, scales=scales, zero_points=zero_points)
    yield case("QUANT_DTYPE_CAST", [columns], columns.real(1), src_t=32, dst_t=43, axis=1)
    yield case(
        "QUANT_DTYPE_CAST", [x], quantise(x, scales, zero_points), src_t=43, dst_t=32, axis=1
    )


def cases():
    for seed, family in enumerate((unary, binary, logical, casts)):
        yield from family(Source(seed))
