"""A cross-section: the upright slab along a line on the ground."""

import math
from typing import NamedTuple

import numpy as np

_THINNEST = 1e-6


class Section(NamedTuple):
    """In the scene's units."""

    x: float  # the middle of the line
    y: float
    azimuth: float  # of the camera that faces it
    thickness: float  # 0 where there is no section

    @classmethod
    def along(cls, first: np.ndarray, last: np.ndarray, thickness: float) -> "Section":
        """It is seen with `first` on the left."""
        (x, y), (east, north) = ((first + last) / 2).tolist(), (last - first).tolist()
        return cls(x, y, math.degrees(math.atan2(north, east)) % 360, thickness)

    @property
    def is_cut(self) -> bool:
        return self.thickness > 0

    @property
    def normal(self) -> np.ndarray:
        """(2,) away from the camera that faces it."""
        turn = math.radians(self.azimuth)
        return np.array([-math.sin(turn), math.cos(turn)])

    def holds(self, positions: np.ndarray) -> np.ndarray:
        (east, north), level = self.normal.astype(np.float32), np.float32(self.normal @ [self.x, self.y])
        return np.abs(positions[:, 0] * east + positions[:, 1] * north - level) <= self.thickness / 2

    def stepped(self, slabs: float) -> "Section":
        x, y = (self.normal * slabs * self.thickness).tolist()
        return self._replace(x=self.x + x, y=self.y + y)

    def thickened(self, factor: float) -> "Section":
        return self._replace(thickness=min(max(self.thickness * factor, _THINNEST), 2))
