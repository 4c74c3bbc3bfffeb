"""A float model that LiteRT runs as it is written, so that every tensor's values are known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import OpResolverType
from numpy.typing import ArrayLike

from bench.builder import Model, Type
from bench.runners import Array, LiteRtRunner


@dataclass(frozen=True, eq=False)
class Tensor:
    values: Array
    constant: bool = False

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def channels(self) -> int:
        return self.shape[-1]


def floats(values: ArrayLike) -> Tensor:
    return Tensor(np.asarray(values, np.float32), constant=True)


def ints(values: ArrayLike) -> Tensor:
    return Tensor(np.asarray(values, np.int32), constant=True)


@dataclass(frozen=True)
class Node:
    name: str
    inputs: Sequence[Tensor]
    options: Any
    output: Tensor


@dataclass(frozen=True)
class Trace:
    input: Tensor
    nodes: Sequence[Node]
    outputs: Sequence[Tensor]


def evaluate(name: str, inputs: Sequence[Tensor], options: Any) -> Array:
    model = Model()
    operands = [
        model.constant(each.values, Type(each.values.dtype.name))
        if each.constant
        else model.input(each.shape)
        for each in inputs
    ]
    model.output(model.apply(name, operands, options=options))
    runner = LiteRtRunner(model.build(), 1, OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES)
    return runner.run([each.values for each in inputs if not each.constant])[0]
