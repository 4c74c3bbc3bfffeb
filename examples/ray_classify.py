"""Classifies a folder of pictures on a Ray cluster, and prints one line of JSON for each.

    python examples/ray_classify.py examples/shapes.tflite pictures --workers 2 --threads 1

The model takes float32 [1, height, width, 3], from -1 to 1. Every worker must see the folder.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
import ray
from PIL import Image

import nnferry


class Classifier:
    def __init__(self, model: nnferry.Model) -> None:
        self.model = model  # It came as a pickle, and was compiled for this worker's processor.

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        _, height, width, _ = self.model.inputs[0].shape or ()
        with Image.open(row["file"]) as picture:
            scaled = picture.convert("RGB").resize((width, height), Image.Resampling.BILINEAR)
        (scores,) = self.model(np.asarray(scaled, np.float32)[None] / 127.5 - 1)
        node = ray.get_runtime_context().get_node_id()
        return {**row, "class": int(scores.argmax()), "score": float(scores.max()), "node": node}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1, help="for each worker")
    arguments = parser.parse_args()

    # Ray reserves processors but does not confine a worker to them, so the model is told too.
    model = nnferry.Model(arguments.model, num_threads=arguments.threads)
    files = [{"file": str(path)} for path in sorted(arguments.folder.resolve().iterdir())]
    results = ray.data.from_items(files).map(
        Classifier,
        fn_constructor_args=(model,),
        compute=ray.data.ActorPoolStrategy(size=arguments.workers),
        num_cpus=arguments.threads,
    )
    for row in results.iter_rows():
        print(json.dumps(row))


if __name__ == "__main__":
    main()
