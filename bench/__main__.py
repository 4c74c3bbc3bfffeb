"""Times a folder of .tflite models through nnferry's delegate and through its peers.

A ratio above 1 means that nnferry is faster, or takes less memory. A time counts only if the
outputs agree with LiteRT's. The exit status is 1 if any model has no ratio.
"""

import argparse
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bench import gpu
from bench.corpus import Model, find_models
from bench.families.generate import generate
from bench.measure import OURS, Measurement, is_relaxed, measure, measure_startup
from bench.peers import PEERS
from bench.report import Table, to_json
from bench.runners import nnferry, xnnpack


def name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    return name, value


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    add, mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("folder", type=Path, help="holds the models, and perhaps manifest.json and images/")
    mode("--generate", action="store_true", help="write the generated models there, and stop")
    mode("--startup", action="store_true", help="time and memory from file to first result")
    mode("--peers", nargs="+", choices=PEERS, default=list(PEERS), help="(default: all)")
    mode(
        "--gpu",
        nargs="?",
        const="vulkan",
        metavar="DEVICE",
        help="time a GPU (default: the first) beside our cpu device and PyTorch on CUDA",
    )
    add("--delegate", type=Path, default="build/lib/libnnferry_delegate.so", help="our library")
    add(
        "--option",
        type=name_and_value,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="for our delegate; may be repeated",
    )
    add("--threads", type=int, default=1, help="for every runtime (default: 1)")
    add("--seconds", type=float, default=3, help="spent timing each model (default: 3)")
    add("--filter", nargs="+", default=[""], metavar="TEXT", help="only names with one of these")
    add("--json", action="store_true", help="print JSON")
    add("--chart", type=Path, metavar="FILE", help="draw the ratios in this .svg or .png file")
    return parser


def check_arguments(arguments: argparse.Namespace) -> None:
    if arguments.threads < 1:
        raise ValueError(f"--threads cannot be {arguments.threads}")
    if not arguments.delegate.is_file():
        raise ValueError(f"{arguments.delegate} is missing: run scripts/build")
    if chart := arguments.chart:
        if arguments.gpu:
            raise ValueError("--chart does not go with --gpu")
        if chart.suffix not in (".svg", ".png") or not chart.parent.is_dir():
            raise ValueError(f"--chart needs an .svg or .png file in an existing folder: {chart}")
        if not find_spec("matplotlib"):
            raise ValueError("--chart needs matplotlib, which is not installed")


def chosen_models(arguments: argparse.Namespace) -> list[Model]:
    found = find_models(arguments.folder)
    models = [model for model in found if any(text in model.name for text in arguments.filter)]
    if not models:
        raise ValueError(f"{arguments.folder} has no {'matching ' if found else ''}.tflite files")
    return models


def run(arguments: argparse.Namespace, models: list[Model]) -> list[Measurement]:
    library = arguments.delegate.resolve()
    options = dict(arguments.option)
    ours = nnferry(library, **options)
    peers = {name: PEERS[name] for name in arguments.peers}
    measure_one = (
        partial(measure_startup, runtimes={OURS: ours, "xnnpack": xnnpack}, library=library)
        if arguments.startup
        else partial(measure, runtimes={OURS: ours, **peers})
    )
    table = Table([model.name for model in models], [OURS, *peers], arguments.startup)
    progress = sys.stderr if arguments.json else sys.stdout

    print(table.header(), file=progress, flush=True)
    results = []
    for model in models:
        results.append(
            measure_one(
                model,
                threads=arguments.threads,
                seconds=arguments.seconds,
                relaxed=is_relaxed(options),
            )
        )
        print(table.row(results[-1]), file=progress, flush=True)
    print(to_json(results, arguments.threads) if arguments.json else table.footer(results))
    return results


def draw_chart(arguments: argparse.Namespace, results: list[Measurement]) -> None:
    from bench.chart import draw  # matplotlib is optional.

    peers = ", ".join(arguments.peers)
    label = f"{'Speed of start-up' if arguments.startup else 'Speed'} against "
    label += f"the fastest of {peers}" if len(arguments.peers) > 1 else peers
    draw(results, f"{label} (threads: {arguments.threads})", arguments.chart)


def main() -> int:
    parser = make_parser()
    arguments = parser.parse_args()
    if arguments.startup:
        arguments.peers = ["xnnpack"]
    try:
        if arguments.generate:
            generate(arguments.folder)
            return 0
        check_arguments(arguments)
        models = chosen_models(arguments)
        if arguments.gpu:
            return gpu.compare(arguments, models)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    results = run(arguments, models)
    if arguments.chart:
        draw_chart(arguments, results)
    return 0 if all(each.ratio for each in results) else 1


if __name__ == "__main__":
    sys.exit(main())
