"""The benchmark's PyTorch layers, on the CPU. They are tested only where PyTorch is installed."""

from functools import partial

import pytest

from bench.agreement import Yardstick, worst
from support.models import models

pytest.importorskip("torch")


@models(lambda name: name.endswith(("shapes", "_f32", "_f16")))
def test_pytorch_gives_litert_s_answers(model):
    from bench.torch_runner import TorchRunner

    yardstick = Yardstick(model.path.read_bytes(), model.samples(photos=1))
    closest_call = worst(yardstick.check(partial(TorchRunner, device="cpu")))
    assert closest_call.agrees, str(closest_call)
