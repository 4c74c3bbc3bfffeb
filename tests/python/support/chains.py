"""Chains of like layers, for tests of where a model runs."""

import numpy as np

from bench.builder import Model, options


def image(channels=32, batch=1):
    return np.random.default_rng(0).uniform(-1, 1, (batch, 8, 8, channels)).astype(np.float32)


def convolutions(count, channels=32, between=None, batch=1, nudge=0, first_bias=0):
    """The n-th convolution's first bias is (n + first_bias) / 64, and `between` follows each.

    `nudge` is added to one weight of the first.
    """
    rng, model = np.random.default_rng(1), Model()
    shape = (batch or 1, 8, 8, channels)
    x = model.input((batch, *shape[1:]), name="x")
    for n in range(count):
        weights = rng.normal(0, 1 / np.sqrt(9 * channels), (channels, 3, 3, channels))
        weights[0, 1, 1, 0] += nudge if n == 0 else 0
        bias = np.zeros(channels)
        bias[0] = (n + first_bias) / 64
        operands = [x, model.constant(weights), model.constant(bias)]
        x = model.apply(
            "CONV_2D", operands, options=options("Conv2D", strideW=1, strideH=1), shape=shape
        )
        if between:
            x = model.apply(between, [x], shape=shape)
    model.output(x)
    return model.build()
