"""nnferry.Model, nnferry.delegate and nnferry.devices."""

import gc
import os
import pickle
import signal
import tracemalloc

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from bench.builder import Model, Type, options
from support.installed import EXAMPLES
from support.runtimes import invoke, litert, partitions
from support.tiny_models import accumulator, difference_and_sum, echo

SHAPES = EXAMPLES / "shapes.tflite"
A, B = np.float32([[5, 7, 9]]), np.float32([[1, 2, 3]])


@pytest.fixture
def pair(package):
    return package.Model(difference_and_sum())


@pytest.mark.parametrize("source", [SHAPES, str(SHAPES), bytes, bytearray, memoryview])
def test_each_kind_of_source_agrees_with_litert(package, rng, source):
    content = SHAPES.read_bytes()
    model = package.Model(source(content) if callable(source) else source)
    pixels = rng.uniform(-1, 1, (1, 32, 32, 3)).astype(np.float32)
    np.testing.assert_allclose(model(pixels), invoke(litert(content), [pixels])[0], atol=1e-5)
    assert (model.device.name, model.has_state) == ("cpu", False)


def test_inputs_go_by_position_or_by_name(pair):
    for difference, total in pair(A, B), pair(A, b=B), pair(b=B, a=A), pair.run(A, B).values():
        assert (difference.tolist(), total.tolist()) == ([[4, 5, 6]], [[6, 9, 12]])
    assert list(pair.run(A, B)) == ["difference", "sum"]


@pytest.mark.parametrize(
    ("first", "named", "error", "message"),
    [
        ([A], {}, TypeError, "missing input.*'b'"),
        ([A, B, B], {}, TypeError, "takes 2 input.*not 3: 'a', 'b'"),
        ([A], {"c": B}, TypeError, "no input 'c'; its inputs are 'a', 'b'"),
        ([A, B], {"a": B}, TypeError, "'a' is given twice"),
        ([A, B.astype(float)], {}, TypeError, "'b' takes float32, not float64"),
        ([A, B.astype(">f4")], {}, TypeError, "'b' takes float32, not >f4"),
        ([A, None], {}, TypeError, "'b' takes float32, not object"),
        ([A, B[:, :2]], {}, ValueError, r"\(b\): the model takes shape \[any, 3\], not \[1, 2\]"),
        ([A.repeat(2, 0), B.repeat(3, 0)], {}, ValueError, "SUB"),
    ],
)
def test_a_bad_call_names_its_cause_and_does_no_harm(pair, first, named, error, message):
    with pytest.raises(error, match=message):
        pair(*first, **named)
    assert pair(A, B)[0].tolist() == [[4, 5, 6]]


