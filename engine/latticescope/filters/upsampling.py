"""Joint bilateral upsampling (Kopf et al. 2007): samples on a coarse grid, summed at every pixel of a guide."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of, to_host
from latticescope.filters.colours import colour_features, from_black_to_white
from latticescope.filters.kernels.samples import FARTHEST_COLOUR, LEAST_MASS, Axis, cell_of, sum_samples
from latticescope.filters.kernels.window import CHANNELS_AT_ONCE
from latticescope.filters.sums import Filtered, pixel_at, pixel_space, summable_range
from latticescope.lattice import PixelSpace
from latticescope.operators import Operator, Parameter, Probe, register, report
from latticescope.operators.arrays import as_unit_floats, read_only
from latticescope.operators.images import as_pixels

SIGMA_CELLS = Parameter(
    name="sigma_cells",
    label="Space",
    symbol="σs",
    unit="cells",
    low=0.1,
    high=4,
    scale="linear",
    default=0.42,
    help="Raising it draws on samples further away, counted in the coarse image's pixels.",
)
SIGMA_GUIDE = Parameter(
    name="sigma_guide",
    label="Guide colour",
    symbol="σr",
    low=0.01,
    high=1,
    scale="log",
    default=0.09,
    help="Raising it draws on samples where the guide's colour differs more, so its edges matter less.",
)
_REACH_SIGMAS, _REACH_CELLS = 3, 1.2  # added: a thin object's own samples may be further off than its background's
_CHROMA_SIGMA = 0.5  # of that of the lightness, which shadows change within one surface


@dataclass(frozen=True, eq=False)
class SampleSum:
    space: PixelSpace  # of the guide
    features: tuple[str, ...]
    down: Axis
    across: Axis
    values: np.ndarray  # (h, w, C) float32, where a missing sample holds its nearest's value
    nearest: np.ndarray  # (h, w) the number of the nearest sample that is not missing

    @property
    def known(self) -> np.ndarray:
        return self.nearest == np.arange(self.nearest.size).reshape(self.nearest.shape)

    def run(self, shape: Sequence[int] | None = None) -> Filtered:
        guide, channels = self.space.guide, self.values.shape[2]
        device, (height, width) = device_of(guide), guide.shape[:2]
        device.require_memory(4.0 * height * width * channels, "The upsampled image")
        out = device.empty((height, width, channels), np.float32)
        scale = device.put((1 / self.space.sigmas[2:]).astype(np.float32))
        axes = [Axis._make([*map(device.put, axis[:3]), axis.scale]) for axis in (self.down, self.across)]
        rows, columns = (device.put(axis.places.astype(np.int64)) for axis in (self.down, self.across))
        colours = guide.take(rows, 0).take(columns, 1)[..., : len(self.features)] * scale
        arrays = [read_only(each, np.float32) for each in (guide, colours, self.values)]
        for first in range(0, channels, CHANNELS_AT_ONCE):
            report("Upsampling", first / channels)
            some = first, min(CHANNELS_AT_ONCE, channels - first)
            arguments = *axes, arrays[0], scale, *arrays[1:], device.put(self.known), some, out
            device.launch(sum_samples, height * -(-width // device.LANES), *arguments, grain=256)
        return Filtered(out.reshape(tuple(shape or out.shape)), "window")

    def probe(self, index: int) -> Probe:
        """Its sources are samples, numbered row by row. `pixels_of` says where they lie."""
        y, x = pixel_at(index, self.space.guide)
        (height, width), (rows, columns) = self.space.guide.shape[:2], self.nearest.shape
        window = np.s_[self.down.first[y] : self.down.stop[y], self.across.first[x] : self.across.stop[x]]
        numbers = np.add.outer(np.r_[window[0]] * columns, np.r_[window[1]])
        sources = numbers[self.nearest[window] == numbers]
        position = self.space.positions(np.array([y]), np.array([x]))[0]
        squares = np.square(self.space.positions(*np.divmod(self.pixels_of(sources), width)) - position)
        weights = np.exp(-(squares[:, :2].sum(1) + squares[:, 2:].sum(1).clip(max=FARTHEST_COLOUR**2)) / 2)
        if weights.sum() < LEAST_MASS:
            sources, weights = self.nearest[cell_of(y, height, rows), [cell_of(x, width, columns)]], np.ones(1)
        return Probe(index, sources, (weights / weights.sum()).astype(np.float32), position, ("x", "y", *self.features))

    def pixels_of(self, samples: np.ndarray) -> np.ndarray:
        rows, columns = np.divmod(samples, self.nearest.shape[1])
        ys, xs = self.down.places[rows].astype(np.int64), self.across.places[columns].astype(np.int64)
        return ys * self.space.guide.shape[1] + xs


def joint_upsample(
    coarse: ArrayLike,
    guide: ArrayLike,
    *,
    sigma_cells: float = SIGMA_CELLS.default,
    sigma_guide: float = SIGMA_GUIDE.default,
) -> np.ndarray:
    """Enlarge `coarse` to the size of `guide`, with its edges where the guide has them.

    coarse: (h, w) or (h, w, C), such as depths. Floats keep their units. Each sample sits at its cell's centre,
        rounded up to a pixel of the guide. One that is NaN or infinite is missing, and is left out.
    guide: an image of the same view, and so of the same proportions. Its colours are compared in Lab, with
        a and b counting double. One on another scale than 0..1, such as floats to 255, is stretched to it first.
    sigma_cells: in pixels of `coarse`. Raising it draws on samples further away.
    sigma_guide: on the 0..1 scale. Raising it makes the guide's edges matter less.

    >>> joint_upsample([[1.0, 5.0]], np.repeat([[0, 0, 0, 0, 0, 1, 1, 1]], 4, 0))[0].round().tolist()
    [1.0, 1.0, 1.0, 1.0, 1.0, 5.0, 5.0, 5.0]
    """
    return _run(coarse, guide, sigma_cells=sigma_cells, sigma_guide=sigma_guide).image


def sample_places(cells: int, pixels: int) -> np.ndarray:
    """The centres of so many cells along a side of so many pixels, rounded up."""
    return -((cells - (2 * np.arange(cells) + 1) * pixels) // (2 * cells))


def require_same_proportions(coarse: np.ndarray, guide: np.ndarray) -> None:
    """Some one factor must give both sides, to within the cell that rounding may have added or dropped."""
    (rows, columns), (height, width) = coarse.shape[:2], guide.shape[:2]
    least_factor = max(height / (rows + 1), width / (columns + 1))
    if height < rows or width < columns or height <= least_factor * (rows - 1) or width <= least_factor * (columns - 1):
        raise ValueError(
            f"guide is {(height, width)} and coarse is {(rows, columns)}. "
            "The guide must be at least as large, and of the same proportions."
        )


def sample_sum(coarse: ArrayLike, guide: ArrayLike, sigma_cells: float, sigma_guide: float) -> SampleSum:
    device, cells = device_of(coarse, guide), SIGMA_CELLS.check(sigma_cells)
    values, pixels = as_unit_floats(as_pixels(coarse, "coarse", device)), as_pixels(guide, "guide", device)
    (rows, columns), (height, width) = values.shape[:2], pixels.shape[:2]
    require_same_proportions(values, pixels)
    summable_range(pixels, "guide")
    if pixels.shape[2] <= 4:
        features, names = colour_features(from_black_to_white(pixels), "lab", "guide")
    else:
        features, names = colour_features(pixels, "rgb", "guide")
    between = [SIGMA_GUIDE.check(sigma_guide) * (_CHROMA_SIGMA if name in ("a", "b") else 1) for name in names]
    sigmas = [cells * width / columns, cells * height / rows, *between]
    space = pixel_space(as_unit_floats(features), sigmas, "guide")
    down, across = _axis(rows, height, space.sigmas[1]), _axis(columns, width, space.sigmas[0])
    return SampleSum(space, names, down, across, *without_missing(values))


def _axis(cells: int, pixels: int, sigma: float) -> Axis:
    places, along = sample_places(cells, pixels), np.arange(pixels)
    reach = _REACH_SIGMAS * sigma + _REACH_CELLS * pixels / cells
    first, stop = np.searchsorted(places, along - reach), np.searchsorted(places, along + reach, "right")
    return Axis(places.astype(np.float32), first.astype(np.int32), stop.astype(np.int32), np.float32(1 / sigma))


def without_missing(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values with none missing, and the number of the sample that each came from."""
    device = device_of(values)
    known = to_host(device.xp.isfinite(values).all(2))
    nearest = np.arange(known.size).reshape(known.shape)
    if not known.any():
        raise ValueError("Every sample of coarse is NaN or infinite, so there is nothing to upsample.")
    if not known.all():
        from scipy.ndimage import distance_transform_edt

        nearest = nearest[tuple(distance_transform_edt(~known, return_distances=False, return_indices=True))]
        values = values.reshape(known.size, -1).take(device.put(nearest), 0)
    summable_range(values, "coarse")
    return values, nearest


def _run(coarse: ArrayLike, guide: ArrayLike, **settings: float) -> Filtered:
    return sample_sum(coarse, guide, **settings).run((*np.shape(guide)[:2], *np.shape(coarse)[2:]))


def _probe(coarse: ArrayLike, guide: ArrayLike, index: int, **settings: float) -> Probe:
    return sample_sum(coarse, guide, **settings).probe(index)


JOINT_UPSAMPLE = register(
    Operator(name="joint_upsample", parameters=(SIGMA_CELLS, SIGMA_GUIDE), run=_run, probe=_probe)
)
