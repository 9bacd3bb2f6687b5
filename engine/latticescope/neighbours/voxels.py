"""Group points by the cube of a grid that each lies in."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu, kernel, pool
from latticescope.backend.devices import device_of
from latticescope.operators.arrays import as_numbers, read_only, require_finite

_BITS = 21  # of a key, for each axis
REACH = (1 << _BITS - 1) - 1  # in voxels from the origin; points beyond it count as being at the edge
_EMPTY = -1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴/φ, which scatters neighbouring keys


@dataclass(frozen=True, eq=False)
class Voxels:
    """The voxels that hold a point."""

    owners: np.ndarray  # (n,) int32: each point's voxel
    count: int

    def means(self, values: np.ndarray) -> np.ndarray:
        """(count, c) float32: the mean of (n, c) `values` in each voxel."""
        sums = np.zeros((self.count, values.shape[1] + 1))
        cpu.compiled(_add_up)(0, len(values), read_only(self.owners, np.int32), read_only(values, np.float32), sums)
        return (sums[:, :-1] / sums[:, -1:]).astype(np.float32)


def voxels_of(xyz: np.ndarray, size: float, *, along_curve: bool = False) -> Voxels:
    """The voxels of finite (n, 3) points near the origin, which is the centre of one.

    They are numbered in the order of their first points, or `along_curve`: in Morton's order, which the points'
    order does not affect, and which keeps neighbours close in memory.
    """
    keys, owners = pool.empty((len(xyz),), np.int64), pool.empty((len(xyz),), np.int32)
    cpu.launch(_voxel_keys, len(xyz), read_only(xyz, np.float32), 1 / float(size), keys, grain=1 << 15)
    bits = (len(xyz) * 5 // 4).bit_length()
    table = pool.empty((1 << bits,), np.int32)
    table.fill(_EMPTY)
    count = cpu.compiled(_number_keys)(0, len(xyz), keys, table, 64 - bits, owners)
    if not along_curve:
        return Voxels(owners, count)
    cpu.launch(_interleave, count, keys)
    places = np.empty(count, np.int32)
    places[keys[:count].argsort()] = np.arange(count, dtype=np.int32)
    return Voxels(places.take(owners), count)


def voxel_sample(points: ArrayLike, size: float) -> np.ndarray:
    """The index of one of (n, 3) `points` in each cube of edge `size`: the nearest to the mean of those in it.

    The points that are chosen, and their order, do not depend on the order in which they are given.

    >>> voxel_sample([[0, 0, 0], [0.1, 0, 0], [0.3, 0, 0], [5, 0, 0]], 1).tolist()
    [1, 3]
    """
    given = as_numbers(points, "points")
    if given.ndim != 2 or given.shape[1] != 3 or not len(given):
        raise ValueError(f"points must be (n, 3) with n of at least 1, not {given.shape}.")
    require_finite(given, "points")
    if not 0 < size < np.inf:
        raise ValueError(f"size must be a positive number, not {size!r}.")
    local = (given - given.min(axis=0).astype(np.float64)) / size - 0.5  # the grid begins at the lowest corner
    if local.max() > REACH:
        raise ValueError(f"The points span over {REACH:,} voxels of {size:g}. Use a larger size.")
    voxels = voxels_of(local, 1, along_curve=True)
    away = np.square(local - voxels.means(local)[voxels.owners]).sum(axis=1)
    least = np.full(voxels.count, np.inf)
    np.minimum.at(least, voxels.owners, away)
    nearest = np.flatnonzero(away == least[voxels.owners])
    nearest = nearest[np.lexsort((*local[nearest].T, voxels.owners[nearest]))]
    return device_of(points).put(nearest[np.diff(voxels.owners[nearest], prepend=-1) > 0].astype(np.int32))


@kernel
def _interleave(start: int, stop: int, keys: np.ndarray) -> None:
    for voxel in range(np.uint32(start), np.uint32(stop)):
        key, code = keys[voxel], 0
        for bit in range(_BITS):
            for axis in range(3):
                code |= (key >> (axis * _BITS + bit) & 1) << (3 * bit + axis)
        keys[voxel] = code


@kernel
def _voxel_keys(start: int, stop: int, xyz: np.ndarray, voxels_per_unit: float, keys: np.ndarray) -> None:
    for point in range(np.uint32(start), np.uint32(stop)):
        key = 0
        for axis in range(3):
            place = min(max(xyz[point, axis] * voxels_per_unit, -REACH), REACH)
            key = key << _BITS | int(place + REACH + 0.5)
        keys[point] = key


@kernel
def _number_keys(start: int, stop: int, keys: np.ndarray, table: np.ndarray, shift: int, owners: np.ndarray) -> int:
    """Number the distinct keys through an open-addressed table. They gather at the front of `keys`."""
    count = 0
    for point in range(start, stop):
        key = keys[point]
        slot = np.int64(np.uint64(key) * _GOLDEN >> np.uint64(shift))
        while table[slot] != _EMPTY and keys[table[slot]] != key:
            slot = (slot + 1) & (len(table) - 1)
        if table[slot] == _EMPTY:
            table[slot], keys[count] = count, key
            count += 1
        owners[point] = table[slot]
    return count


@kernel
def _add_up(start: int, stop: int, owners: np.ndarray, values: np.ndarray, sums: np.ndarray) -> None:
    """The last column of `sums` counts the points."""
    for point in range(start, stop):
        for column in range(values.shape[1]):
            sums[owners[point], column] += values[point, column]
        sums[owners[point], values.shape[1]] += 1
