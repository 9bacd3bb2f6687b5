"""Each method's accuracy, `auto` against the best method, and the improved fast Gauss transform against pyfigtree."""

import warnings
from contextlib import suppress
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from latticescope import gauss_transform, io
from latticescope.gauss import METHODS
from latticescope.gauss.costs import Survey, cheapest
from latticescope.gauss.pairs import Pairs
from latticescope.gauss.points import Points
from latticescope.gauss.race import timed, warm_up
from latticescope.operators.arrays import as_unit_floats, read_only
from tests import peers
from tests.benchmarks.harness import Row, best_seconds
from tests.reference import psnr

SLACK = 1.3
JUDGED = 300


def photo(name, sigma_space, colours):
    image = as_unit_floats(io.PHOTOS[name]())
    values = image.reshape(-1, 3)
    features = {0: values[:, :0], 1: values.mean(1, keepdims=True), 3: values}[colours]
    places = np.indices(image.shape[:2]).reshape(2, -1).T
    return np.column_stack([places / sigma_space, features / 0.1]).astype(np.float32), values


def scattered(count, dimensions, side):
    rng = np.random.default_rng(dimensions)
    return rng.random((count, dimensions), np.float32) * side, rng.random((count, 3), np.float32)


def cases():
    """None of these set the cost model's prices."""
    for name, sigma, colours in ("coffee", 8, 0), ("coffee", 2, 1), ("chelsea", 16, 1), ("chelsea", 3, 3):
        yield f"{name}, σs={sigma}, d={2 + colours}", *photo(name, sigma, colours)
    yield "coffee, σs=32, d=5", *photo("coffee", 32, 3)
    town = io.CLOUDS["town"]().xyz
    yield "the town, σ=0.5 m", (town - town.min(0)) / 0.5, (town - town.min(0)) / np.ptp(town, axis=0)
    for shape in (
        *[(300, 3, 6), (2000, 3, 10), (20_000, 3, 20), (1_000_000, 2, 100), (20_000, 3, 300)],
        *[(5000, 5, 8), (100_000, 5, 8), (20_000, 8, 4), (5000, 12, 6), (20_000, 16, 1.5), (30_000, 20, 30)],
        *[(30_000, 5, 16), (20_000, 12, 3)],  # too sparse for the lattice
    ):
        yield "{:,} random points, d={}, side {}σ".format(*shape), *scattered(*shape)


def accuracy_rows():
    for side in 6, 12, 20, 30:
        positions, values = scattered(2000, 3, side)
        truth = true_means(positions, values, len(positions))
        for name in METHODS:
            error, least = psnr(gauss_transform(positions, values, method=name), truth), 80 if name == "exact" else 30
            yield Row(
                f"{name}, 2,000 points, d=3, side {side}σ", f"{error:.1f} dB", f"{least} dB", bool(error >= least)
            )


def true_means(positions, values, count):
    weights = np.exp(-cdist(positions[:count], positions, "sqeuclidean") / 2)
    return weights @ values / weights.sum(1, keepdims=True)


def auto_rows():
    """The best method is the fastest of those that come within 30 dB."""
    for what, positions, values in cases():
        points = Points(positions)
        survey, chosen = Survey(points, 3), cheapest(points, 3).name
        limit = 3 * timed(positions, values, "auto")[0] + 0.01
        hopeful = [name for name, kind in METHODS.items() if survey.seconds(kind(points)) < 30 * limit]
        runs = {chosen: timed(positions, values, chosen)}
        for name in set(hopeful) - {chosen}:
            with suppress(ValueError):  # refused for its memory
                if run := timed(positions, values, name, limit=limit):
                    runs[name] = run
        truth = Pairs(points).trial(read_only(values, np.float32), JUDGED // 8)
        errors = {
            name: psnr(result[truth.points], truth.means + np.float64(1e-8)) for name, (_, result) in runs.items()
        }
        best = min((name for name in runs if errors[name] >= 30 or name == chosen), key=lambda name: runs[name][0])
        times = [[timed(positions, values, name)[0] for name in ("auto", best)] for _ in range(3)]
        ours, theirs = np.min(times, axis=0)
        measured = f"{ours * 1e3:.2f} ms by {chosen} at {errors[chosen]:.0f} dB, {ours / theirs:.2f}× {best}"
        yield Row(
            f"auto, {what}", measured, f"{SLACK}× the best", bool(ours <= SLACK * theirs and errors[chosen] >= 30)
        )


def figtree_means(figtree, positions, values, epsilon, evaluation):
    """Its kernel is exp(−r²/h²)."""
    weights = np.vstack([values.T, np.ones(len(values))]).astype(np.float64)
    sums = figtree.figtree(positions, positions, weights, bandwidth=2**0.5, epsilon=epsilon, eval=evaluation)
    sums = sums.reshape(len(weights), -1)
    return (sums[:-1] / sums[-1]).T


def figtree_rows():
    with warnings.catch_warnings(action="ignore"):  # of an escape in its docstring
        figtree = peers.load("pyfigtree")
    if not figtree:
        yield Row("ifgt", "pyfigtree is not installed", "no slower")
        return
    for shape in (20_000, 1, 100), (20_000, 2, 30), (10_000, 3, 10), (5000, 5, 3), (5000, 8, 1):
        positions, values = scattered(*shape)
        positions = positions.astype(np.float64)
        truth = true_means(positions, values, JUDGED)
        # It gets its fastest way of evaluating at a loose tolerance, and we must then be at least as accurate.
        ways = [partial(figtree_means, figtree, positions, values, 0.1, way) for way in ("IFGT-tree", "auto")]
        theirs, their_error = min((best_seconds(way, 1), psnr(way()[:JUDGED], truth)) for way in ways)
        for effort in range(1, 6):
            run = partial(gauss_transform, positions, values, method="ifgt", effort=effort)
            if (error := psnr(run()[:JUDGED], truth)) >= their_error:
                break
        ours = best_seconds(run)
        yield Row(
            "ifgt, {:,} points, d={}, side {}σ".format(*shape),
            f"{ours * 1e3:.1f} ms at {error:.0f} dB, {theirs / ours:.0f}× its {their_error:.0f} dB",
            "as fast as pyfigtree",
            bool(ours <= theirs and error >= their_error),
        )


def rows():
    warm_up()
    yield from accuracy_rows()
    yield from auto_rows()
    yield from figtree_rows()
