"""Every operation of NNRT's, through the C API, against NumPy."""

import ctypes

import numpy as np
import pytest

from support.nnrt import CONSTANTS, NN, Model, NnrtError, Quantised, stored
from support.primitives import CASES
from support.primitives.case import case
from support.primitives.layers import random_windows
from support.runtimes import DEVICES


def build(nnrt, case, constants, dynamic=False):
    """With `constants`, only the first input is given at run time."""
    model = Model(nnrt)
    fixed = [i > 0 and (constants or case.operation == "CAST") for i in range(len(case.inputs))]

    def declare(operand, constant=False):
        shape = stored(operand).shape
        unknown = dynamic and not constant and shape and not hasattr(operand, "scales")
        return model.tensor(operand, constant, (-1, *shape[1:]) if unknown else shape)

    inputs = list(map(declare, case.inputs, fixed))
    outputs = list(map(declare, case.outputs))
    model.operation(case.operation, inputs, outputs, **case.parameters)
    fed = [i for i in range(len(inputs)) if not fixed[i]]
    return model.finish([inputs[i] for i in fed], outputs), [stored(case.inputs[i]) for i in fed]


def run(nnrt, case, device=0, constants=True, dynamic=False):
    model, inputs = build(nnrt, case, constants, dynamic)
    executor = model.executor(device)
    nnrt.Model_Destroy(ctypes.byref(model.handle))
    outputs = nnrt.run(executor, inputs, list(map(stored, case.outputs)))
    nnrt.Executor_Destroy(ctypes.byref(executor))
    return outputs


def available(nnrt, model, device=0):
    answers, count = ctypes.POINTER(ctypes.c_bool)(), ctypes.c_uint32()
    nnrt.Model_GetAvailableOperations(
        model.handle, device, ctypes.byref(answers), ctypes.byref(count)
    )
    return answers[: count.value]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_operation(nnrt, case):
    for name in DEVICES:
        device = nnrt.devices()[name]
        assert available(nnrt, build(nnrt, case, True)[0], device) == [True]
        case.check(run(nnrt, case, device), f"on {name}")
        case.check(run(nnrt, case, device, constants=False), f"on {name}, without constants")
        case.check(run(nnrt, case, device, dynamic=True), f"on {name}, with a dynamic shape")


def test_the_scales_of_int32_operands_count(nnrt):
    x, one = Quantised(np.int8([[10, 20]]), 0.1), Quantised(np.int32([100, 100]), 0.01)
    for each in (
        case("ADD", [x, one], Quantised(np.int8([[20, 30]]), 0.1)),
        case("BIAS_ADD", [x, one], Quantised(np.int8([[20, 30]]), 0.1)),
        case("FULL_CONNECTION", [[[1.0, 2.0]], np.ones((2, 2)), one], [[4.0, 4.0]]),
    ):
        each.check(run(nnrt, each), each.operation)


def test_a_stated_format_decides_the_channels(nnrt, rng):
    x, model = np.float32(rng.normal(size=(1, 4, 5, 4))), Model(nnrt)
    description = nnrt.describe(x.dtype, x.shape)
    nnrt.TensorDesc_SetFormat(description, NN.FORMAT_NHWC)
    nnrt.Model_AddTensorToModel(model.handle, description)
    model.count = 1
    operands = [model.tensor(np.full(4, value, np.float32), True) for value in (1, 0)]
    y = model.tensor(x)
    model.operation("INSTANCE_NORM", [0, *operands], [y])
    (actual,) = nnrt.run(model.finish([0], [y]).executor(), [x], [x])
    np.testing.assert_allclose(actual, (x - x.mean((1, 2))) / x.std((1, 2)), atol=1e-5)


def test_random_windows(nnrt, full):
    for seed in range(2000 if full else 150):
        for each in random_windows(seed):
            each.check(run(nnrt, each), f"seed {seed}: {each.operation} {each.parameters}")


def test_the_cases_cover_each_operation_and_each_tag():
    names = list(CONSTANTS)
    operations = {name.removeprefix("OPS_") for name in names if name.startswith("OPS_")}
    tags = names[names.index("TENSOR") + 1 :]
    assert (len(operations), len(tags)) == (108, 162)
    assert {case.operation for case in CASES} == operations
    used = {f"{case.operation}_{key.upper()}" for case in CASES for key in case.parameters}
    assert used == set(tags)


X = np.arange(32.0).reshape(1, 4, 4, 2)
CONV = [X, np.ones((2, 3, 3, 2)), np.zeros(2)]
LSTM = [np.ones(shape) for shape in ((2, 1, 3), (1, 4, 3), (1, 4, 1), (1, 8), (1, 1, 1), (1, 1, 1))]
ADDING, BUILDING, RUNNING = "Model_AddOperation", "Compilation_Build", "Executor_RunSync"


