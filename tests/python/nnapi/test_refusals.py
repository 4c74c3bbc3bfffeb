"""Models that break an operation's rules get the spec's code, and the log says why."""

import numpy as np
import pytest

from bench.nnapi_client import CODES, Compiled, NnapiError, Type

REAL, INTS = Type(np.float32), Type(np.int32)
BYTES = Type(np.uint8, (), 0.5, 3)
IMAGE = np.ones((1, 4, 4, 2), np.float32)
FILTER, BIAS = np.ones((3, 1, 1, 2), np.float32), np.ones(3, np.float32)


def operands(model, inputs):
    return [model.input(each) if isinstance(each, Type) else each for each in inputs]


def test_every_operation_checks_its_operands(model, capfd):
    names = list(CODES)[list(CODES).index("ADD") : list(CODES).index("REVERSE") + 1]
    assert len(names) == 106
    for name in names:
        with pytest.raises(NnapiError, match="BAD_DATA"):
            model.add(name, [True], Type(bool, None))
        assert f"operation 0 ({name}): " in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "inputs", "outputs", "reason"),
    [
        ("ADD", [REAL, REAL], [REAL], "2 inputs are too few"),
        ("ADD", [REAL, REAL, 0, 0], [REAL], "input 3 of INT32 is not expected"),
        ("ADD", [REAL, INTS, 0], [REAL], "input 1 is TENSOR_INT32, not TENSOR_FLOAT32"),
        ("ADD", [REAL, REAL, 0], [REAL, REAL], "output 1 of TENSOR_FLOAT32 is not expected"),
        ("ADD", [Type(np.float32, [1] * 5), REAL, 0], [REAL], "rank may be at most 4"),
        ("DIV", [BYTES, BYTES, 0], [BYTES], "input 0 is TENSOR_QUANT8_ASYMM, not"),
        ("MUL", [BYTES, BYTES, 0], [Type(np.uint8, (), 0.25)], "must exceed the product"),
        ("CONV_2D", [REAL, FILTER, BIAS, 1, 1, 1, 0, False, 2], [REAL], "9 inputs are too few"),
        ("SOFTMAX", [Type(np.float16), 1.0], [Type(np.float16)], "input 1 is FLOAT32, not FLOAT16"),
        ("FILL", [[2], 1], [REAL], "output 0 is TENSOR_FLOAT32, not TENSOR_INT32"),
        ("CAST", [Type(bool)], [REAL], "TENSOR_BOOL8 cannot be cast to TENSOR_FLOAT32"),
        ("PACK", [0, BYTES], [Type(np.uint8, (), 0.5, 4)], "zero point 3 must be 0.5 and 4"),
        ("FULLY_CONNECTED", [REAL, FILTER[:, 0, 0], BIAS[:2], 0], [REAL], "[2] and [3] disagree"),
        ("IF", [Type(bool, [1]), 0, 0, REAL], [REAL], "input 1 has not been set to a model"),
    ],
)
def test_wrong_operands_are_refused_when_added(model, capfd, name, inputs, outputs, reason):
    with pytest.raises(NnapiError, match="BAD_DATA"):
        model.add(name, operands(model, inputs), *outputs)
    assert reason in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "inputs", "output", "reason"),
    [
        ("ADD", [BIAS, 0], REAL, "[1, 4, 4, 2] and [3]"),
        ("ADD", [IMAGE, 4], REAL, "4 is not a fused activation"),
        ("ABS", [], Type(np.float32, [1, 0, 5, 2]), "is [1, 4, 4, 2], not [1, 4, 5, 2]"),
        ("CONV_2D", [FILTER, BIAS, 3, 1, 1, 0], REAL, "3 is not a padding scheme"),
        ("CONV_2D", [FILTER, BIAS, 1, 0, 1, 0], REAL, "stride"),
        ("CONV_2D", [FILTER[:2, ..., :1], BIAS[:2], 1, 1, 1, 0], REAL, "the filter does not fit"),
        ("RESIZE_BILINEAR", [2, 2, False, True, True], REAL, "exclude each other"),
        ("GATHER", [1, [4]], REAL, "index 4"),
        ("MIRROR_PAD", [[[0, 0], [4, 0], [0, 0], [0, 0]], 0], REAL, "too short to mirror"),
        (
            "ROI_ALIGN",
            [np.float32([[0, 0, 9, 1]]), [0], 1, 1, 1.0, 1.0, 0, 0, False],
            REAL,
            "leaves a map",
        ),
        (
            "ROI_ALIGN",
            [np.float32([[0, 0, 1, 1]]), [1], 1, 1, 1.0, 1.0, 0, 0, False],
            REAL,
            "in image 1",
        ),
    ],
)
@pytest.mark.parametrize("known", [False, True], ids=["unknown", "known"])
def test_wrong_shapes_and_values_fail_the_execution(
    model, capfd, name, inputs, output, reason, known
):
    x = model.input(Type(np.float32, IMAGE.shape if known else ()))
    result = model.add(name, [x, *inputs], output)
    compiled = Compiled(model.finish(model.add("NEG", result, REAL)))
    with pytest.raises(NnapiError, match="OP_FAILED"):
        compiled.run([IMAGE])
    log = capfd.readouterr().err
    assert f"ANeuralNetworksExecution_compute: OP_FAILED: operation 0 ({name}): " in log
    assert reason in log


@pytest.mark.parametrize(
    ("name", "inputs", "reason"),
    [
        ("RESHAPE", [[-1]], "must keep its input's quantisation"),
        ("LOGISTIC", [], "must be 0.00390625 and 0"),
        ("FULLY_CONNECTED", ["itself", [1, 1], 0], "the bias's scale is 0, not 0.25"),
    ],
)
def test_wrong_scales_give_no_answer(model, capfd, name, inputs, reason):
    x = model.input(BYTES)
    inputs = [x if each == "itself" else each for each in inputs]
    compiled = Compiled(model.finish(model.add(name, [x, *inputs], Type(np.uint8, (), 0.75))))
    with pytest.raises(NnapiError, match="OP_FAILED"):
        compiled.run([np.ones((2, 2), np.uint8)])
    assert reason in capfd.readouterr().err
