"""Shapes that change: resized inputs, shapes from values, and loops."""

import numpy as np
import pytest

from bench.builder import BOOL, INT32, INT64, Model, options
from support.compare import EXACT, assert_agree
from support.operands import SAME, host_square, noise
from support.runtimes import DEVICES, invoke, litert, partitions

each_device = pytest.mark.parametrize("device", DEVICES)


@each_device
def test_a_network_follows_resized_inputs(with_delegate, rng, device):
    model = Model()
    weights = [model.constant(noise(rng, shape).values) for shape in [(8, 3, 3, 3), 8, (5, 8)]]
    table = options("Conv2D", padding=SAME, strideH=2, strideW=2)
    features = model.apply("CONV_2D", [model.input((1, 8, 8, 3)), *weights[:2]], options=table)
    logits = model.apply(
        "FULLY_CONNECTED", [features, weights[2], -1], options=options("FullyConnected")
    )
    model.output(features, logits)
    interpreter = with_delegate(model.build(), device=device, require_full_delegation="true")
    for shape in [(1, 8, 8, 3), (3, 7, 10, 3), (1, 1, 1, 3), (2, 33, 20, 3), (1, 8, 8, 3)]:
        inputs = [noise(rng, shape).values]
        assert_agree(invoke(interpreter, inputs), invoke(litert(model.build()), inputs))


@each_device
def test_a_shape_that_does_not_fit_is_an_error_that_passes(with_delegate, device):
    model = Model()
    model.output(model.apply("ADD", [model.input([3]), model.constant([1, 2, 3])]))
    interpreter = with_delegate(model.build(), device=device)
    with pytest.raises(RuntimeError, match=r"nnferry: node 0 \(ADD\).*\[4\]"):
        invoke(interpreter, [np.zeros(4, np.float32)])
    assert_agree(invoke(interpreter, [np.zeros(3, np.float32)]), [np.float32([1, 2, 3])], EXACT)


@each_device
def test_an_empty_batch(with_delegate, device):
    model = Model()
    model.output(model.apply("NEG", [model.input([None, 3])]))
    interpreter = with_delegate(model.build(), device=device, require_full_delegation="true")
    interpreter.resize_tensor_input(0, [0, 3])
    interpreter.allocate_tensors()
    interpreter.invoke()
    assert list(interpreter.get_output_details()[0]["shape"]) == [0, 3]


@each_device
def test_shape_arithmetic_is_settled_before_the_first_run(with_delegate, device):
    model = Model()
    x = model.input((2, 3))
    shape = model.apply("SHAPE", [x], INT32, options("Shape", outType=2), shape=[2])
    order = model.constant([1, 0], INT32)
    swapped = model.apply("GATHER", [shape, order], INT32, options("Gather"), shape=[2])
    model.output(model.apply("RESHAPE", [x, swapped]))
    interpreter = with_delegate(model.build(), device=device, require_full_delegation="true")
    interpreter.resize_tensor_input(x, [4, 7])
    interpreter.allocate_tensors()
    assert list(interpreter.get_output_details()[0]["shape"]) == [7, 4]


@each_device
def test_shapes_from_values_reach_the_nodes_that_follow(with_delegate, rng, device):
    model = Model()
    x, size = model.input((6, 7)), model.input([2], INT32)
    part = model.apply("SLICE", [x, model.constant([0, 0], INT32), size])
    model.output(part, model.apply("NEG", [host_square(model, part)]), model.apply("ABS", [x]))
    interpreter = with_delegate(model.build(), device=device)
    assert len(partitions(interpreter)) == 2
    interpreter.allocate_tensors()
    for lengths in [(2, 3), (6, 7), (6, 7), (1, 1), (3, 2)]:
        inputs = [noise(rng, (6, 7)).values, np.int32(lengths)]
        assert_agree(invoke(interpreter, inputs), invoke(litert(model.build()), inputs))


