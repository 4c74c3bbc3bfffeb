"""Times a folder of .tflite models through nnferry's delegate and through its peers.

A ratio above 1 means that nnferry is faster. A time counts only if the outputs agree with LiteRT's.
The exit status is 1 if any model has no ratio.
"""

import argparse
import sys
from pathlib import Path

from bench.corpus import Model, find_models
from bench.measure import OURS, measure
from bench.report import Table, to_json
from bench.runners import PEERS, nnferry


def parse_arguments() -> tuple[argparse.Namespace, list[Model]]:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="holds the models, and perhaps manifest.json and images/")
    add("--delegate", type=Path, default="build/lib/libnnferry_delegate.so", help="our library")
    add("--threads", type=int, default=1, help="for every runtime (default: 1)")
    add("--seconds", type=float, default=3, help="spent timing each model (default: 3)")
    add("--filter", nargs="+", default=[""], metavar="TEXT", help="only names with one of these")
    add("--json", action="store_true", help="print JSON")
    arguments = parser.parse_args()

    if arguments.threads < 1:
        parser.error(f"--threads cannot be {arguments.threads}")
    if not arguments.delegate.is_file():
        parser.error(f"{arguments.delegate} is missing: run scripts/build")
    found = find_models(arguments.folder)
    models = [model for model in found if any(text in model.name for text in arguments.filter)]
    if not models:
        parser.error(f"{arguments.folder} has no {'matching ' if found else ''}.tflite files")
    return arguments, models


def main() -> int:
    arguments, models = parse_arguments()
    runtimes = {OURS: nnferry(arguments.delegate.resolve()), **PEERS}
    table = Table([model.name for model in models], list(runtimes))
    progress = sys.stderr if arguments.json else sys.stdout

    print(table.header(), file=progress, flush=True)
    measurements = []
    for model in models:
        measurements.append(measure(model, runtimes, arguments.threads, arguments.seconds))
        print(table.row(measurements[-1]), file=progress, flush=True)
    print(
        to_json(measurements, arguments.threads) if arguments.json else table.footer(measurements)
    )
    return 0 if all(each.ratio for each in measurements) else 1


if __name__ == "__main__":
    sys.exit(main())
