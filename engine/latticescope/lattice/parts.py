"""One thread's share of the points. It has its own table and its own sums, so threads never wait for each other."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from latticescope.backend import cpu, pool
from latticescope.lattice.footprints import Footprints, empty_footprints, place
from latticescope.lattice.positions import Positions
from latticescope.lattice.table import Table, absorb, empty_table, with_room
from latticescope.lattice.transfer import Values, add_rows, slice_, splat, take_rows
from latticescope.operators import checkpoint
from latticescope.operators.stages import size_bytes

_CHUNK_POINTS = 1 << 18  # a few milliseconds' work, between which it can be cancelled
_FIRST_CAPACITY = 1 << 14
_MOST_GROWTH = 8


class CpuPart:
    """If `keep`, the footprints are found once and stored. If not, each pass finds them again, chunk by chunk.

    Given a `table`, the points only look their vertices up in it.
    """

    def __init__(
        self,
        positions: Positions,
        multipliers: np.ndarray,
        points: range,
        keep: bool,
        table: Table | None = None,
    ) -> None:
        self.points, self.positions, self._multipliers = points, positions, multipliers
        self._axes, self._keep, self._grow = len(multipliers), keep, table is None
        self._most_vertices = (len(points) + cpu.LANES) * len(multipliers)
        self.table = table or empty_table(min(self._most_vertices, _FIRST_CAPACITY))
        self.kept: Footprints | None = None
        self.vertex_count: int | None = None  # known once every point has been placed
        self.renamed: np.ndarray | None = None  # the whole lattice's number for each vertex, where that differs

    def chunks(self) -> Iterator[tuple[int, int, Footprints]]:
        """(start, stop, footprints that cover them), for all the points."""
        count = len(self.points) if self._keep else min(len(self.points), _CHUNK_POINTS)
        footprints = self.kept or empty_footprints(self.points.start, count, self._axes)
        for start in self.points[::_CHUNK_POINTS]:
            checkpoint()
            stop = min(start + _CHUNK_POINTS, self.points.stop)
            if not self._keep:
                footprints = footprints._replace(first=start)
            if self.kept is None:
                self._place(start, stop, footprints)
            yield start, stop, footprints
        self.vertex_count = self.vertex_count or self.table.size
        self.kept = footprints if self._keep else None

    def place(self) -> None:
        if self.vertex_count is None:
            for _ in self.chunks():
                pass

    def _place(self, start: int, stop: int, out: Footprints) -> None:
        run = cpu.compiled(place)
        while (
            start := run(start, stop, (self._axes,), self.positions, self._multipliers, self.table, self._grow, out)
        ) < stop:
            # Expect the remaining points to bring new vertices at the rate of those so far.
            growth = len(self.points) / max(start - self.points.start, 1)
            capacity = int(self.table.capacity * min(max(growth, 2), _MOST_GROWTH))
            self.table = with_room(self.table, max(min(capacity, self._most_vertices), self.table.capacity + 1))

    def visit(self, kernel: Callable[..., Any], *arguments: Any) -> None:
        """Run `kernel(start, stop, footprints, *arguments)` over all the points."""
        for chunk in self.chunks():
            cpu.compiled(kernel)(*chunk, *arguments)

    def names(self) -> np.ndarray:
        """The whole lattice's number for each of this part's vertices."""
        return np.arange(self.table.size + 1, dtype=np.uint32) if self.renamed is None else self.renamed

    def splat(self, values: Values, width: int) -> np.ndarray:
        """Sums by this part's vertices. float64, since millions of points may land on one."""
        sums = np.zeros((0, width))
        for start, stop, footprints in self.chunks():
            if len(sums) <= (needed := self.vertex_count or self.table.size):
                may_grow = self.vertex_count is None and stop < self.points.stop
                earlier, sums = (
                    sums,
                    pool.zeros((1 + (self.table.capacity if may_grow else needed), width), np.float64),
                )
                sums[: len(earlier)] = earlier
            cpu.compiled(splat)(start, stop, (self._axes, width), footprints, values, sums)
        return sums[: 1 + (self.vertex_count or 0)]

    def collect(self, sums: np.ndarray, grid: np.ndarray) -> None:
        """Add what `splat` returned to the whole lattice's `grid`."""
        cpu.launch(add_rows, len(sums), sums, self.names(), grid, grain=200_000 // grid.shape[1])

    def slice(self, grid: np.ndarray, normalize: bool, out: Values, only: range) -> None:
        """Fill this part's rows of `out` from the whole lattice's `grid`."""
        own = grid
        if self.renamed is not None:
            own = pool.empty((len(self.renamed), grid.shape[1]), np.float32)
            cpu.compiled(take_rows)(0, len(own), grid, self.renamed, own)
        for start, stop, footprints in self.chunks():
            cpu.compiled(slice_)(
                max(start, only.start),
                min(stop, only.stop),
                (self._axes, grid.shape[1]),
                footprints,
                own,
                normalize,
                out,
            )

    @property
    def nbytes(self) -> int:
        return size_bytes([self.table, self.kept, self.renamed])


def merge(parts: list[CpuPart]) -> Table:
    """One table of all the parts' vertices, in which the first part's keep their numbers."""
    whole = with_room(parts[0].table, sum(part.table.size for part in parts))
    for part in parts[1:]:
        part.renamed = absorb(whole, part.table)
    return whole
