"""The dense CRF on an image: a network's output, made to follow the picture's edges."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import cpu
from latticescope.backend.devices import device_named, device_of, to_host
from latticescope.convolution.resizing import resize
from latticescope.filters.bilateral import bilateral_space
from latticescope.lattice import PixelSpace
from latticescope.mean_field import Inference, Pairwise, unary_from_labels, unary_from_logits, unary_from_probabilities
from latticescope.metrics.confusion import as_labels
from latticescope.operators import Operator, Parameter, Probe, Stages, register, resolve
from latticescope.operators.arrays import as_numbers, as_unit_floats, require_finite
from latticescope.operators.images import as_pixels

Kind = Literal["probabilities", "logits", "labels"]
KINDS: tuple[Kind, ...] = ("probabilities", "logits", "labels")


class ColourWidth(Parameter):
    """On the 0..1 scale. One in pydensecrf's 0–255 terms would make all colours alike, so it is refused."""

    def check(self, value: object) -> float:
        if (number := super().check(value)) > 1:
            raise ValueError(
                f"{self.name} is on the scale 0..1, and {number:g} is above 1. "
                f"If it is in 0–255 terms, as pydensecrf's srgb is, divide it by 255: {number / 255:.3g}."
            )
        return number


SIGMA_SPACE = Parameter(
    name="sigma_space",
    label="Appearance reach",
    symbol="θα",
    unit="px",
    low=2,
    high=200,
    scale="log",
    default=40,
    help="Raising it lets pixels of one colour agree from further apart.",
)
SIGMA_COLOR = ColourWidth(
    name="sigma_color",
    label="Colour width",
    symbol="θβ",
    low=0.005,
    high=0.5,
    scale="log",
    default=0.02,
    help="Raising it lets colours that differ more agree, on a scale of 0 to 1, so labels cross stronger edges.",
)
WEIGHT = Parameter(
    name="weight",
    label="Appearance weight",
    symbol="w₁",
    low=0,
    high=30,
    scale="linear",
    default=4,
    help="Raising it makes a pixel follow those of its colour more, and its own evidence less.",
)
SIGMA_SMOOTH = Parameter(
    name="sigma_smooth",
    label="Smoothness reach",
    symbol="θγ",
    unit="px",
    low=1,
    high=20,
    scale="log",
    default=3,
    help="Raising it removes larger specks, and rounds corners more.",
)
WEIGHT_SMOOTH = Parameter(
    name="weight_smooth",
    label="Smoothness weight",
    symbol="w₂",
    low=0,
    high=30,
    scale="linear",
    default=3,
    help="Raising it makes a pixel follow its nearest neighbours more, whatever their colour.",
)
TEMPERATURE = Parameter(
    name="temperature",
    label="Temperature",
    symbol="T",
    low=0.1,
    high=10,
    scale="log",
    default=1,
    help="It divides the unary. Raising it trusts a pixel's own evidence less.",
)
ITERATIONS = Parameter(
    name="iterations",
    label="Iterations",
    low=0,
    high=30,
    scale="integer",
    default=5,
    help="Raising it passes the neighbours' votes on more times.",
)
PARAMETERS = SIGMA_SPACE, SIGMA_COLOR, WEIGHT, SIGMA_SMOOTH, WEIGHT_SMOOTH, TEMPERATURE, ITERATIONS
# Sliders and searches end at `high`. A program may ask for more.
_UNBOUNDED = tuple(each if each.scale == "log" else replace(each, high=1e6) for each in PARAMETERS)

CONFIDENCE = 0.7
_COLDEST = 1e-6  # the largest cost, over this, still fits in float32
_MOST_LABELS = 65_536


