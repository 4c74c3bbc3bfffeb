"""What the delegate takes, and what it leaves to the host."""

import numpy as np
import pytest

from bench.builder import FLOAT, INT32, Model, Type, options
from support.compare import EXACT, assert_agree
from support.operands import host_square, noise
from support.runtimes import OPTIMISED_KERNELS, WITH_XNNPACK, invoke, litert, partitions
from support.sparse import sparse_constant

SHAPE = (4, 6)


def step(model, name, *inputs):
    return model.apply(name, inputs, shape=SHAPE)


def agree_with_host(interpreter, content, inputs):
    assert_agree(invoke(interpreter, inputs), invoke(litert(content), inputs))


def around_a_host_node():
    model = Model()
    first = step(model, "NEG", model.input(SHAPE))
    model.output(step(model, "MUL", host_square(model, first, SHAPE), first), first)
    return model.build()


@pytest.mark.parametrize("kernels", [OPTIMISED_KERNELS, WITH_XNNPACK])
def test_the_host_runs_what_we_cannot(with_delegate, rng, kernels):
    interpreter = with_delegate(around_a_host_node(), kernels)
    assert partitions(interpreter) == [([0], [1]), ([1, 2], [3])]
    for shape in [SHAPE, (9, 2), SHAPE]:
        agree_with_host(interpreter, around_a_host_node(), [noise(rng, shape).values])


def test_full_delegation_names_the_first_refused_node(with_delegate):
    with pytest.raises(
        (ValueError, RuntimeError), match=r"node 1 \(STABLEHLO_MULTIPLY\): .*not supported"
    ):
        with_delegate(around_a_host_node(), require_full_delegation="true")


@pytest.mark.parametrize(
    ("name", "shape", "type", "cause"),
    [
        ("NEG", (1,) * 8 + (3,), FLOAT, "rank 9"),
        ("CAST", (3,), Type("float64"), "type float64"),
    ],
)
def test_an_operand_that_we_cannot_hold_stays_with_the_host(
    with_delegate, name, shape, type, cause
):
    model = Model()
    model.output(model.apply(name, [model.input(shape, type)], shape=shape))
    interpreter = with_delegate(model.build())
    assert partitions(interpreter) == []
    agree_with_host(interpreter, model.build(), [np.full(shape, 5, type.dtype)])
    with pytest.raises((ValueError, RuntimeError), match=cause):
        with_delegate(model.build(), require_full_delegation="true")


def test_a_reshape_whose_shape_is_never_written_stays_with_the_host(with_delegate, rng):
    model = Model()
    inputs = [model.input(SHAPE), model.tensor(INT32, (1, 2))]
    model.output(model.apply("RESHAPE", inputs, options=options("Reshape", newShape=[3, 8])))
    agree_with_host(with_delegate(model.build()), model.build(), [noise(rng, SHAPE).values])


def packed_weights(model, rng, storage):
    values = noise(rng, SHAPE).values * (rng.random(SHAPE) < 0.5)
    type = FLOAT if storage == "sparse" else Type("float16")
    if "sparse" in storage:
        weights = model.apply("DENSIFY", [sparse_constant(model, values, type)], type, shape=SHAPE)
    else:
        weights = model.constant(values, type)
    return weights if type == FLOAT else step(model, "DEQUANTIZE", weights)


@pytest.mark.parametrize("kernels", [OPTIMISED_KERNELS, WITH_XNNPACK])
@pytest.mark.parametrize("other_reader", ["none", "host", "caller"])
@pytest.mark.parametrize("storage", ["float16", "sparse", "sparse float16"])
def test_packed_weights_serve_every_partition(with_delegate, rng, storage, other_reader, kernels):
    if (storage, other_reader, kernels) == ("sparse float16", "host", WITH_XNNPACK):
        pytest.skip("XNNPACK leaves these weights unwritten for the host, with or without us")
    model = Model()
    weights = packed_weights(model, rng, storage)
    early = step(model, "ADD", model.input(SHAPE), weights)
    model.output(step(model, "MUL", host_square(model, early, SHAPE), weights))
    if other_reader != "none":
        model.output(host_square(model, weights, SHAPE) if other_reader == "host" else weights)
    interpreter = with_delegate(model.build(), kernels)
    assert len(partitions(interpreter)) == 2
    for _ in range(2):
        agree_with_host(interpreter, model.build(), [noise(rng, SHAPE).values])


def test_a_later_partition_does_not_read_the_hosts_copy_of_weights(with_delegate, rng):
    model = Model()
    weights = packed_weights(model, rng, "float16")
    model.output(step(model, "MUL", host_square(model, model.input(SHAPE), SHAPE), weights))
    inputs = [noise(rng, SHAPE).values]
    interpreter = with_delegate(model.build())
    interpreter.allocate_tensors()
    interpreter.set_tensor(weights, np.full(SHAPE, 77, np.float32))
    agree_with_host(interpreter, model.build(), inputs)
    assert (interpreter.get_tensor(weights) == 77).all()


@pytest.mark.parametrize("draw", range(25))
def test_random_graphs_cut_at_random_places(with_delegate, rng, draw):
    model = Model()
    tensors = [model.input(SHAPE), model.input(SHAPE), packed_weights(model, rng, "float16")]
    for name in rng.choice(
        ["ADD", "SUB", "MAXIMUM", "TANH", "NEG", *["STABLEHLO_MINIMUM"] * 2], 14
    ):
        count = 1 if name in ("TANH", "NEG") else 2
        tensors.append(step(model, name, *rng.choice(tensors[-6:], count).tolist()))
    model.output(*rng.choice(tensors[3:], 3, replace=False).tolist())
    inputs = [noise(rng, SHAPE).values for _ in range(2)]
    interpreter = with_delegate(model.build())
    assert partitions(interpreter)
    # Differences may cancel, so errors are measured against the inputs' range.
    expected = invoke(litert(model.build()), inputs)
    np.testing.assert_allclose(invoke(interpreter, inputs), expected, rtol=0, atol=1e-4)


def test_a_long_chain_is_one_partition(with_delegate):
    model = Model()
    last = model.input(SHAPE)
    for _ in range(3001):
        last = step(model, "NEG", last)
    model.output(last)
    interpreter = with_delegate(model.build())
    assert partitions(interpreter) == [([0], [last])]
    ones = np.ones(SHAPE, np.float32)
    assert_agree(invoke(interpreter, [ones]), [-ones], EXACT)
