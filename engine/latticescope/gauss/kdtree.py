"""The Gaussian KD-tree (Adams et al. 2009): splat to a few random leaves, and slice from many.

The splat's Gaussian is narrow and the slice's is wide. With half of the variance each, a sum needs many leaves between
any two points to come out right, and sparse points have none.
"""

from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels import sampling as kernels
from latticescope.gauss.kernels.sampling import CHILD, DEPTH, FIRST, SLICE, SPLAT, STOP, Nodes
from latticescope.gauss.method import Method, columns_of, in_parts, means_of, packs
from latticescope.operators import checkpoint

_TRUNK = 30  # nodes that one thread splits before the threads share the branches
_POINTS_WORTH_THREADS = 8192
_CHUNK_POINTS = 1 << 12


class Setting(NamedTuple):
    side: float  # in σ: no leaf is longer
    samples: tuple[int, int]  # for the splat and the slice
    splat_variance: float  # the slice has the rest


class Grown(NamedTuple):
    nodes: Nodes
    centres: np.ndarray  # (leaves, d)
    depth: int


class GaussianTree(Method):
    name, title = "kdtree", "Gaussian KD-tree"
    settings = (
        Setting(2.0, (2, 16), 0.2),
        Setting(2**0.5, (4, 64), 0.1),
        Setting(0.9, (4, 128), 0.05),
        Setting(0.7, (4, 512), 0.03),
        Setting(0.4, (4, 2048), 0.01),
    )

    @property
    def setting(self) -> Setting:
        return self.settings[self.effort - 1]

    @cached_property
    def grown(self) -> Grown:
        near, count, (side, _, variance) = self.points.near, self.points.count, self.setting
        cpu.require_memory(count * (16.0 * near.shape[1] + 128), f"A tree of {count:,} points")
        order, strays, branches_from = np.arange(count, dtype=np.int32), np.empty(count + 1, np.uint32), 2 * _TRUNK + 4
        most = branches_from + 2 * count
        links, cuts = np.empty((most, 7), np.int32), np.empty(most, near.dtype)
        bounds, variances = np.empty((most, 2, 2), np.float32), (variance, 1 - variance)
        nodes = Nodes(columns_of(near, order, near.shape[1]), order, links, cuts, bounds, variances)
        grow = cpu.compiled(kernels.grow)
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
        shares, samples = cpu.split(count, 256), self.setting.samples
        size = (channels + 1) * (8.0 * (len(shares) + 1) * len(centres) + 8 * count)
        cpu.require_memory(size, f"Filtering {channels:,} channels")
        columns = columns_of(rows, nodes.order, channels + 1)

        def send(start: int, stop: int, stage: int, to_leaves: bool, own: np.ndarray, at_leaves: np.ndarray) -> None:
            room = np.empty(depth + 2, np.int32), packs(2 * depth + 4)
            run = cpu.compiled(kernels.send_samples)
            run(start, stop, nodes, centres, samples[stage], stage, to_leaves, own, at_leaves, *room)

        def splat(share: range) -> np.ndarray:
            """Each point's weights are made to sum to 1, or it would count for more wherever leaves crowd."""
            at_leaves = cpu.zeros((len(centres), channels + 1), np.float64)
            for start in share[::_CHUNK_POINTS]:
                checkpoint()
                stop = min(start + _CHUNK_POINTS, share.stop)
                send(start, stop, SPLAT, False, totals, ones)
                columns[:, start:stop] /= totals[:, start:stop]
                send(start, stop, SPLAT, True, columns, at_leaves)
            return at_leaves

        totals, ones = np.zeros((1, columns.shape[1]), np.float32), np.ones((len(centres), 1))
        at_leaves = np.add.reduce(cpu.each(splat, shares))
        steps = 8 * min(samples[SLICE], len(centres))
        columns.fill(0)
        in_parts(partial(send, stage=SLICE, to_leaves=False, own=columns, at_leaves=at_leaves), count, steps)
        return means_of(columns, nodes.order, rows.shape)
