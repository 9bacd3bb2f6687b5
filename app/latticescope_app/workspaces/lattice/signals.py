"""Every input as a signal: values at places along a line or on a plane."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from latticescope import Cloud, io, knn
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators.arrays import as_unit_floats
from latticescope.operators.images import as_pixels, colour_channels, value_range
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Input
from latticescope_app.views.shown_range import ShownRange, in_srgb
from latticescope_app.workspaces.lattice.settings import FURTHEST_SIGMAS

SAMPLES = (*io.PHOTOS, "portrait", "curve", "scatter", *io.CLOUDS)
WIDTH = 100  # of every signal, so that σs is a percentage
_MOST_PIXELS = 1024  # along each side of an image
_MOST_POINTS = 5000
_FACE = np.s_[10:220, 120:330]


@dataclass(frozen=True, eq=False)
class Signal:
    places: np.ndarray  # (n, 1) or (n, 2), from the middle
    values: np.ndarray  # (n,) from 0 to 1

    @property
    def is_line(self) -> bool:
        return self.places.shape[1] == 1

    def positions(self, sigma_space: float, sigma_value: float, dimensions: int = 2) -> np.ndarray:
        """(n, d) in σ: the place, then the sample's own value from mid-grey, then those of its nearest neighbours."""
        for name, sigma, extent in ("Space σs", sigma_space, WIDTH), ("Value σr", sigma_value, 1):
            if sigma < (least := extent / 2 / FURTHEST_SIGMAS):
                raise ValueError(f"{name} is {sigma:g}, which spreads the samples too far. Use {least:g} or more.")
        values = self._patches if dimensions > 2 else self.values[:, None]
        return np.hstack([self.places / sigma_space, (values - 0.5) / sigma_value])[:, :dimensions]

    @property
    def dividers(self) -> tuple[str, str]:
        """The parameters that divide the first two coordinates."""
        return "sigma_space", "sigma_value" if self.is_line else "sigma_space"

    @cached_property
    def _patches(self) -> np.ndarray:
        nearest, _ = knn(self.places, min(len(self.places), MAX_DIMENSIONS))
        return np.pad(self.values[nearest], [(0, 0), (0, MAX_DIMENSIONS - nearest.shape[1])], "edge")


@dataclass(frozen=True, eq=False, kw_only=True)
class Signals(Input):
    """One signal, or one for each row of an image."""

    places: np.ndarray
    values: np.ndarray  # (rows, n)
    quantity: str  # what the values are
    notes: tuple[str, ...] = ()  # on whatever is generated, thinned or projected
    picture: np.ndarray | None = None  # (rows, n, 3) uint8

    def row_at(self, percent: float) -> int:
        return round(percent / 100 * (len(self.values) - 1))

    def signal(self, row: int) -> Signal:
        return Signal(self.places, self.values[row].astype(np.float64))


def load_signals(source: Source) -> Signals:
    if source.sample in ("curve", "scatter"):
        return _generated(source)
    if source.sample == "portrait":
        return _portrait(source)
    if source.sample in io.CLOUDS:
        return _of_cloud(source, io.CLOUDS[source.sample]())
    if source.sample:
        return _of_image(source, io.PHOTOS[source.sample]())
    if io.is_cloud(source.path):
        given = _of_cloud(source, io.read_cloud(source.path, columns=source.columns))
    else:
        given = _of_image(source, io.read_image(source.path), io.read_encoding(source.path).profile)
    digest = hashlib.sha256(given.places.tobytes() + given.values.tobytes()).hexdigest()
    return replace(given, source=replace(source, digest=digest))


def _of_image(source: Source, image: np.ndarray, profile: bytes | None = None) -> Signals:
    """Its colour profile changes how it is shown, and not its values."""
    down, across = (-(-side // _MOST_PIXELS) for side in image.shape[:2])
    pixels = as_pixels(as_unit_floats(image[::down, ::across]))
    colours = pixels[..., : colour_channels(pixels)]
    low, high = value_range(pixels, source.label)
    colours = colours if low >= 0 and high <= 1 else _stretched(colours)
    count, shown = colours.shape[1], in_srgb(colours, ShownRange.of(0, 1, profile, colours.shape[2]))
    return Signals(
        source=source,
        count=count,
        summary=f"a line of {count:,} pixel{'s' * (count > 1)}",
        places=_along(count),
        values=colours.mean(2),
        quantity="brightness",
        notes=(f"One pixel in {across}",) if across > 1 else (),
        picture=(shown.clip(0, 1) * 255 + 0.5).astype(np.uint8, order="C"),
    )


def _of_cloud(source: Source, cloud: Cloud) -> Signals:
    finite = np.flatnonzero(np.isfinite(cloud.xyz).all(1))
    if not len(finite):
        raise ValueError(f"{source.label} has no finite point to show. Export it again.")
    xyz = cloud.xyz[np.random.default_rng(0).choice(finite, min(len(finite), _MOST_POINTS), replace=False)]
    low, high = xyz[:, :2].min(0), xyz[:, :2].max(0)
    return Signals(
        source=source,
        count=len(xyz),
        summary=f"{len(xyz):,} of {len(cloud):,} points",
        places=(xyz[:, :2] - (low + high) / 2) * WIDTH / ((high - low).max() or 1),
        values=_stretched(xyz[:, 2])[None],
        quantity="height",
        notes=("Generated scan, projected from above" if source.sample == "town" else "Projected from above",),
    )


def _portrait(source: Source) -> Signals:
    """Every pixel of a small image. The samples are even, so the lattice's filters look like the usual ones."""
    face = as_unit_floats(io.PHOTOS["astronaut"]()[_FACE]).mean(2)
    side = len(face) // 3
    across = _along(side)[:, 0]
    return Signals(
        source=source,
        count=side**2,
        summary=f"{side} × {side} pixels",
        places=np.stack(np.meshgrid(across, -across), axis=-1).reshape(-1, 2),
        values=face.reshape(side, 3, side, 3).mean((1, 3)).reshape(1, -1),
        quantity="brightness",
    )


def _generated(source: Source) -> Signals:
    """A wave with a step in it, or a disc on a slope, under noise."""
    rng = np.random.default_rng(0)
    if source.sample == "curve":
        places = _along(240)
        clean = 0.28 + 0.14 * np.sin(places[:, 0] / 7) + 0.46 * (places[:, 0] > 5)
    else:
        places = rng.uniform(-WIDTH / 2, WIDTH / 2, (900, 2)) * [1, 0.7]
        clean = 0.25 + places[:, 0] / 400 + 0.55 * (np.linalg.norm(places, axis=1) < 22)
    return Signals(
        source=source,
        count=len(places),
        summary=f"{len(places)} generated samples",
        places=places,
        values=rng.normal(clean, 0.04).clip(0, 1)[None],
        quantity="value",
        notes=("Generated data",),
    )


def _along(count: int) -> np.ndarray:
    return (np.arange(count)[:, None] - (count - 1) / 2) * WIDTH / count


def _stretched(values: np.ndarray) -> np.ndarray:
    return (values - np.float64(values.min())) / (np.ptp(values.astype(np.float64)) or 1)
