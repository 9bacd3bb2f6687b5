"""From elevated coordinates to the screen, by parallel projection.

The scene's first d axes are the position's own, in σ. Below d = 3 the next is the height off the lattice's plane.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from latticescope.lattice.basis import lattice_scale, lower
from latticescope_app.views.camera import Camera
from latticescope_app.views.sketch import within


class Pose(NamedTuple):
    """All that glides when the stage changes."""

    azimuth: float = 0
    elevation: float = 90
    log_scale: float = 0  # of the logical pixels in one σ
    x: float = 0  # the middle of the view, in the scene
    y: float = 0
    z: float = 0
    drop: float = 0  # logical pixels that the middle lies below that of the area, to leave room above
    progress: float = 0  # through the stages; whole at rest

    def toward(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(own + (theirs - own) * share for own, theirs in zip(self, other, strict=True)))

    def passing(self, stage: int) -> float:
        """1 at this stage, and falling to 0 at those either side."""
        return max(1 - abs(self.progress - stage), 0)

    def reached(self, stage: int) -> float:
        """0 up to the stage before, and 1 from this one on."""
        return min(max(self.progress - stage + 1, 0), 1)

    @property
    def tilt(self) -> float:
        """0 when looking straight down, and 1 from well to the side."""
        return min(max((90 - self.elevation) / 30, 0), 1)


class Lens:
    def __init__(self, pose: Pose, area: QRectF) -> None:
        self.pose, self.area, self.scale = pose, area, math.exp(pose.log_scale)
        self.centre = np.array([pose.x, pose.y, pose.z])
        self.middle = np.array([area.center().x(), area.center().y() + pose.drop])
        self.axes = Camera(pose.azimuth, pose.elevation, 1).axes  # rows right, up and ahead
        self._to_screen = self.axes[:2].T * [self.scale, -self.scale]

    def place(self, positions: np.ndarray) -> np.ndarray:
        """(..., 2) on the screen, from up to three of the scene's coordinates."""
        return positions @ self._to_screen[: positions.shape[-1]] + (self.middle - self.centre @ self._to_screen)

    def at(self, elevated: ArrayLike) -> np.ndarray:
        """(..., 2) on the screen, from (..., d+1) coordinates on or off the plane."""
        return self.place(_in_scene(elevated))

    def along(self, direction: ArrayLike) -> np.ndarray:
        """(..., 2) how far a step in elevated coordinates moves on the screen."""
        step = _in_scene(direction)
        return step @ self._to_screen[: step.shape[-1]]

    def depth(self, elevated: ArrayLike) -> np.ndarray:
        """In σ beyond the middle of the view, for d = 3."""
        return (_in_scene(elevated) - self.centre) @ self.axes[2]

    def shift(self, moved: ArrayLike, dimensions: int) -> np.ndarray:
        """(..., d) the shortest change of position that comes closest to a move on the screen."""
        return np.asarray(moved) @ np.linalg.pinv(self._to_screen[:dimensions])

    def position_at(self, place: QPointF, start: np.ndarray) -> np.ndarray:
        """The position under a place on the screen that is nearest to `start`."""
        return start + self.shift(place.toTuple() - self.place(start), len(start))

    def shows(self, places: np.ndarray, margin: float = 0) -> np.ndarray:
        return within(self.area, places, margin)


def _in_scene(elevated: ArrayLike) -> np.ndarray:
    coordinates = np.asarray(elevated)
    axes = coordinates.shape[-1]
    height = coordinates.sum(-1, keepdims=True) / (math.sqrt(axes) * lattice_scale(axes - 1))
    return np.concatenate([lower(coordinates), height], axis=-1)[..., :3]