@pytest.mark.parametrize(
    ("mistake", "call", "reason"),
    [
        (case("ADD", [X], X), ADDING, "ADD: it has 1 inputs, not 2"),
        (case("ADD", [X, X], X, activationtype=3), ADDING, "it is 3, outside [0, 2]"),
        (case("ADD", [X, X], X, activationtype=np.int32(1)), ADDING, "it is int32, not int8"),
        (case("CONV2D", CONV, X, strides=np.ones(2, np.int32)), ADDING, "STRIDES (tensor 4)"),
        (case("CONV2D", CONV, X, pad=[1, 1]), ADDING, "it has 2 elements, not 4"),
        (case("CONV2D", [X, X[0], X], X), ADDING, "the weights must have rank 4"),
        (case("FULL_CONNECTION", [X, X], X, axis=1, use_axis=False), ADDING, "USE_AXIS is false"),
        (case("LAYER_NORM", [X, X, X], X), ADDING, "gamma and beta must be [4, 4, 2]"),
        (case("ADD", [X, np.ones(3)], X), BUILDING, "operation 0 (ADD)"),
        (case("CONV2D", CONV, X, group=2), BUILDING, "do not make 2 groups"),
        (case("CONV2D", CONV, X, strides=[0, 1]), BUILDING, "the stride is 0"),
        (case("CONV2D_TRANSPOSE", CONV, X, output_paddings=[1, 0]), BUILDING, "output padding 1"),
        (case("MATMUL", [np.ones(2), np.eye(2)], X, transpose_a=True), BUILDING, "input is [2]"),
        (case("MAX_POOL", [X], X), BUILDING, "the kernel's size is 0"),
        (case("SOFTMAX", [X], X, axis=4), BUILDING, "axis 4"),
        (case("SPLIT", [X], X, X, axis=1, size_splits=[1, 2]), BUILDING, "add up to 3, not 4"),
        (case("RANGE", [X], X, limit=2**62), BUILDING, "are more than 2147483647"),
        (case("PAD", [X, [[0, 0]] * 4], X, padding_mode=3), BUILDING, "3 is not a padding mode"),
        (case("ASSERT", [np.array([False]), X], X), RUNNING, "the condition is false"),
        (case("SCATTER_ND", [[[5]], [1], [3]], [0, 0, 0]), RUNNING, "index 5 is outside axis 0"),
        (case("TILE", [X, [2, 1, 1, 1]], X), RUNNING, "[2, 4, 4, 2], which does not fit in 128"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_a_mistake_is_named(nnrt, capfd, mistake, call, reason):
    with pytest.raises(NnrtError) as refusal:
        run(nnrt, mistake)
    assert (refusal.value.function, refusal.value.code) == (call, NN.INVALID_PARAMETER)
    assert reason in capfd.readouterr().err


def test_either_padding_tag_takes_a_mode_or_a_list(nnrt):
    (expected,) = run(nnrt, case("CONV2D", CONV, X, pad_mode=0))
    for padding in {"pad": np.int8(0)}, {"pad_mode": np.ones(4, np.int64)}:
        np.testing.assert_array_equal(run(nnrt, case("CONV2D", CONV, X, **padding))[0], expected)


def test_what_cannot_run_is_unavailable_and_fails_to_build(nnrt, capfd):
    model, x = Model(nnrt), X.astype(np.float32)
    first, second, wide = model.tensor(x), model.tensor(x), model.tensor(X)
    model.operation("RELU", [first], [second])
    model.operation("CAST", [second, model.tensor(np.int32([NN.FLOAT64]), True)], [wide])
    assert available(nnrt, model.finish([first], [wide])) == [True, False]
    assert nnrt.raw.OH_NNCompilation_Build(model.compilation()) == NN.FAILED
    assert "operation 1 (CAST): tensor 2: the data type float64" in capfd.readouterr().err

    model, _ = build(nnrt, case("LSTM", LSTM, *LSTM[:3], proj_size=1), True)
    assert available(nnrt, model) == [False]
    assert nnrt.raw.OH_NNCompilation_Build(model.compilation()) == NN.FAILED
    assert "a projection is not supported" in capfd.readouterr().err


def test_operations_may_come_in_any_order_and_scalars_are_lists(nnrt):
    model, x = Model(nnrt), np.float32([1, 5, 3])
    source, greatest, joined = model.tensor(x), model.tensor(x[:1]), model.tensor(x, shape=(4,))
    model.operation("CONCAT", [source, greatest], [joined])
    model.operation("REDUCE_MAX", [source, model.tensor(np.int32([0]), True)], [greatest])
    (result,) = nnrt.run(
        model.finish([source], [joined]).executor(), [x], [np.zeros(4, np.float32)]
    )
    assert result.tolist() == [1, 5, 3, 5]


def test_a_cycle_is_refused(nnrt, capfd):
    model, x = Model(nnrt), np.float32([1, 2])
    source, a, b = (model.tensor(x) for _ in range(3))
    model.operation("ADD", [source, b], [a])
    model.operation("RELU", [a], [b])
    compilation = model.finish([source], [b]).compilation()
    assert nnrt.raw.OH_NNCompilation_Build(compilation) == NN.INVALID_PARAMETER
    assert "depends on a cycle" in capfd.readouterr().err


def test_only_a_cast_rounds_to_float16_inside_a_model(nnrt):
    x = np.float32([1 + 2**-12, 3])
    for operation, expected in ("CAST", [1, 3]), ("ABS", x.tolist()):
        model = Model(nnrt)
        source, half, result = model.tensor(x), model.tensor(x.astype(np.float16)), model.tensor(x)
        code = [model.tensor(np.int32([NN.FLOAT16]), True)] if operation == "CAST" else []
        model.operation(operation, [source, *code], [half])
        model.operation("RELU", [half], [result])
        assert (
            nnrt.run(model.finish([source], [result]).executor(), [x], [x])[0].tolist() == expected
        )
