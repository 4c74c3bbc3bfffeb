"""Recurrent layers, and the state that they keep."""

import numpy as np
import pytest

from bench.builder import FLOAT, INT32, Model, Type, options
from bench.recurrent import BYTE_STATE, Weights
from support.compare import CLOSE, Tolerance, assert_agree
from support.operands import Activation, Case, noise
from support.runtimes import OPTIMISED_KERNELS, invoke, litert

BATCH, STEPS, INPUTS, UNITS = 2, 5, 7, 16
TOLERANCES = {
    "float32": CLOSE,
    # Both sides round each product's activations to bytes, in different ways.
    "hybrid": Tolerance(of_range=0.03),
    # LiteRT rounds each of a gate's products, where we round their sum.
    "integer": Tolerance(steps=2),
}
TANH = {"fusedActivationFunction": Activation.TANH}


@pytest.fixture
def check_state(check, with_delegate):
    """Checks the first run everywhere, and then later runs and a reset in the delegate."""

    def check_state(model, x, tolerance):
        check(Case(model, x), tolerance, OPTIMISED_KERNELS)
        ours, theirs = with_delegate(model.build()), litert(model.build())
        first = invoke(ours, x)
        invoke(theirs, x)
        for _ in range(2):
            later = invoke(ours, x)
            assert_agree(later, invoke(theirs, x), tolerance, "a later run")
        assert not np.array_equal(later[0], first[0])
        ours.reset_all_variables()
        assert_agree(invoke(ours, x), first, Tolerance(), "after a reset")

    return check_state


def sequence(model, rng, time_major, type=FLOAT, width=INPUTS):
    shape = {None: (BATCH,), True: (STEPS, BATCH), False: (BATCH, STEPS)}[time_major]
    x = noise(rng, (*shape, width), type)
    return model.input(x.values.shape, type), x.values


@pytest.mark.parametrize("scheme", TOLERANCES)
@pytest.mark.parametrize("time_major", [None, True, False])
@pytest.mark.parametrize("extras", ["", "coupled peephole", "projection", "norm"])
def test_lstm(check_state, rng, scheme, time_major, extras):
    model = Model()
    weights = Weights(model, rng, scheme)
    is_integer = scheme == "integer"
    x, values = sequence(model, rng, time_major, Type("int8", 0.01, 3) if is_integer else FLOAT)
    outputs = 6 if "projection" in extras else UNITS
    inputs = [x, *weights.lstm(INPUTS, UNITS, outputs, "coupled" in extras, "peephole" in extras)]
    inputs += weights.states(BATCH, UNITS, outputs)
    inputs += weights.gates(lambda: weights.factors(UNITS, False) if extras == "norm" else -1)
    name, table = "LSTM", options("LSTM")
    if time_major is not None:
        name = "UNIDIRECTIONAL_SEQUENCE_LSTM"
        table = options("UnidirectionalSequenceLSTM", timeMajor=time_major)
    table.fusedActivationFunction, table.cellClip = Activation.TANH, 1.5
    model.output(model.apply(name, inputs, BYTE_STATE if is_integer else FLOAT, table))
    weights.add_intermediates()
    check_state(model, [values], TOLERANCES[scheme])


def both_directions(model, name, inputs, table):
    results = [model.tensor() for _ in range(1 if table.mergeOutputs else 2)]
    model.operator(name, inputs, results, table)
    model.output(*results)


# LiteRT's batch-major LSTM reads past its state if it merges outputs.
LINKS = [("none", False, False), ("weights", True, True), ("input", True, True)]


@pytest.mark.parametrize("scheme", ["float32", "hybrid"])
@pytest.mark.parametrize(("link", "time_major", "merge"), LINKS)
def test_bidirectional_lstm(check_state, rng, scheme, link, time_major, merge):
    model = Model()
    weights = Weights(model, rng, scheme)
    sequences = [sequence(model, rng, time_major) for _ in range(1 if link == "none" else 2)]
    inputs = [sequences[0][0], *weights.lstm(INPUTS, UNITS, 6), *weights.lstm(INPUTS, UNITS, 6)]
    inputs += [*weights.states(BATCH, UNITS, 6), *weights.states(BATCH, UNITS, 6)]
    inputs.append(-1 if link == "none" else sequences[1][0])
    inputs += [weights.matrix(UNITS, INPUTS) if link == "weights" else -1 for _ in range(8)]
    table = options("BidirectionalSequenceLSTM", timeMajor=time_major, mergeOutputs=merge, **TANH)
    both_directions(model, "BIDIRECTIONAL_SEQUENCE_LSTM", inputs, table)
    check_state(model, [values for _, values in sequences], TOLERANCES[scheme])


