"""Inputs as .npy and raw bytes, and outputs as .npy."""

import io

import numpy as np
import pytest

from bench.builder import Model, Type, options

VALUES = np.arange(6, dtype=np.float32).reshape(2, 3)


def npy(array, version=(1, 0)):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, version)
    return stream.getvalue()


@pytest.fixture
def subtraction(nnferry):
    """Gives a - b, and then b - a."""
    model = Model()
    a, b = model.input([2], name="a"), model.input([2], name="b:0")
    model.output(*(model.apply("SUB", pair, options=options("Sub")) for pair in [(a, b), (b, a)]))
    nnferry.write("a.npy", np.float32([5, 7]))
    nnferry.write("b=.npy", np.float32([1, 2]))
    return nnferry.write("sub.tflite", model.build())


@pytest.mark.parametrize(
    "dtype", ["float32", "int8", "uint8", "int16", "int32", "int64", "bool", "complex64"]
)
@pytest.mark.parametrize("shape", [(), (5,), (2, 0), (1, 2, 3, 4)])
def test_arrays_pass_through_unchanged(nnferry, dtype, shape):
    values = np.random.default_rng(0).integers(0, 100, shape).astype(dtype)
    model = nnferry.echo_model(shape, Type(dtype))
    for file in nnferry.write("x.npy", values), nnferry.write("x", values.tobytes()):
        np.testing.assert_array_equal(nnferry.output(model, "--input", file), values, strict=True)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_is_recognised_by_content_even_from_a_pipe(nnferry, version):
    model = nnferry.echo_model([2, 3])
    output = nnferry.output(model, "--input", "/dev/stdin", input=npy(VALUES, version))
    np.testing.assert_array_equal(output, VALUES)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("batch", [True, False])
@pytest.mark.parametrize(
    ("wanted", "saved"),
    [
        ("float32", "<f8"),
        ("float32", ">f8"),
        ("float32", ">f4"),
        ("int32", "<i8"),
        ("int16", ">i2"),
    ],
)
def test_npy_as_people_save_it(nnferry, wanted, saved, order, batch):
    values = (np.arange(24).reshape(1, 2, 3, 4) * 1.1 - 7).astype(wanted)
    file = nnferry.write("x.npy", np.array(values if batch else values[0], saved, order=order))
    model = nnferry.echo_model([1, 2, None, 4], Type(wanted))
    np.testing.assert_array_equal(nnferry.output(model, "--input", file), values, strict=True)


def test_a_dynamic_axis_follows_the_file(nnferry):
    model = nnferry.echo_model([None, 3])
    for file in nnferry.write("é x.npy", VALUES), nnferry.write("x.raw", VALUES.tobytes()):
        np.testing.assert_array_equal(nnferry.output(model, "--input", file), VALUES)


def test_raw_bytes_may_begin_like_a_jpeg(nnferry):
    model = nnferry.echo_model([4], Type("uint8"))
    output = nnferry.output(model, "--input", nnferry.write("x.bin", b"\xff\xd8\xff\x00"))
    assert output.tolist() == [255, 216, 255, 0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (npy(VALUES.astype(np.uint8)), "takes float32, not uint8"),
        (npy(VALUES.astype(np.float64) + 1e300), "float32, which cannot hold 1e+300"),
        (npy(VALUES.astype(np.float64))[:-1], "float64 [2, 3] takes 48 bytes"),
        (npy(VALUES.astype(str)), "not type '<U32'"),
        (npy(np.zeros(2, "f4,f4")), "records"),
        (npy(VALUES.reshape(3, 2)), "input 0 (x): the model takes shape [2, 3], not [3, 2]"),
        (npy(VALUES.ravel()), "takes shape [2, 3], not [6]"),
        (npy(VALUES)[:-1], "takes 24 bytes, but the file has 23"),
        (npy(VALUES)[:20], "header is cut short"),
        (npy(VALUES).replace(b"(2, 3)", b"(2,-3)"), "shape [2, -3] is not valid"),
        (npy(VALUES).replace(b"(2, 3)", b"(2, x)"), "not a tuple of numbers"),
        (npy(VALUES).replace(b"2, 3), }" + b" " * 18, b"2, 9223372036854775807), }"), "not valid"),
        (b"12345", "as raw float32 [2, 3] it would have 24 bytes, not 5"),
        (b"", "24 bytes, not 0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_file_is_explained(nnferry, content, cause):
    model = nnferry.echo_model([2, 3])
    assert cause in nnferry.error("run", model, "--input", nnferry.write("x.npy", content))


def test_a_damaged_header_never_crashes(nnferry):
    model, random = nnferry.echo_model([2, 3]), np.random.default_rng(0)
    for position in range(6, 72):
        content = bytearray(npy(VALUES))
        content[position] = random.choice(list(b"\0\xff'():, 9"))
        result = nnferry.start("run", model, "--input", nnferry.write("x.npy", content))
        assert (result.returncode, result.stderr.count(b"\n")) in [(0, 0), (1, 1)], content


@pytest.mark.parametrize(
    "inputs",
    [
        ["a.npy", "b=.npy"],
        ["a.npy", "--input", "b=.npy"],
        ["b:0=b=.npy", "a=a.npy"],
        ["b=.npy", "a=a.npy"],
    ],
)
def test_inputs_go_by_position_or_name(nnferry, subtraction, inputs):
    assert nnferry.output(subtraction, "--input", *inputs).tolist() == [4, 5]
    assert np.load(nnferry.folder / "out" / "1.npy").tolist() == [-4, -5]
    assert sorted(path.name for path in (nnferry.folder / "out").iterdir()) == ["0.npy", "1.npy"]


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        (["a.npy"], "no --input for input 1 (b:0), which takes float32 [2]"),
        (["a.npy"] * 3, "3 files were given, but the model takes 2: a, b:0"),
        (["a=a.npy"] * 2, "input 'a' is given twice"),
        (["c=a.npy"], "no input 'c'; its inputs are: a, b:0"),
        (["a.npy", "gone.npy"], "cannot read gone.npy: No such file"),
        (["a.npy", "a.npy", "--mean", "3"], "apply to images"),
    ],
)
def test_wrong_inputs_are_explained(nnferry, subtraction, inputs, cause):
    assert cause in nnferry.error("run", subtraction, "--input", *inputs)


def test_outputs_are_written_all_or_none(nnferry, subtraction):
    (nnferry.folder / "out" / "1.npy").mkdir(parents=True)
    line = nnferry.error("run", subtraction, "--input", "a.npy", "a.npy", "--output", "out")
    assert "cannot write out/1.npy" in line
    assert [path.name for path in (nnferry.folder / "out").iterdir()] == ["1.npy"]
