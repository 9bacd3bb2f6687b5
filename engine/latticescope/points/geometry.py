"""The local geometry of a thinned cloud, at several scales."""

from dataclasses import dataclass

import numpy as np

from latticescope.neighbours import knn, voxels_of
from latticescope.operators import report
from latticescope.points.ground import Columns, height_above_ground, upright_rotation
from latticescope.points.shapes import Shapes, local_shapes

_FEW_NEIGHBOURS, _NEIGHBOURS = 10, 24
SCALE_VOXELS = (
    1,
    1,
    3,
    9,
)  # the grid of each scale: a wider neighbourhood is as many neighbours, on a coarser one
_STEP = "Measuring local geometry"


@dataclass(frozen=True, eq=False)
class Geometry:
    """One row for each point, in the unit of the points, and turned so that z is up."""

    xyz: np.ndarray  # (m, 3)
    neighbours: np.ndarray  # (m, k) nearest first, without the point itself unless it is alone
    scales: tuple[Shapes, ...]  # from the narrowest neighbourhood to the widest
    height: np.ndarray  # (m,) above the ground
    depth: np.ndarray  # (m,) below the top of the point's column


def local_geometry(xyz: np.ndarray) -> Geometry:
    """Of (m, 3) float32 points near the origin and about 1 apart, as a `Subsample` holds them."""
    report(_STEP, 0)
    neighbours = knn(xyz, min(len(xyz), _NEIGHBOURS))[0]
    report(_STEP, 0.4)
    xyz = xyz @ upright_rotation(xyz, local_shapes(xyz, neighbours)).T
    scales = [local_shapes(xyz, neighbours[:, :count]) for count in (_FEW_NEIGHBOURS, _NEIGHBOURS)]
    report(_STEP, 0.6)
    scales += [_wider_shapes(xyz, size) for size in SCALE_VOXELS[len(scales) :]]
    report(_STEP, 0.8)
    columns = Columns(xyz)
    depth = -columns.at_points(columns.lowest(-xyz[:, 2])) - xyz[:, 2]
    others = np.ascontiguousarray(neighbours[:, 1:] if len(xyz) > 1 else neighbours)
    return Geometry(xyz, others, tuple(scales), height_above_ground(xyz, columns), depth)


def _wider_shapes(xyz: np.ndarray, voxel_size: float) -> Shapes:
    voxels = voxels_of(xyz, voxel_size)
    centres = voxels.means(xyz)
    shapes = local_shapes(centres, knn(centres, min(voxels.count, _NEIGHBOURS))[0])
    deviations, normals, middles = (
        each.take(voxels.owners, axis=0) for each in (shapes.deviations, shapes.normals, centres + shapes.offsets)
    )
    return Shapes(deviations, normals, middles - xyz)
