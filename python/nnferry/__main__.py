"""The `nnferry` command, which is a program inside the package."""

import os
import signal
import sys

from nnferry import LIBRARY_DIR


def main() -> None:
    # The program would inherit Python's indifference to a closed pipe.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(LIBRARY_DIR.parent / "bin" / "nnferry", ["nnferry", *sys.argv[1:]])


if __name__ == "__main__":
    main()
