"""A camera that orbits a target, with z up."""

import math
from typing import NamedTuple

import numpy as np

_FOCAL = 1 / math.tan(math.radians(32) / 2)  # in halves of the view's shorter side
_NEAREST, _FURTHEST = 0.002, 50  # from the target, in scene units


class Camera(NamedTuple):
    azimuth: float  # degrees; 0 looks along +y
    elevation: float  # degrees above the horizon
    distance: float
    x: float = 0  # the target
    y: float = 0
    z: float = 0
    is_flat: bool = False  # orthographic, at the scale that perspective has at the target

    @property
    def orbit(self) -> list[float]:
        """As a page's view holds it."""
        return list(self[:6])

    @property
    def target(self) -> np.ndarray:
        return np.array([self.x, self.y, self.z], float)

    @property
    def axes(self) -> np.ndarray:
        """Rows right, up and ahead."""
        turn, tilt = math.radians(self.azimuth), math.radians(self.elevation)
        right = np.array([math.cos(turn), math.sin(turn), 0])
        ahead = np.array([-math.sin(turn) * math.cos(tilt), math.cos(turn) * math.cos(tilt), -math.sin(tilt)])
        return np.array([right, np.cross(right, ahead), ahead])

    @property
    def to_eye(self) -> np.ndarray:
        """(4, 4), for row vectors."""
        matrix = np.eye(4)
        matrix[:3, :3] = self.axes.T
        matrix[3, :3] = [0, 0, self.distance] - self.axes @ self.target
        return matrix

    def project(self, point: np.ndarray, width: float, height: float) -> tuple[float, float, float]:
        """A point's x and y in the view, and how many pixels a unit spans there, which is 0 behind the camera."""
        x, y, scale = self.project_all(np.reshape(point, (1, 3)), width, height)[0].tolist()
        return x, y, scale

    def project_all(self, points: np.ndarray, width: float, height: float) -> np.ndarray:
        """(n, 3) as `project` gives for each of (n, 3) points."""
        to_eye = self.to_eye
        right, up, ahead = (points @ to_eye[:3, :3] + to_eye[3, :3]).T
        scale = focal_pixels(width, height) / self.apparent_distance(ahead)
        return np.column_stack([width / 2 + right * scale, height / 2 - up * scale, scale])

    def apparent_distance(self, ahead: np.ndarray) -> np.ndarray:
        """What the size of things so far `ahead` is divided by."""
        return np.full_like(ahead, self.distance) if self.is_flat else np.where(ahead > 0, ahead, np.inf)

    def unproject(self, x: float, y: float, width: float, height: float) -> np.ndarray:
        """The point at this place in the view that is as far ahead as the target."""
        return self.panned(width / 2 - x, height / 2 - y, focal_pixels(width, height)).target

    def limited(self) -> "Camera":
        elevation, distance = min(max(self.elevation, -90), 90), min(max(self.distance, _NEAREST), _FURTHEST)
        return self._replace(elevation=elevation, distance=distance)

    def orbited(self, across: float, down: float) -> "Camera":
        """By a drag of so many pixels."""
        return self._replace(
            azimuth=(self.azimuth - 0.35 * across) % 360, elevation=self.elevation + 0.35 * down
        ).limited()

    def panned(self, across: float, down: float, focal: float) -> "Camera":
        right, up, _ = self.axes
        return self.aimed_at(self.target + (down * up - across * right) * self.distance / focal)

    def zoomed(self, factor: float, toward: np.ndarray) -> "Camera":
        """Closer by `factor`, keeping the point `toward` where it is in the view."""
        closer = self._replace(distance=self.distance / factor).limited()
        return closer.aimed_at(toward + (self.target - toward) * closer.distance / self.distance)

    def aimed_at(self, target: np.ndarray) -> "Camera":
        return self._replace(**dict(zip("xyz", target.tolist(), strict=True)))


def focal_pixels(width: float, height: float) -> float:
    return _FOCAL * min(width, height) / 2
