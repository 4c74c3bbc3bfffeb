"""Times models of one input through every interface, on one thread, and prints a table.

Each figure is the median of many short bursts, which the interfaces take in turn, each with a newly
loaded model. A time counts only if the interface gives the same bytes as the command. NNAPI and
NNRT are called by nnferry's own devices for them, so their times include a client's work.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import nnferry
from bench import corpus
from bench.runners import Array, Runner, with_delegate
from bench.timing import burst, rounds

BURST_SECONDS = "0.06"
BURSTS_IN_PROCESS = 3
ONE_THREAD = {"num_threads": "1", "require_full_delegation": "true"}


def printed(*command: object) -> bytes:
    # The NNAPI and NNRT libraries take their options from there.
    environment = os.environ | {"NNFERRY_OPTIONS": "num_threads=1"}
    return subprocess.check_output(list(map(str, command)), env=environment)


def vendor(family: str, library: Path) -> dict[str, str]:
    path = {f"{family}_library_path": str(library)}
    return {f"use_{family}": "true", "device": f"{family}:cpu", **path}


class PackageRunner:
    """The whole call is timed, with its checks and its new result arrays."""

    def __init__(self, path: Path) -> None:
        self.model = nnferry.Model(path, num_threads=1)

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        (self.input,) = inputs
        return list(self.model.run(self.input).values())

    def repeat(self) -> None:
        self.model(self.input)


@dataclass
class Trial:
    build: Path
    model: Path
    values: Array
    input_file: Path

    def command(self, seconds: str, options: dict[str, str]) -> tuple[float, bytes]:
        output = self.input_file.with_name("output")
        flags = ONE_THREAD | options | {"input": self.input_file, "output_filepath": output}
        flags |= {"min_secs": seconds, "num_runs": "3", "warmup_min_secs": "0"}
        words = [f"--{name}={value}" for name, value in flags.items()]
        report = printed(self.build / "bin" / "nnferry", "bench", self.model, "--json", *words)
        return json.loads(report)["median_us"] / 1e6, output.read_bytes()

    def cpp(self, options: dict[str, str]) -> float:
        words = [word for pair in (ONE_THREAD | options).items() for word in pair]
        program = self.build / "bench" / "time_model"
        return float(printed(program, self.model, self.input_file, BURST_SECONDS, *words))

    def in_process(self, load: Callable[[], Runner], expected: bytes) -> float:
        runner = load()
        if b"".join(each.tobytes() for each in runner.run([self.values])) != expected:
            raise SystemExit(f"{self.model.stem}: {type(runner).__name__} gives other results")
        return statistics.median(time for _ in range(BURSTS_IN_PROCESS) for time in burst(runner))

    def timers(self) -> dict[str, Callable[[], float]]:
        lib = self.build / "lib"
        nnapi = vendor("nnapi", lib / "libneuralnetworks.so")
        nnrt = vendor("nnrt", lib / "libneural_network_runtime.so")
        expected = self.command("0", {})[1]
        for options in nnapi, nnrt:
            if self.command("0", options)[1] != expected:
                raise SystemExit(f"{self.model.stem}: {options['device']} gives other results")
        delegated = partial(with_delegate, lib / "libnnferry_delegate.so", {}, self.model, 1)
        return {
            "C++": partial(self.cpp, {}),
            "Command": lambda: self.command(BURST_SECONDS, {})[0],
            "Python": partial(self.in_process, partial(PackageRunner, self.model), expected),
            "Delegate": partial(self.in_process, delegated, expected),
            "NNAPI": partial(self.cpp, nnapi),
            "NNRT": partial(self.cpp, nnrt),
        }


def measure(build: Path, model: Path, seconds: float) -> dict[str, float]:
    """Microseconds, by interface."""
    (described,) = corpus.Model(model, {}, []).inputs()
    with tempfile.TemporaryDirectory() as folder:
        values = described.noise(np.random.default_rng(0))
        trial = Trial(build, model, values, Path(folder) / "input.raw")
        values.tofile(trial.input_file)
        timers = trial.timers()
        times = [[timer() for timer in timers.values()] for _ in rounds(seconds)]
    return dict(zip(timers, np.median(times, axis=0) * 1e6, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.interfaces", description=__doc__)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--build", type=Path, default="build", help="(default: build)")
    parser.add_argument("--seconds", type=float, default=15, help="for each model (default: 15)")
    arguments = parser.parse_args()
    for position, model in enumerate(arguments.models):
        times = measure(arguments.build.resolve(), model, arguments.seconds)
        if position == 0:
            print(f"| Microseconds | {' | '.join(times)} |\n| --- |{' ---: |' * len(times)}")
        cells = [f"{time:,.{2 if time < 100 else 0}f}" for time in times.values()]
        print(f"| {model.stem} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
