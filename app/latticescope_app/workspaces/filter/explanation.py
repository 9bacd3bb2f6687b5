"""Why one pixel came out as it did. Every number is the engine's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from latticescope import locate
from latticescope.filters.sums import PixelSum
from latticescope.gauss.exact import exact_weights
from latticescope.lattice import Location
from latticescope.operators import Probe
from latticescope_app.views.glow import glow_levels
from latticescope_app.views.picture import Picture

_SHOWN_SIGMAS = 3


class Profile(NamedTuple):
    """The weight in each column."""

    method: str
    offsets: np.ndarray  # of each column from the pixel's
    used: np.ndarray
    exact: np.ndarray


@dataclass(frozen=True, eq=False)
class PixelExplanation:
    probe: Probe
    dividers: tuple[str, ...]  # for each axis, the name of its σ
    pixel: tuple[int, int]  # (x, y)
    radius: float  # in pixels, of the circle that holds nearly all the weight
    corner: tuple[int, int]  # (x, y) where `patch` and `weights` begin
    patch: np.ndarray  # (h, w, 4) uint8, the values around the pixel
    weights: np.ndarray  # (h, w)
    glow: np.ndarray  # (h, w) uint8
    shown_range: tuple[float, float]
    before: np.ndarray  # (channels,)
    after: np.ndarray  # (channels,) Σ weights · values
    location: Location | None = None  # where the lattice did the sum
    fineness: float = 1  # what multiplies the position on its way onto that lattice
    profile: Profile | None = None
    remark: str = ""
    lit_parts: tuple[str, ...] | None = None  # those on which the weights glow, if not all
    by_part: Mapping[str, "PixelExplanation"] = field(default_factory=dict)  # for parts with sums of their own

    def told(self, remark: str) -> Self:
        return replace(self, remark=remark)

    def only_on(self, *parts: str) -> Self:
        return replace(self, lit_parts=parts)


def explain_sum(
    described: PixelSum, index: int, shown_range: tuple[float, float], divider: Callable[[str], str]
) -> PixelExplanation:
    probe, space = described.probe(index), described.space
    radius = _SHOWN_SIGMAS * space.sigmas[:2].max()
    explained = explain_probe(probe, described.values, described.channels, shown_range, radius, divider)
    (x, y), (left, top), (rows, columns) = explained.pixel, explained.corner, explained.weights.shape
    exact = exact_weights(space, (y, x), slice(top, top + rows), slice(left, left + columns))
    offsets = np.arange(columns) + left - x
    fineness = described.tempered.fineness if described.tempered else 1
    return replace(
        explained,
        location=locate(fineness * probe.position[None]) if described.method == "lattice" else None,
        fineness=fineness,
        profile=Profile(described.method, offsets, explained.weights.sum(0), exact.sum(0) / exact.sum()),
    )


def explain_probe(
    probe: Probe,
    values: np.ndarray,
    channels: int,
    shown_range: tuple[float, float],
    radius: float,
    divider: Callable[[str], str],
    blot: int = 0,
) -> PixelExplanation:
    """`values` is (H, W, any). Each source lights the pixels up to `blot` from it."""
    height, width = values.shape[:2]
    y, x = divmod(probe.index, width)
    radius = min(max(radius, 2), max(height, width))
    reach = int(radius) + 1
    top, left = max(y - reach, 0), max(x - reach, 0)
    around = values[top : y + reach + 1, left : x + reach + 1]
    rows, columns = np.divmod(probe.sources, width)
    inside = (np.abs(rows - y) <= reach) & (np.abs(columns - x) <= reach)
    weights = np.zeros(around.shape[:2], np.float32)
    weights[rows[inside] - top, columns[inside] - left] = probe.weights[inside]
    glow = glow_levels(weights, weights.max() or 1)
    for row, column in np.argwhere(weights) if blot else ():
        glow[max(row - blot, 0) : row + blot + 1, max(column - blot, 0) : column + blot + 1] = glow[row, column]
    return PixelExplanation(
        probe=probe,
        dividers=tuple(map(divider, probe.axes)),
        pixel=(x, y),
        radius=radius,
        corner=(left, top),
        patch=Picture.of(np.ascontiguousarray(around), shown_range).levels[0],
        weights=weights,
        glow=glow,
        shown_range=shown_range,
        before=values[y, x, :channels],
        after=np.einsum("i,ij->j", probe.weights, values[rows, columns, :channels], dtype=np.float64),
    )
