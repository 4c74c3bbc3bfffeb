"""Models of one kind of layer each, for the operators that the benchmark corpus lacks.

`python -m bench.workloads FOLDER` writes them for scripts/bench.
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.builder import FLOAT, INT32, Model, Type, options
from bench.recurrent import BYTE_STATE, Weights

Generator = np.random.Generator
RELU = schema.ActivationFunctionType.RELU
INT16 = Type("int16", 1 / 8192)


def lstm(scheme: str, batch: int, steps: int, units: int, rng: Generator) -> Model:
    model = Model()
    weights = Weights(model, rng, scheme)
    type = BYTE_STATE if scheme == "integer" else FLOAT
    inputs = [model.input([batch, steps, 80], type), *weights.lstm(80, units, units)]
    inputs += [*weights.states(batch, units, units), *[-1] * 4]
    table = options("UnidirectionalSequenceLSTM", asymmetricQuantizeInputs=True)
    table.fusedActivationFunction = schema.ActivationFunctionType.TANH
    model.output(model.apply("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, type, table))
    weights.add_intermediates()
    return model


def spectrogram(frames: int, length: int, _: Generator) -> Model:
    model = Model()
    inputs = [model.input([frames, 1, length * 25 // 32]), model.constant([1, length], INT32)]
    model.output(model.apply("COMPLEX_ABS", [model.apply("RFFT2D", inputs, Type("complex64"))]))
    return model


def int4_layers(rows: int, block: int | None, rng: Generator) -> Model:
    model, width = Model(), 2048
    x = model.input([rows, width])
    for _ in range(2):
        values = rng.integers(-7, 8, (width, width))
        if block:
            weights = model.blockwise(
                values, rng.integers(64, 128, (width, width // block)) / 2**14
            )
        else:
            weights = model.nibbles(values, Type("int4", rng.uniform(0.004, 0.008, width)))
        table = options("FullyConnected", asymmetricQuantizeInputs=True)
        x = model.apply("FULLY_CONNECTED", [x, weights, -1], FLOAT, table, shape=[rows, width])
    model.output(x)
    return model


def int16_layer(name: str, image: list[int], filter: list[int], rng: Generator) -> Model:
    model = Model()
    axis = 3 if name == "DEPTHWISE_CONV_2D" else 0
    channels = filter[axis]
    scales = np.full(channels, 0.005 / np.sqrt(np.prod(filter) / channels))
    weights = model.constant(rng.integers(-127, 128, filter), Type("int8", scales, axis=axis))
    bias = model.constant(rng.integers(-999, 999, channels), Type("int64", scales / 8192))
    table = {
        "CONV_2D": options("Conv2D", strideW=1, strideH=1),
        "DEPTHWISE_CONV_2D": options("DepthwiseConv2D", strideW=1, strideH=1, depthMultiplier=1),
        "FULLY_CONNECTED": options("FullyConnected"),
    }[name]
    model.output(model.apply(name, [model.input(image, INT16), weights, bias], INT16, table))
    return model


def volumes(rng: Generator) -> Model:
    """A small encoder and decoder."""
    model = Model()

    def weights(*shape: int) -> int:
        return model.constant(rng.normal(0, 1 / np.sqrt(np.prod(shape[:4])), shape))

    def table(stride: int) -> object:
        strides = dict.fromkeys(["strideD", "strideH", "strideW"], stride)
        return options("Conv3D", fusedActivationFunction=RELU, **strides)

    x = model.input([1, 16, 32, 32, 3])
    for before, after, stride in (3, 16, 1), (16, 32, 2), (32, 32, 1):
        inputs = [x, weights(3, 3, 3, before, after), model.constant(np.zeros(after))]
        x = model.apply("CONV_3D", inputs, FLOAT, table(stride))
    inputs = [model.constant([1, 16, 32, 32, 16], INT32), weights(2, 2, 2, 16, 32), x]
    model.output(model.apply("CONV_3D_TRANSPOSE", inputs, FLOAT, table(2)))
    return model


def waveform_layers(length: int | None, rng: Generator) -> Model:
    """1-D convolutions, as converters write them. Without a length, it is a placeholder of 1."""
    model = Model()
    x, channels = model.input([1, 1, length, 1]), 1
    for taps, stride, dilation, after in (64, 8, 1, 32), (5, 2, 1, 64), (3, 1, 4, 64):
        filter = rng.normal(0, 1 / np.sqrt(taps * channels), (after, 1, taps, channels))
        table = options("Conv2D", padding=schema.Padding.VALID, fusedActivationFunction=RELU)
        table.strideH, table.strideW, table.dilationWFactor = 1, stride, dilation
        inputs = [x, model.constant(filter), model.constant(rng.normal(0, 0.1, after))]
        x, channels = model.apply("CONV_2D", inputs, FLOAT, table, shape=[1, 1, 1, after]), after
    model.output(x)
    return model


WORKLOADS: dict[str, Callable[[Generator], Model]] = {
    "lstm_small_f32": partial(lstm, "float32", 1, 28, 20),
    "lstm_f32": partial(lstm, "float32", 1, 100, 256),
    "lstm_batch_f32": partial(lstm, "float32", 8, 50, 128),
    "lstm_dyn": partial(lstm, "hybrid", 1, 100, 256),
    "lstm_i8": partial(lstm, "integer", 1, 100, 128),
    "spectrogram": partial(spectrogram, 96, 512),
    "int4_row": partial(int4_layers, 1, None),
    "int4_rows": partial(int4_layers, 64, None),
    "int4_blocks_row": partial(int4_layers, 1, 32),
    "int4_blocks_rows": partial(int4_layers, 64, 32),
    "int16_conv": partial(int16_layer, "CONV_2D", [1, 28, 28, 64], [64, 3, 3, 64]),
    "int16_depthwise": partial(int16_layer, "DEPTHWISE_CONV_2D", [1, 28, 28, 96], [1, 3, 3, 96]),
    "int16_row": partial(int16_layer, "FULLY_CONNECTED", [1, 1024], [512, 1024]),
    "int16_rows": partial(int16_layer, "FULLY_CONNECTED", [64, 1024], [512, 1024]),
    "conv_3d": volumes,
    "conv_1d": partial(waveform_layers, 16000),
}


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in WORKLOADS.items():
        (folder / f"{name}.tflite").write_bytes(make(np.random.default_rng(0)).build())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
