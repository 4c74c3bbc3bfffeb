"""The generated architectures, in their small forms."""

import numpy as np
import pytest

from bench.agreement import Yardstick, worst
from bench.corpus import Model
from bench.families.architectures import CONVOLUTIONAL, TRANSFORMERS, landmarks
from bench.families.generate import variants
from bench.runners import nnferry, xnnpack


def named(architectures):
    return pytest.mark.parametrize("architecture", architectures, ids=lambda each: each.__name__)


def real_outputs(content, values):
    """LiteRT's first output for an input, both as real numbers."""
    runner = xnnpack(content, 1)
    scale, zero_point = runner.interpreter.get_input_details()[0]["quantization"]
    if not scale:
        return runner.run([values])[0]
    steps = (np.rint(values / scale) + zero_point).clip(-128, 127).astype(np.int8)
    scale, zero_point = runner.interpreter.get_output_details()[0]["quantization"]
    return scale * (runner.run([steps])[0].astype(float) - zero_point)


@named(CONVOLUTIONAL + TRANSFORMERS)
def test_the_delegate_agrees_with_litert(architecture, delegate_library, tmp_path):
    for entry, content in variants(architecture, small=True):
        path = tmp_path / entry["file"]
        path.write_bytes(content)
        yardstick = Yardstick(content, Model(path, entry, []).samples())
        comparison = worst(yardstick.check(nnferry(delegate_library, device="cpu")))
        assert comparison.agrees, f"{path.name}: {comparison}"


@named(CONVOLUTIONAL)
def test_outputs_follow_the_input_and_int8_follows_float(architecture, rng):
    (_, floats), (_, integers) = variants(architecture, small=True)
    shape = xnnpack(floats, 1).interpreter.get_input_details()[0]["shape"]
    one, another = rng.uniform(-1, 1, (2, *shape)).astype(np.float32)
    expected = real_outputs(floats, one)
    assert 0.3 < expected.std() < 3
    change = (real_outputs(floats, another) - expected).std()
    assert change > 0.02
    assert (real_outputs(integers, one) - expected).std() < change / 2


def test_models_are_the_same_each_time():
    assert list(variants(landmarks, small=True)) == list(variants(landmarks, small=True))


@named(CONVOLUTIONAL + TRANSFORMERS)
def test_allow_fp16_stays_in_tolerance_and_leaves_integers_alone(
    architecture, delegate_library, tmp_path
):
    relaxed = nnferry(delegate_library, device="cpu", allow_fp16="true")
    for entry, content in variants(architecture, small=True):
        path = tmp_path / entry["file"]
        path.write_bytes(content)
        samples = Model(path, entry, []).samples()
        comparison = worst(Yardstick(content, samples, relaxed=True).check(relaxed))
        assert comparison.agrees, f"{path.name}: {comparison}"
        if path.stem.endswith("_i8"):
            strict = nnferry(delegate_library, device="cpu")
            ours, exact = (each(content, 1).run(samples["noise"]) for each in (relaxed, strict))
            np.testing.assert_array_equal(ours[0], exact[0])
