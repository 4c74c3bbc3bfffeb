"""OpenVINO's CPU plug-in, which is optional."""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from bench.runners import Array


class OpenVinoRunner:
    def __init__(self, model: bytes, threads: int) -> None:
        # Importing the package would import its converter, which reports that to Intel.
        sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
        import openvino

        core = openvino.Core()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.tflite")  # The suffix chooses the reader.
            path.write_bytes(model)
            graph = core.read_model(path)
        inputs = Interpreter(model_content=model).get_input_details()
        graph.reshape({position: each["shape"].tolist() for position, each in enumerate(inputs)})
        # Dynamic quantisation stays on. It applies only to int8 weights with float activations,
        # whose activations LiteRT and nnferry quantise too.
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",  # Or it would use bfloat16 where it can.
            "PERFORMANCE_HINT": "LATENCY",
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_HYPER_THREADING": True,  # Or it would use no more threads than whole cores.
            "ENABLE_CPU_PINNING": False,  # As for the others.
        }
        self.request = core.compile_model(graph, "CPU", settings).create_infer_request()
        # The Python class spends longer on arguments and results than a tiny model takes.
        self.infer = super(openvino.InferRequest, self.request).infer  # type: ignore[misc]

    def run(self, inputs: Sequence[Array]) -> list[Array]:
        for tensor, values in zip(self.request.input_tensors, inputs, strict=True):
            tensor.data[...] = values
        self.repeat()
        return [tensor.data.copy() for tensor in self.request.output_tensors]

    def repeat(self) -> None:
        self.infer({}, share_outputs=True, decode_strings=False)
