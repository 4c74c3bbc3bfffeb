"""Times MobileNet-like .tflite models as they are, and rebuilt through NNAPI in both layouts.

python -m bench.nnapi LIBRARY_FOLDER MODEL.tflite...
"""

import argparse
import os
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from bench.corpus import Model as ModelFile
from bench.nnapi_client import CODES, Compiled, Library, Model, Type
from bench.rewrites import Editable
from bench.runners import Runner, nnferry
from bench.timing import median_seconds

DTYPES = {
    schema.TensorType.FLOAT32: np.float32,
    schema.TensorType.INT32: np.int32,
    schema.TensorType.UINT8: np.uint8,
    schema.TensorType.INT8: np.int8,
}
TO_NCHW = [0, 3, 1, 2]


class Translator:
    """Describes a .tflite model to NNAPI. With `nchw`, every image is in that layout."""

    def __init__(self, api: Library, content: bytes, nchw: bool) -> None:
        self.source, self.model, self.nchw = Editable(content), Model(api), nchw
        graph = self.source.graph
        self.operands = {index: self.model.input(self.type_of(index)) for index in graph.inputs}
        for operator in self.source.operators:
            (output,) = operator.outputs
            name, inputs = self.translate(self.source.name_of(operator), operator)
            (self.operands[output],) = self.model.add(name, inputs, self.type_of(output))
        self.model.finish([self.operands[index] for index in graph.outputs])

    def type_of(self, index: int) -> Type:
        tensor = self.source.graph.tensors[index]
        shape = tensor.shape[TO_NCHW] if self.nchw and len(tensor.shape) == 4 else tensor.shape
        return Type(DTYPES[tensor.type], shape.tolist(), **self.quantisation(tensor))

    @staticmethod
    def quantisation(tensor: Any) -> dict[str, Any]:
        params = tensor.quantization
        if params is None or params.scale is None:
            return {}
        if len(params.scale) == 1:
            return {"scale": params.scale[0], "zero_point": int(params.zeroPoint[0])}
        if tensor.type == schema.TensorType.INT32:
            return {}
        return {"channel_axis": params.quantizedDimension, "channel_scales": params.scale}

    def values(self, index: int) -> Any:
        tensor = self.source.graph.tensors[index]
        data = self.source.root.buffers[tensor.buffer].data
        return np.frombuffer(data, DTYPES[tensor.type]).reshape(tensor.shape)

    def operand(self, index: int) -> Any:
        if index in self.operands:
            return self.operands[index]
        tensor = self.source.graph.tensors[index]
        return self.model.constant(self.values(index), **self.quantisation(tensor))

    def translate(self, name: str, operator: Any) -> tuple[str, list[Any]]:
        options, x = operator.builtinOptions, self.operand(operator.inputs[0])
        kind = self.model.types[x]
        if name == "QUANTIZE":
            return name, [*self.model.add("DEQUANTIZE", [x], Type(np.float32))]
        if name == "SOFTMAX":
            return name, [x, options.beta]
        if name == "RESHAPE":
            return name, [x, list(self.type_of(operator.outputs[0]).shape or [])]
        if name == "MEAN":
            axes = [TO_NCHW.index(a) if self.nchw else a for a in self.values(operator.inputs[1])]
            result = self.type_of(operator.outputs[0])
            if (kind.scale, kind.zero_point) == (result.scale, result.zero_point):
                return name, [x, axes, int(options.keepDims)]
            # NNAPI's mean cannot change the scale, but its join can.
            kept = Type(kind.dtype, (), kind.scale, kind.zero_point)
            mean = self.model.add(name, [x, axes, int(options.keepDims)], kept)
            return "CONCATENATION", [*mean, 0]
        inputs = [x, *map(self.operand, operator.inputs[1:])]
        if name in ("ADD", "FULLY_CONNECTED"):
            return name, [*inputs, options.fusedActivationFunction]
        padding = CODES["PADDING_SAME" if options.padding == 0 else "PADDING_VALID"]
        inputs += [padding, options.strideW, options.strideH]
        if name == "DEPTHWISE_CONV_2D":
            inputs.append(options.depthMultiplier)
        elif name.endswith("POOL_2D"):
            inputs += [options.filterWidth, options.filterHeight]
        return name, [*inputs, options.fusedActivationFunction, self.nchw]


def one_addition(api: Library) -> Compiled:
    model = Model(api)
    kind = Type(np.float32, (16,))
    model.finish(model.add("ADD", [model.input(kind), model.input(kind), 0], kind))
    compiled = Compiled(model)
    compiled.run([np.ones(16, np.float32)] * 2)
    return compiled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="the folder of nnferry's libraries")
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=5, help="for each model")
    arguments = parser.parse_args()
    os.environ["NNFERRY_OPTIONS"] = f"num_threads={arguments.threads}"
    api = Library(arguments.libraries.resolve() / "libneuralnetworks.so")
    from_file = nnferry(arguments.libraries.resolve() / "libnnferry_delegate.so")

    for path in arguments.models:
        (image,) = ModelFile(path, {}, []).samples()["noise"]
        runners: dict[str, Runner] = {"file": from_file(path, arguments.threads)}
        (expected,) = runners["file"].run([image])
        for layout, pixels in (("NHWC", image), ("NCHW", image.transpose(TO_NCHW))):
            runners[layout] = Compiled(Translator(api, path.read_bytes(), layout == "NCHW").model)
            (actual,) = runners[layout].run([pixels])
            slack = 1e-4 if expected.dtype.kind == "f" else 2
            np.testing.assert_allclose(actual.ravel(), expected.ravel(), atol=slack, rtol=0)
        times = median_seconds(runners, arguments.seconds, arguments.threads)
        ratios = ", ".join(f"{name} {times[name] / times['file']:.3f}" for name in ("NHWC", "NCHW"))
        print(f"{path.stem}: {times['file'] * 1e3:.3f} ms from the file; by NNAPI, {ratios}")
    seconds = median_seconds({"add": one_addition(api)}, 1, 1)["add"]
    print(f"one reused addition, with Python's call: {seconds * 1e6:.2f} microseconds")


if __name__ == "__main__":
    main()
