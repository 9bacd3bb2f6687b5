"""`trace_filter`: the filter with every stage kept, and the mass that it loses to absent vertices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from latticescope.lattice.basis import blur_neighbours
from latticescope.lattice.grids import VertexGrid, checked_rows

BLUR_SHARE = 0.25  # of a vertex's value, which each blur passes to each of two neighbours


class Leak(NamedTuple):
    """What one blur direction passes to vertices that do not exist."""

    vertices: np.ndarray  # (k, d+1)
    mass: np.ndarray  # (k,)


class Trace(NamedTuple):
    """The last channel of `sums` and `sliced` is the homogeneous coordinate, or mass."""

    grid: VertexGrid
    sums: np.ndarray  # (d+2, m+1, c+1) grids, after the splat and after each blur
    leaks: list[Leak]  # by direction
    sliced: np.ndarray  # (n, c+1)
    result: np.ndarray  # (n, c), as `Lattice.filter` gives


def trace_filter(positions: ArrayLike, values: ArrayLike) -> Trace:
    """Filter (n, c) or (n,) `values` at (n, d) `positions`, which are already divided by σ."""
    grid = VertexGrid(positions)
    rows = checked_rows(values, grid.lattice.point_count)
    sums, leaks = [grid.splat(np.column_stack([rows, np.ones(len(rows))]))], []
    for direction, neighbours in enumerate(blur_neighbours(grid.vertices).swapaxes(0, 1)):
        leaks.append(_leak(grid, neighbours, sums[-1][1:, -1]))
        sums.append(grid.blur(sums[-1], direction))
    sliced = grid.slice(sums[-1])
    return Trace(grid, np.array(sums), leaks, sliced, sliced[:, :-1] / sliced[:, -1:])


def _leak(grid: VertexGrid, neighbours: np.ndarray, mass: np.ndarray) -> Leak:
    side, source = np.nonzero(grid.rows_of(neighbours) == 0)
    vertices, target = np.unique(neighbours[side, source], axis=0, return_inverse=True)
    return Leak(vertices, np.bincount(target, BLUR_SHARE * mass[source]))
