"""Options, as the library takes them."""

import os
from collections.abc import Mapping
from typing import TypeAlias

Option: TypeAlias = str | int | bool | os.PathLike[str] | None


def encode(options: Mapping[str, Option]) -> dict[str, bytes]:
    """None leaves an option at its default."""
    return {
        name: os.fsencode(value if isinstance(value, os.PathLike) else str(value))
        for name, value in options.items()
        if value is not None
    }
