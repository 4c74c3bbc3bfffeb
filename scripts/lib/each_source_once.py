"""Prints a compilation database for clang-tidy, with one command for each of the project's sources.

Kernels are compiled once for each instruction set, and clang-tidy would check them as often.
"""

import json
import re
import sys
from pathlib import Path

GCC_TUNING = re.compile(r" (-f(no-)?(sched|tree-)|-mno-stv|--param=)\S*")

build = Path(sys.argv[1])
commands = json.loads((build / "compile_commands.json").read_bytes())
last = {each["file"]: each for each in commands if not Path(each["file"]).is_relative_to(build)}
for each in last.values():
    each["command"] = GCC_TUNING.sub("", each["command"])
json.dump(list(last.values()), sys.stdout)
