"""All six methods on the same points: what each built, took and gave."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from latticescope.gauss import METHODS
from latticescope.gauss.costs import cheapest
from latticescope.gauss.method import Method
from latticescope.gauss.points import Points
from latticescope.gauss.race import MOST_DECIBELS, timed
from latticescope.metrics import psnr
from latticescope_app.workspaces.methods.scatter import SIZE, Scatter
from latticescope_app.workspaces.methods.settings import SIGMA_LIMITS
from latticescope_app.workspaces.methods.structures import Structure, structure_of

_TIMING_SECONDS = 0.001  # for each method, so that a slider stays quick


@dataclass(frozen=True, eq=False)
class Entry:
    method: Method
    structure: Structure
    seconds: float
    decibels: float
    result: np.ndarray  # (n,)


@dataclass(frozen=True, eq=False)
class Comparison:
    sigma: float
    positions: np.ndarray  # (n, 2) in σ
    true_weights: np.ndarray  # (n, n) in float64, each row summing to 1
    true_result: np.ndarray
    entries: dict[str, Entry]
    chosen: str  # by "auto"


def compare(given: Scatter, sigma: float, effort: int) -> Comparison:
    if not SIGMA_LIMITS[0] <= sigma <= SIGMA_LIMITS[1]:
        raise ValueError(f"Width σ is {sigma:g}%, which cannot be drawn. Use {SIGMA_LIMITS[0]} to {SIGMA_LIMITS[1]}.")
    points = Points(given.places / sigma)
    weights = np.exp(cdist(points.given, points.given, "sqeuclidean") / -2)
    weights /= weights.sum(1, keepdims=True)
    truth, entries = weights @ given.values[:, 0], {}
    for name, kind in METHODS.items():
        method, run = (
            kind(points, effort),
            timed(points.given, given.values[:, 0], name, effort, np.inf, _TIMING_SECONDS),
        )
        assert run is not None
        decibels = min(psnr(run[1], truth), MOST_DECIBELS)
        entries[name] = Entry(method, structure_of(method, SIZE / sigma), run[0], decibels, run[1])
    return Comparison(sigma, points.given, weights, truth, entries, cheapest(points, 1, effort).name)


def all_weights(comparison: Comparison) -> dict[str, np.ndarray]:
    return {name: entry.method.weights() for name, entry in comparison.entries.items()}
