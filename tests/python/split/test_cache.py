"""The compilation cache, from one process to the next."""

import fcntl
import os
import platform
import resource
import signal
import subprocess

import numpy as np
import pytest

from support.chains import convolutions, image
from support.compare import EXACT, assert_agree
from support.runtimes import invoke, litert


class Cached:
    """Runs a model with a cache under one token, and checks each answer against LiteRT's."""

    def __init__(self, nnferry):
        self.nnferry, self.folder = nnferry, nnferry.folder / "cache"
        nnferry.write("x.npy", image())
        self.use(convolutions(3, channels=32))

    def use(self, content):
        self.nnferry.write("m.tflite", content)
        self.expected = invoke(litert(content), [image()])

    def command(self, *flags, output="out"):
        cache = ["--cache_dir", self.folder, "--cache_token", "same"]
        return ["run", "m.tflite", "--input", "x.npy", "--output", output, *cache, *flags]

    def check(self, output="out"):
        assert_agree([np.load(self.nnferry.folder / output / "0.npy")], self.expected)

    def run(self, *flags, **environment):
        """The numbers of hits and misses."""
        environment = {**os.environ, "NNFERRY_LOG": "info", **environment}
        result = self.nnferry.start(*self.command(*flags), env=environment)
        self.log = result.stderr.decode()
        assert result.returncode == 0, self.log
        self.check()
        return self.log.count("cache hit"), self.log.count("cache miss")

    def entries(self):
        return sorted(path for path in self.folder.rglob("*") if path.is_file())

    def state(self):
        paths = [self.folder, *self.folder.rglob("*")]
        return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in paths}


@pytest.fixture
def cached(nnferry):
    return Cached(nnferry)


def test_a_second_process_hits_and_writes_nothing(cached):
    assert cached.run() == (0, 3)
    first, before = np.load(cached.nnferry.folder / "out/0.npy"), cached.state()
    assert cached.run() == (3, 0)
    assert cached.state() == before
    assert_agree([np.load(cached.nnferry.folder / "out/0.npy")], [first], EXACT)


def test_the_delegate_uses_it_too(cached, with_delegate):
    content = convolutions(3, channels=32)
    for _ in range(2):
        interpreter = with_delegate(content, cache_dir=str(cached.folder))
        assert_agree(invoke(interpreter, [image()]), cached.expected)
        assert len(cached.entries()) == 3


@pytest.mark.parametrize("change", [{"nudge": 0.5}, {"first_bias": 9}])
def test_one_changed_constant_misses(cached, change):
    cached.run()
    cached.use(convolutions(3, channels=32, **change))
    assert cached.run() == (0, 3)


@pytest.mark.parametrize("flag", ["--low_memory", "--allow_fp16"])
def test_a_changed_option_misses(cached, flag):
    cached.run()
    assert cached.run(flag) == (0, 3)


def test_a_changed_instruction_set_misses(cached):
    slowest = {"NNFERRY_MAX_ISA": "baseline"}
    if cached.nnferry.text("devices") == cached.nnferry.text("devices", env=os.environ | slowest):
        pytest.skip(f"this {platform.machine()} has one instruction set")
    cached.run()
    assert cached.run(**slowest) == (0, 3)
    assert cached.run() == (3, 0)


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at:][1:]


DAMAGE = {
    "empty": lambda data: b"",
    "cut in the header": lambda data: data[:20],
    "cut by a byte": lambda data: data[:-1],
    "longer": lambda data: data + b"\0",
    "flipped header": lambda data: flip(data, 0),
    "flipped middle": lambda data: flip(data, len(data) // 2),
    "flipped end": lambda data: flip(data, -1),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_rebuilt(cached, damage):
    cached.run()
    entry = cached.entries()[0]
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    assert cached.run() == (2, 1)
    assert cached.run() == (3, 0)


def test_an_entry_under_another_s_name_is_rebuilt(cached):
    cached.run()
    first, second, _ = cached.entries()
    first.write_bytes(second.read_bytes())
    assert cached.run() == (2, 1)


def test_a_kill_during_the_write_leaves_nothing_that_is_read(cached):
    def die_at_4_kib():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    result = cached.nnferry.start(*cached.command(), preexec_fn=die_at_4_kib)
    assert result.returncode == -signal.SIGXFSZ
    assert [(path.suffix, path.stat().st_size) for path in cached.entries()] == [(".part", 4096)]
    assert cached.run() == (0, 3)
    assert [path.suffix for path in cached.entries()] == [""] * 3


def test_an_entry_that_another_is_writing_is_bypassed(cached):
    cached.run()
    entry = cached.entries()[0]
    with entry.rename(entry.with_suffix(".part")).open() as draft:
        fcntl.flock(draft, fcntl.LOCK_EX)
        assert cached.run() == (2, 1)
        assert not entry.exists()
    cached.run()
    assert cached.run() == (3, 0)


def test_many_writers_at_once(cached):
    commands = [cached.command(output=f"out{i}") for i in range(8)]
    program, folder = cached.nnferry.program, cached.nnferry.folder
    writers = [subprocess.Popen([program, *command], cwd=folder) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 8
    for i in range(8):
        cached.check(f"out{i}")
    assert cached.run() == (3, 0)


def test_a_cache_that_cannot_be_written_is_bypassed_with_one_warning(cached):
    # Permissions do not stop root, but a file in the folder's place does.
    cached.folder.write_text("mine")
    assert cached.run() == (0, 3)
    assert cached.log.count("warning: cannot write to the cache") == 1
    assert cached.folder.read_text() == "mine"
