from dataclasses import dataclass

import numpy as np

from support.compare import Tolerance, assert_agree
from support.nnrt import Quantised, stored

RELU, RELU6 = 1, 2
SAME, VALID = 0, 1


@dataclass
class Case:
    operation: str
    inputs: list
    outputs: list
    parameters: dict

    @property
    def name(self):
        types = "-".join(dict.fromkeys(stored(each).dtype.name for each in self.inputs))
        return "-".join([self.operation, types, *self.parameters])

    def check(self, actual, context=""):
        """Plain integers are exact, and quantised ones may round the other way."""
        assert len(actual) == len(self.outputs), context
        for ours, theirs in zip(actual, self.outputs, strict=True):
            expected = np.atleast_1d(stored(theirs))
            of_range = 1e-3 if expected.dtype == np.float16 else 1e-5
            tolerance = Tolerance(of_range, steps=int(isinstance(theirs, Quantised)))
            assert_agree([np.atleast_1d(ours)], [expected], tolerance, context)


def case(operation, inputs, *outputs, **parameters):
    """Float64 stands for float32, and lists for int32."""

    def narrow(operand):
        if isinstance(operand, Quantised):
            return operand
        values = np.asarray(operand)
        if values.dtype == np.float64:
            return values.astype(np.float32)
        return values if isinstance(operand, np.ndarray | np.generic) else values.astype(np.int32)

    return Case(operation, list(map(narrow, inputs)), list(map(narrow, outputs)), parameters)


class Source:
    """Random operands. Floats are float32 values held as float64, so answers are precise."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def floats(self, *shape, low=-4, high=4):
        return self.rng.uniform(low, high, shape).astype(np.float32).astype(np.float64)

    def ints(self, *shape, low=-9, high=10, dtype=np.int32):
        return self.rng.integers(low, high, shape).astype(dtype)

    def bools(self, *shape, share=0.5):
        return self.rng.random(shape) < share

    def bytes(self, *shape, scales=0.05, zero_points=3, dtype=np.int8):
        limits = np.iinfo(dtype)
        values = self.ints(*shape, low=limits.min, high=limits.max + 1, dtype=dtype)
        return Quantised(values, scales, zero_points)


def quantise(real, scales, zero_points=0, dtype=np.int8):
    """Per channel, the scales run along the last axis."""
    limits = np.iinfo(dtype)
    steps = np.clip(np.rint(real / scales) + zero_points, limits.min, limits.max)
    return Quantised(steps.astype(dtype), scales, zero_points)


def activate(values, code):
    return np.clip(values, 0, 6 if code == RELU6 else None) if code else values
