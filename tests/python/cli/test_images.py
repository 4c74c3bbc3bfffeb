"""Images as inputs, checked against Pillow."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from bench.builder import Type

UINT8 = Type("uint8", 0.5, 10)
PIXELS = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)


def encoded(image, format, **keywords):
    stream = io.BytesIO()
    image.save(stream, format, **keywords)
    return stream.getvalue()


PNG = encoded(Image.fromarray(PIXELS), "PNG")


def smooth(width, height):
    return Image.fromarray(PIXELS[:3, :3]).resize((width, height), Image.Resampling.BICUBIC)


def seen(nnferry, content, shape=(1, 6, 8, 3), type=UINT8, flags=()):
    """What a model with this input receives."""
    model = nnferry.echo_model(shape, type)
    return nnferry.output(model, "--input", nnferry.write("picture", content), *flags)


@pytest.mark.parametrize(
    ("format", "mode"),
    [("PNG", mode) for mode in ["RGB", "RGBA", "L", "LA", "P", "1"]]
    + [("PPM", "RGB"), ("PPM", "L")],
)
def test_an_image_of_the_right_size_is_untouched(nnferry, format, mode):
    image = Image.fromarray(PIXELS).convert(mode)
    if "A" in mode:
        image.putalpha(77)
    np.testing.assert_array_equal(seen(nnferry, encoded(image, format))[0], image.convert("RGB"))


@pytest.mark.parametrize("format", ["PNG", "PPM"])
def test_16_bit_images(nnferry, format):
    grey = PIXELS[..., 0]
    content = encoded(Image.fromarray(grey.astype(np.uint16) * 257 + (grey < 128)), format)
    np.testing.assert_array_equal(seen(nnferry, content, (1, 6, 8, 1))[0, ..., 0], grey)


def test_a_ppm_may_have_comments_and_its_own_white(nnferry):
    content = b"P6 # made by hand\r\n1\t1\n# more\n15\n\x0a\x00\x0f"
    assert seen(nnferry, content, (1, 1, 1, 3)).ravel().tolist() == [170, 0, 255]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_is_turned_upright(nnferry, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(smooth(24, 16), "JPEG", exif=exif, subsampling=0, progressive=orientation > 4)
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(content))), int)
    # Decoders round the inverse transform differently.
    np.testing.assert_allclose(seen(nnferry, content, (1, None, None, 3))[0], expected, atol=3)


@pytest.mark.parametrize(
    ("before", "after"),
    [((640, 480), (96, 80)), ((31, 17), (64, 48)), ((100, 30), (40, 90)), ((1, 1), (5, 7))],
)
def test_scaling_is_bilinear(nnferry, before, after):
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*before[::-1], 3), np.uint8))
    expected = np.asarray(image.resize(after, Image.Resampling.BILINEAR), int)
    # Pillow rounds between its two passes.
    actual = seen(nnferry, encoded(image, "PNG"), (1, *expected.shape))[0]
    np.testing.assert_allclose(actual, expected, atol=1)


def test_scaling_keeps_a_flat_colour_at_any_size(nnferry):
    random = np.random.default_rng(0)
    for width, height, *size in np.exp(random.uniform(0, 6.5, (40, 4))).astype(int).tolist():
        content = encoded(Image.new("RGB", (width, height), (3, 128, 255)), "PPM")
        assert (seen(nnferry, content, (1, *size, 3)) == (3, 128, 255)).all(), (width, height, size)


def test_channels_and_layouts(nnferry):
    image = Image.fromarray(PIXELS)
    np.testing.assert_array_equal(seen(nnferry, PNG, (6, 8, 3)), PIXELS)
    np.testing.assert_array_equal(seen(nnferry, PNG, (1, 3, 6, 8))[0], PIXELS.transpose(2, 0, 1))
    np.testing.assert_array_equal(seen(nnferry, PNG, (1, 6, 8, 4))[0], image.convert("RGBA"))
    np.testing.assert_array_equal(seen(nnferry, PNG, (1, 6, 8))[0], image.convert("L"))
    planes = seen(nnferry, PNG, (1, 3, None, None))[0]
    np.testing.assert_array_equal(planes, PIXELS.transpose(2, 0, 1))
    np.testing.assert_array_equal(seen(nnferry, PNG, (1, None, None))[0], image.convert("L"))


@pytest.mark.parametrize(
    ("type", "flags", "expected"),
    [
        (Type("float32"), [], (PIXELS - 127.5) / 127.5),
        (Type("float16"), ["--std", "7"], PIXELS / 7),
        (Type("float32"), ["--std", "255"], PIXELS / 255),
        (Type("float32"), ["--mean", "-1"], PIXELS + 1.0),
        (Type("float32"), ["--mean", "1,2,3", "--std", "2,4,8"], (PIXELS - [1, 2, 3]) / [2, 4, 8]),
        (Type("int8", 0.1, 5), [], PIXELS - 128.0),
        (Type("uint8"), [], PIXELS),
        (
            Type("int8", 0.125, 5),
            ["--mean", "100", "--std", "7"],
            np.clip(np.rint((PIXELS - 100.0) / 7 / 0.125) + 5, -128, 127),
        ),
    ],
)
def test_mean_and_std(nnferry, type, flags, expected):
    actual = seen(nnferry, PNG, type=type, flags=flags)[0]
    np.testing.assert_array_equal(actual, expected.astype(type.dtype))


@pytest.mark.parametrize(
    ("content", "shape", "flags", "cause"),
    [
        (PNG[:60], (1, 6, 8, 3), [], "the PNG image is damaged"),
        (encoded(smooth(64, 64), "JPEG")[:-100], (1, 6, 8, 3), [], "the JPEG image is damaged"),
        (b"P6 8 6 255\n123", (1, 6, 8, 3), [], "3 bytes do not hold 8 by 6 pixels"),
        (b"P6 99999999999 6 255\n", (1, 6, 8, 3), [], "width is not a number"),
        (b"P6 8 6 #", (1, 6, 8, 3), [], "maximum value is not a number"),
        (encoded(smooth(8, 6), "BMP"), (1, 6, 8, 3), [], "not .npy, WAV, PNG, JPEG or binary PPM"),
        (PNG, (1, 640), [], "shape [1, 640], which is not that of one image"),
        (PNG, (1, 6, 8, 3), ["--std", "0"], "--std cannot be 0"),
        (PNG, (1, 6, 8, 3), ["--mean", "0.485", "--std", "0.229"], "multiply them by 255"),
        (PNG, (1, 6, 8, 3), ["--mean", "nan"], "--mean cannot be nan"),
        (PNG, (1, 6, 8, 3), ["--mean", "1,2"], "2 values, but the input has 3 channel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_image_is_explained(nnferry, content, shape, flags, cause):
    model, picture = nnferry.echo_model(shape), nnferry.write("picture", content)
    assert cause in nnferry.error("run", model, "--input", picture, *flags)
