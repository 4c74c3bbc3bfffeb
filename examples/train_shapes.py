"""Makes shapes.tflite, a classifier of coloured shapes, with its labels and a held-out picture.

    PYTHONPATH=. .venv/bin/python examples/train_shapes.py

It draws its own training pictures and trains three convolutions on them, in about a minute.
"""

import itertools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from bench.builder import INT32, Model, options

Floats = NDArray[np.float32]

COLOURS = {"red": (205, 50, 50), "green": (50, 175, 70), "blue": (50, 85, 210)}
SHAPES = ["circle", "square", "triangle", "cross"]
CLASSES = list(itertools.product(COLOURS, SHAPES))
PICTURE_SIZE = 128
INPUT_SIZE = 32
CHANNELS = [3, 16, 32, 32]
TAPS = list(itertools.product(range(3), range(3)))
STEPS = 5000
BATCH = 48


def draw(label: int, random: np.random.Generator) -> Image.Image:
    """A shape of random shade, size, place and tilt, on a light or dark background."""
    colour, shape = CLASSES[label]
    grey = random.uniform(190, 240) if random.random() < 0.7 else random.uniform(15, 60)
    background = tuple(int(value) for value in grey + random.uniform(-15, 15, 3))
    fill = tuple(int(value) for value in COLOURS[colour] + random.uniform(-45, 45, 3))
    radius = random.uniform(0.25, 0.45) * PICTURE_SIZE
    x, y = random.uniform(radius, PICTURE_SIZE - radius, 2)
    tilt = random.uniform(-20, 20)

    picture = Image.new("RGB", (PICTURE_SIZE, PICTURE_SIZE), background)
    pen = ImageDraw.Draw(picture)
    if shape == "circle":
        pen.circle((x, y), radius, fill)
    elif shape == "cross":
        for angle in np.radians([tilt, tilt + 90]):
            dx, dy = radius * np.cos(angle), radius * np.sin(angle)
            pen.line([(x - dx, y - dy), (x + dx, y + dy)], fill, width=int(radius / 2))
    else:
        pen.regular_polygon((x, y, radius), 4 if shape == "square" else 3, tilt, fill)
    return picture


def draw_many(count: int, random: np.random.Generator) -> tuple[Floats, NDArray[np.int64]]:
    """Inputs in [-1, 1], which is what `nnferry run` makes of an image, and their labels."""
    labels = random.integers(len(CLASSES), size=count)
    size = (INPUT_SIZE, INPUT_SIZE)
    pictures = [draw(label, random).resize(size, Image.Resampling.BILINEAR) for label in labels]
    return np.array(pictures, np.float32) / np.float32(127.5) - np.float32(1), labels


def patches_of(images: Floats) -> Floats:
    """The 3x3 windows at stride 2, under SAME padding, each as one row."""
    size = images.shape[1]
    padded = np.pad(images, [(0, 0), (0, 1), (0, 1), (0, 0)])
    return np.concatenate([padded[:, y : y + size : 2, x : x + size : 2] for y, x in TAPS], axis=-1)


