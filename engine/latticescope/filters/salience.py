"""Saliency Filters (Perazzi et al. 2012): a colour stands out if it is unlike those around, and in one place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend.devices import device_of, to_host
from latticescope.filters.bilateral import bilateral_sum
from latticescope.filters.colours import from_black_to_white, lab
from latticescope.filters.sums import Filtered, PixelSum, summable_range
from latticescope.filters.superpixels import Superpixels, find_superpixels
from latticescope.operators import Operator, Parameter, Probe, register, resolve
from latticescope.operators.images import as_pixels
from latticescope.operators.parameters import one_of


def _declare(name: str, label: str, symbol: str, ends: tuple[float, float], default: float, **rest: Any) -> Parameter:
    return Parameter(name=name, label=label, symbol=symbol, low=ends[0], high=ends[1], default=default, **rest)


PARAMETERS = (
    _declare(
        "superpixels", "Superpixels", "", (16, 2000), 400, scale="integer",
        help="Raising it cuts the image into smaller pieces, which follow finer shapes.",
    ),
    _declare(
        "sigma_surround", "Uniqueness", "σp", (0.02, 1), 0.16, scale="log",
        help="Raising it compares each colour with wider surroundings, as a share of the longer side.",
    ),
    _declare(
        "sigma_alike", "Distribution", "σc", (2, 60), 8, scale="log", unit="ΔE",
        help="Raising it counts colours that differ more in Lab as one, when asking how widely it is spread.",
    ),
    _declare(
        "emphasis", "Emphasis", "k", (0, 12), 3, scale="linear",
        help="Raising it marks down more heavily a colour that is spread widely.",
    ),
    _declare(
        "framing", "Framing prior", "f", (0, 6), 2, scale="linear",
        help="Raising it marks down colours that lie along the border, and places far from the centre.",
    ),
    _declare(
        "sigma_reach", "Smoothing", "σs", (0.5, 25), 5, scale="log", unit="%",
        help="Raising it spreads each superpixel's saliency further, as a share of the longer side.",
    ),
    _declare(
        "sigma_follow", "Colour", "σr", (0.02, 1), 0.06, scale="log",
        help="Raising it lets that smoothing cross stronger edges.",
    ),
    _declare(
        "sharpness", "Sharpness", "", (0, 8), 3, scale="linear",
        help="Raising it pushes the map towards 0 and 1, either side of its mean.",
    ),
)  # fmt: skip
PRESETS: Mapping[str, Mapping[str, float]] = {
    "default": resolve(PARAMETERS, {}),
    # Its smoothing of 30 pixels and 30 levels is for photos 400 pixels long.
    "paper": {
        "superpixels": 400, "sigma_surround": 0.25, "sigma_alike": 20, "emphasis": 6, "framing": 0,
        "sigma_reach": 7.5, "sigma_follow": 0.118, "sharpness": 0,
    },
}  # fmt: skip
MEASURING = ("sigma_surround", "sigma_alike", "emphasis", "framing")  # the arguments of `measure`

_WORKING_SIDE = 500  # superpixels are found in an image thinned to at most this
_CENTRE_SHARE = 1.5  # of the framing prior, for each unit of the border's
_LEAST_MEAN = 0.1
_THRESHOLD = 0.8  # of the mean, where sharpening gives one half
_FLAT = 1e-4  # a map that varies less, on its own scale, holds only rounding


@dataclass(frozen=True, eq=False)
class Elements:
    """The measures of each superpixel, all (k,) and from 0 to 1."""

    superpixels: Superpixels
    uniqueness: np.ndarray
    distribution: np.ndarray
    prior: np.ndarray
    saliency: np.ndarray  # uniqueness · exp(−k · distribution) · prior, rescaled

    def element_at(self, row: int, column: int, size: tuple[int, ...]) -> int:
        labels = self.superpixels.labels
        return int(labels[row * labels.shape[0] // size[0], column * labels.shape[1] // size[1]])

    def paint(self, measures: np.ndarray, like: np.ndarray) -> np.ndarray:
        """(H, W, …) each pixel's superpixel's row of `measures`, at the size and on the device of an image."""
        device, labels = device_of(like), self.superpixels.labels
        painted = device.put(measures.take(labels, 0))
        for axis in 1, 0:
            if (length := like.shape[axis]) != labels.shape[axis]:
                painted = painted.take(device.put(np.arange(length) * labels.shape[axis] // length), axis)
        return painted


def saliency(image: ArrayLike, *, preset: str = "default", **settings: float) -> np.ndarray:
    """(H, W) in 0..1: how much each pixel of a grey or RGB image stands out. A flat image gives 0.

    preset: "paper" has the paper's settings, with no framing prior and no sharpening.
    settings: any of `PARAMETERS`, in place of the preset's.

    >>> photo = np.zeros((40, 40)); photo[15:25, 15:25] = 1
    >>> saliency(photo)[[20, 2], [20, 2]].round().tolist()
    [1.0, 0.0]
    """
    return _run(image, **{**PRESETS[one_of("preset", preset, PRESETS)], **settings}).image


def judged_pixels(image: ArrayLike) -> np.ndarray:
    """What stands out does not depend on the image's unit."""
    pixels = as_pixels(image, device=device_of(image))
    summable_range(pixels, "image")
    return from_black_to_white(pixels)


