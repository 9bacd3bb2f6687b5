"""Every descriptor against every atom: the products themselves, the nearest atoms, and histogram intersections."""

import numpy as np

from latticescope.backend import cpu, formula, kernel, registers
from latticescope.backend.lanes import (
    ALL,
    LANES,
    any_lane,
    lane_sum,
    minimum,
    multiply_add,
    scratch,
    span,
    spread,
    where,
)
from latticescope.operators.arrays import read_only

# A tile of sums that fills the registers: 6 rows by 64 columns with AVX-512, and otherwise by 16.
_ROWS, _PACKS = 6, 4 if registers.packs_at_once() >= 8 else 1
_SUMS, _PANEL = _ROWS * _PACKS, _PACKS * cpu.LANES
PADDED_TO = 4 * cpu.LANES
_HISTOGRAMS = 8  # that share one pass over the others


def padded(count: int) -> int:
    return -(-count // PADDED_TO) * PADDED_TO


def panels_of(atoms: np.ndarray) -> np.ndarray:
    """(panels, dim, panel) columns for `products`, with zeros up to a `padded` count."""
    whole = np.pad(atoms, ((0, padded(len(atoms)) - len(atoms)), (0, 0)))
    return read_only(whole.reshape(-1, _PANEL, atoms.shape[1]).transpose(0, 2, 1), atoms.dtype)


def products(rows: np.ndarray, panels: np.ndarray, spare_rows: int = 0) -> np.ndarray:
    """`rows @ atoms.T`. Unlike a BLAS it keeps to our threads, so it can run inside `cpu.each`."""
    result = cpu.empty((len(rows) + spare_rows, len(panels) * _PANEL), panels.dtype)
    cpu.launch(_multiply, len(rows), read_only(rows, panels.dtype), panels, result, grain=64)
    return result


class NearestAtoms:
    """Ranks by ½‖b‖² − x·b, about the atoms' mean so that float32 is enough far from the origin."""

    def __init__(self, atoms: np.ndarray) -> None:
        self._centre = atoms.mean(axis=0)
        self._atoms = read_only(atoms - self._centre, np.float32)
        self._halves = np.einsum("ij,ij->i", self._atoms, self._atoms) / np.float32(2)

    def __call__(self, descriptors: np.ndarray, count: int) -> np.ndarray:
        """(n, count) atoms, nearest first, on this thread. Of equal atoms the first wins."""
        nearest = np.empty((len(descriptors), count), np.int32)
        panel = cpu.empty((len(self._centre), _PANEL), np.float32)
        lists = np.empty((count, _PANEL), np.float32), np.zeros((count, _PANEL), np.int32)
        search = cpu.compiled(_find_nearest)
        search(0, len(nearest), descriptors, self._centre, self._atoms, self._halves, panel, lists, nearest)
        return nearest


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n, m) Σ min(a, b) for each row a of `first` and b of `second`."""
    result = np.empty((len(first), len(second)), np.float32)
    cpu.launch(_intersect, len(first), read_only(first, np.float32), read_only(second, np.float32), result, grain=16)
    return result


@formula
def _multiply_tile(rows: np.ndarray, first: int, panel: np.ndarray, sums: np.ndarray) -> None:
    for each in range(_SUMS):
        sums[each, ALL] = spread(np.float32(0))
    for axis in range(len(panel)):
        for row in range(_ROWS):
            value = rows[np.uint64(min(first + row, len(rows) - 1)), np.uint64(axis)]
            for pack in range(_PACKS):
                each = row * _PACKS + pack
                sums[each, ALL] = multiply_add(value, panel[axis, span(pack * LANES)], sums[each, ALL])


@kernel
def _multiply(start: int, stop: int, rows: np.ndarray, panels: np.ndarray, result: np.ndarray) -> None:
    sums = scratch((_SUMS, LANES), panels.dtype)
    for panel in range(len(panels)):
        for first in range(start, stop, _ROWS):
            _multiply_tile(rows, first, panels[panel], sums)
            for each in range(_SUMS):
                if first + each // _PACKS < stop:
                    result[first + each // _PACKS, span(panel * _PANEL + each % _PACKS * LANES)] = sums[each, ALL]


@formula
def _insert(scores: np.ndarray, numbers: np.ndarray, column: int, score: np.ndarray, atom: int) -> None:
    """Into the sorted lists of a pack of descriptors, from the back."""
    lanes = span(column)
    for place in range(len(scores) - 1, -1, -1):
        beats = score < scores[place, lanes]
        new_score, new_number = where(beats, score, scores[place, lanes]), where(beats, atom, numbers[place, lanes])
        if place:
            goes_on = score < scores[place - 1, lanes]
            new_score = where(goes_on, scores[place - 1, lanes], new_score)
            new_number = where(goes_on, numbers[place - 1, lanes], new_number)
        scores[place, lanes], numbers[place, lanes] = new_score, new_number


@kernel
def _find_nearest(
    start: int,
    stop: int,
    descriptors: np.ndarray,
    centre: np.ndarray,
    atoms: np.ndarray,
    halves: np.ndarray,
    panel: np.ndarray,
    lists: tuple[np.ndarray, np.ndarray],
    nearest: np.ndarray,
) -> None:
    """Each lane is a descriptor, and no distance matrix is ever stored."""
    (scores, numbers), last = lists, nearest.shape[1] - 1
    sums, tile = scratch((_SUMS, LANES), np.float32), scratch((_SUMS, LANES), np.float32)
    for first in range(start, stop, _PANEL):
        for column in range(_PANEL):
            descriptor = descriptors[min(first + column, stop - 1)]
            for axis in range(len(centre)):
                panel[axis, column] = descriptor[axis] - centre[axis]
            for place in range(last + 1):
                scores[place, column] = np.inf
        for group in range(0, len(atoms), _ROWS):
            _multiply_tile(atoms, group, panel, sums)
            for each in range(_SUMS):  # a copy, since a run-time index would keep `sums` out of the registers
                tile[each, ALL] = sums[each, ALL]
            for row in range(min(_ROWS, len(atoms) - group)):
                for pack in range(_PACKS):
                    score = halves[group + row] - tile[row * _PACKS + pack, ALL]
                    if any_lane(score < scores[last, span(pack * LANES)]):
                        _insert(scores, numbers, pack * LANES, score, group + row)
        for column in range(min(_PANEL, stop - first)):
            for place in range(last + 1):
                nearest[first + column, place] = numbers[place, column]


@kernel
def _intersect(start: int, stop: int, first: np.ndarray, second: np.ndarray, result: np.ndarray) -> None:
    sums, whole = scratch((_HISTOGRAMS, LANES), np.float32), first.shape[1] // LANES * LANES
    for top in range(start, stop, _HISTOGRAMS):
        for other in range(len(second)):
            for row in range(_HISTOGRAMS):
                sums[row, ALL] = spread(np.float32(0))
            for column in range(0, whole, LANES):
                theirs = second[other, span(column)]
                for row in range(_HISTOGRAMS):
                    sums[row, ALL] += minimum(first[np.uint64(min(top + row, stop - 1)), span(column)], theirs)
            for row in range(_HISTOGRAMS):
                own, total = min(top + row, stop - 1), lane_sum(sums[row, ALL])
                for column in range(whole, first.shape[1]):
                    total += min(first[own, column], second[other, column])
                result[own, other] = total
