"""Prints a compilation database with one command for each of the project's own sources.

Kernels are compiled once for each instruction set, and clang-tidy would check them as often.
"""

import json
import sys
from pathlib import Path

build = Path(sys.argv[1])
commands = json.loads((build / "compile_commands.json").read_bytes())
last = {each["file"]: each for each in commands if not Path(each["file"]).is_relative_to(build)}
json.dump(list(last.values()), sys.stdout)
