"""The Gaussian KD-tree (Adams et al. 2009): splat to a few random leaves, and slice from many."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels import sampling as kernels
from latticescope.gauss.kernels.sampling import CHILD, DEPTH, FIRST, STOP, Nodes
from latticescope.gauss.method import Method, columns_of, in_parts, means_of, packs
from latticescope.operators import checkpoint

_TRUNK = 30  # nodes that one thread splits before the threads share the branches
_POINTS_WORTH_THREADS = 8192
_CHUNK_POINTS = 1 << 12


class Setting(NamedTuple):
    side: float  # in σ: no leaf is longer
    splat_samples: int
    slice_samples: int


class Grown(NamedTuple):
    nodes: Nodes
    centres: np.ndarray  # (leaves, d)
    depth: int


class GaussianTree(Method):
    name, title = "kdtree", "Gaussian KD-tree"
    settings = (
        Setting(2.0, 2, 16),
        Setting(2**0.5, 4, 64),
        Setting(1.0, 32, 128),
        Setting(0.8, 128, 512),
        Setting(0.6, 1024, 2048),
    )

    @property
    def setting(self) -> Setting:
        return self.settings[self.effort - 1]

    @cached_property
    def grown(self) -> Grown:
        near, count, side = self.points.near, self.points.count, self.setting.side
        cpu.require_memory(count * (16.0 * near.shape[1] + 112), f"A tree of {count:,} points")
        order, strays, branches_from = np.arange(count, dtype=np.int32), np.empty(count + 1, np.uint32), 2 * _TRUNK + 4
        most = branches_from + 2 * count
        links, cuts = np.empty((most, 7), np.int32), np.empty((most, 3), near.dtype)
        nodes, grow = Nodes(columns_of(near, order, near.shape[1]), order, links, cuts), cpu.compiled(kernels.grow)
        links[0] = 0
        links[0, STOP] = count

        def grow_branch(root: int) -> np.ndarray:
            """A branch of m points has under 2m nodes, so each has a range of its own."""
            checkpoint()
            free = branches_from + 2 * int(links[root, FIRST])
            return np.arange(free, grow(root, free, most, nodes, side, strays)[1])

        unsplit, stop = grow(0, 1, _TRUNK if count > _POINTS_WORTH_THREADS else most, nodes, side, strays)
        used = np.concatenate([np.arange(stop), *cpu.each(grow_branch, range(unsplit, stop))])
        leaves = used[links[used, CHILD] == 0]
        centres = np.empty((len(leaves), near.shape[1]), near.dtype)
        cpu.launch(kernels.place_leaves, len(leaves), nodes, leaves, centres, grain=1 + 16384 * len(leaves) // count)
        return Grown(nodes, centres, int(links[leaves, DEPTH].max()))

    def filter(self, rows: np.ndarray) -> np.ndarray:
        (nodes, centres, depth), (count, channels) = self.grown, rows.shape
        shares = cpu.split(count, 256)
        size = (channels + 1) * (8.0 * (len(shares) + 1) * len(centres) + 8 * count)
        cpu.require_memory(size, f"Filtering {channels:,} channels")
        columns = columns_of(rows, nodes.order, channels + 1)

        def send(start: int, stop: int, samples: int, is_splat: bool, at_leaves: np.ndarray) -> None:
            room = np.empty(depth + 2, np.int32), packs(2 * depth + 4)
            cpu.compiled(kernels.send_samples)(
                start, stop, nodes, centres, samples, is_splat, columns, at_leaves, *room
            )

        def splat(share: range) -> np.ndarray:
            own = cpu.zeros((len(centres), channels + 1), np.float64)
            for start in share[::_CHUNK_POINTS]:
                checkpoint()
                send(start, min(start + _CHUNK_POINTS, share.stop), self.setting.splat_samples, True, own)
            return own

        at_leaves, samples = np.add.reduce(cpu.each(splat, shares)), self.setting.slice_samples
        columns.fill(0)
        in_parts(lambda *ends: send(*ends, samples, False, at_leaves), count, 8 * min(samples, len(centres)))
        return means_of(columns, nodes.order, rows.shape)
