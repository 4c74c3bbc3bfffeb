"""Checks and times one model on several runtimes."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bench.agreement import Comparison, Yardstick, worst
from bench.corpus import Model
from bench.runners import REFUSALS, Runner, Runtime
from bench.timing import median_seconds

OURS = "nnferry"


@dataclass
class Measurement:
    model: str
    group: str | None  # The manifest's class.
    milliseconds: dict[str, float] = field(default_factory=dict)  # Of the runtimes that agree.
    failures: dict[str, str] = field(default_factory=dict)  # Why each of the others has no time.
    worst_error: Comparison | None = None  # Ours.

    @property
    def ratio(self) -> float | None:
        """How many times as fast as the fastest peer we are."""
        peers = [time for name, time in self.milliseconds.items() if name != OURS]
        return min(peers) / self.milliseconds[OURS] if peers and OURS in self.milliseconds else None


def one_line(error: Exception) -> str:
    return " ".join(str(error).split())


def measure(
    model: Model, runtimes: Mapping[str, Runtime], threads: int, seconds: float
) -> Measurement:
    result = Measurement(model.name, model.entry.get("class"))
    content = model.path.read_bytes()
    try:
        yardstick = Yardstick(content, model.samples(photos=1))
    except REFUSALS as error:
        result.failures["LiteRT"] = one_line(error)
        return result

    runners: dict[str, Runner] = {}
    for name, runtime in runtimes.items():
        try:
            comparison = worst(yardstick.check(runtime, threads))
        except REFUSALS as error:
            result.failures[name] = one_line(error)
            continue
        if name == OURS:
            result.worst_error = comparison
        if comparison.agrees:
            runners[name] = runtime(content, threads)
            runners[name].run(list(yardstick.samples.values())[-1])
        else:
            result.failures[name] = f"outputs differ: {comparison}"
    medians = median_seconds(runners, seconds, threads)
    result.milliseconds = {name: 1000 * median for name, median in medians.items()}
    return result
