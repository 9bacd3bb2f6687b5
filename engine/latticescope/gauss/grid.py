"""The bilateral grid (Paris and Durand 2006): every node of a box, whether or not a point is near it."""

import math
from functools import cached_property

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels import grid as kernels
from latticescope.gauss.method import Method, in_parts, packs, require_room
from latticescope.lattice.transfer import grid_width
from latticescope.operators import checkpoint

_TAPS = 1, 3, 5, 9, 17  # by effort
_NODES_IN_A_PACK = cpu.LANES // cpu.CHANNEL_LANES


class Grid(Method):
    name, title = "grid", "Bilateral grid"

    @property
    def taps(self) -> int:
        return _TAPS[self.effort - 1]

    @property
    def scale(self) -> float:
        """Nodes in one σ. Splat and slice each have a variance of 1/6, and the blur has the rest."""
        return math.sqrt(1 / 3 + (self.taps - 1) / 4)

    @cached_property
    def shape(self) -> list[int]:
        """With a margin for rounding, and whole packs along the last axis."""
        *others, last = (int(extent * self.scale * (1 + 1e-6) + 1e-3) + 2 for extent in self.points.extent.tolist())
        return [*others, -(-last // _NODES_IN_A_PACK) * _NODES_IN_A_PACK]

    @property
    def node_count(self) -> int:
        return math.prod(self.shape)

    def filter(self, rows: np.ndarray) -> np.ndarray:
        count, nodes, corners = len(rows), self.node_count, 1 << self.points.dimensions
        sizes = self.points.dimensions, (width := grid_width(rows.shape[1], homogeneous=True))
        steps = corners * width // cpu.CHANNEL_LANES
        # A thread's own grid must cost less to clear and merge than its share of the splat does.
        shares = cpu.split(count, max(nodes // corners, 32768 // steps, 1))
        size = width * (8.0 * (len(shares) + 1) * nodes + 4 * count)
        require_room(size, f"A grid of {nodes:.3g} nodes", "the positions' range along every axis")
        layout, sums = self._layout(), cpu.empty((len(shares), nodes, width), np.float64)

        def splat(thread: int) -> None:
            sums[thread].view(np.uint8).fill(0)
            share, room, chunk = shares[thread], packs(corners), max((1 << 22) // steps, 1) * cpu.LANES
            for start in share[::chunk]:
                checkpoint()
                cpu.compiled(kernels.splat)(
                    start, min(start + chunk, share.stop), sizes, layout, rows, sums[thread], room
                )

        cpu.each(splat, range(len(shares)))
        grid, out = self._blurred(sums), cpu.empty(rows.shape, np.float32)
        run = cpu.compiled(kernels.slice_)
        in_parts(lambda *ends: run(*ends, sizes, layout, grid, out, packs(corners)), count, steps)
        return out

    def _layout(self) -> kernels.Layout:
        near, corners = self.points.near, np.zeros(1, np.int64)
        strides = np.array([math.prod(self.shape[axis + 1 :]) for axis in range(len(self.shape))], np.int64)
        for stride in strides:
            corners = np.concatenate([corners, corners + stride])
        low = (self.points.box.low - self.points.origin).astype(near.dtype)
        return kernels.Layout(near, low, near.dtype.type(self.scale), strides, corners)

    def _blurred(self, sums: np.ndarray) -> np.ndarray:
        size, width = sums[0].size, sums.shape[2]
        grid, spare = cpu.empty((size,), np.float32), cpu.empty((size,), np.float32)
        cpu.launch(kernels.merge, size, sums.reshape(len(sums), size), grid, grain=1 << 17)
        if self.taps == 1:
            return grid.reshape(-1, width)
        taps = np.array([math.comb(self.taps - 1, k) / 2 ** (self.taps - 1) for k in range(self.taps)], np.float32)
        for axis, length in enumerate(self.shape[:-1]):
            checkpoint()
            step = math.prod(self.shape[axis + 1 :]) * width
            cpu.launch(kernels.blur, size, taps, step, length, grid, spare, grain=1 << 17)
            grid, spare = spare, grid
        lines = grid.reshape(-1, self.shape[-1], width)
        cpu.launch(
            kernels.blur_lines, len(lines), taps, lines, spare.reshape(lines.shape), grain=1 + 65536 // lines[0].size
        )
        return spare.reshape(-1, width)
