"""Why one pixel came out as it did. Every number is the engine's."""

from dataclasses import dataclass

import numpy as np

from latticescope import locate
from latticescope.gauss.exact import exact_weights
from latticescope.lattice import Location, PixelSpace
from latticescope.operators import Probe
from latticescope_app.views.glow import glow_levels
from latticescope_app.views.picture import Picture

_SHOWN_SIGMAS = 3


@dataclass(frozen=True, eq=False)
class PixelExplanation:
    probe: Probe
    location: Location
    pixel: tuple[int, int]  # (x, y)
    radius: float  # in pixels, of the circle that holds nearly all the weight
    corner: tuple[int, int]  # (x, y) where `patch` and `glow` begin
    patch: np.ndarray  # (h, w, 4) uint8, the input around the pixel
    glow: np.ndarray  # (h, w) uint8
    before: np.ndarray  # (colours,)
    after: np.ndarray  # (colours,) Σ weights · values
    offsets: np.ndarray  # of each column from the pixel's
    lattice_profile: np.ndarray  # the weight in each column
    exact_profile: np.ndarray


def explain_pixel(space: PixelSpace, probe: Probe, picture: Picture) -> PixelExplanation:
    height, width = space.guide.shape[:2]
    y, x = divmod(probe.index, width)
    radius = min(max(_SHOWN_SIGMAS * space.sigmas[0], 2), max(height, width))
    reach = int(radius) + 1
    rows, columns = (
        range(max(y - reach, 0), min(y + reach + 1, height)),
        range(max(x - reach, 0), min(x + reach + 1, width)),
    )
    source_rows, source_columns = np.divmod(probe.sources, width)
    inside = (np.abs(source_rows - y) <= reach) & (np.abs(source_columns - x) <= reach)
    weights = np.zeros((len(rows), len(columns)), np.float32)
    weights[source_rows[inside] - rows.start, source_columns[inside] - columns.start] = probe.weights[inside]
    exact = exact_weights(space, (y, x), slice(rows.start, rows.stop), slice(columns.start, columns.stop))
    values = space.guide.reshape(height * width, -1)[:, : len(space.sigmas) - 2]
    return PixelExplanation(
        probe=probe,
        location=locate(probe.position[None]),
        pixel=(x, y),
        radius=radius,
        corner=(columns.start, rows.start),
        patch=picture.levels[0][rows.start : rows.stop, columns.start : columns.stop].copy(),
        glow=glow_levels(weights, weights.max()),
        before=values[probe.index],
        after=np.einsum("i,ij->j", probe.weights, values[probe.sources], dtype=np.float64),
        offsets=np.array(columns) - x,
        lattice_profile=weights.sum(0),
        exact_profile=exact.sum(0) / exact.sum(),
    )
