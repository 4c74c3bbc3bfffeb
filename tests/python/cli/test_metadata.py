"""What `run` takes from a model's metadata."""

import io
import zipfile

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from bench.builder import INT32, Model
from support.sound import wav

PIXEL = b"P6 1 1 255 " + bytes([10, 200, 90])


def metadata(mean=(), std=(), rate=0, labels=""):
    """The buffer for one input and one output. LiteRT's wheel lacks its schema, so fields go by
    their numbers in metadata_schema.fbs."""
    builder = flatbuffers.Builder()

    def table(offsets=(), kinds=(), numbers=()):
        builder.StartObject(8)
        for field, offset in offsets:
            builder.PrependUOffsetTRelativeSlot(field, offset, 0)
        for field, kind in kinds:
            builder.PrependUint8Slot(field, kind, 0)
        for field, number in numbers:
            builder.PrependUint32Slot(field, number, 0)
        return builder.EndObject()

    def listed(offset):
        builder.StartVector(4, 1, 4)
        builder.PrependUOffsetTRelative(offset)
        return builder.EndVector()

    lists = [builder.CreateNumpyVector(np.float32(values)) for values in (mean, std)]
    process = table([(1, table(enumerate(lists)))], [(0, 1)])
    content = table([(1, table(numbers=[(0, rate)]))], [(0, 4)])
    input = table([(3, content), (4, listed(process))])
    output = table([(6, listed(table([(0, builder.CreateString(labels))], [(2, 2)])))])
    subgraph = table([(2, listed(input)), (3, listed(output))])
    builder.Finish(table([(3, listed(subgraph))]), file_identifier=b"M001")
    return bytes(builder.Output())


def annotated(nnferry, shape, buffer, files=None):
    """A model that flattens its input."""
    model = Model()
    model.output(model.apply("RESHAPE", [model.input(shape), model.constant([1, -1], INT32)]))
    entry = schema.MetadataT()
    entry.name, entry.buffer = "TFLITE_METADATA", model.buffer(buffer)
    model.root.metadata = [entry]
    stream = io.BytesIO(model.build())
    with zipfile.ZipFile(stream, "a") as archive:
        for name, content in (files or {}).items():
            archive.writestr(name, content)
    return nnferry.write("model.tflite", stream.getvalue())


def test_normalisation_is_the_default_that_flags_overrule(nnferry):
    model = annotated(nnferry, [1, 1, 1, 3], metadata(mean=[10, 100, 0], std=[2]))
    arguments = model, "--input", nnferry.write("x.ppm", PIXEL)
    assert nnferry.output(*arguments).tolist() == [[0, 50, 45]]
    assert nnferry.output(*arguments, "--std", 10).tolist() == [[1, 20, 9]]


def test_labels_are_the_default_that_a_flag_overrules(nnferry):
    files = {"colours.txt": "\ufeffred\r\ngreen\r\nblue\r\n"}
    model = annotated(nnferry, [1, 1, 1, 3], metadata(labels="colours.txt"), files)
    arguments = "run", model, "--input", nnferry.write("x.ppm", PIXEL)

    def labels(*flags):
        return [entry["label"] for entry in nnferry.json(*arguments, *flags)["classes"][0]]

    assert labels() == ["green", "blue", "red"]
    assert labels("--labels", nnferry.write("mine.txt", b"r\rg\rb\r")) == ["g", "b", "r"]


@pytest.mark.parametrize(
    "buffer",
    [metadata(labels="gone.txt"), metadata(labels="two.txt"), metadata(mean=[1])[:40]],
    ids=["no such file", "another count", "damaged"],
)
def test_a_model_runs_whatever_its_metadata_holds(nnferry, buffer):
    model = annotated(nnferry, [3], buffer, {"two.txt": "a\nb\n"})
    report = nnferry.json("run", model, "--input", nnferry.write("x.npy", np.float32([1, 2, 3])))
    assert "classes" not in report
    assert report["outputs"][0]["first_values"] == [1, 2, 3]


def test_sound_must_have_the_stated_rate(nnferry):
    model, samples = annotated(nnferry, [2], metadata(rate=16000)), np.array([[16384], [0]])
    assert nnferry.output(model, "--input", nnferry.write("x", wav(samples))).tolist() == [[0.5, 0]]
    line = nnferry.error("run", model, "--input", nnferry.write("x", wav(samples, rate=44100)))
    assert "takes 16000 Hz, not 44100" in line
