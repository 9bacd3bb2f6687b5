"""The exact sum: all pairs, but for those too far apart to matter."""

from functools import cached_property

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels.pairs import sum_pairs
from latticescope.gauss.kernels.window import Window
from latticescope.gauss.method import Method, columns_of, in_parts, means_of, window_of

_TOLERANCES = 3e-2, 1e-3, 1e-5, 1e-7, 0  # by effort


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

    def leaves_taken(self, packs: int) -> float:
        """By the average pack, from a trial of this many."""
        tree = self.window.tree
        sums, run = cpu.empty((1, len(tree.names)), np.float32), cpu.compiled(sum_pairs)
        firsts = [(2 * each + 1) * tree.size // (2 * packs) // cpu.LANES * cpu.LANES for each in range(packs)]
        return sum(run(first, first + 1, self.window, sums[:0], sums) for first in firsts) / packs
