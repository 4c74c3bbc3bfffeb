"""Operands of LiteRT's recurrent operators, with random weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.builder import FLOAT, INT32, Subgraph, Type

BYTE_STATE = Type("int8", 1 / 128)
CELL_STATE = Type("int16", 2.0**-11)


@dataclass
class Weights:
    """`scheme` is float32, hybrid (int8 weights on floats) or integer."""

    model: Subgraph
    rng: np.random.Generator
    scheme: str = "float32"

    def matrix(self, rows: int, columns: int) -> int:
        if self.scheme == "float32":
            return self.model.constant(self.rng.normal(0, 1 / np.sqrt(columns), (rows, columns)))
        scale = self.rng.uniform(0.8, 1.2) / 100 / np.sqrt(columns)
        values = self.rng.integers(-127, 128, (rows, columns))
        return self.model.constant(values, Type("int8", scale))

    def bias(self, length: int) -> int:
        if self.scheme == "integer":
            return self.model.constant(self.rng.integers(-2000, 2000, length), INT32)
        return self.model.constant(self.rng.normal(0, 0.5, length))

    def factors(self, length: int, peephole: bool) -> int:
        if self.scheme == "integer":
            return self.model.constant(self.rng.integers(0, 30000, length), Type("int16", 2e-5))
        if self.scheme == "hybrid" and peephole:
            return self.model.constant(self.rng.integers(0, 127, length), Type("int8", 0.005))
        return self.model.constant(self.rng.uniform(0, 1, length))

    def gates(self, make: Any, coupled: bool = False) -> list[int]:
        return [-1 if coupled else make(), make(), make(), make()]

    def lstm(
        self, inputs: int, units: int, outputs: int, coupled: bool = False, peephole: bool = False
    ) -> list[int]:
        """The 17 operands from the input gate's weights on. Unless it is `units`, `outputs` is
        the width of a projection."""
        peepholes = self.gates(lambda: self.factors(units, True), coupled)[:3]
        return [
            *self.gates(lambda: self.matrix(units, inputs), coupled),
            *self.gates(lambda: self.matrix(units, outputs), coupled),
            *(peepholes if peephole else [-1] * 3),
            *self.gates(lambda: self.bias(units), coupled),
            *([self.matrix(outputs, units), self.bias(outputs)] if outputs != units else [-1, -1]),
        ]

    def states(self, batch: int, units: int, outputs: int) -> list[int]:
        hidden, cell = (BYTE_STATE, CELL_STATE) if self.scheme == "integer" else (FLOAT, FLOAT)
        return [
            self.model.variable([batch, outputs], hidden),
            self.model.variable([batch, units], cell),
        ]

    def add_intermediates(self) -> None:
        """Gives the last operator the tensors that carry an integer LSTM's inner scales."""
        if self.scheme == "integer":
            # As with real converters, the last differs from the state's type.
            types = [Type("int16", 2.0**-11)] * 4 + [Type("int8", 1 / 120, -3)]
            self.model.table.operators[-1].intermediates = [self.model.tensor(t) for t in types]
