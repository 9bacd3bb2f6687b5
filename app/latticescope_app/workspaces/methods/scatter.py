"""Every input as a few hundred points on a plane, each with a value."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np

from latticescope import Cloud, io
from latticescope.operators.arrays import as_unit_floats, require_finite
from latticescope.operators.images import colour_channels
from latticescope_app.document.page import Source
from latticescope_app.document.workspace import Input
from latticescope_app.views.shown_range import ShownRange, in_srgb

SAMPLES = ("clumps", "even", *io.PHOTOS, *io.CLOUDS)
SIZE = np.array([100.0, 50.0])  # so that σ is a percentage of the width
_MOST_POINTS = 600  # every method's weights are worked out for all pairs
_MARGIN = 4


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter(Input):
    places: np.ndarray  # (n, 2), within SIZE, with y upward
    values: np.ndarray  # (n, 1) from 0 to 1
    origin: str  # how the points were made


def load_scatter(source: Source) -> Scatter:
    if source.sample in io.CLOUDS:
        return _from_above(source, io.CLOUDS[source.sample]())
    if source.sample in io.PHOTOS:
        return _scan_line(source, io.PHOTOS[source.sample]())
    if source.sample:
        return _generated(source)
    if io.is_cloud(source.path):
        read = stored = _from_above(source, io.read_cloud(source.path, columns=source.columns))
    else:
        image = io.read_image(source.path)
        read, stored = (_scan_line(source, image, each) for each in (io.read_encoding(source.path).profile, None))
    return replace(read, source=replace(source, digest=hashlib.sha256(stored.places.tobytes()).hexdigest()))


def _fitted(source: Source, places: np.ndarray, values: np.ndarray, origin: str) -> Scatter:
    low, high = places.min(0), places.max(0)
    scale = ((high - low) / (SIZE - 2 * _MARGIN)).max() or 1
    return Scatter(
        source=source,
        count=len(places),
        summary=f"{len(places)} point{'s' * (len(places) > 1)}",
        places=(places - (low + high) / 2) / scale + SIZE / 2,
        values=_from_0_to_1(values)[:, None],
        origin=origin,
    )


def _from_0_to_1(values: np.ndarray) -> np.ndarray:
    lowest, highest = float(values.min()), float(values.max())
    return (values.astype(np.float64) - lowest) / (highest - lowest or 1)


def _generated(source: Source) -> Scatter:
    rng = np.random.default_rng(4)
    if source.sample == "even":
        places = rng.random((_MOST_POINTS, 2)) * SIZE
    else:
        turn = rng.uniform(0.3, 4.4, 250)
        arc = np.column_stack([68 + 26 * np.sin(turn), 28 + 17 * np.cos(turn)]) + rng.normal(0, 2.2, (250, 2))
        clumps = [rng.normal(centre, spread, (count, 2)) for centre, spread, count in _CLUMPS]
        places = np.vstack([arc, *clumps])
    values = np.sin(places[:, 0] / 14) + np.cos(places[:, 1] / 11) + rng.normal(0, 0.4, len(places))
    return _fitted(source, places, values, "Generated points")


_CLUMPS = ((17, 33), (6.5, 4.5), 170), ((67, 31), (4.5, 3.5), 100), ((20, 12), (8, 2), 60), ((44, 43), (6, 2), 20)


def _scan_line(source: Source, image: np.ndarray, profile: bytes | None = None) -> Scatter:
    line = as_unit_floats(image[len(image) // 2, :: -(-image.shape[1] // _MOST_POINTS)])
    pixels = line.reshape(1, len(line), -1)
    require_finite(pixels, f"The middle row of {source.label}")
    colours = pixels[0, :, : colour_channels(pixels)]
    if (shown := ShownRange.of(0, 1, profile, colours.shape[1])).profile:
        colours = in_srgb(colours, shown)
    brightness = _from_0_to_1(colours.mean(1, dtype=np.float64))
    places = np.column_stack([np.linspace(0, 1, len(line)), brightness]) * (SIZE - 2 * _MARGIN)
    return _fitted(source, places, brightness, "The middle row, as place and brightness")


def _from_above(source: Source, cloud: Cloud) -> Scatter:
    xyz = cloud.xyz[np.isfinite(cloud.xyz).all(1)]
    if not len(xyz):
        raise ValueError(f"{source.label} has no finite point to show. Export it again.")
    some = xyz[np.random.default_rng(0).choice(len(xyz), min(len(xyz), _MOST_POINTS), replace=False)]
    origin = "Generated scan" if source.sample == "town" else f"{len(some)} of {len(cloud):,} points"
    return _fitted(source, some[:, :2], some[:, 2], f"{origin}, from above, valued by height")
