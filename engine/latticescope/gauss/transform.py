"""`gauss_transform`: one sum, and six ways to it."""

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of
from latticescope.gauss.costs import METHODS, cheapest
from latticescope.gauss.method import EFFORT, USUAL_EFFORT
from latticescope.gauss.points import Points
from latticescope.lattice.grids import checked_rows
from latticescope.operators.arrays import read_only

_LARGEST_VALUE = 1e25  # sums over many points must fit in float32


def gauss_transform(
    positions: ArrayLike, values: ArrayLike, *, method: str = "auto", effort: int = USUAL_EFFORT
) -> np.ndarray:
    """Each point's mean of `values`, weighted by exp(−‖p_i − p_j‖²/2), as float32 in the form of `values`.

    positions: (n, d), already divided by σ, with d from 1 to 20.
    values: (n, c) or (n,).
    method: "exact", "fgt", "grid", "ifgt", "kdtree" or "lattice". "auto" takes the one that a cost model expects
        to be fastest, which for the same input is the same on every run.
    effort: from 1 to 5. Raising it makes every method but the lattice more accurate, and slower.

    The answer is on the GPU if either array is. Only "exact" and "lattice" also work there. A method that would
    need more memory than is free raises `ValueError` before it allocates.

    >>> gauss_transform([[0.0], [0.0], [9.0]], [1, 3, 7], method="exact").round(3).tolist()
    [2.0, 2.0, 7.0]
    """
    if method not in ("auto", *METHODS):
        raise ValueError(f"method must be 'auto' or one of {', '.join(map(repr, METHODS))}, not {method!r}.")
    effort, home = int(EFFORT.check(effort)), device_of(positions, values)
    points = Points(positions, home if method == "auto" or METHODS[method].runs_on_gpu else cpu)
    rows = summable_rows(values, points.count, points.device)
    chosen = cheapest(points, rows.shape[1], effort) if method == "auto" else METHODS[method](points, effort)
    return home.put(chosen.filter(rows)).reshape(tuple(np.shape(values)))


def summable_rows(values: ArrayLike, count: int, device: Device = cpu) -> np.ndarray:
    """Read-only (n, c) float32."""
    rows = checked_rows(values, count, device)
    if (largest := max(-float(rows.min()), float(rows.max()))) > _LARGEST_VALUE:
        raise ValueError(f"values reach {largest:.3g}, too large to sum in float32. Scale them down.")
    return read_only(rows, np.float32)
