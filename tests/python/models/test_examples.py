"""What the README and the manual show."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

from bench.corpus import Input
from bench.runners import xnnpack

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MODEL = EXAMPLES / "shapes.tflite"


def classify(program, model, picture, labels):
    command = [program, "run", model, "--input", picture, "--labels", labels, "--json"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert report["device"] == "cpu"
    return report["classes"][0][0]


def test_the_demo_sees_a_green_triangle_as_litert_does(nnferry_command):
    picture = EXAMPLES / "green_triangle.png"
    best = classify(nnferry_command, MODEL, picture, EXAMPLES / "shapes_labels.txt")
    pixels = Input((1, 32, 32, 3), np.dtype("float32"), -1, 1).photo(picture)
    (scores,) = xnnpack(MODEL.read_bytes(), 1).run([pixels])
    assert (best["label"], best["index"]) == ("green triangle", scores.argmax())
    # Pillow and the command may round a scaled pixel differently.
    assert best["score"] == pytest.approx(scores.max(), abs=0.01)


def test_the_cpp_example(build_dir):
    command = [build_dir / "examples" / "run_model", MODEL]
    result = subprocess.run(command, check=True, capture_output=True, text=True)
    assert result.stdout == "scores: 12 float32 values from cpu\n"


@pytest.mark.parametrize("model", ["mobilenet_v2_u8.tflite", "mobilenet_v2_i8.tflite"])
def test_the_photos_get_their_published_classes(nnferry_command, corpus, model):
    images = corpus / "models" / "images"
    manifest = json.loads((images / "manifest.json").read_bytes())
    labels = images / manifest["labels"]["file"]
    # The astronaut has no clear class.
    photos = [photo for photo in manifest["images"] if photo["file"] != "astronaut.ppm"]
    assert photos
    for photo in photos:
        best = classify(nnferry_command, images.parent / model, images / photo["file"], labels)
        assert best["label"] == photo["top1"][model]["xnnpack"]["label"]
