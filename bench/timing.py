"""Times runners in short alternating bursts, so that a machine's moods fall on all alike."""

import statistics
import time
from collections.abc import Iterator, Mapping

from bench.runners import Runner

BURST_SECONDS = 0.02
MIN_ROUNDS = 5
# Long enough for one runtime's idle workers to stop spinning before the next needs their cores.
SETTLE_SECONDS = 0.02


def rounds(seconds: float) -> Iterator[int]:
    """Counts until the time is up, and at least MIN_ROUNDS times."""
    end, count = time.perf_counter() + seconds, 0
    while count < MIN_ROUNDS or time.perf_counter() < end:
        yield count
        count += 1


def burst(runner: Runner) -> list[float]:
    runner.repeat()  # Untimed: it wakes the workers, and wins back the caches.
    times: list[float] = []
    now = time.perf_counter()
    end = now + BURST_SECONDS
    while now < end:
        start = time.perf_counter()
        runner.repeat()
        now = time.perf_counter()
        times.append(now - start)
    return times


def median_seconds(runners: Mapping[str, Runner], seconds: float, threads: int) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in runners}
    for _ in rounds(seconds):
        for name, runner in runners.items():
            times[name] += burst(runner)
            if threads > 1:
                time.sleep(SETTLE_SECONDS)
    return {name: statistics.median(values) for name, values in times.items()}
