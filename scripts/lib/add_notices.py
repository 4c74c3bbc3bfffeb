"""Gives a repaired wheel the copyright notices of the libraries that went into it."""

import json
import shutil
import sys
from importlib.metadata import distribution
from pathlib import Path

from auditwheel.wheeltools import InWheel

LISTED = (Path(__file__).resolve().parents[1] / "packages.txt").read_text().splitlines()
BUILT_WITH = {line.split()[1] for line in LISTED if line.startswith("build ") and "-dev" in line}
NANOBIND = distribution("nanobind").read_text("licenses/LICENSE") or ""

wheel = Path(sys.argv[1])
with InWheel(wheel, wheel) as tree:
    (info,) = tree.glob("*.dist-info")
    bills = [json.loads(path.read_bytes()) for path in info.glob("sboms/*.json")]
    bundled = {entry["name"].split(":")[0] for bill in bills for entry in bill["components"][1:]}
    (info / "licenses" / "nanobind").write_text(NANOBIND)
    for package in bundled | BUILT_WITH:
        if (notice := Path("/usr/share/doc", package, "copyright")).exists():
            shutil.copy(notice, info / "licenses" / package)
