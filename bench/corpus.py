"""A folder of models, and valid inputs for them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from PIL import Image

from bench.runners import Array

# Each sample has a name, and an array for each input.
Samples = dict[str, list[Array]]
PHOTO_SUFFIXES = {".ppm", ".png", ".jpg", ".jpeg"}


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    low: float
    high: float

    def noise(self, random: np.random.Generator) -> Array:
        if self.dtype.kind == "f":
            return random.uniform(self.low, self.high, self.shape).astype(self.dtype)
        values = random.integers(int(self.low), int(self.high), self.shape, endpoint=True)
        return values.astype(self.dtype)

    def is_mask(self) -> bool:
        return self.dtype.kind != "f" and (self.low, self.high) == (0, 1)

    def takes_photos(self) -> bool:
        return len(self.shape) == 4 and (self.shape[0], self.shape[3]) == (1, 3)

    def photo(self, path: Path) -> Array:
        """The photo, scaled to the input and mapped onto its range."""
        with Image.open(path) as image:
            size = (self.shape[2], self.shape[1])
            pixels = np.asarray(image.convert("RGB").resize(size, Image.Resampling.BILINEAR))
        values: Array = self.low + pixels[None] * ((self.high - self.low) / 255)
        return (values if self.dtype.kind == "f" else np.rint(values)).astype(self.dtype)


def likely_range(details: dict[str, Any]) -> tuple[float, float]:
    """Wide integers that are not quantised are indices, sizes or masks, for which 1 is safest."""
    dtype = np.dtype(details["dtype"])
    if dtype.kind == "f":
        return 0.0, 1.0
    if dtype.kind in "iu" and (dtype.itemsize == 1 or details["quantization"][0]):
        return np.iinfo(dtype).min, np.iinfo(dtype).max
    return 1, 1


@dataclass(frozen=True)
class Model:
    path: Path
    entry: dict[str, Any]  # From manifest.json, or empty.
    photos: Sequence[Path]

    @property
    def name(self) -> str:
        return self.path.stem

    def inputs(self) -> list[Input]:
        ranges = {each["name"]: each.get("range") for each in self.entry.get("inputs", [])}
        inputs = []
        for details in Interpreter(str(self.path)).get_input_details():
            low, high = ranges.get(details["name"]) or likely_range(details)
            inputs.append(Input(tuple(details["shape"]), np.dtype(details["dtype"]), low, high))
        return inputs

    def samples(self, photos: int | None = None) -> Samples:
        """Seeded noise and, if the first input is an image, this many photos or all."""
        inputs, random = self.inputs(), np.random.default_rng(0)
        samples = {"noise": [each.noise(random) for each in inputs]}
        if any(each.is_mask() for each in inputs):
            # Masked scores are so large that they would stretch the range, and the tolerance.
            samples["unmasked noise"] = [
                np.ones(each.shape, each.dtype) if each.is_mask() else each.noise(random)
                for each in inputs
            ]
        if inputs and inputs[0].takes_photos():
            zeros = [np.zeros(each.shape, each.dtype) for each in inputs[1:]]
            for path in self.photos[:photos]:
                samples[path.stem] = [inputs[0].photo(path), *zeros]
        return samples


def find_models(folder: Path) -> list[Model]:
    """The folder's .tflite files. manifest.json and the photos in images/ are optional."""
    manifest = folder / "manifest.json"
    listed = json.loads(manifest.read_bytes()).get("models", []) if manifest.exists() else []
    entries = {entry["file"]: entry for entry in listed}
    photos = sorted(path for path in folder.glob("images/*") if path.suffix in PHOTO_SUFFIXES)
    paths = sorted(folder.glob("*.tflite"))
    return [Model(path, entries.get(path.name, {}), photos) for path in paths]
