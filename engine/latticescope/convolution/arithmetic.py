"""The terms of a convolution's sums, one by one."""

import numpy as np

from latticescope.convolution.windows import Window


def padded(image: np.ndarray, down: Window, across: Window) -> np.ndarray:
    """(H, W, C) with its zeros around it."""
    return np.pad(image, [(down.before, down.after), (across.before, across.after), (0, 0)])


def products(image: np.ndarray, kernel: np.ndarray, down: Window, across: Window) -> np.ndarray:
    """(rows, columns, k, k, in): what each output adds up, from (H, W, in) and one output channel's (k, k, in)."""
    rows, columns = down.taps() + down.before, across.taps() + across.before
    return padded(image, down, across)[rows[:, None, :, None], columns[None, :, None, :]] * kernel
