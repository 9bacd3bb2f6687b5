"""The fast Gauss transform (Greengard and Strain 1991), and the improved one (Yang et al. 2003).

Both sum each cell's points into a series about their mean. They differ in their cells and in their terms.
"""

import math
from abc import abstractmethod
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from latticescope.backend import cpu
from latticescope.gauss.kernels import series as kernels
from latticescope.gauss.kernels.series import CHANNELS_AT_ONCE, Members, Series
from latticescope.gauss.kernels.window import Window
from latticescope.gauss.method import Method, columns_of, in_parts, means_of, packs, require_room, slots_for, window_of
from latticescope.neighbours.farthest import covering_points
from latticescope.neighbours.search import Found, search_trees
from latticescope.neighbours.tree import build_tree
from latticescope.operators.arrays import read_only


class Setting(NamedTuple):
    size: float  # in σ: a box's side, or a cluster's radius
    order: int  # odd, since the series then gives no negative weight
    tolerance: float  # of the window


class Cells(NamedTuple):
    window: Window  # over the centres, which are numbered by their slots in its tree
    members: Members
    order: np.ndarray  # (n,) the row that each member came from


class Expansion(Method):
    settings: ClassVar[tuple[Setting, ...]]  # by effort
    is_hermite: ClassVar[bool]

    @property
    def setting(self) -> Setting:
        return self.settings[self.effort - 1]

    @property
    def term_count(self) -> int:
        order, dimensions = self.setting.order, self.points.dimensions
        return order**dimensions if self.is_hermite else math.comb(order - 1 + dimensions, dimensions)

    @property
    @abstractmethod
    def labels(self) -> np.ndarray:
        """(n,) each point's cell, from 0, with no cell empty."""

    @cached_property
    def cells(self) -> Cells:
        near, labels = self.points.near, self.labels.astype(np.uint32)
        counts = np.bincount(labels)
        totals = np.zeros((len(counts), near.shape[1]))
        cpu.compiled(kernels.add_by_cell)(0, len(near), labels, near, totals)
        tree = build_tree(read_only(totals / counts[:, None], near.dtype))
        names = tree.names[: tree.size]
        starts, places, order = np.r_[0, counts[names].cumsum()], np.empty_like(counts), np.empty(len(near), np.int32)
        places[names] = starts[:-1]
        cpu.compiled(kernels.sort_by_cell)(0, len(near), labels, places, order)
        members = Members(columns_of(near, order, near.shape[1]), starts)
        return Cells(window_of(tree, len(near), self.setting.tolerance), members, order)

    def filter(self, rows: np.ndarray) -> np.ndarray:
        (window, members, order), terms = self.cells, self.term_count
        count, cells, width = len(rows), window.tree.size, (rows.shape[1] // CHANNELS_AT_ONCE + 1) * CHANNELS_AT_ONCE
        require_room(
            4.0 * terms * (cells * width + cpu.LANES * cpu.THREADS + 8) + 12.0 * count * width,
            f"A series of {terms:,} terms for each cell",
            "d and the effort",
        )
        series = _series(self.points.dimensions, self.setting.order, self.is_hermite)
        values, moments = columns_of(rows, order, width), cpu.empty((cells, terms, width), np.float32)
        sums, steps = cpu.zeros((width, slots_for(count)), np.float32), terms * width / cpu.LANES

        def take_moments(start: int, stop: int) -> None:
            moments[start:stop] = 0
            cpu.compiled(kernels.take_moments)(start, stop, series, window, members, values, moments, packs(terms))

        def evaluate(start: int, stop: int) -> None:
            cpu.compiled(kernels.evaluate)(start, stop, series, window, members, moments, sums, packs(terms))

        in_parts(take_moments, cells, 8 * steps * (count / cells + cpu.LANES))
        in_parts(evaluate, count, (steps + 2) * cells)
        return means_of(sums, order, rows.shape)


class FastGauss(Expansion):
    """Boxes of a regular grid, and every product of one Hermite polynomial for each axis."""

    name, title, is_hermite = "fgt", "Fast Gauss transform", True
    settings = (
        Setting(1.0, 1, 1e-2),
        Setting(2.0, 3, 1e-2),
        Setting(1.4, 3, 1e-3),
        Setting(1.4, 5, 1e-4),
        Setting(1.2, 7, 1e-6),
    )

    @cached_property
    def labels(self) -> np.ndarray:
        points, side = self.points, self.setting.size
        keys, key_count = np.zeros(points.count, np.int64), 1
        for column, low in zip(points.near.T, (points.box.low - points.origin).tolist(), strict=True):
            boxes = ((column - low) / side).astype(np.int64)
            if key_count * (across := int(boxes.max()) + 1) >= 1 << 62:
                keys, boxes = _ranks(keys, key_count), _ranks(boxes, across)
                key_count = across = points.count
            keys, key_count = keys * across + boxes, key_count * across
        return _ranks(keys, key_count)


class ImprovedFastGauss(Expansion):
    """Clusters around farthest points, and the monomials up to a total degree."""

    name, title, is_hermite = "ifgt", "Improved FGT", False
    settings = (
        Setting(0.8, 1, 1e-2),
        Setting(1.4, 3, 1e-2),
        Setting(1.0, 3, 1e-3),
        Setting(1.0, 5, 1e-4),
        Setting(0.9, 7, 1e-6),
    )

    @cached_property
    def seeds(self) -> np.ndarray:
        return covering_points(self.points.tree, self.setting.size)

    @cached_property
    def labels(self) -> np.ndarray:
        near = self.points.near
        nearest = Found(np.empty((len(near), 1), np.int32), np.empty((len(near), 1), near.dtype))
        search_trees(build_tree(read_only(near[self.seeds], near.dtype)), self.points.tree, nearest)
        return _ranks(nearest.indices[:, 0], len(self.seeds))  # a seed may duplicate another


def _ranks(keys: np.ndarray, key_count: int) -> np.ndarray:
    """Each key's place among those that occur."""
    if key_count > 8 * len(keys):
        return np.unique(keys, return_inverse=True)[1]
    occurs = np.zeros(key_count, bool)
    occurs[keys] = True
    return (occurs.cumsum() - 1).take(keys)


@lru_cache(8)
def _series(dimensions: int, order: int, is_hermite: bool) -> Series:
    """Each axis in turn multiplies the terms so far by its factors."""
    earlier, factor, degree = np.zeros((3, 1), np.int64)
    for axis in range(dimensions):
        old, k = np.nonzero(is_hermite | (degree[:, None] + np.arange(1, order) < order))
        earlier, factor = np.r_[earlier, old], np.r_[factor, axis * order + k + 1]
        degree = np.r_[degree, degree[old] + k + 1]
    return Series(earlier.astype(np.uint32), factor.astype(np.uint32), order, is_hermite)