@each_device
def test_a_dynamic_output_may_be_empty(with_delegate, device):
    model = Model()
    inputs = [model.constant([5, 6, 7]), model.constant([0], INT32), model.input([1], INT32)]
    model.output(model.apply("NEG", [model.apply("SLICE", inputs)]))
    interpreter = with_delegate(model.build(), device=device, require_full_delegation="true")
    for length in (0, 2, 0, 0, 3, 0):
        expected = np.float32([-5, -6, -7][:length])
        assert_agree(invoke(interpreter, [np.int32([length])]), [expected], EXACT)


@each_device
def test_we_follow_a_dynamic_tensor_of_the_hosts(with_delegate, device):
    model = Model()
    found = model.apply("WHERE", [model.input([6], BOOL)], INT64)
    model.output(model.apply("CAST", [found]))
    interpreter = with_delegate(model.build(), device=device)
    assert len(partitions(interpreter)) == 1
    for flags in ([1, 0, 1, 0, 0, 1], [1] * 6, [0, 0, 0, 0, 1, 0]):
        expected = np.argwhere(flags).astype(np.float32)
        assert_agree(invoke(interpreter, [np.array(flags, bool)]), [expected], EXACT)


@each_device
def test_the_hosts_computed_constants_change_with_a_resize(with_delegate, device):
    model = Model()
    rank = model.apply("RANK", [model.input((2, 3))], INT32)
    model.output(model.apply("MUL", [rank, model.constant([10], INT32)], INT32))
    interpreter = with_delegate(model.build(), device=device)
    assert len(partitions(interpreter)) == 1
    for shape in [(2, 3), (1, 2, 3, 4)]:
        outputs = invoke(interpreter, [np.zeros(shape, np.float32)])
        assert_agree(outputs, [np.int32([10 * len(shape)])], EXACT)


@each_device
def test_an_index_out_of_range_is_an_error_that_passes(with_delegate, device):
    model = Model()
    inputs = [model.constant([5, 6, 7]), model.input([1], INT32)]
    model.output(model.apply("GATHER", inputs, options=options("Gather")))
    interpreter = with_delegate(model.build(), device=device)
    with pytest.raises(RuntimeError, match=r"nnferry: node 0 \(GATHER\).*3"):
        invoke(interpreter, [np.int32([3])])
    assert_agree(invoke(interpreter, [np.int32([2])]), [np.float32([7])], EXACT)


def loop(step):
    """Runs x = step(body, x) three times."""
    model = Model()
    condition, body = model.subgraph(), model.subgraph()
    count, _ = condition.input((), INT32), condition.input([2])
    condition.output(condition.apply("LESS", [count, condition.constant(3, INT32)], BOOL))
    count, x = body.input((), INT32), body.input([2])
    body.output(body.apply("ADD", [count, body.constant(1, INT32)], INT32), step(body, x))

    results = [model.tensor(INT32), model.tensor(shape=[2])]
    table = options("While", condSubgraphIndex=1, bodySubgraphIndex=2)
    model.operator("WHILE", [model.constant(0, INT32), model.input([2])], results, table)
    model.output(results[1])
    return model.build()


@each_device
@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (lambda body, x: body.apply("ADD", [x, x], shape=[2]), [8, 16]),
        (lambda body, x: body.apply("CONCATENATION", [x, x], shape=[2]), [1, 2] * 8),
    ],
    ids=["fixed", "growing"],
)
def test_the_host_runs_a_loop_around_our_body(with_delegate, device, step, expected):
    interpreter = with_delegate(loop(step), device=device)
    for _ in range(2):
        assert_agree(invoke(interpreter, [np.float32([1, 2])]), [np.float32(expected)], EXACT)


def test_it_is_we_who_run_a_loops_body(with_delegate):
    def out_of_range(body, x):
        return body.apply("GATHER", [x, body.apply("CAST", [x], INT32)], shape=[2])

    with pytest.raises(RuntimeError, match="nnferry: node"):
        invoke(with_delegate(loop(out_of_range)), [np.float32([1, 5])])
