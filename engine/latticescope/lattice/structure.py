"""The vertices that a set of positions touches, and splat, blur and slice across them."""

from functools import cached_property
from itertools import count

import numpy as np

from latticescope.backend import cpu
from latticescope.backend.devices import device_of
from latticescope.lattice import confirm
from latticescope.lattice.blur import blur, find_neighbours
from latticescope.lattice.footprints import BYTES_PER_VERTEX_OF_A_POINT
from latticescope.lattice.gpu_part import GpuPart, Part
from latticescope.lattice.keys import exact_multipliers, hashed_multipliers
from latticescope.lattice.parts import CpuPart, merge
from latticescope.lattice.positions import Box, Positions
from latticescope.lattice.table import ABSENT, Table
from latticescope.lattice.transfer import Values
from latticescope.operators.stages import size_bytes

_POINTS_WORTH_A_THREAD = 4096


class Structure:
    """Built when first needed, so that a splat can share the pass that finds the vertices."""

    def __init__(self, positions: Positions, multipliers: np.ndarray, *, hashed: bool, keep: bool) -> None:
        self.multipliers, self.hashed = multipliers, hashed
        self.device = device_of(positions.features)
        self.parts = self._split(positions, keep)

    def _split(self, positions: Positions, keep: bool, table: Table | None = None) -> list[Part]:
        points = len(positions.features)
        if keep or self.device is not cpu:
            size = points * len(self.multipliers) * BYTES_PER_VERTEX_OF_A_POINT
            self.device.require_memory(size, f"A lattice of {points:,} points")
        if self.device is not cpu:
            return [GpuPart(positions, self.multipliers, table)]
        shares = cpu.split(points, _POINTS_WORTH_A_THREAD)
        return [CpuPart(positions, self.multipliers, share, keep, table) for share in shares]

    @cached_property
    def table(self) -> Table:
        threads = [part for part in self.parts if isinstance(part, CpuPart)]
        cpu.each(CpuPart.place, [part for part in threads if part.vertex_count is None])
        return merge(threads) if threads else self.parts[0].table

    @cached_property
    def vertex_count(self) -> int:
        first = self.parts[0]
        return first.vertex_count if isinstance(first, GpuPart) else self.table.size  # asking a GPU waits for it

    @cached_property
    def coordinates(self) -> np.ndarray:
        return confirm.record_coordinates(self.parts, self.vertex_count)

    @cached_property
    def neighbours(self) -> np.ndarray:
        neighbours = find_neighbours(self.table, self.vertex_count, self.multipliers)
        if self.hashed:
            confirm.drop_false_neighbours(neighbours, self.coordinates)
        return neighbours

    def parts_at(self, positions: Positions) -> list[Part]:
        """Other positions, which must lie in the widened box, placed among the vertices that exist."""
        parts = self._split(positions, keep=True, table=self.table)
        cpu.each(lambda part: part.place(), parts)
        if self.hashed:
            confirm.drop_impostors(parts, self.coordinates)
        return parts

    def splat(self, parts: list[Part], values: Values, width: int) -> np.ndarray:
        sums = cpu.each(lambda part: part.splat(values, width), parts)
        grid = self.device.zeros((self.vertex_count + 1, width), np.float32)
        for part, own in zip(parts, sums, strict=True):
            part.collect(own, grid)
        grid[ABSENT] = 0
        return grid

    def blur(self, grid: np.ndarray, *, transpose: bool = False) -> np.ndarray:
        return blur(grid, self.neighbours, transpose=transpose)

    def slice(
        self, parts: list[Part], grid: np.ndarray, out: Values, *, normalize: bool, only: range | None = None
    ) -> None:
        cpu.each(lambda part: part.slice(grid, normalize, out, only or part.points), parts)

    @property
    def nbytes(self) -> int:
        return size_bytes([*vars(self).values(), self.parts[0].positions])


def structure_of(positions: Positions, box: Box, *, keep: bool = True, hashed: bool = False) -> Structure:
    """With exact keys where `box` fits in them, unless `hashed`. Only exact keys can do without `keep`."""
    if not hashed and (multipliers := exact_multipliers(box)) is not None:
        return Structure(positions, multipliers, hashed=False, keep=keep)
    # Two of m vertices share a key about once in 2⁶⁴/m² attempts.
    attempts = (Structure(positions, hashed_multipliers(len(box.low), n), hashed=True, keep=True) for n in count())
    return next(each for each in attempts if not confirm.drop_impostors(each.parts, each.coordinates))
