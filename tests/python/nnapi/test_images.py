"""Image operations against NumPy, in the types and layouts that Android's vectors leave out."""

import numpy as np
import pytest

from bench.nnapi_client import Type

SCALE = 0.125
ZERO_POINTS = {"uint8": 131, "int8": -7}
DTYPES = ["float32", "float16", "uint8", "int8"]
layouts = pytest.mark.parametrize("nchw", [False, True], ids=["NHWC", "NCHW"])


def kind(dtype, shape=(), scale=SCALE):
    return Type(dtype, shape, *((scale, ZERO_POINTS[dtype]) if dtype in ZERO_POINTS else ()))


def store(real, dtype, scale=SCALE):
    if dtype not in ZERO_POINTS:
        return real.astype(dtype)
    limits = np.iinfo(dtype)
    return np.clip(np.rint(real / scale) + ZERO_POINTS[dtype], limits.min, limits.max).astype(dtype)


def reals(rng, shape):
    """Values that every type holds exactly."""
    return rng.integers(-40, 40, shape) * SCALE


def laid_out(image, nchw):
    return image.transpose(0, 3, 1, 2) if nchw else image


def assert_stores(actual, real, dtype, scale=SCALE):
    """Within the rounding of the type: a tie may go either way."""
    assert actual.shape == real.shape
    if dtype in ZERO_POINTS:
        assert np.all(store(real - 1e-5, dtype, scale) <= actual)
        assert np.all(actual <= store(real + 1e-5, dtype, scale))
    else:
        np.testing.assert_allclose(actual, real, rtol=np.finfo(dtype).eps, atol=1e-6)


@layouts
@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("name", "pool"), [("AVERAGE", np.nanmean), ("MAX", np.nanmax)])
def test_pooling(model, run, rng, name, pool, dtype, nchw):
    image = reals(rng, (2, 9, 11, 5))
    padded = np.pad(image, [(0, 0), (0, 1), (2, 1), (0, 0)], constant_values=np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(padded, (2, 3), (1, 2))[:, ::3, ::2]
    x = model.input(kind(dtype))
    outputs = model.add(f"{name}_POOL_2D", [x, 2, 1, 0, 1, 2, 3, 3, 2, 1, nchw], kind(dtype))
    (actual,) = run(outputs, store(laid_out(image, nchw), dtype))
    assert_stores(actual, laid_out(np.maximum(pool(windows, (4, 5)), 0), nchw), dtype)


@layouts
@pytest.mark.parametrize("explicit", [False, True], ids=["implicit", "explicit"])
@pytest.mark.parametrize("dtype", DTYPES)
def test_transposed_convolution(model, run, rng, dtype, explicit, nchw):
    image, weights, bias = reals(rng, (2, 4, 3, 6)), reals(rng, (5, 3, 4, 6)), reals(rng, 5)
    whole = np.zeros((2, 3 * 2 + 3, 2 * 3 + 4, 5))
    for y, x in np.ndindex(4, 3):
        patch = np.einsum("nc,ohwc->nhwo", image[:, y, x], weights)
        whole[:, 2 * y : 2 * y + 3, 3 * x : 3 * x + 4] += patch
    expected = laid_out((whole[:, 1:, :-2] if explicit else whole[:, :-1, :-1]) + bias, nchw)

    if dtype in ZERO_POINTS:
        filters = model.constant(store(weights, dtype), scale=SCALE, zero_point=ZERO_POINTS[dtype])
        biases = model.constant(np.int32(bias / SCALE**2), scale=SCALE**2)
    else:
        filters, biases = weights.astype(dtype), bias.astype(dtype)
    padding = [0, 2, 1, 0] if explicit else [list(expected.shape), 1]
    inputs = [model.input(kind(dtype)), filters, biases, *padding, 3, 2, 0, nchw]
    outputs = model.add("TRANSPOSE_CONV_2D", inputs, kind(dtype, scale=1))
    (actual,) = run(outputs, store(laid_out(image, nchw), dtype))
    assert_stores(actual, expected, dtype, scale=1)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("axes", [None, [2, 0, 3, 1], [0, 3, 1, 2], [0, 2, 3, 1]], ids=str)
@pytest.mark.parametrize("shape", [(2, 3, 17, 9), (1, 13, 11, 3), (1, 2, 9, 15), (1, 70, 3, 4)])
def test_transpose(model, run, rng, shape, axes, dtype):
    values = store(reals(rng, shape), dtype)
    order = model.omitted(Type(np.int32)) if axes is None else axes
    (actual,) = run(model.add("TRANSPOSE", [model.input(kind(dtype)), order], kind(dtype)), values)
    np.testing.assert_array_equal(actual, values.transpose(axes), strict=True)


@pytest.mark.parametrize("seed", range(20))
def test_random_channels_first_networks(model, run, seed):
    """Whatever lies between two convolutions is done channels-last, with the same result."""
    rng, real = np.random.default_rng(seed), Type(np.float32)
    image = np.float32(reals(rng, (2, 3, 6, 5)))
    x, value = model.input(real), np.float64(image)

    def convolve():
        weights = np.float32(rng.normal(0, 0.4, (4, 1, 1, value.shape[1])))
        inputs = [x, weights, np.zeros(4, np.float32), 2, 1, 1, 0, True]
        return "CONV_2D", inputs, np.einsum("nchw,oc->nohw", value, weights[:, 0, 0])

    def scale():
        shape = [length if rng.random() < 0.5 else 1 for length in value.shape[rng.integers(4) :]]
        factor = np.float32(rng.normal(size=shape))
        return "MUL", [factor, x, 0], value * factor

    def join():
        axis = int(rng.integers(4))
        return "CONCATENATION", [x, x, axis], np.concatenate([value, value], axis)

    def pad():
        amounts = rng.integers(0, 2, (4, 2))
        return "PAD", [x, amounts], np.pad(value, amounts)

    def mean(keep=True):
        axes = rng.choice(4, rng.integers(1, 4), replace=False)
        return "MEAN", [x, axes, int(keep)], value.mean(tuple(axes), keepdims=keep)

    def squash():
        return "TANH", [x], np.tanh(value)

    middle = rng.choice([convolve, scale, join, pad, mean, squash], 6)
    for step in [convolve, *middle, rng.choice([convolve, lambda: mean(keep=False)])]:
        name, inputs, value = step()
        (x,) = model.add(name, inputs, real)
    (actual,) = run([x], image)
    assert actual.shape == value.shape
    np.testing.assert_allclose(actual, value, rtol=1e-4, atol=1e-5)
