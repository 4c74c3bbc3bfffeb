"""An audio model whose stated input is a placeholder, shorter than its first filter."""

import resource
from pathlib import Path

import numpy as np
import pytest

from bench.workloads import waveform_layers
from support.compare import assert_agree
from support.operands import noise
from support.runtimes import invoke, litert

CONTENT = waveform_layers(None, np.random.default_rng(0)).build()


def sound(rng, length):
    return [noise(rng, (1, 1, length, 1)).values]


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def test_it_loads_and_works_after_a_resize(with_delegate, run_file, rng):
    interpreter = with_delegate(CONTENT, require_full_delegation="true")
    with pytest.raises(RuntimeError, match="a window of 64 does not fit in 1 pixels"):
        interpreter.allocate_tensors()
    for length in 400, 1000, 400:
        inputs = sound(rng, length)
        expected = invoke(litert(CONTENT), inputs)
        assert_agree(invoke(interpreter, inputs), expected)
    assert_agree(run_file(CONTENT, inputs), expected)


def test_memory_stays_flat_while_two_lengths_alternate(with_delegate, rng):
    interpreter = with_delegate(CONTENT, num_threads=1, require_full_delegation="true")
    sounds = [sound(rng, 400), sound(rng, 1000)]
    expected = [invoke(interpreter, inputs) for inputs in sounds]
    for run in range(10_000):
        if run == 100:
            before = resident_bytes()
        assert np.array_equal(invoke(interpreter, sounds[run % 2]), expected[run % 2])
    assert resident_bytes() - before < 1 << 20
