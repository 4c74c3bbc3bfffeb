"""Checks and times one model on several runtimes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bench.agreement import Comparison, Yardstick, worst
from bench.corpus import Model
from bench.processes import in_fresh_process
from bench.runners import REFUSALS, Array, FileRuntime, Runtime
from bench.startup import median_starts
from bench.timing import median_seconds

OURS = "nnferry"


def advantage(costs: Mapping[str, float]) -> float | None:
    """The least of the peers' costs, over ours."""
    peers = [cost for name, cost in costs.items() if name != OURS]
    return min(peers) / costs[OURS] if peers and costs.get(OURS) else None


@dataclass
class Measurement:
    model: str
    group: str | None  # The manifest's class.
    milliseconds: dict[str, float] = field(default_factory=dict)  # Of the runtimes that agree.
    megabytes: dict[str, float] = field(default_factory=dict)  # Of a start alone.
    failures: dict[str, str] = field(default_factory=dict)  # Why each of the others has no time.
    worst_error: Comparison | None = None  # Ours.

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the fastest peer we are."""
        return advantage(self.milliseconds)

    @property
    def memory_ratio(self) -> float | None:
        return advantage(self.megabytes)


def is_relaxed(options: Mapping[str, str]) -> bool:
    return options.get("allow_fp16") == "true"


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:300]


def check(
    model: Model, runtimes: Mapping[str, Runtime], threads: int, relaxed: bool
) -> tuple[Measurement, list[str], list[Array]]:
    """Gives a measurement with no times yet, the runtimes that agree, and the inputs to time."""
    result = Measurement(model.name, model.entry.get("class"))
    try:
        yardstick = Yardstick(model.path.read_bytes(), model.samples(photos=1), relaxed)
    except REFUSALS as error:
        result.failures["LiteRT"] = one_line(error)
        return result, [], []

    for name, runtime in runtimes.items():
        try:
            if name == OURS:
                comparison = result.worst_error = worst(yardstick.check(runtime, threads))
            else:
                comparison = worst(in_fresh_process(yardstick.check, runtime, threads))
            if not comparison.agrees:
                result.failures[name] = f"outputs differ: {comparison}"
        except REFUSALS as error:
            result.failures[name] = one_line(error)
    agreeing = [name for name in runtimes if name not in result.failures]
    return result, agreeing, list(yardstick.samples.values())[-1]


def measure(
    model: Model,
    runtimes: Mapping[str, Runtime],
    threads: int,
    seconds: float,
    relaxed: bool = False,
) -> Measurement:
    result, agreeing, inputs = check(model, runtimes, threads, relaxed)
    runners = {name: runtimes[name](model.path.read_bytes(), threads) for name in agreeing}
    for runner in runners.values():
        runner.run(inputs)
    if runners:
        medians = median_seconds(runners, seconds, threads)
        result.milliseconds = {name: 1000 * median for name, median in medians.items()}
    return result


def measure_startup(
    model: Model,
    runtimes: Mapping[str, FileRuntime],
    library: Path,
    threads: int,
    seconds: float,
    relaxed: bool = False,
) -> Measurement:
    result, agreeing, inputs = check(model, runtimes, threads, relaxed)
    if agreeing:
        chosen = {name: runtimes[name] for name in agreeing}
        starts = median_starts(chosen, library, model.path, inputs, threads, seconds)
        result.milliseconds = {name: 1000 * each.seconds for name, each in starts.items()}
        result.megabytes = {name: each.bytes / 1e6 for name, each in starts.items()}
    return result
