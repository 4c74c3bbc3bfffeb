"""Runs a model in LiteRT alone, in LiteRT with our delegate, and through the command."""

import subprocess

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

DEVICES = ("reference", "cpu")

REFERENCE_KERNELS = OpResolverType.BUILTIN_REF
OPTIMISED_KERNELS = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
WITH_XNNPACK = OpResolverType.AUTO


def litert(content, kernels=OPTIMISED_KERNELS, **arguments):
    return Interpreter(model_content=content, experimental_op_resolver_type=kernels, **arguments)


def delegated(library, content, kernels=OPTIMISED_KERNELS, num_threads=None, **options):
    """An interpreter with our delegate. Unless `kernels` asks for XNNPACK, it has no other."""
    delegate = load_delegate(str(library), options)
    return litert(content, kernels, experimental_delegates=[delegate], num_threads=num_threads)


def invoke(interpreter, inputs):
    """Resizes the interpreter's inputs to fit these, runs it, and returns its outputs."""
    details = interpreter.get_input_details()
    for detail, value in zip(details, inputs, strict=True):
        if tuple(detail["shape"]) != value.shape:
            interpreter.resize_tensor_input(detail["index"], value.shape)
    interpreter.allocate_tensors()
    for detail, value in zip(details, inputs, strict=True):
        interpreter.set_tensor(detail["index"], value)
    interpreter.invoke()
    return [interpreter.get_tensor(output["index"]) for output in interpreter.get_output_details()]


def partitions(interpreter):
    """The inputs and outputs of the delegates' nodes in the first subgraph."""
    nodes = interpreter._get_ops_details()
    return [
        (list(node["inputs"]), list(node["outputs"]))
        for node in nodes
        if node["op_name"] == "DELEGATE"
    ]


class RefusedError(Exception):
    """The command ended in good order, with one line that says why it could not run the model."""


def run_command(command, folder, content, inputs, device="cpu"):
    """The outputs of `nnferry run`, which works in `folder`."""
    (folder / "model.tflite").write_bytes(content)
    for stale in folder.glob("out/*.npy"):
        stale.unlink()
    arguments = [command, "run", "model.tflite", "--output", "out", "--device", device]
    for position, value in enumerate(inputs):
        np.save(folder / f"in{position}.npy", value)
        arguments += ["--input", f"in{position}.npy"]
    result = subprocess.run(arguments, cwd=folder, capture_output=True, check=False)
    message = result.stderr.decode(errors="replace")
    assert 0 <= result.returncode < 126, f"it ended with {result.returncode}: {message}"
    if result.returncode != 0:
        assert result.stderr.count(b"\n") == 1, message
        raise RefusedError(message.strip())
    count = len(list(folder.glob("out/*.npy")))
    return [np.load(folder / "out" / f"{position}.npy") for position in range(count)]
