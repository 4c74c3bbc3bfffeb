"""The time and the memory that it takes to get from a model's file to its first result."""

import ctypes
import re
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.processes import in_fresh_process
from bench.runners import Array, FileRuntime
from bench.timing import rounds


@dataclass(frozen=True)
class Start:
    seconds: float
    bytes: float  # How far the resident set rose, with the pages of the file that were read.


def peak_resident_bytes() -> int:
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


def start(
    runtime: FileRuntime, library: Path, model: Path, inputs: Sequence[Array], threads: int
) -> Start:
    ctypes.CDLL(str(library))  # LiteRT's library, with XNNPACK, is already loaded too.
    Path("/proc/self/clear_refs").write_text("5")  # Lowers the peak to what is resident now.
    resident, began = peak_resident_bytes(), time.perf_counter()
    runner = runtime(model, threads)
    runner.run(inputs)
    return Start(time.perf_counter() - began, peak_resident_bytes() - resident)


def median_starts(
    runtimes: Mapping[str, FileRuntime],
    library: Path,
    model: Path,
    inputs: Sequence[Array],
    threads: int,
    seconds: float,
) -> dict[str, Start]:
    starts: dict[str, list[Start]] = {name: [] for name in runtimes}
    for _ in rounds(seconds):
        for name, runtime in runtimes.items():
            starts[name].append(in_fresh_process(start, runtime, library, model, inputs, threads))
    return {
        name: Start(
            statistics.median(each.seconds for each in found),
            statistics.median(each.bytes for each in found),
        )
        for name, found in starts.items()
    }
