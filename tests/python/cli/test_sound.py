"""WAV files as inputs."""

import numpy as np
import pytest

from bench.builder import FLOAT, Type
from support.sound import wav

STEREO = np.random.default_rng(0).integers(-128, 128, (20, 2)) * 256
MONO = STEREO[:, :1]


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_samples_run_from_minus_one_to_one(nnferry, width):
    output = nnferry.output(
        nnferry.echo_model([20]), "--input", nnferry.write("x", wav(MONO, width))
    )
    np.testing.assert_array_equal(output, MONO[:, 0] / 32768)


@pytest.mark.parametrize(
    ("shape", "type", "samples", "expected"),
    [
        ([1, 20], FLOAT, STEREO, STEREO.mean(1)[None] / 32768),
        ([1, 20, 2], FLOAT, STEREO, STEREO[None] / 32768),
        ([2, 20], FLOAT, STEREO, STEREO.T / 32768),
        ([None, None], FLOAT, MONO, MONO.T / 32768),
        ([None, 23, 1], FLOAT, MONO, np.pad(MONO, [(0, 3), (0, 0)])[None] / 32768),
        ([20], Type("int16"), MONO, MONO[:, 0]),
        ([20], Type("uint8", 1 / 128, 128), MONO, MONO[:, 0] / 256 + 128),
    ],
)
def test_sound_takes_the_shape_and_type_of_the_input(nnferry, shape, type, samples, expected):
    output = nnferry.output(
        nnferry.echo_model(shape, type), "--input", "/dev/stdin", input=wav(samples)
    )
    np.testing.assert_array_equal(output, expected.astype(type.dtype), strict=True)


@pytest.mark.parametrize(
    ("content", "shape", "cause"),
    [
        (wav(MONO), [1, 16], "takes 16 samples, but the file has 20"),
        (wav(MONO), [1, 49, 40], "not that of sound with 1 channel"),
        (wav(MONO)[:30], [20], "damaged"),
        (wav(MONO)[:-10], [20], "cut short"),
        (wav(MONO[:0]), [20], "no samples"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_sound_is_explained(nnferry, content, shape, cause):
    assert cause in nnferry.error(
        "run", nnferry.echo_model(shape), "--input", nnferry.write("x", content)
    )
