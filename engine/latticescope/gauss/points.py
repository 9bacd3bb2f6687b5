"""Positions as every method takes them, with what several methods need worked out once."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import Device, device_of
from latticescope.lattice.positions import SINGLE_PRECISION_REACH, Box, checked_points
from latticescope.neighbours.curve_tree import build_curve_tree
from latticescope.neighbours.tree import Tree, build_tree
from latticescope.operators.arrays import read_only


class Points:
    """(n, d) positions that are already divided by σ."""

    def __init__(self, positions: ArrayLike, device: Device | None = None) -> None:
        self.given, self.box = checked_points(positions, device)
        self.device = device_of(self.given)
        self.count, self.dimensions = self.given.shape
        self.extent = self.box.high - self.box.low
        is_far = self.box.reach > SINGLE_PRECISION_REACH
        self.origin = (self.box.low + self.box.high) / 2 * is_far

    @cached_property
    def near(self) -> np.ndarray:
        """From `origin`, and in float32 unless they are spread too widely for it."""
        moved = self.given - self.device.put(self.origin) if self.origin.any() else self.given
        return read_only(moved, Box(self.box.low - self.origin, self.box.high - self.origin).precision)

    @cached_property
    def tree(self) -> Tree:
        self.device.require_memory(self.count * (16.0 * self.dimensions + 12), f"A tree of {self.count:,} points")
        return (build_tree if self.device is cpu else build_curve_tree)(self.near)
