"""nnferry.Model among threads and processes."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from support.installed import EXAMPLES
from support.tiny_models import accumulator, difference_and_sum

SHAPES = EXAMPLES / "shapes.tflite"


def test_threads_get_their_own_answers(package):
    model = package.Model(difference_and_sum())

    def is_right(seed):
        random = np.random.default_rng(seed)
        a, b = random.random((2, random.choice([1, 7, 20000]), 3), np.float32)
        return np.array_equal(model(a, b), [a - b, a + b])

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_right, range(400)))


def test_threads_take_turns_with_state(package):
    model = package.Model(accumulator())
    with ThreadPoolExecutor(8) as pool:
        totals = pool.map(lambda _: model([1]).item(), range(1000))
        assert sorted(totals) == list(range(11, 1011))


def test_a_run_releases_the_gil(package):
    model, pixels = package.Model(SHAPES), np.zeros((1, 32, 32, 3), np.float32)
    seen, gate = [], threading.Lock()
    gate.acquire()
    other = threading.Thread(target=lambda: seen.append(gate.acquire()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread can then run only if this one lets it.
    try:
        other.start()
        gate.release()
        assert any(model(pixels) is not None and seen for _ in range(20000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_python_may_end_while_a_daemon_thread_runs(environment):
    code = """
import sys, threading, time, numpy, nnferry
model, pixels = nnferry.Model(sys.argv[1]), numpy.zeros((1, 32, 32, 3), "float32")
def work():
    while True:
        model(pixels)
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
print("done")
"""
    for _ in range(3):
        assert environment.run(code, SHAPES) == "done\n"


def test_other_processes_take_a_model(environment):
    code = """
import multiprocessing, sys, numpy, nnferry
model, pixels = nnferry.Model(sys.argv[1]), numpy.ones((1, 32, 32, 3), "float32")
expected = model(pixels)
for method in "fork", "spawn":
    with multiprocessing.get_context(method).Pool(1) as pool:
        print(numpy.array_equal(pool.apply(model, [pixels]), expected))
"""
    assert environment.run(code, SHAPES, timeout=120) == "True\nTrue\n"
