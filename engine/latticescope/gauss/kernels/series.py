"""A cell's points as one series about its centre c. With x = p − c and t = q − c, along each axis,

    exp(−(t − x)²/2) = exp(−t²/2) · Σ He_k(t) · xᵏ/k!               Hermite's, for the fast Gauss transform
                     = exp(−t²/2) · Σ tᵏ · xᵏ/k! · exp(−x²/2)       Taylor's, for the improved one

He_k are the probabilists' Hermite polynomials. All that depends on x is summed once, into the cell's moments.
"""

from typing import NamedTuple

import numpy as np

from latticescope.backend import formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    Pack,
    cast,
    lane_sum,
    multiply_add,
    numbered,
    scratch,
    span,
    spread,
    where,
)
from latticescope.gauss.kernels.window import DEEPEST, NO_LEAF, Window, gaussian, matters, next_leaf
from latticescope.lattice.positions import MAX_DIMENSIONS
from latticescope.neighbours.search import squared_distance_to_point
from latticescope.neighbours.tree import LEAF, ROOT

CHANNELS_AT_ONCE = 4
MOST_ORDER = 9
_MOST_FACTORS = MAX_DIMENSIONS * MOST_ORDER
_ZERO, _ONE = np.float32(0), np.float32(1)


class Series(NamedTuple):
    """Term 0 is 1. Each other is an earlier term times a factor, which is numbered axis · order + k."""

    earlier: np.ndarray  # (terms,) uint32
    factor: np.ndarray  # (terms,) uint32
    order: int  # every k is below it
    is_hermite: bool


class Members(NamedTuple):
    """The points, cell after cell."""

    coordinates: np.ndarray  # (d, slots)
    starts: np.ndarray  # (cells + 1,)


@kernel
def sort_by_cell(start: int, stop: int, cells: np.ndarray, places: np.ndarray, order: np.ndarray) -> None:
    """`places` begins as each cell's first slot."""
    for point in range(start, stop):
        order[places[cells[point]]] = point
        places[cells[point]] += 1


@kernel
def add_by_cell(start: int, stop: int, cells: np.ndarray, points: np.ndarray, totals: np.ndarray) -> None:
    for point in range(start, stop):
        for axis in range(points.shape[1]):
            totals[cells[point], axis] += points[point, axis]


@formula
def multiply_out(series: Series, factors: np.ndarray, terms: np.ndarray) -> None:
    for term in range(1, len(series.earlier)):
        terms[term, ALL] = terms[series.earlier[term], ALL] * factors[series.factor[term], ALL]


@formula
def offset(centres: np.ndarray, cell: int, members: Members, first: int, axis: int) -> Pack:
    return cast(members.coordinates[axis, span(first)] - centres[axis, cell], np.float32)


@kernel
def take_moments(
    start: int,
    stop: int,
    series: Series,
    window: Window,
    members: Members,
    values: np.ndarray,
    moments: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Adds to `moments`, (cells, terms, channels)."""
    factors = scratch((_MOST_FACTORS, LANES), np.float32)
    for cell in range(start, stop):
        for first in range(members.starts[cell], members.starts[cell + 1], LANES):
            inside, squared = numbered(span(first)) < members.starts[cell + 1], spread(_ZERO)
            for axis in range(len(members.coordinates)):
                x = where(inside, offset(window.tree.coordinates, cell, members, first, axis), _ZERO)
                squared, power = squared + x * x, spread(_ONE)
                for k in range(1, series.order):
                    power *= x * (_ONE / np.float32(k))
                    factors[axis * series.order + k, ALL] = power
            terms[0, ALL] = where(inside, spread(_ONE) if series.is_hermite else gaussian(squared), _ZERO)
            multiply_out(series, factors, terms)
            for term in range(len(series.earlier)):
                for channel in range(len(values)):
                    moments[cell, term, channel] += lane_sum(terms[term, ALL] * values[channel, span(first)])


@formula
def polynomials(series: Series, centres: np.ndarray, cell: int, members: Members, first: int, out: np.ndarray) -> None:
    """He_{k+1} = t·He_k − k·He_{k−1}, or without the last part, the plain powers."""
    for axis in range(len(centres)):
        t, before, now = offset(centres, cell, members, first, axis), spread(_ZERO), spread(_ONE)
        for k in range(series.order - 1):
            before, now = now, t * now - before * np.float32(k * series.is_hermite)
            out[np.uint64(axis * series.order + k + 1), ALL] = now


@formula
def add_series(moments: np.ndarray, cell: int, terms: np.ndarray, first: int, sums: np.ndarray) -> None:
    """Four channels share each load of a term."""
    for group in range(len(sums) // CHANNELS_AT_ONCE):
        channel, own = group * CHANNELS_AT_ONCE, np.uint64(cell)
        a = b = c = d = spread(_ZERO)
        for term in range(moments.shape[1]):
            basis = terms[term, ALL]
            a = multiply_add(basis, moments[own, term, channel], a)
            b = multiply_add(basis, moments[own, term, channel + 1], b)
            c = multiply_add(basis, moments[own, term, channel + 2], c)
            d = multiply_add(basis, moments[own, term, channel + 3], d)
        sums[channel, span(first)] += a
        sums[channel + 1, span(first)] += b
        sums[channel + 2, span(first)] += c
        sums[channel + 3, span(first)] += d


@kernel
def evaluate(
    start: int,
    stop: int,
    series: Series,
    window: Window,
    members: Members,
    moments: np.ndarray,
    sums: np.ndarray,
    terms: np.ndarray,
) -> None:
    """Add up the series of the cells in each pack's window."""
    waiting, factors = scratch(DEEPEST, np.int32), scratch((_MOST_FACTORS, LANES), np.float32)
    mass_row = len(sums) - 1
    for first in range(start, stop, LANES):
        waiting[0] = ROOT
        leaf, count = next_leaf(window, members, first, spread(_ZERO), waiting, 1)
        while leaf != NO_LEAF:
            mass = sums[mass_row, span(first)]
            for cell in range(leaf, min(leaf + LEAF, window.tree.size)):
                weight = gaussian(squared_distance_to_point(window.tree, cell, members, first))  # type: ignore[arg-type]
                if matters(window, weight * np.float32(members.starts[cell + 1] - members.starts[cell]), mass):
                    terms[0, ALL] = weight
                    polynomials(series, window.tree.coordinates, cell, members, first, factors)
                    multiply_out(series, factors, terms)
                    add_series(moments, cell, terms, first, sums)
            leaf, count = next_leaf(window, members, first, sums[mass_row, span(first)], waiting, count)
