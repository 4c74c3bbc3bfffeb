"""How closely two results must agree."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Tolerance:
    of_range: float = 0  # For floats, as a share of the greatest expected magnitude.
    steps: int = 0  # For integers.


EXACT = Tolerance()
# Floats differ by the order of sums and by approximations of functions. LiteRT's fixed-point
# multipliers and our float ones may fall on either side of a rounding boundary.
CLOSE = Tolerance(of_range=1e-5, steps=1)


def assert_agree(actual, expected, tolerance=CLOSE, context=""):
    assert len(actual) == len(expected), context
    for ours, theirs in zip(actual, expected, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), context
        if theirs.dtype.kind in "fc":
            magnitude = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
            limit = tolerance.of_range * magnitude
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=limit, err_msg=context)
        elif theirs.dtype in (np.int8, np.uint8, np.int16):
            wide = ours.astype(int), theirs.astype(int)
            np.testing.assert_allclose(*wide, rtol=0, atol=tolerance.steps, err_msg=context)
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=context)
