"""The exact sum: all pairs, but for those too far apart to matter."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels.pairs import sum_pairs
from latticescope.gauss.kernels.window import Window
from latticescope.gauss.method import Method, columns_of, in_parts, means_of, window_of

_TOLERANCES = 3e-2, 1e-3, 1e-5, 1e-7, 0  # by effort


class Trial(NamedTuple):
    points: np.ndarray  # (k,)
    means: np.ndarray  # (k, c)
    leaves: float  # that the average pack took


class Pairs(Method):
    """A node of a k-d tree is left out if all its points together weigh under a tolerance of the mass so far."""

    name, title, runs_on_gpu = "exact", "Exact", True

    @cached_property
    def window(self) -> Window:
        return window_of(self.points.tree, self.points.count, _TOLERANCES[self.effort - 1])

    def filter(self, rows: np.ndarray) -> np.ndarray:
        device, window, (count, channels) = self.points.device, self.window, rows.shape
        device.require_memory(12.0 * count * (channels + 1), f"The exact sum of {channels:,} channels")
        values = columns_of(rows, window.tree.names, channels)
        sums = device.zeros((channels + 1, values.shape[1]), np.float32)
        if device is cpu:
            run = cpu.compiled(sum_pairs)
            in_parts(lambda *ends: run(*ends, window, values, sums), count, count * (1 + channels / 16))
        else:
            device.launch(sum_pairs, count, window, values, sums)
        return means_of(sums, window.tree.names, rows.shape)

    def trial(self, rows: np.ndarray, packs: int) -> Trial:
        """The sums of only this many packs, evenly spread. On the CPU."""
        tree, run = self.window.tree, cpu.compiled(sum_pairs)
        values = columns_of(rows, tree.names, rows.shape[1]) if rows.size else np.empty((0, 0), np.float32)
        sums = np.zeros((len(values) + 1, len(tree.names)), np.float32)
        firsts = np.unique((2 * np.arange(packs) + 1) * tree.size // (2 * packs) // cpu.LANES) * cpu.LANES
        leaves = sum(run(first, first + 1, self.window, values, sums) for first in firsts.tolist())
        slots = np.minimum(firsts[:, None] + np.arange(cpu.LANES), tree.size - 1).ravel()
        return Trial(tree.names[slots], (sums[:-1, slots] / sums[-1, slots]).T, leaves / len(firsts))