def test_a_bad_load_names_its_cause(package, tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.tflite"):
        package.Model(tmp_path / "absent.tflite")
    with pytest.raises(OSError, match="a device"):
        package.Model("/dev/null")
    with pytest.raises(ValueError, match=r"shapes_labels\.txt: not a model"):
        package.Model(EXAMPLES / "shapes_labels.txt")
    with pytest.raises(ValueError, match="truncated"):
        package.Model(SHAPES.read_bytes()[:500])
    with pytest.raises(ValueError, match=r"threads.*num_threads"):
        package.Model(SHAPES, threads=2)
    model = Model()
    model.output(model.apply("Unheard", [model.input([1])], options=b"1"))
    with pytest.raises(NotImplementedError, match="Unheard"):
        package.Model(model.build())


@pytest.mark.parametrize(
    "dtype", ["float32", "float16", "int8", "uint8", "int16", "int32", "int64", "bool"]
)
def test_any_layout_comes_back_as_it_went(package, rng, dtype):
    model = package.Model(echo([2, 2], Type(dtype)), resizable=True)
    for _ in range(30):
        values = np.asarray(rng.integers(0, 99, rng.integers(1, 5, rng.integers(0, 5))), dtype)
        unaligned = np.frombuffer(b"." + values.tobytes(), dtype, offset=1).reshape(values.shape)
        for array in values, values.T, np.flip(values), unaligned:
            np.testing.assert_array_equal(model(array), array, strict=True)


def test_plain_numbers_are_converted_only_if_they_fit(package):
    model = package.Model(echo([2], Type("uint8")))
    np.testing.assert_array_equal(model([1, 255]), np.uint8([1, 255]), strict=True)
    with pytest.raises(TypeError, match="takes uint8, not float64"):
        model([1.5, 2])
    with pytest.raises(OverflowError):
        model([1, 256])
    with pytest.raises(TypeError, match="takes uint8, not int64"):
        model([np.int64(1), np.int64(261)])


def test_only_a_resizable_model_takes_shapes_that_it_does_not_declare(package, pair):
    for rows in 4, 0, 1:
        assert pair(A.repeat(rows, 0), B)[0].tolist() == [[4, 5, 6]] * rows
    resizable = package.Model(difference_and_sum(), resizable=True)
    assert resizable(A[0, :2], B[0, :2])[0].tolist() == [4, 5]


def test_a_contiguous_input_is_not_copied(package):
    model = Model()
    x, axis = model.input([1 << 20]), model.constant([0], Type("int32"))
    model.output(model.apply("REDUCE_MAX", [x, axis], options=options("Reducer")))
    largest, values = package.Model(model.build()), np.arange(1 << 20, dtype=np.float32)
    values.flags.writeable = False
    peaks = []
    for array in values, values[::-1]:
        tracemalloc.start()
        assert largest(array) == values[-1]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[0] < values.nbytes / 100 < values.nbytes <= peaks[1]


def test_results_outlive_later_calls_and_the_model(package):
    model = package.Model(difference_and_sum())
    first, _ = model(A, B)
    second, _ = model(first, B)
    del model
    gc.collect()
    assert (first.tolist(), second.tolist()) == ([[4, 5, 6]], [[3, 3, 3]])
    assert first.flags.owndata


def test_state_lasts_until_it_is_reset(package):
    model = package.Model(accumulator())
    assert model.has_state
    assert [model([2]).item() for _ in range(3)] == [12, 14, 16]
    assert pickle.loads(pickle.dumps(model))([1]) == 11
    model.reset_state()
    assert model([5]) == 15


def test_a_child_of_fork_restarts_a_call_that_was_under_way(package):
    model = package.Model(accumulator())
    model([2])
    with model._state_lock:
        if (child := os.fork()) == 0:
            signal.alarm(30)
            os._exit(int(model([1]).item()))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 11


def test_signatures_give_their_names_as_in_litert(package):
    model = Model()
    for key, graph, name in [("subtract", model, "SUB"), ("divide", model.subgraph(), "DIV")]:
        a, b = graph.input([1, 3], name=f"{key}_a:0"), graph.input([1, 3], name=f"{key}_b:0")
        graph.output(graph.apply(name, [a, b], options=options(name.title()), shape=[1, 3]))
        model.signature(key, graph)
        entry = model.root.signatureDefs[-1]
        entry.inputs[0].name, entry.inputs[1].name, entry.outputs[0].name = "top", "bottom", "y"
        entry.inputs.reverse()
    content = model.build()

    for option, key in [(None, "subtract"), ("subtract", "subtract"), ("divide", "divide")]:
        ours = package.Model(content, signature=option)
        expected = litert(content).get_signature_runner(key)(top=A, bottom=B)
        np.testing.assert_equal(ours.run(bottom=B, top=A), expected)
        np.testing.assert_equal(ours(A, **{f"{key}_b:0": B}), expected["y"])
    assert ours.signatures == (
        package.Signature("subtract", ("top", "bottom"), ("y",), is_default=True),
        package.Signature("divide", ("top", "bottom"), ("y",), is_default=False),
    )
    with pytest.raises(ValueError, match=r"no signature 'add'.*subtract, divide"):
        package.Model(content, signature="add")


def test_descriptions_and_repeated_names(package):
    model = Model()
    x = model.input([None, 2], Type("int8", 0.5, -3), name="x")
    model.output(x, x)
    ours = package.Model(model.build())
    assert ours.inputs == (package.Tensor("x", "x", np.int8, (1, 2), (0,), (0.5,), (-3,), 0),)
    assert list(ours.run([[1, 2]])) == ["x#0", "x#1"]


def test_a_pickle_keeps_the_options_and_needs_no_file(package, tmp_path):
    path = tmp_path / "model.tflite"
    path.write_bytes(difference_and_sum())
    model = package.Model(path, device="reference", resizable=True, cache_dir=tmp_path / "cache")
    path.write_bytes(b"")
    for each in model, pickle.loads(pickle.dumps(model)):
        assert (each.device.name, each(A[0], B[0])[0].tolist()) == ("reference", [4, 5, 6])


def test_the_delegate_takes_the_whole_model(package):
    delegates = [package.delegate(require_full_delegation=True, num_threads=1)]
    interpreter = Interpreter(model_content=difference_and_sum(), experimental_delegates=delegates)
    del delegates
    gc.collect()
    assert len(partitions(interpreter)) == 1
    assert invoke(interpreter, [A, B])[0].tolist() == [[4, 5, 6]]
    with pytest.raises(ValueError, match="warp"):
        package.delegate(device="warp")


def test_the_libraries_serve_as_vendors(package):
    assert [device.name for device in package.devices()][:2] == ["cpu", "reference"]
    for family, library in [("nnapi", package.NNAPI_LIBRARY), ("nnrt", package.NNRT_LIBRARY)]:
        vendor = {f"{family}_library_path": library, "require_full_delegation": True}
        assert f"{family}:cpu" in [device.name for device in package.devices(**vendor)]
        model = package.Model(difference_and_sum(), device=f"{family}:cpu", **vendor)
        assert model(A, B)[0].tolist() == [[4, 5, 6]]
    assert package.DELEGATE_LIBRARY.exists()
    assert package.NNRT_CORE_LIBRARY.exists()
