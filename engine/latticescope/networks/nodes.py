"""A cloud as a network sees it: the mean of each voxel, a *node*. Lengths are in voxel widths."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from latticescope.neighbours import Voxels, knn, voxels_of
from latticescope.neighbours.voxels import REACH
from latticescope.networks.relabel import withheld_of
from latticescope.networks.senses import senses_of
from latticescope.networks.settings import Description
from latticescope.networks.terrain import ground_level
from latticescope.operators import checkpoint, report
from latticescope.points.cloud import Cloud
from latticescope.points.units import metres_per_unit

_FLATTENING = np.array(
    [1, 1, 1 / 0.61803], np.float32
)  # voxels are lower than wide, to part the ground from what stands on it
_OFF_CENTRE = 0.00137  # keeps coordinates that were rounded to a grid off the voxels' faces
_DEEPEST = 2  # voxels under the ground's level
_CHUNK_POINTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Readings:
    """One row for each point or node."""

    xyz: np.ndarray  # (n, 3) float32
    ground: np.ndarray  # (n,) its level there
    senses: Mapping[str, np.ndarray]  # (n, c) for each that the cloud has

    def __len__(self) -> int:
        return len(self.xyz)

    @property
    def height(self) -> np.ndarray:
        return self.xyz[:, 2] - self.ground

    def take(self, rows: np.ndarray) -> "Readings":
        senses = {name: values.take(rows, axis=0) for name, values in self.senses.items()}
        return Readings(self.xyz.take(rows, axis=0), self.ground.take(rows), senses)

    def about(self, centre: np.ndarray) -> "Readings":
        return Readings(self.xyz - centre, self.ground - centre[2], self.senses)

    def averaged(self, voxels: Voxels) -> "Readings":
        senses = {name: voxels.means(values) for name, values in self.senses.items()}
        return Readings(voxels.means(self.xyz), voxels.means(self.ground[:, None])[:, 0], senses)


@dataclass(frozen=True, eq=False)
class Frame:
    """From `Cloud.cartesian` to voxels about its middle."""

    origin: np.ndarray  # (3,)
    voxel: np.ndarray  # (3,) a voxel's width, in the unit of each axis

    def to_voxels(self, xyz: np.ndarray) -> np.ndarray:
        local = np.empty(xyz.shape, np.float32)
        for start in range(0, len(xyz), _CHUNK_POINTS):
            near = (xyz[start : start + _CHUNK_POINTS] - self.origin).clip(-REACH * self.voxel, REACH * self.voxel)
            local[start : start + _CHUNK_POINTS] = near / self.voxel
        return local

    def to_cloud(self, xyz: np.ndarray) -> np.ndarray:
        return xyz * self.voxel + self.origin


@dataclass(frozen=True, eq=False)
class Survey:
    nodes: Readings  # in an order that follows from their places alone
    owners: np.ndarray  # (n,) int32: each point's node, or −1 for one that is not finite
    frame: Frame
    used: np.ndarray  # (n,) bool: the points that the nodes are made of

    def to_points(self, values: np.ndarray, missing: float = 0) -> np.ndarray:
        """(n, ...) from the nodes' (m, ...) values."""
        return np.concatenate([values, np.full_like(values[:1], missing)]).take(self.owners, axis=0)


def node_voxels(xyz: np.ndarray) -> Voxels:
    return voxels_of(xyz * _FLATTENING, 1, along_curve=True)


def survey_of(cloud: Cloud, description: Description) -> Survey:
    """Leaves out points that are withheld or not finite. A withheld one still has an owner: the nearest node."""
    report("Thinning the cloud", 0)
    sound, withheld = np.isfinite(cloud.cartesian), withheld_of(cloud)
    finite = np.ones(len(cloud), bool) if sound.all() else sound.all(axis=1)
    if not finite.any():
        raise ValueError("The cloud has no point with finite coordinates.")
    if not (used := finite & ~withheld).any():
        raise ValueError("Every point of the cloud is withheld.")
    kept = slice(None) if used.all() else np.flatnonzero(used)
    frame = _frame_of(cloud, cloud.cartesian[kept], description)
    local = frame.to_voxels(cloud.cartesian[kept])
    voxels = node_voxels(local)
    report("Thinning the cloud", 0.6)
    xyz, owners = voxels.means(local), np.full(len(cloud), -1, np.int32)
    owners[kept] = voxels.owners
    del local
    if (guests := finite & withheld).any():
        owners[guests] = knn(xyz, 1, queries=frame.to_voxels(cloud.cartesian[guests]))[0][:, 0]
    senses = {}
    for name, values in senses_of(cloud, kept, description.senses):
        checkpoint()
        senses[name] = voxels.means(values)
    report("Finding the ground", 0)
    ground = ground_level(xyz) if description.task == "segmentation" else np.full(len(xyz), xyz[:, 2].min())
    # With a false echo left under it, the ground would look like a roof.
    xyz[:, 2] = np.where(xyz[:, 2] < ground - _DEEPEST, ground, xyz[:, 2])
    return Survey(Readings(xyz, ground, senses), owners, frame, used)


def _frame_of(cloud: Cloud, xyz: np.ndarray, description: Description) -> Frame:
    """About the median, which neither strays nor the points' order can move."""
    middle = np.array([np.partition(column, len(xyz) // 2)[len(xyz) // 2] for column in xyz.T])
    if description.task == "classification":
        radius = np.sqrt(np.square(xyz - xyz.mean(axis=0)).sum(axis=1).mean()) or 1.0
        voxel = np.full(3, description.voxel_size * radius)
    else:
        voxel = description.voxel_size / metres_per_unit(cloud)
    return Frame(middle + _OFF_CENTRE * voxel, voxel)