def dense_crf(
    probabilities: ArrayLike,
    image: ArrayLike,
    *,
    sigma_smooth: float = SIGMA_SMOOTH.default,
    weight_smooth: float = WEIGHT_SMOOTH.default,
    sigma_space: float = SIGMA_SPACE.default,
    sigma_color: float = SIGMA_COLOR.default,
    weight: float = WEIGHT.default,
    iterations: int = int(ITERATIONS.default),
    temperature: float = TEMPERATURE.default,
    compatibility: ArrayLike | None = None,
    kind: Kind = "probabilities",
    confidence: float = CONFIDENCE,
    unknown: int | None = None,
) -> np.ndarray:
    """(H, W, L) float32 probabilities after a fully connected CRF (Krähenbühl and Koltun 2011).

    probabilities: (H, W, L), or (H, W) for the second of two classes. `fitted` resizes one of another size.
    image: (H, W) or (H, W, C). uint8 and uint16 are scaled to 0..1.
    sigma_space, sigma_color, weight: the appearance kernel's widths, in pixels and on the 0..1 scale, and its weight.
    sigma_smooth, weight_smooth: those of the smoothness kernel, which ignores colour.
    temperature: divides the unary.
    compatibility: the (L, L) cost of each pair of labels, which both weights multiply. By default Potts's.
    kind: "logits" if that is what the first argument holds, or "labels" for (H, W) classes counted from 0. Those are
        right with this `confidence`, and the label `unknown` says nothing.

    >>> image = np.array([[0, 0, 0, 255, 255, 255]], np.uint8)
    >>> dense_crf([[0.1, 0.6, 0.1, 0.9, 0.4, 0.9]], image, weight_smooth=0).argmax(axis=2).tolist()
    [[0, 0, 0, 1, 1, 1]]
    """
    solved = solve_crf(
        probabilities,
        image,
        compatibility=compatibility,
        kind=kind,
        confidence=confidence,
        unknown=unknown,
        keep=False,
        sigma_smooth=sigma_smooth,
        weight_smooth=weight_smooth,
        sigma_space=sigma_space,
        sigma_color=sigma_color,
        weight=weight,
        iterations=iterations,
        temperature=temperature,
    )
    return solved.probabilities()


@dataclass(frozen=True, eq=False)
class Refined:
    """A CRF that has been solved. Its terms are the appearance kernel and then the smoothness kernel."""

    shape: tuple[int, int]
    inference: Inference

    def probabilities(self, step: int | None = None) -> np.ndarray:
        """(H, W, L) after so many iterations, by default all."""
        return self.inference.beliefs(step).reshape(*self.shape, -1)

    def labels(self, step: int | None = None) -> np.ndarray:
        """(H, W) int32."""
        return self.inference.summary(self.inference.beliefs(step)).best.reshape(self.shape)


def solve_crf(
    probabilities: ArrayLike,
    image: ArrayLike,
    *,
    stages: Stages | None = None,
    device: str | None = None,
    compatibility: ArrayLike | None = None,
    kind: Kind = "probabilities",
    confidence: float = CONFIDENCE,
    unknown: int | None = None,
    keep: bool = True,
    **parameters: float,
) -> Refined:
    """`dense_crf`, with every iteration if `keep`. With `stages`, later calls reuse the unary and each kernel."""
    values, stages = resolve(_UNBOUNDED, parameters), stages or Stages()
    device = device or device_of(probabilities, image).NAME
    pixels = stages.run(_pixels_of, image, device)
    costs = stages.run(unary_of, probabilities, pixels.shape[:2], kind, confidence, unknown, device)
    terms = [
        (stages.run(appearance_of, pixels, values["sigma_space"], values["sigma_color"]), values["weight"]),
        (stages.run(smoothness_of, pixels.shape[:2], values["sigma_smooth"], device), values["weight_smooth"]),
    ]
    temperature, iterations = max(values["temperature"], _COLDEST), int(values["iterations"])
    inference = Inference(costs, terms, iterations, temperature=temperature, compatibility=compatibility, keep=keep)
    return Refined((pixels.shape[0], pixels.shape[1]), inference)


def _pixels_of(image: ArrayLike, device: str) -> np.ndarray:
    return as_pixels(image, device=device_named(device))


def appearance_of(pixels: np.ndarray, sigma_space: float, sigma_color: float) -> Pairwise:
    return Pairwise(_appearance_space(pixels, sigma_space, sigma_color))


def _appearance_space(pixels: np.ndarray, sigma_space: float, sigma_color: float) -> PixelSpace:
    space = bilateral_space(pixels, sigma_space, sigma_color, device=device_of(pixels))
    low, high = space.feature_range
    if sigma_color <= 1 < (high - low) / 8:
        raise ValueError(
            f"image runs from {low:g} to {high:g}, and sigma_color is on the scale 0..1. "
            "Pass 0..255 as uint8, or scale the image to 0..1."
        )
    return space


