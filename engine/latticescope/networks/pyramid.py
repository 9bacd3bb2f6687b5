"""The Point Transformer's geometry: the points of each stage, and their neighbours in it and next to it."""

from typing import Any, NamedTuple

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.neighbours import farthest_points, knn, voxels_of
from latticescope.networks.links import Links, converted

RATE = 4
POOLED = 16  # finer points under each maximum
_INTERPOLATED = 3
_PATCH_VOXELS, _DENSE_SPACING = 16, 1.2


class Stage(NamedTuple):
    number: int
    xyz: Any  # (n, 3)
    neighbours: Links  # within the stage, nearest first
    finer: Links | None  # from the stage before, for the transition down
    coarser: Links | None  # from the stage after, with weights, for the transition up


class Pyramid(NamedTuple):
    stages: tuple[Stage, ...]
    mean: Links  # from the deepest stage to its cloud
    clouds: Links  # and back


def stage_sizes(count: int, stages: int) -> list[int]:
    return [max(count // RATE**stage, 1) for stage in range(stages)]


def stretch_of(xyz: np.ndarray) -> float:
    """What a sparse cloud's nodes are divided by, so that their offsets are of the size that a dense one's have."""
    patches = voxels_of(xyz * np.array([1, 1, 0], np.float32), _PATCH_VOXELS)
    spacing = _PATCH_VOXELS / np.sqrt(np.median(np.bincount(patches.owners)[patches.owners]))
    return max(float(spacing) / _DENSE_SPACING, 1.0)


def sampling_ranks(xyz: np.ndarray) -> np.ndarray:
    """(n,) when farthest-point sampling picks each point, or n if not among the first quarter.

    One run serves every stage, since sampling the first picks again would pick them in the same order.
    """
    picks, ranks = farthest_points(xyz, stage_sizes(len(xyz), 2)[1]), np.full(len(xyz), len(xyz), np.int32)
    ranks[picks] = np.arange(len(picks), dtype=np.int32)
    return ranks


def stage_members(ranks: np.ndarray, total: int, stages: int) -> list[np.ndarray]:
    """The rows that each stage keeps, of some of a cloud's `total` points. It keeps at least one."""
    first = np.array([ranks.argmin()])
    later = [np.flatnonzero(ranks < size) for size in stage_sizes(total, stages)[1:]]
    return [np.arange(len(ranks)), *(rows if len(rows) else first for rows in later)]


def pyramid_of(xyz: np.ndarray, members: list[np.ndarray], neighbours: np.ndarray) -> Pyramid:
    """On the device of `xyz`. `neighbours` are the first stage's, and the others get as many."""
    device = device_of(xyz)
    points = [xyz, *(xyz.take(device.put(rows), axis=0) for rows in members[1:])]
    nearest = [neighbours, *(knn(each, min(neighbours.shape[1], len(each)))[0] for each in points[1:])]
    stages = []
    for number, own in enumerate(points):
        finer = coarser = None
        if number:
            kept = device.put(members[number - 1].searchsorted(members[number]))
            finer = Links(_first(nearest[number - 1].take(kept, axis=0), POOLED), len(points[number - 1]))
        if number + 1 < len(points):
            coarser = interpolation(points[number + 1], own)
        stages.append(Stage(number, own, Links(nearest[number], len(own)), finer, coarser))
    count = len(points[-1])
    mean = Links(np.arange(count, dtype=np.int32)[None], count, np.full((1, count), 1 / count, np.float32))
    clouds = Links(np.zeros((count, 1), np.int32), 1, np.ones((count, 1), np.float32))
    return Pyramid(tuple(stages), *(converted(each, device.put) for each in (mean, clouds)))


def interpolation(coarse: np.ndarray, fine: np.ndarray) -> Links:
    """From each fine point's three nearest coarse ones, by inverse distance."""
    indices, distances = knn(coarse, min(_INTERPOLATED, len(coarse)), queries=fine)
    weights = 1 / (distances.astype(np.float32, copy=False) + np.float32(1e-8))
    weights /= weights @ device_of(fine).xp.ones((weights.shape[1], 1), np.float32)
    return Links(indices, len(coarse), weights)


def _first(indices: np.ndarray, count: int) -> np.ndarray:
    return device_of(indices).xp.ascontiguousarray(indices[:, :count])
