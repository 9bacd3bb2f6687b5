"""The loop of SSIM."""

from typing import Any

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import LANES, lane_sum, multiply_add, numbered, ragged, span, spread, where

_ZERO = np.float32(0)
_STEADY_MEAN, _STEADY_VARIANCE = np.float32(0.01**2), np.float32(0.03**2)


@formula
def _moments_down(a: np.ndarray, b: np.ndarray, row: int, at: Any, taps: np.ndarray, moments: np.ndarray) -> None:
    """Of the sum s and the difference d of two images: the weighted means of s, d, s² and d²."""
    first = second = third = fourth = spread(_ZERO)
    for tap in range(len(taps)):
        total, gap = a[row + tap, at] + b[row + tap, at], a[row + tap, at] - b[row + tap, at]
        first, second = multiply_add(total, taps[tap], first), multiply_add(gap, taps[tap], second)
        third, fourth = multiply_add(total * total, taps[tap], third), multiply_add(gap * gap, taps[tap], fourth)
    moments[0, at], moments[1, at], moments[2, at], moments[3, at] = first, second, third, fourth


@kernel
def sum_similarities(
    start: int, stop: int, a: np.ndarray, b: np.ndarray, down: np.ndarray, across: np.ndarray, moments: np.ndarray
) -> float:
    """Over the windows whose tops are in some rows. `a` and `b` are (H, W), and `moments` is (4, W + LANES)."""
    width, total = a.shape[1], 0.0
    windows = width - len(across) + 1
    for row in range(start, stop):
        for x in range(0, width, LANES):
            if x + LANES <= width:
                _moments_down(a, b, row, span(x), down, moments)
            else:
                _moments_down(a, b, row, ragged(x, width), down, moments)
        for x in range(0, windows, LANES):
            mean_sum = mean_gap = square_sum = square_gap = spread(_ZERO)
            for tap in range(len(across)):
                mean_sum = multiply_add(moments[0, span(x + tap)], across[tap], mean_sum)
                mean_gap = multiply_add(moments[1, span(x + tap)], across[tap], mean_gap)
                square_sum = multiply_add(moments[2, span(x + tap)], across[tap], square_sum)
                square_gap = multiply_add(moments[3, span(x + tap)], across[tap], square_gap)
            # 4ab = s² − d², and 2(a² + b²) = s² + d².
            level, drift = mean_sum * mean_sum + 2 * _STEADY_MEAN, mean_gap * mean_gap
            shared, apart = square_sum - mean_sum * mean_sum + 2 * _STEADY_VARIANCE, square_gap - drift
            similarity = (level - drift) * (shared - apart) / ((level + drift) * (shared + apart))
            total += lane_sum(where(numbered(span(x)) < windows, similarity, _ZERO))
    return total
