"""Peak signal-to-noise ratio."""

import math

import numpy as np
from numpy.typing import ArrayLike

from latticescope.operators.arrays import as_numbers, full_scale, require_finite


def psnr(a: ArrayLike, b: ArrayLike) -> float:
    """In dB, on the 0..1 scale, to which uint8 and uint16 are brought. Infinite if the two are equal.

    >>> round(psnr([0.0, 0.5], [0.1, 0.6]), 6)
    20.0
    """
    first, second = as_numbers(a, "a"), as_numbers(b, "b")
    if first.shape != second.shape or not first.size:
        raise ValueError(f"a is {first.shape} and b is {second.shape}; they must match, and not be empty.")
    require_finite(first, "a")
    require_finite(second, "b")
    difference = np.divide(first, full_scale(first.dtype), dtype=np.float64)
    difference -= np.divide(second, full_scale(second.dtype), dtype=np.float64)
    error = float(np.vdot(difference, difference)) / first.size
    return -10 * math.log10(error) if error else math.inf
