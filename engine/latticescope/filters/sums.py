"""What every filter of the family comes to: positions, values and a method of summing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from latticescope.backend.devices import device_of
from latticescope.filters.tempered import TemperedSpace
from latticescope.filters.window import filter_in_windows, window_terms, window_weights
from latticescope.lattice import PixelSpace
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.operators import Operator, Parameter, Probe, register
from latticescope.operators.arrays import as_unit_floats, full_scale
from latticescope.operators.images import value_range
from latticescope.operators.parameters import one_of

WINDOW_SIGMAS = {"window": 2.2, "exact": 5.0}
RIVALS = ("grid", "fgt", "ifgt", "kdtree")
METHODS = ("auto", *WINDOW_SIGMAS, "lattice", *RIVALS)

# Narrower widths change nothing more: pixels are already out of each other's reach, and float32 cannot tell
# colours apart more finely. Holding them here keeps the positions within float64's precision.
_NARROWEST_PIXELS = 0.125
_NARROWEST_OF_RANGE = 1e-10
_LARGEST_VALUE = 1e28  # sums over many pixels must fit in float32
# By the number of features, the terms of a window that take as long as the lattice does on a photo.
_EVEN_TERMS = (90, 350, 420, 480, 800, 1200, 1600)


@dataclass(frozen=True, eq=False)
class Filtered:
    image: np.ndarray
    method: str  # what "auto" came to
    work: int = 0  # the lattice's vertices, or the terms in a window


class Sum(Protocol):
    """A filter with its inputs and settings, ready to run or to be asked about."""

    def run(self, shape: Sequence[int] | None = None) -> Filtered: ...

    def probe(self, index: int) -> Probe: ...


@dataclass(frozen=True, eq=False)
class PixelSum:
    """out[i] = Σ exp(−‖p_i − p_j‖²/2)·v[j] / Σ exp(…), over the pixels of an image."""

    space: PixelSpace
    features: tuple[str, ...]  # the names of the axes after x and y
    values: np.ndarray  # (H, W, any) bytes or float32
    channels: int  # those beyond are alpha, and are passed through
    method: str  # of `METHODS`, other than "auto"
    tempered: TemperedSpace | None = None  # the lattice to use, if not the plain one

    def run(self, shape: Sequence[int] | None = None) -> Filtered:
        device, values, channels = device_of(self.values), self.values, self.channels
        device.require_memory(4.0 * values.size, "The filtered image")
        out, work = device.empty(values.shape, np.float32), 0
        if self.method == "lattice":
            work = (self.tempered or self.space).filter(values, channels, out)
        elif self.method in WINDOW_SIGMAS:
            work = filter_in_windows(self.space, WINDOW_SIGMAS[self.method], values, channels, out)
        else:
            out[..., :channels] = self._by_a_rival().reshape(*values.shape[:2], channels)
        if channels < values.shape[2]:
            out[..., channels:] = as_unit_floats(values[..., channels:])
        return Filtered(out.reshape(tuple(shape or out.shape)), self.method, work)

    def probe(self, index: int) -> Probe:
        """Which pixels made pixel `index`, counted row by row. For arrays on the CPU."""
        row, column = pixel_at(index, self.values)
        if self.method in RIVALS:
            raise ValueError(f"The method {self.method} has no probe here. Use exact, which it approximates.")
        if self.method == "lattice":
            sources, weights = (self.tempered or self.space).weights_of(row, column)
        else:
            sources, weights = window_weights(self.space, WINDOW_SIGMAS[self.method], np.array([index]), np.ones(1))
        position = self.space.positions(np.array([row]), np.array([column]))[0]
        return Probe(index, sources[weights > 0], weights[weights > 0], position, ("x", "y", *self.features))

    def _by_a_rival(self) -> np.ndarray:
        from latticescope.gauss import gauss_transform

        guide, sigmas = self.space.guide, self.space.sigmas
        device, (height, width) = device_of(guide), guide.shape[:2]
        device.require_memory(8.0 * height * width * len(sigmas), "Every pixel's position")
        positions = device.empty((height, width, len(sigmas)), np.float64)
        positions[..., 0] = device.xp.arange(width)
        positions[..., 1] = device.xp.arange(height)[:, None]
        positions[..., 2:] = guide[..., : len(sigmas) - 2] / full_scale(guide.dtype)
        positions /= device.put(sigmas)
        values = as_unit_floats(self.values[..., : self.channels]).reshape(height * width, -1)
        return gauss_transform(positions.reshape(height * width, -1), values, method=self.method)


def pixel_space(features: np.ndarray, sigmas: Sequence[float], name: str = "image") -> PixelSpace:
    """Positions (x, y, *features)/sigmas, from the first channels of (H, W, any) bytes or float32."""
    if len(sigmas) > MAX_DIMENSIONS:
        raise ValueError(
            f"{name} has {len(sigmas) - 2} channels, and at most {MAX_DIMENSIONS - 2} can be positions. "
            "Put the channels last, or pass a guide that has fewer."
        )
    bounds = summable_range(features, name)
    narrowest = _NARROWEST_OF_RANGE * max(-bounds[0], bounds[1], 1e-20)
    return PixelSpace(features, np.maximum(sigmas, [_NARROWEST_PIXELS] * 2 + [narrowest] * (len(sigmas) - 2)), bounds)


def pixel_sum(space: PixelSpace, features: Sequence[str], values: np.ndarray, channels: int, method: str) -> PixelSum:
    """`method` may be "auto", which goes by the σs alone: it is the same on every run, device and crop."""
    if values is not space.guide:
        summable_range(values, "image")
    tempered = None
    if (method := one_of("method", method, METHODS)) == "auto":
        even = _EVEN_TERMS[min(len(features), len(_EVEN_TERMS) - 1)]
        method = "window" if window_terms(space, WINDOW_SIGMAS["window"]) <= even else "lattice"
        tempered = TemperedSpace.of(space) if method == "lattice" and features else None
    return PixelSum(space, tuple(features), values, channels, method, tempered)


def summable_range(pixels: np.ndarray, name: str) -> tuple[float, float]:
    low, high = value_range(pixels, name)
    if max(-low, high) > _LARGEST_VALUE:
        raise ValueError(f"{name} holds values from {low:g} to {high:g}, too large to sum. Replace no-data values.")
    return low, high


def pixel_at(index: int, image: np.ndarray) -> tuple[int, int]:
    """The row and the column."""
    height, width = image.shape[:2]
    if not 0 <= index < height * width:
        raise ValueError(f"There is no pixel {index} in a {width}×{height} image.")
    return divmod(index, width)


def register_sum(name: str, parameters: tuple[Parameter, ...], describe: Callable[..., Sum]) -> Operator:
    """The operator of a filter that is `describe(image, **settings)`."""

    def run(image: np.ndarray, **settings: Any) -> Filtered:
        return describe(image, **settings).run(np.shape(image))

    def probe(image: np.ndarray, index: int, **settings: Any) -> Probe:
        return describe(image, **settings).probe(index)

    return register(Operator(name=name, parameters=parameters, run=run, probe=probe))
