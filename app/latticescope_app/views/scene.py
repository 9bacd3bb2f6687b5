"""A cloud as the screen needs it: recentred, scaled and shuffled. Made on a worker."""

from dataclasses import dataclass

import numpy as np

from latticescope import Cloud, knn

MOST_SHOWN = 2_000_000
_CAMERA_RANGE_METRES = 20
_MEASURED = 20_000  # enough points to judge the extent and the spacing by


@dataclass(frozen=True, eq=False)
class Scene:
    """The shown points are in random order, so any first part of them is an even thinning."""

    shown: np.ndarray  # (m,) their indices in the cloud
    slots: np.ndarray  # (n,) each point's place in `shown`, or −1
    positions: np.ndarray  # (m, 3) float32, nearly all within 1 of the origin
    colours: np.ndarray | None  # (m, 3) uint8
    centre: np.ndarray  # (3,) in `Cloud.cartesian`
    radius: float  # the cloud's units to one of the scene's
    spacing: float  # between neighbouring points, in the scene's units

    @classmethod
    def of(cls, cloud: Cloud) -> "Scene":
        finite = np.flatnonzero(np.isfinite(cloud.xyz).all(1))
        shown = np.random.default_rng(0).choice(finite, min(len(finite), MOST_SHOWN), replace=False)
        slots = np.full(len(cloud), -1, np.int32)
        slots[shown] = np.arange(len(shown))
        xyz = cloud.cartesian.take(shown, axis=0)
        sample = xyz[:_MEASURED]
        low, high = np.quantile(sample, [0.002, 0.998], axis=0)  # a stray point must not shrink the rest to a dot
        centre, radius = (low + high) / 2, float(np.linalg.norm(high - low)) / 2 or 1.0
        # On a surface, four times the points lie half as far apart.
        gap = np.median(knn(sample, min(len(sample), 5))[1][:, -1]) * np.sqrt(len(sample) / len(shown))
        colours = None if cloud.rgb is None else (cloud.rgb.take(shown, axis=0) * 255 + 0.5).astype(np.uint8)
        return cls(
            shown,
            slots,
            ((xyz - centre) / radius).astype(np.float32),
            colours,
            centre,
            radius,
            float(gap) / radius,
        )

    @property
    def faces_a_camera(self) -> bool:
        """Whether it looks like a depth camera's view, in which z is ahead and y is down."""
        xyz = self.positions[:_MEASURED] * self.radius + self.centre
        is_in_sight = (np.abs(xyz[:, :2]).max(1) < xyz[:, 2]) & (xyz[:, 2] < _CAMERA_RANGE_METRES)
        return bool(is_in_sight.mean() > 0.99)

    def place(self, xyz: np.ndarray) -> np.ndarray:
        """The cloud's coordinates as the scene's."""
        return (xyz - self.centre) / self.radius

    def xyz_of(self, slots: np.ndarray | int) -> np.ndarray:
        """Shown points in the cloud's coordinates."""
        return self.positions[slots] * np.float64(self.radius) + self.centre

    def slots_within(self, xyz: np.ndarray, radius: float) -> np.ndarray:
        """The shown points in a sphere, which is in the cloud's units."""
        centre, reach = self.place(xyz).astype(np.float32), np.float32(radius / self.radius)
        across = self.positions[:, 0]
        slab = np.flatnonzero((across >= centre[0] - reach) & (across <= centre[0] + reach))
        return slab[np.square(self.positions[slab] - centre).sum(1) <= reach**2]
