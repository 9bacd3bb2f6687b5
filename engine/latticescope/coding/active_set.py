"""Sparse coding and LCC, exactly: minimise ½‖x − Bc‖² + Σ p_j·|c_j|, for LCC subject to Σc = 1.

At the minimum, the pull b_j·(x − Bc) on an atom in use is ±p_j, and on any other it is weaker. So an atom whose pull
exceeds its price enters, and grows while those in use keep their pulls. One that reaches 0 on the way leaves. The
inverse of their Gram matrix follows by rank-one updates. An atom that depends on those in use, as every third one does
in a plane, simply pushes one of them out.

The constraint is one more member of the set, whose Gram row is all ones and whose value is the Lagrange multiplier.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from latticescope.backend import cpu, formula, kernel
from latticescope.backend.lanes import (
    ALL,
    LANES,
    cast,
    gather,
    largest_lane,
    maximum,
    multiply_add,
    numbered,
    scratch,
    span,
    spread,
    where,
)
from latticescope.coding.products import PADDED_TO, padded, panels_of, products

_PACKS = PADDED_TO // cpu.LANES
_WORTH_TRYING = 0.3  # of the greatest excess at the last full pass
_MARGIN = 100


class _Problem(NamedTuple):
    gram: np.ndarray  # (atoms + 1, padded); the last row is the constraint's
    squares: np.ndarray  # (padded,) ‖b_j‖²
    sparsity: float  # p_j = sparsity + locality·‖b_j − x‖²
    locality: float  # above 0, the code also sums to 1
    radius: float  # the longest atom's length
    rounding: float


class _Set(NamedTuple):
    """The atoms in use, in its first slots."""

    atoms: np.ndarray
    values: np.ndarray
    prices: np.ndarray
    inverse: np.ndarray  # of their Gram matrix
    shift: np.ndarray  # what each must give up for one unit of the entering atom
    asking: np.ndarray  # (padded,) every atom's price; infinite while it is in use
    least_novelty: np.ndarray  # (1,) of any atom that entered


class ActiveSetSolver:
    def __init__(self, atoms: np.ndarray, *, sparsity: float = 0, locality: float = 0, ridge: float = 0) -> None:
        (count, dim), self._atoms = atoms.shape, atoms
        self._settings = {"sparsity": sparsity, "locality": locality, "ridge": ridge}
        # A code that sums to 1 does not depend on the origin, and products are most exact near it.
        self._centre = atoms.mean(axis=0) if locality else None
        atoms = atoms if self._centre is None else atoms - self._centre
        cpu.require_memory(atoms.itemsize * float(count) ** 2, f"The Gram matrix of {count:,} atoms")
        self._panels = panels_of(atoms)
        gram = products(atoms, self._panels, spare_rows=1)
        squares = np.pad(gram.diagonal()[:count], (0, padded(count) - count))
        gram[count] = np.arange(padded(count)) < count
        gram[np.diag_indices(count)] += 2 * ridge
        radius, rounding = math.sqrt(squares.max()), 8 * float(np.finfo(atoms.dtype).eps)
        self._problem = _Problem(gram, squares, float(sparsity), float(locality), radius, rounding)
        self._slots = 2 + (count if ridge else min(count, dim + 8))

    def __call__(self, descriptors: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The codes' values and atoms, one code after another, and the size of each."""
        rows = descriptors if self._centre is None else descriptors - self._centre
        count, slots, dtype = len(rows), self._slots, rows.dtype
        pulls, squares = products(rows, self._panels), np.einsum("ij,ij->i", rows, rows)
        room = padded(slots) + cpu.LANES  # rows a power of 2 apart would compete for the cache
        inverse, asking = cpu.empty((slots, room), np.float64), np.empty(pulls.shape[1], dtype)
        lists = np.empty(slots, np.uint32), np.empty(slots), np.empty(slots)
        chosen = _Set(*lists, inverse, np.empty(room), asking, np.full(1, np.inf))
        values, atoms = cpu.empty((count * slots,), dtype), cpu.empty((count * slots,), np.int32)
        sizes = np.empty(count, np.int32)
        total = cpu.compiled(_solve)(0, count, self._problem, pulls, squares, chosen, values, atoms, sizes)
        if dtype == np.float32 and self._is_too_fine(chosen.least_novelty[0], math.sqrt(squares.max())):
            values, atoms, sizes = self._in_float64(descriptors.astype(np.float64))
            return values.astype(dtype), atoms, sizes
        return values[:total].copy(), atoms[:total].copy(), sizes

    def _is_too_fine(self, least_novelty: float, longest: float) -> bool:
        """Whether rounding comes near what decided a code, as with SIFT in bytes or many atoms in a plane."""
        problem = self._problem
        noise = _MARGIN * problem.rounding * problem.radius
        return least_novelty < noise * problem.radius or 0 < problem.sparsity < noise * longest

    @cached_property
    def _in_float64(self) -> "ActiveSetSolver":
        return ActiveSetSolver(self._atoms.astype(np.float64), **self._settings)


