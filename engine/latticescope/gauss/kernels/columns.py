"""Between the caller's rows and the kernels' columns, in which neighbours lie side by side."""

import numpy as np

from latticescope.backend import kernel
from latticescope.backend.lanes import cast

_LEAST_MASS = np.float32(1e-30)


@kernel
def to_columns(start: int, stop: int, rows: np.ndarray, order: np.ndarray, columns: np.ndarray) -> None:
    """Spare slots repeat the last point. Spare channels are 1, so the last is the homogeneous coordinate."""
    for slot in range(start, stop):
        row = np.uint32(order[min(slot, len(rows) - 1)])
        for channel in range(rows.shape[1]):
            columns[channel, slot] = rows[row, channel]
        for channel in range(rows.shape[1], len(columns)):
            columns[channel, slot] = cast(1, columns.dtype)


@kernel
def to_means(start: int, stop: int, sums: np.ndarray, order: np.ndarray, rows: np.ndarray) -> None:
    for slot in range(start, stop):
        row, mass = np.uint32(order[slot]), max(sums[len(sums) - 1, slot], _LEAST_MASS)
        for channel in range(rows.shape[1]):
            rows[row, channel] = sums[channel, slot] / mass
