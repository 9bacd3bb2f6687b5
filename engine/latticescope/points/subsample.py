"""Thin a cloud on a grid of voxels, into a form that has no origin and no unit."""

import math
from dataclasses import dataclass

import numpy as np

from latticescope.backend import cpu
from latticescope.neighbours import Voxels, knn, voxels_of
from latticescope.neighbours.voxels import REACH
from latticescope.operators import report
from latticescope.points.cloud import Cloud
from latticescope.points.units import metres_per_unit

# The nodes allowed for so many points: at first what a stroke can relabel between two frames, at last a tenth.
_POINTS, _NODES = (350e3, 1e6, 1e7, 1e10), (45e3, 250e3, 1e6, 1e9)
_TRIAL_POINTS = 4096
_FINEST = 0.61803  # in point spacings. No round number, or a regular grid of points would lie on voxels' faces
_STEPS_A_SPACING = 1024  # rounding to these hides the last bits, in which a moved cloud differs
_CHUNK_POINTS = 1 << 16


@dataclass(frozen=True, eq=False)
class Subsample:
    """A *node* is the mean of the points in one voxel."""

    xyz: np.ndarray  # (m, 3) float32, in voxels from the middle of the cloud
    voxel_size: float  # in the cloud's own horizontal unit
    owners: np.ndarray  # (n,) int32: each point's node, or −1 if the point is not finite
    sizes: np.ndarray  # (m,) float32: how many points each node stands for
    rgb: np.ndarray  # (m, 3), or (m, 0) if the cloud has no colour
    echoes: np.ndarray  # (m, 0 to 3) in 0..1: intensity's rank, whether a pulse returned again, and whether it went on
    echo_fields: tuple[str, ...]  # the field that each of those is from

    def __len__(self) -> int:
        return len(self.xyz)

    def to_points(self, values: np.ndarray, missing: float) -> np.ndarray:
        """(n,) from the nodes' (m,) `values`. A point that is not finite gets `missing`."""
        table, out = np.append(values, values.dtype.type(missing)), np.empty(len(self.owners), values.dtype)
        # In chunks, or `take` would first widen every index.
        cpu.each(lambda rows: table.take(self.owners[rows], out=out[rows], mode="wrap"), _chunks(len(out)))
        return out


def subsample(cloud: Cloud, voxel_metres: float | None = None) -> Subsample:
    """By default on the finest grid, down to the points' own spacing, that leaves few enough nodes to work on."""
    report("Thinning the cloud", 0)
    kept, local, spacing = in_spacings(cloud)
    if voxel_metres is None:
        voxels, size = _voxels_within(local, int(np.interp(len(local), _POINTS, _NODES)))
    else:
        size = voxel_metres / metres_per_unit(cloud)[0] / spacing
        voxels = voxels_of(local, size)
    owners = np.full(len(cloud), -1, np.int32)
    owners[kept] = voxels.owners
    rgb = np.empty((voxels.count, 0), np.float32) if cloud.rgb is None else voxels.means(cloud.rgb[kept])
    nodes = voxels.means(local) / np.float32(size)
    sizes = np.bincount(voxels.owners).astype(np.float32)
    echoes, fields = _echoes(cloud)
    echoes = voxels.means(echoes[kept])
    if "intensity" in fields:  # since every scanner has its own scale, and a few glints would use it all up
        echoes[:, 0] = _ranks(echoes[:, 0])
    return Subsample(nodes, spacing * size, owners, sizes, rgb, echoes, fields)


def in_spacings(cloud: Cloud) -> tuple[np.ndarray | slice, np.ndarray, float]:
    """The finite rows; their float32 places, in spacings from the middle; and the spacing, in the horizontal unit."""
    kept, stretch = finite_rows(cloud.xyz), stretch_of(cloud)
    xyz = cloud.cartesian[kept] if stretch[2] == 1 else cloud.cartesian[kept] * stretch
    if not len(xyz):
        raise ValueError("The cloud has no point with finite coordinates.")
    middle, spacing = _middle_and_spacing(xyz)
    local = np.empty(xyz.shape, np.float32)

    def convert(rows: slice) -> None:
        near = (xyz[rows] - middle).clip(-REACH * spacing, REACH * spacing)
        local[rows] = np.rint(near * (_STEPS_A_SPACING / spacing)) / _STEPS_A_SPACING

    cpu.each(convert, _chunks(len(xyz)))
    return kept, local, spacing


def stretch_of(cloud: Cloud) -> np.ndarray:
    """(3,) the factors that put `Cloud.cartesian` in its horizontal unit. Some surveys mix feet and metres."""
    metres = metres_per_unit(cloud)
    return metres / metres[0]


def _chunks(count: int) -> list[slice]:
    return [slice(start, start + _CHUNK_POINTS) for start in range(0, count, _CHUNK_POINTS)]


def finite_rows(xyz: np.ndarray) -> np.ndarray | slice:
    finite = np.isfinite(xyz)
    return slice(None) if finite.all() else finite.all(axis=1)


def _middle_and_spacing(xyz: np.ndarray) -> tuple[np.ndarray, float]:
    """Medians over some of the points, so that neither strays nor duplicates matter."""
    chosen = np.random.default_rng(0).choice(len(xyz), min(len(xyz), _TRIAL_POINTS), replace=False)
    middle = np.quantile(xyz[chosen], 0.5, axis=0, method="lower")
    distinct = np.unique((xyz[chosen] - middle).clip(-1e100, 1e100), axis=0)
    if len(distinct) == 1:
        return middle, 1.0
    others = min(len(distinct) - 1, 4)
    reach = float(np.quantile(knn(distinct, others + 1)[1][:, -1], 0.5, method="lower"))
    # On a surface, each of the others has a share of a disc, and the points left out lie between them.
    return middle, reach * math.sqrt(math.pi / others * len(chosen) / len(xyz)) or 1.0


def _voxels_within(xyz: np.ndarray, most: int) -> tuple[Voxels, float]:
    size = _FINEST * max(1, math.sqrt(len(xyz) / most))
    while (voxels := voxels_of(xyz, size)).count > most:
        report("Thinning the cloud", most / voxels.count)
        size *= 1.04 * math.sqrt(voxels.count / most)
    return voxels, size


def _echoes(cloud: Cloud) -> tuple[np.ndarray, tuple[str, ...]]:
    """What a laser records beside position. No other field is read, since any may hold the answer."""
    intensity, number, count = (
        field if (field := cloud.fields.get(name)) is not None and field.ndim == 1 else None
        for name in ("intensity", "return_number", "number_of_returns")
    )
    columns = {}
    if intensity is not None:
        columns["intensity"] = np.nan_to_num(intensity, posinf=0, neginf=0).clip(None, np.float64(1e30))
    if count is not None:
        columns["number_of_returns"] = count > 1
        if number is not None:
            columns["return_number"] = number < count
    echoes = np.empty((len(cloud), len(columns)), np.float32)
    for place, column in enumerate(columns.values()):
        echoes[:, place] = column
    return echoes, tuple(columns)


def _ranks(values: np.ndarray) -> np.ndarray:
    """The share of the values that are smaller, to the nearest 1/64."""
    return np.quantile(values[:: len(values) // 20_000 + 1], np.arange(64) / 64).searchsorted(values) / 64