@formula
def _begin(problem: _Problem, pulls: np.ndarray, square: float, chosen: _Set) -> int:
    """Set the prices. Start from nothing, or if the code must sum to 1 from the nearest atom. Returns the size."""
    for first in range(0, len(pulls), LANES):
        distances = maximum(problem.squares[span(first)] - 2 * pulls[span(first)] + square, 0)
        chosen.asking[span(first)] = problem.sparsity + problem.locality * distances
    if not problem.locality:
        return 0
    count, nearest, least = len(problem.gram) - 1, 0, chosen.asking[0]
    for atom in range(count):
        if chosen.asking[atom] < least:
            nearest, least = atom, chosen.asking[atom]
    own = np.float64(problem.gram[nearest, nearest])
    chosen.atoms[0], chosen.values[0] = count, pulls[nearest] - own - least
    chosen.atoms[1], chosen.values[1], chosen.prices[1], chosen.asking[nearest] = nearest, 1, least, np.inf
    chosen.inverse[0, 0], chosen.inverse[0, 1], chosen.inverse[1, 0], chosen.inverse[1, 1] = -own, 1, 1, 0
    return 2


@formula
def _strongest_in_each_lane(gram: np.ndarray, pulls: np.ndarray, chosen: _Set, size: int) -> tuple:
    """The full pass. Returns a pack of excesses of pull over price, and one of the atoms that have them."""
    pull = scratch((_PACKS, LANES), gram.dtype)
    best, atoms = spread(cast(0, gram.dtype)), spread(np.int32(0))
    for first in range(0, len(pulls), PADDED_TO):
        for pack in range(_PACKS):
            pull[pack, ALL] = pulls[span(first + pack * LANES)]
        for slot in range(size):
            row, value = gram[chosen.atoms[slot]], -chosen.values[slot]
            for pack in range(_PACKS):
                pull[pack, ALL] = multiply_add(value, row[span(first + pack * LANES)], pull[pack, ALL])
        for pack in range(_PACKS):
            lanes = span(first + pack * LANES)
            excess = maximum(pull[pack, ALL], 0 - pull[pack, ALL]) - chosen.asking[lanes]
            atoms, best = where(excess > best, numbered(lanes), atoms), maximum(excess, best)
    return best, atoms


@formula
def _excess_of(gram: np.ndarray, pulls: np.ndarray, chosen: _Set, size: int, atoms: np.ndarray) -> np.ndarray:
    pull = gather(pulls, atoms)
    for slot in range(size):
        pull = multiply_add(-chosen.values[slot], gather(gram[chosen.atoms[slot]], atoms), pull)
    return maximum(pull, 0 - pull) - gather(chosen.asking, atoms)


@formula
def _find_shift(gram: np.ndarray, chosen: _Set, size: int, atom: int) -> float:
    """Returns the squared length of the part of `atom` that those in use cannot make."""
    for first in range(0, size, LANES):
        total = spread(0.0)
        for slot in range(size):
            total = multiply_add(gram[chosen.atoms[slot], atom], chosen.inverse[slot, span(first)], total)
        chosen.shift[span(first)] = where(numbered(span(first)) < size, total, 0.0)
    novelty = np.float64(gram[atom, atom])
    for slot in range(size):
        novelty -= gram[chosen.atoms[slot], atom] * chosen.shift[slot]
    return novelty


@formula
def _add_outer_product(chosen: _Set, size: int, factor: float) -> None:
    for first in range(0, size, LANES):
        is_used, scaled = numbered(span(first)) < size, chosen.shift[span(first)] * factor
        for slot in range(size):
            before = where(is_used, chosen.inverse[slot, span(first)], 0.0)
            chosen.inverse[slot, span(first)] = multiply_add(chosen.shift[slot], scaled, before)


