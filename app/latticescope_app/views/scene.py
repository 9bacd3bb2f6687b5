"""A cloud as the screen needs it: recentred, scaled and shuffled. Made on a worker."""

import math
from dataclasses import dataclass, replace

import numpy as np

from latticescope import Cloud, knn
from latticescope.backend import cpu
from latticescope.points.subsample import finite_rows, stretch_of
from latticescope.points.units import unit_name
from latticescope_app.views.section import Section

MOST_SHOWN = 2_000_000
_CAMERA_RANGE_METRES = 20
_FURTHEST = 1e30  # a stray must fit in float32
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
    stretch: np.ndarray  # (3,) see `stretch_of`
    unit: str  # of `radius`
    placed: int  # how many points there were to choose the shown ones from

    @classmethod
    def of(cls, cloud: Cloud) -> "Scene":
        finite = finite_rows(cloud.xyz)
        candidates = np.flatnonzero(finite) if isinstance(finite, np.ndarray) else None
        shown = _shuffled(len(cloud) if candidates is None else len(candidates), candidates)
        sample, stretch = cloud.cartesian.take(shown[:_MEASURED], axis=0), stretch_of(cloud)
        low, high = np.quantile(sample, [0.002, 0.998], axis=0)  # a stray point must not shrink the rest to a dot
        centre, radius = (low + high) / 2, float(np.linalg.norm((high - low) * stretch)) / 2 or 1.0
        # On a surface, four times the points lie half as far apart.
        gap = np.median(knn(sample * stretch, min(len(sample), 5))[1][:, -1]) * np.sqrt(len(sample) / len(shown))
        placed = len(cloud) if candidates is None else len(candidates)
        frame = cls(shown, shown, sample, None, centre, radius, float(gap) / radius, stretch, unit_name(cloud), placed)
        return frame.showing(cloud, shown)

    def showing(self, cloud: Cloud, shown: np.ndarray) -> "Scene":
        """These points of `cloud`, which may have been moved or coloured since, seen in the same frame."""
        slots = np.full(len(cloud), -1, np.int32)
        positions = np.empty((len(shown), 3), np.float32)
        colours = None if cloud.rgb is None else np.empty((len(shown), 3), np.uint8)

        def gather(part: range) -> None:
            rows = slice(part.start, part.stop)
            slots[shown[rows]] = np.arange(part.start, part.stop, dtype=np.int32)
            positions[rows] = self.place(cloud.cartesian.take(shown[rows], axis=0)).clip(-_FURTHEST, _FURTHEST)
            if colours is not None and cloud.rgb is not None:
                colours[rows] = cloud.rgb.take(shown[rows], axis=0) * 255 + 0.5

        cpu.each(gather, cpu.split(len(shown), _MEASURED, per_thread=16))
        return replace(self, shown=shown, slots=slots, positions=positions, colours=colours)

    def within(self, cloud: Cloud, section: Section) -> "Scene":
        """The points of a cross-section, with those that this scene left out."""

        def find(part: range) -> np.ndarray:
            with np.errstate(invalid="ignore", over="ignore"):
                across = (cloud.cartesian[part.start : part.stop, :2] @ section.normal - level) / self.radius
            return part.start + np.flatnonzero(np.abs(across) <= section.thickness / 2)

        level = (self.centre[:2] + self.radius * np.array([section.x, section.y])) @ section.normal
        inside = np.concatenate(cpu.each(find, cpu.split(len(cloud), _MEASURED, per_thread=64)))
        inside = inside[np.isfinite(cloud.xyz[inside, 2])]
        shown = _shuffled(len(inside), inside)
        denser = self.placed / len(self.shown) * len(shown) / max(len(inside), 1) or 1
        return replace(self.showing(cloud, shown), spacing=self.spacing / math.sqrt(denser), placed=len(inside))

    @property
    def faces_a_camera(self) -> bool:
        """Whether it looks like a depth camera's view, in which z is ahead and y is down."""
        xyz = self.positions[:_MEASURED] * self.radius + self.centre
        is_in_sight = (np.abs(xyz[:, :2]).max(1) < xyz[:, 2]) & (xyz[:, 2] < _CAMERA_RANGE_METRES)
        return bool(is_in_sight.mean() > 0.99)

    def place(self, xyz: np.ndarray) -> np.ndarray:
        """The cloud's coordinates as the scene's."""
        return (xyz - self.centre) * (self.stretch / self.radius)

    def xyz_of(self, slots: np.ndarray | int) -> np.ndarray:
        """Shown points in the cloud's coordinates."""
        return self.positions[slots] * (self.radius / self.stretch) + self.centre

    def slots_within(self, xyz: np.ndarray, radius: float) -> np.ndarray:
        """The shown points in a sphere, which is in the cloud's units."""
        centre, reach = self.place(xyz).astype(np.float32), np.float32(radius / self.radius)
        across = self.positions[:, 0]
        slab = np.flatnonzero((across >= centre[0] - reach) & (across <= centre[0] + reach))
        return slab[np.square(self.positions[slab] - centre).sum(1) <= reach**2]


def _shuffled(count: int, candidates: np.ndarray | None) -> np.ndarray:
    """At most `MOST_SHOWN` of the `count` candidates, which by default are counted from 0."""
    random = np.random.default_rng(0)
    if count <= MOST_SHOWN:
        chosen = random.choice(count, count, replace=False)
    else:  # one from each run of the file's order, which spares shuffling them all
        edges = np.arange(MOST_SHOWN + 1) * count // MOST_SHOWN
        chosen = random.permutation(edges[:-1] + (random.random(MOST_SHOWN) * np.diff(edges)).astype(np.int64))
    return chosen if candidates is None else candidates[chosen]