def superpixels_of(pixels: np.ndarray, count: int) -> Superpixels:
    """Of `judged_pixels`. They are found on the CPU, in a thinned copy of a large image."""
    step = -(-max(pixels.shape[:2]) // _WORKING_SIDE)
    rows, columns = (
        ((np.arange(cells := -(-side // step)) + 0.5) * side / cells).astype(np.int64) for side in pixels.shape[:2]
    )
    device = device_of(pixels)
    thinned = pixels.take(device.put(rows), 0).take(device.put(columns), 1) if step > 1 else pixels
    return find_superpixels(to_host(lab(thinned)) * np.float32(100), count)


def measure(found: Superpixels, sigma_surround: float, sigma_alike: float, emphasis: float, framing: float) -> Elements:
    """Both measures are Gaussian sums over the superpixels: one of colours by place, and one of places by colour."""
    labels = found.labels
    places, colours = found.places / max(labels.shape), found.colours - found.colours.mean(0)
    on_border = np.isin(np.arange(len(places)), np.r_[labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    mean, mean_square = _moments(places / sigma_surround, colours)[:2]
    uniqueness = _rescaled(np.square(colours).sum(1) - 2 * (colours * mean).sum(1) + mean_square, scale=100)
    mean, mean_square, border_share = _moments(colours / sigma_alike, places, on_border / on_border.mean())
    distribution = _rescaled(mean_square - np.square(mean).sum(1))
    off_centre = np.square(2 * (found.places + 0.5) / labels.shape[::-1] - 1).sum(1)
    prior = np.exp(-framing * (border_share + _CENTRE_SHARE * off_centre))
    combined = uniqueness * np.exp(-emphasis * distribution) * prior
    return Elements(found, uniqueness, distribution, prior, _rescaled(combined, scale=combined.max()))


def smoothing_sum(pixels: np.ndarray, elements: Elements, sigma_reach: float, sigma_follow: float) -> PixelSum:
    """From superpixels back to pixels: a joint bilateral filter that the photo guides."""
    painted = elements.paint(elements.saliency.astype(np.float32), pixels)
    return bilateral_sum(painted, sigma_reach / 100 * max(pixels.shape[:2]), sigma_follow, guide=pixels)


def finished(smoothed: np.ndarray, sharpness: float) -> np.ndarray:
    """Rescaled to 0..1, sharpened about its mean, and amplified until its mean is 0.1."""
    xp, low, high = device_of(smoothed).xp, float(smoothed.min()), float(smoothed.max())
    if high - low < _FLAT:
        return smoothed * 0
    level = (smoothed - low) / (high - low)
    if sharpness:
        odds = xp.exp(xp.log(xp.maximum(level / (_THRESHOLD * _mean(level)), np.float32(1e-9))).clip(-9, 9) * sharpness)
        curve = odds / (odds + 1)
        curve = (curve - float(curve.min())) / max(float(curve.max()) - float(curve.min()), 1e-30)
        level = level + (curve - level) * min(sharpness, 1)
    for _ in range(20):
        if (mean := _mean(level)) >= 0.99 * _LEAST_MEAN:
            break
        level = (level * (_LEAST_MEAN / mean)).clip(0, 1)
    return level.clip(0, 1)


def _mean(level: np.ndarray) -> float:
    return float(level.sum()) / level.size


def _moments(positions: np.ndarray, values: np.ndarray, extra: Any = 0.0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The Gaussian means of the values, of their squared lengths and of one more column."""
    from latticescope.gauss import gauss_transform

    columns = np.column_stack([values, np.square(values).sum(1), np.broadcast_to(extra, len(values))])
    means = gauss_transform(positions, columns, method="exact").astype(np.float64)
    return means[:, :-2], means[:, -2], means[:, -1]


def _rescaled(measures: np.ndarray, scale: float = 1) -> np.ndarray:
    span = np.ptp(measures)
    return (measures - measures.min()) / span if span > _FLAT * scale else np.zeros_like(measures)


def _described(image: ArrayLike, settings: Mapping[str, float]) -> PixelSum:
    pixels = judged_pixels(image)
    measures = (settings[name] for name in MEASURING)
    elements = measure(superpixels_of(pixels, int(settings["superpixels"])), *measures)
    return smoothing_sum(pixels, elements, settings["sigma_reach"], settings["sigma_follow"])


def _run(image: ArrayLike, **settings: float) -> Filtered:
    settings = resolve(PARAMETERS, settings)
    smoothed = _described(image, settings).run(np.shape(image)[:2])
    return Filtered(finished(smoothed.image, settings["sharpness"]), smoothed.method, smoothed.work)


def _probe(image: ArrayLike, index: int, **settings: float) -> Probe:
    """The weights of the last filter, over the superpixels' saliency as it was painted on the pixels."""
    return _described(image, resolve(PARAMETERS, settings)).probe(index)


SALIENCY = register(Operator(name="saliency", parameters=PARAMETERS, run=_run, probe=_probe))
