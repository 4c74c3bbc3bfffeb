"""Times models on a GPU, beside our cpu device and, where it has a GPU too, eager PyTorch."""

import json
import statistics
import subprocess
import sys
from argparse import Namespace
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench.corpus import Model
from bench.measure import OURS, is_relaxed, measure
from bench.report import Table, cell
from bench.runners import Runtime, nnferry

RIVALS = ("cpu", "torch")


@dataclass
class Row:
    model: str
    nodes_on_gpu: str  # As "184/185".
    milliseconds: dict[str, float]  # Of the runtimes whose outputs agree with LiteRT's.
    ratios: dict[str, float]  # Each rival's time over the GPU's.
    failures: dict[str, str]


def ask(library: Path, *arguments: object) -> Any:
    """What the command that was built with the library answers."""
    command = [str(library.parents[1] / "bin" / "nnferry"), *map(str, arguments), "--json"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise ValueError(result.stderr.strip().removeprefix("nnferry: "))
    return json.loads(result.stdout)


def torch_runtime() -> dict[str, Runtime]:
    if find_spec("torch"):
        from bench.torch_runner import TorchRunner, has_gpu

        if has_gpu():
            return {"torch": TorchRunner}
    print("PyTorch with CUDA is not here, so it is left out.", file=sys.stderr)
    return {}


def placement_of(library: Path, model: Model, device: str) -> tuple[str, int, int]:
    """The GPU that the name stands for, the nodes that it takes, and all the nodes."""
    report = ask(library, "inspect", model.path, "--device", device)
    taken = [part for part in report["placement"] if part["device"].startswith("vulkan:")]
    if not taken:
        raise ValueError(f"{device} takes no node of {model.name}")
    return taken[0]["device"], taken[0]["nodes"], len(report["nodes"])


def measure_row(arguments: Namespace, model: Model, others: dict[str, Runtime]) -> tuple[Row, str]:
    library = arguments.delegate.resolve()
    gpu, taken, nodes = placement_of(library, model, arguments.gpu)
    options = dict(arguments.option)
    # Naming both leaves the GPU's refusals to the CPU, and still makes its failures errors.
    runtimes: dict[str, Runtime] = {
        OURS: nnferry(library, **{**options, "device": f"{gpu},cpu"}),
        "cpu": nnferry(library, **{**options, "device": "cpu"}),
        **others,
    }
    result = measure(model, runtimes, arguments.threads, arguments.seconds, is_relaxed(options))
    times = result.milliseconds
    ratios = {name: times[name] / times[OURS] for name in RIVALS if {name, OURS} <= set(times)}
    return Row(model.name, f"{taken}/{nodes}", times, ratios, result.failures), gpu


def compare(arguments: Namespace, models: list[Model]) -> int:
    """Prints the comparison, and gives the exit status."""
    others = torch_runtime()
    table = Table([model.name for model in models], [], memory=False)
    progress = sys.stderr if arguments.json else sys.stdout
    rows: list[Row] = []
    for model in models:
        row, gpu = measure_row(arguments, model, others)
        if not rows:
            titles = ["GPU ms", *(f"{name} ms" for name in RIVALS)]
            titles += [*(f"{name}/GPU" for name in RIVALS), "nodes on GPU"]
            print(table.line("model", titles), file=progress)
        rows.append(row)
        cells = [cell(row.milliseconds.get(name), 4) for name in (OURS, *RIVALS)]
        cells += [*(cell(row.ratios.get(name), 2) for name in RIVALS), row.nodes_on_gpu]
        failures = [f"  {name}: {reason}" for name, reason in row.failures.items()]
        print(table.line(row.model, cells), *failures, sep="\n", file=progress, flush=True)

    devices = ask(arguments.delegate.resolve(), "devices")["devices"]
    (description,) = [each["description"] for each in devices if each["name"] == gpu]
    means = {
        name: statistics.geometric_mean(ratios)
        for name in RIVALS
        if (ratios := [row.ratios[name] for row in rows if name in row.ratios])
    }
    if arguments.json:
        report = {"device": gpu, "description": description, "threads": arguments.threads}
        report |= {"models": [asdict(row) for row in rows], "geometric_means": means}
        print(json.dumps(report, indent=2))
    else:
        print(f"\n{gpu} is {description}")
        for name, mean in means.items():
            print(f"{name}/GPU: geometric mean {mean:.2f}")
    return 0 if all(row.ratios for row in rows) else 1
