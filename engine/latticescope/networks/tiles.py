"""Cut a large cloud into tiles that a network can hold.

Voxels, ground, sampling, lattices and pixels all belong to the whole cloud. A tile has a margin of them around its
core, so its core gets all but the same result as in one piece.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from latticescope.operators import checkpoint

TILE_NODES = 500_000  # the most in a core
_MARGIN_VOXELS, _MARGIN_SPACINGS = 48, 32  # whichever is wider


@dataclass(frozen=True, eq=False)
class Tile:
    rows: np.ndarray  # its nodes, ascending
    core: np.ndarray  # which of them it answers for; each node is in one core

    def answers_for(self, node: int) -> bool:
        row = self.rows.searchsorted(np.int32(node)) % len(self.rows)
        return bool(self.rows[row] == node and self.core[row])


def tiles_of(xyz: np.ndarray, spacing: float, most: int = TILE_NODES) -> list[Tile]:
    """`spacing` is the usual gap between points as seen from above."""
    whole = Tile(np.arange(len(xyz), dtype=np.int32), np.ones(len(xyz), bool))
    return list(_cut(xyz, whole, _margin(spacing), most))


def patch_around(xyz: np.ndarray, tile: Tile, node: int, spacing: float, stage: int) -> Tile:
    """The least part of a tile that answers for one node, as far as a stage of the encoder.

    A margin is enough for the first three. Each further stage sees twice as far.
    """
    rows, reach = tile.rows, _margin(spacing) * 2 ** max(stage - 2, 0)
    for axis in range(3):
        rows = rows[np.abs(xyz[:, axis].take(rows) - xyz[node, axis]) < reach]
    return Tile(rows, rows == node)


def _margin(spacing: float) -> float:
    return max(_MARGIN_VOXELS, _MARGIN_SPACINGS * spacing)


def _cut(xyz: np.ndarray, tile: Tile, margin: float, most: int) -> Iterator[Tile]:
    """Across the longest side, in proportion to the number of tiles that each part will need."""
    checkpoint()
    if (parts := -(-np.count_nonzero(tile.core) // most)) == 1:
        yield tile
        return
    along = max((xyz[:, axis].take(tile.rows) for axis in range(3)), key=lambda each: np.ptp(each[tile.core]))
    inside = along[tile.core]
    middle = np.partition(inside, place := len(inside) * (parts // 2) // parts)[place]
    low = along < middle if middle > inside.min() else along <= middle
    for own, near in (low, along < middle + margin), (~low, along > middle - margin):
        yield from _cut(xyz, Tile(tile.rows[near], (tile.core & own)[near]), margin, most)
