"""The `nnferry` command, as tests run it."""

import json
import subprocess

import numpy as np

from bench.builder import FLOAT
from support.tiny_models import echo


class Command:
    """Runs `nnferry` in a folder of its own."""

    def __init__(self, program, folder):
        self.program, self.folder = program, folder

    def start(self, *arguments, **keywords):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, **keywords)

    def text(self, *arguments, **keywords):
        result = self.start(*arguments, **keywords)
        assert (result.returncode, result.stderr) == (0, b"")
        return result.stdout.decode()

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def error(self, *arguments, **keywords):
        """The one line with which the command must fail."""
        result = self.start(*arguments, **keywords)
        assert result.returncode in (1, 2), result
        assert result.stdout == b""
        (line,) = result.stderr.decode(errors="replace").splitlines()
        assert line.startswith("nnferry: ")
        return line

    def output(self, *arguments, **keywords):
        """The first output of `nnferry run`."""
        self.text("run", *arguments, "--output", "out", **keywords)
        return np.load(self.folder / "out" / "0.npy")

    def write(self, name, content):
        if isinstance(content, np.ndarray):
            np.save(self.folder / name, content)
        else:
            (self.folder / name).write_bytes(content)
        return name

    def echo_model(self, shape, type=FLOAT):
        return self.write("echo.tflite", echo(shape, type))
