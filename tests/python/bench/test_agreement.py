"""The tolerances, on cases worked by hand, and the probes."""

import struct

import numpy as np
import pytest

from bench.agreement import FLOAT, LABELS, QUANTISED, Expectation, Yardstick, worst
from bench.builder import INT32, Model, options
from bench.rewrites import with_probes
from bench.runners import litert_reference, xnnpack

NAN = float("nan")


@pytest.mark.parametrize(
    ("rule", "stock", "reference", "actual", "error", "tolerance"),
    [
        (FLOAT, [-2, 6], [-2, 6], [-2, 7], 1 / 8, 1e-4),
        (FLOAT, [-2, 6], [-2.5, 6], [-2, 7], 1 / 8, 3 / 16),
        (FLOAT, [-4], [-4], [-5], 1 / 4, 1e-4),
        (FLOAT, [0, 0], [0, 0], [0, 0.5], 0.5, 1e-4),
        (FLOAT, [0, 1], [0, NAN], [0, NAN], np.inf, 1e-4),
        (FLOAT, [0, 1, NAN], [0, 1, NAN], [0, 1, NAN], 0, 1e-4),
        (FLOAT, [], [], [], 0, 0),
        (FLOAT, [1, 1], [1, 1], [1], np.inf, 0),
        (QUANTISED, [0, 255], [0, 255], [255, 255], 127.5, 0.25),
        (QUANTISED, [5, 5], [4, 7], [5, 4], 0.5, 3),
        (LABELS, [1, 2, 3, 4], [1, 2, 3, 9], [1, 2, 0, 0], 0.5, 0.5),
    ],
)
def test_errors_and_tolerances(rule, stock, reference, actual, error, tolerance):
    dtype = np.float32 if rule is FLOAT else np.uint8
    stock, reference, actual = (np.array(each, dtype) for each in (stock, reference, actual))
    comparison = Expectation("t", "s", rule, stock, reference).compare(actual)
    assert (comparison.error, comparison.tolerance) == (error, tolerance)
    assert comparison.agrees == (error <= tolerance)


def classifier(factor):
    """Its outputs are the softmax and the arg-max of a multiple of its input."""
    model = Model()
    operands = [model.input([1, 3]), model.constant([factor])]
    logits = model.apply("MUL", operands, options=options("Mul"))
    model.output(model.apply("SOFTMAX", [logits], options=options("Softmax", beta=1.0)))
    operands = [logits, model.constant([1], INT32)]
    model.output(model.apply("ARG_MAX", operands, INT32, options("ArgMax", outputType=2)))
    return model.build()


def test_a_probe_shows_an_error_that_softmax_hides():
    yardstick = Yardstick(classifier(100), {"s": [np.float32([[0, 1, -1]])]})
    assert (yardstick.probed.probes, yardstick.probed.chosen) == (1, {1})
    assert worst(yardstick.check(xnnpack)).agrees

    def one_percent_out(model, threads):
        wrong = classifier(101)
        return xnnpack(wrong if model == yardstick.model else with_probes(wrong).model, threads)

    comparisons = yardstick.check(one_percent_out)
    assert [each.agrees for each in comparisons] == [True, True, True, True, False]
    assert worst(comparisons).error == pytest.approx(1 / 200)


def test_the_reference_kernels_run_mediapipe_s_convolution():
    model = Model()
    weights = np.float32([1, 2, 3, 4]).reshape(1, 2, 2, 1)
    operands = [model.input([1, 1, 1, 1]), model.constant(weights), model.constant([10])]
    same_stride_2 = struct.pack("<3i", 1, 2, 2)
    name, shape = "Convolution2DTransposeBias", [1, 2, 2, 1]
    model.output(model.apply(name, operands, options=same_stride_2, shape=shape))
    (output,) = litert_reference(model.build(), 1).run([np.float32([[[[2]]]])])
    assert output.ravel().tolist() == [12, 14, 16, 18]
