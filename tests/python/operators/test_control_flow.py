"""Branches, loops, composites and resource variables."""

import numpy as np
import pytest

from bench.builder import BOOL, INT32, Model, options
from support.compare import CLOSE
from support.control import (
    accumulate,
    add,
    branch,
    composite,
    doubled_in_length,
    handle,
    loop,
    negated,
    read,
    with_variable,
)
from support.operands import Case
from support.runtimes import OPTIMISED_KERNELS, RefusedError, invoke

X = np.float32([1, -2, 3])


@pytest.fixture
def agree(check):
    return lambda model, *inputs: check(Case(model, list(inputs)), CLOSE, OPTIMISED_KERNELS)


@pytest.mark.parametrize("holds", [True, False])
@pytest.mark.parametrize("otherwise", [negated, doubled_in_length])
def test_if(agree, holds, otherwise):
    model = Model()
    condition, x = model.input([1], BOOL), model.input([3])
    model.output(branch(model, condition, x, lambda graph, y: add(graph, y, y), otherwise))
    agree(model, np.array([holds]), X)


@pytest.mark.parametrize("count", [0, 3])
@pytest.mark.parametrize("step", [negated, doubled_in_length])
def test_while(agree, count, step):
    model = Model()
    model.output(loop(model, model.input([], INT32), model.input([3]), step))
    agree(model, np.array(count, np.int32), X)


def test_a_variable_starts_from_its_initial_value(agree):
    model = with_variable()
    before = read(model, handle(model))
    accumulate(model, model.input([3]))
    model.output(before, read(model, handle(model)))
    agree(model, X)


@pytest.mark.parametrize("passed", [True, False])
def test_a_loop_changes_a_variable(agree, passed):
    model = with_variable()
    handles = [handle(model)] if passed else []
    result = loop(model, model.input([], INT32), model.input([3]), accumulate, handles)
    model.output(result, read(model, handle(model)))
    agree(model, np.array(3, np.int32), X)


@pytest.mark.parametrize("holds", [True, False])
def test_one_branch_changes_a_variable(agree, holds):
    model = with_variable()
    result = branch(model, model.input([1], BOOL), model.input([3]), accumulate, negated)
    model.output(result, read(model, handle(model)))
    agree(model, np.array([holds]), X)


def test_a_decomposition_may_serve_two_composites(agree):
    model = Model()
    inner = model.subgraph()
    a, b = inner.input([3]), inner.input([3])
    inner.output(inner.apply("SUB", [b, a], options=options("Sub"), shape=[3]))
    x = model.input([3])
    model.output(
        composite(model, [composite(model, [x, model.constant([5, 6, 7])], inner), x], inner)
    )
    agree(model, X)


def test_a_subgraph_that_calls_itself_is_refused(run_file):
    model = Model()
    model.output(composite(model, [model.input([3])], model))
    with pytest.raises(RefusedError, match="nest deeper than the limit of 32"):
        run_file(model.build(), [X])


def test_calls_that_multiply_are_refused(run_file):
    model = graph = Model()
    for _ in range(30):
        inner = model.subgraph()
        graph.output(composite(graph, [composite(graph, [graph.input([3])], inner)], inner))
        graph = inner
    graph.output(graph.input([3]))
    with pytest.raises(RefusedError, match="above the limit"):
        run_file(model.build(), [X])


def test_an_error_inside_a_loop_names_both_nodes(run_file):
    model = Model()
    step = lambda graph, x: graph.apply("SKIP_GRAM", [x])  # noqa: E731
    model.output(loop(model, model.constant(1, INT32), model.input([3]), step))
    with pytest.raises(RefusedError, match=r"0 \(WHILE\): subgraph 2: node 1 \(SKIP_GRAM\): "):
        run_file(model.build(), [X])


def set_item(graph, items, item, index, following):
    """As TensorFlow's converter writes it, if `following` is index + 1."""

    def vector(first, rest):
        first = graph.apply("RESHAPE", [first, graph.constant([1], INT32)], INT32, shape=[1])
        parts = [first, graph.constant([rest], INT32)]
        return graph.apply("CONCATENATION", parts, INT32, options("Concatenation"), shape=[2])

    front = graph.apply("SLICE", [items, graph.constant([0, 0], INT32), vector(index, -1)])
    back = graph.apply("SLICE", [items, vector(following, 0), graph.constant([-1, -1], INT32)])
    row = graph.apply("RESHAPE", [item, graph.constant([1, 3], INT32)], shape=[1, 3])
    return graph.apply("CONCATENATION", [front, row, back], options=options("Concatenation"))


@pytest.mark.parametrize("gap", [1, 2])
def test_setting_an_item_of_a_list(with_delegate, gap):
    model = Model()
    items, item, index = model.input([5, 3]), model.input([3]), model.input([], INT32)
    following = add(model, index, model.constant(gap, INT32), INT32, ())
    model.output(set_item(model, items, item, index, following))
    interpreter = with_delegate(model.build(), require_full_delegation="true")
    interpreter.allocate_tensors()
    # As one update, its shape is known before the run.
    assert (list(interpreter.get_output_details()[0]["shape"]) == [5, 3]) == (gap == 1)
    values = np.arange(15, dtype=np.float32).reshape(5, 3)
    for place in 0, 2, 5 - gap:
        (result,) = invoke(interpreter, [values, X, np.array(place, np.int32)])
        np.testing.assert_array_equal(result, [*values[:place], X, *values[place + gap :]])
    with pytest.raises(RuntimeError, match="nnferry: node"):
        invoke(interpreter, [values, X, np.array(5, np.int32)])
