"""The example model, and the corpus's if there is one."""

import os
from pathlib import Path

import pytest

from bench.corpus import Model, find_models

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MODELS = [Model(EXAMPLES / "shapes.tflite", {}, [EXAMPLES / "green_triangle.png"])]
if os.environ.get("NNFERRY_CORPUS"):
    MODELS += find_models(Path(os.environ["NNFERRY_CORPUS"]).resolve() / "models")


def models(wanted=lambda name: True):
    chosen = [model for model in MODELS if wanted(model.name)]
    return pytest.mark.parametrize("model", chosen, ids=[model.name for model in chosen])
