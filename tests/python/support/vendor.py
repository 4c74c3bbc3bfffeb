"""The test vendor's NNAPI library, whose settings tests/cpp/test_vendor/settings.h lists."""

import json
import os

CONV_2D, TANH, HARD_SWISH = 3, 28, 99  # NNAPI's codes.


class Vendor:
    def __init__(self, nnferry, build_dir):
        self.nnferry, self.folder = nnferry, build_dir / "tests"
        self.log = nnferry.folder / "vendor.log"

    def library(self, variant=""):
        return self.folder / f"test_vendor{variant}" / "libneuralnetworks.so"

    def environment(self, **settings):
        self.log.write_text("")
        words = [f"{name}={value}" for name, value in {"log": self.log, **settings}.items()]
        return {**os.environ, "TEST_VENDOR": " ".join(words)}

    def start(self, *arguments, **settings):
        flags = ["--use_nnapi", "--nnapi_library_path", self.library()]
        return self.nnferry.start(*arguments, *flags, env=self.environment(**settings))

    def json(self, *arguments, **settings):
        result = self.start(*arguments, "--json", **settings)
        assert (result.returncode, result.stderr) == (0, b"")
        return json.loads(result.stdout)

    def calls(self, name):
        """The arguments of each such call in the last run."""
        lines = [line.split() for line in self.log.read_text().splitlines()]
        return [" ".join(words[1:]) for words in lines if words[0] == name]
