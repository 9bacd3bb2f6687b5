"""The spatial pyramid: the codes in each cell of a 1×1, a 2×2 and a 4×4 grid become one number for each atom."""

from __future__ import annotations

import numpy as np
import scipy
from numpy.typing import ArrayLike

from latticescope.coding.codes import require_choice

POOLINGS = ("max", "signed-max", "average")
GRIDS = (1, 2, 4)
FIRST_CELLS = (0, 1, 5)  # of each grid
CELLS = 21
_LEVEL_WEIGHTS = np.repeat([0.25, 0.25, 0.5], np.square(GRIDS))  # Lazebnik, Schmid and Ponce, 2006


def cells_of(places: np.ndarray) -> np.ndarray:
    """(3, n) each place's cell in each grid. Places are (x, y) from 0 to 1, and cells are numbered row by row."""
    sides = np.array(GRIDS)[:, None]
    across, down = ((places[:, axis] * sides).astype(int).clip(0, sides - 1) for axis in range(2))
    return np.array(FIRST_CELLS)[:, None] + down * sides + across


def pool(codes: ArrayLike | scipy.sparse.csr_array, places: ArrayLike, pooling: str = "max") -> np.ndarray:
    """(21, atoms). `max` takes magnitudes, as ScSPM does, and `signed-max` does not. An empty cell is 0.

    >>> pool([[0.5, -0.8], [0.2, 0.1]], [[0, 0], [1, 1]])[0].tolist()
    [0.5, 0.8]
    """
    require_choice("pooling", pooling, POOLINGS)
    sparse, places = scipy.sparse.csr_array(codes), np.asarray(places, float)
    if places.shape != (sparse.shape[0], 2):
        raise ValueError(f"places must be ({sparse.shape[0]}, 2), an x and a y for each code, not {places.shape}.")
    cells, atoms = cells_of(places), sparse.shape[1]
    sizes = np.bincount(cells.ravel(), minlength=CELLS)[:, None]
    slots, values = features_of(sparse, cells).ravel(), np.tile(sparse.data, len(GRIDS))
    if pooling == "average":
        pooled = np.bincount(slots, values, CELLS * atoms).reshape(CELLS, atoms) / np.maximum(sizes, 1)
        return pooled.astype(np.result_type(values, np.float32))
    pooled = np.zeros((CELLS, atoms), np.result_type(values, np.float32))
    if pooling == "signed-max":  # 0 takes part only where some code leaves the atom out
        pooled[(np.bincount(slots, minlength=pooled.size).reshape(CELLS, atoms) == sizes) & (sizes > 0)] = -np.inf
    np.maximum.at(pooled.reshape(-1), slots, np.abs(values) if pooling == "max" else values)
    return pooled


def features_of(codes: scipy.sparse.csr_array, cells: np.ndarray) -> np.ndarray:
    """(3, stored values) where each goes in the flattened pyramid."""
    return np.repeat(cells * codes.shape[1], np.diff(codes.indptr), axis=1) + codes.indices


def pyramid_vector(codes: scipy.sparse.csr_array, places: np.ndarray, pooling: str, kernel: str) -> np.ndarray:
    """(21·atoms,) of length 1 for a linear SVM. For intersection it is a histogram, weighted by level."""
    pooled = pool(codes, places, pooling)
    if kernel == "linear":
        size = np.sqrt(np.square(pooled).sum())
    else:
        counts = np.bincount(cells_of(places).ravel(), minlength=CELLS) if pooling == "average" else 1
        pooled *= (_LEVEL_WEIGHTS * counts)[:, None]
        size = np.abs(pooled).sum()
    return pooled.ravel() / (size or 1)
