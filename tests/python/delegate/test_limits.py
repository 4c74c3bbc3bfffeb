"""Limits on the partitions that the delegate takes, and its log of them."""

import numpy as np
import pytest

from bench.builder import Model, Type
from support.compare import assert_agree
from support.operands import host_square
from support.runtimes import invoke, litert, partitions


def four_partitions():
    """The middle two have most of the work, and the others share float16 weights."""
    model = Model()
    small, large = (2, 1), (2, 500)
    halves = model.constant([[1.5], [-2]], Type("float16"))
    weights = model.apply("DEQUANTIZE", [halves], shape=small)
    x = model.apply("MUL", [model.input(small), weights], shape=small)
    x = host_square(model, x, shape=small)
    x = model.apply("ADD", [x, model.constant(np.ones(large))], shape=large)
    x = host_square(model, x, shape=large)
    x = model.apply("MEAN", [x, model.constant([1], Type("int32"))], shape=(2,))
    x = host_square(model, x, shape=(2,))
    model.output(model.apply("ADD", [x, weights], shape=(2, 2)))
    return model.build()


@pytest.mark.parametrize(
    ("options", "outputs"),
    [
        ({}, [[3], [6], [9], [11]]),
        ({"max_delegated_partitions": "1"}, [[6]]),
        ({"max_delegated_partitions": "2"}, [[6], [9]]),
        ({"min_nodes_per_partition": "2"}, [[3]]),
        ({"min_nodes_per_partition": "9"}, []),
    ],
)
def test_limits_keep_the_most_valuable(with_delegate, options, outputs):
    content, inputs = four_partitions(), [np.float32([[0.3], [0.7]])]
    interpreter = with_delegate(content, **options)
    assert [[i for i in results if i != 1] for _, results in partitions(interpreter)] == outputs
    assert_agree(invoke(interpreter, inputs), invoke(litert(content), inputs))


def test_the_placement_is_logged_on_request(with_delegate, capfd):
    with_delegate(four_partitions()).allocate_tensors()
    assert "nnferry" not in capfd.readouterr().err
    options = {"log_placement": "true", "max_delegated_partitions": "1", "device": "reference"}
    with_delegate(four_partitions(), **options).allocate_tensors()
    log = capfd.readouterr().err
    assert "LiteRT keeps node 2 (STABLEHLO_MULTIPLY): this operator is not supported" in log
    assert "LiteRT keeps node 1: max_delegated_partitions is 1" in log
    assert log.count("reference runs 1 node(s), from node 3 (ADD)") == 1