def rnn(weights):
    matrices = [weights.matrix(UNITS, INPUTS), weights.matrix(UNITS, UNITS)]
    return [*matrices, weights.bias(UNITS), weights.model.variable([BATCH, UNITS])]


@pytest.mark.parametrize("scheme", ["float32", "hybrid"])
@pytest.mark.parametrize("time_major", [None, True, False])
def test_rnn(check_state, rng, scheme, time_major):
    model = Model()
    x, values = sequence(model, rng, time_major)
    name, table = "RNN", options("RNN", fusedActivationFunction=Activation.RELU)
    if time_major is not None:
        name = "UNIDIRECTIONAL_SEQUENCE_RNN"
        table = options("SequenceRNN", timeMajor=time_major, **TANH)
    model.output(model.apply(name, [x, *rnn(Weights(model, rng, scheme))], options=table))
    check_state(model, [values / 4], TOLERANCES[scheme])


@pytest.mark.parametrize(("link", "time_major", "merge"), LINKS)
def test_bidirectional_rnn(check_state, rng, link, time_major, merge):
    model = Model()
    weights = Weights(model, rng)
    sequences = [sequence(model, rng, time_major) for _ in range(1 if link == "none" else 2)]
    inputs = [sequences[0][0], *rnn(weights), *rnn(weights)]
    inputs.append(-1 if link == "none" else sequences[1][0])
    inputs += [weights.matrix(UNITS, INPUTS) if link == "weights" else -1 for _ in range(2)]
    table = options("BidirectionalSequenceRNN", timeMajor=time_major, mergeOutputs=merge, **TANH)
    both_directions(model, "BIDIRECTIONAL_SEQUENCE_RNN", inputs, table)
    check_state(model, [values for _, values in sequences], CLOSE)


@pytest.mark.parametrize("scheme", TOLERANCES)
def test_svdf(check_state, rng, scheme):
    model, filters, memory = Model(), 6, 4
    weights = Weights(model, rng, scheme)
    type = Type("int8", 0.01, 3) if scheme == "integer" else FLOAT
    x, values = sequence(model, rng, None, type)
    if scheme == "integer":
        time = model.constant(rng.integers(-500, 500, (filters, memory)), Type("int16", 0.001))
        rest = [time, model.constant([90000, -70000, 0], INT32)]
        rest.append(model.variable([BATCH, filters * memory], Type("int16", 0.001)))
    else:
        rest = [weights.matrix(filters, memory), weights.bias(3)]
        rest.append(model.variable([BATCH, filters * memory]))
    table = options("SVDF", rank=2, fusedActivationFunction=Activation.RELU)
    inputs = [x, weights.matrix(filters, INPUTS), *rest]
    model.output(model.apply("SVDF", inputs, type, table))
    check_state(model, [values], TOLERANCES[scheme])


def test_layers_that_share_a_state_run_in_order(with_delegate, run_file, rng):
    model = Model()
    x, values = sequence(model, rng, None)
    operands = rnn(Weights(model, rng))
    for _ in range(2):
        model.output(model.apply("RNN", [x, *operands], options=options("RNN", **TANH)))
    expected = invoke(litert(model.build()), [values])
    assert_agree(run_file(model.build(), [values]), expected)
    assert_agree(invoke(with_delegate(model.build()), [values]), expected)


@pytest.mark.parametrize("name", ["RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL"])
def test_seeded_random_numbers_are_those_of_litert(check, with_delegate, name):
    model = Model()
    table = options("Random", seed=-5, seed2=77)
    numbers = model.apply(name, [model.constant([3, 6], INT32)], options=table)
    model.output(model.apply("ADD", [numbers, model.input([6])], options=options("Add")))
    x = [np.zeros(6, np.float32)]
    check(Case(model, x), CLOSE, OPTIMISED_KERNELS)
    ours, theirs = with_delegate(model.build()), litert(model.build())
    for _ in range(3):
        assert_agree(invoke(ours, x), invoke(theirs, x))
