"""What a model takes and gives, and what it runs on."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Device:
    name: str
    """What the option `device` takes."""
    type: str
    """One of cpu, gpu and accelerator."""
    description: str


@dataclass(frozen=True)
class Tensor:
    """An input or output. If it is quantised, real = (stored - zero_point) * scale."""

    name: str
    """Its name in the model's signature, if there is one, and otherwise `tensor_name`."""
    tensor_name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...] | None
    """None if it is not known before a run."""
    dynamic_axes: tuple[int, ...]
    scales: tuple[float, ...]
    """Empty, or one, or one for each index along `quantized_axis`."""
    zero_points: tuple[int, ...]
    quantized_axis: int


@dataclass(frozen=True)
class Signature:
    """A function that a .tflite file exports, with its names for the inputs and outputs."""

    key: str
    """What the option `signature` takes."""
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    is_default: bool
    """Whether it is what runs without that option."""


def describe(tensors: list[dict[str, Any]]) -> tuple[Tensor, ...]:
    """If a name is missing or repeated, all get their positions, so that each has its own."""
    names = [each.pop("signature_name") or each["tensor_name"] for each in tensors]
    if "" in names or len(set(names)) < len(names):
        names = [f"{name}#{position}" for position, name in enumerate(names)]
    return tuple(Tensor(name, **fields) for name, fields in zip(names, tensors, strict=True))
