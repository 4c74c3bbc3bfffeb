"""Measurements as a table or as JSON."""

import dataclasses
import json
import math
import statistics
from collections.abc import Sequence
from typing import Any

from bench.measure import Measurement


def summary(measurements: Sequence[Measurement], of: str = "ratio") -> dict[str, Any]:
    """Of the models that have that ratio."""
    ratios = {each.model: getattr(each, of) for each in measurements if getattr(each, of)}
    slowest = min(ratios, key=ratios.__getitem__, default=None)
    return {
        "models": len(measurements),
        "timed": len(ratios),
        "geometric_mean": statistics.geometric_mean(ratios.values()) if ratios else None,
        "worst": None if slowest is None else {"model": slowest, "ratio": ratios[slowest]},
    }


def summaries_by_class(measurements: Sequence[Measurement]) -> dict[str, dict[str, Any]]:
    groups = sorted({each.group for each in measurements if each.group})
    return {group: summary([m for m in measurements if m.group == group]) for group in groups}


def to_json(measurements: Sequence[Measurement], threads: int) -> str:
    def finite(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {name: None if value == math.inf else value for name, value in fields}

    report = {
        "threads": threads,
        "models": [
            {
                **dataclasses.asdict(each, dict_factory=finite),
                "ratio": each.ratio,
                "memory_ratio": each.memory_ratio,
            }
            for each in measurements
        ],
        "classes": summaries_by_class(measurements),
        "summary": summary(measurements),
    }
    if any(each.megabytes for each in measurements):
        report["memory"] = summary(measurements, "memory_ratio")
    return json.dumps(report, indent=2)


def cell(value: float | None, digits: int) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


class Table:
    """Its lines are printed one by one, as the measurements come."""

    def __init__(self, models: Sequence[str], runtimes: Sequence[str], memory: bool) -> None:
        self.width = max(len(name) for name in ["model", *models])
        self.runtimes, self.memory = runtimes, memory

    def line(self, first: str, cells: Sequence[str]) -> str:
        return first.ljust(self.width) + "".join(text.rjust(13) for text in cells)

    def header(self) -> str:
        cells = [*(f"{name} ms" for name in self.runtimes), "ratio"]
        if self.memory:
            cells += [*(f"{name} MB" for name in self.runtimes), "ratio"]
        return self.line("model", [*cells, "error/tol"])

    def row(self, measurement: Measurement) -> str:
        error = measurement.worst_error
        cells = [cell(measurement.milliseconds.get(name), 4) for name in self.runtimes]
        cells.append(cell(measurement.ratio, 2))
        if self.memory:
            cells += [cell(measurement.megabytes.get(name), 2) for name in self.runtimes]
            cells.append(cell(measurement.memory_ratio, 2))
        cells.append(cell(error.share if error else None, 2))
        failures = [f"  {name}: {reason}" for name, reason in measurement.failures.items()]
        return "\n".join([self.line(measurement.model, cells), *failures])

    def footer(self, measurements: Sequence[Measurement]) -> str:
        summaries = {**summaries_by_class(measurements), "all": summary(measurements)}
        if self.memory:
            summaries["memory"] = summary(measurements, "memory_ratio")
        lines = [""]
        for name, of in summaries.items():
            line = f"{name}: {of['timed']} of {of['models']} timed"
            if of["timed"]:
                line += f", geometric mean {of['geometric_mean']:.2f}"
                line += f", worst {of['worst']['ratio']:.2f} ({of['worst']['model']})"
            lines.append(line)
        return "\n".join(lines)
