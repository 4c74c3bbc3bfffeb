"""Programs and environments, as a user has them."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[3]
EXAMPLES = REPOSITORY / "examples"
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def printed(*command, env=None, **keywords):
    """The output of a command that must succeed. `env` adds to ours."""
    variables = os.environ | {name: str(value) for name, value in (env or {}).items()}
    result = subprocess.run(command, env=variables, capture_output=True, text=True, **keywords)
    assert result.returncode == 0, f"{command}\n{result.stdout[-3000:]}\n{result.stderr[-3000:]}"
    return result.stdout


class Environment:
    """A new virtual environment."""

    def __init__(self, folder):
        printed(sys.executable, "-m", "venv", "--without-pip", folder)
        self.folder, self.python = folder, folder / "bin" / "python"
        self.site = Path(sysconfig.get_path("platlib", vars={"platbase": folder}))

    def install(self, *arguments):
        printed(sys.executable, "-m", "pip", "--python", self.python, "install", *arguments)

    def borrow_test_packages(self):
        """NumPy and LiteRT, with no download."""
        (self.site / "tests.pth").write_text(sysconfig.get_path("platlib"))

    def run(self, code, *arguments, **keywords):
        return printed(self.python, "-I", "-c", code, *arguments, **keywords)