@formula
def _leave(chosen: _Set, size: int, leaving: int) -> None:
    """The last slot moves into the free one."""
    inverse, last = chosen.inverse, size - 1
    for slot in range(size):
        chosen.shift[slot] = inverse[leaving, slot]
    _add_outer_product(chosen, size, -1 / chosen.shift[leaving])
    for slot in range(size):
        inverse[leaving, slot] = inverse[last, slot]
    for slot in range(size):
        inverse[slot, leaving] = inverse[slot, last]
    chosen.asking[chosen.atoms[leaving]] = chosen.prices[leaving]
    chosen.atoms[leaving], chosen.values[leaving] = chosen.atoms[last], chosen.values[last]
    chosen.prices[leaving] = chosen.prices[last]


@formula
def _enter(problem: _Problem, pulls: np.ndarray, chosen: _Set, size: int, atom: int) -> int:
    """Grow `atom` until its pull falls to its price. Returns the new size."""
    pull, amount, fixed = np.float64(pulls[atom]), 0.0, int(problem.locality > 0)
    for slot in range(size):
        pull -= problem.gram[chosen.atoms[slot], atom] * chosen.values[slot]
    sign, excess = math.copysign(1, pull), max(abs(pull) - chosen.asking[atom], 0)
    while True:
        novelty = max(_find_shift(problem.gram, chosen, size, atom), problem.rounding * problem.radius**2 / 64)
        step, leaving, chosen.least_novelty[0] = excess / novelty, -1, min(novelty, chosen.least_novelty[0])
        # Under the constraint the last atom never leaves, as no single atom is better than the nearest.
        for slot in range(fixed, size if size > 2 * fixed else 0):
            fall = sign * chosen.shift[slot] * math.copysign(1, chosen.values[slot])
            if abs(chosen.values[slot]) < step * fall:
                step, leaving = abs(chosen.values[slot]) / fall, slot
        for slot in range(size):
            chosen.values[slot] -= step * sign * chosen.shift[slot]
        amount, excess = amount + step, excess - step * novelty
        if leaving < 0:
            break
        _leave(chosen, size, leaving)
        size -= 1
    _add_outer_product(chosen, size, 1 / novelty)
    for slot in range(size):
        chosen.inverse[slot, size] = chosen.inverse[size, slot] = -chosen.shift[slot] / novelty
    chosen.inverse[size, size], chosen.atoms[size], chosen.values[size] = 1 / novelty, atom, sign * amount
    chosen.prices[size], chosen.asking[atom] = chosen.asking[atom], np.inf
    return size + 1


@formula
def _minimise(problem: _Problem, pulls: np.ndarray, square: float, chosen: _Set) -> int:
    """One full pass nominates an atom for each lane, and those enter that still deserve to. Returns the size."""
    excesses, nominees = scratch((1, LANES), pulls.dtype), scratch((1, LANES), np.int32)
    size, slots = _begin(problem, pulls, square, chosen), len(chosen.atoms)
    slack = problem.rounding * problem.radius * (math.sqrt(square) + problem.radius * (size > 0))
    for _ in range(20 * slots):  # only rounding could make it cycle
        excess, atoms = _strongest_in_each_lane(problem.gram, pulls, chosen, size)
        greatest, nominees[0, ALL] = largest_lane(excess), atoms
        if greatest <= slack or size == slots:
            break
        for _ in range(LANES):
            excesses[0, ALL], strongest, lane = excess, largest_lane(excess), 0
            if not strongest > max(slack, _WORTH_TRYING * greatest) or size == slots:
                break
            while excesses[0, lane] != strongest:
                lane += 1
            size = _enter(problem, pulls, chosen, size, nominees[0, lane])
            excess = _excess_of(problem.gram, pulls, chosen, size, atoms)
    return size


@kernel
def _solve(
    start: int,
    stop: int,
    problem: _Problem,
    pulls: np.ndarray,
    squares: np.ndarray,
    chosen: _Set,
    values: np.ndarray,
    atoms: np.ndarray,
    sizes: np.ndarray,
) -> int:
    total, fixed = 0, int(problem.locality > 0)
    for item in range(start, stop):
        size = _minimise(problem, pulls[item], squares[item], chosen)
        sizes[item] = size - fixed
        for slot in range(fixed, size):
            values[total], atoms[total] = chosen.values[slot], chosen.atoms[slot]
            total += 1
    return total
