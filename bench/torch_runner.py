"""A float .tflite model as eager PyTorch calls, one for each operator. PyTorch is optional."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from bench.rewrites import Editable, without_custom_convolutions
from bench.runners import Array
from bench.torch_layers import Layer, Operator, layer_for

DTYPES = {0: np.float32, 1: np.float16, 2: np.int32, 4: np.int64, 6: np.bool_}


def has_gpu() -> bool:
    return bool(torch.cuda.is_available())


class TorchRunner:
    """Like a delegate's, its time includes the copies to and from the GPU."""

    def __init__(self, model: bytes, threads: int, device: str = "cuda") -> None:
        # TF32 keeps 10 bits of each operand, and every runtime works at the model's precision.
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
        torch.set_num_threads(threads)
        self.device = device
        self.model = Editable(without_custom_convolutions(model))
        self.values: list[Any] = [self._constant(each) for each in self.model.graph.tensors]
        self.steps: list[tuple[Layer, list[int], list[int]]] = []
        for operator in self.model.operators:
            self._add(operator)
        self.inputs: list[Any] = []
        self.outputs: list[Any] = []

    def _constant(self, tensor: Any) -> Any:
        if tensor.type not in DTYPES:
            raise ValueError("PyTorch has no quantised layers on CUDA")
        data = self.model.root.buffers[tensor.buffer].data
        if data is None:
            return None
        shape = () if tensor.shape is None else tensor.shape
        values = np.frombuffer(bytes(data), DTYPES[tensor.type]).reshape(shape)
        return torch.tensor(values, device=self.device)

    def _add(self, operator: Any) -> None:
        inputs = [int(each) for each in operator.inputs if each >= 0]
        outputs = [int(each) for each in operator.outputs]
        tensors = self.model.graph.tensors
        constants = [self.values[each] for each in inputs]
        layer = layer_for(
            Operator(
                self.model.name_of(operator),
                operator.builtinOptions,
                constants,
                [shape_of(tensors[each]) for each in inputs],
                shape_of(tensors[outputs[0]]),
                torch.from_numpy(np.empty(0, DTYPES[tensors[outputs[0]].type])).dtype,
            )
        )
        if all(each is not None for each in constants):
            self._run(layer, inputs, outputs)
        else:
            self.steps.append((layer, inputs, outputs))

    def _run(self, layer: Layer, inputs: list[int], outputs: list[int]) -> None:
        values = self.values
        result = layer(*[values[each] for each in inputs])
        if isinstance(result, tuple):
            for output, value in zip(outputs, result, strict=True):
                values[output] = value
        else:
            values[outputs[0]] = result

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        self.inputs = [torch.from_numpy(each) for each in inputs]
        self.repeat()
        return [each.numpy() for each in self.outputs]

    def repeat(self) -> None:
        graph = self.model.graph
        with torch.inference_mode():
            for index, value in zip(graph.inputs, self.inputs, strict=True):
                self.values[index] = value.to(self.device)
            for step in self.steps:
                self._run(*step)
            self.outputs = [self.values[index].cpu() for index in graph.outputs]


def shape_of(tensor: Any) -> list[int]:
    return [] if tensor.shape is None else [int(each) for each in tensor.shape]
