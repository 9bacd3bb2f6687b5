"""The level of the ground under each point, on plains and on hillsides. Lengths are in voxels."""

import numpy as np
import scipy

from latticescope.neighbours import knn
from latticescope.operators import checkpoint
from latticescope.points.ground import Columns, height_above_ground

_TREND_CELL = 12.0
_WIDEST_OBJECT_CELLS = 7
_STEEP = 0.2  # rise over run
_MOST_CELLS = 4_000_000
_COMPANIONS = 4
_ISOLATED = 2.5  # times the usual distance to the last companion
_FLOOR_CELLS = 7
_DEEPEST_DIP = 1.0  # times that distance too


def ground_level(xyz: np.ndarray) -> np.ndarray:
    """(n,) float32. False echoes from under the ground have no say in it."""
    lifted = xyz.copy()
    lifted[_false_echoes(xyz), 2] = xyz[:, 2].max()  # leaving them out would shift the raster under every other point
    checkpoint()
    return _level_under(lifted)


def _false_echoes(xyz: np.ndarray) -> np.ndarray:
    """(n,) bool: well below every point nearby that is not isolated.

    Isolation alone is not enough, since the few returns from the ground under a crown are isolated too.
    """
    reach = knn(xyz, min(_COMPANIONS + 1, len(xyz)))[1][:, -1]
    columns, usual = Columns(xyz), np.median(reach)
    lowest = columns.lowest(np.where(reach > _ISOLATED * usual, np.inf, xyz[:, 2]))
    floor = columns.at_points(scipy.ndimage.minimum_filter(lowest, _FLOOR_CELLS))
    return (xyz[:, 2] < floor - _DEEPEST_DIP * usual) & np.isfinite(floor)


def _level_under(xyz: np.ndarray) -> np.ndarray:
    """`height_above_ground` takes a steep slope for a wall, so such slopes are levelled for it."""
    columns = Columns(xyz)
    height = height_above_ground(xyz, columns)
    checkpoint()
    trend, steep = _trend(xyz)
    if steep.any():
        levelled = xyz.copy()
        levelled[:, 2] -= trend
        on_slope = height_above_ground(levelled, columns)
        height = np.where(steep & (np.abs(on_slope) < np.abs(height)), on_slope, height)
    return (xyz[:, 2] - height).astype(np.float32)


def _trend(xyz: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each point: a smooth surface under the trees and houses, and whether it is steep nearby."""
    low, high = xyz[:, :2].min(axis=0), xyz[:, :2].max(axis=0)
    cell = max(_TREND_CELL, float((high - low).max()) / _MOST_CELLS**0.5)
    places = ((xyz[:, :2] - low) / np.float32(cell)).T
    cells = tuple(places.astype(np.int32))
    lowest = np.full([each.max() + 1 for each in cells], np.inf, np.float32)
    np.minimum.at(lowest.reshape(-1), np.ravel_multi_index(cells, lowest.shape), xyz[:, 2])
    nearest = scipy.ndimage.distance_transform_edt(np.isinf(lowest), return_distances=False, return_indices=True)
    margin = _WIDEST_OBJECT_CELLS
    opened = scipy.ndimage.grey_opening(np.pad(lowest[tuple(nearest)], margin, "edge"), _WIDEST_OBJECT_CELLS)
    surface = scipy.ndimage.gaussian_filter(opened, 0.7)
    steep = scipy.ndimage.maximum_filter(np.hypot(*np.gradient(surface)) > _STEEP * cell, _WIDEST_OBJECT_CELLS)
    trend = scipy.ndimage.map_coordinates(surface, places + np.float32(margin - 0.5), order=1)
    return trend, steep[margin:, margin:][cells]
