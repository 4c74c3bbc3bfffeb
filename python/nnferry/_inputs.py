"""Turns a call's arguments into the arrays that a model takes."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nnferry._descriptions import Tensor

Array: TypeAlias = NDArray[Any]

# What Python's own numbers may become, by NumPy's letters for the kinds.
WIDER_KINDS = {"b": "biufc", "i": "iufc", "u": "iufc", "f": "fc", "c": "c"}


def names_of(tensors: Sequence[Tensor]) -> str:
    return ", ".join(repr(tensor.name) for tensor in tensors)


def in_order(
    tensors: Sequence[Tensor], first: Sequence[ArrayLike], named: Mapping[str, ArrayLike]
) -> list[ArrayLike]:
    if len(first) > len(tensors):
        raise TypeError(
            f"the model takes {len(tensors)} input(s), not {len(first)}: {names_of(tensors)}"
        )
    positions = {tensor.tensor_name: position for position, tensor in enumerate(tensors)}
    positions |= {tensor.name: position for position, tensor in enumerate(tensors)}
    values = dict(enumerate(first))
    for name, value in named.items():
        if name not in positions:
            raise TypeError(f"the model has no input {name!r}; its inputs are {names_of(tensors)}")
        if positions[name] in values:
            raise TypeError(f"input {name!r} is given twice")
        values[positions[name]] = value
    if missing := [tensor for position, tensor in enumerate(tensors) if position not in values]:
        raise TypeError(f"missing input(s): {names_of(missing)}")
    return [values[position] for position in range(len(tensors))]


def is_plain(value: object) -> bool:
    """Whether it holds only Python's numbers, which state no type."""
    if isinstance(value, list | tuple):
        return all(map(is_plain, value))
    return not hasattr(value, "dtype")


def to_array(tensor: Tensor, value: ArrayLike) -> Array:
    """An array of another type is refused: a cast would hide a missing scale or quantisation."""
    array = np.asarray(value)
    if array.dtype != tensor.dtype:
        fits = array.size == 0 or tensor.dtype.kind in WIDER_KINDS.get(array.dtype.kind, "")
        if not (fits and is_plain(value)):
            raise TypeError(f"input {tensor.name!r} takes {tensor.dtype}, not {array.dtype}")
        array = np.asarray(value, tensor.dtype)
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()
