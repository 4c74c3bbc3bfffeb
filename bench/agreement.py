"""Whether a runtime's outputs agree with those of LiteRT with XNNPACK.

The yardstick is LiteRT's own spread: how far its reference kernels are from XNNPACK, on the same
tensor and the same input.

| Tensor | Error | Tolerance, whichever is larger |
| --- | --- | --- |
| Float | Largest difference | 1e-4 of the range, or three times the spread |
| Float, under `allow_fp16` | Largest difference | NNAPI's 5 / 1024 of the range, or likewise |
| Quantised | Mean difference in steps | A quarter of a step, or twice the spread |
| Other integers | Share that differ | Twice the spread |

What follows from an arg-max or a detection can jump however small the error before it. Such an
output need only have the right shape and type; the tensors that it was chosen from are compared.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bench.corpus import Samples
from bench.rewrites import with_probes
from bench.runners import Array, Runtime, litert_reference, xnnpack


@dataclass(frozen=True)
class Comparison:
    tensor: str
    sample: str
    error: float
    tolerance: float
    unit: str

    @property
    def share(self) -> float:
        """How much of the tolerance the error takes."""
        if self.error == 0:
            return 0.0
        return self.error / self.tolerance if self.tolerance > 0 else math.inf

    @property
    def agrees(self) -> bool:
        return self.error <= self.tolerance

    def __str__(self) -> str:
        return (
            f"{self.tensor} on {self.sample}: "
            f"error {self.error:.3g}, tolerance {self.tolerance:.3g} ({self.unit})"
        )


@dataclass(frozen=True)
class Rule:
    """Distances take two arrays of one shape."""

    unit: str
    distance: Callable[[Array, Array], float]
    floor: float
    spreads: float


def differences(actual: Array, expected: Array) -> Array:
    """A NaN equals a NaN, and is infinitely far from any number."""
    same = (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    with np.errstate(invalid="ignore"):
        apart = np.abs(actual.astype(np.float64) - expected)
    return np.where(same, 0.0, np.where(np.isnan(apart), math.inf, apart))


def share_of_range(actual: Array, expected: Array) -> float:
    """A constant output has no range, so its magnitude stands in, and 1 does for zero."""
    finite = expected[np.isfinite(expected)].astype(np.float64)
    extent = (np.ptp(finite) or abs(finite[0])) if finite.size else 0.0
    return float(differences(actual, expected).max() / (extent or 1.0))


def mean_steps(actual: Array, expected: Array) -> float:
    return float(differences(actual, expected).mean())


def share_that_differ(actual: Array, expected: Array) -> float:
    return float(np.mean(actual != expected))


def no_distance(actual: Array, expected: Array) -> float:
    return 0.0


FLOAT = Rule("of the range", share_of_range, floor=1e-4, spreads=3)
RELAXED = Rule("of the range", share_of_range, floor=5 / 1024, spreads=3)
QUANTISED = Rule("mean steps", mean_steps, floor=0.25, spreads=2)
LABELS = Rule("share that differ", share_that_differ, floor=0, spreads=2)
UNCOMPARED = Rule("shape and type", no_distance, floor=0, spreads=0)


@dataclass(frozen=True)
class Expectation:
    """What LiteRT gave for one tensor on one sample."""

    tensor: str
    sample: str
    rule: Rule
    xnnpack: Array
    reference: Array

    def compare(self, actual: Array) -> Comparison:
        expected, rule = self.xnnpack, self.rule if self.xnnpack.size else UNCOMPARED
        if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
            unit = f"{actual.dtype} {actual.shape} for {expected.dtype} {expected.shape}"
            return Comparison(self.tensor, self.sample, math.inf, 0, unit)
        spread = rule.distance(self.reference, expected)
        # Where LiteRT's kernels disagree on what is a number, they excuse nothing.
        tolerance = max(rule.floor, rule.spreads * spread if math.isfinite(spread) else 0)
        error = rule.distance(actual, expected)
        return Comparison(self.tensor, self.sample, error, tolerance, rule.unit)


class Yardstick:
    """LiteRT's answers for one model, on its outputs and on its probes."""

    def __init__(self, model: bytes, samples: Samples, relaxed: bool = False) -> None:
        self.float_rule = RELAXED if relaxed else FLOAT
        self.model, self.samples, self.probed = model, samples, with_probes(model)
        stock, plain = xnnpack(self.probed.model, 1), litert_reference(self.probed.model, 1)
        details = stock.interpreter.get_output_details()
        rules = [
            self._rule(position, np.dtype(each["dtype"]).kind, bool(each["quantization"][0]))
            for position, each in enumerate(details)
        ]
        self.expectations = {
            sample: [
                Expectation(each["name"][-60:], sample, rule, from_stock, from_plain)
                for each, rule, from_stock, from_plain in zip(
                    details, rules, stock.run(inputs), plain.run(inputs), strict=True
                )
            ]
            for sample, inputs in samples.items()
        }

    def _rule(self, position: int, kind: str, quantised: bool) -> Rule:
        if position in self.probed.chosen:
            return UNCOMPARED
        return self.float_rule if kind == "f" else QUANTISED if quantised else LABELS

    def check(self, runtime: Runtime, threads: int = 1) -> list[Comparison]:
        """Runs the model as it is, since probes can change what is fused, and then with them."""
        comparisons = self._check(runtime, self.model, threads, absent=self.probed.probes)
        if self.probed.probes:
            comparisons += self._check(runtime, self.probed.model, threads, absent=0)
        return comparisons

    def _check(self, runtime: Runtime, model: bytes, threads: int, absent: int) -> list[Comparison]:
        runner = runtime(model, threads)
        return [
            expectation.compare(actual)
            for sample, expected in self.expectations.items()
            for expectation, actual in zip(
                expected[: len(expected) - absent], runner.run(self.samples[sample]), strict=True
            )
        ]


def worst(comparisons: Sequence[Comparison]) -> Comparison:
    return max(comparisons, key=lambda comparison: comparison.share)
