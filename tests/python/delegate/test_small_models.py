"""The corpus's small models: all but those with strings run whole."""

import os
from pathlib import Path

import numpy as np
import pytest

from support.compare import Tolerance, assert_agree
from support.runtimes import DEVICES, RefusedError, invoke, litert

CORPUS = os.environ.get("NNFERRY_CORPUS")
NAMES = sorted(path.stem for path in Path(CORPUS).glob("models/small/*.tflite")) if CORPUS else []
WHOLE_MODEL = Tolerance(of_range=1e-4, steps=1)
EXCEPTIONS = {
    # It ends by dequantising int8 values that reach 126 steps, so this is one step.
    "python_pc_conv": Tolerance(of_range=1 / 125),
    # LiteRT interpolates a table with 128 inputs between entries, which cuts the corner where the
    # output saturates by up to 32 steps. test_elementwise.py holds us to the exact values.
    "litert_single_rsqrt_default_a16w8_recipe_quantized": Tolerance(steps=32),
}


def has_strings(interpreter):
    return any(np.dtype(tensor["dtype"]).kind == "S" for tensor in interpreter.get_tensor_details())


def input_for(rng, detail):
    shape, dtype = detail["shape"], np.dtype(detail["dtype"])
    if dtype.kind == "S":
        return np.full(shape, b"text")
    if dtype.kind == "f":
        return rng.uniform(0.1, 1, shape).astype(dtype)
    if detail["quantization"][0] == 0:  # It may be an index or a size.
        return np.ones(shape, dtype)
    return rng.integers(0, np.iinfo(dtype).max, shape, dtype)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", NAMES or ["no corpus"])
def test_small_model(corpus, with_delegate, run_file, rng, name, device):
    content = (corpus / "models" / "small" / f"{name}.tflite").read_bytes()
    host = litert(content)
    inputs = [np.asarray(input_for(rng, detail)) for detail in host.get_input_details()]
    expected = invoke(host, inputs)
    tolerance = EXCEPTIONS.get(name, WHOLE_MODEL)

    if has_strings(host):
        assert_agree(invoke(with_delegate(content, device=device), inputs), expected, tolerance)
        with pytest.raises(RefusedError, match="type string is not supported"):
            run_file(content, [], device)
        return
    interpreter = with_delegate(content, device=device, require_full_delegation="true")
    assert_agree(invoke(interpreter, inputs), expected, tolerance, "the delegate")
    assert_agree(run_file(content, inputs, device), expected, tolerance, "the command")
    assert_agree(invoke(interpreter, inputs), invoke(host, inputs), tolerance, "a second run")
