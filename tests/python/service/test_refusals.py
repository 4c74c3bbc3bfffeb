"""Models past the limits are refused by name, within a gigabyte of address space."""

import resource

import numpy as np
import pytest

from bench.builder import INT32, Model, Type, options
from bench.nnapi_client import Library, NnapiError
from bench.nnapi_client import Model as NnapiModel
from bench.nnapi_client import Type as NnapiType

TERABYTE = (1 << 19, 1 << 19)


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def negated(shape):
    model = Model()
    model.output(model.apply("NEG", [model.input(shape)], shape=shape))
    return model


def filled(shape):
    model = Model()
    model.output(model.apply("FILL", [model.constant(shape, INT32), model.input(())]))
    return model


def nested(depth, last=None):
    """Each subgraph is both branches of the one before. `last` is what the innermost calls."""
    model = graph = Model()
    for index in [*range(1, depth + 1), *([] if last is None else [last])]:
        branches = options("If", thenSubgraphIndex=index, elseSubgraphIndex=index)
        flag = graph.input([1], Type("bool"))
        graph.output(graph.apply("IF", [flag, flag], Type("bool"), branches, shape=[1]))
        graph = model.subgraph()
    graph.output(graph.apply("LOGICAL_NOT", [graph.input([1], Type("bool"))], Type("bool")))
    return model


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        pytest.param(lambda: negated(TERABYTE), "elements", id="a terabyte input"),
        pytest.param(lambda: filled(TERABYTE), "elements", id="a terabyte result"),
        pytest.param(lambda: negated([1] * 9), "rank", id="rank 9"),
        pytest.param(lambda: nested(10_000), "nest", id="10,000 deep"),
        pytest.param(lambda: nested(30), "above the limit", id="a billion nodes by sharing"),
        pytest.param(lambda: nested(2, last=1), "nest|itself", id="recursion"),
        pytest.param(lambda: filled((1 << 15, 1 << 15)), "out of memory", id="4 GB"),
    ],
)
def test_the_command_refuses(nnferry, make, cause):
    name = nnferry.write("m.tflite", make().build())
    line = nnferry.error("bench", name, preexec_fn=confine)
    assert any(each in line for each in cause.split("|")), line


def test_a_huge_file_that_is_no_model_is_not_read(nnferry):
    with (nnferry.folder / "film.mkv").open("wb") as file:
        file.truncate(1 << 38)
    assert "not a model" in nnferry.error("run", "film.mkv")


def test_nnapi_refuses_deep_nesting(build_dir, capfd):
    api, flag = Library(build_dir / "lib" / "libneuralnetworks.so"), NnapiType(np.bool_, [1])
    inner = NnapiModel(api)
    inner.finish(inner.add("LOGICAL_NOT", [inner.input(flag)], flag))
    with pytest.raises(NnapiError, match="BAD_DATA"):
        for _ in range(10_000):
            outer = NnapiModel(api)
            x, branch = outer.input(flag), outer.reference(inner)
            inner = outer.finish(outer.add("IF", [x, branch, branch, x], flag))
    assert "nest" in capfd.readouterr().err
