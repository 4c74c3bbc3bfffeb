"""Recurrent layers and loops against NumPy, at sizes that reach the tuned kernels."""

import numpy as np
import pytest

from bench.nnapi_client import Compiled, Model, NnapiError, Type

REAL, FLAG, COUNT = Type(np.float32), Type(bool, [1]), Type(np.int32, [1])


def lstm_step(x, hidden, cell, weights, recurrent, peepholes, biases):
    sums = [x @ w.T + hidden @ r.T + b for w, r, b in zip(weights, recurrent, biases, strict=True)]

    def gate(index, peephole, state):
        return 1 / (1 + np.exp(-sums[index] - peepholes[peephole] * state))

    cell = gate(1, 1, cell) * cell + gate(0, 0, cell) * np.tanh(sums[2])
    return gate(3, 2, cell) * np.tanh(cell), cell


def test_one_compiled_lstm_takes_sequences_of_any_length(model, rng):
    shapes = [(4, 37, 21), (4, 37, 37), (3, 37), (4, 37)]
    layer = [np.float32(rng.normal(0, 0.2, shape)) for shape in shapes]
    x, hidden, cell = (model.input(REAL) for _ in range(3))
    absent = model.omitted(REAL)
    constants = [matrix for group in layer for matrix in group]
    inputs = [x, *constants, absent, absent, hidden, cell, 4, 0.0, 0.0, False, *[absent] * 4]
    compiled = Compiled(
        model.finish(model.add("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, REAL, REAL, REAL))
    )
    for batch, steps in [(1, 50), (7, 3), (2, 1)]:
        sequence = np.float32(rng.normal(size=(batch, steps, 21)))
        states = [tuple(np.float32(rng.normal(size=(2, batch, 37))))]
        for step in range(steps):
            states.append(lstm_step(np.float64(sequence[:, step]), *states[-1], *layer))
        expected = [np.stack([state[0] for state in states[1:]], 1), *states[-1]]
        for actual, wanted in zip(compiled.run([sequence, *states[0]]), expected, strict=True):
            np.testing.assert_allclose(actual, wanted, atol=1e-5)


def test_a_quantised_lstm_without_layer_norms_uses_its_biases_and_peepholes(model, run, rng):
    """Android's vectors all have layer norms, and none has peepholes."""
    unit, byte = 2**-7, Type(np.int8, (), 2**-7, 5)
    weights, recurrent = (np.int8(rng.integers(-60, 60, (4, 6, k))) for k in (9, 6))
    peepholes, biases = (
        np.int16(rng.integers(-999, 999, (3, 6))),
        np.int32(rng.integers(-9999, 9999, (4, 6))),
    )
    x, hidden = (np.int8(rng.integers(-100, 100, (2, k))) for k in (9, 6))
    cell, word = np.int16(rng.integers(-3000, 3000, (2, 6))), Type(np.int16, (), 2**-11)
    matrix = {"scale": unit, "name": "TENSOR_QUANT8_SYMM"}
    inputs = [
        model.input(byte),
        *(model.constant(each, **matrix) for each in (*weights, *recurrent)),
        *(model.constant(each, scale=2**-10) for each in peepholes),
        *biases,
        *[model.omitted(Type(np.int8, **matrix)), model.omitted(Type(np.int32))],
        *[model.input(byte), model.input(word), *[model.omitted(word)] * 4],
        *[0.0, 0.0, *[2**-12] * 4, 5, unit],
    ]
    new_hidden, new_cell, _ = run(
        model.add("QUANTIZED_LSTM", inputs, byte, word, byte), x, hidden, cell
    )
    real = [(x - 5) * unit, (hidden - 5) * unit, cell * 2**-11]
    expected = lstm_step(
        *real, weights * unit, recurrent * unit, peepholes * 2**-10, biases * unit**2
    )
    np.testing.assert_allclose(new_hidden, expected[0] / unit + 5, atol=0.6)
    np.testing.assert_allclose(new_cell, expected[1] * 2**11, atol=2)


def counting_loop(model, kind, step):
    """Applies `step` to a value until a counter reaches a limit. It takes the value and limit."""
    condition, body = Model(model.api), Model(model.api)
    _, counter, limit = (condition.input(each) for each in (kind, COUNT, COUNT))
    condition.finish(condition.add("LESS", [counter, limit], FLAG))
    value, counter, _ = (body.input(each) for each in (kind, COUNT, COUNT))
    body.finish([*step(body, value), *body.add("ADD", [counter, [1], 0], COUNT)])
    models = [model.reference(condition), model.reference(body)]
    return model.add("WHILE", [*models, model.input(kind), [0], model.input(COUNT)], kind)


@pytest.mark.parametrize("turns", [0, 1, 2, 7])
def test_a_loop_runs_a_layer(model, run, rng, turns):
    kind, weights = Type(np.float32, (3, 40)), np.float32(rng.normal(0, 0.2, (40, 40)))
    bias = np.ones(40, np.float32)
    outputs = counting_loop(
        model, kind, lambda body, x: body.add("FULLY_CONNECTED", [x, weights, bias, 1], kind)
    )
    expected = start = np.float32(rng.normal(size=(3, 40)))
    for _ in range(turns):
        expected = np.maximum(np.float64(expected) @ weights.T + bias, 0)
    np.testing.assert_allclose(run(outputs, start, np.int32([turns]))[0], expected, atol=1e-4)


def test_a_loop_may_take_parameters_from_its_values(model, run):
    def reverse(body, x):
        axis = body.add("MUL", [Model.Operand(body.inputs[2]), [0], 0], COUNT)
        return body.add("REVERSE", [x, *axis], kind)

    kind = Type(np.float32, [3])
    (actual,) = run(counting_loop(model, kind, reverse), np.float32([1, 2, 3]), np.int32([3]))
    np.testing.assert_array_equal(actual, [3, 2, 1])


def test_a_loop_needs_all_its_operands(model, capfd):
    kind = Type(np.float32, [1])
    outputs = counting_loop(model, kind, lambda body, x: body.add("NEG", [x], kind))
    with pytest.raises(NnapiError, match="OP_FAILED"):
        Compiled(model.finish(outputs)).run([np.float32([1]), None])
    assert "cannot be omitted" in capfd.readouterr().err


def test_a_loop_may_grow_its_value(model):
    kind = Type(np.float16, [0])
    outputs = counting_loop(model, kind, lambda body, x: body.add("CONCATENATION", [x, x, 0], kind))
    compiled = Compiled(model.finish(outputs))
    for turns in (3, 0, 5):
        (actual,) = compiled.run([np.float16([1, 2]), np.int32([turns])])
        np.testing.assert_array_equal(actual, np.tile([1, 2], 2**turns))


@pytest.mark.parametrize("device", ["cpu", "nnapi-reference"])
@pytest.mark.parametrize("limit", ["setLoopTimeout", "setTimeout"])
def test_a_long_loop_is_stopped_and_the_compilation_lives_on(api, model, device, limit):
    kind = Type(np.float32, [1])
    outputs = counting_loop(model, kind, lambda body, x: body.add("NEG", [x], kind))
    compiled = Compiled(model.finish(outputs), device)
    compiled.bind([np.float32([1]), np.int32([2**31 - 1])], [np.empty(1, np.float32)])
    api(f"Execution_{limit}", compiled.execution, 1_000_000)
    with pytest.raises(NnapiError, match="MISSED_DEADLINE_TRANSIENT"):
        api("Execution_compute", compiled.execution)
    assert compiled.run([np.float32([1]), np.int32([3])]) == [-1]


@pytest.mark.parametrize("kind", [Type(np.float32, [3]), REAL], ids=["known", "unknown"])
def test_branches(model, kind):
    branches = Model(model.api), Model(model.api)
    branches[0].finish(branches[0].add("NEG", [branches[0].input(kind)], kind))
    repeats = 1 if kind.shape else 2
    branches[1].finish(branches[1].add("TILE", [branches[1].input(kind), [repeats]], kind))
    inputs = [model.input(FLAG), *map(model.reference, branches), model.input(kind)]
    compiled, values = Compiled(model.finish(model.add("IF", inputs, kind))), np.float32([1, 2, 3])
    for flag in (True, False, True):
        (actual,) = compiled.run([np.array([flag]), values])
        np.testing.assert_array_equal(actual, -values if flag else np.tile(values, repeats))


def test_only_the_branch_that_is_taken_must_fit(model):
    any_length, four = Type(np.float32, [0]), Type(np.float32, [4])
    crop, pad = Model(model.api), Model(model.api)
    crop.finish(crop.add("SLICE", [crop.input(any_length), [0], [4]], four))
    pad.finish(pad.add("PAD", [pad.input(any_length), [[0, 2]]], four))
    inputs = [model.input(FLAG), *map(model.reference, (crop, pad)), model.input(any_length)]
    compiled = Compiled(model.finish(model.add("IF", inputs, four)))
    for values, expected in [([1, 2, 3, 4, 5], [1, 2, 3, 4]), ([1, 2], [1, 2, 0, 0])]:
        (actual,) = compiled.run([np.array([len(values) > 4]), np.float32(values)])
        np.testing.assert_array_equal(actual, expected)


def test_what_follows_a_growing_loop_runs_on_a_device(model, monkeypatch, capfd):
    monkeypatch.setenv("NNFERRY_OPTIONS", "log_placement=true")
    kind = Type(np.float32, [0])
    grown = counting_loop(model, kind, lambda body, x: body.add("CONCATENATION", [x, x, 0], kind))
    compiled = Compiled(model.finish(model.add("NEG", grown, kind)))
    np.testing.assert_array_equal(compiled.run([np.float32([1]), np.int32([2])])[0], [-1] * 4)
    assert "(NEG)" in capfd.readouterr().err