def sum_of_patches(patches: Floats) -> Floats:
    """The transpose of `patches_of`."""
    count, size = len(patches), 2 * patches.shape[1]
    padded = np.zeros((count, size + 1, size + 1, patches.shape[-1] // len(TAPS)), np.float32)
    for (y, x), tap in zip(TAPS, np.split(patches, len(TAPS), axis=-1), strict=True):
        padded[:, y : y + size : 2, x : x + size : 2] += tap
    return padded[:, :size, :size]


class Dense:
    """A matrix product along the last axis, which trains itself with Adam."""

    def __init__(self, inputs: int, outputs: int, random: np.random.Generator) -> None:
        # The last row is the bias.
        self.matrix = random.normal(0, (2 / inputs) ** 0.5, (inputs + 1, outputs)).astype("f")
        self.matrix[-1] = 0
        self.mean = np.zeros_like(self.matrix)
        self.square = np.zeros_like(self.matrix)

    def forward(self, values: Floats) -> Floats:
        self.rows = values.reshape(-1, values.shape[-1])
        results: Floats = self.rows @ self.matrix[:-1] + self.matrix[-1]
        self.results = results.reshape(*values.shape[:-1], -1)
        return self.results

    def backward(self, gradient: Floats, rate: float) -> Floats:
        rows = gradient.reshape(len(self.rows), -1)
        below: Floats = rows @ self.matrix[:-1].T
        step = np.vstack([self.rows.T @ rows, rows.sum(axis=0)])
        self.mean += 0.1 * (step - self.mean)
        self.square += 0.01 * (step**2 - self.square)
        self.matrix -= rate * self.mean / (np.sqrt(self.square) + 1e-6)
        return below.reshape(*gradient.shape[:-1], -1)


class Network:
    def __init__(self, random: np.random.Generator) -> None:
        widths = itertools.pairwise(CHANNELS)
        self.convolutions = [Dense(len(TAPS) * before, after, random) for before, after in widths]
        self.head = Dense(CHANNELS[-1], len(CLASSES), random)

    def probabilities(self, images: Floats) -> Floats:
        for convolution in self.convolutions:
            images = np.maximum(convolution.forward(patches_of(images)), 0)
        logits = self.head.forward(images.mean(axis=(1, 2)))
        powers: Floats = np.exp(logits - logits.max(axis=1, keepdims=True))
        powers /= powers.sum(axis=1, keepdims=True)
        return powers

    def learn(self, images: Floats, labels: NDArray[np.int64], rate: float) -> None:
        gradient = self.probabilities(images)
        gradient[np.arange(len(labels)), labels] -= 1
        gradient = self.head.backward(gradient, rate)[:, None, None]
        gradient /= self.convolutions[-1].results.shape[1] ** 2
        for convolution in reversed(self.convolutions):
            active = np.where(convolution.results > 0, gradient, 0)
            gradient = sum_of_patches(convolution.backward(active, rate))

    def to_tflite(self) -> bytes:
        model = Model()
        values = model.input([None, INPUT_SIZE, INPUT_SIZE, 3], name="picture")
        size = INPUT_SIZE
        halving_relu = options("Conv2D", strideH=2, strideW=2, fusedActivationFunction=1)
        for convolution in self.convolutions:
            size //= 2
            weights, bias = convolution.matrix[:-1].T, convolution.matrix[-1]
            inputs = [model.constant(weights.reshape(len(bias), 3, 3, -1)), model.constant(bias)]
            shape = [1, size, size, len(bias)]
            values = model.apply("CONV_2D", [values, *inputs], options=halving_relu, shape=shape)
        inputs = [values, model.constant([1, 2], INT32)]
        values = model.apply("MEAN", inputs, options=options("Reducer"), shape=[1, CHANNELS[-1]])

        head, shape = self.head.matrix, [1, len(CLASSES)]
        inputs = [values, model.constant(head[:-1].T), model.constant(head[-1])]
        logits = model.apply(
            "FULLY_CONNECTED", inputs, options=options("FullyConnected"), shape=shape
        )
        scores = model.apply("SOFTMAX", [logits], options=options("Softmax", beta=1.0), shape=shape)
        model[scores].name = "scores"
        model.output(scores)
        return model.build()


def main() -> None:
    random = np.random.default_rng(0)
    images, labels = draw_many(24000, random)
    network = Network(random)
    for step in range(STEPS):
        batch = random.integers(len(labels), size=BATCH)
        network.learn(images[batch], labels[batch], rate=0.006 * (1 - step / STEPS))

    held_out = np.random.default_rng(1)
    images, labels = draw_many(2000, held_out)
    accuracy = np.mean(network.probabilities(images).argmax(axis=1) == labels)
    print(f"{accuracy:.1%} right on {len(labels)} held-out pictures")

    folder = Path(__file__).parent
    (folder / "shapes.tflite").write_bytes(network.to_tflite())
    (folder / "shapes_labels.txt").write_text("".join(f"{a} {b}\n" for a, b in CLASSES))
    draw(CLASSES.index(("green", "triangle")), held_out).save(folder / "green_triangle.png")


if __name__ == "__main__":
    main()
