"""The Ray example, on a cluster of this machine."""

import json

import numpy as np
import pytest
from PIL import Image

from support.installed import EXAMPLES, Environment, printed

MODEL = EXAMPLES / "shapes.tflite"
ON_TWO_NODES = """
import runpy, sys
from ray.cluster_utils import Cluster

head = {"num_cpus": 0, "include_dashboard": False, "node_ip_address": "127.0.0.1"}
cluster = Cluster(initialize_head=True, connect=True, head_node_args=head)
try:
    for _ in range(2):
        cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
finally:
    import ray
    ray.shutdown()
    cluster.shutdown()
"""


def local_only(home):
    """Even with its statistics off, Ray asks which cloud it is in, unless it finds this file."""
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": home,
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, this keeps it to loopback.
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@pytest.fixture
def with_ray(only_if_full, wheel, tmp_path):
    environment = Environment(tmp_path / "venv")
    environment.install("--no-compile", f"{wheel}[ray]")
    return environment


def test_two_workers_agree_with_one_process(with_ray, package, rng, tmp_path):
    model, folder, expected = package.Model(MODEL), tmp_path / "pictures", {}
    folder.mkdir()
    for number in range(200):
        pixels = rng.integers(0, 256, (4, 4, 3), np.uint8).repeat(8, 0).repeat(8, 1)
        Image.fromarray(pixels).save(path := folder / f"{number}.png")
        scores = model(pixels[None].astype(np.float32) / 127.5 - 1)
        expected[str(path)] = (scores.argmax(), scores.max())

    command = [with_ray.python, "-c", ON_TWO_NODES, EXAMPLES / "ray_classify.py", MODEL, folder]
    lines = printed(*command, env=local_only(tmp_path), cwd=tmp_path, timeout=600).splitlines()
    rows = [json.loads(line) for line in lines if line.startswith("{")]
    assert len(rows) == len(expected)
    assert {row["file"]: (row["class"], row["score"]) for row in rows} == expected
    assert len({row["node"] for row in rows}) == 2
