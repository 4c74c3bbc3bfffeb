"""Writes every architecture to a folder that the benchmark can time."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.families.architectures import CONVOLUTIONAL, TRANSFORMERS, Architecture
from bench.families.export import as_float, as_int8
from bench.families.layers import INPUT_RANGE, Network

Entry = dict[str, Any]  # Of manifest.json.


def variants(architecture: Architecture, small: bool = False) -> Iterator[tuple[Entry, bytes]]:
    """The float model and, of a convolutional one, the same in int8."""
    name = architecture.__name__
    net = Network(seed=zlib.crc32(name.encode()))
    trace = net.trace(architecture(net, small))
    group = "transformer" if architecture in TRANSFORMERS else "float"
    inputs = [{"name": "input", "range": INPUT_RANGE}]
    yield {"file": f"{name}_f32.tflite", "class": group, "inputs": inputs}, as_float(trace)
    if architecture in CONVOLUTIONAL:
        yield {"file": f"{name}_i8.tflite", "class": "quantized"}, as_int8(trace)


def generate(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    entries = []
    for architecture in CONVOLUTIONAL + TRANSFORMERS:
        for entry, content in variants(architecture):
            (folder / entry["file"]).write_bytes(content)
            entries.append(entry)
    (folder / "manifest.json").write_text(json.dumps({"models": entries}, indent=1) + "\n")
