"""Which way is up, and how high each point is above the ground. Lengths are in voxels."""

import math

import numpy as np

from latticescope.backend import cpu, kernel
from latticescope.neighbours import components, knn
from latticescope.points.shapes import Shapes

_PARALLEL = math.cos(math.radians(12))
_NEARLY_LEVEL = math.cos(math.radians(20))
_CELL = 3.0
_MOST_CELLS_A_POINT = 8
_GENTLE_SLOPE, _STEEPEST_SLOPE = 0.15, 0.4  # rise over run
_GROUND_TOLERANCE = 0.5
_DEEPEST_PIT = 2.0
_MOSTLY = 0.7


def upright_rotation(xyz: np.ndarray, shapes: Shapes) -> np.ndarray:
    """(3, 3) whose rows are new axes, the last of them up.

    Scanners keep z up, and so does this, unless hardly a surface is level. A depth camera's points are in its
    own frame: there, up is from the commonest plane towards the side that holds more points.
    """
    step = len(xyz) // 2048 + 1
    flat = shapes.scattering[::step] <= np.median(shapes.scattering[::step])
    points, normals = xyz[::step], shapes.normals[::step][flat]
    parallel = np.abs(normals[::4] @ normals.T) > _PARALLEL
    commonest = parallel[parallel.sum(axis=1).argmax()]
    if np.count_nonzero(normals[:, 2] > _NEARLY_LEVEL) >= commonest.sum() / 5:
        return np.eye(3, dtype=np.float32)
    axes = np.linalg.eigh(normals[commonest].T @ normals[commonest])[1].T
    heights = points @ axes[2]
    low, high = np.quantile(heights - np.median(heights[flat][commonest]), [0.05, 0.95])
    return axes if high >= -low else -axes


class Columns:
    """The points seen from above, in a raster of square cells."""

    def __init__(self, xyz: np.ndarray) -> None:
        low, high = np.quantile(xyz[:: len(xyz) // 20_000 + 1, :2], [0.001, 0.999], axis=0)  # strays join the edge
        most = _MOST_CELLS_A_POINT * len(xyz)
        self.size = max(_CELL, math.sqrt(np.prod(high - low) / most), (high - low).max() / most)
        rows, columns = ((xyz[:, :2].clip(low, high) - low) / self.size).astype(np.intp).T
        self.shape = rows.max() + 1, columns.max() + 1
        self.cells = rows * self.shape[1] + columns

    def lowest(self, values: np.ndarray) -> np.ndarray:
        """The raster of each cell's smallest value. An empty cell's is infinite."""
        raster = np.full(self.shape, np.inf, np.float32)
        np.minimum.at(raster.reshape(-1), self.cells, values)
        return raster

    def under_cones(self, raster: np.ndarray, slope: float) -> np.ndarray:
        """The highest surface that is nowhere above `raster`, and nowhere steeper than `slope`."""
        surface = np.pad(raster, 1, constant_values=np.inf)
        cpu.compiled(_lower_to_cones)(1, len(surface) - 1, surface, np.float32(slope * self.size))
        return surface[1:-1, 1:-1]

    def at_points(self, raster: np.ndarray) -> np.ndarray:
        return raster.reshape(-1)[self.cells]


def height_above_ground(xyz: np.ndarray, columns: Columns) -> np.ndarray:
    """(n,) above the ground points that are nearest as seen from above."""
    ground = _ground_points(xyz, columns)
    nearest, distances = knn(ground[:, :2], min(len(ground), 4), queries=xyz[:, :2])
    weights = 1 / (np.square(distances, dtype=np.float32) + 1)
    return xyz[:, 2] - np.einsum("nk,nk->n", weights, ground[:, 2][nearest]) / np.einsum("nk->n", weights)


def _ground_points(xyz: np.ndarray, columns: Columns) -> np.ndarray:
    """Of each cell's lowest point, those on the ground.

    They are joined into surfaces that can be walked without a step. A surface is ground if the steps at its
    edge lead mostly up, unlike a roof's, and it has a point with no other well below it for its distance
    (Vosselman 2000). So is one that is made mostly of such points, like a field whose only steps lead into a ditch.
    """
    lowest = _without_pits(columns.lowest(xyz[:, 2]))
    bottoms = xyz[:, 2] == columns.at_points(lowest)
    points, floor = xyz[bottoms], columns.at_points(columns.under_cones(lowest, _GENTLE_SLOPE))[bottoms]
    around, runs = knn(points[:, :2], min(len(points), 7))
    rises = points[:, 2][around] - points[:, 2:]
    walkable = np.abs(rises) <= _STEEPEST_SLOPE * np.minimum(runs, columns.size)
    surfaces = components(around, walkable)
    steps_up = np.bincount(surfaces, np.where(walkable, 0, np.sign(rises)).sum(axis=1))
    low_points = np.bincount(surfaces, points[:, 2] <= floor + _GROUND_TOLERANCE)
    on_ground = (((steps_up >= 0) & (low_points > 0)) | (low_points > _MOSTLY * np.bincount(surfaces)))[surfaces]
    on_ground[points[:, 2].argmin()] = True
    return points[on_ground]


def _without_pits(lowest: np.ndarray) -> np.ndarray:
    """Empty the cells far below all but one of those around: false echoes, which drag the ground down."""
    padded = np.pad(lowest, 2, constant_values=np.inf)
    first = second = np.full_like(lowest, np.inf)
    for row, column in np.ndindex(5, 5):
        if (row, column) != (2, 2):
            other = padded[row : row + lowest.shape[0], column : column + lowest.shape[1]]
            first, second = np.minimum(first, other), np.minimum(second, np.maximum(first, other))
    pits = (lowest + _DEEPEST_PIT < second) & np.isfinite(second)
    return np.where(pits, np.inf, lowest)


@kernel
def _lower_to_cones(start: int, stop: int, surface: np.ndarray, rise: float) -> None:
    """A chamfer distance transform: a sweep down and one back up, each taking from the cells behind it."""
    width, diagonal_rise = surface.shape[1], rise * np.float32(math.sqrt(2))
    for step in (1, -1):
        for row in range(start, stop) if step > 0 else range(stop - 1, start - 1, -1):
            for column in range(1, width - 1) if step > 0 else range(width - 2, 0, -1):
                beside = min(surface[row, column - step], surface[row - step, column]) + rise
                across = min(surface[row - step, column - 1], surface[row - step, column + 1]) + diagonal_rise
                surface[row, column] = min(surface[row, column], beside, across)
