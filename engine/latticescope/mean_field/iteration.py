"""Mean-field inference in a fully connected CRF with Potts terms (Krähenbühl and Koltun 2011).

Arrays are (n, width), padded to whole packs of channels with labels that cost too much to be believed.
"""

import math
from collections.abc import Sequence
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from latticescope.backend import kernel
from latticescope.backend.devices import Device, device_of
from latticescope.backend.lanes import (
    CHANNEL_LANES,
    channel_span,
    exp,
    lane_sum,
    largest_lane,
    maximum,
    where,
)
from latticescope.lattice import Lattice
from latticescope.lattice.transfer import grid_width
from latticescope.operators import report
from latticescope.operators.arrays import as_numbers, require_finite

_IMPOSSIBLE = np.float32(1e30)  # stands in for an infinite cost, and can be subtracted from itself
_NEGLIGIBLE = np.float32(-40)  # in log-odds. Smaller beliefs become 0, since subnormal numbers are slow to filter
_HEAVIEST = 1e20


class Pairwise:
    """A Gaussian kernel over (n, d) positions already divided by σ. It serves any weight and any unary."""

    def __init__(self, positions: ArrayLike) -> None:
        self.lattice = Lattice(positions)
        xp = self.lattice.device.xp
        mass = self.lattice.filter(xp.ones(self.lattice.point_count, np.float32), normalize=False)
        self.scale = 1 / xp.sqrt(mass + np.float32(1e-20))  # ν, applied on both sides of the filter

    @property
    def nbytes(self) -> int:
        return self.lattice.nbytes + self.scale.nbytes

    def weights_of(self, index: int) -> np.ndarray:
        """(n,) each point's share in the message to point `index`, summing to 1."""
        weights = self.lattice.weights_of(index) * self.scale
        return weights / weights.sum()


def mean_field(unary: ArrayLike, terms: Sequence[tuple[Pairwise, float]], iterations: int = 5) -> np.ndarray:
    """(n, L) float32 beliefs, from repeating Q ← softmax(−U + Σ w·ν·K(ν·Q)). A point also votes for itself.

    unary: (n, L) costs. An infinite one rules its label out; a point with no other has no preference.
    terms: each kernel with its weight. Raising a weight makes points that are near in that kernel agree more.

    >>> kernel = Pairwise([[0.0], [0.1], [0.2]])
    >>> mean_field([[0, 3], [1, 0], [0, 3]], [(kernel, 4)]).argmax(axis=1).tolist()
    [0, 0, 0]
    """
    device = device_of(unary, *(pairwise.scale for pairwise, _ in terms))
    costs = _checked_unary(unary, device)
    count, labels = costs.shape
    _check_settings(count, terms, iterations, device)
    width = grid_width(labels, homogeneous=False, device=device)
    device.require_memory(20.0 * count * width, f"Mean-field on {count:,} points with {labels} labels")
    prior, logits, beliefs, votes = (device.empty((count, width), np.float32) for _ in range(4))
    grain = 50_000 // width + 1
    device.launch(_prior_logits, count, costs, prior, grain=grain)
    device.launch(_softmax, count, prior, beliefs, grain=grain)
    voting = [(pairwise, np.float32(weight)) for pairwise, weight in terms if weight]
    for iteration in range(iterations if voting else 0):
        report("Spreading labels", iteration / iterations)
        so_far = prior
        for pairwise, weight in voting:
            device.launch(_weigh, count, beliefs, pairwise.scale, votes, grain=4 * grain)
            heard = pairwise.lattice.filter(votes, normalize=False)
            device.launch(_add_message, count, so_far, heard, pairwise.scale, weight, logits, grain=4 * grain)
            so_far = logits
        device.launch(_softmax, count, logits, beliefs, grain=grain)
    return device.xp.ascontiguousarray(beliefs[:, :labels])


def _checked_unary(unary: ArrayLike, device: Device) -> np.ndarray:
    given, xp = as_numbers(unary, "unary", device), device.xp
    if given.ndim != 2 or not given.size:
        raise ValueError(f"unary must be (n, L) and not empty, not {given.shape}.")
    if xp.isnan(given).any():
        require_finite(xp.where(xp.isinf(given), 0, given), "unary")
    wide = given if given.dtype == np.float64 else given.astype(np.float32, copy=False)
    return xp.ascontiguousarray(wide.clip(-float(_IMPOSSIBLE), float(_IMPOSSIBLE)), np.float32)


def _check_settings(count: int, terms: Sequence[tuple[Pairwise, float]], iterations: int, device: Device) -> None:
    if not isinstance(iterations, Integral) or iterations < 0:
        raise ValueError(f"iterations must be a whole number from 0, not {iterations!r}.")
    for pairwise, weight in terms:
        if pairwise.lattice.device is not device:
            raise ValueError("A kernel is on the CPU and the rest is on the GPU. Build it from positions on the GPU.")
        if pairwise.lattice.point_count != count:
            raise ValueError(f"A kernel has {pairwise.lattice.point_count} positions, and unary {count} rows.")
        if not math.fabs(weight) <= _HEAVIEST:
            raise ValueError(f"A kernel's weight must be a finite number, at most {_HEAVIEST:g}, not {weight!r}.")


@kernel
def _prior_logits(start: int, stop: int, costs: np.ndarray, prior: np.ndarray) -> None:
    """−U, less each point's best, so that a message is not lost in rounding where all its costs are vast."""
    labels = costs.shape[1]
    for point in range(np.uint32(start), np.uint32(stop)):
        least = costs[point, 0]
        for label in range(labels):
            least = min(least, costs[point, label])
        for label in range(prior.shape[1]):
            prior[point, label] = least - costs[point, label] if label < labels else -_IMPOSSIBLE


@kernel
def _weigh(start: int, stop: int, beliefs: np.ndarray, scale: np.ndarray, votes: np.ndarray) -> None:
    for point in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, beliefs.shape[1], CHANNEL_LANES):
            votes[point, channel_span(column)] = beliefs[point, channel_span(column)] * scale[point]


@kernel
def _add_message(
    start: int,
    stop: int,
    so_far: np.ndarray,
    heard: np.ndarray,
    scale: np.ndarray,
    weight: float,
    logits: np.ndarray,
) -> None:
    for point in range(np.uint32(start), np.uint32(stop)):
        for column in range(0, logits.shape[1], CHANNEL_LANES):
            labels = channel_span(column)
            logits[point, labels] = so_far[point, labels] + heard[point, labels] * (scale[point] * weight)


@kernel
def _softmax(start: int, stop: int, logits: np.ndarray, beliefs: np.ndarray) -> None:
    width = logits.shape[1]
    for point in range(np.uint32(start), np.uint32(stop)):
        largest = logits[point, channel_span(0)]
        for column in range(CHANNEL_LANES, width, CHANNEL_LANES):
            largest = maximum(largest, logits[point, channel_span(column)])
        best, total = largest_lane(largest), np.float32(0)
        for column in range(0, width, CHANNEL_LANES):
            log_odds = logits[point, channel_span(column)] - best
            odds = where(log_odds > _NEGLIGIBLE, exp(maximum(log_odds, _NEGLIGIBLE)), np.float32(0))
            beliefs[point, channel_span(column)] = odds
            total += lane_sum(odds)
        for column in range(0, width, CHANNEL_LANES):
            beliefs[point, channel_span(column)] /= total