def smoothness_of(shape: tuple[int, int], sigma: float, device: str) -> Pairwise:
    """Pictures of one size share it."""
    place = device_named(device)
    space = bilateral_space(place.zeros(shape, np.uint8), sigma, 1, device=place)
    return Pairwise(replace(space, sigmas=space.sigmas[:2]))


def unary_of(
    output: ArrayLike, shape: tuple[int, int], kind: Kind, confidence: float, unknown: int | None, device: str
) -> np.ndarray:
    """(H·W, L) costs."""
    if kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}.")
    place = device_named(device)
    given = as_numbers(output, kind, cpu if kind == "labels" else place)
    if given.shape[:2] != shape or given.ndim > (2 if kind == "labels" else 3) or not given.size:
        wanted = f"({shape[0]}, {shape[1]}{', L' * (kind != 'labels')})"
        raise ValueError(
            f"{kind} must be {wanted} to match the image, not {given.shape}. "
            "Put the classes last, and resize with latticescope.segment.fitted."
        )
    if kind == "labels":
        return place.put(_unary_of_labels(as_labels(given, kind).reshape(-1), confidence, unknown))
    try:
        convert = unary_from_logits if kind == "logits" else unary_from_probabilities
        return convert(given.reshape(shape[0] * shape[1], -1))
    except ValueError:
        require_finite(given, kind)  # which names the pixel
        raise


def _unary_of_labels(labels: np.ndarray, confidence: float, unknown: int | None) -> np.ndarray:
    is_known = labels != unknown
    known = labels[is_known]
    if not known.size:
        raise ValueError(f"Every label is {unknown}, which stands for unknown.")
    if not 0 <= known.min() <= known.max() < _MOST_LABELS:
        raise ValueError(f"labels run from {known.min()} to {known.max()}, but must count from 0, or be unknown.")
    count = max(int(known.max()) + 1, 2)
    cpu.require_memory(12.0 * labels.size * count, f"A unary of {count} labels")
    return unary_from_labels((labels.astype(np.int64) + 1) * is_known, count, confidence).astype(np.float32)


def fitted(output: ArrayLike, shape: tuple[int, int], kind: Kind = "probabilities") -> np.ndarray:
    """An (h, w, L) output that spans the whole image, at the image's (H, W): bilinear, or for labels the nearest."""
    device = device_of(output)
    given = as_numbers(output, kind, device)
    if given.shape[:2] == tuple(shape):
        return given
    if kind == "labels":
        rows, columns = ((2 * np.arange(new) + 1) * old // (2 * new) for old, new in zip(given.shape, shape, strict=False))
        return given.take(device.put(rows), 0).take(device.put(columns), 1)
    maps = given.reshape(*given.shape[:2], -1)
    # −∞ times a weight of 0 would be NaN.
    return resize(as_unit_floats(maps) if kind == "probabilities" else maps.astype(np.float32).clip(-1e4, 1e4), shape)


def probe_crf(
    probabilities: ArrayLike,
    image: ArrayLike,
    index: int,
    *,
    stages: Stages | None = None,
    device: str | None = None,
    **parameters: float,
) -> Probe:
    """Which pixels vote on pixel `index`, through both kernels, whatever the probabilities."""
    values, stages = resolve(_UNBOUNDED, parameters), stages or Stages()
    device = device or device_of(probabilities, image).NAME
    pixels = stages.run(_pixels_of, image, device)
    appearance = stages.run(appearance_of, pixels, values["sigma_space"], values["sigma_color"])
    smoothness = stages.run(smoothness_of, pixels.shape[:2], values["sigma_smooth"], device)
    weights = (values["weight"], values["weight_smooth"]) if values["weight"] or values["weight_smooth"] else (1, 1)
    response = to_host(appearance.weights_of(index) * weights[0] + smoothness.weights_of(index) * weights[1])
    row, column = divmod(index, pixels.shape[1])
    colour = to_host(as_unit_floats(pixels[row, column]))[: appearance.lattice.dimensions - 2]
    position = np.r_[np.array([column, row]) / values["sigma_space"], colour / values["sigma_color"]]
    names = {1: "I", 3: "RGB"}.get(len(colour)) or [f"c{each}" for each in range(len(colour))]
    return Probe.from_response(index, response, position, ("x", "y", *names))


DENSE_CRF = register(Operator(name="dense_crf", parameters=PARAMETERS, run=solve_crf, probe=probe_crf))
